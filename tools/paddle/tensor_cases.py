"""Arguments for the operators on plain tensors, in the order that paddle._C_ops takes them."""

from typing import Any

import paddle

from tools.paddle.operands import (
    CPU,
    F32,
    I32,
    I64,
    IMAGE,
    VOLUME,
    X,
    b,
    c,
    call,
    declared,
    f,
    given,
    i,
    op,
    w,
)

ANALYTIC = """acos* acosh* asin* asinh* atan* atanh* cos* cosh* digamma* erf* erfinv* exp* expm1*
    i0* i0e i1 i1e lgamma* log* log10* log1p* log2* reciprocal* rsqrt* sigmoid* sin* sinh* sqrt*
    tan* tanh*"""
ARITHMETIC = """add* subtract* multiply* divide* floor_divide* remainder* trunc_divide*
    elementwise_pow maximum minimum fmax fmin copysign* heaviside"""
COMPARISONS = "equal* not_equal* less_than* less_equal* greater_than* greater_equal*"


def out_of_place(names: str) -> str:
    return names.replace("*", "")


def size_arithmetic(x: Any) -> object:
    sizes = paddle.shape(x)
    a, z = sizes[1], sizes[-1]
    parts = [
        a * 3 - 1,
        (a - 20) // 3,
        (a - 20) % z,
        paddle.maximum(a, z),
        sizes.prod(),
        sizes.sum(),
        paddle.clip(z, 1, 3),
        z**2,
    ]
    halved = (a.astype("float32") * 0.5).floor().astype("int64")
    return (
        paddle.stack([*parts, halved, paddle.where(a != z, a, z)]),
        sizes.flip(0),
        sizes[::-1],
        paddle.split(sizes, [1, -1]),
    )


def branches(x: Any) -> object:
    return paddle.static.nn.cond(paddle.shape(x)[0] > 1, lambda: x[1:], lambda: x.tile([2, 1, 1]))


def loop(x: Any, trips: Any) -> object:
    grow = lambda n, y: [n + 1, paddle.concat([y, y[:1]])]  # noqa: E731
    return paddle.static.nn.while_loop(lambda n, _: n < trips, grow, [paddle.zeros([], "int64"), x])


def arrays(x: Any) -> object:
    array = paddle.tensor.create_array("float32", [x, x, x])
    first = paddle.tensor.array_read(array, paddle.zeros([1], "int64"))
    return (
        first,
        array[1],
        array[:2],
        paddle.stack(array),
        paddle.tensor.array_length(array),
        paddle._pir_ops.array_pop(array, -1),
    )


PROGRAMS = [
    op("assign* share_data_", X),
    op("assign_out_", X, X),
    declared(op("depend", X, [X])),
    op("fetch", f(2, 3), "out", 0),
    op("memcpy", X, 0),
    call("print", lambda x: paddle.static.Print(x, first_n=1, summarize=0), X),
    call("assert", paddle.static.nn.control_flow.Assert, given([True], "bool")),
    call("sizes", size_arithmetic, X),
    call("if", branches, X),
    call("pylayer", lambda x: paddle.static.nn.static_pylayer(lambda y: y[1:], [x]), X),
    call("while", loop, X, given(3)),
    call("while, no trip", loop, X, given(0)),
    call("arrays", arrays, X),
]

