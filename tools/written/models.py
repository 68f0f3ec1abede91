"""Models from files, and inputs for them.

NAME.truth.json.gz beside a model gives input shapes, the contents of small integer inputs, and
assumptions. Without one, the dynamic dims get a few small sizes.
"""

import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from .compare import Feed

SIZES_WITHOUT_TRUTH = (3, 1, 32)
MAX_EMPTIED_DIMS = 4
TAKE_WEIGHTS = {"Add", "Mul", "MatMul", "Gemm", "Conv", "LayerNormalization", "Identity"}

Shapes = dict[str, list[int]]


def load_truth(model: Path) -> dict[str, Any]:
    path = model.with_suffix(".truth.json.gz")
    return json.loads(gzip.decompress(path.read_bytes())) if path.exists() else {}


def with_random_weights(source: Path) -> onnx.ModelProto:
    """Weights that are all 0 or all 1 would hide a difference, and let passes drop their ops."""
    model = onnx.load(source)
    random = np.random.default_rng(0)
    operands = {x for node in model.graph.node if node.op_type in TAKE_WEIGHTS for x in node.input}
    for tensor in model.graph.initializer:
        if tensor.data_type not in (onnx.TensorProto.FLOAT, onnx.TensorProto.INT8):
            continue
        array = numpy_helper.to_array(tensor)
        is_weight = array.size > (3 if tensor.name in operands else 16)
        if not is_weight or (array.any() and (array != 1).any()):
            continue
        if array.dtype == np.int8:
            noise = random.integers(-8, 8, array.shape) if array.ndim > 1 else array
        else:
            noise = random.standard_normal(array.shape) / np.sqrt(array.size / array.shape[0] + 8)
            noise = array + (abs(noise) if array.ndim == 1 else noise)  # It may be a variance.
        tensor.CopyFrom(numpy_helper.from_array(noise.astype(array.dtype), tensor.name))
    return model


def frozen(model: onnx.ModelProto, feed: Feed) -> onnx.ModelProto:
    """With constants for its inputs, so that make-static has to compute all of it."""
    copy = onnx.load_from_string(model.SerializeToString())
    graph = copy.graph
    copy.ir_version = max(copy.ir_version, 4)  # Before it, constants had to be inputs too.
    constants = [tensor for tensor in graph.initializer if tensor.name not in feed]
    constants += [numpy_helper.from_array(np.asarray(x), name) for name, x in feed.items()]
    del graph.input[:], graph.initializer[:]
    graph.initializer.extend(constants)
    return copy


def _dim_names(graph: onnx.GraphProto) -> dict[str, list[int | str]]:
    """The size or the name of each dim of each input."""
    return {
        x.name: [
            dim.dim_value if dim.dim_value > 0 else dim.dim_param or f"{x.name}:{axis}"
            for axis, dim in enumerate(x.type.tensor_type.shape.dim)
        ]
        for x in graph.input
    }


def _invented_runs(graph: onnx.GraphProto) -> list[dict[str, Any]]:
    constants = {tensor.name for tensor in graph.initializer}
    declared = {name: dims for name, dims in _dim_names(graph).items() if name not in constants}
    return [
        {"inputs": {x: [size if isinstance(d, str) else d for d in declared[x]] for x in declared}}
        for size in SIZES_WITHOUT_TRUTH
    ]


def _emptied_runs(graph: onnx.GraphProto, run: dict[str, Any]) -> list[dict[str, Any]]:
    """The run with one dynamic dim after another as 0."""
    declared = _dim_names(graph)
    shapes: Shapes = run["inputs"]
    dynamic = dict.fromkeys(dim for x in shapes for dim in declared[x] if isinstance(dim, str))

    def emptied(x: str, name: str) -> list[int]:
        dims = dict(enumerate(declared[x]))
        return [0 if dims.get(axis) == name else size for axis, size in enumerate(shapes[x])]

    return [
        run | {"inputs": {x: emptied(x, name) for x in shapes}}
        for name in list(dynamic)[:MAX_EMPTIED_DIMS]
    ]


def _feed(graph: onnx.GraphProto, run: dict[str, Any]) -> Feed:
    random = np.random.default_rng(0)
    types = {x.name: x.type.tensor_type.elem_type for x in graph.input}
    feed = {}
    for name, shape in run["inputs"].items():
        dtype = onnx.helper.tensor_dtype_to_np_dtype(types[name] or onnx.TensorProto.FLOAT)
        if name in run.get("data", {}) and 0 not in shape:
            values = np.reshape(run["data"][name], shape)
        elif dtype.kind == "f":
            values = random.standard_normal(shape)
        else:
            values = random.integers(0, 2, shape)  # Valid as an index and as a mask.
        feed[name] = np.asarray(values).astype(str if dtype.kind == "O" else dtype).astype(dtype)
    return feed


def feeds_for(graph: onnx.GraphProto, truth: dict[str, Any]) -> tuple[list[Feed], list[Feed]]:
    """The ordinary ones, and those that are made empty."""
    runs = truth.get("runs") or _invented_runs(graph)
    emptied = _emptied_runs(graph, runs[0])
    return [_feed(graph, run) for run in runs], [_feed(graph, run) for run in emptied]
