/* Removing what nothing needs. */

#include "passes/walk.h"

typedef struct marker {
    const dx_walk *walk;
    dx_context *ctx;
    uint8_t *live;
    bool *is_needed; /* By value. */
    dx_op_list pending;
} marker;

static void mark(marker *m, const dx_op *op)
{
    while (op && op->block->parent && !dx_is_open(m->walk, op->block->parent))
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

static void mark_block(marker *m, const dx_block *block)
{
    for (uint32_t i = 0; i < block->ops.count; i++) {
        dx_op *op = block->ops.items[i];
        m->live[op->id] |= dx_effects_of(op) || dx_declares_input(op);
        if (m->live[op->id])
            (void)dx_vec_push(m->ctx, m->pending, op);
    }
    for (uint32_t i = 0; i < block->outputs.count; i++)
        mark_producer(m, block->outputs.items[i]);
}

static void mark_uses(marker *m, const dx_op *op)
{
    if (!dx_is_open(m->walk, op)) {
        dx_visit_uses(op, mark_producer, m);
        return;
    }
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i])
            mark_producer(m, op->operands[i]);
    DX_EACH_REGION (a, op)
        mark_block(m, a->block);
}

uint32_t dx_mark_live_ops(const dx_walk *walk, uint8_t *live)
{
    const dx_graph *graph = walk->graph;
    marker m = {.walk = walk,
                .ctx = graph->ctx,
                .live = live,
                .is_needed =
                    dx_alloc_zeroed(graph->ctx, (size_t)graph->value_count + 1, sizeof(bool))};
    uint32_t count = 0;
    if (m.is_needed)
        mark_block(&m, graph->top);
    for (; m.pending.count; count++)
        mark_uses(&m, m.pending.items[--m.pending.count]);
    free(m.pending.items);
    free(m.is_needed);
    return count;
}

static void erase_in_block(const dx_walk *walk, dx_block *block, const uint8_t *live,
                           uint8_t *states)
{
    dx_op_list order = dx_schedule_block(block, states);
    for (uint32_t i = order.count; i-- > 0;) {
        dx_op *op = (dx_op *)order.items[i];
        if (!live[op->id])
            (void)dx_op_erase(op);
        DX_EACH_REGION (a, op)
            if (live[op->id] && dx_is_open(walk, op))
                erase_in_block(walk, a->block, live, states);
    }
    free(order.items);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->constants.count; i++)
        if (dx_is_used(block->constants.items[i]))
            block->constants.items[kept++] = block->constants.items[i];
    walk->graph->edit_count += block->constants.count - kept;
    block->constants.count = kept;
}

void dx_erase_dead_ops(const dx_walk *walk, const uint8_t *live)
{
    dx_graph *graph = walk->graph;
    uint8_t *states = dx_alloc_zeroed(graph->ctx, graph->op_count + 1U, 1);
    if (!graph->ctx->out_of_memory)
        erase_in_block(walk, graph->top, live, states);
    free(states);
}

uint32_t dx_count_used_ops(dx_editor *e, const dx_walk *walk)
{
    uint8_t *live = dx_arena_zeroed(&e->arena, e->graph->op_count);
    return live ? dx_mark_live_ops(walk, live) : 0;
}

void dx_erase_unused_ops(dx_editor *e, const dx_walk *walk)
{
    uint8_t *live = dx_arena_zeroed(&e->arena, e->graph->op_count);
    if (live) {
        dx_mark_live_ops(walk, live);
        dx_erase_dead_ops(walk, live);
    }
}
