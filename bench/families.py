"""Models of any size, each of which strains one part of dimex."""

import onnx
from onnx import TensorProto, helper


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


def result(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)


def odd_strides(count: int) -> onnx.GraphProto:
    """Windows that round down take turns with a repeat that makes up for them."""
    nodes = []
    for i in range(count):
        stride = (3, 5, 7)[i % 3]
        window, pads = [stride], [stride // 2] * 2
        nodes.append(
            helper.make_node(
                "MaxPool", [f"v{i}"], [f"p{i}"], kernel_shape=window, strides=window, pads=pads
            )
        )
        nodes.append(helper.make_node("Concat", [f"p{i}"] * stride, [f"v{i + 1}"], axis=2))
    return helper.make_graph(nodes, "strides", [tensor("v0", 1, 2, "n")], [result(f"v{count}")])


def sum_of_symbols(count: int) -> onnx.GraphProto:
    inputs = [tensor(f"x{i}", 1, f"n{i}") for i in range(count)]
    nodes = [helper.make_node("Relu", [f"x{i}"], [f"v{i}"]) for i in range(count)]
    nodes.append(helper.make_node("Concat", [f"v{i}" for i in range(count)], ["all"], axis=1))
    nodes.append(helper.make_node("Softmax", ["all"], ["y"]))
    return helper.make_graph(nodes, "sum", inputs, [result("y")])


def chain_of_broadcasts(count: int) -> onnx.GraphProto:
    inputs = [tensor(f"x{i}", 1, f"n{i}") for i in range(count)]
    names = ["x0", *(f"v{i}" for i in range(1, count))]
    nodes = [helper.make_node("Add", [names[i - 1], f"x{i}"], [names[i]]) for i in range(1, count)]
    return helper.make_graph(nodes, "broadcasts", inputs, [result(names[-1])])
