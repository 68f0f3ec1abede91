/* Ops that make a tensor from attributes, sizes or a shape. */
#include "dialects/onnx/evaluate/evaluators.h"

static dx_element truth_as(bool truth, dx_dtype dtype)
{
    return dx_cast_element((dx_element){.integer = truth}, DX_BOOL, dtype);
}

static bool read_value(dx_evaluation *v, dx_array *value)
{
    const dx_attribute *a = dx_attr(&v->r, "value", DX_ATTRIBUTE_TENSOR);
    return a &&
           dx_provided(v, dx_read_contents(dx_graph_of(v->r.analysis), v->arena, a->tensor, value));
}

static void evaluate_constant(dx_evaluation *v)
{
    const dx_attribute *a = v->r.op->attributes;
    dx_array *y = v->results;
    if (read_value(v, y) ||
        !dx_provided(v, v->is_sized && a && !a->next && a->kind <= DX_ATTRIBUTE_FLOATS &&
                            a->count == y->count && dx_allocate_array(v->arena, y)))
        return;
    for (uint32_t i = 0; i < a->count; i++)
        dx_array_put(y, i,
                     a->kind == DX_ATTRIBUTE_INTS ? (dx_element){.integer = a->ints[i]}
                                                  : (dx_element){.real = a->floats[i]});
}

static void evaluate_fill(dx_evaluation *v)
{
    dx_array value;
    if (read_value(v, &value) && dx_provided(v, value.count == 1))
        for (int64_t i = 0; i < v->results->count; i++)
            dx_array_put(v->results, i, dx_array_get(&value, 0));
}

/* onnxruntime adds the step again and again, and the specification multiplies it. */
static void evaluate_range(dx_evaluation *v)
{
    const dx_array *start = dx_array_at(v, 0), *step = dx_array_at(v, 2);
    dx_array *y = v->results;
    if (!dx_provided(v, start && step && start->count == 1 && step->count == 1))
        return;
    dx_element first = dx_array_get(start, 0), delta = dx_array_get(step, 0), next = first;
    for (int64_t i = 0; i < y->count; i++) {
        dx_element item = next;
        if (dx_dtype_is_float(y->dtype))
            item.error += fabs(first.real + (double)i * delta.real - item.real);
        dx_array_put(y, i, item);
        next = dx_calculate(DX_F_ADD, y->dtype, (dx_element[]){next, delta});
    }
}

static void evaluate_shape(dx_evaluation *v)
{
    const dx_array *x = v->operands[0];
    int64_t start = dx_attr_int(&v->r, "start", 0);
    start = start >= 0 ? start : start < -x->rank ? 0 : start + x->rank;
    for (int64_t i = 0; i < v->results->count && dx_provided(v, start < x->rank - i); i++)
        dx_array_put(v->results, i, (dx_element){.integer = x->dims[start + i]});
}

static void evaluate_size(dx_evaluation *v)
{
    dx_array_put(v->results, 0, (dx_element){.integer = v->operands[0]->count});
}

static void evaluate_eye(dx_evaluation *v)
{
    int64_t shift = dx_attr_int(&v->r, "k", 0);
    DX_EACH_POINT (v, i, at, v->results)
        dx_array_put(v->results, i, truth_as(at[1] - at[0] == shift, v->results->dtype));
}

static void evaluate_one_hot(dx_evaluation *v)
{
    const dx_array *indices = v->operands[0], *values = dx_array_at(v, 2);
    dx_array *y = v->results;
    int axis = dx_axis(&v->r, dx_attr_int(&v->r, "axis", -1), y->rank);
    if (!dx_provided(v, values && values->count == 2))
        return;
    int64_t inner = dx_span_of_dims(y, axis + 1, y->rank), depth = y->dims[axis];
    DX_EACH_POINT (v, i, at, y) {
        int64_t index = dx_integer_at(v, indices, i / inner / depth * inner + i % inner);
        dx_provided(v, index >= 0 || v->r.op->version >= 11);
        dx_array_put(y, i, dx_array_get(values, index == at[axis] || index == at[axis] - depth));
    }
}

static bool is_set(dx_evaluation *v, const dx_array *x, int64_t index)
{
    dx_element truth = dx_cast_element(dx_array_get(x, index), x->dtype, DX_BOOL);
    return dx_provided(v, truth.error == 0) && truth.integer;
}

static void evaluate_non_zero(dx_evaluation *v)
{
    const dx_array *x = v->operands[0];
    dx_array *y = v->results;
    *y = (dx_array){.dims = {x->rank}, .rank = 2, .dtype = DX_INT64};
    for (int64_t i = 0; i < x->count; i++)
        y->dims[1] += is_set(v, x, i);
    if (!dx_provided(v, x->rank && dx_allocate_array(v->arena, y)))
        return;
    int64_t column = 0;
    DX_EACH_POINT (v, i, at, x) {
        for (int axis = 0; axis < x->rank && is_set(v, x, i); axis++)
            dx_array_put(y, axis * y->dims[1] + column, (dx_element){.integer = at[axis]});
        column += is_set(v, x, i);
    }
}

const dx_evaluator dx_onnx_generator_evaluators[] = {
    {"Constant", evaluate_constant, .sizes_itself = true},
    {"ConstantOfShape", evaluate_fill},
    {"EyeLike", evaluate_eye},
    {"NonZero", evaluate_non_zero, .sizes_itself = true},
    {"OneHot", evaluate_one_hot},
    {"Range", evaluate_range},
    {"Shape", evaluate_shape},
    {"Size", evaluate_size},
    {0},
};
