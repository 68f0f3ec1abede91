/* A rule's operands and attributes. */
#include "analysis/state.h"

#include <inttypes.h>

dx_dims dx_filled(int rank, dx_expr dim)
{
    dx_dims dims = {0};
    for (int i = 0; i < rank && i < DX_MAX_LIST; i++)
        dx_push(&dims, dim);
    return dims;
}

dx_dims dx_dims_of(const dx_shape *shape)
{
    dx_dims dims = {.rank = dx_is_ranked(shape) ? shape->rank : 0};
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = shape->dims[i];
    return dims;
}

const dx_shape *dx_operand(dx_rule *r, int index)
{
    return dx_has_operand(r, index) ? dx_current_shape(r->analysis, r->op->operands[index])
                                    : &dx_absent_shape;
}

const dx_shape *dx_tensor_operand(dx_rule *r, int index)
{
    const dx_shape *shape = dx_operand(r, index);
    if (shape->kind == DX_SHAPE_TENSOR)
        return shape;
    dx_reject(r, "operand %d is %s", index,
              shape->kind == DX_SHAPE_ABSENT ? "missing" : "not a tensor");
    return &dx_absent_shape;
}

dx_dims dx_operand_dims(dx_rule *r, int index)
{
    const dx_shape *shape = dx_tensor_operand(r, index);
    if (shape->rank < 0)
        dx_give_up(r);
    return dx_dims_of(shape);
}

dx_dims dx_operand_of_min_rank(dx_rule *r, int index, int rank)
{
    dx_dims dims = dx_operand_dims(r, index);
    if (dims.rank >= rank)
        return dims;
    dx_reject(r, "operand %d needs rank %d or more", index, rank);
    return dx_filled(rank, DX_NO_EXPR);
}

dx_dims dx_operand_of_rank(dx_rule *r, int index, int rank)
{
    const dx_shape *shape = dx_tensor_operand(r, index);
    if (shape->rank == rank)
        return dx_dims_of(shape);
    if (shape->rank >= 0)
        dx_reject(r, "operand %d needs rank %d", index, rank);
    return dx_filled(rank, DX_NO_EXPR);
}

dx_dims dx_operand_list(dx_rule *r, int index)
{
    const dx_shape *shape = dx_tensor_operand(r, index);
    dx_shape as_integers = *shape;
    as_integers.dtype = DX_INT64;
    int count = dx_trackable_count(&as_integers);
    if (count < 0 || count > DX_MAX_LIST) {
        dx_give_up(r);
        return DX_SCALAR;
    }
    dx_dims list = {.rank = count};
    if (shape->elements && dx_dtype_is_integer(shape->dtype))
        memcpy(list.at, shape->elements, (size_t)count * sizeof *list.at);
    return list;
}

dx_expr dx_operand_scalar(dx_rule *r, int index)
{
    const dx_shape *shape = dx_tensor_operand(r, index);
    return shape->elements && shape->element_count == 1 ? shape->elements[0] : DX_NO_EXPR;
}

bool dx_has_attr(const dx_rule *r, const char *name)
{
    return dx_find_attribute(r->op, name) != NULL;
}

static const dx_attribute *converted(dx_rule *r, const dx_attribute *loose, dx_attribute_kind kind)
{
    dx_attribute *copy = dx_rule_alloc(r, sizeof *copy);
    double *floats = copy ? dx_rule_alloc(r, loose->count * sizeof *floats) : NULL;
    if (!floats)
        return NULL;
    for (uint32_t i = 0; i < loose->count; i++)
        floats[i] = (double)loose->ints[i];
    *copy = *loose;
    copy->floats = floats;
    copy->kind = (uint8_t)kind;
    return copy;
}

const dx_attribute *dx_attr(dx_rule *r, const char *name, dx_attribute_kind kind)
{
    static const char *const kinds[] = {"integers", "floats",  "strings",
                                        "a tensor", "a graph", "a type"};
    const dx_attribute *attribute = dx_find_attribute(r->op, name);
    if (!attribute || attribute->kind == kind)
        return attribute;
    if (attribute->is_loose &&
        (kind == DX_ATTRIBUTE_FLOATS || (kind == DX_ATTRIBUTE_STRINGS && !attribute->count)))
        return converted(r, attribute, kind);
    dx_reject(r, "attribute '%s' holds %s, not %s", name, kinds[attribute->kind], kinds[kind]);
    return NULL;
}

static const dx_attribute *single(dx_rule *r, const char *name, dx_attribute_kind kind)
{
    const dx_attribute *attribute = dx_attr(r, name, kind);
    if (!attribute || attribute->count == 1)
        return attribute;
    dx_reject(r, "attribute '%s' holds %u values, not one", name, (unsigned)attribute->count);
    return NULL;
}

int64_t dx_attr_int(dx_rule *r, const char *name, int64_t fallback)
{
    const dx_attribute *attribute = single(r, name, DX_ATTRIBUTE_INTS);
    return attribute ? attribute->ints[0] : fallback;
}

int64_t dx_attr_required(dx_rule *r, const char *name)
{
    if (!dx_has_attr(r, name))
        dx_reject(r, "attribute '%s' is missing", name);
    return dx_attr_int(r, name, 1);
}

double dx_attr_float(dx_rule *r, const char *name, double fallback)
{
    const dx_attribute *attribute = single(r, name, DX_ATTRIBUTE_FLOATS);
    return attribute ? attribute->floats[0] : fallback;
}

const char *dx_attr_string(dx_rule *r, const char *name, const char *fallback)
{
    const dx_attribute *attribute = single(r, name, DX_ATTRIBUTE_STRINGS);
    return attribute ? attribute->strings[0] : fallback;
}

bool dx_attr_is(dx_rule *r, const char *name, const char *value)
{
    return strcmp(dx_attr_string(r, name, ""), value) == 0;
}

dx_dtype dx_attr_dtype(dx_rule *r, const char *name, dx_dtype fallback)
{
    int64_t number = dx_attr_int(r, name, 0);
    return number ? dx_dtype_from_number(number) : fallback;
}

dx_dims dx_attr_list(dx_rule *r, const char *name)
{
    const dx_attribute *attribute = dx_attr(r, name, DX_ATTRIBUTE_INTS);
    dx_dims list = {0};
    if (attribute && attribute->count > DX_MAX_LIST)
        dx_give_up(r);
    else
        for (uint32_t i = 0; attribute && i < attribute->count; i++)
            dx_push(&list, dx_int(r->env, attribute->ints[i]));
    return list;
}

dx_dims dx_list_argument(dx_rule *r, const char *name, int index)
{
    return dx_has_operand(r, index) ? dx_operand_list(r, index) : dx_attr_list(r, name);
}

int dx_axis(dx_rule *r, int64_t axis, int rank)
{
    if (axis >= -rank && axis < rank)
        return (int)(axis < 0 ? axis + rank : axis);
    dx_reject(r, "axis %" PRId64 " is out of range for rank %d", axis, rank);
    return 0;
}

int64_t dx_constant(dx_rule *r, dx_expr e)
{
    int64_t value = 0;
    if (!dx_int_value(r->env, e, &value))
        dx_give_up(r);
    return value;
}
