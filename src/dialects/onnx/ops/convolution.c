/* Convolutions and pools. */
#include "dialects/onnx/ops/rules.h"

enum {
    TAKES_EMPTY_KERNEL = -1 /* A variant. Other files' rules come here with their own. */
};

typedef struct windows {
    int count;
    dx_window at[DX_MAX_RANK];
} windows;

static dx_dims list_or(dx_rule *r, const char *name, int count, dx_expr fallback)
{
    dx_dims list = dx_attr_list(r, name);
    if (list.rank && list.rank != count)
        dx_reject(r, "attribute '%s' has %d values, not %d", name, list.rank, count);
    return list.rank == count ? list : dx_filled(count, fallback);
}

/* One for each axis after the first two. Without kernel_shape, the weights tell the kernel. */
static windows read_windows(dx_rule *r, int rank, dx_dims weights)
{
    windows w = {.count = rank < 2 ? 0 : rank - 2};
    const char *auto_pad = dx_attr_string(r, "auto_pad", "NOTSET");
    dx_dims kernel = list_or(r, "kernel_shape", w.count, DX_NO_EXPR),
            strides = list_or(r, "strides", w.count, DX_ONE);
    dx_dims dilations = list_or(r, "dilations", w.count, DX_ONE),
            pads = list_or(r, "pads", 2 * w.count, DX_ZERO);
    for (int i = 0; i < w.count && weights.rank; i++)
        kernel.at[i] = kernel.at[i] ? dx_require_equal(r, kernel.at[i], dx_dim(weights, i + 2))
                                    : dx_dim(weights, i + 2);
    for (int i = 0; i < pads.rank; i++)
        dx_cover_only(r, dx_at_least(r->env, pads.at[i], 0));
    dx_cover_only(r, strcmp(auto_pad, "NOTSET") == 0 || !dx_has_attr(r, "pads"));
    if (strcmp(auto_pad, "VALID") == 0)
        pads = dx_filled(2 * w.count, DX_ZERO);
    bool same = strncmp(auto_pad, "SAME", 4) == 0, ceil = dx_attr_int(r, "ceil_mode", 0) == 1;
    for (int i = 0; i < w.count; i++)
        w.at[i] = (dx_window){kernel.at[i], strides.at[i],        dilations.at[i],
                              pads.at[i],   pads.at[w.count + i], same,
                              ceil};
    for (int i = 0; i < w.count && r->variant != TAKES_EMPTY_KERNEL; i++)
        dx_require_positive(r, w.at[i].kernel, "has a kernel of $1");
    return w;
}

typedef dx_expr positions_fn(dx_rule *r, dx_expr size, dx_window window);

static dx_dims slide(dx_rule *r, dx_dims x, dx_dims weights, positions_fn *positions)
{
    windows w = read_windows(r, x.rank, weights);
    for (int i = 0; i < w.count; i++)
        x.at[i + 2] = positions(r, x.at[i + 2], w.at[i]);
    return x;
}

static dx_expr conv_positions(dx_rule *r, dx_expr size, dx_window window)
{
    if (window.same) {
        dx_cover_only(r, window.dilation == DX_ONE);
        dx_require_positive(r, size, "slides a window over $1");
    }
    return dx_window_positions(r, size, window);
}

/* onnxruntime's pools choose SAME pads as if the window had no gaps, and so lose positions. */
static dx_expr same_pool_positions(dx_rule *r, dx_expr size, dx_window window)
{
    dx_env *env = r->env;
    dx_expr positions = dx_window_positions(r, size, window);
    if (!dx_proves_le(env, window.stride, window.kernel)) /* Some kernels refuse a pad below 0. */
        dx_expect(r, dx_le(env, dx_add(env, size, window.stride),
                           dx_add(env, dx_mul(env, positions, window.stride), window.kernel)));
    if (window.dilation == DX_ONE)
        return positions;
    dx_expr gaps =
        dx_mul(env, dx_sub(env, window.kernel, DX_ONE), dx_sub(env, window.dilation, DX_ONE));
    dx_expr travel = dx_sub(env, dx_mul(env, dx_sub(env, positions, DX_ONE), window.stride), gaps);
    dx_expr steps = (window.ceil ? dx_ceil_div : dx_trunc_div)(env, travel, window.stride);
    positions = dx_add(env, steps, DX_ONE);
    dx_require_size(r, positions);
    return positions;
}

