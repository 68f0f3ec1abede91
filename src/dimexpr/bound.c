/* The prover: lower bounds that see the relations which interval arithmetic misses.
 *
 * It writes e as atom * cofactor + rest for the deepest atom. Where the cofactor has a sign, the
 * atom can be replaced by anything that bounds it from the right side: by its definition
 * (c*(n // c) <= n, min(a, b) <= a), by a fact that mentions it, or by its interval. Each
 * replacement only lowers e, so running out of fuel costs sharpness and nothing else. */
#include "dimexpr/env.h"

enum {
    MAX_STEPS = 160,
    MAX_WORK = 1 << 14,
    MAX_LEVELS = 16,
    MAX_FACTS_TRIED = 6, /* The latest ones, for each atom. */
    MAX_TERMS = 64
};

typedef struct search {
    dx_env *env;
    int steps, level;
    uint64_t work_limit;
    dx_expr premise; /* Not negative in the branch of a select that is being searched. */
} search;

/* e == atom * cofactor + rest. A side of 1 asks for lower bounds of the atom, -1 for upper ones. */
typedef struct split {
    dx_expr atom, cofactor, rest;
    int side;
} split;

static int64_t lower(search *s, dx_expr e, int64_t goal);

/* A lower bound of e, given scale * e >= scaled for a positive integer scale. */
static int64_t lower_scaled(search *s, dx_expr scaled, dx_expr scale, int64_t goal)
{
    if (scale != DX_ONE)
        scaled =
            dx_combine(s->env, DX_ONE, scaled, DX_ONE, dx_int_add(s->env, scale, DX_MINUS_ONE));
    if (!scaled || !dx_is_small(scale))
        return -DX_INFINITY;
    int64_t divisor = dx_small_value(scale), scaled_goal;
    if (__builtin_mul_overflow(goal, divisor, &scaled_goal))
        scaled_goal = goal > 0 ? DX_INFINITY : -DX_INFINITY;
    int64_t bound = lower(s, scaled, scaled_goal);
    return bound == -DX_INFINITY ? bound : dx_floor_quotient(bound, divisor);
}

/* With scale * atom replaced by `value`. */
static int64_t lower_replacing(search *s, const split *at, dx_expr scale, dx_expr value,
                               int64_t goal)
{
    if (dx_term_count(s->env, value) * dx_term_count(s->env, at->cofactor) > MAX_TERMS)
        return -DX_INFINITY;
    dx_mark mark = dx_sum_begin(s->env);
    dx_sum_add_product(s->env, DX_ONE, value, at->cofactor);
    dx_sum_add(s->env, scale, at->rest);
    return lower_scaled(s, dx_sum_end_verbatim(s->env, mark), scale, goal);
}

/* h - 4*(h // 2) is at most 1 - 2*(h // 2): where the quotient outweighs its own numerator, it is
 * tighter to replace the numerator. */
static int64_t through_numerator(search *s, const split *at, const dx_node *node, int64_t goal)
{
    dx_env *env = s->env;
    dx_expr numerator = node->operands[0], divisor = node->operands[1];
    if (!dx_is_small(at->cofactor) || !dx_is_small(divisor) || dx_term_count(env, numerator) != 1)
        return -DX_INFINITY;
    dx_term x = dx_term_at(env, numerator, 0);
    dx_expr weight = dx_coefficient_of(env, at->rest, x.monomial);
    if (x.coefficient != DX_ONE || !dx_is_small(weight) || dx_int_sign(env, weight) != -at->side)
        return -DX_INFINITY;
    dx_expr net = dx_int_add(env, at->cofactor, dx_int_mul(env, weight, divisor));
    if (dx_int_sign(env, net) != at->side)
        return -DX_INFINITY;
    dx_expr remainder = at->side > 0 ? dx_int_add(env, divisor, DX_MINUS_ONE) : DX_ZERO;
    dx_expr rest = dx_combine(env, DX_ONE, at->rest, weight, dx_sub(env, remainder, numerator));
    return lower(s, dx_combine(env, net, at->atom, DX_ONE, rest), goal);
}

static int64_t through_quotient(search *s, const split *at, const dx_node *node, int64_t goal)
{
    dx_env *env = s->env;
    dx_expr numerator = node->operands[0], divisor = node->operands[1];
    if (!at->side || lower(s, divisor, 1) < 1)
        return -DX_INFINITY;

    /* n - d + 1 <= d * (n // d) <= n */
    dx_expr limit = numerator;
    if (at->side > 0)
        limit = dx_combine(env, DX_ONE, dx_add(env, numerator, DX_ONE), DX_MINUS_ONE, divisor);
    if (dx_is_integer(env, divisor)) {
        int64_t bound = lower_replacing(s, at, divisor, limit, goal);
        return bound >= goal ? bound : dx_greater(bound, through_numerator(s, at, node, goal));
    }
    split whole = {at->atom, dx_divide_exactly(env, at->cofactor, divisor), at->rest, at->side};
    if (whole.cofactor)
        return lower_replacing(s, &whole, DX_ONE, limit, goal);
    if (at->side < 0 && lower(s, numerator, 0) >= 0)
        return lower_replacing(s, at, DX_ONE, numerator, goal);
    return -DX_INFINITY;
}

