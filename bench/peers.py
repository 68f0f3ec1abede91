"""Time dimex beside onnx's C++ inference and onnxruntime's symbolic_shape_infer."""

import contextlib
import functools
import logging
import subprocess
import tempfile
from math import inf
from pathlib import Path
from statistics import geometric_mean

import onnx
import onnx.onnx_cpp2py_export.shape_inference as onnx_cpp
import onnxruntime
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

from bench.measure import best_time, parser_for, time_dimex

REPEATS = 20
PROCESSES = 5
ROUNDS = 4  # The tools take turns, since a shared machine's speed drifts.


def infer_with_onnx(data: bytes) -> object:
    check_type, strict_mode, data_prop = False, False, True
    return onnx_cpp.infer_shapes(data, check_type, strict_mode, data_prop)


def infer_with_onnxruntime(data: bytes) -> object:
    return SymbolicShapeInference.infer_shapes(onnx.load_from_string(data), auto_merge=True)


def time_cold(build: Path, model: Path) -> float:
    """The first run in a new process, with its page faults and without the process's start."""
    return min(time_dimex(build, model, 1).seconds for _ in range(PROCESSES))


def time_round(build: Path, model: Path, symbolic: bool) -> list[float]:
    """Endless for a peer that does not finish: a time to give up is no time to compare with."""
    data = model.read_bytes()
    times = [time_dimex(build, model, REPEATS).seconds, inf, inf, time_cold(build, model)]
    with contextlib.suppress(Exception):
        times[1] = best_time(functools.partial(infer_with_onnx, data), REPEATS)
    # It saves its partial result into the current folder when it fails.
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.suppress(Exception),
    ):
        if symbolic:
            times[2] = best_time(functools.partial(infer_with_onnxruntime, data), 1)
    return times


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("models", type=Path, nargs="+", help="folders of .onnx files")
    parser.add_argument("--quick", action="store_true", help="leave out symbolic_shape_infer")
    options = parser.parse_args()
    logging.disable(logging.WARNING)

    titles = [
        f"onnx {onnx.__version__}",
        f"onnxruntime {onnxruntime.__version__}",
        "onnx, with dimex cold",
    ]
    ratios: list[list[float]] = [[] for _ in titles]
    print(f"{'model':24}{'ops':>7}{'dimex':>12}" + "".join(f"{title:>22}" for title in titles))
    for model in sorted(path for folder in options.models for path in folder.rglob("*.onnx")):
        try:
            ops = time_dimex(options.build, model, 1).ops
        except subprocess.CalledProcessError:
            continue
        rounds = [time_round(options.build, model, not options.quick) for _ in range(ROUNDS)]
        own, cpp, symbolic, cold = map(min, zip(*rounds, strict=True))
        row = f"{model.stem[:24]:24}{ops:7}{own * 1e3:9.3f} ms"
        for seen, ratio in zip(ratios, (cpp / own, symbolic / own, cpp / cold), strict=True):
            if ratio < inf:
                seen.append(ratio)
            row += f"{ratio:21.1f}x" if ratio < inf else f"{'-':>22}"
        print(row, flush=True)
    for title, seen in zip(titles, ratios, strict=True):
        if seen:
            print(
                f"{geometric_mean(seen):.1f}x faster than {title} (geometric mean of {len(seen)})"
            )


if __name__ == "__main__":
    main()
