/* Operators that cut, join or pad tensors. */
#include "dialects/pir/ops/rules.h"

/* Paddle's Python writes an open bound as a limit of int32. */
static bool is_open(dx_rule *r, dx_expr bound, int32_t limit, dx_expr size)
{
    return bound == dx_int(r->env, limit) && size &&
           dx_rely_on(r, dx_le(r->env, size, dx_int(r->env, INT32_MAX)),
                      DX_BECAUSE("slices to the end of $1", .a = size));
}

/* Going backwards, Paddle finds nothing from a start before the axis, or up to an end after it. */
static dx_slice paddle_slice(dx_rule *r, dx_slice slice, dx_expr size)
{
    dx_env *env = r->env;
    if (dx_at_least(env, slice.step, 1)) {
        if (is_open(r, slice.end, INT32_MAX, size))
            slice.end = dx_int(env, INT64_MAX);
        return slice;
    }
    if (is_open(r, slice.start, INT32_MAX, size))
        slice.start = size;
    dx_expr is_before = dx_lt(env, slice.start, dx_neg(env, size));
    if (slice.end == dx_int(env, INT64_MAX))
        slice.end = size;
    else if (is_open(r, slice.end, INT32_MIN, size))
        slice.end = dx_int(env, INT64_MIN);
    slice.end = dx_select(env, is_before, DX_ZERO, slice.end);
    return slice;
}

static void drop_decreased_axes(dx_rule *r)
{
    const dx_shape sliced = *dx_result(r, 0);
    dx_dims dims = dx_dims_of(&sliced);
    uint32_t dropped = dx_axis_mask(r, dx_attr_list(r, "decrease_axis"), dims.rank);
    for (int i = 0; i < dims.rank; i++)
        if (dropped >> i & 1)
            dx_require(r, dx_eq(r->env, dims.at[i], DX_ONE),
                       DX_BECAUSE("takes one element, and finds $1", .a = dims.at[i]));
    if (dropped)
        dx_set_result(r, 0, dx_reduce_dims(dims, dropped, false));
}

static dx_dims list_per_axis(dx_rule *r, const char *name, int index, int count)
{
    dx_dims list =
        dx_has_open_length(r, index) ? dx_filled(count, DX_NO_EXPR) : dx_pir_list(r, name, index);
    if (list.rank != count)
        dx_reject(r, "it has %d %s, not %d", list.rank, name, count);
    return list;
}

/* An axis that is to be dropped is indexed, and Paddle writes the index -1 as -1:0. */
static dx_slice indexed(dx_rule *r, dx_slice slice, dx_expr size)
{
    dx_env *env = r->env;
    if (dx_sub(env, slice.end, slice.start) == DX_ONE)
        dx_require_indices(r, (dx_extrema){slice.start, slice.start}, size, DX_FALSE);
    dx_expr is_last =
        dx_and(env, dx_eq(env, slice.start, DX_MINUS_ONE), dx_is_zero(env, slice.end));
    slice.end = dx_select(env, is_last, size, slice.end);
    return slice;
}

static bool are_known(dx_dims list)
{
    for (int i = 0; i < list.rank; i++)
        if (!list.at[i])
            return false;
    return true;
}

enum {
    STARTS = 1,
    ENDS,
    STRIDES
};

static void infer_slice(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), axes = dx_attr_list(r, "axes");
    dx_dims starts = list_per_axis(r, "starts", STARTS, axes.rank),
            ends = list_per_axis(r, "ends", ENDS, axes.rank),
            steps = r->variant == STRIDES ? list_per_axis(r, "strides", STRIDES, axes.rank)
                                          : dx_filled(axes.rank, DX_ONE);
    uint32_t dropped = dx_axis_mask(r, dx_attr_list(r, "decrease_axis"), x.rank);
    if (dropped && !(are_known(starts) && are_known(ends))) {
        for (int i = 0; i < axes.rank; i++)
            x.at[dx_listed_axis(r, axes, i, x.rank)] = DX_NO_EXPR;
        dx_set_result(r, 0, dx_reduce_dims(x, dropped, false));
        return;
    }
    dx_slice slices[DX_MAX_RANK];
    for (int i = 0; i < DX_MAX_RANK; i++)
        slices[i].step = DX_ZERO;
    for (int i = 0; i < axes.rank && !r->stopped; i++) {
        int axis = dx_listed_axis(r, axes, i, x.rank);
        dx_slice slice = {starts.at[i], ends.at[i], steps.at[i]};
        dx_require(r, dx_ne(r->env, slice.step, DX_ZERO),
                   DX_BECAUSE("has a step of $1", .a = slice.step));
        if (slices[axis].step != DX_ZERO)
            dx_give_up(r);
        slices[axis] = dropped >> axis & 1 ? indexed(r, slice, x.at[axis])
                                           : paddle_slice(r, slice, x.at[axis]);
    }
    if (!r->stopped)
        dx_infer_slice(r, dx_operand(r, 0), slices);
    drop_decreased_axes(r);
}

