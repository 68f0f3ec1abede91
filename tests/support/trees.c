#include "support/trees.h"

#include "support/random.h"

#include <inttypes.h>

enum kind {
    CONSTANT,
    SYMBOL,
    ADD,
    SUB,
    MUL,
    DIV,
    MOD,
    MIN,
    MAX,
    BROADCAST,
    EQUAL,
    LESS_EQUAL,
    AND,
    OR,
    NOT,
    SELECT
};

static const struct {
    const char *name;
    int64_t min, max;
} symbols[TREE_SYMBOLS] = {
    {"a", 1, INT64_MAX}, {"b", 0, INT64_MAX}, {"c", INT64_MIN, INT64_MAX}, {"d", 0, 9}};

static const struct {
    const char *text;
    dx_expr (*build)(dx_context *, dx_expr, dx_expr);
} binaries[] = {
    [ADD] = {"+", dx_expr_add},      [SUB] = {"-", dx_expr_sub},
    [MUL] = {"*", dx_expr_mul},      [DIV] = {"//", dx_expr_floor_div},
    [MOD] = {"%", dx_expr_mod},      [MIN] = {"min", dx_expr_min},
    [MAX] = {"max", dx_expr_max},    [BROADCAST] = {"broadcast", dx_expr_broadcast},
    [EQUAL] = {"==", dx_expr_equal}, [LESS_EQUAL] = {"<=", dx_expr_less_equal},
    [AND] = {"and", dx_expr_and},    [OR] = {"or", dx_expr_or},
};

static const int64_t large[] = {INT64_MAX,
                                INT64_MAX - 1,
                                INT64_MIN,
                                INT64_MIN + 1,
                                INT32_MAX,
                                INT32_MIN,
                                1 << 30,
                                -(1 << 30),
                                INT64_C(1) << 61,
                                -(INT64_C(1) << 61),
                                (INT64_C(1) << 61) + 1,
                                INT64_C(3) << 40};

static const tree *plant(forest *f, tree node)
{
    f->nodes[f->count] = node;
    return &f->nodes[f->count++];
}

static const tree *random_constant(forest *f)
{
    static const int64_t usual[] = {0, 1, 1, 2, 2, 2, 3, 4, 4, 5, 6, 7, 8, 16, -1, -2, -3};
    return plant(f, (tree){.kind = CONSTANT,
                           .value = f->large_constants && !random_between(0, 7) ? PICK(large)
                                                                                : PICK(usual)});
}

/* Most rewrites need a part that occurs twice. */
static const tree *random_leaf(forest *f)
{
    const tree *earlier =
        f->count && !random_between(0, 4) ? &f->nodes[random_between(0, f->count - 1)] : NULL;
    if (earlier && earlier->kind >= ADD && earlier->kind < EQUAL &&
        earlier->operands[0]->kind <= MUL && earlier->operands[1]->kind <= SYMBOL)
        return earlier;
    return random_between(0, 2)
               ? plant(f, (tree){.kind = SYMBOL, .value = random_between(0, TREE_SYMBOLS - 1)})
               : random_constant(f);
}

const tree *random_integer_tree(forest *f, int depth)
{
    static const int kinds[] = {SYMBOL, ADD, ADD, ADD, SUB, SUB, MUL,       MUL,
                                DIV,    DIV, DIV, MOD, MIN, MAX, BROADCAST, SELECT};
    tree node = {.kind = depth > 0 ? PICK(kinds) : SYMBOL};
    if (node.kind == SYMBOL)
        return random_leaf(f);
    node.operands[0] = random_integer_tree(f, depth - 1);
    bool by_constant = node.kind >= MUL && node.kind <= MOD && random_between(0, 3);
    node.operands[1] = by_constant ? random_constant(f) : random_integer_tree(f, depth - 1);
    if (node.kind == SELECT)
        node.operands[2] = random_condition_tree(f, depth - 2);
    return plant(f, node);
}

const tree *random_condition_tree(forest *f, int depth)
{
    static const int kinds[] = {EQUAL, EQUAL, LESS_EQUAL, LESS_EQUAL, LESS_EQUAL, AND, OR, NOT};
    tree node = {.kind = kinds[random_between(0, depth > 0 ? COUNT(kinds) - 1 : 4)]};
    for (int i = 0; i < (node.kind == NOT ? 1 : 2); i++)
        node.operands[i] = node.kind >= AND ? random_condition_tree(f, depth - 1)
                                            : random_integer_tree(f, depth - i);
    return plant(f, node);
}

point random_point(bool extreme)
{
    point p;
    for (int i = 0; i < TREE_SYMBOLS; i++) {
        int64_t reach = random_between(0, 2) ? 4 : 40;
        int64_t value = extreme && !random_between(0, 2)
                            ? PICK(large)
                            : random_between(symbols[i].min < 0 ? -reach : 0, reach);
        p.at[i] = value < symbols[i].min   ? symbols[i].min
                  : value > symbols[i].max ? symbols[i].max
                                           : value;
    }
    return p;
}

