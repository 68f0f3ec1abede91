"""Whether a written model computes what its source does."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import onnx

from ..random_graphs.runtime import Array, Refusal, Session

Feed = dict[str, Array]
Outputs = dict[str, Any]

# Shapes let onnxruntime fuse more, which changes how it rounds.
RELATIVE_TOLERANCE = 1e-3
ABSOLUTE_TOLERANCE = 1e-4


class Difference(Exception):
    pass


def are_same(a: Any, b: Any) -> bool:
    if isinstance(a, list):
        return isinstance(b, list) and len(a) == len(b) and all(map(are_same, a, b))
    if isinstance(a, dict):
        return isinstance(b, dict) and list(a) == list(b) and all(are_same(a[k], b[k]) for k in a)
    if a is None or b is None:
        return a is b
    a, b = np.asarray(a), np.asarray(b)
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    if a.dtype.kind != "f":
        return np.array_equal(a, b)
    return a.tobytes() == b.tobytes() or np.allclose(
        a, b, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, equal_nan=True
    )


class _Results:
    """What a model gives for each feed, or why it gives nothing."""

    def __init__(self, model: bytes, feeds: list[Feed], optimised: bool) -> None:
        self._feeds = feeds
        self._results: dict[int, Outputs | Refusal] = {}
        self.session: Session | Refusal
        try:
            self.session = Session(model, optimised)
        except Refusal as refusal:
            self.session = Refusal(f"it does not load: {refusal}")

    def __getitem__(self, run: int) -> Outputs | Refusal:
        if isinstance(self.session, Refusal):
            return self.session
        if run not in self._results:
            try:
                self._results[run] = self.session.run(self._feeds[run])
            except Refusal as refusal:
                self._results[run] = refusal
        return self._results[run]


def _mismatch(got: Outputs | Refusal, *allowed: Outputs | Refusal) -> str | None:
    """Each output may be that of any allowed result."""
    if isinstance(got, Refusal):
        return None if any(isinstance(each, Refusal) for each in allowed) else str(got)
    results = [each for each in allowed if not isinstance(each, Refusal)]
    if list(got) != list(results[0]):
        return f"its outputs are {list(got)}"
    for name, value in got.items():
        if not any(are_same(value, each[name]) for each in results):
            with np.printoptions(threshold=8):
                return f"{name} is {value!r}, not {results[0][name]!r}"
    return None


class Source:
    """A model and the inputs to compare on. `announce` is told whose code is about to run."""

    def __init__(self, model: bytes, feeds: list[Feed], announce: Callable[[bool], None]) -> None:
        self.model, self.feeds, self._announce = model, feeds, announce
        self.counts: Counter[str] = Counter()
        announce(False)
        self._optimised = _Results(model, feeds, optimised=True)
        self.runs = [run for run in range(len(feeds)) if self._succeeds(run)]

    @cached_property
    def _plain(self) -> _Results:
        return _Results(self.model, self.feeds, optimised=False)

    def _succeeds(self, run: int) -> bool:
        return not (
            isinstance(self._optimised[run], Refusal) and isinstance(self._plain[run], Refusal)
        )

    def runs_as_written(self, run: int) -> bool:
        """Without the optimiser, which can remove the op that fails."""
        self._announce(False)
        return not isinstance(self._plain[run], Refusal)

    def _is_undefined(self, run: int) -> bool:
        """onnxruntime's Concat skips an empty part, and may leave that much memory unwritten."""
        self._announce(False)
        model = onnx.load_from_string(self.model)
        joins = [node for node in model.graph.node if node.op_type == "Concat"]
        names = {name for node in joins for name in (*node.input, *node.output)}
        names -= {y.name for y in model.graph.output}
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
        values = _Results(model.SerializeToString(), self.feeds, optimised=False)[run]
        return not isinstance(values, Refusal) and any(
            values[node.output[0]].size > sum(values[name].size for name in node.input)
            for node in joins
        )

    def check(self, model: bytes, runs: list[int]) -> None:
        """Raises a Difference unless the model, with default optimisations, gives the same.

        Where the optimiser changes what the source itself gives, each output may be either of the
        two, and then the models must also agree without optimisations."""
        self._announce(True)
        optimised = _Results(model, self.feeds, optimised=True)
        plain: _Results | None = None
        for run in runs:
            self._announce(True)
            got, wanted = optimised[run], self._optimised[run]
            if isinstance(wanted, Refusal) or _mismatch(got, wanted):
                if not self.runs_as_written(run):
                    self.counts["run only when optimised"] += 1
                    continue
                self._announce(True)
                plain = plain or _Results(model, self.feeds, optimised=False)
                fault = _mismatch(got, self._plain[run], wanted) or _mismatch(
                    plain[run], self._plain[run]
                )
                if fault and self._is_undefined(run):
                    self.counts["undefined"] += 1
                    continue
                if fault:
                    shapes = {name: list(x.shape) for name, x in self.feeds[run].items()}
                    raise Difference(f"{fault}, on {shapes}")
                self.counts["changed by the optimiser"] += 1
            self.counts["runs"] += 1
            self.counts["empty"] += any(x.size == 0 for x in self.feeds[run].values())
