/* AttributeProto. */
#include "dialects/onnx/format/reader.h"

/* The field that holds each AttributeType's value. Lists of tensors, graphs or types are not read.
 */
static const uint8_t field_of_type[] = {0,
                                        ATTRIBUTE_FLOAT,
                                        ATTRIBUTE_INT,
                                        ATTRIBUTE_STRING,
                                        ATTRIBUTE_TENSOR,
                                        ATTRIBUTE_GRAPH,
                                        ATTRIBUTE_FLOATS,
                                        ATTRIBUTE_INTS,
                                        ATTRIBUTE_STRINGS,
                                        0,
                                        0,
                                        ATTRIBUTE_SPARSE_TENSOR,
                                        0,
                                        ATTRIBUTE_TYPE_PROTO};

typedef struct raw_attribute {
    dx_span name, reference, message;
    uint32_t field; /* The one that holds the value. */
    uint32_t first_number, first_span;
} raw_attribute;

static raw_attribute scan(dx_reader *reader, dx_span message)
{
    raw_attribute raw = {
        .name = {"", 0}, .first_number = reader->numbers.count, .first_span = reader->spans.count};
    DX_EACH (field, &reader->wire, message) {
        switch (field.key) {
        case DX_BYTES(ATTRIBUTE_NAME):
            raw.name = field.bytes;
            continue;
        case DX_BYTES(ATTRIBUTE_REFERENCE):
            raw.reference = field.bytes;
            continue;
        case DX_VARINT(ATTRIBUTE_TYPE):
            if (!raw.field && field.number < DX_COUNT(field_of_type))
                raw.field = field_of_type[field.number];
            continue;
        case DX_VARINT(ATTRIBUTE_INT):
        case DX_VARINT(ATTRIBUTE_INTS):
        case DX_KEY(ATTRIBUTE_FLOAT, DX_WIRE_32_BITS):
        case DX_KEY(ATTRIBUTE_FLOATS, DX_WIRE_32_BITS):
            (void)dx_vec_push(reader->wire.ctx, reader->numbers, (int64_t)field.number);
            break;
        case DX_BYTES(ATTRIBUTE_INT):
        case DX_BYTES(ATTRIBUTE_INTS):
            dx_read_numbers(reader, field, DX_WIRE_VARINT);
            break;
        case DX_BYTES(ATTRIBUTE_FLOAT):
        case DX_BYTES(ATTRIBUTE_FLOATS):
            dx_read_numbers(reader, field, DX_WIRE_32_BITS);
            break;
        case DX_BYTES(ATTRIBUTE_STRING):
        case DX_BYTES(ATTRIBUTE_STRINGS):
            (void)dx_vec_push(reader->wire.ctx, reader->spans, field.bytes);
            break;
        case DX_BYTES(ATTRIBUTE_TENSOR):
        case DX_BYTES(ATTRIBUTE_GRAPH):
        case DX_BYTES(ATTRIBUTE_TYPE_PROTO):
        case DX_BYTES(ATTRIBUTE_SPARSE_TENSOR):
            raw.message = field.bytes;
            break;
        default:
            continue;
        }
        raw.field = field.key >> 3;
    }
    /* Some writers leave out a single value that is 0 or empty. */
    if ((raw.field == ATTRIBUTE_INT || raw.field == ATTRIBUTE_FLOAT) &&
        reader->numbers.count == raw.first_number)
        (void)dx_vec_push(reader->wire.ctx, reader->numbers, 0);
    if (raw.field == ATTRIBUTE_STRING && reader->spans.count == raw.first_span)
        (void)dx_vec_push(reader->wire.ctx, reader->spans, (dx_span){0});
    return raw;
}

static void take_floats(dx_reader *reader, dx_attribute *attribute, uint32_t first)
{
    attribute->count = reader->numbers.count - first;
    double *floats = dx_arena_alloc(&reader->graph->arena, attribute->count * sizeof *floats);
    for (uint32_t i = 0; floats && i < attribute->count; i++) {
        uint32_t bits = (uint32_t)reader->numbers.items[first + i];
        float value;
        memcpy(&value, &bits, sizeof value);
        floats[i] = value;
    }
    attribute->floats = floats;
}

