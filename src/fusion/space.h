/* A group's iteration space, and how each of its primitives is laid out in it.
 *
 * A group grows backwards from its last op, whose result's dims are the first loops. A primitive's
 * layout follows from its user's: a broadcast drops loops, a transpose permutes them, a reshape
 * deals them out anew and may split one, and a reduction adds the group's one set of reduced loops.
 */
#ifndef DX_FUSION_SPACE_H
#define DX_FUSION_SPACE_H

#include "fusion/decompose.h"

enum {
    DX_MAX_LOOPS = 12, /* With the next two, this keeps a kernel's arguments within 4 KiB. */
    DX_MAX_LOADS = 16,
    DX_MAX_STORES = 8,
    DX_MAX_REDUCTIONS = 4, /* Each is a pass over the row. */
    DX_MAX_PRIMITIVES = 256
};

/* The loops that index a tensor, outermost first. Each dim is the product of its loops. */
typedef struct dx_layout {
    uint8_t count;
    uint8_t loop[DX_MAX_LOOPS], dim[DX_MAX_LOOPS];
    uint16_t stretched; /* Of an input: the dims that may be 1 at run time instead. */
} dx_layout;

typedef struct dx_loop {
    dx_expr extent;
    uint8_t outer, inner; /* Once it is split. No loop's part is loop 0. */
} dx_loop;

typedef struct dx_member {
    dx_primitive primitive;
    dx_layout layout;
    const dx_motion *window; /* Of an input that is read through a slice, whose layout it has. */
} dx_member;

typedef struct dx_store_site {
    const dx_value *value;
    int member;
} dx_store_site;

/* A copy of this is a checkpoint: members past its count are dead. */
typedef struct dx_space {
    dx_env *env;
    dx_loop loops[2 * DX_MAX_LOOPS];
    int loop_count, leaf_count, member_count, store_count, reduction_count;
    dx_layout whole,
        columns; /* The last op's loops, and the reduced ones. Their dims mean nothing. */
    dx_store_site stores[DX_MAX_STORES];
    dx_member *members; /* Room for DX_MAX_PRIMITIVES. */
    dx_reason problem;  /* Of the latest failure. It continues "it ". */
} dx_space;

/* Starts a space with the op that gives `value`. False on failure, as is the next. */
bool dx_start_space(dx_space *space, const dx_decomposition *decomposition, const dx_value *value);

/* Computes `value` in place of loading it, and stores it too if asked. A failure changes nothing
 * but the problem. */
bool dx_absorb(dx_space *space, const dx_decomposition *decomposition, const dx_value *value,
               bool store);

/* The layout in loops that are not split, and the set of those. */
dx_layout dx_expand_layout(const dx_space *space, dx_layout layout);
uint32_t dx_loop_set(const dx_space *space, dx_layout layout);

#endif
