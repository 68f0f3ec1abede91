"""Check the shapes of JAX programs against real runs. Exits 1 on a wrong or an open shape.

With its calls inlined, every value of a program's `main` is compared. As exported, its outputs
are. With --drop-noops, the example pass must keep its results; that needs the package installed.
"""

import argparse
import os
import re
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.interpreters.mlir import ir, make_ir_context

from ..reports import Report
from .programs import PROGRAMS
from .random_programs import random_program
from .runs import Array, Program, copy_of, exposed, main_of, run, run_passes

SIZES = ({"b": 3, "s": 7, "h": 11, "w": 9}, {"b": 2, "s": 4, "h": 8, "w": 14})
ONES = {"b": 1, "s": 1, "h": 1, "w": 1}
QUICK_COMPILES = "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false"
REMOVABLE = ('"stablehlo.dynamic_broadcast_in_dim"', '"stablehlo.dynamic_reshape"')
EXPORT_LIMIT_S = 60  # JAX's own reasoning about sizes can take exponential time.


class TooSlow(BaseException):
    """Not an Exception, which a random program takes for the refusal of one step."""


def _give_up(*_: object) -> None:
    raise TooSlow(f"JAX has not exported it after {EXPORT_LIMIT_S} s")


def _generic(module: Any) -> str:
    return str(module.operation.get_asm(print_generic_op_form=True))


def _fault(
    tool: Path, module: Any, runs: list[tuple[list[Array], list[Array]]], counts: Counter[str]
) -> str | None:
    text = _generic(module)
    returned = re.search(r'sym_name = "main".*?^    "func.return"\((.*?)\)', text, re.S | re.M)
    names = returned[1].split(", ") if returned else []
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(text)
        file.flush()
        report = Report.infer(tool.resolve(), Path(file.name))
    for arguments, results in runs:
        values = dict(zip([*report.inputs, *names], [*arguments, *results], strict=True))
        counts["values"] += len(names)
        if fault := report.fault(values):
            return fault
    return next(
        (f"{name} is not closed" for name in names if not report.is_closed(name, report.inputs)),
        None,
    )


def _removable(module: Any) -> int:
    return sum(map(_generic(module).count, REMOVABLE))


def _fault_of_pass(
    module: Any, runs: list[tuple[list[Array], list[Array]]], counts: Counter[str]
) -> str | None:
    from examples.drop_noops import drop_noops

    dropped, canonical = copy_of(module), run_passes(copy_of(module), "canonicalize")
    counts["dynamic ops"] += _removable(module)
    counts["removed"] += drop_noops(dropped)
    counts["removed by canonicalize"] += _removable(module) - _removable(canonical)
    counts["removed after canonicalize"] += drop_noops(canonical)
    for arguments, results in runs[:1] if _removable(dropped) < _removable(module) else []:
        again = run(dropped, arguments)
        if not all(
            np.allclose(a, b, 1e-4, 1e-5, equal_nan=True) and a.shape == b.shape
            for a, b in zip(again, results, strict=True)
        ):
            return "the example pass changes its results"
    return None


def _check(options: argparse.Namespace, program: Program, counts: Counter[str]) -> str | None:
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(EXPORT_LIMIT_S)
    try:
        module = program.export()
    except (Exception, TooSlow) as error:  # JAX's refusals have no closer common base.
        counts["programs that JAX cannot export"] += 1
        print(f"left out: {str(error).splitlines()[0]}", flush=True)
        return None
    finally:
        signal.alarm(0)
    inlined, count = exposed(module), len(main_of(module).type.results)
    runs = []
    for sizes in SIZES if program.constraints else (*SIZES, ONES)[:: options.stride]:
        arguments = program.arguments(sizes)
        try:
            runs.append((arguments, run(inlined, arguments)))
        except (jax.errors.JaxRuntimeError, ValueError) as error:
            print(f"not run at {sizes}: {str(error).splitlines()[0][:200]}", flush=True)
            counts["runs that XLA refuses"] += 1
    if not runs:
        return None
    counts["programs"] += 1
    counts["runs"] += len(runs)
    outputs = [(arguments, results[-count:]) for arguments, results in runs]
    return (
        _fault(options.tool, inlined, runs, counts)
        or _fault(options.tool, module, outputs, Counter())
        or (_fault_of_pass(module, outputs, counts) if options.drop_noops else None)
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.stablehlo", description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("--only", default="", help="a pattern for the named programs; '^$' is none")
    parser.add_argument("--count", type=int, default=0, help="how many random programs to add")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stride", type=int, default=1, help="2 leaves out one of the three sizes")
    parser.add_argument("--drop-noops", action="store_true")
    options = parser.parse_args()
    os.environ["XLA_FLAGS"] = QUICK_COMPILES
    programs = {
        name: program for name, program in PROGRAMS.items() if re.search(options.only, name)
    }
    seeds = (f"{options.seed}-{index}" for index in range(options.count))
    largest = {name: max(sizes[name] for sizes in SIZES) for name in ONES}
    programs |= {seed: random_program(seed, largest) for seed in seeds}

    counts: Counter[str] = Counter(faults=0)
    for name, program in programs.items():
        with make_ir_context(), ir.Location.unknown():
            fault = _check(options, program, counts)
        jax.clear_caches()
        if fault:
            counts["faults"] += 1
            print(f"WRONG {name}: {fault}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    return 1 if counts["faults"] or not counts["runs"] else 0


if __name__ == "__main__":
    sys.exit(main())
