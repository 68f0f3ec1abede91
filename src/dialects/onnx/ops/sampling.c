/* Operators that sample an image at new positions. */
#include "dialects/onnx/ops/rules.h"

#include <math.h>

enum {
    RESIZE,
    UPSAMPLE
};

/* As onnxruntime has it: a float32 product, truncated. */
static dx_expr scaled(dx_rule *r, dx_expr size, dx_expr scale, int axis)
{
    double factor;
    if (dx_real_value(r, scale, &factor) && factor == 1)
        return size;
    dx_expr product =
        dx_apply(r, DX_MUL, DX_FLOAT32, dx_convert(r, size, DX_INT64, DX_FLOAT32), scale);
    dx_expr result = dx_real_truncate(r, product);
    if (!result && dx_real_is_estimable(r, product, DX_INT64)) {
        result = dx_fresh_size(r, 0, axis, DX_NO_EXPR);
        dx_real_bound(r, product, result);
    }
    return result;
}

/* The scale for the index-th resized axis, of `count`. */
static dx_expr scale_at(dx_rule *r, int operand, int index, int count)
{
    const dx_attribute *listed = dx_attr(r, "scales", DX_ATTRIBUTE_FLOATS);
    const dx_shape *given = dx_operand(r, operand);
    int length = listed ? (int)listed->count : dx_trackable_count(given);
    if (length >= 0 && length != count)
        dx_reject(r, "it has %d scales for %d axes", length, count);
    if (length != count)
        return DX_NO_EXPR;
    if (listed)
        return dx_real_constant(r, listed->floats[index], DX_FLOAT32);
    return given->elements && given->dtype == DX_FLOAT32 ? given->elements[index] : DX_NO_EXPR;
}

/* onnxruntime interpolates only some axes. `kept` has the condition that each has a scale of 1. */
static void require_interpolable(dx_rule *r, dx_dims kept)
{
    dx_env *env = r->env;
    bool is_cubic = dx_attr_is(r, "mode", "cubic"), is_linear = dx_attr_is(r, "mode", "linear");
    dx_cover_only(r, !is_cubic || dx_operand(r, 0)->dtype == DX_FLOAT32);
    if (!is_cubic && !is_linear) {
        dx_cover_only(r, kept.rank > 0 && !dx_attr_flag(r, "antialias"));
    } else if (kept.rank == 4 && is_cubic) {
        dx_expect(r, dx_and(env, kept.at[0], kept.at[1]));
    } else if (kept.rank == 4 || (kept.rank == 5 && is_linear)) {
        dx_expr channels = dx_or(env, kept.at[1], kept.rank == 4 ? kept.at[3] : DX_FALSE);
        dx_require_supported(r, dx_and(env, kept.at[0], channels),
                             DX_BECAUSE("cannot interpolate the batch or the channels"));
    } else {
        dx_cover_only(r, kept.rank == 2 || (kept.rank == 3 && is_linear));
    }
}

/* Returns the condition that it is 1. */
static dx_expr require_scale(dx_rule *r, dx_expr scale)
{
    double factor;
    if (dx_real_value(r, scale, &factor)) {
        dx_cover_only(r, isfinite(factor) && (r->variant == UPSAMPLE ? factor >= 1 : factor > 0));
        return dx_bool(factor == 1);
    }
    dx_expr one = dx_real_constant(r, 1, DX_FLOAT32);
    dx_require(r, dx_apply(r, DX_GREATER, DX_FLOAT32, scale, dx_real_constant(r, 0, DX_FLOAT32)),
               DX_BECAUSE("needs a scale above 0"));
    if (r->variant == UPSAMPLE)
        dx_require(r, dx_apply(r, DX_GREATER_EQUAL, DX_FLOAT32, scale, one),
                   DX_BECAUSE("needs a scale of 1 or more"));
    return dx_apply(r, DX_EQUAL, DX_FLOAT32, scale, one);
}

static dx_dims resize_by_scales(dx_rule *r, dx_dims axes, int scales)
{
    dx_dims dims = dx_operand_dims(r, 0), kept = dx_filled(dims.rank, DX_TRUE);
    int count = axes.rank ? axes.rank : dims.rank;
    for (int i = 0; i < count && !r->stopped; i++) {
        int axis = dx_listed_axis(r, axes, i, dims.rank);
        dx_expr scale = dx_real_require_finite(r, scale_at(r, scales, i, count));
        kept.at[axis] = require_scale(r, scale);
        dims.at[axis] = scaled(r, dims.at[axis], scale, axis);
        dx_require_size(r, dims.at[axis]);
    }
    dx_cover_only(r, !dx_has_operand(r, scales) || dx_operand(r, scales)->rank == 1);
    require_interpolable(r, kept);
    return dims;
}

/* The one float32 scale that fits the axes within, or around, the sizes. 0 if it is not a constant.
 */
