"""dimex for models of onnx-ir, such as those that onnxscript's optimiser works on."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import onnx
import onnx_ir as ir

from . import _protos, model
from .annotate import infer_shapes
from .expr import Expr


def _stripped(tensor: Any) -> Any:
    if tensor is None or not _protos.is_weight(tensor.dtype, tensor.size):
        return tensor
    proto = onnx.TensorProto(name=tensor.name, data_type=tensor.dtype, dims=tensor.shape.numpy())
    return ir.serde.TensorProtoTensor(proto)


def _skeleton(source: Any) -> Any:
    """The model as a proto. Its weights are set aside meanwhile, and so never loaded."""
    with ExitStack() as undo:
        for graph in source.graphs():
            for value in graph.initializers.values():
                undo.callback(setattr, value, "const_value", value.const_value)
                value.const_value = _stripped(value.const_value)
        for holder in (source.graph, *source.functions.values()):
            for node in ir.traversal.RecursiveGraphIterator(holder):
                for name, attribute in list(node.attributes.items()):
                    if attribute.type == ir.AttributeType.TENSOR and not attribute.is_ref():
                        undo.callback(node.attributes.__setitem__, name, attribute)
                        node.attributes[name] = ir.AttrTensor(name, _stripped(attribute.value))
        return ir.serde.serialize_model(source)


def _annotate(graph: Any, proto: Any) -> bool:
    types = {info.name: info.type for info in (*proto.input, *proto.value_info, *proto.output)}
    modified = False
    for value in (*graph.inputs, *(value for node in graph for value in node.outputs)):
        if value.name in types:
            before = value.type, value.shape
            value.type = ir.serde.deserialize_type_proto_for_type(types[value.name]) or value.type
            value.shape = ir.serde.deserialize_type_proto_for_shape(types[value.name])
            modified |= before != (value.type, value.shape)
    for node, node_proto in zip(graph, proto.node, strict=True):
        for attribute in node_proto.attribute:
            if attribute.type == onnx.AttributeProto.GRAPH:
                modified |= _annotate(node.attributes[attribute.name].value, attribute.g)
    return modified


class ShapeInferencePass(ir.passes.InPlacePass):
    """Gives every value its type and shape. Two dims get one name only if they are proved equal."""

    def __init__(self, assume: Iterable[Expr | str] = ()) -> None:
        super().__init__()
        self.assume = [assume] if isinstance(assume, str | Expr) else list(assume)

    def call(self, model: Any) -> Any:
        proto = infer_shapes(_skeleton(model), assume=self.assume, in_place=True, must_run=False)
        return ir.passes.PassResult(model, _annotate(model.graph, proto.graph))


def infer(source: Any, *, assume: Iterable[Expr | str] = ()) -> model.Model:
    """`dimex.infer` of an onnx_ir.Model as it is now, for the condition of a rewrite rule."""
    return model.infer(_protos.skeleton(_skeleton(source)), assume=assume)
