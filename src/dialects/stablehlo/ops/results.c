/* Results as their types have them, and arguments as MLIR has them. */
#include "dialects/stablehlo/ops/rules.h"

static const dx_type *type_of(const dx_rule *r, int index)
{
    return index < dx_result_count(r) ? r->op->results[index].type : NULL;
}

dx_dims dx_hlo_typed_dims(dx_rule *r, int index)
{
    dx_shape typed = dx_shape_of_type(r->analysis, type_of(r, index));
    if (!dx_is_ranked(&typed))
        dx_give_up(r);
    return dx_dims_of(&typed);
}

dx_dtype dx_hlo_take_dtype(dx_rule *r, int index)
{
    const dx_type *type = type_of(r, index);
    if (type)
        dx_set_dtype(r, index, type->dtype);
    return type ? type->dtype : dx_operand(r, 0)->dtype;
}

static dx_dims with_static_sizes(dx_rule *r, int index, dx_dims dims)
{
    const dx_type *type = type_of(r, index);
    if (!type || type->rank < 0 || type->is_sequence || r->stopped)
        return dims;
    if (type->rank != dims.rank)
        dx_reject(r, "result %d has rank %d, but its type has rank %d", index, dims.rank,
                  type->rank);
    for (int i = 0; i < dims.rank && i < type->rank; i++)
        if (type->dims[i])
            dims.at[i] =
                dims.at[i] ? dx_require_equal(r, type->dims[i], dims.at[i]) : type->dims[i];
    return dims;
}

void dx_hlo_result(dx_rule *r, int index, dx_dims dims)
{
    dx_hlo_take_dtype(r, index);
    dx_set_result(r, index, with_static_sizes(r, index, dims));
}

void dx_hlo_finish(dx_rule *r, int index)
{
    dx_shape *result = dx_result(r, index);
    if (!dx_is_ranked(result))
        return;
    const dx_type *type = type_of(r, index);
    if (type && type->dtype != result->dtype)
        *result = (dx_shape){.kind = DX_SHAPE_TENSOR, .rank = result->rank, .dims = result->dims};
    dx_hlo_result(r, index, dx_dims_of(result));
}

void dx_hlo_pass_on(dx_rule *r, int index, const dx_shape *shape)
{
    dx_shape typed = dx_shape_of_type(r->analysis, type_of(r, index));
    bool is_known = shape->kind == DX_SHAPE_SEQUENCE || dx_is_ranked(shape);
    dx_copy_result(r, index, is_known ? shape : &typed);
    dx_hlo_finish(r, index);
}

void dx_hlo_as_typed(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_hlo_pass_on(r, i, &dx_absent_shape);
}

void dx_hlo_like_operands(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_hlo_result(r, i, dx_operand_dims(r, i));
}

dx_dims dx_hlo_common_dims(dx_rule *r, int first, int count)
{
    dx_dims dims = dx_operand_dims(r, first);
    for (int i = 1; i < count; i++)
        dims = dx_require_same_dims(r, dims, dx_operand_dims(r, first + i));
    return dims;
}

dx_dims dx_hlo_axes(dx_rule *r, const char *name)
{
    const dx_attribute *attribute = dx_find_attribute(r->op, name);
    if (!attribute || attribute->kind != DX_ATTRIBUTE_TENSOR)
        return dx_attr_list(r, name);
    const dx_tensor *tensor = attribute->tensor;
    int count = dx_tensor_small_count(tensor);
    dx_dims list = {0};
    if (count < 0 || count > DX_MAX_LIST || (count && !tensor->data) ||
        dx_dtype_is_float(tensor->dtype))
        dx_give_up(r);
    for (int i = 0; i < count && !r->stopped; i++)
        dx_push(&list, dx_int(r->env, dx_tensor_integer(tensor, i)));
    return list;
}

dx_dims dx_hlo_list(dx_rule *r, const char *name, int length, dx_expr fallback)
{
    dx_dims list =
        dx_has_attr(r, name) || !fallback ? dx_hlo_axes(r, name) : dx_filled(length, fallback);
    if (list.rank == length)
        return list;
    dx_reject(r, "it has %d %s, not %d", list.rank, name, length);
    return dx_filled(length, DX_NO_EXPR);
}

dx_dims dx_hlo_sizes_in(dx_rule *r, int index, int length)
{
    return dx_list_of_length(r, "sizes", index, length);
}

const dx_op *dx_hlo_producer(const dx_value *value, const char *type, uint32_t operand_count)
{
    const dx_op *op = dx_value_op(value);
    if (!op || op->operand_count != operand_count || op->def->host_rule ||
        strcmp(op->def->type, type) != 0)
        return NULL;
    for (uint32_t i = 0; i < operand_count; i++)
        if (!op->operands[i])
            return NULL;
    return op;
}
