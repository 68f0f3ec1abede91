#include "dimexpr/env.h"

#include <math.h>

enum {
    FUEL = 256,       /* Nodes evaluated for one question. It also bounds the recursion. */
    MAX_WATCHES = 512 /* With more facts, checking a point costs more than it saves. */
};

#define EACH_POINT(p) for (int p = 0; (p) < DX_POINTS; (p)++) /* NOLINT(bugprone-macro-*) */

static const double largest_exact = 0x1p52;

static dx_values values_of(dx_env *env, dx_expr e);

static dx_values everywhere(double value)
{
    dx_values v;
    EACH_POINT (p)
        v.at[p] = value;
    return v;
}

static double if_exact(double value)
{
    return fabs(value) < largest_exact ? value : NAN;
}

static dx_values within(dx_values v, dx_interval range)
{
    EACH_POINT (p)
        v.at[p] = v.at[p] >= (double)range.lo && v.at[p] <= (double)range.hi ? v.at[p] : NAN;
    return v;
}

/* Both ends of the range, a size that strides divide, and sizes that differ between symbols. */
static dx_values spread_over(dx_interval range, uint64_t hash)
{
    const int64_t far = 1 << 24, round = 3840;
    int64_t hi = range.hi, lo = range.lo == -DX_INFINITY ? dx_lesser(hi, 0) - 8 : range.lo;
    int64_t spread[DX_POINTS] = {range.lo == -DX_INFINITY ? lo - far : lo,
                                 hi == DX_INFINITY ? lo + far : hi,
                                 (lo / round + 1) * round,
                                 lo + 1 + (int64_t)(hash >> 8 & 1),
                                 lo + 2 + (int64_t)(hash >> 16 & 31),
                                 (lo + 64 + (int64_t)(hash >> 24 & 255)) | 1};
    dx_values v;
    EACH_POINT (p)
        v.at[p] =
            if_exact((double)(spread[p] <= hi ? spread[p] : lo + (spread[p] - lo) % (hi - lo + 1)));
    return v;
}

/* The sum of e's terms, but for that of one monomial. */
static dx_values sum_without(dx_env *env, dx_expr e, dx_expr left_out)
{
    dx_values total = values_of(env, dx_constant_term(env, e));
    for (int i = 0, count = dx_term_count(env, e); i < count; i++) {
        dx_term term = dx_term_at(env, e, i);
        if (term.monomial == left_out)
            continue;
        dx_values c = values_of(env, term.coefficient), x = values_of(env, term.monomial);
        EACH_POINT (p)
            total.at[p] = if_exact(total.at[p] + if_exact(c.at[p] * x.at[p]));
    }
    return total;
}

static bool is_the_youngest_term(dx_env *env, dx_expr e, dx_expr symbol)
{
    for (int i = 0, count = dx_term_count(env, e); i < count; i++) {
        dx_expr monomial = dx_term_at(env, e, i).monomial;
        if (monomial != symbol && dx_birth(env, monomial) >= dx_known(env, symbol)->birth)
            return false;
    }
    return true;
}

/* A fresh size is usually bounded by older ones, and moves as far as it must to meet such facts. */
static dx_values fitted_to_facts(dx_env *env, dx_expr symbol, dx_values v)
{
    for (uint32_t at = dx_known(env, symbol)->watch; at; at = env->watches.items[at].previous) {
        const dx_node *fact = dx_node_of(env, env->watches.items[at].fact);
        if (fact->kind != DX_EXPR_IS_NONNEGATIVE)
            continue;
        dx_expr e = fact->operands[0], weight = dx_coefficient_of(env, e, symbol);
        if (!dx_is_small(weight) || weight == DX_ZERO || !is_the_youngest_term(env, e, symbol))
            continue;
        dx_values rest = sum_without(env, e, symbol);
        double c = dx_small_value(weight);
        EACH_POINT (p)
            if (c * v.at[p] + rest.at[p] < 0)
                v.at[p] = c > 0 ? ceil(-rest.at[p] / c) : floor(-rest.at[p] / c);
    }
    return v;
}

static dx_values of_variable(dx_env *env, dx_expr e)
{
    if (dx_known(env, e)->replacement)
        return values_of(env, dx_known(env, e)->replacement);
    dx_interval range = dx_interval_of(env, e);
    if (range.lo > range.hi)
        return everywhere(NAN);
    dx_values v = spread_over(range, dx_node_of(env, e)->hash);
    return dx_known(env, e)->birth ? within(fitted_to_facts(env, e, v), range) : v;
}

/* Given h := 16*(h // 16), the quotient is what varies. */
static bool stands_for_its_numerator(const dx_env *env, dx_expr quotient)
{
    dx_expr numerator = dx_node_of(env, quotient)->operands[0];
    for (int i = 0, count = dx_term_count(env, numerator); i < count; i++) {
        dx_expr monomial = dx_term_at(env, numerator, i).monomial;
        if (dx_open_kind(env, monomial) == DX_EXPR_SYMBOL && dx_known(env, monomial)->replacement)
            return true;
    }
    return false;
}

/* Conditions are 0 or 1. NaN passes through all of these. */
static dx_values joined(dx_expr_kind kind, dx_values a, dx_values b)
{
    EACH_POINT (p) {
        double x = a.at[p], y = b.at[p];
        if (kind == DX_EXPR_PRODUCT || kind == DX_EXPR_AND)
            a.at[p] = if_exact(x * y);
        else if (kind == DX_EXPR_FLOOR_DIV)
            a.at[p] = if_exact(floor(x / y));
        else if (kind == DX_EXPR_BROADCAST)
            a.at[p] = x == 1 ? y : y == 1 || x == y ? x : NAN;
        else
            a.at[p] = isnan(y) || (kind == DX_EXPR_MIN ? y < x : y > x) ? y : x;
    }
    return a;
}

