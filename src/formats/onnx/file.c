/* The model's file, and the files of its external tensors. */
#include "formats/onnx/reader.h"

#include <dimex/onnx.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct source {
    void *mapping;
    size_t size;
    char path[]; /* Empty for a model in memory. */
} source;

static void release_source(void *state)
{
    source *s = state;
    if (s->mapping)
        munmap(s->mapping, s->size);
    free(s);
}

static const char *describe_error(dx_graph *graph, int error)
{
    char text[128] = "unknown error";
    (void)strerror_r(error, text, sizeof text);
    const char *kept = dx_arena_string(&graph->arena, text, strlen(text));
    return kept ? kept : "";
}

static bool leaves_folder(const char *location)
{
    for (const char *at = strstr(location, ".."); at; at = strstr(at + 1, ".."))
        if ((at == location || at[-1] == '/') && (!at[2] || at[2] == '/'))
            return true;
    return location[0] == '/';
}

/* Returns what went wrong, or NULL. */
static const char *read_external(dx_graph *graph, const dx_external *external, void *data,
                                 size_t size)
{
    const source *s = graph->source.state;
    if (!s)
        return "the model was not read from a file";
    if (leaves_folder(external->location))
        return "the path leaves the model's folder";
    const char *slash = strrchr(s->path, '/');
    dx_text path = {.ctx = graph->ctx};
    dx_text_append(&path, s->path, slash ? (size_t)(slash + 1 - s->path) : 0);
    dx_text_put(&path, external->location);
    int file = open(dx_text_view(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t got = file < 0 ? -1 : pread(file, data, size, external->offset);
    const char *problem = got < 0              ? describe_error(graph, errno)
                          : (size_t)got < size ? "the file is too short"
                                               : NULL;
    if (file >= 0)
        close(file);
    dx_text_free(&path);
    return problem;
}

static void load_external(dx_graph *graph, dx_tensor *tensor)
{
    size_t size = (size_t)dx_tensor_small_count(tensor) * dx_dtype_info_of(tensor->dtype)->bytes;
    void *data = dx_arena_alloc(&graph->arena, size);
    tensor->external->problem =
        data ? read_external(graph, tensor->external, data, size) : "out of memory";
    tensor->data = tensor->external->problem ? NULL : data;
}

dx_graph *dx_onnx_read_bytes(dx_context *ctx, const void *bytes, size_t size)
{
    dx_graph *graph =
        ctx ? dx_read_model(ctx, (dx_span){bytes ? bytes : "", bytes ? size : 0}) : NULL;
    if (graph)
        graph->load_external = load_external;
    return graph;
}

static bool map_file(dx_context *ctx, source *s)
{
    char problem[128] = "";
    struct stat status;
    int file = open(s->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool opened = file >= 0 && fstat(file, &status) == 0;
    if (opened && !S_ISREG(status.st_mode)) {
        close(file);
        return !dx_fail(ctx, DX_ERROR_IO, "is %s",
                        S_ISDIR(status.st_mode) ? "a folder, not a model" : "not a regular file");
    }
    s->size = opened ? (size_t)status.st_size : 0;
    void *mapping = s->size ? mmap(NULL, s->size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    if (opened && mapping != MAP_FAILED)
        s->mapping = mapping;
    else
        (void)strerror_r(errno, problem, sizeof problem);
    if (file >= 0)
        close(file);
    return !*problem || !dx_fail(ctx, DX_ERROR_IO, "%s", problem);
}

dx_graph *dx_onnx_read_file(dx_context *ctx, const char *path)
{
    path = path ? path : "";
    source *s = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *s + strlen(path) + 1) : NULL;
    if (!s)
        return NULL;
    memcpy(s->path, path, strlen(path) + 1);
    dx_graph *graph = map_file(ctx, s) ? dx_onnx_read_bytes(ctx, s->mapping, s->size) : NULL;
    if (graph) {
        graph->source = (dx_attachment){s, release_source};
        return graph;
    }
    release_source(s);
    dx_fail(ctx, ctx->status, "%s: %s", path, ctx->message);
    return NULL;
}
