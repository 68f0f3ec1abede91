/* Entering and leaving a nested block. */
#include "analysis/scope.h"

#include "analysis/state.h"

#include <assert.h>

enum {
    /* Rule runs within one visit of an outermost block. Four passes over a loop of eight thousand
     * ops fit, and take a fraction of a second. */
    MAX_REPEATED_RUNS = 1 << 15
};

static void forget_value(dx_analysis *analysis, const dx_value *value)
{
    if (!analysis->values.items[value->id].stated)
        analysis->values.items[value->id].memo = NULL;
}

/* A loop infers its body more than once. */
void dx_forget_block(dx_analysis *analysis, const dx_block *block)
{
    for (uint32_t i = 0; i < block->inputs.count; i++)
        forget_value(analysis, block->inputs.items[i]);
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        analysis->op_states.items[op->id] = DX_OP_NEW;
        for (uint32_t j = 0; j < op->result_count; j++)
            forget_value(analysis, &op->results[j]);
        DX_EACH_REGION (a, op)
            dx_forget_block(analysis, a->block);
    }
}

void dx_bind_inside(dx_analysis *analysis, const dx_value *value, const dx_shape *like)
{
    dx_shape *shape = analysis->values.items[value->id].memo ? NULL : dx_copy_shape(analysis, like);
    if (!shape)
        return;
    shape->clock = 0;
    dx_name_unknowns(analysis, value, shape, DX_CAUSE_CONTENTS);
    analysis->values.items[value->id].memo = shape;
}

dx_scope dx_enter_block(dx_rule *r, const dx_block *block, dx_expr condition,
                        const dx_shape *const *inputs)
{
    dx_analysis *analysis = r->analysis;
    dx_scope scope = {.r = r,
                      .block = block,
                      .condition = dx_simplify(r->env, condition),
                      .birth = dx_latest_birth(r->env),
                      .first_guard = analysis->guards.count};
    dx_forget_block(analysis, block);
    if (r->stopped || dx_env_checkpoint(r->env) != DX_OK)
        return scope;
    if (analysis->scope_depth++ == 0)
        analysis->runs_before_scope = analysis->rule_runs;
    scope.is_open = true;
    if (block->ops.count &&
        dx_vec_extend(analysis->ctx, analysis->conditions, analysis->graph->op_count))
        analysis->conditions.items[block->ops.items[0]->id] = dx_present(r->env, scope.condition);
    scope.runs = dx_assume(r->env, scope.condition);
    for (uint32_t i = 0; scope.runs && i < block->inputs.count; i++)
        dx_bind_inside(analysis, block->inputs.items[i], inputs[i]);
    scope.runs &= !dx_has_failed(analysis);
    return scope;
}

void dx_assume_inside(dx_scope *scope, dx_expr condition)
{
    scope->runs = scope->runs && dx_assume(scope->r->env, condition);
}

bool dx_run_block(dx_scope *scope)
{
    dx_analysis *analysis = scope->r->analysis;
    const dx_block *block = scope->block;
    for (uint32_t i = 0; scope->runs && i < block->ops.count && !dx_has_failed(analysis); i++)
        dx_infer_op(analysis, block->ops.items[i]);
    for (uint32_t i = 0; scope->runs && i < block->outputs.count && !dx_has_failed(analysis); i++)
        dx_infer_leaf(analysis, block->outputs.items[i]);
    scope->runs &= !dx_has_failed(analysis);
    return scope->runs;
}

const dx_shape *dx_shape_inside(const dx_scope *scope, const dx_value *value)
{
    return dx_current_shape(scope->r->analysis, value);
}

/* Moves the block's guards out of the list, and keeps those that mean something outside. */
static void take_guards(dx_scope *scope)
{
    dx_analysis *analysis = scope->r->analysis;
    dx_guard *taken =
        dx_rule_alloc(scope->r, (analysis->guards.count - scope->first_guard) * sizeof *taken);
    for (uint32_t i = scope->first_guard; taken && i < analysis->guards.count; i++) {
        dx_guard guard = analysis->guards.items[i];
        if (dx_birth(analysis->env, guard.condition) <= scope->birth)
            taken[scope->guard_count++] = guard;
        else if (!scope->lost_guard)
            scope->lost_guard = guard.op;
    }
    scope->guards = taken;
    analysis->guards.count = scope->first_guard;
}

/* The guard names the op that fails, if there is one. */
static void avoid_block(const dx_scope *scope, dx_guard cause)
{
    dx_rule *r = scope->r;
    dx_expr avoided = dx_not(r->env, scope->condition);
    if (!cause.op || !avoided || r->stopped || dx_is_refuted(r->env, avoided) ||
        !dx_add_guard(r->analysis, (dx_guard){avoided, DX_GUARD_REQUIRED, cause.op, cause.reason}))
        dx_require(r, avoided,
                   DX_BECAUSE("has a subgraph that cannot run when $1", .a = scope->condition));
}

void dx_rule_out_block(const dx_scope *scope, dx_failure_ahead failure)
{
    dx_forget_block(scope->r->analysis, scope->block);
    avoid_block(scope, (dx_guard){.op = failure.op, .reason = failure.reason});
}

