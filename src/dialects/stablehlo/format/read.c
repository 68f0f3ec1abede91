/* The functions, regions and ops of a module in MLIR's generic form. */
#include "base/mapping.h"
#include "dialects/registry.h"
#include "dialects/stablehlo/format/reader.h"

#include <stdio.h>

#define CONVERTER "convert it with: python -m dimex.mlir FILE > generic.mlir"

enum {
    MAX_REREAD = 1 << 27 /* Bytes of functions that are called more than once: about a second. */
};

typedef struct function {
    const char *body; /* At its region. */
    size_t size;
    bool is_being_read, has_been_read;
} function;

/* "%name", or "%name:count" among an op's results. */
typedef struct definition {
    dx_span name;
    int64_t count;
} definition;

typedef struct parser {
    dx_mlir_text text;
    dx_scanner *in;
    dx_context *ctx;
    dx_arena arena;
    dx_names functions, *values; /* Each function has its own values. */
    function *only_public;
    uint32_t public_count;
    size_t reread;
    DX_VEC(definition) results;
    DX_VEC(dx_value *) operands;
} parser;

static dx_span scan_value_name(dx_scanner *in)
{
    const char *start = dx_next_token(in);
    if (dx_scan_expect(in, "%") && !dx_scan_word(in, DX_MLIR_WORD_END).size)
        dx_scan_fail(in, "expected a value's name");
    return (dx_span){start, (size_t)(in->line.at - start)};
}

static int64_t scan_count(dx_scanner *in)
{
    int64_t count = 0;
    if (!dx_parse_integer(dx_scan_word(in, DX_MLIR_WORD_END), &count) || count < 0 ||
        count > UINT16_MAX)
        return dx_scan_fail(in, "expected a number up to %d", UINT16_MAX);
    return count;
}

static dx_name *entry_of(parser *p, dx_span name)
{
    return dx_names_intern(p->values, &p->in->graph->arena, name.data, name.size);
}

static dx_value *scan_use(parser *p, const dx_block *block)
{
    dx_span name = scan_value_name(p->in);
    int64_t index = dx_scan_accept(p->in, "#") ? scan_count(p->in) : 0;
    const dx_name *entry = entry_of(p, name);
    dx_value *value = entry ? entry->meaning : NULL;
    int64_t count = value && value->op ? value->op->result_count - (value - value->op->results) : 1;
    if (value && index < count && dx_is_visible(value, block))
        return value + index;
    p->in->line.at = name.data;
    dx_scan_fail(p->in, "%.*s is not defined here", (int)(name.size < 200 ? name.size : 200),
                 name.data);
    return NULL;
}

static void define(parser *p, definition as, dx_value *values)
{
    dx_name *entry = entry_of(p, as.name);
    if (!entry)
        return;
    if (entry->meaning && dx_is_visible(entry->meaning, values->block)) {
        p->in->line.at = as.name.data;
        dx_scan_fail(p->in, "%.200s is defined twice", entry->text);
    }
    entry->meaning = values;
    values->name = entry->text;
    for (int i = 0; i < as.count && as.count > 1; i++) {
        dx_text_format(p->in->scratch, "%.200s#%d", entry->text, i);
        values[i].name = dx_scan_keep(p->in, dx_span_of(dx_text_view(p->in->scratch)));
        dx_text_clear(p->in->scratch);
    }
}

static void read_region(parser *p, dx_block *block);

static dx_block *add_region(parser *p, dx_op *op, const char *name)
{
    dx_block *block = dx_new_block(op);
    dx_attribute *holder = block ? dx_new_attribute(op, name, DX_ATTRIBUTE_BLOCK) : NULL;
    if (holder)
        holder->block = block;
    else if (!p->ctx->out_of_memory)
        dx_scan_fail(p->in, "%s", p->ctx->message);
    return holder ? block : NULL;
}

static void read_function(parser *p, function *f, dx_block *block)
{
    const char *resume = p->in->line.at;
    dx_names values = {0}, *outer = p->values;
    p->reread += f->has_been_read ? f->size : 0;
    if (p->reread > MAX_REREAD)
        dx_scan_fail(p->in, "its calls unfold to more than %d MiB of text", MAX_REREAD >> 20);
    p->values = &values;
    p->in->line.at = f->body;
    f->is_being_read = f->has_been_read = true;
    read_region(p, block);
    f->is_being_read = false;
    p->in->line.at = resume;
    p->values = outer;
    dx_names_free(&values);
}

