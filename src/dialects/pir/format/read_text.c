/* The blocks, ops and values of a printed program. */
#include "dialects/pir/format/text.h"

#define NAME_END ",(){}[]:="

/* A value as an op's line mentions it. */
typedef struct mention {
    dx_name *name; /* NULL for the null value. */
    dx_line line;
    dx_value **slot; /* Where the value goes, if it is defined only later. */
    const dx_block *block;
} mention;

typedef DX_VEC(mention) mentions;

typedef struct parser {
    dx_scanner in;
    mentions results, operands;
    mentions pending; /* Only ONNX allows a use before the definition. */
} parser;

static void advance(parser *p)
{
    if (dx_pir_reading(dx_reader_of(&p->in)))
        p->in.line = dx_next_line(p->in.line);
}

/* Its name is the value's: "%3" and "%arg_0" as they stand, any other without the sign. */
static mention scan_mention(dx_scanner *in)
{
    dx_pir_reader *reader = dx_reader_of(in);
    dx_scan_peek(in);
    mention read = {.line = in->line};
    if (dx_scan_accept(in, "<<NULL VALUE>>") || !dx_scan_expect(in, "%"))
        return read;
    bool is_quoted = dx_scan_peek(in) == '"';
    const char *name = dx_scan_name(in, NAME_END);
    bool is_number = (*name >= '0' && *name <= '9') || strncmp(name, "arg_", strlen("arg_")) == 0;
    if (!*name)
        dx_scan_fail(in, "expected a value's name");
    dx_text_format(&reader->scratch, "%s%s", is_number && !is_quoted ? "%" : "", name);
    read.name = dx_names_intern(&reader->values, &reader->graph->arena,
                                dx_text_view(&reader->scratch), reader->scratch.bytes.count);
    dx_text_clear(&reader->scratch);
    return read;
}

static void fail_at(parser *p, mention culprit, const char *problem)
{
    const char *name = culprit.name ? culprit.name->text : "<<NULL VALUE>>";
    p->in.line = culprit.line;
    dx_scan_fail(&p->in, "%s%.200s %s", strchr("%<", *name) ? "" : "%", name, problem);
}

static dx_value *visible_value(mention use, const dx_block *block)
{
    dx_value *value = use.name ? use.name->meaning : NULL;
    const dx_op *around = block->parent;
    while (value && around && around != value->op)
        around = around->block->parent;
    return value && !around && dx_is_visible(value, block) ? value : NULL;
}

static void define(parser *p, mention definition, dx_value *value)
{
    if (!definition.name)
        return;
    if (visible_value(definition, value->block))
        fail_at(p, definition, "is defined twice");
    definition.name->meaning = value;
    value->name = definition.name->text;
}

/* The rest of "(%0, %1)", or of a loop's "(cond=%0, inputs=%1, %2)". */
static void scan_mentions(parser *p, mentions *list)
{
    list->count = 0;
    for (uint32_t count = 0; dx_scan_more(&p->in, &count, ")");) {
        (void)dx_scan_accept(&p->in, "cond=");
        if (!dx_scan_accept(&p->in, "inputs=") || dx_scan_peek(&p->in) != ')')
            (void)dx_vec_push(dx_reader_of(&p->in)->ctx, *list, scan_mention(&p->in));
    }
}

static void link_values(parser *p, dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        mention use = p->operands.items[i];
        op->operands[i] = visible_value(use, op->block);
        use.slot = &op->operands[i];
        use.block = op->block;
        if (!use.name || op->operands[i])
            continue;
        if (!op->block->graph->opsets.count || dx_op_is(op, "cf.yield"))
            fail_at(p, use, "is not defined here");
        (void)dx_vec_push(dx_reader_of(&p->in)->ctx, p->pending, use);
    }
    for (uint32_t i = 0; i < op->result_count; i++)
        define(p, p->results.items[i], &op->results[i]);
}

/* What may stand in brackets after an op's type. */
typedef struct tags {
    const char *id, *name;
    int16_t version;
} tags;

static int16_t scan_version(dx_scanner *in)
{
    int64_t version;
    if (dx_parse_integer(dx_scan_word(in, ",]"), &version) && version >= 0 &&
        version <= DX_NEWEST_OPSET)
        return (int16_t)version;
    return dx_scan_fail(in, "expected a version");
}

