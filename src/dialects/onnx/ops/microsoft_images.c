/* onnxruntime's convolutions and pools, many of which have their channels last. */
#include "dialects/onnx/ops/microsoft.h"

dx_dims dx_with_channels_first(dx_dims x, bool are_last)
{
    dx_dims dims = DX_DIMS(x.at[0], dx_dim(x, -1));
    dx_push_range(&dims, x, 1, x.rank - 1);
    return are_last ? dims : x;
}

dx_dims dx_with_channels_back(dx_dims x, bool are_last)
{
    dx_dims dims = DX_DIMS(x.at[0]);
    dx_push_range(&dims, x, 2, x.rank);
    dx_push(&dims, x.at[1]);
    return are_last ? dims : x;
}

enum {
    IMAGE_LAST = 1, /* Bits of a variant: which operands have their channels last. */
    WEIGHTS_LAST = 2
};

static bool has_channels_last(dx_rule *r)
{
    return r->variant & IMAGE_LAST || dx_attr_flag(r, "channels_last");
}

static dx_dims convolve(dx_rule *r, int weights, int bias)
{
    bool are_last = has_channels_last(r);
    int rank = dx_operand_of_min_rank(r, dx_operand(r, 0)->rank < 0 ? weights : 0, 3).rank;
    dx_dims dims = dx_onnx_conv_dims(
        r, dx_with_channels_first(dx_operand_of_rank(r, 0, rank), are_last),
        dx_with_channels_first(dx_operand_of_rank(r, weights, rank), r->variant & WEIGHTS_LAST));
    if (dx_operand(r, bias)->rank == 1)
        dx_require_operand(r, bias, DX_DIMS(dims.at[1]));
    return dx_with_channels_back(dims, are_last);
}

static void infer_conv(dx_rule *r)
{
    enum {
        WEIGHTS = 1,
        BIAS,
        RESIDUAL
    };
    dx_set_result(r, 0, dx_require_operand(r, RESIDUAL, convolve(r, WEIGHTS, BIAS)));
}

static void infer_quantized_conv(dx_rule *r)
{
    enum {
        WEIGHTS = 3,
        ZERO_POINT = 7,
        BIAS
    };
    dx_set_dtype(r, 0, dx_operand(r, ZERO_POINT)->dtype);
    dx_set_result(r, 0, convolve(r, WEIGHTS, BIAS));
}

static void infer_pool(dx_rule *r)
{
    bool are_last = has_channels_last(r);
    dx_dims x = dx_with_channels_first(dx_operand_of_min_rank(r, 0, 3), are_last);
    dx_set_result(r, 0, dx_with_channels_back(dx_onnx_pool_dims(r, x), are_last));
}

static void infer_global_pool(dx_rule *r)
{
    bool are_last = has_channels_last(r);
    dx_dims x = dx_with_channels_first(dx_operand_of_min_rank(r, 0, 3), are_last);
    dx_set_result(r, 0, dx_with_channels_back(dx_reduce_dims(x, ~3U, true), are_last));
}

static void infer_crop_and_resize(dx_rule *r)
{
    enum {
        REGIONS = 1,
        IMAGES,
        SIZE
    };
    dx_expr count = dx_require_operand(r, REGIONS, DX_DIMS(DX_NO_EXPR, DX_SMALL(4))).at[0];
    dx_dims size = dx_list_of_length(r, "sizes", SIZE, 2);
    dx_set_result(r, 0,
                  DX_DIMS(dx_require_operand(r, IMAGES, DX_DIMS(count)).at[0],
                          dx_operand_of_rank(r, 0, 4).at[1], size.at[0], size.at[1]));
}

static void infer_unfold(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    int axis = dx_axis(r, dx_attr_int(r, "dim", -1), dims.rank);
    dx_window window = {.kernel = dx_count_attr(r, "size"),
                        .stride = dx_size_attr(r, "step", 1),
                        .dilation = DX_ONE,
                        .pad_before = DX_ZERO,
                        .pad_after = DX_ZERO};
    dims.at[axis] = dx_window_positions(r, dims.at[axis], window);
    dx_push(&dims, window.kernel);
    dx_set_result(r, 0, dims);
}

const dx_op_record dx_microsoft_images[] = {
    {"com.microsoft.CropAndResize", infer_crop_and_resize, DX_PURE},
    {"com.microsoft.FusedConv", infer_conv, DX_PURE, .multiply_adds = dx_count_conv},
    {"com.microsoft.NhwcConv", infer_conv, DX_PURE, IMAGE_LAST | WEIGHTS_LAST,
     .multiply_adds = dx_count_conv},
    {"com.microsoft.NhwcFusedConv", infer_conv, DX_PURE, IMAGE_LAST,
     .multiply_adds = dx_count_conv},
    {"com.microsoft.NhwcMaxPool", infer_pool, DX_PURE, IMAGE_LAST},
    {"com.microsoft.QLinearAveragePool", infer_pool, DX_PURE},
    {"com.microsoft.QLinearConv", infer_quantized_conv, DX_PURE,
     .multiply_adds = dx_count_qlinear_conv},
    {"com.microsoft.QLinearGlobalAveragePool", infer_global_pool, DX_PURE},
    {"com.microsoft.UnfoldTensor", infer_unfold, DX_PURE},
    {0},
};