/* A call of a declaration, or a recursive one, stays without a body, and so without a rule. */
static void read_callee(parser *p, dx_op *op)
{
    const char *attribute = strcmp(op->def->type, "func.call") == 0             ? "callee"
                            : strcmp(op->def->type, "stablehlo.composite") == 0 ? "decomposition"
                                                                                : NULL;
    const char *name = attribute ? dx_op_get_string(op, attribute) : NULL;
    function *f = name ? dx_names_meaning(&p->functions, name) : NULL;
    if (name && !f)
        dx_scan_fail(p->in, "the module has no function @%.200s", name);
    dx_block *body = f && f->body && !f->is_being_read && dx_is_scanning(p->in)
                         ? add_region(p, op, DX_FUNCTION_BODY)
                         : NULL;
    if (body)
        read_function(p, f, body);
    if (body &&
        (body->inputs.count != op->operand_count || body->outputs.count != op->result_count))
        dx_scan_fail(p->in, "the call does not fit the function @%.200s", name);
}

static void scan_signature(parser *p, dx_op *op)
{
    dx_scanner *in = p->in;
    if (!dx_scan_expect(in, ":") || !dx_skip_group(in, "(", ")") || !dx_scan_expect(in, "->"))
        dx_scan_fail(in, "expected the op's type");
    bool is_list = dx_scan_accept(in, "(");
    uint32_t count = !is_list;
    for (bool more = !is_list || dx_scan_more(in, &count, ")"); more;) {
        const dx_type *type = dx_scan_mlir_type(in);
        if (op->results && count <= op->result_count)
            op->results[count - 1].type = type;
        more = is_list && dx_scan_more(in, &count, ")");
    }
    if (count != op->result_count)
        dx_scan_fail(in, "expected %u result types", (unsigned)op->result_count);
    dx_skip_location(in);
}

static dx_span scan_op_type(parser *p)
{
    if (dx_scan_peek(p->in) && *p->in->line.at != '"')
        dx_scan_fail(p->in, "this op is in MLIR's custom form; " CONVERTER);
    dx_scan_expect(p->in, "\"");
    dx_span type = dx_scan_word(p->in, "\"");
    dx_scan_expect(p->in, "\"");
    return type;
}

/* Properties, regions and attributes. Without `reads_regions`, returns where the first starts. */
static const char *scan_parts(parser *p, dx_op *op, bool reads_regions)
{
    dx_scanner *in = p->in;
    const char *first = NULL;
    if (dx_scan_peek(in) == '[')
        dx_scan_fail(in, "dimex does not read branches between blocks");
    if (dx_scan_accept(in, "<{")) {
        dx_scan_mlir_attributes(in, op, "", "}");
        dx_scan_expect(in, ">");
    }
    bool has_regions = dx_scan_accept(in, "(");
    for (uint32_t count = 0; has_regions && dx_scan_more(in, &count, ")");) {
        char name[32];
        (void)snprintf(name, sizeof name, "(region %u)", (unsigned)count - 1);
        first = first ? first : dx_next_token(in);
        dx_block *block =
            reads_regions ? add_region(p, op, dx_scan_keep(in, dx_span_of(name))) : NULL;
        if (block)
            read_region(p, block);
        else if (!dx_skip_group(in, "{", "}"))
            dx_scan_fail(in, "expected a region");
    }
    if (dx_scan_accept(in, "{"))
        dx_scan_mlir_attributes(in, op, "", "}");
    return first;
}

