/* Operators that cut, join or pad a tensor. */
#include "dialects/onnx/ops/rules.h"

static void infer_concat(dx_rule *r)
{
    const dx_shape *const *parts = dx_tensor_operands(r);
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
    dx_cover_only(r, length || given->kind == DX_SHAPE_ABSENT);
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
    dx_cover_vectors(r, 1);
    dx_cover_only(r, dx_attr_int(r, "num_outputs", count) == count);
    if (!read_split_sizes(r, sizes, count)) {
        /* With num_outputs the last part may be shorter. */
        dx_expr part = dx_has_attr(r, "num_outputs") ? dx_ceil_div(env, whole, DX_SMALL(count))
                                                     : dx_split_evenly(r, whole, DX_SMALL(count));
        for (int i = 0; i < count; i++)
            sizes[i] = part;
        sizes[count - 1] = dx_sub(env, whole, dx_mul(env, part, DX_SMALL(count - 1)));
        if (dx_has_attr(r, "num_outputs")) /* Only some releases take an empty one. */
            dx_expect(r, dx_le(env, DX_ONE, sizes[count - 1]));
    }
    for (int i = 0; i < count; i++) {
        if (!sizes[i]) {
            dx_leave_unchecked(r, "splits into parts whose sizes are not known");
            sizes[i] = dx_fresh_size(r, i, axis, whole);
        }
    }
    dx_infer_split(r, dx_operand(r, 0), axis, sizes, count);
}

/* A slice along axes that are not known. */
static void set_any_slice(dx_rule *r, dx_dims dims)
{
    dx_leave_unchecked(r, DX_UNKNOWN_AXES);
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = dx_fresh_size(r, 0, i, dims.at[i]);
    dx_set_result(r, 0, dims);
}

/* Empty if it is omitted, or given with no elements. */
static dx_dims optional_list(dx_rule *r, const char *name, int index, int length)
{
    bool is_given = dx_has_operand(r, index) ? dx_trackable_count(dx_operand(r, index)) != 0
                                             : dx_attr_list(r, name).rank != 0;
    dx_cover_only(r, is_given || !dx_has_operand(r, index));
    return is_given ? dx_list_of_length(r, name, index, length) : DX_SCALAR;
}

static void infer_slice(dx_rule *r)
{
    enum {
        AXES = 3,
        STEPS = 4
    };
    dx_dims dims = dx_operand_dims(r, 0);
    dx_cover_vectors(r, 1);
    if (dx_has_open_length(r, 1)) {
        set_any_slice(r, dims);
        return;
    }
    dx_dims starts = dx_list_argument(r, "starts", 1);
    dx_dims ends = dx_list_of_length(r, "ends", 2, starts.rank);
    dx_dims axes = optional_list(r, "axes", AXES, starts.rank),
            steps = optional_list(r, "steps", STEPS, starts.rank);
    if (!dx_are_constants(axes)) {
        set_any_slice(r, dims);
        return;
    }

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
        int axis = dx_listed_axis(r, axes, i, dims.rank);
        if (slices[axis].step != DX_ZERO)
            dx_reject(r, "it slices axis %d twice", axis);
        slices[axis] = slice;
    }
    if (!r->stopped)
        dx_infer_slice(r, dx_operand(r, 0), slices);
}

static int padded_index(const void *before, int axis, int index, int size)
{
    index -= dx_small_value(((const dx_dims *)before)->at[axis]);
    return index >= 0 && index < size ? index : -1;
}

static void pad_elements(dx_rule *r, const dx_shape *x, dx_dims before)
{
    enum {
        VALUE = 2
    };
    if (!dx_dtype_is_integer(x->dtype) || !dx_are_constants(before))
        return;
    dx_expr fill = dx_has_operand(r, VALUE) ? dx_operand_integer(r, VALUE) : DX_ZERO;
    dx_map_elements(r, x, padded_index, &before, dx_has_attr(r, "value") ? DX_NO_EXPR : fill);
}

/* onnxruntime cuts off the negative pads first, and copies from what is left. */
static void require_source(dx_rule *r, dx_expr size, dx_expr before, dx_expr after, dx_expr empty)
{
    dx_env *env = r->env;
    dx_expr added = dx_max(env, dx_max(env, before, after), DX_ZERO);
    dx_expr left =
        dx_add(env, size, dx_add(env, dx_min(env, before, DX_ZERO), dx_min(env, after, DX_ZERO)));
    dx_expr stays_empty =
        dx_attr_is(r, "mode", "wrap") ? DX_FALSE : dx_is_zero(env, dx_add(env, before, after));
    dx_require(r, dx_or(env, dx_le(env, DX_ONE, size), stays_empty),
               DX_BECAUSE("pads with copies from an axis of $1", .a = size));
    dx_expr needed = dx_attr_is(r, "mode", "reflect") ? added : DX_ZERO;
    dx_require_supported(r, dx_or(env, empty, dx_lt(env, needed, left)),
                         DX_BECAUSE("pads with $1 copies from an axis of $2", added, left));
}

