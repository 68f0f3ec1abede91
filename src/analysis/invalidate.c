/* Forgetting what a change to the graph, or a retracted fact, has outdated.
 *
 * Every fact is in a journal, with the op that found it. When an op is outdated its facts go, and
 * with them whatever they may have sharpened: each op that ran later and has a symbol that facts
 * connect to theirs. The environment is then built again from the rest, which runs no rule. */
#include "analysis/state.h"
#include "dimexpr/store.h"
#include "ir/rewrite.h"

enum {
    SYMBOL_BITS = 64, /* Symbols that share a bit of a node's mask count as one. */
    MAX_WAVES = 16    /* Of retractions that cause more. Past that, starting again is cheaper. */
};

typedef struct sweep {
    dx_analysis *analysis;
    DX_VEC(const dx_op *) pending;
    bool retracts;
    uint64_t connected[SYMBOL_BITS];
    uint32_t tainted_after[SYMBOL_BITS]; /* A position in the journal. */
} sweep;

bool dx_learn_fact(dx_analysis *analysis, dx_expr condition)
{
    if (!analysis->scope_depth)
        (void)dx_vec_push(analysis->ctx, analysis->journal,
                          (dx_entry){condition, analysis->running});
    return dx_assume(analysis->env, condition);
}

void dx_learn_symbol(dx_analysis *analysis, dx_expr symbol)
{
    if (!analysis->scope_depth)
        (void)dx_vec_push(analysis->ctx, analysis->journal, (dx_entry){symbol, analysis->running});
    dx_introduce(analysis->env, symbol);
}

static bool is_done(const dx_analysis *analysis, const dx_op *op)
{
    return analysis->op_states.items[op->id] == DX_OP_DONE;
}

static void forget_op(sweep *s, const dx_op *op)
{
    dx_analysis *analysis = s->analysis;
    op = dx_outermost(op);
    if (is_done(analysis, op) && dx_vec_push(analysis->ctx, s->pending, op)) {
        analysis->op_states.items[op->id] = DX_OP_NEW;
        s->retracts |= analysis->runs.items[op->id].found_facts;
    }
}

static void forget_results(void *state, dx_op *op)
{
    const dx_analysis *analysis = state;
    for (uint32_t i = 0; i < op->result_count; i++) {
        dx_value_state *result = &analysis->values.items[op->results[i].id];
        if (!result->stated)
            *result = (dx_value_state){0};
    }
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i])
            analysis->values.items[op->operands[i]->id].measured = DX_NO_EXPR;
}

static void forget_downstream(sweep *s)
{
    dx_analysis *analysis = s->analysis;
    while (s->pending.count) {
        dx_op *op = (dx_op *)s->pending.items[--s->pending.count];
        forget_results(analysis, op);
        DX_EACH_REGION (a, op)
            dx_forget_block(analysis, a->block);
        for (uint32_t i = 0; i < op->result_count; i++) {
            dx_users users = dx_users_of(&op->results[i]);
            for (uint32_t j = 0;
                 j < users.count && !analysis->values.items[op->results[i].id].stated; j++)
                forget_op(s, users.items[j]);
        }
    }
}

static void connect_symbols(sweep *s)
{
    const dx_analysis *analysis = s->analysis;
    for (int bit = 0; bit < SYMBOL_BITS; bit++) {
        s->connected[bit] = UINT64_C(1) << bit;
        s->tainted_after[bit] = UINT32_MAX;
    }
    for (uint32_t i = 0; i < analysis->journal.count; i++) {
        uint64_t joined = 0;
        for (uint64_t bits = dx_symbol_mask(analysis->env, analysis->journal.items[i].e); bits;
             bits &= ~joined)
            joined |= s->connected[__builtin_ctzll(bits)];
        for (uint64_t bits = joined; bits; bits &= bits - 1)
            s->connected[__builtin_ctzll(bits)] = joined;
    }
}

static void retract(sweep *s, uint32_t position)
{
    dx_entry *entry = &s->analysis->journal.items[position];
    uint64_t symbols = dx_symbol_mask(s->analysis->env, entry->e);
    for (uint64_t bits = symbols ? s->connected[__builtin_ctzll(symbols)] : 0; bits;
         bits &= bits - 1)
        if (position < s->tainted_after[__builtin_ctzll(bits)])
            s->tainted_after[__builtin_ctzll(bits)] = position;
    entry->e = DX_NO_EXPR;
}

