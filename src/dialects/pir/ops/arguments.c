/* Unpacking Paddle's ops. */
#include "dialects/pir/ops/rules.h"

static dx_expr only_integer(const dx_shape *tensor)
{
    bool has_one = tensor->elements && tensor->element_count == 1;
    return has_one && dx_dtype_is_integer(tensor->dtype) ? tensor->elements[0] : DX_NO_EXPR;
}

dx_tensors dx_pir_tensors(dx_rule *r, int index)
{
    const dx_shape *list = dx_sequence_operand(r, index);
    dx_expr length = list->dims[0];
    if (list->element_count)
        return (dx_tensors){list->items + 1, list->element_count};
    if (!dx_is_small(length) || (uint32_t)dx_small_value(length) > DX_MAX_ELEMENTS)
        dx_give_up(r);
    int count = r->stopped ? 0 : dx_small_value(length);
    const dx_shape **items = dx_rule_alloc(r, (size_t)count * sizeof(dx_shape *));
    for (int i = 0; items && i < count; i++)
        items[i] = list->items[0];
    return (dx_tensors){items, items ? count : 0};
}

dx_dims dx_pir_list(dx_rule *r, const char *name, int index)
{
    if (dx_operand(r, index)->kind != DX_SHAPE_SEQUENCE)
        return dx_list_argument(r, name, index);
    dx_tensors items = dx_pir_tensors(r, index);
    dx_dims list = {0};
    if (items.count > DX_MAX_LIST)
        dx_give_up(r);
    for (int i = 0; i < items.count; i++)
        dx_push(&list, only_integer(items.at[i]));
    return list;
}

/* Past this a double does not hold every integer, so the program may have lost digits. */
#define EXACT_DOUBLE 9007199254740992.0

dx_expr dx_pir_element_at(dx_rule *r, const dx_attribute *numbers, uint32_t at, dx_dtype dtype)
{
    if (!numbers || at >= numbers->count || numbers->kind > DX_ATTRIBUTE_FLOATS)
        return DX_NO_EXPR;
    bool is_integer = numbers->kind == DX_ATTRIBUTE_INTS;
    double real = is_integer ? (double)numbers->ints[at] : numbers->floats[at];
    if (dx_dtype_is_float(dtype))
        return dx_real_constant(r, real, dtype);
    if (dtype == DX_BOOL)
        return dx_bool(real != 0);
    if (!is_integer && !(real >= -EXACT_DOUBLE && real <= EXACT_DOUBLE))
        return DX_NO_EXPR;
    return dx_convert(r, dx_int(r->env, is_integer ? numbers->ints[at] : (int64_t)real), DX_INT64,
                      dtype);
}

dx_expr dx_pir_element(dx_rule *r, const char *name, int index, dx_dtype dtype)
{
    if (!dx_has_operand(r, index))
        return dx_pir_element_at(r, dx_find_attribute(r->op, name), 0, dtype);
    return dx_convert(r, dx_operand_scalar(r, index), dx_operand(r, index)->dtype, dtype);
}

dx_expr dx_pir_integer(dx_rule *r, const char *name, int index, int64_t fallback)
{
    return dx_has_operand(r, index) || dx_has_attr(r, name)
               ? dx_pir_element(r, name, index, DX_INT64)
               : dx_int(r->env, fallback);
}

int dx_pir_axis_at(dx_rule *r, int64_t axis, int rank)
{
    return dx_axis(r, axis, rank > 0 ? rank : 1);
}

int dx_pir_axis(dx_rule *r, const char *name, int index, int rank)
{
    return dx_pir_axis_at(r, dx_constant(r, dx_pir_integer(r, name, index, 0)), rank);
}

void dx_pir_set_list(dx_rule *r, int index, dx_expr count, dx_dtype dtype, dx_dims dims)
{
    dx_shape list = dx_uniform_sequence(r, count, dx_new_tensor(r, dtype, dims));
    dx_copy_result(r, index, &list);
}

int dx_pir_first_spatial(dx_rule *r)
{
    const char *format = dx_attr_string(r, "data_format", "NCHW");
    size_t length = strlen(format);
    return length && format[length - 1] == 'C' ? 1 : 2;
}

int dx_pir_channel_axis(dx_rule *r, int rank)
{
    return dx_axis(r, dx_pir_first_spatial(r) == 1 ? -1 : 1, rank);
}

dx_dtype dx_pir_real_dtype(dx_dtype dtype)
{
    return dtype == DX_COMPLEX64 ? DX_FLOAT32 : dtype == DX_COMPLEX128 ? DX_FLOAT64 : dtype;
}

dx_dtype dx_pir_complex_dtype(dx_dtype dtype)
{
    return dtype == DX_FLOAT32 ? DX_COMPLEX64 : dtype == DX_FLOAT64 ? DX_COMPLEX128 : dtype;
}

dx_dtype dx_pir_float_dtype(dx_dtype dtype)
{
    return dtype == DX_BOOL || dx_dtype_is_integer(dtype) ? DX_FLOAT32 : dtype;
}

void dx_pir_distrust_empty(dx_rule *r, dx_dims dims)
{
    if (dx_is_rewriting(r) && dx_simplify(r->env, dx_is_empty(r, dims)) != DX_FALSE)
        dx_give_up(r);
}
