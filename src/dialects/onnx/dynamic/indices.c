/* Batching an op that indexes the axis that holds the batch. The rows are laid end to end along
 * that axis, and each row's indices get its offset. */
#include "dialects/onnx/dynamic/rules.h"

enum {
    RANGE = 11 /* The opset from which it exists. */
};

/* The op's indices with the batch as a new first axis. `sizes` are those of the axes that they
 * index, as a scalar or as a vector along their last axis; the first holds the batch. */
static void offset_indices(dx_dynamic *d, dx_dims sizes, int rank)
{
    dx_editor *e = &d->edit;
    dx_value *indices = e->op->operands[1];
    const dx_shape *source = dx_track(d, indices)->source;
    indices = dx_cast_integers(e, dx_is_batched(d, indices) ? dx_lift(d, indices) : indices,
                               source->dtype, DX_INT64);
    indices = DX_EMIT(e, "Mod", indices, dx_emit_sizes(d, sizes, rank)); /* Some may be negative. */

    dx_dims column = dx_filled(source->rank + 1, DX_ONE), steps = dx_filled(sizes.rank, DX_ZERO);
    column.at[0] = d->batch;
    steps.at[0] = sizes.at[0];
    dx_value *rows =
        DX_EMIT(e, "Range", dx_emit_sizes(d, DX_DIMS(DX_ZERO), 0),
                dx_emit_sizes(d, DX_DIMS(d->batch), 0), dx_emit_sizes(d, DX_DIMS(DX_ONE), 0));
    rows = source->rank ? d->rules->reshape(d, rows, DX_DIMS(d->batch), column) : rows;
    dx_value *offsets = DX_EMIT(e, "Mul", rows, dx_emit_sizes(d, steps, rank));
    dx_op_set_operand(e->op, 1, DX_EMIT(e, "Add", indices, offsets));
}

/* Returns the data's dims, or none if the op cannot be batched in this way. */
static dx_dims line_up_rows(dx_dynamic *d, int axis, int count)
{
    dx_op *op = d->edit.op;
    dx_dims data = dx_source_dims(d, op->operands[0]);
    bool is_possible = dx_version_for(d->edit.graph, "Range") >= RANGE && d->axes[op->id].results &&
                       dx_source_dims(d, op->results).rank < DX_MAX_RANK && count > 0 && axis >= 0;
    for (int i = axis; is_possible && i < axis + count; i++)
        is_possible = dx_dim(data, i) != DX_ZERO;
    if (!is_possible)
        return DX_SCALAR;
    dx_op_set_operand(op, 0, dx_bring_to(d, op->operands[0], data, (dx_place){axis, DX_ONE}));
    return data;
}

bool dx_batch_gather(dx_dynamic *d)
{
    dx_op *op = d->edit.op;
    int axis = dx_onnx_axis(op, dx_source_dims(d, op->operands[0]).rank);
    dx_dims data = dx_is_batched(d, op->operands[0]) ? line_up_rows(d, axis, 1) : DX_SCALAR;
    if (!data.rank)
        return false;
    offset_indices(d, DX_DIMS(dx_dim(data, axis)), 0);
    dx_lower(d, op->results, op->results, axis);
    return true;
}

static bool offset_tuples(dx_dynamic *d)
{
    dx_expr length = dx_dim(dx_source_dims(d, d->edit.op->operands[1]), -1);
    int count = dx_is_small(length) ? dx_small_value(length) : 0;
    dx_dims sizes = line_up_rows(d, 0, count);
    if (!sizes.rank)
        return false;
    sizes.rank = count;
    offset_indices(d, sizes, 1);
    return true;
}

bool dx_batch_gather_nd(dx_dynamic *d)
{
    dx_op *op = d->edit.op;
    if (dx_onnx_integer(op, "batch_dims", 0) || !offset_tuples(d))
        return false;
    dx_lower(d, op->results, op->results, 0);
    return true;
}

bool dx_batch_scatter_nd(dx_dynamic *d)
{
    dx_op *op = d->edit.op;
    if (!offset_tuples(d))
        return false;
    dx_op_set_operand(op, 2, dx_lift(d, op->operands[2]));
    dx_set_place(d, op->results, (dx_place){0, DX_ONE});
    return true;
}
