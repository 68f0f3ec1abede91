/* Parsing a formula, and finding what its names stand for. */
#include "fusion/formula.h"

#include <ctype.h>
#include <math.h>

const dx_function_info dx_functions[DX_FUNCTION_COUNT] = {
    [DX_F_COPY] = {"copy", 1},   [DX_F_ADD] = {"add", 2},   [DX_F_SUB] = {"sub", 2},
    [DX_F_MUL] = {"mul", 2},     [DX_F_MIN] = {"min", 2},   [DX_F_MAX] = {"max", 2},
    [DX_F_NEG] = {"neg", 1},     [DX_F_ABS] = {"abs", 1},   [DX_F_WHERE] = {"where", 3},
    [DX_F_EQUAL] = {"equal", 2}, [DX_F_LESS] = {"less", 2}, [DX_F_LESS_EQUAL] = {"less_equal", 2},
    [DX_F_AND] = {"and", 2},     [DX_F_OR] = {"or", 2},     [DX_F_NOT] = {"not", 1},
    [DX_F_DIV] = {"div", 2},     [DX_F_POW] = {"pow", 2},   [DX_F_SQRT] = {"sqrt", 1},
    [DX_F_EXP] = {"exp", 1},     [DX_F_LOG] = {"log", 1},   [DX_F_TANH] = {"tanh", 1},
    [DX_F_ERF] = {"erf", 1},     [DX_F_SIN] = {"sin", 1},   [DX_F_COS] = {"cos", 1},
    [DX_F_FLOOR] = {"floor", 1}, [DX_F_CEIL] = {"ceil", 1}, [DX_F_ROUND] = {"round", 1},
};

static const struct {
    const char *name;
    dx_term_kind kind;
    dx_function function;
} tensor_functions[] = {
    {"sum", DX_TERM_REDUCE, DX_F_ADD},
    {"prod", DX_TERM_REDUCE, DX_F_MUL},
    {"amin", DX_TERM_REDUCE, DX_F_MIN},
    {"amax", DX_TERM_REDUCE, DX_F_MAX},
    {"mean", DX_TERM_MEAN},
    {"channels", DX_TERM_CHANNELS},
    {"spread", DX_TERM_SPREAD},
    {"reshape", DX_TERM_RESHAPE},
    {"transpose", DX_TERM_TRANSPOSE},
    {"slice", DX_TERM_SLICE},
};

enum {
    MAX_INTEGER = 1 << 24, /* A larger one is read as a float. */
    MAX_EXPONENT = 400     /* Past that of any double. */
};

typedef struct parser {
    dx_formula *formula;
    const char *at;
    int depth;
} parser;

static int expect(parser *p, const char *what)
{
    if (!p->formula->expected) {
        p->formula->expected = what;
        p->formula->at = p->at;
    }
    p->at = ""; /* Ends every loop. */
    return 0;
}

static bool accept(parser *p, char token)
{
    p->at += strspn(p->at, " \t\r\n");
    bool found = token && *p->at == token;
    p->at += found;
    return found;
}

static int add(parser *p, dx_formula_term term)
{
    if (p->formula->count == DX_MAX_TERMS)
        return expect(p, "a shorter formula");
    p->formula->terms[p->formula->count] = term;
    return p->formula->count++;
}

static int add_map(parser *p, dx_function function, int x, int y)
{
    return add(p, (dx_formula_term){DX_TERM_MAP, function, {x, y}});
}

static int read_sum(parser *p);

static int read_call(parser *p, dx_span name)
{
    dx_formula_term term = {DX_TERM_NAME};
    for (int f = 0; f < DX_FUNCTION_COUNT; f++)
        if (dx_span_is(name, dx_functions[f].name))
            term = (dx_formula_term){DX_TERM_MAP, (dx_function)f};
    for (size_t i = 0; i < DX_COUNT(tensor_functions); i++)
        if (dx_span_is(name, tensor_functions[i].name))
            term = (dx_formula_term){tensor_functions[i].kind, tensor_functions[i].function};
    if (term.kind == DX_TERM_NAME) {
        p->at = name.data;
        return expect(p, "a known function");
    }
    int arity = term.kind == DX_TERM_MAP ? dx_functions[term.function].arity : 1;
    for (int i = 0; i < arity; i++)
        term.operands[i] = i && !accept(p, ',') ? expect(p, "','") : read_sum(p);
    return accept(p, ')') ? add(p, term) : expect(p, "')'");
}

