/* Ops that join, cut, pick or replace elements. */
#include "dialects/onnx/evaluate/evaluators.h"

static int axis_of(dx_evaluation *v, int rank)
{
    return dx_axis(&v->r, dx_attr_int(&v->r, "axis", 0), rank);
}

/* Where a point of a part lies in the whole, if the part starts at `start` on the axis. */
static int64_t place_in_whole(dx_evaluation *v, const dx_array *whole, const int64_t *point,
                              int axis, int64_t start)
{
    int64_t moved[DX_MAX_RANK];
    memcpy(moved, point, sizeof moved);
    moved[axis] += start;
    return dx_index_of_point(v, whole, moved);
}

static void evaluate_concat(dx_evaluation *v)
{
    dx_array *y = v->results;
    int axis = axis_of(v, y->rank);
    int64_t start = 0, filled = 0;
    for (int j = 0; j < dx_operand_count(&v->r); j++) {
        const dx_array *part = v->operands[j];
        if (!dx_provided(v, part && part->rank == y->rank && part->dtype == y->dtype))
            return;
        DX_EACH_POINT (v, i, at, part) {
            int64_t place = place_in_whole(v, y, at, axis, start);
            if (!v->r.stopped)
                dx_array_put(y, place, dx_array_get(part, i));
        }
        start += part->dims[axis];
        filled += part->count;
    }
    dx_provided(v, filled == y->count);
}

static void evaluate_split(dx_evaluation *v)
{
    const dx_array *x = v->operands[0];
    int axis = axis_of(v, x->rank);
    int64_t start = 0;
    for (int j = 0; j < dx_result_count(&v->r); j++) {
        dx_array *part = &v->results[j];
        DX_EACH_POINT (v, i, at, part) {
            int64_t place = place_in_whole(v, x, at, axis, start);
            if (!v->r.stopped)
                dx_array_put(part, i, dx_array_get(x, place));
        }
        start += part->dims[axis];
    }
}

static void evaluate_tile(dx_evaluation *v)
{
    const dx_array *x = v->operands[0];
    dx_provided(v, x->count || !v->results->count);
    DX_EACH_POINT (v, i, at, v->results) {
        int64_t from[DX_MAX_RANK];
        for (int axis = 0; axis < x->rank; axis++)
            from[axis] = at[axis] % x->dims[axis];
        dx_array_put(v->results, i, dx_element_at(v, x, from));
    }
}

static void evaluate_triangle(dx_evaluation *v)
{
    dx_array *y = v->results;
    int64_t shift = dx_array_at(v, 1) ? dx_integer_at(v, v->operands[1], 0) : 0;
    bool is_upper = dx_attr_int(&v->r, "upper", 1) != 0;
    DX_EACH_POINT (v, i, at, y) {
        int64_t diagonal = at[y->rank - 1] - at[y->rank - 2];
        if (is_upper ? diagonal >= shift : diagonal <= shift)
            dx_array_put(y, i, dx_array_get(v->operands[0], i));
    }
}

/* Returns whether any pad is negative. */
static bool read_leading_pads(dx_evaluation *v, int rank, int64_t *before)
{
    enum {
        AXES = 3
    };
    const dx_array *axes = dx_array_at(v, AXES);
    size_t listed = 0;
    const int64_t *pads = dx_op_get_ints(v->r.op, "pads", &listed);
    int64_t count = axes ? axes->count : rank;
    bool crops = false;
    for (int64_t i = 0; i < 2 * count && !v->r.stopped; i++) {
        int64_t pad = (size_t)i < listed ? pads[i] : dx_integer_at(v, dx_array_at(v, 1), i);
        crops |= pad < 0;
        if (i < count && dx_provided(v, pad > INT32_MIN && pad < INT32_MAX))
            before[axes ? dx_axis(&v->r, dx_integer_at(v, axes, i), rank) : i] = pad;
    }
    return crops;
}

static void evaluate_pad(dx_evaluation *v)
{
    const dx_array *x = v->operands[0], *value = dx_array_at(v, 2);
    int64_t before[DX_MAX_RANK] = {0};
    const char *mode = dx_attr_string(&v->r, "mode", "constant");
    bool fills = strcmp(mode, "constant") == 0, reflects = strcmp(mode, "reflect") == 0;
    bool crops = read_leading_pads(v, x->rank, before);
    dx_provided(v, fills || (!crops && (reflects || strcmp(mode, "edge") == 0)));
    dx_element fill = value && value->count
                          ? dx_array_get(value, 0)
                          : dx_cast_element((dx_element){.real = dx_attr_float(&v->r, "value", 0)},
                                            DX_FLOAT32, x->dtype);
    DX_EACH_POINT (v, i, at, v->results) {
        int64_t from[DX_MAX_RANK];
        bool is_inside = true;
        for (int axis = 0; axis < x->rank; axis++) {
            int64_t place = at[axis] - before[axis], last = x->dims[axis] - 1;
            int64_t edge = place < 0 ? 0 : place > last ? last : place;
            is_inside &= place >= 0 && place <= last;
            from[axis] = reflects ? 2 * edge - place : edge;
        }
        dx_array_put(v->results, i, fills && !is_inside ? fill : dx_element_at(v, x, from));
    }
}

