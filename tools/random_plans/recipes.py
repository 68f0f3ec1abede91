"""Recipes for graphs in which most ops fuse, and every element matters."""

from typing import Any

import numpy as np
from onnx import TensorProto

from ..random_graphs import layout
from ..random_graphs.graph import Discard, Graph, Value
from ..random_graphs.sizes import dim_of, vector

_UNARY = ("Neg", "Abs", "Relu", "Tanh", "Sigmoid", "LeakyRelu", "Identity")
_DTYPES = ("DOUBLE", "FLOAT16", "INT64", "INT32", "INT8", "BOOL")


def _weight(g: Graph, *shape: int) -> Any:
    """Quarters, so that sums are exact."""
    return np.reshape(g.ints(int(np.prod(shape)), 1, 8), shape).astype(np.float32) / 4


def _tensor(g: Graph, least: int = 0, greatest: int = 5) -> Value:
    """Sometimes an old one, which then has several users."""
    fitting = [x for x in g.tensors if least <= x.rank <= greatest]
    return g.random.choice(fitting) if fitting and g.chance(0.3) else g.tensor(least, greatest)


def _fixed_dim(g: Graph, x: Value, axis: int) -> int:
    sizes = {x.arrays[run].shape[axis] for run in g.live}
    if len(sizes) > 1:
        raise Discard
    return int(sizes.pop())


def fresh(g: Graph) -> Value:
    """With axes long enough for vectors and tiles."""
    return g.op("Neg", g.input([*(g.dim() for _ in range(g.pick(1, 2))), g.pick(4, 8, 16, 18)]))


def unary(g: Graph) -> Value:
    return g.op(g.pick(*_UNARY), _tensor(g))


def binary(g: Graph) -> Value:
    x = _tensor(g)
    alike = [y for y in g.tensors if g.shape(y) == g.shape(x)]
    other = g.pick(g.random.choice(alike), _tensor(g))
    return g.op(g.pick("Add", "Sub", "Mul", "Max"), *g.random.sample([x, other], 2))


def weighted(g: Graph) -> Value:
    """With work on the weight, which may run once."""
    x = _tensor(g, 1)
    w = g.constant(_weight(g, _fixed_dim(g, x, -1)))
    for _ in range(g.pick(0, 1, 2)):
        w = g.op(g.pick("Neg", "Exp", "Identity"), w)
        if g.chance(0.3):
            w = g.op("Sub", w, g.op("ReduceMean", w))
    return g.op(g.pick("Add", "Mul"), x, w)


def weight(g: Graph) -> Value:
    return g.op("Neg", _weight(g, *g.ints(g.pick(1, 2, 3), 1, 6)))


def reduce(g: Graph) -> Value:
    x = _tensor(g, 1)
    if g.chance(0.3):
        return g.op(g.pick("Softmax", "LogSoftmax"), x, axis=g.axis(x.rank))
    op_type = g.pick("ReduceSum", "ReduceMax", "ReduceMean")
    if g.chance(0.4):
        return g.op("Sub", x, g.op(op_type, x, axes=g.axes(x.rank)))
    return g.op(op_type, x, axes=g.axes(x.rank), keepdims=g.pick(0, 1))


def normalize(g: Graph) -> Value:
    x = _tensor(g, 2)
    if g.chance(0.5):
        size = _fixed_dim(g, x, -1)
        return g.op("LayerNormalization", x, _weight(g, size), _weight(g, size), epsilon=0.5)
    return g.op("BatchNormalization", x, *(_weight(g, _fixed_dim(g, x, 1)) for _ in range(4)))


def transpose(g: Graph) -> Value:
    x = _tensor(g, 2)
    return g.op("Transpose", x, perm=g.random.sample(range(x.rank), x.rank))


def _cut(g: Graph, x: Value, axis: int) -> Value:
    start, end = g.pick(0, 0, 1, 2, 4, -1, -4), g.pick(0, 2, 4, 8, -1, 99, 99, 99)
    return g.op("Slice", x, starts=[start], ends=[end], axes=[axis], steps=g.pick(None, None, [2]))


def cut(g: Graph) -> Value:
    x = _tensor(g, 1)
    if g.chance(0.25):
        return g.op("Slice", x, starts=[-1], ends=[-99], axes=[g.axis(x.rank)], steps=[-1])
    return _cut(g, x, g.axis(x.rank))


