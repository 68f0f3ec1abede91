/* Operators that read or write at given indices. */
#include "infer/onnx/rules.h"

static void infer_gather(dx_rule *r)
{
    dx_infer_gather(r, dx_tensor_operand(r, 0), dx_tensor_operand(r, 1), dx_attr_int(r, "axis", 0));
}

static void infer_gather_elements(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0), *indices = dx_tensor_operand(r, 1);
    dx_dims dims = x->rank < 0 ? dx_operand_dims(r, 1) : dx_operand_of_rank(r, 1, x->rank);
    dx_set_result(r, 0, dims);
    int axis = dx_axis(r, dx_attr_int(r, "axis", 0), dims.rank);
    dx_expr empty = dx_is_empty(r, dims);
    for (int i = 0; i < x->rank; i++) {
        if (i == axis)
            dx_require_indices(r, dx_extent_of(r, indices), x->dims[i], empty);
        else
            dx_require(r, dx_or(r->env, empty, dx_le(r->env, dims.at[i], x->dims[i])),
                       DX_BECAUSE("gathers $1 rows of $2", dims.at[i], x->dims[i]));
    }
    if (x->rank == 1 && dims.rank == 1 && x->elements)
        dx_infer_gather(r, x, indices, 0);
}

/* Returns how many axes each tuple of `indices` spans, and requires that it fits them. */
static int index_tuples(dx_rule *r, dx_dims x, int first_axis, dx_expr unless)
{
    const dx_shape *indices = dx_operand(r, 1);
    int64_t width = dx_constant(r, dx_dim(dx_dims_of(indices), -1));
    if (first_axis < 0 || width > x.rank - first_axis) {
        dx_reject(r, "its indices span more axes than rank %d has", x.rank);
        return 0;
    }
    for (int i = 0; i < width; i++)
        dx_require_indices(r, dx_column_extent(r, indices, i), x.at[first_axis + i], unless);
    return (int)width;
}

static void infer_gather_nd(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1), dims = dx_operand_of_min_rank(r, 1, 1);
    int batch = dx_axis(r, dx_attr_int(r, "batch_dims", 0), x.rank);
    dims.rank--;
    int width = index_tuples(r, x, batch, dx_or(r->env, dx_is_empty(r, dims), dx_is_empty(r, x)));
    dx_push_range(&dims, x, batch + width, x.rank);
    dx_set_result(r, 0, dims);
}

static void infer_scatter_nd(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0), *indices = dx_tensor_operand(r, 1);
    dx_copy_dims(r, 0, x);
    if (x->rank < 0 || indices->rank < 1 || !dx_is_small(indices->dims[indices->rank - 1]))
        return;
    dx_dims target = dx_dims_of(x), updates = dx_dims_of(indices);
    updates.rank--;
    int width =
        index_tuples(r, target, 0, dx_or(r->env, dx_is_empty(r, updates), dx_is_empty(r, target)));
    dx_push_range(&updates, target, width, target.rank);
    dx_require_same_dims(r, dx_operand_of_rank(r, 2, updates.rank), updates);
}

static void infer_scatter_elements(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    if (x->rank < 0)
        return;
    dx_dims indices = dx_require_same_dims(r, dx_operand_of_rank(r, 1, x->rank),
                                           dx_operand_of_rank(r, 2, x->rank));
    int axis = dx_axis(r, dx_attr_int(r, "axis", 0), x->rank);
    dx_require_indices(r, dx_extent_of(r, dx_operand(r, 1)), dx_dim(dx_dims_of(x), axis),
                       dx_is_empty(r, indices));
}

static void infer_one_hot(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_tensor_operand(r, 2)->dtype);
    dx_dims indices = dx_operand_dims(r, 0), dims = {0};
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), indices.rank + 1);
    dx_expr depth = dx_convert(r, dx_operand_scalar(r, 1), dx_operand(r, 1)->dtype, DX_INT64);
    dx_require_size(r, depth);
    dx_push_range(&dims, indices, 0, axis);
    dx_push(&dims, depth);
    dx_push_range(&dims, indices, axis, indices.rank);
    dx_set_result(r, 0, dims);
}

const dx_builtin dx_onnx_indexing[] = {
    {"Gather", infer_gather, 0},
    {"GatherElements", infer_gather_elements, 0},
    {"GatherND", infer_gather_nd, 0},
    {"OneHot", infer_one_hot, 0},
    {"Scatter", infer_scatter_elements, 0},
    {"ScatterElements", infer_scatter_elements, 0},
    {"ScatterND", infer_scatter_nd, 0},
    {0},
};
