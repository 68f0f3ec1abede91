/* Replacing sequences of known length by their items. */
#include "dialects/onnx/build.h"

enum {
    MAX_ITEMS = DX_MAX_ELEMENTS
};

/* A tensor, or a piece of a SplitToSequence that gets its op when it is first needed. */
typedef struct item {
    dx_value *value;
    const dx_op *cutter;
    int index;
} item;

typedef struct list {
    int count;
    item *at[];
} list;

typedef struct lowering {
    dx_editor *e;
    list **lists; /* By value, for those that there were. */
    uint32_t value_count;
    bool may_grow;
} lowering;

static list *list_of(const lowering *l, const dx_value *value)
{
    return value && value->id < l->value_count ? l->lists[value->id] : NULL;
}

static list *new_list(lowering *l, const dx_op *op, int64_t count)
{
    list *items = count >= 0 && count <= MAX_ITEMS
                      ? dx_arena_zeroed(&l->e->arena, sizeof(list) + (size_t)count * sizeof(item *))
                      : NULL;
    if (items)
        items->count = (int)count;
    return l->lists[op->results->id] = items;
}

static item *new_item(lowering *l, item made)
{
    return dx_arena_copy(&l->e->arena, &made, sizeof made);
}

/* In [0, count + extra), or -1. */
static int position_of(const lowering *l, const dx_value *operand, int count, int extra)
{
    dx_expr position = dx_shape_element(dx_onnx_shape(l->e->analysis, operand), 0);
    int number = dx_is_small(position) ? dx_small_value(position) : INT32_MAX;
    number += number < 0 ? count : 0;
    return number >= 0 && number < count + extra ? number : -1;
}

static void note_change(lowering *l, const dx_op *op, bool inserts)
{
    const list *old = list_of(l, dx_op_operand(op, 0));
    const dx_value *given = dx_op_operand(op, 1 + inserts);
    int at = !old ? -1 : given ? position_of(l, given, old->count, inserts) : old->count - !inserts;
    list *items = at >= 0 ? new_list(l, op, old->count + (inserts ? 1 : -1)) : NULL;
    for (int i = 0; items && i < items->count; i++)
        items->at[i] = i < at     ? old->at[i]
                       : !inserts ? old->at[i + 1]
                       : i > at   ? old->at[i - 1]
                                  : new_item(l, (item){.value = op->operands[1]});
}

static void note_pieces(lowering *l, const dx_op *op)
{
    const dx_shape *pieces = dx_onnx_shape(l->e->analysis, op->results);
    list *items = pieces && dx_is_small(pieces->dims[0]) && pieces->dims[0] != DX_ZERO
                      ? new_list(l, op, dx_small_value(pieces->dims[0]))
                      : NULL;
    for (int i = 0; items && i < items->count; i++)
        items->at[i] = new_item(l, (item){.cutter = op, .index = i});
}

static dx_op *emit_split(dx_editor *e, const dx_shape *pieces, int count, int axis)
{
    int64_t sizes[MAX_ITEMS];
    bool are_numbers = true;
    for (int i = 0; i < count && are_numbers; i++) {
        dx_expr size = dx_shape_dim(pieces->items[i < pieces->element_count ? i + 1 : 0], axis);
        are_numbers = dx_is_small(size);
        sizes[i] = dx_small_value(size);
    }
    dx_op *cutter = e->op;
    if (are_numbers)
        return dx_onnx_emit_listing(e, "Split", cutter->operands[0], "split", sizes, (size_t)count,
                                    (size_t)count);
    const dx_shape *given = dx_onnx_shape(e->analysis, dx_op_operand(cutter, 1));
    return cutter->version >= DX_LISTS_AS_OPERANDS && given && given->rank == 1 &&
                   given->dtype == DX_INT64 && given->dims[0] == DX_SMALL(count)
               ? dx_op_insert_before(cutter, "Split", NULL, cutter->operands, 2, (size_t)count)
               : NULL;
}

/* The editor's op is the piece's SplitToSequence. */
static void cut(lowering *l, item *piece)
{
    dx_editor *e = l->e;
    const dx_shape *pieces = dx_onnx_shape(e->analysis, e->op->results);
    int rank = dx_shape_rank(dx_onnx_shape(e->analysis, e->op->operands[0]));
    int axis = dx_onnx_axis(e->op, rank), piece_rank = dx_shape_rank(pieces->items[0]);
    if (axis >= 0 && piece_rank == rank - 1) {
        piece->value = DX_EMIT(e, "Gather", e->op->operands[0],
                               dx_emit_integers(e, &(int64_t){piece->index}, 1, 0));
        dx_op_set_int(dx_value_op(piece->value), "axis", axis);
    } else if (axis >= 0 && piece_rank == rank) {
        const list *all = list_of(l, e->op->results);
        dx_op *split = emit_split(e, pieces, all->count, axis);
        dx_op_set_int(split, "axis", axis);
        for (int i = 0; split && i < all->count; i++)
            all->at[i]->value = &split->results[i];
    }
}

