/* Rebuilding an expression under an environment's facts. */
#include "dimexpr/env.h"

enum {
    MAX_RECURSION = 2 * DX_MAX_DEPTH /* Replacements nest too, so depth alone is no bound. */
};

static dx_expr rebuild_sum(dx_env *env, dx_expr sum, dx_map_fn *map, void *user)
{
    dx_mark mark = dx_sum_begin(env);
    dx_sum_push(env, dx_constant_term(env, sum), DX_ONE);
    for (int i = 0, count = dx_term_count(env, sum); i < count; i++) {
        dx_term term = dx_term_at(env, sum, i);
        dx_sum_add(env, term.coefficient, map(env, term.monomial, user));
    }
    return dx_sum_end(env, mark);
}

static dx_expr fold(dx_env *env, dx_expr (*op)(dx_env *, dx_expr, dx_expr), const dx_expr *operands,
                    int count)
{
    dx_expr result = operands[0];
    for (int i = 1; i < count; i++)
        result = op(env, result, operands[i]);
    return result;
}

dx_expr dx_rebuild(dx_env *env, dx_expr e, dx_map_fn *map, void *user)
{
    if (!dx_has_operands(env, e))
        return e;
    const dx_node *node = dx_node_of(env, e);
    if (node->kind == DX_EXPR_SUM)
        return rebuild_sum(env, e, map, user);

    dx_expr operands[DX_MAX_OPERANDS] = {0};
    for (int i = 0; i < node->count; i++)
        operands[i] = map(env, node->operands[i], user);
    switch (node->kind) {
    case DX_EXPR_PRODUCT:
        return fold(env, dx_mul, operands, node->count);
    case DX_EXPR_FLOOR_DIV:
        return dx_floor_div(env, operands[0], operands[1]);
    case DX_EXPR_MIN:
    case DX_EXPR_MAX:
        return dx_extremum(env, node->kind, operands, node->count);
    case DX_EXPR_BROADCAST:
        return fold(env, dx_broadcast, operands, node->count);
    case DX_EXPR_SELECT:
        return dx_select(env, operands[0], operands[1], operands[2]);
    case DX_EXPR_IS_ZERO:
        return dx_is_zero(env, operands[0]);
    case DX_EXPR_IS_NONNEGATIVE:
        return dx_is_nonnegative(env, operands[0]);
    case DX_EXPR_NOT:
        return dx_not(env, operands[0]);
    default:
        return dx_junction(env, node->kind, operands, node->count);
    }
}

/* With n % c == r known, c*(n // c) is n - r. DX_NO_EXPR if the term has no such part. */
static dx_expr undo_division(dx_env *env, dx_term term, bool frozen)
{
    for (int i = 0, degree = dx_factor_count(env, term.monomial); i < degree; i++) {
        dx_expr atom = dx_factor_at(env, term.monomial, i);
        dx_knowledge known = *dx_known(env, atom);
        if (!known.remainder || known.frozen != frozen)
            continue;
        const dx_expr *parts = dx_node_of(env, atom)->operands;
        if (dx_int_mod(env, term.coefficient, parts[1]) != DX_ZERO)
            continue;
        dx_expr others = dx_mul(env, dx_int_div(env, term.coefficient, parts[1]),
                                dx_monomial_div(env, term.monomial, atom));
        return dx_mul(env, others, dx_sub(env, parts[0], known.remainder));
    }
    return DX_NO_EXPR;
}

static dx_expr undo_divisions(dx_env *env, dx_expr sum)
{
    dx_mark mark = dx_sum_begin(env);
    dx_sum_push(env, dx_constant_term(env, sum), DX_ONE);
    for (int i = 0, count = dx_term_count(env, sum); i < count; i++) {
        dx_term term = dx_term_at(env, sum, i);
        dx_expr undone = undo_division(env, term, false);
        dx_sum_add(env, undone ? DX_ONE : term.coefficient, undone ? undone : term.monomial);
    }
    return dx_sum_end(env, mark);
}

static dx_expr simplify_operand(dx_env *env, dx_expr e, void *unused)
{
    (void)unused;
    return dx_simplify(env, e);
}

dx_expr dx_simplify_operands(dx_env *env, dx_expr e)
{
    dx_expr result = dx_rebuild(env, e, simplify_operand, NULL);
    if (dx_kind(env, result) == DX_EXPR_SUM && dx_symbol_mask(env, result) & env->exact_symbols)
        result = undo_divisions(env, result);
    return result;
}

/* Symbols that equal each other can form a long chain, which this shortens as it goes. */
static dx_expr replacement_of(dx_env *env, dx_expr e)
{
    dx_expr last = dx_known(env, e)->replacement;
    while (dx_kind(env, last) == DX_EXPR_SYMBOL && dx_known(env, last)->replacement)
        last = dx_known(env, last)->replacement;
    while (dx_known(env, e)->replacement != last) {
        dx_expr next = dx_known(env, e)->replacement;
        dx_learn(env, e)->replacement = last;
        e = next;
    }
    return last;
}

