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
static const json_t *id_of(const json_t *json)
{
    const json_t *id = json_object_get(json, "%");
    id = id ? id : json_object_get(json, "#");
    return json_is_integer(id) ? id : NULL;
}

static dx_name *entry_for(json_reader *in, const json_t *id)
{
    int64_t number = json_integer_value(id);
    return dx_names_intern(&in->base->values, &in->base->graph->arena, (const char *)&number,
                           sizeof number);
}

static void define(json_reader *in, site where, dx_value *value, const json_t *json)
{
    const json_t *id = id_of(json);
    dx_name *entry = id ? entry_for(in, id) : NULL;
    value->type = dx_pir_json_type(in->base, json_object_get(json, "TT"));
    if (!entry || !value->type)
        invalid(in, where, "a value needs an id and a type");
    else if (entry->meaning && json_integer_value(id))
        invalid(in, where, "two values have one id");
    else if (json_integer_value(id))
        entry->meaning = value;
}

static void read_operands(json_reader *in, site where, dx_op *op, const json_t *operands)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const json_t *id = id_of(json_array_get(operands, i));
        const dx_name *entry = id ? entry_for(in, id) : NULL;
        dx_value *value = entry ? entry->meaning : NULL;
        if (!entry || (json_integer_value(id) && (!value || !dx_is_visible(value, op->block))))
            invalid(in, where, "an operand is not defined before it");
        op->operands[i] = value;
    }
}

static void read_attributes(json_reader *in, site where, dx_op *op, const json_t *attributes)
{
    for (size_t i = 0; i < json_array_size(attributes); i++)
        if (!dx_pir_json_attribute(in->base, op, json_array_get(attributes, i)))
            invalid(in, where, "an attribute needs a name and a kind");
}

static void read_flags(dx_pir_reader *reader, dx_op *op, const json_t *flags,
                       const char *const *names)
{
    for (size_t i = 0; i < DX_PIR_PARAMETER_FLAGS && i < json_array_size(flags); i++) {
        dx_pir_item flag = {.integer = json_integer_value(json_array_get(flags, i)) != 0};
        (void)dx_vec_push(reader->ctx, reader->items, flag);
        dx_pir_add_attribute(reader, op, names[i], DX_PIR_BOOL, DX_ATTRIBUTE_INTS, false);
    }
}

static void read_parameter(json_reader *in, site where, dx_op *op, const json_t *json)
{
    dx_pir_reader *reader = in->base;
    const json_t *flags = json_object_get(json, "A");
    const json_t *name = json_array_get(flags, DX_PIR_PARAMETER_FLAGS);
    if (!json_is_string(name))
        invalid(in, where, "a parameter needs a name");
    read_flags(reader, op, flags, dx_pir_parameter_flags);
    dx_pir_item item = {.string = dx_pir_keep(reader, dx_span_of(dx_json_text(name)))};
    (void)dx_vec_push(reader->ctx, reader->items, item);
    dx_pir_add_attribute(reader, op, "parameter_name", DX_PIR_PLAIN, DX_ATTRIBUTE_STRINGS, true);
    read_flags(reader, op, json_object_get(json, "OA"), dx_pir_parameter_result_flags);
    read_attributes(in, where, op, json_object_get(json, "DA"));
    read_attributes(in, where, op, json_object_get(json, "QA"));
}

/* "1.add" is "pd_op.add". */
static const dx_op_def *definition_of(dx_pir_reader *reader, const char *kind)
{
    const char *dialect = *kind && kind[1] == '.' ? dx_pir_dialect_name(*kind - '0') : NULL;
    dx_text *type = &reader->scratch;
    if (strcmp(kind, "p") == 0)
        dx_text_put(type, "builtin.parameter");
    else
        dx_text_format(type, "%s%s", dialect ? dialect : "", dialect ? kind + 1 : kind);
    const dx_op_def *def = dx_op_def_of(reader->graph, dx_text_view(type), type->bytes.count);
    dx_text_clear(type);
    return def;
}

static void read_region(json_reader *in, site where, dx_block *block, const json_t *region);

