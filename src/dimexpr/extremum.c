/* min and max.
 *
 * Operands that cannot decide are dropped. Then whatever the rest share is moved outside, so that
 * min(2*s - 2, 1022) and 2*min(s, 512) - 2 are one expression. */
#include "dimexpr/env.h"

static dx_expr_kind opposite(dx_expr_kind kind)
{
    return kind == DX_EXPR_MIN ? DX_EXPR_MAX : DX_EXPR_MIN;
}

static bool decides_over(dx_env *env, dx_expr_kind kind, dx_expr a, dx_expr b)
{
    return a == b || (kind == DX_EXPR_MIN ? dx_proves_le(env, a, b) : dx_proves_le(env, b, a));
}

static void insert(dx_env *env, dx_operands *list, dx_expr_kind kind, dx_expr e)
{
    for (int i = 0; i < list->count; i++)
        if (decides_over(env, kind, list->at[i], e))
            return;
    for (int i = list->count - 1; i >= 0; i--)
        if (decides_over(env, kind, e, list->at[i]))
            dx_operands_remove(list, i);
    dx_operands_push(env, list, e);
}

/* The only term of `e` that is an extremum, if it points the same way as `kind`. */
static dx_term nested_extremum(const dx_env *env, dx_expr_kind kind, dx_expr e)
{
    dx_term found = {0};
    int seen = 0;
    for (int i = 0, count = dx_term_count(env, e); i < count; i++) {
        dx_term term = dx_term_at(env, e, i);
        dx_expr_kind own = dx_kind(env, term.monomial);
        seen += own == DX_EXPR_MIN || own == DX_EXPR_MAX;
        if (own == (dx_int_sign(env, term.coefficient) > 0 ? kind : opposite(kind)))
            found = term;
    }
    return seen == 1 ? found : (dx_term){0};
}

/* max(max(a, 9) // 4, 3) is max(a // 4, 3), so that clamps merge instead of nesting. */
static bool split_clamped_quotient(dx_env *env, dx_expr_kind kind, dx_expr e, dx_expr parts[2])
{
    if (dx_term_count(env, e) != 1)
        return false;
    dx_term term = dx_term_at(env, e, 0);
    if (term.coefficient != DX_ONE || dx_open_kind(env, term.monomial) != DX_EXPR_FLOOR_DIV)
        return false;
    const dx_expr *operands = dx_node_of(env, term.monomial)->operands;
    if (!dx_divide_clamp(env, operands[0], operands[1], kind, parts))
        return false;
    for (int i = 0; i < 2; i++)
        parts[i] = dx_add(env, parts[i], dx_constant_term(env, e));
    return true;
}

static void insert_flattened(dx_env *env, dx_operands *list, dx_expr_kind kind, dx_expr e)
{
    dx_expr parts[2];
    if (split_clamped_quotient(env, kind, e, parts)) {
        insert_flattened(env, list, kind, parts[0]);
        insert_flattened(env, list, kind, parts[1]);
        return;
    }
    dx_term nested = nested_extremum(env, kind, e);
    if (!nested.monomial) {
        insert(env, list, kind, e);
        return;
    }
    dx_expr rest = dx_combine(env, DX_ONE, e, dx_int_neg(env, nested.coefficient), nested.monomial);
    const dx_node *node = dx_node_of(env, nested.monomial);
    for (int i = 0; i < node->count && !list->failed; i++) {
        dx_expr part = dx_combine(env, DX_ONE, rest, nested.coefficient, node->operands[i]);
        insert_flattened(env, list, kind, dx_choose_twins(env, part));
    }
}

/* As much of each term as every operand has. */
static dx_expr shared_terms(dx_env *env, const dx_operands *list)
{
    dx_mark mark = dx_sum_begin(env);
    for (int i = 0, count = dx_term_count(env, list->at[0]); i < count; i++) {
        dx_term term = dx_term_at(env, list->at[0], i);
        int sign = dx_int_sign(env, term.coefficient);
        for (int j = 1; j < list->count && term.coefficient != DX_ZERO; j++) {
            dx_expr other = dx_coefficient_of(env, list->at[j], term.monomial);
            if (dx_int_sign(env, other) != sign)
                term.coefficient = DX_ZERO;
            else if (dx_int_compare(env, other, term.coefficient) == -sign)
                term.coefficient = other;
        }
        dx_sum_push(env, term.coefficient, term.monomial);
    }
    return dx_sum_end_verbatim(env, mark);
}

