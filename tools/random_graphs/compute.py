"""Recipes that compute: elementwise ops, reductions, products, windows and resampling."""

from typing import Any

import numpy as np
from onnx import TensorProto

from .graph import Discard, Graph, Value
from .sizes import SCALES, Size, dim_of, scalar, size, vector

_UNARY = (
    "Abs Celu Dropout Elu Erf Gelu HardSigmoid Hardmax IsNaN LeakyRelu LogSoftmax Mish Sigmoid Sin "
    "Softmax Softplus Tanh Trilu"
)
_REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"
_EQUATIONS = ("ij,jk->ik", "...ij,...jk->...ik", "ij,ij->i", "i,j", "...i,...i", "ii,i->i", "ba,ac")


def _ones(*shape: int) -> Any:
    return np.ones(shape, np.float32)


def _filled(g: Graph, *sizes: Size) -> Value:
    return g.op("ConstantOfShape", vector(g, list(sizes)))


def unary(g: Graph) -> Value:
    return g.op(g.pick(*_UNARY.split()), g.tensor(2))


def broadcast(g: Graph) -> Value:
    op_type = g.pick("Add", "Sub", "Mul", "Less", "PRelu", "Sum", "Mean", "Max", "Where")
    operands = [g.tensor() for _ in range(3 if op_type in ("Sum", "Max", "Where") else 2)]
    if op_type == "Where":
        operands[0] = g.op("Cast", operands[0], to=TensorProto.BOOL)
    return g.op(op_type, *operands)


def reduce(g: Graph) -> Value:
    x, keepdims = g.tensor(1), g.pick(None, 0, 1)
    if g.chance(0.2):
        return g.op(g.pick("ArgMax", "ArgMin"), x, axis=g.axis(x.rank), keepdims=keepdims)
    return g.op(
        "Reduce" + g.pick(*_REDUCTIONS.split()),
        x,
        axes=g.axes(x.rank) if g.chance(0.7) else g.pick(None, []),
        keepdims=keepdims,
        noop_with_empty_axes=1 if g.chance(0.2) else None,
    )


def matmul(g: Graph) -> Value:
    x = g.tensor(1)
    if g.chance(0.4):
        return g.op("MatMul", x, g.tensor(1))
    leading = [size(g, 1, 2) for _ in range(g.pick(0, 0, 1))]
    return g.op("MatMul", x, _filled(g, *leading, dim_of(g, x, x.rank - 1), size(g)))


def gemm(g: Graph) -> Value:
    a, b, c = g.tensor(2, 2), g.tensor(2, 2), g.pick(g.tensor(0, 2), _ones(1))
    return g.op("Gemm", a, b, c, transA=g.pick(0, 1), transB=g.pick(0, 1))


def einsum(g: Graph) -> Value:
    equation = g.pick(*_EQUATIONS)
    terms = equation.split("->")[0].split(",")
    ranks = [len(term.replace("...", "?")) for term in terms]
    return g.op("Einsum", *(g.tensor(rank, rank) for rank in ranks), equation=equation)


def normalize(g: Graph) -> Value:
    x = g.tensor(3)
    if g.chance(0.5):
        scale = _filled(g, dim_of(g, x, x.rank - 1))
        return g.random.choice(g.ops("LayerNormalization", 3, x, scale, axis=g.axis(x.rank)))
    scale = _ones(g.shape(x)[1])
    if g.chance(0.5):
        return g.op("InstanceNormalization", x, scale, scale)
    return g.op("BatchNormalization", x, *[scale] * 4)


def quantize(g: Graph) -> Value:
    if g.chance(0.5):
        return g.op("QuantizeLinear", g.tensor(), 0.5, g.pick(None, np.int8(0)))
    return g.op("DequantizeLinear", *g.ops("DynamicQuantizeLinear", 3, g.tensor()))


