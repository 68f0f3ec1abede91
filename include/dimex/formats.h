/* Reading and writing a model in whichever format it has. */
#ifndef DIMEX_FORMATS_H
#define DIMEX_FORMATS_H

#include <dimex/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ONNX, PIR JSON, the first program of a PIR text, or MLIR. The contents decide, not the name. */
DX_API dx_graph *dx_read_file(dx_context *ctx, const char *path);

/* What a graph was read from: "onnx", "pir-json", "pir-text" or "mlir". NULL for one that a host
 * built. */
DX_API const char *dx_source_format(const dx_graph *graph);

/* In the format that the graph was read from. One that was built gets its dialect's: ONNX, PIR JSON
 * or the host's own. */
DX_API dx_status dx_write_file(dx_graph *graph, const char *path);

#ifdef __cplusplus
}
#endif
#endif
