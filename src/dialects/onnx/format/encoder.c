#include "dialects/onnx/format/encoder.h"

#include "dialects/onnx/format/proto.h"

enum {
    MAX_COPIED = 128, /* Bytes. Borrowing fewer would save little. */
    MAX_HEAD = 5 + 10 /* A tag and a number. */
};

/* Returns its length. */
static size_t spell_varint(char *out, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        out[size++] = (char)(value | 0x80);
    out[size] = (char)value;
    return size + 1;
}

/* A tag, and the field's value or length. */
static void put_head(dx_encoder *encoder, uint32_t key, uint64_t value)
{
    char head[MAX_HEAD];
    size_t size = spell_varint(head, key);
    int width = (key & 7) == DX_WIRE_64_BITS ? 8 : (key & 7) == DX_WIRE_32_BITS ? 4 : 0;
    for (int i = 0; i < width; i++)
        head[size++] = (char)(value >> 8 * i);
    if (!width)
        size += spell_varint(head + size, value);
    dx_text_append(&encoder->own, head, size);
}

void dx_encode_number(dx_encoder *encoder, uint32_t number, uint64_t value)
{
    put_head(encoder, DX_VARINT(number), value);
}

void dx_encode_float(dx_encoder *encoder, uint32_t number, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_head(encoder, DX_KEY(number, DX_WIRE_32_BITS), bits);
}

void dx_encode_bytes(dx_encoder *encoder, uint32_t number, dx_span bytes)
{
    put_head(encoder, DX_BYTES(number), bytes.size);
    if (bytes.size)
        dx_text_append(&encoder->own, bytes.data, bytes.size);
}

void dx_encode_string(dx_encoder *encoder, uint32_t number, const char *text)
{
    dx_encode_bytes(encoder, number, dx_span_of(text));
}

void dx_encode_entry(dx_encoder *encoder, uint32_t number, const char *key, const char *value)
{
    dx_mark entry = dx_begin_message(encoder, number);
    dx_encode_string(encoder, ENTRY_KEY, key);
    dx_encode_string(encoder, ENTRY_VALUE, value);
    dx_end_message(encoder, entry);
}

void dx_borrow(dx_encoder *encoder, dx_span bytes)
{
    dx_loan loan = {encoder->own.bytes.count, bytes};
    if (bytes.size <= MAX_COPIED)
        dx_text_append(&encoder->own, bytes.data, bytes.size);
    else if (dx_vec_push(encoder->own.ctx, encoder->loans, loan))
        encoder->borrowed += bytes.size;
}

void dx_copy_field(dx_encoder *encoder, const dx_field *field)
{
    bool has_bytes = (field->key & 7) == DX_WIRE_BYTES;
    put_head(encoder, field->key, has_bytes ? field->bytes.size : field->number);
    if (has_bytes)
        dx_borrow(encoder, field->bytes);
}

/* It leaves one byte for the length, which is enough for most. */
dx_mark dx_begin_message(dx_encoder *encoder, uint32_t number)
{
    put_head(encoder, DX_BYTES(number), 0);
    return (dx_mark){encoder->own.bytes.count, encoder->loans.count, dx_encoded_size(encoder)};
}

void dx_end_message(dx_encoder *encoder, dx_mark mark)
{
    char length[MAX_HEAD];
    size_t size = spell_varint(length, dx_encoded_size(encoder) - mark.size);
    uint32_t extra = (uint32_t)size - 1, body = encoder->own.bytes.count - mark.at;
    dx_text_append(&encoder->own, length, extra);
    if (encoder->own.ctx->out_of_memory)
        return;
    char *start = encoder->own.bytes.items + mark.at;
    memmove(start + extra, start, body);
    memcpy(start - 1, length, size);
    for (uint32_t i = mark.first_loan; i < encoder->loans.count; i++)
        encoder->loans.items[i].at += extra;
}

static void write_loan(const dx_encoder *encoder, dx_output *output, dx_span loan)
{
    for (size_t done = 0; done < loan.size && output->status == DX_OK; done += DX_WINDOW) {
        dx_slide_window(encoder->lender, loan.data + done);
        dx_output_write(output, loan.data + done,
                        loan.size - done < DX_WINDOW ? loan.size - done : DX_WINDOW);
    }
}

void dx_encoder_write(const dx_encoder *encoder, dx_output *output)
{
    const char *own = dx_text_view(&encoder->own);
    size_t at = 0;
    for (uint32_t i = 0; i < encoder->loans.count; i++) {
        dx_loan loan = encoder->loans.items[i];
        dx_output_write(output, own + at, loan.at - at);
        write_loan(encoder, output, loan.bytes);
        at = loan.at;
    }
    dx_output_write(output, own + at, encoder->own.bytes.count - at);
}

void dx_encoder_free(dx_encoder *encoder)
{
    dx_text_free(&encoder->own);
    free(encoder->loans.items);
}
