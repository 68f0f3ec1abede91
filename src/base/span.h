/* Bytes that belong to someone else. */
#ifndef DX_BASE_SPAN_H
#define DX_BASE_SPAN_H

#include <stdbool.h>
#include <string.h>

typedef struct dx_span {
    const char *data; /* NULL for something that is not there. */
    size_t size;
} dx_span;

static inline dx_span dx_span_of(const char *text)
{
    return (dx_span){text, strlen(text)};
}

static inline bool dx_span_is(dx_span span, const char *text)
{
    return span.size == strlen(text) && (!span.size || memcmp(span.data, text, span.size) == 0);
}

/* Up to and including the last slash: empty for a bare file name. */
static inline dx_span dx_folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return (dx_span){path, slash ? (size_t)(slash + 1 - path) : 0};
}

#endif
