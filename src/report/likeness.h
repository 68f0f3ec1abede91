/* Runs of like names, written as a shell would expand them: past.{0..29}.{key,value}. */
#ifndef DX_REPORT_LIKENESS_H
#define DX_REPORT_LIKENESS_H

#include "base/arena.h"
#include "base/vec.h"

typedef struct dx_like {
    const char *text;
    const char *kind; /* Texts join only if this is the same. */
} dx_like;

typedef DX_VEC(dx_like) dx_like_list;

/* The first text of each run becomes its pattern, which expands to exactly the run, and the others
 * become NULL. In conditions, only the numbers within names may vary. */
void dx_collapse(dx_arena *arena, dx_like_list list, bool are_conditions);

#endif
