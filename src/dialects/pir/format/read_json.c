/* The blocks, ops and values of a saved program. */
#include "dialects/pir/format/json.h"

typedef struct json_reader {
    dx_pir_reader *base;
    unsigned ops, results, arguments; /* How many were read so far. */
} json_reader;

/* Where in the program something is. */
typedef struct site {
    unsigned number;
    const char *type; /* NULL outside all ops. */
} site;

static void invalid(json_reader *in, site where, const char *problem)
{
    dx_pir_reader *reader = in->base;
    if (!dx_pir_reading(reader))
        return;
    if (where.type) {
        dx_text_format(&reader->scratch, "op %u (", where.number);
        dx_text_put_escaped(&reader->scratch, where.type);
        dx_text_put(&reader->scratch, "): ");
    }
    reader->failed = dx_fail(reader->ctx, DX_ERROR_FORMAT, "not a valid PIR program: %.400s%s",
                             dx_text_view(&reader->scratch), problem);
}

/* Early versions have every id under "#". */
static const dx_json *id_of(const dx_json *json)
{
    const dx_json *id = dx_json_member(json, "%");
    id = id ? id : dx_json_member(json, "#");
    return dx_json_is(id, DX_JSON_INTEGER) ? id : NULL;
}

static dx_name *entry_for(json_reader *in, const dx_json *id)
{
    int64_t number = dx_json_integer(id);
    return dx_names_intern(&in->base->values, &in->base->graph->arena, (const char *)&number,
                           sizeof number);
}

static void define(json_reader *in, site where, dx_value *value, const dx_json *json)
{
    const dx_json *id = id_of(json);
    dx_name *entry = id ? entry_for(in, id) : NULL;
    value->type = dx_pir_json_type(in->base, dx_json_member(json, "TT"));
    if (!entry || !value->type)
        invalid(in, where, "a value needs an id and a type");
    else if (entry->meaning && dx_json_integer(id))
        invalid(in, where, "two values have one id");
    else if (dx_json_integer(id))
        entry->meaning = value;
}

static void read_operands(json_reader *in, site where, dx_op *op, const dx_json *operands)
{
    dx_value **operand = op->operands;
    DX_EACH_ITEM (json, operands) {
        const dx_json *id = id_of(json);
        const dx_name *entry = id ? entry_for(in, id) : NULL;
        dx_value *value = entry ? entry->meaning : NULL;
        if (!entry || (id->integer && (!value || !dx_is_visible(value, op->block))))
            invalid(in, where, "an operand is not defined before it");
        *operand++ = value;
    }
}

static void read_attributes(json_reader *in, site where, dx_op *op, const dx_json *attributes)
{
    DX_EACH_ITEM (json, attributes)
        if (!dx_pir_json_attribute(in->base, op, json))
            invalid(in, where, "an attribute needs a name and a kind");
}

static void read_flags(dx_pir_reader *reader, dx_op *op, const dx_json *flags,
                       const char *const *names)
{
    for (uint32_t i = 0; i < DX_PIR_PARAMETER_FLAGS && i < dx_json_count(flags); i++) {
        dx_pir_item flag = {.integer = dx_json_integer(dx_json_item(flags, i)) != 0};
        (void)dx_vec_push(reader->ctx, reader->items, flag);
        dx_pir_add_attribute(reader, op, names[i], DX_PIR_BOOL, DX_ATTRIBUTE_INTS, false);
    }
}

static void read_parameter(json_reader *in, site where, dx_op *op, const dx_json *json)
{
    dx_pir_reader *reader = in->base;
    const dx_json *flags = dx_json_member(json, "A");
    const dx_json *name = dx_json_item(flags, DX_PIR_PARAMETER_FLAGS);
    if (!dx_json_is(name, DX_JSON_STRING))
        invalid(in, where, "a parameter needs a name");
    read_flags(reader, op, flags, dx_pir_parameter_flags);
    dx_pir_item item = {.string = dx_pir_keep(reader, dx_json_string(name))};
    (void)dx_vec_push(reader->ctx, reader->items, item);
    dx_pir_add_attribute(reader, op, "parameter_name", DX_PIR_PLAIN, DX_ATTRIBUTE_STRINGS, true);
    read_flags(reader, op, dx_json_member(json, "OA"), dx_pir_parameter_result_flags);
    read_attributes(in, where, op, dx_json_member(json, "DA"));
    read_attributes(in, where, op, dx_json_member(json, "QA"));
}

/* "1.add" is "pd_op.add". */
static const dx_op_def *definition_of(dx_pir_reader *reader, dx_span kind)
{
    const char *dialect =
        kind.size > 1 && kind.data[1] == '.' ? dx_pir_dialect_name(*kind.data - '0') : NULL;
    dx_text *type = &reader->scratch;
    if (dx_span_is(kind, "p"))
        kind = dx_span_of("builtin.parameter");
    if (dialect) {
        dx_text_put(type, dialect);
        kind = (dx_span){kind.data + 1, kind.size - 1};
    }
    dx_text_append(type, kind.data, kind.size);
    const dx_op_def *def = dx_op_def_of(reader->graph, dx_text_view(type), type->bytes.count);
    dx_text_clear(type);
    return def;
}

static void read_region(json_reader *in, site where, dx_block *block, const dx_json *region);

