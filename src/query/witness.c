/* Sizes at which two graphs differ. The guards only suggest them: what counts is the verdict of
 * each graph when it is inferred again with those numbers. */
#include "query/diff.h"

#include <dimex/check.h>

enum {
    MAX_NODES = 2048,   /* Of one search. */
    MAX_SYMBOLS = 1024, /* Bounds its recursion. */
    NEAR_SIZES = 40,    /* These are tried one by one, and then ever further ones. */
    FAR_SIZES = 28,
    CHECKS_PER_SEARCH = 3
};

typedef struct search {
    dx_comparison *c;
    dx_env *env;
    int side, nodes_left, checks_left;
    dx_expr condition;
    uint32_t count, leading; /* The condition's symbols come first. */
    dx_expr *symbols;
    int64_t *sizes;
} search;

static bool holds(const search *s, dx_expr condition)
{
    int64_t value = 0;
    return dx_expr_evaluate(s->c->ctx, condition, s->symbols, s->sizes, s->count, &value) ==
               DX_OK &&
           value;
}

static dx_expr value_of(const search *s, dx_expr e)
{
    int64_t value = 0;
    (void)dx_expr_evaluate(s->c->ctx, e, s->symbols, s->sizes, s->count, &value);
    return dx_int(s->env, value);
}

typedef struct outcome {
    dx_verdict verdict;
    dx_guard broken;
    DX_VEC(const dx_shape *) outputs;
} outcome;

static outcome try_side(const search *s, int index)
{
    dx_comparison *c = s->c;
    const dx_side *side = &c->sides[index];
    for (uint32_t i = 0; i < side->fixed.count; i++)
        if (!holds(s, side->fixed.items[i].condition))
            return (outcome){DX_VERDICT_FAILS, side->fixed.items[i]};
    DX_VEC(dx_sizes) sizes = {0};
    for (uint32_t i = 0; i < s->count; i++) {
        dx_expr dim = s->symbols[i];
        for (uint32_t j = 0; j < c->elements[index].count; j++)
            dim = s->symbols[i] == c->elements[0].items[j] ? c->elements[index].items[j] : dim;
        (void)dx_vec_push(c->ctx, sizes, (dx_sizes){dim, s->sizes[i], s->sizes[i], s->sizes[i]});
    }
    dx_check *check =
        c->ctx->out_of_memory ? NULL : dx_check_sizes(side->analysis, sizes.items, sizes.count);
    outcome result = {dx_check_verdict(check)};
    if (result.verdict == DX_VERDICT_FAILS)
        result.broken = *dx_check_broken_guard(check);
    if (result.verdict == DX_VERDICT_FAILS && !result.broken.op)
        result.verdict = DX_VERDICT_UNKNOWN;
    for (uint32_t i = 0; check && !result.broken.op && i < side->top->outputs.count; i++)
        (void)dx_vec_push(c->ctx, result.outputs,
                          dx_analysis_get(side->analysis, side->top->outputs.items[i]));
    dx_check_free(check);
    free(sizes.items);
    return result;
}

static bool are_unlike(const dx_env *env, const dx_shape *a, const dx_shape *b)
{
    if (!a || !b || !dx_is_ranked(a) || !dx_is_ranked(b))
        return false;
    bool differ = a->rank != b->rank;
    int64_t x, y;
    for (int i = 0; i < a->rank && !differ; i++)
        differ = dx_int_value(env, a->dims[i], &x) && dx_int_value(env, b->dims[i], &y) && x != y;
    return differ;
}

/* Says how the outcomes differ, if they do. */
static bool put_difference(dx_comparison *c, const outcome outcomes[2])
{
    dx_env *root = dx_root_env(c->ctx);
    for (int side = 0; side < 2; side++) {
        if (outcomes[side].verdict == DX_VERDICT_FAILS &&
            outcomes[!side].verdict != DX_VERDICT_FAILS) {
            dx_put_guard_of(c, side, &outcomes[side].broken);
            return true;
        }
    }
    for (uint32_t i = 0; i < outcomes[0].outputs.count; i++) {
        uint32_t place = c->outputs.items[i];
        if (place >= outcomes[1].outputs.count ||
            !are_unlike(root, outcomes[0].outputs.items[i], outcomes[1].outputs.items[place]))
            continue;
        dx_put_pair(c, "output", c->sides[0].top->outputs.items[i], outcomes[0].outputs.items[i],
                    outcomes[1].outputs.items[place]);
        return true;
    }
    return false;
}

static const dx_shape *shape_at(const search *s, const dx_shape *shape)
{
    dx_dims dims = dx_dims_of(shape);
    dx_expr elements[DX_MAX_SYMBOL_ELEMENTS];
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = value_of(s, dims.at[i]);
    for (int i = 0; i < shape->element_count; i++) {
        elements[i] = value_of(s, shape->elements[i]);
        elements[i] = shape->dtype == DX_BOOL ? dx_bool(elements[i] == DX_ONE) : elements[i];
    }
    return dx_shape_new_tensor(s->c->diff->analysis, shape->dtype, shape->rank, dims.at,
                               shape->element_count ? elements : NULL);
}

