"""Symbolic shape inference for ONNX and Paddle models."""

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
