/* One spelling for sums that can be written with either of two atoms.
 *
 * Some atoms come in pairs with a simpler total: h // 2 + (h + 1) // 2 is h, and min(a, b) +
 * max(a, b) is a + b. Keeping only one of each pair would make products of sizes expand badly, so
 * both exist, and a sum chooses: it goes over to the senior twins, which is unique, and then takes
 * a junior wherever that saves a term. */
#include "dimexpr/env.h"

static bool may_have_twin(const dx_env *env, dx_expr monomial)
{
    const dx_node *node = dx_node_of(env, monomial);
    if (node->kind == DX_EXPR_FLOOR_DIV)
        return node->operands[1] != DX_ZERO && dx_is_integer(env, node->operands[1]);
    return (node->kind == DX_EXPR_MIN || node->kind == DX_EXPR_MAX) && node->count == 2;
}

static bool has_term_of_kinds(const dx_env *env, dx_expr e, dx_expr_kind first, dx_expr_kind last)
{
    for (int i = 0, count = dx_term_count(env, e); i < count; i++) {
        dx_expr_kind kind = dx_kind(env, dx_term_at(env, e, i).monomial);
        if (kind >= first && kind <= last)
            return true;
    }
    return false;
}

/* n // c + (c*t + c - 1 - n) // c == t, where t has each monomial of n once. */
static void find_quotient_twin(dx_env *env, dx_node *node)
{
    dx_expr numerator = node->operands[0], divisor = node->operands[1];
    int count = dx_term_count(env, numerator);
    if (count > 1 && has_term_of_kinds(env, numerator, DX_EXPR_FLOOR_DIV, DX_EXPR_MAX))
        return; /* The twin's numerator might not be canonical. */
    dx_mark mark = dx_sum_begin(env);
    for (int i = 0; i < count; i++)
        dx_sum_push(env, DX_ONE, dx_term_at(env, numerator, i).monomial);
    node->twin_total = dx_sum_end_verbatim(env, mark);

    dx_sum_add(env, divisor, node->twin_total);
    dx_sum_push(env, dx_int_add(env, divisor, DX_MINUS_ONE), DX_ONE);
    dx_sum_add(env, DX_MINUS_ONE, numerator);
    dx_expr operands[] = {dx_sum_end_verbatim(env, mark), divisor};
    node->twin = dx_intern(env, DX_EXPR_FLOOR_DIV, operands, 2);
}

static void find_extremum_twin(dx_env *env, dx_node *node)
{
    for (int i = 0; i < 2; i++)
        if (has_term_of_kinds(env, node->operands[i], DX_EXPR_MIN, DX_EXPR_MAX))
            return; /* The twin would need flattening. */
    node->twin_total = dx_combine(env, DX_ONE, node->operands[0], DX_ONE, node->operands[1]);
    if (node->twin_total)
        node->twin = dx_intern(env, node->kind == DX_EXPR_MIN ? DX_EXPR_MAX : DX_EXPR_MIN,
                               node->operands, 2);
}

static dx_expr twin_of(dx_env *env, dx_expr monomial)
{
    dx_node *node = dx_node_of(env, monomial);
    if (!node->twin_sought && may_have_twin(env, monomial))
        (node->kind == DX_EXPR_FLOOR_DIV ? find_quotient_twin : find_extremum_twin)(env, node);
    node->twin_sought = true;
    return node->twin;
}

/* The senior is min, or the quotient with the smaller coefficients and then the smaller constant.
 */
static bool is_junior(dx_env *env, dx_expr atom)
{
    const dx_node *node = dx_node_of(env, atom);
    if (node->kind != DX_EXPR_FLOOR_DIV)
        return node->kind == DX_EXPR_MAX;
    dx_expr own = node->operands[0], other = dx_node_of(env, node->twin)->operands[0];
    return dx_leading_sign(env, dx_combine(env, DX_ONE, own, DX_MINUS_ONE, other)) > 0;
}

static dx_expr exchange(dx_env *env, dx_expr sum, dx_term term)
{
    const dx_node *node = dx_node_of(env, term.monomial);
    dx_expr opposite = dx_int_neg(env, term.coefficient);
    dx_mark mark = dx_sum_begin(env);
    dx_sum_add(env, DX_ONE, sum);
    dx_sum_push(env, opposite, term.monomial);
    dx_sum_push(env, opposite, node->twin);
    dx_sum_add(env, term.coefficient, node->twin_total);
    return dx_sum_end_verbatim(env, mark);
}

