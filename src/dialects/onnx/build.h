/* What ONNX's rewrites share. */
#ifndef DX_DIALECTS_ONNX_BUILD_H
#define DX_DIALECTS_ONNX_BUILD_H

#include "dialects/onnx/pinned.h"
#include "passes/static.h"

enum {
    DX_LISTS_AS_OPERANDS = 13 /* The opset from which Split and Unsqueeze take theirs so. */
};

/* build.c */

dx_value *dx_onnx_emit_concat(dx_editor *e, dx_value *const *parts, size_t count, int64_t axis);

/* An op on `x` whose list is an operand, or in an early opset the attribute `name`. */
dx_op *dx_onnx_emit_listing(dx_editor *e, const char *type, dx_value *x, const char *name,
                            const int64_t *list, size_t count, size_t result_count);

int64_t dx_onnx_integer(const dx_op *op, const char *name, int64_t fallback);

/* Its attribute `axis` in [0, rank), or -1. */
int dx_onnx_axis(const dx_op *op, int rank);

/* sequences.c */
void dx_onnx_lower_sequences(dx_editor *e, const dx_op *const *ops, uint32_t count, bool may_grow);

/* shorten.c */

void dx_onnx_shorten(dx_editor *e);

/* The contents of a value, if it is a constant. Takes NULL. */
bool dx_onnx_contents(dx_editor *e, const dx_value *value, dx_array *array);

/* Whether it is a constant whose elements all equal this number, which is 0 or 1. */
bool dx_onnx_is_all(dx_editor *e, const dx_value *value, int number);

/* The producer of an operand of the editor's op, if it has this type, no other user, and no pin. */
dx_op *dx_onnx_feeder(const dx_editor *e, size_t operand, const char *type);

/* shorten_slices.c and shorten_layers.c: for the editor's op, which has the type in the name. */
void dx_shorten_concat(dx_editor *e);
void dx_shorten_gather(dx_editor *e);
void dx_shorten_slice(dx_editor *e);
void dx_shorten_batch_normalization(dx_editor *e);
void dx_shorten_conv(dx_editor *e);

/* For any op. */
void dx_respell_backward_slice(dx_editor *e);

/* For an Add or a Mul, by the layer that computes its operand `side`. */
bool dx_absorb_into_layer(dx_editor *e, size_t side);

#endif
