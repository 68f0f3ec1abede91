/* What passes make of products, convolutions and normalizations with their neighbours, on CPUs and
 * GPUs. Fused attention is in attention.c. */
#include "dialects/pir/ops/derived.h"

/* With an axis, the smaller operand lines up from there on, and nothing is known. */
static void infer_fused_binary(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), y = dx_operand_dims(r, 1);
    if (x.rank == y.rank || dx_attr_int(r, "axis", -1) == -1)
        dx_set_result(r, 0, dx_broadcast_dims(r, x, y));
}

/* The dims of the larger operand: by rank, or else the second if it is longer on any axis. */
static void infer_binary_and_unary(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    dx_dims x = dx_operand_dims(r, 0), y = dx_operand_dims(r, 1), dims = x.rank < y.rank ? y : x;
    dx_expr is_first = DX_TRUE;
    for (int i = 0; x.rank == y.rank && i < x.rank; i++)
        is_first = dx_and(r->env, is_first, dx_le(r->env, y.at[i], x.at[i]));
    for (int i = 0; x.rank == y.rank && i < x.rank; i++)
        dims.at[i] = dx_select(r->env, is_first, x.at[i], y.at[i]);
    dx_set_result(r, 0, dims);
}

/* A gated activation multiplies the two halves of the last axis. */
static void infer_bias_and_activation(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_pir_requantized_dtype(r, "quant_scale"));
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    if (dx_attr_is(r, "act_method", "geglu") || dx_attr_is(r, "act_method", "swiglu"))
        dims.at[dims.rank - 1] = dx_split_evenly(r, dx_dim(dims, -1), DX_SMALL(2));
    dx_set_result(r, 0, dims);
}

/* The mean and the variance, with an element for each row of this operand that is normalized. */
static void set_row_statistics(dx_rule *r, int first_result, int operand, int64_t axis)
{
    dx_dims x = dx_operand_of_min_rank(r, operand, 1);
    dx_expr rows = dx_product(r, x, 0, dx_axis(r, axis, x.rank));
    dx_set_result(r, first_result, DX_DIMS(rows));
    dx_set_result(r, first_result + 1, DX_DIMS(rows));
}

/* Without weights it only adds, and does not quantize. */
static void infer_residual_layer_norm(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0; $0; float32:?; float32:?");
    if (dx_has_operand(r, 3) || dx_has_operand(r, 4))
        dx_set_dtype(r, 0, dx_pir_requantized_dtype(r, "quant_scale"));
    else if (dx_attr_float(r, "quant_scale", -1) > 0)
        dx_set_dtype(r, 0, DX_DTYPE_UNKNOWN);
    set_row_statistics(r, 2, 0, dx_attr_int(r, "begin_norm_axis", 1));
}

static void infer_dropout_and_layer_norm(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0; $0");
    set_row_statistics(r, 3, 0, -1);
}

static void infer_fc_and_layer_norm(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:$2");
    set_row_statistics(r, 1, 2, dx_attr_int(r, "begin_norm_axis", 1));
}

static void infer_rms_norm_with_flat_statistics(dx_rule *r)
{
    dx_pir_apply_signature(r, "$1:$0; float32:?");
    set_row_statistics(r, 1, 0, -1);
}

static void infer_as_fc(dx_rule *r)
{
    dx_pir_infer_as(r, "pd_op.fc");
}

static void infer_repeated_fc(dx_rule *r)
{
    dx_pir_apply_signature(r, "?; $0:?");
    dx_tensors weights = dx_pir_tensors(r, 1);
    dx_dims last = weights.count ? dx_dims_of(weights.at[weights.count - 1]) : DX_SCALAR;
    dx_set_result(r, 1, DX_DIMS(dx_operand_of_rank(r, 0, 2).at[0], dx_dim(last, 1)));
}

/* The second result is the first, cut along its channels. */
static void infer_conv_and_split(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    dx_pir_infer_as(r, "pd_op.conv2d");
    const dx_shape *whole = dx_result(r, 0);
    if (dx_is_ranked(whole))
        dx_pir_set_pieces(r, 1, whole->dtype, dx_dims_of(whole),
                          dx_pir_channel_axis(r, whole->rank), "split_channels", 1);
}

static void infer_conv_and_statistics(dx_rule *r)
{
    dx_pir_apply_signature(
        r, "$0:?; ?:[$1[0]]; ?:[$1[0]]; ?:[$1[0]]; ?:[$1[0]]; ?:[$1[0]]; ?:[$1[0]]");
    dx_pir_infer_as(r, "pd_op.conv2d");
}

/* The size after a convolution with a square filter, whose attributes' names end in `n`. */
#define CONVOLVED(size, filter, n)                                                                 \
    size " + padding" n " + padding" n " - " filter " / stride" n " + 1"

static void infer_resnet_unit(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_is(r, "data_format", "NCHW")
                                  ? "[$0[0], $1[0]," CONVOLVED("$0[2]", "$1[2]", "") "," CONVOLVED(
                                        "$0[3]", "$1[2]", "") "]"
                                  : "[$0[0]," CONVOLVED("$0[1]", "$1[2]", "") "," CONVOLVED(
                                        "$0[2]", "$1[2]", "") ", $1[0]]");
}

#define CONVOLVED_TWICE(size) CONVOLVED(CONVOLVED(size, "$1[2]", "1"), "$6[2]", "2")

