/* and, or, not. Negation goes down to the comparisons, and comparisons of one quantity merge. */
#include "dimexpr/env.h"

/* A comparison as a set: `subject` is inside `values`, or outside if `negated`. Any other
 * condition has no subject. */
typedef struct literal {
    dx_expr subject;
    dx_interval values;
    bool negated;
} literal;

static literal literal_of(dx_env *env, dx_expr condition)
{
    literal result = {.negated = dx_kind(env, condition) == DX_EXPR_NOT};
    if (result.negated)
        condition = dx_node_of(env, condition)->operands[0];
    dx_expr_kind kind = dx_kind(env, condition);
    if (kind != DX_EXPR_IS_ZERO && kind != DX_EXPR_IS_NONNEGATIVE)
        return result;
    dx_affine affine = dx_affine_of(env, dx_node_of(env, condition)->operands[0]);
    int64_t offset;
    if ((affine.scale != DX_ONE && affine.scale != DX_MINUS_ONE) ||
        !dx_int_value(env, affine.offset, &offset) || offset <= -DX_LARGEST_BOUND ||
        offset >= DX_LARGEST_BOUND)
        return result;

    int64_t edge = affine.scale == DX_ONE ? -offset : offset;
    result.subject = affine.primitive;
    result.values = (dx_interval){edge, edge};
    if (kind == DX_EXPR_IS_NONNEGATIVE) {
        dx_interval domain = dx_interval_of(env, affine.primitive);
        result.values = affine.scale == DX_ONE ? (dx_interval){edge, domain.hi}
                                               : (dx_interval){domain.lo, edge};
    }
    return result;
}

static literal negate(literal l)
{
    l.negated = !l.negated;
    return l;
}

static bool contains(dx_interval outer, dx_interval inner)
{
    return outer.lo <= inner.lo && inner.hi <= outer.hi;
}

/* Whether everything in `domain` that is not in `a` is in `b`. */
static bool cover(dx_interval domain, dx_interval a, dx_interval b)
{
    bool below = a.lo <= domain.lo || contains(b, (dx_interval){domain.lo, a.lo - 1});
    return below && (a.hi >= domain.hi || contains(b, (dx_interval){a.hi + 1, domain.hi}));
}

static bool literal_implies(dx_env *env, literal a, literal b)
{
    if (!a.subject || a.subject != b.subject)
        return false;
    if (a.negated == b.negated)
        return a.negated ? contains(a.values, b.values) : contains(b.values, a.values);
    if (b.negated)
        return a.values.hi < b.values.lo || b.values.hi < a.values.lo;
    return cover(dx_interval_of(env, a.subject), a.values, b.values);
}

/* By the conditions' structure alone. */
static bool implies(dx_env *env, dx_expr a, dx_expr b, int depth)
{
    if (a == b)
        return true;
    if (!(dx_symbol_mask(env, a) & dx_symbol_mask(env, b)))
        return false;
    const dx_node *x = dx_node_of(env, a), *y = dx_node_of(env, b);
    if (x->kind < DX_EXPR_AND && y->kind < DX_EXPR_AND)
        return literal_implies(env, literal_of(env, a), literal_of(env, b));
    if (depth == 2)
        return false;

    bool every = x->kind == DX_EXPR_OR || y->kind == DX_EXPR_AND;
    bool split_a = x->kind == (every ? DX_EXPR_OR : DX_EXPR_AND);
    const dx_node *split = split_a ? x : y;
    for (int i = 0; i < split->count; i++) {
        dx_expr part = split->operands[i];
        if (implies(env, split_a ? part : a, split_a ? b : part, depth + 1) != every)
            return !every;
    }
    return every;
}