/* The variable operand that sets the sign and the constant. The choice must not change when all
 * operands are shifted or scaled, so it looks at monomials only. */
static dx_expr pivot_of(const dx_env *env, const dx_operands *list, bool *tied)
{
    dx_expr pivot = DX_NO_EXPR, first = DX_NO_EXPR;
    for (int i = 0; i < list->count; i++) {
        if (!dx_term_count(env, list->at[i]))
            continue;
        dx_expr monomial = dx_term_at(env, list->at[i], 0).monomial;
        if (monomial == first) {
            *tied = true;
        } else if (!pivot || dx_precedes(env, monomial, first)) {
            pivot = list->at[i];
            first = monomial;
            *tied = false;
        }
    }
    return pivot;
}

static void shift_all(dx_env *env, dx_operands *list, dx_expr offset)
{
    for (int i = 0; i < list->count && offset != DX_ZERO; i++) {
        list->at[i] = dx_sub(env, list->at[i], offset);
        list->failed |= !list->at[i];
    }
}

/* What all operands can be divided by; negative if that turns all their leading signs to plus. */
static dx_expr shared_scale(dx_env *env, const dx_operands *list)
{
    dx_expr scale = DX_ZERO;
    int sign = -1;
    for (int i = 0; i < list->count; i++) {
        dx_expr e = list->at[i];
        scale = dx_integer_factor(env, e, scale);
        if (dx_term_count(env, e) && dx_leading_sign(env, e) > 0)
            sign = 1;
    }
    return dx_int_mul(env, scale, DX_SMALL(sign));
}

dx_expr dx_extremum(dx_env *env, dx_expr_kind kind, const dx_expr *operands, int count)
{
    dx_operands list = {0};
    for (int i = 0; i < count; i++)
        insert_flattened(env, &list, kind, operands[i]);
    if (list.failed || list.count == 1)
        return list.failed ? DX_NO_EXPR : list.at[0];

    dx_expr offset = shared_terms(env, &list);
    shift_all(env, &list, offset);
    bool tied = false;
    dx_expr pivot = pivot_of(env, &list, &tied);
    if (pivot && !tied) {
        offset = dx_add(env, offset, dx_constant_term(env, pivot));
        shift_all(env, &list, dx_constant_term(env, pivot));
    }
    dx_expr scale = shared_scale(env, &list);
    for (int i = 0; i < list.count; i++)
        list.at[i] = dx_divide_coefficients(env, list.at[i], scale);

    dx_expr atom = dx_operands_intern(
        env, &list, dx_int_sign(env, scale) < 0 ? opposite(kind) : kind, DX_NO_EXPR);
    return dx_choose_twins(env, dx_combine(env, scale, atom, DX_ONE, offset));
}

/* For x >= 0, x + k*min(x, 1) is 0 just when x is. Appending an axis's last element gives it. */
static dx_expr flag_within(dx_env *env, dx_expr e)
{
    dx_term flag =
        dx_kind(env, e) == DX_EXPR_SUM ? nested_extremum(env, DX_EXPR_MIN, e) : (dx_term){0};
    if (!flag.monomial || dx_kind(env, flag.monomial) != DX_EXPR_MIN)
        return DX_NO_EXPR;
    dx_expr x = dx_combine(env, DX_ONE, e, dx_neg(env, flag.coefficient), flag.monomial);
    return x && dx_at_least(env, x, 0) && dx_min(env, x, DX_ONE) == flag.monomial ? flag.monomial
                                                                                  : DX_NO_EXPR;
}

static dx_expr of_two(dx_env *env, dx_expr_kind kind, dx_expr a, dx_expr b)
{
    if (dx_is_small(a & b))
        return (dx_small_value(a) < dx_small_value(b)) == (kind == DX_EXPR_MIN) ? a : b;
    if (!a || !b)
        return DX_NO_EXPR;
    if (decides_over(env, kind, a, b))
        return a;
    if (decides_over(env, kind, b, a))
        return b;
    dx_expr operands[] = {a, b}, flag = kind == DX_EXPR_MIN && (a == DX_ONE || b == DX_ONE)
                                            ? flag_within(env, a == DX_ONE ? b : a)
                                            : DX_NO_EXPR;
    return flag ? flag : dx_extremum(env, kind, operands, 2);
}

dx_expr dx_min(dx_env *env, dx_expr a, dx_expr b)
{
    return of_two(env, DX_EXPR_MIN, a, b);
}

dx_expr dx_max(dx_env *env, dx_expr a, dx_expr b)
{
    return of_two(env, DX_EXPR_MAX, a, b);
}
