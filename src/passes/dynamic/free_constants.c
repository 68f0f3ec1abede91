/* A constant that meets a free axis. If its slices along that axis are all the same, it stood for
 * one slice that was repeated. Anything else is a table of which the rest is lost. */
#include "passes/dynamic/dynamic.h"

static dx_tensor *tensor_of(const dx_value *value)
{
    bool is_literal = value->op && dx_traits_of(value->op) & DX_LITERAL;
    for (const dx_attribute *a = is_literal ? value->op->attributes : NULL; a; a = a->next)
        if (a->kind == DX_ATTRIBUTE_TENSOR)
            return a->tensor;
    return value->constant;
}

/* Keeps the first slice of the axis, if all are the same. */
static bool squeeze_repeats(dx_arena *arena, dx_array *array, int axis)
{
    size_t outer = (size_t)dx_span_of_dims(array, 0, axis), count = (size_t)array->dims[axis],
           slice = (size_t)dx_span_of_dims(array, axis + 1, array->rank) *
                   dx_dtype_info_of(array->dtype)->bytes;
    const char *from = array->bytes;
    char *to = array->count ? dx_arena_alloc(arena, outer * slice) : NULL;
    for (size_t i = 0; to && i < outer; i++, from += count * slice) {
        if (memcmp(from, from + slice, (count - 1) * slice) != 0)
            return false;
        memcpy(to + i * slice, from, slice);
    }
    array->dims[axis] = 1;
    array->count = dx_span_of_dims(array, 0, array->rank);
    array->bytes = to;
    return to != NULL;
}

void dx_free_operand(dx_dynamic *d, uint32_t index, dx_dims dims)
{
    dx_editor *e = &d->edit;
    dx_value *value = e->op->operands[index];
    dx_dims own = dx_freed_dims(d, value), slice = own;
    dx_tensor *tensor = tensor_of(value);
    dx_array array;
    bool is_read = tensor && dx_read_contents(e->graph, &e->arena, tensor, &array);
    for (int axis = 0; axis < own.rank; axis++) {
        if (own.at[axis] == dims.at[axis])
            continue;
        if (!is_read || !squeeze_repeats(&e->arena, &array, axis)) {
            dx_refuse(d, "has $v, of $d, which was made for an axis of $e, not of $e", value, own,
                      own.at[axis], dims.at[axis]);
            return;
        }
        slice.at[axis] = DX_ONE;
    }
    dx_notify(d, "has $v, of $d, whose equal slices stood for $d", value, own, dims);
    dx_value *heir = dx_emit_array(e, &array);
    if (heir && !d->axes[e->op->id].operands[index].broadcasts)
        heir = d->rules->expand(d, heir, slice, dims);
    if (heir)
        dx_op_set_operand(e->op, index, heir);
    else
        dx_refuse(d, "has $v, which dimex cannot write again", value);
}
