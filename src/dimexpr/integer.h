/* Exact arithmetic on integer expressions. Small ones are inline; the rest use GMP. */
#ifndef DX_DIMEXPR_INTEGER_H
#define DX_DIMEXPR_INTEGER_H

#include "dimexpr/store.h"

dx_expr dx_large_add(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_large_mul(dx_env *env, dx_expr a, dx_expr b);

static inline dx_expr dx_int_add(dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_is_small(a & b))
        return dx_int(env, (int64_t)dx_small_value(a) + dx_small_value(b));
    return dx_large_add(env, a, b);
}

static inline dx_expr dx_int_mul(dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_is_small(a & b))
        return dx_int(env, (int64_t)dx_small_value(a) * dx_small_value(b));
    return dx_large_mul(env, a, b);
}

static inline dx_expr dx_int_neg(dx_env *env, dx_expr e)
{
    return dx_int_mul(env, e, DX_MINUS_ONE);
}

static inline int dx_int_sign(const dx_env *env, dx_expr e)
{
    int32_t value = dx_is_small(e) ? dx_small_value(e) : dx_node_of(env, e)->count;
    return (value > 0) - (value < 0);
}

/* Floor division and its remainder, as in Python. A zero divisor gives DX_NO_EXPR. */
dx_expr dx_int_div(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_int_mod(dx_env *env, dx_expr a, dx_expr b);

/* Never negative. */
dx_expr dx_int_gcd(dx_env *env, dx_expr a, dx_expr b);

/* The sign of a - b. */
int dx_int_compare(dx_env *env, dx_expr a, dx_expr b);

dx_expr dx_int_parse(dx_env *env, const char *digits, size_t length);
void dx_int_print(const dx_env *env, dx_text *out, dx_expr e);

static inline int64_t dx_floor_quotient(int64_t a, int64_t b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

#endif
