#include "ir/ir.h"
#include "support/programs.h"

#include <stdio.h>

enum {
    MAX_WORD = 96,
    MAX_ITEMS = 64,
    MAX_NAMES = 256
};

typedef struct word {
    char text[MAX_WORD];
} word;

typedef struct parser {
    const char *at;
    dx_graph *graph;
    dx_value *named[MAX_NAMES];
    int name_count;
} parser;

typedef struct literal {
    dx_dtype dtype;
    int rank;
    int64_t count, ints[MAX_ITEMS];
    double floats[MAX_ITEMS];
    unsigned char bytes[8 * MAX_ITEMS];
} literal;

static void read_block(parser *p, dx_block *block);
static dx_value *read_operand(parser *p, dx_block *block, int result_count);

static bool accept(parser *p, const char *token)
{
    p->at += strspn(p->at, " \n");
    bool found = strncmp(p->at, token, strlen(token)) == 0;
    p->at += found ? strlen(token) : 0;
    return found;
}

static void expect(parser *p, const char *token)
{
    if (!accept(p, token))
        ck_abort_msg("expected '%s' at: %s", token, p->at);
}

static word take(parser *p, size_t length)
{
    word w;
    (void)snprintf(w.text, sizeof w.text, "%.*s", (int)length, p->at);
    p->at += length;
    return w;
}

