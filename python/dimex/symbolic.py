"""A stand-in for onnxruntime's symbolic shape inference, and the call that puts it in place."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

from ._graph import Proto
from ._native import CannotRun
from .annotate import annotated, infer_shapes, infer_shapes_path


class SymbolicShapeInference:
    """Like the class of that name in onnxruntime.tools.symbolic_shape_infer.

    The options have no effect: dimex clamps exactly, and merges only what it proves. The members
    with underscores are those that onnxruntime's subclass relies on.
    """

    def __init__(
        self,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
        prefix: str = "",
    ) -> None:
        self.int_max_, self.auto_merge_, self.prefix_ = int_max, auto_merge, prefix
        self.guess_output_rank_, self.verbose_ = guess_output_rank, verbose
        self.run_ = True
        self.symbolic_dims_: dict[str, Any] = {}
        self.known_vi_: dict[str, Any] = {}

    @staticmethod
    def infer_shapes(
        in_mp: Proto,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
        *,
        in_place: bool = False,
    ) -> Any:
        return infer_shapes(in_mp, in_place=in_place)

    def _preprocess(self, in_mp: Any) -> None:
        import onnx

        from . import _protos

        self._source, self._skeleton, self.run_ = in_mp, _protos.skeleton(in_mp), True
        vars(self).pop("out_mp_", None)
        graph = self._skeleton.graph
        self.graph_inputs_ = {info.name: info for info in graph.input}
        self.initializers_ = {tensor.name: tensor for tensor in in_mp.graph.initializer}
        self.known_vi_ = self.graph_inputs_ | {
            tensor.name: onnx.helper.make_tensor_value_info(
                tensor.name, tensor.data_type, tensor.dims
            )
            for tensor in graph.initializer
        }

    @functools.cached_property
    def out_mp_(self) -> Any:
        """The annotated model. Its weights are copied only when it is asked for."""
        return infer_shapes(self._source, must_run=False)

    def _get_shape(self, node: Any, idx: int) -> list[int | str | None] | None:
        tensor = self.known_vi_[node.input[idx]].type.tensor_type
        if not tensor.HasField("shape"):
            return None
        return [
            dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None
            for dim in tensor.shape.dim
        ]

    def _get_sympy_shape(self, node: Any, idx: int) -> list[Any]:
        """It is asked about each input of the model. A subclass may put sizes in place of names."""
        return list(self._get_shape(node, idx) or ())

    def _infer_impl(self, start_sympy_data: object = None) -> bool:
        """Fills `known_vi_`, and returns whether every value has a shape."""
        import onnx

        self.run_ = False
        for name, info in self.graph_inputs_.items():
            dims = info.type.tensor_type.shape.dim
            if name in self.initializers_ or not dims:
                continue
            for axis, dim in enumerate(dims):
                if not dim.HasField("dim_value") and not dim.dim_param:
                    dim.dim_param = f"{name}_dim{axis}"
            for dim, size in zip(
                dims, self._get_sympy_shape(onnx.NodeProto(input=[name]), 0), strict=True
            ):
                if isinstance(size, int):
                    dim.dim_value = size
        try:
            shapes, loss = annotated(self._skeleton)
        except CannotRun:
            return False
        graph = shapes.graph
        self.known_vi_ |= {info.name: info for info in (*graph.value_info, *graph.output)}
        return not loss

    def _update_output_from_vi(self) -> None:
        """The outputs of `out_mp_` have their shapes already."""


def _swap(replacements: Mapping[Any, Any], folder: Path, *others: ModuleType) -> None:
    """In the modules that have been loaded from a folder: their names, and their classes' bases."""
    by_id = {id(old): new for old, new in replacements.items()}
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        if module not in others and not Path(names.get("__file__") or "/").is_relative_to(folder):
            continue
        for name, item in list(names.items()):
            if id(item) in by_id:
                names[name] = by_id[id(item)]
            elif isinstance(item, type) and any(id(base) in by_id for base in item.__bases__):
                item.__bases__ = tuple(by_id.get(id(base), base) for base in item.__bases__)


def stand_in() -> ExitStack:
    """Makes onnxruntime's tools, and all later callers of onnx.shape_inference, use dimex.

    It works before or after they are imported. In a `with` statement, it is undone at the end.
    """
    import onnx
    import onnxruntime

    importlib.import_module("._protos", __package__)  # It keeps onnx's own function.
    script = importlib.import_module("onnxruntime.tools.symbolic_shape_infer")
    # The transformer tools import the same file a second time, under this name.
    twin = sys.modules.setdefault("symbolic_shape_infer", script)
    replacements = {
        onnx.shape_inference.infer_shapes: functools.partial(infer_shapes, must_run=False),
        onnx.shape_inference.infer_shapes_path: infer_shapes_path,
        twin.SymbolicShapeInference: SymbolicShapeInference,
        script.SymbolicShapeInference: SymbolicShapeInference,
    }
    places = Path(onnxruntime.__file__).parent, onnx.shape_inference
    _swap(replacements, *places)
    undo = ExitStack()
    undo.callback(_swap, {new: old for old, new in replacements.items()}, *places)
    return undo
