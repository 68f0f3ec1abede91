"""Recipes for the ops that make, move and pick elements."""

import math
from itertools import pairwise

import numpy as np
from onnx import TensorProto, numpy_helper

from .case import Case, Operand, recipe

END = 2**63 - 1


@recipe("Constant", can_fail=False)
def constant(c: Case) -> None:
    c.op(value=numpy_helper.from_array(np.ones(c.ints(c.rank(), 0, 3), c.dtype())))


@recipe("RandomNormal RandomUniform", can_fail=False)
def random(c: Case) -> None:
    c.op(shape=c.ints(c.rank(1), 0, 3))


@recipe("Shape Size", can_fail=False)
def measure(c: Case) -> None:
    start, end = c.ints(2, -5, 5)
    c.op(c.tensor(c.shape(c.rank()), c.dtype()), start=c.maybe(start), end=c.maybe(end))


@recipe("ConstantOfShape")
def constant_of_shape(c: Case) -> None:
    value = numpy_helper.from_array(np.ones(c.pick([1], [1], [1], [1], [], [2], [1, 1]), c.dtype()))
    c.op(c.numbers(c.shape(c.rank())), value=c.maybe(value))


@recipe("Range")
def range_(c: Case) -> None:
    dtype = c.pick("int64", "int64", "int32", "float32")
    c.op(*(c.numbers(c.number(-3, greatest), dtype) for greatest in (3, 9, 3)))


@recipe("EyeLike")
def eye_like(c: Case) -> None:
    c.op(c.tensor(c.shape(2), c.dtype()), k=c.rank(-6, 6))


@recipe("Reshape")
def reshape(c: Case) -> None:
    shape = c.shape(c.rank())
    cuts = [0, *sorted(c.ints(c.rank(0, 2), 0, len(shape))), len(shape)]
    target = [math.prod(shape[a:b]) for a, b in pairwise(cuts)]
    for special in (-1, 0):
        if c.chance(0.4):
            target[c.axis(len(target))] = special
    c.op(c.tensor(shape, c.dtype()), c.numbers(target), allowzero=c.pick(None, None, 1))


@recipe("Flatten")
def flatten(c: Case) -> None:
    rank = c.rank()
    c.op(c.tensor(c.shape(rank), c.dtype()), axis=c.maybe(c.rank(-rank, rank)))


@recipe("Squeeze")
def squeeze(c: Case) -> None:
    shape = c.shape(c.rank(1))
    axes = c.axes(len(shape))
    for axis in axes:
        shape[axis] = 1
    c.op(c.tensor(shape, c.dtype()), axes=c.fixed(axes) if c.chance(0.8) else None)


@recipe("Unsqueeze")
def unsqueeze(c: Case) -> None:
    rank, count = c.rank(0, 3), c.rank(1, 2)
    axes = c.pick(c.fixed, c.fixed, c.numbers)(c.axes(rank + count, count))
    c.op(c.tensor(c.shape(rank), c.dtype()), axes=axes)


@recipe("Transpose")
def transpose(c: Case) -> None:
    rank = c.rank()
    c.op(c.tensor(c.shape(rank), c.dtype()), perm=c.maybe(c.random.sample(range(rank), rank)))


@recipe("Expand")
def expand(c: Case) -> None:
    shape = c.shape(c.rank())
    c.op(c.tensor(c.narrowed(shape), c.dtype()), c.numbers(c.narrowed(shape)))


@recipe("Tile")
def tile(c: Case) -> None:
    rank = c.rank(0, 3)
    c.op(c.tensor(c.shape(rank), c.dtype()), c.numbers(c.shape(rank, 3)))


@recipe("DepthToSpace SpaceToDepth")
def blocks(c: Case) -> None:
    block, (n, depth, h, w) = c.rank(1, 3), c.shape(4, 3)
    is_deep = c.op_type == "DepthToSpace"
    shape = [n, depth * block**2, h, w] if is_deep else [n, depth, h * block, w * block]
    c.op(c.tensor(shape), blocksize=block, mode=c.pick("DCR", "CRD") if is_deep else None)


