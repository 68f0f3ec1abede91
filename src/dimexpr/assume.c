/* Taking in a fact: as a bound, as a replacement, or as a condition known to be true. */
#include "dimexpr/env.h"

/* A new fact may sharpen earlier ones. These bound that work, so that a fact costs the same
 * however many came before it. */
enum {
    MAX_CASCADE = 6,
    MAX_DERIVATIONS = 24, /* One from another. They can go round in circles. */
    MAX_REVISITED = 12,
    MAX_REVISITS_PER_FACT = 256,
    MAX_WORK_PER_FACT = 1 << 17
};

typedef struct learner {
    dx_env *env;
    int cascade, revisits, depth;
    uint64_t work_limit;
    bool consistent;
    dx_expr fact; /* The one being watched. */
} learner;

static void learn(learner *l, dx_expr condition);

static void watch_atom(void *user, dx_expr atom)
{
    learner *l = user;
    dx_env *env = l->env;
    uint32_t latest = dx_known(env, atom)->watch;
    if (env->watches.items[latest].fact != l->fact &&
        dx_vec_push(env->head.ctx, env->watches, (dx_watch){l->fact, latest}))
        dx_learn(env, atom)->watch = env->watches.count - 1;
}

/* Lists a fact under its symbols, and a comparison also under its atoms, for the prover. */
static void watch(learner *l, dx_expr fact, dx_expr compared)
{
    l->fact = fact;
    dx_visit_symbols(l->env, fact, watch_atom, l);
    for (int i = 0, count = dx_term_count(l->env, compared); i < count; i++) {
        dx_expr monomial = dx_term_at(l->env, compared, i).monomial;
        for (int j = 0; j < dx_factor_count(l->env, monomial); j++)
            watch_atom(l, dx_factor_at(l->env, monomial, j));
    }
}

static void revisit(learner *l, dx_expr fact)
{
    dx_env *env = l->env;
    dx_touch(env, dx_symbol_mask(env, fact));
    dx_expr now = dx_simplify_operands(env, fact);
    if (!dx_is_condition(env, fact))
        now = now == fact ? DX_TRUE : dx_eq(env, now, dx_simplify(env, fact));
    if (now != fact)
        learn(l, now);
}

static bool has_energy(const learner *l)
{
    return l->revisits < MAX_REVISITS_PER_FACT && dx_store_of(l->env)->work < l->work_limit;
}

static void revisit_facts_on(void *user, dx_expr symbol)
{
    learner *l = user;
    uint32_t next = dx_known(l->env, symbol)->watch;
    for (int i = 0; next && i < MAX_REVISITED && has_energy(l); i++) {
        dx_watch link = l->env->watches.items[next];
        l->revisits++;
        revisit(l, link.fact);
        next = link.previous;
    }
}

static void propagate(learner *l, dx_expr changed)
{
    dx_touch(l->env, dx_symbol_mask(l->env, changed));
    if (l->cascade == MAX_CASCADE)
        return;
    l->cascade++;
    dx_visit_symbols(l->env, changed, revisit_facts_on, l);
    l->cascade--;
}

/* Records that e is at least 0, and at most 0 too if `exact`. Returns what that bounds. */
static dx_expr narrow(dx_env *env, dx_expr e, bool exact)
{
    dx_affine affine = dx_affine_of(env, e);
    bool rising = affine.scale == DX_ONE;
    dx_interval bounds =
        dx_interval_of(env, rising ? dx_int_neg(env, affine.offset) : affine.offset);
    if (!exact)
        bounds =
            rising ? (dx_interval){bounds.lo, DX_INFINITY} : (dx_interval){-DX_INFINITY, bounds.hi};
    if (rising || affine.scale == DX_MINUS_ONE) {
        dx_knowledge *known = dx_learn(env, affine.primitive);
        known->bounds = dx_intersect(known->bounds, bounds);
    }
    return affine.primitive;
}

/* a*b <= 256 and b >= 4 give a <= 64. */
static void bound_factors(learner *l, dx_expr product)
{
    dx_env *env = l->env;
    int64_t most = dx_interval_of(env, product).hi;
    for (int i = 0; most >= 0 && most != DX_INFINITY && i < dx_factor_count(env, product); i++) {
        dx_expr factor = dx_factor_at(env, product, i);
        int64_t others = dx_interval_of(env, dx_monomial_div(env, product, factor)).lo;
        if (others >= 1)
            learn(l, dx_le(env, factor, dx_int(env, most / others)));
    }
}

