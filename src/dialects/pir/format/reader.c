/* What reading JSON and reading text have in common. */
#include "base/mapping.h"
#include "dialects/pir/format/pir.h"
#include "dialects/registry.h"

static void free_source(void *state)
{
    dx_pir_source *source = state;
    free(source->ids.items);
    free(source);
}

const dx_pir_source *dx_pir_source_of(const dx_graph *graph)
{
    return graph->source.release == free_source ? graph->source.state : NULL;
}

const char *dx_pir_keep(dx_pir_reader *reader, dx_span text)
{
    const char *copy = dx_arena_string(&reader->graph->arena, text.data, text.size);
    return copy ? copy : "";
}

const char *dx_pir_keep_scratch(dx_pir_reader *reader)
{
    const char *copy = dx_pir_keep(reader, dx_span_of(dx_text_view(&reader->scratch)));
    dx_text_clear(&reader->scratch);
    return copy;
}

void dx_pir_add_attribute(dx_pir_reader *reader, dx_op *op, const char *name, dx_pir_form form,
                          dx_attribute_kind kind, bool is_single)
{
    uint32_t count = reader->items.count;
    size_t size = kind == DX_ATTRIBUTE_STRINGS ? sizeof(char *) : sizeof(int64_t);
    char *payload = dx_arena_alloc(&reader->graph->arena, count * size);
    dx_attribute *attribute = payload ? dx_new_attribute(op, name, kind) : NULL;
    reader->items.count = 0;
    if (!attribute)
        return;
    for (uint32_t i = 0; i < count; i++)
        memcpy(payload + i * size, &reader->items.items[i], size);
    attribute->ints = (const void *)payload;
    attribute->count = count;
    attribute->form = (uint8_t)form;
    attribute->is_single = is_single;
    attribute->is_loose =
        kind == DX_ATTRIBUTE_INTS && (form == DX_PIR_PLAIN || dx_pir_is_scalar(form));
}

dx_type dx_pir_take_dims(dx_pir_reader *reader, dx_dtype dtype)
{
    uint32_t rank = reader->dims.count;
    reader->dims.count = 0;
    const dx_expr *dims =
        dx_arena_copy(&reader->graph->arena, reader->dims.items, rank * sizeof *dims);
    return (dx_type){.dims = dims, .rank = dims ? (int)rank : DX_UNKNOWN_RANK, .dtype = dtype};
}

const dx_type *dx_pir_keep_type(dx_pir_reader *reader, dx_type_details details)
{
    details.type.has_details = details.form != DX_PIR_TENSOR || details.json;
    return dx_arena_copy(&reader->graph->arena, &details,
                         details.type.has_details ? sizeof details : sizeof details.type);
}

const dx_type *dx_pir_vec_type(dx_pir_reader *reader, const dx_type *const *items, uint32_t count)
{
    if (!dx_pir_reading(reader))
        return NULL;
    dx_dtype dtype = count ? items[0]->dtype : DX_DTYPE_UNKNOWN;
    int rank = count ? items[0]->rank : DX_UNKNOWN_RANK;
    for (uint32_t i = 0; i < count; i++) {
        dtype = items[i]->dtype == dtype ? dtype : DX_DTYPE_UNKNOWN;
        rank = items[i]->rank == rank && !items[i]->is_sequence ? rank : DX_UNKNOWN_RANK;
    }
    for (int axis = 0; axis < rank; axis++) {
        dx_expr dim = items[0]->dims[axis];
        for (uint32_t i = 0; i < count; i++)
            dim = items[i]->dims[axis] == dim ? dim : DX_NO_EXPR;
        (void)dx_vec_push(reader->ctx, reader->dims, dim);
    }
    dx_type_details vec = {
        .type = dx_pir_take_dims(reader, dtype),
        .items = dx_arena_copy(&reader->graph->arena, items, count * sizeof(dx_type *)),
        .item_count = count,
        .form = DX_PIR_VEC};
    vec.type.rank = rank;
    vec.type.is_sequence = true;
    return dx_pir_reading(reader) ? dx_pir_keep_type(reader, vec) : NULL;
}

dx_block *dx_pir_add_region(dx_pir_reader *reader, dx_op *op, const char *name)
{
    if (!name) {
        unsigned earlier = 0;
        for (const dx_attribute *a = op->attributes; a; a = a->next)
            earlier += a->kind == DX_ATTRIBUTE_BLOCK;
        dx_text_format(&reader->scratch, "(region %u)", earlier);
        name = dx_pir_keep_scratch(reader);
    }
    dx_block *block = dx_new_block(op);
    dx_attribute *attribute = block ? dx_new_attribute(op, name, DX_ATTRIBUTE_BLOCK) : NULL;
    if (attribute)
        attribute->block = block;
    reader->failed |= !attribute;
    return attribute ? block : NULL;
}

static void publish(dx_pir_reader *reader, dx_value *value, const char *name)
{
    dx_name *entry =
        dx_names_intern(&reader->public_names, &reader->graph->arena, name, strlen(name));
    if (entry) {
        entry->meaning = value;
        value->name = entry->text;
    }
}

void dx_pir_add_keyword(dx_pir_reader *reader, dx_value *value, const char *keyword)
{
    publish(reader, value, keyword);
    (void)dx_vec_push(reader->ctx, value->block->inputs, value);
}

