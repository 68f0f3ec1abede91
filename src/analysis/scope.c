/* Inferring a nested block, whose facts hold only inside it. */
#include "analysis/analysis.h"

static void forget_value(dx_analysis *analysis, const dx_value *value)
{
    if (!analysis->values.items[value->id].stated)
        analysis->values.items[value->id].memo = NULL;
}

/* A loop infers its body more than once. */
static void forget_block(dx_analysis *analysis, const dx_block *block)
{
    for (uint32_t i = 0; i < block->inputs.count; i++)
        forget_value(analysis, block->inputs.items[i]);
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        analysis->op_states.items[op->id] = DX_OP_NEW;
        for (uint32_t j = 0; j < op->result_count; j++)
            forget_value(analysis, &op->results[j]);
        for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
            if (a->kind == DX_ATTRIBUTE_BLOCK)
                forget_block(analysis, a->block);
    }
}

static void bind_inputs(dx_analysis *analysis, const dx_block *block, const dx_shape *const *shapes)
{
    for (uint32_t i = 0; i < block->inputs.count; i++) {
        const dx_value *input = block->inputs.items[i];
        dx_shape *shape =
            analysis->values.items[input->id].memo ? NULL : dx_copy_shape(analysis, shapes[i]);
        if (!shape)
            continue;
        shape->clock = 0;
        dx_name_unknowns(analysis, input, shape, DX_CAUSE_CONTENTS);
        analysis->values.items[input->id].memo = shape;
    }
}

static bool is_local(dx_analysis *analysis, dx_expr e)
{
    return dx_birth(analysis->env, e) > analysis->scope_birth;
}

static dx_expr for_outside(dx_analysis *analysis, dx_expr e)
{
    return is_local(analysis, e) ? DX_NO_EXPR : dx_present(analysis->env, e);
}

static bool has_local_reals(dx_analysis *analysis, const dx_shape *shape)
{
    for (int i = 0; shape->elements && dx_dtype_is_float(shape->dtype) && i < shape->element_count;
         i++) {
        dx_real real = shape->elements[i] ? dx_real_at(analysis, shape->elements[i]) : (dx_real){0};
        if (is_local(analysis, real.numerator) || is_local(analysis, real.denominator) ||
            is_local(analysis, real.valid_if))
            return true;
    }
    return false;
}

static const dx_shape *exported(dx_analysis *analysis, const dx_shape *shape)
{
    shape = dx_map_shape(analysis, shape, for_outside);
    bool spoilt = has_local_reals(analysis, shape);
    for (int i = 0; shape->items && i < shape->element_count; i++)
        spoilt |= has_local_reals(analysis, shape->items[i + 1]);
    dx_shape *plain = spoilt ? dx_copy_shape(analysis, shape) : NULL;
    if (!plain)
        return shape;
    plain->elements = NULL;
    plain->element_count = 0;
    return plain;
}

static void run_block(dx_analysis *analysis, const dx_block *block, const dx_shape *const *inputs,
                      const dx_shape **outputs)
{
    uint32_t birth = dx_latest_birth(analysis->env);
    bind_inputs(analysis, block, inputs);
    for (uint32_t i = 0; i < block->ops.count && !dx_has_failed(analysis); i++)
        dx_infer_op(analysis, block->ops.items[i]);
    analysis->scope_birth = birth;
    for (uint32_t i = 0; i < block->outputs.count && !dx_has_failed(analysis); i++) {
        const dx_value *output = block->outputs.items[i];
        dx_infer_leaf(analysis, output);
        if (!dx_has_failed(analysis))
            outputs[i] = exported(analysis, dx_current_shape(analysis, output));
    }
}

/* Moves the guards from `first` on out of the list, except those on the block's own symbols. */
static dx_guard *take_guards(dx_rule *r, uint32_t first, uint32_t *count)
{
    dx_analysis *analysis = r->analysis;
    dx_guard *taken = dx_rule_alloc(r, (analysis->guards.count - first) * sizeof *taken);
    *count = 0;
    for (uint32_t i = first; taken && i < analysis->guards.count; i++)
        if (!is_local(analysis, analysis->guards.items[i].condition))
            taken[(*count)++] = analysis->guards.items[i];
    analysis->guards.count = first;
    return taken;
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

const dx_shape *const *dx_infer_block(dx_rule *r, const dx_block *block, dx_expr condition,
                                      const dx_shape *const *inputs)
{
    dx_analysis *analysis = r->analysis;
    const dx_shape **outputs = dx_rule_alloc(r, block->outputs.count * sizeof(dx_shape *));
    condition = dx_simplify(r->env, condition);
    forget_block(analysis, block);
    if (r->stopped || condition == DX_FALSE || dx_env_checkpoint(r->env) != DX_OK)
        return NULL;

    uint32_t first_guard = analysis->guards.count, guard_count;
    analysis->scope_depth++;
    bool runs = dx_assume(r->env, condition);
    if (runs)
        run_block(analysis, block, inputs, outputs);
    const dx_guard *guards = take_guards(r, first_guard, &guard_count);
    analysis->scope_depth--;
    dx_env_rollback(r->env);

    if (analysis->failure == DX_ERROR_CONTRADICTION && condition != DX_TRUE) {
        analysis->failure = DX_OK;
        runs = false;
    }
    r->stopped |= dx_has_failed(analysis);
    if (!runs) {
        forget_block(analysis, block);
        if (condition)
            dx_require(r, dx_not(r->env, condition),
                       DX_BECAUSE("has a subgraph that cannot run when $1", .a = condition));
    }
    for (uint32_t i = 0; runs && i < guard_count; i++)
        export_guard(r, guards[i], condition);
    return runs && !r->stopped ? outputs : NULL;
}
