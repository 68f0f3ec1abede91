#include "dialects/onnx/format/wire.h"

#include <string.h>

static bool malformed(dx_wire *wire, const void *at, const char *problem)
{
    if (!wire->failed)
        dx_fail(wire->ctx, DX_ERROR_FORMAT, "not a valid ONNX model: at byte %td, %s",
                (const char *)at - wire->start, problem);
    wire->failed = true;
    return false;
}

static bool read_number(pb_istream_t *stream, pb_wire_type_t type, uint64_t *number)
{
    if (type == PB_WT_64BIT)
        return pb_decode_fixed64(stream, number);
    if (type != PB_WT_32BIT)
        return pb_decode_varint(stream, number);
    uint32_t bits = 0;
    bool read = pb_decode_fixed32(stream, &bits);
    *number = bits;
    return read;
}

bool dx_next_field(dx_wire *wire, dx_field *field)
{
    pb_istream_t *stream = &field->stream;
    if (!stream->bytes_left || wire->failed)
        return false;
    const void *start = stream->state;
    if (!pb_decode_varint32(stream, &field->key))
        return malformed(wire, start, "a field has no valid tag");
    pb_wire_type_t type = (pb_wire_type_t)(field->key & 7);
    if (field->key < DX_VARINT(1) || (type > PB_WT_STRING && type != PB_WT_32BIT))
        return malformed(wire, start, "a field has no valid tag");
    if (!read_number(stream, type, &field->number) ||
        (type == PB_WT_STRING && field->number > stream->bytes_left))
        return malformed(wire, start, "a field runs past the end (is the file cut short?)");
    if (type == PB_WT_STRING) {
        field->bytes = (dx_span){stream->state, (size_t)field->number};
        return pb_read(stream, NULL, field->bytes.size);
    }
    return true;
}

dx_span dx_field_bytes(dx_wire *wire, dx_span message, uint32_t number)
{
    dx_span found = {0};
    DX_EACH (field, wire, message)
        if (field.key == DX_BYTES(number))
            found = field.bytes;
    return found;
}

bool dx_next_number(dx_wire *wire, dx_field *field, pb_wire_type_t type)
{
    if ((field->key & 7) != PB_WT_STRING) {
        bool pending = field->key && (field->key & 7) == type;
        field->key = 0;
        return pending;
    }
    if (!field->bytes.size)
        return false;
    pb_istream_t packed = dx_fields_of(field->bytes).stream;
    if (!read_number(&packed, type, &field->number))
        return malformed(wire, field->bytes.data, "a packed number is cut short");
    field->bytes = (dx_span){packed.state, packed.bytes_left};
    return true;
}