def join(g: Graph) -> Value:
    x = _tensor(g, 1)
    axis = g.axis(x.rank)
    parts = [_cut(g, x, axis) if g.chance(0.6) else x for _ in range(g.pick(1, 2, 2, 3, 5))]
    return g.op("Concat", *(g.pick(y, g.op("Neg", y)) for y in parts), axis=axis)


def split(g: Graph) -> Value:
    x = _tensor(g, 1)
    axis = g.axis(x.rank)
    a, b = g.ops("Split", 2, x, axis=axis, num_outputs=2 if g.opset >= 18 else None)
    g.tensors.append(a)
    return g.op("Mul", a, b) if g.chance(0.3) else g.op("Concat", b, g.op("Neg", a), axis=axis)


def pad(g: Graph) -> Value:
    x = _tensor(g, 1)
    pads = [g.pick(0, 0, 0, 0, 1, 1, 2, 4, -1) for _ in range(2 * x.rank)]
    if g.chance(0.5):
        return g.op("Pad", x, pads=pads, mode=g.pick("reflect", "edge"))
    return g.op("Pad", x, pads=pads, constant_value=g.pick(None, 1.5, _tensor(g, 0, 0)))


def gather(g: Graph) -> Value:
    x = _tensor(g, 1)
    dims = [g.dim() for _ in range(g.pick(0, 1, 1, 2))]
    indices = g.input(dims, g.pick((0, -1), (0, 1, -1, -2), (0, 1, 2, 3, -3)))
    if g.chance(0.3):
        indices = g.op("Sub", -1, indices)
    if g.chance(0.3):
        indices = g.op("Cast", indices, to=TensorProto.INT32)
    if g.chance(0.2):
        indices = g.constant(g.pick(0, -1, 1, [1, -1, 0]))
    return g.op("Gather", x, indices, axis=g.axis(x.rank))


def tile(g: Graph) -> Value:
    x = _tensor(g, 1, 4)
    return g.op("Tile", x, [g.pick(1, 1, 2, 3) for _ in range(x.rank)])


def heads(g: Graph) -> Value:
    x = _tensor(g, 1, 4)
    leading = [dim_of(g, x, axis) for axis in range(x.rank - 1)]
    return g.op("Reshape", x, vector(g, [*leading, g.pick(2, 4), -1]))


def flatten(g: Graph) -> Value:
    x = _tensor(g, 2)
    return g.op("Flatten", x, axis=g.random.randint(0, x.rank))


def project(g: Graph) -> Value:
    x, columns = _tensor(g, 1), g.pick(1, 4, 6, 8)
    depth = _fixed_dim(g, x, -1)
    w = g.pick(_weight(g, depth, columns), g.op("Transpose", _weight(g, columns, depth)))
    product = g.op("Gemm" if x.rank == 2 and g.chance(0.4) else "MatMul", x, w)
    if g.chance(0.15):
        g.tensors.append(product)
    return g.op("Add", *g.random.sample([product, g.constant(_weight(g, columns))], 2))


def square(g: Graph) -> Value:
    x = _tensor(g, 2)
    if x.rank == 2 and g.chance(0.5):
        flag = g.pick(0, 1)
        return g.op("Gemm", x, x, transA=flag, transB=1 - flag, alpha=0.5)
    turned = g.op("Transpose", x, perm=[*range(x.rank - 2), x.rank - 1, x.rank - 2])
    return g.op("MatMul", *g.random.sample([x, turned], 2))


def in_another_dtype(g: Graph) -> Value:
    """Only a sign goes in, since the least rounding could move a whole number."""
    x = g.op("Cast", g.op("Sign", g.input([g.dim(), g.pick(3, 8, g.dim())])), to=TensorProto.FLOAT)
    y = g.op("Cast", x, to=getattr(TensorProto, g.pick(*_DTYPES)))
    floats, g.tensors = g.tensors, [y]
    for _ in range(g.pick(1, 2, 3)):
        g.tensors = [g.pick(transpose, cut, join, pad, gather, tile)(g)]
    y, g.tensors = g.tensors[0], floats
    return g.op("Cast", y, to=TensorProto.FLOAT)


RECIPES = (
    *(unary, binary, transpose, project, reduce) * 3,
    *(cut, join, split, pad, gather, heads, weighted, normalize) * 2,
    *(fresh, weight, tile, flatten, square, in_another_dtype),
    *(layout.reshape, layout.rearrange, layout.expand, layout.select),
)
