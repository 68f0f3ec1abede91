"""Random Paddle programs, rich in what a pass can get wrong: shared buffers and control flow.

A dim is an integer here. A large one stands for a dynamic dim, so that equal expressions of the
inputs' dims are equal numbers.
"""

import contextlib
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import paddle
from paddle import _C_ops
from paddle.base.libpaddle.pir import build_if_op, build_while_op, cf_yield

from tools.paddle.runs import Refusal

Dims = tuple[int, ...]
N, M = 1009, 1013
INPUTS: list[Dims] = [(N,), (N, 4), (N, M), (N, 1, M), (M, 2), (2, N, 1)]
MAX_DEPTH = 2
MAX_RANK = 4


@dataclass(eq=False)
class Tensor:
    """Of float32. Writing over a shared one is a race, as the executor does not see the sharing."""

    value: Any
    dims: Dims
    is_shared: bool = False
    is_used: bool = False


class Block:
    """Adds ops at Paddle's insertion point."""

    def __init__(self, rng: random.Random, outer: "Block | None" = None) -> None:
        self.rng = rng
        self.depth: int = outer.depth + 1 if outer else 0
        self.tensors: list[Tensor] = list(outer.tensors) if outer else []
        self.sizes: list[Any] = list(outer.sizes) if outer else []
        self.arrays: list[tuple[Any, Dims]] = list(outer.arrays) if outer else []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def unknown(self, rank: int = 1) -> Dims:
        return tuple(self.rng.randrange(10**6, 10**9) for _ in range(rank))

    def pick(self, fits: Callable[[Tensor], object] = lambda _: True) -> Tensor:
        """Prefers recent tensors. Raises IndexError if none fits."""
        fitting = [tensor for tensor in self.tensors if fits(tensor)]
        tensor = self.rng.choice(fitting[-3:] if self.chance(0.5) else fitting)
        tensor.is_used = True
        return tensor

    def pick_with_axis(self) -> tuple[Any, Dims, int]:
        x = self.pick(lambda t: 0 < len(t.dims) < MAX_RANK)
        return x.value, x.dims, self.rng.randrange(len(x.dims))

    def pick_shared(self, fits: Callable[[Tensor], object] = lambda _: True) -> Tensor:
        tensor = self.pick(fits)
        tensor.is_shared = True
        return tensor

    def add(self, value: Any, dims: Dims, is_shared: bool = False) -> None:
        if len(value.shape) == len(dims):  # Paddle declares some ranks wrongly.
            self.tensors.append(Tensor(value, dims, is_shared))

    def size(self) -> Any:
        """A small int64 scalar that is not negative."""
        if self.sizes and self.chance(0.6):
            return self.rng.choice(self.sizes)
        if self.chance(0.25):
            size = paddle.full([], self.rng.randrange(3), "int64")
        else:
            x, _, axis = self.pick_with_axis()
            size = paddle.shape(x)[axis]
        self.sizes.append(size)
        return size

    def grow(self, count: int, steps: Sequence[Callable[["Block"], None]] = ()) -> None:
        steps = steps or list(STEPS)
        for step in self.rng.choices(steps, [STEPS[step] for step in steps], k=count):
            with contextlib.suppress(Refusal):
                step(self)

    @contextlib.contextmanager
    def nested(self, region: Any) -> Iterator["Block"]:
        with region:
            yield Block(self.rng, self)


def with_dim(dims: Dims, axis: int, *new: int) -> Dims:
    return (*dims[:axis], *new, *dims[axis + 1 :])


def unary(b: Block) -> None:
    x = b.pick()
    functions = [paddle.tanh, paddle.sin, paddle.exp, paddle.abs, _C_ops.relu, _C_ops.sigmoid]
    functions += [lambda v: v * 2, lambda v: v + 1, lambda v: _C_ops.softmax(v, -1)]
    b.add(b.rng.choice(functions)(x.value), x.dims)


def binary(b: Block) -> None:
    x = b.pick()
    y = b.pick(lambda t: t.dims == x.dims[len(x.dims) - len(t.dims) :] or t.dims == ())
    function = b.rng.choice([paddle.add, paddle.subtract, paddle.multiply, paddle.maximum])
    b.add(function(*b.rng.sample([x.value, y.value], 2)), x.dims)


def reduction(b: Block) -> None:
    x, dims, axis = b.pick_with_axis()
    keep = b.chance(0.5)
    b.add(x.sum(axis, keepdim=keep), with_dim(dims, axis, *[1] * keep))


