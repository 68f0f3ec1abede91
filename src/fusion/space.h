/* A group's iteration space, and how each of its primitives is laid out in it.
 *
 * A group grows backwards from its last op, whose result's dims are the first loops. A primitive's
 * layout follows from its user's: a broadcast drops loops, a transpose permutes them, a reshape
 * deals them out anew and may split one, and a reduction adds the group's one set of reduced loops.
 * A slice, a place and a gather put a derived loop in the stead of an axis's own.
 */
#ifndef DX_FUSION_SPACE_H
#define DX_FUSION_SPACE_H

#include "fusion/decompose.h"

enum {
    DX_MAX_LOOPS = 12, /* With the next two, this keeps a kernel's arguments within 4 KiB. */
    DX_MAX_LOADS = 16,
    DX_MAX_STORES = 8,
    DX_MAX_REDUCTIONS = 4, /* Each is a pass over the row. */
    DX_MAX_PRIMITIVES = 256,
    DX_MAX_INDICES = 24, /* Derived loops. A guard has a bit for each. */
    DX_FIRST_DERIVED = 2 * DX_MAX_LOOPS,
    DX_MAX_LAYOUT = DX_MAX_LOOPS + DX_MAX_INDICES
};

/* The loops that index a tensor, outermost first. Each dim is the product of its loops. */
typedef struct dx_layout {
    uint8_t count;
    uint8_t loop[DX_MAX_LAYOUT], dim[DX_MAX_LAYOUT];
    uint16_t stretched; /* Of an input: the dims that may be 1 at run time instead. */
    bool is_index;      /* A gather takes indices from it, before any reduction is known. */
    uint32_t guard;     /* The derived loops that must be in range for an element to exist. */
} dx_layout;

typedef struct dx_loop {
    dx_expr extent;
    uint8_t outer, inner; /* Once it is split. No loop's part is loop 0. */
} dx_loop;

/* In these, i is the place among the source's loops, taken as one. */
typedef enum dx_derivation {
    DX_LOOP_SHIFTED,   /* start + step*i, which is in range. */
    DX_LOOP_BOUNDED,   /* start + i, which may not be. */
    DX_LOOP_QUOTIENT,  /* i // step. */
    DX_LOOP_REMAINDER, /* i % step. Its `member` is the loop that has the quotient. */
    DX_LOOP_GATHERED   /* The value of `member`, whose layout is the source. */
} dx_derivation;

typedef struct dx_derived_loop {
    dx_derivation kind;
    dx_expr extent, start, step;
    dx_layout source;
    int member;
    bool wraps;
} dx_derived_loop;

typedef struct dx_member {
    dx_primitive primitive;
    dx_layout layout;
} dx_member;

typedef struct dx_store_site {
    const dx_value *value;
    int member;
} dx_store_site;

/* A copy of this is a checkpoint: members past its count are dead. */
typedef struct dx_space {
    dx_env *env;
    dx_loop loops[DX_FIRST_DERIVED];
    int loop_count, derived_count, leaf_count, member_count, store_count, reduction_count;
    dx_layout whole,
        columns; /* The last op's loops, and the reduced ones. Their dims mean nothing. */
    dx_store_site stores[DX_MAX_STORES];
    dx_member *members; /* Room for DX_MAX_PRIMITIVES. */
    dx_derived_loop
        *derived;      /* Room for DX_MAX_INDICES. They are the loops from DX_FIRST_DERIVED on. */
    dx_reason problem; /* Of the latest failure. It continues "it ". */
} dx_space;

/* Where a space is worked on. */
typedef struct dx_space_room {
    dx_member members[DX_MAX_PRIMITIVES];
    dx_derived_loop derived[DX_MAX_INDICES];
} dx_space_room;

static inline dx_space dx_space_in(dx_space_room *room, dx_env *env)
{
    return (dx_space){.env = env, .members = room->members, .derived = room->derived};
}

/* Starts a space with the op that gives `value`. False on failure, as is the next. */
bool dx_start_space(dx_space *space, const dx_decomposition *decomposition, const dx_value *value);

/* Computes `value` in place of each load of it, and stores it too if asked. A failure changes
 * nothing but the problem. */
bool dx_absorb(dx_space *space, const dx_decomposition *decomposition, const dx_value *value,
               bool store);

/* The layout in loops that are not split, and the set of those. */
dx_layout dx_expand_layout(const dx_space *space, dx_layout layout);
uint64_t dx_loop_set(const dx_space *space, dx_layout layout);

/* a / b, if that is a size whatever the symbols are. */
dx_expr dx_cofactor(dx_env *env, dx_expr a, dx_expr b);

/* Whether a kernel with so many accesses and indices keeps its arguments within 4 KiB. */
bool dx_arguments_fit(int accesses, int indices, int rank);

/* derived.c */

/* The loop, which is new unless there is an equal one. -1 on failure. */
int dx_derive_loop(dx_space *space, dx_derived_loop loop);

dx_expr dx_loop_extent(const dx_space *space, int loop);

/* Whether the layout has neither derived loops nor a guard. */
bool dx_is_plain(const dx_space *space, dx_layout layout);

/* The loops, none of them derived, on which an element and its guard depend. */
uint64_t dx_loops_behind(const dx_space *space, dx_layout layout);

#endif
