/* Removing what nothing needs. */

#include "passes/fold.h"

typedef struct marker {
    dx_context *ctx;
    uint8_t *live;
    bool *is_needed; /* By value. */
    dx_op_list pending;
} marker;

static void mark(marker *m, const dx_op *op)
{
    while (op && op->block->parent)
        op = op->block->parent;
    if (op && !m->live[op->id] && dx_vec_push(m->ctx, m->pending, op))
        m->live[op->id] = true;
}

/* A pinned value that is needed keeps all its users. */
static void mark_producer(void *user, const dx_value *value)
{
    marker *m = user;
    if (m->is_needed[value->id])
        return;
    m->is_needed[value->id] = true;
    mark(m, value->op);
    dx_users users = value->is_pinned ? dx_users_of(value) : (dx_users){0};
    for (uint32_t i = 0; i < users.count; i++)
        mark(m, users.items[i]);
}

void dx_mark_live_ops(const dx_graph *graph, uint8_t *live)
{
    const dx_block *top = graph->top;
    marker m = {.ctx = graph->ctx,
                .live = live,
                .is_needed =
                    dx_alloc_zeroed(graph->ctx, (size_t)graph->value_count + 1, sizeof(bool))};
    if (!m.is_needed)
        return;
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
    free(m.is_needed);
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
