"""Annotating an onnx.ModelProto without touching its weights.

The library reads a skeleton, in which a weight has only its name, dtype and dims. The annotations
that it writes for the skeleton are then copied to the model.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import onnx
from google.protobuf.message import DecodeError

from ._native import CannotRun, Error

_MAX_ELEMENTS = 256  # The library reads no contents of a larger tensor,
_MAX_INDICES = 2**16  # except for the range of a table of indices.
_INDEX_TYPES = (onnx.TensorProto.INT32, onnx.TensorProto.INT64)

# Taken now, since `stand_in` replaces it.
_onnx_infer_shapes = onnx.shape_inference.infer_shapes


class InferenceError(CannotRun, onnx.shape_inference.InferenceError):
    """Callers that were written for either library catch it."""


def is_weight(dtype: int, elements: int) -> bool:
    return elements > (_MAX_INDICES if dtype in _INDEX_TYPES else _MAX_ELEMENTS)


def _strip_tensor(source: Any, target: Any) -> None:
    if source.data_location == onnx.TensorProto.EXTERNAL or is_weight(
        source.data_type, math.prod(source.dims)
    ):
        target.name, target.data_type = source.name, source.data_type
        target.dims.extend(source.dims)
    else:
        target.CopyFrom(source)


def _strip(source: Any, target: Any) -> None:
    """Copies any message, but for the contents of the weights in it."""
    if isinstance(source, onnx.TensorProto):
        _strip_tensor(source, target)
    elif isinstance(source, onnx.NodeProto) and not any(map(_may_hold_weights, source.attribute)):
        target.CopyFrom(source)
    else:
        for field, value in source.ListFields():
            _strip_field(field.name, field.message_type is not None, value, target)


def _may_hold_weights(attribute: Any) -> bool:
    if attribute.type == onnx.AttributeProto.TENSOR:
        return bool(attribute.t.data_location) or math.prod(attribute.t.dims) > _MAX_ELEMENTS
    return attribute.type not in _PLAIN_ATTRIBUTES


_PLAIN_ATTRIBUTES = {
    getattr(onnx.AttributeProto, kind + plural)
    for kind in ("INT", "FLOAT", "STRING")
    for plural in ("", "S")
}


def _strip_field(name: str, is_message: bool, value: Any, target: Any) -> None:
    is_repeated = hasattr(value, "extend")
    if is_repeated and (not is_message or name in {"input", "output", "value_info"}):
        getattr(target, name).extend(value)
    elif is_repeated:
        add = getattr(target, name).add
        for item in value:
            _strip(item, add())
    elif is_message:
        getattr(target, name).SetInParent()
        _strip(value, getattr(target, name))
    else:
        setattr(target, name, value)


def skeleton(model: Any) -> Any:
    stripped = onnx.ModelProto()
    _strip(model, stripped)
    stripped.ClearField("training_info")
    return stripped


def own_copy(model: Any) -> Any:
    """A new ModelProto, from one or from its bytes."""
    copy = onnx.ModelProto()
    try:
        (copy.ParseFromString if isinstance(model, bytes) else copy.CopyFrom)(model)
    except DecodeError as error:
        raise Error(f"not a valid ONNX model: {error}") from error
    return copy


def check_as_onnx(stripped: Any, check_type: bool, strict_mode: bool, data_prop: bool) -> None:
    """The flags ask whether ONNX's own schemas accept the model, and so onnx answers."""
    if check_type or strict_mode:
        try:
            _onnx_infer_shapes(stripped, check_type, strict_mode, data_prop)
        except onnx.shape_inference.InferenceError as error:
            raise InferenceError(str(error)) from None


def _subgraphs(graph: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.type == onnx.AttributeProto.GRAPH:
                yield (attribute.name, *node.output), attribute.g


def _copy_graph_annotations(source: Any, target: Any) -> None:
    """The library may sort the nodes, and rename a value that hides an outer one."""
    for port in ("input", "output"):
        for annotated, info in zip(getattr(source, port), getattr(target, port), strict=True):
            if annotated.HasField("type"):
                info.type.CopyFrom(annotated.type)
    del target.value_info[:]
    target.value_info.extend(source.value_info)
    inner = dict(_subgraphs(target))
    for key, annotated in _subgraphs(source) if inner else ():
        if key in inner:
            _copy_graph_annotations(annotated, inner[key])
            names = {name for node in inner[key].node for name in node.output}
            for i in reversed(range(len(inner[key].value_info))):
                if inner[key].value_info[i].name not in names:
                    del inner[key].value_info[i]


def copy_annotations(source: Any, target: Any) -> None:
    _copy_graph_annotations(source.graph, target.graph)
    del target.metadata_props[:]
    target.metadata_props.extend(source.metadata_props)


def unranked(graph: Any) -> list[str]:
    """The results that have no type, or are tensors of unknown rank."""
    known = {
        info.name
        for info in (*graph.value_info, *graph.output)
        if info.type.tensor_type.HasField("shape")
        or info.type.WhichOneof("value") not in {None, "tensor_type"}
    }
    return [name for node in graph.node for name in node.output if name and name not in known]
