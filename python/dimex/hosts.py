"""What computes the ops that dimex has no kernel for."""

from __future__ import annotations

import ctypes
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ._graph import Graph, Source
from ._native import Error
from .tensors import Tensor

if TYPE_CHECKING:
    import onnx

Compute = Callable[[list[Any], list[Tensor | None]], Sequence[Any]]
"""Takes an op's inputs, and the places of its results where they are known. Returns the results."""


@dataclass(frozen=True)
class Op:
    type: str
    name: str
    node: bytes | None
    """Its NodeProto, if the model is ONNX."""
    inputs: tuple[str, ...]
    """Its operands, with "" for an omitted one, and then any values that its subgraphs use."""
    dtypes: tuple[str | None, ...]
    """Of the inputs. A sequence has that of its items."""
    has_bias: bool
    """Whether the last input is a vector, to be added along the last axis of the result."""
    reveals_sizes: bool
    """Whether sizes are read from its results. It must then give those that it omits too."""


class Host(Protocol):
    features: Collection[str]
    """Any of "bias" and "strides": what its matmul can take over from the ops around it."""

    def load(self, model: Source) -> Source:
        """Called first. Returns the model to compile."""

    def prepare(self, op: Op) -> Compute:
        """Called once for each op that is the host's."""


class OnnxRuntimeHost:
    """Runs each op alone in onnxruntime on the CPU. It is a reference, and not fast."""

    def __init__(self, features: Collection[str] = ()) -> None:
        self.features = features

    def load(self, model: Source) -> Source:
        import onnx

        proto = _read(model)
        self._folder = os.path.dirname(model) if isinstance(model, str | os.PathLike) else None
        if proto.functions:  # A node of a function means nothing without its call.
            model = proto = _inlined(_with_data(proto, self._folder))
        self._empty = onnx.ModelProto(ir_version=proto.ir_version, opset_import=proto.opset_import)
        # Copies of the weights that dimex does not read, so that the rest of the model can go.
        self._kept = onnx.GraphProto(
            initializer=[tensor for tensor in proto.graph.initializer if not _is_plain(tensor)],
            sparse_initializer=proto.graph.sparse_initializer,
        )
        self._sessions: dict[bytes, Any] = {}
        return model

    def prepare(self, op: Op) -> Compute:
        import onnx

        node = onnx.NodeProto.FromString(op.node or b"")
        names = list(op.inputs[: len(op.inputs) - op.has_bias])
        if op.reveals_sizes:
            node.output[:] = [name or f"omitted {i}" for i, name in enumerate(node.output)]
        if not any(a.HasField("g") or a.graphs for a in node.attribute):
            # Without their names, equal ops share a session.
            kept = {tensor.name for tensor in self._kept.initializer}
            kept |= {tensor.values.name for tensor in self._kept.sparse_initializer}
            names = [name and (name if name in kept else f"in {i}") for i, name in enumerate(names)]
            node.input[:] = names
            node.output[:] = [name and f"out {i}" for i, name in enumerate(node.output)]
            node.name = node.doc_string = ""
        sessions, empty, weights, folder = self._sessions, self._empty, self._kept, self._folder
        opened: dict[object, Any] = {}

        def compute(inputs: list[Any], _: list[Tensor | None]) -> list[Any]:
            feed = {
                name: value if isinstance(value, list) else np.asarray(value)
                for name, value in zip(names, inputs, strict=False)
                if value is not None
            }
            kinds = tuple((name, getattr(value, "dtype", None)) for name, value in feed.items())
            if kinds not in opened:
                model = _model_of(node, feed, dict(zip(names, op.dtypes, strict=False)), weights)
                model.MergeFrom(empty)
                data = _with_data(model, folder).SerializeToString()
                opened[kinds] = sessions[data] = sessions.get(data) or _session(data)
            computed = iter(_run(opened[kinds], feed))
            results = [next(computed) if name else None for name in node.output]
            if op.has_bias:
                results[0] = results[0] + np.asarray(inputs[-1])
            return results

        return compute


def _read(model: Source) -> onnx.ModelProto:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        if isinstance(model, str | os.PathLike):
            return onnx.load(model, "protobuf", load_external_data=False)
        return onnx.load_from_string(
            model if isinstance(model, bytes) else model.SerializeToString()
        )
    except (OSError, DecodeError) as error:
        Graph(model)  # If dimex cannot read it either, it says best why.
        raise Error(
            "onnxruntime is a host for ONNX only; this model needs one of your own"
        ) from error