static bool all_positive(dx_env *env, const dx_node *node)
{
    for (int i = 0; i < node->count; i++)
        if (dx_interval_of(env, node->operands[i]).lo < 1)
            return false;
    return true;
}

/* What is not negative where a select takes this operand, or DX_NO_EXPR. */
static dx_expr premise_of(dx_env *env, const dx_node *select, int operand)
{
    const dx_node *condition = dx_node_of(env, select->operands[0]);
    if (condition->kind != DX_EXPR_IS_NONNEGATIVE)
        return DX_NO_EXPR;
    return operand == 1 ? condition->operands[0]
                        : dx_sub(env, DX_MINUS_ONE, condition->operands[0]);
}

/* The atom equals one of its operands, so the worst of them bounds e. If each of them is on the
 * right side of the atom, the best does. */
static int64_t through_choice(search *s, const split *at, const dx_node *node, int64_t goal)
{
    bool is_max = node->kind == DX_EXPR_MAX ||
                  (node->kind == DX_EXPR_BROADCAST && all_positive(s->env, node));
    bool any = at->side > 0 ? is_max : at->side < 0 && node->kind == DX_EXPR_MIN;
    int64_t bound = any ? -DX_INFINITY : DX_INFINITY;
    for (int i = node->kind == DX_EXPR_SELECT; i < node->count; i++) {
        dx_expr outer = s->premise;
        if (node->kind == DX_EXPR_SELECT)
            s->premise = premise_of(s->env, node, i);
        int64_t next = lower_replacing(s, at, DX_ONE, node->operands[i], goal);
        s->premise = outer;
        bound = any ? dx_greater(bound, next) : dx_lesser(bound, next);
        if (any ? bound >= goal : bound == -DX_INFINITY)
            break;
    }
    return bound;
}

/* Subtracts the multiple of a fact f >= 0 (or f == 0) that cancels a term which has the atom. */
static int64_t cancelling(search *s, dx_expr e, dx_expr atom, dx_expr_kind kind, dx_expr f,
                          int64_t goal)
{
    dx_env *env = s->env;
    for (int i = 0, count = dx_term_count(env, f); i < count; i++) {
        dx_term term = dx_term_at(env, f, i);
        dx_expr own = dx_coefficient_of(env, e, term.monomial);
        int sign = dx_int_sign(env, term.coefficient);
        if (own == DX_ZERO || !dx_monomial_div(env, term.monomial, atom) ||
            (kind == DX_EXPR_IS_NONNEGATIVE && sign != dx_int_sign(env, own)))
            continue;
        dx_expr scale = dx_int_mul(env, term.coefficient, DX_SMALL(sign));
        dx_expr scaled = dx_combine(env, scale, e, dx_int_mul(env, own, DX_SMALL(-sign)), f);
        return lower_scaled(s, scaled, scale, goal);
    }
    return -DX_INFINITY;
}

static int64_t through_fact(search *s, dx_expr e, dx_expr atom, dx_expr fact, int64_t goal)
{
    const dx_node *node = dx_node_of(s->env, fact);
    if (node->kind != DX_EXPR_IS_NONNEGATIVE && node->kind != DX_EXPR_IS_ZERO)
        return -DX_INFINITY;
    return cancelling(s, e, atom, node->kind, node->operands[0], goal);
}

static int64_t through_premise(search *s, dx_expr e, int64_t goal)
{
    dx_expr premise = s->premise;
    s->premise = DX_NO_EXPR;
    int64_t bound = cancelling(s, e, DX_ONE, DX_EXPR_IS_NONNEGATIVE, premise, goal);
    s->premise = premise;
    return bound;
}

/* The deepest atom, or DX_NO_EXPR if interval arithmetic already tells all. */
static dx_expr atom_to_eliminate(const dx_env *env, dx_expr e)
{
    dx_expr chosen = DX_NO_EXPR;
    int best = 0, count = dx_term_count(env, e);
    for (int i = 0; i < count; i++) {
        dx_expr monomial = dx_term_at(env, e, i).monomial;
        int degree = dx_factor_count(env, monomial);
        for (int j = 0; j < degree; j++) {
            dx_expr atom = dx_factor_at(env, monomial, j);
            const dx_knowledge *known = dx_known(env, atom);
            int priority = 4 * (known->frozen ? 0 : dx_node_of(env, atom)->depth) +
                           2 * (known->watch != 0) + (degree > 1 && count > 1);
            if (priority > best) {
                best = priority;
                chosen = atom;
            }
        }
    }
    return chosen;
}