bool dx_leave_block(dx_scope *scope)
{
    dx_rule *r = scope->r;
    dx_analysis *analysis = r->analysis;
    if (!scope->is_open)
        return false;
    assert(analysis->scope_depth > 0 && scope->first_guard <= analysis->guards.count);
    take_guards(scope);
    analysis->scope_depth--;
    dx_env_rollback(r->env);

    dx_guard cause = analysis->failure ? analysis->unmet : (dx_guard){0};
    if (analysis->failure == DX_ERROR_CONTRADICTION && scope->condition != DX_TRUE)
        analysis->failure = DX_OK;
    r->stopped |= dx_has_failed(analysis);
    if (!scope->runs) {
        dx_forget_block(analysis, scope->block);
        avoid_block(scope, cause);
    }
    return scope->runs && !r->stopped;
}

static void export_guard(dx_rule *r, dx_guard guard, dx_expr condition)
{
    if (condition)
        guard.condition = dx_or(r->env, dx_not(r->env, condition), guard.condition);
    if (guard.kind == DX_GUARD_ASSUMED) {
        if (!dx_rely_on(r, guard.condition, guard.reason))
            dx_give_up(r);
    } else if (condition && !r->stopped && !dx_add_guard(r->analysis, guard)) {
        dx_reject(r, "no input meets what its subgraphs require");
    }
}

void dx_export_guards(const dx_scope *scope, dx_expr condition, dx_expr symbol, dx_expr value)
{
    dx_rule *r = scope->r;
    for (uint32_t i = 0; i < scope->guard_count; i++) {
        dx_guard guard = scope->guards[i];
        guard.condition = dx_expr_at(r, guard.condition, symbol, value);
        guard.reason.a = dx_expr_at(r, guard.reason.a, symbol, value);
        guard.reason.b = dx_expr_at(r, guard.reason.b, symbol, value);
        if (guard.condition)
            export_guard(r, guard, condition);
    }
}

void dx_check_exported(const dx_scope *scope, dx_expr whenever)
{
    dx_rule *r = scope->r;
    const char *why = "needs something that is known only inside its subgraph";
    if (scope->lost_guard)
        dx_add_note(r, (dx_note){DX_NOTE_UNCHECKED, scope->lost_guard, .reason.text = why});
    if (!scope->guard_count || r->stopped || dx_env_checkpoint(r->env) != DX_OK)
        return;
    bool may_run = dx_assume(r->env, whenever);
    for (uint32_t i = 0; may_run && i < scope->guard_count; i++) {
        dx_guard guard = scope->guards[i];
        if (dx_env_prove(r->env, guard.condition) != DX_TRUTH_TRUE)
            dx_add_note(r,
                        (dx_note){DX_NOTE_UNCHECKED, guard.op,
                                  .reason.text =
                                      "needs something on only some of the runs of its subgraph"});
    }
    dx_env_rollback(r->env);
}

void dx_export_common_guards(const dx_scope *scope, const dx_scope *other)
{
    dx_rule *r = scope->r;
    for (uint32_t i = 0; i < scope->guard_count && other->guard_count && !r->stopped; i++) {
        if (scope->guards[i].kind != DX_GUARD_REQUIRED || dx_env_checkpoint(r->env) != DX_OK)
            continue;
        for (uint32_t j = 0; j < other->guard_count; j++)
            if (other->guards[j].kind == DX_GUARD_REQUIRED)
                (void)dx_assume(r->env, other->guards[j].condition);
        bool is_common = dx_env_prove(r->env, scope->guards[i].condition) == DX_TRUTH_TRUE;
        dx_env_rollback(r->env);
        if (is_common)
            export_guard(r, scope->guards[i], DX_TRUE);
    }
}

dx_outcome *dx_explore_block(dx_rule *r, const dx_block *block, dx_expr condition,
                             const dx_shape *const *inputs, dx_scope *scope)
{
    *scope = dx_enter_block(r, block, condition, inputs);
    dx_outcome *outcomes = dx_run_block(scope) ? dx_block_outcomes(scope) : NULL;
    return dx_leave_block(scope) ? outcomes : NULL;
}

void dx_export_block(const dx_scope *scope)
{
    dx_export_guards(scope, scope->condition, DX_NO_EXPR, DX_NO_EXPR);
    dx_scope unexported = *scope;
    unexported.guard_count = scope->condition ? 0 : scope->guard_count;
    dx_check_exported(&unexported, DX_TRUE);
}

dx_outcome *dx_infer_block(dx_rule *r, const dx_block *block, dx_expr condition,
                           const dx_shape *const *inputs)
{
    dx_scope scope;
    dx_outcome *outcomes = dx_explore_block(r, block, condition, inputs, &scope);
    if (outcomes)
        dx_export_block(&scope);
    return r->stopped ? NULL : outcomes;
}

bool dx_may_repeat_blocks(const dx_rule *r)
{
    const dx_analysis *analysis = r->analysis;
    return !analysis->scope_depth ||
           analysis->rule_runs - analysis->runs_before_scope < MAX_REPEATED_RUNS;
}

dx_expr dx_trip_symbol(dx_rule *r, const dx_value *counter)
{
    dx_origin origin = {.value = counter ? counter : r->op->results,
                        .position = counter ? 0 : -1,
                        .is_element = true,
                        .cause = DX_CAUSE_CONTENTS};
    return dx_fresh_symbol(r->analysis, origin, DX_INT64);
}
