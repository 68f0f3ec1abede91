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

static const dx_dialect *dialect_of(dx_span file)
{
    const dx_dialect *found = dialects[0];
    for (const dx_dialect *const *dialect = dialects; *dialect; dialect++)
        if ((*dialect)->recognises && (*dialect)->recognises(file))
            found = *dialect;
    return found;
}

dx_graph *dx_read_file_as(dx_context *ctx, const char *path, const dx_dialect *dialect)
{
    path = path ? path : "";
    dx_span bytes;
    dx_graph *graph = NULL;
    if (ctx && dx_map_file(ctx, path, &bytes) == DX_OK)
        graph = (dialect ? dialect : dialect_of(bytes))->read(ctx, path, bytes);
    if (ctx && !graph)
        dx_fail(ctx, ctx->status, "%s: %s", path, ctx->message);
    return graph;
}

dx_graph *dx_read_file(dx_context *ctx, const char *path)
{
    return dx_read_file_as(ctx, path, NULL);
}

dx_status dx_write_file(dx_graph *graph, const char *path)
{
    if (!graph)
        return DX_ERROR_ARGUMENT;
    return (graph->write_back ? graph->write_back : graph->dialect->write_file)(graph, path);
}
