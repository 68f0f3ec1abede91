/* The dialect onednn_op, which Paddle's inference passes rewrite a program into for a CPU. */
#include "dialects/pir/ops/derived.h"

#include <stdio.h>

/* Products of bfloat16 may be told to give float32. What those of 8-bit integers give also depends
 * on their activation and their residual. */
static void set_product_dtype(dx_rule *r, int index)
{
    dx_dtype own = dx_operand(r, 0)->dtype;
    if (own == DX_BFLOAT16 && dx_attr_flag(r, "force_fp32_output"))
        dx_set_dtype(r, index, DX_FLOAT32);
    else if (own == DX_INT8 || own == DX_UINT8)
        dx_set_dtype(r, index, DX_DTYPE_UNKNOWN);
}

/* Like the pd_op of the same name. */
static void infer_plain(dx_rule *r)
{
    char type[64];
    (void)snprintf(type, sizeof type, "pd_op%s", strchr(r->op->def->record.type, '.'));
    dx_pir_infer_as(r, type);
}

static void infer_product(dx_rule *r)
{
    infer_plain(r);
    set_product_dtype(r, 0);
}

static void infer_gru(dx_rule *r)
{
    infer_plain(r);
    set_product_dtype(r, 4);
}

static void infer_lstm(dx_rule *r)
{
    infer_product(r);
    if (dx_operand(r, 0)->dtype != DX_FLOAT32)
        dx_set_dtype(r, 1, DX_DTYPE_UNKNOWN);
}

/* Both directions of the last layer, side by side. */
static void infer_multi_gru(dx_rule *r)
{
    set_product_dtype(r, 0);
    dx_tensors weights = dx_pir_tensors(r, 2);
    dx_dims last = weights.count ? dx_dims_of(weights.at[weights.count - 1]) : DX_SCALAR;
    dx_set_result(r, 0,
                  DX_DIMS(dx_operand_of_min_rank(r, 0, 2).at[0],
                          dx_mul(r->env, DX_SMALL(2), dx_dim(last, 0))));
}

static void infer_conv(dx_rule *r)
{
    dx_pir_infer_as(r, "pd_op.conv2d");
    set_product_dtype(r, 0);
}

/* The steps that a pass has fused into an op. Each makes result 0 from these dims and returns its
 * dims, so that they chain. An empty attribute does nothing. */

static dx_dims dims_so_far(dx_rule *r)
{
    if (!dx_is_ranked(dx_result(r, 0)))
        dx_give_up(r);
    dx_dims dims = dx_dims_of(dx_result(r, 0));
    *dx_result(r, 0) = dx_unknown_tensor(dx_result(r, 0)->dtype);
    return dims;
}

static dx_dims reshaped(dx_rule *r, dx_dims dims, const char *name)
{
    dx_dims target = dx_attr_list(r, name);
    if (!target.rank)
        return dims;
    dx_infer_reshape(r, dx_new_tensor(r, DX_DTYPE_UNKNOWN, dims), target, true);
    return dims_so_far(r);
}

static dx_dims transposed(dx_rule *r, dx_dims dims, const char *name)
{
    dx_dims order = dx_attr_list(r, name);
    if (!order.rank)
        return dims;
    dx_infer_transpose(r, dx_new_tensor(r, DX_DTYPE_UNKNOWN, dims), order);
    return dims_so_far(r);
}

static dx_dims unsqueezed(dx_rule *r, dx_dims dims)
{
    dx_infer_unsqueeze(r, dx_new_tensor(r, DX_DTYPE_UNKNOWN, dims),
                       dx_attr_list(r, "fused_unsqueeze2_axes"));
    return dims_so_far(r);
}

static void infer_fc(dx_rule *r)
{
    infer_product(r);
    dx_set_result(r, 0, reshaped(r, dims_so_far(r), "fused_reshape2_shape"));
}

static void infer_binary(dx_rule *r)
{
    infer_plain(r);
    dx_set_result(r, 0, unsqueezed(r, dims_so_far(r)));
}