static void read_op(parser *p, dx_block *block)
{
    dx_scanner *in = p->in;
    uint32_t first = p->results.count;
    int64_t result_count = 0;
    for (uint32_t count = 0; (count || dx_scan_peek(in) == '%') && dx_scan_more(in, &count, "=");) {
        definition as = {scan_value_name(in), 1};
        as.count = dx_scan_accept(in, ":") ? scan_count(in) : 1;
        result_count += as.count;
        if (!as.count || result_count > UINT16_MAX)
            dx_scan_fail(in, "expected from 1 to %d results", UINT16_MAX);
        (void)dx_vec_push(p->ctx, p->results, as);
    }
    dx_span type = scan_op_type(p);
    p->operands.count = 0;
    dx_scan_expect(in, "(");
    for (uint32_t count = 0; dx_scan_more(in, &count, ")");)
        (void)dx_vec_push(p->ctx, p->operands, scan_use(p, block));
    dx_op *op = dx_is_scanning(in) ? dx_new_op(block, dx_op_def_of(in->graph, type.data, type.size),
                                               p->operands.count, (uint32_t)result_count)
                                   : NULL;
    if (!op) {
        *in->failed = true;
        return;
    }
    for (uint32_t i = 0; i < op->operand_count; i++)
        op->operands[i] = p->operands.items[i];
    scan_parts(p, op, true);
    scan_signature(p, op);
    read_callee(p, op);
    dx_value *next = op->results;
    for (uint32_t i = first; i < p->results.count && dx_is_scanning(in);
         next += p->results.items[i++].count)
        define(p, p->results.items[i], next);
    p->results.count = first;
}

static void read_arguments(parser *p, dx_block *block)
{
    dx_scanner *in = p->in;
    dx_scan_word(in, DX_MLIR_WORD_END);
    bool has_arguments = dx_scan_accept(in, "(");
    for (uint32_t count = 0; has_arguments && dx_scan_more(in, &count, ")");) {
        definition as = {scan_value_name(in), 1};
        dx_value *value = dx_scan_expect(in, ":") ? dx_new_value(block, "") : NULL;
        if (!value || !dx_vec_push(p->ctx, block->inputs, value))
            return;
        static const dx_type unknown = {.rank = DX_UNKNOWN_RANK};
        const dx_type *type = dx_scan_mlir_type(in);
        value->type = type ? type : &unknown;
        define(p, as, value);
        dx_skip_location(in);
    }
    dx_scan_expect(in, ":");
}

static bool is_terminator(const dx_op *op)
{
    const char *name = strrchr(op->def->type, '.');
    return !op->result_count && !op->has_blocks && name &&
           dx_lists(".return .yield .assuming_yield", name);
}

static void read_region(parser *p, dx_block *block)
{
    dx_scanner *in = p->in;
    if (dx_scan_expect(in, "{") && dx_scan_accept(in, "^"))
        read_arguments(p, block);
    while (dx_is_scanning(in) && !dx_scan_accept(in, "}")) {
        if (dx_scan_peek(in) == '^')
            dx_scan_fail(in, "dimex does not read a region with several blocks");
        read_op(p, block);
    }
    dx_op *last =
        block->ops.count && dx_is_scanning(in) ? block->ops.items[block->ops.count - 1] : NULL;
    if (!last || !is_terminator(last))
        return;
    block->ops.count--;
    last->erased = true;
    for (uint32_t i = 0; i < last->operand_count; i++)
        (void)dx_vec_push(p->ctx, block->outputs, last->operands[i]);
}

static void add_function(parser *p, const dx_op *op, const char *body)
{
    const char *name = dx_op_get_string(op, "sym_name"),
               *visibility = dx_op_get_string(op, "sym_visibility");
    dx_name *entry = name ? dx_names_intern(&p->functions, &p->arena, name, strlen(name)) : NULL;
    if (!entry || entry->meaning) {
        dx_scan_fail(p->in, "a function needs a name of its own");
        return;
    }
    dx_scanner ahead = *p->in;
    ahead.line.at = body ? body : ahead.line.at;
    bool is_defined = body && dx_scan_accept(&ahead, "{") && dx_scan_peek(&ahead) != '}';
    function f = {is_defined ? body : NULL, body ? (size_t)(p->in->line.at - body) : 0};
    entry->meaning = dx_arena_copy(&p->arena, &f, sizeof f);
    if (is_defined && (!visibility || strcmp(visibility, "public") == 0)) {
        p->only_public = entry->meaning;
        p->public_count++;
    }
}

