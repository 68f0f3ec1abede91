/* Operators that sample an image at new positions. */
#include "infer/onnx/rules.h"

/* As onnxruntime has it: a float32 product, truncated. */
static dx_expr scaled(dx_rule *r, dx_expr size, dx_expr scale, int axis)
{
    double factor;
    if (dx_real_value(r, scale, &factor) && factor == 1)
        return size;
    dx_expr product =
        dx_apply(r, DX_MUL, DX_FLOAT32, dx_convert(r, size, DX_INT64, DX_FLOAT32), scale);
    dx_expr result = dx_real_truncate(r, product);
    if (!result && dx_real_is_estimable(r, product)) {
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

static void infer_resize(dx_rule *r)
{
    enum {
        SIZES = 3
    };
    int scales = r->op->version < 11 ? 1 : 2;
    bool by_sizes = dx_has_operand(r, SIZES) && dx_trackable_count(dx_operand(r, SIZES)) != 0;
    dx_dims axes = dx_attr_list(r, "axes"),
            sizes = by_sizes ? dx_operand_list(r, SIZES) : DX_SCALAR;
    dx_dims dims =
        by_sizes && !axes.rank ? dx_operand_of_rank(r, 0, sizes.rank) : dx_operand_dims(r, 0);
    int count = axes.rank ? axes.rank : dims.rank;
    if (by_sizes && sizes.rank != count)
        dx_reject(r, "it has %d sizes for %d axes", sizes.rank, count);
    bool stretches =
        strcmp(dx_attr_string(r, "keep_aspect_ratio_policy", "stretch"), "stretch") == 0;

    for (int i = 0; i < count && !r->stopped; i++) {
        int axis = axes.rank ? dx_axis(r, dx_constant(r, axes.at[i]), dims.rank) : i;
        if (by_sizes)
            dims.at[axis] = stretches ? sizes.at[i] : DX_NO_EXPR;
        else
            dims.at[axis] = scaled(r, dims.at[axis], scale_at(r, scales, i, count), axis);
        dx_require_size(r, dims.at[axis]);
    }
    dx_set_result(r, 0, dims);
}

static void infer_roi_align(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4), regions = dx_operand_of_rank(r, 1, 2);
    dx_expr count = dx_require_equal(r, regions.at[0], dx_operand_of_rank(r, 2, 1).at[0]);
    dx_set_result(r, 0,
                  DX_DIMS(count, x.at[1], dx_int(r->env, dx_attr_int(r, "output_height", 1)),
                          dx_int(r->env, dx_attr_int(r, "output_width", 1))));
}

const dx_builtin dx_onnx_sampling[] = {
    {"Resize", infer_resize, 0},
    {"RoiAlign", infer_roi_align, 0},
    {"Upsample", infer_resize, 0},
    {0},
};
