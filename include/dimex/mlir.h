/* StableHLO programs, in MLIR's text. */
#ifndef DIMEX_MLIR_H
#define DIMEX_MLIR_H

#include <dimex/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A module in the generic form. The graph is its function `main`, or its only public one, and each
 * call holds a copy of what it calls. The bytes are not needed afterwards. */
DX_API dx_graph *dx_mlir_read_bytes(dx_context *ctx, const void *bytes, size_t size);

/* For a host that builds such ops itself: a type or an attribute, as MLIR prints it. Unlike other
 * dialects' declared types, a result's type is part of what its op does. The fields of a struct
 * become attributes of their own, such as "dimension_numbers.offset_dims". */
DX_API dx_status dx_mlir_set_type(dx_value *value, const char *text);
DX_API dx_status dx_mlir_set_attribute(dx_op *op, const char *name, const char *text);

#ifdef __cplusplus
}
#endif
#endif
