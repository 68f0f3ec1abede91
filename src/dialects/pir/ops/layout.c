/* Operators that rearrange or repeat the elements of a tensor. */
#include "dialects/pir/ops/rules.h"

static void infer_transpose(dx_rule *r)
{
    dx_infer_transpose(r, dx_tensor_operand(r, 0), dx_attr_list(r, "perm"));
}

static void infer_transpose_grad(dx_rule *r)
{
    dx_dims order = dx_attr_list(r, "perm"), inverse = dx_filled(order.rank, DX_NO_EXPR);
    for (int i = 0; i < order.rank; i++)
        inverse.at[dx_listed_axis(r, order, i, order.rank)] = DX_SMALL(i);
    dx_infer_transpose(r, dx_tensor_operand(r, 0), inverse);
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

/* Axis i of the operand becomes axis broadcast_axes[i]. A -1 is a size that the op does not say. */
static void infer_broadcast(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), dims = dx_attr_list(r, "out_shape");
    dx_dims axes = dx_list_of_length(r, "broadcast_axes", DX_NO_OPERAND, x.rank);
    bool is_aligned = true;
    for (int i = 0; i < x.rank; i++) {
        int axis = dx_listed_axis(r, axes, i, dims.rank);
        if (dims.at[axis] == DX_MINUS_ONE)
            dims.at[axis] = dx_fresh_size(r, 0, axis, DX_NO_EXPR);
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

/* The shorter of the dims and the repeats gets ones in front. */
static void infer_tile(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), listed = dx_pir_list(r, "repeat_times", 1);
    dx_dims dims = dx_filled(listed.rank - x.rank, DX_ONE),
            repeats = dx_filled(x.rank - listed.rank, DX_ONE);
    dx_push_range(&dims, x, 0, x.rank);
    dx_push_range(&repeats, listed, 0, listed.rank);
    dx_infer_tile(r,
                  dims.rank == x.rank ? dx_operand(r, 0) : dx_new_tensor(r, DX_DTYPE_UNKNOWN, dims),
                  repeats);
}

static void infer_repeat_interleave(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    int axis = dx_pir_axis(r, "axis", DX_NO_OPERAND, dims.rank);
    int64_t total = dx_attr_int(r, "output_size", -1);
    if (total > 0)
        dims.at[axis] = dx_int(r->env, total);
    else if (dx_has_operand(r, 1))
        dims.at[axis] = DX_NO_EXPR;
    else
        dims.at[axis] =
            dx_mul(r->env, dims.at[axis], dx_int(r->env, dx_attr_required(r, "repeats")));
    dx_set_result(r, 0, dims);
}

static void infer_broadcast_tensors(dx_rule *r)
{
    dx_tensors all = dx_pir_tensors(r, 0);
    dx_dims dims = {0};
    for (int i = 0; i < all.count; i++) {
        if (all.at[i]->rank < 0)
            dx_give_up(r);
        dims = dx_broadcast_dims(r, dims, dx_dims_of(all.at[i]));
    }
    dx_pir_set_list(r, 0, DX_SMALL(all.count), dx_operand(r, 0)->dtype, dims);
}

static void infer_meshgrid(dx_rule *r)
{
    dx_tensors axes = dx_pir_tensors(r, 0);
    dx_dims dims = {0};
    for (int i = 0; i < axes.count; i++)
        dx_push(&dims, axes.at[i]->rank ? dx_dim(dx_dims_of(axes.at[i]), 0) : DX_ONE);
    dx_pir_set_list(r, 0, DX_SMALL(axes.count), dx_operand(r, 0)->dtype, dims);
}

static int flipped_index(const void *axes, int axis, int index, int size)
{
    return *(const uint32_t *)axes >> axis & 1 ? size - 1 - index : index;
}

static void infer_flip(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    dx_dims axes = dx_attr_list(r, "axis");
    uint32_t flipped = x->elements && x->rank ? dx_axis_mask(r, axes, x->rank) : 0;
    if (flipped)
        dx_map_elements(r, x, flipped_index, &flipped, DX_NO_EXPR);
}

/* The variant tells whether the image grows. */
static void infer_pixel_shuffle(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims dims = dx_operand_of_rank(r, 0, 4);
    dx_expr factor =
        dx_int(env, dx_attr_required(r, dx_has_attr(r, "upscale_factor") ? "upscale_factor"
                                                                         : "downscale_factor"));
    for (int i = 1, channel = dx_pir_channel_axis(r, 4); i < 4; i++) {
        dx_expr by = i == channel ? dx_mul(env, factor, factor) : factor;
        dims.at[i] = (i == channel) == r->variant ? dx_split_evenly(r, dims.at[i], by)
                                                  : dx_mul(env, dims.at[i], by);
    }
    dx_set_result(r, 0, dims);
}

static void infer_as_complex(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_pir_complex_dtype(dx_operand(r, 0)->dtype));
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    dx_require_equal(r, dims.at[--dims.rank], DX_SMALL(2));
    dx_set_result(r, 0, dims);
}

static void infer_as_real(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_pir_real_dtype(dx_operand(r, 0)->dtype));
    dx_dims dims = dx_operand_dims(r, 0);
    dx_push(&dims, DX_SMALL(2));
    dx_set_result(r, 0, dims);
}

static dx_expr diagonal_length(dx_rule *r, dx_expr rows, dx_expr columns)
{
    dx_env *env = r->env;
    dx_expr offset = dx_int(env, dx_attr_int(r, "offset", 0));
    rows = dx_add(env, rows, dx_min(env, offset, DX_ZERO));
    columns = dx_sub(env, columns, dx_max(env, offset, DX_ZERO));
    return dx_max(env, dx_min(env, rows, columns), DX_ZERO);
}

