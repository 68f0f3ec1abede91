"""Arguments for the layers of networks, in the order that paddle._C_ops takes them."""

from functools import partial

from paddle.nn.functional import interpolate

from tools.paddle.operands import (
    IMAGE,
    VOLUME,
    Case,
    X,
    c,
    call,
    declared,
    definite,
    f,
    given,
    i,
    op,
    w,
)

BOXES = given([[0, 0, 4, 4], [1, 1, 5, 6], [2, 2, 8, 8]], "float32")

LINEAR = [
    op("matmul", f(5, 1, 4, 3), f(2, 6, 4), True, True),
    op("matmul", f(4), X, True, True),
    op("bmm", X, f(2, 4, 5)),
    op("mv", f(3, 4), f(4)),
    op("dot", f(3, 4), f(3, 4)),
    op("addmm*", f(3, 5), f(3, 4), f(4, 5), 1.0, 1.0),
    op("baddbmm*", f(2, 3, 5), X, f(2, 4, 5), 1.0, 1.0),
    op("linear_v2", X, w(4, 5), w(5), False),
    op("linear_v2", X, w(5, 4), w(5), True),
    op("matmul_with_flatten", X, w(12, 5), 1, 1),
    op("fc", X, w(4, 5), w(5), 2, "", False),
    declared(op("fused_gemm_epilogue", X, w(5, 4), w(5), False, True, "none")),
    op("bilinear", f(2, 3), f(2, 4), w(5, 3, 4), None),
    op("multi_dot", [f(3), f(3, 4), f(4, 5)]),
    op("einsum", [X, f(4, 5)], "bij,jk->bki"),
    op("kron", X, f(2, 5)),
    op("cross", X, X, 1),
    op("det inverse slogdet slogdet_v2 eig eigvals", definite(2, 3, 3)),
    op("cholesky", definite(2, 3, 3), False),
    op("cholesky_solve", X, definite(3, 3), False),
    *(op("solve", definite(2, 3, 3), y) for y in (X, f(3))),
    op("triangular_solve", definite(3, 3), X, True, False, False),
    op("matrix_power", definite(2, 3, 3), 2),
    op("matrix_rank", X, 0.0, True, False),
    op("matrix_rank_tol", X, f(5, 1), False, False),
    *(op("qr", f(2, 4, 3), mode) for mode in ("reduced", "complete", "r")),
    *(op("svd", X, full) for full in (True, False)),
    op("svdvals", X),
    *(
        op(
            "prior_box",
            x,
            IMAGE,
            [2.0, 3.0],
            most,
            [1.0, 2.0, 0.5],
            [0.1] * 4,
            flip,
            False,
            0.0,
            0.0,
            0.5,
            False,
        )
        for x, most, flip in [
            (IMAGE, [4.0, 5.0], True),
            (IMAGE, [], False),
            (w(0, 2, 3, 5), [], True),
        ]
    ),
    *(op("lstsq", f(*rows, 3), f(*rows, 4), 1e-7, "gelsd") for rows in ([5], [2], [2, 5])),
    *(
        op("hsigmoid_loss", f(4, 3), i(4, 1), w(n - 1, 3), None, None, None, n, False)
        for n in (2, 8, 9)
    ),
    op("hsigmoid_loss", f(4, 3), i(4, 1), w(5, 3), None, i(4, 7), i(4, 7), 6, False),
    op(
        "yolo_loss",
        w(2, 14, 8, 8),
        f(2, 5, 4),
        i(2, 5, dtype="int32"),
        None,
        [10, 13, 16, 30],
        [0, 1],
        2,
        0.7,
        8,
        True,
        1.0,
    ),
    op("eigh", definite(2, 3, 3), "L"),
    op("eigvalsh", definite(2, 3, 3), "L", False),
    op("lu*", X, True),
    op("lu", f(4, 3), True),
    op("lu_unpack", X, given([[1, 2, 3]] * 2, "int32"), True, True),
]

