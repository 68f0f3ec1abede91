/* The last resort for an op that is no map along any axis: a loop over the rows. */
#include "passes/dynamic/dynamic.h"

typedef struct row_loop {
    dx_dynamic *d;
    DX_VEC(dx_value *) batched, lifted;
    dx_block *body;
} row_loop;

static const dx_expr unknown_dims[DX_MAX_RANK];

static void collect(void *user, const dx_value *value)
{
    row_loop *loop = user;
    dx_dynamic *d = loop->d;
    if (!dx_is_batched(d, value))
        return;
    void **seen = dx_memo(d, DX_MEMO_ROW, (uint32_t[]){d->edit.op->id, value->id}, 2);
    if (!*seen)
        (void)dx_vec_push(d->edit.ctx, loop->batched, *seen = (void *)value);
}

static dx_value *row_of(const row_loop *loop, dx_value *value)
{
    dx_dynamic *d = loop->d;
    dx_value *row =
        value ? *dx_memo(d, DX_MEMO_ROW, (uint32_t[]){d->edit.op->id, value->id}, 2) : NULL;
    return row ? row : value;
}

static void take_rows(void *user, dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        dx_op_set_operand(op, i, row_of(user, op->operands[i]));
    DX_EACH_REGION (region, op) {
        for (uint32_t i = 0; i < region->block->outputs.count; i++) {
            dx_value **output = &region->block->outputs.items[i];
            dx_forget_use(*output, op);
            dx_note_use(*output = row_of(user, *output), op);
        }
    }
}

static void fill_body(row_loop *loop)
{
    dx_dynamic *d = loop->d;
    dx_op *op = d->edit.op, *holder = loop->body->parent;
    for (uint32_t i = 0; i < loop->batched.count; i++) {
        const dx_value *value = loop->batched.items[i];
        const dx_shape *row = dx_track(d, value)->source;
        *dx_memo(d, DX_MEMO_ROW, (uint32_t[]){op->id, value->id}, 2) =
            dx_block_add_input(loop->body, NULL, row->dtype, row->rank, unknown_dims);
    }
    DX_VEC(dx_value *) outputs = {0};
    for (uint32_t i = 0; i < op->result_count; i++) {
        if (!i || dx_is_used(&op->results[i])) {
            dx_lower(d, &op->results[i], &holder->results[outputs.count], 0);
            (void)dx_vec_push(d->edit.ctx, outputs, &op->results[i]);
        }
    }
    dx_move_op(op, loop->body, NULL);
    dx_visit_ops(loop->body, take_rows, loop);
    for (uint32_t i = 0; i < outputs.count; i++) {
        const dx_shape *row = dx_track(d, outputs.items[i])->source;
        dx_value_set_type(outputs.items[i], row->dtype, row->rank, unknown_dims);
        dx_block_add_output(loop->body, outputs.items[i]);
    }
    free(outputs.items);
}

static void measure_depth(void *deepest, dx_op *op)
{
    int *depth = deepest;
    *depth =
        op->block->depth + op->has_blocks > *depth ? op->block->depth + op->has_blocks : *depth;
}

void dx_run_row_by_row(dx_dynamic *d)
{
    dx_op *op = d->edit.op;
    row_loop loop = {.d = d};
    dx_visit_uses(op, collect, &loop);
    for (uint32_t i = 0; i < loop.batched.count; i++)
        (void)dx_vec_push(d->edit.ctx, loop.lifted, dx_lift(d, loop.batched.items[i]));
    size_t result_count = 0;
    for (uint32_t i = 0; i < op->result_count; i++)
        result_count += !i || dx_is_used(&op->results[i]);
    int depth = 0;
    DX_EACH_REGION (region, op)
        dx_visit_ops(region->block, measure_depth, &depth);

    /* A runtime sizes a loop's results by its own inference, which is wrong for pinned values. */
    bool is_pinned = dx_has_pinned_result(&d->edit, op);
    for (uint32_t i = 0; i < loop.batched.count; i++)
        is_pinned |= op->has_blocks && dx_is_pinned(&d->edit, loop.batched.items[i]);

    if (dx_is_going(d) && result_count && depth + 1 < DX_MAX_NESTING && !is_pinned)
        loop.body =
            d->rules->for_each_row(&d->edit, loop.lifted.items, loop.lifted.count, result_count);
    if (loop.body) {
        dx_notify(d, "has no axis for the batch, so it runs once for each row, in a $s",
                  loop.body->parent->def->type);
        fill_body(&loop);
    } else {
        dx_refuse(d, "cannot be batched: it has no axis for that, and no loop can hold it here");
    }
    free(loop.batched.items);
    free(loop.lifted.items);
}