static const char *finish_yield(dx_pir_reader *reader, const dx_op *op)
{
    dx_block *block = op->block;
    if (op->result_count || op->has_blocks)
        return "cf.yield has neither results nor regions";
    for (uint32_t i = 0; i < op->operand_count; i++) {
        /* A block's output must be a value. One of the null type stands for none. */
        dx_value *output = op->operands[i];
        if (!output && (output = dx_new_value(block, "")))
            output->type = dx_pir_keep_type(
                reader, (dx_type_details){.type.rank = DX_UNKNOWN_RANK, .form = DX_PIR_NULL_TYPE});
        (void)dx_vec_push(reader->ctx, block->outputs, output);
    }
    block->ops.count--;
    return NULL;
}

static const char *finish_input(dx_pir_reader *reader, dx_op *op)
{
    const char *name = dx_op_get_string(op, "name");
    if (!name || op->result_count != 1 || !op->results[0].type)
        return "an input needs a name, and one result with a type";
    op->results[0].op = NULL;
    dx_pir_add_keyword(reader, &op->results[0], name);
    return NULL;
}

static const char *finish_output(dx_pir_reader *reader, const dx_op *op, const char *name)
{
    if (op->operand_count != 1)
        return "an output needs one operand";
    dx_value *value = op->operands[0];
    if (!value)
        return NULL;
    if (value->name[0] == '%' && *name && !dx_names_meaning(&reader->public_names, name))
        publish(reader, value, name);
    (void)dx_vec_push(reader->ctx, op->block->outputs, value);
    return NULL;
}

const char *dx_pir_finish_op(dx_pir_reader *reader, dx_op *op)
{
    if (dx_op_is(op, "cf.yield"))
        return finish_yield(reader, op);
    if (op->block->parent)
        return NULL;
    if (dx_op_is(op, "pd_op.data") || dx_op_is(op, "pd_op.feed"))
        return finish_input(reader, op);
    const char *name = dx_pir_output_name(op);
    return name ? finish_output(reader, op, name) : NULL;
}

static size_t blanks_at(dx_span text, size_t at)
{
    while (at < text.size && text.data[at] && strchr(" \t\r\n", text.data[at]))
        at++;
    return at;
}

static bool is_json(dx_span text)
{
    size_t brace = blanks_at(text, 0), key = blanks_at(text, brace + 1);
    return key < text.size && text.data[brace] == '{' && text.data[key] == '"';
}

static dx_status write_text(dx_graph *graph, const char *path)
{
    return dx_pir_write_text(graph, path, NULL, NULL);
}

static void read_either(dx_pir_reader *reader, dx_span bytes, int program)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (bytes.size >= strlen(mark) && memcmp(bytes.data, mark, strlen(mark)) == 0)
        bytes = (dx_span){bytes.data + strlen(mark), bytes.size - strlen(mark)};
    dx_graph *graph = reader->graph;
    reader->source->is_json = is_json(bytes);
    if (bytes.size >= 2 &&
        (memcmp(bytes.data, "\xff\xfe", 2) == 0 || memcmp(bytes.data, "\xfe\xff", 2) == 0)) {
        reader->failed =
            dx_fail(reader->ctx, DX_ERROR_FORMAT, "the text is in UTF-16; save it as UTF-8");
    } else if (!reader->source->is_json) {
        dx_pir_read_text(reader, bytes, program);
        graph->write_back = write_text;
    } else if (program == 0 || program == -1) {
        dx_set_dialect(graph, &dx_pir_dialect);
        dx_pir_read_json(reader, bytes);
    } else {
        reader->failed = dx_fail(reader->ctx, DX_ERROR_ARGUMENT, "JSON holds only one program");
    }
    /* A text can hold a graph of any dialect. */
    if (graph->opsets.count || !graph->is_dialect_known)
        dx_set_dialect(graph, graph->opsets.count ? &dx_onnx_dialect : &dx_pir_dialect);
}

dx_graph *dx_pir_read_bytes(dx_context *ctx, const void *bytes, size_t size, int program)
{
    dx_pir_reader reader = {.ctx = ctx, .graph = dx_graph_new(ctx), .scratch = {.ctx = ctx}};
    if (!reader.graph)
        return NULL;
    reader.source = dx_alloc_zeroed(ctx, 1, sizeof *reader.source);
    if (reader.source) {
        *reader.source = (dx_pir_source){.version = -1, .is_trainable = true};
        reader.graph->source = (dx_attachment){reader.source, free_source};
        read_either(&reader, bytes ? (dx_span){bytes, size} : dx_span_of(""), program);
    }
    dx_names_free(&reader.values);
    dx_names_free(&reader.public_names);
    dx_text_free(&reader.scratch);
    free(reader.items.items);
    free(reader.dims.items);
    if (dx_pir_reading(&reader))
        return reader.graph;
    dx_graph_free(reader.graph);
    return NULL;
}

dx_graph *dx_pir_read_file(dx_context *ctx, const char *path, int program)
{
    if (!ctx)
        return NULL;
    path = path ? path : "";
    dx_span bytes;
    dx_graph *graph = dx_map_file(ctx, path, &bytes) == DX_OK
                          ? dx_pir_read_bytes(ctx, bytes.data, bytes.size, program)
                          : NULL;
    dx_unmap_file(bytes);
    if (!graph)
        dx_fail(ctx, ctx->status, "%s: %s", path, ctx->message);
    return graph;
}
