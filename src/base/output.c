#include "base/output.h"

#include "base/span.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_ATTEMPTS = 1 << 20 /* At a temporary name: each open output of this process takes one. */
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

dx_output dx_output_open(dx_context *ctx, const char *path)
{
    dx_output output = {.path = {.ctx = ctx}, .temporary = {.ctx = ctx}};
    dx_text_put(&output.path, path);
    struct stat old;
    bool replaces = stat(path, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
        fail(&output, S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a regular file");
        return output;
    }
    mode_t mode = replaces ? old.st_mode & 0777 : 0666;
    int file = create_temporary(&output, mode);
    if (file < 0)
        return output;
    if (replaces)
        (void)fchmod(file, mode);
    output.stream = fdopen(file, "wb");
    if (!output.stream) {
        fail_with_errno(&output);
        close(file);
    }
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
    /* EINVAL is from a file system that has no such call. */
    if (output->status == DX_OK &&
        (fflush(output->stream) != 0 || (fsync(fileno(output->stream)) != 0 && errno != EINVAL)))
        fail_with_errno(output);
    if (fclose(output->stream) != 0)
        fail_with_errno(output);
    output->stream = NULL;
    return output->status;
}

dx_status dx_output_commit(dx_output *output)
{
    if (dx_output_close(output) == DX_OK &&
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
