/* The largest size whose memory fits a budget.
 *
 * The answer holds for each value of the flags that are not bound, and with each size that depends
 * on contents at its bound. */
#include "query/contract.h"
#include "runtime/plan/memory.h"

enum {
    MAX_SIZE_BITS = 40,
    MAX_FLAGS = 6,      /* Each doubles the work. */
    MAX_SPANS = 1 << 15 /* Of sizes that are tried against the guards: about a second. */
};

typedef struct search {
    dx_analysis *analysis;
    dx_context *ctx;
    dx_env *given;
    dx_expr symbol, total, stray;
    DX_VEC(dx_expr) cases; /* The flags' values that may run, each as one condition. */
    dx_expr flags[MAX_FLAGS];
    int flag_count, spans_left;
    int64_t budget;
    const dx_memory *packed; /* NULL if the slots must fit. */
} search;

static void note_flag(void *user, dx_expr symbol)
{
    search *s = user;
    int i = 0;
    while (i < s->flag_count && s->flags[i] != symbol)
        i++;
    if (i == s->flag_count && i < MAX_FLAGS && symbol != s->symbol &&
        dx_depends_on_flag(s->analysis, symbol))
        s->flags[s->flag_count++] = symbol;
}

static void note_stray(void *user, dx_expr symbol)
{
    search *s = user;
    if (symbol != s->symbol && dx_is_closed(s->analysis, symbol) &&
        !dx_depends_on_flag(s->analysis, symbol))
        s->stray = symbol;
}

static void list_cases(search *s)
{
    dx_env *root = dx_root_env(s->ctx);
    dx_visit_symbols(root, s->total, note_flag, s);
    for (uint32_t i = 0; i < dx_guards_of(s->analysis).count; i++)
        dx_visit_symbols(root, dx_guards_of(s->analysis).items[i].condition, note_flag, s);
    for (unsigned bits = 0; bits < 1U << s->flag_count; bits++) {
        dx_expr condition = DX_TRUE;
        for (int i = 0; i < s->flag_count; i++)
            condition = dx_and(root, condition, dx_eq(root, s->flags[i], DX_SMALL(bits >> i & 1)));
        if (!dx_is_refuted(dx_env_of(s->analysis), condition))
            (void)dx_vec_push(s->ctx, s->cases, condition);
    }
}

/* Makes the bound of a size that depends on contents a number. One without a bound is left out. */
static void bound_symbol(void *user, dx_expr symbol)
{
    const search *s = user;
    dx_env *env = dx_env_of(s->analysis);
    dx_range range;
    if (dx_is_closed(s->analysis, symbol) || dx_env_range(env, symbol, &range) != DX_OK)
        return;
    int64_t most = range.max < INT64_MAX ? range.max : range.min > 0 ? range.min : 0;
    dx_expr bounded = dx_le(env, dx_simplify(env, symbol), dx_int(env, most));
    if (!dx_is_refuted(env, bounded))
        (void)dx_assume(env, bounded);
}

/* The size need not be one that the graph accepts, so it is only a bound among the facts. */
static bool fits(search *s, int64_t size)
{
    dx_env *env = dx_env_of(s->analysis), *root = dx_root_env(s->ctx);
    dx_expr number = dx_int(root, size),
            bytes = dx_expr_substitute(s->ctx, s->total, &s->symbol, &number, 1);
    bool all_fit = bytes != DX_NO_EXPR;
    for (uint32_t i = 0; i < s->cases.count && all_fit && dx_env_checkpoint(env) == DX_OK; i++) {
        dx_range range;
        if (dx_assume(env, s->cases.items[i]) && dx_assume(env, dx_le(root, s->symbol, number))) {
            dx_visit_symbols(root, bytes, bound_symbol, s);
            all_fit = dx_env_range(env, bytes, &range) == DX_OK && range.max <= s->budget;
        }
        dx_env_rollback(env);
    }
    return all_fit;
}

static bool fits_somehow(search *s, int64_t size)
{
    if (fits(s, size))
        return true;
    int64_t peak;
    if (s->packed && s->packed->peak &&
        dx_expr_evaluate(s->ctx, s->packed->peak, &s->symbol, &size, 1, &peak) == DX_OK &&
        peak > s->budget)
        return false; /* No packing is smaller. */
    dx_placement *placement = dx_memory_place(s->packed, &s->symbol, &size, 1, 1);
    bool does_fit = placement && dx_placement_bytes(placement) <= s->budget;
    dx_placement_free(placement);
    return does_fit;
}

