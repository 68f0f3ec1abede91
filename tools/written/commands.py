"""Each way to write ONNX, tried on one model."""

import json
import subprocess
from pathlib import Path

import onnx

from ..workers import Desk
from .compare import Difference, Feed, Source

FOLD, MAKE_STATIC = "--pass=fold", "--pass=make-static"

# Those that are meant for Paddle share a command, as starting one takes longer than they do.
PASSES = (
    [FOLD],
    ["--pass=squeeze-to-reshape"],
    ["--pass=inplace", "--pass=remove-xshape", "--pass=explicit-broadcast"],
    ["--pass=group"],
)
REFUSED = 2  # The exit status.
PATIENCE_S = 120
SOURCE = "the source"  # As the name of a step.


def _checker_error(model: bytes, full: bool) -> str | None:
    try:
        onnx.checker.check_model(model, full_check=full)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)
    return None


def nodes_of(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """With those of its subgraphs."""
    inner = (a.g for node in graph.node for a in node.attribute if a.HasField("g"))
    return [*graph.node, *(node for subgraph in inner for node in nodes_of(subgraph))]


def _check_promises(command: list[str], source: bytes, written: bytes) -> None:
    before, after = (onnx.load_from_string(model).graph for model in (source, written))
    if FOLD in command and len(nodes_of(after)) > len(nodes_of(before)):
        raise Difference(f"{len(nodes_of(before))} ops become {len(nodes_of(after))}")
    for x in after.input if MAKE_STATIC in command else ():
        if not all(dim.HasField("dim_value") for dim in x.type.tensor_type.shape.dim):
            raise Difference(f"{x.name} is not static")


class Trial:
    def __init__(self, tool: Path, desk: Desk, model: bytes, feeds: list[Feed]) -> None:
        self._tool, self._desk = tool, desk
        self._command = ""
        self._checked: set[bytes] = set()
        self.path = desk.folder / "source.onnx"
        self.path.write_bytes(model)
        self.source = Source(model, feeds, self._announce)
        self.faults: list[str] = []

    def _announce(self, is_written: bool) -> None:
        self._desk.begin(self._command if is_written else SOURCE, PATIENCE_S)

    def _dimex(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        self._announce(True)
        return subprocess.run(
            [self._tool, *arguments], capture_output=True, text=True, errors="replace", check=False
        )

    def _may_refuse(self, command: list[str], message: str) -> bool:
        if MAKE_STATIC not in command:
            return "--pass=group" in command and "cannot write" in message
        inputs = onnx.load_from_string(self.source.model).graph.input
        are_ranked = all(x.type.tensor_type.HasField("shape") for x in inputs)
        return "cannot become static" in message or ("needs a size" in message and not are_ranked)

    def _write(self, model: Path, command: list[str], runs: list[int]) -> bytes | None:
        out = self._desk.folder / "written.onnx"
        done = self._dimex(command[0], model, *command[1:], "-o", out)
        if done.returncode == 0:
            return out.read_bytes()
        is_reasoned = done.returncode == REFUSED and self._may_refuse(command, done.stderr)
        if command[0] == "infer":  # Its report comes first, and takes inputs not to be empty.
            runs = [run for run in runs if all(x.size for x in self.source.feeds[run].values())]
        never_runs = done.returncode == 1 and not any(map(self.source.runs_as_written, runs))
        if not never_runs and not is_reasoned:
            raise Difference(f"it exits with {done.returncode}: {done.stderr}")
        self.source.counts["refusals"] += 1
        self.source.counts["not made static"] += MAKE_STATIC in command
        return None

    def _check_annotations(self, written: bytes, command: list[str]) -> None:
        error = _checker_error(written, full=False)
        if error and not _checker_error(self.source.model, full=False):
            raise Difference(f"onnx.checker: {error}")
        if self._write(self._desk.folder / "written.onnx", command, self.source.runs) != written:
            raise Difference("annotating it again changes it")

    def run(self, command: list[str], runs: list[int]) -> bytes | None:
        """Returns the written file, unless there is a fault or a refusal."""
        self._command = " ".join(command)
        try:
            written = self._write(self.path, command, runs)
            if written and written not in self._checked:  # Most passes leave ONNX as it is.
                if runs == self.source.runs:
                    self._checked.add(written)
                self.source.check(written, runs)
                _check_promises(command, self.source.model, written)
                if command[0] == "infer":
                    self._check_annotations(written, command)
        except Difference as difference:
            self.faults.append(f"{self._command}: {' '.join(str(difference).split())[:600]}")
            return None
        self.source.counts["files"] += written is not None
        return written

    def fold(self) -> bytes | None:
        return self.run(["opt", FOLD], self.source.runs)

    def _bindings(self, feed: Feed) -> list[str]:
        dims = {
            dim.dim_param: feed[x.name].shape[axis]
            for x in onnx.load_from_string(self.source.model).graph.input
            for axis, dim in enumerate(x.type.tensor_type.shape.dim)
            if x.name in feed and dim.dim_value <= 0 and axis < feed[x.name].ndim
        }
        if not all(len(name) == 1 and name.isalpha() for name in dims):  # Ask for their symbols.
            report = self._dimex("infer", self.path, "--json")
            symbols = json.loads(report.stdout)["symbols"] if report.returncode == 0 else {}
            dims = {
                name: feed[origin["value"]].shape[origin["axis"]]
                for name, origin in symbols.items()
                if origin.get("value") in feed and "axis" in origin
            }
        return [f"--bind={name}={size}" for name, size in dims.items()]

    def fold_for(self, run: int) -> bytes | None:
        """With that run's sizes as the model's."""
        sizes = self._bindings(self.source.feeds[run])
        return self.run(["opt", FOLD, *sizes], [run]) if sizes else None

    def make_static_for(self, run: int) -> bytes | None:
        return self.run(["opt", MAKE_STATIC, *self._bindings(self.source.feeds[run])], [run])

    def run_all(self, facts: list[str]) -> None:
        runs = self.source.runs
        self.run(["infer"], runs)
        if facts:
            self.run(["infer", *(f"--assume={fact}" for fact in facts)], runs)
        for passes in PASSES:
            self.run(["opt", *passes], runs)
        self.fold_for(runs[0])
        self.make_static_for(runs[0])
