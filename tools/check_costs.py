"""Hold `dimex cost` and `dimex memory` against the shapes that real runs recorded.

usage: python -m tools.check_costs --tool DIMEX FOLDER...

Each NAME.onnx needs a NAME.truth.json.gz whose "runs" have the "inputs", the "shapes" of all
values and the "data" of small ones. The FLOPs are counted here from those shapes alone.
"""

import argparse
import gzip
import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from tools.reports import TIMEOUT_S, Symbols

Shape = list[int]
Counter = Callable[[list[Shape], Shape, Mapping[str, Any]], int]
"""The multiply-adds, from the operands' shapes, the first result's and the attributes."""

MOST_PLANNED = 1.15


def _matmul(x: list[Shape], y: Shape, attributes: Mapping[str, Any]) -> int:
    return prod(y) * x[0][-2 if attributes.get("transA") and len(x[0]) > 1 else -1]


def _conv(weights: int) -> Counter:
    return lambda x, y, _: prod(y) * prod(x[weights][1:])


def _recurrent(gates: int) -> Counter:
    def count(x: list[Shape], _: Shape, attributes: Mapping[str, Any]) -> int:
        steps, batch, width = x[0]
        hidden: int = attributes["hidden_size"]
        return steps * batch * x[1][0] * gates * hidden * (width + hidden)

    return count


def _einsum(x: list[Shape], _: Shape, attributes: Mapping[str, Any]) -> int:
    """Sums ones over every label, without the memory for them."""
    terms = attributes["equation"].decode().split("->")[0]
    ones = [np.broadcast_to(np.int64(1), shape) for shape in x]
    return int(np.einsum(terms + "->...", *ones, optimize=True).sum()) if len(x) == 2 else 0


