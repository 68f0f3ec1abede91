"""One random graph, from its seed to the verdict."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import SubprocessError

import numpy as np

from ..reports import NeverRuns, Report, Run
from ..workers import Desk
from . import compute, control, edges, layout, sizes
from .graph import Graph
from .runtime import Refusal, Session

RECIPES = (*sizes.RECIPES, *layout.RECIPES, *compute.RECIPES, *control.RECIPES, *edges.RECIPES)
ATTEMPTS = 12
PATIENCE_S = 20  # A graph takes well under a second, unless onnxruntime hangs.


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    op_types: set[str] = field(default_factory=set)
    fault: str | None = None


def grow(seed: str, attempts: int = ATTEMPTS) -> Graph:
    graph = Graph(seed)
    for _ in range(attempts):
        graph.attempt(graph.pick(*RECIPES))
    return graph


def _run_whole(graph: Graph, session: Session) -> list[Run]:
    return [graph.feed(run) | session.run(graph.feed(run)) for run in graph.live]


def _run_until_rejected(graph: Graph, run: int) -> Run:
    return graph.feed(run) | {x.name: x.arrays[run] for x in graph.results if run in x.arrays}


def _runs_with_other_contents(graph: Graph, session: Session, run: int) -> bool:
    """Then it has not failed on sizes. Integers of a fixed shape count as sizes, and are kept."""
    for fill in (0, 1, -1):
        feed = graph.feed(run)
        for x, dims in graph.inputs:
            if x.sample.dtype.kind == "f" or any(isinstance(dim, str) for dim in dims):
                feed[x.name] = np.full_like(feed[x.name], fill)
        with suppress(Refusal):
            session.run(feed)
            return True
    return False


def _describe(run: Run, inputs: list[str]) -> str:
    return str({x: run[x].tolist() if run[x].dtype == "int64" else run[x].shape for x in inputs})


def _judge(graph: Graph, report: Report, runs: list[Run], on_sizes: list[int]) -> Outcome:
    inputs = list(graph.feed(0))
    counts = Counter(
        graphs=1,
        ops=len(graph.nodes),
        runs=len(runs),
        values=len(graph.results),
        closed=sum(report.is_closed(x.name, inputs) for x in graph.results),
        exact=report.is_exact,
    )
    outcome = Outcome(counts, {node.op_type for node in graph.nodes})
    for run in runs:
        if fault := report.fault(run):
            outcome.fault = f"{fault}, given {_describe(run, inputs)}"
    for number, why in graph.rejected:
        run = _run_until_rejected(graph, number)
        is_caught = report.broken_guard(run) is not None
        counts.update(
            {"rejected": 1, "caught": is_caught} if number in on_sizes else {"contents": 1}
        )
        if report.is_exact and not is_caught and not report.breaks_contents(run):
            outcome.fault = f"an exact contract admits {_describe(run, inputs)}: {why}"
    return outcome


def try_graph(tool: Path, seed: str, desk: Desk) -> Outcome:
    """Leaves the graph in the desk's model.onnx."""
    desk.begin("onnxruntime", PATIENCE_S)
    graph = grow(seed)
    try:
        session = Session(graph.model().SerializeToString())
        runs = _run_whole(graph, session)
    except Refusal:  # ONNX's own shape inference objects to the whole, though each op runs.
        return Outcome(Counter(refused=1))
    on_sizes = [
        run for run, _ in graph.rejected if not _runs_with_other_contents(graph, session, run)
    ]
    desk.begin("dimex", 0)  # The report has a time limit of its own.
    model = desk.folder / "model.onnx"
    model.write_bytes(graph.model().SerializeToString())
    try:
        outcome = _judge(graph, Report.infer(tool, model, graph.facts()), runs, on_sizes)
    except (NeverRuns, SubprocessError) as error:
        outcome = Outcome(Counter(graphs=1), fault=f"no report: {error}")
    if outcome.fault and graph.facts():
        outcome.fault += f", assuming {' and '.join(graph.facts())}"
    return outcome
