/* Reading PIR's text, which has one op on a line. */
#ifndef DX_DIALECTS_PIR_FORMAT_TEXT_H
#define DX_DIALECTS_PIR_FORMAT_TEXT_H

#include "dialects/pir/format/pir.h"
#include "dialects/scanner.h"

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

/* Skips the log's own lines. */
dx_line dx_next_line(dx_line line);

/* The line that opens this program, counted as for dx_pir_read_bytes; DX_LINE_END if there is none.
 * Sets how many there are. */
dx_line dx_find_program(dx_span text, int program, int *count);

static inline dx_pir_reader *dx_reader_of(const dx_scanner *in)
{
    return in->reader;
}

/* read_text_types.c */

/* NULL for "?", and after a failure. */
const dx_type *dx_scan_type(dx_scanner *in);

/* A type, and perhaps "= [elements]". */
dx_tensor *dx_scan_tensor(dx_scanner *in);

/* read_text_attributes.c: the rest of "{name:value,...}". */
void dx_scan_attributes(dx_scanner *in, dx_op *op);

#endif
