/* The order in which a graph's ops can run. */
#include "fusion/group.h"
#include "ir/rewrite.h"

/* The block of an op that does nothing but run it, once. */
static const dx_block *plain_body(const dx_op *op)
{
    if (!op || !op->has_blocks)
        return NULL;
    bool is_group =
        strcmp(op->def->type, "cinn_op.group") == 0 || strcmp(op->def->type, "cinn_op.fusion") == 0;
    const dx_block *body = dx_op_get_block(op, is_group ? DX_FIRST_REGION : DX_FUNCTION_BODY);
    return body && body->outputs.count >= op->result_count ? body : NULL;
}

const dx_value *dx_behind_borders(const dx_value *value)
{
    while (value) {
        const dx_op *call = value->op || value->constant ? NULL : value->block->parent;
        uint32_t index = 0;
        while (call && index < value->block->inputs.count &&
               value->block->inputs.items[index] != value)
            index++;
        if (value->op && plain_body(value->op))
            value = plain_body(value->op)->outputs.items[value - value->op->results];
        else if (call && plain_body(call) && index < call->operand_count && call->operands[index])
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
    for (uint32_t i = 0; plain_body(holder) == body && i < holder->result_count; i++)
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
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        if (a->kind == DX_ATTRIBUTE_BLOCK)
            visit_outer(visitor, a->block->outputs.items, a->block->outputs.count);
}

void dx_visit_uses(const dx_op *op, void (*visit)(void *user, const dx_value *value), void *user)
{
    use_visitor v = {visit, user, op->block->depth};
    visit_own_uses(&v, (dx_op *)op);
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        if (a->kind == DX_ATTRIBUTE_BLOCK)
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

/* Inference has shown that there is no cycle. */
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
        else if (state == DX_OP_WAITING && s->flattened && plain_body(op))
            schedule_block(s, plain_body(op));
        else if (state == DX_OP_WAITING)
            (void)dx_vec_push(s->ctx, s->order, op);
    }
}

dx_op_list dx_schedule(dx_analysis *analysis, bool flattened)
{
    scheduler s = {.ctx = dx_analysis_context(analysis),
                   .states = dx_alloc_zeroed(dx_analysis_context(analysis),
                                             dx_graph_of(analysis)->op_count + 1U, 1),
                   .flattened = flattened};
    if (s.states)
        schedule_block(&s, dx_graph_of(analysis)->top);
    free(s.states);
    free(s.pending.items);
    return s.order;
}
