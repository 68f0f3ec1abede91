/* Sequences of tensors. */
#include "infer/flow.h"

enum {
    MAX_LISTED = DX_MAX_ELEMENTS /* Of a longer sequence, only what its items share is kept. */
};

/* Floats are handles that dx_map_shape does not follow, and must not hide in a sequence. */
static const dx_shape *as_item(dx_rule *r, const dx_shape *tensor)
{
    dx_shape item = tensor->kind == DX_SHAPE_TENSOR ? *tensor : dx_unknown_tensor(tensor->dtype);
    if (dx_dtype_is_float(item.dtype)) {
        item.elements = NULL;
        item.element_count = 0;
    }
    return dx_keep_shape(r, item);
}

static dx_shape sequence_of(dx_rule *r, dx_expr length, const dx_shape **items, int listed)
{
    dx_expr *dims = dx_rule_alloc(r, sizeof *dims);
    if (!dims || !items)
        return dx_unknown_tensor(DX_DTYPE_UNKNOWN);
    *dims = length;
    return (dx_shape){.kind = DX_SHAPE_SEQUENCE,
                      .dtype = items[0]->dtype,
                      .rank = 1,
                      .dims = dims,
                      .items = items,
                      .element_count = (uint16_t)listed};
}

dx_shape dx_uniform_sequence(dx_rule *r, dx_expr length, const dx_shape *item)
{
    const dx_shape **items = dx_rule_alloc(r, sizeof(dx_shape *));
    if (items)
        items[0] = as_item(r, item);
    return sequence_of(r, length, items, 0);
}

dx_shape dx_listed_sequence(dx_rule *r, const dx_shape *const *items, int count)
{
    const dx_shape **kept = dx_rule_alloc(r, ((size_t)count + 1) * sizeof(dx_shape *));
    if (kept)
        kept[0] = dx_keep_shape(r, dx_unknown_tensor(DX_DTYPE_UNKNOWN));
    for (int i = 0; kept && i < count; i++) {
        kept[i + 1] = as_item(r, items[i]);
        kept[0] = i ? dx_join(r, DX_NO_EXPR, kept[0], kept[i + 1]) : kept[1];
    }
    return sequence_of(r, dx_int(r->env, count), kept, count <= MAX_LISTED ? count : 0);
}

const dx_shape *dx_sequence_operand(dx_rule *r, int index)
{
    static const dx_expr length = DX_NO_EXPR;
    static const dx_shape item = {.kind = DX_SHAPE_TENSOR, .rank = DX_UNKNOWN_RANK};
    static const dx_shape *const items[] = {&item};
    static const dx_shape unknown = {
        .kind = DX_SHAPE_SEQUENCE, .rank = 1, .dims = &length, .items = items};

    const dx_shape *shape = dx_operand(r, index);
    if (shape->kind == DX_SHAPE_SEQUENCE)
        return shape;
    if (shape->kind == DX_SHAPE_ABSENT || shape->rank >= 0)
        dx_reject(r, "operand %d is not a sequence", index);
    shape = dx_keep_shape(r, dx_uniform_sequence(r, DX_NO_EXPR, shape));
    return r->stopped ? &unknown : shape;
}

/* Counted from the front. `beyond` is 1 if the place after the last item will do. */
static dx_expr place_of(dx_rule *r, const dx_shape *sequence, dx_expr position, dx_expr beyond)
{
    dx_env *env = r->env;
    dx_expr length = sequence->dims[0], end = dx_add(env, length, beyond);
    dx_reason reason = DX_BECAUSE("takes position $1 in a sequence of $2", position, length);
    dx_require(r, dx_le(env, DX_ONE, end), DX_BECAUSE("needs a sequence that is not empty"));
    dx_require(r, dx_lt(env, position, end), reason);
    dx_require(r, dx_le(env, dx_neg(env, length), position), reason);
    return dx_simplify(env, dx_select(env, dx_is_nonnegative(env, position), position,
                                      dx_add(env, position, length)));
}

/* The place as an index into a listed sequence, or -1. */
static int index_of(const dx_rule *r, const dx_shape *sequence, dx_expr place, int beyond)
{
    bool is_listed = sequence->dims[0] == DX_SMALL(sequence->element_count);
    int index = dx_is_small(place) && is_listed && !r->stopped ? dx_small_value(place) : -1;
    return index >= 0 && index < sequence->element_count + beyond ? index : -1;
}

void dx_infer_item(dx_rule *r, const dx_shape *sequence, dx_expr position)
{
    dx_env *env = r->env;
    dx_expr place = place_of(r, sequence, position, DX_ZERO);
    int index = index_of(r, sequence, place, 0);
    dx_copy_result(r, 0, sequence->items[index + 1]);
    const dx_cut *cut = sequence->cut;
    if (!cut)
        return;
    dx_dims dims = dx_dims_of(sequence->items[0]);
    int axis = dx_small_value(cut->axis);
    dx_expr left = dx_sub(env, cut->total, dx_mul(env, place, cut->chunk));
    if (!dims.at[axis])
        dims.at[axis] = left ? dx_min(env, cut->chunk, left)
                             : dx_fresh_size(r, 0, axis, cut->chunk ? cut->chunk : cut->total);
    dx_set_result(r, 0, dims);
}

