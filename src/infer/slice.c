/* Ops that take tensors apart or put them together along an axis. */
#include "analysis/analysis.h"
#include "infer/shapes.h"

/* No axis is this long, so an index beyond it is past the end for every size. */
#define BEYOND_ANY_AXIS (INT64_C(1) << 60)

/* Exporters write one of these, or about INT32_MAX, for "to the end". */
enum {
    FAR_INDEX = 1000000000,
    PADDLE_FAR_INDEX = 999999
};

static dx_expr clamp(dx_env *env, dx_expr e, dx_expr least, dx_expr greatest)
{
    e = least ? dx_max(env, e, least) : e;
    return greatest ? dx_min(env, e, greatest) : e;
}

/* An index counted from the front, and clamped on the sides that are given. */
static dx_expr position(dx_env *env, dx_expr index, dx_expr size, dx_expr least, dx_expr greatest)
{
    dx_interval interval = dx_interval_of(env, index);
    if (interval.lo >= BEYOND_ANY_AXIS || interval.hi <= -BEYOND_ANY_AXIS)
        return clamp(env, interval.lo > 0 ? size : DX_MINUS_ONE, least, greatest);
    dx_expr from_front = dx_is_nonnegative(env, index);
    return dx_select(env, from_front,
                     from_front == DX_FALSE ? DX_NO_EXPR : clamp(env, index, DX_NO_EXPR, greatest),
                     from_front == DX_TRUE ? DX_NO_EXPR
                                           : clamp(env, dx_add(env, index, size), least, greatest));
}

/* A start that may count from either end gives two plain lengths rather than one tangled one. */
static dx_expr by_sign(dx_env *env, dx_expr start, dx_expr length)
{
    dx_expr from_front = dx_is_nonnegative(env, start);
    if (!from_front || !length || from_front == DX_TRUE || from_front == DX_FALSE)
        return length;
    return dx_select(env, from_front, dx_simplify_given(env, from_front, length),
                     dx_simplify_given(env, dx_not(env, from_front), length));
}

/* Returns the length of the slice, and sets where it starts if it is not empty. */
static dx_expr slice_length(dx_rule *r, dx_expr size, dx_slice slice, dx_expr *first)
{
    dx_env *env = r->env;
    dx_expr distance;
    if (dx_at_least(env, slice.step, 1)) {
        *first = position(env, slice.start, size, DX_ZERO, DX_NO_EXPR);
        dx_expr end = position(env, slice.end, size, DX_NO_EXPR, size);
        distance = slice.start == DX_MINUS_ONE && end == size ? dx_min(env, size, DX_ONE)
                                                              : dx_sub(env, end, *first);
    } else if (dx_at_most(env, slice.step, -1)) {
        bool to_the_end = slice.end == dx_int(env, INT64_MAX);
        *first = position(env, slice.start, size, DX_ZERO, dx_sub(env, size, DX_ONE));
        distance = dx_sub(env, *first,
                          to_the_end ? DX_MINUS_ONE
                                     : position(env, slice.end, size, DX_MINUS_ONE, DX_NO_EXPR));
        slice.step = dx_neg(env, slice.step);
    } else {
        return DX_NO_EXPR;
    }
    return by_sign(env, slice.start, dx_max(env, dx_ceil_div(env, distance, slice.step), DX_ZERO));
}

static bool is_far(dx_env *env, dx_expr index)
{
    int64_t value;
    return dx_int_value(env, index, &value) &&
           (value >= FAR_INDEX || value <= -FAR_INDEX || value == PADDLE_FAR_INDEX);
}

/* A pass must keep the model right for an axis that is longer still. */
static void assume_out_of_reach(dx_rule *r, dx_expr index, dx_expr size)
{
    dx_env *env = r->env;
    if (!is_far(env, index) || dx_is_small(size) || dx_is_rewriting(r))
        return;
    dx_expr reach = dx_max(env, index, dx_neg(env, index));
    if (dx_at_most(env, reach, BEYOND_ANY_AXIS - 1))
        (void)dx_rely_on(r, dx_le(env, size, reach),
                         DX_BECAUSE("slices as far as $1, for all of $2", index, size));
}

