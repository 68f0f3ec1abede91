/* Expressions as Python text. The order of terms depends on their structure and names alone. */
#include "dimexpr/polynomial.h"

/* Python's precedence, loosest first. */
typedef enum level {
    CONDITIONAL,
    OR,
    AND,
    COMPARISON,
    SUM,
    PRODUCT,
    OPERAND
} level;

typedef struct printer {
    dx_env *env;
    dx_text *out;
    dx_alias_fn *alias;
    void *user;
    DX_VEC(dx_term) pieces; /* A stack. */
} printer;

/* A sum as it is shown: its pieces, where a quotient may stand for the remainder instead. */
typedef struct layout {
    uint32_t first, count;
    dx_expr constant, remainder_of;
} layout;

static void print(printer *p, dx_expr e, level context);

static void put(printer *p, const char *text)
{
    dx_text_put(p->out, text);
}

static dx_expr magnitude_of(dx_env *env, dx_expr integer)
{
    return dx_int_mul(env, integer, DX_SMALL(dx_int_sign(env, integer)));
}

static int compare_for_reading(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == b)
        return 0;
    if (dx_is_integer(env, a) && dx_is_integer(env, b)) {
        int order = dx_int_compare(env, magnitude_of(env, a), magnitude_of(env, b));
        return order ? order : dx_int_sign(env, b);
    }
    if (dx_is_integer(env, a) || dx_is_integer(env, b))
        return dx_is_integer(env, a) ? 1 : -1;
    const dx_node *x = dx_node_of(env, a), *y = dx_node_of(env, b);
    /* `and` and `or` are read left to right, and what protects a division must come before it. */
    if (x->partial != y->partial)
        return x->partial - y->partial;
    if (x->partial && x->depth != y->depth)
        return x->depth - y->depth;
    if (x->kind != y->kind)
        return (x->kind == DX_EXPR_PRODUCT ? 0 : x->kind) -
               (y->kind == DX_EXPR_PRODUCT ? 0 : y->kind);
    if (x->kind == DX_EXPR_SYMBOL)
        return strcmp(x->symbol->name, y->symbol->name);
    if (x->count != y->count)
        return y->count - x->count;
    int order = 0;
    for (int i = x->count; i-- > 0 && !order;)
        order = compare_for_reading(env, x->operands[x->kind == DX_EXPR_SUM ? i : x->count - 1 - i],
                                    y->operands[x->kind == DX_EXPR_SUM ? i : x->count - 1 - i]);
    return order;
}

static bool is_negative(const printer *p, dx_expr integer)
{
    return dx_int_sign(p->env, integer) < 0;
}

static void push_in_order(printer *p, uint32_t first, dx_term piece)
{
    if (!dx_vec_push(dx_context_of(p->env), p->pieces, piece))
        return;
    dx_term *pieces = p->pieces.items;
    uint32_t last = p->pieces.count - 1, place = last;
    while (first < place) {
        uint32_t middle = first + (place - first) / 2;
        int order = is_negative(p, piece.coefficient) - is_negative(p, pieces[middle].coefficient);
        if ((order ? order : compare_for_reading(p->env, piece.monomial, pieces[middle].monomial)) <
            0)
            place = middle;
        else
            first = middle + 1;
    }
    memmove(pieces + place + 1, pieces + place, (last - place) * sizeof *pieces);
    pieces[place] = piece;
}

/* Finds k*(n - d*(n // d)) in a sum. Returns k and n // d, and leaves the other terms in `sum`. */
static dx_term take_remainder(dx_env *env, dx_expr *sum)
{
    int count = dx_term_count(env, *sum);
    for (int i = 0; i < count && count > 1; i++) {
        dx_expr monomial = dx_term_at(env, *sum, i).monomial;
        for (int j = 0; j < dx_factor_count(env, monomial); j++) {
            dx_expr atom = dx_factor_at(env, monomial, j);
            if (dx_kind(env, atom) != DX_EXPR_FLOOR_DIV)
                continue;
            const dx_expr *parts = dx_node_of(env, atom)->operands;
            dx_division division = dx_divide_by_monomial(env, *sum, atom);
            dx_expr times = parts[1] == DX_ZERO
                                ? DX_NO_EXPR
                                : dx_divide_exactly(env, division.quotient, parts[1]);
            if (!dx_is_integer(env, times))
                continue;
            dx_expr rest = dx_combine(env, DX_ONE, division.rest, times, parts[0]);
            int taken = dx_term_count(env, division.rest) - dx_term_count(env, rest);
            if (rest && taken > 0 && taken == dx_term_count(env, parts[0])) {
                *sum = rest;
                return (dx_term){dx_int_neg(env, times), atom};
            }
        }
    }
    return (dx_term){0};
}