/* One condition that says as much as a and b joined, or DX_NO_EXPR. */
static dx_expr merge(dx_env *env, dx_expr_kind kind, dx_expr a, dx_expr b)
{
    bool is_and = kind == DX_EXPR_AND;
    if (implies(env, a, b, 0))
        return is_and ? a : b;
    if (implies(env, b, a, 0))
        return is_and ? b : a;

    literal x = literal_of(env, a), y = literal_of(env, b);
    if (is_and ? literal_implies(env, x, negate(y)) : literal_implies(env, negate(x), y))
        return dx_bool(!is_and);
    if (!is_and || !x.subject || x.subject != y.subject || x.negated || y.negated)
        return DX_NO_EXPR;
    dx_interval both = dx_intersect(x.values, y.values);
    if (both.lo != both.hi)
        return DX_NO_EXPR;
    return dx_eq(env, x.subject, dx_int(env, both.lo));
}

/* False once the result is decided. */
static bool insert(dx_env *env, dx_operands *list, dx_expr_kind kind, dx_expr condition)
{
    if (dx_kind(env, condition) == DX_EXPR_BOOLEAN)
        return condition == dx_bool(kind == DX_EXPR_AND);
    if (dx_kind(env, condition) == kind) {
        const dx_node *node = dx_node_of(env, condition);
        for (int i = 0; i < node->count; i++)
            if (!insert(env, list, kind, node->operands[i]))
                return false;
        return true;
    }
    for (int i = 0; condition && i < list->count; i++) {
        dx_expr merged = merge(env, kind, list->at[i], condition);
        if (merged == list->at[i])
            return true;
        if (merged) {
            dx_operands_remove(list, i);
            return insert(env, list, kind, merged);
        }
    }
    dx_operands_push(env, list, condition);
    return true;
}

dx_expr dx_junction(dx_env *env, dx_expr_kind kind, const dx_expr *operands, int count)
{
    dx_expr neutral = dx_bool(kind == DX_EXPR_AND);
    dx_operands list = {0};
    for (int i = 0; i < count; i++)
        if (!insert(env, &list, kind, operands[i]))
            return dx_not(env, neutral);
    dx_expr result = dx_operands_intern(env, &list, kind, neutral);
    dx_expr truth = dx_known(env, result)->replacement;
    return truth ? truth : result;
}

dx_expr dx_and(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == DX_TRUE || b == DX_TRUE)
        return a == DX_TRUE ? b : a;
    dx_expr operands[] = {a, b};
    return dx_junction(env, DX_EXPR_AND, operands, 2);
}

dx_expr dx_or(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == DX_FALSE || b == DX_FALSE)
        return a == DX_FALSE ? b : a;
    dx_expr operands[] = {a, b};
    return dx_junction(env, DX_EXPR_OR, operands, 2);
}

/* At the edge of its range, e != 0 is an inequality. */
static dx_expr is_nonzero(dx_env *env, dx_expr is_zero)
{
    dx_expr e = dx_node_of(env, is_zero)->operands[0], truth = dx_known(env, is_zero)->replacement;
    if (truth)
        return dx_not(env, truth);
    if (dx_at_least(env, e, 0))
        return dx_le(env, DX_ONE, e);
    if (dx_at_most(env, e, 0))
        return dx_le(env, e, DX_MINUS_ONE);
    return dx_intern(env, DX_EXPR_NOT, &is_zero, 1);
}

dx_expr dx_not(dx_env *env, dx_expr condition)
{
    const dx_node *node = dx_node_of(env, condition);
    switch (node->kind) {
    case DX_EXPR_BOOLEAN:
        return dx_bool(condition == DX_FALSE);
    case DX_EXPR_IS_ZERO:
        return is_nonzero(env, condition);
    case DX_EXPR_IS_NONNEGATIVE:
        return dx_le(env, node->operands[0], DX_MINUS_ONE);
    case DX_EXPR_NOT:
        return node->operands[0];
    case DX_EXPR_AND:
    case DX_EXPR_OR: {
        dx_expr negations[DX_MAX_OPERANDS];
        for (int i = 0; i < node->count; i++)
            negations[i] = dx_not(env, node->operands[i]);
        return dx_junction(env, node->kind == DX_EXPR_AND ? DX_EXPR_OR : DX_EXPR_AND, negations,
                           node->count);
    }
    default:
        return DX_NO_EXPR;
    }
}
