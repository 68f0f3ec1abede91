#include "dialects/intervals.h"

#define ROUNDING 1e-6 /* Relative: more than float32 loses in one function. */

dx_elements dx_floats_between(double a, double b)
{
    return isfinite(a) && isfinite(b)
               ? (dx_elements){.low = fmin(a, b), .high = fmax(a, b), .is_float = true}
               : dx_any_float;
}

/* For a function that a runtime need not round correctly. */
static dx_elements rounded(double a, double b)
{
    dx_elements x = dx_floats_between(a, b);
    return dx_floats_between(x.low - ROUNDING * fabs(x.low), x.high + ROUNDING * fabs(x.high));
}

dx_elements dx_as_floats(dx_env *env, dx_elements x)
{
    if (x.is_float)
        return x;
    int64_t low = x.integer.input ? -DX_INFINITY : dx_tight_interval(env, x.integer.low).lo,
            high = x.integer.input ? DX_INFINITY : dx_tight_interval(env, x.integer.high).hi;
    return dx_floats_between((float)low, (float)high);
}

dx_bounds dx_own_bounds(dx_bounds x)
{
    return x.input ? (dx_bounds){0} : x;
}

dx_bounds dx_join_bounds(dx_env *env, dx_bounds a, dx_bounds b)
{
    if (a.input && b.input && (a.input != b.input || a.offset != b.offset))
        return (dx_bounds){0};
    return (dx_bounds){dx_min(env, a.low, b.low), dx_max(env, a.high, b.high),
                       a.input ? a.input : b.input, a.input ? a.offset : b.offset};
}

static dx_bounds add(dx_env *env, dx_bounds a, dx_bounds b)
{
    if (b.input && !a.input)
        return add(env, b, a);
    bool shifts = a.input && !b.input && b.low && b.low == b.high;
    a = shifts ? a : dx_own_bounds(a);
    b = dx_own_bounds(b);
    return (dx_bounds){dx_add(env, a.low, b.low), dx_add(env, a.high, b.high), a.input,
                       shifts ? dx_add(env, a.offset, b.low) : DX_NO_EXPR};
}

static dx_bounds negate(dx_env *env, dx_bounds x)
{
    return (dx_bounds){dx_neg(env, dx_own_bounds(x).high), dx_neg(env, dx_own_bounds(x).low)};
}

static dx_bounds multiply(dx_env *env, dx_bounds a, dx_bounds b)
{
    if (dx_at_least(env, a.low, 0) && dx_at_least(env, b.low, 0))
        return (dx_bounds){dx_mul(env, a.low, b.low), dx_mul(env, a.high, b.high)};
    dx_expr corners[] = {dx_mul(env, a.low, b.low), dx_mul(env, a.low, b.high),
                         dx_mul(env, a.high, b.low), dx_mul(env, a.high, b.high)};
    dx_bounds product = {corners[0], corners[0]};
    for (size_t i = 1; i < DX_COUNT(corners); i++)
        product = dx_join_bounds(env, product, (dx_bounds){corners[i], corners[i]});
    return product;
}

dx_expr dx_tighter(dx_expr (*pick)(dx_env *, dx_expr, dx_expr), dx_env *env, dx_expr a, dx_expr b)
{
    return a && b ? pick(env, a, b) : a ? a : b;
}

