/* Python's expression grammar, as far as dimensions need it. */
#include "dimexpr/env.h"

enum {
    MAX_NESTING = 3 * DX_MAX_DEPTH, /* More than the printer can produce. */
    MAX_QUOTED = 200
};

typedef struct parser {
    dx_env *env;
    const char *text, *at;
    dx_resolve_fn *resolve;
    void *user;
    int nesting;
    bool failed;
} parser;

static dx_expr conditional(parser *p);

static dx_expr fail(parser *p, const char *problem)
{
    if (!p->failed) {
        dx_text quoted = {.ctx = dx_context_of(p->env)};
        dx_text_put_escaped(&quoted, p->text);
        dx_fail(quoted.ctx, DX_ERROR_SYNTAX, "%s at column %td of '%.*s'", problem,
                p->at - p->text + 1, MAX_QUOTED, dx_text_view(&quoted));
        dx_text_free(&quoted);
    }
    p->failed = true;
    return DX_NO_EXPR;
}

static size_t word_length(const char *at)
{
    return strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

static bool accept(parser *p, const char *token)
{
    p->at += strspn(p->at, " \t\r\n");
    size_t length = strlen(token);
    if (p->failed || strncmp(p->at, token, length) != 0 ||
        (word_length(token) && word_length(p->at) != length))
        return false;
    p->at += length;
    return true;
}

/* A constructor that failed has said why, and nothing that follows should overwrite it. */
static dx_expr checked(parser *p, dx_expr e)
{
    p->failed |= !e;
    return e;
}

static dx_expr integer(parser *p, dx_expr e)
{
    return checked(p, dx_as_integer(p->env, e));
}

/* Python's `2 and 3` is 3, so these operators take conditions only. */
static dx_expr condition(parser *p, dx_expr e)
{
    if (checked(p, e) && !dx_is_condition(p->env, e))
        return fail(p, "'and' and 'or' need conditions on both sides");
    return e;
}

static dx_expr call(parser *p, dx_expr_kind kind)
{
    if (!accept(p, "("))
        return fail(p, "expected '('");
    dx_operands arguments = {0};
    do
        dx_operands_push(p->env, &arguments, integer(p, conditional(p)));
    while (accept(p, ","));
    if (!checked(p, arguments.failed ? DX_NO_EXPR : DX_ONE))
        return DX_NO_EXPR;
    if (!accept(p, ")"))
        return fail(p, "expected ',' or ')'");
    if (kind != DX_EXPR_BROADCAST)
        return dx_extremum(p->env, kind, arguments.at, arguments.count);
    dx_expr result = DX_ONE;
    for (int i = 0; i < arguments.count; i++)
        result = dx_broadcast(p->env, result, arguments.at[i]);
    return result;
}

static dx_expr word(parser *p)
{
    const char *start = p->at;
    size_t length = word_length(start), digits = strspn(start, "0123456789");
    if (!length || dx_is_reserved_word(start, length))
        return fail(p, "expected a number, a name or '('");
    if (digits && (digits < length || start[length] == '.'))
        return fail(p, "expected a whole number");
    if (start[length] == '(')
        return fail(p, "the only functions are min, max and broadcast");
    p->at += length;
    if (digits)
        return dx_int_parse(p->env, start, length);
    if (p->resolve)
        return p->resolve(p->user, start, length);

    dx_store *store = dx_store_of(p->env);
    const dx_name *name = dx_names_intern(&store->symbol_names, &store->arena, start, length);
    if (!name)
        return DX_NO_EXPR;
    dx_expr symbol = dx_find_symbol(p->env, name->text);
    return symbol ? symbol
                  : dx_expr_symbol(dx_context_of(p->env), name->text, INT64_MIN, INT64_MAX);
}

static dx_expr primary(parser *p)
{
    if (accept(p, "(")) {
        dx_expr e = checked(p, conditional(p));
        return accept(p, ")") ? e : fail(p, "expected ')'");
    }
    if (accept(p, "min"))
        return call(p, DX_EXPR_MIN);
    if (accept(p, "max"))
        return call(p, DX_EXPR_MAX);
    if (accept(p, "broadcast"))
        return call(p, DX_EXPR_BROADCAST);
    if (accept(p, "True"))
        return DX_TRUE;
    if (accept(p, "False"))
        return DX_FALSE;
    return p->failed ? DX_NO_EXPR : word(p);
}

static dx_expr power(parser *p)
{
    enum {
        MAX_EXPONENT = 1024
    };
    dx_expr base = checked(p, primary(p)), result = DX_ONE;
    if (!accept(p, "**"))
        return base;
    int64_t exponent;
    if (!dx_int_value(p->env, checked(p, primary(p)), &exponent) || exponent < 0 ||
        exponent > MAX_EXPONENT)
        return fail(p, "an exponent must be a number from 0 to 1024");
    for (base = integer(p, base); exponent > 0; exponent--)
        result = dx_mul(p->env, result, base);
    return result;
}

static dx_expr signed_power(parser *p)
{
    int sign = 0;
    for (;;) {
        if (accept(p, "-"))
            sign = sign ? -sign : -1;
        else if (accept(p, "+"))
            sign = sign ? sign : 1;
        else
            break;
    }
    dx_expr e = checked(p, power(p));
    return sign ? dx_mul(p->env, DX_SMALL(sign), integer(p, e)) : e;
}

static dx_expr product(parser *p)
{
    dx_expr e = signed_power(p);
    for (;;) {
        dx_expr (*op)(dx_env *, dx_expr, dx_expr) = dx_mul;
        if (accept(p, "//"))
            op = dx_floor_div;
        else if (accept(p, "%"))
            op = dx_mod;
        else if (*p->at == '/')
            return fail(p, "division is written '//'");
        else if (!accept(p, "*"))
            return e;
        e = checked(p, op(p->env, integer(p, e), integer(p, signed_power(p))));
    }
}

static dx_expr sum(parser *p)
{
    dx_expr first = product(p);
    if (*p->at != '+' && *p->at != '-')
        return first;
    dx_mark mark = dx_sum_begin(p->env);
    dx_sum_add(p->env, DX_ONE, integer(p, first));
    while (accept(p, "+") || accept(p, "-")) {
        dx_expr sign = p->at[-1] == '-' ? DX_MINUS_ONE : DX_ONE;
        dx_sum_add(p->env, sign, integer(p, product(p)));
    }
    return checked(p, dx_sum_end(p->env, mark));
}

/* Comparisons chain: 1 <= n <= 8. */
static dx_expr comparison(parser *p)
{
    static const struct {
        const char *token;
        dx_expr (*build)(dx_env *, dx_expr, dx_expr);
        bool mirrored;
    } operators[] = {{"==", dx_eq, false}, {"!=", dx_ne, false}, {"<=", dx_le, false},
                     {">=", dx_le, true},  {"<", dx_lt, false},  {">", dx_lt, true}};
    dx_expr left = sum(p), all = DX_TRUE;
    for (bool compared = false;; compared = true) {
        size_t i = 0;
        while (i < DX_COUNT(operators) && !accept(p, operators[i].token))
            i++;
        if (i == DX_COUNT(operators) && *p->at == '=')
            return fail(p, "equality is written '=='");
        if (i == DX_COUNT(operators))
            return compared ? all : left;
        dx_expr sides[] = {integer(p, left), integer(p, sum(p))};
        bool mirrored = operators[i].mirrored;
        all = checked(
            p, dx_and(p->env, all, operators[i].build(p->env, sides[mirrored], sides[!mirrored])));
        left = sides[1];
    }
}

static dx_expr negation(parser *p)
{
    size_t count = 0;
    while (accept(p, "not"))
        count++;
    dx_expr e = comparison(p);
    if (count)
        e = dx_as_condition(p->env, e);
    return count % 2 ? dx_not(p->env, e) : e;
}

static dx_expr conjunction(parser *p)
{
    dx_expr e = negation(p);
    while (accept(p, "and")) {
        e = condition(p, e);
        e = dx_and(p->env, e, condition(p, negation(p)));
    }
    return e;
}

static dx_expr disjunction(parser *p)
{
    dx_expr e = conjunction(p);
    while (accept(p, "or")) {
        e = condition(p, e);
        e = dx_or(p->env, e, condition(p, conjunction(p)));
    }
    return checked(p, e);
}

static dx_expr conditional(parser *p)
{
    if (p->nesting == MAX_NESTING)
        return fail(p, "the expression nests too deeply");
    p->nesting++;
    dx_expr e = disjunction(p);
    if (accept(p, "if")) {
        dx_expr test = disjunction(p);
        dx_expr otherwise = accept(p, "else") ? conditional(p) : fail(p, "expected 'else'");
        e = dx_expr_select(dx_context_of(p->env), test, e, otherwise);
    }
    p->nesting--;
    return e;
}

dx_expr dx_parse(dx_env *env, const char *text, dx_resolve_fn *resolve, void *user)
{
    parser p = {.env = env, .text = text, .at = text, .resolve = resolve, .user = user};
    (void)accept(&p, "\xef\xbb\xbf");
    dx_expr e = checked(&p, conditional(&p));
    if (*p.at)
        fail(&p, "expected an operator");
    return p.failed ? DX_NO_EXPR : dx_simplify(env, e);
}

dx_expr dx_expr_parse(dx_context *ctx, const char *text)
{
    return ctx ? dx_parse(dx_root_env(ctx), text ? text : "", NULL, NULL) : DX_NO_EXPR;
}
