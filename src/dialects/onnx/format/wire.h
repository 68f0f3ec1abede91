/* Protobuf fields. Nothing is copied: skipping a weight is free. */
#ifndef DX_DIALECTS_ONNX_FORMAT_WIRE_H
#define DX_DIALECTS_ONNX_FORMAT_WIRE_H

#include "base/context.h"
#include "base/span.h"

/* One input: the first malformed byte in it ends every loop over its fields. */
typedef struct dx_wire {
    dx_context *ctx;
    const char *start;
    bool failed;
} dx_wire;

typedef enum dx_wire_type {
    DX_WIRE_VARINT = 0,
    DX_WIRE_64_BITS = 1,
    DX_WIRE_BYTES = 2,
    DX_WIRE_32_BITS = 5
} dx_wire_type;

/* A field's number together with its wire type, to switch on. */
#define DX_KEY(number, type) ((uint32_t)(number) << 3 | (uint32_t)(type))
#define DX_VARINT(number) DX_KEY(number, DX_WIRE_VARINT)
#define DX_BYTES(number) DX_KEY(number, DX_WIRE_BYTES)

typedef struct dx_field {
    dx_span rest; /* Of the message. */
    uint32_t key;
    uint64_t number; /* A varint, or the bits of a fixed-width field. */
    dx_span bytes;
} dx_field;

/* These take a number off the front of `bytes`, and are false if it is not all there. */

static inline bool dx_take_varint(dx_span *bytes, uint64_t *number)
{
    const unsigned char *at = (const unsigned char *)bytes->data;
    *number = 0;
    for (size_t i = 0; i < bytes->size && i < 10; i++) {
        *number |= (uint64_t)(at[i] & 0x7f) << 7 * i;
        if (at[i] < 0x80) {
            *bytes = (dx_span){bytes->data + i + 1, bytes->size - i - 1};
            return true;
        }
    }
    return false;
}

static inline bool dx_take_number(dx_span *bytes, dx_wire_type type, uint64_t *number)
{
    if (type == DX_WIRE_VARINT || type == DX_WIRE_BYTES)
        return dx_take_varint(bytes, number);
    size_t width = type == DX_WIRE_64_BITS ? 8 : 4;
    if (bytes->size < width)
        return false;
    *number = 0;
    for (size_t i = 0; i < width; i++)
        *number |= (uint64_t)(unsigned char)bytes->data[i] << 8 * i;
    *bytes = (dx_span){bytes->data + width, bytes->size - width};
    return true;
}

void dx_malformed(dx_wire *wire, const char *at, const char *problem);

/* The first field of a message that is not empty. Its key is 0 if it is malformed. */
dx_field dx_first_field(dx_wire *wire, dx_span message);

static inline bool dx_next_field(dx_wire *wire, dx_field *field)
{
    dx_span rest = field->rest;
    if (!rest.size || wire->failed)
        return false;
    /* Most fields have one byte of key, and one of number or length. */
    const signed char *head = (const signed char *)rest.data;
    if (rest.size >= 2 && head[0] >= (int)DX_VARINT(1) && head[1] >= 0 &&
        !(head[0] & 7 & ~DX_WIRE_BYTES)) {
        size_t number = (unsigned char)head[1], length = head[0] & DX_WIRE_BYTES ? number : 0;
        if (length <= rest.size - 2) {
            *field = (dx_field){{rest.data + 2 + length, rest.size - 2 - length},
                                (unsigned char)head[0],
                                number,
                                {rest.data + 2, length}};
            return true;
        }
    }
    *field = dx_first_field(wire, rest);
    return field->key;
}

#define DX_EACH(field, wire, message)                                                              \
    for (dx_field field = {.rest = (message)};                                                     \
         dx_next_field(wire, &(field));) /* NOLINT(bugprone-macro-parentheses) */

/* The last field with this number, if it holds bytes. */
dx_span dx_field_bytes(dx_wire *wire, dx_span message, uint32_t number);

/* Steps through the numbers in one field of a repeated scalar of this wire type, packed or not.
 * Each lands in field->number. Start with `field` as it was read, and pass a copy. */
static inline bool dx_next_number(dx_wire *wire, dx_field *field, dx_wire_type type)
{
    if ((field->key & 7) != DX_WIRE_BYTES) {
        bool pending = field->key && (field->key & 7) == type;
        field->key = 0;
        return pending;
    }
    if (dx_take_number(&field->bytes, type, &field->number))
        return true;
    if (field->bytes.size)
        dx_malformed(wire, field->bytes.data, "a packed number is cut short");
    return false;
}

#endif