@recipe("ReverseSequence")
def reverse_sequence(c: Case) -> None:
    shape, batch = c.shape(c.rank(2)), c.pick(0, 1)
    lengths = c.pick(c.indices, c.indices, c.numbers)
    given = lengths([shape[batch]] if lengths == c.indices else [c.number(0, 6) for _ in range(2)])
    c.op(c.tensor(shape), given, batch_axis=batch, time_axis=1 - batch)


@recipe("Trilu")
def trilu(c: Case) -> None:
    c.op(c.tensor(c.shape(c.rank(2))), k=c.maybe(c.numbers(c.number(-6, 6))), upper=c.pick(0, 1))


@recipe("Concat")
def concat(c: Case) -> None:
    shape, dtype = c.shape(c.rank(1, 3)), c.dtype()
    axis, parts = c.axis(len(shape)), []
    for _ in range(c.rank(1, 3)):
        shape[axis] = c.size()
        parts.append(c.tensor(shape, dtype))
    c.op(*parts, axis=axis)


@recipe("Split")
def split(c: Case) -> None:
    shape, count = c.shape(c.rank(1, 3)), c.rank(1, 4)
    axis, sizes = c.axis(len(shape)), c.shape(count, 3)
    if c.chance(0.5):
        shape[axis] = sum(sizes)
        c.op(c.tensor(shape), split=c.numbers(sizes), axis=axis, results=count)
    else:
        shape[axis] = sizes[0] * count
        c.op(c.tensor(shape), num_outputs=count, axis=axis, results=count)


@recipe("Slice")
def slice_(c: Case) -> None:
    shape = c.shape(c.rank(1, 3))
    axes = c.axes(len(shape))
    starts, ends = (
        c.fixed([c.pick(END, -END, 2**31 - 1, 1) for _ in axes])
        if c.chance(0.3)
        else c.numbers([c.number(-6, 6) for _ in axes])
        for _ in range(2)
    )
    steps = c.pick(c.fixed, c.fixed, c.numbers)([c.pick(1, 1, 2, 3, -1, -2) for _ in axes])
    c.op(
        c.tensor(shape, c.dtype()),
        starts=starts,
        ends=ends,
        axes=c.maybe(c.fixed(axes)),
        steps=c.maybe(steps),
    )


@recipe("Pad")
def pad(c: Case) -> None:
    shape = c.shape(c.rank(1, 3))
    axes = c.maybe(c.axes(len(shape))) if c.opset >= 18 else None
    least = c.pick(0, 0, -3)
    c.op(
        c.tensor(shape),
        pads=c.numbers([c.number(least, 3) for _ in range(2 * len(axes or shape))]),
        constant_value=c.maybe(c.tensor([])),
        axes=c.fixed(axes) if axes else None,
        mode=c.pick(None, "constant", "reflect", "edge", "wrap" if c.opset >= 19 else None),
    )


@recipe("CenterCropPad")
def center_crop_pad(c: Case) -> None:
    rank = c.rank(1, 3)
    axes = c.maybe(c.axes(rank))
    c.op(c.tensor(c.shape(rank)), c.numbers(c.shape(len(axes) if axes else rank)), axes=axes)


@recipe("Gather")
def gather(c: Case) -> None:
    shape, rank = c.shape(c.rank(1, 3)), c.rank(0, 2)
    listed = np.reshape([c.number(-4, 4) for _ in range(2**rank)], [2] * rank)
    indices = c.numbers(listed) if c.chance(0.5) else c.indices(c.shape(rank))
    c.op(c.tensor(shape, c.dtype()), indices, axis=c.axis(len(shape)))