static dx_value *value_of(lowering *l, item *wanted)
{
    dx_op *user = l->e->op;
    if (wanted && !wanted->value && wanted->cutter) {
        l->e->op = (dx_op *)wanted->cutter;
        cut(l, wanted);
        l->e->op = user;
    }
    return wanted ? wanted->value : NULL;
}

/* Items that are joined along the axis after the new one need only another shape. */
static dx_value *stack_by_reshaping(dx_editor *e, dx_value *const *parts, int count)
{
    dx_dims dims = dx_dims_of(dx_onnx_shape(e->analysis, e->op->results));
    int64_t target[DX_MAX_RANK];
    int axis = dx_onnx_axis(e->op, dims.rank), open = 0;
    for (int i = 0; i < dims.rank; i++) {
        target[i] = dx_is_small(dims.at[i]) ? dx_small_value(dims.at[i]) : -1;
        open += target[i] < 0 ? 1 : target[i] ? 0 : 2;
    }
    if (axis < 0 || axis == dims.rank - 1 || open > 1)
        return NULL;
    return DX_EMIT(e, "Reshape", dx_onnx_emit_concat(e, parts, (size_t)count, axis),
                   dx_emit_integers(e, target, (size_t)dims.rank, 1));
}

static dx_value *join(lowering *l, const list *items)
{
    dx_editor *e = l->e;
    dx_value *parts[MAX_ITEMS];
    for (int i = 0; i < items->count; i++)
        if (!(parts[i] = value_of(l, items->at[i])))
            return NULL;
    int64_t axis = dx_onnx_integer(e->op, "axis", 0);
    bool stacks = dx_onnx_integer(e->op, "new_axis", 0) != 0;
    dx_value *stacked = stacks ? stack_by_reshaping(e, parts, items->count) : NULL;
    if (stacked || (stacks && !l->may_grow))
        return stacked;
    for (int i = 0; stacks && i < items->count; i++)
        parts[i] =
            dx_op_result(dx_onnx_emit_listing(e, "Unsqueeze", parts[i], "axes", &axis, 1, 1), 0);
    return dx_onnx_emit_concat(e, parts, (size_t)items->count, axis);
}

static void lower(lowering *l, dx_op *op)
{
    const list *source = list_of(l, dx_op_operand(op, 0));
    if (dx_onnx_is(op, "SequenceConstruct") || dx_onnx_is(op, "SequenceEmpty")) {
        list *items = new_list(l, op, op->operand_count);
        for (int i = 0; items && i < items->count; i++)
            items->at[i] = new_item(l, (item){.value = op->operands[i]});
    } else if (dx_onnx_is(op, "SequenceInsert") || dx_onnx_is(op, "SequenceErase")) {
        note_change(l, op, dx_onnx_is(op, "SequenceInsert"));
    } else if (dx_onnx_is(op, "SplitToSequence")) {
        note_pieces(l, op);
    } else if (source && dx_onnx_is(op, "Identity")) {
        l->lists[op->results->id] = (list *)source;
    } else if (source && dx_onnx_is(op, "SequenceAt")) {
        int at = position_of(l, dx_op_operand(op, 1), source->count, 0);
        dx_replace(l->e, op->results, at >= 0 ? value_of(l, source->at[at]) : NULL);
    } else if (source && dx_onnx_is(op, "SequenceLength")) {
        dx_replace(l->e, op->results, dx_emit_integers(l->e, &(int64_t){source->count}, 1, 0));
    } else if (source && source->count && dx_onnx_is(op, "ConcatFromSequence")) {
        dx_replace(l->e, op->results, join(l, source));
    }
}

void dx_onnx_lower_sequences(dx_editor *e, const dx_op *const *ops, uint32_t count, bool may_grow)
{
    lowering l = {e, dx_arena_zeroed(&e->arena, e->graph->value_count * sizeof(list *)),
                  e->graph->value_count, may_grow};
    for (uint32_t i = 0; l.lists && i < count && !e->ctx->out_of_memory; i++) {
        e->op = (dx_op *)ops[i];
        if (e->op->result_count == 1 && !e->op->def->host_rule && !dx_has_pinned_result(e, e->op) &&
            dx_is_of_known_version(e->op))
            lower(&l, e->op);
    }
}