/* "#name = value" or "!name = type", on one line; or the resources at the end. */
static bool skips_alias(dx_scanner *in)
{
    char c = dx_scan_peek(in);
    if (c == '#' || c == '!')
        dx_scan_balanced(in, "\n");
    else if (dx_scan_accept(in, "{-#"))
        in->line.at = in->line.end;
    else
        return false;
    return true;
}

/* Lists the functions, up to the end of the text or of a module's region. */
static void find_functions(parser *p, dx_op *holder, bool is_in_module)
{
    dx_scanner *in = p->in;
    while (dx_scan_peek(in) && !(is_in_module && dx_scan_peek(in) == '}')) {
        if (skips_alias(in))
            continue;
        dx_span type = scan_op_type(p);
        holder->attributes = NULL;
        const char *body = dx_skip_group(in, "(", ")") ? scan_parts(p, holder, false) : NULL;
        scan_signature(p, holder);
        const char *after = in->line.at;
        if (dx_span_is(type, "func.func") && dx_is_scanning(in))
            add_function(p, holder, body);
        if (!dx_span_is(type, "builtin.module") || !body || is_in_module)
            continue;
        in->line.at = body;
        if (dx_scan_accept(in, "{") && dx_scan_accept(in, "^") && dx_scan_word(in, ":").size)
            dx_scan_expect(in, ":");
        find_functions(p, holder, true);
        in->line.at = after;
    }
}

static bool is_bytecode(dx_span bytes)
{
    return bytes.size >= 4 && memcmp(bytes.data, "ML\xefR", 4) == 0;
}

static void read_module(parser *p)
{
    dx_graph *graph = p->in->graph;
    dx_op holder = {.block = graph->top};
    find_functions(p, &holder, false);
    function *main = dx_names_meaning(&p->functions, "main");
    main = main && main->body ? main : p->public_count == 1 ? p->only_public : NULL;
    if (main)
        read_function(p, main, graph->top);
    else if (dx_is_scanning(p->in))
        p->text.failed = dx_fail(p->ctx, DX_ERROR_FORMAT,
                                 "the module has no function 'main', and %u public ones",
                                 (unsigned)p->public_count);
}

dx_graph *dx_mlir_read_bytes(dx_context *ctx, const void *bytes, size_t size)
{
    dx_span all = bytes ? (dx_span){bytes, size} : dx_span_of("");
    if (ctx && is_bytecode(all)) {
        dx_fail(ctx, DX_ERROR_FORMAT, "this is MLIR's bytecode; " CONVERTER);
        return NULL;
    }
    dx_graph *graph = dx_graph_new(ctx);
    if (!graph)
        return NULL;
    dx_set_dialect(graph, &dx_stablehlo_dialect);
    graph->source_format = "mlir";
    parser p = {.ctx = ctx, .arena.ctx = ctx};
    dx_begin_mlir(&p.text, graph, all);
    p.in = &p.text.in;
    read_module(&p);
    dx_status status = dx_end_mlir(&p.text);
    dx_names_free(&p.functions);
    dx_arena_free(&p.arena);
    free(p.results.items);
    free(p.operands.items);
    if (status == DX_OK)
        return graph;
    dx_graph_free(graph);
    return NULL;
}

bool dx_is_mlir(dx_span bytes)
{
    static const char *const starts[] = {
        "\"builtin.module\"", "\"func.func\"",  "module ", "module{",
        "func.func ",         "builtin.module "};
    dx_context quiet = {0};
    dx_graph none = {.ctx = &quiet};
    dx_mlir_text text;
    dx_begin_mlir(&text, &none, bytes.data ? bytes : dx_span_of(""));
    while (skips_alias(&text.in))
        continue;
    bool is_found = is_bytecode(bytes);
    for (size_t i = 0; i < DX_COUNT(starts); i++)
        is_found |= dx_scan_accept(&text.in, starts[i]);
    return is_found;
}

dx_graph *dx_read_mlir_mapping(dx_context *ctx, const char *path, dx_span mapping)
{
    (void)path;
    dx_graph *graph = dx_mlir_read_bytes(ctx, mapping.data, mapping.size);
    dx_unmap_file(mapping);
    return graph;
}