def _indices(c: Case, shape: list[int]) -> Operand | str:
    """An input, or zeros that the model makes itself."""
    if c.chance(0.3):
        return c.indices(shape)
    zero = numpy_helper.from_array(np.zeros(1, np.int64))
    return c.other("ConstantOfShape", c.other("Shape", c.tensor(shape))[0], value=zero)[0]


def _table(c: Case, rank: int) -> list[int]:
    return [c.depth(5) for _ in range(rank)]


@recipe("GatherElements Scatter ScatterElements")
def by_elements(c: Case) -> None:
    shape = _table(c, c.rank(1, 3))
    picked = [c.pick(size, min(size, c.size())) for size in shape]
    axis = c.axis(len(shape))
    picked[axis] = c.size()
    updates = [] if c.op_type == "GatherElements" else [c.tensor(picked)]
    c.op(c.tensor(shape), _indices(c, picked), *updates, axis=axis)


@recipe("GatherND")
def gather_nd(c: Case) -> None:
    shape = _table(c, c.rank(1))
    batch = c.rank(0, len(shape) - 1) if c.opset >= 12 and c.chance(0.5) else 0
    tuples = [*shape[:batch], *c.shape(c.rank(0, 2)), c.rank(1, len(shape) - batch)]
    c.op(c.tensor(shape), _indices(c, tuples), batch_dims=batch)


@recipe("ScatterND")
def scatter_nd(c: Case) -> None:
    shape, outer = _table(c, c.rank(1, 3)), c.shape(c.rank(0, 2))
    width = c.rank(1, len(shape))
    c.op(c.tensor(shape), _indices(c, [*outer, width]), c.tensor(outer + shape[width:]))


@recipe("OneHot")
def one_hot(c: Case) -> None:
    rank = c.rank(0, 3)
    depth = c.numbers(c.pick(c.size(), [c.size()]))
    c.op(c.indices(c.shape(rank)), depth, c.tensor([2]), axis=c.axis(rank + 1))


@recipe("NonZero", can_fail=False)
def non_zero(c: Case) -> None:
    c.op(c.tensor(c.shape(c.rank()), c.pick("float32", "bool", "int64"), c.number(0, 1)))


@recipe("Compress")
def compress(c: Case) -> None:
    rank = c.rank(1, 3)
    flags = c.tensor([c.size(8)], "bool", c.number(0, 1))
    c.op(c.tensor(c.shape(rank)), flags, axis=c.maybe(c.axis(rank)))


@recipe("Unique")
def unique(c: Case) -> None:
    rank = c.rank(1, 3)
    c.op(c.tensor(c.shape(rank)), axis=c.maybe(c.axis(rank)), results=c.rank(1, 4))


@recipe("TopK")
def top_k(c: Case) -> None:
    shape = c.shape(c.rank(1, 3))
    axis = c.axis(len(shape))
    k = c.number(0, shape[axis])
    c.op(c.tensor(shape), K=c.numbers([k]), k=k, axis=axis, results=2)


@recipe("NonMaxSuppression")
def non_max_suppression(c: Case) -> None:
    batch, classes, boxes = c.shape(3)
    c.op(
        c.tensor([batch, boxes, 4]),
        c.tensor([batch, classes, boxes]),
        max_output_boxes_per_class=c.numbers([c.size()]) if c.chance(0.9) else None,
        iou_threshold=c.maybe(c.fixed([c.pick(0.5, 0.5, 0.5, 1.5)], "float32")),
        score_threshold=c.maybe(c.tensor(c.pick([], [1]), fill=0)),
    )


@recipe("Cast", can_fail=False)
def cast(c: Case) -> None:
    to = c.pick(TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL, TensorProto.FLOAT16)
    c.op(c.tensor(c.shape(c.rank()), c.dtype()), to=to)


@recipe("CastLike", can_fail=False)
def cast_like(c: Case) -> None:
    c.op(*(c.tensor(c.shape(c.rank()), c.dtype()) for _ in range(2)))
