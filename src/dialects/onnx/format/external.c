/* Finding and reading external data.
 *
 * A model names its own data files, so none may lie outside its folder, also by way of links. The
 * model's path can be a link too, as in caches that keep every file in one folder of blobs: then
 * the folder that it leads to counts as well. */
#define _DEFAULT_SOURCE /* NOLINT: for realpath. */

#include "dialects/onnx/format/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static const char leaves_folder[] = "the path leaves the model's folder";

bool dx_stays_below(const char *location)
{
    for (const char *at = strstr(location, ".."); at; at = strstr(at + 1, ".."))
        if ((at == location || at[-1] == '/') && (!at[2] || at[2] == '/'))
            return false;
    return location[0] != '/';
}

static bool resolve(dx_context *ctx, dx_span folder, const char *name, char *real)
{
    dx_text path = {.ctx = ctx};
    dx_text_append(&path, folder.data, folder.size);
    dx_text_put(&path, name);
    int error = ctx->out_of_memory ? ENOMEM : realpath(dx_text_view(&path), real) ? 0 : errno;
    dx_text_free(&path);
    errno = error;
    return !error;
}

const char *dx_real_folder(dx_arena *arena, const char *path)
{
    char real[PATH_MAX + 1] = "";
    if (!resolve(arena->ctx, dx_folder_of(path), ".", real))
        return NULL;
    size_t length = strlen(real);
    if (length > 1)
        real[length++] = '/';
    return dx_arena_string(arena, real, length);
}

static bool is_within(const char *real, const char *folder)
{
    size_t slash = strlen(folder) - 1;
    return strncmp(real, folder, slash) == 0 && (!real[slash] || real[slash] == '/');
}

bool dx_resolves_within(const char *path, const char *folder)
{
    char real[PATH_MAX];
    return realpath(path, real) && is_within(real, folder);
}

static bool find_folders(dx_graph *graph, dx_model_file *file)
{
    char real[PATH_MAX];
    if (!file->folders[0])
        file->folders[0] = dx_real_folder(&graph->arena, file->path);
    if (file->folders[0] && !file->folders[1] && realpath(file->path, real))
        file->folders[1] = dx_real_folder(&graph->arena, real);
    return file->folders[0] && file->folders[1];
}

static const char *describe_errno(dx_graph *graph)
{
    dx_errno_text problem = dx_describe_errno(errno);
    const char *kept = dx_arena_string(&graph->arena, problem.text, strlen(problem.text));
    return kept ? kept : "out of memory";
}

static dx_data_file open_regular_file(dx_graph *graph, const char *real)
{
    struct stat status;
    if (stat(real, &status) == 0 && !S_ISREG(status.st_mode))
        return (dx_data_file){.problem = "it is not a regular file"};
    int descriptor = open(real, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    return (dx_data_file){descriptor, descriptor < 0 ? describe_errno(graph) : NULL, false};
}

dx_data_file dx_open_data_file(dx_graph *graph, const char *location)
{
    dx_model_file *file = dx_model_file_of(graph);
    if (!*file->path)
        return (dx_data_file){.problem = "the model was not read from a file", .is_absent = true};
    if (!*location || !dx_stays_below(location))
        return (dx_data_file){.problem = *location ? leaves_folder : "the model names no file"};
    char real[PATH_MAX];
    if (!find_folders(graph, file) ||
        !(resolve(graph->ctx, dx_span_of(file->folders[0]), location, real) ||
          resolve(graph->ctx, dx_span_of(file->folders[1]), location, real))) {
        bool is_absent = errno == ENOENT;
        return (dx_data_file){.problem = describe_errno(graph), .is_absent = is_absent};
    }
    if (!is_within(real, file->folders[0]) && !is_within(real, file->folders[1]))
        return (dx_data_file){.problem = leaves_folder};
    return open_regular_file(graph, real);
}

bool dx_is_data_file_at(dx_graph *graph, const char *location, const char *path)
{
    dx_model_file *file = dx_model_file_of(graph);
    struct stat wanted, found;
    if (!*file->path || stat(path, &wanted) != 0 || !find_folders(graph, file))
        return false;
    for (size_t i = 0; i < DX_COUNT(file->folders); i++) {
        char real[PATH_MAX];
        if (resolve(graph->ctx, dx_span_of(*location == '/' ? "" : file->folders[i]), location,
                    real) &&
            stat(real, &found) == 0 && found.st_dev == wanted.st_dev &&
            found.st_ino == wanted.st_ino)
            return true;
    }
    return false;
}

const char *dx_read_external(dx_graph *graph, const dx_external *external, void *data, size_t size)
{
    if (external->length < (int64_t)size)
        return "the tensor's length is too short for its shape";
    dx_data_file file = dx_open_data_file(graph, external->location);
    if (file.problem)
        return file.problem;
    ssize_t got = pread(file.descriptor, data, size, external->offset);
    const char *problem = got < 0              ? describe_errno(graph)
                          : (size_t)got < size ? "the file is too short"
                                               : NULL;
    close(file.descriptor);
    return problem;
}

void dx_load_external(dx_graph *graph, dx_tensor *tensor)
{
    size_t size = (size_t)dx_tensor_small_count(tensor) * dx_dtype_info_of(tensor->dtype)->bytes;
    void *data = dx_arena_alloc(&graph->arena, size);
    tensor->external->problem =
        data ? dx_read_external(graph, tensor->external, data, size) : "out of memory";
    tensor->data = tensor->external->problem ? NULL : data;
}
