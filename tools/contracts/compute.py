"""Recipes for the ops that compute."""

from typing import Any

from .case import Case, Operand, recipe

INTEGERS = ("BitShift", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "BitwiseNot")


def _dtype(c: Case) -> str:
    if c.op_type in ("And", "Or", "Xor", "Not"):
        return "bool"
    return "uint8" if c.op_type in INTEGERS else c.dtype()


@recipe(
    "Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu "
    "HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log Mish Neg Not Reciprocal Relu Round "
    "Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Tan Tanh ThresholdedRelu "
    "RandomNormalLike RandomUniformLike Bernoulli",
    can_fail=False,
)
def unary(c: Case) -> None:
    c.op(c.tensor(c.shape(c.rank()), _dtype(c)))


@recipe(
    "Add Sub Mul Div Pow Mod And Or Xor Equal Less LessOrEqual Greater GreaterOrEqual PRelu "
    "BitShift BitwiseAnd BitwiseOr BitwiseXor Min Max Sum Mean"
)
def broadcasting(c: Case) -> None:
    shape, dtype = c.shape(c.rank()), _dtype(c)
    count = c.rank(1, 3) if c.op_type in ("Min", "Max", "Sum", "Mean") else 2
    operands = [c.tensor(c.narrowed(shape), dtype) for _ in range(count)]
    if c.op_type in ("Div", "Mod") and dtype in ("int64", "int32") and c.chance(0.7):
        operands[1] = c.numbers(c.pick(c.number(0, 3), [c.number(0, 3)]), dtype)
    c.op(*operands, direction="LEFT", fmod=int(dtype.startswith("float")))


@recipe("Where")
def where(c: Case) -> None:
    shape, dtype = c.shape(c.rank()), c.dtype()
    c.op(*(c.tensor(c.narrowed(shape), each) for each in ("bool", dtype, dtype)))


@recipe("Clip")
def clip(c: Case) -> None:
    least, greatest = (c.maybe(c.tensor(c.pick([], [], [1]) * (c.opset > 10))) for _ in range(2))
    c.op(c.tensor(c.shape(c.rank())), *([least, greatest] if c.opset > 10 else []))


@recipe("Dropout")
def dropout(c: Case) -> None:
    ratio = c.maybe(c.tensor(c.pick([], [1]), fill=0.5)) if c.opset >= 12 else None
    mode = c.maybe(c.tensor(c.pick([], [1]), "bool", 0))
    c.op(c.tensor(c.shape(c.rank())), ratio=ratio, training_mode=mode, results=c.rank(1, 2))


@recipe("Softmax LogSoftmax Hardmax LpNormalization ArgMax ArgMin")
def along_an_axis(c: Case) -> None:
    rank = c.rank(1)
    c.op(c.tensor(c.shape(rank)), axis=c.pick(None, *[c.axis(rank)] * 3), keepdims=c.pick(0, 1))


@recipe("CumSum")
def cumulative(c: Case) -> None:
    rank = c.rank(1)
    axis = c.pick(c.fixed, c.numbers)(c.pick(c.axis(rank), [c.axis(rank)]))
    c.op(c.tensor(c.shape(rank), c.dtype()), axis, exclusive=c.pick(0, 1), reverse=c.pick(0, 1))


@recipe(
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
    "ReduceSum ReduceSumSquare"
)
def reduce(c: Case) -> None:
    rank = c.rank()
    axes = [axis + c.pick(*[0] * 9, rank) for axis in c.axes(rank)] if rank else []
    c.op(
        c.tensor(c.shape(rank), c.pick(c.dtype(), c.dtype(), "bool")),
        axes=c.pick(None, c.numbers(axes), *[c.fixed(axes)] * 4),
        keepdims=c.pick(0, 1),
        noop_with_empty_axes=c.pick(None, None, 1),
    )


def factors(c: Case) -> tuple[list[int], list[int]]:
    batch, m, k, n = c.shape(c.rank(0, 2), 3), c.size(), c.depth(), c.depth()
    a, b = [*c.narrowed(batch), m, k], [*c.narrowed(batch), k, n]
    return c.pick(a, a, a, [k]), c.pick(b, b, b, [k])


def _per_tensor_or(c: Case, size: int, dtype: str) -> Operand:
    return c.tensor(c.pick([], [1], [size]), dtype)


@recipe("MatMul")
def matmul(c: Case) -> None:
    dtype = c.dtype()
    c.op(*(c.tensor(shape, dtype) for shape in factors(c)))


@recipe("MatMulInteger")
def matmul_integer(c: Case) -> None:
    a, b = factors(c)
    zeros = (c.maybe(_per_tensor_or(c, size, "uint8")) for size in (1, b[-1]))
    c.op(c.tensor(a, "uint8"), c.tensor(b, "uint8"), *zeros)