/* onnxruntime rounds the number of steps towards 0. A window that overhangs by less than a stride
 * therefore has one position, and by less than two strides none. */
static dx_expr pool_positions(dx_rule *r, dx_expr size, dx_window window)
{
    dx_env *env = r->env;
    if (window.same)
        return same_pool_positions(r, size, window);
    dx_cover_only(r, dx_lt(env, dx_max(env, window.pad_before, window.pad_after), window.kernel) ==
                         DX_TRUE);
    dx_expr reach = dx_window_reach(r, window), stride = window.stride;
    dx_expr travel =
        dx_add(env, size, dx_sub(env, dx_add(env, window.pad_before, window.pad_after), reach));
    if (dx_at_least(env, travel, 0))
        return dx_window_positions(r, size, window);
    dx_reason reason = DX_BECAUSE("slides a window of $1 over $2", reach, size);
    dx_expr most = dx_add(env, dx_ceil_div(env, travel, stride), DX_ONE);
    dx_advise(r, window.ceil ? dx_le(env, DX_ONE, most) : dx_is_nonnegative(env, travel), reason);
    dx_require(r, dx_is_nonnegative(env, most), reason);
    if (window.ceil) /* No window starts in the trailing pad. */
        return dx_min(env, most, dx_ceil_div(env, dx_add(env, size, window.pad_before), stride));
    dx_expr whole = dx_floor_div(env, dx_add(env, travel, stride), stride);
    return stride == DX_ONE ? whole : dx_max(env, whole, dx_min(env, most, DX_ONE));
}

/* Only the batch may be empty, and onnxruntime has no kernel for more than three spatial axes. */
static void require_poolable(dx_rule *r, dx_dims x)
{
    dx_cover_only(r, x.rank >= 3 && x.rank <= 5);
    for (int i = 1; i < x.rank; i++)
        if (!dx_at_least(r->env, x.at[i], 1))
            dx_require(r,
                       dx_or(r->env, dx_is_zero(r->env, x.at[0]), dx_le(r->env, DX_ONE, x.at[i])),
                       DX_BECAUSE("pools a tensor with an axis of $1", .a = x.at[i]));
}

dx_dims dx_onnx_conv_dims(dx_rule *r, dx_dims x, dx_dims weights)
{
    dx_expr groups = dx_int(r->env, dx_attr_int(r, "group", 1));
    if (dx_at_most(r->env, groups, -1) && !dx_at_least(r->env, x.at[1], 1))
        dx_give_up(r); /* onnxruntime runs this without channels. */
    dx_require_equal(r, x.at[1], dx_mul(r->env, weights.at[1], groups));
    dx_split_evenly(r, weights.at[0], groups);
    x.at[1] = weights.at[0];
    return slide(r, x, weights, conv_positions);
}

dx_dims dx_onnx_pool_dims(dx_rule *r, dx_dims x)
{
    return slide(r, x, DX_SCALAR, pool_positions);
}

/* The operands of a convolution have one rank, which either of them or the kernel may tell. */
static int common_rank(dx_rule *r, int weights)
{
    int rank = dx_tensor_operand(r, 0)->rank, kernel = dx_attr_list(r, "kernel_shape").rank;
    if (rank < 0)
        rank = kernel ? kernel + 2 : dx_operand(r, weights)->rank;
    if (rank >= 3 && rank <= DX_MAX_RANK)
        return rank;
    if (rank >= 0 && rank < 3)
        dx_reject(r, "operand 0 needs rank 3 or more");
    dx_give_up(r);
    return 3;
}

static void require_bias(dx_rule *r, int index, dx_expr channels)
{
    if (dx_operand(r, index)->rank == 1)
        dx_require_equal(r, channels, dx_operand(r, index)->dims[0]);
    else
        dx_cover_only(r, !dx_has_operand(r, index));
}

