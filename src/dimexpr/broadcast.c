/* broadcast(a, b): the size that is not 1. Its operands are non-negative, and those that are not 1
 * are equal, or it is undefined. */
#include "dimexpr/env.h"

static bool cannot_be_one(dx_env *env, dx_expr e)
{
    return dx_is_zero(env, dx_sub(env, e, DX_ONE)) == DX_FALSE;
}

/* Whether `b` is 1 whenever `a` is, so that b never decides. */
static bool absorbs(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == b || b == DX_ONE || cannot_be_one(env, a))
        return true;
    if (dx_divide_exactly(env, a, b))
        return true;
    return dx_at_least(env, b, 1) && dx_proves_le(env, b, a);
}

static bool is_simpler(const dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_is_integer(env, a) != dx_is_integer(env, b))
        return dx_is_integer(env, a);
    return dx_size(env, a) != dx_size(env, b) ? dx_size(env, a) < dx_size(env, b)
                                              : dx_precedes(env, a, b);
}

static void insert(dx_env *env, dx_operands *list, dx_expr e)
{
    for (int i = 0; i < list->count; i++)
        if (absorbs(env, list->at[i], e) &&
            !(is_simpler(env, e, list->at[i]) && absorbs(env, e, list->at[i])))
            return;
    for (int i = list->count - 1; i >= 0; i--)
        if (absorbs(env, e, list->at[i]))
            dx_operands_remove(list, i);
    dx_operands_push(env, list, e);
}

dx_expr dx_broadcast(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == b || a == DX_ONE || b == DX_ONE)
        return a == DX_ONE ? b : a;
    dx_operands list = {0}, others = {0};
    dx_operands_splice(env, &list, DX_EXPR_BROADCAST, a);
    dx_operands_splice(env, &others, DX_EXPR_BROADCAST, b);
    list.failed |= others.failed;
    for (int i = 0; i < others.count; i++)
        insert(env, &list, others.at[i]);
    return dx_operands_intern(env, &list, DX_EXPR_BROADCAST, DX_ONE);
}

/* Whether `a` is a broadcast that has all of b's operands: if it is defined, b fits it. */
static bool includes(dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_kind(env, a) != DX_EXPR_BROADCAST)
        return false;
    const dx_node *node = dx_node_of(env, a);
    dx_operands wanted = {0};
    dx_operands_splice(env, &wanted, DX_EXPR_BROADCAST, b);
    int found = 0;
    for (int i = 0; i < node->count && found < wanted.count; i++)
        found += node->operands[i] == wanted.at[found];
    return found == wanted.count;
}

dx_expr dx_broadcastable(dx_env *env, dx_expr a, dx_expr b)
{
    if (!a || !b)
        return DX_NO_EXPR;
    if (a == b || a == DX_ONE || b == DX_ONE || includes(env, a, b) || includes(env, b, a))
        return DX_TRUE;
    dx_expr cases[] = {dx_eq(env, a, b), dx_eq(env, a, DX_ONE), dx_eq(env, b, DX_ONE)};
    return dx_junction(env, DX_EXPR_OR, cases, 3);
}
