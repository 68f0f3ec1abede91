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
ROUNDS = 4  # The tools take turns, since a shared machine's speed drifts.


def infer_with_onnx(data: bytes) -> object:
    check_type, strict_mode, data_prop = False, False, True
    return onnx_cpp.infer_shapes(data, check_type, strict_mode, data_prop)


def infer_with_onnxruntime(data: bytes) -> object:
    return SymbolicShapeInference.infer_shapes(onnx.load_from_string(data), auto_merge=True)


def time_round(build: Path, model: Path, symbolic: bool) -> list[float]:
    """Endless for a peer that does not finish: a time to give up is no time to compare with."""
    data, times = model.read_bytes(), [time_dimex(build, model, REPEATS).seconds, inf, inf]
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
    parser.add_argument("models", type=Path, help="a folder of .onnx files")
    parser.add_argument("--quick", action="store_true", help="leave out symbolic_shape_infer")
    options = parser.parse_args()
    logging.disable(logging.WARNING)

    peers = [f"onnx {onnx.__version__}", f"onnxruntime {onnxruntime.__version__}"]
    ratios: list[list[float]] = [[], []]
    print(f"{'model':24}{'ops':>7}{'dimex':>12}" + "".join(f"{peer:>22}" for peer in peers))
    for model in sorted(options.models.rglob("*.onnx")):
        try:
            ops = time_dimex(options.build, model, 1).ops
        except subprocess.CalledProcessError:
            continue
        rounds = [time_round(options.build, model, not options.quick) for _ in range(ROUNDS)]
        own, *others = map(min, zip(*rounds, strict=True))
        row = f"{model.stem[:24]:24}{ops:7}{own * 1e3:9.3f} ms"
        for seen, seconds in zip(ratios, others, strict=True):
            if seconds < inf:
                seen.append(seconds / own)
            row += f"{seen[-1]:21.1f}x" if seconds < inf else f"{'-':>22}"
        print(row, flush=True)
    for peer, seen in zip(peers, ratios, strict=True):
        if seen:
            print(f"{geometric_mean(seen):.1f}x faster than {peer} (geometric mean of {len(seen)})")


if __name__ == "__main__":
    main()