def identity(b: Block) -> None:
    x = b.pick()
    v, rank = x.value, len(x.dims)
    forms: list[Callable[[], Any]] = [
        lambda: paddle.assign(v),
        lambda: _C_ops.cast(v, paddle.float32),
        lambda: v.astype("float64").astype("float32"),
        lambda: v.reshape(paddle.shape(v)),
        lambda: v.reshape([0] * rank),
        lambda: v.expand(paddle.shape(v)),
        lambda: v.expand([-1] * rank),
        lambda: v.tile([1] * rank),
        lambda: v.transpose(list(range(rank))),
        lambda: paddle.slice(v, [0], [0], [paddle.shape(v)[0]]),
        lambda: paddle.slice(v, [0], [0], [2**31 - 1]),
        lambda: paddle.concat([v]),
        lambda: paddle.split(v, 1)[0],
        lambda: paddle.add_n([v]),
        lambda: paddle.scale(v, 1.0),
        lambda: v.flatten(0, 0),
        lambda: v.unsqueeze(0).squeeze(0),
        lambda: _C_ops.dropout(v, None, 0.5, True, "upscale_in_train", 0, False),
    ]
    b.add(b.rng.choice(forms if rank else forms[:3])(), x.dims)


def view(b: Block) -> None:
    x, dims, axis = b.pick_with_axis()
    size, start = dims[axis], b.rng.randrange(-2, 2)
    forms: list[Callable[[], tuple[Any, Dims]]] = [
        lambda: (x.reshape([-1]), (math.prod(dims),)),
        lambda: (x.reshape([paddle.numel(x), 1]), (math.prod(dims), 1)),
        lambda: (x.flatten(axis), (*dims[:axis], math.prod(dims[axis:]))),
        lambda: (x.unsqueeze(axis), with_dim(dims, axis, 1, size)),
        lambda: (x.unsqueeze(-1), (*dims, 1)),
        lambda: (x.squeeze(dims.index(1)), with_dim(dims, dims.index(1))),
        lambda: (x.squeeze(dims.index(1)), with_dim(dims, dims.index(1))),
        lambda: (x.squeeze(axis).flatten(), (math.prod(dims),)),
        lambda: (x.transpose(list(range(len(dims)))[::-1]), dims[::-1]),
        lambda: (x.expand([2] + [-1] * len(dims)), (2, *dims)),
        lambda: (paddle.slice(x, [axis], [start], [2]), with_dim(dims, axis, *b.unknown())),
        lambda: (paddle.slice(x, [axis], [0], [b.size()]), with_dim(dims, axis, *b.unknown())),
        lambda: (x[::-1], dims),
    ]
    b.add(*b.rng.choice(forms)())


def lists(b: Block) -> None:
    x, dims, axis = b.pick_with_axis()
    pair = [x, b.pick(lambda t: t.dims == dims).value]
    if b.chance(0.5):
        whole = paddle.concat(pair, axis)
        b.add(whole, with_dim(dims, axis, 2 * dims[axis]))
        parts = paddle.split(whole, 2, axis)
    else:
        parts = paddle.unbind(paddle.stack(pair, axis), axis)
    for part in parts[b.rng.randrange(2) :]:
        b.add(part, dims)


def in_place(b: Block) -> None:
    x = b.pick(lambda t: not t.is_shared)
    v = x.value
    forms: list[Callable[[], Any]] = [
        lambda: _C_ops.tanh_(v),
        lambda: _C_ops.scale_(v, 2.0, 1.0, True),
        lambda: _C_ops.add_(v, b.pick(lambda t: t.dims in (x.dims, ())).value),
        lambda: _C_ops.assign_out_(b.pick(lambda t: t.dims == x.dims).value, v),
        lambda: _C_ops.set_value_(v, [0], [1], [1], [0], [], [], [1], [7.0]),
        lambda: _C_ops.fill_(v, 3.0),
        lambda: _C_ops.assign_(v),
    ]
    result = b.rng.choice(forms if x.dims else forms[:4])()
    if b.chance(0.6):
        b.add(result, x.dims)


def reassign(b: Block) -> None:
    """The target takes another shape."""
    x = b.pick(lambda t: t.dims)
    target = x.value + 1
    done = _C_ops.assign_out_(b.pick(lambda t: len(t.dims) == len(x.dims)).value, target)
    b.sizes.append(paddle.shape(target)[0] + (done.sum() > 1e30).astype("int64"))
    b.add(target, b.unknown(len(x.dims)))


def reshape_in_place(b: Block) -> None:
    x = b.pick(lambda t: 0 < len(t.dims) < MAX_RANK)
    v = x.value + 1
    b.add(_C_ops.unsqueeze_(v, [0]), (1, *x.dims))
    if b.chance(0.3):
        b.sizes.append(paddle.shape(v)[0])


