"""Show how dimex's time and memory grow with a model's ops, facts and weights."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import onnx
from onnx import TensorProto, helper

from bench.measure import Measurement, parser_for, time_dimex


def tensor(name: str, *dims: int | str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, dims)


def plain_chain(count: int) -> onnx.GraphProto:
    nodes = [
        helper.make_node(("Relu", "Transpose")[i % 2], [f"v{i}"], [f"v{i + 1}"])
        for i in range(count)
    ]
    return helper.make_graph(nodes, "plain", [tensor("v0", "n", "m")], [])


def chain_of_equalities(count: int) -> onnx.GraphProto:
    """Each product proves a dim of a new input equal to one of the last."""
    nodes = [helper.make_node("MatMul", [f"v{i}", f"w{i}"], [f"v{i + 1}"]) for i in range(count)]
    inputs = [tensor(f"w{i}", f"rows{i}", f"columns{i}") for i in range(count)]
    return helper.make_graph(nodes, "equalities", [tensor("v0", "n", "m"), *inputs], [])


def chain_of_bounds(count: int) -> onnx.GraphProto:
    """Each window raises the least size of the one symbol that all shapes have."""
    nodes = [
        helper.make_node("MaxPool", [f"v{i}"], [f"v{i + 1}"], kernel_shape=[2])
        for i in range(count)
    ]
    return helper.make_graph(nodes, "bounds", [tensor("v0", 1, 1, "n")], [])


def layers(count: int, width: int) -> onnx.GraphProto:
    nodes = []
    for i in range(count):
        nodes.append(helper.make_node("MatMul", [f"v{i}", f"w{i}"], [f"m{i}"]))
        nodes.append(helper.make_node("Relu", [f"m{i}"], [f"v{i + 1}"]))
    graph = helper.make_graph(nodes, "layers", [tensor("v0", "n", width)], [])
    for i in range(count):
        graph.initializer.add(
            name=f"w{i}",
            data_type=TensorProto.FLOAT,
            dims=[width, width],
            raw_data=bytes(4 * width * width),
        )
    return graph


def measure(build: Path, graph: onnx.GraphProto, repeats: int) -> Measurement:
    """A process for each repeat, so that every one starts without memory of its own."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        onnx.save(helper.make_model(graph), path)
        return min(time_dimex(build, path, 1) for _ in range(repeats))


def describe(label: str, small: Measurement, large: Measurement) -> None:
    time = f"{small.seconds * 1e3:9.2f} ->{large.seconds * 1e3:9.2f} ms"
    memory = f"{small.peak_kib / 1024:8.1f} ->{large.peak_kib / 1024:7.1f} MiB"
    slower, larger = large.seconds / small.seconds, large.peak_kib / small.peak_kib
    print(f"{label:34}{time} ({slower:4.1f}x){memory} ({larger:4.1f}x)", flush=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--ops", type=int, default=30_000, help="of the smaller chains")
    options = parser.parse_args()
    chains: list[Callable[[int], onnx.GraphProto]] = [
        plain_chain,
        chain_of_equalities,
        chain_of_bounds,
    ]
    for chain in chains:
        small, large = (
            measure(options.build, chain(n), 7) for n in (options.ops, 10 * options.ops)
        )
        describe(f"10x the ops, {chain.__name__}", small, large)
    for count, width in ((64, 2048), (1024, 512)):
        small, large = (measure(options.build, layers(count, n), 20) for n in (5, width))
        describe(f"1 GiB more, in {count} weights", small, large)


if __name__ == "__main__":
    main()
