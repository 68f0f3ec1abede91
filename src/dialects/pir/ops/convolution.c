/* Convolutions and pools. The variant is the number of spatial axes. */
#include "dialects/pir/ops/rules.h"

/* Of a list that may have one entry for all axes, or none. */
static dx_expr entry_of(dx_dims list, int axis, dx_expr fallback)
{
    return list.rank ? dx_dim(list, list.rank == 1 ? 0 : axis) : fallback;
}

static dx_dims either_list(dx_rule *r, const char *name, const char *other_name)
{
    return dx_attr_list(r, dx_has_attr(r, name) ? name : other_name);
}

/* The paddings are one for each axis, or a pair. */
static dx_window window_of(dx_rule *r, int axis, dx_expr size, dx_expr kernel)
{
    dx_env *env = r->env;
    dx_window window = {.kernel = kernel,
                        .stride = entry_of(either_list(r, "strides", "stride_size"), axis, DX_ONE),
                        .dilation = entry_of(dx_attr_list(r, "dilations"), axis, DX_ONE),
                        .pad_before = DX_ZERO,
                        .pad_after = DX_ZERO};
    if (dx_attr_is(r, "padding_algorithm", "SAME")) {
        dx_require_positive(r, window.stride, "has a stride of $1");
        dx_expr last = dx_sub(env, dx_ceil_div(env, size, window.stride), DX_ONE);
        dx_expr end = dx_add(env, dx_mul(env, last, window.stride), kernel);
        window.pad_after = dx_max(env, dx_sub(env, end, size), DX_ZERO);
        window.dilation = DX_ONE;
        window.same = true;
    } else if (!dx_attr_is(r, "padding_algorithm", "VALID")) {
        dx_dims pads = either_list(r, "paddings", "padding_size");
        bool in_pairs = pads.rank == 2 * r->variant;
        window.pad_before = entry_of(pads, in_pairs ? 2 * axis : axis, DX_ZERO);
        window.pad_after = entry_of(pads, in_pairs ? 2 * axis + 1 : axis, DX_ZERO);
    }
    return window;
}

/* Paddle divides towards zero. So a window that overhangs by less than a stride has one place, and
 * one that overhangs by less than two has none, which is no error. */
static dx_expr positions(dx_rule *r, dx_expr size, dx_window window)
{
    dx_env *env = r->env;
    if (dx_attr_flag(r, "ceil_mode"))
        window.pad_after = dx_add(env, window.pad_after, dx_sub(env, window.stride, DX_ONE));
    else if (window.same)
        return dx_window_positions(r, size, window);
    dx_expr reach = dx_window_reach(r, window);
    dx_expr travel =
        dx_sub(env, dx_add(env, size, dx_add(env, window.pad_before, window.pad_after)), reach);
    if (dx_at_least(env, travel, 0))
        return dx_add(env, dx_floor_div(env, travel, window.stride), DX_ONE);

    dx_expr slack = dx_add(env, travel, window.stride);
    dx_require(r, dx_le(env, DX_ONE, dx_add(env, slack, window.stride)),
               DX_BECAUSE("slides a window of $1 over $2", reach, size));
    if (window.stride == DX_ONE)
        return slack;
    dx_expr has_place = dx_le(env, DX_ONE, slack);
    if (has_place && has_place != DX_TRUE)
        travel = dx_simplify_given(env, has_place, travel);
    dx_expr further = dx_max(env, dx_floor_div(env, travel, window.stride), DX_ZERO);
    return dx_select(env, has_place, dx_add(env, further, DX_ONE), DX_ZERO);
}

static void convolve(dx_rule *r, int filter_index)
{
    int rank = r->variant + 2, channel = dx_pir_channel_axis(r, rank),
        first = dx_pir_first_spatial(r);
    dx_dims dims = dx_operand_of_rank(r, 0, rank),
            filter = dx_operand_of_rank(r, filter_index, rank);
    dx_require_equal(r, dims.at[channel],
                     dx_mul(r->env, filter.at[1], dx_int(r->env, dx_attr_int(r, "groups", 1))));
    dims.at[channel] = filter.at[0];
    for (int i = 0; i < r->variant; i++)
        dims.at[first + i] =
            positions(r, dims.at[first + i], window_of(r, i, dims.at[first + i], filter.at[2 + i]));
    dx_set_result(r, 0, dims);
}

