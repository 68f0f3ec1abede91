"""Recipes with subgraphs: branches, loops, scans and sequences."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from . import compute, layout, sizes
from .graph import MAX_FLOAT, Discard, Graph, Value
from .sizes import INT64_MAX, computed_size, condition, dim_of, scalar, size

MAX_TRIPS = 5
UNUSED_SIZE = 4099  # More than any tensor has elements.


def _as_float(g: Graph, x: Value) -> Value:
    return g.op("Cast", x, to=TensorProto.FLOAT)


def _test(g: Graph) -> Value:
    """Of sizes, or of contents."""
    if g.chance(0.75):
        return condition(g, g.pick(0, 0, 1))
    return g.op("Greater", g.op("ReduceSum", g.tensor(), keepdims=0), 0.5)


def branch(g: Graph) -> Value:
    test = _test(g)

    def side(taken: bool) -> Any:
        runs = [run for run in g.live if test.arrays[run].item() == taken]
        recipe = g.pick(*layout.RECIPES, *sizes.RECIPES, Graph.tensor, *RECIPES)
        return g.subgraph([], runs, lambda: [_as_float(g, recipe(g))])

    return g.op("If", test, then_branch=side(True), else_branch=side(False))


def _inner_result(g: Graph, x: Value) -> Value:
    """What any recipe makes of x, as a scalar that tells its contents and its size."""
    g.tensors.append(x)
    y = _as_float(g, g.pick(*layout.RECIPES, *RECIPES, *RECIPES)(g))
    return g.op("Add", g.op("ReduceSum", y, keepdims=0), _as_float(g, g.op("Size", y)))


def squeeze_if_one(g: Graph) -> Value:
    """PyTorch's `squeeze(dim)`."""
    x = layout.veiled(g, g.tensor(1))
    axis = g.axis(x.rank)
    squeezed = _for_another_shape(
        g, x, [1] * x.rank, lambda y: g.op("Squeeze", y, axes=[axis]), g.live
    )
    same = g.subgraph([], g.live, lambda: [x])
    y = g.op("If", g.op("Equal", dim_of(g, x, axis), [1]), then_branch=squeezed, else_branch=same)
    return g.op("Transpose", y, perm=list(range(y.rank))) if g.chance(0.3) else y


def _for_another_shape(
    g: Graph, x: Value, shape: list[int], build: Callable[[Value], Value], runs: list[int]
) -> Any:
    """A branch that is written as if x had that shape."""
    stand_in = Value(x.name, dict.fromkeys(runs, np.zeros(shape, np.float32)))
    return g.subgraph([], runs, lambda: [_as_float(g, build(stand_in))])


def dead_branch(g: Graph) -> Value:
    """No run takes one side, which may be invalid for the shapes that there are."""
    x = layout.veiled(g, g.tensor(1))
    rank = g.op("Unsqueeze", g.op("Size", g.op("Shape", x)), axes=[0])
    flag = g.input([1], (0, 1))
    test = g.op("Equal", g.pick(rank, dim_of(g, x, g.axis(x.rank)), flag), [UNUSED_SIZE])

    def build(y: Value) -> Value:
        g.tensors = [y]
        return g.random.choice((*layout.RECIPES, *compute.RECIPES))(g)

    dead = _for_another_shape(g, x, g.ints(g.pick(x.rank, x.rank, 2), 1, 3), build, g.live)
    live = g.subgraph([], g.live, lambda: [g.op("Neg", x)])
    return g.op("If", test, then_branch=dead, else_branch=live)


def _next_tensor(g: Graph, x: Value, start: Value, trip: Value) -> Value:
    axis, number = g.random.randrange(x.rank), g.op("Unsqueeze", trip, axes=[0])
    pads = [0] * 2 * x.rank
    pads[axis] = g.pick(1, 2)
    steps: list[tuple[str, list[Any], dict[str, Any]]] = [
        ("Relu", [x], {}),
        ("Transpose", [x], {}),
        ("Concat", [x, g.pick(x, start)], {"axis": axis}),
        ("Pad", [x], {"pads": pads}),
        ("Slice", [x, [g.pick(0, 1, -3)], [g.pick(-1, 4, INT64_MAX)], [axis], [g.pick(1, 2)]], {}),
        ("Slice", [g.pick(x, start), *g.pick(([0], number), (number, [INT64_MAX])), [axis]], {}),
        ("Gather", [g.pick(x, start), number], {"axis": axis}),
        ("ReduceSum", [x], {"axes": [axis]}),
        ("Flatten", [g.op("Concat", x, g.op("ReduceSum", x, axes=[0]), axis=0)], {}),
        ("Add", [x, g.op("ReduceSum", start, axes=[axis])], {}),
    ]
    op_type, operands, named = g.pick(*steps)
    return g.op(op_type, *operands, **named)


