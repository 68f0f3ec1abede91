"""A model's shapes and guards."""

from __future__ import annotations

import ctypes
import functools
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ._graph import Dim, Graph, Shape, Source, Span
from ._native import Context, Sizes, declare, library
from .expr import Expr

declare(
    analysis_prove="ipe",
    report_graph="ppu",
    report_explanation="pppi",
    report_sizes="pppzup",
    report_profile="pppzup",
)

_JSON, _ALL_AXES = 1, -(2**31)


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

    def __bool__(self) -> bool:
        return self.broken is None


class _Report:
    """Reads a JSON report, with the names that it gives to long parts written out."""

    def __init__(self, text: str) -> None:
        self.json: dict[str, Any] = json.loads(text)
        self.symbols = self.json.get("symbols", {}) | self.json.get("branch_symbols", {})
        self.scratch = Context()
        self.dim = functools.cache(self._dim)

    def _spelled_out(self, text: str) -> str:
        def replace(name: re.Match[str]) -> str:
            part = self.symbols.get(name[0], {}).get("equals")
            return f"({self._spelled_out(part)})" if part else name[0]

        return re.sub(r"\w+", replace, text)

    def _dim(self, item: int | str | None) -> Any:
        if not isinstance(item, str):
            return item
        parsed = self.scratch.parse(self._spelled_out(item))
        return Expr(self.scratch.text(library.dx_expr_print(self.scratch.pointer, parsed)))

    def values(self, holder: dict[str, Any] | None = None) -> dict[str, Value]:
        def dims(items: list[int | str | None] | None) -> Any:
            return None if items is None else tuple(map(self.dim, items))

        return {
            name: Value(value["dtype"], dims(value["shape"]), dims(value.get("data")))
            for name, value in (holder or self.json).get("values", {}).items()
        }

    def branches(self) -> list[Branch]:
        return [
            Branch(item["op"], item["name"], self.dim(item["if"]), self.values(item))
            for item in self.json["branches"]
        ]

    def guard(self, item: dict[str, Any]) -> Guard:
        return Guard(self.dim(item["holds"]), item["kind"], item.get("op"), item.get("why"))

    def unchecked(self) -> list[Unchecked]:
        return [Unchecked(item["op"], item["reason"]) for item in self.json.get("unchecked", [])]


class Model:
    """What `infer` has found. Index it with a value's name."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        library.dx_analysis_allow_empty_caches(graph.analysis)  # The report repeats any failure.
        report = _Report(graph.context.text(library.dx_report_graph(graph.analysis, _JSON)))
        self.values = report.values()
        self.inputs = {name: self.values[name] for name in report.json["inputs"]}
        self.outputs = {name: self.values[name] for name in report.json["outputs"]}
        self.guards = [report.guard(item) for item in report.json["guards"]]
        self.contract = [report.guard(item) for item in report.json["contract"]]
        self.warnings: list[str] = report.json["warnings"]
        self.unchecked = report.unchecked()
        self.branches = report.branches()
        self.exact: bool = report.json["exact"]

    def __getitem__(self, name: str) -> Value:
        return self.values[name]

    def __str__(self) -> str:
        graph = self._graph
        with graph.context.lock:
            return graph.context.text(library.dx_report_graph(graph.analysis, 0))

    def explain(self, name: str, axis: int | None = None) -> str:
        """Where a value's dims came from, or where knowledge of them was lost."""
        graph = self._graph
        with graph.context.lock:
            return graph.context.text(
                library.dx_report_explanation(
                    graph.analysis, graph.find(name), _ALL_AXES if axis is None else axis
                )
            )

    def prove(self, condition: Expr | str) -> bool | None:
        """Whether it holds on every run that succeeds, on none, or None if that is not known."""
        graph = self._graph
        with graph.context.lock:
            graph.context.did(library.dx_analysis_infer_all(graph.analysis))
            truth = library.dx_analysis_prove(graph.analysis, graph.parse_sizes(condition))
            graph.context.did(truth < 0)
            return {0: False, 1: True}.get(truth)

    def check(self, sizes: Mapping[str, int | Span] | None = None, /, **more: int | Span) -> Check:
        """The verdict at these sizes of the input dims, with the shapes or the guard that breaks.

        A pair (min, max) or a triple (min, opt, max) checks every size of that range.
        """
        graph, given, runs = self._graph, {**(sizes or {}), **more}, ctypes.c_bool()
        spans = {dim: size if isinstance(size, tuple) else (size,) for dim, size in given.items()}
        has_ranges = any(len(span) > 1 for span in spans.values())
        run = library.dx_report_profile if has_ranges else library.dx_report_sizes
        with graph.context.lock:
            array = (Sizes * len(spans))(*(graph.sizes(*item) for item in spans.items()))
            graph.context.did(library.dx_analysis_checkpoint(graph.analysis))
            try:
                graph.context.did(
                    library.dx_analysis_follow_names(graph.analysis, array, len(spans), 0)
                )
                text = run(graph.analysis, array, len(spans), _JSON, ctypes.byref(runs))
                report = _Report(graph.context.text(text))
            finally:
                library.dx_analysis_rollback(graph.analysis)
        found = report.json
        return Check(
            report.values(),
            report.guard(found["broken"]) if "broken" in found else None,
            {dim: near for dim, near in found.get("nearest", {}).items() if near},
            found["verdict"],
            found.get("sizes", {}),
            found.get("suggestions", []),
            report.unchecked(),
            [report.guard(item) for item in found.get("open", [])],
        )


def infer(
    model: Source,
    *,
    assume: Iterable[Expr | str] = (),
    inputs: Mapping[str, Shape] | None = None,
    rules: Iterable[str] = (),
) -> Model:
    """Infers a model given as a path, as bytes or as an onnx.ModelProto.

    `assume` has facts such as "past >= 0", `inputs` overrides the shapes of the inputs that match
    a name or a glob, and `rules` has signatures such as "my.Op: [b, h], [h, k] -> [b, k]".
    """
    graph = Graph(model)
    for rule in rules:
        graph.context.did(library.dx_analysis_register_signature(graph.analysis, rule.encode()))
    graph.override(inputs or {})
    graph.assume(assume)
    return Model(graph)
