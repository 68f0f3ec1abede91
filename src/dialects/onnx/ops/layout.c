/* Operators that rearrange or repeat the elements of a tensor. */
#include "dialects/onnx/ops/rules.h"

static void infer_reshape(dx_rule *r)
{
    dx_cover_vectors(r, 1);
    dx_infer_reshape(r, dx_tensor_operand(r, 0), dx_list_argument(r, "shape", 1),
                     dx_attr_int(r, "allowzero", 0) != 1);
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
    dx_cover_only(r, number >= 0 || r->op->version >= 11);
    int axis = number == dims.rank ? dims.rank : dx_axis(r, number, dims.rank);
    dx_set_result(r, 0,
                  DX_DIMS(dx_product(r, dims, 0, axis), dx_product(r, dims, axis, dims.rank)));
    dx_keep_elements(r, 0, x);
}

static void infer_squeeze(dx_rule *r)
{
    dx_cover_vectors(r, 1);
    dx_infer_squeeze(r, dx_tensor_operand(r, 0), dx_list_argument(r, "axes", 1));
}

static void infer_unsqueeze(dx_rule *r)
{
    dx_cover_only(r, dx_operand(r, 1)->rank <= 1);
    dx_infer_unsqueeze(r, dx_tensor_operand(r, 0), dx_list_argument(r, "axes", 1));
}

static void infer_transpose(dx_rule *r)
{
    dx_infer_transpose(r, dx_tensor_operand(r, 0), dx_attr_list(r, "perm"));
}

static void infer_expand(dx_rule *r)
{
    dx_cover_vectors(r, 1);
    dx_infer_expand(r, dx_tensor_operand(r, 0), dx_operand_list(r, 1));
}

static void infer_tile(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_dims repeats =
        x->rank < 0 ? dx_operand_list(r, 1) : dx_list_of_length(r, "repeats", 1, x->rank);
    dx_cover_vectors(r, 1);
    for (int i = 0; i < repeats.rank; i++)
        dx_require(r, dx_is_nonnegative(r->env, repeats.at[i]),
                   DX_BECAUSE("repeats an axis $1 times", .a = repeats.at[i]));
    dx_infer_tile(r, x, repeats);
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
    dx_set_result(r, 0, x);
    bool batch = dx_attr_int(r, "batch_axis", 1) == 1;
    if (dx_attr_int(r, "batch_axis", 1) != batch || dx_attr_int(r, "time_axis", 0) != !batch)
        dx_give_up(r);
    dx_require_operand(r, 1, DX_DIMS(x.at[batch]));
    dx_require_lengths(r, 1, x.at[!batch], dx_is_zero(r->env, x.at[batch]));
}

static void infer_trilu(dx_rule *r)
{
    dx_require_one_element(r, 1);
    dx_set_result(r, 0, dx_operand_of_min_rank(r, 0, 2));
}

const dx_op_record dx_onnx_layout[] = {
    {"DepthToSpace", infer_depth_to_space, DX_PURE | DX_COMPLETE},
    {"Expand", infer_expand, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_COMPLETE, .formula = "x"},
    {"Flatten", infer_flatten, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_FLATTEN | DX_COMPLETE,
     .formula = "reshape(x)", .attributes = "axis"},
    {"Reshape", infer_reshape, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_RESHAPE | DX_COMPLETE,
     .formula = "reshape(x)", .attributes = "allowzero shape"},
    {"ReverseSequence", infer_reverse_sequence, DX_PURE | DX_COMPLETE, .bound = dx_bound_by_first},
    {"SpaceToDepth", infer_space_to_depth, DX_PURE | DX_COMPLETE},
    {"Squeeze", infer_squeeze, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES | DX_SQUEEZE | DX_COMPLETE,
     .formula = "reshape(x)", .attributes = "axes"},
    {"Tile", infer_tile, DX_PURE | DX_RESIZES | DX_COMPLETE, .bound = dx_bound_by_first,
     .pattern = DX_TILE},
    {"Transpose", infer_transpose, DX_PURE | DX_MOVES_AXES | DX_COMPLETE, .formula = "transpose(x)",
     .attributes = "perm"},
    {"Trilu", infer_trilu, DX_PURE | DX_COMPLETE, .bound = dx_bound_padded},
    {"Unsqueeze", infer_unsqueeze, DX_PURE | DX_VIEW_OF(0) | DX_UNSQUEEZE | DX_COMPLETE,
     .formula = "reshape(x)", .attributes = "axes"},
    {0},
};
