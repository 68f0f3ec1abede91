"""Build each operator with Paddle, and hold dimex's answer against Paddle's types and runs."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from tools.paddle import (
    fused_cases,
    layer_cases,
    onednn_cases,
    sparse_cases,
    special_cases,
    tensor_cases,
)
from tools.paddle.any_op import append_op
from tools.paddle.catalog import rules
from tools.paddle.operands import Case, Input, given
from tools.paddle.runs import (
    Arrays,
    Crash,
    Unsupported,
    apart,
    last_words,
    named_values,
    remove_fetches,
)
from tools.reports import NeverRuns, Report, Symbols

CASES = tensor_cases.CASES + layer_cases.CASES
ALL_CASES = (
    CASES + special_cases.CASES + fused_cases.CASES + sparse_cases.CASES + onednn_cases.CASES
)

# Neither Paddle's Python nor a rewrite pattern builds these here, so only unit tests cover them.
UNBUILDABLE = re.compile(
    "|".join(
        [
            r"_grad|shape_broadcast|reshape2|squeeze2|_xshape|contiguous_range",
            r"flash_attn($|_unpadded|_v3_varlen|_varlen)|\.memory_efficient|\.rms_norm",
            r"barrier|comm_init_all|partial_send|copy_to|select_input|add_n_$|rnn_$",
            r"conv2d_transpose_bias",  # It has no case yet.
            r"sparse_weight_embedding|_sr_?$|selected_rows|onednn_op\.(expand|fusion_lstm)",
            r"\.(acos|addmm|conv3d_impl|coo_to_csr|csr_to_coo|fused_att|ma\w*mul|mv|sync)\w*_sp_?$",
        ]
    )
)

# check_gradients.py has the cases for these families.
TRAINING = ("gradients", "optimizers", "stacks", "tensor arrays")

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
        value = paddle.static.data(name, dims, argument.dtype or array.dtype.name)
        for level, starts in enumerate(argument.lod):
            table = declare(given(starts, "int32"))
            attributes = {"target_lod": starts, "append": level > 0}  # Paddle wants it both ways.
            [value] = append_op("pd_op.lod_reset", attributes, value, table)
        return value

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


def range_faults(report: Report, arrays: Arrays) -> Iterator[str]:
    """Where a size that depends on contents is outside the range that dimex gives it."""
    symbols = Symbols(report.symbols, arrays)
    for name, symbol in report.symbols.items():
        for bound, relation in (("min", ">="), ("max", "<=")):
            claim = f"{name} {relation} {symbol.get(bound)}"
            if symbol.get(bound) is not None and symbols.contradicts(claim, True):
                yield f"{claim} is false"


def run(program: Any, feed: Arrays, values: dict[str, Any]) -> Arrays:
    """Leaves out the results to which their kernel gave no memory. Packed sequences can only be
    fetched as tensors."""
    copies = {name: array.copy() for name, array in feed.items()}
    tensors = paddle.static.Executor().run(program, copies, [*values.values()], return_numpy=False)
    return {
        name: np.array(tensor)
        for name, tensor in zip(values, tensors, strict=True)
        if tensor._is_initialized() or (tensor.shape() != [0] and 0 in tensor.shape())
    }


def infer(tool: Path, program: Any, edit: Callable[[str], str] = str) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "program.json"
        paddle.core.serialize_pir_program(program, str(path))
        path.write_text(edit(path.read_text()))
        return Report.infer(tool, path)


def compared_values(program: Any, case: Case | None) -> dict[str, Any]:
    ignored = [
        value
        for op in program.global_block().ops
        if case and op.name() in (case.label, f"pd_op.{case.label}")
        for result in map(op.result, case.ignored)
        for value in (result.first_use().owner().results() if result.is_combine() else [result])
    ]
    values = named_values(program).items()
    return {name: value for name, value in values if not any(map(value.is_same, ignored))}


def check_declared(tool: Path, program: Any, outcome: Outcome, case: Case) -> None:
    outcome.built |= {op.name() for op in program.global_block().ops}
    outcome.wrong += type_faults(infer(tool, program), compared_values(program, case))


def check_eagerly(tool: Path, program: Any, feed: Arrays, outcome: Outcome, case: Case) -> None:
    """Only the last value is compared. No operand may be a list."""
    report, name = infer(tool, program, case.edit), [*named_values(program)][-1]
    with paddle.base.dygraph.guard():
        tensors = map(paddle.to_tensor, feed.values())
        result: Any = case.build(
            *(next(tensors) if isinstance(a, Input) else a for a in case.arguments)
        )
        outcome.wrong += report.wrong_values(feed | {name: result.numpy()})
    op_types = {case.edit(op.name()) for op in program.global_block().ops}
    outcome.built |= op_types
    outcome.ran |= op_types


def check_program(
    tool: Path, program: Any, feed: Arrays, outcome: Outcome, case: Case | None = None
) -> bool:
    """Returns whether it runs. A run overrules the declared types, some of which are wrong."""
    values = compared_values(program, case)
    report = infer(tool, program)
    op_types = {op.name() for op in program.global_block().ops}
    outcome.built |= op_types
    outcome.notes += [f"{name} is open" for name in values if not report.is_closed(name, feed)]
    faults = list(type_faults(report, values))
    try:
        arrays = feed | run(program, feed, remove_fetches(program, values))
    except (RuntimeError, ValueError, NotImplementedError, OSError) as error:
        outcome.notes.append(f"does not run: {last_words(error)}")
        outcome.wrong += faults
        return False
    outcome.ran |= op_types
    outcome.notes += faults
    outcome.wrong += filter(None, [report.broken_guard(arrays)])
    outcome.wrong += [*report.wrong_values(arrays), *range_faults(report, arrays)]
    return True


def check_case(tool: Path, case: Case) -> Outcome:
    """With static dims, and with as many dynamic ones as Paddle accepts."""
    outcome = Outcome()
    for choices, complaints in (([()], outcome.wrong), (DYNAMIC_AXES, outcome.notes)):
        for axes in choices:
            try:
                program, feed = build(case, axes)
                break
            except (RuntimeError, ValueError, TypeError, IndexError) as error:
                refusal = " ".join(str(error).split())[:200]
        else:
            complaints.append(f"Paddle refuses it: {refusal}")
            break
        try:
            with paddle.static.scope_guard(paddle.static.Scope()):
                if case.runs == "never":
                    check_declared(tool, program, outcome, case)
                elif case.runs == "eagerly":
                    check_eagerly(tool, program, feed, outcome, case)
                elif (
                    not check_program(tool, program, feed, outcome, case) and case.runs != "perhaps"
                ):
                    complaints.append(outcome.notes[-1])
        except NeverRuns as error:
            outcome.wrong.append(str(error))
    return outcome


def check_apart(tool: Path, case: Case) -> Outcome:
    try:
        [outcome] = apart(lambda: [check_case(tool, case)])
    except Crash as crash:
        if isinstance(crash, Unsupported) and case.runs != "never":
            return check_apart(tool, replace(case, runs="never"))
        return Outcome(wrong=[str(crash)])
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("-v", "--verbose", action="store_true", help="also print what is not wrong")
    parser.add_argument("labels", nargs="*", help="patterns; all cases if there are none")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth case")
    options = parser.parse_args()
    paddle.enable_static()

    families = rules(options.tool)
    total = Outcome()
    for index, case in enumerate(ALL_CASES + onednn_cases.placed(ALL_CASES, families)):
        if index % options.every or (
            options.labels and not any(fnmatch(case.label, label) for label in options.labels)
        ):
            continue
        outcome = check_apart(options.tool, case)
        total.built |= outcome.built
        total.ran |= outcome.ran
        total.wrong += outcome.wrong
        for line in dict.fromkeys(outcome.wrong):
            print(f"wrong  {case.label}: {line}", flush=True)
        for line in dict.fromkeys(outcome.notes if options.verbose else []):
            print(f"note   {case.label}: {line}", flush=True)

    forward = {name for name, family in families.items() if family not in TRAINING}
    names = {name for name in forward if not UNBUILDABLE.search(name)}
    missed = set() if options.labels or options.every > 1 else names - total.built
    if options.verbose:
        print("cannot be built:", *sorted(filter(UNBUILDABLE.search, forward)))
    print(f"{len(names & total.built)} of {len(names)} names built, {len(names & total.ran)} run")
    print("not run:", *sorted(names & total.built - total.ran))
    print("not exercised:", *sorted(missed))
    print(f"{len(total.wrong)} wrong")
    return bool(total.wrong or missed)


if __name__ == "__main__":
    sys.exit(main())