PADDINGS = [([1, 2], "EXPLICIT"), ([0, 1, 2, 0], "EXPLICIT"), ([0, 0], "SAME"), ([1, 1], "VALID")]

CONVOLUTIONS = [
    *(
        op("conv2d", IMAGE, w(6, 2, 3, 2), [2, 3], pads, rule, [2, 1], 2, "NCHW")
        for pads, rule in PADDINGS
    ),
    op("conv2d", IMAGE, w(6, 12, 3, 2), [1, 2], [0, 0], "EXPLICIT", [1, 1], 1, "NHWC"),
    op("depthwise_conv2d", IMAGE, w(4, 1, 3, 3), [2, 2], [1, 1], "EXPLICIT", 4, [1, 1], "NCHW"),
    op("conv3d", VOLUME, w(6, 4, 3, 3, 2), [1, 2, 3], [1, 0, 1], "EXPLICIT", 1, [1, 1, 1], "NCDHW"),
    *(
        op(
            "conv2d_transpose",
            IMAGE,
            w(4, 3, 3, 2),
            [2, 3],
            pads,
            [1, 0],
            [],
            rule,
            2,
            [2, 1],
            "NCHW",
        )
        for pads, rule in PADDINGS
    ),
    op(
        "conv2d_transpose depthwise_conv2d_transpose",
        IMAGE,
        w(4, 1, 3, 3),
        [2, 2],
        [0, 0],
        [],
        [20, 25],
        "EXPLICIT",
        4,
        [1, 1],
        "NCHW",
    ),
    op(
        "conv3d_transpose",
        VOLUME,
        w(4, 2, 3, 3, 2),
        [1, 2, 3],
        [1, 0, 1],
        [],
        [],
        "EXPLICIT",
        1,
        [1, 1, 1],
        "NCDHW",
    ),
    op(
        "deformable_conv",
        IMAGE,
        f(2, 18, 7, 10),
        w(5, 4, 3, 3),
        None,
        [1, 1],
        [0, 0],
        [1, 1],
        1,
        1,
        1,
    ),
    *(
        op("pool2d", IMAGE, [3, 2], [2, 4], pads, ceil, True, "NCHW", "avg", False, False, rule)
        for pads, rule in PADDINGS
        for ceil in (True, False)
    ),
    op(
        "pool2d",
        w(1, 1, 1, 2),
        [2, 3],
        [2, 2],
        [0, 0],
        False,
        True,
        "NCHW",
        "max",
        False,
        False,
        "EXPLICIT",
    ),
    *(
        op(
            "pool2d",
            IMAGE,
            [3, 2],
            [1, 1],
            [0, 0],
            False,
            True,
            "NHWC",
            "avg",
            whole,
            not whole,
            "EXPLICIT",
        )
        for whole in (True, False)
    ),
    op(
        "pool2d",
        f(1, 1, 5, 7),
        [8, 8],
        [2, 2],
        [0, 0],
        False,
        True,
        "NCHW",
        "max",
        False,
        False,
        "EXPLICIT",
    ),
    op(
        "pool3d",
        VOLUME,
        [2, 3, 2],
        [2, 2, 2],
        [0, 1, 0],
        True,
        True,
        "NCDHW",
        "max",
        False,
        False,
        "EXPLICIT",
    ),
    op(
        "lp_pool2d",
        IMAGE,
        [3, 2],
        [2, 2],
        [0, 0],
        False,
        True,
        "NCHW",
        "lp",
        False,
        False,
        "EXPLICIT",
        2.0,
    ),
    *(
        op("max_pool2d_with_index", IMAGE, [2, 3], [2, 4], [1, 1], False, adaptive, ceil)
        for adaptive in (True, False)
        for ceil in (True, False)
    ),
    op("max_pool3d_with_index", VOLUME, [2, 3, 2], [2, 2, 2], [0, 1, 0], False, False, False),
    op("fractional_max_pool2d", IMAGE, [3, 4], [0, 0], 0.5, True),
    op("fractional_max_pool3d", VOLUME, [2, 3, 4], [0, 0, 0], 0.5, True),
    op(
        "unpool",
        f(1, 2, 3, 3),
        i(1, 2, 3, 3, dtype="int32"),
        [2, 2],
        [2, 2],
        [0, 0],
        [6, 7],
        "NCHW",
    ),
    op(
        "unpool3d",
        f(1, 2, 2, 3, 3),
        i(1, 2, 2, 3, 3, dtype="int32"),
        [2, 2, 2],
        [2, 2, 2],
        [0, 0, 0],
        [4, 6, 7],
        "NCDHW",
    ),
    op("unfold", IMAGE, [3, 2], [2, 1], [0, 1, 2, 3], [1, 2]),
    op("fold", f(2, 12, 12), [4, 5], [2, 2], [1, 1], [0, 0, 0, 0], [1, 1]),
]


