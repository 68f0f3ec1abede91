/* Broadcasting, and the ops that work element by element. */
#include "infer/shapes.h"

static dx_expr broadcast_dim(dx_rule *r, dx_expr a, dx_expr b)
{
    dx_env *env = r->env;
    if (a == b || a == DX_ONE || b == DX_ONE)
        return a == DX_ONE ? b : a;
    if (!a || !b)
        return dx_ne(env, a ? a : b, DX_ONE) == DX_TRUE ? (a ? a : b) : DX_NO_EXPR;
    dx_require(r, dx_broadcastable(env, a, b), DX_BECAUSE("broadcasts $1 with $2", a, b));
    return dx_broadcast(env, dx_simplify(env, a), dx_simplify(env, b));
}

dx_dims dx_broadcast_dims(dx_rule *r, dx_dims a, dx_dims b)
{
    dx_dims result = a.rank >= b.rank ? a : b;
    for (int i = 1; i <= a.rank && i <= b.rank; i++)
        result.at[result.rank - i] = broadcast_dim(r, a.at[a.rank - i], b.at[b.rank - i]);
    return result;
}

void dx_require_broadcasts_to(dx_rule *r, dx_dims from, dx_dims to)
{
    dx_env *env = r->env;
    if (from.rank > to.rank)
        dx_reject(r, "it broadcasts rank %d to rank %d", from.rank, to.rank);
    for (int i = 1; i <= from.rank && i <= to.rank; i++) {
        dx_expr a = from.at[from.rank - i], b = to.at[to.rank - i];
        if (a != b && a != DX_ONE)
            dx_require(r, dx_or(env, dx_eq(env, a, b), dx_eq(env, a, DX_ONE)),
                       DX_BECAUSE("broadcasts $1 to $2", a, b));
    }
}

/* Returns whether all operands have tracked elements. */
static bool broadcast_operands(dx_rule *r)
{
    const dx_shape *first = dx_tensor_operand(r, 0);
    dx_dims dims = dx_operand_dims(r, 0);
    bool tracked = first->elements != NULL;
    for (int i = 1; i < dx_operand_count(r); i++) {
        dims = dx_broadcast_dims(r, dims, dx_operand_dims(r, i));
        tracked &= dx_operand(r, i)->elements != NULL;
    }
    if (dims.rank && dims.rank == first->rank &&
        memcmp(dims.at, first->dims, (size_t)dims.rank * sizeof *dims.at) == 0)
        dx_copy_dims(r, 0, first);
    else
        dx_set_result(r, 0, dims);
    return tracked;
}

static void read_broadcast(dx_rule *r, const dx_shape *source, dx_expr *out)
{
    const dx_shape *result = dx_result(r, 0);
    dx_read_view(source, source->elements ? dx_broadcast_view(source, result->rank) : (dx_view){0},
                 result, out);
}

/* Whether any element of one meets every element of the other. */
static bool vary_independently(const dx_shape *a, const dx_shape *b)
{
    for (int i = 1; i <= a->rank && i <= b->rank; i++)
        if (a->dims[a->rank - i] != DX_ONE && b->dims[b->rank - i] != DX_ONE)
            return false;
    return true;
}

static bool is_uniform(dx_extrema extrema)
{
    return extrema.least && extrema.least == extrema.greatest;
}

static bool may_wrap(dx_env *env, dx_extrema extrema)
{
    return dx_interval_of(env, extrema.least).hi < INT32_MIN ||
           dx_interval_of(env, extrema.greatest).lo > INT32_MAX;
}

/* Whether multiplying by a factor leaves the least and the greatest of the other where they are. */
static bool keeps_order(dx_env *env, dx_extrema factor, dx_extrema other)
{
    return is_uniform(other) || dx_at_least(env, factor.least, 0);
}

