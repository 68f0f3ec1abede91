/* The context's error state, and the only calls that allocate from the heap. */
#ifndef DX_BASE_CONTEXT_H
#define DX_BASE_CONTEXT_H

#include <dimex/context.h>

#define DX_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define DX_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    DX_MAX_MESSAGE = 2048 /* Room for an op, its operands and the facts that it breaks. */
};

struct dx_context {
    struct dx_store *store;
    dx_status status;
    bool out_of_memory; /* Sticky, so that long computations need to check only at their end. */
    char message[DX_MAX_MESSAGE];
};

/* Records an error and returns its status. The arguments may quote the current message. */
dx_status dx_fail(dx_context *ctx, dx_status status, const char *format, ...) DX_PRINTF(3);

enum {
    DX_MAX_ERRNO_TEXT = 128
};

/* What strerror would say, without its shared buffer. */
typedef struct dx_errno_text {
    char text[DX_MAX_ERRNO_TEXT];
} dx_errno_text;

dx_errno_text dx_describe_errno(int error);

/* DX_OK unless memory has run out. */
static inline dx_status dx_memory_status(const dx_context *ctx)
{
    return ctx->out_of_memory ? DX_ERROR_MEMORY : DX_OK;
}

void dx_fail_memory(dx_context *ctx);

/* These record a failure in the context. Release the memory with free(). */
void *dx_alloc_zeroed(dx_context *ctx, size_t count, size_t size);
void *dx_realloc(dx_context *ctx, void *memory, size_t size);

#endif
