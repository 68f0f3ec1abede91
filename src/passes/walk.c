#include "passes/walk.h"

static bool may_enter(const dx_editor *e, const dx_op *op)
{
    if (!op->has_blocks || !e->build->has_plain_blocks || !e->build->has_plain_blocks(op) ||
        op->def->host_rule)
        return false;
    DX_EACH_REGION (a, op)
        if (a->block->ops.count && !dx_has_run(e->analysis, a->block->ops.items[0]))
            return false;
    return true;
}

static void walk_block(dx_editor *e, dx_walk *walk, const dx_block *block, uint8_t *states)
{
    dx_op_list order = dx_schedule_block(block, states);
    for (uint32_t i = 0; i < order.count; i++) {
        const dx_op *op = order.items[i];
        walk->is_open[op->id] = may_enter(e, op);
        DX_EACH_REGION (a, op)
            if (walk->is_open[op->id])
                walk_block(e, walk, a->block, states);
        (void)dx_vec_push(e->ctx, walk->order, op);
    }
    free(order.items);
}

dx_walk dx_walk_of(dx_editor *e)
{
    dx_walk walk = {.graph = e->graph, .is_open = dx_arena_zeroed(&e->arena, e->graph->op_count)};
    uint8_t *states = dx_arena_zeroed(&e->arena, e->graph->op_count);
    if (walk.is_open && states) {
        walk.op_count = e->graph->op_count;
        walk_block(e, &walk, e->graph->top, states);
    }
    return walk;
}

bool dx_is_output(const dx_value *value)
{
    for (uint32_t i = 0; i < value->block->outputs.count; i++)
        if (value->block->outputs.items[i] == value)
            return true;
    return false;
}

dx_op *dx_only_user(const dx_value *value)
{
    dx_users users = dx_users_of(value);
    return users.count == 1 && users.items[0]->block == value->block && !dx_is_output(value) &&
                   !users.items[0]->has_blocks
               ? users.items[0]
               : NULL;
}

void dx_replace(dx_editor *e, dx_value *result, dx_value *equal)
{
    if (equal && dx_is_output(result)) {
        if (equal->op && equal->block == result->block && !dx_is_output(equal))
            equal->name = result->name;
        else
            equal = e->build->rename(e, equal, result->name);
        if (equal)
            equal->type = result->type;
    }
    if (equal && !*equal->name)
        equal->name = result->name;
    if (equal)
        dx_redirect_uses(result, equal, true);
}

typedef struct exchanger {
    dx_snapshot snapshot; /* An empty one is only measured. */
    size_t count;
    bool restores;
} exchanger;

static void exchange_list(exchanger *x, dx_value **list, uint32_t count, dx_op *user)
{
    for (uint32_t i = 0; x->snapshot.values && i < count; i++) {
        dx_value **saved = &x->snapshot.values[x->count + i];
        if (x->restores && list[i] != *saved) {
            dx_forget_use(list[i], user);
            dx_note_use(*saved, user);
            list[i] = *saved;
        }
        *saved = list[i];
    }
    x->count += count;
}

static void exchange_op(void *user, dx_op *op)
{
    exchanger *x = user;
    if (op->id >= x->snapshot.op_count)
        return;
    exchange_list(x, op->operands, op->operand_count, op);
    DX_EACH_REGION (a, op)
        exchange_list(x, a->block->outputs.items, a->block->outputs.count, op);
    if (x->restores)
        op->attributes = x->snapshot.attributes[op->id];
    else if (x->snapshot.values)
        x->snapshot.attributes[op->id] = op->attributes;
}

static size_t exchange(dx_block *top, dx_snapshot snapshot, bool restores)
{
    exchanger x = {snapshot, 0, restores};
    exchange_list(&x, top->outputs.items, top->outputs.count, NULL);
    dx_visit_ops(top, exchange_op, &x);
    return x.count;
}

dx_snapshot dx_take_snapshot(dx_editor *e)
{
    dx_snapshot s = {.op_count = e->graph->op_count,
                     .value_count = e->graph->value_count,
                     .edit_count = e->graph->edit_count};
    size_t count = exchange(e->graph->top, s, false);
    s.attributes = dx_arena_alloc(&e->arena, s.op_count * sizeof(dx_attribute *));
    s.values = s.attributes ? dx_arena_alloc(&e->arena, count * sizeof(dx_value *)) : NULL;
    exchange(e->graph->top, s, false);
    return s;
}

/* An op that was added stands before its users. */
static void erase_additions(dx_block *block, const dx_snapshot *snapshot)
{
    for (uint32_t i = block->ops.count; i-- > 0;) {
        dx_op *op = block->ops.items[i];
        DX_EACH_REGION (a, op)
            erase_additions(a->block, snapshot);
        if (op->id >= snapshot->op_count)
            (void)dx_op_erase(op);
    }
    while (block->constants.count &&
           block->constants.items[block->constants.count - 1]->id >= snapshot->value_count)
        block->constants.count--;
}

void dx_restore(dx_editor *e, dx_snapshot snapshot)
{
    if (!snapshot.values)
        return;
    exchange(e->graph->top, snapshot, true);
    erase_additions(e->graph->top, &snapshot);
    e->graph->edit_count = snapshot.edit_count;
}
