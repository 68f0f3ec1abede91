/* Equalities of two terms that come down to something plainer. */
#include "dimexpr/env.h"

/* The constant that an atom has been divided by, or 1. */
static dx_expr stride_of(const dx_env *env, dx_expr atom)
{
    const dx_node *node = dx_node_of(env, atom);
    return dx_open_kind(env, atom) == DX_EXPR_FLOOR_DIV && dx_is_small(node->operands[1]) &&
                   dx_small_value(node->operands[1]) > 0
               ? node->operands[1]
               : DX_ONE;
}

/* Takes out of the list an atom that has the same symbols as `like`. */
static dx_expr take_counterpart(const dx_env *env, dx_operands *atoms, dx_expr like)
{
    for (int i = 0; i < atoms->count; i++) {
        dx_expr atom = atoms->at[i];
        if (dx_symbol_mask(env, atom) == dx_symbol_mask(env, like)) {
            dx_operands_remove(atoms, i);
            return atom;
        }
    }
    return DX_NO_EXPR;
}

/* h*w == 4*(h // 2)*(w // 2): no factor on the right is the larger, so none may be the smaller. */
static dx_expr equate_factors(dx_env *env, dx_term left, dx_term right)
{
    dx_operands others = {0}, equalities = {0};
    dx_operands_splice(env, &others, DX_EXPR_PRODUCT, right.monomial);
    int degree = others.count;
    if (degree < 2 || degree != dx_factor_count(env, left.monomial))
        return DX_NO_EXPR;
    dx_expr gaps[DX_MAX_OPERANDS];
    bool all_above = true, all_below = true;
    for (int i = 0; i < degree; i++) {
        dx_expr x = dx_factor_at(env, left.monomial, i), y = take_counterpart(env, &others, x);
        if (!y || !dx_at_least(env, x, 1) || !dx_at_least(env, y, 1))
            return DX_NO_EXPR;
        dx_expr a = stride_of(env, x), b = stride_of(env, y);
        dx_expr common = dx_int_gcd(env, a, b);
        a = dx_int_div(env, a, common);
        b = dx_int_div(env, b, common);
        left.coefficient = dx_int_mul(env, left.coefficient, b);
        right.coefficient = dx_int_mul(env, right.coefficient, a);
        gaps[i] = dx_sub(env, dx_mul(env, a, x), dx_mul(env, b, y));
        all_above = all_above && dx_at_least(env, gaps[i], 0);
        all_below = all_below && dx_at_most(env, gaps[i], 0);
    }
    if (dx_int_add(env, left.coefficient, right.coefficient) != DX_ZERO ||
        !(all_above || all_below))
        return DX_NO_EXPR;
    for (int i = 0; i < degree; i++)
        dx_operands_push(env, &equalities, dx_is_zero(env, gaps[i]));
    return equalities.failed ? DX_NO_EXPR : dx_junction(env, DX_EXPR_AND, equalities.at, degree);
}

/* A floor is the ceiling where the division is exact. */
static dx_expr equate_roundings(dx_env *env, dx_term down, dx_term up)
{
    dx_expr divisor = stride_of(env, down.monomial);
    if (divisor == DX_ONE || divisor != stride_of(env, up.monomial) ||
        dx_int_add(env, down.coefficient, up.coefficient) != DX_ZERO)
        return DX_NO_EXPR;
    dx_expr numerator = dx_node_of(env, down.monomial)->operands[0];
    return dx_ceil_div(env, numerator, divisor) == up.monomial
               ? dx_is_zero(env, dx_mod(env, numerator, divisor))
               : DX_NO_EXPR;
}

dx_expr dx_equate_terms(dx_env *env, dx_expr e)
{
    if (dx_term_count(env, e) != 2 || dx_constant_term(env, e) != DX_ZERO)
        return DX_NO_EXPR;
    dx_term a = dx_term_at(env, e, 0), b = dx_term_at(env, e, 1);
    if (dx_kind(env, a.monomial) == DX_EXPR_PRODUCT)
        return equate_factors(env, a, b);
    dx_expr exact = equate_roundings(env, a, b);
    return exact ? exact : equate_roundings(env, b, a);
}
