"""Shape arithmetic, as exporters write it. A size is an int64 tensor of shape [1]."""

import numpy as np
from onnx import TensorProto

from .graph import MAX_FLOAT, Graph, Value

INT64_MAX = 2**63 - 1
MAX_SIZE = 40  # Of one that becomes an axis.
SCALES = (
    0.5,
    2.0,
    1.5,
    0.25,
    3.0,
    0.6,
    0.7,
    0.1,
    1 / 3,
    2 / 3,
    1.1,
    0.35,
    1.3,
    13 / 11,
    0.70710678,
)
_INPUT_SIZES = (-7, -2, -1, 0, 1, 2, 3, 4, 5, 10)
_LARGE_SIZES = (11, 30, 90, 100, 170, 330, 1000, 2310, 4097, 7700)
_BINARY = ("Add", "Add", "Sub", "Sub", "Mul", "Div", "Div", "Mod", "Min", "Max")
_FLOAT_UNARY = ("Floor", "Ceil", "Round", "Round", "Neg", "Abs", "Relu", "Sqrt", "Log", "Exp")
_FLOAT_BINARY = ("Mul", "Mul", "Mul", "Div", "Div", "Div", "Add", "Sub", "Min", "Max", "Pow")
_COMPARISONS = ("Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual")

Size = Value | int


def dim_of(g: Graph, x: Value, axis: int) -> Value:
    end = axis + 1 or INT64_MAX
    if g.opset >= 15 and g.chance(0.3):
        return g.op("Shape", x, start=axis, end=end)
    if g.chance(0.3):
        return g.op("Slice", g.op("Shape", x), starts=[axis], ends=[end])
    return g.op("Gather", g.op("Shape", x), [axis])


def scalar(g: Graph, size: Size) -> Size:
    return size if isinstance(size, int) else g.op("Squeeze", size, axes=[0])


def vector(g: Graph, sizes: list[Size]) -> Value | list[Size]:
    if all(isinstance(size, int) for size in sizes):
        return sizes
    return g.op("Concat", *([size] if isinstance(size, int) else size for size in sizes), axis=0)


def _leaf(g: Graph) -> Value:
    if g.chance(0.12):
        return g.input([1], g.pick(_INPUT_SIZES, _INPUT_SIZES, _LARGE_SIZES))
    x = g.tensor(1)
    if g.chance(0.05):
        return g.op("Unsqueeze", g.op("Size", x), axes=[0])
    if g.chance(0.1):
        fold = g.pick("ReduceProd", "ReduceSum", "ReduceMax", "ReduceMin")
        dims = g.op("Slice", g.op("Shape", x), starts=[g.pick(0, 1)], ends=[9])
        return g.within(MAX_FLOAT, g.op(fold, dims))
    return dim_of(g, x, g.axis(x.rank))


def condition(g: Graph, depth: int) -> Value:
    test = g.op(g.pick(*_COMPARISONS), computed_size(g, depth), _operand(g, 0))
    if g.chance(0.2):
        return g.op("Not", test)
    if g.chance(0.2):
        return g.op(g.pick("And", "Or", "Xor"), test, condition(g, 0))
    return test


def _operand(g: Graph, depth: int) -> Value:
    return computed_size(g, depth) if g.chance(0.4) else g.constant([g.pick(-3, -1, 1, 2, 2, 3, 4)])


def _through_floats(g: Graph, size: Value) -> Value:
    to = g.pick(*[TensorProto.FLOAT] * 4, TensorProto.DOUBLE)
    x = g.within(MAX_FLOAT, g.op("Cast", size, to=to))
    for _ in range(g.pick(1, 1, 2, 3)):
        if g.chance(0.3):
            x = g.op(g.pick(*_FLOAT_UNARY), x)
            g.within(MAX_FLOAT, x)
            continue
        other = np.array([g.pick(*SCALES, 1, 2, 3, 7)], x.sample.dtype)
        operand = g.op("Cast", _leaf(g), to=to) if g.chance(0.3) else other
        x = g.op(g.pick(*_FLOAT_BINARY), x, operand)
        g.within(MAX_FLOAT, x)
    if g.chance(0.5):
        x = g.op(g.pick("Floor", "Ceil"), x)
    return g.op("Cast", x, to=TensorProto.INT64)


def _switched(g: Graph, x: Value) -> Value:
    """A select, as exporters without one write it."""
    test = condition(g, 0)
    on, off = (g.op("Cast", t, to=TensorProto.INT64) for t in (test, g.op("Not", test)))
    first = g.op("Mul", x, g.op("Neg", on) if g.chance(0.3) else on)
    return g.op(g.pick("Add", "Sub"), first, g.op("Mul", _operand(g, 0), off))


def computed_size(g: Graph, depth: int) -> Value:
    if depth <= 0:
        return _leaf(g)
    x = computed_size(g, depth - 1)
    kind = g.pick(*_BINARY, "unary", "Clip", "Where", "narrow", "switch", *["float"] * 4)
    if kind == "float":
        return _through_floats(g, x)
    if kind == "unary":
        return g.op("Pow", x, [2]) if g.chance(0.2) else g.op(g.pick("Neg", "Abs", "Sign"), x)
    if kind == "Clip":
        return g.op("Clip", x, min=g.pick(None, 0, 2), max=g.pick(None, 1, 5))
    if kind == "Where":
        return g.op("Where", condition(g, depth - 1), x, _operand(g, 0))
    if kind == "switch":
        return _switched(g, x)
    if kind == "narrow":
        to = g.pick(TensorProto.INT32, TensorProto.INT32, TensorProto.BOOL, TensorProto.UINT8)
        return g.op("Cast", g.op("Cast", x, to=to), to=TensorProto.INT64)
    operands = (
        g.random.sample([x, _operand(g, depth - 1)], 2)
        if g.chance(0.3)
        else [x, _operand(g, depth - 1)]
    )
    return g.op(kind, *operands, fmod=g.pick(0, 1) if kind == "Mod" else None)