static void take_strings(dx_reader *reader, dx_attribute *attribute, uint32_t first)
{
    attribute->count = reader->spans.count - first;
    const char **strings = dx_arena_alloc(&reader->graph->arena, attribute->count * sizeof(char *));
    for (uint32_t i = 0; strings && i < attribute->count; i++)
        strings[i] = dx_read_string(reader, reader->spans.items[first + i]);
    attribute->strings = strings;
}

static void take_value(dx_reader *reader, dx_op *op, dx_attribute *attribute,
                       const raw_attribute *raw)
{
    dx_span name = raw->name;
    attribute->is_single = raw->field == ATTRIBUTE_INT || raw->field == ATTRIBUTE_FLOAT ||
                           raw->field == ATTRIBUTE_STRING;
    switch (raw->field) {
    case ATTRIBUTE_INT:
    case ATTRIBUTE_INTS:
        attribute->count = reader->numbers.count - raw->first_number;
        attribute->ints = dx_take_numbers(reader, raw->first_number);
        break;
    case ATTRIBUTE_FLOAT:
    case ATTRIBUTE_FLOATS:
        attribute->kind = DX_ATTRIBUTE_FLOATS;
        take_floats(reader, attribute, raw->first_number);
        break;
    case ATTRIBUTE_STRING:
    case ATTRIBUTE_STRINGS:
        attribute->kind = DX_ATTRIBUTE_STRINGS;
        take_strings(reader, attribute, raw->first_span);
        break;
    case ATTRIBUTE_TENSOR:
    case ATTRIBUTE_SPARSE_TENSOR:
        attribute->kind = DX_ATTRIBUTE_TENSOR;
        attribute->tensor =
            (raw->field == ATTRIBUTE_TENSOR ? dx_read_tensor
                                            : dx_read_sparse_tensor)(reader, raw->message, &name);
        break;
    case ATTRIBUTE_TYPE_PROTO:
        attribute->kind = DX_ATTRIBUTE_TYPE;
        attribute->type = dx_read_type(reader, raw->message, false);
        break;
    default:
        attribute->kind = DX_ATTRIBUTE_BLOCK;
        (void)dx_vec_push(reader->wire.ctx, reader->pending,
                          (dx_pending){op, attribute, raw->message});
    }
}

/* In a function's body, an attribute may stand for one of the call's. */
static void take_reference(dx_reader *reader, dx_op *op, const char *name, dx_span reference)
{
    const dx_op *call = reader->space.call;
    const dx_attribute *actual =
        call ? dx_find_attribute(call, dx_read_string(reader, reference)) : NULL;
    if (actual && actual->kind == DX_ATTRIBUTE_BLOCK) {
        dx_invalid(reader, "attribute ", reference,
                   " passes a graph to a function, which dimex cannot follow");
        return;
    }
    dx_attribute *attribute = actual ? dx_new_attribute(op, name, actual->kind) : NULL;
    if (attribute) {
        attribute->ints = actual->ints;
        attribute->count = actual->count;
    }
}

void dx_read_attribute(dx_reader *reader, dx_op *op, dx_span message)
{
    raw_attribute raw = scan(reader, message);
    const dx_name *name = dx_names_intern(&reader->attribute_names, &reader->graph->arena,
                                          raw.name.data, raw.name.size);
    if (name && raw.reference.size) {
        take_reference(reader, op, name->text, raw.reference);
    } else if (name && raw.field) {
        dx_attribute *attribute = dx_new_attribute(op, name->text, DX_ATTRIBUTE_INTS);
        if (attribute)
            take_value(reader, op, attribute, &raw);
    }
    reader->numbers.count = raw.first_number;
    reader->spans.count = raw.first_span;
}
