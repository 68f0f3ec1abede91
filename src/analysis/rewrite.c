/* The rewrites that the analysis takes part in, and checkpoints. */
#include "ir/rewrite.h"
#include "analysis/analysis.h"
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
