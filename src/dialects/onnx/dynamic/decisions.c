/* What the constants of ONNX's ops stood for, once a dim other than the batch is free. An exporter
 * writes x[:, :n // 2] and x[:, :64] alike, so much has to be refused. */
#include "dialects/onnx/dynamic/rules.h"

#include <math.h>

static bool is_computed(dx_dynamic *d, const dx_op *op, size_t operand)
{
    return !dx_track(d, dx_op_operand(op, operand))->is_constant;
}

/* For messages: the constant, or if it is an attribute, the op's result. */
static const dx_value *holder_of(const dx_op *op, size_t operand)
{
    return dx_op_operand(op, operand) ? op->operands[operand] : op->results;
}

void dx_decide_filled(dx_dynamic *d, dx_rule *r)
{
    for (int i = 0; i < dx_operand_count(r); i++)
        if (is_computed(d, r->op, (size_t)i))
            return;
    dx_dims dims = dx_source_dims(d, r->op->results);
    for (int axis = 0; axis < dims.rank; axis++)
        dims.at[axis] = dx_size_meant(d, axis);
    dx_decide_dims(d, dims);
}

/* Of Expand and Tile. */
void dx_decide_repeated(dx_dynamic *d, dx_rule *r)
{
    dx_dims source = dx_source_dims(d, r->op->operands[0]),
            from = dx_freed_dims(d, r->op->operands[0]), old = dx_source_dims(d, r->op->results),
            dims = old, given = dx_operand_list(r, 1), old_given = dx_source_list(d, "", 1);
    bool is_expand = dx_onnx_is(r->op, "Expand"), is_right = true;
    for (int i = -dims.rank; i < 0; i++) {
        dx_expr *dim = &dims.at[dims.rank + i], size = dx_dim(given, i);
        if (size != dx_dim(old_given, i)) /* It follows a shape already. */
            *dim = size;
        else if (dx_dim(source, i) && (dx_dim(source, i) != DX_ONE || *dim == DX_ONE))
            *dim = is_expand && dx_dim(source, i) == *dim ? dx_dim(from, i) : *dim;
        else
            *dim = dx_size_meant(d, dims.rank + i);
        is_right &= size != dx_dim(old_given, i) || *dim == old.at[dims.rank + i] ||
                    (*dim == dx_dim(from, i) && (!size || size == DX_ONE));
    }
    if (!is_right)
        dx_decide_dims(d, dims);
}

/* Failing an axis that it meets, the one dim so far that had its size and has the operand's
 * symbols. A whole multiple of the operand's size may be just that. */
static dx_expr image_size(dx_dynamic *d, int axis, dx_expr source, dx_expr from)
{
    const dx_op *op = d->edit.op;
    dx_expr old = dx_source_dims(d, op->results).at[axis],
            size = dx_class_of(d, op->results, axis)->size,
            multiple = dx_mul(d->env, from, dx_exact_quotient(d, old, source));
    if (size || source == from)
        return dx_size_meant(d, axis);
    dx_env *env = dx_env_of(d->edit.analysis);
    if (dx_find_free_sizes(d, old, from, &size) != 1 ||
        (multiple && dx_simplify(env, multiple) != dx_simplify(env, size)))
        dx_refuse(d,
                  "resized axis $i from $e to $e by $v, which does not show what $e is resized to",
                  axis, source, old, op->operands[DX_RESIZE_SIZES], from);
    return size ? size : old;
}

void dx_decide_image(dx_dynamic *d, dx_rule *r)
{
    const dx_op *op = r->op;
    if (!dx_resizes_to_sizes(dx_operand(r, DX_RESIZE_SIZES)))
        return;
    dx_dims source = dx_source_dims(d, op->operands[0]), from = dx_freed_dims(d, op->operands[0]),
            dims = dx_source_dims(d, op->results), given = dx_operand_list(r, DX_RESIZE_SIZES),
            old_given = dx_source_list(d, "", DX_RESIZE_SIZES);
    int skipped = dims.rank - given.rank;
    for (int axis = 0; axis < dims.rank; axis++) {
        bool follows = !skipped && given.at[axis] != dx_dim(old_given, axis);
        dims.at[axis] = follows ? dx_present(r->env, given.at[axis])
                                : image_size(d, axis, source.at[axis], from.at[axis]);
    }
    if (strcmp(dx_attr_string(r, "keep_aspect_ratio_policy", "stretch"), "stretch") != 0)
        dx_refuse(d, "keeps an aspect ratio within $v, which may have stood for free dims",
                  op->operands[DX_RESIZE_SIZES]);
    dx_decide_dims(d, dims);
}

