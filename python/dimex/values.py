"""Shapes and guards, and how they are read from an analysis."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ._graph import Dim, Graph
from ._native import counted, declare, decoded, library, listed
from .expr import Expr

declare(
    analysis_get="ppp",
    analysis_may_take="bppp",
    block_op_count="zp",
    block_op="ppz",
    dtype_name="si",
    expr_as_int64="bpep",
    guard_condition="ep",
    guard_get_kind="ip",
    guard_op="pp",
    guard_reason="ppp",
    op_attribute_name="spz",
    op_get_block="pps",
    op_label="pp",
    op_name="sp",
    op_result="ppz",
    op_result_count="zp",
    op_type="sp",
    shape_dim="epi",
    shape_dtype="ip",
    shape_element="epz",
    shape_element_count="zp",
    shape_get_kind="ip",
    shape_rank="ip",
    value_label="pp",
)

TENSOR = 1
_GUARD_KINDS = ("required", "assumed", "default", "stated")


@dataclass(frozen=True)
class Value:
    dtype: str | None
    shape: tuple[Dim, ...] | None
    """None if the rank is unknown, or the value is no tensor."""
    data: tuple[Dim | None, ...] | None
    """The elements of a small integer tensor."""


@dataclass(frozen=True)
class Guard:
    condition: Expr
    kind: str
    """One of required (by an op), assumed (for one), default and stated."""
    op: str | None
    why: str | None


@dataclass(frozen=True)
class Unchecked:
    """An op that may fail although the guards hold."""

    op: str
    reason: str


@dataclass(frozen=True)
class Branch:
    """One side of an If. Its shapes hold when it runs."""

    op: str
    name: str
    condition: Expr | None
    """None if it depends on contents."""
    values: dict[str, Value]


def ops_of(block: int) -> list[int]:
    return counted(library.dx_block_op_count, library.dx_block_op, block)


def results_of(block: int) -> Iterator[int]:
    """Without the optional ones that a file has left out."""
    for op in ops_of(block):
        results = counted(library.dx_op_result_count, library.dx_op_result, op)
        yield from [value for value in results if library.dx_value_name(value)] or results


class Reader:
    """Copies what the library knows into Python's own objects. Use it with the lock held."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.context = graph, graph.context
        self.dim = functools.cache(self._dim)

    def _dim(self, e: int) -> Any:
        number = ctypes.c_int64()
        if e and library.dx_expr_as_int64(self.context.pointer, e, ctypes.byref(number)):
            return number.value
        return self.expr(e) if e else None

    def expr(self, e: int) -> Expr:
        return Expr(self.context.text(library.dx_expr_print(self.context.pointer, e)))

    def name(self, value: int) -> str:
        return decoded(library.dx_value_name(value)) or self.context.text(
            library.dx_value_label(value)
        )

    def op(self, op: int) -> str:
        return decoded(library.dx_op_name(op)) or self.context.text(library.dx_op_label(op))

    def shape(self, shape: int) -> Value:
        if library.dx_shape_get_kind(shape) != TENSOR:
            return Value(None, None, None)
        name, rank = (
            library.dx_dtype_name(library.dx_shape_dtype(shape)),
            library.dx_shape_rank(shape),
        )
        dims = tuple(self.dim(library.dx_shape_dim(shape, axis)) for axis in range(rank))
        elements = counted(library.dx_shape_element_count, library.dx_shape_element, shape)
        data = tuple(map(self.dim, elements)) if elements and name != b"bool" else None
        return Value(decoded(name) if name else None, dims if rank >= 0 else None, data)

    def values(self, values: Iterable[int]) -> dict[str, Value]:
        return {
            self.name(value): self.shape(
                self.context.got(library.dx_analysis_get(self.graph.analysis, value))
            )
            for value in values
        }

    def all_values(self) -> dict[str, Value]:
        graph = self.graph
        return self.values([*graph.inputs(), *results_of(graph.top), *graph.outputs()])

    def guard(self, guard: int) -> Guard:
        op = library.dx_guard_op(guard)
        return Guard(
            self.expr(library.dx_guard_condition(guard)),
            _GUARD_KINDS[library.dx_guard_get_kind(guard)],
            self.op(op) if op else None,
            self.context.text(library.dx_guard_reason(self.graph.analysis, guard)) if op else None,
        )

    def unchecked(self, item: Callable[..., int], *owner: int) -> list[Unchecked]:
        """From a function that takes an index, and gives an op and sets a reason."""

        def read(index: int) -> Unchecked | None:
            reason = ctypes.c_char_p()
            op = item(*owner, index, ctypes.byref(reason))
            return Unchecked(self.op(op), decoded(reason.value or b"")) if op else None

        return listed(read)

    def branches(self, block: int) -> Iterator[Branch]:
        taken = ctypes.c_uint32()
        for op in ops_of(block):
            for name in listed(library.dx_op_attribute_name, op):
                inner = library.dx_op_get_block(op, name)
                if inner and library.dx_analysis_may_take(
                    self.graph.analysis, inner, ctypes.byref(taken)
                ):
                    condition = self.expr(taken.value) if taken.value else None
                    yield Branch(
                        self.op(op), decoded(name), condition, self.values(results_of(inner))
                    )
                    yield from self.branches(inner)
