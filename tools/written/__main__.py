"""Check that every ONNX file that dimex writes loads, and computes what its source does.

Random graphs, and the models in the given folders, go through `infer -o` and each pass. The results
run in onnxruntime with its default optimisations. Exits 1 on any difference.
"""

import argparse
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..random_graphs.packaging import packaged
from ..random_graphs.trial import PATIENCE_S, grow
from ..workers import Desk, Finished, work_through
from .commands import SOURCE, Trial
from .models import feeds_for, frozen, load_truth, with_random_weights

ATTEMPTS = 6  # Recipes for each graph.


@dataclass(frozen=True)
class Task:
    name: str  # Of a random graph, its seed.
    path: Path | None = None
    with_empty_inputs: bool = True


@dataclass
class Outcome:
    counts: Counter[str]
    faults: list[str] = field(default_factory=list)


def _try(tool: Path, task: Task, desk: Desk) -> Outcome:
    desk.begin(SOURCE, PATIENCE_S)
    facts = []
    if task.path:
        model, truth = with_random_weights(task.path), load_truth(task.path)
        feeds, emptied = feeds_for(model.graph, truth)
        feeds += emptied if task.with_empty_inputs else []
        facts = truth.get("assume", [])
    else:
        graph = grow(task.name, ATTEMPTS)
        model, feeds = packaged(graph), [graph.feed(run) for run in graph.live]
    trial = Trial(tool, desk, model.SerializeToString(), feeds)
    if not trial.source.runs:
        return Outcome(Counter({"do not run": 1}))
    trial.run_all(facts)
    counts = trial.source.counts + Counter(["models" if task.path else "graphs"])
    if task.path or trial.faults:
        return Outcome(counts, trial.faults)
    trial = Trial(tool, desk, frozen(model, feeds[trial.source.runs[0]]).SerializeToString(), [{}])
    if trial.source.runs:
        trial.make_static_for(0)
    return Outcome(counts + trial.source.counts, trial.faults)


def _outcome(finished: Finished[Task, Outcome], failures: Path) -> Outcome:
    step = finished.desk.step
    outcome = finished.result or (
        Outcome(Counter(crashes=1))
        if step == SOURCE
        else Outcome(Counter(), [f"{step}: the result crashes onnxruntime, or hangs"])
    )
    if outcome.faults:
        failures.mkdir(parents=True, exist_ok=True)
        saved = failures / f"{finished.task.name}.onnx"
        shutil.copy(finished.desk.folder / "source.onnx", saved)
        print("\n".join(f"DIFFERENT {saved}: {fault}" for fault in outcome.faults), flush=True)
    elif finished.task.path and not outcome.counts["models"]:
        print(f"left out: {finished.task.name}, which onnxruntime does not run", flush=True)
    return outcome


def _summary(counts: Counter[str]) -> str:
    return (
        f"{counts['graphs']} random graphs and {counts['models']} models, {counts['files']} files "
        f"written and {counts['refusals']} refused ({counts['not made static']} by make-static): "
        f"{counts['differences']} differences\n"
        f"compared: {counts['runs']} runs, {counts['empty']} of them with an empty input, and "
        f"{counts['changed by the optimiser']} in which the optimiser changes the source's result\n"
        f"left out: {counts['do not run']} sources that do not run, {counts['crashes']} that crash "
        f"onnxruntime, {counts['run only when optimised']} runs that succeed only when optimised, "
        f"{counts['undefined']} whose result is unwritten memory"
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.written", description=__doc__)
    parser.add_argument("paths", type=Path, nargs="*", help="models, or folders of them")
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("--count", type=int, default=0, help="how many random graphs to compare")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument(
        "--failures",
        type=Path,
        default=Path("build/written"),
        help="where to save the sources that lead to a difference",
    )
    options = parser.parse_args()
    for path in (options.tool, *options.paths):
        if not path.exists():
            parser.error(f"there is no {path}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")

    paths = [m for p in options.paths for m in (sorted(p.glob("*.onnx")) if p.is_dir() else [p])]
    tasks = [Task(path.stem, path) for path in paths]
    tasks += [Task(f"{options.seed}-{index}") for index in range(options.count)]
    counts: Counter[str] = Counter()
    made = options.count
    while tasks:
        # What onnxruntime cannot run is made up for: by other graphs, and by ordinary inputs.
        current, tasks = tasks, []
        for finished in work_through(partial(_try, options.tool.resolve()), current, options.jobs):
            task = finished.task
            if task.path and task.with_empty_inputs and finished.crashed_in(SOURCE):
                tasks.append(Task(task.name, task.path, with_empty_inputs=False))
                continue
            outcome = _outcome(finished, options.failures)
            counts.update(outcome.counts, differences=len(outcome.faults))
            if not task.path and not outcome.counts["graphs"] and made < 2 * options.count:
                tasks.append(Task(f"{options.seed}-{made}"))
                made += 1
    print(_summary(counts))
    return (
        1 if counts["differences"] or not counts["runs"] or counts["graphs"] < options.count else 0
    )


if __name__ == "__main__":
    sys.exit(main())
