/* The public constructors and accessors: they check handles and convert between the two sorts.
 * One rewrite can open the way for another, so a result is simplified until it stays the same. */
#include "dimexpr/polynomial.h"

typedef dx_expr binary_fn(dx_env *env, dx_expr a, dx_expr b);

static dx_expr apply(dx_context *ctx, binary_fn *op, dx_expr (*convert)(dx_env *, dx_expr),
                     dx_expr a, dx_expr b)
{
    if (!ctx || !dx_check_expr(ctx, a) || !dx_check_expr(ctx, b))
        return DX_NO_EXPR;
    dx_env *env = dx_root_env(ctx);
    return dx_simplify(env, op(env, convert(env, a), convert(env, b)));
}

dx_expr dx_expr_integer(dx_context *ctx, int64_t value)
{
    return ctx ? dx_int(dx_root_env(ctx), value) : DX_NO_EXPR;
}

dx_expr dx_expr_add(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_add, dx_as_integer, a, b);
}

dx_expr dx_expr_sub(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_sub, dx_as_integer, a, b);
}

dx_expr dx_expr_mul(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_mul, dx_as_integer, a, b);
}

dx_expr dx_expr_floor_div(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_floor_div, dx_as_integer, a, b);
}

dx_expr dx_expr_mod(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_mod, dx_as_integer, a, b);
}

dx_expr dx_expr_min(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_min, dx_as_integer, a, b);
}

dx_expr dx_expr_max(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_max, dx_as_integer, a, b);
}

dx_expr dx_expr_broadcast(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_broadcast, dx_as_integer, a, b);
}

dx_expr dx_expr_equal(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_eq, dx_as_integer, a, b);
}

dx_expr dx_expr_less_equal(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_le, dx_as_integer, a, b);
}

dx_expr dx_expr_and(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_and, dx_as_condition, a, b);
}

dx_expr dx_expr_or(dx_context *ctx, dx_expr a, dx_expr b)
{
    return apply(ctx, dx_or, dx_as_condition, a, b);
}

dx_expr dx_expr_not(dx_context *ctx, dx_expr condition)
{
    if (!ctx || !dx_check_expr(ctx, condition))
        return DX_NO_EXPR;
    dx_env *env = dx_root_env(ctx);
    return dx_simplify(env, dx_not(env, dx_as_condition(env, condition)));
}

dx_expr dx_expr_select(dx_context *ctx, dx_expr condition, dx_expr then, dx_expr otherwise)
{
    if (!ctx || !dx_check_expr(ctx, condition) || !dx_check_expr(ctx, then) ||
        !dx_check_expr(ctx, otherwise))
        return DX_NO_EXPR;
    dx_env *env = dx_root_env(ctx);
    condition = dx_as_condition(env, condition);
    if (dx_is_condition(env, then) && dx_is_condition(env, otherwise))
        return dx_expr_or(ctx, dx_and(env, condition, then),
                          dx_and(env, dx_not(env, condition), otherwise));
    return dx_simplify(
        env, dx_select(env, condition, dx_as_integer(env, then), dx_as_integer(env, otherwise)));
}

dx_expr_kind dx_expr_get_kind(dx_context *ctx, dx_expr e)
{
    return ctx && dx_check_expr(ctx, e) ? dx_kind(dx_root_env(ctx), e) : DX_EXPR_INVALID;
}

size_t dx_expr_operand_count(dx_context *ctx, dx_expr e)
{
    dx_expr_kind kind = dx_expr_get_kind(ctx, e);
    if (kind < DX_EXPR_SUM)
        return 0;
    const dx_env *env = dx_root_env(ctx);
    if (kind == DX_EXPR_SUM)
        return (size_t)dx_term_count(env, e) + (dx_constant_term(env, e) != DX_ZERO);
    return (size_t)dx_node_of(env, e)->count;
}

static dx_term part_of(dx_context *ctx, dx_expr e, size_t index)
{
    if (index >= dx_expr_operand_count(ctx, e)) {
        if (ctx && e)
            dx_fail(ctx, DX_ERROR_ARGUMENT, "the expression has no operand %zu", index);
        return (dx_term){0};
    }
    const dx_env *env = dx_root_env(ctx);
    if (dx_kind(env, e) != DX_EXPR_SUM)
        return (dx_term){DX_ONE, dx_node_of(env, e)->operands[index]};
    if ((int)index == dx_term_count(env, e))
        return (dx_term){dx_constant_term(env, e), DX_ONE};
    return dx_term_at(env, e, (int)index);
}

dx_expr dx_expr_operand(dx_context *ctx, dx_expr e, size_t index)
{
    return part_of(ctx, e, index).monomial;
}

dx_expr dx_expr_coefficient(dx_context *ctx, dx_expr sum, size_t index)
{
    return part_of(ctx, sum, index).coefficient;
}

bool dx_expr_as_int64(dx_context *ctx, dx_expr e, int64_t *value)
{
    dx_expr_kind kind = dx_expr_get_kind(ctx, e);
    return (kind == DX_EXPR_INTEGER || kind == DX_EXPR_BOOLEAN) &&
           dx_int_value(dx_root_env(ctx), dx_as_integer(dx_root_env(ctx), e), value);
}

const char *dx_expr_symbol_name(dx_context *ctx, dx_expr e)
{
    if (dx_expr_get_kind(ctx, e) != DX_EXPR_SYMBOL)
        return NULL;
    return dx_node_of(dx_root_env(ctx), e)->symbol->name;
}

typedef struct symbol_set {
    dx_context *ctx;
    DX_VEC(dx_expr) found;
} symbol_set;

static void collect(void *user, dx_expr symbol)
{
    symbol_set *set = user;
    for (uint32_t i = 0; i < set->found.count; i++)
        if (set->found.items[i] == symbol)
            return;
    (void)dx_vec_push(set->ctx, set->found, symbol);
}

size_t dx_expr_symbols(dx_context *ctx, dx_expr e, dx_expr *symbols, size_t capacity)
{
    symbol_set set = {.ctx = ctx};
    if (ctx && dx_check_expr(ctx, e))
        dx_visit_symbols(dx_root_env(ctx), e, collect, &set);
    for (size_t i = 0; i < capacity && i < set.found.count; i++)
        symbols[i] = set.found.items[i];
    free(set.found.items);
    return set.found.count;
}
