"""How the cases of check_ops.py describe an operator's operands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import _C_ops

from tools.paddle.any_op import append_op


@dataclass
class Input:
    """An operand that is fed. Unless it is fixed, it is also tried with dynamic dims."""

    array: NDArray[Any]
    is_fixed: bool = False
    dtype: str | None = None
    """One that NumPy lacks, for a case that does not run."""
    lod: tuple[list[int], ...] = ()
    """For sequences that are packed end to end: where each starts, at each level."""


@dataclass
class Case:
    build: Callable[..., object]
    arguments: tuple[object, ...]
    label: str
    runs: Literal["in a program", "perhaps", "eagerly", "never"] = "in a program"
    """In one process on a CPU. If it never does, it is compared with its declared types."""
    edit: Callable[[str], str] = str
    """Changes the saved program before dimex reads it."""
    ignored: Sequence[int] = ()
    """Results that cannot be fetched, or whose declared types the kernel's source belies."""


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


def i32(*dims: int, below: int = 2) -> Input:
    return i(*dims, below=below, dtype="int32")


def typed(dtype: str, *dims: int) -> Input:
    return replace(f(*dims), dtype=dtype)


def packed(operand: Input, *lod: list[int]) -> Input:
    return replace(operand, lod=lod)


def _expand(names: str) -> list[str]:
    return [n.rstrip("*") + end for n in names.split() for end in ["", "_"][: 1 + (n[-1] == "*")]]


def op(names: str, *arguments: object) -> list[Case]:
    """A case for each of the operators. `name*` stands for the in-place form as well."""
    return [Case(getattr(_C_ops, name), arguments, name) for name in _expand(names)]


def any_op(names: str, *operands: object, **attributes: object) -> list[Case]:
    """Likewise, but it needs no wrapper in Python. A name without a dialect is of pd_op."""
    return [
        Case(
            partial(append_op, name if "." in name else f"pd_op.{name}", attributes), operands, name
        )
        for name in _expand(names)
    ]


def declared(cases: list[Case]) -> list[Case]:
    return [replace(case, runs="never") for case in cases]


def eager(cases: list[Case]) -> list[Case]:
    return [replace(case, runs="eagerly") for case in cases]


def ignoring(results: Sequence[int], cases: list[Case]) -> list[Case]:
    return [replace(case, ignored=results) for case in cases]


def call(label: str, build: Callable[..., object], *arguments: object) -> list[Case]:
    return [Case(build, arguments, label)]


CPU = paddle.CPUPlace()
_types = paddle.pir.core.DataType
F32, I32, I64 = _types.FLOAT32, _types.INT32, _types.INT64
X, IMAGE, VOLUME = f(2, 3, 4), f(2, 4, 9, 12), f(2, 4, 5, 9, 8)
