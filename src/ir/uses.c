/* Who uses each value. */
#include "ir/aliases.h"
#include "ir/rewrite.h"

void dx_visit_ops(const dx_block *block, void (*visit)(void *user, dx_op *op), void *user)
{
    for (uint32_t i = 0; i < block->ops.count; i++) {
        dx_op *op = block->ops.items[i];
        DX_EACH_REGION (a, op)
            dx_visit_ops(a->block, visit, user);
        visit(user, op);
    }
}

void dx_note_use(const dx_value *value, dx_op *user)
{
    dx_graph *graph = value ? value->block->graph : NULL;
    dx_outdate_overwrites(value, user);
    if (!graph || !user || !graph->has_users ||
        !dx_vec_extend(graph->ctx, graph->users, graph->value_count))
        return;
    dx_users *users = &graph->users.items[value->id];
    if (users->count == users->capacity) {
        uint32_t capacity = users->capacity ? 4 * users->capacity : 1;
        dx_op **grown = dx_arena_alloc(&graph->arena, capacity * sizeof(dx_op *));
        if (!grown)
            return;
        if (users->count)
            memcpy(grown, users->items, users->count * sizeof(dx_op *));
        users->items = grown;
        users->capacity = capacity;
    }
    users->items[users->count++] = user;
}

void dx_forget_use(const dx_value *value, const dx_op *user)
{
    dx_graph *graph = value ? value->block->graph : NULL;
    dx_outdate_overwrites(value, user);
    if (!graph || value->id >= graph->users.count)
        return;
    dx_users *users = &graph->users.items[value->id];
    for (uint32_t i = users->count; i-- > 0;) {
        if (users->items[i] == user) {
            users->items[i] = users->items[--users->count];
            return;
        }
    }
}

static void note_uses_of(void *unused, dx_op *op)
{
    (void)unused;
    for (uint32_t i = 0; i < op->operand_count; i++)
        dx_note_use(op->operands[i], op);
    DX_EACH_REGION (a, op)
        for (uint32_t i = 0; i < a->block->outputs.count; i++)
            dx_note_use(a->block->outputs.items[i], op);
}

dx_users dx_users_of(const dx_value *value)
{
    dx_graph *graph = value->block->graph;
    if (!graph->has_users) {
        graph->has_users = true;
        dx_visit_ops(graph->top, note_uses_of, NULL);
    }
    return value->id < graph->users.count ? graph->users.items[value->id] : (dx_users){0};
}

bool dx_is_graph_output(const dx_value *value)
{
    const dx_block *top = value->block->graph->top;
    for (uint32_t i = 0; i < top->outputs.count; i++)
        if (top->outputs.items[i] == value)
            return true;
    return false;
}

bool dx_is_used(const dx_value *value)
{
    return dx_users_of(value).count || dx_is_graph_output(value);
}

size_t dx_value_user_count(dx_value *value)
{
    return value ? dx_users_of(value).count : 0;
}

dx_op *dx_value_user(dx_value *value, size_t index)
{
    return index < dx_value_user_count(value) ? dx_users_of(value).items[index] : NULL;
}