static layout lay_out(printer *p, dx_expr sum)
{
    layout shown = {.first = p->pieces.count};
    dx_term remainder = take_remainder(p->env, &sum);
    if (remainder.monomial)
        push_in_order(p, shown.first, remainder);
    for (int i = 0, count = dx_term_count(p->env, sum); i < count; i++)
        push_in_order(p, shown.first, dx_term_at(p->env, sum, i));
    shown.count = p->pieces.count - shown.first;
    shown.constant = dx_constant_term(p->env, sum);
    shown.remainder_of = remainder.monomial;
    return shown;
}

static void print_division(printer *p, dx_expr atom, const char *operator)
{
    const dx_expr *parts = dx_node_of(p->env, atom)->operands;
    print(p, parts[0], dx_kind(p->env, parts[0]) == DX_EXPR_SUM ? OPERAND : PRODUCT);
    put(p, operator);
    print(p, parts[1], OPERAND);
}

/* The term without its sign. `after_minus` if a unary minus binds to what comes first. */
static void print_piece(printer *p, const layout *sum, dx_term piece, bool after_minus)
{
    dx_expr magnitude = magnitude_of(p->env, piece.coefficient);
    if (magnitude != DX_ONE) {
        dx_int_print(p->env, p->out, magnitude);
        put(p, "*");
    }
    bool enclose = magnitude != DX_ONE || after_minus;
    if (piece.monomial == sum->remainder_of) {
        put(p, enclose ? "(" : "");
        print_division(p, piece.monomial, " % ");
        put(p, enclose ? ")" : "");
    } else {
        bool is_product = dx_kind(p->env, piece.monomial) == DX_EXPR_PRODUCT;
        print(p, piece.monomial, enclose && !is_product ? OPERAND : PRODUCT);
    }
}

/* Prints pieces [from, to) times `sign`, plus a constant. */
static void print_pieces(printer *p, const layout *sum, uint32_t from, uint32_t to, int sign,
                         dx_expr constant)
{
    bool started = false;
    bool leads_negative =
        from < to && is_negative(p, p->pieces.items[sum->first + from].coefficient) == (sign > 0);
    if (from == to || (leads_negative && dx_int_sign(p->env, constant) > 0)) {
        dx_int_print(p->env, p->out, constant);
        constant = DX_ZERO;
        started = true;
    }
    for (uint32_t i = from; i < to; i++, started = true) {
        dx_term piece = p->pieces.items[sum->first + i];
        bool minus = is_negative(p, piece.coefficient) == (sign > 0);
        if (started)
            put(p, minus ? " - " : " + ");
        else if (minus)
            put(p, "-");
        print_piece(p, sum, piece, minus && !started);
    }
    if (constant != DX_ZERO) {
        put(p, is_negative(p, constant) ? " - " : " + ");
        dx_int_print(p->env, p->out,
                     is_negative(p, constant) ? dx_int_neg(p->env, constant) : constant);
    }
}

static void print_sum(printer *p, dx_expr e)
{
    layout sum = lay_out(p, e);
    print_pieces(p, &sum, 0, sum.count, 1, sum.constant);
    p->pieces.count = sum.first;
}

/* The side with fewer terms goes to the left, and the constant to the right. */
static void print_comparison(printer *p, dx_expr e, const char *operator, const char * mirrored)
{
    layout sum = lay_out(p, e);
    uint32_t plus = 0;
    while (plus < sum.count && !is_negative(p, p->pieces.items[sum.first + plus].coefficient))
        plus++;
    uint32_t minus = sum.count - plus;
    bool by_name = operator== mirrored && plus == 1 && minus == 1 &&
                   compare_for_reading(p->env, p->pieces.items[sum.first].monomial,
                                       p->pieces.items[sum.first + 1].monomial) > 0;
    if (!plus || (minus && minus < plus) || by_name) {
        print_pieces(p, &sum, plus, sum.count, -1, DX_ZERO);
        put(p, mirrored);
        print_pieces(p, &sum, 0, plus, 1, sum.constant);
    } else {
        print_pieces(p, &sum, 0, plus, 1, DX_ZERO);
        put(p, operator);
        print_pieces(p, &sum, plus, sum.count, -1, dx_int_neg(p->env, sum.constant));
    }
    p->pieces.count = sum.first;
}

static void print_equality(printer *p, dx_expr e, const char *operator)
{
    print_comparison(p, e, operator, operator);
}