static void infer_conv(dx_rule *r)
{
    convolve(r, 1);
}

static void infer_deformable_conv(dx_rule *r)
{
    convolve(r, 2);
}

static void convolve_transposed(dx_rule *r, int filter_operand, int sizes_operand)
{
    int rank = r->variant + 2, channel = dx_pir_channel_axis(r, rank),
        first = dx_pir_first_spatial(r);
    dx_dims dims = dx_operand_of_rank(r, 0, rank),
            filter = dx_operand_of_rank(r, filter_operand, rank);
    dx_dims sizes = dx_pir_list(r, "output_size", sizes_operand),
            extra = dx_attr_list(r, "output_padding");
    dx_require_equal(r, dims.at[channel], filter.at[0]);
    dims.at[channel] = dx_mul(r->env, filter.at[1], dx_int(r->env, dx_attr_int(r, "groups", 1)));
    for (int i = 0; i < r->variant; i++) {
        dx_expr *size = &dims.at[first + i];
        dx_window window = window_of(r, i, *size, filter.at[2 + i]);
        window.same = false; /* Its pads are those of the forward convolution of this input. */
        *size = sizes.rank ? dx_dim(sizes, i)
                           : dx_window_span(r, *size, window, entry_of(extra, i, DX_ZERO));
    }
    dx_set_result(r, 0, dims);
}

static void infer_conv_transpose(dx_rule *r)
{
    convolve_transposed(r, 1, 2);
}

static void infer_biased_conv_transpose(dx_rule *r)
{
    convolve_transposed(r, 1, 3);
}

static void infer_xpu_conv_transpose(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    convolve_transposed(r, 2, DX_NO_OPERAND);
}

static void set_with_mask(dx_rule *r, dx_dims dims)
{
    dx_set_dtype(r, 1, DX_INT32);
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, dims);
}

/* An adaptive pool's kernel is the size of its result. */
static void infer_pool(dx_rule *r)
{
    int first = dx_pir_first_spatial(r);
    dx_dims dims = dx_operand_of_rank(r, 0, r->variant + 2),
            kernel = dx_pir_list(r, "kernel_size", dx_operand_count(r) > 2 ? 2 : 1);
    bool is_global = dx_attr_flag(r, "global_pooling"), is_adaptive = dx_attr_flag(r, "adaptive");
    for (int i = 0; i < r->variant; i++) {
        dx_expr *size = &dims.at[first + i];
        if (is_adaptive)
            *size = is_global ? DX_NO_EXPR : dx_dim(kernel, i);
        else if (is_global)
            *size = DX_ONE;
        else
            *size = positions(r, *size, window_of(r, i, *size, dx_dim(kernel, i)));
    }
    set_with_mask(r, dims);
}

static void infer_resized_pool(dx_rule *r)
{
    dx_dims dims = dx_operand_of_rank(r, 0, r->variant + 2),
            sizes = dx_pir_list(r, "output_size", 2);
    for (int i = 0; i < r->variant; i++)
        dims.at[2 + i] = dx_dim(sizes, i);
    set_with_mask(r, dims);
}

/* The paddings are the leading ones, then the trailing ones. */
static dx_expr patch_count(dx_rule *r, dx_dims sizes, dx_dims kernel)
{
    dx_dims pads = dx_list_of_length(r, "paddings", DX_NO_OPERAND, 4);
    dx_expr count = DX_ONE;
    for (int i = 0; i < 2; i++) {
        dx_window window = window_of(r, i, sizes.at[i], kernel.at[i]);
        window.pad_before = pads.at[i];
        window.pad_after = pads.at[2 + i];
        count = dx_mul(r->env, count, positions(r, sizes.at[i], window));
    }
    return count;
}

static void infer_unfold(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4),
            kernel = dx_list_of_length(r, "kernel_sizes", DX_NO_OPERAND, 2);
    dx_expr count = patch_count(r, DX_DIMS(x.at[2], x.at[3]), kernel);
    dx_set_result(r, 0,
                  DX_DIMS(x.at[0], dx_mul(r->env, x.at[1], dx_product(r, kernel, 0, 2)), count));
}

