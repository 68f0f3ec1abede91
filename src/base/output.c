#include "base/output.h"

#include "base/span.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_ATTEMPTS = 1 << 20, /* At a temporary name: each open output of this process takes one. */
    MAX_LINKS = 40          /* In a chain. Linux follows no more. */
};

static void fail(dx_output *output, const char *problem)
{
    if (output->status == DX_OK)
        output->status = dx_fail(output->path.ctx, DX_ERROR_IO, "cannot write %s: %s",
                                 dx_text_view(&output->path), problem);
}

static void fail_with_errno(dx_output *output)
{
    dx_errno_text problem = dx_describe_errno(errno);
    fail(output, problem.text);
}

/* Not mkstemp, whose files ignore the umask. */
static int create_temporary(dx_output *output, mode_t mode)
{
    dx_span folder = dx_folder_of(dx_text_view(&output->path));
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        dx_text_clear(&output->temporary);
        dx_text_append(&output->temporary, folder.data, folder.size);
        dx_text_format(&output->temporary, ".dimex-%ld-%d.tmp", (long)getpid(), attempt);
        if (output->path.ctx->out_of_memory)
            break;
        int file =
            open(dx_text_view(&output->temporary), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file >= 0)
            return file;
        if (errno != EEXIST)
            break;
    }
    fail_with_errno(output);
    dx_text_clear(&output->temporary);
    return -1;
}

/* The descriptor of this process that a path stands for, or -1. Opening such a path again would
 * lose its position and its append mode, and fails for a socket. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    size_t folder = dx_folder_of(path).size;
    char *end;
    long number = strtol(path + folder, &end, 10);
    for (size_t i = 0; i < DX_COUNT(folders); i++)
        if (dx_span_is((dx_span){path, folder}, folders[i]) && end > path + folder && !*end &&
            number >= 0 && number <= INT_MAX)
            return (int)number;
    return -1;
}

/* The same, also by way of links. Not realpath, which would go on through the descriptor's link. */
static int descriptor_behind(dx_context *ctx, const char *path)
{
    dx_text name = {.ctx = ctx};
    dx_text_put(&name, path);
    for (int links = 0; links < MAX_LINKS && descriptor_named(dx_text_view(&name)) < 0; links++) {
        char next[PATH_MAX];
        ssize_t length = readlink(dx_text_view(&name), next, sizeof next);
        if (length <= 0)
            break;
        name.bytes.count = *next == '/' ? 0 : (uint32_t)dx_folder_of(dx_text_view(&name)).size;
        dx_text_append(&name, next, (size_t)length);
    }
    int descriptor = ctx->out_of_memory ? -1 : descriptor_named(dx_text_view(&name));
    dx_text_free(&name);
    return descriptor;
}

static void start_stream(dx_output *output, int file)
{
    output->stream = file < 0 ? NULL : fdopen(file, "wb");
    if (output->stream)
        return;
    fail_with_errno(output);
    if (file >= 0)
        close(file);
}

static void open_temporary(dx_output *output)
{
    struct stat old;
    bool replaces = stat(dx_text_view(&output->path), &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
        fail(output, S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a regular file");
        return;
    }
    mode_t mode = replaces ? old.st_mode & 0777 : 0666;
    int file = create_temporary(output, mode);
    if (file >= 0 && replaces)
        (void)fchmod(file, mode);
    start_stream(output, file);
}

static dx_output new_output(dx_context *ctx, const char *path)
{
    dx_output output = {.path = {.ctx = ctx}, .temporary = {.ctx = ctx}};
    dx_text_put(&output.path, path);

    return output;
}

dx_output dx_output_open(dx_context *ctx, const char *path)
{
    dx_output output = new_output(ctx, path);
    int descriptor = descriptor_behind(ctx, path);
    if (ctx->out_of_memory) {
        output.status = DX_ERROR_MEMORY;
        return output;
    }
    struct stat old;

    output.is_direct = descriptor >= 0 ||
                       (stat(path, &old) == 0 && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode));
    if (descriptor >= 0)
        start_stream(&output, fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
    else if (output.is_direct)
        start_stream(&output, open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY));
    else
        open_temporary(&output);
    return output;
}

dx_output dx_output_open_in_place_of(dx_context *ctx, const char *path)
{
    dx_output output = new_output(ctx, path);
    open_temporary(&output);
    return output;
}

void dx_output_write(dx_output *output, const void *bytes, size_t size)
{
    if (output->status == DX_OK && size && fwrite(bytes, 1, size, output->stream) != size)
        fail_with_errno(output);
}

dx_status dx_output_close(dx_output *output)
{
    if (!output->stream)
        return output->status;
    if (output->status == DX_OK && fflush(output->stream) != 0)
        fail_with_errno(output);
    /* EINVAL is from a file system that has no such call. */
    if (output->status == DX_OK && !output->is_direct && fsync(fileno(output->stream)) != 0 &&
        errno != EINVAL)
        fail_with_errno(output);
    if (fclose(output->stream) != 0)
        fail_with_errno(output);
    output->stream = NULL;
    return output->status;
}

dx_status dx_output_commit(dx_output *output)
{
    if (dx_output_close(output) == DX_OK && !output->is_direct &&
        rename(dx_text_view(&output->temporary), dx_text_view(&output->path)) != 0)
        fail_with_errno(output);
    if (output->status == DX_OK)
        dx_text_clear(&output->temporary);
    dx_output_discard(output);
    return output->status;
}

void dx_output_discard(dx_output *output)
{
    if (output->stream)
        (void)fclose(output->stream);
    output->stream = NULL;
    if (output->temporary.bytes.count)
        (void)unlink(dx_text_view(&output->temporary));
    dx_text_free(&output->path);

    dx_text_free(&output->temporary);
}

bool dx_is_same_file(const char *path, int descriptor)
{
    struct stat a, b;
    return stat(path, &a) == 0 && fstat(descriptor, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
