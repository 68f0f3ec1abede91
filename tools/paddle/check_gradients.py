"""Differentiate each case of check_ops.py, and hold dimex's answer against Paddle's runs.

Each program runs again with its gradients in place. The optimizers have cases of their own.
"""

import argparse
import contextlib
import logging
import re
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

import paddle
from paddle.autograd import ir_backward

from tools.paddle import training_cases
from tools.paddle.check_ops import ALL_CASES, DYNAMIC_AXES, build, run
from tools.paddle.loaders import read_program
from tools.paddle.operands import Case
from tools.paddle.runs import Arrays, Crash, Refusal, apart, last_words, named_values
from tools.reports import NeverRuns, Report

HIGHEST_ORDER = 3
GRADIENT = re.compile(r"_grad(_|_sr|_sp)?$")

Finding = tuple[str, str]
"""An op that has "run", or a line that is "wrong" or a "note"."""


def _differentiable(values: object) -> list[Any]:
    return [
        value
        for value in paddle.utils.flatten(values)
        if isinstance(value, paddle.pir.Value)
        and value.initialized()
        and value.is_dense_tensor_type()
        and value.dtype.name.startswith(("FLOAT", "COMPLEX"))
    ]


def differentiated(case: Case, order: int) -> Case:
    """The gradients that come in are operands for the next order too."""

    def build_gradients(*operands: object) -> None:
        inputs = _differentiable(operands)
        for value in inputs:
            value.stop_gradient = False
        outputs = _differentiable(case.build(*operands))
        for _ in range(order):
            outputs = [value for value in outputs if not value.stop_gradient]
            seeds = [paddle.ones_like(value) for value in outputs]
            for seed in seeds:
                seed.stop_gradient = False
            outputs = _differentiable(ir_backward.grad(outputs, inputs, seeds, allow_unused=True))
            inputs += seeds

    return Case(build_gradients, case.arguments, case.label)


def check_run(tool: Path, model: Path, feed: Arrays) -> Iterator[Finding]:
    program = read_program(model)
    values = named_values(program)
    try:
        with paddle.static.scope_guard(paddle.static.Scope()):
            results = feed | run(program, feed, values)
    except Refusal as error:
        yield "note", f"does not run: {last_words(error)}"
        return
    yield from (("run", op.name()) for op in program.global_block().ops)
    try:
        report = Report.infer(tool, model)
    except NeverRuns as error:
        yield "wrong", last_words(error)
        return
    faults = [report.broken_guard(results), *report.wrong_values(results)]
    yield from (("wrong", fault) for fault in faults if fault)
    for name in values.keys() & results.keys():
        if not report.is_closed(name, feed):
            yield "note", f"{name} of {values[name].get_defining_op().name()} is open"


def check_in_place(
    tool: Path, model: Path, feed: Arrays, known: Container[str]
) -> Iterator[Finding]:
    """Paddle's executor makes these forms, but its Python cannot."""
    text = model.read_text()
    renamed = re.sub(
        r'"1\.(\w+_grad)"',
        lambda op: f'"1.{op[1]}_"' if f"pd_op.{op[1]}_" in known else op[0],
        text,
    )
    if renamed != text:
        model.with_stem("in_place").write_text(renamed)
        yield from check_run(tool, model.with_stem("in_place"), feed)


def is_optimizer(case: Case) -> bool:
    return any(case is optimizer for optimizer in training_cases.OPTIMIZERS)


def check_orders(tool: Path, case: Case, known: Container[str]) -> Iterator[Finding]:
    """Up to the first order that Paddle refuses, or that has no new gradient."""
    seen: set[str] = set()
    for order in [0] if is_optimizer(case) else range(1, HIGHEST_ORDER + 1):
        for axes in [*DYNAMIC_AXES, ()]:
            with contextlib.suppress(Refusal):
                program, feed = build(differentiated(case, order) if order else case, axes)
                break
        else:
            yield ("note" if order else "wrong"), f"Paddle does not build order {order}"
            return
        types = {op.name() for op in program.global_block().ops}
        if "cf.stack_create" in types or (order and not any(map(GRADIENT.search, types - seen))):
            return
        seen |= types
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder) / "program.json"
            paddle.core.serialize_pir_program(program, str(model))
            yield from check_run(tool, model, feed)
            yield from check_in_place(tool, model, feed, known)


def findings_of(tool: Path, case: Case, known: Container[str]) -> Iterator[Finding]:
    try:
        yield from apart(lambda: check_orders(tool, case, known))
    except Crash as crash:
        yield "note", str(crash)


def names_by_family(tool: Path) -> tuple[set[str], set[str]]:
    """The gradients and the optimizers that have a rule."""
    listing = subprocess.check_output([tool, "ops"], text=True)
    families = dict(line.split(maxsplit=1) for line in listing.splitlines() if "pd_op." in line)
    optimizers = {name for name, family in families.items() if family == "paddle optimizers"}
    return set(filter(GRADIENT.search, families.keys() - optimizers)), optimizers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("-v", "--verbose", action="store_true", help="also print what is not wrong")
    parser.add_argument("labels", nargs="*", help="all cases if there are none")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth case")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    paddle.enable_static()

    gradients, optimizers = names_by_family(options.tool)
    cases = [c for c in ALL_CASES if c.runs in ("in a program", "perhaps") and c.label[-1] != "_"]
    total: defaultdict[str, set[str]] = defaultdict(set)
    for case in [*cases, *training_cases.CASES, *training_cases.OPTIMIZERS][:: options.every]:
        if options.labels and case.label not in options.labels:
            continue
        for kind, text in dict.fromkeys(findings_of(options.tool, case, gradients)):
            total[kind].add(text if kind == "run" else f"{case.label}: {text}")
            if kind == "wrong" or (kind == "note" and options.verbose):
                print(f"{kind:7}{case.label}: {text}", flush=True)

    for family, names in (("gradients", gradients), ("optimizers", optimizers)):
        print(f"{len(names & total['run'])} of {len(names)} {family} run")
        if options.verbose:
            print("not run:", *sorted(names - total["run"]))
    print(f"{len(total['wrong'])} wrong")
    return bool(total["wrong"] or not total["run"] & gradients)


if __name__ == "__main__":
    sys.exit(main())
