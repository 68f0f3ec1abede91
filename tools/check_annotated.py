"""Check that the models which `dimex infer -o` writes are valid, and run as their originals do.

    python3 tools/check_annotated.py --tool build/dimex FOLDER_OR_MODEL...

Each model is annotated, annotated again, checked by onnx.checker and run in onnxruntime with its
default optimisations and memory reuse. NAME.truth.json.gz beside a model gives input shapes, the
contents of small integer inputs, and assumptions; without one, dynamic dims get a few small sizes.
A model with assumptions is checked with and without them, on the same inputs.
Needs: onnx, onnxruntime, numpy.
"""

from __future__ import annotations

import argparse
import contextlib
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort

Feed = dict[str, Any]

SIZES_WITHOUT_TRUTH = (1, 3, 32)
SHAPE_WARNING = re.compile(r"shape|dim_param|dim_value|dimension", re.IGNORECASE)

# Shapes let onnxruntime fuse more, which changes how it rounds.
RELATIVE_TOLERANCE = 1e-3
ABSOLUTE_TOLERANCE = 1e-4


class CheckFailed(Exception):
    pass


@contextlib.contextmanager
def captured_log() -> Iterator[list[str]]:
    """Collects what native code writes to stderr. The list is filled when the block ends."""
    lines: list[str] = []
    saved = os.dup(2)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            yield lines
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            log.seek(0)
            lines.extend(log.read().decode(errors="replace").splitlines())


def load_truth(model: Path) -> dict[str, Any]:
    path = model.with_suffix(".truth.json.gz")
    return json.loads(gzip.decompress(path.read_bytes())) if path.exists() else {}


def invented_runs(graph: onnx.GraphProto) -> list[dict[str, Any]]:
    constants = {tensor.name for tensor in graph.initializer}
    inputs = [i for i in graph.input if i.name not in constants]
    return [
        {
            "inputs": {
                i.name: [
                    d.dim_value if d.dim_value > 0 else size for d in i.type.tensor_type.shape.dim
                ]
                for i in inputs
            },
            "data": {},
        }
        for size in SIZES_WITHOUT_TRUTH
    ]


def make_feed(graph: onnx.GraphProto, run: dict[str, Any]) -> Feed:
    random = np.random.default_rng(0)
    types = {i.name: i.type.tensor_type.elem_type for i in graph.input}
    feed = {}
    for name, shape in run["inputs"].items():
        dtype = onnx.helper.tensor_dtype_to_np_dtype(types[name] or onnx.TensorProto.FLOAT)
        if name in run["data"]:
            values = np.reshape(run["data"][name], shape)
        elif dtype.kind == "f":
            values = random.standard_normal(shape)
        else:
            values = random.integers(0, 2, shape)  # Valid as an index and as a mask.
        feed[name] = np.asarray(values).astype(dtype)
    return feed


def run_model(model: Path, feeds: list[Feed]) -> list[list[Any] | Exception]:
    """The outputs for each feed, or why there are none. Raises if the model does not load."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    ort.set_seed(0)
    session = ort.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
    results: list[list[Any] | Exception] = []
    for feed in feeds:
        try:
            results.append(session.run(None, feed))
        except Exception as error:  # onnxruntime's errors share no base class.
            results.append(error)
    return results


def are_same(a: Any, b: Any) -> bool:
    if isinstance(a, list):
        return isinstance(b, list) and len(a) == len(b) and all(map(are_same, a, b))
    if not isinstance(a, np.ndarray):
        return bool(a == b)
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    if a.dtype.kind != "f":
        return np.array_equal(a, b)
    return np.allclose(a, b, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, equal_nan=True)


def checker_error(model: Path, full: bool) -> str | None:
    try:
        onnx.checker.check_model(str(model), full_check=full)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)
    return None


def annotate(tool: Path, model: Path, out: Path, facts: list[str]) -> None:
    command = [str(tool), "infer", str(model), "-o", str(out)]
    command += [f"--assume={fact}" for fact in facts]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise CheckFailed(done.stderr)


def check_file(tool: Path, model: Path, out: Path, facts: list[str]) -> None:
    annotate(tool, model, out, facts)
    again = out.with_name("again.onnx")
    annotate(tool, out, again, facts)
    if out.read_bytes() != again.read_bytes():
        raise CheckFailed("annotating it again changes it")
    error = checker_error(out, full=checker_error(model, full=True) is None)
    if error and error != checker_error(model, full=False):
        raise CheckFailed(f"onnx.checker: {error}")


def check_runs(out: Path, cases: list[tuple[Feed, list[Any]]]) -> None:
    with captured_log() as log:
        try:
            results = run_model(out, [feed for feed, _ in cases])
        except Exception as error:
            raise CheckFailed(f"onnxruntime does not load it: {error}") from error
    for (feed, expected), result in zip(cases, results, strict=True):
        shapes = {name: list(array.shape) for name, array in feed.items()}
        if isinstance(result, Exception):
            raise CheckFailed(f"{result}, on {shapes}")
        if not are_same(expected, result):
            raise CheckFailed(f"the outputs differ on {shapes}")
    for line in log:
        if SHAPE_WARNING.search(line):
            raise CheckFailed(f"onnxruntime warns: {line}")


def original_cases(model: Path, truth: dict[str, Any]) -> list[tuple[Feed, list[Any]]]:
    """The feeds on which the original runs, with its outputs."""
    graph = onnx.load(model, load_external_data=False).graph
    feeds = [make_feed(graph, run) for run in truth.get("runs") or invented_runs(graph)]
    with captured_log():
        try:
            results = run_model(model, feeds)
        except Exception:
            return []
    return [(f, r) for f, r in zip(feeds, results, strict=True) if not isinstance(r, Exception)]


def check_model(tool: Path, model: Path) -> list[Feed]:
    """Returns the feeds that were compared."""
    truth = load_truth(model)
    cases = original_cases(model, truth)
    stated: list[str] = truth.get("assume", [])
    for facts in [stated, []] if stated else [stated]:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "annotated.onnx")
            try:
                check_file(tool, model, out, facts)
                if cases:
                    check_runs(out, cases)
            except CheckFailed as failure:
                raise CheckFailed(f"{failure} (assuming {facts or 'the defaults'})") from failure
    return [feed for feed, _ in cases]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tool", type=Path, required=True, help="the dimex command")
    parser.add_argument("paths", type=Path, nargs="+", help="models, or folders of them")
    arguments = parser.parse_args()
    models = [m for p in arguments.paths for m in (sorted(p.glob("*.onnx")) if p.is_dir() else [p])]
    failed = not_run = runs = empty = 0
    for model in models:
        try:
            feeds = check_model(arguments.tool.resolve(), model)
        except CheckFailed as failure:
            failed += 1
            print(f"FAIL {model.name}: {' '.join(str(failure).split())}", flush=True)
            continue
        if not feeds:
            not_run += 1
            print(f"not run: {model.name}, as the original does not run either", flush=True)
        runs += len(feeds)
        empty += sum(any(array.size == 0 for array in feed.values()) for feed in feeds)
    print(
        f"{len(models)} models: {failed} failed, {not_run} checked but not run; "
        f"{runs} runs compared, {empty} of them with an empty input"
    )
    return 1 if failed or not models else 0


if __name__ == "__main__":
    sys.exit(main())