static void print_list(printer *p, const dx_node *node, const char *separator, level context)
{
    uint32_t first = p->pieces.count;
    for (int i = 0; i < node->count; i++)
        push_in_order(p, first, (dx_term){DX_ONE, node->operands[i]});
    for (uint32_t i = first, end = p->pieces.count; i < end;) {
        dx_expr operand = p->pieces.items[i].monomial;
        put(p, i > first ? separator : "");
        print(p, operand, context);
        unsigned power = 0;
        for (; i < end && p->pieces.items[i].monomial == operand; i++)
            power++;
        if (power > 1 && node->kind == DX_EXPR_PRODUCT)
            dx_text_format(p->out, "**%u", power);
    }
    p->pieces.count = first;
}

static void print_node(printer *p, dx_expr e, const dx_node *node)
{
    static const char *const functions[] = {
        [DX_EXPR_MIN] = "min(", [DX_EXPR_MAX] = "max(", [DX_EXPR_BROADCAST] = "broadcast("};
    switch (node->kind) {
    case DX_EXPR_BOOLEAN:
        put(p, e == DX_TRUE ? "True" : "False");
        break;
    case DX_EXPR_SYMBOL:
        put(p, node->symbol->name);
        break;
    case DX_EXPR_SUM:
        print_sum(p, e);
        break;
    case DX_EXPR_PRODUCT:
        print_list(p, node, "*", OPERAND);
        break;
    case DX_EXPR_FLOOR_DIV:
        print_division(p, e, " // ");
        break;
    case DX_EXPR_MIN:
    case DX_EXPR_MAX:
    case DX_EXPR_BROADCAST:
        put(p, functions[node->kind]);
        print_list(p, node, ", ", OR);
        put(p, ")");
        break;
    case DX_EXPR_SELECT:
        print(p, node->operands[1], OR);
        put(p, " if ");
        print(p, node->operands[0], OR);
        put(p, " else ");
        print(p, node->operands[2], OR);
        break;
    case DX_EXPR_IS_ZERO:
        print_equality(p, node->operands[0], " == ");
        break;
    case DX_EXPR_NOT:
        print_equality(p, dx_node_of(p->env, node->operands[0])->operands[0], " != ");
        break;
    case DX_EXPR_IS_NONNEGATIVE:
        print_comparison(p, node->operands[0], " >= ", " <= ");
        break;
    case DX_EXPR_AND:
    case DX_EXPR_OR:
        print_list(p, node, node->kind == DX_EXPR_AND ? " and " : " or ", COMPARISON);
        break;
    default:
        put(p, "?");
    }
}

static level level_of(dx_expr_kind kind)
{
    switch (kind) {
    case DX_EXPR_SELECT:
        return CONDITIONAL;
    case DX_EXPR_OR:
        return OR;
    case DX_EXPR_AND:
        return AND;
    case DX_EXPR_IS_ZERO:
    case DX_EXPR_IS_NONNEGATIVE:
    case DX_EXPR_NOT:
        return COMPARISON;
    case DX_EXPR_SUM:
        return SUM;
    case DX_EXPR_PRODUCT:
    case DX_EXPR_FLOOR_DIV:
        return PRODUCT;
    default:
        return OPERAND;
    }
}

static void print(printer *p, dx_expr e, level context)
{
    dx_expr_kind kind = dx_kind(p->env, e);
    bool is_compound_atom = kind >= DX_EXPR_FLOOR_DIV && kind <= DX_EXPR_SELECT;
    const char *alias = p->alias && is_compound_atom ? p->alias(p->user, e) : NULL;
    if (alias) {
        put(p, alias);
    } else if (kind == DX_EXPR_INTEGER) {
        dx_int_print(p->env, p->out, e);
    } else {
        bool enclose = level_of(kind) < context;
        put(p, enclose ? "(" : "");
        print_node(p, e, dx_node_of(p->env, e));
        put(p, enclose ? ")" : "");
    }
}

void dx_print_with_aliases(dx_env *env, dx_text *out, dx_expr e, dx_alias_fn *alias, void *user)
{
    printer p = {.env = env, .out = out, .alias = alias, .user = user};
    print(&p, e, CONDITIONAL);
    free(p.pieces.items);
}

void dx_print(dx_env *env, dx_text *out, dx_expr e)
{
    dx_print_with_aliases(env, out, e, NULL, NULL);
}

char *dx_expr_print(dx_context *ctx, dx_expr e)
{
    if (!ctx || !dx_check_expr(ctx, e))
        return NULL;
    dx_text text = {.ctx = ctx};
    dx_print(dx_root_env(ctx), &text, e);
    return dx_text_finish(&text);
}
