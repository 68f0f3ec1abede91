#include "runtime/reference/evaluate.h"

#include <float.h>
#include <math.h>

typedef struct array {
    dx_number *at;
    int64_t count, dims[DX_MAX_RANK];
    int rank;
    int last_use; /* The primitive after which it is freed. */
} array;

typedef struct evaluator {
    const dx_group *group;
    dx_context *ctx;
    dx_binding sizes;
    void *const *inputs;
    dx_status status;
    bool has_bad_index;
    array arrays[DX_MAX_PRIMITIVES];
} evaluator;

/* Where the elements of one array lie in another. */
typedef struct view {
    int64_t start, steps[DX_MAX_RANK];
} view;

static int64_t size_of(evaluator *e, dx_expr size)
{
    int64_t value = 0;
    if (e->status == DX_OK)
        e->status = dx_expr_evaluate(e->ctx, size, e->sizes.symbols, e->sizes.values,
                                     e->sizes.count, &value);
    return value;
}

static bool allocate(evaluator *e, const dx_primitive *p, array *a)
{
    a->rank = p->rank;
    a->count = 1;
    bool overflows = false;
    for (int i = 0; i < p->rank; i++) {
        a->dims[i] = size_of(e, p->dims[i]);
        overflows |= __builtin_mul_overflow(a->count, a->dims[i], &a->count);
    }
    if (e->status == DX_OK && !overflows)
        a->at = calloc((size_t)a->count + 1, sizeof *a->at);
    if (e->status == DX_OK && !a->at)
        e->status = dx_fail(e->ctx, DX_ERROR_LIMIT, "a tensor is too large to evaluate");
    return a->at;
}

/* `source` as it is broadcast to `rank` axes. */
static view broadcast_view(const array *source, int rank)
{
    view v = {0};
    int64_t step = 1;
    for (int back = 1; back <= source->rank; back++) {
        v.steps[rank - back] = source->dims[source->rank - back] == 1 ? 0 : step;
        step *= source->dims[source->rank - back];
    }
    return v;
}

static int64_t place_in(const view *v, const int64_t *point, int rank)
{
    int64_t place = v->start;
    for (int axis = 0; axis < rank; axis++)
        place += v->steps[axis] * point[axis];
    return place;
}

static void advance(int64_t *point, const array *a)
{
    for (int axis = a->rank - 1; axis >= 0 && ++point[axis] == a->dims[axis]; axis--)
        point[axis] = 0;
}

static void map(evaluator *e, const dx_primitive *p, array *result)
{
    const dx_primitive *all = e->group->primitives;
    bool is_copy = p->function == DX_F_COPY;
    dx_dtype working = is_copy ? p->dtype : dx_working_dtype(all, p);
    view views[DX_MAX_ARITY];
    for (int j = 0; j < p->operand_count; j++)
        views[j] = broadcast_view(&e->arrays[p->operands[j]], result->rank);
    int64_t point[DX_MAX_RANK] = {0};
    for (int64_t i = 0; i < result->count; i++, advance(point, result)) {
        dx_number operands[DX_MAX_ARITY] = {0};
        for (int j = 0; j < p->operand_count; j++) {
            operands[j] = e->arrays[p->operands[j]].at[place_in(&views[j], point, result->rank)];
            if (all[p->operands[j]].dtype != working)
                operands[j] = dx_convert_number(operands[j], all[p->operands[j]].dtype, working);
        }
        result->at[i] = is_copy ? operands[0] : dx_apply_function(p->function, working, operands);
    }
}

static void move(evaluator *e, const dx_primitive *p, array *result)
{
    const array *source = &e->arrays[p->operands[0]];
    view dense = broadcast_view(source, source->rank), v = {0};
    for (int axis = 0; axis < result->rank; axis++) {
        if (p->kind == DX_P_TRANSPOSE) {
            v.steps[axis] = dense.steps[p->motion->from[axis]];
        } else if (result->count) {
            v.start += dense.steps[axis] * size_of(e, p->motion->start[axis]);
            if (result->dims[axis] > 1)
                v.steps[axis] = dense.steps[axis] * size_of(e, p->motion->step[axis]);
        }
    }
    int64_t point[DX_MAX_RANK] = {0};
    for (int64_t i = 0; i < result->count; i++, advance(point, result))
        result->at[i] = source->at[place_in(&v, point, result->rank)];
}

static void place(evaluator *e, const dx_primitive *p, array *result)
{
    const array *part = &e->arrays[p->operands[0]], *around = &e->arrays[p->operands[1]];
    view in_part = broadcast_view(part, part->rank),
         in_around = broadcast_view(around, result->rank);
    int64_t start = size_of(e, p->size), point[DX_MAX_RANK] = {0};
    in_part.start = -start * in_part.steps[p->axis];
    for (int64_t i = 0; i < result->count; i++, advance(point, result)) {
        bool is_inside = point[p->axis] >= start && point[p->axis] - start < part->dims[p->axis];
        result->at[i] = is_inside ? part->at[place_in(&in_part, point, result->rank)]
                                  : around->at[place_in(&in_around, point, result->rank)];
    }
}

static void gather(evaluator *e, const dx_primitive *p, array *result)
{
    const array *indices = &e->arrays[p->operands[0]], *table = &e->arrays[p->operands[1]];
    int64_t size = table->dims[p->axis], inner = 1;
    for (int axis = p->axis + 1; axis < table->rank; axis++)
        inner *= table->dims[axis];
    for (int64_t i = 0; i < result->count; i++) {
        dx_number index = indices->at[i / inner % indices->count];
        int64_t row = index.integer + (p->wraps && index.integer < 0 ? size : 0);
        if (row >= 0 && row < size)
            result->at[i] =
                table->at[(i / inner / indices->count * size + row) * inner + i % inner];
        if (index.tolerance > 0)
            result->at[i].tolerance = INFINITY;
        e->has_bad_index |= row < 0 || row >= size;
    }
}

