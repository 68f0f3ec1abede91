/* Cutting and joining tensors with fewer ops. */
#include "dialects/onnx/build.h"

enum {
    MAX_PARTS = 64,
    SLICE_OPERANDS = 10 /* The opset from which a Slice takes its bounds as operands. */
};

/* Leaves out empty parts, and takes in those of a Concat along the same axis. */
void dx_shorten_concat(dx_editor *e)
{
    const dx_op *op = e->op;
    int rank = dx_shape_rank(dx_onnx_shape(e->analysis, op->results)),
        axis = dx_onnx_axis(op, rank);
    dx_value *parts[MAX_PARTS];
    uint32_t count = 0;
    bool changes = op->operand_count == 1;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const dx_op *inner = dx_onnx_feeder(e, i, "Concat");
        bool is_flattened = inner && dx_onnx_axis(inner, rank) == axis;
        bool is_empty = dx_shape_dim(dx_onnx_shape(e->analysis, op->operands[i]), axis) == DX_ZERO;
        uint32_t added = is_empty ? 0 : is_flattened ? inner->operand_count : 1;
        if (axis < 0 || count + added > MAX_PARTS)
            return;
        memcpy(parts + count, is_flattened ? inner->operands : &op->operands[i],
               added * sizeof(dx_value *));
        count += added;
        changes |= is_flattened || is_empty;
    }
    if (changes && count)
        dx_replace(e, op->results,
                   count == 1 ? parts[0] : dx_onnx_emit_concat(e, parts, count, axis));
}

/* One that takes each element once and in order is a reshape. */
void dx_shorten_gather(dx_editor *e)
{
    dx_array x, y, indices;
    if (!dx_read_static(e->analysis, dx_op_operand(e->op, 0), &x) ||
        !dx_read_static(e->analysis, e->op->results, &y) || !x.count || x.count != y.count ||
        !dx_onnx_contents(e, dx_op_operand(e->op, 1), &indices))
        return;
    for (int64_t i = 0; i < indices.count; i++)
        if (dx_array_get(&indices, i).integer != i &&
            dx_array_get(&indices, i).integer != i - indices.count)
            return;
    dx_replace(e, e->op->results, e->build->for_static->reshape(e, e->op->operands[0], &y));
}

/* What a Slice with positive steps takes of a tensor with static dims. */
typedef struct box {
    dx_array from, to;
    int64_t starts[DX_MAX_RANK], steps[DX_MAX_RANK];
    int cut_count, cut_axis;
} box;

static bool read_box(dx_editor *e, const dx_op *op, box *b)
{
    dx_motion motion = {0};
    *b = (box){0};
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (op->operands[i] && !dx_stored_shape(e->analysis, op->operands[i]))
            return false;
    if (!dx_onnx_is(op, "Slice") || dx_has_pinned_result(e, op) ||
        !dx_read_static(e->analysis, op->operands[0], &b->from) ||
        !dx_read_static(e->analysis, op->results, &b->to) || !b->to.count ||
        !dx_dry_run_rule(e->analysis, op, &motion) || !motion.is_set)
        return false;
    for (int axis = 0; axis < b->to.rank; axis++) {
        b->starts[axis] = dx_small_value(motion.start[axis]);
        b->steps[axis] = b->to.dims[axis] > 1 ? dx_small_value(motion.step[axis]) : 1;
        if (!dx_is_small(motion.start[axis]) || !dx_is_small(motion.step[axis]) ||
            b->steps[axis] < 1)
            return false;
        if (b->to.dims[axis] != b->from.dims[axis]) {
            b->cut_count++;
            b->cut_axis = axis;
        }
    }
    return true;
}

