"""Recipes on constants that runtimes may disagree about: signed zeros, NaN, and overflow."""

from typing import Any

import numpy as np
from onnx import TensorProto

from .graph import Graph, Value

_FLOATS = (0.0, -0.0, 0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.5, np.nan, np.inf, -np.inf, 3e38, 1e-40)
_UNARY = ("Neg", "Abs", "Relu", "Floor", "Ceil", "Round", "Sqrt", "Reciprocal", "Sign", "Identity")
_BINARY = ("Add", "Sub", "Mul", "Div", "Min", "Max", "Min", "Max", "Pow", "Sum")
_REDUCTIONS = ("ReduceSum", "ReduceProd", "ReduceMin", "ReduceMax")


def _constant(g: Graph, dtype: Any, count: int) -> Value:
    choices: tuple[Any, ...] = _FLOATS
    if dtype != np.float32:
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        choices = (0, 1, 2, 3, 7, least, most, most - 1, most // 2 + 1, min(100000, most))
        choices += (-2, -7) if least else ()  # Not -1: dividing the least by it traps.
    return g.constant(np.array([g.pick(*choices) for _ in range(count)], dtype))


def _step(g: Graph, x: Value) -> Value:
    dtype = x.sample.dtype
    other = _constant(g, dtype, g.pick(1, len(x.sample)))
    kind = g.pick(*["unary", "binary"] * 3, "reduce", "reduce", "Clip", "Where", "Mod", "CumSum")
    if kind == "unary":
        return g.op(g.pick(*_UNARY), x)
    if kind == "binary":
        return g.op(g.pick(*_BINARY), x, other)
    if kind == "reduce":
        return g.op(g.pick(*_REDUCTIONS), x)
    if kind == "Clip":
        bounds = [g.pick(None, _constant(g, dtype, 1).sample[0]) for _ in range(2)]
        return g.op("Clip", x, min=bounds[0], max=bounds[1])
    if kind == "Where":
        return g.op(
            "Where", g.op(g.pick("Less", "Equal"), x, other), *g.random.sample([x, other], 2)
        )
    if kind == "Mod":
        return g.op("Mod", x, other, fmod=1 if dtype == np.float32 else g.pick(0, 1))
    return g.op("CumSum", x, 0)


def edge_values(g: Graph) -> Value:
    dtype = g.pick(np.float32, np.float32, np.float32, np.int32, np.int64, np.int8, np.uint8)
    x = _constant(g, dtype, g.pick(1, 2, 3))
    for _ in range(g.pick(1, 2, 3)):
        x = _step(g, x)
    if dtype != np.float32 or g.chance(0.2):
        g.exposed.append(g.op("Identity", x))
        to = g.pick(TensorProto.BOOL, TensorProto.INT32, TensorProto.UINT8)
        # dimex assumes that an int64 which it cannot follow survives a cast to int32.
        is_narrowed = dtype == np.int64 and to == TensorProto.INT32
        x = g.op("Cast", g.within(2**31 - 1, x) if is_narrowed else x, to=to)
    else:
        x = g.op("Concat", x, g.op("Div", [1.0], x), axis=0)  # That shows the sign of a zero.
    g.exposed.append(g.op("Identity", x))
    return g.tensor()


RECIPES = (edge_values,) * 3
