"""Recipes that make, cut, join and index tensors, by sizes that are often computed."""

import numpy as np
from onnx import TensorProto, numpy_helper

from .graph import Graph, Value
from .sizes import INT64_MAX, Size, dim_of, scalar, size, vector


def reshape(g: Graph) -> Value:
    x = g.tensor(1)
    target: list[Size] = [dim_of(g, x, axis) for axis in range(x.rank)]
    axis, parts = g.random.randrange(x.rank), g.pick(1, 2, 2, 3)
    if g.chance(0.4):
        target[axis : axis + 1] = [g.op("Div", target[axis], [parts]), parts]
    elif axis and g.chance(0.6):
        target[axis - 1 : axis + 1] = [g.op("Mul", target[axis - 1], target[axis])]
    if g.chance(0.4):
        g.random.shuffle(target)
    for entry, probability in ((0, 0.2), (None, 0.2), (-1, 0.5)):
        if g.chance(probability):
            target[g.random.randrange(len(target))] = size(g) if entry is None else entry
    return g.op("Reshape", x, vector(g, target), allowzero=1 if g.chance(0.2) else None)


def veiled(g: Graph, x: Value) -> Value:
    """Mostly, the same tensor with a shape that ONNX's own inference cannot follow."""
    return g.op("Reshape", x, g.op("Abs", g.op("Shape", x))) if g.chance(0.8) else x


def view(g: Graph) -> Value:
    """PyTorch's `x.view(y.size(0), ...)`, which onnxruntime's optimiser looks for."""
    x = g.tensor(2)
    x = veiled(g, x) if g.chance(0.5) else x
    y = g.op("Neg", x)
    sizes = [g.op("Gather", g.op("Shape", g.pick(x, y, y)), axis) for axis in range(x.rank)]
    axis = g.random.randrange(1, x.rank)
    if g.chance(0.6):
        sizes[axis - 1 : axis + 1] = [g.op("Mul", sizes[axis - 1], sizes[axis])]
    elif g.chance(0.5):
        sizes[axis - 1 : axis + 1] = [sizes[axis], sizes[axis - 1]]
    return g.op("Reshape", x, vector(g, [g.op("Unsqueeze", each, axes=[0]) for each in sizes]))


def rearrange(g: Graph) -> Value:
    x = g.tensor()
    op_type = g.pick("Flatten", "Squeeze", "Unsqueeze", "Transpose")
    if op_type == "Flatten":
        return g.op(op_type, x, axis=g.random.randint(-x.rank, x.rank))
    if op_type == "Unsqueeze":
        count = g.pick(1, 2)
        return g.op(op_type, x, axes=g.axes(x.rank + count, count))
    if op_type == "Squeeze":
        return g.op(op_type, x, axes=g.pick(None, [], g.axes(x.rank, 1), g.axes(x.rank, 1)))
    return g.op(op_type, x, perm=g.pick(None, g.random.sample(range(x.rank), x.rank)))


def move_blocks(g: Graph) -> Value:
    return g.op(g.pick("DepthToSpace", "SpaceToDepth"), g.tensor(4, 4), blocksize=g.pick(1, 2, 2))


def expand(g: Graph) -> Value:
    x = g.tensor(0, 3)
    if g.chance(0.5):
        return g.op("Expand", x, vector(g, [size(g, 0, 2) for _ in range(g.pick(1, 2, 3))]))
    wanted = vector(g, [size(g), *[-1] * x.rank])
    return g.op("Expand", x, g.op("Where", g.op("Equal", wanted, -1), 1, wanted))


def tile(g: Graph) -> Value:
    x = g.tensor(1, 2)
    return g.op("Tile", x, vector(g, [size(g, 0, 3) for _ in range(x.rank)]))


def _bound(g: Graph) -> Size:
    return (
        g.pick(INT64_MAX, -INT64_MAX, -INT64_MAX - 1, 2**31 - 1)
        if g.chance(0.25)
        else size(g, -5, 5)
    )


def slice_(g: Graph) -> Value:
    x = g.tensor(1)
    axes = g.axes(x.rank, g.pick(1, 1, 2))
    return g.op(
        "Slice",
        x,
        starts=vector(g, [g.pick(0, -1) if g.chance(0.4) else _bound(g) for _ in axes]),
        ends=vector(g, [_bound(g) for _ in axes]),
        axes=g.pick(axes, axes, None),
        steps=g.pick(None, [g.pick(1, 2, 3, -1, -1, -2) for _ in axes]),
    )


def concat(g: Graph) -> Value:
    x = g.tensor(1)
    axis = g.axis(x.rank)
    cut = g.op("Slice", x, starts=[g.pick(0, 1)], ends=[g.pick(0, 2, -1)], axes=[axis])
    return g.op(
        "Concat", *g.random.sample([x, cut, g.tensor(x.rank, x.rank)], g.pick(2, 3)), axis=axis
    )


def split(g: Graph) -> Value:
    x = g.tensor(1)
    axis, count = g.axis(x.rank), g.pick(1, 2, 3, 4)
    if g.chance(0.5):
        parts = g.ops("Split", count, x, axis=axis, num_outputs=count if g.opset >= 18 else None)
    else:
        first = size(g, 0, 2)
        rest = g.op("Sub", dim_of(g, x, axis), first) if g.opset >= 13 else g.pick(1, 2)
        parts = g.ops("Split", 2, x, axis=axis, split=vector(g, [first, rest]))
    return g.random.choice(parts)


