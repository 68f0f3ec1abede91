"""Build each operator with Paddle, and hold dimex's answer against Paddle's types and runs."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import paddle

from tools.paddle import layer_cases, tensor_cases
from tools.paddle.operands import Case, Input
from tools.paddle.runs import Arrays, Crash, apart, named_values, remove_fetches, run
from tools.reports import NeverRuns, Report

CASES = tensor_cases.CASES + layer_cases.CASES

# Paddle's Python has no way to build these, or the last two none without a GPU.
UNBUILDABLE = re.compile(
    r"shape_broadcast|double_grad|reshape2|squeeze2|_xshape|contiguous_range|flash_attn|\.rms_norm"
)

DYNAMIC_AXES: list[tuple[int, ...]] = [(0, 1, 2, 3, 4), (0, 2, 3, 4), (0, 1, 2), (0,)]


@dataclass
class Outcome:
    built: set[str] = field(default_factory=set)
    ran: set[str] = field(default_factory=set)
    wrong: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def build(case: Case, dynamic: Container[int]) -> tuple[Any, Arrays]:
    feed: Arrays = {}

    def declare(argument: object) -> object:
        if isinstance(argument, list):
            return [declare(item) for item in argument]
        if not isinstance(argument, Input):
            return argument
        name, array = f"input{len(feed)}", argument.array
        feed[name] = array
        axes = () if argument.is_fixed else dynamic
        dims = [-1 if axis in axes else size for axis, size in enumerate(array.shape)]
        return paddle.static.data(name, dims, array.dtype.name)

    program = paddle.static.Program()
    with paddle.static.program_guard(program):
        case.build(*map(declare, case.arguments))
    return program, feed


def type_faults(report: Report, values: dict[str, Any]) -> Iterator[str]:
    """Where dimex contradicts a type that Paddle declares."""
    for name, value in values.items():
        dtype, dims = report.values[name].get("dtype"), report.values[name].get("shape")
        if dtype not in (None, value.dtype.name.lower()):
            yield f"{name} is declared {value.dtype.name.lower()}, not {dtype}"
        elif dims is not None and (
            len(dims) != len(value.shape)
            or any(
                isinstance(own, int) and declared not in (-1, own)
                for own, declared in zip(dims, value.shape, strict=True)
            )
        ):
            yield f"{name} is declared {list(value.shape)}, not {dims}"


def check_program(tool: Path, program: Any, feed: Arrays, outcome: Outcome) -> None:
    """A run overrules the declared types, some of which are wrong."""
    values = named_values(program)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "program.json"
        paddle.core.serialize_pir_program(program, str(path))
        report = Report.infer(tool, path)
    op_types = {op.name() for op in program.global_block().ops}
    outcome.built |= op_types
    outcome.notes += [f"{name} is open" for name in values if not report.is_closed(name, feed)]
    faults = list(type_faults(report, values))
    try:
        with paddle.static.scope_guard(paddle.static.Scope()):
            results = run(paddle.static.Executor(), program, feed, remove_fetches(program, values))
    except (RuntimeError, ValueError, NotImplementedError, OSError) as error:
        outcome.notes.append(f"does not run: {' '.join(str(error).split())[-200:]}")
        outcome.wrong += faults
        return
    outcome.ran |= op_types
    outcome.notes += faults
    outcome.wrong += filter(None, [report.broken_guard(feed | results)])
    outcome.wrong += report.wrong_values(feed | results)


def check_case(tool: Path, index: int) -> Outcome:
    """With static dims, and with as many dynamic ones as Paddle accepts."""
    outcome = Outcome()
    for choices, complaints in (([()], outcome.wrong), (DYNAMIC_AXES, outcome.notes)):
        for axes in choices:
            try:
                program, feed = build(CASES[index], axes)
                break
            except (RuntimeError, ValueError, TypeError) as error:
                refusal = " ".join(str(error).split())[:200]
        else:
            complaints.append(f"Paddle refuses it: {refusal}")
            break
        try:
            check_program(tool, program, feed, outcome)
        except NeverRuns as error:
            outcome.wrong.append(str(error))
    return outcome


def check_apart(tool: Path, index: int) -> Outcome:
    try:
        [outcome] = apart(lambda: [check_case(tool, index)])
    except Crash as crash:
        return Outcome(wrong=[str(crash)])
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("-v", "--verbose", action="store_true", help="also print what is not wrong")
    parser.add_argument("labels", nargs="*", help="all cases if there are none")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth case")
    options = parser.parse_args()
    paddle.enable_static()

    total = Outcome()
    for index, case in enumerate(CASES):
        if index % options.every or (options.labels and case.label not in options.labels):
            continue
        outcome = check_apart(options.tool, index)
        total.built |= outcome.built
        total.ran |= outcome.ran
        total.wrong += outcome.wrong
        for line in dict.fromkeys(outcome.wrong):
            print(f"wrong  {case.label}: {line}", flush=True)
        for line in dict.fromkeys(outcome.notes if options.verbose else []):
            print(f"note   {case.label}: {line}", flush=True)

    listing = subprocess.check_output([options.tool, "ops"], text=True).split()
    names = {name for name in listing if name.startswith("pd_op.") and not UNBUILDABLE.search(name)}
    missed = set() if options.labels or options.every > 1 else names - total.built
    print(f"{len(names & total.built)} of {len(names)} names built, {len(names & total.ran)} run")
    print("not run:", *sorted(names & total.built - total.ran))
    print("not exercised:", *sorted(missed))
    print(f"{len(total.wrong)} wrong")
    return bool(total.wrong or missed)


if __name__ == "__main__":
    sys.exit(main())
