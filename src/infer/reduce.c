/* Reductions. */
#include "infer/shapes.h"

dx_dims dx_reduce_dims(dx_dims dims, uint32_t axes, bool keep_dims)
{
    dx_dims result = {0};
    for (int i = 0; i < dims.rank; i++)
        if (!(axes >> i & 1) || keep_dims)
            dx_push(&result, axes >> i & 1 ? DX_ONE : dims.at[i]);
    return result;
}

/* Where element `index` of x lands in the result. */
static int reduced_index(const dx_shape *x, uint32_t axes, int index)
{
    int result = 0, stride = 1;
    for (int axis = x->rank - 1; axis >= 0; axis--) {
        int size = dx_small_value(x->dims[axis]);
        if (!(axes >> axis & 1)) {
            result += index % size * stride;
            stride *= size;
        }
        index /= size;
    }
    return result;
}

void dx_infer_reduce(dx_rule *r, const dx_shape *x, uint32_t axes, bool keep_dims, dx_operator op)
{
    dx_set_result(r, 0, dx_reduce_dims(dx_dims_of(x), axes, keep_dims));
    /* A float sum depends on the order in which a runtime adds. */
    bool is_certain =
        op == DX_MIN || op == DX_MAX || (op != DX_OPAQUE && !dx_dtype_is_float(x->dtype));
    dx_expr *elements =
        x->elements && x->element_count && is_certain ? dx_new_elements(r, 0) : NULL;
    if (!elements)
        return;
    bool started[DX_MAX_ELEMENTS] = {0};
    for (int i = 0; i < x->element_count; i++) {
        int at = reduced_index(x, axes, i);
        elements[at] =
            started[at] ? dx_apply(r, op, x->dtype, elements[at], x->elements[i]) : x->elements[i];
        started[at] = true;
    }
}
