"""Cases for attention and the other fused operators, most of which need a GPU or an XPU."""

from tools.paddle.operands import IMAGE, X, any_op, declared, f, i, i32, ignoring, typed, w

Q, K, V = f(2, 7, 6, 16), f(2, 9, 3, 16), f(2, 9, 3, 32)
FLOAT8 = "float8_e4m3fn"

# An operand's dtype, the dtype to compute in, and the scale and the bound to quantize with.
REQUANTIZATIONS = [
    ("float16", "default", -1.0, 127.0),
    ("float16", "default", 1.0, 127.0),
    ("float16", "default", 1.0, 448.0),
    ("int32", "bf16", -1.0, 127.0),
    ("int32", "fp16", 1.0, 127.0),
    ("int32", "fp16", 1.0, 448.0),
]

LAYER = [w(8)] * 2

ATTENTION = [
    any_op("flash_attn_qkvpacked", f(2, 7, 5, 3, 16), None, None),
    any_op("flash_attn_v3", Q, K, V, *[None] * 4),
    any_op("flash_attn_v3", typed(FLOAT8, 2, 7, 6, 16), K, V, *[None] * 4),
    any_op("flashmask_attention flashmask_attention_v2", Q, K, V, i32(2, 1, 9, 1), None),
    any_op("calc_reduced_attn_scores", Q, K, f(2, 6, 7)),
    any_op("fused_dot_product_attention", Q, K, K, None, None, None),
    any_op("multihead_matmul", f(2, 7, 8), w(8, 3, 8), w(3, 8), None, head_number=2),
    any_op("qkv_unpack_mha", Q, K, K, None),
    any_op("sparse_attention", Q, Q, Q, i32(2, 7, 7), i32(2, 7, 11), None, None),
    any_op(
        "variable_length_memory_efficient_attention",
        *(f(2, 4, 7, 16), f(2, 2, 9, 16), f(2, 2, 9, 32), i32(2), i32(2), None),
    ),
    any_op("blha_get_max_len", i32(2), i32(2), i32(2)),
    *(
        ignoring(
            [1] if "block" in name else [],
            any_op(
                name,
                typed(dtype, 7, 160),
                *others,
                compute_dtype=compute_dtype,
                out_scale=scale,
                quant_max_bound=bound,
            ),
        )
        for name, others in (
            ("masked_multihead_attention_", [w(2, 7, 2, 9, 16), *[None] * 9]),
            ("block_multihead_attention_", [*[w(5, 2, 9, 16)] * 2, *[i32(2)] * 8, *[None] * 15]),
            (
                "block_multihead_attention_xpu*",
                [*[w(5, 2, 9, 16)] * 2, *[i32(2)] * 10, *[None] * 15],
            ),
        )
        for dtype, compute_dtype, scale, bound in REQUANTIZATIONS
    ),
    any_op("fused_partial_rope", Q, f(1, 7, 1, 8), f(1, 7, 1, 8)),
    any_op("fused_rotary_position_embedding", Q, K, None, None, None, None),
    any_op("fused_token_prune", f(2, 3, 7, 7), f(2, 7, 5), f(2, 3, 7, 7), f(2, 3, 4, 4)),
    *(
        any_op(
            "fused_attention",
            *(f(2, 7, 8), None, None, w(3, 2, 4, 8), None, cache, None, w(8, 8), None, None, None),
            ring_id=-1,
        )
        for cache in (None, f(2, 2, 2, 5, 4))
    ),
    any_op("fused_feedforward", f(2, 7, 8), None, None, w(8, 16), None, w(16, 8), *[None] * 5),
    any_op(
        "fused_gate_attention",
        Q,
        *[None] * 4,
        w(3, 2, 8, 16),
        None,
        Q,
        None,
        None,
        w(2, 8, 16),
        w(16),
    ),
    ignoring(
        [0],
        any_op(
            "fused_multi_transformer_",
            *(f(2, 7, 8), LAYER, LAYER, [w(3, 2, 4, 8)] * 2, None, [f(2, 2, 2, 9, 4)] * 2),
            *[None] * 6,
            *[LAYER] * 8,
        ),
    ),
    any_op(
        "fused_multi_transformer_int8",
        *(f(2, 7, 8), LAYER, LAYER, [w(3, 2, 4, 8)] * 2, LAYER, [f(2, 2, 2, 9, 4)] * 2, None, None),
        *[LAYER] * 12,
    ),
]

ON_CPU = [
    any_op("self_dp_attention", f(2, 7, 3, 2, 16), head_number=2),
    *(
        any_op(
            " ".join(f"fused_elementwise_{name}" for name in ("add", "div", "mul", "sub")),
            *operands,
        )
        for operands in ((X, f(3, 1)), (f(4), X))
    ),
    *(
        any_op(
            "fused_elemwise_activation fused_elemwise_add_activation",
            *operands,
            functor_list=["relu", "elementwise_add"],
        )
        for operands in ((X, X), (X, f(4)), (f(3, 4), X), (f(2, 3, 1), X))
    ),
    *(
        any_op(
            "fused_bias_residual_layernorm",
            *(f(2, 3, 16), None, f(2, 3, 16), weights, weights),
            residual_alpha=1.0,
            begin_norm_axis=2,
        )
        for weights in (w(16), None)
    ),
    any_op("fusion_repeated_fc_relu", f(2, 3), [w(3, 4), w(4, 5)], [w(1, 4), w(1, 5)]),
    any_op("fusion_squared_mat_sub", f(2, 3), f(3, 4)),
]

