#ifndef DIMEX_ONNX_H
#define DIMEX_ONNX_H
#include <dimex/ir.h>
#ifdef __cplusplus
extern "C" {
#endif
DX_API dx_graph *dx_onnx_read_file(dx_context *ctx, const char *path);
DX_API dx_graph *dx_onnx_read_bytes(dx_context *ctx, const void *bytes, size_t size);
typedef struct dx_onnx_write_options {
    size_t size;
    const char *data_file;
    size_t data_threshold;
} dx_onnx_write_options;
DX_API dx_status dx_onnx_write_file(dx_graph *graph, const char *path,
                                    const dx_onnx_write_options *options, char **assumptions);
#ifdef __cplusplus
}
#endif
#endif
