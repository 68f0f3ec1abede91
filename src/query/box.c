/* Branch and bound: a box that the prover cannot settle is halved along its widest side, lower half
 * first, until it is small enough to try every point. */
#include "query/box.h"

#include "base/index.h"
#include "dimexpr/store.h"

enum {
    SMALL_BOX = 1 << 10, /* Points. Evaluating them costs about as much as halving further. */
    MAX_BOXES = 1 << 14, /* With these three, giving up takes about a second. */
    MAX_EVALUATIONS = 1 << 20,
    MAX_WORK = 1 << 25,
    PROBES = 1 << 12 /* Random points, for a box that could not be searched in order. */
};

typedef struct search {
    dx_context *ctx;
    dx_env *env;
    dx_expr condition;
    size_t count; /* Of the dims that matter, to which the arrays are cut down. */
    dx_expr *dims;
    int64_t *least, *greatest, *at;
    bool can_evaluate; /* The dims are symbols, and the condition has no other. */
    int64_t boxes, evaluations;
    uint64_t work_limit;
} search;

static dx_expr between(const search *s, size_t i, int64_t least, int64_t greatest)
{
    dx_env *root = dx_root_env(s->ctx);
    return dx_and(root, dx_le(root, dx_int(root, least), s->dims[i]),
                  dx_le(root, s->dims[i], dx_int(root, greatest)));
}

/* The facts may rule a point out, and an undefined value is an earlier guard's business. */
static bool fails_at_point(search *s)
{
    int64_t holds = 1;
    s->evaluations++;
    if (dx_expr_evaluate(s->ctx, s->condition, s->dims, s->at, s->count, &holds) != DX_OK ||
        holds || dx_env_checkpoint(s->env) != DX_OK)
        return false;
    bool is_allowed = true;
    for (size_t i = 0; i < s->count && is_allowed; i++)
        is_allowed = dx_assume(s->env, between(s, i, s->at[i], s->at[i]));
    dx_env_rollback(s->env);
    s->evaluations += SMALL_BOX / 64;
    return is_allowed;
}

static dx_truth enumerate(search *s)
{
    memcpy(s->at, s->least, s->count * sizeof *s->at);
    while (!fails_at_point(s)) {
        size_t i = s->count;
        for (; i > 0 && s->at[i - 1] == s->greatest[i - 1]; i--)
            s->at[i - 1] = s->least[i - 1];
        if (!i)
            return DX_TRUTH_TRUE;
        s->at[i - 1]++;
    }
    return DX_TRUTH_FALSE;
}

static dx_truth decide(search *s);

static dx_truth decide_part(search *s, size_t side, int64_t least, int64_t greatest)
{
    if (dx_env_checkpoint(s->env) != DX_OK)
        return DX_TRUTH_UNKNOWN;
    int64_t old_least = s->least[side], old_greatest = s->greatest[side];
    s->least[side] = least;
    s->greatest[side] = greatest;
    dx_truth truth =
        dx_assume(s->env, between(s, side, least, greatest)) ? decide(s) : DX_TRUTH_TRUE;
    s->least[side] = old_least;
    s->greatest[side] = old_greatest;
    dx_env_rollback(s->env);
    return truth;
}

static dx_truth decide(search *s)
{
    if (++s->boxes > MAX_BOXES || s->evaluations > MAX_EVALUATIONS ||
        dx_work_done(s->env) > s->work_limit)
        return DX_TRUTH_UNKNOWN;
    dx_truth truth = dx_env_prove(s->env, s->condition);
    if (truth == DX_TRUTH_TRUE)
        return truth;
    size_t widest = 0;
    double points = 1;
    for (size_t i = 0; i < s->count; i++) {
        points *= (double)(s->greatest[i] - s->least[i] + 1);
        if (s->greatest[i] - s->least[i] > s->greatest[widest] - s->least[widest])
            widest = i;
    }
    if (s->can_evaluate && points <= SMALL_BOX)
        return enumerate(s);
    if (points == 1) {
        memcpy(s->at, s->least, s->count * sizeof *s->at);
        return truth == DX_TRUTH_FALSE ? truth : DX_TRUTH_UNKNOWN;
    }
    int64_t least = s->least[widest], greatest = s->greatest[widest],
            middle = least + (greatest - least) / 2;
    dx_truth lower = decide_part(s, widest, least, middle);
    dx_truth upper = lower == DX_TRUTH_FALSE ? lower : decide_part(s, widest, middle + 1, greatest);
    return upper == DX_TRUTH_TRUE ? lower : upper;
}

/* Half of the sizes are at an end of their range, where conditions tend to break. */
static bool probe(search *s)
{
    uint64_t random = 1;
    for (int round = 0; s->can_evaluate && round < PROBES; round++) {
        for (size_t i = 0; i < s->count; i++) {
            random = dx_hash_mix(random, (uint64_t)round + i);
            uint64_t width = (uint64_t)(s->greatest[i] - s->least[i]) + 1;
            s->at[i] = random & 1   ? s->least[i] + (int64_t)((random >> 2) % width)
                       : random & 2 ? s->least[i]
                                    : s->greatest[i];
        }
        if (fails_at_point(s))
            return true;
    }
    return false;
}

static void note_symbol(void *user, dx_expr symbol)
{
    search *s = user;
    size_t i = 0;
    while (i < s->count && s->dims[i] != symbol)
        i++;
    s->can_evaluate &= i < s->count;
}

static bool matters(const search *s, dx_expr dim)
{
    uint64_t symbols =
        dx_symbol_mask(s->env, dim) | dx_symbol_mask(s->env, dx_simplify(s->env, dim));
    return symbols & dx_symbol_mask(s->env, s->condition);
}

dx_truth dx_holds_throughout(dx_context *ctx, dx_env *env, dx_expr condition, const dx_sizes *box,
                             size_t count, int64_t *point)
{
    search s = {ctx, env, condition, .can_evaluate = true,
                .work_limit = dx_work_done(env) + MAX_WORK};
    s.least = dx_alloc_zeroed(ctx, count + 1, 3 * sizeof(int64_t) + sizeof(dx_expr));
    if (!s.least || !condition) {
        free(s.least);
        return DX_TRUTH_UNKNOWN;
    }
    s.greatest = s.least + count;
    s.at = s.greatest + count;
    s.dims = (dx_expr *)(s.at + count);
    for (size_t i = 0; i < count; i++) {
        const dx_sizes *side = &box[i];
        if (!matters(&s, side->dim))
            continue;
        s.can_evaluate &= dx_kind(env, side->dim) == DX_EXPR_SYMBOL;
        s.dims[s.count] = side->dim;
        s.least[s.count] = side->min;
        s.greatest[s.count++] = side->max;
    }
    dx_visit_symbols(env, condition, note_symbol, &s);
    dx_truth truth = decide(&s);
    if (truth == DX_TRUTH_UNKNOWN && probe(&s))
        truth = DX_TRUTH_FALSE;
    for (size_t i = 0, next = 0; truth == DX_TRUTH_FALSE && i < count; i++)
        point[i] = next < s.count && s.dims[next] == box[i].dim ? s.at[next++] : box[i].opt;
    free(s.least);
    return truth;
}
