/* The dialects that the library knows. */
#ifndef DX_DIALECTS_REGISTRY_H
#define DX_DIALECTS_REGISTRY_H

#include "ir/record.h"

extern const dx_dialect dx_onnx_dialect, dx_pir_dialect, dx_stablehlo_dialect;

/* The op that holds a fusion group, in any dialect. */
#define DX_GROUP_TYPE "cinn_op.group"

/* With NULL for the dialect, the file's contents tell it. */
dx_graph *dx_read_file_as(dx_context *ctx, const char *path, const dx_dialect *dialect);

#endif