/* The listed items, with `removed` of them at the index replaced by `item` if there is one. */
static dx_shape splice(dx_rule *r, const dx_shape *sequence, int index, int removed,
                       const dx_shape *item)
{
    const dx_shape *items[MAX_LISTED + 1];
    int count = 0;
    for (int i = 0; i <= sequence->element_count; i++) {
        if (i == index && item)
            items[count++] = item;
        if (i < sequence->element_count && (i < index || i >= index + removed))
            items[count++] = sequence->items[i + 1];
    }
    return count ? dx_listed_sequence(r, items, count)
                 : dx_uniform_sequence(r, DX_ZERO, sequence->items[0]);
}

void dx_infer_insert(dx_rule *r, const dx_shape *sequence, dx_expr position, const dx_shape *item)
{
    int index = index_of(r, sequence, place_of(r, sequence, position, DX_ONE), 1);
    dx_expr length = sequence->dims[0];
    if (index >= 0) {
        *dx_result(r, 0) = splice(r, sequence, index, 0, item);
        return;
    }
    const dx_shape *common =
        length == DX_ZERO ? item : dx_join(r, DX_NO_EXPR, sequence->items[0], item);
    *dx_result(r, 0) = dx_uniform_sequence(r, dx_add(r->env, length, DX_ONE), common);
}

void dx_infer_erase(dx_rule *r, const dx_shape *sequence, dx_expr position)
{
    int index = index_of(r, sequence, place_of(r, sequence, position, DX_ZERO), 0);
    *dx_result(r, 0) =
        index >= 0
            ? splice(r, sequence, index, 1, NULL)
            : dx_uniform_sequence(r, dx_sub(r->env, sequence->dims[0], DX_ONE), sequence->items[0]);
}

/* A part of x along the axis. */
static const dx_shape *piece(dx_rule *r, const dx_shape *x, int axis, dx_expr start, dx_expr size)
{
    dx_dims dims = dx_dims_of(x);
    dims.at[axis] = size;
    dx_shape part = *dx_new_tensor(r, x->dtype, dims);
    int count = dx_trackable_count(&part);
    if (!x->elements || count <= 0 || !dx_is_small(start) ||
        (uint32_t)dx_small_value(start) > DX_MAX_ELEMENTS)
        return dx_keep_shape(r, part);
    dx_expr *elements = dx_rule_alloc(r, (size_t)count * sizeof *elements);
    dx_view view = dx_dense_view(x);
    view.offset = view.strides[axis] * dx_small_value(start);
    part.element_count = elements ? (uint16_t)count : 0;
    dx_read_view(x, view, &part, elements);
    part.elements = elements;
    return dx_keep_shape(r, part);
}

static dx_shape listed_pieces(dx_rule *r, const dx_shape *x, int axis, const dx_expr *sizes,
                              int count)
{
    const dx_shape *items[MAX_LISTED];
    dx_expr start = DX_ZERO, whole = x->dims[axis];
    for (int i = 0; i < count; i++) {
        dx_require_size(r, sizes[i]);
        items[i] = piece(r, x, axis, start, sizes[i]);
        start = dx_add(r->env, start, sizes[i]);
    }
    dx_require(r, dx_eq(r->env, start, whole),
               DX_BECAUSE("splits $1 into parts that total $2", whole, start));
    return dx_listed_sequence(r, items, count);
}

static void set_cut(dx_rule *r, dx_shape sequence, dx_cut cut)
{
    dx_cut *kept = dx_rule_alloc(r, sizeof *kept);
    if (kept)
        *kept = cut;
    sequence.cut = kept;
    *dx_result(r, 0) = sequence;
}

void dx_infer_chunks(dx_rule *r, const dx_shape *x, int axis, dx_expr chunk)
{
    dx_env *env = r->env;
    dx_require(r, dx_le(env, DX_ONE, chunk), DX_BECAUSE("splits into parts of $1", .a = chunk));
    dx_expr total = x->dims[axis], length = dx_ceil_div(env, total, chunk);
    bool is_even = length && dx_eq(env, dx_mul(env, length, chunk), total) == DX_TRUE;
    int count =
        dx_is_small(length) && dx_small_value(length) <= MAX_LISTED ? dx_small_value(length) : 0;
    if (count <= 0 || (is_even && !x->elements)) {
        const dx_shape *item = piece(r, x, axis, DX_NO_EXPR, is_even ? chunk : DX_NO_EXPR);
        set_cut(r, dx_uniform_sequence(r, length, item), (dx_cut){DX_SMALL(axis), total, chunk});
        return;
    }
    dx_expr sizes[MAX_LISTED];
    for (int i = 0; i < count; i++)
        sizes[i] = i + 1 < count ? chunk : dx_sub(env, total, dx_mul(env, DX_SMALL(i), chunk));
    *dx_result(r, 0) = listed_pieces(r, x, axis, sizes, count);
}