static void scan_tags(dx_scanner *in, tags *read)
{
    while (dx_scan_accept(in, "[")) {
        if (dx_scan_accept(in, "id:"))
            read->id = dx_pir_keep(dx_reader_of(in), dx_scan_word(in, "]"));
        else if (dx_scan_accept(in, "name:"))
            read->name = dx_scan_name(in, "]");
        else if (dx_scan_accept(in, "opset:"))
            read->version = scan_version(in);
        dx_scan_expect(in, "]");
    }
}

/* Keyword arguments and a loop's values are printed without a type, but their users list it. */
static void scan_signature(dx_scanner *in, dx_op *op)
{
    uint32_t count = 0;
    if (dx_scan_accept(in, ":") && dx_scan_expect(in, "(")) {
        while (dx_scan_more(in, &count, ")")) {
            const dx_type *type = dx_scan_type(in);
            dx_value *operand = dx_op_operand(op, count - 1);
            if (operand && !operand->type && !operand->constant)
                operand->type = type;
        }
        if (count != op->operand_count)
            dx_scan_fail(in, "expected %u operand types", (unsigned)op->operand_count);
        if (!dx_scan_peek(in))
            dx_scan_expect(in, "->");
    }
    if (!dx_scan_accept(in, "->"))
        return;
    for (uint32_t i = 0; i < op->result_count && (!i || dx_scan_expect(in, ",")); i++)
        op->results[i].type = dx_scan_type(in);
}

static bool at_opening_brace(dx_scanner *in)
{
    return dx_scan_peek(in) == '{' && in->line.at + 1 == in->line.end;
}

static dx_op *scan_op(parser *p, dx_block *block)
{
    dx_scanner *in = &p->in;
    dx_pir_reader *reader = dx_reader_of(in);
    dx_scan_expect(in, "(");
    scan_mentions(p, &p->results);
    dx_scan_expect(in, "=");
    const char *type = dx_scan_name(in, "([");
    tags read = {.name = "", .version = dx_version_for(reader->graph, type)};
    if (!*type)
        dx_scan_fail(in, "expected an op's name");
    scan_tags(in, &read);
    dx_scan_expect(in, "(");
    scan_mentions(p, &p->operands);
    dx_op *op = dx_pir_reading(reader)
                    ? dx_new_op(block, dx_op_def_of(reader->graph, type, strlen(type)),
                                p->operands.count, p->results.count)
                    : NULL;
    if (!op)
        return NULL;
    op->name = read.name;
    op->version = read.version;
    if (read.id && dx_vec_extend(reader->ctx, reader->source->ids, (size_t)op->id + 1))
        reader->source->ids.items[op->id] = read.id;
    link_values(p, op);
    if (!at_opening_brace(in) && dx_scan_accept(in, "{"))
        dx_scan_attributes(in, op);
    scan_signature(in, op);
    /* Print hooks add a comment; Paddle's own adds braces. */
    if (dx_scan_peek(in) && !strchr("{/", dx_scan_peek(in)))
        dx_scan_fail(in, "expected the end of the line");
    return op;
}

static void read_block(parser *p, dx_block *block);

static void read_op(parser *p, dx_block *block)
{
    dx_pir_reader *reader = dx_reader_of(&p->in);
    dx_line first = p->in.line;
    dx_op *op = scan_op(p, block);
    bool has_region = at_opening_brace(&p->in);
    while (op && dx_pir_reading(reader)) {
        if (!has_region && dx_next_line(p->in.line).kind != DX_LINE_OPEN)
            break;
        if (!has_region)
            advance(p);
        read_block(p, dx_pir_add_region(reader, op, NULL));
        has_region = p->in.line.kind == DX_LINE_ELSE;
    }
    const char *problem = op && dx_pir_reading(reader) ? dx_pir_finish_op(reader, op) : NULL;
    if (problem) {
        p->in.line = first;
        dx_scan_fail(&p->in, "%s", problem);
    }
}

/* "%name {attributes} : type". Paddle does not save an argument's attributes, so they are skipped.
 */
