"""Seeded chains of JAX operations on tensors with symbolic sizes."""

import random
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from .runs import Program

DIMS = ("b", "s", "h", "2*s", "h + 1", "b*s", "1", "2", "3", "4")
MAX_RANK = 4
MAX_ELEMENTS = 20_000  # At the largest sizes that are run.

Step = Callable[[Any, int, random.Random], Any]


def _on_axis(x: Any, axis: int, own: Any, other: Any) -> list[Any]:
    return [own if i == axis else other for i in range(x.ndim)]


def _slice(x: Any, axis: int, r: random.Random) -> Any:
    bounds = (None, None, 1, -1, 2, -2, x.shape[axis] // 2)
    cut = slice(r.choice(bounds), r.choice(bounds), r.choice((None, 2, 3, -1, -2)))
    return x[tuple(_on_axis(x, axis, cut, slice(None)))]


def _pad(x: Any, axis: int, r: random.Random) -> Any:
    high = r.choice((0, 2, -x.shape[axis] % 3, x.shape[0]))
    return lax.pad(x, 0.0, _on_axis(x, axis, (r.randint(0, 2), high, r.randint(0, 1)), (0, 0, 0)))


def _pool(x: Any, axis: int, r: random.Random) -> Any:
    window, stride, dilation = (_on_axis(x, axis, r.randint(1, 3), 1) for _ in range(3))
    padding = r.choice(("SAME", "VALID"))
    return lax.reduce_window(x, 0.0, lax.add, window, stride, padding, window_dilation=dilation)


def _conv(x: Any, axis: int, r: random.Random) -> Any:
    rows = jnp.moveaxis(x, axis, -1).reshape(-1, 1, x.shape[axis])
    padding = r.choice(("SAME", "VALID", [(1, 2)]))
    spread = None if isinstance(padding, str) else (r.randint(1, 2),)
    kernel = jnp.ones((2, 1, r.randint(1, 3)))
    return lax.conv_general_dilated(rows, kernel, (r.randint(1, 3),), padding, spread)


def _merge(x: Any, axis: int, r: random.Random) -> Any:
    return x.reshape(*x.shape[:axis], -1, *x.shape[axis + r.randint(1, 2) :])


def _loop(x: Any, axis: int, r: random.Random) -> Any:
    rows = jnp.moveaxis(x, axis, 0)
    return lax.scan(lambda c, y: (c + y, jnp.stack([c, y])), rows.sum(0), rows)[r.randint(0, 1)]


STEPS: list[Step] = [
    _slice,
    _slice,
    _pad,
    _pool,
    _conv,
    _merge,
    _loop,
    lambda x, axis, r: jnp.concatenate([x, _slice(x, axis, r)], axis),
    lambda x, axis, r: x.reshape(*x.shape[:axis], r.randint(2, 3), -1, *x.shape[axis + 1 :]),
    lambda x, axis, r: x.transpose(r.sample(range(x.ndim), x.ndim)),
    lambda x, axis, r: r.choice((jnp.sum, jnp.max, jnp.var))(x, axis, keepdims=r.random() < 0.5),
    lambda x, axis, r: x - jnp.argmax(x, axis, keepdims=True),
    lambda x, axis, r: jnp.expand_dims(x, axis) * jnp.expand_dims(x, axis + 1),
    lambda x, axis, r: jnp.tensordot(x, jnp.ones((x.shape[axis], x.shape[0])), (axis, 0)),
    lambda x, axis, r: jnp.take(
        x, jnp.arange(1, x.shape[0] + 3, r.randint(1, 3)), axis, mode="clip"
    ),
    lambda x, axis, r: x.at[jnp.arange(x.shape[axis]) // 2].add(1.0),
    lambda x, axis, r: jnp.repeat(x, r.randint(2, 3), axis),
    lambda x, axis, r: jnp.tile(x, _on_axis(x, axis, r.choice((2, x.shape[0])), 1)),
    lambda x, axis, r: r.choice((jnp.cumsum, jnp.sort, jnp.flip, jax.nn.softmax))(x, axis),
    lambda x, axis, r: jnp.roll(x, 1, axis),
    lambda x, axis, r: lax.top_k(x, (x.shape[-1] + 1) // 2)[0],
    lambda x, axis, r: lax.dynamic_slice_in_dim(x, x.argmax(), (x.shape[axis] + 2) // 3, axis),
    lambda x, axis, r: jnp.where(jnp.arange(x.shape[-1]) < x.shape[axis], x, x.size),
    lambda x, axis, r: lax.cond(x.sum() > 9, jnp.negative, lambda y: jnp.flip(y, axis), x),
    lambda x, axis, r: jax.grad(lambda y: (_slice(y, axis, r) ** 2).sum())(x),
]


def _is_small(x: Any, largest: dict[str, int]) -> bool:
    names = {"floordiv": lambda a, b: a // b, "mod": lambda a, b: a % b, "max": max, "min": min}
    count = eval(str(x.size).replace("^", "**"), names, largest)
    return bool(1 <= x.ndim <= MAX_RANK and count <= MAX_ELEMENTS)


def random_program(seed: str, largest: dict[str, int]) -> Program:
    """A step that JAX cannot give a shape is left out."""
    first = random.Random(seed)
    dims = [first.choice(DIMS[:3])] + [first.choice(DIMS) for _ in range(first.randint(0, 2))]

    def function(_sizes: Any, x: Any) -> Any:
        r = random.Random(seed)
        for _ in range(r.randint(3, 6)):
            step, axis, step_seed = r.choice(STEPS), r.randrange(x.ndim), r.random()

            def apply(y: Any, step: Step = step, axis: int = axis, seed: float = step_seed) -> Any:
                return step(y, axis, random.Random(seed))

            try:
                fits = _is_small(jax.eval_shape(apply, x), largest)
            except Exception:  # JAX's refusals have no closer common base.
                continue
            x = apply(x) if fits else x
        return x

    return Program(function, ["b, s, h", ", ".join(dims)])