def pad(g: Graph) -> Value:
    x = g.tensor(1)
    axes = g.axes(x.rank) if g.opset >= 18 and g.chance(0.4) else None
    pads = [size(g, -1, 2) if g.chance(0.4) else 0 for _ in range(2 * len(axes or range(x.rank)))]
    mode = g.pick("constant", "constant", "reflect", "edge", "wrap")
    return g.op("Pad", x, pads=vector(g, pads), axes=axes, mode=mode)


def center_crop_pad(g: Graph) -> Value:
    x = g.tensor(1)
    axes = g.axes(x.rank)
    return g.op("CenterCropPad", x, vector(g, [size(g) for _ in axes]), axes=axes)


def integer_range(g: Graph) -> Value:
    start = scalar(g, size(g, -2, 2)) if g.chance(0.5) else 0
    return g.op("Range", start, scalar(g, size(g, -3, 5)), g.pick(1, 1, 1, 2, 3, -1, -2))


def float_range(g: Graph) -> Value:
    limit = g.op("Cast", scalar(g, size(g)), to=TensorProto.FLOAT)
    return g.op("Range", g.pick(0.0, 0.5, 0.1, 6.0), limit, g.pick(1.0, 0.5, 2.0, 3.0, 0.3, -1.0))


def filled(g: Graph) -> Value:
    shape = vector(g, [size(g, 0, 3) for _ in range(g.pick(0, 1, 2))])
    x = g.op("ConstantOfShape", shape, value=numpy_helper.from_array(np.array([g.pick(0, 1, 2)])))
    return g.op(g.pick("Identity", "NonZero", "ReduceSum", "ReduceMax", "EyeLike"), x)


def _indices(g: Graph) -> Value:
    """Mostly in range, and with extremes that dimex can follow."""
    indices = integer_range(g) if g.chance(0.7) else g.constant(g.ints(g.pick(0, 1, 3), -2, 2))
    if g.chance(0.3):
        indices = g.op(g.pick("Add", "Sub", "Mul", "Div", "Min", "Max"), indices, size(g, 1, 2))
    if g.chance(0.15):
        indices = g.op("Concat", indices, integer_range(g), axis=0)
    return indices


def gather(g: Graph) -> Value:
    x, indices = g.tensor(1), _indices(g)
    if g.chance(0.3):
        indices = g.op(g.pick("Add", "Sub"), g.op("Unsqueeze", indices, axes=[1]), _indices(g))
    if g.chance(0.15):
        indices = g.op(g.pick("ReduceMin", "ReduceMax"), indices, keepdims=0)
    return g.op("Gather", x, indices, axis=g.axis(x.rank))


def by_tuples(g: Graph) -> Value:
    x = g.tensor(1)
    column = g.op("Unsqueeze", _indices(g), axes=[1])
    tuples = g.op("Concat", column, g.op("Div", column, 2), axis=1) if g.chance(0.4) else column
    picked = g.op("GatherND", x, tuples, batch_dims=1 if g.chance(0.2) else None)
    return g.op("ScatterND", x, tuples, picked) if g.chance(0.4) else picked


def by_elements(g: Graph) -> Value:
    x = g.tensor(1)
    axis = g.axis(x.rank)
    like = g.op("Cast", g.op("Relu", g.tensor(x.rank, x.rank)), to=TensorProto.INT64)
    indices = g.op("Div", like, 100)
    if g.chance(0.5):
        return g.op("GatherElements", x, indices, axis=axis)
    updates = g.op("Cast", indices, to=TensorProto.FLOAT)
    return g.op("Scatter" if g.opset < 11 else "ScatterElements", x, indices, updates, axis=axis)


def one_hot(g: Graph) -> Value:
    indices = g.op("Cast", g.tensor(0, 3), to=TensorProto.INT64)
    return g.op("OneHot", indices, size(g), [0.0, 1.0], axis=g.axis(indices.rank + 1))


def select(g: Graph) -> Value:
    x = g.tensor(1)
    op_type, axis = g.pick("NonZero", "Unique", "Compress", "TopK"), g.axis(x.rank)
    if op_type == "NonZero":
        where = g.op("Transpose", g.op(op_type, x))
        return g.op("Add", g.op("GatherND", x, where), g.op(op_type, x))
    if op_type == "Unique":
        # onnxruntime aborts on an axis of an empty tensor.
        along = None if g.may_be_empty(x) else g.pick(None, axis)
        return g.random.choice(g.ops(op_type, 4, x, axis=along))
    if op_type == "Compress":
        flags = g.op("Cast", g.tensor(1, 1), to=TensorProto.BOOL)
        return g.op(op_type, x, flags, axis=g.pick(None, axis))
    k = {"k": g.pick(1, 2)} if g.opset < 10 else {"K": vector(g, [size(g, 0, 2)])}
    return g.random.choice(g.ops(op_type, 2, x, axis=axis, **k))


RECIPES = (
    *(reshape, view, rearrange, slice_) * 3,
    *(expand, concat, split, pad, gather, select) * 2,
    move_blocks,
    tile,
    center_crop_pad,
    integer_range,
    float_range,
    filled,
    by_tuples,
    by_elements,
    one_hot,
)