static void learn_comparison(learner *l, dx_expr condition)
{
    dx_env *env = l->env;
    const dx_node *node = dx_node_of(env, condition);
    dx_expr e = node->operands[0];
    dx_expr bounded = narrow(env, e, node->kind == DX_EXPR_IS_ZERO);
    if (dx_open_kind(env, bounded) != DX_EXPR_SYMBOL)
        watch(l, condition, e);
    dx_learn(env, condition)->replacement = DX_TRUE;
    propagate(l, bounded);
    if (dx_kind(env, bounded) == DX_EXPR_PRODUCT && has_energy(l))
        bound_factors(l, bounded);
}

static bool mentions(const dx_env *env, dx_expr e, dx_expr atom)
{
    if (e == atom)
        return true;
    if (!dx_has_operands(env, e) || dx_symbol_mask(env, atom) & ~dx_symbol_mask(env, e))
        return false;
    const dx_node *node = dx_node_of(env, e);
    for (int i = 0; i < node->count; i++)
        if (mentions(env, node->operands[i], atom))
            return true;
    return false;
}

/* If e == 0 says that n % c is a constant, records that and returns n // c. */
static dx_expr learn_remainder(dx_env *env, dx_expr e)
{
    for (int i = 0, count = dx_term_count(env, e); i < count; i++) {
        dx_term term = dx_term_at(env, e, i);
        if (dx_open_kind(env, term.monomial) != DX_EXPR_FLOOR_DIV)
            continue;
        const dx_expr *parts = dx_node_of(env, term.monomial)->operands;
        dx_expr sign = DX_SMALL(dx_int_sign(env, term.coefficient));
        if (dx_int_mul(env, sign, term.coefficient) != parts[1])
            continue;
        dx_expr modulo =
            dx_combine(env, DX_ONE, parts[0], dx_int_neg(env, parts[1]), term.monomial);
        dx_expr remainder = dx_combine(env, DX_ONE, modulo, sign, e);
        if (dx_is_integer(env, remainder)) {
            dx_learn(env, term.monomial)->remainder = remainder;
            env->exact_symbols |= dx_symbol_mask(env, term.monomial);
            return term.monomial;
        }
    }
    return DX_NO_EXPR;
}

/* How good it is to solve e == 0 for this term; 0 if that cannot be done. Symbols come first, and
 * among them one that is a sum of the others: total == past + seq is solved for total. */
static int fitness(dx_env *env, dx_expr e, dx_term term, dx_expr exact_quotient)
{
    if ((term.coefficient != DX_ONE && term.coefficient != DX_MINUS_ONE) ||
        dx_kind(env, term.monomial) == DX_EXPR_PRODUCT ||
        dx_birth(env, term.monomial) < dx_birth(env, e))
        return 0;
    bool stands_alone = true;
    for (int i = 0, count = dx_term_count(env, e); i < count; i++) {
        dx_term other = dx_term_at(env, e, i);
        if (other.monomial == term.monomial || other.monomial == exact_quotient)
            continue;
        if (mentions(env, other.monomial, term.monomial))
            return 0;
        stands_alone &= dx_int_sign(env, other.coefficient) != dx_int_sign(env, term.coefficient);
    }
    dx_expr_kind kind = dx_open_kind(env, term.monomial);
    return 1 + stands_alone + 2 * (kind == DX_EXPR_SYMBOL) + 4 * (kind == DX_EXPR_BROADCAST);
}

/* Of two equal symbols the one declared first stays; of other atoms, the smaller. */
static bool yields_to(const dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_size(env, a) != dx_size(env, b))
        return dx_size(env, a) > dx_size(env, b);
    return dx_kind(env, a) == DX_EXPR_SYMBOL ? a > b : dx_precedes(env, a, b);
}

