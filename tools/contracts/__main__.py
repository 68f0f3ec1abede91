"""Hold each rule that claims to be complete against onnxruntime, at valid and invalid sizes.
Exits 1 if a run that succeeds breaks a guard or has another shape, if an exact contract admits a
run that fails, or if a claim could not be tried enough."""

import argparse
import shutil
import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from ..probes import complete_ops
from ..workers import work_through
from . import compute, layout, other  # noqa: F401  They fill RECIPES.
from .case import NEVER_FAIL, RECIPES
from .trial import ADMITTED, Outcome, try_model

ENOUGH = 10  # Runs of each kind.
EXTRA_ROUNDS = 100
MODELS_PER_ROUND = 5
NO_INPUTS = {"Constant", "RandomNormal", "RandomUniform"}

Task = tuple[str, str]


class Tally:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)

    def run(self, tasks: list[Task], is_retry: bool = False) -> None:
        """An invalid run can corrupt onnxruntime's memory, so a crash counts only if it recurs."""
        options, suspects = self._options, []
        work = partial(try_model, (options.build / "dimex").resolve())
        for finished in work_through(work, tasks, 1 if is_retry else options.jobs):
            op_type, seed = finished.task
            outcome = finished.result or Outcome(Counter(crashed=1))
            if not finished.result and finished.desk.step.startswith(ADMITTED):
                if not is_retry:
                    suspects.append(finished.task)
                    continue
                outcome.fault = f"{finished.desk.step}, which crashes onnxruntime"
            self.counts[op_type].update(outcome.counts, wrong=int(outcome.fault is not None))
            if outcome.fault:
                options.failures.mkdir(parents=True, exist_ok=True)
                saved = options.failures / f"{op_type}-{seed}.onnx"
                shutil.copy(finished.desk.folder / "model.onnx", saved)
                print(f"WRONG {saved}: {outcome.fault}", flush=True)
        for task in suspects:
            self.run([task], is_retry=True)

    def lack(self, op_type: str, takes_empty: bool) -> str | None:
        """The kind of run of which there have been too few, if none has gone wrong."""
        wanted = {
            "proved": True,
            "invalid": op_type not in NEVER_FAIL,
            "empty": takes_empty and op_type not in NO_INPUTS,
        }
        counts = self.counts[op_type]
        if counts["wrong"]:
            return None
        return next((kind for kind in wanted if wanted[kind] and counts[kind] < ENOUGH), None)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.contracts", description=__doc__)
    parser.add_argument("ops", nargs="*", help="only these op types")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--count", type=int, default=10, help="how many models for each op")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument(
        "--failures",
        type=Path,
        default=Path("build/contracts"),
        help="where to save the models that get a wrong answer",
    )
    options = parser.parse_args()
    if unknown := [op for op in options.ops if op not in RECIPES]:
        parser.error(f"there is no recipe for {unknown[0]}")
    return options


def main() -> int:
    options = _parse()
    ops = options.ops or list(RECIPES)
    claims = complete_ops(options.build)
    problems = [
        f"{op} claims to be complete, and has no recipe" for op in claims if op not in RECIPES
    ]
    claims = {op: claims[op] for op in ops if op in claims}

    tally = Tally(options)
    tally.run([(op, f"{options.seed}-{i}") for op in ops for i in range(options.count)])
    for extra in range(EXTRA_ROUNDS):
        first = options.count + extra * MODELS_PER_ROUND
        seeds = [f"{options.seed}-{first + i}" for i in range(MODELS_PER_ROUND)]
        if tasks := [(op, seed) for op in claims if tally.lack(op, claims[op]) for seed in seeds]:
            tally.run(tasks)
    for op, takes_empty in claims.items():
        if kind := tally.lack(op, takes_empty):
            problems.append(f"{op} has too few runs that count as {kind}: {dict(tally.counts[op])}")

    total = sum(tally.counts.values(), Counter[str]())
    print(
        *problems,
        f"{total['models']} models of {len(ops)} ops, of which {len(claims)} claim to be complete: "
        f"{total['wrong']} wrong",
        f"runs that succeed: {total['proved']} proved, {total['unproved']} not",
        f"runs that fail: {total['caught']} break a guard, {total['unchecked']} do not",
        f"left out: {total['untyped']} models with no kernel, {total['crashed']} that crashed it",
        sep="\n",
    )
    return 1 if problems or total["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