GENERATORS = [
    op("arange", given(1), given(11), given(3), I64, CPU),
    op("arange", given(9), given(1), given(-3), I64, CPU),
    op("arange", 0.0, 1.0, 0.25, F32, CPU),
    op("assign_value", [2], I64, [3.0, 4.0], CPU),
    op("assign_value_", i(2), [2], I64, [3.0, 4.0], CPU),
    op("bernoulli dirichlet poisson standard_gamma is_empty numel shape shape64", X),
    op("binomial", f(3), f(3)),
    op("empty", given([2, 3]), F32, CPU),
    op("empty_like", X, I32, CPU),
    op("exponential_", X, 1.0),
    op("eye", 3, 4, F32, CPU),
    op("eye", 3, -1, F32, CPU),
    op("fill*", X, 2.0),
    op("full", [2, 3], 7.0, I64, CPU),
    op("full_", i(2, 3), [2, 3], 7.0, I64, CPU),
    op("full_batch_size_like", X, [5, 1], F32, 0.0, 2, 1, CPU),
    op("full_like", X, 3.0, I32, CPU),
    op("full_with_tensor", given([1], "float32"), [given(2), given(5)], I64),
    op("gaussian", [2, 3], 0.0, 1.0, 0, F32, CPU),
    op("gaussian_inplace*", X, 0.0, 1.0, 0),
    op("linspace", given([0], "float32"), given([1], "float32"), given([5], "int32"), F32, CPU),
    call("logspace", paddle.logspace, 0, 1, 5),
    op("multinomial", f(2, 5), 3, False),
    op("randint", 0, 5, [2, 3], I64, CPU),
    op("randperm", 5, I32, CPU),
    *(op("tril_indices triu_indices", 4, 6, offset, I64, CPU) for offset in (-2, 0, 3)),
    op("truncated_gaussian_random", [2, 3], 0.0, 1.0, 0, -2.0, 2.0, F32, CPU),
    op("uniform", given([2, 3]), F32, 0.0, 1.0, 0, CPU),
    op("uniform_inplace*", X, 0.0, 1.0, 0, 0, 0, 1.0),
    op("uniform_random_batch_size_like", X, [1, 5], 0, 0, 0.0, 1.0, 0, 0, 0, 1.0, F32),
]

LAYOUT = [
    op("reshape*", X, [0, -1, 2]),
    op("reshape", X, given([4, 6])),
    op("reshape", X, [given(12), given(-1)]),
    op("reshape", given([[], []], "float32"), [0, 5]),
    *(
        op("reshape", given([[[]] * 3] * 2, "float32"), shape)
        for shape in ([0, 7], [-1, 4], [0, 0, 0], [0, -1])
    ),
    op("squeeze*", w(2, 1, 3, 1), [1, 2]),
    op("squeeze", w(2, 1, 3, 1), []),
    op("unsqueeze*", X, [2, 0, -1]),
    op("flatten*", X, 1, -1),
    op("flatten", f(), 0, -1),
    op("reshape_grad* flatten_grad*", X, f(2, 12)),
    op("squeeze_grad*", f(2, 1, 3), f(2, 3), [1]),
    op("unsqueeze_grad*", f(2, 3), f(2, 1, 3), [1]),
    op("transpose*", X, [2, 0, 1]),
    op("expand", f(3, 1), [2, -1, 4]),
    op("expand_as", f(3, 1), X, [2, 3, 4]),
    op("tile", X, [2, 3]),
    op("tile", f(3), given([2, 3])),
    op("repeat_interleave", X, 2, 1, -1),
    op("repeat_interleave_with_tensor_index", X, given([1, 0, 3]), 1, -1),
    op("broadcast_tensors", [f(3, 1), f(2, 1, 4)]),
    op("meshgrid", [f(3), f(2), f()]),
    op("flip reverse", X, [0]),
    op("roll", X, [1], [0]),
    op("pixel_shuffle", IMAGE, 2, "NCHW"),
    op("pixel_shuffle", IMAGE, 2, "NHWC"),
    op("pixel_unshuffle", f(2, 3, 4, 6), 2, "NCHW"),
    op("pixel_unshuffle", f(2, 4, 6, 3), 2, "NHWC"),
    op("channel_shuffle", IMAGE, 2, "NCHW"),
    op("shuffle_channel", IMAGE, 2),
    op("temporal_shift", IMAGE, 2, 0.25, "NCHW"),
    op("as_complex", f(3, 2)),
    op("as_real real imag conj angle abs", c(3)),
    *(op("diag", x, offset, 0.0) for x in (f(3), f(3, 5)) for offset in (-1, 3)),
    op("diag_embed", X, -1, 0, 2),
    *(op("diagonal trace", X, offset, 2, 1) for offset in (-2, 1)),
    op("tril* triu*", X, 0),
    op("fill_diagonal*", f(3, 3), 1.0, 0, False),
    op("fill_diagonal_tensor*", f(3, 3), f(3), 0, 0, 1),
]

