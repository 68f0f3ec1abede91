/* TypeProto, and the symbols for its named dims. */
#include "dialects/onnx/format/reader.h"
#include "dimexpr/algebra.h"

static bool is_negative_number(const char *text)
{
    return text[0] == '-' && text[1] && !text[1 + strspn(text + 1, "0123456789")];
}

static void give_symbol(dx_reader *reader, dx_name *name, dx_expr symbol)
{
    if (symbol)
        name->meaning = dx_arena_copy(&reader->graph->arena, &symbol, sizeof symbol);
}

static void read_named_dim(dx_reader *reader, dx_span text, bool declare, dx_expr *dim)
{
    dx_context *ctx = reader->wire.ctx;
    dx_name *name =
        dx_names_intern(&reader->dim_names, &reader->graph->arena, text.data, text.size);
    if (!name || !text.size || dx_span_is(text, "?") || is_negative_number(name->text))
        return;
    if (!name->meaning && declare && strlen(name->text) == text.size)
        give_symbol(reader, name, dx_expr_symbol(ctx, name->text, INT64_MIN, INT64_MAX));
    if (name->meaning)
        *dim = *(const dx_expr *)name->meaning;
    else if (declare)
        (void)dx_vec_push(ctx, reader->odd_dims, (dx_odd_dim){dim, name});
}

static void name_odd_dim(dx_reader *reader, dx_name *name)
{
    dx_context *ctx = reader->wire.ctx;
    dx_expr symbol = dx_new_input_symbol(reader->graph, name->text, INT64_MIN, INT64_MAX);
    give_symbol(reader, name, symbol);
    if (strlen(name->text) == name->length)
        (void)dx_vec_push(ctx, reader->graph->labels, (dx_label){symbol, name->text});
}

void dx_name_odd_dims(dx_reader *reader)
{
    for (uint32_t i = 0; i < reader->odd_dims.count; i++) {
        dx_odd_dim odd = reader->odd_dims.items[i];
        if (!odd.name->meaning)
            name_odd_dim(reader, odd.name);
        if (odd.name->meaning)
            *odd.dim = *(const dx_expr *)odd.name->meaning;
    }
    reader->odd_dims.count = 0;
}

static void read_shape(dx_reader *reader, dx_span message, bool declare, dx_type *type)
{
    uint32_t first = reader->spans.count;
    DX_EACH (field, &reader->wire, message)
        if (field.key == DX_BYTES(SHAPE_DIM))
            (void)dx_vec_push(reader->wire.ctx, reader->spans, field.bytes);
    uint32_t rank = reader->spans.count - first;
    dx_expr *dims = dx_arena_zeroed(&reader->graph->arena, rank * sizeof *dims);
    for (uint32_t i = 0; dims && i < rank; i++) {
        DX_EACH (field, &reader->wire, reader->spans.items[first + i]) {
            if (field.key == DX_VARINT(DIM_VALUE) && field.number <= INT64_MAX)
                dims[i] = dx_expr_integer(reader->wire.ctx, (int64_t)field.number);
            else if (field.key == DX_BYTES(DIM_PARAM))
                read_named_dim(reader, field.bytes, declare, &dims[i]);
        }
    }
    reader->spans.count = first;
    type->dims = dims;
    type->rank = dims ? (int)rank : DX_UNKNOWN_RANK;
}

/* Tensors, sequences of them, and optionals of either. Anything else is left unknown. */
static void read_layer(dx_reader *reader, dx_span message, bool declare, dx_type *type)
{
    DX_EACH (layer, &reader->wire, message) {
        bool is_optional = layer.key == DX_BYTES(TYPE_OPTIONAL) && !type->is_optional;
        if (!type->is_sequence && (is_optional || layer.key == DX_BYTES(TYPE_SEQUENCE))) {
            *(is_optional ? &type->is_optional : &type->is_sequence) = true;
            /* A run cannot read a symbol from inside a container. */
            read_layer(reader, dx_field_bytes(&reader->wire, layer.bytes, CONTAINER_ELEMENT), false,
                       type);
        } else if (layer.key == DX_BYTES(TYPE_TENSOR) ||
                   layer.key == DX_BYTES(TYPE_SPARSE_TENSOR)) {
            DX_EACH (field, &reader->wire, layer.bytes) {
                if (field.key == DX_VARINT(TENSOR_ELEMENT_TYPE))
                    type->dtype = dx_dtype_from_number((int64_t)field.number);
                else if (field.key == DX_BYTES(TENSOR_SHAPE))
                    read_shape(reader, field.bytes, declare, type);
            }
        }
    }
}

const dx_type *dx_read_type(dx_reader *reader, dx_span message, bool declare)
{
    dx_type type = {.rank = DX_UNKNOWN_RANK};
    read_layer(reader, message, declare, &type);
    return dx_arena_copy(&reader->graph->arena, &type, sizeof type);
}