/* False if, in some case, the guards rule out all of these sizes. */
static bool may_run(search *s, int64_t least, int64_t greatest)
{
    dx_env *env = s->given, *root = dx_root_env(s->ctx);
    dx_guard_span guards = dx_guards_of(s->analysis);
    bool may = true;
    for (uint32_t i = 0; i < s->cases.count && may && dx_env_checkpoint(env) == DX_OK; i++) {
        may = dx_assume(env, s->cases.items[i]) &&
              dx_assume(env, dx_le(root, dx_int(root, least), s->symbol)) &&
              dx_assume(env, dx_le(root, s->symbol, dx_int(root, greatest)));
        for (uint32_t j = 0; j < guards.count && may; j++)
            may = dx_assume(env, guards.items[j].condition);
        dx_env_rollback(env);
    }
    return may;
}

/* Rounding can make memory shrink as a size grows, so the answer is checked. */
static int64_t largest_within(search *s, int64_t least, int64_t greatest)
{
    if (s->spans_left-- <= 0 || !may_run(s, least, greatest))
        return -1;
    if (least == greatest)
        return fits_somehow(s, least) ? least : -1;
    int64_t middle = least + (greatest - least) / 2, size = largest_within(s, middle + 1, greatest);
    return size >= 0 ? size : largest_within(s, least, middle);
}

static dx_status largest_size(const dx_memory *memory, dx_expr symbol, int64_t budget, bool packs,
                              int64_t *size)
{
    if (!memory)
        return DX_ERROR_ARGUMENT;
    dx_context *ctx = dx_analysis_context(memory->analysis);
    search s = {memory->analysis,
                ctx,
                .symbol = symbol,
                .total = dx_memory_total_bytes(memory),
                .budget = budget,
                .spans_left = MAX_SPANS,
                .packed = packs ? memory : NULL};
    if (!s.total || !dx_expr_symbol_name(ctx, symbol))
        return dx_fail(ctx, DX_ERROR_ARGUMENT,
                       "a budget needs a symbol, and a total that is known");
    dx_visit_symbols(dx_root_env(ctx), s.total, note_stray, &s);
    if (s.stray)
        return dx_fail(ctx, DX_ERROR_ARGUMENT, "the memory depends on '%s' too",
                       dx_expr_symbol_name(ctx, s.stray));
    list_cases(&s);
    int64_t greatest = 0;
    for (int bit = MAX_SIZE_BITS; bit >= 0; bit--)
        if (fits_somehow(&s, greatest | INT64_C(1) << bit))
            greatest |= INT64_C(1) << bit;
    s.given = dx_given_env(s.analysis);
    *size = s.given && s.cases.count ? largest_within(&s, 0, greatest) : -1;
    dx_env_free(s.given);
    free(s.cases.items);
    if (s.spans_left < 0)
        return dx_fail(ctx, DX_ERROR_ARGUMENT, "the guards on '%s' are too intricate to search",
                       dx_expr_symbol_name(ctx, symbol));
    return dx_memory_status(ctx);
}

dx_status dx_memory_largest_size(const dx_memory *memory, dx_expr symbol, int64_t budget,
                                 int64_t *size)
{
    return largest_size(memory, symbol, budget, false, size);
}

dx_status dx_memory_largest_packed_size(const dx_memory *memory, dx_expr symbol, int64_t budget,
                                        int64_t *size)
{
    return largest_size(memory, symbol, budget, true, size);
}

typedef struct choice {
    const dx_analysis *analysis;
    dx_expr symbol;
    bool is_input;
} choice;

static void consider(void *user, dx_expr symbol)
{
    choice *c = user;
    if (c->is_input || dx_depends_on_flag(c->analysis, symbol))
        return;
    c->is_input = dx_is_closed(c->analysis, symbol);
    c->symbol = c->is_input || !c->symbol ? symbol : c->symbol;
}

dx_expr dx_memory_free_dim(const dx_memory *memory)
{
    choice c = {memory ? memory->analysis : NULL};
    if (memory)
        dx_visit_symbols(dx_env_of(c.analysis), dx_memory_total_bytes(memory), consider, &c);
    return c.symbol;
}
