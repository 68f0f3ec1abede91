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
CONTROL = ("If", "Loop")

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


def _resized(array: Array, shape: list[int]) -> Array:
    return np.full(shape, array.flat[0] if array.size else array.dtype.type(), array.dtype)


def _spoil_attribute(attributes: dict[str, Any], draw: random.Random) -> None:
    names = [
        name
        for name, value in attributes.items()
        if type(value[0] if isinstance(value, list) else value) is int
        and name not in NOT_SIZES
        and not name.startswith(("nodes_", "class", "target_", "ngram_", "pool_", "keys_"))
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
        x.array = _resized(x.array, case.pick(*shapes))
    else:
        size = x.array.size
        x.array = np.resize(x.array, case.pick(*shapes, [size + 1], [max(size - 1, 0)]))


def _draw(op_type: str, seed: str, sizes: random.Random) -> Case:
    case = Case(op_type, seed, sizes)
    RECIPES[op_type](case)
    _spoil_form(case)
    return case


def _spoilt(feed: Feed, kinds: dict[str, Kind], least: int, draw: random.Random) -> Feed:
    name = draw.choice(list(kinds))
    array = feed[name].copy()
    if kinds[name] == Kind.TENSOR and array.ndim:
        shape, axis = list(array.shape), draw.randrange(array.ndim)
        size = shape[axis]
        shape[axis] = max(least, draw.choice((least, 1, size - 1, size + 1, size + 2, 2 * size)))
        array = _resized(array, shape)
    elif kinds[name] == Kind.NUMBERS and array.size:
        at = draw.randrange(array.size)
        number = array.flat[at].item()
        array.flat[at] = draw.choice((-2, -1, 0, 1, number - 1, number + 1, number + 3))
    return feed | {name: array}


def _varies(name: str, feeds: list[Feed]) -> bool:
    return not all(np.array_equal(feed[name], feeds[0][name]) for feed in feeds)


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


def sample(op_type: str, seed: str) -> Sample:
    draw = random.Random(f"{seed} sizes")
    is_static = draw.random() < 0.2
    cases = [_draw(op_type, seed, draw) for _ in range(1 if is_static else DRAWS)]
    first = cases[0]
    used = {name for _, inputs, _, _ in first.nodes for name in inputs}
    used |= {x.name for x in first.operands if op_type in CONTROL}
    kinds = {x.name: x.kind for x in first.operands if x.name in used and x.kind != Kind.FIXED}
    feeds = [{x.name: x.array for x in case.operands if x.name in kinds} for case in cases]
    least = 0 if first.allows_empty and draw.random() < 0.5 else 1
    if kinds and is_static and draw.random() < 0.5:
        feeds = [_spoilt(feeds[0], kinds, least, draw)]
    for x in first.operands:
        x.array = feeds[0].get(x.name, x.array)
        if kinds.get(x.name) == Kind.NUMBERS and (is_static or draw.random() < 0.4):
            del kinds[x.name]
    feeds = [{name: feed[name] for name in kinds} for feed in feeds]
    varied = dict(kinds)
    if draw.random() < 0.5:  # As in real models, weights and the like then keep their shape.
        varied = {x: kind for x, kind in kinds.items() if _varies(x, feeds)}
    for _ in range(SPOILT if varied and not is_static else 0):
        feeds.append(_spoilt(draw.choice(feeds), varied, least, draw))

    labels: dict[Any, str] = {}
    model = make_model(
        first.opset,
        [_node(*node) for node in first.nodes],
        [_declare(x, feeds, labels, draw) for x in first.operands if x.name in kinds],
        [
            numpy_helper.from_array(x.array, x.name)
            for x in first.operands
            if x.name in used - {*kinds}
        ],
    )
    model.opset_import.extend([helper.make_opsetid(ML, 3), helper.make_opsetid(MICROSOFT, 1)])
    return Sample(model, feeds)
