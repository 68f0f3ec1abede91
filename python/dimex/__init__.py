"""Symbolic shape inference for ONNX and Paddle models."""

from ._native import CannotRun, Error, version
from .annotate import SymbolicShapeInference, infer_shapes
from .expr import Expr, expr
from .model import Branch, Check, Guard, Model, Unchecked, Value, infer

__version__ = version()
__all__ = [
    "Branch",
    "CannotRun",
    "Check",
    "Error",
    "Expr",
    "Guard",
    "Model",
    "SymbolicShapeInference",
    "Unchecked",
    "Value",
    "expr",
    "infer",
    "infer_shapes",
]