/* A total's atoms are shallower than the twins, so this ends. */
static dx_expr to_seniors(dx_env *env, dx_expr sum)
{
    for (int i = 0; i < dx_term_count(env, sum); i++) {
        dx_term term = dx_term_at(env, sum, i);
        if (twin_of(env, term.monomial) && is_junior(env, term.monomial)) {
            sum = exchange(env, sum, term);
            i = -1;
        }
    }
    return sum;
}

static dx_expr to_fewest_terms(dx_env *env, dx_expr sum)
{
    for (int i = 0; i < dx_term_count(env, sum); i++) {
        dx_term term = dx_term_at(env, sum, i);
        dx_expr other = twin_of(env, term.monomial) ? exchange(env, sum, term) : DX_NO_EXPR;
        if (other && dx_term_count(env, other) < dx_term_count(env, sum)) {
            sum = other;
            i = -1;
        }
    }
    return sum;
}

static dx_expr quotient_of(dx_env *env, dx_expr x, int32_t offset, int32_t divisor)
{
    dx_expr operands[] = {dx_combine(env, DX_ONE, x, DX_ONE, DX_SMALL(offset)), DX_SMALL(divisor)};
    return dx_intern(env, DX_EXPR_FLOOR_DIV, operands, 2);
}

/* A quotient has two halves: n // c == n // (2*c) + (n + c) // (2*c). Writes a term that is one of
 * them as the whole less the other. */
static dx_expr exchange_half(dx_env *env, dx_expr sum, dx_term term)
{
    const dx_node *node = dx_node_of(env, term.monomial);
    if (node->kind != DX_EXPR_FLOOR_DIV || !dx_is_small(node->operands[1]) ||
        dx_term_count(env, node->operands[0]) != 1)
        return DX_NO_EXPR;
    dx_term x = dx_term_at(env, node->operands[0], 0);
    int32_t divisor = dx_small_value(node->operands[1]), half = divisor / 2;
    int32_t offset = dx_small_value(dx_constant_term(env, node->operands[0]));
    if (divisor < 4 || divisor % 2 || x.coefficient != DX_ONE)
        return DX_NO_EXPR;
    dx_expr whole = quotient_of(env, x.monomial, offset % half, half);
    dx_expr other = quotient_of(env, x.monomial, (offset + half) % divisor, divisor);
    return dx_combine(env, DX_ONE, sum, term.coefficient,
                      dx_combine(env, DX_ONE, whole, DX_MINUS_ONE,
                                 dx_combine(env, DX_ONE, other, DX_ONE, term.monomial)));
}

static bool has_two_quotients(const dx_env *env, dx_expr sum)
{
    int quotients = 0;
    for (int i = 0, count = dx_term_count(env, sum); i < count; i++)
        quotients += dx_kind(env, dx_term_at(env, sum, i).monomial) == DX_EXPR_FLOOR_DIV;
    return quotients >= 2;
}

static dx_expr without_halves(dx_env *env, dx_expr sum)
{
    for (int i = 0; has_two_quotients(env, sum) && i < dx_term_count(env, sum); i++) {
        dx_expr other = exchange_half(env, sum, dx_term_at(env, sum, i));
        if (other && dx_term_count(env, other) < dx_term_count(env, sum)) {
            sum = other;
            i = -1;
        }
    }
    return sum;
}

static dx_expr best_spelling(dx_env *env, dx_expr sum, dx_expr unused)
{
    (void)unused;
    return to_fewest_terms(env, to_seniors(env, without_halves(env, sum)));
}

dx_expr dx_choose_twins(dx_env *env, dx_expr sum)
{
    enum {
        MAX_TERMS = 32
    }; /* The search is cubic at worst. */
    int count = dx_term_count(env, sum);
    if (count < 2 || count > MAX_TERMS ||
        !has_term_of_kinds(env, sum, DX_EXPR_FLOOR_DIV, DX_EXPR_MAX))
        return sum;
    dx_expr chosen = dx_recall(env, DX_TWINS_OF, sum, DX_NO_EXPR, best_spelling);
    return chosen ? chosen : sum;
}
