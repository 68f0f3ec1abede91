/* The single ops that onnxruntime treats differently once it knows more of their operands. */
#include "dialects/onnx/pinned.h"

enum {
    TAKES_NEGATIVE_AXES = 11, /* The opset from which axes and indices may count back. */
    DROPS_LAST_WINDOW = 22    /* That from which ONNX's inference does so too. */
};

static bool has_element(dx_analysis *analysis, const dx_value *value, int64_t least,
                        int64_t greatest)
{
    const dx_shape *shape = dx_onnx_shape(analysis, value);
    for (size_t i = 0; i < dx_shape_element_count(shape); i++) {
        int64_t element;
        if (dx_int_value(dx_env_of(analysis), dx_shape_element(shape, i), &element) &&
            element >= least && element <= greatest)
            return true;
    }
    return false;
}

static bool has_integer(const dx_op *op, const char *name, int64_t least, int64_t greatest)
{
    size_t count = 0;
    const int64_t *list = dx_op_get_ints(op, name, &count);
    for (size_t i = 0; i < count; i++)
        if (list[i] >= least && list[i] <= greatest)
            return true;
    return false;
}

static bool has_text(const dx_op *op, const char *name, const char *prefix)
{
    const dx_attribute *text = dx_find_attribute(op, name);
    return text && text->kind == DX_ATTRIBUTE_STRINGS && text->count &&
           strncmp(text->strings[0], prefix, strlen(prefix)) == 0;
}

/* The optimiser makes a Slice of such a Gather, which is wrong if the range crosses 0. */
static bool gathers_negative_range(dx_analysis *analysis, const dx_op *gather)
{
    const dx_op *range = dx_value_op(dx_op_operand(gather, 1));
    if (!range || !dx_onnx_is(range, "Range"))
        return false;
    dx_env *env = dx_env_of(analysis);
    for (uint32_t i = 0; i < range->operand_count; i++) {
        dx_expr bound = dx_shape_element(dx_onnx_shape(analysis, range->operands[i]), 0);
        if (bound && dx_at_most(env, bound, -1))
            return true;
    }
    return false;
}

/* The kernel skips an empty part, whatever its other dims are. */
static bool joins_unlike_parts(dx_analysis *analysis, const dx_op *concat)
{
    size_t count = 0;
    const int64_t *axis = dx_op_get_ints(concat, "axis", &count);
    if (!count)
        return false;
    int rank = DX_UNKNOWN_RANK;
    dx_expr fixed[DX_MAX_RANK] = {0};
    for (uint32_t i = 0; i < concat->operand_count; i++) {
        const dx_shape *part = dx_onnx_shape(analysis, concat->operands[i]);
        if (!part || !dx_is_ranked(part))
            continue;
        if (rank >= 0 && rank != part->rank)
            return true;
        rank = part->rank;
        for (int j = 0; j < rank; j++) {
            if (j == *axis || j - rank == *axis || !dx_is_small(part->dims[j]))
                continue;
            if (fixed[j] && fixed[j] != part->dims[j])
                return true;
            fixed[j] = part->dims[j];
        }
    }
    return false;
}

static bool is_pool(const dx_op *op)
{
    return dx_onnx_is(op, "MaxPool") || dx_onnx_is(op, "AveragePool") || dx_onnx_is(op, "LpPool");
}

/* The optimiser gives these a blocked layout once it knows the channels, and has none for 0. */
static bool has_no_channels(dx_analysis *analysis, const dx_op *op)
{
    return (is_pool(op) || dx_onnx_is(op, "GlobalMaxPool") || dx_onnx_is(op, "GlobalAveragePool") ||
            dx_onnx_is(op, "Conv")) &&
           dx_shape_dim(dx_onnx_shape(analysis, dx_op_result(op, 0)), 1) == DX_ZERO;
}

bool dx_is_fragile(dx_analysis *analysis, const dx_op *op)
{
    if (dx_onnx_is(op, "Concat"))
        return joins_unlike_parts(analysis, op);
    if (dx_onnx_is(op, "Flatten"))
        return op->version < TAKES_NEGATIVE_AXES && has_integer(op, "axis", INT64_MIN, -1);
    if (dx_onnx_is(op, "OneHot"))
        return op->version < TAKES_NEGATIVE_AXES &&
               has_element(analysis, dx_op_operand(op, 0), INT64_MIN, -1);
    if (has_no_channels(analysis, op))
        return true;
    return dx_onnx_is(op, "Reshape") && has_integer(op, "allowzero", 1, 1) &&
           has_element(analysis, dx_op_operand(op, 1), 0, 0) &&
           has_element(analysis, dx_op_operand(op, 1), -1, -1);
}

static bool shrinks_fixed_axis(dx_analysis *analysis, const dx_op *op)
{
    size_t count = 0;
    const int64_t *sizes = dx_op_get_ints(op, "output_shape", &count);
    const dx_shape *x = dx_onnx_shape(analysis, dx_op_operand(op, 0));
    for (size_t i = 0; i < count; i++) {
        dx_expr size = dx_shape_dim(x, (int)i - (int)count);
        if (dx_is_small(size) && sizes[i] < dx_small_value(size))
            return true;
    }
    return false;
}

static int64_t integer_at(const dx_op *op, const char *name, uint32_t index, int64_t fallback)
{
    size_t count = 0;
    const int64_t *list = dx_op_get_ints(op, name, &count);
    return index < count ? list[index] : fallback;
}

/* With ceil_mode, the kernel drops a last window that would start after the input. */
static bool may_drop_last_window(dx_analysis *analysis, const dx_op *pool)
{
    int axes = dx_shape_rank(dx_onnx_shape(analysis, dx_op_operand(pool, 0))) - 2;
    if (pool->version >= DROPS_LAST_WINDOW || !has_integer(pool, "ceil_mode", 1, 1))
        return false;
    for (uint32_t i = 0; (int)i < axes; i++) {
        int64_t stride = integer_at(pool, "strides", i, 1),
                size = integer_at(pool, "kernel_shape", i, 1);
        if (stride > 0 && size > 0 &&
            integer_at(pool, "pads", (uint32_t)axes + i, 0) > size - stride)
            return true;
    }
    return false;
}

bool dx_is_misjudged(dx_analysis *analysis, const dx_op *op)
{
    enum {
        ENDS = 2,
        STEPS = 4
    };
    if (dx_onnx_is(op, "Slice"))
        return has_element(analysis, dx_op_operand(op, STEPS), INT64_MIN, -1) &&
               (has_element(analysis, dx_op_operand(op, ENDS), INT32_MAX, INT32_MAX) ||
                has_element(analysis, dx_op_operand(op, ENDS), INT64_MAX, INT64_MAX));
    if (dx_onnx_is(op, "Gather"))
        return gathers_negative_range(analysis, op);
    if (dx_onnx_is(op, "ConvTranspose"))
        return shrinks_fixed_axis(analysis, op);
    if (dx_onnx_is(op, "NonZero"))
        return dx_shape_rank(dx_onnx_shape(analysis, dx_op_operand(op, 0))) == 0;
    if (dx_onnx_is(op, "Resize"))
        return has_text(op, "keep_aspect_ratio_policy", "not_") &&
               has_integer(op, "axes", INT64_MIN, -1);
    if (is_pool(op))
        return (has_text(op, "auto_pad", "SAME") && has_integer(op, "dilations", 2, INT64_MAX)) ||
               may_drop_last_window(analysis, op);
    return false;
}
