/* The model's file. */
#define _DEFAULT_SOURCE /* NOLINT: for madvise, as posix_madvise frees nothing. */

#include "dialects/onnx/format/file.h"
#include "base/mapping.h"
#include "dialects/onnx/format/reader.h"
#include "dialects/registry.h"

#include <dimex/onnx.h>

#include <sys/mman.h>

static dx_model_file *new_file(dx_context *ctx, const char *path)
{
    dx_model_file *file = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *file + strlen(path) + 1) : NULL;
    if (file) {
        file->bytes = dx_span_of("");
        memcpy(file->path, path, strlen(path) + 1);
    }
    return file;
}

static void free_file(void *state)
{
    dx_model_file *file = state;
    if (file->is_mapped)
        dx_unmap_file(file->bytes);
    free(file);
}

dx_model_file *dx_model_file_of(const dx_graph *graph)
{
    return graph->source.release == free_file ? graph->source.state : NULL;
}

void dx_slide_window(dx_model_file *file, const char *at)
{
    if (!file || !at || !file->is_mapped || llabs(at - file->window) < DX_WINDOW)
        return;
    (void)madvise((void *)file->bytes.data, file->bytes.size, MADV_DONTNEED);
    file->window = at;
}

/* Takes over the file. */
static dx_graph *read_from(dx_context *ctx, dx_model_file *file)
{
    dx_graph *graph = dx_read_model(ctx, file);
    if (!graph) {
        free_file(file);
        return NULL;
    }
    graph->source = (dx_attachment){file, free_file};
    graph->load_external = dx_load_external;
    graph->read_weight = dx_read_weight;
    graph->scan_integers = dx_scan_integers;
    return graph;
}

dx_graph *dx_onnx_read_bytes(dx_context *ctx, const void *bytes, size_t size)
{
    dx_model_file *file = new_file(ctx, "");
    if (file && bytes)
        file->bytes = (dx_span){bytes, size};
    return file ? read_from(ctx, file) : NULL;
}

dx_graph *dx_read_onnx_mapping(dx_context *ctx, const char *path, dx_span mapping)
{
    dx_model_file *file = new_file(ctx, path);
    if (!file) {
        dx_unmap_file(mapping);
        return NULL;
    }
    file->bytes = mapping;
    file->window = mapping.data;
    file->is_mapped = mapping.size != 0;
    return read_from(ctx, file);
}

dx_graph *dx_onnx_read_file(dx_context *ctx, const char *path)
{
    return dx_read_file_as(ctx, path, &dx_onnx_dialect);
}
