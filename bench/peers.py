"""Time dimex beside onnx's C++ inference and onnxruntime's symbolic_shape_infer."""

import contextlib
import functools
import logging
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

import onnx
import onnx.onnx_cpp2py_export.shape_inference as onnx_cpp
import onnxruntime
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

from bench.measure import best_time, parser_for, time_dimex

REPEATS = 20


def infer_with_onnx(data: bytes) -> object:
    check_type, strict_mode, data_prop = False, False, True
    return onnx_cpp.infer_shapes(data, check_type, strict_mode, data_prop)


def infer_with_onnxruntime(data: bytes) -> object:
    return SymbolicShapeInference.infer_shapes(onnx.load_from_string(data), auto_merge=True)


def time_peers(data: bytes, symbolic: bool) -> list[float | None]:
    """None for a peer that does not finish: a time to give up is no time to compare with."""
    times: list[float | None] = [None, None]
    with contextlib.suppress(Exception):
        times[0] = best_time(functools.partial(infer_with_onnx, data), REPEATS)
    # It saves its partial result into the current folder when it fails.
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.suppress(Exception),
    ):
        times[1] = (
            best_time(functools.partial(infer_with_onnxruntime, data), 2) if symbolic else None
        )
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
            own = time_dimex(options.build, model, REPEATS)
        except subprocess.CalledProcessError:
            continue
        row = f"{model.stem[:24]:24}{own.ops:7}{own.seconds * 1e3:9.3f} ms"
        for seen, seconds in zip(
            ratios, time_peers(model.read_bytes(), not options.quick), strict=True
        ):
            if seconds is not None:
                seen.append(seconds / own.seconds)
            row += f"{'-':>22}" if seconds is None else f"{seen[-1]:21.1f}x"
        print(row, flush=True)
    for peer, seen in zip(peers, ratios, strict=True):
        if seen:
            print(f"{geometric_mean(seen):.1f}x faster than {peer} (geometric mean of {len(seen)})")


if __name__ == "__main__":
    main()