static void read_op(json_reader *in, dx_block *block, const dx_json *json)
{
    dx_pir_reader *reader = in->base;
    const dx_json *operands = dx_json_member(json, "I"), *results = dx_json_member(json, "O");
    const dx_json *regions = dx_json_member(json, "regions");
    bool is_parameter = dx_span_is(dx_json_kind(json), "p");
    dx_op *op = dx_new_op(block, definition_of(reader, dx_json_kind(json)), dx_json_count(operands),
                          is_parameter ? 1 : dx_json_count(results));
    if (!op)
        return;
    site where = {in->ops++, op->def->type};
    if (!*where.type || (!is_parameter && (!dx_json_is(operands, DX_JSON_ARRAY) ||
                                           !dx_json_is(results, DX_JSON_ARRAY))))
        invalid(in, where, "an op needs a name, operands and results");
    read_operands(in, where, op, operands);
    if (is_parameter) {
        read_parameter(in, where, op, json);
    } else {
        read_attributes(in, where, op, dx_json_member(json, "A"));
        read_attributes(in, where, op, dx_json_member(json, "OA"));
    }
    for (uint32_t i = 0; i < op->result_count; i++) {
        dx_text_format(&reader->scratch, "%%%u", in->results++);
        op->results[i].name = dx_pir_keep_scratch(reader);
    }
    DX_EACH_ITEM (region, regions)
        if (dx_pir_reading(reader))
            read_region(in, where, dx_pir_add_region(reader, op, NULL), region);
    const dx_json *result = NULL;
    for (uint32_t i = 0; i < op->result_count && dx_pir_reading(reader); i++) {
        result = is_parameter ? results : dx_json_next(results, result);
        define(in, where, &op->results[i], result);
    }
    const char *problem = dx_pir_reading(reader) ? dx_pir_finish_op(reader, op) : NULL;
    if (problem)
        invalid(in, where, problem);
}

static void read_arguments(json_reader *in, site where, dx_block *block, const dx_json *arguments)
{
    dx_pir_reader *reader = in->base;
    DX_EACH_ITEM (json, arguments) {
        const dx_json *key = dx_json_member(json, "key");
        dx_value *value = dx_pir_reading(reader) ? dx_new_value(block, "") : NULL;
        if (!value)
            return;
        define(in, where, value, json);
        if (dx_json_is(key, DX_JSON_STRING)) {
            dx_pir_add_keyword(reader, value, dx_pir_keep(reader, dx_json_string(key)));
        } else {
            dx_text_format(&reader->scratch, "%%arg_%u", in->arguments++);
            value->name = dx_pir_keep_scratch(reader);
            (void)dx_vec_push(reader->ctx, block->inputs, value);
        }
    }
}

static bool repeats(const dx_json *keywords, const dx_json *arguments)
{
    const dx_json *keyword = id_of(dx_json_item(keywords, 0)),
                  *argument = id_of(dx_json_item(arguments, 0));
    return keyword && argument && keyword->integer == argument->integer &&
           keywords->count == arguments->count;
}

static void read_region(json_reader *in, site where, dx_block *block, const dx_json *region)
{
    const dx_json *blocks = dx_json_member(region, "blocks"), *json = dx_json_item(blocks, 0);
    const dx_json *ops = dx_json_member(json, "ops");
    const dx_json *arguments = dx_json_member(json, "args");
    const dx_json *keywords = dx_json_member(json, "kwargs");
    if (!dx_json_is(blocks, DX_JSON_ARRAY) || dx_json_count(blocks) > 1 ||
        (json && !dx_json_is(ops, DX_JSON_ARRAY)))
        invalid(in, where, "a region needs one block, with a list of ops");
    read_arguments(in, where, block, arguments);
    /* Some versions repeat the positional arguments there. */
    if (!repeats(keywords, arguments))
        read_arguments(in, where, block, keywords);
    DX_EACH_ITEM (op, ops)
        if (dx_pir_reading(in->base))
            read_op(in, block, op);
}

void dx_pir_read_json(dx_pir_reader *reader, dx_span bytes)
{
    dx_json *root = dx_json_parse(&reader->graph->arena, bytes);
    if (!root) {
        reader->failed = true;
        return;
    }
    json_reader in = {.base = reader};
    const dx_json *header = dx_json_member(root, "base_code");
    const dx_json *version = dx_json_member(header, "version");
    const dx_json *trainable = dx_json_member(header, "trainable");
    const dx_json *regions = dx_json_member(dx_json_member(root, "program"), "regions");
    reader->source->version = dx_json_integer(version);
    reader->source->is_trainable = dx_json_is(trainable, DX_JSON_BOOLEAN) && trainable->integer;
    if (!dx_span_is(dx_json_string(dx_json_member(header, "magic")), "pir"))
        invalid(&in, (site){0}, "this JSON has no \"base_code\" with the magic \"pir\"");
    else if (!dx_json_is(version, DX_JSON_INTEGER) || reader->source->version < 0)
        invalid(&in, (site){0}, "it has no version");
    else if (dx_json_count(regions) != 1)
        invalid(&in, (site){0}, "a program needs exactly one region");
    else
        read_region(&in, (site){0}, reader->graph->top, dx_json_item(regions, 0));
    free(root);
}
