/* Bump allocation for things that die together. */
#ifndef DX_BASE_ARENA_H
#define DX_BASE_ARENA_H

#include "base/context.h"

#include <string.h>

typedef struct dx_arena {
    dx_context *ctx;
    struct dx_chunk *chunks;
    char *next;
    size_t left;
    size_t chunk_size;
} dx_arena;

void *dx_arena_grow(dx_arena *arena, size_t size);
void dx_arena_free(dx_arena *arena);

/* Uninitialised, aligned to 8 bytes, and NULL only when out of memory. */
static inline void *dx_arena_alloc(dx_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->left)
        return dx_arena_grow(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

static inline void *dx_arena_zeroed(dx_arena *arena, size_t size)
{
    void *memory = dx_arena_alloc(arena, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static inline void *dx_arena_copy(dx_arena *arena, const void *source, size_t size)
{
    void *memory = dx_arena_alloc(arena, size);
    return memory && size ? memcpy(memory, source, size) : memory;
}

/* A terminated copy of `length` bytes. */
char *dx_arena_string(dx_arena *arena, const char *text, size_t length);

#endif
