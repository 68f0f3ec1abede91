"""Hold the report of `dimex infer --json` against what a real run of the model computed."""

import json
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

from numpy.typing import NDArray

Run = Mapping[str, NDArray[Any]]
"""Values by name. One that a runtime stopped early lacks some."""

Expression = int | str

TIMEOUT_S = 60


class NeverRuns(Exception):
    """dimex says that no input runs the model."""


class _NotComputed(Exception):
    """The run lacks the value that a symbol is read from."""


def _broadcast(*sizes: int) -> int:
    others = set(sizes) - {1}
    if len(others) > 1 or min(sizes) < 0:
        raise ArithmeticError(f"{sizes} do not broadcast")
    return others.pop() if others else 1


FUNCTIONS = {"__builtins__": {}, "min": min, "max": max, "broadcast": _broadcast}


@lru_cache(maxsize=4096)
def _compiled(expression: Expression) -> CodeType:
    return compile(str(expression), "<report>", "eval")


class Symbols(dict[str, int]):
    """Reads each symbol from the run when an expression first needs it."""

    def __init__(self, origins: Mapping[str, Any], run: Run) -> None:
        super().__init__()
        self._origins = origins
        self._run = run

    def __missing__(self, name: str) -> int:
        origin = self._origins[name]
        if "equals" in origin:
            self[name] = self.evaluate(origin["equals"])
        elif origin["value"] not in self._run:
            raise _NotComputed(name)
        elif "axis" in origin:
            self[name] = self._run[origin["value"]].shape[origin["axis"]]
        else:
            self[name] = int(self._run[origin["value"]].flat[origin["element"]])
        return self[name]

    def evaluate(self, expression: Expression) -> int:
        return int(eval(_compiled(expression), FUNCTIONS, self))

    def contradicts(self, claim: Expression | None, actual: int) -> bool:
        try:
            return claim is not None and self.evaluate(claim) != actual
        except _NotComputed:
            return False
        except (ArithmeticError, IndexError):
            return True

    def contradicts_any(self, claims: list[Expression | None] | None, actual: list[int]) -> bool:
        return claims is not None and (
            len(claims) != len(actual) or any(map(self.contradicts, claims, actual))
        )


class Report:
    """Its expressions are run as Python, so it must come from a dimex that you trust."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self.symbols: Mapping[str, Any] = document["symbols"]
        self.guards: list[Any] = document["guards"]
        self.contract: list[Any] = document.get("contract", [])
        self.inputs: list[str] = document.get("inputs", [])
        self.values: Mapping[str, Any] = document["values"]
        self.is_exact: bool = document.get("exact", False)
        self.contents: list[Any] = document.get("contents", [])

    @classmethod
    def infer(cls, tool: Path, model: Path, facts: Iterable[str] = ()) -> "Report":
        command = [str(tool), "infer", str(model), "--json"]
        for fact in facts:
            command += ["--assume", fact]
        done = subprocess.run(
            command, capture_output=True, text=True, check=False, timeout=TIMEOUT_S
        )
        if done.returncode == 1:
            raise NeverRuns(done.stderr.strip())
        done.check_returncode()
        return cls(json.loads(done.stdout))

    def broken_guard(self, run: Run) -> str | None:
        """The first guard that is false for the run."""
        symbols = Symbols(self.symbols, run)
        for guard in self.guards:
            if symbols.contradicts(guard["holds"], True):
                return f"guard {guard['holds']} of {guard.get('op')} is false"
        return None

    def breaks_contents(self, run: Run) -> bool:
        """Whether an input has an element outside the limits that are listed for it."""
        symbols = Symbols(self.symbols, run)
        return any(
            symbols.contradicts(f"({limit['min']}) <= {element} <= ({limit['max']})", True)
            for limit in self.contents
            for element in set(run[limit["value"]].flat)
        )

    def admits(self, inputs: Run) -> bool:
        """Whether inputs meet the guards, and have the shapes that those leave them."""
        return self.fault(inputs) is None

    def wrong_values(self, run: Run) -> Iterator[str]:
        symbols = Symbols(self.symbols, run)
        for name, array in run.items():
            value = self.values[name]
            dtype = "string" if array.dtype == object else array.dtype.name
            if value.get("dtype") not in (None, dtype):
                yield f"{name} is {dtype}, not {value['dtype']}"
            elif symbols.contradicts_any(value.get("shape"), list(array.shape)):
                yield f"{name} has shape {list(array.shape)}, not {value['shape']}"
            elif "data" in value and symbols.contradicts_any(value["data"], array.ravel().tolist()):
                yield f"{name} holds {array.ravel().tolist()}, not {value['data']}"

    def fault(self, run: Run) -> str | None:
        """The first thing that the report says and the run belies."""
        return self.broken_guard(run) or next(self.wrong_values(run), None)

    def is_closed(self, name: str, inputs: Iterable[str]) -> bool:
        """Whether the value's dtype and shape follow from these inputs alone."""
        value = self.values[name]
        if not value.get("dtype") or value.get("shape") is None:
            return False
        return {source for dim in value["shape"] for source in self._sources(dim)} <= set(inputs)

    def _sources(self, expression: Expression) -> Iterator[str]:
        for name in _compiled(expression).co_names:
            origin = self.symbols.get(name, {})
            if "equals" in origin:
                yield from self._sources(origin["equals"])
            elif origin:
                yield origin["value"]
