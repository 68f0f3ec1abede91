"""Whether a model runs at given sizes, or over ranges of them."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from ._graph import Graph, Span
from ._native import CannotRun, Sizes, declare, library, listed
from .values import Guard, Reader, Unchecked, Value

declare(
    check_sizes="pppz",
    check_profile="pppz",
    check_free="vp",
    check_verdict="ip",
    check_broken_guard="pp",
    check_failing_size="lpz",
    check_has_only_holes="bp",
    check_unchecked="ppzp",
    check_contract="ppz",
    check_open_guard="ppz",
    check_suggestion="ppz",
    report_check="ppu",
)

_VERDICTS: tuple[Literal["unknown", "runs", "fails"], ...] = ("unknown", "runs", "fails")


@dataclass(frozen=True)
class Check:
    """Whether a model runs at given sizes. It is false only if it is proved to fail."""

    values: dict[str, Value]
    broken: Guard | None
    nearest: dict[str, list[int]]
    """For each dim at fault, the nearest sizes that work."""
    verdict: Literal["runs", "fails", "unknown"] = "unknown"
    sizes: dict[str, int] = field(default_factory=dict)
    """If it fails, where."""
    suggestions: list[dict[str, int]] = field(default_factory=list)
    """If it fails, sizes nearby that work together."""
    unchecked: list[Unchecked] = field(default_factory=list)
    open: list[Guard] = field(default_factory=list)
    """The conditions that are neither met nor broken."""
    has_only_holes: bool = False
    """Whether a range fails only at sizes that single dims must skip, as for a stride."""
    report: str = field(default="", repr=False, compare=False)
    """As `dimex check` prints it: for ranges, with the flags for trtexec."""

    def __bool__(self) -> bool:
        return self.broken is None


@contextmanager
def checking(graph: Graph, sizes: ctypes.Array[Sizes], as_ranges: bool = False) -> Iterator[int]:
    """A dx_check. While it lives, its sizes are facts."""
    start = library.dx_check_profile if as_ranges else library.dx_check_sizes
    with graph.context.owning(
        start(graph.analysis, sizes, len(sizes)), library.dx_check_free
    ) as it:
        yield it


@contextmanager
def running_at(graph: Graph, sizes: ctypes.Array[Sizes]) -> Iterator[int]:
    """Like `checking`, but sizes that fail raise CannotRun."""
    with checking(graph, sizes) as it:
        if library.dx_check_broken_guard(it):
            report = graph.context.text(library.dx_report_check(it, 0))
            raise CannotRun(f"the model does not run at these sizes\n{report.rstrip()}")
        yield it


def require_running(graph: Graph, sizes: ctypes.Array[Sizes]) -> None:
    with running_at(graph, sizes):
        pass


def _neighbours(own: int, others: list[int]) -> list[int]:
    below, above = [size for size in others if size < own], [size for size in others if size > own]
    return sorted(below)[-1:] + sorted(above)[:1]


def check(graph: Graph, given: Mapping[str, int | Span]) -> Check:
    as_ranges, reader = any(isinstance(size, tuple) for size in given.values()), Reader(graph)
    with graph.naming(given) as sizes, checking(graph, sizes, as_ranges) as it:
        broken = library.dx_check_broken_guard(it)
        dims = [str(reader.expr(item.dim)) for item in sizes] if broken else []
        failing = {dim: library.dx_check_failing_size(it, i) for i, dim in enumerate(dims)}
        suggestions = [
            dict(zip(dims, (ctypes.c_int64 * len(dims)).from_address(row), strict=True))
            for row in listed(library.dx_check_suggestion, it)
        ]
        nearest = {
            dim: _neighbours(failing[dim], [row[dim] for row in suggestions]) for dim in dims
        }
        return Check(
            {} if broken or as_ranges else reader.all_values(),
            reader.guard(broken) if broken else None,
            {dim: near for dim, near in nearest.items() if near},
            _VERDICTS[library.dx_check_verdict(it)],
            failing,
            suggestions,
            reader.unchecked(library.dx_check_unchecked, it),
            [reader.guard(guard) for guard in listed(library.dx_check_open_guard, it)],
            library.dx_check_has_only_holes(it),
            graph.context.text(library.dx_report_check(it, 0)),
        )