/* Where a slice of a short vector lies, if its bounds are constants and its step is positive. */
static bool find_range(dx_rule *r, int first_bound, int size, int range[3])
{
    for (int i = 0; i < 3; i++) {
        static const char *const names[] = {"starts", "ends", "steps"};
        int64_t bound;
        if (dx_has_open_length(r, first_bound + i))
            return false;
        dx_dims list = dx_pir_list(r, names[i], first_bound + i);
        if (list.rank != 1 || !dx_int_value(r->env, list.at[0], &bound) || (i == 2 && bound < 1))
            return false;
        bound += bound < 0 ? size : 0;
        range[i] = (int)(bound < 0 ? 0 : bound > size ? size : bound);
    }
    return range[0] < range[1];
}

/* The variant is the operand that has the starts. Before it may come the new values, which are
 * otherwise an attribute. Elements are followed in vectors, since those may be shapes. */
static void infer_set_value(dx_rule *r)
{
    const dx_shape *x = dx_tensor_operand(r, 0), *given = dx_operand(r, 1);
    dx_copy_dims(r, 0, x);
    int range[3];
    if (x->rank != 1 || !x->elements || !find_range(r, r->variant, x->element_count, range))
        return;
    const dx_attribute *listed = r->variant == 1 ? dx_find_attribute(r->op, "values") : NULL;
    int count = (range[1] - range[0] + range[2] - 1) / range[2];
    int offered = r->variant == 1 ? (listed ? (int)listed->count : 0) : given->element_count;
    dx_expr *elements = dx_new_elements(r, 0);
    if (!elements)
        return;
    memcpy(elements, x->elements, x->element_count * sizeof *elements);
    for (int i = 0; i < count; i++) {
        int at = offered == 1 ? 0 : i;
        dx_expr *element = &elements[range[0] + i * range[2]];
        if (offered != 1 && offered != count)
            *element = DX_NO_EXPR;
        else if (listed)
            *element = dx_pir_element_at(r, listed, (uint32_t)at, x->dtype);
        else
            *element =
                given->elements && given->dtype == x->dtype ? given->elements[at] : DX_NO_EXPR;
    }
}

static void infer_crop(dx_rule *r)
{
    dx_pir_distrust_empty(r, dx_operand_dims(r, 0));
    dx_env *env = r->env;
    dx_dims x = dx_operand_dims(r, 0), dims = list_per_axis(r, "shape", 1, x.rank),
            offsets = dx_pir_list(r, "offsets", 2);
    for (int i = 0; i < x.rank; i++) {
        dx_expr rest = dx_sub(env, x.at[i], offsets.rank ? dx_dim(offsets, i) : DX_ZERO);
        dims.at[i] = dx_select(env, dx_eq(env, dims.at[i], DX_MINUS_ONE), rest, dims.at[i]);
        dx_require(r, dx_le(env, dims.at[i], rest),
                   DX_BECAUSE("crops $1 from $2", dims.at[i], rest));
    }
    dx_set_result(r, 0, dims);
}

static void infer_concat(dx_rule *r)
{
    const dx_shape *list = dx_sequence_operand(r, 0);
    dx_expr axis = dx_pir_integer(r, "axis", 1, 0);
    if (dx_is_small(axis))
        dx_infer_concat_items(r, list, dx_small_value(axis));
    else if (list->items[0]->rank >= 0)
        dx_set_result(r, 0, dx_filled(list->items[0]->rank, DX_NO_EXPR));
}

