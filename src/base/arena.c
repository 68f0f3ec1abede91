#include "base/arena.h"

#include <stdlib.h>

enum {
    FIRST_CHUNK = 4 << 10,
    LARGEST_CHUNK = 4 << 20 /* Pages that are never touched cost nothing. */
};

struct dx_chunk {
    struct dx_chunk *previous;
    uint64_t memory[];
};

void *dx_arena_grow(dx_arena *arena, size_t size)
{
    if (arena->chunk_size < LARGEST_CHUNK)
        arena->chunk_size = arena->chunk_size ? 4 * arena->chunk_size : FIRST_CHUNK;
    size_t capacity = size > arena->chunk_size ? size : arena->chunk_size;
    struct dx_chunk *chunk = dx_realloc(arena->ctx, NULL, sizeof *chunk + capacity);
    if (!chunk)
        return NULL;
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->next = (char *)chunk->memory + size;
    arena->left = capacity - size;
    return chunk->memory;
}

void dx_arena_free(dx_arena *arena)
{
    while (arena->chunks) {
        struct dx_chunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    *arena = (dx_arena){.ctx = arena->ctx};
}

char *dx_arena_string(dx_arena *arena, const char *text, size_t length)
{
    char *copy = dx_arena_alloc(arena, length + 1);
    if (!copy)
        return NULL;
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}
