"""How the cases of check_ops.py describe an operator's operands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import _C_ops


@dataclass
class Input:
    """An operand that is fed. Unless it is fixed, it is also tried with dynamic dims."""

    array: NDArray[Any]
    is_fixed: bool = False


@dataclass
class Case:
    build: Callable[..., object]
    arguments: tuple[object, ...]
    label: str


_random = np.random.default_rng(0)


def f(*dims: int, dtype: str = "float32") -> Input:
    return Input(np.asarray(_random.uniform(0.1, 0.9, dims)).astype(dtype))


def i(*dims: int, below: int = 2, dtype: str = "int64") -> Input:
    return Input(np.asarray(_random.integers(0, below, dims)).astype(dtype))


def b(*dims: int) -> Input:
    return i(*dims, dtype="bool")


def c(*dims: int) -> Input:
    return f(*dims, dtype="complex64")


def w(*dims: int) -> Input:
    """A weight."""
    return Input(f(*dims).array, is_fixed=True)


def given(values: object, dtype: str = "int64") -> Input:
    return Input(np.asarray(values).astype(dtype), is_fixed=True)


def definite(*dims: int) -> Input:
    """Positive definite matrices."""
    return Input(np.broadcast_to(2 * np.eye(dims[-1], dtype="float32"), dims).copy())


def op(names: str, *arguments: object) -> list[Case]:
    """A case for each of the operators. `name*` stands for the in-place form as well."""
    listed = [n.rstrip("*") + end for n in names.split() for end in ["", "_"][: 1 + (n[-1] == "*")]]
    return [Case(getattr(_C_ops, name), arguments, name) for name in listed]


def call(label: str, build: Callable[..., object], *arguments: object) -> list[Case]:
    return [Case(build, arguments, label)]


CPU = paddle.CPUPlace()
_types = paddle.pir.core.DataType
F32, I32, I64 = _types.FLOAT32, _types.INT32, _types.INT64
X, IMAGE, VOLUME = f(2, 3, 4), f(2, 4, 9, 12), f(2, 4, 5, 9, 8)