static void infer_concat_operands(dx_rule *r)
{
    const dx_shape *const *parts = dx_tensor_operands(r);
    if (parts)
        dx_infer_concat(r, parts, dx_operand_count(r), dx_attr_int(r, "axis", 0));
}

static void infer_stack(dx_rule *r)
{
    dx_infer_stack_items(r, dx_sequence_operand(r, 0), dx_attr_int(r, "axis", 0));
}

/* A section of -1 takes what is left. */
static dx_dims sections_of(dx_rule *r, dx_expr whole, int index)
{
    dx_dims sizes = dx_pir_list(r, "sections", index);
    dx_expr rest = whole;
    for (int i = 0; i < sizes.rank; i++) {
        if (sizes.at[i] == DX_MINUS_ONE)
            continue;
        sizes.at[i] = dx_at_least(r->env, sizes.at[i], 0) ? sizes.at[i] : DX_NO_EXPR;
        rest = dx_sub(r->env, rest, sizes.at[i]);
    }
    for (int i = 0; i < sizes.rank; i++)
        sizes.at[i] = sizes.at[i] == DX_MINUS_ONE ? rest : sizes.at[i];
    return sizes;
}

static void infer_split(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    int axis = dx_pir_axis(r, "axis", 2, x.rank);
    dx_pir_distrust_empty(r, DX_DIMS(x.at[axis]));
    dx_move_along(r, axis);
    dx_dims sizes = sections_of(r, x.at[axis], 1);
    dx_shape list = {
        .dtype = DX_INT64, .elements = sizes.at, .element_count = (uint16_t)sizes.rank};
    if (!r->stopped)
        dx_infer_pieces(r, dx_operand(r, 0), axis, &list);
}

static void infer_split_results(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    int axis = dx_pir_axis(r, "axis", DX_NO_OPERAND, x.rank);
    dx_dims sizes = sections_of(r, x.at[axis], DX_NO_OPERAND);
    if (!r->stopped)
        dx_infer_split(r, dx_operand(r, 0), axis, sizes.at, sizes.rank);
}

static void infer_split_with_num(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    int axis = dx_pir_axis(r, "axis", 1, x.rank);
    dx_expr count = dx_int(r->env, dx_attr_required(r, "num"));
    dx_move_along(r, axis);
    x.at[axis] = dx_split_evenly(r, x.at[axis], count);
    if (!r->stopped && dx_operand(r, 0)->element_count)
        dx_infer_chunks(r, dx_operand(r, 0), axis, x.at[axis]);
    else
        dx_pir_set_list(r, 0, count, dx_operand(r, 0)->dtype, x);
}

static void infer_unstack(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    int axis = dx_pir_axis(r, "axis", DX_NO_OPERAND, x.rank);
    if (dx_attr_int(r, "num", 0) > 0) {
        dx_pir_distrust_empty(r, DX_DIMS(x.at[axis]));
        dx_require_equal(r, x.at[axis], dx_int(r->env, dx_attr_int(r, "num", 0)));
    }
    if (!r->stopped)
        dx_infer_unstack(r, dx_operand(r, 0), axis);
}

static dx_expr padded(dx_rule *r, dx_expr size, dx_dims pads, int pair)
{
    size = dx_add(r->env, size, dx_add(r->env, dx_dim(pads, 2 * pair), dx_dim(pads, 2 * pair + 1)));
    dx_require_size(r, size);
    return size;
}

static void infer_pad(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0),
            pads = list_per_axis(r, "paddings", DX_NO_OPERAND, 2 * dims.rank);
    dx_dims before = dims;
    for (int i = 0; i < dims.rank; i++) {
        dims.at[i] = padded(r, dims.at[i], pads, i);
        before.at[i] = dx_dim(pads, 2 * i);
    }
    dx_set_result(r, 0, dims);
    dx_pad_by(r, before, DX_PAD_CONSTANT, 1, dx_attr_float(r, "pad_value", 0));
}