static void infer_fold(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 3),
            kernel = dx_list_of_length(r, "kernel_sizes", DX_NO_OPERAND, 2),
            sizes = dx_list_of_length(r, "output_sizes", DX_NO_OPERAND, 2);
    dx_require_equal(r, x.at[2], patch_count(r, sizes, kernel));
    dx_expr channels = dx_split_evenly(r, x.at[1], dx_product(r, kernel, 0, 2));
    dx_set_result(r, 0, DX_DIMS(x.at[0], channels, sizes.at[0], sizes.at[1]));
}

static const char *pool_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    int first = dx_pir_first_spatial(r);
    dx_dims dims = dx_dims_of(dx_current_shape(r->analysis, r->op->results));
    bool is_mean = dx_attr_is(r, "pooling_type", "avg");
    /* Only a mean adapts its window. A maximum takes the size of the result as its window. */
    bool covers_all = dx_attr_flag(r, "global_pooling") || (is_mean && dx_attr_flag(r, "adaptive"));
    if (!covers_all || dx_dim(dims, first) != DX_ONE || dx_dim(dims, first + 1) != DX_ONE)
        return NULL;
    *axes = first == 1 ? 3U << 1 : 3U << 2;
    return is_mean ? text : dx_attr_is(r, "pooling_type", "max") ? "amax(x)" : NULL;
}

const dx_op_record dx_pir_convolution[] = {
    {"cinn_op.pool2d", infer_pool, DX_PURE, 2},
    PD_OP("conv2d", infer_conv, DX_PURE, 2, .multiply_adds = dx_count_conv),
    PD_OP("conv2d_transpose", infer_conv_transpose, DX_PURE, 2,
          .multiply_adds = dx_count_conv_transpose),
    PD_OP("conv2d_transpose_bias", infer_biased_conv_transpose, DX_PURE, 2,
          .multiply_adds = dx_count_conv_transpose),
    PD_OP("conv2d_transpose_xpu", infer_xpu_conv_transpose, DX_PURE, 2,
          .multiply_adds = dx_count_unknown),
    PD_OP("conv3d", infer_conv, DX_PURE, 3, .multiply_adds = dx_count_conv),
    PD_OP("conv3d_transpose", infer_conv_transpose, DX_PURE, 3,
          .multiply_adds = dx_count_conv_transpose),
    PD_OP("deformable_conv", infer_deformable_conv, DX_PURE, 2,
          .multiply_adds = dx_pir_count_deformable_conv),
    PD_OP("depthwise_conv2d", infer_conv, DX_PURE, 2, .multiply_adds = dx_count_conv),
    PD_OP("depthwise_conv2d_transpose", infer_conv_transpose, DX_PURE, 2,
          .multiply_adds = dx_count_conv_transpose),
    PD_OP("fold", infer_fold, DX_PURE, 2),
    PD_OP("fractional_max_pool2d", infer_resized_pool, DX_EFFECTS, 2),
    PD_OP("fractional_max_pool3d", infer_resized_pool, DX_EFFECTS, 3),
    PD_OP("lp_pool2d", infer_pool, DX_PURE, 2),
    PD_OP("max_pool2d_with_index", infer_pool, DX_PURE, 2),
    PD_OP("max_pool3d_with_index", infer_pool, DX_PURE, 3),
    PD_OP("pool2d", infer_pool, DX_PURE, 2, .formula = "mean(x)", .choose_formula = pool_formula,
          .attributes = "adaptive ceil_mode data_format exclusive global_pooling kernel_size "
                        "padding_algorithm paddings pooling_type strides"),
    PD_OP("pool3d", infer_pool, DX_PURE, 3),
    PD_OP("unfold", infer_unfold, DX_PURE, 2),
    PD_OP("unpool", infer_resized_pool, DX_PURE, 2),
    PD_OP("unpool3d", infer_resized_pool, DX_PURE, 3),

    PD_OP("pool2d_double_grad", infer_pool, PD_GRADIENT, 2),
    {0},
};
