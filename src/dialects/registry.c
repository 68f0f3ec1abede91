/* What goes through all dialects: new graphs, listing ops, and telling a file's format. */
#include "dialects/registry.h"

#include "base/mapping.h"
#include "ir/ir.h"

#include <dimex/formats.h>

/* The first takes each graph, and each file, that no other claims. Of several that claim
 * a file, the last gets it. */
static const dx_dialect *const dialects[] = {&dx_onnx_dialect, &dx_pir_dialect,
                                             &dx_stablehlo_dialect, NULL};

dx_graph *dx_graph_new(dx_context *ctx)
{
    return dx_new_graph(ctx, dialects);
}

const char *dx_known_op_type(size_t index, const char **family_name)
{
    for (const dx_dialect *const *dialect = dialects; *dialect; dialect++) {
        for (const dx_op_family *family = (*dialect)->families; family->name; family++) {
            if (family_name)
                *family_name = family->name;
            for (const dx_op_record *record = family->records; record->type; record++)
                if (record->infer && index-- == 0)
                    return record->type;
        }
    }
    return NULL;
}

dx_graph *dx_read_file(dx_context *ctx, const char *path)
{
    const dx_dialect *found = dialects[0];
    dx_span bytes = {0};
    bool is_mapped = ctx && path && dx_map_file(ctx, path, &bytes) == DX_OK;
    for (const dx_dialect *const *dialect = dialects; is_mapped && *dialect; dialect++)
        if ((*dialect)->recognises && (*dialect)->recognises(bytes))
            found = *dialect;
    dx_unmap_file(bytes);
    return found->read_file(ctx, path);
}

dx_status dx_write_file(dx_graph *graph, const char *path)
{
    if (!graph)
        return DX_ERROR_ARGUMENT;
    return (graph->write_back ? graph->write_back : graph->dialect->write_file)(graph, path);
}
