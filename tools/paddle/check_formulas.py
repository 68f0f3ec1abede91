"""Hold what fusion groups compute against Paddle: each operator that has a formula, or programs.

Paddle runs the program. The evaluator, which `dimex run` holds the kernels against, then computes
each group from the values that Paddle had for its inputs.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from tools.paddle.check_ops import build
from tools.paddle.formula_cases import CASES
from tools.paddle.networks import NETWORKS
from tools.paddle.programs import feeds
from tools.paddle.runs import Arrays, named_values, remove_fetches, run
from tools.probes import Probe, first_difference, ops_with_formulas


class Checker:
    def __init__(self, build_folder: Path) -> None:
        self.build_folder = build_folder
        self.counts: Counter[str] = Counter(programs=0, faults=0)
        self.types: set[str] = set()

    def compare(self, label: str, model: Path, arrays: Arrays) -> None:
        probe = Probe(self.build_folder, model)
        with probe.process, tempfile.TemporaryDirectory() as folder:
            faults = list(self.differences(probe, Path(folder), arrays))
        self.counts.update(programs=1, faults=len(faults))
        for fault in faults[:5]:
            print(f"{label}: {fault}", flush=True)

    def differences(self, probe: Probe, folder: Path, arrays: Arrays) -> Iterator[str]:
        groups = probe.about["plan"]["groups"]
        for number, group in enumerate(groups):
            for index, name in enumerate(group["inputs"]):
                arrays[name].tofile(folder / f"{number}.{index}")
        probe.ask({"evaluate": probe.arguments_from("evaluate", arrays), "into": str(folder)})
        for number, group in enumerate(groups):
            self.types.update(group["types"])
            self.counts["groups"] += 1
            for index, name in enumerate(group["outputs"], len(group["inputs"])):
                values, slack = np.fromfile(folder / f"{number}.{index}").reshape(-1, 2).T
                self.counts.update(elements=values.size, undecided=int(np.isinf(slack).sum()))
                if difference := first_difference(name, arrays[name], values, slack):
                    yield difference


def run_whole(executor: Any, program: Any, feed: Arrays) -> Arrays:
    return feed | run(executor, program, feed, remove_fetches(program, named_values(program)))


def check_case(checker: Checker, label: str, program: Any, feed: Arrays) -> None:
    with tempfile.TemporaryDirectory() as folder, paddle.static.scope_guard(paddle.static.Scope()):
        model = Path(folder) / "program.json"
        paddle.core.serialize_pir_program(program, str(model))
        checker.compare(label, model, run_whole(paddle.static.Executor(), program, feed))


def check_operators(checker: Checker) -> None:
    for number, case in enumerate(CASES):
        label = f"case {number}, {case.label}"
        try:
            check_case(checker, label, *build(case, [0]))
        except (RuntimeError, ValueError) as error:
            print(f"{label}: {' '.join(str(error).split())[-300:]}")
            checker.counts["faults"] += 1
    listed = {
        name
        for name in ops_with_formulas(checker.build_folder, "pir")
        if name.startswith("pd_op.") and not name.endswith("_")  # In-place ops join no group.
    }
    for name in sorted(listed - checker.types):
        print(f"{name}: no group here has it")
        checker.counts["faults"] += 1


def check_network(checker: Checker, model: Path) -> None:
    executor = paddle.static.Executor()
    with paddle.static.scope_guard(paddle.static.Scope()):
        program = paddle.static.load_inference_model(str(model.with_suffix("")), executor)[0]
        arrays = run_whole(executor, program, feeds(NETWORKS[model.stem])[1])
    checker.compare(model.stem, model, arrays)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, nargs="*", help="as saved by programs.py")
    parser.add_argument("--build", type=Path, default=Path("build"))
    options = parser.parse_args()
    paddle.enable_static()
    checker = Checker(options.build)
    for model in options.programs:
        check_network(checker, model)
    if not options.programs:
        check_operators(checker)
    print(", ".join(f"{count} {what}" for what, count in checker.counts.items()))
    return checker.counts["faults"] != 0


if __name__ == "__main__":
    sys.exit(main())
