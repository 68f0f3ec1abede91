"""Read the shapes that a tool has written into a model as if dimex had reported them."""

import ast
import functools
from collections.abc import Mapping
from typing import Any

import onnx
from onnx import helper

from tools.reports import Expression, Report

Fraction = tuple[str, str]


def call(name: str, operands: list[Fraction]) -> Fraction:
    whole = [f"({top} // {bottom})" for top, bottom in operands]
    match name.lower(), operands:
        case "floor", [_]:
            return whole[0], "1"
        case "ceiling", [(top, bottom)]:
            return f"(-(-{top} // {bottom}))", "1"
        case "mod", [_, _]:
            return f"({whole[0]} % {whole[1]})", "1"
        case ((("min" | "max") as extremum), [_, _, *_]):
            return f"{extremum}({', '.join(whole)})", "1"
    raise ValueError(name)


def fraction_of(node: ast.expr, symbols: Mapping[str, str]) -> Fraction:
    """Only arithmetic passes, so a name in a model is never run as code."""
    inner = functools.partial(fraction_of, symbols=symbols)
    match node:
        case ast.Constant(int(number)):
            return f"({number})", "1"
        case ast.Name(name):
            return symbols[name], "1"
        case ast.UnaryOp(ast.USub(), operand):
            top, bottom = inner(operand)
            return f"(-{top})", bottom
        case ast.Call(ast.Name(name), arguments, []):
            return call(name, [inner(argument) for argument in arguments])
        case ast.BinOp(left, operator, right):
            (a, b), (c, d) = inner(left), inner(right)
            forms: dict[type, Fraction] = {
                ast.Add: (f"({a}*{d} + {c}*{b})", f"({b}*{d})"),
                ast.Sub: (f"({a}*{d} - {c}*{b})", f"({b}*{d})"),
                ast.Mult: (f"({a}*{c})", f"({b}*{d})"),
                ast.Div: (f"({a}*{d})", f"({b}*{c})"),
                ast.FloorDiv: (f"({a}*{d} // ({b}*{c}))", "1"),
                ast.Mod: (f"({a}*{d} % ({b}*{c}))", f"({b}*{d})"),
                ast.Pow: (f"({a}**({c} // {d}))", f"({b}**({c} // {d}))"),
            }
            return forms[type(operator)]
    raise ValueError(node)


def formula_of(text: str, symbols: Mapping[str, str]) -> str | None:
    """A dim's name as integer arithmetic, if it is some in these symbols."""
    try:
        top, bottom = fraction_of(ast.parse(text, mode="eval").body, symbols)
    except (SyntaxError, ValueError, KeyError, RecursionError):
        return None
    return f"{top} // {bottom}"


class Reader:
    """A name that is no formula stands for the first dim that has it."""

    def __init__(self) -> None:
        self.symbols: dict[str, str] = {}
        self.origins: dict[str, Any] = {}

    def dim(self, value: onnx.ValueInfoProto, axis: int, is_input: bool) -> Expression:
        dim = value.type.tensor_type.shape.dim[axis]
        if dim.HasField("dim_value") and dim.dim_value >= 0:
            return int(dim.dim_value)
        if dim.dim_param in self.symbols:
            return self.symbols[dim.dim_param]
        if not is_input and (formula := formula_of(dim.dim_param, self.symbols)):
            return formula
        symbol = f"s{len(self.origins)}"
        self.origins[symbol] = {"value": value.name, "axis": axis}
        if dim.dim_param:
            self.symbols[dim.dim_param] = symbol
        return symbol

    def value(self, value: onnx.ValueInfoProto, is_input: bool) -> dict[str, Any]:
        tensor, claims = value.type.tensor_type, dict[str, Any]()
        if tensor.elem_type:
            dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            claims["dtype"] = "string" if dtype.kind == "O" else dtype.name
        if tensor.HasField("shape"):
            rank = len(tensor.shape.dim)
            claims["shape"] = [self.dim(value, axis, is_input) for axis in range(rank)]
        return claims


def report_of(source: onnx.GraphProto, annotated: onnx.GraphProto) -> Report:
    reader = Reader()
    values: dict[str, Any] = {name: {} for node in source.node for name in node.output}
    values |= {value.name: {} for value in source.output}
    inputs = {value.name: reader.value(value, True) for value in source.input}
    values |= {v.name: reader.value(v, False) for v in [*annotated.value_info, *annotated.output]}
    return Report({"symbols": reader.origins, "guards": [], "values": values | inputs})
