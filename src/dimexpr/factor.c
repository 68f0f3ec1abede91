/* Taking polynomials apart: contents, common factors and exact division. */
#include "dimexpr/env.h"

/* Splits a's factors into those that b has too and the others. */
static void partition(dx_env *env, dx_expr a, dx_expr b, dx_operands *shared, dx_operands *others)
{
    int j = 0, available = dx_factor_count(env, b);
    for (int i = 0, count = dx_factor_count(env, a); i < count; i++) {
        dx_expr factor = dx_factor_at(env, a, i);
        while (j < available && dx_precedes(env, dx_factor_at(env, b, j), factor))
            j++;
        bool is_shared = j < available && dx_factor_at(env, b, j) == factor;
        dx_operands_push(env, is_shared ? shared : others, factor);
        j += is_shared;
    }
}

dx_expr dx_monomial_div(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == b || b == DX_ONE)
        return a == b ? DX_ONE : a;
    if (!b || dx_kind(env, a) != DX_EXPR_PRODUCT ||
        dx_symbol_mask(env, b) & ~dx_symbol_mask(env, a))
        return DX_NO_EXPR;
    dx_operands shared = {0}, others = {0};
    partition(env, a, b, &shared, &others);
    if (shared.count != dx_factor_count(env, b))
        return DX_NO_EXPR;
    return dx_operands_intern(env, &others, DX_EXPR_PRODUCT, DX_ONE);
}

dx_expr dx_monomial_gcd(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == b)
        return a;
    if (!(dx_symbol_mask(env, a) & dx_symbol_mask(env, b)))
        return DX_ONE;
    dx_operands shared = {0}, others = {0};
    partition(env, a, b, &shared, &others);
    return dx_operands_intern(env, &shared, DX_EXPR_PRODUCT, DX_ONE);
}

dx_expr dx_coefficient_of(const dx_env *env, dx_expr e, dx_expr monomial)
{
    enum {
        FEW_TERMS = 32 /* Scanning them is quicker than ordering. */
    };
    int first = 0, end = dx_term_count(env, e);
    while (end - first > FEW_TERMS && monomial != DX_ONE) {
        int middle = first + (end - first) / 2;
        if (dx_precedes(env, monomial, dx_term_at(env, e, middle).monomial))
            end = middle;
        else
            first = middle;
    }
    for (int i = first; i < end; i++)
        if (dx_term_at(env, e, i).monomial == monomial)
            return dx_term_at(env, e, i).coefficient;
    return DX_ZERO;
}

dx_expr dx_content(dx_env *env, dx_expr e)
{
    dx_expr content = DX_ZERO;
    for (int i = 0, count = dx_term_count(env, e); i < count && content != DX_ONE; i++)
        content = dx_int_gcd(env, dx_term_at(env, e, i).coefficient, content);
    return content;
}

dx_expr dx_integer_factor(dx_env *env, dx_expr e, dx_expr other)
{
    return dx_int_gcd(env, other, dx_int_gcd(env, dx_content(env, e), dx_constant_term(env, e)));
}

dx_expr dx_common_monomial(dx_env *env, dx_expr e)
{
    int count = dx_term_count(env, e);
    if (!count || dx_constant_term(env, e) != DX_ZERO)
        return DX_ONE;
    dx_expr common = dx_term_at(env, e, 0).monomial;
    for (int i = 1; i < count && common != DX_ONE; i++)
        common = dx_monomial_gcd(env, common, dx_term_at(env, e, i).monomial);
    return common;
}

dx_expr dx_divide_coefficients(dx_env *env, dx_expr e, dx_expr divisor)
{
    if (divisor == DX_ONE)
        return e;
    dx_mark mark = dx_sum_begin(env);
    dx_sum_push(env, dx_int_div(env, dx_constant_term(env, e), divisor), DX_ONE);
    for (int i = 0, count = dx_term_count(env, e); i < count; i++) {
        dx_term term = dx_term_at(env, e, i);
        dx_sum_push(env, dx_int_div(env, term.coefficient, divisor), term.monomial);
    }
    return dx_sum_end_verbatim(env, mark);
}

