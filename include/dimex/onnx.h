/* Reading ONNX models. Weights are never read. */
#ifndef DIMEX_ONNX_H
#define DIMEX_ONNX_H

#include <dimex/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The file stays mapped until the graph is freed, and must not be truncated meanwhile. Small
 * external tensors are read from beside it when a rule needs them. */
DX_API dx_graph *dx_onnx_read_file(dx_context *ctx, const char *path);

/* The bytes must outlive the graph. External tensors count as absent. */
DX_API dx_graph *dx_onnx_read_bytes(dx_context *ctx, const void *bytes, size_t size);

/* The op types that have a rule, by family. NULL past the last. `family` may be NULL. */
DX_API const char *dx_onnx_op_type(size_t index, const char **family);

#ifdef __cplusplus
}
#endif
#endif