static dx_term term_to_solve_for(dx_env *env, dx_expr e, dx_expr exact_quotient)
{
    enum {
        MAX_TERMS = 64
    }; /* The choice is quadratic. */
    dx_term best = {0};
    int best_fitness = 0, count = dx_term_count(env, e);
    for (int i = 0; i < count && count <= MAX_TERMS; i++) {
        dx_term term = dx_term_at(env, e, i);
        int own = fitness(env, e, term, exact_quotient);
        if (own > best_fitness ||
            (own && own == best_fitness && yields_to(env, term.monomial, best.monomial))) {
            best = term;
            best_fitness = own;
        }
    }
    return best;
}

/* h // 4 == 2*n and n >= 1 give h >= 8, which the replacement alone would hide. */
static dx_expr numerator_floor(dx_env *env, dx_expr atom, dx_expr value)
{
    int64_t least = dx_interval_of(env, value).lo;
    if (dx_open_kind(env, atom) != DX_EXPR_FLOOR_DIV || least <= dx_interval_of(env, atom).lo)
        return DX_TRUE;
    return dx_le(env, dx_int(env, least), atom);
}

static void learn_equality(learner *l, dx_expr condition)
{
    dx_env *env = l->env;
    dx_expr e = dx_node_of(env, condition)->operands[0];
    dx_expr exact_quotient = learn_remainder(env, e);
    dx_term term = term_to_solve_for(env, e, exact_quotient);
    dx_expr atom = term.monomial;
    dx_expr value = dx_combine(env, DX_ONE, atom, dx_int_neg(env, term.coefficient), e);
    if (!value) {
        learn_comparison(l, condition);
        return;
    }

    dx_interval bounds = dx_interval_of(env, atom);
    dx_expr floor = numerator_floor(env, atom, value);
    if (exact_quotient)
        dx_learn(env, exact_quotient)->frozen = true;
    dx_learn(env, atom)->replacement = value;
    if (dx_open_kind(env, atom) != DX_EXPR_SYMBOL)
        watch(l, atom, DX_ZERO);
    dx_touch(env, dx_symbol_mask(env, e));
    if (bounds.lo != -DX_INFINITY)
        learn(l, dx_le(env, dx_int(env, bounds.lo), value));
    if (bounds.hi != DX_INFINITY)
        learn(l, dx_le(env, value, dx_int(env, bounds.hi)));
    learn(l, floor);
    propagate(l, atom);
}

static void learn(learner *l, dx_expr condition)
{
    dx_env *env = l->env;
    /* The fact itself and its conjuncts are always learnt. */
    if (!l->consistent || l->depth == MAX_DERIVATIONS ||
        (l->depth > 1 && dx_work_done(env) >= l->work_limit))
        return;
    l->depth++;
    condition = dx_simplify(env, condition);
    const dx_node *node = dx_node_of(env, condition);
    switch (node->kind) {
    case DX_EXPR_BOOLEAN:
        l->consistent = condition == DX_TRUE;
        break;
    case DX_EXPR_AND:
        /* Bounds first: they can refute an equality only before it is believed. */
        for (int pass = 0; pass < 2; pass++)
            for (int i = 0; i < node->count; i++)
                if ((dx_kind(env, node->operands[i]) == DX_EXPR_IS_NONNEGATIVE) == (pass == 0))
                    learn(l, node->operands[i]);
        break;
    case DX_EXPR_IS_ZERO:
        learn_equality(l, condition);
        break;
    case DX_EXPR_IS_NONNEGATIVE:
        learn_comparison(l, condition);
        break;
    case DX_EXPR_NOT:
        dx_learn(env, node->operands[0])->replacement = DX_FALSE;
        /* fallthrough */
    case DX_EXPR_OR:
        dx_learn(env, condition)->replacement = DX_TRUE;
        watch(l, condition, DX_ZERO);
        dx_touch(env, node->symbols);
        break;
    default:
        break;
    }
    l->depth--;
}

bool dx_assume(dx_env *env, dx_expr condition)
{
    learner l = {
        .env = env, .work_limit = dx_work_done(env) + MAX_WORK_PER_FACT, .consistent = true};
    learn(&l, condition);
    return l.consistent;
}

bool dx_is_refuted(dx_env *env, dx_expr condition)
{
    if (dx_are_seen_together(env, condition, DX_TRUE) || dx_env_checkpoint(env) != DX_OK)
        return false;
    bool refuted = !dx_assume(env, condition);
    dx_env_rollback(env);
    return refuted;
}
