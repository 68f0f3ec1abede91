"""Stand-ins for the shape inference of onnx and of onnxruntime."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._graph import Graph, Proto
from ._native import declare, library
from .expr import Expr

declare(onnx_write_file="ipspp")


def infer_shapes(
    model: Proto | bytes,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    *,
    assume: Iterable[Expr | str] = (),
) -> Any:
    """Like onnx.shape_inference.infer_shapes: a new ModelProto, with every value's shape.

    The three flags have no effect. Data is always followed, and a model that can never run always
    raises CannotRun.
    """
    import onnx

    graph = Graph(model)
    graph.assume(assume)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "annotated.onnx")
        graph.context.did(library.dx_onnx_write_file(graph.pointer, os.fsencode(path), None, None))
        return onnx.load_model_from_string(path.read_bytes())


class SymbolicShapeInference:
    """Like the class of that name in onnxruntime.tools.symbolic_shape_infer."""

    @staticmethod
    def infer_shapes(
        in_mp: Proto,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
    ) -> Any:
        """The options have no effect: dimex clamps exactly, and merges only what it proves."""
        return infer_shapes(in_mp)
