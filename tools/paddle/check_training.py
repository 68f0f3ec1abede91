"""Hold what dimex says of the networks' training programs, and makes of them, against real runs."""

import argparse
import logging
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import paddle

from tools.paddle import training
from tools.paddle.check_passes import bits, op_count, rewrite
from tools.paddle.loaders import read_program
from tools.paddle.networks import NETWORKS
from tools.paddle.programs import feeds
from tools.paddle.runs import Arrays, apart, named_values, run
from tools.reports import Report

PIPELINES = ["fold", "inplace", "squeeze-to-reshape,inplace,fold"]
COLUMNS = ["runs", "values", "closed", "wrong", "rewrites", "differences"]
LEAST_CLOSED = 0.99

Finding = tuple[str, str]
"""One of the columns, and what to print about it, if anything."""


def check_shapes(report: Report, job: training.Training, inputs: list[Arrays]) -> Iterator[Finding]:
    """Of each top-level value to which a run gives memory."""
    values, executor = named_values(job.step), paddle.static.Executor()
    computed: dict[str, None] = {}
    with paddle.static.scope_guard(paddle.static.Scope()):
        executor.run(job.startup)
        for feed in inputs:
            results = run(executor, job.step, feed, values)
            yield "runs", ""
            computed |= dict.fromkeys(results)
            faults = [report.broken_guard(feed | results), *report.wrong_values(feed | results)]
            yield from (("wrong", fault) for fault in faults if fault)
    for name in computed:
        yield "values", ""
        if report.is_closed(name, inputs[0]):
            yield "closed", ""
        else:
            yield "open", f"{name} of {values[name].get_defining_op().name()}"


def trained_state(model: Path, startup: Any, inputs: list[Arrays]) -> dict[str, object]:
    """The weights and the optimizer's moments, after a step for each input."""
    program, scope, executor = read_program(model), paddle.static.Scope(), paddle.static.Executor()
    with paddle.static.scope_guard(scope):
        paddle.seed(0)
        executor.run(startup.clone())
        names = scope.local_var_names()
        for feed in inputs:
            executor.run(program, {name: array.copy() for name, array in feed.items()})
    tensors = {name: scope.find_var(name).get_tensor() for name in names}
    return {name: bits(t.__array__()) for name, t in tensors.items() if t._is_initialized()}


def check_rewrites(
    tool: Path, model: Path, startup: Any, inputs: list[Arrays]
) -> Iterator[Finding]:
    expected = trained_state(model, startup, inputs)
    if expected == trained_state(model, startup, []):
        yield "differences", "training changes nothing, so nothing can be compared"
    for pipeline in PIPELINES:
        target = rewrite(tool, model, pipeline, inputs[0])
        if isinstance(target, str):
            yield "differences", f"{pipeline}: {target}"
            continue
        in_place = [path.read_text().count('_","') for path in (model, target)]
        yield (
            "rewrites",
            (
                f"{pipeline}: {op_count(model)} ops to {op_count(target)}, "
                f"{in_place[1] - in_place[0]} more in place"
            ),
        )
        actual = trained_state(target, startup, inputs)
        if changed := [name for name in expected if actual.get(name) != expected[name]]:
            yield "differences", f"{pipeline}: {len(changed)} tensors, such as {changed[0]}"


def check(options: argparse.Namespace, name: str) -> Iterator[Finding]:
    job, inputs = training.build(name), feeds(NETWORKS[name])[: options.runs]
    with tempfile.TemporaryDirectory() as folder:
        model = job.save(Path(folder))
        yield "saved", f"{model.stat().st_size} bytes"
        yield from check_shapes(Report.infer(options.tool, model), job, inputs)
        if options.passes and model.suffix == ".json":
            yield from check_rewrites(options.tool, model, job.startup, inputs[1:3])


def print_row(name: str, counts: Counter[str]) -> None:
    print(f"{name:20}", *(f"{counts[column]:{len(column)}}" for column in COLUMNS), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="all networks if there are none")
    parser.add_argument("--runs", type=int, default=4, help="sizes for each network (default: 4)")
    parser.add_argument("--passes", action="store_true", help="also train the rewritten programs")
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("-v", "--verbose", action="store_true", help="also print what is not wrong")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)

    total: Counter[str] = Counter()
    print(f"{'program':20}", *COLUMNS)
    for name in options.names or NETWORKS:
        findings = list(apart(lambda name=name: check(options, name)))  # type: ignore[misc]
        for column, line in findings:
            if line and (options.verbose or column in ("wrong", "differences")):
                print(f"  {column}: {line}")
        counts = Counter(column for column, _ in findings)
        print_row(name, counts)
        total += counts
    print_row("all", total)
    closed = total["closed"] / total["values"]
    print(f"{closed:.2%} closed")
    return bool(total["wrong"] or total["differences"] or closed < LEAST_CLOSED)


if __name__ == "__main__":
    sys.exit(main())
