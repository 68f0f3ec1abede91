/* A program as Paddle saves it. Every function passes a NULL part on, so one check at the end does.
 */
#include "base/output.h"
#include "dialects/pir/format/json.h"
#include "ir/rewrite.h"

enum {
    /* For a text that names no version. The Paddles that tag attributes in text saved this one. */
    DEFAULT_VERSION = 1
};

typedef struct writer {
    dx_context *ctx;
    json_int_t *ids; /* By value. */
    json_int_t results, arguments;
    unsigned regions;
    bool is_trainable, failed;
} writer;

static json_t *refuse(writer *w, const dx_op *op, const char *what, const char *name,
                      const char *why)
{
    dx_text text = {.ctx = w->ctx};
    if (op)
        dx_put_op_label_and_type(&text, op);
    dx_text_format(&text, "%s%s", op ? ": " : "", what);
    dx_text_put_escaped(&text, name);
    if (!w->failed)
        dx_fail(w->ctx, DX_ERROR_FORMAT, "cannot write PIR JSON: %.600s%s", dx_text_view(&text),
                why);
    w->failed = true;
    dx_text_free(&text);
    return NULL;
}

static json_t *set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *definition_json(writer *w, const dx_value *value, const char *key, json_int_t id)
{
    w->ids[value->id] = id;
    const dx_type *type = value->type || w->failed ? value->type : dx_pir_inferred_type(value);
    w->failed |= !type;
    json_t *json = type ? dx_pir_type_json(w->ctx, type) : NULL;
    if (!json)
        return refuse(w, value->op, "the type of value '", value->name, "' is not one of Paddle's");
    return json_pack("{sI so}", key, id, "TT", json);
}

static json_t *operands_json(writer *w, const dx_op *op, dx_value *const *values, uint32_t count)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        json_int_t id = values[i] ? w->ids[values[i]->id] : 0;
        list = dx_json_append(list,
                              id || dx_pir_is_null(values[i])
                                  ? json_pack("{sI}", "%", id)
                                  : refuse(w, op, "operand '", values[i]->name,
                                           "' is not an argument or the result of an earlier op"));
    }
    return list;
}

static bool is_among(const char *name, const char *const *flags)
{
    for (int i = 0; i < DX_PIR_PARAMETER_FLAGS; i++)
        if (strcmp(name, flags[i]) == 0)
            return true;
    return false;
}

/* The key of the list that holds this attribute, or "" for one that is saved by position. */
static const char *list_for(const writer *w, const dx_op *op, const char *name)
{
    if (!dx_op_is(op, "builtin.parameter")) {
        bool of_results = strcmp(name, "stop_gradient") == 0 || strcmp(name, "persistable") == 0;
        return of_results && w->is_trainable ? "OA" : "A";
    }
    if (is_among(name, dx_pir_parameter_flags) || is_among(name, dx_pir_parameter_result_flags) ||
        strcmp(name, "parameter_name") == 0)
        return "";
    return strcmp(name, "op_dist_attr") == 0 ? "DA" : "QA";
}

static json_t *attribute_json(writer *w, const dx_op *op, const dx_attribute *attribute)
{
    /* The caller may have given the input another type. */
    bool is_input_shape = dx_declares_input(op) && strcmp(attribute->name, "shape") == 0;
    json_t *value = is_input_shape ? json_pack("{ss so}", "#", dx_pir_kinds[DX_PIR_INT_ARRAY].json,
                                               "D", dx_pir_dims_json(w->ctx, op->results[0].type))
                                   : dx_pir_attribute_json(attribute);
    if (!value)
        return refuse(w, op, "attribute '", attribute->name,
                      "' is of no kind that Paddle saves; its newer text leaves the kinds out, so "
                      "start from the .json");
    return json_pack("{ss so}", "N", attribute->name, "AT", value);
}

static json_t *with_attributes(writer *w, json_t *json, const dx_op *op, const char *key)
{
    dx_attribute_list attributes = {0};
    dx_pir_list_attributes(op, false, &attributes);
    json_t *list = json_array();
    for (uint32_t i = 0; i < attributes.count; i++)
        if (strcmp(list_for(w, op, attributes.items[i]->name), key) == 0)
            list = dx_json_append(list, attribute_json(w, op, attributes.items[i]));
    free(attributes.items);
    return set(json, key, list);
}

static json_t *flags_json(const dx_op *op, const char *const *names)
{
    json_t *flags = json_array();
    for (int i = 0; i < DX_PIR_PARAMETER_FLAGS; i++) {
        size_t count;
        const int64_t *flag = dx_op_get_ints(op, names[i], &count);
        flags = dx_json_append(flags, json_integer(count && *flag));
    }
    return flags;
}

static json_t *parameter_json(writer *w, const dx_op *op)
{
    const char *name = dx_op_get_string(op, "parameter_name");
    if (!name || op->result_count != 1)
        return refuse(w, op, "it needs a parameter_name and one result", "", "");
    json_t *json =
        json_pack("{ss so so}", "#", "p", "A",
                  dx_json_append(flags_json(op, dx_pir_parameter_flags), json_string(name)), "O",
                  definition_json(w, op->results, "%", ++w->results));
    if (w->is_trainable && dx_find_attribute(op, "persistable"))
        json = set(json, "OA", flags_json(op, dx_pir_parameter_result_flags));
    return with_attributes(w, with_attributes(w, json, op, "DA"), op, "QA");
}