static void put_sizes(const search *s)
{
    for (uint32_t i = 0; i < s->count; i++) {
        dx_text_format(&s->c->text, "%s%s = ", i ? ", " : " at ",
                       dx_expr_symbol_name(s->c->ctx, s->symbols[i]));
        dx_print(s->env, &s->c->text, dx_int(s->env, s->sizes[i]));
    }
}

/* A graph that may not run where the other fails, or gives another shape, is only suspect. */
static bool check_both(search *s)
{
    dx_comparison *c = s->c;
    s->checks_left--;
    c->checks_left--;
    outcome outcomes[] = {try_side(s, 0), try_side(s, 1)};
    bool differs = put_difference(c, outcomes),
         is_proved = differs && outcomes[0].verdict && outcomes[1].verdict;
    if (differs && !is_proved) {
        put_sizes(s);
        dx_text_format(&c->text, ", but %s is not proved to run there",
                       c->sides[outcomes[0].verdict != 0].name);
        s->checks_left = 0;
    }
    if (differs)
        dx_add_finding(c, is_proved ? DX_FINDING_DIFFERENCE : DX_FINDING_DOUBT);
    for (uint32_t i = 0; is_proved && i < c->shapes.count; i++)
        (void)dx_vec_push(c->ctx, c->diff->witness, shape_at(s, &c->shapes.items[i]));
    for (int side = 0; side < 2; side++) {
        c->diff->takes_witness[side] = is_proved && outcomes[side].verdict == DX_VERDICT_RUNS;
        free(outcomes[side].outputs.items);
    }
    return is_proved;
}

static bool is_candidate(const search *s)
{
    const dx_side *side = &s->c->sides[s->side];
    bool is_met = holds(s, s->condition);
    for (uint32_t i = 0; i < side->guards.count && is_met; i++)
        is_met = holds(s, side->guards.items[i].condition);
    return is_met;
}

/* The sizes to try for a symbol: from the least that is positive upwards, and last 0. -1 if this
 * turn has none. */
static int64_t size_for_turn(dx_range range, int turn)
{
    if (turn == NEAR_SIZES + FAR_SIZES)
        return range.min <= 0 && range.max >= 0 ? 0 : -1;
    int64_t least = range.min > 1 ? range.min : 1,
            steps = turn < NEAR_SIZES ? turn : INT64_C(64) << (turn - NEAR_SIZES);
    if (range.modulus > 1 << 24 || least > INT64_C(1) << 59)
        return -1;
    int64_t size = least +
                   ((range.residue - least) % range.modulus + range.modulus) % range.modulus +
                   steps * range.modulus;
    return size <= range.max ? size : -1;
}

static bool may_hold(const search *s, uint32_t pinned)
{
    dx_expr sizes[DX_MAX_LIST];
    for (uint32_t i = 0; i < pinned && i < DX_MAX_LIST; i++)
        sizes[i] = dx_int(s->env, s->sizes[i]);
    return pinned > s->leading || pinned > DX_MAX_LIST ||
           dx_expr_substitute(s->c->ctx, s->condition, s->symbols, sizes, pinned) != DX_FALSE;
}

static bool pin_from(search *s, uint32_t index)
{
    if (index == s->count)
        return is_candidate(s) && check_both(s);
    dx_env *root = dx_root_env(s->c->ctx);
    dx_range range;
    bool is_found = false, has_range = dx_env_range(s->env, s->symbols[index], &range) == DX_OK;
    for (int turn = 0; has_range && !is_found && turn <= NEAR_SIZES + FAR_SIZES; turn++) {
        s->sizes[index] = size_for_turn(range, turn);
        if (s->sizes[index] < 0 || !may_hold(s, index + 1))
            continue;
        if (s->nodes_left-- <= 0 || s->checks_left <= 0 || dx_env_checkpoint(s->env) != DX_OK)
            break;
        is_found =
            dx_assume(s->env, dx_eq(root, s->symbols[index], dx_int(root, s->sizes[index]))) &&
            pin_from(s, index + 1);
        dx_env_rollback(s->env);
    }
    return is_found;
}

static void put_first(void *user, dx_expr symbol)
{
    search *s = user;
    for (uint32_t i = s->leading; i < s->count; i++) {
        if (s->symbols[i] == symbol) {
            s->symbols[i] = s->symbols[s->leading];
            s->symbols[s->leading++] = symbol;
        }
    }
}

bool dx_seek_witness(dx_comparison *c, dx_env *env, int side, dx_expr condition)
{
    if (c->diff->takes_witness[0] || c->diff->takes_witness[1])
        return true;
    if (c->checks_left <= 0 || c->symbols.count > MAX_SYMBOLS || !condition)
        return false;
    c->checks_left--;
    search s = {c, env, side, MAX_NODES, CHECKS_PER_SEARCH, condition, c->symbols.count};
    s.sizes = dx_alloc_zeroed(c->ctx, s.count + 1U, sizeof *s.sizes + sizeof *s.symbols);
    bool is_found = false;
    if (s.sizes && dx_env_checkpoint(env) == DX_OK) {
        s.symbols = (dx_expr *)(s.sizes + s.count);
        for (uint32_t i = 0; i < s.count; i++)
            s.symbols[i] = c->symbols.items[i];
        dx_visit_symbols(env, condition, put_first, &s);
        is_found = dx_assume(env, condition) && pin_from(&s, 0);
        dx_env_rollback(env);
    }
    free(s.sizes);
    return is_found;
}
