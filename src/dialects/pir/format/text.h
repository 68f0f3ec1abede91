/* Reading PIR's text, which has one op on a line. */
#ifndef DX_DIALECTS_PIR_FORMAT_TEXT_H
#define DX_DIALECTS_PIR_FORMAT_TEXT_H

#include "dialects/pir/format/pir.h"

/* lines.c */

typedef enum dx_line_kind {
    DX_LINE_OTHER, /* Of the log around a program, or between its lines. */
    DX_LINE_OP,
    DX_LINE_HEADER, /* It starts with ^, or continues a list of keyword arguments. */
    DX_LINE_OPEN,
    DX_LINE_ELSE,
    DX_LINE_CLOSE,
    DX_LINE_END /* Of the text. */
} dx_line_kind;

typedef struct dx_line {
    dx_line_kind kind;
    const char *start, *end; /* Without the line break and trailing blanks. */
    const char *at;          /* The cursor. At first, just after the log's prefix. */
    dx_span rest;            /* The lines after it. */
    unsigned number;
} dx_line;

/* Skips the log's own lines. */
dx_line dx_next_line(dx_line line);

/* The line that opens this program, counted as for dx_pir_read_bytes; DX_LINE_END if there is none.
 * Sets how many there are. */
dx_line dx_find_program(dx_span text, int program, int *count);

/* scanner.c. After a failure these all do nothing, and return false or something empty. */

typedef struct dx_scanner {
    dx_pir_reader *base;
    dx_line line;
} dx_scanner;

/* Fails at the cursor, and returns false. */
bool dx_scan_fail(dx_scanner *in, const char *format, ...) DX_PRINTF(2);

/* These skip blanks first. The next character is 0 at the end of the line. */
char dx_scan_peek(dx_scanner *in);
bool dx_scan_accept(dx_scanner *in, const char *token);
bool dx_scan_expect(dx_scanner *in, const char *token);

/* Up to a blank or one of the `stops`. */
dx_span dx_scan_word(dx_scanner *in, const char *stops);

/* Up to one of the `stops` that is outside all brackets and quotes. */
dx_span dx_scan_balanced(dx_scanner *in, const char *stops);

/* A string in quotes, or else a word. It lives in the graph. */
const char *dx_scan_name(dx_scanner *in, const char *stops);

/* Steps through "a, b, c" up to and including `closer`. Start with *count as 0. */
bool dx_scan_more(dx_scanner *in, uint32_t *count, const char *closer);

/* These are false, without a failure, if the word is no such number. */
bool dx_parse_integer(dx_span word, int64_t *integer);
bool dx_parse_real(dx_span word, double *real);

/* read_text_types.c */

/* NULL for "?", and after a failure. */
const dx_type *dx_scan_type(dx_scanner *in);

/* A type, and perhaps "= [elements]". */
dx_tensor *dx_scan_tensor(dx_scanner *in);

/* read_text_attributes.c: the rest of "{name:value,...}". */
void dx_scan_attributes(dx_scanner *in, dx_op *op);

#endif