static dx_padding padding_of(dx_rule *r)
{
    const char *mode = dx_attr_string(r, "mode", "constant");
    return strcmp(mode, "constant") == 0    ? DX_PAD_CONSTANT
           : strcmp(mode, "reflect") == 0   ? DX_PAD_REFLECT
           : strcmp(mode, "replicate") == 0 ? DX_PAD_EDGE
                                            : DX_PAD_OTHER;
}

/* The pads start with the last spatial axis. */
static void infer_pad3d(dx_rule *r)
{
    dx_dims dims = dx_operand_of_rank(r, 0, 5), pads = list_per_axis(r, "paddings", 1, 6);
    int last = dx_pir_first_spatial(r) + 2;
    dx_dims before = dx_filled(dims.rank, DX_ZERO);
    for (int i = 0; i < 3; i++) {
        dims.at[last - i] = padded(r, dims.at[last - i], pads, i);
        before.at[last - i] = dx_dim(pads, 2 * i);
    }
    dx_set_result(r, 0, dims);
    dx_pad_by(r, before, padding_of(r), 0, dx_attr_float(r, "pad_value", 0));
}

static const char *same_rank(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    return dx_attr_list(r, "decrease_axis").rank ? NULL : text;
}

const dx_op_record dx_pir_slicing[] = {
    {"cinn_op.concat", infer_concat_operands, DX_PURE, .pattern = DX_CONCAT, .attributes = "axis"},
    {"cinn_op.slice", infer_slice, DX_PURE | DX_VIEW_OF(0), .formula = "slice(x)",
     .choose_formula = same_rank, .attributes = "axes decrease_axis ends infer_flags starts"},
    {"cinn_op.split", infer_split_results, DX_PURE | DX_VIEW_OF(0), .pattern = DX_SPLIT,
     .attributes = "axis sections"},
    PD_OP("concat", infer_concat, DX_PURE, .pattern = DX_CONCAT, .attributes = "axis"),
    PD_OP("crop", infer_crop, DX_PURE),
    PD_OP("pad", infer_pad, DX_PURE, .pattern = DX_PAD, .attributes = "pad_value paddings"),
    PD_OP("pad3d", infer_pad3d, DX_PURE, .pattern = DX_PAD,
          .attributes = "data_format mode pad_value paddings"),
    PD_OPS("set_value", infer_set_value, DX_PURE, 1),
    PD_OPS("set_value_with_tensor", infer_set_value, DX_PURE, 2),
    PD_OP("slice", infer_slice, DX_PURE | DX_VIEW_OF(0) | DX_MOVES_AXES, .formula = "slice(x)",
          .choose_formula = same_rank, .attributes = "axes decrease_axis ends infer_flags starts"),
    PD_OP("split", infer_split, DX_PURE | DX_VIEW_OF(0), .pattern = DX_SPLIT,
          .attributes = "axis sections"),
    PD_OP("split_with_num", infer_split_with_num, DX_PURE | DX_VIEW_OF(0), .pattern = DX_SPLIT,
          .attributes = "axis num"),
    PD_OP("stack", infer_stack, DX_PURE, .pattern = DX_CONCAT, .attributes = "axis"),
    PD_OP("strided_slice", infer_slice, DX_PURE | DX_VIEW_OF(0) | DX_MOVES_AXES, STRIDES,
          .formula = "slice(x)", .attributes = "axes ends starts strides"),
    PD_OP("unbind", infer_unstack, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("unstack", infer_unstack, DX_PURE | DX_VIEW_OF(0)),

    PD_OP("concat_double_grad", infer_concat, PD_GRADIENT),
    PD_OP("pad3d_double_grad", infer_pad3d, PD_GRADIENT),
    PD_OP("pad_double_grad", infer_pad, PD_GRADIENT),
    PD_OP("slice_double_grad", infer_slice, PD_GRADIENT),
    PD_OP("split_grad", infer_concat, PD_GRADIENT),
    PD_OP("split_with_num_grad", infer_concat, PD_GRADIENT),
    PD_OP("stack_double_grad", infer_stack, PD_GRADIENT),
    PD_OP("unbind_grad", infer_stack, PD_GRADIENT),
    PD_OP("unstack_grad", infer_stack, PD_GRADIENT),
    {0},
};