static float common_scale(dx_dims before, dx_dims sizes, bool fits_within)
{
    if (!dx_are_constants(before) || !dx_are_constants(sizes))
        return 0;
    float scale = fits_within ? INFINITY : 0;
    for (int i = 0; i < sizes.rank; i++) {
        if (before.at[i] == DX_ZERO)
            return 0;
        float own = (float)dx_small_value(sizes.at[i]) / (float)dx_small_value(before.at[i]);
        scale = fits_within ? fminf(scale, own) : fmaxf(scale, own);
    }
    return scale;
}

static void require_source(dx_rule *r, dx_expr dim, dx_expr size)
{
    dx_require(r, dx_or(r->env, dx_le(r->env, DX_ONE, dim), dx_is_zero(r->env, size)),
               DX_BECAUSE("resizes $1 to $2", dim, size));
}

/* The scale has to be above 0 and finite, unless the axis is and stays empty. */
static void require_resizable(dx_rule *r, dx_expr dim, dx_expr size)
{
    dx_env *env = r->env;
    dx_reason reason = DX_BECAUSE("resizes $1 to $2", dim, size);
    dx_require_size(r, size);
    dx_require(r, dx_or(env, dx_le(env, DX_ONE, size), dx_is_zero(env, dim)), reason);
    require_source(r, dim, size);
}

static dx_dims resize_in_ratio(dx_rule *r, dx_dims dims, dx_dims axes, dx_dims sizes)
{
    bool fits_within = dx_attr_is(r, "keep_aspect_ratio_policy", "not_larger");
    dx_leave_unchecked(r, "keeps an aspect ratio, for which its rule is not complete");
    bool is_agreed = true; /* onnxruntime leaves out an axis that is counted from the end. */
    dx_dims before = {0};
    for (int i = 0; i < sizes.rank; i++) {
        dx_push(&before, dims.at[dx_listed_axis(r, axes, i, dims.rank)]);
        is_agreed &= !axes.rank || dx_constant(r, axes.at[i]) >= 0;
    }
    float scale = is_agreed ? common_scale(before, sizes, fits_within) : 0;
    for (int i = 0; i < sizes.rank; i++) {
        int axis = dx_listed_axis(r, axes, i, dims.rank);
        dx_expr most = is_agreed && fits_within ? sizes.at[i] : DX_NO_EXPR;
        if (most)
            require_resizable(r, before.at[i], most);
        else if (!axes.rank || dx_constant(r, axes.at[i]) >= 0)
            require_source(r, before.at[i], sizes.at[i]);
        /* With symbolic sizes, float32 decides which way a half rounds: only a bound is certain. */
        if (scale > 0)
            dims.at[axis] = dx_int(r->env, llroundf(scale * (float)dx_small_value(before.at[i])));
        else
            dims.at[axis] = dx_fresh_size(r, 0, axis, most);
    }
    return dims;
}

static dx_dims resize_to_sizes(dx_rule *r, dx_dims axes, int operand)
{
    dx_dims dims = dx_operand(r, 0)->rank < 0 && !axes.rank
                       ? dx_operand_of_rank(r, 0, dx_operand_list(r, operand).rank)
                       : dx_operand_dims(r, 0);
    dx_dims sizes = dx_list_of_length(r, "sizes", operand, axes.rank ? axes.rank : dims.rank);
    if (strcmp(dx_attr_string(r, "keep_aspect_ratio_policy", "stretch"), "stretch") != 0)
        return resize_in_ratio(r, dims, axes, sizes);
    dx_dims kept = dx_filled(dims.rank, DX_TRUE);
    for (int i = 0; i < sizes.rank; i++) {
        int axis = dx_listed_axis(r, axes, i, dims.rank);
        dx_expr dim = dims.at[axis], size = sizes.at[i];
        if (size != dim) {
            require_resizable(r, dim, size);
            kept.at[axis] = dx_eq(r->env, size, dim);
        }
        dims.at[axis] = size;
    }
    dx_cover_vectors(r, operand);
    require_interpolable(r, kept);
    return dims;
}

static void infer_resize(dx_rule *r)
{
    enum {
        SCALES = 2,
        SIZES = 3
    };
    dx_dims axes = dx_attr_list(r, "axes");
    bool by_sizes = dx_has_operand(r, SIZES) && dx_trackable_count(dx_operand(r, SIZES)) != 0 &&
                    dx_trackable_count(dx_operand(r, SCALES)) <= 0;
    int rank = dx_operand(r, 0)->rank, count = axes.rank ? axes.rank : rank;
    if (dx_attr_is(r, "coordinate_transformation_mode", "tf_crop_and_resize"))
        dx_cover_only(r, dx_trackable_count(dx_operand(r, 1)) == 2 * count);
    dx_cover_only(r, rank < 0 || !axes.rank ||
                         __builtin_popcount(dx_axis_mask(r, axes, rank)) == count);
    dx_cover_only(r, dx_trackable_count(dx_operand(r, by_sizes ? SCALES : SIZES)) == 0 ||
                         !dx_has_operand(r, by_sizes ? SCALES : SIZES));
    dx_set_result(r, 0,
                  by_sizes ? resize_to_sizes(r, axes, SIZES)
                           : resize_by_scales(r, axes, r->op->version < 11 ? 1 : SCALES));
}

