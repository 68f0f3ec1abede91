/* A memory plan, as the reports read it. */
#ifndef DX_RUNTIME_PLAN_MEMORY_H
#define DX_RUNTIME_PLAN_MEMORY_H

#include "fusion/group.h"

#include <dimex/memory.h>

typedef struct dx_allocation {
    const dx_value *owner; /* Itself, or what it is a view of. NULL if it needs no memory. */
    uint32_t slot;         /* Of an owner, plus 1. */
    uint32_t buffer;       /* Likewise. */
    uint32_t last_use;     /* A stage, plus 1. */
    dx_expr bytes;
} dx_allocation;

/* A buffer, from the stage that writes it to the last that reads it. Inputs start at 0. */
typedef struct dx_lifetime {
    const dx_value *owner; /* NULL for what an op's branches need. */
    uint32_t first, last, slot;
    dx_expr bytes;
    dx_expr offset; /* If the arena is packed. */
} dx_lifetime;

struct dx_memory {
    dx_analysis *analysis;
    dx_allocation *allocations; /* By value. */
    DX_VEC(dx_expr) slots;
    dx_expr *starts;             /* Of the slots, end to end, as far as they have been asked for. */
    DX_VEC(dx_lifetime) buffers; /* In order of their first stages. */
    dx_expr total, peak, arena;
    bool is_packed; /* The arena is not just the slots, end to end. */
    uint32_t tensor_count, unsized_count;
};

/* NULL if the value has none. Takes NULL. */
const dx_lifetime *dx_buffer_holding(const dx_memory *memory, const dx_value *value);

/* offsets.c: sets `total` and `arena`, and packs the buffers if their sizes allow it. */
void dx_assign_offsets(dx_memory *memory);

/* branches.c: the most that the values inside an op's branches take at once. Those of unknown size
 * are counted in `unsized_count`. */
dx_expr dx_bytes_inside(dx_memory *memory, const dx_op *op);

#endif