static uint64_t symbols_in(const dx_analysis *analysis, const dx_shape *shape)
{
    const dx_env *env = analysis->env;
    uint64_t symbols = 0;
    for (int i = 0; i < shape->rank; i++)
        symbols |= dx_symbol_mask(env, shape->dims[i]);
    for (int i = 0; i < shape->extrema_count; i++)
        symbols |= dx_symbol_mask(env, shape->extrema[i].least) |
                   dx_symbol_mask(env, shape->extrema[i].greatest);
    for (int i = 0; shape->items && i <= shape->element_count; i++)
        symbols |= symbols_in(analysis, shape->items[i]);
    for (int i = 0; shape->elements && i < shape->element_count; i++) {
        dx_real real = {.numerator = shape->elements[i]};
        if (real.numerator && dx_dtype_is_float(shape->dtype))
            real = dx_real_at(analysis, shape->elements[i]);
        symbols |= dx_symbol_mask(env, real.numerator) | dx_symbol_mask(env, real.denominator) |
                   dx_symbol_mask(env, real.valid_if);
    }
    return symbols;
}

static uint64_t symbols_of(const dx_analysis *analysis, const dx_value *value)
{
    const dx_shape *first = value ? analysis->values.items[value->id].first : NULL;
    return first ? symbols_in(analysis, first) : 0;
}

static bool is_tainted(const sweep *s, const dx_op *op)
{
    const dx_analysis *analysis = s->analysis;
    uint64_t symbols = op->has_blocks ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < op->operand_count; i++)
        symbols |= symbols_of(analysis, op->operands[i]);
    for (uint32_t i = 0; i < op->result_count; i++)
        symbols |= symbols_of(analysis, &op->results[i]);
    for (; symbols; symbols &= symbols - 1)
        if (s->tainted_after[__builtin_ctzll(symbols)] <
            analysis->runs.items[op->id].journal_length)
            return true;
    return false;
}

static void spread_retractions(sweep *s)
{
    const dx_analysis *analysis = s->analysis;
    s->retracts = false;
    for (uint32_t i = 0; i < analysis->journal.count; i++)
        if (analysis->journal.items[i].op && !is_done(analysis, analysis->journal.items[i].op))
            retract(s, i);
    const dx_block *top = analysis->graph->top;
    for (uint32_t i = 0; i < top->ops.count; i++)
        if (is_done(analysis, top->ops.items[i]) && is_tainted(s, top->ops.items[i]))
            forget_op(s, top->ops.items[i]);
    forget_downstream(s);
}

static void rebuild_facts(dx_analysis *analysis)
{
    dx_env_free(analysis->env);
    analysis->env = dx_env_new(analysis->ctx);
    for (uint32_t i = 0; analysis->env && i < analysis->journal.count; i++) {
        dx_expr e = analysis->journal.items[i].e;
        if (dx_kind(analysis->env, e) == DX_EXPR_SYMBOL)
            dx_introduce(analysis->env, e);
        else
            (void)dx_assume(analysis->env, e);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < analysis->guards.count; i++)
        if (analysis->journal.items[analysis->guards.items[i].position].e)
            analysis->guards.items[kept++] = analysis->guards.items[i];
    analysis->guards.count = kept;
    for (uint32_t i = 0; i < analysis->values.count; i++) {
        dx_value_state *state = &analysis->values.items[i];
        if (state->memo && state->first)
            state->memo = state->first;
        if (state->memo)
            ((dx_shape *)state->memo)->clock = 0;
    }
}

bool dx_invalidate(dx_analysis *analysis, uint32_t first_retracted)
{
    dx_graph *graph = analysis->graph;
    sweep s = {.analysis = analysis};
    for (uint32_t i = 0; i < graph->changed.count; i++)
        forget_op(&s, graph->changed.items[i]);
    forget_downstream(&s);
    s.retracts |= first_retracted < analysis->journal.count;
    bool rebuilds = s.retracts;
    if (rebuilds)
        connect_symbols(&s);
    for (uint32_t i = 0; i < analysis->guards.count && first_retracted < analysis->journal.count;
         i++)
        if (analysis->guards.items[i].kind == DX_GUARD_STATED &&
            analysis->guards.items[i].position >= first_retracted)
            retract(&s, analysis->guards.items[i].position);
    for (int wave = 0; s.retracts && wave < MAX_WAVES; wave++)
        spread_retractions(&s);
    if (rebuilds && !s.retracts)
        rebuild_facts(analysis);
    free(s.pending.items);
    return !s.retracts;
}
