/* Trying one side of a branch on the ops that come after it. */
#include "analysis/scope.h"
#include "analysis/state.h"

enum {
    MAX_OPS_AHEAD = 256 /* A wrong rank is noticed by one of the next few layers, or never. */
};

static bool is_ready(dx_analysis *analysis, const dx_value *value, const dx_block *home)
{
    if (!value || value->block->depth > home->depth)
        return true;
    if (!value->op)
        dx_infer_leaf(analysis, value);
    return analysis->values.items[value->id].memo;
}

/* Whether all that the op takes from `home` or further out has been inferred. */
static bool can_run(dx_analysis *analysis, const dx_op *op, const dx_block *home)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (!is_ready(analysis, op->operands[i], home))
            return false;
    DX_EACH_REGION (region, op) {
        for (uint32_t i = 0; i < region->block->outputs.count; i++)
            if (!is_ready(analysis, region->block->outputs.items[i], home))
                return false;
        for (uint32_t i = 0; i < region->block->ops.count; i++)
            if (!can_run(analysis, region->block->ops.items[i], home))
                return false;
    }
    return true;
}

static void forget_results(dx_analysis *analysis, const dx_op *op)
{
    for (uint32_t i = 0; i < op->result_count; i++) {
        dx_value_state *state = &analysis->values.items[op->results[i].id];
        if (!state->stated)
            state->memo = state->first = NULL;
    }
}

/* Runs the ops after this one that are ready, and forgets them again. */
static void run_ahead(dx_analysis *analysis, const dx_op *op)
{
    const dx_block *block = op->block;
    const dx_op *tried[MAX_OPS_AHEAD];
    uint32_t at = 0, count = 0;
    while (at < block->ops.count && block->ops.items[at++] != op)
        continue;
    for (uint32_t end = at + MAX_OPS_AHEAD;
         at < end && at < block->ops.count && !dx_has_failed(analysis); at++) {
        const dx_op *next = block->ops.items[at];
        if (analysis->op_states.items[next->id] != DX_OP_DONE && dx_has_rule(next) &&
            !dx_declares_input(next) && can_run(analysis, next, block))
            dx_run_rule(analysis, tried[count++] = next);
    }
    while (count--) {
        forget_results(analysis, tried[count]);
        DX_EACH_REGION (region, tried[count])
            dx_forget_block(analysis, region->block);
    }
}

static bool may_look_ahead(const dx_rule *r)
{
    /* A pass may erase the op that would fail. A dry run finds its results inferred already. */
    for (int i = 0; i < dx_result_count(r); i++)
        if (r->analysis->values.items[r->op->results[i].id].memo)
            return false;
    return !r->stopped && !r->analysis->is_looking_ahead && !dx_is_rewriting(r) &&
           dx_may_repeat_blocks(r);
}

dx_failure_ahead dx_look_ahead(const dx_scope *scope, const dx_outcome *results)
{
    dx_rule *r = scope->r;
    dx_analysis *analysis = r->analysis;
    if (!may_look_ahead(r) || dx_env_checkpoint(r->env) != DX_OK)
        return (dx_failure_ahead){0};
    uint32_t guards = analysis->guards.count;
    const dx_op *running = analysis->running;
    if (analysis->scope_depth++ == 0)
        analysis->runs_before_scope = analysis->rule_runs;
    analysis->is_looking_ahead = true;

    bool is_possible = dx_assume(r->env, scope->condition);
    for (int i = 0; is_possible && i < dx_result_count(r); i++)
        dx_bind_inside(analysis, &r->op->results[i], results[i].shape);
    if (is_possible && !dx_has_failed(analysis))
        run_ahead(analysis, r->op);
    forget_results(analysis, r->op);

    analysis->is_looking_ahead = false;
    analysis->scope_depth--;
    analysis->running = running;
    analysis->guards.count = guards;
    dx_env_rollback(r->env);
    if (analysis->failure != DX_ERROR_CONTRADICTION) {
        r->stopped |= dx_has_failed(analysis);
        return (dx_failure_ahead){0};
    }
    analysis->failure = DX_OK;
    analysis->has_looked_ahead = true;
    return (dx_failure_ahead){analysis->unmet.op, analysis->unmet.reason};
}