def _window(g: Graph, count: int) -> dict[str, Any]:
    window = {
        "kernel_shape": g.ints(count, 1, 3),
        "strides": g.pick(None, g.ints(count, 1, 3)),
        "dilations": g.pick(None, None, g.ints(count, 1, 2)),
    }
    if g.chance(0.35):
        return window | {"auto_pad": g.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
    return window | {"pads": g.pick(None, g.ints(2 * count, 0, 1), g.ints(2 * count, 0, 2))}


def convolve(g: Graph) -> Value:
    x = g.tensor(3, 4)
    window, channels = _window(g, x.rank - 2), dim_of(g, x, 1)
    kernel, group = window["kernel_shape"], g.pick(1, 1, 1, 2)
    if g.chance(0.3):
        del window["kernel_shape"]
    if g.chance(0.6):
        weights = _filled(g, 2, g.op("Div", channels, [group]), *kernel)
        return g.op("Conv", x, weights, g.pick(None, _ones(2)), group=group, **window)
    return g.op(
        "ConvTranspose",
        x,
        _filled(g, channels, 2, *kernel),
        group=group,
        output_padding=g.pick(None, g.ints(len(kernel), 0, 1)),
        output_shape=g.ints(len(kernel), 2, 9) if g.chance(0.15) else None,
        **window,
    )


def pool(g: Graph) -> Value:
    x, op_type = g.tensor(3, 4), g.pick("MaxPool", "AveragePool", "LpPool")
    if g.chance(0.15):
        return g.op("Global" + op_type, x)
    count = g.pick(1, 2) if op_type == "MaxPool" else 1
    return g.ops(op_type, count, x, ceil_mode=g.pick(None, 1), **_window(g, x.rank - 2))[0]


def resize(g: Graph) -> Value:
    x = g.tensor(1, 4)
    axes = g.axes(x.rank) if g.opset >= 18 and g.chance(0.4) else None
    count = len(axes or range(x.rank))
    roi = _ones(0) if g.opset in (11, 12) else None
    if g.opset < 11 or g.chance(0.5):
        scales: Any = [g.pick(1.0, g.pick(*SCALES)) for _ in range(count)]
        if g.chance(0.2):
            wanted = g.op("Cast", vector(g, [size(g) for _ in scales]), to=TensorProto.FLOAT)
            scales = g.op("Div", wanted, g.op("Cast", g.op("Shape", x), to=TensorProto.FLOAT))
        return g.op("Upsample" if g.opset < 10 else "Resize", x, roi=roi, scales=scales, axes=axes)
    return g.op(
        "Resize",
        x,
        roi=roi,
        scales=roi,
        sizes=vector(g, [size(g) for _ in range(count)]),
        axes=axes,
        keep_aspect_ratio_policy=g.pick(None, None, "not_larger", "not_smaller"),
    )


def grid_sample(g: Graph) -> Value:
    x = g.tensor(4, 4)
    batch = dim_of(g, x, 0)
    if g.opset >= 20 and g.chance(0.5):
        grid = g.op("AffineGrid", _filled(g, batch, 2, 3), vector(g, [batch, 1, size(g), size(g)]))
    else:
        grid = _filled(g, size(g) if g.chance(0.2) else batch, size(g), size(g), 2)
    return g.op("GridSample", x, grid)


def recurrent(g: Graph) -> Value:
    op_type, gates, count = g.pick(("RNN", 1, 2), ("GRU", 3, 2), ("LSTM", 4, 3))
    direction, directions = g.pick(("forward", 1), ("bidirectional", 2))
    x = g.tensor(3, 3)
    if g.may_be_empty(x):
        raise Discard  # onnxruntime's GRU aborts.
    weights = _filled(g, directions, 2 * gates, dim_of(g, x, 2)), _ones(directions, 2 * gates, 2)
    return g.random.choice(g.ops(op_type, count, x, *weights, hidden_size=2, direction=direction))


def signal(g: Graph) -> Value:
    x = g.op("Unsqueeze", g.tensor(2, 2), axes=[2])
    if g.chance(0.5):
        length = scalar(g, size(g)) if g.chance(0.5) else None
        return g.op("DFT", x, dft_length=length, axis=g.pick(None, 0, 1), onesided=g.pick(0, 1))
    window = g.op(g.pick("HannWindow", "HammingWindow", "BlackmanWindow"), scalar(g, size(g)))
    return g.op("STFT", x, g.pick(1, 2, 3), window, onesided=g.pick(None, 0))


def attention(g: Graph) -> Value:
    q = g.tensor(4, 4)
    batch, heads, width = dim_of(g, q, 0), g.pick(1, dim_of(g, q, 1)), dim_of(g, q, 3)
    new, past = size(g), size(g, 0, 2)
    keys, values = _filled(g, batch, heads, new, width), _filled(g, batch, heads, new, 3)
    caches = _filled(g, batch, heads, past, width), _filled(g, batch, heads, past, 3)
    return g.random.choice(g.ops("Attention", 4, q, keys, values, None, *caches))


RECIPES = (
    *(broadcast, reduce, convolve, pool, resize) * 3,
    unary,
    matmul,
    matmul,
    gemm,
    einsum,
    normalize,
    quantize,
    grid_sample,
    recurrent,
    signal,
    attention,
)