/* An end that is sometimes "to the end" gives a length for each case. */
static dx_expr length_by_end(dx_rule *r, dx_expr size, dx_slice slice, dx_expr *first)
{
    dx_env *env = r->env;
    dx_context *ctx = r->op->block->graph->ctx;
    bool is_choice = !dx_is_small(slice.end) && dx_expr_get_kind(ctx, slice.end) == DX_EXPR_SELECT;
    dx_expr ends[] = {is_choice ? dx_expr_operand(ctx, slice.end, 1) : slice.end,
                      is_choice ? dx_expr_operand(ctx, slice.end, 2) : DX_ZERO};
    assume_out_of_reach(r, slice.start, size);
    for (int i = 0; i < 2; i++)
        assume_out_of_reach(r, ends[i], size);
    if (!is_choice || (!is_far(env, ends[0]) && !is_far(env, ends[1])))
        return slice_length(r, size, slice, first);
    if (!dx_at_least(env, slice.step, 1))
        return DX_NO_EXPR; /* Runtimes differ in which ends mean "to the front". */
    dx_expr condition = dx_expr_operand(ctx, slice.end, 0), lengths[2];
    for (int i = 0; i < 2; i++) {
        slice.end = ends[i];
        lengths[i] = dx_simplify_given(env, i ? dx_not(env, condition) : condition,
                                       slice_length(r, size, slice, first));
    }
    /* A crop of 0 is why the far end is there, so one length often covers both cases. */
    dx_expr cropped = dx_sub(env, dx_add(env, size, ends[is_far(env, ends[0])]), *first);
    bool covers_both = true;
    for (int i = 0; i < 2; i++)
        covers_both &= dx_simplify_given(env, i ? dx_not(env, condition) : condition,
                                         dx_eq(env, cropped, lengths[i])) == DX_TRUE;
    return covers_both ? cropped : dx_select(env, condition, lengths[0], lengths[1]);
}

void dx_infer_slice(dx_rule *r, const dx_shape *x, const dx_slice *slices)
{
    dx_dims dims = dx_dims_of(x);
    dx_view view = x->elements ? dx_dense_view(x) : (dx_view){0};
    bool is_static = true;
    int cuts = 0, cut_axis = 0;
    dx_expr cut_first = DX_NO_EXPR;
    for (int axis = 0; axis < dims.rank; axis++) {
        dx_expr first = DX_NO_EXPR, step = slices[axis].step;
        dx_expr length =
            step == DX_ZERO ? DX_NO_EXPR : length_by_end(r, dims.at[axis], slices[axis], &first);
        if (r->motion) {
            r->motion->is_set = true;
            r->motion->start[axis] = step == DX_ZERO ? DX_ZERO : first;
            r->motion->step[axis] = step == DX_ZERO || length == DX_ONE ? DX_ONE : step;
        }
        if (step == DX_ZERO)
            continue;
        dims.at[axis] = length ? length : dx_fresh_size(r, 0, axis, dims.at[axis]);
        cuts++;
        cut_axis = axis;
        cut_first = first;
        step = length == DX_ONE ? DX_ONE : step;
        is_static &= x->elements && length != DX_ZERO && dx_is_small(first & step & length);
        if (is_static) {
            view.offset += view.strides[axis] * dx_small_value(first);
            view.strides[axis] *= dx_small_value(step);
        }
    }
    dx_set_result(r, 0, dims);
    if (is_static || dx_trackable_count(dx_result(r, 0)) == 0)
        dx_copy_view(r, 0, x, view);
    if (cuts == 1)
        dx_slice_progression(r, x, cut_axis, cut_first, slices[cut_axis].step);
}

static void concatenate_elements(dx_rule *r, const dx_shape *const *parts, int count, int axis)
{
    const dx_shape *result = dx_result(r, 0);
    for (int i = 0; i < count; i++)
        if (parts[i]->rank != result->rank || parts[i]->dtype != result->dtype ||
            dx_trackable_count(parts[i]) < 0)
            return;
    dx_expr *elements = dx_new_elements(r, 0);
    if (!elements || !result->element_count)
        return;
    int rows = dx_static_product(result, 0, axis), filled = 0;
    for (int row = 0; row < rows; row++) {
        for (int i = 0; i < count; i++) {
            int width = dx_trackable_count(parts[i]) / rows;
            for (int j = 0; j < width && filled < result->element_count; j++)
                elements[filled++] =
                    parts[i]->elements ? parts[i]->elements[row * width + j] : DX_NO_EXPR;
        }
    }
}