dx_bounds dx_map_integers(dx_env *env, dx_function function, dx_bounds x, dx_bounds y)
{
    if (function == DX_F_ADD || function == DX_F_SUB)
        return add(env, x, function == DX_F_SUB ? negate(env, y) : y);
    x = dx_own_bounds(x);
    y = dx_own_bounds(y);
    switch (function) {
    case DX_F_NEG:
        return negate(env, x);
    case DX_F_MUL:
        return multiply(env, x, y);
    case DX_F_MIN:
        return (dx_bounds){dx_min(env, x.low, y.low), dx_tighter(dx_min, env, x.high, y.high)};
    case DX_F_MAX:
        return (dx_bounds){dx_tighter(dx_max, env, x.low, y.low), dx_max(env, x.high, y.high)};
    case DX_F_ABS:
        return (dx_bounds){dx_tighter(dx_max, env, x.low, DX_ZERO),
                           dx_max(env, x.high, dx_neg(env, x.low))};
    case DX_F_DIV:
        if (y.low != y.high || !dx_at_least(env, y.low, 1))
            return (dx_bounds){0};
        return (dx_bounds){dx_trunc_div(env, x.low, y.low), dx_trunc_div(env, x.high, y.low)};
    default:
        return (dx_bounds){0};
    }
}

dx_elements dx_map_floats(dx_function function, dx_elements x, dx_elements y)
{
    if (!isfinite(x.low) || (dx_functions[function].arity > 1 && !isfinite(y.low)))
        return dx_any_float;
    switch (function) {
    case DX_F_ADD:
    case DX_F_SUB:
        y = function == DX_F_SUB ? dx_floats_between(-y.low, -y.high) : y;
        return dx_floats_between((float)(x.low + y.low), (float)(x.high + y.high));
    case DX_F_MUL:
    case DX_F_DIV:
        if (function == DX_F_DIV && (y.low != y.high || y.low == 0))
            return dx_any_float;
        if (function == DX_F_DIV)
            return dx_floats_between((float)(x.low / y.low), (float)(x.high / y.low));
        return dx_floats_between(
            (float)fmin(fmin(x.low * y.low, x.low * y.high), fmin(x.high * y.low, x.high * y.high)),
            (float)fmax(fmax(x.low * y.low, x.low * y.high),
                        fmax(x.high * y.low, x.high * y.high)));
    case DX_F_MIN:
        return dx_floats_between(fmin(x.low, y.low), fmin(x.high, y.high));
    case DX_F_MAX:
        return dx_floats_between(fmax(x.low, y.low), fmax(x.high, y.high));
    case DX_F_LOG:
        return x.low > 0 ? rounded(log(x.low), log(x.high)) : dx_any_float;
    case DX_F_FLOOR:
    case DX_F_CEIL:
    case DX_F_ROUND:
        return dx_floats_between(function == DX_F_CEIL ? ceil(x.low) : floor(x.low),
                                 function == DX_F_FLOOR ? floor(x.high) : ceil(x.high));
    default:
        return dx_any_float;
    }
}

dx_elements dx_convert_elements(dx_env *env, dx_elements x, dx_dtype dtype)
{
    if (dtype == DX_FLOAT32 && !x.is_float && x.integer.input && x.integer.offset == DX_ZERO &&
        x.integer.low == DX_ZERO && x.integer.high == DX_MINUS_ONE)
        return x; /* An input's own elements, which Keras passes through floats. */
    if (dx_dtype_is_float(dtype))
        return dtype == DX_FLOAT32 ? dx_as_floats(env, x) : dx_any_float;
    if (dtype == DX_BOOL || !dx_dtype_is_integer(dtype))
        return dtype == DX_BOOL ? dx_integers_between(DX_ZERO, DX_ONE)
                                : dx_integers_between(DX_NO_EXPR, DX_NO_EXPR);
    int64_t least = dx_dtype_min(dtype), greatest = dx_dtype_max(dtype);
    if (x.is_float && x.low > (double)least && x.high < (double)greatest)
        return dx_integers_between(dx_int(env, (int64_t)x.low), dx_int(env, (int64_t)x.high));
    bool fits = !x.is_float && ((least <= INT32_MIN) ||
                                (!x.integer.input && dx_at_least(env, x.integer.low, least) &&
                                 dx_at_most(env, x.integer.high, greatest)));
    return fits                   ? x
           : greatest < INT32_MAX ? dx_integers_between(dx_int(env, least), dx_int(env, greatest))
                                  : dx_integers_between(DX_NO_EXPR, DX_NO_EXPR);
}
