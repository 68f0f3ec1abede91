/* Analysing a host's own IR, without converting it first.
 *
 * A mirror is a graph that starts empty. Asking it for a value pulls in, through callbacks, just
 * the ops that this value depends on. An op comes with all that is in its regions. The host's ops,
 * values and blocks are handles: any pointers but NULL, which stay the same for as long as those
 * exist. */
#ifndef DIMEX_MIRROR_H
#define DIMEX_MIRROR_H

#include <dimex/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_mirror dx_mirror;

/* Later releases may ask for more kinds of lists. One that the host does not know is empty. */
typedef enum dx_host_list {
    DX_HOST_DEFINER = 0,   /* Of a value: its op. None for an argument or a constant. */
    DX_HOST_HOLDER = 1,    /* Of a region's argument: the op that has that region. */
    DX_HOST_OPERANDS = 2,  /* Of an op. An omitted one is NULL. */
    DX_HOST_RESULTS = 3,   /* Of an op. */
    DX_HOST_REGIONS = 4,   /* Of an op: a block for each. */
    DX_HOST_CALLEE = 5,    /* Of a call: the block of its function, which uses no outer value. */
    DX_HOST_ARGUMENTS = 6, /* Of a block. */
    DX_HOST_OPS = 7,       /* Of a block, in order, and without its terminator. */
    DX_HOST_OUTPUTS = 8,   /* Of a block: the terminator's operands. */
    DX_HOST_PARENT = 9     /* Of an op in a region: the op that has that region. */
} dx_host_list;

/* The callbacks may use the builder on what they are given, but not the mirror or the analysis. */
typedef struct dx_host_ir {
    size_t size; /* sizeof(dx_host_ir) */
    void *user;

    /* Returns the length of the list, and stores as much of it as fits. */
    size_t (*list)(const void *owner, dx_host_list kind, const void **items, size_t capacity,
                   void *user);

    /* As dimex spells it: "stablehlo.add", "pd_op.relu", "Conv". Valid until the next callback. */
    const char *(*op_type)(const void *op, void *user);

    /* Sets the attributes of the op's mirror, and the names and types of its results. */
    dx_status (*describe)(const void *op, dx_op *mirrored, void *user);

    /* Adds a value that has no op to the block, as an input or a constant. */
    dx_value *(*add_leaf)(const void *value, dx_block *block, void *user);

    /* Optional. The name of an op's region, such as "then_branch", if it is not known by number. */
    const char *(*region_name)(const void *op, size_t index, void *user);
} dx_host_ir;

/* The graph is the caller's, who may register rules with it and query its analysis, but must leave
 * its ops alone. Free the mirror first. */
DX_API dx_mirror *dx_mirror_new(dx_graph *graph, const dx_host_ir *host);
DX_API void dx_mirror_free(dx_mirror *mirror);

/* These pull in what is missing. The second is for an op that matters only for what it requires,
 * such as an assertion; it must be in no region. What they return is valid until an edit reaches
 * it. */
DX_API dx_value *dx_mirror_value(dx_mirror *mirror, const void *value);
DX_API dx_op *dx_mirror_op(dx_mirror *mirror, const void *op);

/* Call it when an op is erased, gets other operands, attributes or types, or has its results' uses
 * replaced; and for an op in whose region one is inserted. The op, and all that depends on it, is
 * pulled in and inferred again when it is next needed. It calls no callback. */
DX_API dx_status dx_mirror_forget(dx_mirror *mirror, const void *op);

/* How many ops have been pulled in, in all. */
DX_API uint64_t dx_mirror_pull_count(const dx_mirror *mirror);

#ifdef __cplusplus
}
#endif
#endif
