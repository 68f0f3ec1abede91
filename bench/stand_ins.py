"""Times the stand-ins beside the functions that they replace, each in a process of its own.

Without a model, it makes a chain of MatMul and Relu. It needs the installed package.
"""

import argparse
import functools
import multiprocessing
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dimex
import numpy as np
import onnx
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

from bench.measure import best_time

TOOLS: dict[str, Callable[[Any], object]] = {
    "onnxruntime": functools.partial(SymbolicShapeInference.infer_shapes, auto_merge=True),
    "onnx": functools.partial(onnx.shape_inference.infer_shapes, data_prop=True),
    "dimex": dimex.infer_shapes,
    "dimex in place": functools.partial(dimex.infer_shapes, in_place=True),
}


def chain(megabytes: int, ops: int = 100) -> Any:
    width = round((megabytes * 1e6 / 4 / (ops // 2)) ** 0.5)
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 18]>'
        + f"g (float[n, {width}] x0) => (float[] x{ops // 2}) {{"
        + "".join(f"m{i} = MatMul(x{i}, w{i}) x{i + 1} = Relu(m{i}) " for i in range(ops // 2))
        + "}"
    )
    weight = onnx.numpy_helper.from_array(np.ones((width, width), np.float32))
    for i in range(ops // 2):
        weight.name = f"w{i}"
        model.graph.initializer.append(weight)
    return model


def resident_megabytes(key: str) -> float:
    return (
        int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
    )


def measure(tool: str, source: Path | int, repeats: int) -> str:
    model = chain(source) if isinstance(source, int) else onnx.load(source)
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak of loading it.
    before = resident_megabytes("VmRSS")
    try:
        seconds = best_time(lambda: TOOLS[tool](model), 1)
    except Exception as error:
        return f"fails: {error}"
    peak = resident_megabytes("VmHWM") - before
    later = best_time(lambda: TOOLS[tool](model), repeats)
    return f"first {seconds * 1e3:7.1f} ms   best {later * 1e3:7.1f} ms   {peak:6.0f} MB more"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--megabytes", type=int, default=400, help="the size of the chain")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tool", action="append", choices=TOOLS, help="the default is all")
    options = parser.parse_args()
    # onnxruntime's script leaves a file in the working folder when it fails.
    with tempfile.TemporaryDirectory() as folder:
        for source in [path.resolve() for path in options.models] or [options.megabytes]:
            print(source.name if isinstance(source, Path) else f"a chain of {source} MB")
            for tool in options.tool or TOOLS:
                with multiprocessing.Pool(1, os.chdir, (folder,)) as pool:
                    print(f"  {tool:16}{pool.apply(measure, (tool, source, options.repeats))}")


if __name__ == "__main__":
    main()