static dx_expr side_around(dx_rule *r, dx_expr diagonal)
{
    dx_expr offset = dx_int(r->env, dx_attr_int(r, "offset", 0));
    return dx_add(r->env, diagonal, dx_max(r->env, offset, dx_neg(r->env, offset)));
}

static void infer_diag(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0);
    dx_expr side = side_around(r, x.rank ? x.at[0] : DX_ONE);
    dx_set_result(
        r, 0, x.rank == 2 ? DX_DIMS(diagonal_length(r, x.at[0], x.at[1])) : DX_DIMS(side, side));
}

static void infer_diag_embed(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1), dims = {0};
    int rows = dx_axis(r, dx_attr_int(r, "dim1", -2), x.rank + 1),
        columns = dx_axis(r, dx_attr_int(r, "dim2", -1), x.rank + 1);
    for (int i = 0, next = 0; i <= x.rank; i++)
        dx_push(&dims, i == rows || i == columns ? side_around(r, dx_dim(x, -1)) : x.at[next++]);
    dx_set_result(r, 0, dims);
}

/* The variant tells whether the diagonal stays, or is summed. */
static void infer_diagonal(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    int rows = dx_axis(r, dx_attr_int(r, "axis1", 0), x.rank),
        columns = dx_axis(r, dx_attr_int(r, "axis2", 1), x.rank);
    dx_dims dims = dx_reduce_dims(x, 1U << rows | 1U << columns, false);
    if (r->variant)
        dx_push(&dims, diagonal_length(r, x.at[rows], x.at[columns]));
    dx_set_result(r, 0, dims);
}

/* Formulas broadcast from the right. */
static const char *right_aligned(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    dx_dims listed = dx_attr_list(r, "broadcast_axes");
    int gap = dx_attr_list(r, "out_shape").rank - listed.rank;
    for (int i = 0; i < listed.rank; i++)
        if (listed.at[i] != DX_SMALL(gap + i))
            return NULL;
    return text;
}

const dx_op_record dx_pir_layout[] = {
    {"cinn_op.broadcast", infer_broadcast, DX_PURE | DX_VIEW_OF(0), .formula = "x",
     .choose_formula = right_aligned, .attributes = "broadcast_axes out_shape"},
    {"cinn_op.reverse", infer_flip, DX_PURE},
    PD_OP("as_complex", infer_as_complex, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("as_real", infer_as_real, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("broadcast_tensors", infer_broadcast_tensors, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("channel_shuffle", dx_pir_like_input, DX_PURE),
    PD_OP("diag", infer_diag, DX_PURE),
    PD_OP("diag_embed", infer_diag_embed, DX_PURE),
    PD_OP("diagonal", infer_diagonal, DX_PURE | DX_VIEW_OF(0), true),
    PD_OP("expand", infer_expand, DX_PURE | DX_VIEW_OF(0) | DX_RESIZES, .formula = "x",
          .attributes = "shape"),
    PD_OP("expand_as", infer_expand_as, DX_PURE | DX_VIEW_OF(0) | DX_SHAPE_OF(1) | DX_RESIZES,
          .formula = "x", .attributes = "target_shape"),
    PD_OPS("fill_diagonal", dx_pir_like_input, DX_PURE),
    PD_OPS("fill_diagonal_tensor", dx_pir_like_input, DX_PURE),
    PD_OP("flip", infer_flip, DX_PURE),
    PD_OP("meshgrid", infer_meshgrid, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("pixel_shuffle", infer_pixel_shuffle, DX_PURE, true),
    PD_OP("pixel_unshuffle", infer_pixel_shuffle, DX_PURE, false),
    PD_OP("repeat_interleave", infer_repeat_interleave, DX_PURE),
    PD_OP("repeat_interleave_with_tensor_index", infer_repeat_interleave, DX_PURE),
    PD_OP("reverse", dx_pir_like_input, DX_PURE),
    PD_OP("roll", dx_pir_like_input, DX_PURE),
    PD_OP("shuffle_channel", dx_pir_like_input, DX_PURE),
    PD_OP("temporal_shift", dx_pir_like_input, DX_PURE),
    PD_OP("tile", infer_tile, DX_PURE | DX_RESIZES, .pattern = DX_TILE,
          .attributes = "repeat_times"),
    PD_OP("trace", infer_diagonal, DX_PURE, false),
    PD_OPS("transpose", infer_transpose, DX_PURE | DX_VIEW_OF(0) | DX_MOVES_AXES,
           .formula = "transpose(x)", .attributes = "perm"),
    PD_OPS("tril", dx_pir_like_input, DX_PURE),
    PD_OPS("triu", dx_pir_like_input, DX_PURE),

    PD_OP("as_complex_grad", infer_as_real, PD_GRADIENT),
    PD_OP("as_real_grad", infer_as_complex, PD_GRADIENT),
    PD_OP("expand_double_grad", infer_expand, PD_GRADIENT),
    PD_OP("pixel_shuffle_grad", infer_pixel_shuffle, PD_GRADIENT, false),
    PD_OP("pixel_unshuffle_grad", infer_pixel_shuffle, PD_GRADIENT, true),
    PD_OP("repeat_interleave_double_grad", infer_repeat_interleave, PD_GRADIENT),
    PD_OP("tile_double_grad", infer_tile, PD_GRADIENT),
    PD_OP("transpose_double_grad", infer_transpose, PD_GRADIENT),
    PD_OP("transpose_grad", infer_transpose_grad, PD_GRADIENT),
    {0},
};