static void infer_transpose(dx_rule *r)
{
    static const struct {
        const char *name;
        dx_dtype dtype;
    } outputs[] = {
        {"bf16", DX_BFLOAT16}, {"fp32", DX_FLOAT32}, {"int8", DX_INT8}, {"uint8", DX_UINT8}};
    for (size_t i = 0; i < DX_COUNT(outputs); i++)
        if (dx_attr_is(r, "output_data_type", outputs[i].name))
            dx_set_dtype(r, 0, outputs[i].dtype);
    dx_dims dims = dx_operand_dims(r, 0);
    dims = dx_reduce_dims(dims, dx_axis_mask(r, dx_attr_list(r, "fused_squeeze2_axes"), dims.rank),
                          false);
    dims = transposed(r, dims, "axis");
    dx_set_result(r, 0,
                  dx_attr_list(r, "fused_unsqueeze2_axes").rank
                      ? unsqueezed(r, dims)
                      : reshaped(r, dims, "fused_reshape2_shape"));
}

static bool has_both(dx_rule *r, const char *shape, const char *order)
{
    return dx_attr_list(r, shape).rank && dx_attr_list(r, order).rank;
}

static dx_dims factor(dx_rule *r, int index, const char *shape, const char *order,
                      const char *swaps)
{
    dx_dims dims = dx_operand_of_min_rank(r, index, 1);
    if (has_both(r, shape, order))
        dims = transposed(r, reshaped(r, dims, shape), order);
    if (dims.rank >= 2 && dx_attr_flag(r, swaps)) {
        dx_expr rows = dx_dim(dims, -2);
        dims.at[dims.rank - 2] = dx_dim(dims, -1);
        dims.at[dims.rank - 1] = rows;
    }
    return dims;
}

/* Two vectors give one element, not a scalar. */
static void infer_matmul(dx_rule *r)
{
    set_product_dtype(r, 0);
    dx_dims x = factor(r, 0, "fused_reshape_x", "fused_transpose_x", "trans_x"),
            y = factor(r, 1, "fused_reshape_y", "fused_transpose_y", "trans_y");
    dx_dims dims = dx_matmul_dims(r, x, y);
    if (has_both(r, "fused_reshape_out", "fused_transpose_out"))
        dims = reshaped(r, transposed(r, dims, "fused_transpose_out"), "fused_reshape_out");
    dx_set_result(r, 0, dims.rank ? dims : DX_DIMS(DX_ONE));
}

/* Its kernel takes the axes in the opposite order to the op's declared type. */
static void infer_pad(dx_rule *r)
{
    dx_set_result(r, 0, dx_filled(dx_operand_dims(r, 0).rank, DX_NO_EXPR));
}

static void infer_quantize(dx_rule *r)
{
    bool is_signed = dx_attr_flag(r, "is_negative_input") && dx_attr_float(r, "shift", 0) == 0;
    dx_set_dtype(r, 0, dx_attr_flag(r, "bfloat16") ? DX_BFLOAT16 : is_signed ? DX_INT8 : DX_UINT8);
    dx_pir_like_input(r);
}

/* A result may have its operand's buffer, under another description of its layout. */
#define SHARES (DX_PURE | DX_VIEW_OF(0) | DX_HIDES_VIEWS)

/* It adds to its residual where that is. */
#define ACCUMULATES (DX_WRITES(3) | DX_VIEW_OF(3) | DX_HIDES_VIEWS)

#define UPDATES_STATISTICS (PD_UPDATES(1) | PD_UPDATES(2))

/* clang-format off */
#define ONEDNN(name, ...) {"onednn_op." name, __VA_ARGS__}
/* clang-format on */
#define PLAIN(name) ONEDNN(name, infer_plain, SHARES)
#define PLAIN_AND_IN_PLACE(name) PLAIN(name), ONEDNN(name "_", infer_plain, DX_IN_PLACE_OF(0))
#define PRODUCT(name, count) ONEDNN(name, infer_product, DX_PURE, .multiply_adds = (count))