def _quantized(c: Case, shape: list[int], channels: int) -> list[Operand]:
    each = c.pick([], [1], [channels])
    return [c.tensor(shape, "uint8"), c.tensor(each), c.tensor(each, "uint8")]


@recipe("QLinearMatMul")
def qlinear_matmul(c: Case) -> None:
    a, b = factors(c)
    c.op(*_quantized(c, a, 1), *_quantized(c, b, b[-1]), *_quantized(c, [], 1)[1:])


@recipe("Gemm")
def gemm(c: Case) -> None:
    (m, k, n), (a, b) = c.shape(3), c.ints(2, 0, 1)
    bias = c.tensor(c.narrowed([m, n])) if c.opset < 11 or c.chance(0.7) else None
    operands = c.tensor([k, m] if a else [m, k]), c.tensor([n, k] if b else [k, n])
    c.op(*operands, C=bias, transA=a, transB=b, beta=c.pick(1.0, 1.0, 0.0))


@recipe("Einsum")
def einsum(c: Case) -> None:
    sizes, hidden = dict(zip("ijkl", c.shape(4), strict=True)), c.shape(c.rank(0, 2), 3)
    dots = c.pick("", "", "...")
    terms = ["".join(c.random.sample("ijkl", c.rank(1, 3))) for _ in range(c.rank(1, 3))]
    terms[0] += terms[0][0] * c.chance(0.15)
    kept = "".join(x for x in "ijkl" if x in "".join(terms) and c.chance(0.6))
    result = c.pick("", *[f"->{dots}{kept}"] * 6, f"->{kept}", f"->{dots}{kept}{c.pick(*'iz')}")
    shapes = [(c.narrowed(hidden) if dots else []) + [sizes[x] for x in term] for term in terms]
    c.op(*map(c.tensor, shapes), equation=",".join(dots + term for term in terms) + result)


@recipe("Det")
def det(c: Case) -> None:
    c.op(c.tensor(c.shape(c.rank(0, 2)) + [c.size()] * 2))


def windows(c: Case, count: int) -> dict[str, Any]:
    kernel = c.ints(count, 1, 4)
    auto_pad = c.pick(None, None, None, "VALID", "SAME_UPPER", "SAME_LOWER")
    return {
        "kernel_shape": kernel,
        "strides": c.maybe(c.ints(count, 1, 3)),
        "dilations": c.ints(count, 1, 2) if c.chance(0.3) else None,
        "pads": None if auto_pad else c.maybe([c.rank(0, size - 1) for size in kernel * 2]),
        "auto_pad": auto_pad,
    }


@recipe("Conv ConvInteger QLinearConv ConvTranspose")
def convolution(c: Case) -> None:
    count, group = c.pick(1, 2, 2, 3), c.pick(1, 1, 2)
    named, batch, inner, outer = windows(c, count), c.size(3), c.depth(), c.depth()
    x = [batch, inner * group, *c.shape(count, 9)]
    weights, channels = [outer * group, inner, *named["kernel_shape"]], outer * group
    named |= {"group": group, "kernel_shape": c.maybe(named["kernel_shape"])}
    if c.op_type == "ConvTranspose":
        weights[:2] = inner * group, outer
        named["output_padding"] = c.maybe([c.rank(0, s - 1) for s in named["strides"] or []])
        named["output_shape"] = c.ints(count, 1, 9) if c.chance(0.15) else None
    if c.op_type == "ConvInteger":
        zeros = (c.maybe(_per_tensor_or(c, size, "uint8")) for size in (1, channels))
        c.op(c.tensor(x, "uint8"), c.tensor(weights, "uint8"), *zeros, **named)
    elif c.op_type == "QLinearConv":
        operands = *_quantized(c, x, 1), *_quantized(c, weights, channels)
        bias = c.maybe(c.tensor([channels], "int32"))
        c.op(*operands, *_quantized(c, [], 1)[1:], B=bias, **named)
    else:
        c.op(c.tensor(x), c.tensor(weights), B=c.maybe(c.tensor([channels])), **named)


@recipe("MaxPool AveragePool LpPool")
def pool(c: Case) -> None:
    count = c.pick(1, 2, 2, 3)
    results = c.rank(1, 2) if c.op_type == "MaxPool" and c.opset >= 8 else 1
    c.op(
        c.tensor(c.shape(2, 2) + c.shape(count, 8), c.pick("float32", c.dtype())),
        **windows(c, count),
        ceil_mode=c.pick(None, None, 1),
        count_include_pad=c.maybe(1),
        results=results,
    )


@recipe("GlobalAveragePool GlobalMaxPool GlobalLpPool LRN")
def over_images(c: Case) -> None:
    c.op(c.tensor(c.shape(c.pick(2, 3, 4, 4, 5))), size=c.pick(1, 3, 5))


