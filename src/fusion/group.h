/* A fusion plan, as the runtime and the reports read it. */
#ifndef DX_FUSION_GROUP_H
#define DX_FUSION_GROUP_H

#include "fusion/space.h"
#include "ir/schedule.h"

#include <dimex/fusion.h>

/* The element at a point of the iteration space is at offset + the sum of stride * coordinate over
 * the axes + the sum of step * value over the group's indices. */
typedef struct dx_access {
    int primitive; /* The input that it loads, or what it stores. */
    int buffer;    /* Among the group's inputs, or its outputs. */
    dx_dtype dtype;
    dx_expr offset, strides[DX_MAX_LOOPS], steps[DX_MAX_INDICES];
    uint32_t guard; /* Unless these indices are in range, a load touches no memory. */
} dx_access;

typedef enum dx_group_index_kind {
    DX_AFFINE,  /* Its value is `at`. */
    DX_DIVIDED, /* at // extent. */
    DX_GATHERED /* The value of `primitive`. Here `at` only tells what that depends on. */
} dx_group_index_kind;

/* A number at each point, which is in range from 0 to below `extent`. It uses only earlier ones. */
typedef struct dx_group_index {
    dx_group_index_kind kind;
    dx_access at;
    dx_expr extent;
    dx_expr reach; /* The type of indices must hold this. */
    int primitive;
    bool wraps;
} dx_group_index;

typedef struct dx_buffer {
    const dx_value *value;
    dx_dtype dtype;
    int rank;
    const dx_expr *dims;
    dx_expr bytes;
} dx_buffer;

/* It can be read in two ways that must agree. As tensors: each primitive means what primitive.h
 * says, whatever the loops are. As loops: at each point, an input is its load, a reshape, transpose
 * or slice is its operand, a place or a gather selects by whether its index is in range, and a
 * reduction folds its operand over the reduced axes. */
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
    dx_group_index *indices;
    int load_count, input_count, output_count, index_count;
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

/* Its forms are its accesses and then its indices' `at`. */
static inline int dx_form_count(const dx_group *group)
{
    return dx_access_count(group) + group->index_count;
}

static inline dx_access *dx_form_at(const dx_group *group, int index)
{
    int accesses = dx_access_count(group);
    return index < accesses ? dx_access_at(group, index) : &group->indices[index - accesses].at;
}

/* The indices that a form steps by or is guarded by. */
static inline uint32_t dx_indices_in(const dx_group *group, const dx_access *form)
{
    uint32_t used = form->guard;
    for (int i = 0; i < group->index_count; i++)
        used |= (uint32_t)(form->steps[i] != DX_ZERO) << i;
    return used;
}

static inline bool dx_has_index(const dx_primitive *p)
{
    return p->kind == DX_P_POSITION || p->kind == DX_P_PLACE || p->kind == DX_P_GATHER;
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
    unsigned host;
    dx_arena arena;
    DX_VEC(const dx_group *) groups;
    DX_VEC(dx_stage) stages;     /* In order, without the ops that the host knows the results of. */
    DX_VEC(dx_refusal) refusals; /* In order too. */

    /* Temporaries have the ids from the graph's count of values up to this. Their dtypes and sizes
     * are in the groups' buffers. */
    uint32_t value_count;
    const dx_matmul **matmuls; /* By op, or NULL if there are none. */
};

enum {
    /* Among the host's flags. An op that only asks for a value's shape counts as a user like any
     * other, and blocks are not looked into. Such groups can become ops without making a cycle. */
    DX_PLAN_AS_OPS = 1 << 30,

    DX_PLAN_APART = 1 << 29 /* Siblings keep launches of their own. */
};

/* grouping.c */

dx_fusion *dx_plan_block(dx_analysis *analysis, unsigned host);

/* The one test of whether a group computes a value itself. It has to store the value too if that
 * `is_shared` with others. A failure changes nothing but the space's problem. */
bool dx_admit(dx_space *space, const dx_decomposition *decomposition, const dx_value *value,
              bool is_shared);

/* siblings.c: takes the stages, before the groups are listed. */
void dx_join_siblings(dx_fusion *fusion);

/* lower.c */

/* With room for its ops, and with the second for the rest. NULL or false when out of memory. */
dx_group *dx_new_group(dx_analysis *analysis, dx_arena *arena, int ops);
bool dx_make_room(dx_group *group, dx_arena *arena, int primitives, int stores, int indices);

/* Of a value that has this primitive's dims. */
dx_buffer dx_buffer_like(dx_analysis *analysis, const dx_value *value, const dx_primitive *p);

/* Fills in all but the ops and the bytes saved. False when out of memory. */
bool dx_lower_space(const dx_space *space, dx_arena *arena, dx_group *group);

/* Where the elements of the member `view` lie in a buffer that holds the member `dense`. False if
 * strides cannot say that. The space only moves elements, and has no places or gathers. */
bool dx_strides_between(const dx_space *space, int dense, int view, dx_strided *strided);

/* Of a ranked tensor; DX_NO_EXPR otherwise, or if its dtype has no width in bytes. */
dx_expr dx_bytes_of(dx_analysis *analysis, const dx_value *value);

/* The reason as text that lives in the arena. */
const char *dx_keep_reason(dx_analysis *analysis, dx_arena *arena, dx_reason reason);

#endif
