/* Protobuf fields, through nanopb's tag-level calls. Nothing is copied: skipping a weight is free.
 */
#ifndef DX_DIALECTS_ONNX_FORMAT_WIRE_H
#define DX_DIALECTS_ONNX_FORMAT_WIRE_H

#include "base/context.h"
#include "base/span.h"

#include <pb_decode.h>

/* One input: the first malformed byte in it ends every loop over its fields. */
typedef struct dx_wire {
    dx_context *ctx;
    const char *start;
    bool failed;
} dx_wire;

/* A field's number together with its wire type, to switch on. */
#define DX_KEY(number, type) ((uint32_t)(number) << 3 | (uint32_t)(type))
#define DX_VARINT(number) DX_KEY(number, PB_WT_VARINT)
#define DX_BYTES(number) DX_KEY(number, PB_WT_STRING)

typedef struct dx_field {
    pb_istream_t stream;
    uint32_t key;
    uint64_t number; /* A varint, or the bits of a fixed-width field. */
    dx_span bytes;
} dx_field;

static inline dx_field dx_fields_of(dx_span message)
{
    return (dx_field){.stream =
                          pb_istream_from_buffer((const pb_byte_t *)message.data, message.size)};
}

bool dx_next_field(dx_wire *wire, dx_field *field);

#define DX_EACH(field, wire, message)                                                              \
    for (dx_field field = dx_fields_of(message);                                                   \
         dx_next_field(wire, &(field));) /* NOLINT(bugprone-macro-parentheses) */

/* The last field with this number, if it holds bytes. */
dx_span dx_field_bytes(dx_wire *wire, dx_span message, uint32_t number);

/* Steps through the numbers in one field of a repeated scalar of this wire type, packed or not.
 * Each lands in field->number. Start with `field` as it was read, and pass a copy. */
bool dx_next_number(dx_wire *wire, dx_field *field, pb_wire_type_t type);

#endif