@recipe("LayerNormalization RMSNormalization SimplifiedLayerNormalization")
def layer_normalization(c: Case) -> None:
    shape = c.shape(c.rank(1))
    axis, is_full = c.axis(len(shape)), c.op_type == "LayerNormalization"
    scale, bias = (c.tensor(c.pick(shape[axis:], c.narrowed(shape))) for _ in range(2))
    c.op(c.tensor(shape), scale, B=c.maybe(bias), axis=axis, results=c.pick(1, 3) if is_full else 1)


@recipe("BatchNormalization InstanceNormalization")
def channel_normalization(c: Case) -> None:
    shape, is_batch = c.shape(c.rank(2)), c.op_type == "BatchNormalization"
    trains = is_batch and c.opset >= 14 and c.chance(0.2)
    c.op(
        c.tensor(shape),
        *(c.tensor([shape[1]]) for _ in range(4 if is_batch else 2)),
        training_mode=int(trains),
        spatial=c.pick(None, None, 0),
        results=3 if trains else 1,
    )


@recipe("GroupNormalization")
def group_normalization(c: Case) -> None:
    shape, groups = c.shape(c.rank(2)), c.rank(1, 3)
    shape[1] = c.depth() * groups
    c.op(c.tensor(shape), c.tensor([shape[1]]), c.tensor([shape[1]]), num_groups=groups)


@recipe("RNN GRU LSTM")
def recurrent(c: Case) -> None:
    (steps, batch), width, hidden, directions = c.shape(2, 3), c.depth(), c.rank(1, 3), c.rank(1, 2)
    rows = hidden * {"RNN": 1, "GRU": 3, "LSTM": 4}[c.op_type]
    lengths = c.indices([batch], "int32") if c.chance(0.6) else c.numbers(c.shape(2), "int32")
    c.op(
        c.tensor([steps, batch, width]),
        c.tensor([directions, rows, width]),
        c.tensor([directions, rows, hidden]),
        B=c.maybe(c.tensor([directions, 2 * rows])),
        sequence_lens=c.maybe(lengths),
        initial_h=c.maybe(c.tensor([directions, batch, hidden])),
        initial_c=c.maybe(c.tensor([directions, batch, hidden])),
        P=c.maybe(c.tensor([directions, 3 * hidden])),
        hidden_size=hidden,
        direction="bidirectional" if directions == 2 else c.pick("forward", "reverse"),
        layout=c.maybe(0),
        results=c.rank(1, 2),
    )


@recipe("Resize Upsample")
def resize(c: Case) -> None:
    shape = c.shape(c.pick(1, 2, 3, 4, 4, 4, 4, 5))
    rank, kept = len(shape), c.pick(0, 2, 2, 2) * (len(shape) > 2)
    axes = c.axes(rank) if c.opset >= 18 and c.chance(0.2) else None
    listed = axes or range(rank)
    scales = [1.0] * kept + [c.pick(0.25, 0.5, 1, 1.5, 2, 2, 3) for _ in shape[kept:]]
    sizes = shape[:kept] + c.shape(rank - kept, 9)
    by_sizes, mode = c.opset >= 11 and c.chance(0.5), c.pick("nearest", "linear", "cubic")
    scales[-1] *= c.pick(*[1] * 20, 0, -1)
    scales, sizes = [scales[axis] for axis in listed], [sizes[axis] for axis in listed]
    empty = c.fixed([], "float32") if 11 <= c.opset < 13 or c.chance(0.3) else None
    given: Operand | str = c.fixed(scales, "float32")
    if c.opset >= 9 and c.chance(0.3):  # As exporters compute them from sizes.
        terms = (c.numbers([1] * kept + c.shape(len(scales) - kept)) for _ in range(2))
        given = c.other("Div", *(c.other("Cast", term, to=1)[0] for term in terms))[0]
    crops = c.chance(0.1)
    c.op(
        c.tensor(shape, c.pick("float32", "float32", "uint8")),
        roi=c.fixed([0] * len(sizes) + [1] * len(sizes), "float32") if crops else empty,
        scales=empty if by_sizes else given,
        sizes=c.numbers(sizes) if by_sizes else None,
        axes=axes,
        mode="linear" if mode == "cubic" and c.opset < 11 else mode,
        antialias=int(mode != "nearest" and c.chance(0.2)),
        keep_aspect_ratio_policy=c.pick(*[None] * 8, "not_larger") if by_sizes else None,
        coordinate_transformation_mode="tf_crop_and_resize"
        if crops
        else c.pick("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"),
    )


@recipe("GridSample")
def grid_sample(c: Case) -> None:
    count, batch = c.rank(2, 3) if c.opset >= 20 else 2, c.size()
    x, grid = [batch, *c.shape(1 + count)], [batch, *c.shape(count), count]
    c.op(c.tensor(x), c.tensor(grid), padding_mode=c.pick("zeros", "border", "reflection"))


