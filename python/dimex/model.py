"""A model's shapes, and the questions that can be asked of it."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping

from . import costs, groups, launch, placement
from ._graph import Graph, Shape, Source, Span
from ._native import counted, declare, decoded, library, listed
from .check import Check, check, checking
from .expr import Expr
from .values import Branch, Guard, Reader, Unchecked, Value

__all__ = ["Branch", "Check", "Guard", "Model", "Unchecked", "Value", "infer", "known_ops"]

declare(
    analysis_guard="ppz",
    analysis_guard_count="zp",
    analysis_prove="ipe",
    analysis_warning="spz",
    analysis_warning_count="zp",
    known_op_type="szp",
    report_cone_dot="pppz",
    report_explanation="pppi",
    report_graph="ppu",
    report_html="pps",
)

_ALL_AXES = -(2**31)


class Model:
    """What `infer` has found. Index it with a value's name.

    A method that takes sizes takes them as keywords, or in a mapping if a name is no identifier.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph, analysis, reader = graph, graph.analysis, Reader(graph)
        library.dx_analysis_allow_empty_caches(analysis)  # The next call repeats any failure.
        graph.context.did(library.dx_analysis_infer_all(analysis))
        self.values = reader.all_values()
        self.inputs = reader.values(graph.inputs())
        self.outputs = reader.values(graph.outputs())
        self.branches = list(reader.branches(graph.top))
        guards = counted(library.dx_analysis_guard_count, library.dx_analysis_guard, analysis)
        self.guards = [reader.guard(guard) for guard in guards]
        warnings = counted(library.dx_analysis_warning_count, library.dx_analysis_warning, analysis)
        self.warnings = [decoded(text) for text in warnings]
        with checking(graph, graph.size_array({})) as it:
            self.contract = [reader.guard(guard) for guard in listed(library.dx_check_contract, it)]
            self.unchecked = reader.unchecked(library.dx_check_unchecked, it)
        self.exact = not self.unchecked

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
        return check(self._graph, {**(sizes or {}), **more})

    def cost(
        self, sizes: Mapping[str, int] | None = None, /, *, depth: int = 2, **more: int
    ) -> costs.Cost:
        """What one run costs. A prefix has at most `depth` parts of an op's name."""
        return costs.count(self._graph, {**(sizes or {}), **more}, depth)

    def memory(self, sizes: Mapping[str, int] | None = None, /, **more: int) -> placement.Memory:
        """The activation memory. Inputs and outputs count; weights do not."""
        return placement.plan(self._graph, {**(sizes or {}), **more})

    def fit(
        self, budget: int, sizes: Mapping[str, int] | None = None, /, **more: int
    ) -> placement.Fit:
        """The largest size, of the one dim that is not given, whose activations fit these bytes."""
        return placement.fit(self._graph, {**(sizes or {}), **more}, budget)

    def fusion(self, host: Iterable[str] = ()) -> groups.Fusion:
        """The groups of ops that can share a kernel. `host` may have "bias" and "strides"."""
        return groups.plan(self._graph, host)

    def launches(self, sizes: Mapping[str, int] | None = None, /, **more: int) -> launch.Launches:
        """How each group's kernel is launched on an H100; without sizes, only the formulas."""
        return launch.plan(self._graph, {**(sizes or {}), **more})

    def run_kernels(
        self,
        sizes: Mapping[str, int] | None = None,
        /,
        *,
        backend: launch.Backend = "cuda",
        **more: int,
    ) -> launch.KernelRun:
        """Runs each group's kernel on random data, and checks it against a plain evaluator."""
        return launch.run(self._graph, {**(sizes or {}), **more}, backend)

    def page(self, title: str = "model") -> str:
        """The interactive, self-contained HTML page."""
        graph = self._graph
        with graph.context.lock:
            return graph.context.text(library.dx_report_html(graph.analysis, title.encode()))

    def dot(self, *names: str) -> str:
        """For Graphviz: what these values, or else the outputs, depend on."""
        graph = self._graph
        with graph.context.lock:
            values = [graph.find(name) for name in names] or graph.outputs()
            array = (ctypes.c_void_p * len(values))(*values)
            return graph.context.text(library.dx_report_cone_dot(graph.analysis, array, len(array)))


def infer(
    model: Source,
    *,
    assume: Iterable[Expr | str] = (),
    inputs: Mapping[str, Shape] | None = None,
    rules: Iterable[str] = (),
    program: int | None = None,
) -> Model:
    """Infers a model given as a path, as bytes or as an onnx.ModelProto.

    `assume` has facts such as "past >= 0", `inputs` overrides the shapes of the inputs that match
    a name or a glob, and `rules` has signatures such as "my.Op: [b, h], [h, k] -> [b, k]".
    `program` picks one from a PIR text that has several, counting from 0.
    """
    return Model(Graph(model, program=program).state(assume, inputs, rules))


def known_ops() -> dict[str, str]:
    """The family of each op type that has a rule."""

    def read(index: int) -> tuple[str, str] | None:
        family = ctypes.c_char_p()
        name = library.dx_known_op_type(index, ctypes.byref(family))
        return (decoded(name), decoded(family.value or b"")) if name else None

    return dict(listed(read))