static word read_word(parser *p)
{
    accept(p, "");
    return take(p,
                strspn(p->at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."));
}

static dx_dtype dtype_named(const char *name)
{
    return dx_dtype_named(name, strlen(name));
}

static void read_number(parser *p, literal *l)
{
    int64_t i = l->count++;
    if (accept(p, "true") || accept(p, "false")) {
        l->dtype = DX_BOOL;
        l->ints[i] = p->at[-2] == 'u';
        return;
    }
    char *integer_end, *end;
    l->ints[i] = strtoll(p->at, &integer_end, 10);
    l->floats[i] = strtod(p->at, &end);
    ck_assert_msg(end > p->at, "expected a number at: %s", p->at);
    l->dtype = end > integer_end ? DX_FLOAT32 : l->dtype;
    p->at = end;
}

static void pack(literal *l)
{
    size_t width = dx_dtype_info_of(l->dtype)->bytes;
    for (int64_t i = 0; i < l->count; i++) {
        float single = (float)l->floats[i];
        const void *item = l->dtype == DX_FLOAT32   ? (void *)&single
                           : l->dtype == DX_FLOAT64 ? (void *)&l->floats[i]
                                                    : (void *)&l->ints[i];
        memcpy(l->bytes + (size_t)i * width, item, width);
    }
}

static literal read_literal(parser *p)
{
    const char *start = p->at;
    dx_dtype named = dtype_named(read_word(p).text);
    if (named)
        expect(p, "(");
    else
        p->at = start;
    literal l = {.dtype = DX_INT64, .rank = accept(p, "[")};
    while (l.rank ? !accept(p, "]") : !l.count) {
        if (l.count)
            expect(p, ",");
        read_number(p, &l);
    }
    if (named)
        expect(p, ")");
    l.dtype = named ? named : l.dtype;
    pack(&l);
    return l;
}

static dx_value *read_input(parser *p, dx_block *block, dx_dtype dtype)
{
    dx_expr dims[MAX_ITEMS];
    int rank = accept(p, "...") ? DX_UNKNOWN_RANK : 0;
    while (!accept(p, "]")) {
        size_t length = 0;
        for (int depth = 0; p->at[length] && (depth || !strchr(",]", p->at[length])); length++)
            depth += (p->at[length] == '(') - (p->at[length] == ')');
        word dim = take(p, length);
        dims[rank++] = dim.text[0] == '?' ? DX_NO_EXPR : parse(dim.text);
        accept(p, ",");
    }
    return dx_block_add_input(block, NULL, dtype, rank, dims);
}

static void read_attribute(parser *p, dx_op *op, const char *name)
{
    if (accept(p, "'")) {
        dx_op_set_string(op, name, take(p, strcspn(p->at, "'")).text);
        expect(p, "'");
    } else if (accept(p, "{")) {
        read_block(p, dx_op_add_block(op, name));
        expect(p, "}");
    } else if (accept(p, "tensor(")) {
        literal l = read_literal(p);
        dx_op_set_tensor(op, name, l.dtype, l.rank, &l.count, l.bytes);
        expect(p, ")");
    } else {
        literal l = read_literal(p);
        if (l.dtype == DX_FLOAT32 && l.rank)
            dx_op_set_floats(op, name, l.floats, (size_t)l.count);
        else if (l.dtype == DX_FLOAT32)
            dx_op_set_float(op, name, l.floats[0]);
        else if (l.rank)
            dx_op_set_ints(op, name, l.ints, (size_t)l.count);
        else
            dx_op_set_int(op, name, l.ints[0]);
    }
}

static bool is_at_attribute(parser *p)
{
    const char *start = p->at;
    bool found = *read_word(p).text && accept(p, "=");
    p->at = start;
    return found;
}

static dx_value *read_op(parser *p, dx_block *block, const char *type, int result_count)
{
    dx_value *operands[MAX_ITEMS];
    size_t count = 0;
    while (accept(p, "") && *p->at != ')' && !is_at_attribute(p)) {
        operands[count++] = read_operand(p, block, 1);
        accept(p, ",");
    }
    dx_op *op = dx_block_add_op(block, type, NULL, operands, count, (size_t)result_count);
    while (!accept(p, ")")) {
        word name = read_word(p);
        expect(p, "=");
        read_attribute(p, op, name.text);
        accept(p, ",");
    }
    return dx_op_result(op, 0);
}

static dx_value *read_container(parser *p, dx_block *block, bool is_sequence)
{
    dx_value *input = read_operand(p, block, 1);
    dx_type *type = (dx_type *)input->type;
    *(is_sequence ? &type->is_sequence : &type->is_optional) = true;
    return input;
}

static dx_value *read_operand(parser *p, dx_block *block, int result_count)
{
    const char *start = p->at;
    word w = read_word(p);
    if (strcmp(w.text, "_") == 0)
        return NULL;
    if (strcmp(w.text, "sequence") == 0 || strcmp(w.text, "optional") == 0)
        return read_container(p, block, w.text[0] == 's');
    if (dtype_named(w.text) && accept(p, "["))
        return read_input(p, block, dtype_named(w.text));
    if (*w.text && !dtype_named(w.text) && accept(p, "("))
        return read_op(p, block, w.text, result_count);
    for (int i = p->name_count; i-- > 0;)
        if (strcmp(dx_value_name(p->named[i]), w.text) == 0)
            return p->named[i];
    p->at = start;
    literal l = read_literal(p);
    return dx_block_add_constant(block, NULL, l.dtype, l.rank, &l.count, l.bytes);
}

/* The names before an "=", if there is one. */
static int read_targets(parser *p, word *targets)
{
    const char *start = p->at;
    int count = 0;
    do
        targets[count++] = read_word(p);
    while (count < MAX_ITEMS && accept(p, ","));
    if (accept(p, "="))
        return count;
    p->at = start;
    return 0;
}

static void read_assignment(parser *p, dx_block *block)
{
    word targets[MAX_ITEMS];
    int count = read_targets(p, targets);
    dx_value *first = read_operand(p, block, count ? count : 1);
    for (int i = 0; i < count && p->name_count < MAX_NAMES; i++) {
        p->named[p->name_count] = first + i;
        dx_value_set_name(p->named[p->name_count++], targets[i].text);
    }
    for (int i = 0; accept(p, "") && !*p->at && i < (count ? count : 1); i++)
        dx_block_add_output(block, first + i);
}

static void read_block(parser *p, dx_block *block)
{
    int outer_names = p->name_count;
    do {
        if (accept(p, "opset ")) {
            ck_assert_int_eq(dx_graph_set_opset(p->graph, "", (int)read_literal(p).ints[0]), DX_OK);
        } else if (accept(p, "assume ")) {
            dx_expr fact = parse(take(p, strcspn(p->at, ";")).text);
            ck_assert_int_eq(dx_analysis_assume(dx_graph_analysis(p->graph), fact), DX_OK);
        } else if (accept(p, "return ")) {
            do
                dx_block_add_output(block, read_operand(p, block, 1));
            while (accept(p, ","));
        } else {
            read_assignment(p, block);
        }
    } while (accept(p, ";"));
    p->name_count = outer_names;
}

dx_graph *build_program(const char *text)
{
    parser p = {.at = text, .graph = keep_graph(dx_graph_new(ctx))};
    read_block(&p, dx_graph_block(p.graph));
    ck_assert_msg(!*p.at, "unexpected text at: %s", p.at);
    return p.graph;
}
