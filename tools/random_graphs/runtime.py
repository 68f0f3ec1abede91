"""onnxruntime, on one thread."""

from functools import lru_cache
from typing import Any

import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper

Array = NDArray[Any]

IR_VERSION = 10
FATAL_ONLY = 4


class Refusal(Exception):
    """onnxruntime would not load the model, or would not run it on these inputs."""


class Session:
    def __init__(self, model: bytes, optimised: bool = False) -> None:
        onnxruntime.set_default_logger_severity(FATAL_ONLY)
        options = onnxruntime.SessionOptions()
        if not optimised:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = FATAL_ONLY
        onnxruntime.set_seed(0)
        try:
            self._session = onnxruntime.InferenceSession(
                model, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # Its exception types have no closer common base.
            raise Refusal(str(error)) from None
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, inputs: dict[str, Array]) -> dict[str, Array]:
        try:
            return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))
        except Exception as error:
            raise Refusal(str(error)) from None


def make_model(
    opset: int,
    nodes: list[onnx.NodeProto],
    inputs: list[onnx.ValueInfoProto],
    constants: list[onnx.TensorProto],
) -> onnx.ModelProto:
    """Every result is an output, with no type declared."""
    outputs = [onnx.ValueInfoProto(name=name) for node in nodes for name in node.output]
    graph = helper.make_graph(nodes, "random", inputs, outputs, constants)
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=IR_VERSION
    )


@lru_cache(maxsize=2048)
def single_op_session(opset: int, node: bytes, dtypes: tuple[tuple[str, Any], ...]) -> Session:
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), None)
        for name, dtype in dtypes
    ]
    model = make_model(opset, [onnx.NodeProto.FromString(node)], inputs, [])
    return Session(model.SerializeToString())
