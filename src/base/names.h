/* String interning. Each name has one pointer of room for what it stands for. */
#ifndef DX_BASE_NAMES_H
#define DX_BASE_NAMES_H

#include "base/arena.h"
#include "base/index.h"
#include "base/vec.h"

typedef struct dx_name {
    void *meaning;
    uint32_t length;
    char text[];
} dx_name;

typedef struct dx_names {
    dx_index index;
    DX_VEC(dx_name *) all;
} dx_names;

/* New names are stored in `arena`. NULL when out of memory. */
dx_name *dx_names_intern(dx_names *names, dx_arena *arena, const char *text, size_t length);

/* What a name stands for, or NULL. */
void *dx_names_meaning(const dx_names *names, const char *text);

void dx_names_free(dx_names *names);

#endif