/* Leaves the result in x. */
static bool apply(int kind, mpz_t x, const mpz_t y)
{
    int order = mpz_cmp(x, y);
    bool x_is_one = mpz_cmp_si(x, 1) == 0;
    switch (kind) {
    case ADD:
    case SUB:
    case MUL:
        (kind == ADD ? mpz_add : kind == SUB ? mpz_sub : mpz_mul)(x, x, y);
        return true;
    case DIV:
    case MOD:
        if (mpz_sgn(y))
            (kind == DIV ? mpz_fdiv_q : mpz_fdiv_r)(x, x, y);
        return mpz_sgn(y) != 0;
    case MIN:
    case MAX:
        mpz_set(x, (order < 0) == (kind == MIN) ? x : y);
        return true;
    case BROADCAST:
        mpz_set(x, x_is_one ? y : x);
        return mpz_sgn(x) >= 0 && (!order || x_is_one || mpz_cmp_si(y, 1) == 0);
    case AND:
    case OR:
        (kind == AND ? mpz_and : mpz_ior)(x, x, y);
        return true;
    default:
        mpz_set_si(x, kind == EQUAL ? order == 0 : order <= 0);
        return true;
    }
}

bool evaluate_tree(const tree *t, const point *p, mpz_t value)
{
    if (t->kind <= SYMBOL) {
        mpz_set_si(value, t->kind == CONSTANT ? t->value : p->at[t->value]);
        return true;
    }
    if (!evaluate_tree(t->operands[t->kind == SELECT ? 2 : 0], p, value))
        return false;
    if (t->kind == SELECT)
        return evaluate_tree(t->operands[!mpz_sgn(value)], p, value);
    if (t->kind == NOT)
        mpz_ui_sub(value, 1, value);
    if (t->kind == NOT || (t->kind >= AND && mpz_sgn(value) == (t->kind == OR)))
        return true;
    mpz_t other;
    mpz_init(other);
    bool defined = evaluate_tree(t->operands[1], p, other) && apply(t->kind, value, other);
    mpz_clear(other);
    return defined;
}

bool holds_at(const tree *condition, const point *p)
{
    mpz_t value;
    mpz_init(value);
    bool holds = evaluate_tree(condition, p, value) && mpz_sgn(value);
    mpz_clear(value);
    return holds;
}

static dx_expr symbol_at(dx_context *ctx, int64_t index)
{
    return dx_expr_symbol(ctx, symbols[index].name, symbols[index].min, symbols[index].max);
}

void tree_symbols(dx_context *ctx, dx_expr *handles)
{
    for (int i = 0; i < TREE_SYMBOLS; i++)
        handles[i] = symbol_at(ctx, i);
}

dx_expr build_tree(dx_context *ctx, const tree *t)
{
    if (t->kind <= SYMBOL)
        return t->kind == CONSTANT ? dx_expr_integer(ctx, t->value) : symbol_at(ctx, t->value);
    dx_expr x = build_tree(ctx, t->operands[0]);
    if (t->kind == NOT)
        return dx_expr_not(ctx, x);
    dx_expr y = build_tree(ctx, t->operands[1]);
    return t->kind == SELECT ? dx_expr_select(ctx, build_tree(ctx, t->operands[2]), x, y)
                             : binaries[t->kind].build(ctx, x, y);
}

void print_tree(FILE *out, const tree *t)
{
    if (t->kind <= SYMBOL) {
        (void)(t->kind == CONSTANT ? fprintf(out, "%" PRId64, t->value)
                                   : fputs(symbols[t->value].name, out));
        return;
    }
    bool is_call = t->kind >= MIN && t->kind <= BROADCAST;
    (void)fprintf(out, "%s(%s", is_call ? binaries[t->kind].text : "",
                  t->kind == NOT ? "not " : "");
    print_tree(out, t->operands[0]);
    if (t->kind == SELECT) {
        (void)fputs(" if ", out);
        print_tree(out, t->operands[2]);
    }
    if (t->kind != NOT) {
        (void)fprintf(out, " %s ",
                      is_call             ? ","
                      : t->kind == SELECT ? "else"
                                          : binaries[t->kind].text);
        print_tree(out, t->operands[1]);
    }
    (void)fputs(")", out);
}

bool has_value(dx_context *ctx, dx_expr e, const point *p, const mpz_t value)
{
    dx_expr handles[TREE_SYMBOLS];
    tree_symbols(ctx, handles);
    int64_t result;
    dx_status status = dx_expr_evaluate(ctx, e, handles, p->at, TREE_SYMBOLS, &result);
    return mpz_fits_slong_p(value) ? status == DX_OK && result == mpz_get_si(value)
                                   : status == DX_ERROR_LIMIT;
}
