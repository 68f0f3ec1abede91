"""Hold dimex against onnxruntime on random graphs. Exits 1 if any answer is wrong."""

import argparse
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from ..workers import work_through
from .trial import Outcome, try_graph


def _outcomes(seeds: Iterable[str], tool: Path, failures: Path, jobs: int) -> Iterator[Outcome]:
    for finished in work_through(partial(try_graph, tool), seeds, jobs):
        outcome = finished.result or Outcome(Counter(crashed=1))
        if outcome.fault:
            failures.mkdir(parents=True, exist_ok=True)
            saved = failures / f"{finished.task}.onnx"
            shutil.copy(finished.desk.folder / "model.onnx", saved)
            print(f"WRONG {saved}: {outcome.fault}", flush=True)
        yield outcome


def _summary(counts: Counter[str], op_types: set[str]) -> str:
    return (
        f"{counts['graphs']} graphs with {counts['ops']} ops of {len(op_types)} kinds, "
        f"{counts['runs']} runs: {counts['wrong']} wrong\n"
        f"closed: {counts['closed'] / max(counts['values'], 1):.1%} of {counts['values']} values\n"
        f"exact: {counts['exact']} graphs\n"
        f"caught: {counts['caught']} of {counts['rejected']} runs that fail on sizes\n"
        f"left out: {counts['contents']} runs that fail on contents, "
        f"{counts['refused']} graphs that onnxruntime refused, {counts['crashed']} that crashed it"
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.random_graphs", description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("--count", type=int, default=300, help="how many graphs to generate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument(
        "--failures",
        type=Path,
        default=Path("build/random-graphs"),
        help="where to save the models that get a wrong answer",
    )
    options = parser.parse_args()
    if not options.tool.is_file():
        parser.error(f"--tool: there is no file {options.tool}")

    counts: Counter[str] = Counter()
    op_types: set[str] = set()
    seeds = (f"{options.seed}-{index}" for index in range(options.count))
    for outcome in _outcomes(seeds, options.tool.resolve(), options.failures, options.jobs):
        counts.update(outcome.counts, wrong=int(outcome.fault is not None))
        op_types |= outcome.op_types
    print(_summary(counts, op_types))
    return 1 if counts["wrong"] or not counts["graphs"] else 0


if __name__ == "__main__":
    sys.exit(main())