CHANNELS_LAST, PER_CHANNEL = f(2, 9, 12, 8), w(8)
WINDOW = {"strides": [2, 3], "paddings": [1, 0], "dilations": [1, 1], "groups": 1}

ON_GPU = [
    *(
        any_op(
            "fused_bias_act",
            *(typed(dtype, 2, 3, 6), None, None, None, None),
            act_method=activation,
            compute_dtype=compute_dtype,
            quant_scale=scale,
            quant_max_bound=bound,
        )
        for activation in ("gelu", "swiglu")
        for dtype, compute_dtype, scale, bound in REQUANTIZATIONS
    ),
    *(
        any_op(
            "fused_bias_residual_layernorm",
            *(X, None, X, weights, weights),
            begin_norm_axis=2,
            quant_scale=1.0,
            quant_max_bound=bound,
        )
        for weights, bound in ((w(4), 127.0), (w(4), 448.0), (None, 127.0))
    ),
    any_op("fused_dropout_add", X, X, None),
    any_op("fused_scale_bias_add_relu", X, w(4), w(4), X, None, None),
    any_op("fused_swiglu_weighted_bwd", *(typed("bfloat16", 7, n) for n in (256, 128)), f(7, 1)),
    any_op("fusion_group", [X, X], outs_dtype=[5, 4], inputs_dtype=[5, 5]),
    *(
        any_op(
            "fusion_transpose_flatten_concat",
            [IMAGE, other],
            trans_axis=[0, 2, 3, 1],
            flatten_axis=cut,
            concat_axis=along,
        )
        for other, cut, along in ((f(2, 3, 5, 6), 1, 1), (f(3, 4, 5, 12), 2, 0))
    ),
    any_op("add_group_norm_silu", IMAGE, IMAGE, w(4), w(4), groups=2),
    any_op("fast_ln", typed("bfloat16", 2, 3, 4), w(4), w(4)),
    any_op("fast_rms_norm fused_rms_norm_ext", typed("bfloat16", 2, 3, 4), w(4)),
    any_op("fused_batch_norm_act*", CHANNELS_LAST, *[PER_CHANNEL] * 4),
    any_op("fused_bn_add_activation*", CHANNELS_LAST, CHANNELS_LAST, *[PER_CHANNEL] * 4),
    any_op("fused_bias_dropout_residual_layer_norm", X, X, None, None, None),
    any_op("fused_embedding_eltwise_layernorm", [i(2, 7)] * 2, [w(5, 4), w(6, 4)], w(4), w(4)),
    any_op("skip_layernorm", X, X, w(4), w(4)),
    any_op(
        "fused_fc_elementwise_layernorm",
        *(X, w(4, 5), f(2, 3, 5), None, None, None),
        x_num_col_dims=2,
        begin_norm_axis=2,
    ),
    any_op("gemm_epilogue", X, w(4, 5), w(5), in_num_col_dims=2),
    *(
        any_op(
            "fused_conv2d_add_act", IMAGE, w(6, 4, 3, 3), w(6), None, **WINDOW, split_channels=parts
        )
        for parts in ([], [2, 4])
    ),
    any_op(
        "fused_dconv_drelu_dbn",
        *(CHANNELS_LAST, w(8, 8, 1, 1), None, None, PER_CHANNEL, PER_CHANNEL, None),
        *(*[PER_CHANNEL] * 4, CHANNELS_LAST, *[None] * 5),
        **WINDOW,
        data_format="NHWC",
    ),
    any_op(
        "fused_scale_bias_relu_conv_bn",
        *(CHANNELS_LAST, w(6, 8, 3, 3), None, None, *[w(6)] * 4),
        **WINDOW,
        data_format="NHWC",
    ),
    any_op(
        "resnet_basic_block",
        *(IMAGE, w(6, 4, 3, 3), *[w(6)] * 4, w(5, 6, 2, 2), *[w(5)] * 4, *[None] * 5),
        stride1=2,
        stride2=3,
        padding1=1,
        padding2=2,
    ),
    *(
        any_op(
            "resnet_unit",
            x,
            w(64, 3, 3, 3),
            *[w(64)] * 4,
            *[None] * 6,
            stride=2,
            padding=1,
            data_format=layout,
        )
        for x, layout in ((w(2, 3, 9, 64), "NCHW"), (w(2, 9, 12, 3), "NHWC"))
    ),
    *(
        any_op(
            "fp8_fp8_half_gemm_fused",
            *(typed(FLOAT8, 2, 7, 16), typed(FLOAT8, 32, 16), None),
            transpose_y=True,
            output_dtype=dtype,
        )
        for dtype in ("float16", "bfloat16")
    ),
    any_op("fused_act_dequant", typed(FLOAT8, 7, 256), f(7, 2)),
    any_op("fused_stack_quant fused_stack_transpose_quant", [typed("bfloat16", 256, 384)] * 3),
    any_op(
        "fused_transpose_split_quant", typed("bfloat16", 384, 5), None, tokens_per_expert=[128, 256]
    ),
    any_op(
        "fused_transpose_wlch_split_quant",
        typed("bfloat16", 1, 3, 128, 5),
        tokens_per_expert=[128, 256],
    ),
    any_op("fused_weighted_swiglu_act_quant", typed("bfloat16", 3, 7, 640), None),
]

