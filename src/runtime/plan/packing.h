/* Offsets in one arena for buffers whose sizes are numbers. */
#ifndef DX_RUNTIME_PLAN_PACKING_H
#define DX_RUNTIME_PLAN_PACKING_H

#include "base/context.h"

typedef struct dx_extent {
    uint32_t first, last; /* The stages in which it is live, both included. */
    uint32_t slot;        /* From 0. No two of one slot are live together. */
    bool goes_low;        /* Something else will lie on top of it. */
    int64_t bytes, alignment, offset;
} dx_extent;

/* Sets the offsets, so that no two extents that are live together share a byte. They come in order
 * of their first stages. Returns the arena's size, or -1 after an error. */
int64_t dx_pack(dx_context *ctx, dx_extent *extents, uint32_t count);

#endif
