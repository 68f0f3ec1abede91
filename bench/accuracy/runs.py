"""Run a model in onnxruntime at seeded sizes, and keep what every value looked like."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper

from bench.accuracy.annotations import formula_of
from tools.reports import Run, Symbols

MOST_RUNS = 6  # Of those that succeed, and of those that fail.
MOST_DRAWS = 60
MOST_INPUT_ELEMENTS = 1 << 20
MOST_KEPT_ELEMENTS = 256
SIZES = [(1, 2, 3), (2, 3, 5, 7, 11), (16, 32, 48, 64), (32, 64, 96), (33, 50, 67), (1, 2, 600)]


@dataclass
class Runs:
    succeeded: list[Run] = field(default_factory=list)
    rejected: list[Run] = field(default_factory=list)  # Their inputs alone.


def inputs_of(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    weights = {weight.name for weight in graph.initializer}
    return [value for value in graph.input if value.name not in weights]


def name_dims(graph: onnx.GraphProto) -> None:
    """Every tool then has a name for each free dim, and no annotation to copy."""
    for index, value in enumerate(inputs_of(graph)):
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            if dim.dim_value <= 0 and dim.dim_param in ("", "?"):
                dim.dim_param = f"input{index}_dim{axis}"
    del graph.value_info[:]
    for value in graph.output:
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")


def draw_sizes(graph: onnx.GraphProto, random: np.random.Generator) -> Iterator[dict[str, int]]:
    """A dim that leads an input is most likely a batch, and stays small."""
    shapes = [value.type.tensor_type.shape.dim for value in inputs_of(graph)]
    names = list(dict.fromkeys(dim.dim_param for dims in shapes for dim in dims if dim.dim_param))
    leading = {dims[0].dim_param for dims in shapes if dims}
    plain = {name: name for name in names if name.isidentifier()}
    for draw, pool in zip(range(MOST_DRAWS), itertools.cycle(SIZES)):
        batch, shared = int(random.integers(1, 4)), int(random.choice(pool))
        are_alike = draw // len(SIZES) % 2
        sizes = {
            name: batch if name in leading else shared if are_alike else int(random.choice(pool))
            for name in names
        }
        symbols = Symbols({}, {})
        symbols.update(sizes)
        for name in names:
            if formula := formula_of(name, plain):
                sizes[name] = symbols.evaluate(formula)
        yield sizes


def feed_for(graph: onnx.GraphProto, sizes: dict[str, int], random: np.random.Generator) -> Run:
    """Empty if it would be too large. Integers are 1, which suits ids, masks and lengths."""
    feed = {}
    for value in inputs_of(graph):
        tensor = value.type.tensor_type
        shape = [sizes.get(dim.dim_param, dim.dim_value) for dim in tensor.shape.dim]
        if min(shape, default=0) < 0 or np.prod(shape, dtype=float) > MOST_INPUT_ELEMENTS:
            return {}
        dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        contents = random.random(shape) if dtype.kind == "f" else np.ones(shape)
        feed[value.name] = np.asarray(contents, dtype)
    return feed


def outline(run: Run) -> Run:
    """Large tensors keep their shapes and dtypes, but take no memory."""
    return {
        name: np.broadcast_to(np.zeros((), array.dtype), array.shape)
        if array.size > MOST_KEPT_ELEMENTS
        else array
        for name, array in run.items()
        if isinstance(array, np.ndarray)
    }


def open_with_all_values(model: onnx.ModelProto, folder: Path) -> onnxruntime.InferenceSession:
    listed = len(model.graph.output)
    outputs = {value.name for value in model.graph.output} | {""}
    for node in model.graph.node:
        model.graph.output.extend(
            onnx.ValueInfoProto(name=name) for name in node.output if name not in outputs
        )
    data = model.SerializeToString()
    del model.graph.output[listed:]
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(folder)
    )
    return onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])


def record(model: onnx.ModelProto, folder: Path, seed: int) -> Runs:
    session, random = open_with_all_values(model, folder), np.random.default_rng(seed)
    names = [output.name for output in session.get_outputs()]
    runs, seen = Runs(), []
    for sizes in draw_sizes(model.graph, random):
        if sizes in seen or not (feed := feed_for(model.graph, sizes, random)):
            continue
        seen.append(sizes)
        try:
            results = dict(zip(names, session.run(None, feed), strict=True))
        except Exception:  # onnxruntime's errors share no other base.
            runs.rejected.append(outline(feed))
        else:
            runs.succeeded.append(outline({**feed, **results}))
        if len(runs.succeeded) == MOST_RUNS:
            break
    return Runs(runs.succeeded, runs.rejected[:MOST_RUNS])
