"""What one run of a model costs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ._graph import Dim, Graph
from ._native import declare, decoded, library
from .check import require_running
from .values import Reader, Unchecked

declare(
    cost_count="pppzz",
    cost_free="vp",
    cost_total="epi",
    cost_cache_bytes_per_token="ep",
    cost_part_name="spiz",
    cost_part="epizi",
    cost_left_out="ppizp",
)

_MEASURES = ("flops", "weight_bytes", "traffic_bytes")
_BY_TYPE, _BY_PREFIX = 0, 1


@dataclass(frozen=True)
class Figures:
    """Each is None if it is too large to write."""

    flops: Dim | None
    weight_bytes: Dim | None
    traffic_bytes: Dim | None


@dataclass(frozen=True)
class Cost(Figures):
    cache_bytes_per_token: Dim | None
    by_type: dict[str, Figures]
    by_prefix: dict[str, Figures]
    not_counted: dict[str, list[Unchecked]]
    """For each figure that is only a lower bound, the ops that it leaves out."""


def count(graph: Graph, given: Mapping[str, int], depth: int) -> Cost:
    reader = Reader(graph)

    def parts(cost: int, by: int) -> dict[str, Figures]:
        found: dict[str, Figures] = {}
        while (name := library.dx_cost_part_name(cost, by, index := len(found))) is not None:
            figures = (library.dx_cost_part(cost, by, index, i) for i in range(len(_MEASURES)))
            found[decoded(name)] = Figures(*map(reader.dim, figures))
        return found

    with graph.naming(given) as sizes:
        require_running(graph, sizes)
        counted = library.dx_cost_count(graph.analysis, sizes, len(sizes), depth)
        with graph.context.owning(counted, library.dx_cost_free) as cost:
            measures = list(enumerate(_MEASURES))
            return Cost(
                **{name: reader.dim(library.dx_cost_total(cost, i)) for i, name in measures},
                cache_bytes_per_token=reader.dim(library.dx_cost_cache_bytes_per_token(cost)),
                by_type=parts(cost, _BY_TYPE),
                by_prefix=parts(cost, _BY_PREFIX),
                not_counted={
                    name: ops
                    for i, name in measures
                    if (ops := reader.unchecked(library.dx_cost_left_out, cost, i))
                },
            )
