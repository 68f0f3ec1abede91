/* Reductions. */
#include "infer/shapes.h"

#include <math.h>

dx_dims dx_reduce_dims(dx_dims dims, uint32_t axes, bool keep_dims)
{
    dx_dims result = {0};
    for (int i = 0; i < dims.rank; i++)
        if (!(axes >> i & 1) || keep_dims)
            dx_push(&result, axes >> i & 1 ? DX_ONE : dims.at[i]);
    return result;
}

/* Where element `index` of x lands in the result. */
static int reduced_index(const dx_shape *x, uint32_t axes, int index)
{
    int result = 0, stride = 1;
    for (int axis = x->rank - 1; axis >= 0; axis--) {
        int size = dx_small_value(x->dims[axis]);
        if (!(axes >> axis & 1)) {
            result += index % size * stride;
            stride *= size;
        }
        index /= size;
    }
    return result;
}

/* All of an integer tensor whose elements are too many to track, or none, folded into one. */
static dx_expr fold_whole(dx_rule *r, const dx_shape *x, dx_operator op)
{
    dx_dims dims = dx_dims_of(x);
    dx_expr empty = dx_is_empty(r, dims);
    if (empty == DX_TRUE)
        return op == DX_ADD ? DX_ZERO : op == DX_MUL ? DX_ONE : DX_NO_EXPR;
    dx_extrema extrema = dx_extrema_of(r, x);
    if (op == DX_ADD && extrema.least == extrema.greatest)
        return dx_apply(r, DX_MUL, x->dtype, extrema.least, dx_product(r, dims, 0, dims.rank));
    if (empty != DX_FALSE)
        return DX_NO_EXPR;
    return op == DX_MIN ? extrema.least : op == DX_MAX ? extrema.greatest : DX_NO_EXPR;
}

/* onnxruntime sums and multiplies integers in double precision. */
static bool exceeds_double(const dx_rule *r, dx_expr e)
{
    const int64_t exact = INT64_C(1) << 53;
    return e && (dx_interval_of(r->env, e).lo > exact || dx_interval_of(r->env, e).hi < -exact);
}

/* A float sum or product depends on the order in which a runtime takes the elements, unless they
 * are whole numbers that never need rounding. */
static bool is_in_any_order(dx_rule *r, const dx_shape *x, dx_operator op)
{
    enum {
        MAX_TERM = 1 << 16
    };
    if (!dx_dtype_is_float(x->dtype) || op == DX_MIN || op == DX_MAX)
        return op != DX_OPAQUE;
    if ((op != DX_ADD && op != DX_MUL) || dx_result(r, 0)->dtype != x->dtype ||
        dx_dtype_info_of(x->dtype)->precision < 24)
        return false;
    double constants = 1, value;
    for (int i = 0; i < x->element_count; i++) {
        bool is_term = op == DX_ADD && x->element_count > 1;
        if (!dx_real_is_whole(r, x->elements[i], op == DX_MUL, is_term ? MAX_TERM : DX_INFINITY))
            return false;
        if (dx_real_value(r, x->elements[i], &value))
            constants = signbit(value) ? INFINITY : op == DX_MUL ? constants * value : constants;
    }
    return constants <= 0x1p23;
}

/* Of a float or bool tensor that is all 0 or all 1. */
static dx_expr fold_bits(dx_rule *r, const dx_shape *x, dx_operator op)
{
    dx_expr bit = dx_uniform_bit(r, x), count = dx_product(r, dx_dims_of(x), 0, x->rank);
    if (dx_result(r, 0)->dtype != x->dtype)
        return DX_NO_EXPR;
    if (op == DX_ADD)
        return dx_real_count(r, dx_mul(r->env, bit, count), x->dtype);
    return (op == DX_MIN || op == DX_MAX) && dx_at_least(r->env, count, 1)
               ? dx_convert(r, bit, DX_INT64, x->dtype)
               : DX_NO_EXPR;
}

void dx_infer_reduce(dx_rule *r, const dx_shape *x, uint32_t axes, bool keep_dims, dx_operator op)
{
    if (r->motion)
        *r->motion = (dx_motion){.is_set = !r->stopped, .reduced = axes};
    dx_set_result(r, 0, dx_reduce_dims(dx_dims_of(x), axes, keep_dims));
    bool is_integer = dx_dtype_is_integer(x->dtype);
    if (!x->element_count && (is_integer ? x->elements || x->extrema : dx_uniform_bit(r, x) != 0) &&
        dx_trackable_count(dx_result(r, 0)) == 1) {
        dx_expr *only = dx_new_elements(r, 0);
        if (only)
            *only = is_integer ? fold_whole(r, x, op) : fold_bits(r, x, op);
        return;
    }
    dx_expr *elements =
        x->elements && x->element_count && is_in_any_order(r, x, op) ? dx_new_elements(r, 0) : NULL;
    if (!elements)
        return;
    bool started[DX_MAX_ELEMENTS] = {0};
    for (int i = 0; i < x->element_count; i++) {
        int at = reduced_index(x, axes, i);
        elements[at] =
            started[at] ? dx_apply(r, op, x->dtype, elements[at], x->elements[i]) : x->elements[i];
        if (is_integer && (op == DX_ADD || op == DX_MUL) &&
            (exceeds_double(r, x->elements[i]) || exceeds_double(r, elements[at])))
            elements[at] = DX_NO_EXPR;
        started[at] = true;
    }
}