static void read_argument(parser *p, dx_block *block, bool is_constant)
{
    dx_scanner *in = &p->in;
    mention definition = scan_mention(in);
    dx_value *value = dx_new_value(block, "");
    if (!value)
        return;
    define(p, definition, value);
    if (dx_scan_accept(in, "{")) {
        dx_scan_balanced(in, "}");
        dx_scan_expect(in, "}");
    }
    if (is_constant) {
        value->constant = dx_scan_expect(in, ":") ? dx_scan_tensor(in) : NULL;
        (void)dx_vec_push(dx_reader_of(in)->ctx, block->constants, value);
        return;
    }
    value->type = dx_scan_accept(in, ":") ? dx_scan_type(in) : NULL;
    if (strncmp(value->name, "kwarg_", strlen("kwarg_")) == 0)
        dx_pir_add_keyword(dx_reader_of(in), value, value->name + strlen("kwarg_"));
    else
        (void)dx_vec_push(dx_reader_of(in)->ctx, block->inputs, value);
}

static void read_opset(dx_scanner *in)
{
    dx_opset opset = {.domain = dx_scan_name(in, "")};
    opset.version = scan_version(in);
    (void)dx_vec_push(dx_reader_of(in)->ctx, dx_reader_of(in)->graph->opsets, opset);
}

static void read_header(parser *p, dx_block *block)
{
    dx_scanner *in = &p->in;
    if (dx_scan_accept(in, "^opset:")) {
        read_opset(in);
    } else if (dx_scan_accept(in, "^version:")) {
        dx_reader_of(in)->source->version = scan_version(in);
    } else if (block->parent && !block->ops.count && dx_scan_accept(in, "^region:")) {
        block->parent->attributes->name = dx_scan_name(in, "");
    } else if (dx_scan_accept(in, "^const:")) {
        read_argument(p, block, true);
    } else {
        (void)(dx_scan_accept(in, "^kw:") || dx_scan_accept(in, "^"));
        for (bool more = dx_scan_peek(in); more; more = dx_scan_accept(in, ","))
            read_argument(p, block, false);
    }
    if (dx_scan_peek(in))
        dx_scan_fail(in, "expected the end of the line");
}

/* From the line that opens it to the one that closes it. */
static void read_block(parser *p, dx_block *block)
{
    unsigned opened = p->in.line.number;
    if (!block)
        dx_fail(dx_reader_of(&p->in)->ctx, dx_reader_of(&p->in)->ctx->status, "line %u: %s", opened,
                dx_reader_of(&p->in)->ctx->message);
    for (advance(p); block && dx_pir_reading(dx_reader_of(&p->in)); advance(p)) {
        int kind = p->in.line.kind;
        if (kind == DX_LINE_CLOSE || (kind == DX_LINE_ELSE && block->parent))
            return;
        if (kind == DX_LINE_OP)
            read_op(p, block);
        else if (kind == DX_LINE_HEADER)
            read_header(p, block);
        else
            dx_scan_fail(&p->in, "expected an op, or the '}' for line %u", opened);
    }
}

void dx_pir_read_text(dx_pir_reader *reader, dx_span bytes, int program)
{
    int count;
    parser p = {.in = {reader->graph, &reader->scratch, &reader->failed, reader,
                       dx_find_program(bytes, program, &count)}};
    if (!count)
        reader->failed = dx_fail(reader->ctx, DX_ERROR_FORMAT,
                                 "no PIR program found: expected a line that ends in '{', then "
                                 "one op on each line, then '}'");
    else if (p.in.line.kind == DX_LINE_END)
        reader->failed = dx_fail(reader->ctx, DX_ERROR_ARGUMENT, "the text holds only %d program%s",
                                 count, count == 1 ? "" : "s");
    else
        read_block(&p, reader->graph->top);
    for (uint32_t i = 0; i < p.pending.count && dx_pir_reading(reader); i++) {
        mention use = p.pending.items[i];
        *use.slot = visible_value(use, use.block);
        if (!*use.slot)
            fail_at(&p, use, "is not defined here");
    }
    free(p.results.items);
    free(p.operands.items);
    free(p.pending.items);
}
