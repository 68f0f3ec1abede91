/* The fused ops that Paddle's passes make for Kunlun XPUs. Many also give the greatest value of
 * their result, in a tensor whose size depends on the device. */
#include "dialects/pir/ops/derived.h"

static void set_listed_dtype(dx_rule *r)
{
    const char *name = dx_has_attr(r, "out_dtype") ? "out_dtype" : "dtype";
    dx_set_dtype(r, 0, dx_attr_dtype(r, name, DX_DTYPE_UNKNOWN));
}

static void infer_converted(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0");
    set_listed_dtype(r);
}

/* The variant is the other term. */
static void infer_sum(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    dx_set_result(r, 0,
                  dx_broadcast_dims(r, dx_operand_dims(r, 0), dx_operand_dims(r, r->variant)));
}

/* The filter is the third operand, as a deformable convolution's is. */
static void infer_conv(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    dx_pir_infer_as(r, "pd_op.deformable_conv");
    if (dx_has_attr(r, "out_dtype"))
        set_listed_dtype(r);
}

/* The weights have a row for each column of the result. */
static void infer_fc(dx_rule *r)
{
    dx_pir_apply_signature(r, "");
    set_listed_dtype(r);
    dx_dims dims = dx_operand_dims(r, 0);
    dims.rank = dx_axis(r, dx_attr_int(r, "in_num_col_dims", 1), dims.rank);
    dx_push(&dims, dx_operand_of_min_rank(r, 2, 1).at[0]);
    dx_set_result(r, 0, dims);
}

static void infer_attention(dx_rule *r)
{
    dx_pir_apply_signature(r, "[$0[0], $0[1], head_num * head_dim]");
    set_listed_dtype(r);
}

/* With a mask, it packs the tokens that are not masked into one sequence. */
static void infer_summed_embeddings(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_has_operand(r, 2)
                                  ? "$1:[1, ?, $1[1]]; int32:[$2[0] + 1]; int32:[1]"
                                  : "$1:[$0[0], $0[1], $1[1]]");
}

/* Packed sequences come out padded. With a `slice_idx`, it gives one token of each. */
static void infer_encoder(dx_rule *r)
{
    enum {
        STARTS = 10
    };
    bool is_padded = !dx_has_operand(r, STARTS) && dx_operand(r, 0)->rank == 3;
    if (dx_attr_int(r, "slice_idx", -1) == -1)
        dx_pir_apply_signature(r, is_padded ? "$0" : "[?, ?, $0[-1]]");
    else
        dx_pir_apply_signature(r, is_padded ? "[$0[0], $0[2]]" : "[?, $0[-1]]");
}

/* The paddings are left, right, top and bottom. */
static void infer_pad(dx_rule *r)
{
    dx_dims dims = dx_operand_of_rank(r, 0, 4),
            pads = dx_list_of_length(r, "paddings", DX_NO_OPERAND, 4);
    dx_expr *sizes = &dims.at[dx_pir_first_spatial(r)];
    sizes[0] = dx_add(r->env, sizes[0], dx_add(r->env, pads.at[2], pads.at[3]));
    sizes[1] = dx_add(r->env, sizes[1], dx_add(r->env, pads.at[0], pads.at[1]));
    dx_set_result(r, 0, dims);
}

static void infer_unpad(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2), dims = DX_DIMS(dx_fresh_size(r, 0, 0, DX_NO_EXPR));
    dx_push_range(&dims, x, 2, x.rank);
    dx_set_result(r, 0, x.rank == 2 ? DX_DIMS(dims.at[0], DX_ONE) : dims);
}

static void infer_squeeze_excitation(dx_rule *r)
{
    dx_dims dims = dx_operand_of_rank(r, 0, 4);
    dims.at[1] = dx_dim(dx_attr_list(r, "filter_dims"), 1);
    dx_set_result(r, 0, dims);
}

/* The list has the filters of several convolutions. */
static void infer_residual_block(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    dx_tensors filters = dx_pir_tensors(r, 3);
    dx_dims dims = dx_operand_of_rank(r, 0, 4);
    dims.at[1] = filters.count ? dx_dim(dx_dims_of(filters.at[0]), 0) : DX_NO_EXPR;
    dx_set_result(r, 0, dims);
}

const dx_op_record dx_pir_xpu[] = {
    PD_OP("add_act_xpu", infer_sum, DX_PURE, 2),
    PD_ROW("addcmul_xpu", "$0", DX_PURE),
    PD_OP("dequantize_xpu", infer_converted, DX_PURE),
    PD_ROW("fast_where_xpu", "$1", DX_PURE),
    PD_OP("pad2d_xpu", infer_pad, DX_PURE),
    PD_OP("quantize_xpu", infer_converted, DX_PURE),
    PD_ROW("yolo_box_xpu", "$0", DX_PURE),

    PD_OP("add_layernorm_xpu", infer_sum, DX_PURE, 1),
    PD_ROW("bn_act_xpu", "$0", DX_PURE),
    PD_ROW("fast_layernorm_xpu", "$0", DX_PURE),
    PD_ROW("group_norm_silu_xpu", "$0", DX_PURE),
    PD_ROW("layer_norm_act_xpu", "$0", DX_PURE),
    PD_ROW("layer_norm_relu_xpu", "$0", DX_PURE),

    PD_OP("conv1d_xpu", infer_conv, DX_PURE, 1, .multiply_adds = dx_pir_count_deformable_conv),
    PD_OP("conv2d_xpu", infer_conv, DX_PURE, 2, .multiply_adds = dx_pir_count_deformable_conv),
    PD_OP("fc_xpu", infer_fc, DX_PURE, PD_UNCOUNTED),
    PD_OP("spatial_transformer_resblock_xpu", infer_residual_block, DX_PURE, PD_UNCOUNTED),
    PD_OP("squeeze_excitation_block", infer_squeeze_excitation, DX_PURE, PD_UNCOUNTED),

    PD_OP("cross_attention_xpu", infer_attention, DX_PURE, PD_UNCOUNTED),
    PD_OP("embedding_with_eltwise_add_xpu", infer_summed_embeddings, DX_PURE),
    /* They write to their caches and working memory, and talk to other processes. */
    PD_ROW("fused_multi_transformer_int8_xpu", "$0", DX_ANYTHING, PD_UNCOUNTED),
    PD_ROW("fused_multi_transformer_xpu", "$0", DX_ANYTHING, PD_UNCOUNTED),
    PD_OP("generate_sequence_xpu", infer_converted, DX_PURE),
    PD_ROW("mask_adaptive_xpu", "int64:[$0[0]]; int32:[$0[0] + 1]; int32:[1]", DX_PURE),
    PD_OP("multi_encoder_xpu", infer_encoder, DX_PURE, PD_UNCOUNTED),
    PD_OP("qkv_attention_xpu", infer_attention, DX_PURE, PD_UNCOUNTED),
    PD_ROW("roformer_relative_embedding_xpu", "$0", DX_PURE),
    PD_OP("sequence_unpad_xpu", infer_unpad, DX_PURE),
    PD_ROW("sine_pos_xpu", "[$0[0], $0[1], $1[0]]", DX_PURE),
    {0},
};
