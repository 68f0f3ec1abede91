/* Reasoning by cases: what a condition says about the choices in it, and about its own cases. */
#include "dimexpr/env.h"

/* Each case is assumed in earnest, which is dear. Past these limits a case counts as possible. */
enum {
    MAX_CASES = 8,
    MAX_SPLITS = 3,
    MAX_WORK = 1 << 19
};

static void add_case(dx_env *env, dx_operands *cases, dx_expr condition)
{
    for (int i = 0; i < cases->count; i++)
        if (cases->at[i] == condition)
            return;
    if (cases->count < MAX_CASES && dx_has_operands(env, condition) &&
        !dx_node_of(env, condition)->partial)
        dx_operands_push(env, cases, condition);
}

/* The conditions that decide a select, min or max in `e`, innermost first. */
static void list_cases(dx_env *env, dx_expr e, dx_operands *cases)
{
    if (!dx_has_operands(env, e))
        return;
    const dx_node *node = dx_node_of(env, e);
    for (int i = 0; i < node->count && cases->count < MAX_CASES; i++)
        list_cases(env, node->operands[i], cases);
    if (node->kind == DX_EXPR_SELECT) {
        add_case(env, cases, node->operands[0]);
        add_case(env, cases, dx_not(env, node->operands[0]));
    } else if ((node->kind == DX_EXPR_MIN || node->kind == DX_EXPR_MAX) && node->count == 2) {
        add_case(env, cases, dx_lt(env, node->operands[0], node->operands[1]));
        add_case(env, cases, dx_lt(env, node->operands[1], node->operands[0]));
    }
}

static bool excludes(dx_env *env, dx_expr condition, dx_expr given, int splits, uint64_t work_limit)
{
    if (dx_work_done(env) > work_limit || dx_are_seen_together(env, condition, given) ||
        dx_env_checkpoint(env) != DX_OK)
        return false;
    bool excluded = !dx_assume(env, given);
    if (!excluded) {
        dx_operands cases = {0};
        condition = dx_simplify(env, condition);
        if (splits)
            list_cases(env, condition, &cases);
        if (!cases.count)
            excluded = !dx_assume(env, condition);
        else
            excluded = excludes(env, condition, cases.at[0], splits - 1, work_limit) &&
                       excludes(env, condition, dx_not(env, cases.at[0]), splits - 1, work_limit);
    }
    dx_env_rollback(env);
    return excluded;
}

bool dx_fails_in_every_case(dx_env *env, dx_expr condition)
{
    return dx_is_refuted(env, condition) ||
           excludes(env, condition, DX_TRUE, MAX_SPLITS, dx_work_done(env) + MAX_WORK);
}

dx_expr dx_forced_case(dx_env *env, dx_expr condition)
{
    uint64_t work_limit = dx_work_done(env) + MAX_WORK;
    dx_operands cases = {0};
    list_cases(env, condition, &cases);
    for (int i = 0; i < cases.count; i++)
        if (excludes(env, condition, cases.at[i], MAX_SPLITS, work_limit))
            return dx_not(env, cases.at[i]);
    return DX_NO_EXPR;
}

static dx_expr by_cases(dx_env *env, dx_expr condition, int splits, uint64_t work_limit);

/* What is left of the condition given a case. DX_NO_EXPR if that may be undefined outside it. */
static dx_expr in_case(dx_env *env, dx_expr condition, dx_expr given, int splits,
                       uint64_t work_limit)
{
    if (dx_env_checkpoint(env) != DX_OK)
        return DX_NO_EXPR;
    condition =
        dx_assume(env, given)
            ? dx_present(env, by_cases(env, dx_simplify(env, condition), splits, work_limit))
            : DX_FALSE;
    dx_env_rollback(env);
    return dx_node_of(env, condition)->partial ? DX_NO_EXPR : dx_simplify(env, condition);
}

static dx_expr by_cases(dx_env *env, dx_expr condition, int splits, uint64_t work_limit)
{
    dx_operands cases = {0};
    if (splits && dx_work_done(env) < work_limit)
        list_cases(env, condition, &cases);
    if (!cases.count)
        return condition;
    dx_expr then = in_case(env, condition, cases.at[0], splits - 1, work_limit);
    dx_expr otherwise = in_case(env, condition, dx_not(env, cases.at[0]), splits - 1, work_limit);
    dx_expr either =
        then && otherwise ? dx_select_condition(env, cases.at[0], then, otherwise) : DX_NO_EXPR;
    return either && dx_size(env, either) < dx_size(env, condition) ? either : condition;
}

dx_expr dx_shorten_by_cases(dx_env *env, dx_expr condition)
{
    return by_cases(env, condition, MAX_SPLITS, dx_work_done(env) + MAX_WORK);
}

dx_expr dx_without_covered_cases(dx_env *env, dx_expr condition)
{
    if (dx_kind(env, condition) != DX_EXPR_OR)
        return condition;
    dx_operands cases = {0};
    dx_operands_splice(env, &cases, DX_EXPR_OR, condition);
    for (int i = cases.count - 1; i >= 0; i--) {
        /* Single comparisons have been merged already, as far as that is cheap. */
        if (dx_kind(env, cases.at[i]) != DX_EXPR_AND)
            continue;
        dx_operands others = cases;
        dx_operands_remove(&others, i);
        dx_expr rest = dx_junction(env, DX_EXPR_OR, others.at, others.count);
        if (rest && dx_is_refuted(env, dx_and(env, cases.at[i], dx_not(env, rest)))) {
            cases = others;
            condition = rest;
        }
    }
    return condition;
}
