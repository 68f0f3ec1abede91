"""Symbolic shape inference for ONNX, Paddle and StableHLO."""

import importlib
from typing import TYPE_CHECKING, Any

from ._native import CannotRun, Error, Refused, version
from .annotate import IncompleteInference, infer_shapes, infer_shapes_path
from .check import Check
from .comparison import Diff, Witness, diff
from .costs import Cost, Figures
from .expr import Expr, expr
from .groups import Fusion, Group
from .launch import KernelRun, Launch, Launches
from .model import Model, infer, known_ops
from .passes import Editor
from .placement import Fit, Memory
from .symbolic import SymbolicShapeInference, stand_in
from .values import Branch, Guard, Unchecked, Value

if TYPE_CHECKING:
    from .hosts import OnnxRuntimeHost as OnnxRuntimeHost
    from .runtime import compile as compile

__version__ = version()
__all__ = [
    "Branch",
    "CannotRun",
    "Check",
    "Cost",
    "Diff",
    "Editor",
    "Error",
    "Expr",
    "Figures",
    "Fit",
    "Fusion",
    "Group",
    "Guard",
    "IncompleteInference",
    "KernelRun",
    "Launch",
    "Launches",
    "Memory",
    "Model",
    "Refused",
    "SymbolicShapeInference",
    "Unchecked",
    "Value",
    "Witness",
    "diff",
    "expr",
    "infer",
    "infer_shapes",
    "infer_shapes_path",
    "known_ops",
    "stand_in",
]


def __getattr__(name: str) -> Any:
    """These two need NumPy, which the rest does not."""
    module = {"compile": ".runtime", "OnnxRuntimeHost": ".hosts"}.get(name)
    if not module:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(module, __name__), name)