dx_division dx_divide_by_monomial(dx_env *env, dx_expr e, dx_expr monomial)
{
    if (monomial == DX_ONE)
        return (dx_division){e, DX_ZERO};
    dx_mark mark = dx_sum_begin(env);
    int count = dx_term_count(env, e);
    for (int i = 0; i < count; i++) {
        dx_term term = dx_term_at(env, e, i);
        dx_expr cofactor = dx_monomial_div(env, term.monomial, monomial);
        if (cofactor) /* It is a sum if the product had been left factored. */
            dx_sum_add(env, term.coefficient, cofactor);
    }
    dx_expr quotient = dx_sum_end_verbatim(env, mark);

    dx_sum_push(env, dx_constant_term(env, e), DX_ONE);
    for (int i = 0; i < count; i++) {
        dx_term term = dx_term_at(env, e, i);
        if (!dx_monomial_div(env, term.monomial, monomial))
            dx_sum_push(env, term.coefficient, term.monomial);
    }
    return (dx_division){quotient, dx_sum_end_verbatim(env, mark)};
}

/* Degree, then factor by factor: unlike the order of terms, multiplication preserves this one. */
static bool outranks(const dx_env *env, dx_expr a, dx_expr b)
{
    int degree = dx_factor_count(env, a);
    if (degree != dx_factor_count(env, b))
        return degree > dx_factor_count(env, b);
    for (int i = 0; i < degree; i++)
        if (dx_factor_at(env, a, i) != dx_factor_at(env, b, i))
            return dx_precedes(env, dx_factor_at(env, a, i), dx_factor_at(env, b, i));
    return false;
}

static dx_term highest_term(const dx_env *env, dx_expr e)
{
    dx_term highest = {dx_constant_term(env, e), DX_ONE};
    for (int i = 0, count = dx_term_count(env, e); i < count; i++)
        if (outranks(env, dx_term_at(env, e, i).monomial, highest.monomial))
            highest = dx_term_at(env, e, i);
    return highest;
}

dx_expr dx_divide_exactly(dx_env *env, dx_expr a, dx_expr b)
{
    if (!b || (a != DX_ZERO && dx_symbol_mask(env, b) & ~dx_symbol_mask(env, a)))
        return DX_NO_EXPR;
    dx_term divisor = highest_term(env, b);
    dx_expr quotient = DX_ZERO;
    for (int steps = 0; a && a != DX_ZERO && steps < DX_MAX_EXPANSION; steps++) {
        dx_term term = highest_term(env, a);
        dx_expr monomial = dx_monomial_div(env, term.monomial, divisor.monomial);
        if (!monomial || dx_int_mod(env, term.coefficient, divisor.coefficient) != DX_ZERO)
            return DX_NO_EXPR;
        dx_expr coefficient = dx_int_div(env, term.coefficient, divisor.coefficient);
        quotient = dx_combine(env, DX_ONE, quotient, coefficient, monomial);
        dx_mark mark = dx_sum_begin(env);
        dx_sum_add(env, DX_ONE, a);
        dx_sum_add_product(env, dx_int_neg(env, coefficient), monomial, b);
        a = dx_sum_end_verbatim(env, mark);
    }
    return a == DX_ZERO ? dx_choose_twins(env, quotient) : DX_NO_EXPR;
}

static dx_expr primitive_of(dx_env *env, dx_expr e, dx_expr scale)
{
    dx_expr offset = dx_constant_term(env, e);
    return dx_divide_coefficients(
        env, offset == DX_ZERO ? e : dx_combine(env, DX_ONE, e, DX_MINUS_ONE, offset), scale);
}

dx_affine dx_affine_of(dx_env *env, dx_expr e)
{
    dx_affine affine = {DX_ONE, DX_ZERO, dx_constant_term(env, e)};
    int count = dx_term_count(env, e);
    if (count == 1) {
        affine.scale = dx_term_at(env, e, 0).coefficient;
        affine.primitive = dx_term_at(env, e, 0).monomial;
    } else if (count > 1) {
        affine.scale = dx_int_mul(env, dx_content(env, e), DX_SMALL(dx_leading_sign(env, e)));
        affine.primitive = dx_recall(env, DX_PRIMITIVE_OF, e, affine.scale, primitive_of);
    }
    return affine;
}
