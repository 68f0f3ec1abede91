/* Operators that rearrange or repeat the elements of a tensor. */
#include "infer/pir/rules.h"

static void infer_transpose(dx_rule *r)
{
    dx_infer_transpose(r, dx_tensor_operand(r, 0), dx_attr_list(r, "perm"));
}

/* Only the operand broadcasts, and a -1 keeps its dim. */
static void expand_to(dx_rule *r, dx_dims target)
{
    dx_env *env = r->env;
    dx_dims x = dx_operand_dims(r, 0);
    for (int back = 1; back <= x.rank && back <= target.rank; back++) {
        dx_expr *size = &target.at[target.rank - back], own = dx_dim(x, -back);
        *size = *size ? dx_select(env, dx_eq(env, *size, DX_MINUS_ONE), own, *size) : DX_NO_EXPR;
    }
    dx_infer_broadcast_to(r, dx_operand(r, 0), target);
}

static void infer_expand(dx_rule *r)
{
    expand_to(r, dx_pir_list(r, "shape", 1));
}

static void infer_expand_as(dx_rule *r)
{
    expand_to(r, dx_has_operand(r, 1) ? dx_operand_dims(r, 1) : dx_attr_list(r, "target_shape"));
}

/* Axis i of the operand becomes axis broadcast_axes[i]. A -1 keeps its dim. */
static void infer_broadcast(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), dims = dx_attr_list(r, "out_shape");
    dx_dims axes = dx_list_of_length(r, "broadcast_axes", DX_NO_OPERAND, x.rank);
    bool is_aligned = true;
    for (int i = 0; i < x.rank; i++) {
        int axis = dx_listed_axis(r, axes, i, dims.rank);
        dims.at[axis] =
            dims.at[axis] == DX_MINUS_ONE && x.at[i] != DX_ONE ? x.at[i] : dims.at[axis];
        if (dims.at[axis] != DX_MINUS_ONE)
            dx_require_broadcasts_to(r, DX_DIMS(x.at[i]), DX_DIMS(dims.at[axis]));
        is_aligned &= axis == dims.rank - x.rank + i;
    }
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = dims.at[i] == DX_MINUS_ONE ? DX_NO_EXPR : dims.at[i];
    if (is_aligned)
        dx_infer_broadcast_to(r, dx_operand(r, 0), dims);
    else
        dx_set_result(r, 0, dims);
}

const dx_builtin dx_pir_layout[] = {
    {"cinn_op.broadcast", infer_broadcast, 0},
    PD_OP("expand", infer_expand, 0),
    PD_OP("expand_as", infer_expand_as, 0),
    PD_OPS("transpose", infer_transpose, 0),
    {0},
};
