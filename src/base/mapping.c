#define _DEFAULT_SOURCE /* NOLINT: for MAP_POPULATE. */

#include "base/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_POPULATED = 2 << 20 /* Bytes. Mapping so few at once is quicker than fault by fault. */
};

static dx_status fail_with_errno(dx_context *ctx)
{
    dx_errno_text problem = dx_describe_errno(errno);
    return dx_fail(ctx, DX_ERROR_IO, "%s", problem.text);
}

static dx_status map_descriptor(dx_context *ctx, int descriptor, dx_span *bytes)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_with_errno(ctx);
    if (!S_ISREG(status.st_mode))
        return dx_fail(ctx, DX_ERROR_IO, "is %s",
                       S_ISDIR(status.st_mode) ? "a folder, not a model" : "not a regular file");
    if (!status.st_size)
        return DX_OK;
    int flags = MAP_PRIVATE | (status.st_size <= MAX_POPULATED ? MAP_POPULATE : 0);
    void *mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, flags, descriptor, 0);
    if (mapping == MAP_FAILED)
        return fail_with_errno(ctx);
    *bytes = (dx_span){mapping, (size_t)status.st_size};
    return DX_OK;
}

dx_status dx_map_file(dx_context *ctx, const char *path, dx_span *bytes)
{
    *bytes = dx_span_of("");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail_with_errno(ctx);
    dx_status status = map_descriptor(ctx, descriptor, bytes);
    close(descriptor);
    return status;
}

void dx_unmap_file(dx_span bytes)
{
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}