/* Where an op is monotonic and its operands are independent, extremes come from extremes. */
static dx_extrema combine_extrema(dx_rule *r, dx_operator op, const dx_shape *a, const dx_shape *b)
{
    const dx_extrema none = {0};
    if (!(a->elements || a->extrema) || !(b->elements || b->extrema))
        return none;
    dx_extrema x = dx_extrema_of(r, a), y = dx_extrema_of(r, b);
    if (!is_uniform(x) && !is_uniform(y) && !vary_independently(a, b))
        return none;
    dx_env *env = r->env;
    if (op == DX_SUB)
        y = (dx_extrema){y.greatest, y.least};
    else if (op == DX_DIV && is_uniform(y) && dx_at_least(env, y.least, 1))
        return (dx_extrema){dx_trunc_div(env, x.least, y.least),
                            dx_trunc_div(env, x.greatest, y.least)};
    else if (op == DX_MUL ? !keeps_order(env, x, y) || !keeps_order(env, y, x)
                          : op != DX_ADD && op != DX_MIN && op != DX_MAX)
        return none;
    if (may_wrap(env, x) || may_wrap(env, y))
        return none;
    dx_extrema z = {dx_apply(r, op, a->dtype, x.least, y.least),
                    dx_apply(r, op, a->dtype, x.greatest, y.greatest)};
    return a->dtype == DX_INT64 || (z.least && z.greatest) ? z : none; /* One may have wrapped. */
}

void dx_infer_elementwise(dx_rule *r, dx_operator op)
{
    const dx_shape *first = dx_tensor_operand(r, 0);
    dx_dtype dtype = first->dtype;
    for (int i = 1; !dtype && op != DX_POW && i < dx_operand_count(r); i++)
        dtype = dx_operand(r, i)->dtype;
    dx_set_dtype(r, 0, dx_is_comparison(op) ? DX_BOOL : dtype);
    bool tracked = broadcast_operands(r);
    dx_expr *elements = tracked && op != DX_OPAQUE ? dx_new_elements(r, 0) : NULL;
    if (!elements) {
        if ((dtype == DX_INT64 || dtype == DX_INT32) && first->dtype == dtype &&
            dx_operand_count(r) == 2 && !r->stopped) {
            dx_extrema extrema = combine_extrema(r, op, first, dx_operand(r, 1));
            dx_set_extrema(r, 0, &extrema, 1);
            dx_combine_progressions(r, op, first, dx_operand(r, 1));
        }
        return;
    }

    dx_expr others[DX_MAX_ELEMENTS];
    int count = dx_result(r, 0)->element_count;
    read_broadcast(r, first, elements);
    if (dx_is_comparison(op) && dx_operand_count(r) != 2)
        dx_reject(r, "it needs two operands");
    for (int i = 1; i < dx_operand_count(r) && !r->stopped; i++) {
        const dx_shape *operand = dx_operand(r, i);
        read_broadcast(r, operand, others);
        for (int j = 0; j < count; j++) {
            bool converts = operand->dtype == dtype || !dx_dtype_is_float(operand->dtype) ||
                            dx_dtype_is_float(dtype);
            elements[j] =
                dx_apply(r, op, dtype, elements[j],
                         converts ? dx_convert(r, others[j], operand->dtype, dtype) : DX_NO_EXPR);
        }
    }
}

void dx_infer_unary(dx_rule *r, dx_operator op)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    dx_copy_dims(r, 0, x);
    dx_expr *elements = x->elements && op != DX_OPAQUE ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < x->element_count; i++)
        elements[i] = dx_apply(r, op, x->dtype, x->elements[i], DX_NO_EXPR);
    if (op == DX_NOT && !elements && dx_uniform_bit(r, x))
        dx_set_uniform_bit(r, 0, dx_sub(r->env, DX_ONE, dx_uniform_bit(r, x)));
}

void dx_infer_where(dx_rule *r)
{
    const dx_shape *condition = dx_tensor_operand(r, 0), *x = dx_tensor_operand(r, 1),
                   *y = dx_tensor_operand(r, 2);
    dx_dtype dtype = x->dtype ? x->dtype : y->dtype;
    dx_set_dtype(r, 0, dtype);
    broadcast_operands(r);
    bool is_typed = condition->dtype == DX_BOOL && x->dtype == y->dtype;
    dx_expr *elements = condition->elements && is_typed ? dx_new_elements(r, 0) : NULL;
    if (!elements)
        return;
    dx_expr then[DX_MAX_ELEMENTS], otherwise[DX_MAX_ELEMENTS];
    read_broadcast(r, condition, elements);
    read_broadcast(r, x, then);
    read_broadcast(r, y, otherwise);
    for (int i = 0; i < dx_result(r, 0)->element_count; i++)
        elements[i] = dx_choose(r, dtype, elements[i], then[i], otherwise[i]);
}

