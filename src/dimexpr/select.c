/* a if condition else b, and the conversions between conditions and integers. */
#include "dimexpr/env.h"

/* Of a condition and its negation, selects use the one for which this is false. */
static bool is_negated_form(const dx_env *env, dx_expr condition)
{
    dx_expr_kind kind = dx_kind(env, condition);
    if (kind == DX_EXPR_IS_NONNEGATIVE)
        return dx_leading_sign(env, dx_node_of(env, condition)->operands[0]) < 0;
    return kind == DX_EXPR_NOT || kind == DX_EXPR_OR;
}

/* What a branch is, given that the condition has this truth (operand 1 or 2 of a select). */
static dx_expr within(const dx_env *env, dx_expr branch, dx_expr condition, int operand)
{
    if (dx_kind(env, branch) != DX_EXPR_SELECT || dx_node_of(env, branch)->operands[0] != condition)
        return branch;
    return dx_node_of(env, branch)->operands[operand];
}

/* A select whose branches differ by a multiple of what it tests is something simpler. */
static dx_expr without_select(dx_env *env, dx_expr condition, dx_expr then, dx_expr otherwise)
{
    dx_expr_kind kind = dx_kind(env, condition);
    if (kind != DX_EXPR_IS_ZERO && kind != DX_EXPR_IS_NONNEGATIVE)
        return DX_NO_EXPR;
    dx_expr tested = dx_node_of(env, condition)->operands[0], gap = dx_sub(env, then, otherwise);
    if (dx_node_of(env, condition)->partial || (!dx_is_small(gap) && dx_node_of(env, gap)->partial))
        return DX_NO_EXPR; /* The branch that is not taken would be evaluated. */
    dx_expr ratio = dx_divide_exactly(env, gap, tested);
    if (kind == DX_EXPR_IS_ZERO)
        return ratio ? otherwise : DX_NO_EXPR;
    if (!ratio)
        ratio = dx_divide_exactly(env, gap, dx_add(env, tested, DX_ONE));
    if (!dx_is_integer(env, ratio))
        return DX_NO_EXPR;
    return dx_int_sign(env, ratio) > 0 ? dx_max(env, then, otherwise)
                                       : dx_min(env, then, otherwise);
}

dx_expr dx_select(dx_env *env, dx_expr condition, dx_expr then, dx_expr otherwise)
{
    if (condition == DX_TRUE || condition == DX_FALSE)
        return condition == DX_TRUE ? then : otherwise;
    if (then == otherwise)
        return then;
    if (!condition || !then || !otherwise)
        return DX_NO_EXPR;
    if (is_negated_form(env, condition)) {
        dx_expr negation = dx_not(env, condition);
        if (!is_negated_form(env, negation))
            return dx_select(env, negation, otherwise, then);
    }

    dx_expr operands[] = {condition, within(env, then, condition, 1),
                          within(env, otherwise, condition, 2)};
    if (operands[1] == operands[2])
        return operands[1];
    dx_expr simpler = without_select(env, condition, operands[1], operands[2]);
    return simpler ? simpler : dx_intern(env, DX_EXPR_SELECT, operands, 3);
}

dx_expr dx_select_condition(dx_env *env, dx_expr condition, dx_expr then, dx_expr otherwise)
{
    if (then == otherwise)
        return then;
    if (then == DX_TRUE)
        return dx_or(env, condition, otherwise);
    if (otherwise == DX_TRUE)
        return dx_or(env, dx_not(env, condition), then);
    return dx_or(env, dx_and(env, condition, then), dx_and(env, dx_not(env, condition), otherwise));
}

dx_expr dx_as_integer(dx_env *env, dx_expr e)
{
    return dx_is_condition(env, e) ? dx_select(env, e, DX_ONE, DX_ZERO) : e;
}

dx_expr dx_as_condition(dx_env *env, dx_expr e)
{
    return dx_is_condition(env, e) ? e : dx_not(env, dx_is_zero(env, e));
}
