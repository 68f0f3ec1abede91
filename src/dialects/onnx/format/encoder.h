/* A protobuf message in the making. Long fields are borrowed, not
 * copied, so it takes memory for a model's structure and none for its weights. */
#ifndef DX_DIALECTS_ONNX_FORMAT_ENCODER_H
#define DX_DIALECTS_ONNX_FORMAT_ENCODER_H

#include "base/output.h"
#include "dialects/onnx/format/file.h"

typedef struct dx_loan {
    uint32_t at; /* Where it goes among the encoder's own bytes. */
    dx_span bytes;
} dx_loan;

typedef struct dx_encoder {
    dx_text own;
    DX_VEC(dx_loan) loans;
    uint64_t borrowed;
    dx_model_file *lender;
} dx_encoder;

static inline uint64_t dx_encoded_size(const dx_encoder *encoder)
{
    return encoder->own.bytes.count + encoder->borrowed;
}

void dx_encode_number(dx_encoder *encoder, uint32_t number, uint64_t value);
void dx_encode_float(dx_encoder *encoder, uint32_t number, float value);
void dx_encode_bytes(dx_encoder *encoder, uint32_t number, dx_span bytes);
void dx_encode_string(dx_encoder *encoder, uint32_t number, const char *text);

/* A StringStringEntryProto. */
void dx_encode_entry(dx_encoder *encoder, uint32_t number, const char *key, const char *value);

/* These two take only what lies in the lender's file. */
void dx_borrow(dx_encoder *encoder, dx_span bytes);
void dx_copy_field(dx_encoder *encoder, const dx_field *field);

/* Where a nested message starts. */
typedef struct dx_mark {
    uint32_t at, first_loan;
    uint64_t size;
} dx_mark;

dx_mark dx_begin_message(dx_encoder *encoder, uint32_t number);
void dx_end_message(dx_encoder *encoder, dx_mark mark);

void dx_encoder_write(const dx_encoder *encoder, dx_output *output);
void dx_encoder_free(dx_encoder *encoder);

#endif