/* Whether a bound means the same for an axis of any size: it is at an end, or counted from one. */
static bool is_relative(dx_dynamic *d, dx_expr bound, int64_t size)
{
    int64_t number;
    return bound && dx_int_value(d->env, bound, &number) &&
           (number <= 0 || number >= INT32_MAX || (number == 1 && size > 2));
}

static dx_expr sliced_size(dx_dynamic *d, dx_rule *r, int index, int axis)
{
    const dx_op *op = r->op;
    dx_expr start = dx_dim(dx_source_list(d, "starts", 1), index),
            end = dx_dim(dx_source_list(d, "ends", 2), index),
            step = dx_dim(dx_source_list(d, "steps", 4), index),
            source = dx_source_dims(d, op->operands[0]).at[axis],
            old = dx_source_dims(d, op->results).at[axis];
    int64_t size = 0;
    (void)dx_int_value(d->env, source, &size);
    bool is_plain = start == DX_ZERO && (!step || step == DX_ONE),
         follows_start = start != dx_dim(dx_list_argument(r, "starts", 1), index),
         follows_end = end != dx_dim(dx_list_argument(r, "ends", 2), index);
    if (!dx_is_free(d, op->operands[0], axis)) {
        dx_expr met = dx_class_of(d, op->results, axis)->size;
        return met && is_plain && !follows_end && old != source ? met : old;
    }
    if (is_plain && end == source && !follows_end)
        return dx_freed_dims(d, op->operands[0]).at[axis];
    bool is_start_clear = follows_start || is_relative(d, start, size);
    if (!is_start_clear || !(follows_end || is_relative(d, end, size)))
        dx_refuse(d, "cut axis $i of $e at $e by $v, which does not show where to cut $e", axis,
                  source, is_start_clear ? end : start, holder_of(op, is_start_clear ? 2 : 1),
                  dx_freed_dims(d, op->operands[0]).at[axis]);
    return old;
}

void dx_decide_slice(dx_dynamic *d, dx_rule *r)
{
    const dx_op *op = r->op;
    dx_dims axes = dx_list_argument(r, "axes", 3), source = dx_source_dims(d, op->results),
            dims = source, from = dx_freed_dims(d, op->operands[0]);
    int count = dx_list_argument(r, "starts", 1).rank;
    for (int i = 0; i < count && dims.rank && !r->stopped; i++) {
        int axis = dx_listed_axis(r, axes, i, dims.rank);
        dims.at[axis] = r->stopped ? DX_ONE : sliced_size(d, r, i, axis);
        if (dims.at[axis] != source.at[axis] && !r->stopped)
            dx_notify(d, "took $e of axis $i, which stood for $s$e", source.at[axis], axis,
                      dims.at[axis] == from.at[axis] ? "all " : "", dims.at[axis]);
    }
    if (!r->stopped && dx_is_going(d) && !dx_are_same_dims(dims, source))
        dx_resize_slice(d, from, dims);
}

void dx_decide_split(dx_dynamic *d, dx_rule *r)
{
    const dx_op *op = r->op;
    int axis = (int)dx_attr_int(r, "axis", 0);
    if (dx_is_free(d, op->operands[0], axis) && !is_computed(d, op, 1) &&
        dx_source_list(d, "split", 1).rank)
        dx_refuse(d, "splits by $v, which does not show how to split $e", holder_of(op, 1),
                  dx_dim(dx_freed_dims(d, op->operands[0]), axis));
}

