#include "dialects/onnx/format/wire.h"

void dx_malformed(dx_wire *wire, const char *at, const char *problem)
{
    if (!wire->failed)
        dx_fail(wire->ctx, DX_ERROR_FORMAT, "not a valid ONNX model: at byte %td, %s",
                at - wire->start, problem);
    wire->failed = true;
}

static bool is_key(uint64_t key)
{
    return key >= DX_VARINT(1) && key <= UINT32_MAX &&
           ((key & 7) <= DX_WIRE_BYTES || (key & 7) == DX_WIRE_32_BITS);
}

dx_field dx_first_field(dx_wire *wire, dx_span message)
{
    dx_span rest = message;
    uint64_t key, number;
    if (!dx_take_varint(&rest, &key) || !is_key(key)) {
        dx_malformed(wire, message.data, "a field has no valid tag");
        return (dx_field){0};
    }
    dx_wire_type type = (dx_wire_type)(key & 7);
    if (!dx_take_number(&rest, type, &number) || (type == DX_WIRE_BYTES && number > rest.size)) {
        dx_malformed(wire, message.data, "a field runs past the end (is the file cut short?)");
        return (dx_field){0};
    }
    size_t length = type == DX_WIRE_BYTES ? (size_t)number : 0;
    return (dx_field){
        {rest.data + length, rest.size - length}, (uint32_t)key, number, {rest.data, length}};
}

dx_span dx_field_bytes(dx_wire *wire, dx_span message, uint32_t number)
{
    dx_span found = {0};
    DX_EACH (field, wire, message)
        if (field.key == DX_BYTES(number))
            found = field.bytes;
    return found;
}
