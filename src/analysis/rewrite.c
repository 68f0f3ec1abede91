/* The rewrites that the analysis takes part in, and checkpoints. */
#include "ir/rewrite.h"
#include "analysis/state.h"
#include "dimexpr/store.h"

static bool may_replace(dx_analysis *analysis, const dx_op *op, dx_value *const *values)
{
    if (!op || op->erased || op->block->graph != analysis->graph || (op->result_count && !values))
        return !dx_fail(analysis->ctx, DX_ERROR_ARGUMENT,
                        "replacing needs an op of this graph, and values");
    for (uint32_t i = 0; i < op->result_count; i++) {
        bool fits = values[i] ? values[i]->op != op && dx_is_visible(values[i], op->block)
                              : !dx_is_used(&op->results[i]);
        if (!fits)
            return !dx_fail(analysis->ctx, DX_ERROR_ARGUMENT,
                            "result %u needs another value that is visible from the op",
                            (unsigned)i);
    }
    return true;
}

/* Returns whether that was all of the op's facts. A guard that divides stays behind, since it
 * could come to stand before the one that protects it. */
static bool keep_guards_of(dx_analysis *analysis, const dx_op *op)
{
    if (!analysis->runs.items[op->id].found_facts)
        return true;
    for (uint32_t i = 0; i < analysis->guards.count; i++) {
        dx_guard guard = analysis->guards.items[i];
        dx_entry *entry = &analysis->journal.items[guard.position];
        if (entry->op == op && guard.kind == DX_GUARD_REQUIRED &&
            dx_is_closed(analysis, guard.condition) &&
            !dx_node_of(analysis->env, guard.condition)->partial &&
            dx_vec_push(analysis->ctx, analysis->kept_guards, guard))
            entry->op = NULL;
    }
    for (uint32_t i = 0; i < analysis->journal.count; i++)
        if (analysis->journal.items[i].op == op && analysis->journal.items[i].e)
            return false;
    analysis->runs.items[op->id].found_facts = false;
    return true;
}

dx_status dx_analysis_replace_op(dx_analysis *analysis, dx_op *op, dx_value *const *values)
{
    if (dx_prepare(analysis) != DX_OK || !may_replace(analysis, op, values))
        return analysis ? analysis->ctx->status : DX_ERROR_ARGUMENT;
    /* Its facts must be known, and so must the values: an op that has run has its operands' shapes.
     */
    for (uint32_t i = 0; i < op->result_count; i++)
        if (dx_analysis_infer(analysis, &op->results[i]) != DX_OK ||
            dx_analysis_infer(analysis, values[i]) != DX_OK)
            return analysis->ctx->status;
    bool quietly = !op->block->parent && keep_guards_of(analysis, op);
    for (uint32_t i = 0; i < op->result_count; i++)
        if (values[i])
            dx_redirect_uses(&op->results[i], values[i], quietly);
    return dx_op_erase(op);
}

dx_status dx_analysis_checkpoint(dx_analysis *analysis)
{
    dx_status status = dx_prepare(analysis);
    if (status != DX_OK)
        return status;
    dx_analysis_mark mark = {analysis->stated_facts.count, analysis->journal.count,
                             analysis->restarts};
    return dx_vec_push(analysis->ctx, analysis->checkpoints, mark) ? DX_OK : DX_ERROR_MEMORY;
}

dx_status dx_analysis_rollback(dx_analysis *analysis)
{
    dx_status status = dx_prepare(analysis);
    if (status == DX_ERROR_ARGUMENT || status == DX_ERROR_MEMORY)
        return status;
    if (!analysis->checkpoints.count)
        return dx_fail(analysis->ctx, DX_ERROR_ARGUMENT, "there is no checkpoint to roll back to");
    dx_analysis_mark mark = analysis->checkpoints.items[--analysis->checkpoints.count];
    if (mark.stated_facts == analysis->stated_facts.count)
        return DX_OK;
    if (status == DX_OK && mark.restarts == analysis->restarts &&
        dx_invalidate(analysis, mark.journal_length))
        analysis->stated_facts.count = mark.stated_facts;
    dx_retract_facts(analysis, mark.stated_facts);
    return dx_memory_status(analysis->ctx);
}

void dx_replay_facts(const dx_analysis *analysis, const dx_op *op, dx_env *env, uint32_t *learned)
{
    uint32_t end = op ? analysis->runs.items[op->id].journal_length : analysis->journal.count;
    for (; *learned < end && (op || !analysis->journal.items[*learned].op); ++*learned) {
        dx_expr e = analysis->journal.items[*learned].e;
        if (dx_kind(env, e) == DX_EXPR_SYMBOL)
            dx_introduce(env, e);
        else
            (void)dx_assume(env, e);
    }
}

const dx_op *dx_guard_owner(const dx_analysis *analysis, const dx_guard *guard)
{
    return analysis->journal.items[guard->position].op;
}

void dx_keep_guard(dx_analysis *analysis, const dx_guard *guard)
{
    (void)dx_vec_push(analysis->ctx, analysis->kept_guards, *guard);
}

void dx_retract_fixed_sizes(dx_analysis *analysis)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < analysis->stated_facts.count; i++) {
        dx_stated_fact fact = analysis->stated_facts.items[i];
        dx_expr symbol = DX_NO_EXPR;
        if (dx_expr_symbols(analysis->ctx, fact.condition, &symbol, 1) != 1 ||
            !dx_is_small(dx_simplify(analysis->env, symbol)))
            analysis->stated_facts.items[kept++] = fact;
    }
    analysis->stated_facts.count = kept;
    dx_outdate_graph(analysis->graph);
}