static void cast_extrema(dx_rule *r, const dx_shape *x, dx_dtype to)
{
    if (to == DX_INT32) {
        dx_extrema whole = dx_extrema_of(r, x);
        if (dx_convert(r, whole.least, x->dtype, to) != whole.least ||
            dx_convert(r, whole.greatest, x->dtype, to) != whole.greatest || !whole.least ||
            !whole.greatest)
            return;
    } else if (to != DX_INT64 && !dx_dtype_is_float(to)) {
        return;
    }
    dx_set_extrema(r, 0, x->extrema, x->extrema_count);
    dx_set_progression(r, dx_progression_of(x));
}

void dx_infer_cast(dx_rule *r, dx_dtype to)
{
    const dx_shape *x = dx_tensor_operand(r, 0);
    if (x->dtype == to) {
        dx_copy_result(r, 0, x);
        return;
    }
    dx_set_dtype(r, 0, to);
    dx_copy_dims(r, 0, x);
    dx_expr *elements = x->elements ? dx_new_elements(r, 0) : NULL;
    for (int i = 0; elements && i < x->element_count; i++) {
        elements[i] = dx_convert(r, x->elements[i], x->dtype, to);
        if (!elements[i] && dx_dtype_is_float(x->dtype) &&
            dx_real_is_estimable(r, x->elements[i], to)) {
            elements[i] = dx_fresh_element(r, 0, i);
            dx_real_bound(r, x->elements[i], elements[i]);
        }
    }
    if (!elements && x->extrema && dx_dtype_is_integer(x->dtype))
        cast_extrema(r, x, to);
    if (!elements && x->extrema)
        dx_set_uniform_bit(r, 0, dx_uniform_bit(r, x));
}

static void set_broadcast(dx_rule *r, const dx_shape *x, dx_dims dims)
{
    dx_set_result(r, 0, dims);
    dx_expr *elements = x->elements ? dx_new_elements(r, 0) : NULL;
    if (elements)
        read_broadcast(r, x, elements);
    dx_keep_extrema(r, 0, x);
}

void dx_infer_expand(dx_rule *r, const dx_shape *x, dx_dims target)
{
    dx_require_sizes(r, target);
    if (x->rank < 0)
        dx_give_up(r);
    set_broadcast(r, x, dx_broadcast_dims(r, dx_dims_of(x), target));
}

void dx_infer_broadcast_to(dx_rule *r, const dx_shape *x, dx_dims target)
{
    dx_require_sizes(r, target);
    dx_require_broadcasts_to(r, dx_dims_of(x), target);
    set_broadcast(r, x, target);
}

static int tiled_index(const void *user, int axis, int index, int size)
{
    (void)user;
    (void)axis;
    return index % size;
}

void dx_infer_tile(dx_rule *r, const dx_shape *x, dx_dims repeats)
{
    if (x->rank >= 0 && x->rank != repeats.rank)
        dx_reject(r, "it has %d repeats for rank %d", repeats.rank, x->rank);
    dx_dims dims = dx_dims_of(x);
    dims.rank = repeats.rank;
    for (int i = 0; i < dims.rank; i++) {
        dims.at[i] = dx_mul(r->env, dims.at[i], repeats.at[i]);
        dx_require_size(r, dims.at[i]);
    }
    dx_set_result(r, 0, dims);
    if (r->motion && !r->stopped)
        memcpy(r->motion->step, repeats.at, sizeof r->motion->step);
    dx_map_elements(r, x, tiled_index, NULL, DX_NO_EXPR);
    dx_keep_extrema(r, 0, x);
}