void dx_decide_concat(dx_dynamic *d, dx_rule *r)
{
    const dx_op *op = r->op;
    int axis = (int)dx_attr_int(r, "axis", 0);
    bool is_free = false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        is_free |= dx_is_free(d, op->operands[i], axis);
    for (uint32_t i = 0; is_free && i < op->operand_count; i++)
        if (!is_computed(d, op, i))
            dx_notify(d, "still joins $e of $v to a free axis",
                      dx_dim(dx_source_dims(d, op->operands[i]), axis), op->operands[i]);
}

void dx_decide_top_k(dx_dynamic *d, dx_rule *r)
{
    const dx_op *op = r->op;
    int axis = (int)dx_attr_int(r, "axis", -1);
    dx_expr count = dx_dim(dx_source_dims(d, op->results), axis);
    if (!dx_is_free(d, op->operands[0], axis) || is_computed(d, op, 1))
        return;
    if (count == dx_dim(dx_source_dims(d, op->operands[0]), axis))
        dx_refuse(d, "takes $e by $v, which may be fixed or may have stood for all", count,
                  holder_of(op, 1));
    dx_notify(d, "still takes $e of a free axis", count);
}

/* Only the first place, and places counted from the end, are the same in an axis of any size. */
void dx_decide_indices(dx_dynamic *d, dx_rule *r)
{
    const dx_op *op = r->op;
    const dx_labels *labels = d->axes[op->id].operands;
    const dx_shape *indices = dx_operand(r, 1);
    bool are_relative = indices->elements && indices->element_count == 1 &&
                        dx_at_most(r->env, indices->elements[0], 0);
    for (int axis = 0; axis < dx_source_dims(d, op->operands[0]).rank; axis++) {
        bool is_indexed = !labels || !(d->axes[op->id].maps >> labels->of[axis] & 1);
        if (is_indexed && dx_is_free(d, op->operands[0], axis) && !is_computed(d, op, 1) &&
            !are_relative)
            dx_refuse(d, "has the indices $v, which were made for an axis of $e, not of $e",
                      holder_of(op, 1), dx_source_dims(d, op->operands[0]).at[axis],
                      dx_freed_dims(d, op->operands[0]).at[axis]);
    }
}

void dx_decide_pad(dx_dynamic *d, dx_rule *r)
{
    const dx_op *op = r->op;
    for (int axis = 0; axis < dx_source_dims(d, op->operands[0]).rank && !is_computed(d, op, 1);
         axis++)
        if (dx_is_free(d, op->operands[0], axis) &&
            !dx_are_same_dims(dx_pads_of(r, axis), DX_DIMS(DX_ZERO, DX_ZERO)))
            dx_notify(d, "still pads the free axis $i by $d", axis, dx_pads_of(r, axis));
}

/* A mean that was written as a sum and a division has its count baked in. */
void dx_decide_arithmetic(dx_dynamic *d, dx_rule *r)
{
    for (int i = 0; i < 2 && dx_operand_count(r) == 2; i++) {
        const dx_op *sum = dx_value_op(r->op->operands[1 - i]);
        const dx_shape *scalar = dx_operand(r, i);
        if (!sum || strncmp(sum->def->type, "Reduce", strlen("Reduce")) != 0 ||
            is_computed(d, r->op, (size_t)i) || !scalar->elements || scalar->element_count != 1 ||
            !scalar->elements[0])
            continue;
        dx_expr counts[2];
        for (int now = 0; now < 2; now++) {
            dx_dims (*dims_of)(dx_dynamic *, const dx_value *) =
                now ? dx_freed_dims : dx_source_dims;
            dx_dims x = dims_of(d, sum->operands[0]), y = dims_of(d, sum->results);
            counts[now] = dx_exact_quotient(d, dx_size_product(d, x, 0, x.rank),
                                            dx_size_product(d, y, 0, y.rank));
        }
        double number = dx_dtype_is_float(scalar->dtype)
                            ? dx_real_at(r->analysis, scalar->elements[0]).constant
                            : dx_small_value(scalar->elements[0]),
               count = dx_small_value(counts[0]), tolerance = 1e-3;
        bool is_count = fabs(number - count) <= 1 || fabs(number * count - 1) < tolerance ||
                        fabs(number * (count - 1) - 1) < tolerance;
        if (dx_is_small(counts[0]) && counts[0] != counts[1] && is_count)
            dx_refuse(d,
                      "scales what is reduced from $e elements by $v, which may have stood for "
                      "their number",
                      counts[0], r->op->operands[i]);
    }
}