def size_arithmetic(b: Block) -> None:
    p, q = b.size(), b.size()
    forms: list[Callable[[], Any]] = [
        lambda: p + q,
        lambda: p - p,
        lambda: p + q - q,
        lambda: (p * 2 + 1) // 2,
        lambda: p % 2,
        lambda: paddle.minimum(p, q),
        lambda: paddle.maximum(p, paddle.full([], 1, "int64")),
        lambda: p.astype("int32").astype("int64"),
        lambda: (p.astype("float32") * 0.5).astype("int64"),
        lambda: (p > 0).astype("int64"),
        lambda: paddle.stack([p, q])[1],
        lambda: paddle.assign(p),
    ]
    b.sizes.append(b.rng.choice(forms)())


def size_in_place(b: Block) -> None:
    size = b.size() + 0 if b.chance(0.5) else paddle.shape(b.pick_with_axis()[0])[0]
    b.sizes += [size * 1, size]
    if b.chance(0.5):
        b.sizes.append(_C_ops.increment_(size, 1.0))
    else:
        paddle.assign(b.size(), size)


def from_sizes(b: Block) -> None:
    x, size = b.pick(), b.size()
    forms: list[Callable[[], tuple[Any, Dims]]] = [
        lambda: (paddle.full([size, 2], 1.5), (*b.unknown(), 2)),
        lambda: (paddle.full([2], 1.5), (2,)),
        lambda: (paddle.arange(size).astype("float32"), b.unknown()),
        lambda: (paddle.arange(0, 0.1 * b.rng.randrange(1, 9), 0.02, "float32"), b.unknown()),
        lambda: (paddle.full_like(x.value, 2), x.dims),
        lambda: (x.value + size.astype("float32"), x.dims),
        lambda: (paddle.shape(x.value).astype("float32"), (len(x.dims),)),
    ]
    b.add(*b.rng.choice(forms)())


def parameter(b: Block) -> None:
    if b.depth == 0:
        dims = b.rng.choice([(4,), (1, 2), (2,)])
        b.add(paddle.create_parameter(list(dims), "float32"), dims, is_shared=True)


def tensor_array(b: Block) -> None:
    if not b.arrays or b.chance(0.2):
        x = b.pick_shared()
        b.arrays.append((paddle.tensor.create_array("float32", [x.value]), x.dims))
    array, dims = b.rng.choice(b.arrays)
    first, length = paddle.zeros([1], "int64"), paddle.tensor.array_length(array)
    if b.chance(0.6):
        x = b.pick_shared(lambda t: t.dims == dims or b.chance(0.1))
        _C_ops.array_write_(array, x.value, length if b.chance(0.8) else first)
    if b.chance(0.2):
        b.sizes.append(length.reshape([]))
    elif b.chance(0.3):
        b.add(_C_ops.array_to_tensor(array, 0, True)[0].flatten(), b.unknown())
    else:
        b.add(_C_ops.array_read(array, first), dims, is_shared=True)


def draw(b: Block) -> None:
    """Without a seed of its own an op moves the global generator, even if nothing reads it."""
    x, seed = b.pick(), b.rng.choice([0, 0, 7])
    if b.depth:
        seed = 7  # The executor orders only the draws of one block.
    if b.chance(0.5):
        b.add(paddle.uniform([2], seed=seed), (2,))
    else:
        b.add(_C_ops.dropout(x.value, None, 0.5, False, "upscale_in_train", seed, seed > 0), x.dims)


def rare(b: Block) -> None:
    """Ops that dimex may have no rule for, and ops whose declared types are wrong."""
    x = b.pick_shared(lambda t: t.dims)
    v, tall = x.value, paddle.eye(3, 2) + 1
    forms: list[Callable[[], tuple[Any, Dims]]] = [
        lambda: (_C_ops.share_data(v), x.dims),
        lambda: (_C_ops.memcpy(v, 0), x.dims),
        lambda: (_C_ops.clip_by_norm(v, 1.0), x.dims),
        lambda: (_C_ops.l1_norm(v), ()),
        lambda: (_C_ops.gammaln(v), x.dims),
        lambda: (paddle.linalg.lstsq(tall, paddle.eye(3), driver="gelsd")[1], b.unknown()),
        lambda: (_C_ops.view_shape(v, [-1]), (math.prod(x.dims),)),
        lambda: (paddle.masked_select(v, v > 0), b.unknown()),
    ]
    b.add(*b.rng.choice(forms)(), is_shared=True)


def condition(b: Block) -> Any:
    forms: list[Callable[[], Any]] = [
        lambda: b.size() > b.rng.randrange(-1, 3),
        lambda: b.size() == b.size(),
        lambda: b.pick().value.sum() > 0,
        lambda: paddle.full([1], b.chance(0.5), "bool"),
    ]
    return b.rng.choice(forms)()