TOKENS, MAXIMUM = f(2, 7, 8), w(6)

ON_XPU = [
    any_op("add_act_xpu", X, None, f(5, 1, 3, 1), None),
    any_op("add_layernorm_xpu", f(3, 4), X, w(4), w(4)),
    any_op("addcmul_xpu", X, X, X),
    any_op("dequantize_xpu quantize_xpu", X, out_dtype="int8"),
    any_op("generate_sequence_xpu", X, dtype="int64"),
    *(any_op("pad2d_xpu", IMAGE, paddings=[1, 2, 4, 8], data_format=f) for f in ("NCHW", "NHWC")),
    any_op("yolo_box_xpu", f(2, 3, 5, 6, 9), None, f(1, 3, 5, 6, 2), w(1), f(1, 3, 5, 6, 2)),
    any_op("bn_act_xpu", IMAGE, *[w(4)] * 4, data_format="NCHW"),
    any_op("fast_layernorm_xpu layer_norm_act_xpu layer_norm_relu_xpu", X, w(4), w(4)),
    any_op("group_norm_silu_xpu", IMAGE, w(4), w(4), groups=2),
    any_op(
        "conv1d_xpu",
        *(TOKENS, None, w(5, 7, 3), MAXIMUM, None, None, None),
        paddings=[1, 2],
        dilations=1,
        strides=2,
        groups=1,
    ),
    any_op(
        "conv2d_xpu", IMAGE, None, w(6, 4, 3, 3), MAXIMUM, *[None] * 5, **WINDOW, out_dtype="int8"
    ),
    any_op(
        "conv2d_transpose_xpu",
        IMAGE,
        None,
        w(4, 3, 3, 2),
        MAXIMUM,
        None,
        **WINDOW,
        output_size=[],
        output_padding=[0, 0],
    ),
    any_op(
        "fc_xpu",
        X,
        None,
        w(5, 4),
        MAXIMUM,
        None,
        None,
        None,
        in_num_col_dims=2,
        out_dtype="float16",
    ),
    any_op(
        "spatial_transformer_resblock_xpu", IMAGE, LAYER, LAYER, [w(6, 4, 3, 3)] * 2, *[LAYER] * 3
    ),
    any_op("squeeze_excitation_block", IMAGE, w(16), MAXIMUM, None, None, filter_dims=[2, 4]),
    any_op(
        "cross_attention_xpu",
        *(TOKENS, f(2, 9, 8), [w(8, 8)] * 3, [MAXIMUM] * 3, [w(8)] * 3, f(2, 1, 7, 9)),
        head_num=2,
        head_dim=4,
    ),
    any_op("qkv_attention_xpu", TOKENS, TOKENS, TOKENS, *[None] * 5, head_num=2, head_dim=4),
    any_op("embedding_with_eltwise_add_xpu", [i(2, 7)] * 2, [w(5, 4), w(6, 4)], None),
    any_op(
        "fused_multi_transformer_xpu",
        *(TOKENS, LAYER, LAYER, [w(3, 2, 4, 8)] * 2, *[LAYER] * 13, [f(2, 9, 2, 2, 4)] * 2),
        *(*[None] * 6, MAXIMUM),
        trans_qkvw=True,
    ),
    any_op(
        "fused_multi_transformer_int8_xpu",
        *(TOKENS, LAYER, LAYER, LAYER, [w(3, 2, 4, 8)] * 2, *[LAYER] * 16, [f(2, 9, 2, 2, 4)] * 2),
        *(*[None] * 6, MAXIMUM),
        trans_qkvw=True,
    ),
    any_op("mask_adaptive_xpu", f(2, 7, 1)),
    *(
        any_op("multi_encoder_xpu", TOKENS, *[LAYER] * 8, None, None, None, slice_idx=at)
        for at in (-1, 0)
    ),
    any_op(
        "roformer_relative_embedding_xpu",
        f(2, 3, 7, 8),
        f(1, 1, 7, 8),
        f(1, 1, 7, 8),
        max_pos_len=9,
    ),
    any_op("sine_pos_xpu", f(2, 7, 1), w(8)),
]

CASES = [
    *(case for cases in ON_CPU for case in cases),
    *(
        case
        for family in (ATTENTION, ON_GPU, ON_XPU)
        for cases in family
        for case in declared(cases)
    ),
    *declared(any_op("fast_where_xpu", i(2, 3, dtype="bool"), f(2, 3), f(2, 3))),
    *ignoring([0], declared(any_op("sequence_unpad_xpu", TOKENS, i(2)))),
]
