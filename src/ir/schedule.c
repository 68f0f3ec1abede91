#include "ir/schedule.h"

#include "ir/rewrite.h"

const dx_value *dx_behind_borders(const dx_value *value)
{
    while (value) {
        const dx_op *call = value->op || value->constant ? NULL : value->block->parent;
        uint32_t index = 0;
        while (call && index < value->block->inputs.count &&
               value->block->inputs.items[index] != value)
            index++;
        if (value->op && dx_body_of(value->op))
            value = dx_body_of(value->op)->outputs.items[value - value->op->results];
        else if (call && dx_body_of(call) && index < call->operand_count && call->operands[index])
            value = call->operands[index];
        else
            break;
    }
    return value;
}

const dx_value *dx_outside_borders(const dx_value *value)
{
    const dx_block *body = value->block;
    const dx_op *holder = body->parent;
    for (uint32_t i = 0; dx_body_of(holder) == body && i < holder->result_count; i++)
        if (body->outputs.items[i] == value)
            return dx_outside_borders(&holder->results[i]);
    return value;
}

typedef struct use_visitor {
    void (*visit)(void *user, const dx_value *value);
    void *user;
    int depth;
} use_visitor;

static void visit_outer(const use_visitor *v, dx_value *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i] && values[i]->block->depth <= v->depth)
            v->visit(v->user, values[i]);
}

static void visit_own_uses(void *visitor, dx_op *op)
{
    visit_outer(visitor, op->operands, op->operand_count);
    DX_EACH_REGION (a, op)
        visit_outer(visitor, a->block->outputs.items, a->block->outputs.count);
}

void dx_visit_uses(const dx_op *op, void (*visit)(void *user, const dx_value *value), void *user)
{
    use_visitor v = {visit, user, op->block->depth};
    visit_own_uses(&v, (dx_op *)op);
    DX_EACH_REGION (a, op)
        dx_visit_ops(a->block, visit_own_uses, &v);
}

typedef struct scheduler {
    dx_context *ctx;
    dx_op_list order, pending;
    uint8_t *states; /* By op. */
    const dx_block *block;
    bool flattened;
} scheduler;

static void stack_producer(void *user, const dx_value *value)
{
    scheduler *s = user;
    if (value->op && value->block == s->block && s->states[value->op->id] == DX_OP_NEW)
        (void)dx_vec_push(s->ctx, s->pending, value->op);
}

static void schedule_block(scheduler *s, const dx_block *block)
{
    uint32_t base = s->pending.count;
    for (uint32_t i = block->ops.count; i-- > 0;)
        (void)dx_vec_push(s->ctx, s->pending, block->ops.items[i]);
    while (s->pending.count > base) {
        const dx_op *op = s->pending.items[s->pending.count - 1];
        dx_op_state state = s->states[op->id];
        s->states[op->id] = state == DX_OP_NEW ? DX_OP_WAITING : DX_OP_DONE;
        s->pending.count -= state != DX_OP_NEW;
        s->block = block;
        if (state == DX_OP_NEW)
            dx_visit_uses(op, stack_producer, s);
        else if (state == DX_OP_WAITING && s->flattened && dx_body_of(op))
            schedule_block(s, dx_body_of(op));
        else if (state == DX_OP_WAITING)
            (void)dx_vec_push(s->ctx, s->order, op);
    }
}

dx_op_list dx_schedule_block(const dx_block *block, uint8_t *states)
{
    scheduler s = {.ctx = block->graph->ctx, .states = states};
    schedule_block(&s, block);
    free(s.pending.items);
    return s.order;
}

dx_op_list dx_schedule(const dx_graph *graph, bool flattened)
{
    scheduler s = {.ctx = graph->ctx,
                   .states = dx_alloc_zeroed(graph->ctx, graph->op_count + 1U, 1),
                   .flattened = flattened};
    if (s.states)
        schedule_block(&s, graph->top);
    free(s.states);
    free(s.pending.items);
    return s.order;
}
