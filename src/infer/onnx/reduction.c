/* Operators that fold or scan along axes. */
#include "infer/onnx/rules.h"

static bool are_constants(dx_dims list)
{
    for (int i = 0; i < list.rank; i++)
        if (!dx_is_small(list.at[i]))
            return false;
    return true;
}

static void infer_reduce(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0), axes = dx_list_argument(r, "axes", 1);
    bool keep_dims = dx_attr_int(r, "keepdims", 1);
    if (keep_dims && !are_constants(axes)) {
        for (int i = 0; i < dims.rank; i++)
            dims.at[i] = dims.at[i] == DX_ONE
                             ? DX_ONE
                             : dx_fresh_size(r, 0, i, dx_max(r->env, dims.at[i], DX_ONE));
        dx_set_result(r, 0, dims);
        return;
    }
    uint32_t all = dx_attr_flag(r, "noop_with_empty_axes") ? 0 : ~0U;
    dx_infer_reduce(r, dx_operand(r, 0), axes.rank ? dx_axis_mask(r, axes, dims.rank) : all,
                    keep_dims, (dx_operator)r->variant);
}

static void infer_arg_extremum(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT64);
    dx_dims x = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_int(r, "axis", 0), x.rank);
    dx_set_result(r, 0, dx_reduce_dims(x, 1U << axis, dx_attr_int(r, "keepdims", 1)));
}

static void infer_cumulative(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    bool is_plain = x->rank == 1 && !dx_attr_flag(r, "exclusive") && !dx_attr_flag(r, "reverse");
    dx_expr *elements =
        x->elements && is_plain && dx_dtype_is_integer(x->dtype) ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < x->element_count; i++)
        elements[i] =
            i ? dx_apply(r, (dx_operator)r->variant, x->dtype, elements[i - 1], x->elements[i])
              : x->elements[0];
}

const dx_builtin dx_onnx_reduction[] = {
    {"ArgMax", infer_arg_extremum, 0},
    {"ArgMin", infer_arg_extremum, 0},
    {"CumProd", infer_cumulative, DX_MUL},
    {"CumSum", infer_cumulative, DX_ADD},
    {"ReduceL1", infer_reduce, DX_OPAQUE},
    {"ReduceL2", infer_reduce, DX_OPAQUE},
    {"ReduceLogSum", infer_reduce, DX_OPAQUE},
    {"ReduceLogSumExp", infer_reduce, DX_OPAQUE},
    {"ReduceMax", infer_reduce, DX_MAX},
    {"ReduceMean", infer_reduce, DX_OPAQUE},
    {"ReduceMin", infer_reduce, DX_MIN},
    {"ReduceProd", infer_reduce, DX_MUL},
    {"ReduceSum", infer_reduce, DX_ADD},
    {"ReduceSumSquare", infer_reduce, DX_OPAQUE},
    {0},
};
