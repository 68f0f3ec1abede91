"""Score and time Paddle's own symbolic shape analysis beside dimex.

The programs are those of tools/paddle/programs.py. Paddle tells only the first result of each op,
so both are scored on those."""

import gzip
import json
import os
import re
import time
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

# Paddle reads it when it is imported, and without it adds no pass.
os.environ.update(FLAGS_pir_apply_shape_optimization_pass="1")

import paddle

from bench.measure import parser_for, time_dimex
from tools.paddle.runs import named_values
from tools.reports import Report

REPEATS = 10
INFIX = {"Add": " + ", "Mul": " * "}
TRUNCATING_DIV = "(lambda a, b: a // b if a * b >= 0 else -(-a // b))"


def as_python(text: str) -> list[str]:
    """Paddle's `S0, Div(Add(S1, 1), 2)` as a list of Python expressions."""
    calls: list[tuple[str, list[str]]] = [("", [])]
    for token in re.findall(r"-?\w*\(|-?\w+|\)", text):
        if token.endswith("("):
            calls.append((token[:-1], []))
        elif token == ")":
            name, parts = calls.pop()
            sign, name = "-" * name.startswith("-"), name.lstrip("-")
            function = "" if name in INFIX else TRUNCATING_DIV if name == "Div" else name.lower()
            calls[-1][1].append(f"{sign}{function}({INFIX.get(name, ', ').join(parts)})")
        else:
            calls[-1][1].append(token)
    return calls[0][1]


def dims_of(op: Any) -> list[str] | None:
    found = re.match(r"shape\[(.*?)\], data", op.attrs().get("sym_shape_str", ""))
    return as_python(found[1]) if found else None


def analyse(model: Path) -> tuple[Any, float]:
    """The annotated program, and the best time of the pass alone."""
    best = float("inf")
    for _ in range(REPEATS):
        program = paddle.static.Program()
        paddle.core.deserialize_pir_program(str(model), program)
        passes = paddle.pir.PassManager()
        paddle.base.libpaddle.pir.infer_symbolic_shape_pass(passes, program)
        start = time.perf_counter()
        passes.run(program)
        best = min(best, time.perf_counter() - start)
    return program, best


def report_of(program: Any) -> Report:
    """A symbol is read from the first dim that it is by itself."""
    ops = {op.attrs()["name"]: op for op in program.global_block().ops if op.name() == "pd_op.data"}
    ops |= {k: v.get_defining_op() for k, v in named_values(program).items() if v.index() == 0}
    values = {
        name: {"dtype": op.result(0).dtype.name.lower(), "shape": dims_of(op)}
        for name, op in ops.items()
    }
    symbols: dict[str, Any] = {}
    for name, value in values.items():
        for axis, dim in enumerate(value["shape"] or []):
            if re.fullmatch(r"S\d+", dim):
                symbols.setdefault(dim, {"value": name, "axis": axis})
    for value in values.values():
        for symbol in re.findall(r"S\d+", str(value["shape"])):
            symbols.setdefault(symbol, {"value": "(nowhere)", "axis": 0})
    return Report({"symbols": symbols, "guards": [], "values": values})


def score(report: Report, truth: dict[str, Any], names: list[str]) -> Counter[str]:
    wrong = set()
    for run in truth["runs"]:
        arrays = {}
        for name, shape in (run["inputs"] | {name: run["shapes"][name] for name in names}).items():
            dtype = truth["dtypes"].get(name) or report.values[name]["dtype"]
            elements = np.array(run["data"].get(name, 0), dtype)
            arrays[name] = (
                elements.reshape(shape) if name in run["data"] else np.broadcast_to(elements, shape)
            )
        wrong |= {fault.split()[0] for fault in report.wrong_values(arrays)}
    closed = [name for name in names if report.is_closed(name, truth["runs"][0]["inputs"])]
    return Counter(values=len(names), wrong=len(wrong), closed=len(set(closed) - wrong))


def columns(counts: Counter[str], seconds: float) -> str:
    return f"{counts['wrong']:8}{counts['closed'] / counts['values']:8.1%}{seconds * 1e3:9.2f}"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("programs", type=Path, help="a folder that programs.py has filled")
    options = parser.parse_args()
    paddle.enable_static()

    print(f"{'':27}{'dimex':>25}{'Paddle ' + paddle.__version__:>25}")
    print(f"{'program':20}{'values':>7}" + f"{'wrong':>8}{'closed':>8}{'ms':>9}" * 2)
    ratios = []
    for path in sorted(options.programs.glob("*.truth.json.gz")):
        model = path.with_name(path.name.replace(".truth.json.gz", ".json"))
        truth = json.loads(gzip.decompress(path.read_bytes()))
        program, seconds = analyse(model)
        theirs = report_of(program)
        names = [name for name in truth["dtypes"] if name in theirs.values]
        ours = Report.infer(options.build / "dimex", model)
        own_seconds = time_dimex(options.build, model, REPEATS).seconds
        ratios.append(seconds / own_seconds)
        print(
            f"{model.stem:20}{len(names):7}{columns(score(ours, truth, names), own_seconds)}"
            f"{columns(score(theirs, truth, names), seconds)}",
            flush=True,
        )
    print(f"Paddle takes {geometric_mean(ratios):.1f} times as long (geometric mean)")


if __name__ == "__main__":
    main()
