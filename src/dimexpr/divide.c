/* Floor division, and the operations that are written with it. */
#include "dimexpr/env.h"

enum {
    MAX_ROUNDS = 8 /* Of reducing a numerator whose twins keep changing its coefficients. */
};

static dx_expr quotient_atom(dx_env *env, dx_expr numerator, dx_expr divisor)
{
    dx_expr operands[] = {numerator, divisor};
    return dx_intern(env, DX_EXPR_FLOOR_DIV, operands, 2);
}

/* The quotient, if it is the same over all of the numerator's interval. */
static dx_expr constant_quotient(dx_env *env, dx_expr numerator, dx_expr divisor)
{
    dx_interval range =
        dx_interval_div(dx_interval_of(env, numerator), dx_interval_of(env, divisor));
    return range.lo == range.hi ? dx_int(env, range.lo) : DX_NO_EXPR;
}

/* The one quotient by a constant that has the coefficient 1 or -1 modulo the divisor. */
static dx_expr nested_quotient(dx_env *env, dx_expr numerator, dx_expr divisor)
{
    dx_expr found = DX_NO_EXPR, minus_one = dx_int_add(env, divisor, DX_MINUS_ONE);
    for (int i = 0, count = dx_term_count(env, numerator); i < count; i++) {
        dx_term term = dx_term_at(env, numerator, i);
        if (dx_open_kind(env, term.monomial) != DX_EXPR_FLOOR_DIV ||
            (term.coefficient != DX_ONE && term.coefficient != minus_one))
            continue;
        dx_expr inner = dx_node_of(env, term.monomial)->operands[1];
        if (!dx_is_integer(env, inner) || inner == DX_ZERO)
            continue;
        if (found)
            return DX_NO_EXPR;
        found = term.monomial;
    }
    return found;
}

static dx_expr divide_by_constant(dx_env *env, dx_expr numerator, dx_expr divisor, int rounds);

/* (y + x // a) // c == (a*y + x) // (a*c), and -(x // a) == (a - 1 - x) // a. */
static dx_expr merge_quotients(dx_env *env, dx_expr numerator, dx_expr divisor, dx_expr nested)
{
    const dx_node *node = dx_node_of(env, nested);
    dx_expr x = node->operands[0], a = node->operands[1], whole = DX_ZERO;
    dx_expr coefficient = dx_coefficient_of(env, numerator, nested);
    dx_expr y = dx_combine(env, DX_ONE, numerator, dx_int_neg(env, coefficient), nested);
    if (coefficient != DX_ONE) {
        whole = nested;
        x = dx_sub(env, dx_int_add(env, a, DX_MINUS_ONE), x);
    }
    dx_expr merged = dx_choose_twins(env, dx_combine(env, a, y, DX_ONE, x));
    return dx_add(env, whole, divide_by_constant(env, merged, dx_int_mul(env, a, divisor), 0));
}

/* For a numerator whose coefficients are in [0, divisor) and share no factor with it. */
static dx_expr divide_reduced(dx_env *env, dx_expr numerator, dx_expr divisor)
{
    dx_expr nested = nested_quotient(env, numerator, divisor);
    if (nested)
        return merge_quotients(env, numerator, divisor, nested);
    return quotient_atom(env, numerator, divisor);
}

bool dx_divide_clamp(dx_env *env, dx_expr numerator, dx_expr divisor, dx_expr_kind kind,
                     dx_expr parts[2])
{
    if (dx_term_count(env, numerator) != 1 || !dx_is_small(divisor) || divisor == DX_ZERO)
        return false;
    dx_term term = dx_term_at(env, numerator, 0);
    const dx_node *node = dx_node_of(env, term.monomial);
    if (node->kind != kind || term.coefficient != DX_ONE || node->count != 2 ||
        !dx_is_integer(env, node->operands[0]))
        return false;
    dx_expr offset = dx_constant_term(env, numerator);
    for (int i = 0; i < 2; i++)
        parts[i] = dx_floor_div(env, dx_add(env, node->operands[i], offset), divisor);
    return true;
}

/* (max(a, 2) + 1) // 2 is (a + 1) // 2 for a >= 1. A clamp that still matters stays outside, where
 * the prover sees how the quotient relates to it. */
static dx_expr without_clamp(dx_env *env, dx_expr numerator, dx_expr divisor)
{
    dx_expr parts[2];
    if (dx_divide_clamp(env, numerator, divisor, DX_EXPR_MAX, parts))
        return dx_proves_le(env, parts[0], parts[1]) ? parts[1] : DX_NO_EXPR;
    if (dx_divide_clamp(env, numerator, divisor, DX_EXPR_MIN, parts))
        return dx_proves_le(env, parts[1], parts[0]) ? parts[1] : DX_NO_EXPR;
    return DX_NO_EXPR;
}