static void count_up(evaluator *e, const dx_primitive *p, array *result)
{
    (void)e;
    (void)p;
    for (int64_t i = 0; i < result->count; i++)
        result->at[i].integer = i;
}

/* A sum is in float64 here. A kernel's has a mostly random error, in proportion to the terms. */
static void reduce(evaluator *e, const dx_primitive *p, array *result)
{
    const array *source = &e->arrays[p->operands[0]];
    bool is_sum = dx_dtype_is_float(p->dtype) && p->function == DX_F_ADD;
    double terms = result->count ? (double)source->count / (double)result->count : 0;
    double error = (16 + sqrt(terms) / 2) * dx_rounding_error_in(p->dtype) + terms * DBL_EPSILON;
    view v = broadcast_view(result, result->rank);
    for (int64_t i = 0; i < result->count; i++)
        result->at[i] = dx_identity_of(e->group->primitives, p);
    int64_t point[DX_MAX_RANK] = {0};
    for (int64_t i = 0; i < source->count; i++, advance(point, source)) {
        dx_number *total = &result->at[place_in(&v, point, source->rank)], term = source->at[i];
        if (is_sum) {
            total->real += term.real;
            total->tolerance +=
                term.tolerance + (isfinite(term.real) ? error * fabs(term.real) : 0);
        } else {
            *total = dx_apply_function(p->function, p->dtype, (dx_number[]){*total, term});
        }
    }
    for (int64_t i = 0; i < result->count && is_sum; i++)
        result->at[i] = dx_convert_number(result->at[i], p->dtype, p->dtype);
}

static void read_input(evaluator *e, const dx_primitive *p, array *result)
{
    int buffer = 0;
    while (e->group->inputs[buffer].value != p->value)
        buffer++;
    for (int64_t i = 0; i < result->count; i++)
        result->at[i] = dx_read_number(e->inputs[buffer], p->dtype, i);
}

static void evaluate(evaluator *e, const dx_primitive *p, array *result)
{
    static void (*const by_kind[])(evaluator *, const dx_primitive *, array *) = {
        [DX_P_INPUT] = read_input, [DX_P_POSITION] = count_up, [DX_P_MAP] = map,
        [DX_P_TRANSPOSE] = move,   [DX_P_SLICE] = move,        [DX_P_PLACE] = place,
        [DX_P_GATHER] = gather,    [DX_P_REDUCE] = reduce};
    if (p->kind == DX_P_NUMBER)
        result->at->real = p->dtype == DX_FLOAT64 ? p->number : (float)p->number;
    else if (p->kind == DX_P_SIZE)
        result->at->integer = size_of(e, p->size);
    else if (p->kind == DX_P_RESHAPE)
        memcpy(result->at, e->arrays[p->operands[0]].at, (size_t)result->count * sizeof(dx_number));
    else
        by_kind[p->kind](e, p, result);
}

static dx_number *take_output(evaluator *e, const dx_access *store)
{
    const dx_primitive *p = &e->group->primitives[store->primitive];
    array output = {0};
    if (!allocate(e, p, &output))
        return NULL;
    for (int64_t i = 0; i < output.count; i++)
        output.at[i] = dx_convert_number(e->arrays[store->primitive].at[i], p->dtype, store->dtype);
    return output.at;
}

static void evaluate_all(evaluator *e, dx_number **outputs)
{
    const dx_group *group = e->group;
    for (int i = 0; i < group->primitive_count; i++)
        for (int j = 0; j < group->primitives[i].operand_count; j++)
            e->arrays[group->primitives[i].operands[j]].last_use = i;
    for (int i = 0; i < group->primitive_count; i++) {
        if (!allocate(e, &group->primitives[i], &e->arrays[i]))
            return;
        evaluate(e, &group->primitives[i], &e->arrays[i]);
        for (int j = 0; j < group->output_count; j++)
            if (group->stores[j].primitive == i)
                outputs[j] = take_output(e, &group->stores[j]);
        for (int j = 0; j < i; j++) {
            if (e->arrays[j].last_use == i) {
                free(e->arrays[j].at);
                e->arrays[j].at = NULL;
            }
        }
    }
}

dx_status dx_evaluate_group(const dx_group *group, dx_binding sizes, void *const *inputs,
                            dx_number **outputs, bool *has_bad_index)
{
    memset(outputs, 0, (size_t)group->output_count * sizeof *outputs);
    evaluator *e = dx_alloc_zeroed(dx_analysis_context(group->analysis), 1, sizeof *e);
    if (!e)
        return DX_ERROR_MEMORY;
    e->group = group;
    e->ctx = dx_analysis_context(group->analysis);
    e->sizes = sizes;
    e->inputs = inputs;
    evaluate_all(e, outputs);
    for (int i = 0; i < group->primitive_count; i++)
        free(e->arrays[i].at);
    dx_status status = e->status;
    *has_bad_index = e->has_bad_index;
    free(e);
    return status;
}

void dx_fill_randomly(void *buffer, dx_dtype dtype, int64_t count, uint64_t seed)
{
    uint64_t state = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
    for (int64_t i = 0; i < count; i++) {
        state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        int64_t bits = (int64_t)(state >> 40);
        dx_number number = {.integer = dtype == DX_BOOL ? bits >> 23 : (bits >> 21) - 3};
        if (dx_dtype_is_float(dtype))
            number.real = (double)bits * 0x1p-22 - 2;
        dx_write_number(buffer, dtype, i, number);
    }
}
