/* Where the batch lies in a value, and the ops that move it. */
#include "passes/dynamic/dynamic.h"

/* A value and its dims, batch included. */
typedef struct laid_out {
    dx_value *value;
    dx_dims dims;
} laid_out;

void dx_set_place(dx_dynamic *d, dx_value *value, dx_place place)
{
    dx_tracked *tracked = dx_track(d, value);
    tracked->place = place;
    tracked->has_changed = true;
}

dx_dims dx_batched_dims(dx_dynamic *d, dx_dims row, dx_place place)
{
    if (place.outer && !row.rank)
        return DX_DIMS(d->batch);
    if (place.outer)
        row.at[place.axis] = dx_mul(d->env, row.at[place.axis], d->batch);
    return row;
}

dx_expr dx_flat_place(dx_dynamic *d, dx_dims row, dx_place place)
{
    return dx_mul(d->env, dx_size_product(d, row, 0, place.axis), place.outer);
}

/* An axis of its own is best. Failing that, ops tend to work along the last axis. */
dx_place dx_place_at(dx_dynamic *d, dx_dims row, dx_expr flat, uint32_t awkward_axes)
{
    dx_place best = {.outer = row.rank ? DX_NO_EXPR : DX_ONE};
    int best_merit = -1;
    for (int axis = 0; axis < row.rank && flat; axis++) {
        int merit = 8 * !(awkward_axes >> axis & 1) + 4 * (row.at[axis] == DX_ONE) +
                    2 * (axis < row.rank - 1) + (flat == DX_ONE);
        if (merit > best_merit && dx_exact_quotient(d, row.at[axis], flat)) {
            best = (dx_place){axis, flat};
            best_merit = merit;
        }
        flat = dx_exact_quotient(d, flat, row.at[axis]);
    }
    return best;
}

static laid_out reshaped(dx_dynamic *d, laid_out x, dx_dims to)
{
    if (to.rank > DX_MAX_RANK)
        dx_refuse(d, "needs more than $i axes with the batch", DX_MAX_RANK);
    if (dx_is_going(d) && !dx_are_same_dims(x.dims, to))
        x.value = d->rules->reshape(d, x.value, x.dims, to);
    return (laid_out){x.value, to};
}

static laid_out swapped(dx_dynamic *d, laid_out x, int a, int b)
{
    int64_t sources[DX_MAX_RANK];
    dx_dims to = x.dims;
    for (int i = 0; i < to.rank; i++) {
        sources[i] = i == a ? b : i == b ? a : i;
        to.at[i] = x.dims.at[sources[i]];
    }
    return (laid_out){d->edit.build->for_static->transpose(&d->edit, x.value, sources, to.rank),
                      to};
}

/* The dims after a flat place that is at the start of an axis or within one. */
static dx_expr size_after(dx_dynamic *d, dx_dims row, dx_place place)
{
    if (!row.rank)
        return DX_ONE;
    row.at[place.axis] = dx_exact_quotient(d, row.at[place.axis], place.outer);
    return dx_size_product(d, row, place.axis, row.rank);
}

/* Afterwards the elements are in the right order, and the dims may be any. */
static laid_out moved(dx_dynamic *d, laid_out x, dx_dims row, dx_place from, dx_place to)
{
    dx_expr start = dx_flat_place(d, row, from), end = dx_flat_place(d, row, to);
    if (start == end)
        return x;
    if (row.at[from.axis] == DX_ONE && row.at[to.axis] == DX_ONE && x.dims.rank == row.rank)
        return swapped(d, x, from.axis, to.axis);
    dx_expr outward = dx_exact_quotient(d, start, end), inward = dx_exact_quotient(d, end, start);
    if (!outward && !inward && (start == DX_ONE || end == DX_ONE || !dx_is_going(d))) {
        dx_refuse(d, "needs the batch moved within $d, which has too many terms", row);
        return x;
    }
    if (!outward && !inward) {
        dx_place front = {0, DX_ONE};
        return moved(d, moved(d, x, row, from, front), row, front, to);
    }
    dx_dims view = outward ? DX_DIMS(end, outward, d->batch, size_after(d, row, from))
                           : DX_DIMS(start, d->batch, inward, size_after(d, row, to));
    return swapped(d, reshaped(d, x, view), 1, 2);
}

