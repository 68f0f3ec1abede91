/* The norms, activations and mixtures that onnxruntime fuses. */
#include "dialects/onnx/ops/microsoft.h"

/* The operands from `first` on hold a value for each position along the last axis of the first. */
static dx_dims with_vectors(dx_rule *r, int first)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    for (int i = first; i < dx_operand_count(r); i++)
        x = dx_with_last(x, dx_require_operand(r, i, DX_DIMS(dx_dim(x, -1))).at[0]);
    return x;
}

static void infer_biased(dx_rule *r)
{
    if (dx_has_operand(r, 1))
        dx_set_result(r, 0, with_vectors(r, 1));
    else
        dx_onnx_like_input(r);
}

/* Where there is no kernel for the dtype, it runs as a function, whose Add broadcasts. */
static void infer_fast_gelu(dx_rule *r)
{
    dx_cover_only(r, dx_operand(r, 0)->rank > 0);
    if (!dx_has_operand(r, 1) ||
        (dx_operand(r, 0)->dtype == DX_FLOAT32 && dx_operand(r, 1)->rank == 1)) {
        infer_biased(r);
        return;
    }
    dx_infer_elementwise(r, DX_OPAQUE);
    dx_expect_dims(r, 1, DX_DIMS(dx_dim(dx_dims_of(dx_operand(r, 0)), -1)));
}

static void infer_bias_split_gelu(dx_rule *r)
{
    dx_dims x = with_vectors(r, 1);
    dx_set_result(r, 0, dx_with_last(x, dx_split_evenly(r, dx_dim(x, -1), DX_SMALL(2))));
}

static void infer_swiglu(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_set_result(r, 0,
                  dx_has_operand(r, 1)
                      ? dx_require_operand(r, 1, x)
                      : dx_with_last(x, dx_split_evenly(r, dx_dim(x, -1), DX_SMALL(2))));
}

static void infer_bias_dropout(dx_rule *r)
{
    dx_pass_on(r, 0, 0);
    dx_pass_on(r, 0, 1);
    dx_set_dtype(r, 1, DX_BOOL);
}

static void infer_skip_layer_normalization(dx_rule *r)
{
    enum {
        SKIP = 1,
        GAMMA
    };
    dx_set_dtype(r, 1, DX_FLOAT32);
    dx_set_dtype(r, 2, DX_FLOAT32);
    dx_dims x = with_vectors(r, GAMMA), skip = dx_dims_of(dx_tensor_operand(r, SKIP));
    for (int i = 1; i <= 2 && i <= skip.rank; i++)
        dx_require_equal(r, dx_dim(x, -i), dx_dim(skip, -i));
    dx_cover_only(r, 2 <= skip.rank && skip.rank <= x.rank && x.rank <= 3);
    if (skip.rank == 3 && x.rank == 3 && skip.at[0] != DX_ONE) /* It also repeats a batch. */
        dx_expect(r, dx_eq(r->env, skip.at[0], x.at[0]));
    dx_set_result(r, 0, x);
    dx_set_result(r, 1, dx_with_last(x, DX_ONE));
    dx_set_result(r, 2, dx_with_last(x, DX_ONE));
    dx_set_result(r, 3, x);
}

static void infer_simplified_layer_normalization(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_operand(r, 1)->dtype);
    dx_set_dtype(r, 1, dx_attr_dtype(r, "stash_type", DX_FLOAT32));
    dx_dims x = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), x.rank);
    dx_require_broadcasts_to(r, dx_dims_of(dx_operand(r, 1)), x);
    for (int i = axis; i < x.rank; i++)
        dx_require_positive(r, x.at[i], "normalizes an axis of $1");
    dx_set_result(r, 0, x);
    dx_set_result(r, 1, dx_reduce_dims(x, ~0U << axis, true));
}

