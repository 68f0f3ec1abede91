/* Moving tracked elements, and what is left to say of those too many to track. */
#include "infer/shapes.h"

#include <math.h>

dx_view dx_dense_view(const dx_shape *shape)
{
    dx_view view = {0};
    for (int axis = shape->rank - 1, stride = 1; axis >= 0 && shape->element_count; axis--) {
        view.strides[axis] = stride;
        stride *= dx_small_value(shape->dims[axis]);
    }
    return view;
}

dx_view dx_broadcast_view(const dx_shape *shape, int rank)
{
    dx_view dense = dx_dense_view(shape), view = {0};
    for (int axis = 0; axis < shape->rank && shape->rank <= rank; axis++)
        if (shape->dims[axis] != DX_ONE)
            view.strides[rank - shape->rank + axis] = dense.strides[axis];
    return view;
}

void dx_read_view(const dx_shape *source, dx_view view, const dx_shape *result, dx_expr *out)
{
    int position[DX_MAX_RANK] = {0}, at = view.offset;
    for (int i = 0; i < result->element_count; i++) {
        out[i] = source->elements && at >= 0 && at < source->element_count ? source->elements[at]
                                                                           : DX_NO_EXPR;
        for (int axis = result->rank - 1; axis >= 0; axis--) {
            at += view.strides[axis];
            if (++position[axis] < dx_small_value(result->dims[axis]))
                break;
            at -= position[axis] * view.strides[axis];
            position[axis] = 0;
        }
    }
}

void dx_copy_view(dx_rule *r, int index, const dx_shape *source, dx_view view)
{
    dx_expr *elements = source->elements ? dx_new_elements(r, index) : NULL;
    if (elements)
        dx_read_view(source, view, dx_result(r, index), elements);
}

void dx_map_elements(dx_rule *r, const dx_shape *source, dx_index_map_fn *map, const void *user,
                     dx_expr fill)
{
    dx_expr *elements = source->element_count ? dx_new_elements(r, 0) : NULL;
    if (!elements)
        return;
    const dx_shape *result = dx_result(r, 0);
    dx_view dense = dx_dense_view(source);
    for (int i = 0; i < result->element_count; i++) {
        int at = 0;
        for (int axis = result->rank - 1, rest = i; axis >= 0 && at >= 0; axis--) {
            int length = dx_small_value(result->dims[axis]);
            int from = map(user, axis, rest % length, dx_small_value(source->dims[axis]));
            at = from < 0 ? -1 : at + from * dense.strides[axis];
            rest /= length;
        }
        elements[i] = at < 0 ? fill : source->elements[at];
    }
}

int dx_static_product(const dx_shape *shape, int from, int to)
{
    int product = 1;
    for (int axis = from; axis < to; axis++)
        product *= dx_small_value(shape->dims[axis]);
    return product;
}

int dx_static_index(dx_expr index, dx_expr size)
{
    int at = dx_small_value(index) + (dx_small_value(index) < 0 ? dx_small_value(size) : 0);
    return dx_is_small(index) && at >= 0 && at < dx_small_value(size) ? at : -1;
}

dx_extrema dx_merge_extrema(dx_rule *r, dx_extrema a, dx_extrema b)
{
    return (dx_extrema){dx_min(r->env, a.least, b.least), dx_max(r->env, a.greatest, b.greatest)};
}

dx_extrema dx_extrema_of(dx_rule *r, const dx_shape *shape)
{
    enum {
        MAX_SYMBOLIC = 4
    }; /* The min of more unknowns than this is no use to anyone. */
    bool listed = shape->elements && dx_dtype_is_integer(shape->dtype);
    int count = listed ? shape->element_count : shape->extrema_count, symbolic = 0;
    dx_extrema whole = {0};
    for (int i = 0; i < count; i++) {
        dx_extrema next =
            listed ? (dx_extrema){shape->elements[i], shape->elements[i]} : shape->extrema[i];
        symbolic += listed && !dx_is_small(next.least);
        if (symbolic > MAX_SYMBOLIC)
            return (dx_extrema){0};
        whole = i ? dx_merge_extrema(r, whole, next) : next;
    }
    return whole;
}

void dx_keep_extrema(dx_rule *r, int index, const dx_shape *source)
{
    if (!dx_result(r, index)->elements && (source->elements || source->extrema)) {
        dx_extrema extrema = dx_extrema_of(r, source);
        dx_set_extrema(r, index, &extrema, 1);
        dx_set_uniform_bit(r, index, dx_uniform_bit(r, source));
    }
}

void dx_keep_elements(dx_rule *r, int index, const dx_shape *source)
{
    dx_shape *result = dx_result(r, index);
    if (source->elements && dx_trackable_count(result) == source->element_count) {
        result->elements = source->elements;
        result->element_count = source->element_count;
    }
    if (dx_progression_of(source).first && !result->elements && !r->stopped) {
        result->extrema = source->extrema;
        result->extrema_count = source->extrema_count;
        result->step = source->step;
    } else {
        dx_keep_extrema(r, index, source);
    }
}

dx_extrema dx_column_extrema(dx_rule *r, const dx_shape *shape, int column)
{
    dx_expr width = dx_dim(dx_dims_of(shape), -1);
    if (width == DX_ONE)
        return dx_extrema_of(r, shape);
    if (shape->extrema_count > 1 && width == DX_SMALL(shape->extrema_count))
        return shape->extrema[column];
    dx_extrema extrema = {0};
    for (int i = column; shape->rank > 0 && i < (int)dx_shape_element_count(shape);
         i += dx_small_value(width)) {
        dx_extrema next = {shape->elements[i], shape->elements[i]};
        extrema = i == column ? next : dx_merge_extrema(r, extrema, next);
    }
    return dx_dtype_is_integer(shape->dtype) ? extrema : (dx_extrema){0};
}

dx_expr dx_as_bit(const dx_rule *r, dx_expr element, dx_dtype dtype)
{
    double value;
    if (dtype == DX_BOOL)
        return element == DX_TRUE ? DX_ONE : element == DX_FALSE ? DX_ZERO : DX_NO_EXPR;
    if (dx_dtype_is_float(dtype) && dx_real_value(r, element, &value) && !signbit(value))
        return value == 1 ? DX_ONE : value == 0 ? DX_ZERO : DX_NO_EXPR;
    return dx_dtype_is_integer(dtype) && (element == DX_ZERO || element == DX_ONE) ? element
                                                                                   : DX_NO_EXPR;
}

dx_expr dx_uniform_bit(const dx_rule *r, const dx_shape *shape)
{
    if (shape->kind != DX_SHAPE_TENSOR)
        return DX_NO_EXPR;
    if (shape->elements)
        return shape->element_count == 1 ? dx_as_bit(r, shape->elements[0], shape->dtype)
                                         : DX_NO_EXPR;
    return shape->extrema_count == 1 && shape->extrema->least == shape->extrema->greatest
               ? dx_as_bit(r, shape->extrema->least, DX_INT64)
               : DX_NO_EXPR;
}

void dx_set_uniform_bit(dx_rule *r, int index, dx_expr bit)
{
    static const dx_extrema bits[] = {{DX_ZERO, DX_ZERO}, {DX_ONE, DX_ONE}};
    dx_shape *result = dx_result(r, index);
    if (!bit || !dx_is_ranked(result) || result->extrema ||
        dx_dtype_info_of(result->dtype)->class == DX_CLASS_OTHER)
        return;
    result->extrema = &bits[bit == DX_ONE];
    result->extrema_count = 1;
    result->step = 0;
}
