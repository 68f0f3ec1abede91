"""Whether two models take and give the same shapes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ._graph import Graph, Source
from ._native import declare, decoded, library, listed
from .expr import Expr
from .values import Reader, Value

declare(
    diff_graphs="pppu",
    diff_free="vp",
    diff_verdict="ip",
    diff_finding="spiz",
    diff_witness="ppz",
    diff_takes_witness="bpi",
)

Sameness = Literal["unknown", "same", "different"]
_VERDICTS: tuple[Sameness, ...] = ("unknown", "same", "different")


@dataclass(frozen=True)
class Witness:
    """Inputs at which two models were checked, and found to differ."""

    inputs: dict[str, Value]
    runs: tuple[bool, bool]
    """Whether each runs there. If both do, an output differs."""


@dataclass(frozen=True)
class Diff:
    """It is true only if the two are proved the same. Its sentences call them A and B."""

    verdict: Sameness
    differences: list[str]
    doubts: list[str]
    assumptions: list[str]
    witness: Witness | None

    def __bool__(self) -> bool:
        return self.verdict == "same"


def diff(
    a: Source,
    b: Source,
    *,
    assume: Iterable[Expr | str] = (),
    rules: Iterable[str] = (),
    strict: bool = False,
) -> Diff:
    """Compares inputs, outputs, their shapes and the sizes that run; not what the outputs hold.

    `assume` uses the names of `a`. With `strict`, an output's name counts too.
    """
    rules = list(rules)
    first = Graph(a).state(assume, rules=rules)
    second = Graph(b, first.context).state(rules=rules)
    library.dx_analysis_allow_empty_caches(first.analysis)  # The comparison repeats any failure.
    reader, compared = (
        Reader(first),
        library.dx_diff_graphs(first.analysis, second.analysis, strict),
    )
    with first.context.owning(compared, library.dx_diff_free) as it:
        differences, doubts, assumptions = (
            [decoded(text) for text in listed(library.dx_diff_finding, it, kind)]
            for kind in range(3)
        )
        inputs = {
            reader.name(value): reader.shape(shape)
            for i, value in enumerate(first.inputs())
            if (shape := library.dx_diff_witness(it, i))
        }
        runs = library.dx_diff_takes_witness(it, 0), library.dx_diff_takes_witness(it, 1)
        verdict = _VERDICTS[library.dx_diff_verdict(it)]
        return Diff(
            verdict, differences, doubts, assumptions, Witness(inputs, runs) if inputs else None
        )
