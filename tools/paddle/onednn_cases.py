"""Cases for the dialect onednn_op. A pass moves the plain operators there from pd_op."""

from collections.abc import Container, Iterable
from dataclasses import replace

import paddle

from tools.paddle.any_op import apply_onednn_passes
from tools.paddle.operands import IMAGE, VOLUME, Case, X, any_op, call, f, i, op, packed, w

# Paddle refuses to run these with oneDNN, or crashes.
BROKEN = ("bilinear_interp", "nearest_interp", "pad")


def _placed(case: Case) -> Case:
    def build(*operands: object) -> None:
        case.build(*operands)
        apply_onednn_passes(paddle.static.default_main_program())

    return replace(case, build=build, label=f"onednn_op.{case.label}")


def placed(cases: Iterable[Case], op_types: Container[str]) -> list[Case]:
    """Those whose op has a form for oneDNN, in that form. Its kernels refuse many, and its
    `layer_norm` takes only one axis."""
    kept = [
        replace(case, runs="never" if case.label in BROKEN else "perhaps")
        for case in cases
        if case.label != "layer_norm"
    ]
    kept += op("layer_norm", X, w(4), w(4), 1e-5, 2)
    return [_placed(case) for case in kept if f"onednn_op.{case.label}" in op_types]


PRECISION = {"mkldnn_data_type": "float32", "onednn_data_type": "", "force_fp32_output": False}
ACTIVATION = {"fuse_activation": "relu", "fuse_alpha": 0.0, "fuse_beta": 0.0}
SCALES = dict.fromkeys(
    ("scale_in", "scale_in_eltwise", "scale_out", "scale_x", "scale_y", "fused_output_scale"), 1.0
)
FUSED = PRECISION | ACTIVATION | SCALES | {"scale_weights": [1.0], "use_quantizer": False}
STEPS = [f"fused_{step}_{of}" for step in ("reshape", "transpose") for of in ("x", "y", "out")]
HEADS = [0, 2, 1, 3]


def fused(names: str, *operands: object, **attributes: object) -> list[Case]:
    types = " ".join(f"onednn_op.{name}" for name in names.split())
    return any_op(types, *operands, **(FUSED | attributes))


def matmul(x: object, y: object, **attributes: object) -> list[Case]:
    plain: dict[str, object] = {step: [] for step in STEPS} | {"trans_x": False, "trans_y": False}
    return fused("fused_matmul", x, y, None, matmul_alpha=1.0, **(plain | attributes))


def _softplus_and_relu(x: object) -> None:
    paddle.nn.functional.relu(paddle.nn.functional.softplus(x))
    apply_onednn_passes(paddle.static.default_main_program(), ["softplus_activation_fuse_pass"])


FAMILY = [
    *(
        fused(
            "fc",
            *(X, w(4, 6), w(6)),
            in_num_col_dims=2,
            activation_type="",
            padding_weights=False,
            fused_reshape2_shape=shape,
        )
        for shape in ([], [-1, 2, 3])
    ),
    *(
        fused(
            name,
            *(x, w(6, 4, *[3] * len(strides)), w(6), None),
            strides=strides,
            paddings=[1] * len(strides),
            dilations=[1] * len(strides),
            padding_algorithm="EXPLICIT",
            groups=1,
            data_format="NCHW",
            fuse_residual_connection=False,
        )
        for name, x, strides in (
            ("fused_conv2d", IMAGE, [2, 3]),
            ("fused_conv3d", VOLUME, [2, 1, 3]),
        )
    ),
    *(
        fused(
            " ".join(f"fused_elementwise_{name}" for name in ("add", "div", "mul", "sub")),
            *(X, f(3, 1)),
            axis=-1,
            fused_unsqueeze2_axes=axes,
        )
        for axes in ([], [0, -2])
    ),
    matmul(X, f(5, 4), trans_y=True),
    matmul(f(4), f(4)),
    matmul(
        *(f(2, 5, 8), f(2, 7, 8)),
        trans_y=True,
        fused_reshape_x=[0, 0, 2, 4],
        fused_transpose_x=HEADS,
        fused_reshape_y=[0, -1, 2, 4],
        fused_transpose_y=HEADS,
    ),
    matmul(f(2, 3, 5, 7), f(2, 3, 7, 4), fused_transpose_out=HEADS, fused_reshape_out=[0, 0, 12]),
    call("onednn_op.fused_softplus", _softplus_and_relu, X),
    # No pass makes these.
    fused("divide*", X, X),
    fused("legacy_matmul", X, f(4, 5), transpose_x=False, transpose_y=False, alpha=1.0),
    fused("shuffle_channel", IMAGE, group=2),
    fused("soft_relu", X, threshold=40.0),
    *(
        fused(
            "fused_transpose",
            x,
            axis=[2, 0, 1],
            fused_squeeze2_axes=squeezed,
            fused_unsqueeze2_axes=added,
            fused_reshape2_shape=shape,
            scale=1.0,
            shift=0.0,
            output_data_type=dtype,
            data_format="AnyLayout",
        )
        for x, squeezed, added, shape, dtype in (
            (X, [], [], [], "int8"),
            (f(2, 1, 3, 4), [1], [], [], ""),
            (X, [], [1], [], ""),
            (X, [], [], [-1, 3], ""),
        )
    ),
    fused(
        "multi_gru",
        *(packed(f(7, 3), [0, 2, 7]), [w(3, 15)] * 2, [w(5, 15)] * 2, [w(1, 15)] * 2, [w(15)] * 2),
        activation="tanh",
        gate_activation="sigmoid",
        layers=1,
        origin_mode=False,
        scale_data=1.0,
        shift_data=0.0,
    ),
    fused("dequantize", i(2, 3, dtype="int8"), scale=2.0, shift=0.0),
    *(
        fused(
            "quantize",
            X,
            is_negative_input=is_signed,
            scale=2.0,
            shift=shift,
            output_format="NHWC",
            bfloat16=False,
        )
        for is_signed, shift in ((True, 0.0), (True, 1.0), (False, 0.0))
    ),
    fused("requantize", i(2, 3, dtype="int8"), shift_in=0.0, shift_out=1.0),
]

CASES = [case for cases in FAMILY for case in cases]