static void infer_upsample(dx_rule *r)
{
    dx_set_result(r, 0, resize_by_scales(r, DX_SCALAR, 1));
}

static void infer_grid_sample(dx_rule *r)
{
    int rank = dx_tensor_operand(r, 0)->rank;
    if (rank < 0)
        rank = dx_operand_dims(r, 1).rank;
    if (rank < 3)
        dx_reject(r, "its operands need rank 3 or more");
    dx_dims x = dx_operand_of_rank(r, 0, rank), grid = dx_operand_of_rank(r, 1, rank);
    dx_cover_only(r, rank == 4 || (rank == 5 && r->op->version >= 20));
    dx_require_equal(r, dx_dim(grid, -1), DX_SMALL(rank - 2));
    for (int i = 2; i < rank; i++)
        dx_require_positive(r, x.at[i], "samples an axis of $1");
    dx_dims dims = DX_DIMS(dx_require_equal(r, x.at[0], grid.at[0]), x.at[1]);
    dx_push_range(&dims, grid, 1, rank - 1);
    dx_set_result(r, 0, dims);
}

static void infer_affine_grid(dx_rule *r)
{
    dx_expr rows = dx_operand_of_rank(r, 0, 3).at[1];
    dx_dims image = dx_has_open_length(r, 1) && (rows == DX_SMALL(2) || rows == DX_SMALL(3))
                        ? dx_filled(dx_small_value(rows) + 2, DX_NO_EXPR)
                        : dx_operand_list(r, 1);
    if (image.rank != 4 && image.rank != 5)
        dx_reject(r, "it needs 4 or 5 sizes, not %d", image.rank);
    dx_cover_vectors(r, 1);
    dx_expect(r, dx_le(r->env, DX_ONE, image.at[1]));
    dx_expect_dims(r, 0, DX_DIMS(image.at[0], DX_SMALL(image.rank - 2), DX_SMALL(image.rank - 1)));
    for (int i = 2; i < image.rank; i++)
        dx_require_supported(r, dx_le(r->env, DX_ONE, image.at[i]),
                             DX_BECAUSE("makes a grid with an axis of $1", .a = image.at[i]));
    dx_dims dims = DX_DIMS(image.at[0]);
    dx_push_range(&dims, image, 2, image.rank);
    dx_push(&dims, DX_SMALL(image.rank - 2));
    dx_set_result(r, 0, dims);
}

static void infer_max_roi_pool(dx_rule *r)
{
    dx_dims pooled = dx_list_of_length(r, "pooled_shape", -1, 2);
    dx_set_result(r, 0,
                  DX_DIMS(dx_operand_of_rank(r, 1, 2).at[0], dx_operand_of_rank(r, 0, 4).at[1],
                          pooled.at[0], pooled.at[1]));
}

static void infer_image_decoder(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_UINT8);
    dx_set_result(r, 0,
                  DX_DIMS(DX_NO_EXPR, DX_NO_EXPR,
                          DX_SMALL(dx_attr_is(r, "pixel_format", "Grayscale") ? 1 : 3)));
}

static void infer_roi_align(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4), regions = dx_operand_of_rank(r, 1, 2);
    dx_require_equal(r, regions.at[1], DX_SMALL(4));
    dx_expr count = dx_require_equal(r, regions.at[0], dx_operand_of_rank(r, 2, 1).at[0]);
    dx_expr none = dx_is_zero(r->env, count);
    dx_expr least = dx_extrema_of(r, dx_operand(r, 2)).least;
    dx_require_index_operand(r, 2, DX_ALL_COLUMNS, x.at[0], none);
    dx_expect(r, least ? dx_is_nonnegative(r->env, least) : DX_TRUE);
    dx_cover_only(r, dx_attr_int(r, "sampling_ratio", 0) >= 0 &&
                         dx_attr_int(r, "output_height", 1) > 0 &&
                         dx_attr_int(r, "output_width", 1) > 0);
    dx_set_result(r, 0,
                  DX_DIMS(count, x.at[1], dx_int(r->env, dx_attr_int(r, "output_height", 1)),
                          dx_int(r->env, dx_attr_int(r, "output_width", 1))));
}

const dx_op_record dx_onnx_sampling[] = {
    {"AffineGrid", infer_affine_grid, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"GridSample", infer_grid_sample, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"ImageDecoder", infer_image_decoder, DX_PURE},
    {"MaxRoiPool", infer_max_roi_pool, DX_PURE},
    {"Resize", infer_resize, DX_PURE | DX_COMPLETE},
    {"RoiAlign", infer_roi_align, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"Upsample", infer_upsample, DX_PURE | DX_COMPLETE, UPSAMPLE},
    {0},
};