def resized(
    name: str,
    x: object,
    layout: str,
    size: object = None,
    sizes: object = None,
    scales: object = None,
    scale: tuple[float, ...] = (),
) -> list[Case]:
    return op(
        f"{name}_interp", x, size, sizes, scales, layout, 3, 4, 5, list(scale), name, False, 1
    )


VISION = [
    call("antialias", partial(interpolate, size=[4, 5], mode="bilinear", antialias=True), IMAGE),
    *(
        resized(name, IMAGE, "NCHW", scale=(2.0, 0.5))
        for name in ("nearest", "bilinear", "bicubic")
    ),
    resized("nearest", IMAGE, "NHWC"),
    resized("nearest", IMAGE, "NCHW", size=given([6, 7], "int32"), scale=(2.0, 2.0)),
    resized(
        "bilinear",
        IMAGE,
        "NCHW",
        given([6, 7], "int32"),
        [given([2], "int32"), given([3], "int32")],
    ),
    resized("bilinear", IMAGE, "NCHW", scale=(1.3, 0.7)),
    resized("linear", X, "NCHW", scale=(1.5,)),
    *(resized("trilinear", VOLUME, layout) for layout in ("NCHW", "NCDHW")),
    op("grid_sample", IMAGE, f(2, 5, 6, 2), "bilinear", "zeros", True),
    op("affine_grid", w(2, 2, 3), [2, 4, 5, 6], True),
    op("roi_align", IMAGE, BOXES, given([1, 2], "int32"), 2, 3, 1.0, -1, False),
    op("roi_pool", IMAGE, BOXES, given([1, 2], "int32"), 2, 3, 1.0),
    op("psroi_pool", IMAGE, BOXES, given([1, 2], "int32"), 2, 1, 2, 1.0),
    op(
        "yolo_box",
        f(1, 14, 3, 3),
        given([[96, 96]], "int32"),
        [10, 13, 16, 30],
        2,
        0.01,
        32,
        True,
        1.0,
        False,
        0.5,
    ),
    op("box_coder", BOXES, None, w(5, 4), "encode_center_size", True, 0, [1.0] * 4),
    op("box_coder", BOXES, None, w(5, 3, 4), "decode_center_size", True, 0, [1.0] * 4),
    op("nms", BOXES, 0.3),
    *(
        op("multiclass_nms3", w(2, 5, 4), w(2, 3, 5), None, least, 9, 9, 0.3, True, 1.0, 0)
        for least in (0.1, 2.0)
    ),
    *(
        op("matrix_nms", w(2, 5, 4), w(2, 3, 5), least, 9, 9, 0.0, False, 2.0, 0, True)
        for least in (0.1, 2.0)
    ),
    op(
        "generate_proposals",
        f(1, 2, 3, 3),
        f(1, 8, 3, 3),
        given([[32, 32]], "float32"),
        w(3, 3, 2, 4),
        w(3, 3, 2, 4),
        9,
        5,
        0.5,
        0.1,
        1.0,
        False,
    ),
]

