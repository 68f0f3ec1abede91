/* Tensors that count: a Range, and what shifts, slices and casts make of it. Any element of one is
 * known, however long it is. Decoders read their cache's length from the last position this way. */
#include "analysis/analysis.h"
#include "infer/shapes.h"

enum {
    MAX_STEP = 1 << 20 /* Keeps the product of two steps in an int64, and one in an int32. */
};

dx_progression dx_progression_of(const dx_shape *shape)
{
    if (!dx_is_ranked(shape) || !shape->extrema || !shape->step)
        return (dx_progression){0};
    return (dx_progression){shape->step > 0 ? shape->extrema->least : shape->extrema->greatest,
                            shape->step};
}

static dx_expr term_at(dx_env *env, dx_progression progression, dx_expr index)
{
    return dx_add(env, progression.first, dx_mul(env, index, dx_int(env, progression.step)));
}

static void set_terms(dx_rule *r, dx_progression progression, dx_expr last)
{
    dx_shape *result = dx_result(r, 0);
    dx_extrema extrema = progression.step > 0 ? (dx_extrema){progression.first, last}
                                              : (dx_extrema){last, progression.first};
    result->extrema = dx_arena_copy(dx_arena_of(r->analysis), &extrema, sizeof extrema);
    result->extrema_count = result->extrema != NULL;
    result->step = (int32_t)progression.step;
}

void dx_set_progression(dx_rule *r, dx_progression progression)
{
    const dx_shape *result = dx_result(r, 0);
    if (!progression.first || !dx_is_ranked(result) || result->elements ||
        progression.step > MAX_STEP || progression.step < -MAX_STEP)
        return;
    dx_expr *elements = dx_new_elements(r, 0);
    for (int i = 0; elements && i < result->element_count; i++)
        elements[i] =
            dx_convert(r, term_at(r->env, progression, DX_SMALL(i)), DX_INT64, result->dtype);
    if (elements)
        return;
    dx_expr count = dx_product(r, dx_dims_of(result), 0, result->rank);
    set_terms(r, progression, term_at(r->env, progression, dx_sub(r->env, count, DX_ONE)));
}

/* Whether all elements lie along this axis. */
static bool is_only_axis(const dx_shape *x, int axis)
{
    for (int i = 0; i < x->rank; i++)
        if (i != axis && x->dims[i] != DX_ONE)
            return false;
    return true;
}

void dx_slice_progression(dx_rule *r, const dx_shape *x, int axis, dx_expr first, dx_expr step)
{
    dx_progression whole = dx_progression_of(x);
    if (whole.first && is_only_axis(x, axis) && dx_is_small(step))
        dx_set_progression(
            r, (dx_progression){term_at(r->env, whole, first), whole.step * dx_small_value(step)});
}

void dx_gather_progression(dx_rule *r, const dx_shape *x, const dx_shape *indices, int axis)
{
    dx_env *env = r->env;
    dx_progression whole = dx_progression_of(x);
    dx_expr *elements = whole.first && is_only_axis(x, axis) ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < dx_result(r, 0)->element_count; i++) {
        dx_expr index = indices->elements[i];
        index =
            dx_select(env, dx_is_nonnegative(env, index), index, dx_add(env, index, x->dims[axis]));
        elements[i] = dx_convert(r, term_at(env, whole, index), DX_INT64, x->dtype);
    }
}

void dx_prefix_progression(dx_rule *r, const dx_shape *head, const dx_shape *tail)
{
    dx_progression rest = dx_progression_of(tail);
    if (!rest.first || head->element_count != 1 || head->dtype != tail->dtype)
        return;
    dx_expr first = term_at(r->env, rest, DX_MINUS_ONE), actual = head->elements[0];
    if (dx_is_small(first) && dx_apply(r, DX_EQUAL, head->dtype, actual,
                                       dx_convert(r, first, DX_INT64, head->dtype)) == DX_TRUE)
        dx_set_progression(r, (dx_progression){first, rest.step});
}

/* As a progression over the result's elements. One number is one with a step of 0. */
static dx_progression spread(const dx_shape *x, const dx_shape *result)
{
    if (x->element_count == 1)
        return (dx_progression){x->elements[0], 0};
    for (int i = 1; i <= result->rank; i++)
        if (result->dims[result->rank - i] != (i <= x->rank ? x->dims[x->rank - i] : DX_ONE))
            return (dx_progression){0};
    return dx_progression_of(x);
}

/* Of 32 bits, neither end may wrap. */
static bool ends_fit(dx_rule *r, dx_progression progression)
{
    const dx_shape *result = dx_result(r, 0);
    if (result->dtype == DX_INT64)
        return true;
    dx_expr count = dx_product(r, dx_dims_of(result), 0, result->rank);
    dx_expr last = term_at(r->env, progression, dx_sub(r->env, count, DX_ONE));
    return last && dx_convert(r, last, DX_INT64, result->dtype) == last;
}

void dx_combine_progressions(dx_rule *r, dx_operator op, const dx_shape *a, const dx_shape *b)
{
    if ((!a->step && !b->step) || a->dtype != b->dtype)
        return;
    dx_progression x = spread(a, dx_result(r, 0)), y = spread(b, dx_result(r, 0)), z = {0};
    if (!x.first || !y.first)
        return;
    if (op == DX_ADD || op == DX_SUB)
        z.step = op == DX_ADD ? x.step + y.step : x.step - y.step;
    else if (op == DX_MUL && !y.step && dx_is_small(y.first))
        z.step = x.step * dx_small_value(y.first);
    else if (op == DX_MUL && !x.step && dx_is_small(x.first))
        z.step = y.step * dx_small_value(x.first);
    z.first = z.step ? dx_apply(r, op, a->dtype, x.first, y.first) : DX_NO_EXPR;
    dx_interval first = dx_interval_of(r->env, z.first ? z.first : DX_ZERO);
    if (z.first && first.lo <= INT32_MAX && first.hi >= INT32_MIN && ends_fit(r, z))
        dx_set_progression(r, z);
}

void dx_accumulate_progression(dx_rule *r, const dx_shape *x, int axis, bool is_exclusive,
                               bool is_reversed)
{
    dx_env *env = r->env;
    dx_extrema term = dx_extrema_of(r, x);
    if (!dx_is_small(term.least) || term.least != term.greatest || !dx_at_least(env, term.least, 1))
        return;
    dx_expr count = dx_sub(env, x->dims[axis], DX_SMALL(is_exclusive));
    dx_extrema sums = {is_exclusive ? DX_ZERO : term.least,
                       dx_apply(r, DX_MUL, x->dtype, count, term.least)};
    if (!sums.greatest)
        return;
    dx_set_extrema(r, 0, &sums, 1);
    int64_t step = dx_small_value(term.least);
    if (is_only_axis(x, axis))
        dx_set_progression(r, is_reversed ? (dx_progression){sums.greatest, -step}
                                          : (dx_progression){sums.least, step});
}