/* A negative one counts from the end of an axis of this size. */
static int64_t index_at(dx_evaluation *v, int64_t position, int64_t size)
{
    int64_t index = dx_integer_at(v, dx_array_at(v, 1), position);
    return dx_provided(v, index >= -size && index < size) ? index + (index < 0 ? size : 0) : 0;
}

static void evaluate_gather(dx_evaluation *v)
{
    const dx_array *x = v->operands[0];
    int axis = axis_of(v, x->rank);
    int64_t inner = dx_span_of_dims(x, axis + 1, x->rank), picks = v->operands[1]->count;
    for (int64_t i = 0; i < v->results->count; i++) {
        int64_t index = index_at(v, i / inner % picks, x->dims[axis]);
        if (v->r.stopped)
            return;
        dx_array_put(
            v->results, i,
            dx_array_get(x, (i / inner / picks * x->dims[axis] + index) * inner + i % inner));
    }
}

/* The place in the first operand that the index at position `i` and point `at` stands for. */
static int64_t place_of_element(dx_evaluation *v, int64_t i, const int64_t *at, int axis)
{
    const dx_array *x = v->operands[0];
    return place_in_whole(v, x, at, axis, index_at(v, i, x->dims[axis]) - at[axis]);
}

/* The same for element `i` of the slices that tuples of indices stand for. */
static int64_t place_of_slice(dx_evaluation *v, int64_t i, int batch_axes)
{
    const dx_array *x = v->operands[0], *indices = v->operands[1];
    int64_t length = indices->rank ? indices->dims[indices->rank - 1] : 0;
    if (!dx_provided(v, x->count && length && batch_axes >= 0 && batch_axes < indices->rank &&
                            length <= x->rank - batch_axes && indices->count))
        return 0;
    int64_t inner = dx_span_of_dims(x, batch_axes + (int)length, x->rank), tuple = i / inner;
    int64_t place = tuple / dx_span_of_dims(indices, batch_axes, indices->rank - 1);
    dx_provided(v, place < dx_span_of_dims(x, 0, batch_axes));
    for (int j = 0; j < length && !v->r.stopped; j++) {
        int64_t size = x->dims[batch_axes + j];
        place = place * size + index_at(v, tuple * length + j, size);
    }
    return place * inner + i % inner;
}

enum {
    BY_ELEMENT,
    BY_SLICE
};

static int64_t place_of(dx_evaluation *v, int64_t i, const int64_t *at)
{
    return v->variant == BY_SLICE ? place_of_slice(v, i, (int)dx_attr_int(&v->r, "batch_dims", 0))
                                  : place_of_element(v, i, at, axis_of(v, v->operands[0]->rank));
}

static void evaluate_pick(dx_evaluation *v)
{
    DX_EACH_POINT (v, i, at, v->results) {
        int64_t place = place_of(v, i, at);
        if (!v->r.stopped)
            dx_array_put(v->results, i, dx_array_get(v->operands[0], place));
    }
}

static dx_function reduction_of(dx_evaluation *v)
{
    static const char *const names[] = {[DX_F_COPY] = "none",
                                        [DX_F_ADD] = "add",
                                        [DX_F_MUL] = "mul",
                                        [DX_F_MIN] = "min",
                                        [DX_F_MAX] = "max"};
    for (size_t i = 0; i < DX_COUNT(names); i++)
        if (names[i] && strcmp(names[i], dx_attr_string(&v->r, "reduction", "none")) == 0)
            return (dx_function)i;
    dx_provided(v, false);
    return DX_F_COPY;
}

/* The updates of one place may come in any order. */
static void evaluate_scatter(dx_evaluation *v)
{
    const dx_array *updates = dx_array_at(v, 2);
    dx_array *y = v->results;
    dx_function reduction = reduction_of(v);
    bool *is_updated = dx_arena_zeroed(v->scratch, (size_t)y->count);
    if (!dx_provided(v, updates && is_updated && updates->dtype == y->dtype))
        return;
    for (int64_t i = 0; i < y->count; i++)
        dx_array_put(y, i, dx_array_get(v->operands[0], i));
    DX_EACH_POINT (v, i, at, updates) {
        int64_t place = place_of(v, i, at);
        if (v->r.stopped)
            return;
        dx_element old = dx_array_get(y, place), update = dx_array_get(updates, i);
        if (reduction != DX_F_COPY)
            update = dx_calculate(reduction, y->dtype, (dx_element[]){old, update});
        if (is_updated[place] && reduction == DX_F_COPY)
            update.error += old.integer == update.integer ? old.error : HUGE_VAL;
        else if (is_updated[place] && dx_dtype_is_float(y->dtype))
            update.error += (fabs(old.real) + fabs(update.real)) * dx_epsilon_of(y->dtype);
        is_updated[place] = true;
        dx_array_put(y, place, update);
    }
}

const dx_evaluator dx_onnx_move_evaluators[] = {
    {"Concat", evaluate_concat},
    {"Gather", evaluate_gather},
    {"GatherElements", evaluate_pick, BY_ELEMENT},
    {"GatherND", evaluate_pick, BY_SLICE},
    {"Pad", evaluate_pad},
    {"Scatter", evaluate_scatter, BY_ELEMENT},
    {"ScatterElements", evaluate_scatter, BY_ELEMENT},
    {"ScatterND", evaluate_scatter, BY_SLICE},
    {"Split", evaluate_split},
    {"Tile", evaluate_tile},
    {"Trilu", evaluate_triangle},
    {0},
};
