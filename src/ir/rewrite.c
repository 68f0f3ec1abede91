/* Inserting, moving, rewiring and erasing ops. */
#include "ir/rewrite.h"

#include "ir/aliases.h"

#include <assert.h>

/* A pass works its way along a block, so the search spreads out from the last op that was found. */
uint32_t dx_position_of(const dx_op *op)
{
    dx_block *block = op->block;
    uint32_t last = block->ops.count - 1, near = block->cursor < last ? block->cursor : last;
    if (block->ops.items[last] == op)
        return last;
    for (uint32_t distance = 0;; distance++) {
        assert(distance <= last); /* An op is in its block's list until it is erased. */
        if (distance <= last - near && block->ops.items[near + distance] == op)
            return block->cursor = near + distance;
        if (distance <= near && block->ops.items[near - distance] == op)
            return block->cursor = near - distance;
    }
}

static void unlink_op(const dx_op *op)
{
    dx_block *block = op->block;
    uint32_t index = dx_position_of(op);
    memmove(&block->ops.items[index], &block->ops.items[index + 1],
            (--block->ops.count - index) * sizeof(dx_op *));
    block->graph->is_reordered = true;
    block->graph->edit_count++;
}

static void set_depths(dx_op *op)
{
    DX_EACH_REGION (a, op) {
        a->block->depth = op->block->depth + 1;
        for (uint32_t i = 0; i < a->block->ops.count; i++)
            set_depths(a->block->ops.items[i]);
    }
}

void dx_move_op(dx_op *op, dx_block *block, const dx_op *anchor)
{
    assert(!op->erased && (!anchor || anchor->block == block));
    if (!dx_vec_reserve(block->graph->ctx, block->ops, (size_t)block->ops.count + 1))
        return;
    unlink_op(op);
    for (uint32_t i = 0; i < op->operand_count; i++)
        dx_outdate_overwrites(op->operands[i], op);
    if (block != op->block) {
        /* What was known of it may have rested on the facts of its old block. */
        block->graph->revision++;
        op->block = block;
        for (uint32_t i = 0; i < op->result_count; i++)
            op->results[i].block = block;
        set_depths(op);
    }
    uint32_t index = anchor ? dx_position_of(anchor) : block->ops.count;
    memmove(&block->ops.items[index + 1], &block->ops.items[index],
            (block->ops.count++ - index) * sizeof(dx_op *));
    block->ops.items[index] = op;
}

bool dx_retype_op(dx_op *op, const char *type)
{
    const dx_op_def *def = dx_op_def_of(op->block->graph, type, strlen(type));
    if (def) {
        op->block->graph->has_new_overwrites = true;
        op->def = def;
    }
    dx_op_changed(op);
    return def != NULL;
}

static bool is_alive(const dx_op *op)
{
    if (op && op->erased)
        dx_fail(op->block->graph->ctx, DX_ERROR_ARGUMENT, "the op has been erased");
    return op && !op->erased;
}

static dx_status why_not(const dx_op *op)
{
    return op ? op->block->graph->ctx->status : DX_ERROR_ARGUMENT;
}

dx_op *dx_op_insert_before(dx_op *anchor, const char *type, const char *name,
                           dx_value *const *operands, size_t operand_count, size_t result_count)
{
    dx_op *op = is_alive(anchor) ? dx_block_add_op(anchor->block, type, name, operands,
                                                   operand_count, result_count)
                                 : NULL;
    if (op)
        dx_move_op(op, anchor->block, anchor);
    return op;
}

dx_status dx_op_set_operand(dx_op *op, size_t index, dx_value *value)
{
    if (!is_alive(op))
        return why_not(op);
    dx_context *ctx = op->block->graph->ctx;
    if (index >= op->operand_count)
        return dx_fail(ctx, DX_ERROR_ARGUMENT, "the op has no operand %zu", index);
    if (!value && op->block->graph->omitted)
        return dx_fail(ctx, DX_ERROR_ARGUMENT,
                       "the operand is NULL, as a failed lookup or call gives");
    value = value == op->block->graph->omitted ? NULL : value;
    if (value && !dx_is_visible(value, op->block))
        return dx_fail(ctx, DX_ERROR_ARGUMENT,
                       "an operand must belong to the op's block or to one around it");
    dx_forget_use(op->operands[index], op);
    dx_note_use(value, op);
    op->operands[index] = value;
    dx_op_changed(op);
    return dx_memory_status(ctx);
}

static void replace_in(dx_value **list, uint32_t count, dx_op *user, dx_value *value,
                       dx_value *replacement)
{
    for (uint32_t i = 0; i < count; i++) {
        if (list[i] == value) {
            list[i] = replacement;
            value->block->graph->edit_count += value != replacement;
            dx_forget_use(value, user);
            dx_note_use(replacement, user);
        }
    }
}

void dx_redirect_uses(dx_value *value, dx_value *replacement, bool quietly)
{
    for (uint32_t i = dx_users_of(value).count; value != replacement && i-- > 0;) {
        dx_op *user = dx_value_user(value, i);
        if (!user || user == replacement->op)
            continue;
        replace_in(user->operands, user->operand_count, user, value, replacement);
        DX_EACH_REGION (a, user)
            replace_in(a->block->outputs.items, a->block->outputs.count, user, value, replacement);
        if (!quietly)
            dx_op_changed(user);
    }
    dx_block *top = value->block->graph->top;
    replace_in(top->outputs.items, top->outputs.count, NULL, value, replacement);
}

dx_status dx_value_replace_uses(dx_value *value, dx_value *replacement)
{
    if (!value)
        return DX_ERROR_ARGUMENT;
    dx_context *ctx = value->block->graph->ctx;
    if (!replacement || !dx_is_visible(replacement, value->block))
        return dx_fail(ctx, DX_ERROR_ARGUMENT,
                       "a replacement must belong to the value's block or to one around it");
    dx_redirect_uses(value, replacement, false);
    return dx_memory_status(ctx);
}

static void detach(void *unused, dx_op *op)
{
    (void)unused;
    op->erased = true;
    for (uint32_t i = 0; i < op->operand_count; i++)
        dx_forget_use(op->operands[i], op);
    DX_EACH_REGION (a, op)
        for (uint32_t i = 0; i < a->block->outputs.count; i++)
            dx_forget_use(a->block->outputs.items[i], op);
}

dx_status dx_op_erase(dx_op *op)
{
    if (!is_alive(op))
        return why_not(op);
    dx_context *ctx = op->block->graph->ctx;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (dx_is_used(&op->results[i]))
            return dx_fail(ctx, DX_ERROR_ARGUMENT, "result %u of the op is still in use",
                           (unsigned)i);
    DX_EACH_REGION (a, op)
        dx_visit_ops(a->block, detach, NULL);
    detach(NULL, op);
    unlink_op(op);
    dx_op_changed(op);
    return dx_memory_status(ctx);
}
