"""Where activations live, and how much memory they take."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from ._graph import Dim, Graph
from ._native import CannotRun, Error, counted, declare, library
from .check import running_at
from .groups import planning
from .values import Reader, results_of

declare(
    memory_plan="pp",
    memory_free="vp",
    memory_slot_count="zp",
    memory_slot_bytes="epz",
    memory_slot_of="lpp",
    memory_peak_bytes="ep",
    memory_arena_bytes="ep",
    memory_offset_of="epp",
    memory_unsized_count="zp",
    memory_free_dim="ep",
    memory_largest_packed_size="ipelp",
    report_budget="ppelu",
)


@dataclass(frozen=True)
class Memory:
    """In bytes. A figure is None if it is too large to write."""

    peak: Dim | None
    """The most that is in use at once."""
    planned: Dim | None
    """The size of one arena that holds everything."""
    slots: list[Dim | None]
    slot_of: dict[str, int]
    offset_of: dict[str, Dim | None]
    """Each value's place in the arena."""
    unsized: int
    """How many values have no known size, and are left out."""


@dataclass(frozen=True)
class Fit:
    dim: str
    size: int
    unsized: int
    """How many values have no known size, and are left out."""
    report: str = field(repr=False, compare=False)
    """As `dimex memory --budget` prints it, with all that is left out or unchecked."""


@contextmanager
def _planning(graph: Graph, given: Mapping[str, int], max_unlisted: int) -> Iterator[int]:
    with (
        graph.naming(given, max_unlisted) as sizes,
        running_at(graph, sizes),
        planning(graph, 0) as fusion,
        graph.context.owning(library.dx_memory_plan(fusion), library.dx_memory_free) as memory,
    ):
        yield memory


def plan(graph: Graph, given: Mapping[str, int]) -> Memory:
    reader = Reader(graph)
    with _planning(graph, given, 0) as memory:
        slots = counted(library.dx_memory_slot_count, library.dx_memory_slot_bytes, memory)
        placed = {
            reader.name(value): value
            for value in [*graph.inputs(), *results_of(graph.top)]
            if library.dx_memory_slot_of(memory, value) >= 0
        }
        return Memory(
            reader.dim(library.dx_memory_peak_bytes(memory)),
            reader.dim(library.dx_memory_arena_bytes(memory)),
            [reader.dim(slot) for slot in slots],
            {name: library.dx_memory_slot_of(memory, value) for name, value in placed.items()},
            {
                name: reader.dim(library.dx_memory_offset_of(memory, value))
                for name, value in placed.items()
            },
            library.dx_memory_unsized_count(memory),
        )


def fit(graph: Graph, given: Mapping[str, int], budget: int) -> Fit:
    if not 0 <= budget < 2**63:
        raise Error(f"{budget} is not a number of bytes")
    with _planning(graph, given, 1) as memory:
        symbol, size = library.dx_memory_free_dim(memory), ctypes.c_int64()
        if not symbol:
            raise Error("a budget needs one dim that has no size")
        graph.context.did(
            library.dx_memory_largest_packed_size(memory, symbol, budget, ctypes.byref(size))
        )
        dim = str(Reader(graph).expr(symbol))
        if size.value < 0:
            raise CannotRun(f"no {dim} that the model accepts fits in {budget} bytes")
        report = graph.context.text(library.dx_report_budget(memory, symbol, size, 0))
        return Fit(dim, size.value, library.dx_memory_unsized_count(memory), report)
