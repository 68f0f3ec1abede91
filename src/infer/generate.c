/* Tensors that are made from a few numbers. */
#include "infer/shapes.h"

void dx_infer_fill(dx_rule *r, dx_dims dims, dx_expr fill)
{
    dx_require_sizes(r, dims);
    dx_set_result(r, 0, dims);
    if (r->motion)
        r->motion->fill = fill;
    dx_expr *elements = dx_new_elements(r, 0);
    if (!elements && dx_dtype_is_integer(dx_result(r, 0)->dtype))
        dx_set_extrema(r, 0, &(dx_extrema){fill, fill}, 1);
    else if (!elements)
        dx_set_uniform_bit(r, 0, dx_as_bit(r, fill, dx_result(r, 0)->dtype));
    for (int i = 0; elements && i < dx_result(r, 0)->element_count; i++)
        elements[i] = fill;
}

/* Runtimes subtract in the operands' type, and divide in double. */
static dx_expr float_range_length(dx_rule *r, dx_dtype dtype, dx_expr start, dx_expr limit,
                                  dx_expr delta)
{
    double step;
    dx_expr moves =
        dx_real_value(r, delta, &step) ? dx_bool(step != 0) : dx_convert(r, delta, dtype, DX_BOOL);
    dx_require(r, moves, DX_BECAUSE("counts in steps that must not be 0"));
    dx_expr span = dx_convert(r, dx_apply(r, DX_SUB, dtype, limit, start), dtype, DX_FLOAT64);
    dx_expr steps = dx_apply(r, DX_DIV, DX_FLOAT64, span, dx_convert(r, delta, dtype, DX_FLOAT64));
    return dx_real_truncate(r, dx_apply(r, DX_CEIL, DX_FLOAT64, steps, DX_NO_EXPR));
}

static void set_integer_range(dx_rule *r, dx_expr start, dx_expr limit, dx_expr delta)
{
    dx_env *env = r->env;
    dx_require(r, dx_ne(env, delta, DX_ZERO), DX_BECAUSE("counts in steps of $1", .a = delta));
    dx_expr length = dx_ceil_div(env, dx_sub(env, limit, start), delta);
    dx_set_result(r, 0, DX_DIMS(dx_max(env, length, DX_ZERO)));
    if (r->motion)
        *r->motion = (dx_motion){.start = {start}, .step = {delta}, .along = 1};
    dx_expr *elements = dx_new_elements(r, 0);
    for (int i = 0; elements && i < dx_result(r, 0)->element_count; i++)
        elements[i] = dx_add(env, start, dx_mul(env, DX_SMALL(i), delta));
    if (dx_is_small(delta))
        dx_set_progression(r, (dx_progression){start, dx_small_value(delta)});
}

void dx_infer_range(dx_rule *r, dx_dtype dtype, dx_expr start, dx_expr limit, dx_expr delta)
{
    if (dx_dtype_is_integer(dtype))
        set_integer_range(r, start, limit, delta);
    else if (dx_dtype_is_float(dtype))
        dx_set_result(
            r, 0,
            DX_DIMS(dx_max(r->env, float_range_length(r, dtype, start, limit, delta), DX_ZERO)));
    else
        dx_set_result(r, 0, DX_DIMS(DX_NO_EXPR));
}
