"""Check make-dynamic in onnxruntime. Exits 1 on any difference.

A batch of 3 must equal three single runs: for the static models in the given folders, and for
random graphs that are fixed at one size. The graphs also get their other dims back, and must then
compute what they did before they were fixed, unless the pass has printed a decision.
"""

import argparse
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import InferenceSession

from ..random_graphs.graph import Graph
from ..random_graphs.trial import PATIENCE_S, grow
from ..workers import Desk, work_through
from .rows import Feed, Refused, differing_output, is_close, load, make_dynamic

ATTEMPTS = 5  # Recipes for each graph.
ROWS = 3
SOURCE = "source"
DIFFERENT = "DIFFERENT"


def _fixed(graph: Graph, has_batch: bool) -> onnx.ModelProto:
    """At the sizes of its first run. The batch is a new axis, which a Reshape takes away."""
    model = graph.model()
    used = {name for node in model.graph.node for name in node.input}
    outputs = [y.name for y in model.graph.output if y.name not in used or graph.chance(0.2)]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    for declared, (x, _) in zip(model.graph.input, graph.inputs, strict=True):
        shape, dtype = graph.shape(x), declared.type.tensor_type.elem_type
        name = f"{x.name}_row" if has_batch else x.name
        declared.CopyFrom(helper.make_tensor_value_info(name, dtype, [1] * has_batch + [*shape]))
        if has_batch:
            target = numpy_helper.from_array(np.array(shape, np.int64), f"{x.name}_shape")
            model.graph.initializer.append(target)
            model.graph.node.insert(0, helper.make_node("Reshape", [name, target.name], [x.name]))
    return model


def _compare_batch(tool: Path, desk: Desk, source: Path, feeds: list[Feed]) -> str:
    desk.begin(SOURCE, PATIENCE_S * 10)
    try:
        single = load(source)
        wanted = [single.run(None, feed) for feed in feeds]
        del single
    except Exception:  # onnxruntime's errors have no closer common base.
        return "do not run"
    desk.begin("batch", PATIENCE_S * 10)
    result = desk.folder / "result.onnx"
    notices = make_dynamic(tool, source, result, ["--batch"])
    if any("one scale" in line or "all rows share" in line for line in notices):
        return "share a scale or random numbers"
    batched = load(result)
    name = differing_output(batched, feeds, wanted) or differing_output(
        batched, feeds[:1], wanted[:1]
    )
    has_loop = any("once for each row" in line for line in notices)
    return f"{DIFFERENT} in {name}" if name else "right, with a loop" if has_loop else "right"


def _batch_of_graph(tool: Path, seed: str, desk: Desk) -> str:
    desk.begin(SOURCE, PATIENCE_S)
    graph, random = grow(seed, ATTEMPTS), np.random.default_rng(0)
    first = graph.feed(graph.live[0])
    if not graph.nodes or not first or not all(x.size for x in first.values()):
        return "do not run"
    onnx.save(_fixed(graph, has_batch=True), desk.folder / "source.onnx")
    feeds = [
        {
            f"{name}_row": (random.permutation(x.ravel()) + (x.dtype.kind == "f") * row)
            .astype(x.dtype)
            .reshape(1, *x.shape)
            for name, x in first.items()
        }
        for row in range(ROWS)
    ]
    return _compare_batch(tool, desk, desk.folder / "source.onnx", feeds)


def _stacked_by_loops(graph: Graph) -> set[str]:
    """After no trips, such a result has whatever shape the file declares."""
    loops = (node for node in graph.nodes if node.op_type == "Loop")
    return {name for node in loops for name in node.output[len(node.input) - 2 :]}


def _differing_value(graph: Graph, session: InferenceSession, run: int) -> str | None:
    values = {y.name: y.arrays for y in graph.results}
    outputs = zip(session.get_outputs(), session.run(None, graph.feed(run)), strict=True)
    defined = ((y.name, got) for y, got in outputs if y.name not in _stacked_by_loops(graph))
    return next((name for name, got in defined if not is_close(got, values[name][run])), None)


