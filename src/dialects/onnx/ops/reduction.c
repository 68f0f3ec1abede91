/* Operators that fold or scan along axes. */
#include "dialects/onnx/ops/rules.h"

/* With axes that are not known, each dim either stays or becomes 1. */
static void set_any_reduction(dx_rule *r, dx_dims dims)
{
    for (int i = 0; i < dims.rank; i++)
        if (dims.at[i] != DX_ONE)
            dims.at[i] = dx_fresh_size(r, 0, i, dx_max(r->env, dims.at[i], DX_ONE));
    dx_set_result(r, 0, dims);
}

static void infer_reduce(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0);
    bool keep_dims = dx_attr_int(r, "keepdims", 1) == 1;
    dx_dims axes = keep_dims && dx_has_open_length(r, 1) ? DX_DIMS(DX_NO_EXPR)
                                                         : dx_list_argument(r, "axes", 1);
    dx_cover_vectors(r, 1);
    if (dx_operand(r, 0)->dtype == DX_BOOL)
        dx_expect(r, dx_not(r->env, dx_is_empty(r, dims)));
    if (!dims.rank && axes.rank) { /* Some opsets let a scalar have axes. */
        dx_cover_only(r, false);
        axes.rank = 0;
    }
    if (!dx_are_constants(axes)) {
        dx_leave_unchecked(r, DX_UNKNOWN_AXES);
        if (keep_dims)
            set_any_reduction(r, dims);
        else if (axes.rank == 1) /* Of several, two may be the same. */
            dx_set_result(r, 0, dx_filled(dims.rank - 1, DX_NO_EXPR));
        return;
    }
    uint32_t all = dx_attr_int(r, "noop_with_empty_axes", 0) == 1 ? 0 : ~0U;
    dx_infer_reduce(r, dx_operand(r, 0), axes.rank ? dx_axis_mask(r, axes, dims.rank) : all,
                    keep_dims, (dx_operator)r->variant);
}

static void infer_arg_extremum(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT64);
    dx_dims x = dx_operand_dims(r, 0);
    if (!x.rank) /* Some opsets let a scalar have axes. */
        dx_give_up(r);
    int axis = dx_axis(r, dx_attr_int(r, "axis", 0), x.rank);
    dx_dims dims = dx_reduce_dims(x, 1U << axis, dx_attr_int(r, "keepdims", 1) == 1);
    dx_require(r, dx_or(r->env, dx_le(r->env, DX_ONE, x.at[axis]), dx_is_empty(r, dims)),
               DX_BECAUSE("picks one of $1", .a = x.at[axis]));
    dx_set_result(r, 0, dims);
}

static void require_axis_operand(dx_rule *r, dx_dims x)
{
    dx_env *env = r->env;
    dx_expr axis = dx_operand_integer(r, 1), rank = DX_SMALL(x.rank);
    dx_expect_one_or(r, 1, DX_ONE);
    dx_require_unless_empty(
        r, x, dx_and(env, dx_le(env, dx_neg(env, rank), axis), dx_lt(env, axis, rank)),
        DX_BECAUSE("takes axis $1 of $2", axis, rank));
}

static void infer_cumulative(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    if (x->rank >= 0)
        require_axis_operand(r, dx_dims_of(x));
    dx_cover_only(r, !((dx_attr_int(r, "exclusive", 0) | dx_attr_int(r, "reverse", 0)) & ~1));
    dx_expr *elements =
        x->elements && x->rank == 1 && dx_dtype_is_integer(x->dtype) ? dx_new_elements(r, 0) : NULL;
    bool exclusive = dx_attr_flag(r, "exclusive"), reverse = dx_attr_flag(r, "reverse");
    dx_expr axis = x->extrema && x->rank > 0 ? dx_operand_integer(r, 1) : DX_NO_EXPR;
    if (r->variant == DX_ADD && dx_dtype_is_integer(x->dtype) && dx_is_small(axis))
        dx_accumulate_progression(r, x, dx_axis(r, dx_small_value(axis), x->rank), exclusive,
                                  reverse);
    if (!elements)
        return;
    dx_expr so_far = r->variant == DX_ADD ? DX_ZERO : DX_ONE;
    for (int i = 0; i < x->element_count; i++) {
        int at = reverse ? x->element_count - 1 - i : i;
        dx_expr next = dx_apply(r, (dx_operator)r->variant, x->dtype, so_far, x->elements[at]);
        elements[at] = exclusive ? so_far : next;
        so_far = next;
    }
}

const dx_op_record dx_onnx_reduction[] = {
    {"ArgMax", infer_arg_extremum, DX_PURE | DX_COMPLETE, .bound = dx_bound_position},
    {"ArgMin", infer_arg_extremum, DX_PURE | DX_COMPLETE, .bound = dx_bound_position},
    {"CumProd", infer_cumulative, DX_PURE, DX_MUL},
    {"CumSum", infer_cumulative, DX_PURE | DX_COMPLETE, DX_ADD, .bound = dx_bound_cumulative_sum},
    {"LogCumSumExp", dx_onnx_like_input, DX_PURE},
    {"ReduceL1", infer_reduce, DX_PURE | DX_COMPLETE, DX_OPAQUE, .formula = "reshape(sum(abs(x)))",
     .attributes = "axes keepdims noop_with_empty_axes"},
    {"ReduceL2", infer_reduce, DX_PURE | DX_COMPLETE, DX_OPAQUE,
     .formula = "reshape(sqrt(sum(x*x)))", .attributes = "axes keepdims noop_with_empty_axes"},
    {"ReduceLogSum", infer_reduce, DX_PURE | DX_COMPLETE, DX_OPAQUE},
    {"ReduceLogSumExp", infer_reduce, DX_PURE | DX_COMPLETE, DX_OPAQUE},
    {"ReduceMax", infer_reduce, DX_PURE | DX_COMPLETE, DX_MAX, .formula = "reshape(amax(x))",
     .attributes = "axes keepdims noop_with_empty_axes"},
    {"ReduceMean", infer_reduce, DX_PURE | DX_COMPLETE, DX_OPAQUE, .formula = "reshape(mean(x))",
     .attributes = "axes keepdims noop_with_empty_axes"},
    {"ReduceMin", infer_reduce, DX_PURE | DX_COMPLETE, DX_MIN, .formula = "reshape(amin(x))",
     .attributes = "axes keepdims noop_with_empty_axes"},
    {"ReduceProd", infer_reduce, DX_PURE | DX_COMPLETE, DX_MUL, .formula = "reshape(prod(x))",
     .attributes = "axes keepdims noop_with_empty_axes"},
    {"ReduceSum", infer_reduce, DX_PURE | DX_COMPLETE, DX_ADD, .formula = "reshape(sum(x))",
     .attributes = "axes keepdims noop_with_empty_axes"},
    {"ReduceSumSquare", infer_reduce, DX_PURE | DX_COMPLETE, DX_OPAQUE,
     .formula = "reshape(sum(x*x))", .attributes = "axes keepdims noop_with_empty_axes"},
    {0},
};