/* Each tensor is transposed and flattened to a matrix, and the matrices are joined. */
static void infer_transpose_flatten_concat(dx_rule *r)
{
    dx_tensors parts = dx_pir_tensors(r, 0);
    dx_dims order = dx_attr_list(r, "trans_axis"), joined = dx_filled(2, DX_ZERO);
    int along = dx_axis(r, dx_attr_required(r, "concat_axis"), 2),
        cut = dx_axis(r, dx_attr_required(r, "flatten_axis"), order.rank + 1);
    for (int i = 0; i < parts.count; i++) {
        dx_dims part = dx_dims_of(parts.at[i]), moved = {0};
        if (!dx_is_ranked(parts.at[i]))
            dx_give_up(r);
        for (int j = 0; j < order.rank; j++)
            dx_push(&moved, part.at[dx_listed_axis(r, order, j, part.rank)]);
        dx_dims flat = DX_DIMS(dx_product(r, moved, 0, cut), dx_product(r, moved, cut, moved.rank));
        joined.at[along] = dx_add(r->env, joined.at[along], flat.at[along]);
        joined.at[!along] =
            i ? dx_require_equal(r, joined.at[!along], flat.at[!along]) : flat.at[!along];
    }
    dx_set_result(r, 0, joined);
}

/* Elementwise code that was generated for tensors of one shape. */
static void infer_fusion_group(dx_rule *r)
{
    const dx_shape *item = dx_sequence_operand(r, 0)->items[0];
    dx_pir_apply_signature(r, "?");
    if (dx_is_ranked(item) && dx_attr_int(r, "type", 0) == 0)
        dx_pir_set_list(r, 0, DX_NO_EXPR, DX_DTYPE_UNKNOWN, dx_dims_of(item));
}

/* The results after the first are the running statistics and those of this batch. */
#define BATCH_NORM(name, mean, variance)                                                           \
    PD_ROW(name, "$0; $" #mean "; $" #variance "; $" #mean "; $" #variance,                        \
           PD_UPDATES(mean) | PD_UPDATES(variance))

/* It updates running statistics, which are among its many operands. */
#define TRAINS (DX_ROLE_OF_ALL(DX_WRITTEN) | DX_VIEW_OF_ALL | DX_OWN_FIRST_RESULT)

const dx_op_record dx_pir_fused[] = {
    PD_OP("fused_bias_act", infer_bias_and_activation, DX_PURE),
    PD_ROW("fused_dropout_add", "$0; int64:[2]", DX_EFFECTS),
    PD_OP("fused_elementwise_add", infer_fused_binary, DX_PURE),
    PD_OP("fused_elementwise_div", infer_fused_binary, DX_PURE),
    PD_OP("fused_elementwise_mul", infer_fused_binary, DX_PURE),
    PD_OP("fused_elementwise_sub", infer_fused_binary, DX_PURE),
    PD_OP("fused_elemwise_activation", infer_binary_and_unary, DX_PURE),
    PD_OP("fused_elemwise_add_activation", infer_binary_and_unary, DX_PURE),
    PD_ROW("fused_scale_bias_add_relu", "$0", DX_PURE),
    PD_ROW("fused_swiglu_weighted_bwd", "$0; float32:$2; $0:$1", DX_PURE),
    PD_OP("fusion_group", infer_fusion_group, DX_PURE),
    PD_OP("fusion_transpose_flatten_concat", infer_transpose_flatten_concat, DX_PURE),

    PD_ROW("add_group_norm_silu", "$0; $0; ?:[$0[0], groups]; ?:[$0[0], groups]", DX_PURE),
    PD_ROW("fast_ln", "$1:$0; float32:[$0[:-1]]; float32:[$0[:-1]]", DX_PURE),
    PD_ROW("fast_rms_norm", "$1:$0; float32:[$0[:-1]]", DX_PURE),
    BATCH_NORM("fused_batch_norm_act", 3, 4),
    BATCH_NORM("fused_batch_norm_act_", 3, 4),
    BATCH_NORM("fused_bn_add_activation", 4, 5),
    BATCH_NORM("fused_bn_add_activation_", 4, 5),
    PD_OP("fused_bias_dropout_residual_layer_norm", infer_dropout_and_layer_norm, DX_EFFECTS),
    PD_OP("fused_bias_residual_layernorm", infer_residual_layer_norm, DX_PURE),
    PD_ROW("fused_embedding_eltwise_layernorm", "$1:[$0[0], $0[1], $1[1]]", DX_PURE),
    PD_OP("fused_rms_norm_ext", infer_rms_norm_with_flat_statistics, DX_PURE),
    PD_ROW("skip_layernorm", "$0", DX_PURE),

    PD_OP("fused_fc_elementwise_layernorm", infer_fc_and_layer_norm, DX_PURE,
          .multiply_adds = dx_pir_count_flattened),
    PD_OP("fusion_repeated_fc_relu", infer_repeated_fc, DX_PURE, PD_UNCOUNTED),
    PD_ROW("fusion_squared_mat_sub", "$0; $1; [$0[0], $1[1]]; [$0[0], $1[1]]", DX_PURE,
           PD_UNCOUNTED),
    PD_OP("gemm_epilogue", infer_as_fc, DX_PURE, .multiply_adds = dx_pir_count_flattened),

    PD_OP("fused_conv2d_add_act", infer_conv_and_split, DX_PURE, .multiply_adds = dx_count_conv),
    PD_ROW("fused_dconv_drelu_dbn", "$1; $11; $9; $10; $11; $9; $10", DX_PURE, PD_UNCOUNTED),
    PD_OP("fused_scale_bias_relu_conv_bn", infer_conv_and_statistics, PD_UPDATES(6) | PD_UPDATES(7),
          .multiply_adds = dx_count_conv),
    PD_ROW("resnet_basic_block",
           "[$0[0], $6[0]," CONVOLVED_TWICE("$0[2]") "," CONVOLVED_TWICE("$0[3]") "]", TRAINS,
           PD_UNCOUNTED),
    PD_OP("resnet_unit", infer_resnet_unit, TRAINS, PD_UNCOUNTED),
    {0},
};