LAYERS = [
    op("affine_channel*", IMAGE, w(4), w(4), "NCHW"),
    *(
        op("batch_norm*", IMAGE, w(4), w(4), w(4), w(4), is_test, 0.9, 1e-5, "NCHW", is_test, False)
        for is_test in (True, False)
    ),
    op("batch_norm", X, w(4), w(4), w(4), w(4), True, 0.9, 1e-5, "NHWC", True, False),
    op("clip_by_norm", X, 1.0),
    op("group_norm", IMAGE, w(4), w(4), 1e-5, 2, "NCHW"),
    op("gumbel_softmax", X, 1.0, False, -1),
    op("instance_norm", IMAGE, w(4), w(4), 1e-5),
    op("layer_norm", IMAGE, w(108), None, 1e-5, 2),
    *(
        op("fused_rms_norm_quant", X, None, residual, w(4), None, 1e-5, 2, -1.0, 0, 0.0, 0.0)
        for residual in (None, X)
    ),
    op("softmax* log_softmax", X, 1),
    op("norm", X, 1, 1e-10, False),
    op("renorm*", X, 2.0, 1, 1.0),
    op("spectral_norm", w(3, 4), w(3), w(4), 0, 1, 1e-12),
    op("add_position_encoding", X, 1.0, 1.0),
    op("fused_softmax_mask", IMAGE, f(2, 1, 9, 12)),
    declared(op("fused_softmax_mask_upper_triangle", f(2, 2, 32, 32))),
    op(
        "rnn",
        X,
        [f(1, 3, 5)],
        [w(15, 4), w(15, 5), w(15), w(15)],
        None,
        given([0], "uint8"),
        0.0,
        False,
        4,
        5,
        1,
        "GRU",
        0,
        True,
    ),
    op("fake_quantize_abs_max fake_quantize_dequantize_abs_max", X, 8, 1),
    op("fake_channel_wise_quantize_abs_max", IMAGE, 8, 1, 1, False),
    op("fake_channel_wise_quantize_dequantize_abs_max", IMAGE, 8, 1, 1),
    op("fake_dequantize_max_abs", X, w(1), 127.0),
    op("fake_channel_wise_dequantize_max_abs", X, [w(2)], [8], 0, 1),
    op(
        "quantize_linear dequantize_linear",
        X,
        w(1),
        w(1),
        w(1),
        w(1),
        -1,
        8,
        -128,
        127,
        0,
        True,
        False,
    ),
]

LOSSES = [
    op("accuracy", f(4, 1), i(4, 1), given([[0]] * 4)),
    op("bce_loss* hinge_loss", f(4, 1), f(4, 1)),
    op("huber_loss log_loss", f(4, 1), f(4, 1), 0.1),
    op("cross_entropy_with_softmax*", X, i(2, 3, 1), False, True, True, -100, -1),
    *(op("identity_loss", X, reduction) for reduction in (0, 2)),
    op("identity_loss_", X, 2),
    *(op("kldiv_loss", X, X, reduction, False) for reduction in ("none", "mean")),
    *(op("nll_loss", f(4, 3), i(4), None, -100, reduction) for reduction in ("none", "sum")),
    op("label_smooth", X, None, 0.1),
    op("sigmoid_cross_entropy_with_logits*", X, X, None, False, -100),
]

SIGNAL = [
    op("fft_c2c", c(3, 4), [1], "backward", True),
    *(op("fft_c2r", c(3, 4), [0, 1], "backward", False, size) for size in (0, 7)),
    *(op("fft_r2c", f(3, 7), [0, 1], "backward", True, onesided) for onesided in (True, False)),
    *(op("frame", f(9, 12), 4, 2, axis) for axis in (0, -1)),
    *(op("overlap_add", X, 2, axis) for axis in (0, -1)),
    op("stft", f(2, 20), w(8), 8, 3, False, True),
]


CASES = [
    case
    for family in (LINEAR, CONVOLUTIONS, VISION, LAYERS, LOSSES, SIGNAL)
    for cases in family
    for case in cases
]
