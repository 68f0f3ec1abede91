/* Operators that rearrange, cut, join or pad a tensor. */
#include "infer/onnx/rules.h"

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
    dx_infer_tile(r, dx_tensor_operand(r, 0), dx_operand_list(r, 1));
}

static void infer_concat(dx_rule *r)
{
    const dx_shape **parts = dx_rule_alloc(r, (size_t)dx_operand_count(r) * sizeof(dx_shape *));
    for (int i = 0; parts && i < dx_operand_count(r); i++)
        parts[i] = dx_tensor_operand(r, i);
    if (parts)
        dx_infer_concat(r, parts, dx_operand_count(r), dx_attr_required(r, "axis"));
}

/* False if the op leaves the sizes to be worked out. */
static bool read_split_sizes(dx_rule *r, dx_expr *sizes, int count)
{
    const dx_attribute *listed = dx_attr(r, "split", DX_ATTRIBUTE_INTS);
    const dx_shape *given = dx_operand(r, 1);
    int length = listed                           ? (int)listed->count
                 : given->kind == DX_SHAPE_ABSENT ? 0
                                                  : dx_trackable_count(given);
    if (length > 0 && length != count)
        dx_reject(r, "it has %d sizes for %d results", length, count);
    for (int i = 0; i < count && length == count; i++)
        sizes[i] = listed ? dx_int(r->env, listed->ints[i]) : dx_shape_element(given, (size_t)i);
    return length != 0;
}

static void infer_split(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims dims = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_int(r, "axis", 0), dims.rank), count = dx_result_count(r);
    dx_expr *sizes = dx_rule_alloc(r, (size_t)count * sizeof *sizes), whole = dims.at[axis];
    if (!sizes || !count)
        return;
    if (!read_split_sizes(r, sizes, count)) {
        /* With num_outputs the last part may be shorter. */
        dx_expr part = dx_has_attr(r, "num_outputs") ? dx_ceil_div(env, whole, DX_SMALL(count))
                                                     : dx_split_evenly(r, whole, DX_SMALL(count));
        for (int i = 0; i < count; i++)
            sizes[i] = part;
        sizes[count - 1] = dx_sub(env, whole, dx_mul(env, part, DX_SMALL(count - 1)));
    }
    dx_infer_split(r, dx_operand(r, 0), axis, sizes, count);
}

static void infer_slice(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0);
    dx_dims starts = dx_list_argument(r, "starts", 1), ends = dx_list_argument(r, "ends", 2);
    dx_dims axes = dx_list_argument(r, "axes", 3), steps = dx_list_argument(r, "steps", 4);
    if (ends.rank != starts.rank || (axes.rank && axes.rank != starts.rank) ||
        (steps.rank && steps.rank != starts.rank))
        dx_reject(r, "its starts, ends, axes and steps differ in length");

    dx_slice slices[DX_MAX_RANK];
    for (int i = 0; i < DX_MAX_RANK; i++)
        slices[i].step = DX_ZERO;
    for (int i = 0; i < starts.rank && !r->stopped; i++) {
        dx_slice slice = {starts.at[i], ends.at[i], steps.rank ? steps.at[i] : DX_ONE};
        dx_require(r, dx_ne(r->env, slice.step, DX_ZERO),
                   DX_BECAUSE("has a step of $1", .a = slice.step));
        /* onnxruntime reads either of the two as "to the end". */
        if (!dx_is_small(slice.end) && slice.end == dx_int(r->env, INT32_MAX))
            slice.end = dx_int(r->env, INT64_MAX);
        if (axes.rank && !dx_is_small(axes.at[i])) {
            dx_set_result(r, 0, dx_filled(dims.rank, DX_NO_EXPR));
            return;
        }
        slices[dx_axis(r, axes.rank ? dx_small_value(axes.at[i]) : i, dims.rank)] = slice;
    }
    if (!r->stopped)
        dx_infer_slice(r, dx_operand(r, 0), slices);
}

static void infer_pad(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims dims = dx_operand_dims(r, 0), axes = dx_list_argument(r, "axes", 3);
    dx_dims pads = dx_list_argument(r, r->op->version < 2 ? "paddings" : "pads", 1);
    int count = dx_has_operand(r, 3) ? axes.rank : dims.rank;
    if (pads.rank != 2 * count)
        dx_reject(r, "it has %d pads for %d axes", pads.rank, count);
    for (int i = 0; i < count && !r->stopped; i++) {
        if (axes.rank && !dx_is_small(axes.at[i])) {
            dims = dx_filled(dims.rank, DX_NO_EXPR);
            break;
        }
        int axis = axes.rank ? dx_axis(r, dx_small_value(axes.at[i]), dims.rank) : i;
        dims.at[axis] = dx_add(env, dims.at[axis], dx_add(env, pads.at[i], pads.at[count + i]));
        dx_require_size(r, dims.at[axis]);
    }
    dx_set_result(r, 0, dims);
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

const dx_builtin dx_onnx_layout[] = {
    {"Concat", infer_concat, 0},
    {"DepthToSpace", infer_depth_to_space, 0},
    {"Expand", infer_expand, 0},
    {"Flatten", infer_flatten, 0},
    {"Pad", infer_pad, 0},
    {"Reshape", infer_reshape, 0},
    {"ReverseSequence", dx_onnx_like_input, 0},
    {"Slice", infer_slice, 0},
    {"SpaceToDepth", infer_space_to_depth, 0},
    {"Split", infer_split, 0},
    {"Squeeze", infer_squeeze, 0},
    {"Tile", infer_tile, 0},
    {"Transpose", infer_transpose, 0},
    {"Trilu", dx_onnx_like_input, 0},
    {"Unsqueeze", infer_unsqueeze, 0},
    {0},
};
