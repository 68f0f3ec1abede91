"""Fold each model, check that it computes what it did, and count its ops beside onnxslim's.

Weights that are all zero are made random first, since they would hide a difference. The sizes are
those of NAME.truth.json.gz beside a model, or else a few small ones.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import onnx
from onnx import numpy_helper

from bench.measure import parser_for
from tools.check_annotated import CheckFailed, Feed, check_runs, load_truth, original_cases

SLIM = "import sys, onnx, onnxslim; onnx.save(onnxslim.slim(onnx.load(sys.argv[1])), sys.argv[2])"


def with_random_weights(source: Path, target: Path) -> None:
    model = onnx.load(source)
    random = np.random.default_rng(0)
    for tensor in model.graph.initializer:
        array = numpy_helper.to_array(tensor)
        if array.dtype == np.float32 and array.size > 16 and not array.any():
            noise = random.standard_normal(array.shape) / np.sqrt(array.size / array.shape[0] + 8)
            tensor.CopyFrom(numpy_helper.from_array(noise.astype(np.float32), tensor.name))
    onnx.save(model, target)


def op_count(path: Path) -> int:
    return len(onnx.load(path).graph.node)


def fold(tool: Path, model: Path, out: Path, *options: str) -> None:
    done = subprocess.run(
        [tool, "opt", model, "--pass=fold", "-o", out, *options],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise CheckFailed(done.stderr)


def bindings(tool: Path, model: Path, feed: Feed) -> list[str]:
    symbols = json.loads(subprocess.check_output([tool, "infer", model, "--json"]))["symbols"]
    return [
        f"--bind={name}={feed[s['value']].shape[s['axis']]}"
        for name, s in symbols.items()
        if s.get("value") in feed and "axis" in s
    ]


def slimmed_count(model: Path, out: Path) -> int | None:
    try:
        subprocess.run(
            [sys.executable, "-c", SLIM, model, out], capture_output=True, check=True, timeout=60
        )
    except subprocess.SubprocessError:
        return None
    return op_count(out)


def measure(tool: Path, source: Path, folder: Path, with_peer: bool) -> list[int | None]:
    """The ops of the original, folded, slimmed, and folded for the first run's sizes."""
    model, folded, static = folder / "model.onnx", folder / "folded.onnx", folder / "static.onnx"
    with_random_weights(source, model)
    cases = original_cases(model, load_truth(source))
    if not cases:
        raise CheckFailed("the original does not run")
    fold(tool, model, folded)
    check_runs(folded, cases)
    fold(tool, model, static, *bindings(tool, model, cases[0][0]))
    check_runs(static, cases[:1])
    slimmed = slimmed_count(model, folder / "slimmed.onnx") if with_peer else None
    return [op_count(model), op_count(folded), slimmed, op_count(static)]


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("models", type=Path, help="a folder of .onnx files")
    parser.add_argument("--quick", action="store_true", help="leave out onnxslim")
    options = parser.parse_args()
    columns = ["ops", "folded", "onnxslim", "with --bind"]
    print(f"{'model':40}" + "".join(f"{column:>12}" for column in columns))
    rows, failed = [], 0
    for source in sorted(options.models.glob("*.onnx")):
        with tempfile.TemporaryDirectory() as folder:
            try:
                rows.append(
                    measure(options.build / "dimex", source, Path(folder), not options.quick)
                )
            except CheckFailed as failure:
                failed += 1
                print(f"{source.stem:40}FAILED: {' '.join(str(failure).split())[:300]}", flush=True)
                continue
        print(
            f"{source.stem:40}" + "".join(f"{'-' if n is None else n:>12}" for n in rows[-1]),
            flush=True,
        )
    complete = [row for row in rows if options.quick or row[2]]
    for index, column in list(enumerate(columns))[1:]:
        shares = [after / row[0] for row in complete if (after := row[index]) and row[0]]
        if shares:
            left = geometric_mean(shares)
            print(f"{column}: {left:.1%} of the ops are left (geometric mean of {len(shares)})")
    print(f"{len(rows)} models compute the same outputs, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
