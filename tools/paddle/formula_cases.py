"""Arguments for the operators that kernels compute, with the values at which formulas differ."""

from collections.abc import Callable
from typing import Any

import numpy as np
import paddle
from paddle import _C_ops

from tools.paddle.operands import CPU, F32, I32, I64, Case, Input, b, call, f, given, op, w

_random = np.random.default_rng(0)
_types = paddle.pir.core.DataType

CORNERS = [0, 0.5, 1, 1.5, 2.5, 3, 6, 1e-4, 19, 21, 100]


def signed(*dims: int, dtype: str = "float32") -> Input:
    return Input(np.asarray(_random.uniform(-8, 8, dims)).astype(dtype))


def row(values: list[float]) -> Input:
    return Input(np.asarray([values], "float32"))


def column(of: Input) -> Input:
    return Input(of.array.T.copy())


def fused(names: str, *arguments: object) -> list[Case]:
    """A view is in a group only if an op there reads it."""

    def then_square(build: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *operands: _C_ops.square(paddle.utils.flatten(build(*operands))[0])

    return [Case(then_square(c.build), arguments, c.label) for c in op(names, *arguments)]


FINITE = row([*CORNERS, *(-corner for corner in CORNERS), *signed(40).array])
SPECIAL = row([np.nan, np.inf, -np.inf, 0, 1, -2])
X, IMAGE = signed(3, 5, 6), signed(2, 4, 5, 6)
INTEGERS = signed(3, 5, 6, dtype="int32")

UNARY = """abs square sqrt rsqrt reciprocal exp log erf sin cos tanh floor ceil relu6 sigmoid silu
    swish hardswish isnan assign"""
COMPARISONS = "equal not_equal less_than less_equal greater_than greater_equal"
ARITHMETIC = "add subtract multiply divide minimum maximum"


def elementwise(x: Input) -> list[list[Case]]:
    return [
        op(UNARY, x),
        op(f"{ARITHMETIC} {COMPARISONS} elementwise_pow", x, column(x)),
        *(op("round", x, decimals) for decimals in (0, 1)),
        *(op("pow", x, y) for y in (2.0, 3.0, 0.5, -1.0, 0.0, 1.7)),
        *(op("gelu", x, approximate) for approximate in (False, True)),
        *(op("scale", x, 1.5, -0.25, after) for after in (False, True)),
        *(op("leaky_relu", x, slope) for slope in (0.1, 3.0, -2.0)),
        *(op("elu", x, alpha) for alpha in (0.7, -2.0)),
        *(op("softplus", x, *numbers) for numbers in ((1.0, 20.0), (2.0, 1.5), (-1.5, 3.0))),
        op("hardsigmoid", x, 0.3, 0.4),
        op("hardtanh", x, -1.5, 2.0),
        op("clip", x, -1.5, 2.0),
        op("cast", x, _types.BOOL),
        op("cast", x, _types.FLOAT16),
    ]


ELEMENTWISE = [
    *elementwise(FINITE),
    *elementwise(SPECIAL),
    # On a CPU, Paddle has 0 for the first of NaN, and NaN for the second of minus infinity.
    op("relu logsigmoid", FINITE),
    op(f"{ARITHMETIC} {COMPARISONS} elementwise_pow", INTEGERS, given(range(1, 7), "int32")),
    op("abs square floor ceil sqrt exp reciprocal isnan", INTEGERS),
    op("scale", INTEGERS, 1.5, 0.5, True),
    op("scale", X, w(1), 0.5, False),
    op("clip", X, given([-1], "float32"), given([2], "float32")),
    op("clip", INTEGERS, -1.5, 2.5),
    op("pow", INTEGERS, 2.0),
    call("elementwise_pow", lambda x: _C_ops.elementwise_pow(x, paddle.full([1], 2.0)), X),
    op("where", b(3, 5, 6), X, signed(3, 5, 6)),
    op("logical_and logical_or logical_xor bitwise_and bitwise_or", b(3, 1, 6), b(5, 1)),
    op("logical_and logical_xor bitwise_and bitwise_or", INTEGERS, signed(6, dtype="int32")),
    *(op("logical_not bitwise_not", x) for x in (b(9, 9), INTEGERS)),
    *(op("cast", x, to) for x in (X, INTEGERS, b(9, 9)) for to in (F32, I32, I64, _types.BOOL)),
    op("cast", Input(INTEGERS.array * 50), _types.UINT8),
    op("cast", Input(INTEGERS.array * 50), _types.INT8),
    *(
        fused("dropout", X, None, 0.25, True, mode, 0, False)
        for mode in ("upscale_in_train", "downgrade_in_infer")
    ),
]

FILLS = [
    case
    for dtype in (F32, I32, I64, _types.BOOL)
    for value in ((0.0, 0.5, 1.0) if dtype == _types.BOOL else (-2.75, 0.5, 16777217.0))
    for case in (
        op("full", [40, 50], value, dtype, CPU),
        op("full_like", X, value, dtype, CPU),
        call(
            "full_with_tensor",
            lambda x, value, dtype: _C_ops.full_with_tensor(
                paddle.full([1], value, "float64"), _C_ops.shape64(x), dtype
            ),
            *(X, value, dtype),
        ),
        call(
            "full_with_tensor",
            lambda x, value, dtype: paddle.full(paddle.shape(x), value, dtype),
            *(X, value, dtype),
        ),
    )
]


def joined(build: Callable[..., Any], axis: int) -> Callable[..., Any]:
    return lambda x, y: build([x, _C_ops.square(y)], axis)


MOVES = [
    op("expand", signed(3, 1, 6), [2, -1, 5, 6]),
    op("expand_as", signed(3, 1, 6), X, [3, 5, 6]),
    fused("reshape", X, [0, 5, 2, -1]),
    fused("flatten", X, 1, 2),
    fused("squeeze", signed(3, 1, 6), [1]),
    fused("unsqueeze", X, [0, -1]),
    *(op("transpose", X, order) for order in ([2, 0, 1], [1, 2, 0], [-1, 1, 0])),
    op("slice", X, [2, 1], [1, -3], [2**31 - 1, -1], [1, 1], []),
    op("slice", X, [0], [-9], [2], [1], []),
    op("slice", X, [1], [-1], [2**31 - 1], [1], [1]),
    *(
        op("strided_slice", X, [2], [start], [end], [step])
        for start, end, step in ((1, 9, 2), (-1, -9, -1), (9, 0, -2), (-2, 1, -3), (-9, 4, 3))
    ),
    *(call("concat", joined(_C_ops.concat, axis), X, X) for axis in (0, -1)),
    *(call("stack", joined(_C_ops.stack, axis), X, X) for axis in (0, 2, -1)),
    op("split", X, [1, -1, 2], 2),
    op("split_with_num", X, 3, 2),
    *(op("gather index_select", X, given([2, -1, 0, -3]), axis) for axis in (0, 2)),
    op("gather", X, given([[2], [0]], "int32"), 1),
    op("gather", X, given(1), 1),
    *(op("embedding", given([[1, 0], [4, 1]]), w(5, 6), padding, False) for padding in (-1, 1)),
    *(op("pad", x, [1, 0, 0, 2, 3, 1], 2.5) for x in (X, INTEGERS)),
    *(
        op("pad3d", signed(2, 4, 5, 6, 4), [1, 2, 0, 3, 2, 0], mode, 1.5, layout)
        for mode in ("constant", "reflect", "replicate")
        for layout in ("NCDHW", "NDHWC")
    ),
    *(op("tile", X, repeats) for repeats in ([2], [2, 1, 3], [3, 1, 2, 1])),
    call("arange", lambda: paddle.arange(*(paddle.full([1], n, "int64") for n in (90000, 3, -7)))),
]


def reductions(x: Input, axes: list[int], keeps: bool) -> list[list[Case]]:
    return [
        op("min max amin amax mean", x, axes, keeps),
        op("sum", x, axes, None, keeps),
        op("sum", x, axes, F32, keeps),
        *(op("prod", x, axes, keeps, whole) for whole in (False, True) if x is not INTEGERS),
    ]


def pool(kind: str, layout: str, size: list[int], whole: bool, adaptive: bool) -> list[Case]:
    window = [size, [1, 1], [0, 0], False, True]
    return op("pool2d", IMAGE, *window, layout, kind, whole, adaptive, "EXPLICIT")


def batch_norm(x: Input, layout: str, is_test: bool, is_global: bool) -> list[Case]:
    size = x.array.shape[-1 if layout == "NHWC" else 1]
    weights = [w(size) for _ in range(4)]
    return op("batch_norm*", x, *weights, is_test, 0.9, 0.01, layout, is_global, False)


REDUCTIONS = [
    *(
        case
        for x in (f(3, 5, 6), INTEGERS)
        for axes, keeps in (([-1], False), ([0, 2], True), ([1], False), ([], False))
        for case in reductions(x, axes, keeps)
    ),
    *reductions(Input(np.asarray([[1, np.nan, 2], [np.inf, 0, -np.inf]], "float32")), [1], False),
    op("sum", b(9, 9), [1], None, False),
    *(
        pool(kind, layout, *how)
        for kind in ("avg", "max")
        for layout in ("NCHW", "NHWC")
        for how in (([1, 1], False, True), ([2, 2], True, False))
    ),
    *(op("softmax log_softmax", X, axis) for axis in (-1, 0, 1)),
    # On a CPU, Paddle's log_softmax cuts off at 64 below the maximum.
    op("softmax", row([0, -1e4, -np.inf, -70, 3]), -1),
    op("layer_norm", X, w(6), w(6), 1e-3, 2),
    op("layer_norm", X, None, w(6), 1e-3, 2),
    op("layer_norm", X, w(6), None, 1e-3, 2),
    op("layer_norm", X, None, None, 1e-3, 1),
    op("layer_norm", X, w(30), w(30), 1e-3, 1),
    *(op("instance_norm", x, w(4), w(4), 0.01) for x in (IMAGE, signed(2, 4, 7))),
    *(
        batch_norm(x, layout, *mode)
        for x in (IMAGE, X, signed(7, 4))
        for layout in ("NCHW", "NHWC")
        for mode in ((True, False), (False, True), (False, False))
    ),
]

CASES = [case for cases in ELEMENTWISE + FILLS + MOVES + REDUCTIONS for case in cases]
