/* The questions that a pass asks. */
#include "analysis/state.h"

static dx_expr present(dx_analysis *analysis, dx_expr e)
{
    return dx_present(analysis->env, e);
}

const dx_shape *dx_analysis_get(dx_analysis *analysis, const dx_value *value)
{
    if (dx_analysis_infer(analysis, value) != DX_OK)
        return NULL;
    if (!value)
        return &dx_absent_shape;
    const dx_shape *shape = dx_current_shape(analysis, value);
    if (!dx_presents_as_is(analysis->env))
        shape = dx_map_shape(analysis, shape, present);
    return analysis->ctx->out_of_memory ? NULL : shape;
}

dx_truth dx_analysis_prove(dx_analysis *analysis, dx_expr condition)
{
    return dx_prepare(analysis) == DX_OK ? dx_env_prove(analysis->env, condition) : DX_TRUTH_ERROR;
}

dx_status dx_analysis_range(dx_analysis *analysis, dx_expr e, dx_range *range)
{
    dx_status status = dx_prepare(analysis);
    return status == DX_OK ? dx_env_range(analysis->env, e, range) : status;
}

dx_expr dx_analysis_simplify(dx_analysis *analysis, dx_expr e)
{
    return dx_prepare(analysis) == DX_OK ? dx_env_simplify(analysis->env, e) : DX_NO_EXPR;
}

const dx_value *dx_analysis_origin(dx_analysis *analysis, dx_expr symbol, int *axis, int *element)
{
    const dx_origin *origin = dx_prepare(analysis) == DX_OK ? dx_origin_of(analysis, symbol) : NULL;
    if (axis)
        *axis = origin && !origin->is_element ? origin->position : -1;
    if (element)
        *element = origin && origin->is_element ? origin->position : -1;
    return origin ? origin->value : NULL;
}

/* Some axes of a value: those listed, or if there is no list those in [from, to). */
typedef struct axis_set {
    const dx_value *value;
    const int *list;
    int64_t from, to;
} axis_set;

enum {
    TO_THE_END = INT32_MAX
};

/* The shape must be ranked. */
static dx_expr product_of(dx_analysis *analysis, axis_set axes)
{
    dx_dims dims = dx_dims_of(dx_current_shape(analysis, axes.value));
    dx_expr product = DX_ONE;
    for (int64_t i = axes.from; i < (axes.to == TO_THE_END ? dims.rank : axes.to); i++) {
        int axis = axes.list ? axes.list[i] : (int)i;
        if (axis >= dims.rank || axis < (axes.list ? -dims.rank : 0)) {
            dx_fail(analysis->ctx, DX_ERROR_ARGUMENT, "axis %d is out of range for rank %d", axis,
                    dims.rank);
            return DX_NO_EXPR;
        }
        product = dx_mul(analysis->env, product, dx_dim(dims, axis));
    }
    return product;
}

/* "True" if both are ranked tensors. */
static dx_truth infer_both(dx_analysis *analysis, const dx_value *x, const dx_value *y)
{
    if (dx_analysis_infer(analysis, x) != DX_OK || dx_analysis_infer(analysis, y) != DX_OK)
        return DX_TRUTH_ERROR;
    bool ranked = x && y && dx_is_ranked(dx_current_shape(analysis, x)) &&
                  dx_is_ranked(dx_current_shape(analysis, y));
    return ranked ? DX_TRUTH_TRUE : DX_TRUTH_UNKNOWN;
}

static dx_truth compare_products(dx_analysis *analysis, axis_set x, axis_set y)
{
    dx_truth ranked = infer_both(analysis, x.value, y.value);
    if (ranked != DX_TRUTH_TRUE)
        return ranked;
    return dx_env_prove(analysis->env,
                        dx_eq(analysis->env, product_of(analysis, x), product_of(analysis, y)));
}

dx_truth dx_analysis_dims_equal(dx_analysis *analysis, const dx_value *x, int x_axis,
                                const dx_value *y, int y_axis)
{
    return dx_analysis_products_equal(analysis, x, &x_axis, 1, y, &y_axis, 1);
}

dx_truth dx_analysis_shapes_equal(dx_analysis *analysis, const dx_value *x, const dx_value *y)
{
    dx_truth result = infer_both(analysis, x, y);
    if (result != DX_TRUTH_TRUE)
        return result == DX_TRUTH_UNKNOWN && x && x == y ? DX_TRUTH_TRUE : result;
    dx_dims a = dx_dims_of(dx_current_shape(analysis, x)),
            b = dx_dims_of(dx_current_shape(analysis, y));
    if (a.rank != b.rank)
        return DX_TRUTH_FALSE;
    dx_expr all = DX_TRUE;
    for (int i = 0; i < a.rank; i++)
        all = dx_and(analysis->env, all, dx_eq(analysis->env, a.at[i], b.at[i]));
    return dx_env_prove(analysis->env, all);
}

dx_truth dx_analysis_same_element_count(dx_analysis *analysis, const dx_value *x, const dx_value *y)
{
    dx_truth result =
        dx_analysis_range_products_equal(analysis, x, 0, TO_THE_END, y, 0, TO_THE_END);
    return result == DX_TRUTH_UNKNOWN && x && x == y ? DX_TRUTH_TRUE : result;
}

dx_expr dx_analysis_product(dx_analysis *analysis, const dx_value *value, const int *axes,
                            size_t count)
{
    dx_truth ranked = infer_both(analysis, value, value);
    if (ranked == DX_TRUTH_UNKNOWN)
        dx_fail(analysis->ctx, DX_ERROR_ARGUMENT, "the value's rank is unknown");
    if (ranked != DX_TRUTH_TRUE)
        return DX_NO_EXPR;
    return dx_env_simplify(analysis->env,
                           product_of(analysis, (axis_set){value, axes, 0, (int64_t)count}));
}

dx_truth dx_analysis_products_equal(dx_analysis *analysis, const dx_value *x, const int *x_axes,
                                    size_t x_count, const dx_value *y, const int *y_axes,
                                    size_t y_count)
{
    return compare_products(analysis, (axis_set){x, x_axes, 0, (int64_t)x_count},
                            (axis_set){y, y_axes, 0, (int64_t)y_count});
}

dx_truth dx_analysis_range_products_equal(dx_analysis *analysis, const dx_value *x, int x_from,
                                          int x_to, const dx_value *y, int y_from, int y_to)
{
    return compare_products(analysis, (axis_set){x, NULL, x_from, x_to},
                            (axis_set){y, NULL, y_from, y_to});
}