const dx_op_record dx_pir_onednn[] = {
    ONEDNN("fc", infer_fc, DX_PURE, .multiply_adds = dx_pir_count_flattened),
    ONEDNN("fused_conv2d", infer_conv, ACCUMULATES, 2, .multiply_adds = dx_count_conv),
    ONEDNN("fused_conv3d", infer_conv, ACCUMULATES, 3, .multiply_adds = dx_count_conv),
    ONEDNN("fused_elementwise_add", infer_binary, SHARES),
    ONEDNN("fused_elementwise_div", infer_binary, SHARES),
    ONEDNN("fused_elementwise_mul", infer_binary, SHARES),
    ONEDNN("fused_elementwise_sub", infer_binary, SHARES),
    ONEDNN("fused_matmul", infer_matmul, DX_PURE, PD_UNCOUNTED),
    ONEDNN("fused_softplus", dx_pir_like_input, SHARES),
    ONEDNN("fused_transpose", infer_transpose, SHARES),
    ONEDNN("fusion_gru", infer_gru, DX_PURE, PD_UNCOUNTED),
    ONEDNN("fusion_lstm", infer_lstm, DX_PURE, PD_UNCOUNTED),
    ONEDNN("multi_gru", infer_multi_gru, DX_PURE, PD_UNCOUNTED),

    ONEDNN("dequantize", dx_pir_like_input, DX_PURE, DX_FLOAT32),
    ONEDNN("quantize", infer_quantize, DX_PURE),
    ONEDNN("requantize", dx_pir_by_signature, DX_PURE, .signature = "?:$0"),

    PRODUCT("conv2d", dx_count_conv),
    PRODUCT("conv2d_transpose", dx_count_conv_transpose),
    PRODUCT("conv2d_transpose_bias", dx_count_conv_transpose),
    PRODUCT("conv3d", dx_count_conv),
    PRODUCT("depthwise_conv2d", dx_count_conv),
    PRODUCT("legacy_matmul", dx_pir_count_matmul),
    PRODUCT("matmul", dx_pir_count_matmul),
    PRODUCT("matmul_with_flatten", dx_pir_count_flattened),

    ONEDNN("batch_norm", infer_plain, UPDATES_STATISTICS),
    ONEDNN("batch_norm_", infer_plain, UPDATES_STATISTICS),
    ONEDNN("full", infer_plain, DX_PURE),
    ONEDNN("gaussian", infer_plain, DX_EFFECTS),
    PLAIN_AND_IN_PLACE("abs"),
    PLAIN_AND_IN_PLACE("add"),
    PLAIN("add_n"),
    PLAIN("bilinear_interp"),
    PLAIN_AND_IN_PLACE("cast"),
    PLAIN_AND_IN_PLACE("clip"),
    PLAIN("concat"),
    PLAIN_AND_IN_PLACE("divide"),
    PLAIN_AND_IN_PLACE("elu"),
    PLAIN_AND_IN_PLACE("exp"),
    PLAIN("expand"),
    PLAIN_AND_IN_PLACE("flatten"),
    PLAIN("gelu"),
    PLAIN("hardswish"),
    PLAIN("layer_norm"),
    PLAIN_AND_IN_PLACE("leaky_relu"),
    PLAIN("log_softmax"),
    PLAIN("lrn"),
    PLAIN("max"),
    PLAIN("mean"),
    PLAIN("min"),
    PLAIN("mish"),
    PLAIN_AND_IN_PLACE("multiply"),
    PLAIN("nearest_interp"),
    ONEDNN("pad", infer_pad, DX_PURE),
    PLAIN("pad3d"),
    PLAIN("pool2d"),
    PLAIN("prelu"),
    PLAIN("prior_box"),
    PLAIN_AND_IN_PLACE("relu"),
    PLAIN("relu6"),
    PLAIN_AND_IN_PLACE("reshape"),
    PLAIN_AND_IN_PLACE("round"),
    PLAIN_AND_IN_PLACE("scale"),
    PLAIN("shape"),
    PLAIN("shuffle_channel"),
    PLAIN_AND_IN_PLACE("sigmoid"),
    PLAIN("slice"),
    PLAIN("soft_relu"),
    PLAIN_AND_IN_PLACE("softmax"),
    PLAIN("softplus"),
    PLAIN("split"),
    PLAIN("split_with_num"),
    PLAIN_AND_IN_PLACE("sqrt"),
    PLAIN_AND_IN_PLACE("squeeze"),
    PLAIN("stack"),
    PLAIN_AND_IN_PLACE("subtract"),
    PLAIN("sum"),
    PLAIN("swish"),
    PLAIN_AND_IN_PLACE("tanh"),
    PLAIN_AND_IN_PLACE("transpose"),
    {0},
};
