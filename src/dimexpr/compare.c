/* Comparisons. All are written as e == 0 or e >= 0, and solved as far as that is exact:
 * (h + 1) // 2 >= 3 is h >= 5, and min(s, 512) == s is s <= 512. */
#include "dimexpr/env.h"

enum {
    MAX_UNWRAPPED_SIZE = 200 /* Past this, splitting into cases costs more than it tells. */
};

typedef dx_expr comparison(dx_env *env, dx_expr e);

static dx_expr condition_node(dx_env *env, dx_expr_kind kind, dx_expr e)
{
    dx_expr condition = dx_intern(env, kind, &e, 1);
    dx_expr truth = dx_known(env, condition)->replacement;
    return truth ? truth : condition;
}

/* A term that the comparison can be solved through: the only one that is more than a product of
 * symbols, and either a choice or a quotient by something positive that stands alone. */
static dx_term term_to_unwrap(dx_env *env, dx_expr e)
{
    const dx_term none = {0};
    dx_term found = none;
    int count = dx_term_count(env, e);
    for (int i = 0; i < count; i++) {
        dx_term term = dx_term_at(env, e, i);
        if (dx_open_kind(env, term.monomial) < DX_EXPR_FLOOR_DIV)
            continue;
        if (found.monomial)
            return none;
        found = term;
    }
    dx_expr_kind kind = dx_kind(env, found.monomial);
    if (kind == DX_EXPR_FLOOR_DIV)
        return count == 1 && dx_at_least(env, dx_node_of(env, found.monomial)->operands[1], 1)
                   ? found
                   : none;
    return kind == DX_EXPR_BROADCAST || dx_size(env, e) > MAX_UNWRAPPED_SIZE ? none : found;
}

static dx_expr with_operand(dx_env *env, dx_expr e, dx_term term, int index)
{
    dx_expr operand = dx_node_of(env, term.monomial)->operands[index];
    dx_expr change = dx_combine(env, DX_ONE, operand, DX_MINUS_ONE, term.monomial);
    return dx_choose_twins(env, dx_combine(env, DX_ONE, e, term.coefficient, change));
}

static dx_expr by_cases(dx_env *env, comparison *compare, dx_expr e, dx_term select)
{
    dx_expr condition = dx_node_of(env, select.monomial)->operands[0];
    dx_expr then = compare(env, with_operand(env, e, select, 1));
    dx_expr otherwise = compare(env, with_operand(env, e, select, 2));
    return dx_select_condition(env, condition, then, otherwise);
}

static dx_expr unwrap_nonnegative(dx_env *env, dx_expr e, dx_term term)
{
    const dx_node *node = dx_node_of(env, term.monomial);
    bool rising = dx_int_sign(env, term.coefficient) > 0;
    if (node->kind == DX_EXPR_SELECT)
        return by_cases(env, dx_is_nonnegative, e, term);
    if (node->kind == DX_EXPR_FLOOR_DIV) {
        dx_expr n = node->operands[0], d = node->operands[1], k = dx_constant_term(env, e);
        if (rising)
            return dx_is_nonnegative(env, dx_add(env, n, dx_mul(env, k, d)));
        return dx_lt(env, n, dx_mul(env, dx_int_add(env, k, DX_ONE), d));
    }
    dx_expr cases[DX_MAX_OPERANDS];
    for (int i = 0; i < node->count; i++)
        cases[i] = dx_is_nonnegative(env, with_operand(env, e, term, i));
    return dx_junction(env, rising == (node->kind == DX_EXPR_MIN) ? DX_EXPR_AND : DX_EXPR_OR, cases,
                       node->count);
}

/* Whether `e` is a product of things that are not negative, minus 1. */
static bool is_natural_product_less_one(dx_env *env, dx_expr e)
{
    if (dx_term_count(env, e) != 1 || dx_constant_term(env, e) != DX_MINUS_ONE)
        return false;
    dx_term term = dx_term_at(env, e, 0);
    int degree = dx_factor_count(env, term.monomial);
    for (int i = 0; i < degree; i++)
        if (!dx_at_least(env, dx_factor_at(env, term.monomial, i), 0))
            return false;
    return term.coefficient == DX_ONE && degree > 1;
}

/* Such a product is 1, or at least 1, just when each factor is. So is a broadcast. */
static dx_expr factor_by_factor(dx_env *env, comparison *compare, dx_expr e)
{
    const dx_node *product = dx_node_of(env, dx_term_at(env, e, 0).monomial);
    dx_expr cases[DX_MAX_OPERANDS];
    for (int i = 0; i < product->count; i++)
        cases[i] = compare(env, dx_sub(env, product->operands[i], DX_ONE));
    return dx_junction(env, DX_EXPR_AND, cases, product->count);
}

/* Divides by a common factor that is positive; DX_NO_EXPR if there is none. */
static dx_expr without_positive_factor(dx_env *env, dx_expr e)
{
    dx_expr common = dx_common_monomial(env, e);
    for (int i = 0, degree = dx_factor_count(env, common); i < degree; i++) {
        dx_expr factor = dx_factor_at(env, common, i);
        if (dx_at_least(env, factor, 1))
            return dx_choose_twins(env, dx_divide_by_monomial(env, e, factor).quotient);
    }
    return DX_NO_EXPR;
}

static dx_expr decide_nonnegative(dx_env *env, dx_expr e)
{
    if (dx_at_least(env, e, 0))
        return DX_TRUE;
    return dx_at_most(env, e, -1) ? DX_FALSE : DX_NO_EXPR;
}