/* Where n // 4 has a replacement, (n + 4*k) // 32 is (that + k) // 8. Otherwise `e` itself. */
static dx_expr through_finer_quotient(dx_env *env, dx_expr e)
{
    enum {
        MAX_FACTS_TRIED = 16 /* The latest ones. */
    };
    const dx_expr *own = dx_node_of(env, e)->operands;
    if (!dx_is_small(own[1]) || dx_term_count(env, own[0]) != 1)
        return e;
    uint32_t next = dx_known(env, dx_term_at(env, own[0], 0).monomial)->watch;
    for (int i = 0; next && i < MAX_FACTS_TRIED; i++) {
        dx_expr finer = env->watches.items[next].fact;
        next = env->watches.items[next].previous;
        if (dx_kind(env, finer) != DX_EXPR_FLOOR_DIV)
            continue;
        const dx_expr *other = dx_node_of(env, finer)->operands;
        dx_expr steps = dx_divide_exactly(env, own[1], other[1]),
                shift = dx_divide_exactly(env, dx_sub(env, own[0], other[0]), other[1]);
        if (!dx_is_small(steps & shift))
            continue;
        dx_expr result = dx_floor_div(env, dx_add(env, dx_simplify(env, finer), shift), steps);
        if (result && result != e)
            return result;
    }
    return e;
}

static dx_expr one_step(dx_env *env, dx_expr e)
{
    if (dx_known(env, e)->replacement)
        return replacement_of(env, e);
    dx_expr result = dx_known(env, e)->frozen ? e : dx_simplify_operands(env, e);
    if (result == e && dx_open_kind(env, e) == DX_EXPR_FLOOR_DIV)
        result = through_finer_quotient(env, e);
    if (result != e || dx_is_condition(env, e))
        return result ? result : e;
    dx_interval interval = dx_interval_of(env, e);
    return interval.lo == interval.hi ? dx_int(env, interval.lo) : e;
}

static void remember(dx_env *env, dx_expr e, dx_expr simplified)
{
    dx_slot *slot = dx_edit_slot(env, e);
    slot->simplified = simplified;
    slot->simplified_stamp = env->clock;
}

dx_expr dx_simplify(dx_env *env, dx_expr e)
{
    uint64_t symbols = dx_symbol_mask(env, e);
    if (!symbols || env->depth == MAX_RECURSION)
        return e;
    const dx_slot *slot = dx_slot_of(env, e);
    if (dx_is_current(env, symbols | dx_symbol_mask(env, slot->simplified), slot->simplified_stamp))
        return slot->simplified;

    remember(env, e, e); /* Ends any cycle of replacements. */
    env->depth++;
    dx_expr result = one_step(env, e);
    if (result != e)
        result = dx_simplify(env, result);
    env->depth--;
    remember(env, e, result);
    return result;
}

static dx_expr present(dx_env *root, dx_expr e, void *facts);

static dx_expr present_term(dx_env *root, dx_term term, dx_env *env)
{
    dx_expr undone = undo_division(env, term, true);
    if (undone)
        return present(root, undone, env);
    dx_knowledge known = *dx_known(env, term.monomial);
    if (!known.frozen)
        return dx_mul(root, term.coefficient, dx_rebuild(root, term.monomial, present, env));

    /* 8*(h // 16) is h // 2. */
    const dx_expr *parts = dx_node_of(env, term.monomial)->operands;
    dx_expr shared = dx_int_gcd(root, term.coefficient, parts[1]);
    dx_expr multiple = present(root, dx_sub(root, parts[0], known.remainder), env);
    return dx_mul(root, dx_int_div(root, term.coefficient, shared),
                  dx_floor_div(root, multiple, dx_int_div(root, parts[1], shared)));
}

static dx_expr present(dx_env *root, dx_expr e, void *facts)
{
    dx_env *env = facts;
    if (!(dx_symbol_mask(env, e) & env->exact_symbols))
        return e;
    if (dx_is_condition(env, e))
        return dx_rebuild(root, e, present, env);
    dx_mark mark = dx_sum_begin(root);
    dx_sum_push(root, dx_constant_term(root, e), DX_ONE);
    for (int i = 0, count = dx_term_count(root, e); i < count; i++)
        dx_sum_add(root, DX_ONE, present_term(root, dx_term_at(root, e, i), env));
    return dx_sum_end(root, mark);
}

static dx_expr presentation(dx_env *env, dx_expr e, dx_expr unused)
{
    (void)unused;
    dx_expr presented = present(env->head.store->root, e, env);
    return presented ? presented : e;
}

dx_expr dx_present(dx_env *env, dx_expr e)
{
    return dx_symbol_mask(env, e) & env->exact_symbols
               ? dx_recall(env, DX_PRESENTATION_OF, e, DX_NO_EXPR, presentation)
               : e;
}

bool dx_presents_as_is(const dx_env *env)
{
    return !env->exact_symbols;
}
