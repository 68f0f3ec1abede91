#include "runtime/plan/contents.h"

#include "passes/array.h"

dx_tensor *dx_tensor_behind(const dx_value *value)
{
    dx_tensor *tensor = value->constant;
    const dx_op *op = value->op;
    bool is_literal =
        op && !op->operand_count && dx_traits_of(op) & DX_ON_HOST && dx_traits_of(op) & DX_PURE;
    for (const dx_attribute *a = is_literal ? op->attributes : NULL; a && !tensor; a = a->next)
        tensor = a->kind == DX_ATTRIBUTE_TENSOR ? a->tensor : NULL;
    return tensor && !tensor->is_sparse ? tensor : NULL;
}

const void *dx_weight_contents(dx_graph *graph, dx_arena *arena, dx_tensor *tensor)
{
    dx_array array;
    return dx_read_contents(graph, arena, tensor, &array) ? array.bytes : NULL;
}

static bool is_number(dx_analysis *analysis, dx_dtype dtype, dx_expr e, dx_element *element)
{
    dx_env *env = dx_env_of(analysis);
    if (!dx_dtype_is_float(dtype))
        return dx_int_value(env, dx_as_integer(env, e), &element->integer);
    element->real = dx_real_at(analysis, e).constant;
    return dx_real_at(analysis, e).kind == DX_REAL_CONSTANT;
}

int dx_list_symbolic_elements(dx_analysis *analysis, const dx_shape *shape, dx_expr *list)
{
    if (!dx_is_ranked(shape) || !shape->elements)
        return -1;
    int count = 0;
    for (int i = 0; i < shape->element_count; i++) {
        dx_element element;
        if (shape->elements[i] && is_number(analysis, shape->dtype, shape->elements[i], &element))
            continue;
        if (!shape->elements[i] || dx_dtype_is_float(shape->dtype))
            return -1;
        list[count++] = dx_as_integer(dx_env_of(analysis), shape->elements[i]);
    }
    return count;
}

void dx_write_elements(dx_analysis *analysis, const dx_shape *shape, const int64_t *values,
                       void *bytes)
{
    dx_array array = {.dtype = shape->dtype, .bytes = bytes};
    for (int i = 0; i < shape->element_count; i++) {
        dx_element element = {0};
        if (!is_number(analysis, shape->dtype, shape->elements[i], &element) && values)
            element.integer = *values++;
        dx_array_put(&array, i, element);
    }
}
