/* Reading and writing ONNX models. Weights are never held in memory. */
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

/* Whether `path`, by any spelling or link, is one of the model's external data files. Ask before
 * you write something there. Also true if memory ran out. */
DX_API bool dx_onnx_has_data_file(dx_graph *graph, const char *path);

/* The NodeProto that an op was read from, which lasts as long as the graph. Inside a function it is
 * as the function has it. NULL for an op that was not read from an ONNX model. */
DX_API const void *dx_onnx_node_bytes(const dx_op *op, size_t *size);

/* Later releases may add members at the end. */
typedef struct dx_onnx_write_options {
    size_t size; /* sizeof(dx_onnx_write_options) */

    /* If not NULL, initializers with at least `data_threshold` raw bytes inside the model move to
     * this file. The path is relative to the written model's folder. */
    const char *data_file;
    size_t data_threshold;
} dx_onnx_write_options;

/* Infers the graph and saves it as it is now, with the shape of every value. What dimex does not
 * model is kept from the file that it was read from, which `path` may replace. External data is
 * copied beside `path`. A failure leaves no file half written. A symbolic link is followed. A pipe
 * or a device is written directly, and is refused for a model that has external data.
 *
 * `options` and `assumptions` may be NULL. The latter gets what the shapes rest on, joined by "; ",
 * as it is stored in the model. Free it with dx_string_free. */
DX_API dx_status dx_onnx_write_file(dx_graph *graph, const char *path,
                                    const dx_onnx_write_options *options, char **assumptions);

#ifdef __cplusplus
}
#endif
#endif