static dx_expr test_sign(dx_env *env, dx_expr e, dx_expr unused)
{
    (void)unused;
    dx_interval interval = dx_interval_of(env, e);
    if (interval.lo >= 0 || interval.hi < 0)
        return dx_bool(interval.lo >= 0);
    e = dx_divide_coefficients(env, e, dx_content(env, e));

    dx_expr decided = decide_nonnegative(env, e);
    if (decided)
        return decided;
    dx_term term = term_to_unwrap(env, e);
    if (term.monomial)
        return unwrap_nonnegative(env, e, term);
    dx_expr smaller = without_positive_factor(env, e);
    if (smaller)
        return dx_is_nonnegative(env, smaller);
    if (is_natural_product_less_one(env, e) ||
        (dx_constant_term(env, e) == DX_MINUS_ONE &&
         dx_kind(env, dx_add(env, e, DX_ONE)) == DX_EXPR_BROADCAST))
        return factor_by_factor(env, dx_is_nonnegative, e);
    if (dx_at_most(env, e, 0))
        return dx_is_zero(env, e);
    return condition_node(env, DX_EXPR_IS_NONNEGATIVE, e);
}

dx_expr dx_is_nonnegative(dx_env *env, dx_expr e)
{
    if (!dx_term_count(env, e))
        return e ? dx_bool(dx_int_sign(env, e) >= 0) : DX_NO_EXPR;
    return dx_recall(env, DX_SIGN_TEST_OF, e, DX_NO_EXPR, test_sign);
}

static bool misses_zero(dx_env *env, dx_expr e)
{
    dx_interval interval = dx_interval_of(env, e);
    return interval.lo > 0 || interval.hi < 0 || dx_congruence_of(env, e).residue != DX_ZERO ||
           dx_at_least(env, e, 1) || dx_at_most(env, e, -1);
}

static dx_expr in_lowest_terms(dx_env *env, dx_expr e)
{
    dx_expr scale = dx_integer_factor(env, e, DX_ZERO);
    return dx_divide_coefficients(env, e,
                                  dx_int_mul(env, scale, DX_SMALL(dx_leading_sign(env, e))));
}

/* Whether a quotient by an expression is known to leave nothing, as a reshape's -1 does. */
static bool is_exact(dx_env *env, dx_expr quotient)
{
    const dx_expr *parts = dx_node_of(env, quotient)->operands;
    if (dx_is_integer(env, parts[1]) || !dx_known(env, quotient)->watch)
        return false;
    dx_expr remainder = dx_sub(env, parts[0], dx_mul(env, quotient, parts[1]));
    return dx_term_count(env, remainder) &&
           condition_node(env, DX_EXPR_IS_ZERO, in_lowest_terms(env, remainder)) == DX_TRUE;
}

static dx_expr test_zero(dx_env *env, dx_expr e, dx_expr unused)
{
    (void)unused;
    if (misses_zero(env, e))
        return DX_FALSE;
    e = in_lowest_terms(env, e);
    bool from_above = dx_at_least(env, e, 0), from_below = dx_at_most(env, e, 0);
    if (from_above && from_below)
        return DX_TRUE;

    dx_expr common = dx_common_monomial(env, e);
    if (common && common != DX_ONE && (common != e || dx_factor_count(env, e) > 1)) {
        dx_expr factor = dx_factor_at(env, common, 0);
        dx_expr rest = dx_choose_twins(env, dx_divide_by_monomial(env, e, factor).quotient);
        return dx_or(env, dx_is_zero(env, factor), dx_is_zero(env, rest));
    }
    if (is_natural_product_less_one(env, e))
        return factor_by_factor(env, dx_is_zero, e);
    dx_expr plainer = dx_equate_terms(env, e);
    if (plainer)
        return plainer;

    dx_term term = term_to_unwrap(env, e);
    if (dx_kind(env, term.monomial) == DX_EXPR_SELECT)
        return by_cases(env, dx_is_zero, e, term);
    if (dx_kind(env, term.monomial) == DX_EXPR_FLOOR_DIV && is_exact(env, term.monomial)) {
        const dx_expr *parts = dx_node_of(env, term.monomial)->operands;
        return dx_is_zero(env, dx_add(env, dx_mul(env, term.coefficient, parts[0]),
                                      dx_mul(env, dx_constant_term(env, e), parts[1])));
    }
    if (term.monomial && (from_above || from_below || dx_term_count(env, e) == 1))
        return dx_and(env, dx_is_nonnegative(env, e), dx_is_nonnegative(env, dx_neg(env, e)));
    return condition_node(env, DX_EXPR_IS_ZERO, e);
}

dx_expr dx_is_zero(dx_env *env, dx_expr e)
{
    if (!dx_term_count(env, e))
        return e ? dx_bool(e == DX_ZERO) : DX_NO_EXPR;
    return dx_recall(env, DX_ZERO_TEST_OF, e, DX_NO_EXPR, test_zero);
}

dx_expr dx_eq(dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_is_small(a & b) || (a && a == b))
        return dx_bool(a == b);
    dx_interval x = dx_interval_of(env, a), y = dx_interval_of(env, b);
    return x.hi < y.lo || y.hi < x.lo ? DX_FALSE : dx_is_zero(env, dx_sub(env, a, b));
}

dx_expr dx_ne(dx_env *env, dx_expr a, dx_expr b)
{
    return dx_not(env, dx_eq(env, a, b));
}

dx_expr dx_le(dx_env *env, dx_expr a, dx_expr b)
{
    dx_interval x = dx_interval_of(env, a), y = dx_interval_of(env, b);
    if (x.hi <= y.lo || x.lo > y.hi)
        return dx_bool(x.hi <= y.lo);
    return dx_is_nonnegative(env, dx_sub(env, b, a));
}

dx_expr dx_lt(dx_env *env, dx_expr a, dx_expr b)
{
    return dx_le(env, dx_add(env, a, DX_ONE), b);
}