static const dx_op *pad_before(dx_dynamic *d, const dx_op *op)
{
    do
        op = dx_value_op(dx_op_operand(op, 0));
    while (op && dx_traits_of(op) & (DX_MOVES_AXES | DX_RESIZES));
    return op && dx_onnx_is(op, "Pad") && !is_computed(d, op, 1) ? op : NULL;
}

static dx_expr item_or(dx_dims list, int index, dx_expr fallback)
{
    return index < list.rank ? list.at[index] : fallback;
}

#define MADE_TO_FIT                                                                                \
    "which made its stride of $e fit, and so may have followed from the size; give the dim as a "  \
    "multiple, such as 32*h"

static void decide_window_axis(dx_dynamic *d, dx_rule *r, int index, dx_expr kernel, int rank)
{
    const dx_op *op = r->op, *pad = pad_before(d, op);
    dx_env *env = r->env;
    dx_dims pads = dx_attr_list(r, "pads");
    dx_expr source = dx_source_dims(d, op->operands[0]).at[2 + index],
            size = dx_operand_dims(r, 0).at[2 + index],
            stride = item_or(dx_attr_list(r, "strides"), index, DX_ONE),
            before = item_or(pads, index, DX_ZERO), after = item_or(pads, rank + index, DX_ZERO),
            dilation = item_or(dx_attr_list(r, "dilations"), index, DX_ONE),
            reach = dx_add(env, dx_mul(env, dx_sub(env, kernel, DX_ONE), dilation), DX_ONE),
            slack = dx_sub(env, dx_add(env, before, after), reach);
    bool fitted = dx_mod(env, dx_add(env, source, slack), stride) == DX_ZERO,
         fits = dx_mod(env, dx_add(env, size, slack), stride) == DX_ZERO,
         is_pool = op->operand_count == 1;
    if (is_pool && kernel == source && before == DX_ZERO && after == DX_ZERO)
        dx_refuse(d, "has a window of $e, which may be fixed or may have stood for the whole axis",
                  kernel);
    else if (fitted && !fits && pad)
        dx_refuse(d, "follows the pads $v, " MADE_TO_FIT, holder_of(pad, 1), stride);
    else if (fitted && !fits && before != after)
        dx_refuse(d, "has the uneven pads $d, " MADE_TO_FIT, DX_DIMS(before, after), stride);
    else if (fitted && !fits && kernel == stride && dx_onnx_is(op, "AveragePool"))
        dx_notify(d, "still has a window of $e on axis $i; an adaptive pool would change it",
                  kernel, 2 + index);
}

void dx_decide_window(dx_dynamic *d, dx_rule *r)
{
    const dx_op *op = r->op;
    int rank = dx_source_dims(d, op->operands[0]).rank - 2;
    dx_dims kernel = dx_attr_list(r, "kernel_shape");
    if (!kernel.rank)
        dx_push_range(&kernel,
                      dx_source_dims(d, dx_op_operand(op, dx_onnx_is(op, "QLinearConv") ? 3 : 1)),
                      2, 2 + rank);
    for (int i = 0; i < rank && i < kernel.rank; i++) {
        if (!dx_is_free(d, op->operands[0], 2 + i))
            continue;
        if (dx_has_attr(r, "output_shape"))
            dx_refuse(d, "has an output_shape, which does not show what it gives for a free axis");
        else if (!dx_onnx_is(op, "ConvTranspose") &&
                 strncmp(dx_attr_string(r, "auto_pad", ""), "SAME", 4) != 0)
            decide_window_axis(d, r, i, kernel.at[i], rank);
    }
}
