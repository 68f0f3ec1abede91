"""Write a folder of seeds for each fuzzer: a small program for every op that dimex has a rule for."""

import argparse
import json
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper

EXPRESSIONS = [
    "(b*s*768) // (b*12)",
    "h + (4 - h % 4) % 4 <= 2**40",
    "broadcast(a, min(b, 512)) if a != 1 and not b < 2 else max(-a, 0)",
]


def onnx_attribute(kind: str, inner: onnx.GraphProto) -> Any:
    samples = {
        "INT": 1,
        "INTS": [1, 1],
        "FLOAT": 0.5,
        "FLOATS": [1.0, 2.0],
        "STRING": "ab,bc->ac",
        "GRAPH": inner,
    }
    return samples.get(kind)


def onnx_seeds() -> Iterator[bytes]:
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", 3, "h", "w"])
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
    inner = helper.make_graph([helper.make_node("Relu", ["x"], ["y"])], "inner", [], [y])
    sizes = helper.make_tensor("sizes", TensorProto.INT64, [2], [0, -1])
    for schema in onnx.defs.get_all_schemas():
        operands = [
            random.choice(["x", "x", "shape", "sizes"]) if i else "x"
            for i in range(len(schema.inputs))
        ]
        attributes = {
            name: onnx_attribute(str(a.type).removeprefix("AttrType."), inner)
            for name, a in schema.attributes.items()
            if a.required or random.random() < 0.3
        }
        nodes = [
            helper.make_node("Shape", ["x"], ["shape"]),
            helper.make_node(schema.name, operands, ["y"], domain=schema.domain, **attributes),
        ]
        yield helper.make_model(
            helper.make_graph(nodes, "seed", [x], [y], [sizes])
        ).SerializeToString()


def pir_text(op: str) -> bytes:
    return f"""{{
    ^kw:%kwarg_g
    (%0) = "pd_op.data" [id:1] () {{dtype:(pd_op.DataType)float32,name:"x",shape:(pd_op.IntArray)[-1,3,4]}} : () -> builtin.tensor<-1x3x4xf32>
    (%1) = "pd_op.full_int_array" () {{dtype:int64,value:[(Int64)1,(Int64)-1]}} : () -> tensor<2xi64>
    (%2) = "builtin.combine" (%0, %0) {{}} : (tensor<-1x3x4xf32>, tensor<-1x3x4xf32>) -> vec[tensor<-1x3x4xf32>,tensor<-1x3x4xf32>]
    (%3) = "{op}" (%{random.choice("002")}, %{random.choice("01")}) {{axis:(Int32)1,keepdim:true}} : (tensor<-1x3x4xf32>, tensor<2xi64>) -> tensor<-1x4xf32>
    () = "builtin.shadow_output" (%3) {{output_name:"y"}} : (tensor<-1x4xf32>) ->
}}""".encode()


MLIR_ATTRIBUTES = [
    "dimension = 0 : i64, iota_dimension = 1 : i64, k = 2 : i64, index = 0 : i32, feature_index = 1 : i64",
    "dimensions = array<i64: 1>, permutation = array<i64: 1, 0>, broadcast_dimensions = array<i64: 0, 1>, value = dense<[1, 2]> : tensor<2xi32>",
    "dimension_numbers = #stablehlo.conv<[b, f]x[i, o]->[b, f]>, window_dimensions = array<i64: 2, 1>",
    "dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>",
    'comparison_direction = #stablehlo<comparison_direction LT>, call_target_name = "stablehlo.dynamic_top_k"',
]


def mlir_text(op: str) -> bytes:
    operands = ", ".join(random.choices(["%x", "%x", "%s", "%n"], k=random.randint(1, 3)))
    region = '{^bb0(%v: tensor<?x4xf32>): "stablehlo.return"(%v) : () -> ()}'
    return f""""func.func"() <{{sym_name = "main"}}> ({{
  ^bb0(%x: tensor<?x4xf32>, %s: tensor<2xi32>):
    %n = "func.call"(%x) <{{callee = @rows}}> : (tensor<?x4xf32>) -> tensor<i32>
    %y = "{op}"({operands}) <{{{random.choice(MLIR_ATTRIBUTES)}}}> {random.choice(["", f"({region}, {region})"])} : () -> tensor<?x4xf32>
    "func.return"(%y) : (tensor<?x4xf32>) -> ()
}}) : () -> ()
"func.func"() <{{sym_name = "rows"}}> ({{
  ^bb0(%x: tensor<?x4xf32>):
    %0 = "stablehlo.get_dimension_size"(%x) <{{dimension = 0 : i64}}> : () -> tensor<i32>
    "func.return"(%0) : (tensor<i32>) -> ()
}}) : () -> ()""".encode()


def pir_json(op: str) -> bytes:
    def result(number: int) -> dict[str, Any]:
        return {
            "%": number,
            "TT": {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, [-1, 4], "NCHW", [], 0]},
        }

    def region(ops: list[dict[str, Any]]) -> dict[str, Any]:
        return {"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": ops}]}

    name = {"N": "name", "AT": {"#": "0.a_str", "D": "x"}}
    axis = {"N": "axis", "AT": {"#": "0.a_array", "D": [{"#": "0.a_i64", "D": 1}]}}
    branch = region([{"#": "2.yield", "A": [], "I": [{"%": 3}], "O": []}])
    ops: list[dict[str, Any]] = [
        {"#": "p", "A": [0, 1, 0, "w"], "O": result(1)},
        {"#": "1.data", "A": [name], "I": [], "O": [result(2)]},
        {"#": op.replace("pd_op", "1"), "A": [axis], "I": [{"%": 2}, {"%": 1}], "O": [result(3)]},
        {"#": "1.if", "A": [], "I": [{"%": 1}], "O": [result(4)], "regions": [branch, branch]},
    ]
    return json.dumps(
        {
            "base_code": {"magic": "pir", "version": 4, "trainable": False},
            "program": {"regions": [region(ops)]},
        }
    ).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="the dimex command")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    random.seed(0)
    listed = subprocess.check_output([options.tool, "ops"], text=True).split()
    pir_ops = [word for word in listed if word.startswith("pd_op.") and not word.endswith("_")]
    mlir_dialects = ("stablehlo.", "chlo.", "shape.", "tensor.", "arith.")
    seeds = {
        "mlir": [mlir_text(op) for op in listed if op.startswith(mlir_dialects)],
        "algebra": [random.randbytes(600) for _ in range(50)],
        "graphs": [random.randbytes(120) for _ in range(50)],
        "expr_parser": [text.encode() for text in EXPRESSIONS],
        "onnx": list(onnx_seeds()),
        "pir_text": [pir_text(op) for op in pir_ops],
        "pir_json": [pir_json(op) for op in pir_ops],
    }
    for name, contents in seeds.items():
        (options.folder / name).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(contents):
            (options.folder / name / f"seed{number}").write_bytes(content)


if __name__ == "__main__":
    main()
