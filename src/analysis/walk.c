/* The lazy walk: back through defining ops on an explicit stack, then forward through their rules.
 */
#include "analysis/state.h"

#include <assert.h>

static void stack_if_outside(dx_analysis *analysis, const dx_value *value, const dx_op *op)
{
    if (value && value->block->depth <= op->block->depth)
        (void)dx_vec_push(analysis->ctx, analysis->captures, value);
}

/* Stacks the values from outside `op` that the blocks of `within` use. */
static void stack_captures(dx_analysis *analysis, const dx_op *op, const dx_op *within)
{
    for (const dx_attribute *attribute = within->attributes; attribute;
         attribute = attribute->next) {
        if (attribute->kind != DX_ATTRIBUTE_BLOCK)
            continue;
        const dx_block *block = attribute->block;
        for (uint32_t i = 0; i < block->outputs.count; i++)
            stack_if_outside(analysis, block->outputs.items[i], op);
        for (uint32_t i = 0; i < block->ops.count; i++) {
            const dx_op *inner = block->ops.items[i];
            for (uint32_t j = 0; j < inner->operand_count; j++)
                stack_if_outside(analysis, inner->operands[j], op);
            if (inner->has_blocks)
                stack_captures(analysis, op, inner);
        }
    }
}

static void report_cycle(dx_analysis *analysis, const dx_op *op)
{
    dx_text message = {.ctx = analysis->ctx};
    dx_text_put(&message, "the graph has a cycle: op ");
    dx_put_op_label(&message, op);
    dx_text_put(&message, " depends on its own result");
    dx_fail_analysis(analysis, DX_ERROR_FORMAT, &message);
}

static void enter(dx_analysis *analysis, const dx_op *op)
{
    if (analysis->op_states.items[op->id] == DX_OP_WAITING) {
        report_cycle(analysis, op);
    } else if (dx_vec_push(analysis->ctx, analysis->frames,
                           (dx_frame){op, 0, analysis->captures.count})) {
        analysis->op_states.items[op->id] = DX_OP_WAITING;
        if (op->has_blocks)
            stack_captures(analysis, op, op);
    }
}

void dx_infer_leaf(dx_analysis *analysis, const dx_value *value)
{
    if (analysis->values.items[value->id].memo)
        return;
    dx_shape shape = value->constant ? dx_shape_of_tensor(analysis, value->constant)
                                     : dx_shape_of_type(analysis, NULL);
    if (value->is_volatile)
        dx_forget_contents(analysis, &shape);
    analysis->values.items[value->id].memo = dx_copy_shape(analysis, &shape);
}

/* The op to run before the frame's own, or NULL if that is ready. */
static const dx_op *next_dependency(dx_analysis *analysis, dx_frame *frame)
{
    for (;;) {
        const dx_value *value;
        if (frame->next_operand < frame->op->operand_count)
            value = frame->op->operands[frame->next_operand++];
        else if (analysis->captures.count > frame->first_capture)
            value = analysis->captures.items[--analysis->captures.count];
        else
            return NULL;
        if (!value || analysis->values.items[value->id].memo)
            continue;
        if (value->op)
            return value->op;
        dx_infer_leaf(analysis, value);
    }
}

void dx_infer_op(dx_analysis *analysis, const dx_op *op)
{
    uint32_t base = analysis->frames.count, first_capture = analysis->captures.count;
    if (analysis->op_states.items[op->id] != DX_OP_DONE && !dx_declares_input(op))
        enter(analysis, op);
    while (analysis->frames.count > base && !dx_has_failed(analysis)) {
        dx_frame *frame = &analysis->frames.items[analysis->frames.count - 1];
        const dx_op *dependency = next_dependency(analysis, frame);
        if (dependency) {
            enter(analysis, dependency);
        } else if (!dx_has_failed(analysis)) {
            const dx_op *ready = frame->op;
            dx_run_rule(analysis, ready);
            analysis->op_states.items[ready->id] = DX_OP_DONE;
            analysis->frames.count--;
        }
    }
    analysis->frames.count = base;
    analysis->captures.count = first_capture;
}

void dx_infer_value(dx_analysis *analysis, const dx_value *value)
{
    if (analysis->values.items[value->id].memo)
        return;
    /* A nested block is inferred only by the rule of the op that holds it. */
    const dx_op *op = value->op;
    for (const dx_block *block = value->block; block->parent; block = block->parent->block)
        op = block->parent;
    if (op)
        dx_infer_op(analysis, op);
    if (!dx_has_failed(analysis))
        dx_infer_leaf(analysis, value);
}

static dx_expr simplify(dx_analysis *analysis, dx_expr e)
{
    return dx_simplify(analysis->env, e);
}

static bool are_simplified(dx_env *env, const dx_expr *list, int count)
{
    for (int i = 0; i < count; i++)
        if (!dx_is_small(list[i]) && dx_simplify(env, list[i]) != list[i])
            return false;
    return true;
}

const dx_shape *dx_renormalise(dx_analysis *analysis, const dx_shape *shape)
{
    bool has_only_dims = !shape->elements && !shape->extrema && !shape->items;
    return has_only_dims && are_simplified(analysis->env, shape->dims, shape->rank)
               ? shape
               : dx_map_shape(analysis, shape, simplify);
}

const dx_shape *dx_current_shape(dx_analysis *analysis, const dx_value *value)
{
    const dx_shape **memo = &analysis->values.items[value->id].memo;
    assert(*memo);
    uint32_t clock = dx_env_clock(analysis->env);
    if ((*memo)->clock == clock)
        return *memo;
    const dx_shape *current = dx_renormalise(analysis, *memo);
    /* Inside a block the facts are local, and must not leak into memos from outside it. */
    if (!analysis->scope_depth) {
        ((dx_shape *)current)->clock = clock;
        *memo = current;
    }
    return current;
}