/* The dims with the place's axis taken apart. */
static dx_dims apart(dx_dims row, int axis, dx_expr outer, dx_expr batch, dx_expr inner)
{
    dx_dims dims = {0};
    dx_push_range(&dims, row, 0, axis);
    dx_push_range(&dims, DX_DIMS(outer, batch, inner), 0, 3);
    dx_push_range(&dims, row, axis + 1, row.rank);
    return dims;
}

static laid_out expanded(dx_dynamic *d, laid_out x, dx_dims to)
{
    if (dx_is_going(d) && !dx_are_same_dims(x.dims, to))
        x.value = d->rules->expand(d, x.value, x.dims, to);
    return (laid_out){x.value, to};
}

static dx_value *bring_to(dx_dynamic *d, dx_value *value, dx_dims row, dx_place to)
{
    dx_place from = dx_track(d, value)->place;
    dx_dims own = dx_source_dims(d, value), wanted = dx_batched_dims(d, row, to);
    laid_out x = {value, dx_batched_dims(d, own, from)};
    dx_dims view = dx_filled(row.rank - own.rank, DX_ONE);
    dx_push_range(&view, own, 0, own.rank);
    bool is_narrow = !row.rank || view.at[to.axis] == DX_ONE;
    if (!from.outer && is_narrow)
        return expanded(d, x, wanted).value;

    from.axis += own.rank ? row.rank - own.rank : 0;
    if (from.outer && row.rank)
        x = moved(d, x, view, from, is_narrow ? (dx_place){to.axis, DX_ONE} : to);
    if (!from.outer || (row.rank && view.at[to.axis] != row.at[to.axis])) {
        dx_expr inner = dx_exact_quotient(d, row.at[to.axis], to.outer);
        x = reshaped(d, x,
                     from.outer ? apart(row, to.axis, DX_ONE, d->batch, DX_ONE)
                                : apart(row, to.axis, to.outer, DX_ONE, inner));
        x = expanded(d, x, apart(row, to.axis, to.outer, d->batch, inner));
    }
    return reshaped(d, x, wanted).value;
}

dx_value *dx_bring_to(dx_dynamic *d, dx_value *value, dx_dims row, dx_place place)
{
    uint32_t key[3 + DX_MAX_LIST] = {value->id, (uint32_t)place.axis, place.outer};
    memcpy(key + 3, row.at, (size_t)row.rank * sizeof *row.at);
    void **made = dx_memo(d, DX_MEMO_PLACED, key, 3 + row.rank);
    if (!*made)
        *made = bring_to(d, value, row, place);
    return *made;
}

dx_value *dx_lift(dx_dynamic *d, dx_value *value)
{
    dx_dims own = dx_source_dims(d, value), row = DX_DIMS(DX_ONE);
    dx_push_range(&row, own, 0, own.rank);
    return dx_bring_to(d, value, row, (dx_place){0, DX_ONE});
}

void dx_lower(dx_dynamic *d, dx_value *old, dx_value *result, int axis)
{
    dx_tracked *tracked = dx_track(d, old);
    dx_dims row = dx_dims_of(tracked->source), lifted = {0};
    dx_push_range(&lifted, row, 0, axis);
    dx_push(&lifted, d->batch);
    dx_push_range(&lifted, row, axis, row.rank);
    tracked->place = dx_place_at(d, row, dx_size_product(d, row, 0, axis), tracked->awkward_axes);
    if (!tracked->place.outer)
        dx_refuse(d, "gives $v, which has no room for the batch", old);
    tracked->has_changed = true;
    dx_dims dims = dx_batched_dims(d, row, tracked->place);
    dx_value *heir = reshaped(d, (laid_out){result, lifted}, dims).value;
    dx_hand_over(d, old, heir);
    dx_offer_sizes(d, heir, dims);
}

void dx_reshape_to(dx_dynamic *d, dx_dims from, dx_dims to)
{
    dx_op *op = d->edit.op;
    const dx_axis_record *record = d->axes[op->id].record;
    if (record->resize)
        record->resize(d, from, to);
    else
        dx_hand_over(d, op->results, d->rules->reshape(d, op->operands[0], from, to));
}
