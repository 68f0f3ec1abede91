"""From a recipe to one model and many feeds for it, some valid and some spoilt."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..random_graphs.runtime import Array, make_model
from .case import MICROSOFT, ML, RECIPES, Case, Kind, Operand

DRAWS = 10
SPOILT = 20
HUGE = 1 << 20  # A number this large stands for "to the end", and is left alone.
CONTROL = ("If", "Loop", "Scan")

# They select a dtype, a kernel or a number of results, which is no matter of sizes.
NOT_SIZES = {"to", "dtype", "fmod", "training_mode", "bits", "output_datatype"}

Feed = dict[str, Array]


@dataclass
class Sample:
    model: onnx.ModelProto
    feeds: list[Feed]

    def empty_dims(self) -> set[str]:
        """The names of those that are 0 in some feed."""
        return {
            dim.dim_param
            for x in self.model.graph.input
            for axis, dim in enumerate(x.type.tensor_type.shape.dim)
            if dim.dim_param and any(not feed[x.name].shape[axis] for feed in self.feeds)
        }


def _spoil_attribute(attributes: dict[str, Any], draw: random.Random) -> None:
    names = [
        name
        for name, value in attributes.items()
        if type(value[0] if isinstance(value, list) else value) is int
        and name not in NOT_SIZES
        and not name.startswith(("nodes_", "class", "target_", "ngram_", "pool_", "keys_", "cats_"))
    ]
    if not names:
        return
    name, step = draw.choice(names), draw.choice((-3, -2, -1, -1, 1, 1, 2, 3))
    value = attributes[name]
    if not isinstance(value, list):
        attributes[name] += step
    elif draw.random() < 0.3:
        attributes[name] = value[1:] if step < 0 and len(value) > 1 else [*value, 1]
    else:
        at = draw.randrange(len(value))
        value[at] += step if abs(value[at]) < HUGE else 0


def _spoil_form(case: Case) -> None:
    """The same way in each draw: an attribute, or an operand's rank or length."""
    if case.chance(0.7):
        return
    used = {name for _, inputs, _, _ in case.nodes for name in inputs}
    operands = [x for x in case.operands if x.name in used]
    if case.chance(0.4) or not operands:
        _spoil_attribute(next(n[3] for n in case.nodes if n[0] == case.op_type), case.random)
        return
    x = case.pick(*operands)
    shape, extra = list(x.array.shape), case.pick(1, 1, 2)
    shapes = [shape[1:], shape[:-1], [extra, *shape], [*shape, extra], []]
    if x.kind == Kind.TENSOR:
        x.array = np.full(case.pick(*shapes), x.fill, x.array.dtype)
    else:
        size = x.array.size
        x.array = np.resize(x.array, case.pick(*shapes, [size + 1], [max(size - 1, 0)]))


def _draw(op_type: str, seed: str, sizes: random.Random) -> Case:
    case = Case(op_type, seed, sizes)
    RECIPES[op_type](case)
    _spoil_form(case)
    return case


def _spoilt(feed: Feed, x: Operand, axis: int, least: int, draw: random.Random) -> Feed:
    array = feed[x.name].copy()
    if x.kind == Kind.TENSOR and array.ndim:
        shape = list(array.shape)
        size = shape[axis]
        shape[axis] = max(least, draw.choice((least, 1, size - 1, size + 1, size + 2, 2 * size)))
        array = np.full(shape, x.fill, array.dtype)
    elif x.kind == Kind.NUMBERS and array.size:
        at = draw.randrange(array.size)
        number = array.flat[at].item()
        array.flat[at] = draw.choice((-2, -1, 0, 1, number - 1, number + 1, number + 3))
    return feed | {x.name: array}


def _places(operands: list[Operand]) -> list[tuple[Operand, int]]:
    return [(x, axis) for x in operands for axis in range(max(x.array.ndim, 1))]


def _varies(x: Operand, axis: int, feeds: list[Feed]) -> bool:
    return x.kind == Kind.NUMBERS or len({feed[x.name].shape[axis:][:1] for feed in feeds}) > 1


def _declare(x: Operand, feeds: list[Feed], labels: dict[Any, str], draw: random.Random) -> Any:
    """A dim that never varies may be a number, and dims that always agree may share a name."""
    dims: list[int | str] = []
    for axis in range(x.array.ndim):
        sizes = tuple(feed[x.name].shape[axis] for feed in feeds)
        own = f"{x.name}_{axis}"
        if x.kind == Kind.NUMBERS or (len(set(sizes)) == 1 and draw.random() < 0.8):
            dims.append(sizes[0])
        else:
            dims.append(labels.setdefault(sizes, own) if draw.random() < 0.7 else own)
    return helper.make_tensor_value_info(
        x.name, helper.np_dtype_to_tensor_dtype(x.array.dtype), dims
    )


def _node(op_type: str, inputs: list[str], outputs: list[str], attributes: dict[str, Any]) -> Any:
    domain, _, name = op_type.rpartition(".")
    return helper.make_node(name, inputs, outputs, outputs[0], domain=domain, **attributes)


def _model(case: Case, inputs: list[Any], constants: list[Operand]) -> onnx.ModelProto:
    nodes = [_node(*node) for node in case.nodes]
    tensors = [numpy_helper.from_array(x.array, x.name) for x in constants]
    model = make_model(case.opset, nodes, inputs, tensors)
    model.opset_import.extend([helper.make_opsetid(ML, 3), helper.make_opsetid(MICROSOFT, 1)])
    return model


def sample(op_type: str, seed: str) -> Sample:
    draw = random.Random(f"{seed} sizes")
    is_static = draw.random() < 0.2
    cases = [_draw(op_type, seed, draw) for _ in range(1 if is_static else DRAWS)]
    first = cases[0]
    mentioned = {name for _, inputs, _, _ in first.nodes for name in inputs}
    used = [x for x in first.operands if x.name in mentioned or op_type in CONTROL]
    feeds = [{x.name: x.array for x in case.operands} for case in cases]
    least = 0 if first.allows_empty and draw.random() < 0.5 else 1
    if used and is_static and draw.random() < 0.5:
        x, axis = draw.choice(_places(used))
        x.array = feeds[0][x.name] = _spoilt(feeds[0], x, axis, least, draw)[x.name]

    has_numbers = not is_static and draw.random() < 0.75
    inputs = [
        x
        for x in used
        if x.kind == Kind.TENSOR or (x.kind == Kind.NUMBERS and has_numbers and draw.random() < 0.8)
    ]
    feeds = [{x.name: feed[x.name] for x in inputs} for feed in feeds]
    has_weights = draw.random() < 0.5  # Which, as in real models, keep their shape.
    varied = [place for place in _places(inputs) if not has_weights or _varies(*place, feeds)]
    for _ in range(SPOILT if varied and not is_static else 0):
        feeds.append(_spoilt(draw.choice(feeds), *draw.choice(varied), least, draw))

    labels: dict[Any, str] = {}
    declared = [_declare(x, feeds, labels, draw) for x in inputs]
    return Sample(_model(first, declared, [x for x in used if x.name not in feeds[0]]), feeds)
