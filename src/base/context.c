#include "base/context.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *dx_version(void)
{
    return DX_VERSION;
}

/* A message may quote a model, and usually ends up on a terminal. This needs no memory. */
static void set_escaped_message(dx_context *ctx, const char *text)
{
    char *out = ctx->message;
    while (*text && out + sizeof "\\xNN" <= ctx->message + sizeof ctx->message) {
        size_t length = *text == '\n' ? 1 : dx_printable_length(text);
        memcpy(out, text, length);
        out += length ? length
                      : (size_t)snprintf(out, sizeof "\\xNN", "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    *out = '\0';
}

dx_status dx_fail(dx_context *ctx, dx_status status, const char *format, ...)
{
    /* Whatever fails after memory has run out is a consequence. */
    if (ctx->out_of_memory)
        return DX_ERROR_MEMORY;

    char message[DX_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    set_escaped_message(ctx, message);
    ctx->status = status;
    return status;
}

dx_errno_text dx_describe_errno(int error)
{
    dx_errno_text described = {"unknown error"};
    (void)strerror_r(error, described.text, sizeof described.text);
    return described;
}

void dx_fail_memory(dx_context *ctx)
{
    dx_fail(ctx, DX_ERROR_MEMORY, "out of memory");
    ctx->out_of_memory = true;
}

void *dx_alloc_zeroed(dx_context *ctx, size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        dx_fail_memory(ctx);
    return memory;
}

void *dx_realloc(dx_context *ctx, void *memory, size_t size)
{
    void *moved = realloc(memory, size);
    if (!moved)
        dx_fail_memory(ctx);
    return moved;
}

dx_status dx_context_status(const dx_context *ctx)
{
    return ctx ? ctx->status : DX_ERROR_MEMORY;
}

const char *dx_context_message(const dx_context *ctx)
{
    return ctx ? ctx->message : "out of memory";
}

void dx_string_free(char *string)
{
    free(string);
}