static dx_extrema choose_extrema(dx_env *env, dx_expr condition, dx_extrema a, dx_extrema b)
{
    return (dx_extrema){dx_select(env, condition, a.least, b.least),
                        dx_select(env, condition, a.greatest, b.greatest)};
}

static void concatenate_extrema(dx_rule *r, const dx_shape *const *parts, int count, int axis)
{
    enum {
        MAX_OPTIONAL = 2 /* Each part that may be empty doubles the cases. */
    };
    dx_env *env = r->env;
    dx_extrema columns[DX_MAX_RANK], whole = {0};
    dx_expr has_none = DX_TRUE;
    bool by_column = axis == dx_result(r, 0)->rank - 1 && count <= DX_MAX_RANK;
    for (int i = 0, optional = 0; i < count; i++) {
        dx_expr empty =
            parts[i]->rank > axis ? dx_is_empty(r, DX_DIMS(parts[i]->dims[axis])) : DX_NO_EXPR;
        if (!empty || (empty != DX_FALSE && ++optional > MAX_OPTIONAL))
            return;
        dx_extrema own = dx_extrema_of(r, parts[i]);
        by_column &= parts[i]->dims[axis] == DX_ONE;
        if (by_column)
            columns[i] = own;
        if (empty == DX_TRUE)
            continue;
        if (has_none != DX_TRUE) {
            own = choose_extrema(env, has_none, own, dx_merge_extrema(r, whole, own));
            own = choose_extrema(env, empty, whole, own);
        }
        whole = own;
        has_none = dx_and(env, has_none, empty);
    }
    dx_set_extrema(r, 0, by_column ? columns : &whole, by_column ? count : 1);
}

static dx_dims dims_of_part(const dx_shape *part, int rank)
{
    return part->rank < 0 ? dx_filled(rank, DX_NO_EXPR) : dx_dims_of(part);
}

static bool all_agree(const dx_shape *const *parts, int count, int rank, int free_axis)
{
    for (int i = 0; i < count; i++) {
        const dx_expr *dims = parts[i]->dims;
        if (parts[i]->rank != rank)
            return false;
        for (int axis = 0; axis < rank; axis++)
            if (axis != free_axis && (!dims[axis] || dims[axis] != parts[0]->dims[axis]))
                return false;
    }
    return true;
}

/* By the dims that are known. */
static dx_expr is_empty_part(dx_rule *r, const dx_shape *part)
{
    dx_dims known = {0};
    for (int i = 0; i < part->rank; i++)
        if (part->dims[i])
            dx_push(&known, part->dims[i]);
    return dx_is_empty(r, known);
}

/* The dims of the first part that is not empty, or else of the first. */
static dx_dims leading_dims(dx_rule *r, const dx_shape *const *parts, int count, int rank)
{
    for (int i = 0; i < count; i++)
        if (parts[i]->rank == rank && is_empty_part(r, parts[i]) == DX_FALSE)
            return dx_dims_of(parts[i]);
    dx_dims dims = dims_of_part(parts[0], rank);
    for (int i = count - 1; i >= 0; i--) {
        dx_expr empty = parts[i]->rank < 0 ? DX_NO_EXPR : is_empty_part(r, parts[i]);
        dx_dims own = dims_of_part(parts[i], rank);
        for (int axis = 0; axis < rank; axis++)
            if (dims.at[axis] != own.at[axis])
                dims.at[axis] = dx_select(r->env, empty, dims.at[axis], own.at[axis]);
    }
    return dims;
}

/* Parts with a row for each thing found, such as a detector's boxes, get by with unlike dims only
 * while nothing is found. Such sizes are of no use, so they are assumed away, except by a pass. */
