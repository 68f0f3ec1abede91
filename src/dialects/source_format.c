/* Which format a graph was read from. */
#include "dialects/onnx/format/file.h"
#include "dialects/pir/format/pir.h"

#include <dimex/formats.h>

const char *dx_source_format(const dx_graph *graph)
{
    const dx_pir_source *pir = graph ? dx_pir_source_of(graph) : NULL;
    if (pir)
        return pir->is_json ? "pir-json" : "pir-text";
    return !graph ? NULL : dx_model_file_of(graph) ? "onnx" : graph->source_format;
}
