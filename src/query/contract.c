#include "query/contract.h"

enum {
    MAX_SOLVED = 64,           /* Symbols. Each is looked at again after every guard. */
    MAX_PRUNED = 32,           /* Clauses. Each is tested against all the others. */
    MAX_PRUNING_WORK = 1 << 20 /* Some tens of milliseconds, for what is only a nicety. */
};

/* In the order in which they are listed: an earlier one often makes a later one needless. */
typedef enum aspect {
    VALUE,
    RESIDUE,
    MINIMUM,
    MAXIMUM,
    ASPECTS
} aspect;

/* What the guards so far say of one symbol. */
typedef struct solution {
    dx_expr symbol;
    dx_guard clauses[ASPECTS];
} solution;

typedef struct reducer {
    dx_analysis *analysis;
    dx_guard_list guards, clauses;
    solution solutions[MAX_SOLVED];
    int solution_count;
} reducer;

dx_env *dx_given_env(const dx_analysis *analysis)
{
    dx_env *env = dx_env_new(dx_analysis_context(analysis));
    for (uint32_t i = 0; env && i < dx_guards_of(analysis).count; i++) {
        const dx_guard *guard = &dx_guards_of(analysis).items[i];
        if (guard->kind == DX_GUARD_DEFAULT || guard->kind == DX_GUARD_STATED)
            (void)dx_assume(env, guard->condition);
    }
    return env;
}

static void add_symbol(void *user, dx_expr symbol)
{
    reducer *c = user;
    for (int i = 0; i < c->solution_count; i++)
        if (c->solutions[i].symbol == symbol)
            return;
    if (c->solution_count < MAX_SOLVED)
        c->solutions[c->solution_count++] = (solution){.symbol = symbol};
}

static void collect_guards(reducer *c, dx_guard_kind kind)
{
    dx_analysis *analysis = c->analysis;
    for (uint32_t i = 0; i < dx_guards_of(analysis).count; i++) {
        dx_guard guard = dx_guards_of(analysis).items[i];
        if (guard.kind == kind && dx_is_closed(analysis, guard.condition) &&
            dx_vec_push(dx_analysis_context(analysis), c->guards, guard))
            dx_visit_symbols(dx_env_of(analysis), guard.condition, add_symbol, c);
    }
}

static void read_aspects(dx_env *env, dx_env *root, dx_expr symbol, dx_expr *conditions)
{
    dx_range range;
    if (dx_env_range(env, symbol, &range) != DX_OK)
        return;
    dx_expr value = dx_env_simplify(env, symbol);
    if (value != symbol) {
        conditions[VALUE] = dx_eq(root, symbol, value);
        return;
    }
    if (range.modulus > 1)
        conditions[RESIDUE] = dx_eq(root, dx_mod(root, symbol, dx_int(root, range.modulus)),
                                    dx_int(root, range.residue));
    if (range.min != INT64_MIN)
        conditions[MINIMUM] = dx_le(root, dx_int(root, range.min), symbol);
    if (range.max != INT64_MAX)
        conditions[MAXIMUM] = dx_le(root, symbol, dx_int(root, range.max));
}

/* Replays the guards, and notes which one last changed each aspect of each symbol. */
static void solve(reducer *c, dx_env *env)
{
    for (uint32_t i = 0; i < c->guards.count; i++) {
        dx_guard guard = c->guards.items[i];
        (void)dx_assume(env, guard.condition);
        for (solution *s = c->solutions; s < c->solutions + c->solution_count; s++) {
            dx_expr conditions[ASPECTS] = {0};
            read_aspects(env, dx_root_env(dx_analysis_context(c->analysis)), s->symbol, conditions);
            for (int a = 0; a < ASPECTS; a++) {
                guard.condition = conditions[a];
                if (s->clauses[a].condition != conditions[a])
                    s->clauses[a] = guard;
            }
        }
    }
}

static void list_if_new(reducer *c, dx_env *env, dx_guard clause, bool simplify)
{
    dx_context *ctx = dx_analysis_context(c->analysis);
    if (clause.condition && dx_expr_get_kind(ctx, clause.condition) == DX_EXPR_AND) {
        dx_expr all = clause.condition;
        for (size_t i = 0; i < dx_expr_operand_count(ctx, all); i++) {
            clause.condition = dx_expr_operand(ctx, all, i);
            list_if_new(c, env, clause, simplify);
        }
        return;
    }
    dx_expr remaining = clause.condition ? dx_env_simplify(env, clause.condition) : DX_TRUE;
    if (remaining == DX_TRUE || dx_shorten_by_cases(env, dx_simplify(env, remaining)) == DX_TRUE)
        return;
    (void)dx_assume(env, clause.condition);
    if (simplify && remaining && remaining != DX_FALSE)
        clause.condition = remaining;
    (void)dx_vec_push(ctx, c->clauses, clause);
}

static void list_clauses(reducer *c, dx_env *env)
{
    for (int a = 0; a < ASPECTS; a++)
        for (int i = 0; i < c->solution_count; i++)
            list_if_new(c, env, c->solutions[i].clauses[a], false);
    for (uint32_t i = 0; i < c->guards.count; i++)
        list_if_new(c, env, c->guards.items[i], true);
}

static bool follows_from_others(reducer *c, dx_env *env, uint32_t index)
{
    if (dx_env_checkpoint(env) != DX_OK)
        return false;
    for (uint32_t i = 0; i < c->clauses.count; i++)
        if (i != index)
            (void)dx_assume(env, c->clauses.items[i].condition);
    bool follows = dx_env_prove(env, c->clauses.items[index].condition) == DX_TRUTH_TRUE;
    dx_env_rollback(env);
    return follows;
}

static void prune(reducer *c, dx_env *env)
{
    uint64_t work_limit = dx_work_done(env) + MAX_PRUNING_WORK;
    for (uint32_t i = c->clauses.count;
         c->clauses.count <= MAX_PRUNED && dx_work_done(env) < work_limit && i-- > 0;) {
        if (follows_from_others(c, env, i)) {
            c->clauses.count--;
            memmove(&c->clauses.items[i], &c->clauses.items[i + 1],
                    (c->clauses.count - i) * sizeof(dx_guard));
        }
    }
}

dx_guard_list dx_contract(dx_analysis *analysis, dx_guard_kind kind)
{
    static void (*const steps[])(reducer *, dx_env *) = {solve, list_clauses, prune};
    reducer c = {.analysis = analysis};
    collect_guards(&c, kind);
    dx_env *env = dx_given_env(analysis);
    for (size_t i = 0; i < DX_COUNT(steps) && dx_env_checkpoint(env) == DX_OK; i++) {
        steps[i](&c, env);
        dx_env_rollback(env);
    }
    dx_env_free(env);
    free(c.guards.items);
    return c.clauses;
}

static void print_in_full(void *ctx, dx_text *out, dx_expr e)
{
    char *text = dx_expr_print(ctx, e);
    dx_text_put(out, text ? text : "");
    dx_string_free(text);
}

char *dx_guard_reason(dx_analysis *analysis, const dx_guard *guard)
{
    if (!analysis || !guard)
        return NULL;
    dx_text text = {.ctx = dx_analysis_context(analysis)};
    if (guard->op)
        dx_print_reason(&text, guard->reason, print_in_full, text.ctx);
    return dx_text_finish(&text);
}