void dx_infer_pieces(dx_rule *r, const dx_shape *x, int axis, const dx_shape *sizes)
{
    if (sizes->elements && dx_dtype_is_integer(sizes->dtype)) {
        *dx_result(r, 0) = listed_pieces(r, x, axis, sizes->elements, sizes->element_count);
        return;
    }
    dx_leave_unchecked(r, "splits into parts whose sizes are not known");
    set_cut(r, dx_uniform_sequence(r, sizes->dims[0], piece(r, x, axis, DX_NO_EXPR, DX_NO_EXPR)),
            (dx_cut){DX_SMALL(axis), x->dims[axis], DX_NO_EXPR});
}

void dx_infer_unstack(dx_rule *r, const dx_shape *x, int axis)
{
    dx_dims dims = dx_reduce_dims(dx_dims_of(x), 1U << axis, false);
    const dx_shape *common = dx_new_tensor(r, x->dtype, dims), *items[MAX_LISTED];
    int count = x->elements && x->element_count ? dx_small_value(x->dims[axis]) : 0;
    for (int i = 0; i < count; i++) {
        dx_shape item = *piece(r, x, axis, DX_SMALL(i), DX_ONE);
        item.dims = common->dims;
        item.rank = common->rank;
        items[i] = dx_keep_shape(r, item);
    }
    *dx_result(r, 0) =
        count ? dx_listed_sequence(r, items, count) : dx_uniform_sequence(r, x->dims[axis], common);
}

/* What the items have in common, given that they differ on no axis but `free_axis`. */
static dx_dims agreed_dims(dx_rule *r, const dx_shape *sequence, int free_axis)
{
    dx_env *env = r->env;
    dx_dims dims = dx_dims_of(sequence->items[0]);
    const dx_cut *cut = sequence->cut;
    if (cut && cut->axis != DX_SMALL(free_axis) && !dims.at[dx_small_value(cut->axis)]) {
        dx_expr size = dx_min(env, cut->chunk, cut->total);
        dx_require(r, dx_eq(env, dx_mul(env, size, sequence->dims[0]), cut->total),
                   DX_BECAUSE("needs $1 to fall into equal parts of $2", cut->total, cut->chunk));
        dims.at[dx_small_value(cut->axis)] = size;
    }
    for (int i = 0; i < dims.rank && !sequence->element_count; i++)
        if (i != free_axis && !dims.at[i])
            dx_leave_unchecked(r, "joins items whose sizes may differ");
    return dims;
}

/* False if their rank is unknown. */
static bool start_joining_items(dx_rule *r, const dx_shape *sequence)
{
    dx_set_dtype(r, 0, sequence->dtype);
    dx_require(r, dx_le(r->env, DX_ONE, sequence->dims[0]),
               DX_BECAUSE("needs a sequence that is not empty"));
    if (sequence->items[0]->rank < 0)
        dx_give_up(r);
    return !r->stopped;
}

void dx_infer_stack_items(dx_rule *r, const dx_shape *sequence, int64_t axis_number)
{
    if (!start_joining_items(r, sequence))
        return;
    dx_dims item = agreed_dims(r, sequence, -1), dims = {0};
    if (sequence->element_count)
        item = dx_shared_dims(r, sequence->items + 1, sequence->element_count, item.rank, -1);
    int axis = dx_axis(r, axis_number, item.rank + 1);
    dx_push_range(&dims, item, 0, axis);
    dx_push(&dims, sequence->dims[0]);
    dx_push_range(&dims, item, axis, item.rank);
    dx_set_result(r, 0, dims);
    dx_move_along(r, axis);
    if (r->motion)
        r->motion->is_stacked = true;

    int listed = axis == 0 ? sequence->element_count : 0;
    dx_expr *elements = listed ? dx_new_elements(r, 0) : NULL;
    int width = elements ? dx_result(r, 0)->element_count / listed : 0;
    for (int i = 0; width && i < listed; i++) {
        const dx_shape *part = sequence->items[i + 1];
        if (part->element_count == width && part->dtype == sequence->dtype)
            memcpy(elements + (size_t)i * (size_t)width, part->elements,
                   (size_t)width * sizeof *elements);
    }
}

void dx_infer_concat_items(dx_rule *r, const dx_shape *sequence, int64_t axis_number)
{
    const dx_cut *cut = sequence->cut;
    if (sequence->element_count) {
        dx_infer_concat(r, sequence->items + 1, sequence->element_count, axis_number);
        return;
    }
    if (!start_joining_items(r, sequence))
        return;
    int axis = dx_axis(r, axis_number, sequence->items[0]->rank);
    dx_dims dims = agreed_dims(r, sequence, axis);
    dims.at[axis] = cut && cut->axis == DX_SMALL(axis)
                        ? cut->total
                        : dx_mul(r->env, sequence->dims[0], dims.at[axis]);
    dx_set_result(r, 0, dims);
}
