#include "base/vec.h"

#include <string.h>

bool dx_vec_grow(dx_context *ctx, void *items, uint32_t *capacity, size_t needed, size_t size)
{
    size_t grown = *capacity ? 2 * (size_t)*capacity : 16;
    if (grown < needed)
        grown = needed;
    if (grown > INT32_MAX) {
        dx_fail_memory(ctx);
        return false;
    }

    /* `items` points to a pointer of some other type, so it is read and written as bytes. */
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = dx_realloc(ctx, memory, grown * size);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = (uint32_t)grown;
    return true;
}

bool dx_vec_fill(void *items, uint32_t *count, size_t needed, size_t size)
{
    memset((char *)items + *count * size, 0, (needed - *count) * size);
    *count = (uint32_t)needed;
    return true;
}