static void rely_on_agreement(dx_rule *r, const dx_shape *const *parts, int count, int rank,
                              int free_axis)
{
    dx_expr empty = is_empty_part(r, parts[0]);
    if (!empty || dx_is_closed(r->analysis, empty) || dx_is_rewriting(r))
        return;
    for (int i = 0; i < count; i++)
        if (parts[i]->rank != rank || is_empty_part(r, parts[i]) != empty)
            return;
    for (int i = 1; i < count; i++) {
        for (int axis = 0; axis < rank; axis++) {
            dx_expr a = parts[0]->dims[axis], b = parts[i]->dims[axis], same = dx_eq(r->env, a, b);
            if (axis != free_axis && same && dx_is_closed(r->analysis, same))
                dx_rely_on(r, same, DX_BECAUSE("needs $1 to equal $2, or nothing to join", a, b));
        }
    }
}

/* onnxruntime passes over an empty part whatever its other dims, and placeholders rely on that. */
dx_dims dx_shared_dims(dx_rule *r, const dx_shape *const *parts, int count, int rank, int free_axis)
{
    dx_env *env = r->env;
    if (r->stopped || !count)
        return dx_filled(rank, DX_NO_EXPR);
    if (all_agree(parts, count, rank, free_axis))
        return dx_dims_of(parts[0]);
    rely_on_agreement(r, parts, count, rank, free_axis);
    dx_dims dims = leading_dims(r, parts, count, rank);
    for (int i = 0; i < count; i++) {
        dx_dims own = dims_of_part(parts[i], rank);
        dx_expr empty = is_empty_part(r, parts[i]);
        if (own.rank != rank && empty == DX_FALSE && dx_is_empty(r, dims) == DX_FALSE)
            dx_reject(r, "it needs equal ranks, not %d and %d", rank, own.rank);
        if (own.rank != rank)
            dx_give_up(r);
        for (int axis = 0; axis < rank && !r->stopped; axis++) {
            if (axis == free_axis)
                continue;
            if (empty == DX_FALSE) {
                dims.at[axis] = dx_require_equal(r, dims.at[axis], own.at[axis]);
                continue;
            }
            dx_expr is_equal = dx_eq(env, dims.at[axis], own.at[axis]);
            dx_reason reason = DX_BECAUSE("needs $1 to equal $2", dims.at[axis], own.at[axis]);
            dx_require(r, dx_or(env, empty, is_equal), reason);
            dx_advise(r, is_equal, reason);
            /* It refuses to load a model in which it can see that two numbers differ. */
            dx_cover_only(r, !dx_is_small(own.at[axis]) || is_equal == DX_TRUE);
        }
    }
    return dims;
}

static dx_dims concatenated_dims(dx_rule *r, const dx_shape *const *parts, int count, int rank,
                                 int axis)
{
    dx_dims dims = dx_shared_dims(r, parts, count, rank, axis);
    dx_long_sum size = {0};
    for (int i = 0; i < count; i++)
        dx_accumulate(r->env, &size, axis < parts[i]->rank ? parts[i]->dims[axis] : DX_NO_EXPR);
    dims.at[axis] = dx_accumulated(r->env, &size);
    return dims;
}

void dx_move_along(dx_rule *r, int axis)
{
    if (r->motion && !r->stopped)
        r->motion->along = 1U << axis;
}

void dx_pad_by(dx_rule *r, dx_dims before, dx_padding padding, int operand, double value)
{
    if (!r->motion || r->stopped)
        return;
    *r->motion = (dx_motion){.along = (1U << before.rank) - 1,
                             .padding = padding,
                             .padding_operand = operand,
                             .padding_value = value};
    memcpy(r->motion->start, before.at, sizeof r->motion->start);
}

void dx_infer_concat(dx_rule *r, const dx_shape *const *parts, int count, int64_t axis_number)
{
    int rank = DX_UNKNOWN_RANK;
    for (int i = 0; i < count; i++) {
        rank = rank < 0 ? parts[i]->rank : rank;
        if (parts[i]->dtype)
            dx_set_dtype(r, 0, parts[i]->dtype);
    }
    if (rank < 0)
        dx_give_up(r);
    int axis = dx_axis(r, axis_number, rank);
    dx_set_result(r, 0, concatenated_dims(r, parts, count, rank, axis));
    dx_move_along(r, axis);
    const dx_shape *result = dx_result(r, 0);
    if (dx_trackable_count(result) >= 0)
        concatenate_elements(r, parts, count, axis);
    else if (dx_dtype_is_integer(result->dtype))
        concatenate_extrema(r, parts, count, axis);
    if (count == 2 && rank == 1)
        dx_prefix_progression(r, parts[0], parts[1]);
}