def size(g: Graph, least: int = 1, greatest: int = 4) -> Size:
    """A constant in this range, or any small computed size."""
    if g.chance(0.5):
        return g.random.randint(least, greatest)
    return g.within(MAX_SIZE, computed_size(g, g.pick(0, 1, 1, 2)))


def arithmetic(g: Graph) -> Value:
    return computed_size(g, g.pick(2, 3))


def edited_shape(g: Graph) -> Value:
    """Moves the entries of a shape about, with the ops that dimex follows elements through."""
    x = g.op("Concat", g.op("Shape", g.tensor(1)), vector(g, [size(g), 0]), axis=0)
    for _ in range(g.pick(1, 2, 3)):
        shape, axis = g.shape(x), g.axis(x.rank)
        if 0 in shape:
            break
        indices = np.array(g.ints(int(np.prod(shape)), -shape[axis], shape[axis] - 1)).reshape(
            shape
        )
        edits = [
            ("Tile", [g.ints(x.rank, 1, 2)], {}),
            ("Pad", [], {"pads": g.ints(2 * x.rank, -1, 2), "constant_value": g.pick(None, 7)}),
            ("Reshape", [[g.pick(1, 2), -1]], {}),
            ("Transpose", [], {}),
            ("Slice", [[-1], [-INT64_MAX], [axis], [g.pick(-1, -2)]], {}),
            ("Gather", [g.ints(2, -1, 0)], {"axis": axis}),
            ("GatherElements", [indices], {"axis": axis}),
            ("GatherND", [[g.ints(g.pick(1, x.rank), -1, 0)] * 2], {}),
            ("ScatterElements", [indices, x], {"axis": axis}),
            ("ScatterND", [[[g.pick(0, -1)]], np.full((1, *shape[1:]), 5)], {}),
            ("CumSum", [axis], {"exclusive": g.pick(0, 1), "reverse": g.pick(0, 1)}),
            ("Compress", [[g.chance(0.6) for _ in range(3)]], {"axis": axis}),
            ("NonZero", [], {}),
            (g.pick("ReduceSum", "ReduceMax"), [], {"axes": [axis]}),
        ]
        op_type, operands, named = g.pick(*edits)
        x = g.op(op_type, x, *operands, **named)
    return x


def counted_indices(g: Graph) -> Value:
    """Indices made of ranges and running sums, as for frames and positions."""
    dtype = g.pick(TensorProto.INT64, TensorProto.INT32)
    length = g.within(MAX_SIZE, computed_size(g, g.pick(0, 0, 1)))

    def typed(x: Value | int) -> Value:
        return g.op("Cast", x, to=dtype)

    def counter() -> Value:
        if g.chance(0.5):
            return typed(g.op("Range", 0, scalar(g, length), 1))
        ones = typed(g.op("Expand", g.pick(1, 1, 2), length))
        return g.op("CumSum", ones, 0, exclusive=g.pick(0, 1), reverse=g.pick(0, 1))

    indices = counter()
    for _ in range(g.pick(1, 2)):
        other = g.pick(counter(), typed(g.pick(-2, 1, 2)), typed(scalar(g, size(g))))
        if g.chance(0.25):
            other = g.op("Unsqueeze", counter(), axes=[1])
        indices = g.op(g.pick("Add", "Sub", "Mul"), *g.random.sample([indices, other], 2))
    if g.chance(0.5):
        return g.op(g.pick("ReduceMax", "ReduceMin"), indices, keepdims=0)
    return g.op("Gather", g.tensor(1), indices)


def counted_mask(g: Graph) -> Value:
    """TensorFlow's `any` and `all`, which go through a float sum."""
    mask = g.op("Expand", g.chance(0.5), g.op("Shape", g.tensor()))
    mask = g.op("Not", mask) if g.chance(0.5) else mask
    floats = g.op("Cast", g.pick(mask, g.op("Shape", mask)), to=TensorProto.FLOAT)
    fold = g.pick("ReduceSum", "ReduceSum", "ReduceProd", "ReduceMax")
    return g.op("Cast", g.within(MAX_FLOAT, g.op(fold, floats, keepdims=0)), to=TensorProto.INT64)


def cropped(g: Graph) -> Value:
    """A slice whose end is far away when there is nothing to crop."""
    x, crop = g.tensor(1), g.within(MAX_SIZE, computed_size(g, 1))
    far = g.pick(INT64_MAX, 2**31 - 1, 2**31 - 2, 10**9, 999_999, -(10**9))
    end = g.op("Where", g.op("Equal", crop, [0]), [far], g.op("Neg", crop))
    start = [g.pick(0, 1, -1, -(10**9))]
    return g.op("Slice", x, start, g.pick(end, [far]), [g.axis(x.rank)], [g.pick(1, 1, 2, -1)])


RECIPES = (*(arithmetic, edited_shape) * 2, counted_indices, counted_mask, cropped)