/* Appends the digits to `number`, and returns how many there are. */
static int read_digits(parser *p, double *number)
{
    int count = 0;
    for (; isdigit((unsigned char)*p->at) && count < MAX_EXPONENT; count++)
        *number = 10 * *number + (*p->at++ - '0');
    return count;
}

/* By hand, since strtod depends on the host's locale. */
static int read_number(parser *p)
{
    double digits = 0, exponent = 0;
    int whole = read_digits(p, &digits);
    const char *end_of_whole = p->at;
    p->at += *p->at == '.';
    int decimals = read_digits(p, &digits);
    if (!whole && !decimals)
        return expect(p, "a number, a name or '('");
    if (*p->at == 'e' || *p->at == 'E') {
        p->at++;
        bool is_negative = accept(p, '-');
        if (!read_digits(p, &exponent))
            return expect(p, "an exponent");
        exponent = is_negative ? -exponent : exponent;
    }
    bool is_integer = p->at == end_of_whole && digits <= MAX_INTEGER;
    return add(p, (dx_formula_term){is_integer ? DX_TERM_INTEGER : DX_TERM_FLOAT,
                                    .number = digits / pow(10, decimals - exponent)});
}

static int read_atom(parser *p)
{
    dx_span name = {p->at, 0};
    while (!isdigit((unsigned char)*name.data) && (isalnum((unsigned char)*p->at) || *p->at == '_'))
        name.size = (size_t)(++p->at - name.data);
    if (name.size)
        return accept(p, '(') ? read_call(p, name)
                              : add(p, (dx_formula_term){DX_TERM_NAME, .name = name});
    if (!accept(p, '('))
        return read_number(p);
    int inner = read_sum(p);
    return accept(p, ')') ? inner : expect(p, "')'");
}

static int read_factor(parser *p)
{
    if (p->depth == DX_MAX_TERMS)
        return expect(p, "a shorter formula");
    p->depth++;
    int found = accept(p, '-') ? add_map(p, DX_F_NEG, read_factor(p), 0) : read_atom(p);
    if (accept(p, '?'))
        found = add(p, (dx_formula_term){DX_TERM_FALLBACK, .operands = {found, read_factor(p)}});
    p->depth--;
    return found;
}

static int read_product(parser *p)
{
    int left = read_factor(p);
    for (bool times; (times = accept(p, '*')) || accept(p, '/');)
        left = add_map(p, times ? DX_F_MUL : DX_F_DIV, left, read_factor(p));
    return left;
}

static int read_sum(parser *p)
{
    int left = read_product(p);
    for (bool plus; (plus = accept(p, '+')) || accept(p, '-');)
        left = add_map(p, plus ? DX_F_ADD : DX_F_SUB, left, read_product(p));
    return left;
}

bool dx_parse_formula(const char *text, dx_formula *formula)
{
    parser p = {formula, text};
    formula->count = 0;
    formula->expected = NULL;
    read_sum(&p);
    if (*p.at)
        expect(&p, "an operator or the end");
    return !formula->expected;
}

bool dx_formula_reduces(const dx_formula *formula)
{
    for (int i = 0; i < formula->count; i++)
        if (formula->terms[i].kind == DX_TERM_REDUCE || formula->terms[i].kind == DX_TERM_MEAN)
            return true;
    return false;
}

bool dx_has_attribute_beyond_formula(const dx_op *op)
{
    for (const dx_attribute *a = op->attributes; a && !op->def->has_host_formula; a = a->next)
        if (a->kind != DX_ATTRIBUTE_BLOCK && !dx_lists(op->def->record.attributes, a->name) &&
            !dx_lists(op->def->dialect->annotations, a->name))
            return true;
    return false;
}

bool dx_computes_formula(const dx_op *op)
{
    const dx_op_def *def = op->def;
    dx_traits traits = dx_traits_of(op);
    if (def->has_host_formula)
        return traits & DX_PURE;
    /* A group would have to write to the operand too. */
    bool is_in_place =
        traits & DX_IN_PLACE || (traits & DX_CHANGES_ANY && !(traits & DX_OWN_FIRST_RESULT));
    return def->record.formula && !def->host_rule && !is_in_place && dx_is_of_known_version(op);
}

int dx_operand_named(dx_span name)
{
    const char *operands = "xyzuv", *operand = name.size == 1 ? strchr(operands, *name.data) : NULL;
    return operand ? (int)(operand - operands) : -1;
}

const dx_attribute *dx_number_named(const dx_op *op, dx_span name)
{
    const dx_attribute *a = op->attributes;
    while (a && !(dx_span_is(name, a->name) && a->count == 1 && a->kind <= DX_ATTRIBUTE_FLOATS))
        a = a->next;
    return a;
}
