/* Removing what nothing needs. */

#include "passes/fold.h"

typedef struct marker {
    dx_context *ctx;
    uint8_t *live;
    dx_op_list pending;
} marker;

static void mark_producer(void *user, const dx_value *value)
{
    marker *m = user;
    if (value->op && !m->live[value->op->id] && dx_vec_push(m->ctx, m->pending, value->op))
        m->live[value->op->id] = true;
}

void dx_mark_live_ops(const dx_graph *graph, uint8_t *live)
{
    const dx_block *top = graph->top;
    marker m = {.ctx = graph->ctx, .live = live};
    for (uint32_t i = 0; i < top->ops.count; i++) {
        dx_op *op = top->ops.items[i];
        live[op->id] |= dx_effects_of(op) || dx_declares_input(op);
        if (live[op->id])
            (void)dx_vec_push(m.ctx, m.pending, op);
    }
    for (uint32_t i = 0; i < top->outputs.count; i++)
        mark_producer(&m, top->outputs.items[i]);
    while (m.pending.count)
        dx_visit_uses(m.pending.items[--m.pending.count], mark_producer, &m);
    free(m.pending.items);
}

void dx_erase_dead_ops(dx_graph *graph, const uint8_t *live)
{
    dx_block *top = graph->top;
    dx_op_list order = dx_schedule(graph, false);
    for (uint32_t i = order.count; i-- > 0;)
        if (!live[order.items[i]->id])
            (void)dx_op_erase((dx_op *)order.items[i]);
    free(order.items);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < top->constants.count; i++)
        if (dx_is_used(top->constants.items[i]))
            top->constants.items[kept++] = top->constants.items[i];
    graph->edit_count += top->constants.count - kept;
    top->constants.count = kept;
}
