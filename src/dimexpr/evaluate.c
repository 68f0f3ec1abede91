/* Substitution and evaluation. */
#include "dimexpr/env.h"

typedef struct binding {
    const dx_expr *symbols;
    const dx_expr *expressions; /* One of these two is given. */
    const int64_t *integers;
    size_t count;
} binding;

static dx_expr lookup(dx_env *env, const binding *b, dx_expr symbol)
{
    for (size_t i = 0; i < b->count; i++)
        if (b->symbols[i] == symbol)
            return b->integers ? dx_int(env, b->integers[i])
                               : dx_as_integer(env, b->expressions[i]);
    return symbol;
}

static bool check_binding(dx_context *ctx, dx_expr e, const binding *b)
{
    if (!ctx || !dx_check_expr(ctx, e))
        return false;
    if (b->count && (!b->symbols || (!b->expressions && !b->integers)))
        return !dx_fail(ctx, DX_ERROR_ARGUMENT, "the symbols or their values are missing");
    for (size_t i = 0; i < b->count; i++) {
        if (!dx_check_expr(ctx, b->symbols[i]) ||
            (b->expressions && !dx_check_expr(ctx, b->expressions[i])))
            return false;
        if (dx_kind(dx_root_env(ctx), b->symbols[i]) != DX_EXPR_SYMBOL)
            return !dx_fail(ctx, DX_ERROR_ARGUMENT, "symbols[%zu] is not a symbol", i);
    }
    return true;
}

static dx_expr substitute(dx_env *env, dx_expr e, void *user)
{
    if (dx_kind(env, e) == DX_EXPR_SYMBOL)
        return lookup(env, user, e);
    return dx_rebuild(env, e, substitute, user);
}

dx_expr dx_expr_substitute(dx_context *ctx, dx_expr e, const dx_expr *symbols,
                           const dx_expr *values, size_t count)
{
    binding b = {.symbols = symbols, .expressions = values, .count = count};
    return check_binding(ctx, e, &b)
               ? dx_simplify(dx_root_env(ctx), substitute(dx_root_env(ctx), e, &b))
               : DX_NO_EXPR;
}

/* Below, a condition's value is 0 or 1, and DX_NO_EXPR is the value of what is undefined. */

static dx_expr evaluate(dx_env *env, dx_expr e, const binding *b);

static dx_expr undefined(const dx_env *env, const char *why)
{
    dx_fail(dx_context_of(env), DX_ERROR_UNDEFINED, "the expression is undefined: %s", why);
    return DX_NO_EXPR;
}

static dx_expr evaluate_symbol(dx_env *env, dx_expr e, const binding *b)
{
    const dx_symbol *symbol = dx_node_of(env, e)->symbol;
    int64_t value;
    bool bound = dx_int_value(env, lookup(env, b, e), &value);
    if (bound && value >= symbol->min && value <= symbol->max)
        return dx_int(env, value);
    dx_fail(dx_context_of(env), DX_ERROR_ARGUMENT, "symbol '%s' has %s", symbol->name,
            bound ? "a value outside its range" : "no value");
    return DX_NO_EXPR;
}

static dx_expr evaluate_junction(dx_env *env, const dx_node *node, const binding *b)
{
    dx_expr decisive = DX_SMALL(node->kind == DX_EXPR_OR),
            result = DX_SMALL(node->kind != DX_EXPR_OR);
    for (int i = 0; i < node->count; i++) {
        dx_expr value = evaluate(env, node->operands[i], b);
        if (value == decisive)
            return value;
        if (!value)
            result = DX_NO_EXPR;
    }
    return result;
}

static dx_expr apply(dx_env *env, dx_expr_kind kind, dx_expr x, dx_expr y)
{
    if (!x || !y)
        return DX_NO_EXPR;
    switch (kind) {
    case DX_EXPR_PRODUCT:
        return dx_int_mul(env, x, y);
    case DX_EXPR_FLOOR_DIV:
        return y == DX_ZERO ? undefined(env, "it divides by zero") : dx_int_div(env, x, y);
    case DX_EXPR_BROADCAST:
        if (dx_int_sign(env, x) < 0 || dx_int_sign(env, y) < 0 ||
            (x != y && x != DX_ONE && y != DX_ONE))
            return undefined(env, "it broadcasts sizes that do not match");
        return x == DX_ONE ? y : x;
    default:
        return (dx_int_compare(env, x, y) < 0) == (kind == DX_EXPR_MIN) ? x : y;
    }
}

static dx_expr evaluate(dx_env *env, dx_expr e, const binding *b)
{
    dx_expr_kind kind = dx_kind(env, e);
    if (kind <= DX_EXPR_BOOLEAN)
        return dx_as_integer(env, e);
    if (kind == DX_EXPR_SYMBOL)
        return evaluate_symbol(env, e, b);
    const dx_node *node = dx_node_of(env, e);
    if (kind == DX_EXPR_AND || kind == DX_EXPR_OR)
        return evaluate_junction(env, node, b);

    dx_expr value = evaluate(env, node->operands[0], b);
    if (!value)
        return DX_NO_EXPR;
    if (kind == DX_EXPR_SELECT)
        return evaluate(env, node->operands[value == DX_ONE ? 1 : 2], b);
    if (kind == DX_EXPR_IS_ZERO || kind == DX_EXPR_NOT)
        return DX_SMALL(value == DX_ZERO);
    if (kind == DX_EXPR_IS_NONNEGATIVE)
        return DX_SMALL(dx_int_sign(env, value) >= 0);
    for (int i = 1; i < node->count; i++) {
        dx_expr next = evaluate(env, node->operands[i], b);
        if (kind == DX_EXPR_SUM)
            value = dx_int_add(env, value,
                               dx_int_mul(env, next, evaluate(env, node->operands[++i], b)));
        else
            value = apply(env, kind, value, next);
    }
    return value;
}

dx_status dx_expr_evaluate(dx_context *ctx, dx_expr e, const dx_expr *symbols,
                           const int64_t *values, size_t count, int64_t *result)
{
    binding b = {.symbols = symbols, .integers = values, .count = count};
    dx_expr value = check_binding(ctx, e, &b) ? evaluate(dx_root_env(ctx), e, &b) : DX_NO_EXPR;
    if (!value)
        return dx_context_status(ctx);
    if (!dx_int_value(dx_root_env(ctx), value, result))
        return dx_fail(ctx, DX_ERROR_LIMIT, "the value does not fit in 64 bits");
    return DX_OK;
}
