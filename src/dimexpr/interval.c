#include "dimexpr/env.h"

static bool is_infinite(int64_t bound)
{
    return bound == DX_INFINITY || bound == -DX_INFINITY;
}

dx_interval dx_interval_between(int64_t lo, int64_t hi)
{
    return (dx_interval){lo < -DX_LARGEST_BOUND ? -DX_INFINITY : dx_lesser(lo, DX_LARGEST_BOUND),
                         hi > DX_LARGEST_BOUND ? DX_INFINITY : dx_greater(hi, -DX_LARGEST_BOUND)};
}

static dx_interval add(dx_interval a, dx_interval b)
{
    return dx_interval_between(is_infinite(a.lo) || is_infinite(b.lo) ? -DX_INFINITY : a.lo + b.lo,
                               is_infinite(a.hi) || is_infinite(b.hi) ? DX_INFINITY : a.hi + b.hi);
}

static int64_t bound_product(int64_t a, int64_t b)
{
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) == (b < 0) ? DX_INFINITY : -DX_INFINITY;
    return product;
}

static int64_t bound_quotient(int64_t a, int64_t b)
{
    if (is_infinite(a))
        return (a < 0) == (b < 0) ? DX_INFINITY : -DX_INFINITY;
    return dx_floor_quotient(a, b);
}

/* The hull of an operation that is monotonic in each operand. */
static inline dx_interval corners(int64_t (*op)(int64_t, int64_t), dx_interval a, dx_interval b)
{
    int64_t p = op(a.lo, b.lo), q = op(a.lo, b.hi), r = op(a.hi, b.lo), s = op(a.hi, b.hi);
    return dx_interval_between(dx_lesser(dx_lesser(p, q), dx_lesser(r, s)),
                               dx_greater(dx_greater(p, q), dx_greater(r, s)));
}

static dx_interval multiply(dx_interval a, dx_interval b)
{
    return corners(bound_product, a, b);
}

static dx_interval hull(dx_interval a, dx_interval b)
{
    return (dx_interval){dx_lesser(a.lo, b.lo), dx_greater(a.hi, b.hi)};
}

dx_interval dx_interval_div(dx_interval a, dx_interval b)
{
    dx_interval above = {dx_greater(b.lo, 1), b.hi}, below = {b.lo, dx_lesser(b.hi, -1)};
    if (b.lo >= 0)
        return b.hi > 0 ? corners(bound_quotient, a, above) : DX_UNBOUNDED;
    if (b.hi <= 0)
        return corners(bound_quotient, a, below);
    return hull(corners(bound_quotient, a, above), corners(bound_quotient, a, below));
}

static dx_interval of_integer(const dx_env *env, dx_expr e)
{
    int64_t value;
    if (!dx_int_value(env, e, &value))
        value = dx_int_sign(env, e) * DX_INFINITY;
    return dx_interval_between(value, value);
}

static dx_interval of_sum(dx_env *env, dx_expr sum)
{
    dx_interval total = dx_interval_of(env, dx_constant_term(env, sum));
    int count = dx_term_count(env, sum), watched = 0;
    for (int i = 0; i < count; i++) {
        dx_term term = dx_term_at(env, sum, i);
        dx_interval part = dx_interval_of(env, term.monomial);
        if (term.coefficient != DX_ONE)
            part = multiply(part, dx_interval_of(env, term.coefficient));
        total = add(total, part);
        watched += dx_known(env, dx_factor_at(env, term.monomial, 0))->watch != 0;
    }
    if (count < 2 || watched < count)
        return total;

    dx_affine affine = dx_affine_of(env, sum);
    dx_interval stated = dx_known(env, affine.primitive)->bounds;
    stated = multiply(stated, dx_interval_of(env, affine.scale));
    return dx_intersect(total, add(stated, dx_interval_of(env, affine.offset)));
}

static dx_interval of_product(dx_env *env, const dx_node *node)
{
    dx_interval product = {1, 1};
    for (int i = 0; i < node->count; i++) {
        dx_interval factor = dx_interval_of(env, node->operands[i]);
        if (i + 1 < node->count && node->operands[i + 1] == node->operands[i]) {
            factor = multiply(factor, factor);
            factor.lo = dx_greater(factor.lo, 0);
            i++;
        }
        product = multiply(product, factor);
    }
    return product;
}

static dx_interval of_choice(dx_env *env, const dx_node *node)
{
    int first = node->kind == DX_EXPR_SELECT;
    dx_interval outer = dx_interval_of(env, node->operands[first]), inner = outer;
    for (int i = first + 1; i < node->count; i++) {
        dx_interval operand = dx_interval_of(env, node->operands[i]);
        outer = hull(outer, operand);
        inner = dx_intersect(inner, operand);
    }
    if (node->kind == DX_EXPR_MIN)
        return (dx_interval){outer.lo, inner.hi};
    if (node->kind == DX_EXPR_MAX || (node->kind == DX_EXPR_BROADCAST && outer.lo >= 1))
        return (dx_interval){inner.lo, outer.hi};
    if (node->kind == DX_EXPR_BROADCAST)
        return (dx_interval){0, dx_greater(outer.hi, 0)};
    return outer;
}

static dx_interval compute(dx_env *env, dx_expr e, const dx_node *node)
{
    switch (node->kind) {
    case DX_EXPR_SYMBOL:
        return dx_interval_between(node->symbol->min, node->symbol->max);
    case DX_EXPR_SUM:
        return of_sum(env, e);
    case DX_EXPR_PRODUCT:
        return of_product(env, node);
    case DX_EXPR_FLOOR_DIV:
        return dx_interval_div(dx_interval_of(env, node->operands[0]),
                               dx_interval_of(env, node->operands[1]));
    case DX_EXPR_MIN:
    case DX_EXPR_MAX:
    case DX_EXPR_BROADCAST:
    case DX_EXPR_SELECT:
        return of_choice(env, node);
    default:
        return (dx_interval){e == DX_TRUE, e != DX_FALSE};
    }
}

dx_interval dx_interval_of(dx_env *env, dx_expr e)
{
    if (dx_is_small(e))
        return (dx_interval){dx_small_value(e), dx_small_value(e)};
    if (!e)
        return DX_UNBOUNDED;
    const dx_node *node = dx_node_of(env, e);
    if (node->kind == DX_EXPR_INTEGER)
        return of_integer(env, e);
    if (dx_is_current(env, node->symbols, dx_slot_of(env, e)->interval_stamp))
        return dx_slot_of(env, e)->interval;

    dx_interval interval = compute(env, e, node);
    interval = dx_intersect(interval, dx_known(env, e)->bounds);
    dx_slot *slot = dx_edit_slot(env, e);
    slot->interval = interval;
    slot->interval_stamp = env->clock;
    return interval;
}
