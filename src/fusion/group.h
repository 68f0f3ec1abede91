/* A fusion plan, as the runtime and the reports read it. */
#ifndef DX_FUSION_GROUP_H
#define DX_FUSION_GROUP_H

#include "fusion/space.h"
#include "ir/schedule.h"

#include <dimex/fusion.h>

/* The element at a point of the iteration space is at offset + the sum of stride * index. */
typedef struct dx_access {
    int primitive; /* The input that it loads, or what it stores. */
    int buffer;    /* Among the group's inputs, or its outputs. */
    dx_dtype dtype;
    dx_expr offset, strides[DX_MAX_LOOPS];
} dx_access;

typedef struct dx_buffer {
    const dx_value *value;
    dx_dtype dtype;
    int rank;
    const dx_expr *dims;
    dx_expr bytes;
} dx_buffer;

/* It can be read in two ways that must agree. As tensors: each primitive means what primitive.h
 * says, whatever the loops are. As loops: at each point, an input is its load, a reshape, transpose
 * or slice is its operand, and a reduction folds its operand over the reduced axes. */
struct dx_group {
    dx_analysis *analysis;
    const dx_op **ops; /* In dependency order, as are the primitives. */
    dx_primitive *primitives;
    bool *varies_in_row; /* By primitive: whether it depends on a reduced axis's index. */
    int op_count, primitive_count;

    int rank,
        reduced_rank; /* The reduced axes come last. There are none unless a primitive reduces. */
    dx_expr extents[DX_MAX_LOOPS];

    /* A store whose primitive does not vary in a row is written once per row. It may be needed even
     * when the rows are empty. */
    dx_access *loads, *stores;
    dx_buffer *inputs, *outputs; /* Store i writes output i. */
    int load_count, input_count, output_count;
    dx_expr bytes_saved;
    bool runs_once, checks_indices;
};

/* A group's accesses are its loads and then its stores. */
static inline int dx_access_count(const dx_group *group)
{
    return group->load_count + group->output_count;
}

static inline dx_access *dx_access_at(const dx_group *group, int index)
{
    return index < group->load_count ? &group->loads[index]
                                     : &group->stores[index - group->load_count];
}

/* Elements of a dense tensor. */
typedef struct dx_strided {
    const dx_value *base;
    int rank;
    dx_expr offset, dims[DX_MAX_RANK], strides[DX_MAX_RANK];
} dx_strided;

struct dx_matmul {
    dx_analysis *analysis;
    dx_strided parts[DX_MATMUL_RESULT + 1];
};

/* One thing that a host runs: a group, or an op that is in none. */
typedef struct dx_stage {
    const dx_group *group;
    const dx_op *op;
    bool is_view;            /* The op's result 0 is its operand 0's buffer. */
    const dx_matmul *matmul; /* Its parts stand in for the op's first two operands and result. */
} dx_stage;

/* The values whose buffers a stage reads, and those that it fills. A view fills none. */
typedef void dx_value_fn(void *user, const dx_value *value);
void dx_visit_reads(dx_stage stage, dx_value_fn *visit, void *user);
void dx_visit_writes(dx_stage stage, dx_value_fn *visit, void *user);

typedef struct dx_refusal {
    const dx_op *producer, *user;
    const char *reason; /* It continues "it ". */
} dx_refusal;

struct dx_fusion {
    dx_analysis *analysis;
    dx_arena arena;
    DX_VEC(const dx_group *) groups;
    DX_VEC(dx_stage) stages;     /* In order, without the ops that the host knows the results of. */
    DX_VEC(dx_refusal) refusals; /* In order too. */

    /* Temporaries have the ids from the graph's count of values up to this. Their dtypes and sizes
     * are in the groups' buffers. */
    uint32_t value_count;
    const dx_matmul **matmuls; /* By op, or NULL if there are none. */
};

/* With `keeps_shape_users`, an op that only asks for a value's shape counts as a user like any
 * other, and blocks are not looked into. Such groups can become ops without making a cycle. */
dx_fusion *dx_plan_block(dx_analysis *analysis, unsigned host, bool keeps_shape_users);

/* lower.c: fills in all but the ops and the bytes saved. False when out of memory. */
bool dx_lower_space(const dx_space *space, dx_arena *arena, dx_group *group);

/* Of a ranked tensor; DX_NO_EXPR otherwise, or if its dtype has no width in bytes. */
dx_expr dx_bytes_of(dx_analysis *analysis, const dx_value *value);

/* The reason as text that lives in the arena. */
const char *dx_keep_reason(dx_analysis *analysis, dx_arena *arena, dx_reason reason);

#endif
