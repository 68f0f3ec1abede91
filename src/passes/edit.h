/* What the passes over PIR share. A change inside a block outdates the whole op around it, so each
 * pass first plans all its changes, and then makes them. */
#ifndef DX_PASSES_EDIT_H
#define DX_PASSES_EDIT_H

#include "analysis/analysis.h"
#include "dialects/pir/attributes.h"
#include "ir/rewrite.h"

#include <dimex/passes.h>

/* views.c: the ops that give the same elements another shape. */

typedef enum dx_view_family {
    DX_NO_VIEW,
    DX_VIEW_RESHAPE,
    DX_VIEW_SQUEEZE,
    DX_VIEW_UNSQUEEZE,
    DX_VIEW_FLATTEN
} dx_view_family;

typedef struct dx_view_op {
    dx_view_family family;
    const char *name; /* Today's, without the dialect. */
    bool is_onnx, is_legacy, is_gradient, is_in_place;
} dx_view_op;

dx_view_op dx_as_view(const dx_op *op);

/* edit.c. Errors are sticky, and each function passes NULL on. */

typedef struct dx_editor {
    dx_analysis *analysis;
    dx_context *ctx;
    DX_VEC(dx_op *) ops; /* All that the graph had, inner ones first. */
    dx_op *op;           /* New ones go before it. */
    DX_VEC(dx_value *) made;
    dx_premises premises; /* The caller's. */
    dx_status status;
} dx_editor;

/* Infers the graph for empty inputs too. The list of ops is empty if that fails. */
dx_editor dx_begin_edit(dx_analysis *analysis);

/* Declares the types of the new values. */
dx_status dx_end_edit(dx_editor *e);

bool dx_is_in_group(const dx_op *op);

/* Returns the new op's one result. */
dx_value *dx_emit(dx_editor *e, const char *type, dx_value *const *operands, size_t count);

#define DX_EMIT(e, type, ...)                                                                      \
    dx_emit(e, type, (dx_value *[]){__VA_ARGS__}, DX_COUNT(((dx_value *[]){__VA_ARGS__})))

/* An int64 constant: a vector, and a scalar. */
dx_value *dx_emit_integers(dx_editor *e, const int64_t *integers, size_t count);
dx_value *dx_emit_integer(dx_editor *e, int64_t integer);

/* Puts the op of `result` in the place of the editor's, whose other results must be unused. It
 * inherits names, type and annotations. Constants that are left unused go too. */
void dx_supersede(dx_editor *e, dx_value *result);

#endif
