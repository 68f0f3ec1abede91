"""Talk to the program that probe.c builds, and compare its evaluator with a real run."""

import json
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Record = Mapping[str, Any]

# Runtimes approximate erf, tanh and the like, and round float16 between ops.
TOLERANCES = {"float32": 1e-5, "float16": 2e-3}


class Probe:
    def __init__(self, build: Path, model: Path, facts: Iterable[str] = ()) -> None:
        self.process = subprocess.Popen(
            [str(build / "tools" / "probe"), str(model), *facts],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.about = self.ask(None)

    def ask(self, question: Record | None) -> Any:
        assert self.process.stdin and self.process.stdout
        if question:
            print(json.dumps(question), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def arguments_from(self, program: str, arrays: Mapping[str, NDArray[Any]]) -> list[int]:
        return [
            arrays[p["value"]].shape[p["axis"]]
            if p["element"] < 0
            else int(arrays[p["value"]].flat[p["element"]])
            for p in self.about[program]
        ]


def ops_with_formulas(build: Path, dialect: str) -> set[str]:
    command = [str(build / "tools" / "probe"), "--formulas", dialect]
    return set(subprocess.check_output(command, text=True).split())


def complete_ops(build: Path) -> dict[str, bool]:
    """The ONNX ops that claim to be complete, and whether they do for empty tensors too."""
    lines = subprocess.check_output([str(build / "tools" / "probe"), "--complete"], text=True)
    return {op: flag == "1" for op, flag in map(str.split, lines.splitlines())}


def first_difference(
    name: str, result: NDArray[Any], values: NDArray[Any], slack: NDArray[Any]
) -> str | None:
    """Between a runtime's result and the evaluator's."""
    tolerance = TOLERANCES.get(result.dtype.name, 0)
    found = result.ravel().astype(np.float64)
    if found.size != values.size:
        return f"{name} has {found.size} elements, and the evaluator has {values.size}"
    with np.errstate(invalid="ignore"):
        agrees = (found == values) | (np.isnan(found) & np.isnan(values)) | np.isinf(slack)
        agrees |= abs(found - values) <= slack + tolerance * (1 + abs(values))
    if agrees.all():
        return None
    at = int(np.argmin(agrees))
    return f"element {at} of {name} is {found[at]}, and the evaluator has {values[at]}"