void dx_infer_split(dx_rule *r, const dx_shape *x, int axis, const dx_expr *sizes, int count)
{
    dx_dims dims = dx_dims_of(x);
    dx_expr whole = dims.at[axis], start = DX_ZERO;
    dx_move_along(r, axis);
    for (int i = 0; i < count; i++) {
        dx_require_size(r, sizes[i]);
        dims.at[axis] = sizes[i];
        dx_set_result(r, i, dims);
        if (x->elements && dx_is_small(start) && dx_small_value(start) <= DX_MAX_ELEMENTS &&
            !r->stopped) {
            dx_view view = dx_dense_view(x);
            view.offset = view.strides[axis] * dx_small_value(start);
            dx_copy_view(r, i, x, view);
        }
        start = dx_add(r->env, start, sizes[i]);
    }
    dx_require(r, dx_eq(r->env, start, whole),
               DX_BECAUSE("splits $1 into parts that total $2", whole, start));
}

void dx_require_indices(dx_rule *r, dx_extrema indices, dx_expr size, dx_expr unless)
{
    dx_env *env = r->env;
    const char *why = "takes index $1 of $2";
    dx_require(r, dx_or(env, unless, dx_lt(env, indices.greatest, size)),
               DX_BECAUSE(why, indices.greatest, size));
    if (!dx_at_least(env, indices.least, 0))
        dx_require(r, dx_or(env, unless, dx_le(env, dx_neg(env, size), indices.least)),
                   DX_BECAUSE(why, indices.least, size));
}

void dx_require_index_operand(dx_rule *r, int operand, int column, dx_expr size, dx_expr unless)
{
    const dx_shape *indices = dx_operand(r, operand);
    dx_extrema extrema =
        column < 0 ? dx_extrema_of(r, indices) : dx_column_extrema(r, indices, column);
    if (!extrema.least || !extrema.greatest)
        dx_check_indices(r, operand, column, size, unless);
    if (extrema.least || extrema.greatest)
        dx_require_indices(r,
                           (dx_extrema){extrema.least ? extrema.least : extrema.greatest,
                                        extrema.greatest ? extrema.greatest : extrema.least},
                           size, unless);
}

static void gather_elements(dx_rule *r, const dx_shape *x, const dx_shape *indices, int axis)
{
    dx_expr *elements = dx_new_elements(r, 0);
    int count = dx_result(r, 0)->element_count;
    if (!elements || !count || !x->element_count)
        return;
    int size = dx_small_value(x->dims[axis]), inner = dx_static_product(x, axis + 1, x->rank);
    for (int i = 0; i < count; i++) {
        dx_expr index = indices->elements[i / inner % indices->element_count];
        int at = dx_static_index(index, x->dims[axis]);
        if (at >= 0)
            elements[i] =
                x->elements[(i / inner / indices->element_count * size + at) * inner + i % inner];
    }
}

void dx_infer_gather(dx_rule *r, const dx_shape *x, const dx_shape *indices, int64_t axis_number)
{
    if (x->rank < 0 || indices->rank < 0)
        dx_give_up(r);
    dx_dims source = dx_dims_of(x), dims = {0};
    int axis = dx_axis(r, axis_number, source.rank);
    dx_push_range(&dims, source, 0, axis);
    dx_push_range(&dims, dx_dims_of(indices), 0, indices->rank);
    dx_push_range(&dims, source, axis + 1, source.rank);
    dx_set_result(r, 0, dims);
    dx_move_along(r, axis);
    if (indices == dx_operand(r, 1))
        dx_require_index_operand(r, 1, DX_ALL_COLUMNS, source.at[axis], dx_is_empty(r, dims));
    else
        dx_require_indices(r, dx_extrema_of(r, indices), source.at[axis], dx_is_empty(r, dims));
    if (!indices->elements || !dx_dtype_is_integer(indices->dtype))
        return;
    if (x->elements)
        gather_elements(r, x, indices, axis);
    else
        dx_gather_progression(r, x, indices, axis);
}
