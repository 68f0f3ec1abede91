/* Paddle's PIR: the JSON that it saves and the text that it prints. Weights are never read. */
#ifndef DIMEX_PIR_H
#define DIMEX_PIR_H

#include <dimex/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads JSON or text, which may be part of a log. A text can hold several programs: `program`
 * counts them from 0, or if it is negative from the end. The bytes are not kept. */
DX_API dx_graph *dx_pir_read_bytes(dx_context *ctx, const void *bytes, size_t size, int program);
DX_API dx_graph *dx_pir_read_file(dx_context *ctx, const char *path, int program);

#ifdef __cplusplus
}
#endif
#endif
