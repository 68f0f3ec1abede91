"""Fold each model, check that it computes what it did, and count its ops beside onnxslim's.

The sizes are those of NAME.truth.json.gz beside a model, or else a few small ones.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import onnx

from bench.measure import parser_for
from tools.workers import Desk
from tools.written.commands import Trial
from tools.written.compare import Difference
from tools.written.models import feeds_for, load_truth, with_random_weights

SLIM = "import sys, onnx, onnxslim; onnx.save(onnxslim.slim(onnx.load(sys.argv[1])), sys.argv[2])"


def op_count(model: bytes) -> int:
    return len(onnx.load_from_string(model).graph.node)


def slimmed_count(model: Path, out: Path) -> int | None:
    try:
        subprocess.run(
            [sys.executable, "-c", SLIM, model, out], capture_output=True, check=True, timeout=60
        )
    except subprocess.SubprocessError:
        return None
    return op_count(out.read_bytes())


def measure(tool: Path, source: Path, folder: Path, with_peer: bool) -> list[int | None]:
    """The ops of the original, folded, slimmed, and folded for the first run's sizes."""
    model = with_random_weights(source)
    feeds, _ = feeds_for(model.graph, load_truth(source))
    trial = Trial(tool, Desk(folder), model.SerializeToString(), feeds)
    if not trial.source.runs:
        raise Difference("the original does not run")
    folded = trial.fold()
    static = trial.fold_for(trial.source.runs[0]) or folded
    if trial.faults or not folded or not static:
        raise Difference("; ".join(trial.faults))
    slimmed = slimmed_count(trial.path, folder / "slimmed.onnx") if with_peer else None
    return [len(model.graph.node), op_count(folded), slimmed, op_count(static)]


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
            except Difference as failure:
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
