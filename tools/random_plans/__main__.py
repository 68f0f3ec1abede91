"""Run random graphs with dimex.compile, and compare every element with onnxruntime's.

Exits 1 on any difference. Needs: dimex (pip install .), numpy, onnx and onnxruntime.
"""

import argparse
import os
import shutil
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from ..workers import work_through
from .trial import Outcome, try_graph


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.random_plans", description=__doc__)
    parser.add_argument("--backend", choices=["cuda", "opencl"], required=True)
    parser.add_argument("--count", type=int, default=20, help="how many graphs to generate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--failures",
        type=Path,
        default=Path("build/random-plans"),
        help="where to save the models that differ",
    )
    options = parser.parse_args()
    # Otherwise PoCL compiles a kernel again for each block size.
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")

    counts: Counter[str] = Counter()
    seeds = (f"{options.seed}-{index}" for index in range(options.count))
    for finished in work_through(partial(try_graph, options.backend), seeds, jobs=1):
        outcome = finished.result or (
            Outcome(Counter(refused=1))
            if finished.crashed_in("onnxruntime")
            else Outcome(Counter(graphs=1), "it crashes or hangs")
        )
        counts.update(outcome.counts, different=int(outcome.fault is not None))
        if outcome.fault:
            options.failures.mkdir(parents=True, exist_ok=True)
            saved = options.failures / f"{finished.task}.onnx"
            shutil.copy(finished.desk.folder / "model.onnx", saved)
            print(f"DIFFERENT {saved}: {outcome.fault}", flush=True)
    print(
        f"{counts['graphs']} graphs with {counts['ops']} ops, {counts['runs']} runs: "
        f"{counts['different']} differ\n"
        f"steps: {counts['launch']} launches, {counts['once']} that run once, "
        f"{counts['host']} for the host\n"
        f"refused: {counts['refused too']} of {counts['failures']} runs that onnxruntime fails\n"
        f"left out: {counts['refused']} graphs that onnxruntime does not run, "
        f"{counts['undefined']} runs whose result ONNX does not define"
    )
    return 1 if counts["different"] or not counts["graphs"] else 0


if __name__ == "__main__":
    sys.exit(main())
