/* The tokens of a printed program, in PIR's text and in MLIR's. After a failure the functions all
 * do nothing, and return false or something empty. */
#ifndef DX_DIALECTS_SCANNER_H
#define DX_DIALECTS_SCANNER_H

#include "ir/ir.h"

typedef struct dx_line {
    int kind;                /* The format's own. */
    const char *start, *end; /* Without the line break and trailing blanks. */
    const char *at;          /* The cursor. At first, just after a log's prefix. */
    dx_span rest;            /* The lines after it. */
    unsigned number;
} dx_line;

typedef struct dx_scanner {
    dx_graph *graph;
    dx_text *scratch;
    bool *failed;
    void *reader; /* The format's own. */
    dx_line line;
    bool spans_lines; /* The line is a whole text, whose breaks and // comments are blanks. */
} dx_scanner;

static inline bool dx_is_scanning(const dx_scanner *in)
{
    return !*in->failed && !in->graph->ctx->out_of_memory;
}

/* A copy in the graph; "" when out of memory. */
const char *dx_scan_keep(dx_scanner *in, dx_span text);

/* The value of a hexadecimal digit, or -1. */
int dx_hex_digit(char c);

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

#endif
