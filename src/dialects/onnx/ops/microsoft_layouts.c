/* What onnxruntime's optimiser makes of image operators: channels in blocks, or channels last. */
#include "dialects/onnx/onnx.h"
#include "dialects/onnx/ops/microsoft.h"
#include "infer/flow.h"

#define BLOCKED "com.microsoft.nchwc."
#define LAST "com.ms.internal.nhwc."

enum {
    LARGEST_BLOCK = 16 /* The block is a power of two that depends on the processor. */
};

void dx_infer_as(dx_rule *r, const char *type)
{
    const dx_op_record *record = dx_find_record(&dx_onnx_dialect, type);
    r->variant = record->variant;
    record->infer(r);
}

static void infer_as_plain(dx_rule *r)
{
    dx_infer_as(r, strrchr(r->op->def->type, '.') + 1);
}

static void infer_blocked_conv(dx_rule *r)
{
    dx_infer_as(r, "com.microsoft.FusedConv");
}

static void infer_reorder_input(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims x =
        dx_with_channels_first(dx_operand_of_min_rank(r, 0, 2), dx_attr_flag(r, "channels_last"));
    dx_expr block = DX_SMALL(LARGEST_BLOCK), channels = x.at[1],
            most = dx_mul(env, dx_ceil_div(env, channels, block), block);
    if (dx_eq(env, most, channels) != DX_TRUE) {
        x.at[1] = dx_fresh_size(r, 0, 1, most);
        dx_define(r, dx_le(env, channels, x.at[1]));
    }
    dx_set_result(r, 0, x);
}

static void infer_reorder_output(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    dx_expr channels = dx_count_attr(r, "channels");
    dx_require(r, dx_le(r->env, channels, x.at[1]),
               DX_BECAUSE("keeps $1 of $2 channels", channels, x.at[1]));
    x.at[1] = channels;
    dx_set_result(r, 0, dx_with_channels_back(x, dx_attr_flag(r, "channels_last")));
}

static void infer_blocked_upsample(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4), scales = dx_list_of_length(r, "scales", -1, 4);
    for (int i = 2; i < x.rank; i++)
        x.at[i] = dx_mul(r->env, x.at[i], dx_dim(scales, i));
    dx_set_result(r, 0, x);
}

/* Only the first operand and the first result have their channels last. */
static void infer_channels_last(dx_rule *r)
{
    dx_dims x = dx_with_channels_first(dx_operand_of_min_rank(r, 0, 3), true);
    dx_apply_rule_to(r, infer_as_plain, dx_new_tensor(r, dx_operand(r, 0)->dtype, x));
    dx_shape *result = dx_result(r, 0);
    if (result->rank >= 2)
        dx_set_result(r, 0, dx_with_channels_back(dx_dims_of(result), true));
    for (int i = 1; i < dx_result_count(r); i++)
        dx_result(r, i)->rank = DX_UNKNOWN_RANK;
}

static void infer_pool_with_channels_last(dx_rule *r)
{
    dx_dims x = dx_with_channels_first(dx_operand_of_min_rank(r, 0, 3), true);
    dx_set_result(r, 0, dx_with_channels_back(dx_onnx_pool_dims(r, x), true));
}

const dx_op_record dx_microsoft_layouts[] = {
    {BLOCKED "AveragePool", infer_as_plain, DX_PURE},
    {BLOCKED "Conv", infer_blocked_conv, DX_PURE, .multiply_adds = dx_count_conv},
    {BLOCKED "GlobalAveragePool", infer_as_plain, DX_PURE},
    {BLOCKED "GlobalMaxPool", infer_as_plain, DX_PURE},
    {BLOCKED "MaxPool", infer_as_plain, DX_PURE},
    {BLOCKED "ReorderInput", infer_reorder_input, DX_PURE},
    {BLOCKED "ReorderOutput", infer_reorder_output, DX_PURE},
    {BLOCKED "Upsample", infer_blocked_upsample, DX_PURE},
    {LAST "AveragePool", infer_channels_last, DX_PURE},
    {LAST "BatchNormalization", infer_channels_last, DX_PURE},
    {LAST "Conv", infer_channels_last, DX_PURE, .multiply_adds = dx_count_conv},
    {LAST "ConvTranspose", infer_channels_last, DX_PURE, .multiply_adds = dx_count_conv_transpose},
    {LAST "DepthToSpace", infer_channels_last, DX_PURE},
    {LAST "GlobalAveragePool", infer_channels_last, DX_PURE},
    {LAST "GlobalLpPool", infer_channels_last, DX_PURE},
    {LAST "GlobalMaxPool", infer_channels_last, DX_PURE},
    {LAST "GridSample", infer_channels_last, DX_PURE},
    {LAST "InstanceNormalization", infer_channels_last, DX_PURE},
    {LAST "LRN", infer_channels_last, DX_PURE},
    {LAST "LpPool", infer_channels_last, DX_PURE},
    {LAST "MaxPool", infer_channels_last, DX_PURE},
    {LAST "QLinearAveragePool", infer_pool_with_channels_last, DX_PURE},
    {LAST "QLinearConv", infer_channels_last, DX_PURE, .multiply_adds = dx_count_qlinear_conv},
    {LAST "Resize", infer_as_plain, DX_PURE}, /* Its scales are in the image's order. */
    {LAST "SpaceToDepth", infer_channels_last, DX_PURE},
    {0},
};
