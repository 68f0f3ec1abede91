/* The public questions to an environment. */
#include "dimexpr/env.h"

enum {
    MAX_SPLITS = 3 /* Into cases, one inside another. Each doubles the work. */
};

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

/* A condition that settles a choice in e. It is defined wherever e is, so one of its cases holds.
 */
static dx_expr case_in(dx_env *env, dx_expr e)
{
    dx_expr_kind kind = dx_kind(env, e);
    if (!dx_has_operands(env, e) || kind == DX_EXPR_AND || kind == DX_EXPR_OR)
        return DX_NO_EXPR;
    const dx_node *node = dx_node_of(env, e);
    if (kind == DX_EXPR_SELECT)
        return node->operands[0];
    if (kind == DX_EXPR_MIN || kind == DX_EXPR_MAX)
        return dx_le(env, node->operands[0], node->operands[1]);
    if (kind == DX_EXPR_BROADCAST)
        return dx_eq(env, node->operands[0], DX_ONE);
    dx_expr found = DX_NO_EXPR;
    for (int i = 0; i < node->count && !found; i++)
        found = case_in(env, node->operands[i]);
    return found;
}

static bool fails_in_every_case(dx_env *env, dx_expr condition, int splits)
{
    if (dx_is_refuted(env, condition))
        return true;
    dx_expr chosen = splits ? case_in(env, condition) : DX_NO_EXPR;
    bool fails = chosen;
    for (int i = 0; i < 2 && fails; i++) {
        if (dx_env_checkpoint(env) != DX_OK)
            return false;
        fails = !dx_assume(env, i ? chosen : dx_not(env, chosen)) ||
                fails_in_every_case(env, dx_simplify(env, condition), splits - 1);
        dx_env_rollback(env);
    }
    return fails;
}

/* Tries each way for a condition to fail: it holds if all are contradictory. */
static dx_expr decide(dx_env *env, dx_expr condition)
{
    if (dx_kind(env, condition) == DX_EXPR_BOOLEAN)
        return condition;
    if (fails_in_every_case(env, condition, MAX_SPLITS))
        return DX_FALSE;
    dx_operands parts = {0};
    dx_operands_splice(env, &parts, DX_EXPR_AND, condition);
    for (int i = 0; i < parts.count; i++)
        if (!fails_in_every_case(env, dx_not(env, parts.at[i]), MAX_SPLITS))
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
