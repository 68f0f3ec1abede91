/* Operators that rearrange or repeat the elements of a tensor. */
#include "dialects/onnx/ops/rules.h"

static void infer_reshape(dx_rule *r)
{
    dx_infer_reshape(r, dx_tensor_operand(r, 0), dx_list_argument(r, "shape", 1),
                     !dx_attr_flag(r, "allowzero"));
}

static void infer_flatten(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    int64_t number = dx_attr_int(r, "axis", 1);
    if (x->rank < 0) {
        dx_set_result(r, 0, DX_DIMS(number ? DX_NO_EXPR : DX_ONE, DX_NO_EXPR));
        return;
    }
    dx_dims dims = dx_dims_of(x);
    int axis = number == dims.rank ? dims.rank : dx_axis(r, number, dims.rank);
    dx_set_result(r, 0,
                  DX_DIMS(dx_product(r, dims, 0, axis), dx_product(r, dims, axis, dims.rank)));
    dx_keep_elements(r, 0, x);
}

static void infer_squeeze(dx_rule *r)
{
    dx_infer_squeeze(r, dx_tensor_operand(r, 0), dx_list_argument(r, "axes", 1));
}

static void infer_unsqueeze(dx_rule *r)
{
    dx_infer_unsqueeze(r, dx_tensor_operand(r, 0), dx_list_argument(r, "axes", 1));
}

static void infer_transpose(dx_rule *r)
{
    dx_infer_transpose(r, dx_tensor_operand(r, 0), dx_attr_list(r, "perm"));
}

static void infer_expand(dx_rule *r)
{
    dx_infer_expand(r, dx_tensor_operand(r, 0), dx_operand_list(r, 1));
}

static void infer_tile(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_infer_tile(
        r, x, x->rank < 0 ? dx_operand_list(r, 1) : dx_list_of_length(r, "repeats", 1, x->rank));
}

static void infer_depth_to_space(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_rank(r, 0, 4);
    dx_expr block = dx_int(env, dx_attr_required(r, "blocksize"));
    dx_set_result(r, 0,
                  DX_DIMS(x.at[0], dx_split_evenly(r, x.at[1], dx_mul(env, block, block)),
                          dx_mul(env, x.at[2], block), dx_mul(env, x.at[3], block)));
}

static void infer_space_to_depth(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_rank(r, 0, 4);
    dx_expr block = dx_int(env, dx_attr_required(r, "blocksize"));
    dx_expr height = dx_split_evenly(r, x.at[2], block), width = dx_split_evenly(r, x.at[3], block);
    dx_set_result(r, 0,
                  DX_DIMS(x.at[0], dx_mul(env, x.at[1], dx_mul(env, block, block)), height, width));
}

static void infer_reverse_sequence(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    dx_require_operand(r, 1, DX_DIMS(x.at[dx_axis(r, dx_attr_int(r, "batch_axis", 1), 2)]));
    dx_set_result(r, 0, x);
}

static void infer_trilu(dx_rule *r)
{
    dx_set_result(r, 0, dx_operand_of_min_rank(r, 0, 2));
}

const dx_op_record dx_onnx_layout[] = {
    {"DepthToSpace", infer_depth_to_space, DX_PURE},
    {"Expand", infer_expand, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES, .formula = "x"},
    {"Flatten", infer_flatten, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_FLATTEN,
     .formula = "reshape(x)", .attributes = "axis"},
    {"Reshape", infer_reshape, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_RESHAPE,
     .formula = "reshape(x)", .attributes = "allowzero shape"},
    {"ReverseSequence", infer_reverse_sequence, DX_PURE, .bound = dx_bound_by_first},
    {"SpaceToDepth", infer_space_to_depth, DX_PURE},
    {"Squeeze", infer_squeeze, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_SQUEEZE,
     .formula = "reshape(x)", .attributes = "axes"},
    {"Tile", infer_tile, DX_PURE | DX_RESIZES, .bound = dx_bound_by_first},
    {"Transpose", infer_transpose, DX_PURE | DX_MOVES_AXES, .formula = "transpose(x)",
     .attributes = "perm"},
    {"Trilu", infer_trilu, DX_PURE, .bound = dx_bound_padded},
    {"Unsqueeze", infer_unsqueeze, DX_PURE | DX_VIEW_OF(0) | DX_UNSQUEEZE, .formula = "reshape(x)",
     .attributes = "axes"},
    {0},
};
