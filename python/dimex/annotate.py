"""Stand-ins for the shape inference of onnx. Only they and their users need that package."""

from __future__ import annotations

import os
import shutil
import warnings
from collections.abc import Iterable
from typing import Any

from ._graph import Graph, Proto
from ._native import CannotRun, Error, decoded, library
from .expr import Expr
from .passes import Editor
from .values import TENSOR, Reader, results_of


class IncompleteInference(UserWarning):
    """Some values have been left without a shape."""


def _warn(message: str) -> None:
    warnings.warn(f"shape inference is incomplete: {message}", IncompleteInference, stacklevel=3)


def _describe_loss(graph: Graph, names: list[str]) -> str:
    library.dx_analysis_infer_all(graph.analysis)
    cause = library.dx_analysis_warning(graph.analysis, 0)
    others = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return f"no shape for {names[0]!r}{others}" + (f"; {decoded(cause)}" if cause else "")


def annotated(stripped: Any, assume: Iterable[Expr | str] = ()) -> tuple[Any, str | None]:
    """A skeleton with its shapes, and what they lack."""
    from . import _protos

    editor = Editor(stripped, assume=assume)
    result = _protos.own_copy(editor.to_bytes())
    lost = _protos.unranked(result.graph)
    return result, _describe_loss(editor._graph, lost) if lost else None


def infer_shapes(
    model: Proto | bytes,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    *,
    assume: Iterable[Expr | str] = (),
    in_place: bool = False,
    must_run: bool = True,
) -> Any:
    """Like onnx.shape_inference.infer_shapes: a new ModelProto, with every value's shape.

    With `in_place` it annotates and returns `model` itself. Data is always followed. A model that
    can never run raises an error that is both CannotRun and onnx's InferenceError; without
    `must_run` and `strict_mode` it only warns, as onnx lets such a model pass.
    """
    import onnx

    from . import _protos

    if not isinstance(model, onnx.ModelProto if in_place else onnx.ModelProto | bytes):
        raise TypeError(f"infer_shapes takes a ModelProto, not {type(model).__name__}")
    if isinstance(model, bytes):
        model, in_place = _protos.own_copy(model), True
    stripped = _protos.skeleton(model)
    _protos.check_as_onnx(stripped, check_type, strict_mode, data_prop)
    try:
        shapes, loss = annotated(stripped, assume)
    except CannotRun as error:
        if must_run or strict_mode:
            raise _protos.InferenceError(str(error)) from None
        shapes, loss = stripped, str(error)
    if loss:
        _warn(loss)
    result = model if in_place else _protos.own_copy(model)
    _protos.copy_annotations(shapes, result)
    return result


def infer_shapes_path(
    model_path: str | os.PathLike[str],
    output_path: str | os.PathLike[str] = "",
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    *,
    assume: Iterable[Expr | str] = (),
) -> None:
    """Like onnx.shape_inference.infer_shapes_path. By default it replaces the file."""
    import onnx

    from . import _protos

    source, target = os.fspath(model_path), os.fspath(output_path) or os.fspath(model_path)
    graph = Graph(source).state(assume)
    if library.dx_onnx_has_data_file(graph.pointer, os.fsencode(target)):
        raise Error(f"{target} holds the model's weights; choose another name")
    if check_type or strict_mode:
        stripped = _protos.skeleton(onnx.load(source, "protobuf", load_external_data=False))
        _protos.check_as_onnx(stripped, check_type, strict_mode, data_prop)
    try:
        graph.context.did(
            library.dx_onnx_write_file(graph.pointer, os.fsencode(target), None, None)
        )
    except CannotRun as error:
        if strict_mode:
            raise _protos.InferenceError(str(error)) from None
        _warn(str(error))
        if not (os.path.exists(target) and os.path.samefile(source, target)):
            shutil.copyfile(source, target)
        return
    graph.context.did(library.dx_analysis_infer_all(graph.analysis))
    shapes = {
        value: library.dx_analysis_get(graph.analysis, value) for value in results_of(graph.top)
    }
    if lost := [
        Reader(graph).name(value)
        for value, shape in shapes.items()
        if library.dx_shape_get_kind(shape) == TENSOR and library.dx_shape_rank(shape) < 0
    ]:
        _warn(_describe_loss(graph, lost))