static dx_dims convolve(dx_rule *r, int weights, int bias)
{
    int rank = common_rank(r, weights);
    dx_dims dims =
        dx_onnx_conv_dims(r, dx_operand_of_rank(r, 0, rank), dx_operand_of_rank(r, weights, rank));
    require_bias(r, bias, dims.at[1]);
    return dims;
}

static void infer_conv(dx_rule *r)
{
    dx_set_result(r, 0, convolve(r, 1, 2));
}

static void infer_conv_integer(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT32);
    dx_set_result(r, 0, convolve(r, 1, -1));
    dx_expect_one_or(r, 2, DX_ONE);
    dx_expect_one_or(r, 3, DX_ONE);
}

static void infer_qlinear_conv(dx_rule *r)
{
    enum {
        WEIGHTS = 3,
        ZERO_POINT = 7,
        BIAS = 8
    };
    dx_set_dtype(r, 0, dx_operand(r, ZERO_POINT)->dtype);
    dx_dims dims = convolve(r, WEIGHTS, BIAS);
    for (int i = 1; i <= ZERO_POINT; i++)
        if (i != WEIGHTS)
            dx_expect_one_or(r, i, i == WEIGHTS + 1 || i == WEIGHTS + 2 ? dims.at[1] : DX_ONE);
    dx_set_result(r, 0, dims);
}

static void infer_deform_conv(dx_rule *r)
{
    enum {
        OFFSETS = 2,
        BIAS = 3,
        MASK = 4
    };
    dx_dims dims = convolve(r, 1, BIAS), per_tap = dims;
    dx_expr taps = dx_mul(r->env, dx_int(r->env, dx_attr_int(r, "offset_group", 1)),
                          dx_product(r, dx_operand_of_rank(r, 1, dims.rank), 2, dims.rank));
    per_tap.at[1] = taps;
    dx_require_operand(r, MASK, per_tap);
    per_tap.at[1] = dx_mul(r->env, taps, DX_SMALL(dims.rank - 2));
    dx_require_operand(r, OFFSETS, per_tap);
    dx_set_result(r, 0, dims);
}

static void infer_causal_conv(dx_rule *r)
{
    enum {
        BIAS = 2,
        PAST = 3
    };
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_expr kernel = dx_require_operand(r, 1, DX_DIMS(x.at[1], DX_ONE, DX_NO_EXPR)).at[2];
    dx_require_operand(r, BIAS, DX_DIMS(x.at[1]));
    dx_expr history =
        dx_mul(env, dx_sub(env, kernel, DX_ONE), dx_int(env, dx_attr_int(r, "dilation", 1)));
    dx_require_size(r, history);
    dx_set_result(r, 0, x);
    dx_set_result(r, 1, dx_require_operand(r, PAST, DX_DIMS(x.at[0], x.at[1], history)));
}

/* With output_shape, the pads make up for any surplus, but cannot add a whole stride. */
static dx_expr transposed_size(dx_rule *r, dx_expr size, dx_window window, dx_expr extra,
                               dx_expr given)
{
    dx_env *env = r->env;
    dx_expect(r, dx_le(env, DX_ONE, size));
    dx_cover_only(r, dx_at_least(env, extra, 0) && dx_lt(env, extra, window.stride) == DX_TRUE);
    if (!given)
        return dx_window_span(r, size, window, extra);
    dx_expr beyond = dx_add(env, dx_mul(env, size, window.stride), dx_window_reach(r, window));
    dx_require_supported(r, dx_lt(env, given, dx_add(env, beyond, extra)),
                         DX_BECAUSE("spreads an axis of $1 over $2", size, given));
    dx_cover_only(r, extra == DX_ZERO && dx_at_least(env, given, 1));
    return given;
}

