"""Write encoder.onnx: patches of an image, a position table and one block of attention."""

from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper

WIDTH, HEADS, PATCH, POSITIONS = 8, 2, 4, 256

nodes: list[onnx.NodeProto] = []
constants: list[onnx.TensorProto] = []


def op(kind: str, name: str, *operands: str, **attributes: Any) -> str:
    nodes.append(helper.make_node(kind, operands, [name], f"/{name}/{kind}", **attributes))
    return name


def weight(name: str, *dims: int) -> str:
    size = 4
    for dim in dims:
        size *= dim
    constants.append(helper.make_tensor(name, TensorProto.FLOAT, dims, bytes(size), raw=True))
    return name


def integers(name: str, *values: int) -> str:
    constants.append(helper.make_tensor(name, TensorProto.INT64, [len(values)], values))
    return name


def embed(image: str) -> str:
    kernel = weight("kernel", WIDTH, 3, PATCH, PATCH)
    patches = op("Conv", "patches", image, kernel, strides=[PATCH, PATCH])
    flat = op("Reshape", "flat", patches, integers("flatten", 0, 0, -1))
    tokens = op("Transpose", "tokens", flat, perm=[0, 2, 1])
    count = op("Shape", "count", tokens, start=1, end=2)
    positions = op(
        "Slice", "positions", weight("table", POSITIONS, WIDTH), integers("zero", 0), count
    )
    return op("Add", "embedded", tokens, positions)


def attend(tokens: str) -> str:
    split = op("Reshape", "split", tokens, integers("by_head", 0, 0, HEADS, -1))
    queries = op("Transpose", "queries", split, perm=[0, 2, 1, 3])
    keys = op("Transpose", "keys", split, perm=[0, 2, 3, 1])
    attention = op("Softmax", "attention", op("MatMul", "scores", queries, keys))
    mixed = op("Transpose", "mixed", op("MatMul", "heads", attention, queries), perm=[0, 2, 1, 3])
    return op("Reshape", "features", mixed, op("Shape", "size", tokens))


def main() -> None:
    image = helper.make_tensor_value_info(
        "image", TensorProto.FLOAT, ["batch", 3, "height", "width"]
    )
    features = helper.make_tensor_value_info(attend(embed("image")), TensorProto.FLOAT, [None] * 3)
    graph = helper.make_graph(nodes, "encoder", [image], [features], constants)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 18)])
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, Path(__file__).with_name("encoder.onnx"))


if __name__ == "__main__":
    main()