@recipe("RoiAlign")
def roi_align(c: Case) -> None:
    count, (height, width) = c.size(), c.ints(2, 1, 3)
    operands = c.tensor([c.depth(), *c.shape(3)]), c.tensor([count, 4]), c.indices([count])
    c.op(*operands, output_height=height, output_width=width, sampling_ratio=c.rank(0, 2))


@recipe("QuantizeLinear DequantizeLinear")
def quantize(c: Case) -> None:
    shape = c.shape(c.rank(1, 3))
    axis, block = c.axis(len(shape)), c.pick(0, 0, 0, 2) * (c.opset >= 21)
    each = c.pick([], [1], [shape[axis]])
    if block:
        each = list(shape)
        each[axis] = -(-shape[axis] // block)
    x = c.tensor(shape, "float32" if c.op_type == "QuantizeLinear" else "uint8")
    c.op(x, c.tensor(each), c.maybe(c.tensor(each, "uint8")), axis=axis, block_size=block)


@recipe("DynamicQuantizeLinear", can_fail=False)
def dynamic_quantize(c: Case) -> None:
    c.op(c.tensor(c.shape(c.rank())), results=3)


@recipe("MeanVarianceNormalization")
def mean_variance_normalization(c: Case) -> None:
    rank = c.rank(1)
    c.op(c.tensor(c.shape(rank)), axes=c.maybe(c.axes(rank)))


@recipe("Multinomial")
def multinomial(c: Case) -> None:
    c.op(c.tensor(c.shape(2)), sample_size=c.rank(1, 3))


@recipe("HannWindow HammingWindow BlackmanWindow")
def window(c: Case) -> None:
    c.op(c.numbers(c.size()), periodic=c.pick(0, 1))


@recipe("DFT")
def dft(c: Case) -> None:
    shape, inverse = c.shape(c.rank(2, 3), 9), c.pick(0, 1)
    parts = c.pick(1, 2)
    c.op(
        c.tensor([*shape, parts]),
        dft_length=c.maybe(c.numbers(c.size(9))),
        axis=c.fixed(c.rank(0, len(shape) - 1)),
        inverse=inverse,
        onesided=c.pick(0, 1) * (parts == 1 + inverse),
    )


@recipe("STFT")
def stft(c: Case) -> None:
    frame, parts, has_window = c.depth(6), c.pick([], [1], [1], [2]), c.chance(0.6)
    c.op(
        c.tensor([c.size(3), c.size(20), *parts]),
        c.numbers(c.depth()),
        window=c.tensor([frame]) if has_window else None,
        frame_length=c.numbers(frame) if not has_window or c.chance(0.5) else None,
        onesided=c.pick(0, 1) * (parts != [2]),
    )


@recipe("AffineGrid")
def affine_grid(c: Case) -> None:
    count, batch = c.rank(2, 3), c.size()
    c.op(c.tensor([batch, count, count + 1]), c.numbers([batch, *c.shape(count + 1)]))


@recipe("Attention")
def attention(c: Case) -> None:
    (batch, queries, keys, past), shared = c.shape(4, 3), c.rank(1, 2)
    heads, depth, value_depth, has_past = shared * c.rank(1, 2), c.depth(), c.depth(), c.chance(0.4)
    is_packed, total = c.chance(0.4), keys + past * has_past
    shapes = (heads, queries, depth), (shared, keys, depth), (shared, keys, value_depth)
    mask = [*c.narrowed([batch, heads]), queries, total]
    c.op(
        *(c.tensor([batch, n, h * d] if is_packed else [batch, h, n, d]) for h, n, d in shapes),
        attn_mask=c.maybe(c.tensor(mask, c.pick("float32", "bool"))),
        past_key=c.tensor([batch, shared, past, depth]) if has_past else None,
        past_value=c.tensor([batch, shared, past, value_depth]) if has_past else None,
        q_num_heads=heads if is_packed else None,
        kv_num_heads=shared if is_packed else None,
        is_causal=c.pick(0, 1),
        results=3 if has_past else 1,
    )


@recipe("RotaryEmbedding")
def rotary_embedding(c: Case) -> None:
    (batch, length), (heads, half), looks_up = c.shape(2, 3), c.ints(2, 1, 3), c.chance(0.5)
    is_packed, turned = c.chance(0.4), c.rank(0, half)
    table = [*([c.size()] if looks_up else [batch, length]), turned or half]
    c.op(
        c.tensor(
            [batch, length, heads * 2 * half] if is_packed else [batch, heads, length, 2 * half]
        ),
        c.tensor(table),
        c.tensor(table),
        position_ids=c.indices([batch, length]) if looks_up else None,
        num_heads=heads if is_packed else None,
        rotary_embedding_dim=2 * turned,
    )
