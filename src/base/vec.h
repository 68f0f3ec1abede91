/* Growable arrays. A zeroed one is empty; free(v.items) releases it. */
#ifndef DX_BASE_VEC_H
#define DX_BASE_VEC_H

#include "base/context.h"

#include <stdlib.h>

#define DX_VEC(type)                                                                               \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        uint32_t count, capacity;                                                                  \
    }

/* These three are false when out of memory. */
#define dx_vec_reserve(ctx, v, needed)                                                             \
    ((needed) <= (v).capacity ||                                                                   \
     dx_vec_grow(ctx, (void *)&(v).items, &(v).capacity, needed, sizeof *(v).items))

#define dx_vec_push(ctx, v, ...)                                                                   \
    (dx_vec_reserve(ctx, v, (size_t)(v).count + 1) && ((v).items[(v).count++] = __VA_ARGS__, true))

/* Appends zeroed items until there are at least `needed`. */
#define dx_vec_extend(ctx, v, needed)                                                              \
    ((needed) <= (v).count ||                                                                      \
     (dx_vec_reserve(ctx, v, needed) &&                                                            \
      dx_vec_fill((void *)(v).items, &(v).count, needed, sizeof *(v).items)))

bool dx_vec_grow(dx_context *ctx, void *items, uint32_t *capacity, size_t needed, size_t size);
bool dx_vec_fill(void *items, uint32_t *count, size_t needed, size_t size);

#endif