static json_t *region_json(writer *w, const dx_block *block);

static json_t *op_json(writer *w, const dx_op *op)
{
    const char *name = strchr(op->def->type, '.');
    int dialect = dx_pir_dialect_of(op);
    if (dialect < 0)
        return refuse(w, op, "Paddle loads no op of this dialect; write text instead", "", "");
    if (dx_op_is(op, "builtin.parameter"))
        return parameter_json(w, op);
    json_t *operands = operands_json(w, op, op->operands, op->operand_count);
    json_t *results = json_array();
    for (uint32_t i = 0; i < op->result_count; i++)
        results = dx_json_append(results, definition_json(w, &op->results[i], "%", ++w->results));
    json_t *json = json_pack("{so so so}", "#", json_sprintf("%d%s", dialect, name), "I", operands,
                             "O", results);
    json = with_attributes(w, json, op, "A");
    json = w->is_trainable ? with_attributes(w, json, op, "OA") : json;
    if (!op->has_blocks)
        return json;
    dx_attribute_list blocks = {0};
    dx_pir_list_attributes(op, true, &blocks);
    json_t *regions = json_array();
    for (uint32_t i = 0; i < blocks.count; i++)
        regions = dx_json_append(regions, region_json(w, blocks.items[i]->block));
    free(blocks.items);
    return set(json, "regions", regions);
}

static bool has_declaring_op(const dx_value *input)
{
    for (uint32_t i = 0; i < input->block->ops.count; i++)
        if (input->block->ops.items[i]->results == input)
            return true;
    return false;
}

static json_t *arguments_json(writer *w, const dx_block *block, bool keywords)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < block->inputs.count; i++) {
        const dx_value *input = block->inputs.items[i];
        if ((*input->name && *input->name != '%') != keywords || has_declaring_op(input))
            continue;
        json_t *json = definition_json(w, input, "#", --w->arguments);
        list = dx_json_append(list, keywords ? set(json, "key", json_string(input->name)) : json);
    }
    return list;
}

static json_t *yield_json(writer *w, const dx_block *block)
{
    json_t *json =
        json_pack("{ss s[] so s[]}", "#", "2.yield", "A", "I",
                  operands_json(w, block->parent, block->outputs.items, block->outputs.count), "O");
    return w->is_trainable ? set(json, "OA", json_array()) : json;
}

static json_t *region_json(writer *w, const dx_block *block)
{
    unsigned number = w->regions++;
    json_t *json = json_pack("{so so}", "#", json_sprintf("block_%u", number), "args",
                             arguments_json(w, block, false));
    json_t *keywords = arguments_json(w, block, true), *ops = json_array();
    if (keywords && !json_array_size(keywords))
        json_decref(keywords);
    else
        json = set(json, "kwargs", keywords);
    uint32_t fetched = 0;
    for (uint32_t i = 0; i < block->ops.count && !w->failed; i++) {
        ops = dx_json_append(ops, op_json(w, block->ops.items[i]));
        fetched += dx_pir_output_name(block->ops.items[i]) != NULL;
    }
    if (block->parent)
        ops = dx_json_append(ops, yield_json(w, block));
    else if (fetched < block->outputs.count)
        refuse(w, NULL, "each output needs a pd_op.fetch or a builtin.shadow_output", "", "");
    return json_pack("{so s[o]}", "#", json_sprintf("region_%u", number), "blocks",
                     set(json, "ops", ops));
}

static int write_part(const char *bytes, size_t size, void *output)
{
    dx_output_write(output, bytes, size);
    return 0;
}

static dx_status save(dx_context *ctx, const json_t *json, const char *path)
{
    dx_output output = dx_output_open(ctx, path);
    if (json_dump_callback(json, write_part, &output, JSON_COMPACT | JSON_SORT_KEYS) == 0)
        return dx_output_commit(&output);
    dx_output_discard(&output);
    dx_fail_memory(ctx);
    return DX_ERROR_MEMORY;
}

dx_status dx_pir_write_json(dx_graph *graph, const char *path)
{
    dx_status validity = dx_graph_verify(graph);
    if (validity != DX_OK)
        return validity;
    const dx_pir_source *source = dx_pir_source_of(graph);
    writer w = {.ctx = graph->ctx,
                .ids = dx_alloc_zeroed(graph->ctx, (size_t)graph->value_count + 1, sizeof *w.ids),
                .is_trainable = !source || source->is_trainable};
    if (!w.ids)
        return DX_ERROR_MEMORY;
    json_int_t version = source && source->version >= 0 ? source->version : DEFAULT_VERSION;
    json_t *json =
        json_pack("{s{ss sb sI} s{s[o]}}", "base_code", "magic", "pir", "trainable", w.is_trainable,
                  "version", version, "program", "regions", region_json(&w, graph->top));
    free(w.ids);
    if (!json)
        refuse(&w, NULL, "a name is not valid UTF-8, or memory ran out", "", "");
    dx_status status =
        w.failed || w.ctx->out_of_memory ? w.ctx->status : save(w.ctx, json, path ? path : "");
    json_decref(json);
    return status;
}
