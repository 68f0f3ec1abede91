/* cinn_op.generate_shape, which computes a shape from expressions in its attributes:
 *
 *     output_dim_exprs:[["Mul","S0",(Int64)2],"S1"]
 *     symbol_bindings:[["ShapeSymbolBinding","S0",(Int64)0,(Int64)1],...]
 *
 * A binding names an operand, and one of its axes or elements. Nested lists arrive as text. */
#include "dialects/pir/ops/rules.h"

enum {
    MAX_DEPTH = 32 /* Of an expression: bounds the recursion. */
};

static bool accept(const char **at, char token)
{
    *at += strspn(*at, " ,");
    bool found = **at == token;
    *at += found;
    return found;
}

/* A name or a number, without its quotes and its type. */
static dx_span read_word(const char **at)
{
    if (accept(at, '(')) {
        *at += strcspn(*at, ")");
        accept(at, ')');
    }
    bool is_quoted = accept(at, '"');
    dx_span word = {*at, strcspn(*at, "\",[] ")};
    *at += word.size;
    if (is_quoted)
        accept(at, '"');
    return word;
}

static dx_expr number_of(dx_env *env, dx_span word)
{
    size_t sign = word.size && word.data[0] == '-';
    dx_expr value = word.size > sign ? DX_ZERO : DX_NO_EXPR;
    for (size_t i = sign; value && i < word.size; i++)
        value = word.data[i] < '0' || word.data[i] > '9'
                    ? DX_NO_EXPR
                    : dx_add(env, dx_mul(env, value, DX_SMALL(10)), DX_SMALL(word.data[i] - '0'));
    return sign ? dx_neg(env, value) : value;
}

static dx_expr bound_to(dx_rule *r, dx_span symbol)
{
    const char *at = dx_attr_string(r, "symbol_bindings", "");
    for (accept(&at, '['); accept(&at, '['); accept(&at, ']')) {
        dx_span kind = read_word(&at), name = read_word(&at);
        dx_expr operand = number_of(r->env, read_word(&at)),
                place = number_of(r->env, read_word(&at));
        if (name.size != symbol.size || memcmp(name.data, symbol.data, name.size) != 0)
            continue;
        if (!dx_is_small(operand) || !dx_is_small(place) || dx_small_value(place) < 0)
            break;
        const dx_shape *source = dx_tensor_operand(r, dx_small_value(operand));
        if (dx_span_is(kind, "ShapeSymbolBinding"))
            return dx_dim(dx_dims_of(source), dx_small_value(place));
        return dx_dtype_is_integer(source->dtype)
                   ? dx_shape_element(source, (size_t)dx_small_value(place))
                   : DX_NO_EXPR;
    }
    return DX_NO_EXPR;
}

/* Older versions have a Reciprocal, which does not say where it rounds. */
static dx_expr combine(dx_rule *r, dx_span name, dx_expr a, dx_expr b)
{
    static const struct {
        const char *name;
        dx_operator op;
    } operators[] = {
        {"Add", DX_ADD}, {"Mul", DX_MUL}, {"Div", DX_DIV}, {"Max", DX_MAX}, {"Min", DX_MIN}};
    for (size_t i = 0; i < DX_COUNT(operators); i++)
        if (dx_span_is(name, operators[i].name))
            return dx_apply(r, operators[i].op, DX_INT64, a, b);
    return dx_span_is(name, "Broadcast") ? dx_broadcast_dims(r, DX_DIMS(a), DX_DIMS(b)).at[0]
                                         : DX_NO_EXPR;
}

static dx_expr read_expression(dx_rule *r, const char **at, int depth)
{
    bool is_compound = accept(at, '[');
    dx_span word = read_word(at);
    if (!word.size || depth > MAX_DEPTH)
        dx_give_up(r);
    if (!is_compound) {
        dx_expr number = number_of(r->env, word);
        return number ? number : bound_to(r, word);
    }
    dx_expr value = r->stopped ? DX_NO_EXPR : read_expression(r, at, depth + 1);
    if (accept(at, ']'))
        return dx_span_is(word, "Negative")     ? dx_neg(r->env, value)
               : combine(r, word, value, value) ? value
                                                : DX_NO_EXPR;
    do
        value = r->stopped ? value : combine(r, word, value, read_expression(r, at, depth + 1));
    while (!r->stopped && !accept(at, ']'));
    return value;
}

/* A list of numbers alone, or of names alone, is an attribute like any other. */
static dx_dims read_outputs(dx_rule *r)
{
    const dx_attribute *listed = dx_find_attribute(r->op, "output_dim_exprs");
    if (!listed || listed->kind != DX_ATTRIBUTE_STRINGS)
        return dx_attr_list(r, "output_dim_exprs");
    dx_dims outputs = {0};
    for (uint32_t i = 0; i < listed->count; i++) {
        const char *at = listed->strings[i];
        bool is_list = accept(&at, '[');
        do
            dx_push(&outputs, read_expression(r, &at, 0));
        while (is_list && !r->stopped && !accept(&at, ']'));
    }
    if (outputs.rank == DX_MAX_LIST)
        dx_give_up(r);
    return outputs;
}

/* Only the declared type tells the dtype, and whether one number is a scalar. */
void dx_pir_generate_shape(dx_rule *r)
{
    const dx_type *type = dx_result_count(r) ? r->op->results[0].type : NULL;
    dx_dtype dtype = type && type->dtype ? type->dtype : DX_INT64;
    dx_set_dtype(r, 0, dtype);
    dx_dims outputs = read_outputs(r), dims = DX_DIMS(DX_SMALL(outputs.rank));
    if (outputs.rank == 1 && type && type->rank >= 0 && type->rank <= DX_MAX_RANK)
        dims = dx_filled(type->rank, DX_ONE);
    dx_set_result(r, 0, dims);
    dx_expr *elements = dx_new_elements(r, 0);
    for (int i = 0; elements && i < outputs.rank; i++)
        elements[i] = dx_convert(r, outputs.at[i], DX_INT64, dtype);
}
