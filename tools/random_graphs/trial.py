"""One random graph, from its seed to the verdict."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import SubprocessError

from ..reports import NeverRuns, Report, Run
from ..workers import Desk
from . import compute, control, edges, layout, sizes
from .graph import RUNS, Graph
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


def _run_whole(graph: Graph) -> list[Run]:
    session = Session(graph.model().SerializeToString())
    return [graph.feed(run) | session.run(graph.feed(run)) for run in graph.live]


def _run_until_rejected(graph: Graph, run: int) -> Run:
    return graph.feed(run) | {x.name: x.arrays[run] for x in graph.results if run in x.arrays}


def _judge(graph: Graph, report: Report, runs: list[Run]) -> Outcome:
    inputs = list(graph.feed(0))
    rejected = [_run_until_rejected(graph, run) for run in graph.rejected]
    counts = Counter(
        graphs=1,
        ops=len(graph.nodes),
        runs=len(runs),
        values=len(graph.results),
        closed=sum(report.is_closed(x.name, inputs) for x in graph.results),
        rejected=len(rejected),
        caught=sum(report.broken_guard(run) is not None for run in rejected),
        tolerated=RUNS - len(runs) - len(rejected),
    )
    outcome = Outcome(counts, {node.op_type for node in graph.nodes})
    for run in runs:
        if fault := report.fault(run):
            given = {
                x: run[x].tolist() if run[x].dtype == "int64" else run[x].shape for x in inputs
            }
            outcome.fault = f"{fault}, given {given}"
    return outcome


def try_graph(tool: Path, seed: str, desk: Desk) -> Outcome:
    """Leaves the graph in the desk's model.onnx."""
    desk.begin("onnxruntime", PATIENCE_S)
    graph = grow(seed)
    try:
        runs = _run_whole(graph)
    except Refusal:  # ONNX's own shape inference objects to the whole, though each op runs.
        return Outcome(Counter(refused=1))
    desk.begin("dimex", 0)  # The report has a time limit of its own.
    model = desk.folder / "model.onnx"
    model.write_bytes(graph.model().SerializeToString())
    try:
        outcome = _judge(graph, Report.infer(tool, model, graph.facts()), runs)
    except (NeverRuns, SubprocessError) as error:
        outcome = Outcome(Counter(graphs=1), fault=f"no report: {error}")
    if outcome.fault and graph.facts():
        outcome.fault += f", assuming {' and '.join(graph.facts())}"
    return outcome