def _goes_on(g: Graph, trip: Value, count: Value, x: Value, bound: Value) -> Value:
    left = g.pick(trip, count, g.op("Add", trip, 1), scalar(g, dim_of(g, x, g.axis(x.rank))))
    test = g.op(g.pick("Less", "Less", "Greater", "Equal"), left, bound)
    return g.op("Not", test) if g.chance(0.3) else test


def loop(g: Graph) -> Value:
    """It carries a tensor and a counter, and stacks one more value."""
    start, first = g.tensor(1, 3), g.op("Squeeze", computed_size(g, 0), axes=[0])
    bound = g.op("Squeeze", computed_size(g, g.pick(0, 1)), axes=[0])
    limit = g.op("Min", bound, MAX_TRIPS) if g.chance(0.6) else g.random.randint(0, MAX_TRIPS)
    trip, flag = (g.value(g.constant(x).arrays) for x in (0, True))
    x, count = g.value(start.arrays), g.value(first.arrays)

    def body() -> list[Value]:
        y = _next_tensor(g, x, start, trip)
        counted = g.op(g.pick("Add", "Add", "Sub", "Mul", "Max"), count, g.pick(1, 2, trip, first))
        goes_on = _goes_on(g, trip, counted, y, bound) if g.chance(0.5) else flag
        if g.chance(0.2):
            goes_on = g.op("And", goes_on, g.op("Less", g.op("ReduceSum", y, keepdims=0), 9.0))
        if g.chance(0.3):
            return [goes_on, y, counted, _inner_result(g, g.pick(x, y))]
        return [goes_on, y, counted, g.pick(start, counted, g.op("Shape", y))]

    inner = g.subgraph([trip, flag, x, count], g.live, body)
    enters = g.op("Squeeze", condition(g, 0), axes=[0]) if g.chance(0.3) else True
    results = g.ops("Loop", 3, limit, enters, start, first, body=inner)
    g.within(MAX_FLOAT, results[1])
    return g.random.choice(results)


def scan(g: Graph) -> Value:
    x = g.tensor(2)
    axis = g.axis(x.rank)
    if g.opset < 11 or g.may_be_empty(x):
        raise Discard
    state = g.op("Gather", x, 0, axis=axis)
    before, item = g.value(state.arrays), g.value(state.arrays)

    def step() -> list[Value]:
        y = g.op("Mul", item, _inner_result(g, item)) if g.chance(0.3) else item
        return [g.op("Add", before, y), g.op(g.pick("Transpose", "Relu", "Flatten"), item)]

    body = g.subgraph([before, item], g.live, step)
    axes = {"scan_input_axes": [axis], "scan_output_axes": [g.pick(0, 1, -1)]}
    return g.random.choice(g.ops("Scan", 2, state, x, body=body, num_scan_inputs=1, **axes))


def _untried(g: Graph, op_type: str, *operands: Any, **attributes: Any) -> Value:
    """For a sequence, which no array can hold. The op around the subgraph tries it."""
    names = [(x if isinstance(x, Value) else g.constant(x)).name for x in operands]
    result = g.value({})
    g.nodes.append(helper.make_node(op_type, names, [result.name], **attributes))
    return result


def sequence(g: Graph) -> Value:
    x = g.tensor(1)
    axis = g.axis(x.rank)
    if g.opset < 11 or g.may_be_empty(x):
        raise Discard

    def body() -> list[Value]:
        lengths = g.pick([], [scalar(g, size(g, 1, 3))], [np.array([1, 2])])
        items = _untried(g, "SplitToSequence", x, *lengths, axis=axis)
        if g.chance(0.3):
            items = _untried(g, "SequenceConstruct", x, g.op("Concat", x, x, axis=axis))
        for _ in range(g.pick(0, 1, 2)):
            place = g.pick([], [0], [-1], [scalar(g, size(g, 0, 2))])
            edit = g.pick(("SequenceErase", items), ("SequenceInsert", items, x))
            items = _untried(g, *edit, *place)
        if g.chance(0.4):
            return [_untried(g, "SequenceAt", items, scalar(g, size(g, -2, 1)))]
        if g.chance(0.3):
            return [_untried(g, "SequenceLength", items)]
        return [_untried(g, "ConcatFromSequence", items, axis=axis, new_axis=g.pick(0, 0, 1))]

    inner = g.subgraph([], g.live, body)
    return g.op("If", True, then_branch=inner, else_branch=inner)


def optional(g: Graph) -> Value:
    x = g.tensor()
    if g.opset < 15:
        raise Discard

    def body() -> list[Value]:
        wrapped = _untried(g, "Optional", x)
        wrapped = _untried(g, "Identity", wrapped) if g.opset > 15 and g.chance(0.5) else wrapped
        return [_untried(g, g.pick("OptionalGetElement", "OptionalHasElement"), wrapped)]

    inner = g.subgraph([], g.live, body)
    return g.op("If", True, then_branch=inner, else_branch=inner)


RECIPES: tuple[Callable[[Graph], Value], ...] = (
    *(branch, loop) * 4,
    *(scan, sequence, squeeze_if_one, dead_branch) * 2,
    optional,
)
