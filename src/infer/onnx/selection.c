/* Operators that pick elements by their values, so that sizes may depend on contents. */
#include "infer/onnx/rules.h"

static void infer_non_zero(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_set_dtype(r, 0, DX_INT64);
    dx_expr count = x->rank < 0 ? DX_NO_EXPR : dx_product(r, dx_dims_of(x), 0, x->rank);
    /* onnxruntime gives a scalar one row. */
    dx_expr rows = x->rank < 0 ? DX_NO_EXPR : DX_SMALL(x->rank ? x->rank : 1);
    dx_set_result(r, 0, DX_DIMS(rows, dx_fresh_size(r, 0, 1, count)));
}

static void infer_top_k(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT64);
    dx_dims dims = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), dims.rank);
    dx_expr k = dx_dim(dx_list_argument(r, "k", 1), 0);
    dx_require_size(r, k);
    dx_require(r, dx_le(r->env, k, dims.at[axis]),
               DX_BECAUSE("takes the top $1 of $2", k, dims.at[axis]));
    dims.at[axis] = k ? k : dx_fresh_size(r, 0, axis, dims.at[axis]);
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, dims);
}

static void infer_non_max_suppression(dx_rule *r)
{
    dx_env *env = r->env;
    dx_set_dtype(r, 0, DX_INT64);
    dx_dims boxes = dx_operand_of_rank(r, 0, 3), scores = dx_operand_of_rank(r, 1, 3);
    dx_expr batch = dx_require_equal(r, boxes.at[0], scores.at[0]),
            kept = dx_require_equal(r, boxes.at[1], scores.at[2]);
    dx_expr most = dx_has_operand(r, 2) ? dx_dim(dx_operand_list(r, 2), 0) : DX_ZERO;
    if (dx_is_small(most))
        kept = dx_min(env, kept, dx_max(env, most, DX_ZERO));
    dx_set_result(
        r, 0,
        DX_DIMS(dx_fresh_size(r, 0, 0, dx_mul(env, dx_mul(env, batch, scores.at[1]), kept)),
                DX_SMALL(3)));
}

const dx_builtin dx_onnx_selection[] = {
    {"NonMaxSuppression", infer_non_max_suppression, 0},
    {"NonZero", infer_non_zero, 0},
    {"TopK", infer_top_k, 0},
    {0},
};
