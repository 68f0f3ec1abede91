/* Which format a graph was read from. */
#include "dialects/onnx/format/file.h"
#include "dialects/pir/format/pir.h"

#include <dimex/formats.h>
#include <dimex/onnx.h>

const char *dx_source_format(const dx_graph *graph)
{
    const dx_pir_source *pir = graph ? dx_pir_source_of(graph) : NULL;
    if (pir)
        return pir->is_json ? "pir-json" : "pir-text";
    return !graph ? NULL : dx_model_file_of(graph) ? "onnx" : graph->source_format;
}

const void *dx_onnx_node_bytes(const dx_op *op, size_t *size)
{
    dx_span node = op && dx_model_file_of(op->block->graph) ? op->source : (dx_span){0};
    if (size)
        *size = node.size;
    return node.data;
}