static void read_op(json_reader *in, dx_block *block, const json_t *json)
{
    dx_pir_reader *reader = in->base;
    const json_t *operands = json_object_get(json, "I"), *results = json_object_get(json, "O");
    const json_t *regions = json_object_get(json, "regions");
    bool is_parameter = strcmp(dx_json_kind(json), "p") == 0;
    dx_op *op = dx_new_op(block, definition_of(reader, dx_json_kind(json)),
                          (uint32_t)json_array_size(operands),
                          is_parameter ? 1 : (uint32_t)json_array_size(results));
    if (!op)
        return;
    site where = {in->ops++, op->def->type};
    if (!*where.type || (!is_parameter && (!json_is_array(operands) || !json_is_array(results))))
        invalid(in, where, "an op needs a name, operands and results");
    read_operands(in, where, op, operands);
    if (is_parameter) {
        read_parameter(in, where, op, json);
    } else {
        read_attributes(in, where, op, json_object_get(json, "A"));
        read_attributes(in, where, op, json_object_get(json, "OA"));
    }
    for (uint32_t i = 0; i < op->result_count; i++) {
        dx_text_format(&reader->scratch, "%%%u", in->results++);
        op->results[i].name = dx_pir_keep_scratch(reader);
    }
    for (size_t i = 0; i < json_array_size(regions) && dx_pir_reading(reader); i++)
        read_region(in, where, dx_pir_add_region(reader, op, NULL), json_array_get(regions, i));
    for (uint32_t i = 0; i < op->result_count && dx_pir_reading(reader); i++)
        define(in, where, &op->results[i], is_parameter ? results : json_array_get(results, i));
    const char *problem = dx_pir_reading(reader) ? dx_pir_finish_op(reader, op) : NULL;
    if (problem)
        invalid(in, where, problem);
}

static void read_arguments(json_reader *in, site where, dx_block *block, const json_t *arguments)
{
    dx_pir_reader *reader = in->base;
    for (size_t i = 0; i < json_array_size(arguments) && dx_pir_reading(reader); i++) {
        const json_t *json = json_array_get(arguments, i), *key = json_object_get(json, "key");
        dx_value *value = dx_new_value(block, "");
        if (!value)
            return;
        define(in, where, value, json);
        if (json_is_string(key)) {
            dx_pir_add_keyword(reader, value, json_string_value(key));
        } else {
            dx_text_format(&reader->scratch, "%%arg_%u", in->arguments++);
            value->name = dx_pir_keep_scratch(reader);
            (void)dx_vec_push(reader->ctx, block->inputs, value);
        }
    }
}

static void read_region(json_reader *in, site where, dx_block *block, const json_t *region)
{
    const json_t *blocks = json_object_get(region, "blocks"), *json = json_array_get(blocks, 0);
    const json_t *ops = json_object_get(json, "ops");
    const json_t *arguments = json_object_get(json, "args");
    const json_t *keywords = json_object_get(json, "kwargs");
    if (!json_is_array(blocks) || json_array_size(blocks) > 1 || (json && !json_is_array(ops)))
        invalid(in, where, "a region needs one block, with a list of ops");
    read_arguments(in, where, block, arguments);
    /* Some versions repeat the positional arguments there. */
    if (!json_equal(arguments, keywords))
        read_arguments(in, where, block, keywords);
    for (size_t i = 0; i < json_array_size(ops) && dx_pir_reading(in->base); i++)
        read_op(in, block, json_array_get(ops, i));
}

void dx_pir_read_json(dx_pir_reader *reader, dx_span bytes)
{
    json_error_t error;
    json_t *root = json_loadb(bytes.data, bytes.size, 0, &error);
    if (!root) {
        dx_text_put_escaped(&reader->scratch, error.text);
        reader->failed = dx_fail(reader->ctx, DX_ERROR_FORMAT, "line %d, column %d: %s", error.line,
                                 error.column, dx_text_view(&reader->scratch));
        return;
    }
    json_reader in = {.base = reader};
    const json_t *header = json_object_get(root, "base_code");
    const json_t *version = json_object_get(header, "version");
    const json_t *regions = json_object_get(json_object_get(root, "program"), "regions");
    reader->source->version = json_integer_value(version);
    reader->source->is_trainable = json_is_true(json_object_get(header, "trainable"));
    if (strcmp(dx_json_text(json_object_get(header, "magic")), "pir") != 0)
        invalid(&in, (site){0}, "this JSON has no \"base_code\" with the magic \"pir\"");
    else if (!json_is_integer(version) || reader->source->version < 0)
        invalid(&in, (site){0}, "it has no version");
    else if (json_array_size(regions) != 1)
        invalid(&in, (site){0}, "a program needs exactly one region");
    else
        read_region(&in, (site){0}, reader->graph->top, json_array_get(regions, 0));
    json_decref(root);
}