static void infer_conv_transpose(dx_rule *r)
{
    int rank = common_rank(r, 1);
    dx_dims x = dx_operand_of_rank(r, 0, rank), weights = dx_operand_of_rank(r, 1, rank);
    windows w = read_windows(r, rank, weights);
    dx_dims extra = list_or(r, "output_padding", w.count, DX_ZERO),
            given = dx_attr_list(r, "output_shape");
    dx_expr groups = dx_int(r->env, dx_attr_int(r, "group", 1));
    dx_split_evenly(r, dx_require_equal(r, x.at[1], weights.at[0]), groups);
    dx_expect(r, dx_not(r->env, dx_is_empty(r, weights)));
    dx_cover_only(r, !given.rank || given.rank == w.count);
    x.at[1] = dx_mul(r->env, weights.at[1], groups);
    require_bias(r, 2, x.at[1]);
    for (int i = 0; i < w.count; i++)
        x.at[i + 2] =
            transposed_size(r, x.at[i + 2], w.at[i], extra.at[i], dx_dim(given, i - w.count));
    dx_set_result(r, 0, x);
}

static void infer_pool(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT64);
    require_poolable(r, dx_dims_of(dx_operand(r, 0)));
    dx_dims dims = dx_onnx_pool_dims(r, dx_operand_of_rank(r, 0, common_rank(r, -1)));
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, dims);
}

static void infer_unpool(dx_rule *r)
{
    enum {
        SHAPE = 2
    };
    int rank = common_rank(r, -1);
    dx_dims dims = dx_require_operand(r, 1, dx_operand_of_rank(r, 0, rank));
    windows w = read_windows(r, rank, DX_SCALAR);
    if (dx_has_operand(r, SHAPE))
        dims = dx_list_of_length(r, "sizes", SHAPE, rank);
    else
        for (int i = 0; i < w.count; i++)
            dims.at[i + 2] = dx_window_span(r, dims.at[i + 2], w.at[i], DX_ZERO);
    dx_set_result(r, 0, dims);
}

/* The inverse of cutting an image into blocks. onnxruntime does not count the blocks. */
static void infer_col2im(dx_rule *r)
{
    dx_dims columns = dx_operand_of_rank(r, 0, 3), image = dx_operand_list(r, 1);
    dx_expr block =
        dx_product(r, dx_list_of_length(r, "block sizes", 2, image.rank), 0, image.rank);
    dx_require_positive(r, block, "has blocks of $1 elements");
    dx_dims dims = DX_DIMS(columns.at[0], dx_floor_div(r->env, columns.at[1], block));
    dx_push_range(&dims, image, 0, image.rank);
    dx_set_result(r, 0, dims);
}

static void infer_global_pool(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    require_poolable(r, x);
    dx_set_result(r, 0, dx_reduce_dims(x, ~3U, true));
}

const dx_op_record dx_onnx_convolution[] = {
    {"Conv", infer_conv, DX_PURE | DX_COMPLETE, .multiply_adds = dx_count_conv},
    {"ConvInteger", infer_conv_integer, DX_PURE | DX_COMPLETE_UNLESS_EMPTY, TAKES_EMPTY_KERNEL,
     .multiply_adds = dx_count_conv},
    {"QLinearConv", infer_qlinear_conv, DX_PURE | DX_COMPLETE_UNLESS_EMPTY, TAKES_EMPTY_KERNEL,
     .multiply_adds = dx_count_qlinear_conv},
    {"DeformConv", infer_deform_conv, DX_PURE, .multiply_adds = dx_count_conv},
    {"CausalConvWithState", infer_causal_conv, DX_PURE, .multiply_adds = dx_count_conv},
    {"Col2Im", infer_col2im, DX_PURE},
    {"ConvTranspose", infer_conv_transpose, DX_PURE | DX_COMPLETE,
     .multiply_adds = dx_count_conv_transpose},
    {"AveragePool", infer_pool, DX_PURE | DX_COMPLETE},
    {"LpPool", infer_pool, DX_PURE | DX_COMPLETE},
    {"MaxPool", infer_pool, DX_PURE | DX_COMPLETE},
    {"MaxUnpool", infer_unpool, DX_PURE},
    {"GlobalAveragePool", infer_global_pool, DX_PURE | DX_COMPLETE, .formula = "mean(x)",
     .choose_formula = dx_over_spatial_axes},
    {"GlobalLpPool", infer_global_pool, DX_PURE | DX_COMPLETE},
    {"GlobalMaxPool", infer_global_pool, DX_PURE | DX_COMPLETE, .formula = "amax(x)",
     .choose_formula = dx_over_spatial_axes},
    {0},
};
