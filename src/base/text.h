/* A growing string. Appending never needs a check: dx_text_finish makes the only one. */
#ifndef DX_BASE_TEXT_H
#define DX_BASE_TEXT_H

#include "base/vec.h"

typedef struct dx_text {
    dx_context *ctx;
    DX_VEC(char) bytes;
} dx_text;

void dx_text_append(dx_text *text, const char *bytes, size_t length);
void dx_text_put(dx_text *text, const char *string);
void dx_text_format(dx_text *text, const char *format, ...) DX_PRINTF(2);

/* Puts text from a model, with each byte of invalid UTF-8 and of control characters (the
 * bidirectional ones too) written as \xNN. */
void dx_text_put_escaped(dx_text *text, const char *string);

/* The text so far, valid until the next append. */
const char *dx_text_view(const dx_text *text);

void dx_text_clear(dx_text *text);
void dx_text_free(dx_text *text);

/* Hands the string to the caller, or frees it and returns NULL if memory ran out. */
char *dx_text_finish(dx_text *text);

/* The length of the valid UTF-8 sequence that starts here, or 0. */
size_t dx_utf8_length(const char *at);

/* The same, but 0 for a control character too. */
size_t dx_printable_length(const char *at);

#endif
