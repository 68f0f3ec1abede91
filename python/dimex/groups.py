"""The groups of ops that can share a kernel."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from ._graph import Dim, Graph
from ._native import Error, counted, declare, decoded, library, listed
from .values import Reader, ops_of

declare(
    fusion_plan_for="ppu",
    fusion_free="vp",
    fusion_group_count="zp",
    fusion_group="ppz",
    fusion_refusal="spp",
    group_op="ppz",
    group_input="ppz",
    group_output="ppz",
    group_runs_once="bp",
    group_rank="ip",
    group_reduced_rank="ip",
    group_extent="epi",
    group_bytes_saved="ep",
    report_group_dot="pp",
)

_FEATURES = {"bias": 1, "strides": 2}
_ONCE = 4


@dataclass(frozen=True)
class Group:
    ops: list[str]
    types: list[str]
    inputs: list[str]
    outputs: list[str]
    space: tuple[Dim, ...]
    reduced: int
    """How many of the space's last axes are reduced."""
    bytes_saved: Dim | None
    dot: str = field(repr=False)
    """A drawing of it, for Graphviz."""
    once: bool = False
    """Whether it works on weights alone, and so runs one time."""


@dataclass(frozen=True)
class Fusion:
    groups: list[Group]
    """In an order in which they can run."""
    refusals: dict[str, str]
    """Why each of these ops is not in one group with its earliest user."""


def host_flags(features: Iterable[str]) -> int:
    """For a host that runs work on weights once, and whose matmul has these features."""
    wanted = set(features.split(",") if isinstance(features, str) else features)
    if unknown := wanted - set(_FEATURES):
        raise Error(f"a host's features are 'bias' and 'strides', not {min(unknown)!r}")
    return sum(_FEATURES[feature] for feature in wanted) + _ONCE


def planning(graph: Graph, flags: int = _ONCE) -> AbstractContextManager[int]:
    """A dx_fusion."""
    fusion = library.dx_fusion_plan_for(graph.analysis, flags)
    return graph.context.owning(fusion, library.dx_fusion_free)


def groups_of(fusion: int) -> list[int]:
    return counted(library.dx_fusion_group_count, library.dx_fusion_group, fusion)


def _read_group(reader: Reader, group: int) -> Group:
    ops, axes = listed(library.dx_group_op, group), range(library.dx_group_rank(group))
    return Group(
        [reader.op(op) for op in ops],
        [decoded(library.dx_op_type(op)) for op in ops],
        [reader.name(value) for value in listed(library.dx_group_input, group)],
        [reader.name(value) for value in listed(library.dx_group_output, group)],
        tuple(reader.dim(library.dx_group_extent(group, axis)) for axis in axes),
        library.dx_group_reduced_rank(group),
        reader.dim(library.dx_group_bytes_saved(group)),
        reader.context.text(library.dx_report_group_dot(group)),
        library.dx_group_runs_once(group),
    )


def plan(graph: Graph, host: Iterable[str]) -> Fusion:
    reader = Reader(graph)
    with graph.context.lock, planning(graph, host_flags(host)) as fusion:
        refusals = {op: library.dx_fusion_refusal(fusion, op) for op in ops_of(graph.top)}
        return Fusion(
            [_read_group(reader, group) for group in groups_of(fusion)],
            {reader.op(op): decoded(why) for op, why in refusals.items() if why},
        )
