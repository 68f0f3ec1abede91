/* ModelProto, and the helpers that all parts of the reader use. */
#include "dialects/onnx/format/reader.h"
#include "dialects/registry.h"

enum {
    FIRST_IR_WITH_OPSETS = 3 /* Models before it follow opset 1. */
};

void dx_invalid(dx_reader *reader, const char *before, dx_span name, const char *after)
{
    if (!dx_reading(reader))
        return;
    dx_text quoted = {.ctx = reader->wire.ctx};
    dx_text_put_escaped(&quoted, dx_read_string(reader, name));
    dx_fail(quoted.ctx, DX_ERROR_FORMAT, "not a valid ONNX model: %s'%.400s'%s", before,
            dx_text_view(&quoted), after);
    dx_text_free(&quoted);
    reader->wire.failed = true;
}

const char *dx_read_string(dx_reader *reader, dx_span bytes)
{
    const char *copy =
        bytes.size ? dx_arena_string(&reader->graph->arena, bytes.data, bytes.size) : NULL;
    return copy ? copy : "";
}

int64_t *dx_take_numbers(dx_reader *reader, uint32_t first)
{
    size_t count = reader->numbers.count - first;
    reader->numbers.count = first;
    return dx_arena_copy(&reader->graph->arena, count ? reader->numbers.items + first : NULL,
                         count * sizeof(int64_t));
}

dx_span dx_qualified_name(dx_reader *reader, dx_span domain, dx_span type, dx_span overload)
{
    bool has_domain = domain.size && !dx_span_is(domain, "ai.onnx");
    if (!has_domain && !overload.size)
        return type;
    dx_text *text = &reader->scratch;
    dx_text_clear(text);
    if (has_domain) {
        dx_text_append(text, domain.data, domain.size);
        dx_text_put(text, ".");
    }
    dx_text_append(text, type.size ? type.data : "", type.size);
    if (overload.size) {
        dx_text_put(text, ":");
        dx_text_append(text, overload.data, overload.size);
    }
    return dx_span_of(dx_text_view(text));
}

void dx_read_opset(dx_reader *reader, dx_span message)
{
    dx_opset opset = {"", DX_NEWEST_OPSET};
    DX_EACH (field, &reader->wire, message) {
        if (field.key == DX_BYTES(OPSET_DOMAIN) && !dx_span_is(field.bytes, "ai.onnx"))
            opset.domain = dx_read_string(reader, field.bytes);
        else if (field.key == DX_VARINT(OPSET_VERSION) && field.number < DX_NEWEST_OPSET)
            opset.version = (int16_t)field.number;
    }
    if (!*opset.domain)
        reader->space.default_version = opset.version;
    (void)dx_vec_push(reader->wire.ctx, reader->opsets, opset);
}

static void index_function(dx_reader *reader, dx_span message)
{
    dx_wire *wire = &reader->wire;
    dx_span type = dx_qualified_name(reader, dx_field_bytes(wire, message, FUNCTION_DOMAIN),
                                     dx_field_bytes(wire, message, FUNCTION_NAME),
                                     dx_field_bytes(wire, message, FUNCTION_OVERLOAD));
    dx_name *name =
        type.size ? dx_names_intern(&reader->functions, &reader->graph->arena, type.data, type.size)
                  : NULL;
    if (name)
        name->meaning = dx_arena_copy(&reader->graph->arena, &message, sizeof message);
}

static void refuse_model(dx_reader *reader, const char *problem)
{
    if (dx_reading(reader))
        dx_fail(reader->wire.ctx, DX_ERROR_FORMAT, "not a valid ONNX model: it %s", problem);
    reader->wire.failed = true;
}

static void read_model(dx_reader *reader, dx_span bytes)
{
    dx_span graph = {0};
    uint64_t ir_version = FIRST_IR_WITH_OPSETS;
    DX_EACH (field, &reader->wire, bytes) {
        if (field.key == DX_BYTES(MODEL_GRAPH) && graph.data)
            refuse_model(reader, "has two graphs (are two files joined?)");
        else if (field.key == DX_BYTES(MODEL_GRAPH))
            graph = field.bytes;
        else if (field.key == DX_VARINT(MODEL_IR_VERSION))
            ir_version = field.number;
        else if (field.key == DX_BYTES(MODEL_OPSET))
            dx_read_opset(reader, field.bytes);
        else if (field.key == DX_BYTES(MODEL_FUNCTION))
            index_function(reader, field.bytes);
    }
    if (!graph.data)
        refuse_model(reader, bytes.size ? "has no graph" : "is empty");
    if (!reader->opsets.count && ir_version >= FIRST_IR_WITH_OPSETS)
        refuse_model(reader, "imports no opset (is the file cut short?)");
    if (!reader->opsets.count) {
        reader->space.default_version = 1;
        (void)dx_vec_push(reader->wire.ctx, reader->opsets, (dx_opset){"", 1});
    }
    dx_read_graph(reader, reader->graph->top, graph);
    for (uint32_t i = 0; i < reader->opsets.count; i++)
        (void)dx_vec_push(reader->wire.ctx, reader->graph->opsets, reader->opsets.items[i]);
}

dx_graph *dx_read_model(dx_context *ctx, dx_model_file *file)
{
    dx_span bytes = file->bytes;
    dx_reader reader = {.wire = {.ctx = ctx, .start = bytes.data},
                        .file = file,
                        .graph = dx_graph_new(ctx),
                        .space = {.default_version = DX_NEWEST_OPSET},
                        .scratch = {.ctx = ctx}};
    if (!reader.graph)
        return NULL;
    dx_set_dialect(reader.graph, &dx_onnx_dialect);
    read_model(&reader, bytes);

    dx_names_free(&reader.values);
    dx_names_free(&reader.dim_names);
    dx_names_free(&reader.functions);
    dx_names_free(&reader.attribute_names);
    dx_text_free(&reader.scratch);
    free(reader.spans.items);
    free(reader.parts.items);
    free(reader.numbers.items);
    free(reader.pending.items);
    free(reader.shadowed.items);
    free(reader.opsets.items);
    free(reader.odd_dims.items);
    if (dx_reading(&reader))
        return reader.graph;
    dx_name_other_format(ctx, bytes);
    dx_graph_free(reader.graph);
    return NULL;
}