def _merged_attention(x: list[Shape], _: Shape, attributes: Mapping[str, Any]) -> int:
    batch, length, width = x[0]
    queries, _keys, values = attributes.get("qkv_hidden_sizes", [x[1][1] // 3] * 3)
    keys = length + (x[4][3] if len(x) > 4 and x[4] else 0)
    return int(batch * length * (width * x[1][1] + keys * (queries + values)))


def _attention(x: list[Shape], y: Shape, _: Mapping[str, Any]) -> int:
    return (prod(x[0]) + prod(y)) * (x[1][-2] + (x[4][2] if len(x) > 4 and x[4] else 0))


MATMULS = ["MatMul", "Gemm", "MatMulInteger", "QLinearMatMul", "MatMulNBits", "FusedMatMul"]
COUNTERS: dict[str, Counter] = {
    **dict.fromkeys([*MATMULS, "DynamicQuantizeMatMul", "MatMulIntegerToFloat"], _matmul),
    **dict.fromkeys(["Conv", "ConvInteger", "FusedConv"], _conv(1)),
    **dict.fromkeys(["LSTM", "DynamicQuantizeLSTM"], _recurrent(4)),
    "QLinearConv": _conv(3),
    "ConvTranspose": lambda x, _y, _: prod(x[0]) * prod(x[1][1:]),
    "GRU": _recurrent(3),
    "RNN": _recurrent(1),
    "Einsum": _einsum,
    "Attention": _attention,
    "com.microsoft.Attention": _merged_attention,
}


def _counter(node: onnx.NodeProto) -> Counter | None:
    return COUNTERS.get(f"{node.domain}.{node.op_type}", COUNTERS.get(node.op_type))


def _subgraphs(nodes: Iterable[onnx.NodeProto]) -> list[Sequence[onnx.NodeProto]]:
    return [a.g.node for node in nodes for a in node.attribute if a.HasField("g")]


def _have_products(bodies: list[Sequence[onnx.NodeProto]]) -> bool:
    return any(any(map(_counter, nodes)) or _have_products(_subgraphs(nodes)) for nodes in bodies)


def recorded_flops(graph: onnx.GraphProto, run: Mapping[str, Any]) -> int:
    shapes = {"": [], **{t.name: list(t.dims) for t in graph.initializer}}
    shapes |= run["inputs"] | run["shapes"]
    total = 0
    for node in graph.node:
        if count := _counter(node):
            attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
            result = shapes.get(node.output[0], [])
            total += 2 * count([shapes[name] for name in node.input], result, attributes)
    return total


def _symbols(report: Mapping[str, Any], run: Mapping[str, Any]) -> Symbols:
    arrays = {n: np.broadcast_to(0, s) for n, s in (run["inputs"] | run["shapes"]).items()}
    for name, data in run.get("data", {}).items():
        arrays[name] = np.reshape(data, arrays[name].shape)
    return Symbols(report["symbols"], arrays)


def _ask(*command: str | Path) -> Any:
    done = subprocess.run([*command, "--json"], capture_output=True, check=True, timeout=TIMEOUT_S)
    return json.loads(done.stdout)


def _planned_ratio(memory: Mapping[str, Any], run: Mapping[str, Any]) -> float:
    """A size that the run did not record, from inside a branch, is taken to be as large as any."""
    symbols = _symbols(memory, run)
    origins = {name: o["value"] for name, o in memory["symbols"].items() if "value" in o}
    recorded = {name for name, value in origins.items() if value in run["inputs"] | run["shapes"]}
    largest = max((symbols[name] for name in recorded), default=1)
    symbols.update(dict.fromkeys(origins.keys() - recorded, largest))
    return symbols.evaluate(memory["planned"]) / max(symbols.evaluate(memory["peak"]), 1)


def check(tool: Path, model: Path, truth: Mapping[str, Any], bound_runs: int) -> tuple[str, float]:
    """The verdict on the FLOPs, and the worst ratio of planned memory to the peak."""
    proto = onnx.load(model, load_external_data=False)
    graph = proto.graph
    # A truth file has no shapes from inside a subgraph or a function.
    is_hidden = _have_products([*_subgraphs(graph.node), *(f.node for f in proto.functions)])
    facts = [f"--assume={fact}" for fact in truth.get("assume", [])]
    cost = _ask(tool, "cost", model, *facts)
    inputs = {value.name for value in graph.input}
    dims = [name for name, origin in cost["symbols"].items() if origin.get("value") in inputs]
    is_whole = all(omission["from"] != "flops" for omission in cost["not_counted"])
    verdict = "hidden" if is_hidden else "equal" if is_whole else "partial"
    worst = 0.0
    for number, run in enumerate(reversed(truth["runs"])):
        symbols = _symbols(cost, run)
        claims = [symbols.evaluate(cost["flops"])]
        if number < bound_runs:
            sizes = [f"--bind={dim}={symbols[dim]}" for dim in dims if symbols[dim] >= 0]
            bound = _ask(tool, "cost", model, *facts, *sizes)
            claims.append(_symbols(bound, run).evaluate(bound["flops"]))
            memory = _ask(tool, "memory", model, *facts, *sizes)
            if memory["peak"] is not None:  # Otherwise it is too intricate to write.
                worst = max(worst, _planned_ratio(memory, run))
        if verdict != "hidden" and set(claims) != {expected := recorded_flops(graph, run)}:
            return f"WRONG: {claims}, not {expected}", worst
    return verdict, worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--bound-runs", type=int, default=2, help="runs to try with --bind too")
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    verdicts, ratios = [], []
    for model in sorted(path for folder in arguments.folders for path in folder.glob("*.onnx")):
        truth = json.loads(gzip.decompress(model.with_suffix(".truth.json.gz").read_bytes()))
        verdict, ratio = check(arguments.tool, model, truth, arguments.bound_runs)
        if verdict != "equal" or not 0 < ratio <= MOST_PLANNED:
            print(f"{model.name}: flops {verdict}; planned {ratio:.3f} of the peak")
        verdicts.append(verdict)
        ratios.append(ratio)
    print(
        f"flops equal on {verdicts.count('equal')} of {len(verdicts)} models; "
        f"planned is at most {max(ratios):.3f} of the peak"
    )
    return any(v.startswith("WRONG") for v in verdicts) or max(ratios) > MOST_PLANNED


if __name__ == "__main__":
    sys.exit(main())