def _nodes_within(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    for node in nodes:
        yield node
        for attribute in node.attribute:
            for graph in [attribute.g, *attribute.graphs]:
                yield from _nodes_within(graph.node)


def _inlined(model: onnx.ModelProto) -> onnx.ModelProto:
    """onnx's inliner forgets the defaults of attributes, so each level of calls first gets them."""
    from onnx.inliner import inline_selected_functions

    # It also refuses a function that imports another version, though that must mean the same.
    versions = {opset.domain: opset.version for opset in model.opset_import}
    for opset in (opset for function in model.functions for opset in function.opset_import):
        opset.version = versions.setdefault(opset.domain, opset.version)
    left = {(f.domain, f.name, f.overload): f for f in model.functions}
    while left:
        inner = {(n.domain, n.op_type) for f in left.values() for n in _nodes_within(f.node)}
        outer = {key: left.pop(key) for key in list(left) if key[:2] not in inner}
        if not outer:
            raise Error("the model's functions call each other in a cycle")
        for node in _nodes_within(model.graph.node):
            if function := outer.get((node.domain, node.op_type, node.overload)):
                given = {attribute.name for attribute in node.attribute}
                node.attribute.extend(a for a in function.attribute_proto if a.name not in given)
        model = inline_selected_functions(model, [key[:2] for key in outer])
    return model


def _is_plain(tensor: onnx.TensorProto) -> bool:
    import onnx

    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
    return dtype.name == "bfloat16" or (dtype.isbuiltin == 1 and dtype.kind in "biuf")


def _with_data(model: onnx.ModelProto, folder: str | None) -> onnx.ModelProto:
    import onnx

    if folder is not None:
        onnx.load_external_data_for_model(model, folder)
    return model


def _model_of(
    node: onnx.NodeProto,
    feed: dict[str, Any],
    dtypes: dict[str, str | None],
    weights: onnx.GraphProto,
) -> onnx.ModelProto:
    from onnx import GraphProto, ModelProto, ValueInfoProto, helper

    graph = GraphProto(name="op", node=[node])
    graph.output.extend(ValueInfoProto(name=name) for name in node.output if name)
    graph.initializer.extend(t for t in weights.initializer if t.name in dtypes)
    graph.sparse_initializer.extend(
        t for t in weights.sparse_initializer if t.values.name in dtypes
    )
    for name, value in feed.items():
        is_list = isinstance(value, list)
        items = value if is_list else [value]
        if not items and not dtypes[name]:
            raise Error("an empty sequence has items of unknown dtype")
        dtype = items[0].dtype if items else np.dtype(str(dtypes[name]).replace("string", "O"))
        declare = (
            helper.make_tensor_sequence_value_info if is_list else helper.make_tensor_value_info
        )
        graph.input.append(declare(name, helper.np_dtype_to_tensor_dtype(dtype), None))
    return ModelProto(graph=graph)


def _packed(array: Any) -> Any:
    import onnx
    import onnxruntime

    tensor = onnx.numpy_helper.from_array(array)
    data = tensor.raw_data
    value = onnxruntime.OrtValue.ortvalue_from_shape_and_type(array.shape, tensor.data_type)
    ctypes.memmove(value.data_ptr(), data, len(data))
    return value


def _unpacked(value: Any) -> Any:
    import onnx

    data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    tensor = onnx.TensorProto(dims=value.shape(), data_type=value.element_type(), raw_data=data)
    return onnx.numpy_helper.to_array(tensor)


def _run(session: Any, feed: dict[str, Any]) -> list[Any]:
    """Dtypes that NumPy lacks go as bytes. onnxruntime would refuse them, or give them as uint8."""
    values = [*session.get_inputs(), *session.get_outputs()]
    if not any(re.search(r"bfloat|float[48]|int[24]\b", value.type) for value in values):
        return list(session.run(None, feed))
    packed = {name: _packed(array) for name, array in feed.items()}
    return [_unpacked(value) for value in session.run_with_ort_values(None, packed)]


def _session(model: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # A model has many sessions, so none keeps threads or memory.
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