static void infer_group_norm(dx_rule *r)
{
    enum {
        GAMMA = 1,
        BETA
    };
    dx_dims x = dx_operand_of_rank(r, 0, 4);
    dx_expr *channels = &x.at[dx_attr_int(r, "channels_last", 1) ? 3 : 1];
    for (int i = GAMMA; i <= BETA; i++)
        *channels = dx_require_operand(r, i, DX_DIMS(*channels)).at[0];
    dx_split_evenly(r, *channels, dx_count_attr(r, "groups"));
    dx_set_result(r, 0, x);
    dx_set_result(r, 1, x);
}

static void infer_experts(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    dx_require_operand(r, 1, DX_DIMS(dx_product(r, x, 0, x.rank - 1), DX_NO_EXPR));
    dx_set_result(r, 0, x);
}

/* The streams have an axis of their own, or with num_branches lie side by side on the last. */
static dx_dims mixed_streams(dx_rule *r)
{
    if (dx_attr_int(r, "num_branches", 0)) {
        dx_dims x = dx_operand_of_min_rank(r, 0, 1);
        return dx_with_last(x, dx_split_evenly(r, dx_dim(x, -1), dx_count_attr(r, "num_branches")));
    }
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    return dx_reduce_dims(x, 1U << (x.rank - 2), false);
}

static void infer_pre_mix(dx_rule *r)
{
    dx_set_result(r, 0, mixed_streams(r));
}

static void infer_low_rank_mix(dx_rule *r)
{
    dx_dims mixed = mixed_streams(r);
    dx_set_result(r, 0, mixed);
    dx_set_result(r, 1, dx_with_last(mixed, dx_count_attr(r, "num_branches")));
    dx_pass_on(r, 0, 2);
}

const dx_op_record dx_microsoft_fused[] = {
    {"SimplifiedLayerNormalization", infer_simplified_layer_normalization, DX_PURE | DX_COMPLETE,
     .formula = DX_RMS_NORMALIZED("x") " * y", .choose_formula = dx_from_axis_on,
     .attributes = "axis epsilon stash_type"},
    {"com.microsoft.BiasAdd", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.BiasDropout", infer_bias_dropout, DX_EFFECTS},
    {"com.microsoft.BiasGelu", infer_biased, DX_PURE | DX_COMPLETE, .formula = DX_GELU("x + y")},
    {"com.microsoft.BiasSoftmax", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.BiasSplitGelu", infer_bias_split_gelu, DX_PURE},
    {"com.microsoft.BranchwiseRMSNorm", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.FastGelu", infer_fast_gelu, DX_PURE | DX_COMPLETE,
     .formula = DX_TANH_GELU("x + y?0")},
    {"com.microsoft.GatedAdd", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.GatedRMSNorm", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.Gelu", dx_onnx_like_input, DX_PURE | DX_COMPLETE, .formula = DX_GELU("x")},
    {"com.microsoft.GroupNorm", infer_group_norm, DX_PURE},
    {"com.microsoft.HyperConnectionLowRankMix", infer_low_rank_mix, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.HyperConnectionPostMix", dx_onnx_like_input, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.HyperConnectionPreMix", infer_pre_mix, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.MoE", infer_experts, DX_PURE, .multiply_adds = dx_count_experts},
    {"com.microsoft.QMoE", infer_experts, DX_PURE, .multiply_adds = dx_count_unknown},
    {"com.microsoft.QuickGelu", dx_onnx_like_input, DX_PURE | DX_COMPLETE,
     .formula = "x*" DX_SIGMOID("alpha?1.702 * x"), .attributes = "alpha"},
    {"com.microsoft.ScaledSiLU", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.SkipGroupNorm", infer_group_norm, DX_PURE},
    {"com.microsoft.SkipLayerNormalization", infer_skip_layer_normalization,
     DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"com.microsoft.SkipSimplifiedLayerNormalization", infer_skip_layer_normalization,
     DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"com.microsoft.SwiGLU", infer_swiglu, DX_PURE},
    {0},
};
