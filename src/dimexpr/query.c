/* The public questions to an environment. */
#include "dimexpr/env.h"

static bool is_usable(dx_env *env, dx_expr e)
{
    return env && dx_check_expr(env->head.ctx, e) && !env->head.ctx->out_of_memory;
}

static dx_status why_unusable(const dx_env *env)
{
    return env ? env->head.ctx->status : DX_ERROR_ARGUMENT;
}

dx_status dx_env_assume(dx_env *env, dx_expr condition)
{
    if (!is_usable(env, condition))
        return why_unusable(env);
    condition = dx_as_condition(env, condition);
    if (!dx_is_refuted(env, condition) && dx_assume(env, condition))
        return dx_memory_status(env->head.ctx);

    dx_text text = {.ctx = env->head.ctx};
    dx_print(env, &text, condition);
    dx_status status = dx_fail(text.ctx, DX_ERROR_CONTRADICTION,
                               "'%s' cannot hold, given the other facts", dx_text_view(&text));
    dx_text_free(&text);
    return status;
}

/* Tries each way for a condition to fail: it holds if all are contradictory. */
static dx_expr decide(dx_env *env, dx_expr condition)
{
    if (dx_kind(env, condition) == DX_EXPR_BOOLEAN)
        return condition;
    if (dx_fails_in_every_case(env, condition))
        return DX_FALSE;
    dx_operands parts = {0};
    dx_operands_splice(env, &parts, DX_EXPR_AND, condition);
    for (int i = 0; i < parts.count; i++)
        if (!dx_fails_in_every_case(env, dx_not(env, parts.at[i])))
            return condition;
    return parts.failed ? condition : DX_TRUE;
}

dx_expr dx_env_simplify(dx_env *env, dx_expr e)
{
    if (!is_usable(env, e))
        return DX_NO_EXPR;
    e = dx_simplify(env, e);
    e = dx_present(env, dx_is_condition(env, e) ? decide(env, e) : e);
    return env->head.ctx->out_of_memory ? DX_NO_EXPR : e;
}

dx_truth dx_env_prove(dx_env *env, dx_expr condition)
{
    if (!is_usable(env, condition))
        return DX_TRUTH_ERROR;
    condition = decide(env, dx_simplify(env, dx_as_condition(env, condition)));
    if (env->head.ctx->out_of_memory)
        return DX_TRUTH_ERROR;
    if (dx_kind(env, condition) != DX_EXPR_BOOLEAN)
        return DX_TRUTH_UNKNOWN;
    return condition == DX_TRUE ? DX_TRUTH_TRUE : DX_TRUTH_FALSE;
}

dx_status dx_env_range(dx_env *env, dx_expr e, dx_range *range)
{
    if (!is_usable(env, e))
        return why_unusable(env);
    e = dx_simplify(env, dx_as_integer(env, e));
    dx_interval interval = dx_tight_interval(env, e);
    *range = (dx_range){interval.lo == -DX_INFINITY ? INT64_MIN : interval.lo, interval.hi, 1, 0};
    if (dx_int_value(env, e, &range->min))
        range->max = range->min;

    dx_congruence congruence = dx_congruence_of(env, e);
    int64_t modulus, residue;
    if (dx_int_value(env, congruence.modulus, &modulus) && modulus > 1 &&
        dx_int_value(env, congruence.residue, &residue)) {
        range->modulus = modulus;
        range->residue = residue;
    }
    return dx_memory_status(env->head.ctx);
}
