/* A memory plan, as the reports read it. */
#ifndef DX_RUNTIME_PLAN_MEMORY_H
#define DX_RUNTIME_PLAN_MEMORY_H

#include "fusion/group.h"

#include <dimex/memory.h>

typedef struct dx_allocation {
    const dx_value *owner; /* Itself, or what it is a view of. NULL if it needs no memory. */
    uint32_t slot;         /* Of an owner, plus 1. */
    uint32_t last_use;     /* A stage, plus 1. */
    dx_expr bytes;
} dx_allocation;

struct dx_memory {
    dx_analysis *analysis;
    dx_allocation *allocations; /* By value. */
    DX_VEC(dx_expr) slots;
    dx_expr total, peak;
    uint32_t tensor_count, unsized_count;
};

/* branches.c: the most that the values inside an op's branches take at once. Those of unknown size
 * are counted in `unsized_count`. */
dx_expr dx_bytes_inside(dx_memory *memory, const dx_op *op);

#endif
