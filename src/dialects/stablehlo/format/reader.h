/* How MLIR's generic form lies in the IR, and what the parts of its reader share.
 *
 * - Regions are blocks under DX_FIRST_REGION, DX_SECOND_REGION, "(region 2)" and so on. The last op
 *   of a region is no op: its operands are the block's outputs.
 * - A call or a composite holds its own copy of the function, under DX_FUNCTION_BODY.
 * - Numbers and arrays of them are INTS or FLOATS, and dense elements a TENSOR. An enum, a symbol
 *   and any other attribute is one of STRINGS. A struct's fields are attributes "name.field".
 * - A scalar type is a tensor of rank 0, `index` is int64, and a tuple is a sequence. */
#ifndef DX_DIALECTS_STABLEHLO_FORMAT_READER_H
#define DX_DIALECTS_STABLEHLO_FORMAT_READER_H

#include "dialects/scanner.h"

#include <dimex/mlir.h>

#define DX_MLIR_WORD_END ",:;=(){}[]<>\"#"

/* A scanner over a whole text. It must stay where it is. */
typedef struct dx_mlir_text {
    dx_scanner in;
    dx_text scratch;
    bool failed;
    int depth; /* Of types and attributes within each other. */
} dx_mlir_text;

static inline const char *dx_next_token(dx_scanner *in)
{
    dx_scan_peek(in);
    return in->line.at;
}

/* text.c */

void dx_begin_mlir(dx_mlir_text *text, dx_graph *graph, dx_span bytes);
dx_status dx_end_mlir(dx_mlir_text *text);

/* False, after a failure, past the limit. A call that is true needs a dx_leave_nested. */
bool dx_enter_nested(dx_scanner *in);
void dx_leave_nested(dx_scanner *in);

/* A string in quotes, or else a word. It lives in the graph. */
const char *dx_scan_mlir_name(dx_scanner *in);

/* If the next token is `opener`, skips it and all up to its closer. */
bool dx_skip_group(dx_scanner *in, const char *opener, const char *closer);

void dx_skip_location(dx_scanner *in);

/* types.c. NULL for a type that is no tensor, scalar or tuple, and after a failure. */
const dx_type *dx_scan_mlir_type(dx_scanner *in);

/* attributes.c: the rest of "{name = value, ...}", whose names get the prefix. */
void dx_scan_mlir_attributes(dx_scanner *in, dx_op *op, const char *prefix, const char *closer);

/* tensors.c: the rest of "dense<...> : type". */
dx_tensor *dx_scan_dense(dx_scanner *in);

/* read.c */
bool dx_is_mlir(dx_span bytes);
dx_graph *dx_read_mlir_mapping(dx_context *ctx, const char *path, dx_span mapping);

#endif