def branch(b: Block) -> None:
    if b.depth == MAX_DEPTH:
        return
    wanted = [b.pick().dims for _ in range(b.rng.randint(1, 2))]
    op, sides = build_if_op(condition(b)), []
    for region in (op.true_block, op.false_block):
        with b.nested(region()) as inner:
            inner.grow(b.rng.randrange(4))
            yielded = [like(inner, dims, inner.chance(0.2)) for dims in wanted]
            cf_yield([tensor.value for tensor in yielded])
            sides.append(yielded)
    op.update_output()
    for result, left, right in zip(op.results(), *sides, strict=True):
        b.add(result, left.dims if left.dims == right.dims else b.unknown(len(left.dims)), True)


def like(b: Block, dims: Dims, only_in_rank: bool = False) -> Tensor:
    return b.pick_shared(lambda t: len(t.dims) == len(dims) if only_in_rank else t.dims == dims)


def loop(b: Block) -> None:
    if b.depth == MAX_DEPTH:
        return
    limit = b.size() % 4
    is_counter_new = b.chance(0.7)
    counter = paddle.zeros([], "int64") if is_counter_new else b.size()
    if is_counter_new and b.chance(0.4):
        counter = limit - limit
    starts = [b.pick_shared() for _ in range(b.rng.randint(1, 2))]
    if b.chance(0.5):
        starts = [Tensor(start.value + 1, start.dims, True) for start in starts]
    grows = -1 in starts[0].value.shape[:1] and b.chance(0.3)
    shapes = [start.dims for start in starts]
    shapes[0] = with_dim(shapes[0], 0, *b.unknown()) if grows else shapes[0]
    op = build_while_op(counter < limit, [counter] + [start.value for start in starts])
    body = op.body()
    with b.nested(body) as inner:
        step, *carried = body.args()
        inner.sizes.append(step)
        for argument, dims in zip(carried, shapes, strict=True):
            inner.add(argument, dims, is_shared=True)
        inner.grow(b.rng.randrange(5))
        yielded = [like(inner, dims).value for dims in shapes]
        if grows:
            yielded[0] = paddle.concat([yielded[0], carried[0][:1]])
        step = _C_ops.increment_(step, 1.0) if is_counter_new and b.chance(0.3) else step + 1
        cf_yield([step < limit, step, *yielded])
    steps, *results = op.optimize_update() if b.chance(0.5) else op.as_operation().results()
    b.sizes.append(steps)
    for result, dims in zip(results, shapes, strict=True):
        b.add(result, b.unknown() + dims[1:] if grows and dims is shapes[0] else dims, True)


STEPS: dict[Callable[[Block], None], int] = {
    unary: 14,
    binary: 8,
    reduction: 2,
    identity: 9,
    view: 9,
    lists: 2,
    in_place: 5,
    reassign: 1,
    reshape_in_place: 1,
    size_arithmetic: 4,
    size_in_place: 1,
    from_sizes: 5,
    parameter: 2,
    tensor_array: 3,
    draw: 2,
    rare: 3,
    branch: 6,
    loop: 5,
}


def gradient(b: Block) -> None:
    """A forward and a backward part, from the first input."""
    x = b.tensors[0]
    x.value.stop_gradient = False
    b.grow(b.rng.randint(3, 8), [unary, binary, reduction, identity, view, lists])
    with contextlib.suppress(Refusal):
        [found] = paddle.static.gradients([b.tensors[-1].value.sum()], [x.value])
        if found is not None:
            b.add(found, x.dims)


def save(seed: int, path: Path) -> list[dict[str, list[int]]]:
    """Writes the program, and returns shapes to run its inputs at: two of the four are empty."""
    rng = random.Random(seed)
    inputs = {f"x{i}": rng.choice(INPUTS) for i in range(rng.randint(1, 2))}
    program, top = paddle.static.Program(), Block(rng)
    with paddle.static.program_guard(program, paddle.static.Program()):
        for name, dims in inputs.items():
            declared = [-1 if dim in (N, M) else dim for dim in dims]
            top.add(paddle.static.data(name, declared, "float32"), dims, top.chance(0.8))
        if seed % 10 == 9:
            gradient(top)
        top.grow(rng.randint(4, 14))
        made = top.tensors[len(inputs) :]
        outputs = [t.value for t in made[:-1] if top.chance(0.1 if t.is_used else 0.8)]
        outputs += [top.tensors[-1].value] + [size for size in top.sizes if top.chance(0.2)]
        for column, value in enumerate(paddle.autograd.backward_utils.ValueSet(outputs)):
            _C_ops.fetch(value, f"out{column}", column).persistable = True
    paddle.core.serialize_pir_program(program, str(path))
    sizes = [(rng.randint(2, 3), rng.randint(3, 5)), (1, rng.randint(1, 2)), (0, 2), (2, 0)]
    return [
        {name: [{N: n, M: m}.get(dim, dim) for dim in dims] for name, dims in inputs.items()}
        for n, m in sizes
    ]
