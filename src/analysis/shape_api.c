/* Shapes as a host sees them. */
#include "analysis/state.h"

dx_shape_kind dx_shape_get_kind(const dx_shape *shape)
{
    return shape ? shape->kind : DX_SHAPE_ABSENT;
}

dx_dtype dx_shape_dtype(const dx_shape *shape)
{
    return shape ? shape->dtype : DX_DTYPE_UNKNOWN;
}

int dx_shape_rank(const dx_shape *shape)
{
    return shape && dx_is_ranked(shape) ? shape->rank : DX_UNKNOWN_RANK;
}

dx_expr dx_shape_dim(const dx_shape *shape, int axis)
{
    return shape ? dx_dim(dx_dims_of(shape), axis) : DX_NO_EXPR;
}

size_t dx_shape_element_count(const dx_shape *shape)
{
    return shape && shape->elements && !dx_dtype_is_float(shape->dtype) ? shape->element_count : 0;
}

dx_expr dx_shape_element(const dx_shape *shape, size_t index)
{
    return index < dx_shape_element_count(shape) ? shape->elements[index] : DX_NO_EXPR;
}

dx_expr dx_shape_length(const dx_shape *shape)
{
    return dx_shape_get_kind(shape) == DX_SHAPE_SEQUENCE ? shape->dims[0] : DX_NO_EXPR;
}

const dx_shape *dx_shape_item(const dx_shape *shape)
{
    return dx_shape_get_kind(shape) == DX_SHAPE_SEQUENCE ? shape->items[0] : NULL;
}

static const dx_expr *copy_checked(dx_analysis *analysis, const dx_expr *list, int count,
                                   dx_expr (*convert)(dx_env *, dx_expr))
{
    dx_expr *copy = dx_arena_alloc(&analysis->arena, (size_t)count * sizeof *copy);
    for (int i = 0; copy && i < count; i++) {
        if (list[i] && !dx_check_expr(analysis->ctx, list[i]))
            return NULL;
        copy[i] = convert(dx_root_env(analysis->ctx), list[i]);
    }
    return copy;
}

const dx_shape *dx_shape_new_tensor(dx_analysis *analysis, dx_dtype dtype, int rank,
                                    const dx_expr *dims, const dx_expr *elements)
{
    if (!analysis)
        return NULL;
    if (rank < DX_UNKNOWN_RANK || rank > DX_MAX_RANK || (rank > 0 && !dims) ||
        dx_dtype_from_number(dtype) != dtype) {
        dx_fail(analysis->ctx, DX_ERROR_ARGUMENT,
                "a shape needs a known dtype, a rank from -1 to %d, and its dims", DX_MAX_RANK);
        return NULL;
    }
    dx_shape shape = {.kind = DX_SHAPE_TENSOR, .dtype = (uint8_t)dtype, .rank = (int8_t)rank};
    shape.dims = copy_checked(analysis, dims, rank > 0 ? rank : 0, dx_as_integer);
    if (!shape.dims)
        return NULL;
    int count = dx_trackable_count(&shape);
    if (elements && count >= 0 && !dx_dtype_is_float(dtype)) {
        shape.elements = copy_checked(analysis, elements, count,
                                      dtype == DX_BOOL ? dx_as_condition : dx_as_integer);
        shape.element_count = (uint16_t)count;
        if (!shape.elements)
            return NULL;
    }
    return dx_copy_shape(analysis, &shape);
}
