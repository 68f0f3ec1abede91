/* Reading an analysis's state from the layers above. */
#include "analysis/state.h"

dx_context *dx_analysis_context(const dx_analysis *analysis)
{
    return analysis->ctx;
}

dx_graph *dx_graph_of(const dx_analysis *analysis)
{
    return analysis->graph;
}

dx_env *dx_env_of(const dx_analysis *analysis)
{
    return analysis->env;
}

dx_arena *dx_arena_of(dx_analysis *analysis)
{
    return &analysis->arena;
}

dx_guard_span dx_guards_of(const dx_analysis *analysis)
{
    return (dx_guard_span){analysis->guards.items, analysis->guards.count};
}

uint32_t dx_stated_fact_count(const dx_analysis *analysis)
{
    return analysis->stated_facts.count;
}

dx_failure dx_failure_of(const dx_analysis *analysis)
{
    return (dx_failure){analysis->failure, analysis->failure_message, analysis->unmet};
}

bool dx_has_run(const dx_analysis *analysis, const dx_op *op)
{
    return op->id < analysis->op_states.count && analysis->op_states.items[op->id] == DX_OP_DONE;
}

static dx_value_state state_of(const dx_analysis *analysis, const dx_value *value)
{
    return value && value->id < analysis->values.count ? analysis->values.items[value->id]
                                                       : (dx_value_state){0};
}

const dx_shape *dx_stored_shape(const dx_analysis *analysis, const dx_value *value)
{
    return state_of(analysis, value).memo;
}

const dx_shape *dx_first_shape(const dx_analysis *analysis, const dx_value *value)
{
    dx_value_state state = state_of(analysis, value);
    return state.first ? state.first : state.memo;
}

const dx_shape *dx_stated_shape(const dx_analysis *analysis, const dx_value *value)
{
    return state_of(analysis, value).stated;
}

bool dx_is_substituted(const dx_analysis *analysis, dx_expr symbol)
{
    for (uint32_t i = 0; i < analysis->stated_facts.count; i++)
        if (analysis->stated_facts.items[i].solve_for == symbol)
            return true;
    return false;
}

dx_expr dx_block_condition(const dx_analysis *analysis, const dx_block *block)
{
    return block->ops.count && block->ops.items[0]->id < analysis->conditions.count
               ? analysis->conditions.items[block->ops.items[0]->id]
               : DX_NO_EXPR;
}