static void merge_slices(dx_editor *e, const dx_op *inner, const box *first, const box *second)
{
    int64_t lists[4][DX_MAX_RANK]; /* Starts, ends, axes and steps. */
    size_t count = 0;
    for (int axis = 0; axis < second->to.rank; axis++) {
        int64_t start = first->starts[axis] + first->steps[axis] * second->starts[axis],
                step = first->steps[axis] * second->steps[axis];
        lists[0][count] = start;
        lists[1][count] = start + step * (second->to.dims[axis] - 1) + 1;
        lists[2][count] = axis;
        lists[3][count] = step;
        count += second->to.dims[axis] != first->from.dims[axis];
    }
    dx_value *operands[1 + DX_COUNT(lists)] = {inner->operands[0]};
    for (size_t i = 0; count && i < DX_COUNT(lists); i++)
        operands[i + 1] = dx_emit_integers(e, lists[i], count, 1);
    if (count)
        dx_replace(e, e->op->results, dx_emit(e, "Slice", operands, DX_COUNT(operands)));
}

/* The Slice of the same tensor that takes the run from `start` on along this axis alone. */
static dx_op *next_run(dx_editor *e, int axis, int64_t start, int64_t *size)
{
    dx_users users = dx_users_of(e->op->operands[0]);
    for (uint32_t i = 0; i < users.count && i < MAX_PARTS; i++) {
        dx_op *op = users.items[i];
        box b;
        if (op->block == e->op->block && op->result_count == 1 && dx_is_used(op->results) &&
            dx_op_operand(op, 0) == e->op->operands[0] && read_box(e, op, &b) && b.cut_count == 1 &&
            b.cut_axis == axis && b.starts[axis] == start && b.steps[axis] == 1) {
            *size = b.to.dims[axis];
            return op;
        }
    }
    return NULL;
}

/* Slices that cover an axis between them are a Split. It stands where the first of them did. */
static void split_instead(dx_editor *e, const box *own)
{
    dx_op *runs[MAX_PARTS];
    int64_t sizes[MAX_PARTS], start = 0;
    size_t count = 0;
    bool has_own = false;
    for (; start < own->from.dims[own->cut_axis]; start += sizes[count++]) {
        if (count == MAX_PARTS || !(runs[count] = next_run(e, own->cut_axis, start, &sizes[count])))
            return;
        has_own |= runs[count] == e->op;
    }
    dx_op *split =
        has_own ? dx_onnx_emit_listing(e, "Split", e->op->operands[0], "split", sizes, count, count)
                : NULL;
    dx_op_set_int(split, "axis", own->cut_axis);
    for (size_t i = 0; split && i < count; i++)
        dx_replace(e, runs[i]->results, &split->results[i]);
}

void dx_shorten_slice(dx_editor *e)
{
    const dx_op *inner = dx_onnx_feeder(e, 0, "Slice");
    box own, first;
    if (!read_box(e, e->op, &own))
        return;
    if (inner && inner->version >= SLICE_OPERANDS && read_box(e, inner, &first))
        merge_slices(e, inner, &first, &own);
    else if (own.cut_count == 1)
        split_instead(e, &own);
}

/* The kernel runs a backward Slice whose end is INT_MAX to the start, but inference finds it empty.
 */
void dx_respell_backward_slice(dx_editor *e)
{
    enum {
        ENDS = 2,
        STEPS = 4
    };
    if (!dx_onnx_is(e->op, "Slice") || !dx_is_misjudged(e->analysis, e->op))
        return;
    const dx_shape *given = dx_onnx_shape(e->analysis, e->op->operands[ENDS]),
                   *steps = dx_onnx_shape(e->analysis, e->op->operands[STEPS]);
    dx_env *env = dx_env_of(e->analysis);
    int64_t ends[DX_MAX_ELEMENTS], step;
    for (size_t i = 0; i < given->element_count; i++) {
        if (!dx_int_value(env, dx_shape_element(given, i), &ends[i]) ||
            !dx_int_value(env, dx_shape_element(steps, i), &step))
            return;
        if (ends[i] == INT32_MAX || ends[i] == INT64_MAX)
            ends[i] = step < 0 ? INT64_MIN : INT64_MAX - 1;
    }
    dx_value *respelled =
        given->dtype == DX_INT64 ? dx_emit_integers(e, ends, given->element_count, 1) : NULL;
    if (respelled)
        (void)dx_op_set_operand(e->op, ENDS, respelled);
}