static int side_of(search *s, dx_expr cofactor)
{
    if (dx_interval_of(s->env, cofactor).hi <= 0)
        return -1;
    if (lower(s, cofactor, 0) >= 0)
        return 1;
    return lower(s, dx_neg(s->env, cofactor), 0) >= 0 ? -1 : 0;
}

static int64_t eliminate(search *s, dx_expr e, dx_expr atom, int64_t goal)
{
    dx_env *env = s->env;
    dx_division parts = dx_divide_by_monomial(env, e, atom);
    split at = {atom, parts.quotient, parts.rest, side_of(s, parts.quotient)};
    const dx_node *node = dx_node_of(env, atom);
    int64_t bound = -DX_INFINITY;

    dx_expr_kind kind = dx_open_kind(env, atom);
    if (kind == DX_EXPR_FLOOR_DIV)
        bound = through_quotient(s, &at, node, goal);
    else if (kind > DX_EXPR_FLOOR_DIV)
        bound = through_choice(s, &at, node, goal);

    dx_interval interval = dx_interval_of(env, atom);
    int64_t limit = at.side > 0 ? interval.lo : interval.hi;
    if (bound < goal && at.side && limit != -at.side * DX_INFINITY)
        bound = dx_greater(bound, lower_replacing(s, &at, DX_ONE, dx_int(env, limit), goal));

    uint32_t watch = dx_known(env, atom)->watch;
    for (int tried = 0; watch && tried < MAX_FACTS_TRIED && bound < goal; tried++) {
        bound = dx_greater(bound, through_fact(s, e, atom, env->watches.items[watch].fact, goal));
        watch = env->watches.items[watch].previous;
    }
    return bound;
}

static int64_t lower(search *s, dx_expr e, int64_t goal)
{
    dx_interval interval = dx_interval_of(s->env, e);
    bool hopeless = interval.hi < goal && goal <= DX_LARGEST_BOUND && s->level > 0;
    if (interval.lo >= goal || interval.lo == interval.hi || hopeless || s->steps == MAX_STEPS ||
        s->level == MAX_LEVELS || dx_store_of(s->env)->work > s->work_limit ||
        dx_term_count(s->env, e) > MAX_TERMS)
        return interval.lo;
    dx_expr atom = atom_to_eliminate(s->env, e);
    if (!atom && !s->premise)
        return interval.lo;
    s->steps++;
    s->level++;
    int64_t bound = atom ? eliminate(s, e, atom, goal) : -DX_INFINITY;
    if (bound < goal && s->premise)
        bound = dx_greater(bound, through_premise(s, e, goal));
    s->level--;
    return dx_greater(interval.lo, dx_interval_between(bound, DX_INFINITY).lo);
}

/* The search stops once it reaches `goal`. */
static int64_t lower_bound(dx_env *env, dx_expr e, int64_t goal)
{
    int64_t bound = dx_interval_of(env, e).lo;
    if (bound >= goal || !dx_symbol_mask(env, e))
        return bound;
    const dx_slot *cached = dx_slot_of(env, e);
    if (cached->bound_goal == goal &&
        dx_is_current(env, dx_symbol_mask(env, e), cached->bound_stamp))
        return cached->bound;

    search s = {.env = env, .work_limit = dx_store_of(env)->work + MAX_WORK};
    bound = lower(&s, e, goal);
    dx_slot *slot = dx_edit_slot(env, e);
    slot->bound = bound;
    slot->bound_goal = goal;
    slot->bound_stamp = env->clock;
    return bound;
}

bool dx_at_least(dx_env *env, dx_expr e, int64_t bound)
{
    dx_interval interval = dx_interval_of(env, e);
    if (interval.lo >= bound || interval.hi < bound || !atom_to_eliminate(env, e))
        return interval.lo >= bound;
    return !dx_is_seen_less(env, e, dx_int(env, bound)) && lower_bound(env, e, bound) >= bound;
}

bool dx_at_most(dx_env *env, dx_expr e, int64_t bound)
{
    dx_interval interval = dx_interval_of(env, e);
    if (interval.hi != DX_INFINITY && interval.hi <= bound)
        return true;
    if (interval.lo > bound || !atom_to_eliminate(env, e) ||
        dx_is_seen_less(env, dx_int(env, bound), e))
        return false;
    return lower_bound(env, dx_neg(env, e), -bound) >= -bound;
}

bool dx_proves_le(dx_env *env, dx_expr a, dx_expr b)
{
    dx_interval x = dx_interval_of(env, a), y = dx_interval_of(env, b);
    if (x.hi <= y.lo || x.lo > y.hi)
        return x.hi <= y.lo;
    return !dx_is_seen_less(env, b, a) && dx_at_least(env, dx_sub(env, b, a), 0);
}

dx_interval dx_tight_interval(dx_env *env, dx_expr e)
{
    dx_interval proved = {lower_bound(env, e, DX_INFINITY),
                          -lower_bound(env, dx_neg(env, e), DX_INFINITY)};
    return dx_intersect(proved, dx_interval_of(env, e));
}