SLICING = [
    op("slice", X, [1, 2], [1, -3], [2**31 - 1, -1], [1, 1], []),
    op("slice", X, [1], [-1], [2**31 - 1], [1], [1]),
    op("slice", X, [1], given([-1]), given([0]), [-1], [1]),
    op("slice", X, [2], [given(1)], [given(3)], [-1], []),
    *(
        op("strided_slice", X, [2], [start], [end], [step])
        for start, end, step in [
            (0, 9, 3),
            (-1, -9, -1),
            (-9, -20, -1),
            (3, 2**63 - 1, -1),
            (9, 0, -2),
        ]
    ),
    op("crop", X, [1, -1, 2], [1, 1, 1]),
    op("concat", [X, f(2, 5, 4)], -2),
    op("stack", [X, X], -1),
    op("split", X, [1, -1, 2], 2),
    op("split_with_num", X, 2, 2),
    op("unbind", w(2, 3), 1),
    op("unstack", X, 1, 3),
    op("pad", X, [0, 1, 2, 3, 4, 5], 0.0),
    *(
        op("pad3d", VOLUME, [0, 1, 2, 3, 1, 1], "constant", 0.0, layout)
        for layout in ("NCDHW", "NDHWC")
    ),
    op("set_value*", X, [0], [1], [1], [1], [], [], [1], [2.0]),
    op("set_value_with_tensor*", X, f(2, 1, 4), [0], [1], [1], [1], [], []),
]

INDEXING = [
    *(op("gather", X, index, 1) for index in (i(5), i(), given([[0], [1]]))),
    op("gather_nd", X, given([[0, 1]] * 5)),
    op("gather_tree", i(3, 2, 2), i(3, 2, 2)),
    op("index_select", X, i(5), -1),
    op("index_sample", f(2, 3), i(2, 5)),
    op("index_add*", X, i(5), f(2, 5, 4), 1),
    op("index_put*", X, [i(5), i(5)], f(5, 4), False),
    op("take_along_axis", X, i(2, 5, 4), 1),
    op("put_along_axis*", X, i(2, 1, 4), f(2, 1, 4), 1, "assign", True),
    op("scatter*", X, i(5), f(5, 3, 4), True),
    op("scatter_nd_add", X, given([[0, 1]] * 5), f(5, 4)),
    op("embedding", i(2, 3), w(5, 6), -1, False),
    op("one_hot", i(2, 3), 5),
    *(op("sequence_mask", given([1, 3]), length, I32) for length in (-1, 5)),
    op("searchsorted", f(5), f(2, 3), True, False),
    op("multiplex", [X, X], given([[0], [1]], "int32")),
    op("nonzero", b(3, 4)),
    op("masked_select", X, b(3, 4)),
    *(
        call("unique", paddle.unique, i(6, 2), True, True, True, axis, "int32")
        for axis in (None, 0)
    ),
    *(op("unique_consecutive", i(6, 2), True, True, axis, I64) for axis in ([], [0])),
    *(op("bincount", i(6), weights, 0) for weights in (None, f(6))),
    *(op("histogram", X, weights, 5, 0.0, 1.0, False) for weights in (None, X)),
    op("segment_pool", f(3, 4), given([0, 0, 1]), "SUM"),
    op("shard_index", given([[0], [1]]), 4, 2, 0, -1),
]