def _dims_of_graph(tool: Path, seed: str, desk: Desk) -> str:
    desk.begin(SOURCE, PATIENCE_S)
    graph = grow(seed, ATTEMPTS)
    graph.live = [run for run in graph.live if all(x.size for x in graph.feed(run).values())]
    graph.live.sort(key=lambda run: sum(x.shape.count(1) for x in graph.feed(run).values()))
    if not graph.nodes or not graph.live:
        return "do not run"
    source, result = desk.folder / "source.onnx", desk.folder / "result.onnx"
    onnx.save(_fixed(graph, has_batch=False), source)
    options = [f"--input={x.name}=[{','.join(map(str, dims))}]" for x, dims in graph.inputs]
    is_one = any(
        isinstance(dim, str) and size == 1
        for x, dims in graph.inputs
        for dim, size in zip(dims, graph.shape(x), strict=True)
    )
    try:
        static = load(source)
        is_stable = not _differing_value(graph, static, graph.live[0])
    except Exception:
        return "do not run"
    if is_one or not options or not is_stable:  # A dim of 1 would be a batch.
        return "do not run"
    desk.begin("dims", PATIENCE_S)
    has_decided = any("stood for" in line for line in make_dynamic(tool, source, result, options))
    freed = load(result)
    for run in graph.live[: 1 if has_decided else None]:
        if name := _differing_value(graph, freed, run):
            return f"{DIFFERENT} in {name}"
    return "right at the source's size, with decisions" if has_decided else "right"


def _batch_of_model(tool: Path, path: str, desk: Desk) -> str:
    random = np.random.default_rng(0)
    graph = onnx.load(path, load_external_data=False).graph
    constants = {tensor.name for tensor in graph.initializer}

    def row(x: onnx.ValueInfoProto, index: int) -> np.typing.NDArray[np.generic]:
        shape = [dim.dim_value for dim in x.type.tensor_type.shape.dim]
        dtype = helper.tensor_dtype_to_np_dtype(x.type.tensor_type.elem_type)
        if "mask" in x.name:  # Each row has other padding.
            return np.broadcast_to(np.arange(shape[-1]) < shape[-1] - index, shape).astype(dtype)
        return (
            random.normal(size=shape) if dtype.kind == "f" else random.integers(0, 16, shape)
        ).astype(dtype)

    feeds = [
        {x.name: row(x, i) for x in graph.input if x.name not in constants} for i in range(ROWS)
    ]
    return _compare_batch(tool, desk, Path(path), feeds)


CHECKS: dict[str, Callable[[Path, str, Desk], str]] = {
    "batch of a graph": _batch_of_graph,
    "dims of a graph": _dims_of_graph,
    "batch of a model": _batch_of_model,
}


def _try(tool: Path, task: tuple[str, str], desk: Desk) -> str:
    try:
        return CHECKS[task[0]](tool, task[1], desk)
    except Refused as refusal:
        return f"refused: {refusal}"
    except Exception as error:
        if desk.step == SOURCE:
            raise
        return f"{DIFFERENT}: {error}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.dynamic", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="of static models with a batch of 1")
    parser.add_argument("--tool", type=Path, default=Path("build/dimex"))
    parser.add_argument("--count", type=int, default=0, help="how many random graphs to compare")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each refusal too")
    parser.add_argument("--failures", type=Path, default=Path("build/dynamic"))
    options = parser.parse_args()
    tasks = [
        ("batch of a model", str(m)) for f in options.folders for m in sorted(f.glob("*.onnx"))
    ]
    tasks += [
        (check, f"{options.seed}-{i}") for check in list(CHECKS)[:2] for i in range(options.count)
    ]

    counts: Counter[tuple[str, str]] = Counter()
    for finished in work_through(partial(_try, options.tool.resolve()), tasks, 1):
        check, name = finished.task
        outcome = finished.result or (
            "do not run" if finished.desk.step == SOURCE else f"{DIFFERENT}: a crash, or a hang"
        )
        is_model, is_wrong = check.endswith("model"), outcome.startswith(DIFFERENT)
        if is_wrong and not is_model:
            options.failures.mkdir(parents=True, exist_ok=True)
            shutil.copy(finished.desk.folder / "source.onnx", options.failures / f"{name}.onnx")
        if is_wrong or is_model or (options.verbose and outcome.startswith("refused")):
            print(f"{check} {name}: {outcome}", flush=True)
        counts[check, DIFFERENT if is_wrong else outcome.partition(":")[0]] += 1
    for (check, outcome), count in sorted(counts.items()):
        print(f"{check}: {count} {outcome}")
    outcomes = {outcome for _, outcome in counts}
    return 1 if DIFFERENT in outcomes or not any(o.startswith("right") for o in outcomes) else 0


if __name__ == "__main__":
    sys.exit(main())