static dx_expr divide_by_constant(dx_env *env, dx_expr numerator, dx_expr divisor, int rounds)
{
    if (!numerator || !divisor)
        return DX_NO_EXPR;
    if (divisor == DX_ONE)
        return numerator;
    if (dx_is_integer(env, numerator))
        return dx_int_div(env, numerator, divisor);
    dx_expr simple = constant_quotient(env, numerator, divisor);
    if (!simple)
        simple = without_clamp(env, numerator, divisor);
    if (simple)
        return simple;

    dx_expr common = dx_int_gcd(env, dx_content(env, numerator), divisor);
    if (common != DX_ONE)
        return divide_by_constant(env, dx_divide_coefficients(env, numerator, common),
                                  dx_int_div(env, divisor, common), rounds);

    dx_expr whole = dx_divide_coefficients(env, numerator, divisor);
    if (whole == DX_ZERO)
        return divide_reduced(env, numerator, divisor);
    dx_expr rest = dx_combine(env, DX_ONE, numerator, dx_int_neg(env, divisor), whole);
    if (rounds < MAX_ROUNDS)
        rest = dx_choose_twins(env, rest);
    dx_mark mark = dx_sum_begin(env);
    dx_sum_add(env, DX_ONE, whole);
    dx_sum_add(env, DX_ONE, divide_by_constant(env, rest, divisor, rounds + 1));
    return dx_sum_end(env, mark);
}

/* Where the divisor is not zero, neither is any factor of it, so common factors may cancel. */
static dx_expr divide_by_expression(dx_env *env, dx_expr numerator, dx_expr divisor)
{
    dx_expr scale = dx_integer_factor(env, divisor, DX_ZERO);
    dx_expr monomial = dx_common_monomial(env, divisor);
    dx_expr core =
        dx_divide_coefficients(env, dx_divide_by_monomial(env, divisor, monomial).quotient, scale);
    dx_expr cancelled = core == DX_ONE ? DX_NO_EXPR : dx_divide_exactly(env, numerator, core);
    if (cancelled)
        return dx_floor_div(env, cancelled, dx_mul(env, scale, monomial));

    dx_expr shared = dx_monomial_gcd(env, monomial, dx_common_monomial(env, numerator));
    scale = dx_integer_factor(env, numerator, scale);
    if (shared != DX_ONE || scale != DX_ONE) {
        dx_expr factor = dx_mul(env, scale, shared);
        dx_expr x = dx_divide_exactly(env, numerator, factor),
                y = dx_divide_exactly(env, divisor, factor);
        if (x && y)
            return dx_floor_div(env, x, y);
    }

    if (core == DX_ONE) {
        dx_expr multiples = dx_divide_by_monomial(env, numerator, monomial).quotient;
        dx_expr whole = dx_divide_coefficients(env, multiples, dx_content(env, divisor));
        if (whole != DX_ZERO && dx_mul(env, whole, dx_content(env, divisor)) == multiples) {
            dx_expr rest = dx_sub(env, numerator, dx_mul(env, whole, divisor));
            if (dx_size(env, rest) <= dx_size(env, numerator) && rest != numerator &&
                dx_divide_by_monomial(env, rest, monomial).quotient == DX_ZERO)
                return dx_add(env, whole, dx_floor_div(env, rest, divisor));
        }
    }

    dx_expr constant = constant_quotient(env, numerator, divisor);
    if (constant)
        return constant;
    if (dx_at_least(env, numerator, 0) && dx_at_least(env, dx_sub(env, divisor, numerator), 1))
        return DX_ZERO;
    return quotient_atom(env, numerator, divisor);
}

static dx_expr divide(dx_env *env, dx_expr a, dx_expr b)
{
    return dx_is_integer(env, b) ? divide_by_constant(env, a, b, 0)
                                 : divide_by_expression(env, a, b);
}

dx_expr dx_floor_div(dx_env *env, dx_expr a, dx_expr b)
{
    if (!a || !b)
        return DX_NO_EXPR;
    /* Undefined everywhere, but a select may discard it. */
    if (b == DX_ZERO)
        return quotient_atom(env, DX_ONE, b);
    if (a == DX_ZERO)
        return a;
    if (dx_leading_sign(env, b) < 0)
        return dx_floor_div(env, dx_neg(env, a), dx_neg(env, b));
    return dx_is_small(a & b) ? dx_int_div(env, a, b)
                              : dx_recall(env, DX_QUOTIENT_OF, a, b, divide);
}

dx_expr dx_ceil_div(dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_at_least(env, b, 1))
        return dx_floor_div(env, dx_add(env, a, dx_sub(env, b, DX_ONE)), b);
    return dx_neg(env, dx_floor_div(env, dx_neg(env, a), b));
}

dx_expr dx_trunc_div(dx_env *env, dx_expr a, dx_expr b)
{
    dx_expr down = dx_floor_div(env, a, b);
    if (dx_at_least(env, a, 0) && dx_at_least(env, b, 0))
        return down;
    dx_expr up = dx_ceil_div(env, a, b);
    if (up == down)
        return down;
    dx_expr rounds_down = dx_select(env, dx_le(env, DX_ZERO, b), a, dx_neg(env, a));
    return dx_select(env, dx_is_nonnegative(env, rounds_down), down, up);
}

dx_expr dx_mod(dx_env *env, dx_expr a, dx_expr b)
{
    dx_expr quotient = dx_floor_div(env, a, b);
    return b == DX_ZERO ? quotient : dx_sub(env, a, dx_mul(env, b, quotient));
}