ELEMENTWISE = [
    op(ANALYTIC, X),
    op(out_of_place(ANALYTIC) + " square abs sign ceil floor", i(2, 3)),
    op("abs* ceil* floor* gammaln* relu* rint* sign silu* square* trunc* hardswish logsigmoid", X),
    op("relu6 softsign swish tanh_shrink isfinite isinf isnan logical_not*", X),
    op("celu elu* hardshrink leaky_relu* mish softshrink logit* pow*", X, 0.5),
    op("hardsigmoid hardtanh* selu softplus stanh thresholded_relu* clip*", X, 1.5, 2.0),
    op("gelu", X, True),
    op("polygamma* round*", X, 1),
    op("prelu", X, w(3), "NCHW", "channel"),
    op("rrelu", X, 0.1, 0.3, False),
    op(f"{ARITHMETIC} {COMPARISONS} logical_and* logical_or* logical_xor* gammaincc*", X, X),
    op(f"{out_of_place(ARITHMETIC + ' ' + COMPARISONS)} nextafter complex", f(3, 1), f(2, 1, 4)),
    op("atan2", X, X),
    op(out_of_place(f"{ARITHMETIC} {COMPARISONS}"), given([-7, 7, 2]), given([2, 3, 2])),
    op("bitwise_and* bitwise_or* bitwise_xor*", i(2, 3), i(3)),
    op("bitwise_not*", i(2, 3)),
    op("bitwise_left_shift* bitwise_right_shift*", i(2, 3), i(3), True),
    op("lerp*", X, f(4), f(3, 1)),
    op("masked_fill*", X, b(3, 4), f()),
    op("where*", b(2, 3, 4), X, X),
    op("add_n", [X, X]),
    op("cast*", X, I32),
    op("scale*", X, 2.0, 1.0, True),
    *(
        op("scale", given([3, 4]), factor, 1.0, after)
        for factor in (2.0, 0.5)
        for after in (True, False)
    ),
    op("increment*", given([3]), 2.0),
    *(
        op("dropout", X, None, 0.5, is_test, "upscale_in_train", 0, False)
        for is_test in (True, False)
    ),
    op("isclose allclose", X, X, 1e-5, 1e-8, False),
    *(op("swiglu", X, gate) for gate in (None, X)),
]

REDUCTIONS = [
    *(
        op("amax amin max min mean variance", X, axes, keep)
        for axes in ([], [0, -1])
        for keep in (True, False)
    ),
    op("all any", b(2, 3), [1], False),
    *(op("sum nansum", x, [1], None, False) for x in (X, i(2, 3, dtype="int32"))),
    op("sum", b(2, 3), given([1]), F32, True),
    *(op("prod logsumexp frobenius_norm", X, [1, 2], False, whole) for whole in (True, False)),
    op("std var", X, [1], True, True, 1.0),
    *(
        call("argmax", pick, X, axis, keep, "int32")
        for pick in (paddle.argmax, paddle.argmin)
        for axis in (1, None)
        for keep in (True, False)
    ),
    *(op("p_norm", X, 2.0, 1, 1e-12, True, whole) for whole in (True, False)),
    op("kthvalue", X, 2, 1, False),
    op("mode", X, 1, True),
    op("median nanmedian", X, [1], False, "avg"),
    op("reduce_as", X, f(3, 1)),
    op("mean_all l1_norm squared_l2_norm", X),
    op("dist", X, X, 2.0),
    op("equal_all", X, X),
    op("maxout", IMAGE, 2, 1),
    op("cumsum* logcumsumexp", X, 1, False, False, False),
    op("cumsum logcumsumexp", X, -1, True, False, False),
    op("cumsum", i(2, 3, dtype="int32"), 1, False, False, False),
    op("cumprod*", X, 1, False, False),
    op("cummax cummin", X, 1, I32),
    op("argsort", X, 1, False, False),
    op("topk", X, 2, 1, True, True),
    op("topk", X, given([3]), -1, True, True),
]


CASES = [
    case
    for family in (PROGRAMS, GENERATORS, LAYOUT, SLICING, INDEXING, ELEMENTWISE, REDUCTIONS)
    for cases in family
    for case in cases
]