static dx_values compared(dx_expr_kind kind, dx_values v)
{
    EACH_POINT (p)
        if (!isnan(v.at[p]))
            v.at[p] = kind == DX_EXPR_IS_NONNEGATIVE ? v.at[p] >= 0 : v.at[p] == 0;
    return v;
}

static dx_values selected(dx_values condition, dx_values then, dx_values otherwise)
{
    EACH_POINT (p)
        then.at[p] = condition.at[p] == 1 ? then.at[p] : otherwise.at[p] + condition.at[p];
    return then;
}

static dx_values evaluate(dx_env *env, dx_expr e)
{
    const dx_node *node = dx_node_of(env, e);
    bool is_frozen = dx_known(env, e)->frozen;
    int64_t value;
    if (node->kind == DX_EXPR_SYMBOL || (is_frozen && stands_for_its_numerator(env, e)))
        return of_variable(env, e);
    if (node->kind == DX_EXPR_BOOLEAN)
        return everywhere(e == DX_TRUE);
    if (node->kind <= DX_EXPR_INTEGER)
        return everywhere(dx_int_value(env, e, &value) ? if_exact((double)value) : NAN);
    if (node->kind == DX_EXPR_SUM)
        return sum_without(env, e, DX_NO_EXPR);

    dx_values v = values_of(env, node->operands[0]);
    if (node->kind == DX_EXPR_SELECT)
        return selected(v, values_of(env, node->operands[1]), values_of(env, node->operands[2]));
    if (node->count == 1)
        return compared(node->kind, v);
    for (int i = 1; i < node->count; i++)
        v = joined(node->kind, v, values_of(env, node->operands[i]));
    if (is_frozen && dx_known(env, e)->replacement) {
        dx_values other = values_of(env, dx_known(env, e)->replacement);
        EACH_POINT (p)
            v.at[p] = v.at[p] == other.at[p] ? v.at[p] : NAN;
    }
    return is_frozen ? within(v, dx_known(env, e)->bounds) : v;
}

static dx_values sample(dx_env *env, dx_expr e)
{
    dx_witnesses *w = &env->witnesses;
    struct dx_sampled *cached = &w->sampled[(e >> 1) % DX_COUNT(w->sampled)];
    if (cached->e == e && cached->clock == env->clock)
        return cached->values;
    if (w->fuel == 0)
        return everywhere(NAN);
    w->fuel--;
    dx_store_of(env)->work++;
    *cached = (struct dx_sampled){e, env->clock, evaluate(env, e)};
    return cached->values;
}

static inline dx_values values_of(dx_env *env, dx_expr e)
{
    return dx_is_small(e) ? everywhere(dx_small_value(e)) : sample(env, e);
}

/* A fact is a condition, or an atom that equals its replacement. */
static unsigned points_meeting(dx_env *env, dx_expr fact)
{
    dx_values v = values_of(env, fact);
    dx_values wanted =
        values_of(env, dx_is_condition(env, fact) ? DX_ONE : dx_known(env, fact)->replacement);
    unsigned points = 0;
    EACH_POINT (p)
        points |= (unsigned)(v.at[p] == wanted.at[p]) << p;
    return points;
}

static uint64_t symbols_in_fact(const dx_env *env, dx_expr fact)
{
    return dx_symbol_mask(env, fact) | dx_symbol_mask(env, dx_known(env, fact)->replacement);
}

/* Checks the points against each fact that a chain of facts links with these symbols. */
static void admit(dx_env *env, uint64_t symbols)
{
    const dx_watch *watches = env->watches.items;
    for (uint64_t before = 0; before != symbols;) {
        before = symbols;
        for (uint32_t i = 1; i < env->watches.count; i++)
            if (watches[i].fact != watches[i - 1].fact &&
                symbols_in_fact(env, watches[i].fact) & symbols)
                symbols |= symbols_in_fact(env, watches[i].fact);
    }
    unsigned points = (1U << DX_POINTS) - 1;
    for (uint32_t i = env->watches.count - 1; i > 0 && points; i--)
        if (watches[i].fact != watches[i - 1].fact &&
            symbols_in_fact(env, watches[i].fact) & symbols)
            points &= points_meeting(env, watches[i].fact);
    for (; symbols; symbols &= symbols - 1)
        env->witnesses.admitted[__builtin_ctzll(symbols)] =
            (struct dx_admitted){env->clock, points};
}

static bool admits_any(dx_env *env, unsigned points, uint64_t symbols)
{
    for (; symbols && points; symbols &= symbols - 1) {
        const struct dx_admitted *known = &env->witnesses.admitted[__builtin_ctzll(symbols)];
        if (known->clock != env->clock)
            admit(env, symbols & (0 - symbols));
        points &= known->points;
    }
    return points;
}

static bool is_seen(dx_env *env, dx_expr a, dx_expr b, bool is_less)
{
    if (env->watches.count > MAX_WATCHES)
        return false;
    env->witnesses.fuel = FUEL;
    dx_values x = values_of(env, a), y = values_of(env, b);
    unsigned points = 0;
    EACH_POINT (p)
        points |= (unsigned)(is_less ? x.at[p] < y.at[p] : x.at[p] * y.at[p] == 1) << p;
    return admits_any(env, points, dx_symbol_mask(env, a) | dx_symbol_mask(env, b));
}

bool dx_is_seen_less(dx_env *env, dx_expr a, dx_expr b)
{
    return is_seen(env, a, b, true);
}

bool dx_are_seen_together(dx_env *env, dx_expr a, dx_expr b)
{
    return is_seen(env, dx_simplify(env, a), dx_simplify(env, b), false);
}