static dx_padding padding_of(dx_rule *r)
{
    const char *mode = dx_attr_string(r, "mode", "constant");
    return strcmp(mode, "constant") == 0  ? DX_PAD_CONSTANT
           : strcmp(mode, "reflect") == 0 ? DX_PAD_REFLECT
           : strcmp(mode, "edge") == 0    ? DX_PAD_EDGE
                                          : DX_PAD_OTHER;
}

static void infer_pad(dx_rule *r)
{
    enum {
        VALUE = 2,
        AXES
    };
    dx_env *env = r->env;
    dx_dims x = dx_operand_dims(r, 0), dims = x, before = dx_filled(x.rank, DX_ZERO),
            after = before;
    dx_dims axes =
        dx_has_open_length(r, AXES) ? DX_DIMS(DX_NO_EXPR) : dx_list_argument(r, "axes", AXES);
    if (!dx_are_constants(axes)) {
        dx_leave_unchecked(r, DX_UNKNOWN_AXES);
        dx_set_result(r, 0, dx_filled(x.rank, DX_NO_EXPR));
        return;
    }
    int count = dx_has_operand(r, AXES) ? axes.rank : x.rank;
    dx_dims pads = dx_list_of_length(r, r->op->version < 2 ? "paddings" : "pads", 1, 2 * count);
    bool copies = padding_of(r) != DX_PAD_CONSTANT;
    for (int i = 0; i < count && !r->stopped; i++) {
        int axis = dx_listed_axis(r, axes, i, x.rank);
        before.at[axis] = pads.at[i];
        dims.at[axis] = dx_add(env, x.at[axis], dx_add(env, pads.at[i], dx_dim(pads, count + i)));
        dx_require_size(r, dims.at[axis]);
        after.at[axis] = dx_dim(pads, count + i);
    }
    dx_expr empty = copies ? dx_is_empty(r, x) : DX_TRUE;
    for (int i = 0; i < x.rank && copies; i++)
        require_source(r, x.at[i], before.at[i], after.at[i], empty);
    dx_require_one_element(r, VALUE);
    dx_cover_vectors(r, AXES);
    dx_cover_only(r,
                  x.rank && (!dx_has_operand(r, 1) || dx_operand(r, 1)->rank == 1) &&
                      (!axes.rank || __builtin_popcount(dx_axis_mask(r, axes, x.rank)) == count));
    dx_set_result(r, 0, dims);
    dx_pad_by(r, before, padding_of(r), VALUE, dx_attr_float(r, "value", 0));
    if (!copies && dx_operand(r, 0)->elements)
        pad_elements(r, dx_operand(r, 0), before);
}

static void infer_center_crop_pad(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0), axes = dx_attr_list(r, "axes");
    int count = axes.rank ? axes.rank : dims.rank;
    if (dx_trackable_count(dx_operand(r, 1)) == 1 && count != 1) /* onnxruntime broadcasts it. */
        dx_give_up(r);
    dx_cover_vectors(r, 1);
    dx_dims sizes = dx_list_of_length(r, "sizes", 1, count);
    for (int i = 0; i < sizes.rank; i++) {
        dx_advise(r, dx_is_nonnegative(r->env, sizes.at[i]),
                  DX_BECAUSE("makes an axis of size $1", .a = sizes.at[i]));
        dims.at[dx_listed_axis(r, axes, i, dims.rank)] = dx_max(r->env, sizes.at[i], DX_ZERO);
    }
    dx_set_result(r, 0, dims);
}

const dx_op_record dx_onnx_slicing[] = {
    {"CenterCropPad", infer_center_crop_pad, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"Concat", infer_concat, DX_PURE | DX_COMPLETE, .bound = dx_bound_concat, .pattern = DX_CONCAT,
     .attributes = "axis"},
    {"Pad", infer_pad, DX_PURE | DX_COMPLETE, .bound = dx_bound_padded, .pattern = DX_PAD,
     .attributes = "mode paddings pads value"},
    {"Slice", infer_slice, DX_PURE | DX_MOVES_AXES | DX_COMPLETE, .formula = "slice(x)",
     .attributes = "axes ends starts"},
    {"Split", infer_split, DX_PURE | DX_COMPLETE, .bound = dx_bound_by_first, .pattern = DX_SPLIT,
     .attributes = "axis num_outputs split"},
    {0},
};
