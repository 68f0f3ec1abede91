/* Which ops may share a kernel.
 *
 * A fusion is allowed only when the shape relations that it relies on are proved: dims that merely
 * might be equal never fuse as equal. Every refusal has a reason. */
#ifndef DIMEX_FUSION_H
#define DIMEX_FUSION_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Grouping a whole graph */

typedef struct dx_fusion dx_fusion;
typedef struct dx_group dx_group;

/* Infers the graph and plans its groups, without changing it. The plan holds wherever the guards
 * do. Free it before the graph, and do not change the graph meanwhile. */
DX_API dx_fusion *dx_fusion_plan(dx_analysis *analysis);

/* What a host can do besides launching groups and running ops as they are written. */
enum {
    DX_HOST_BIAS = 1 << 0,    /* Its matmul adds a vector to each row of the product. */
    DX_HOST_STRIDES = 1 << 1, /* Its matmul reads and writes through strides. */

    /* It launches a group that dx_group_runs_once one time only, and keeps the outputs. Work on
     * weights then gets groups of its own. Where that is a part of an op, such as a batch norm's
     * scale, the output is a temporary: see dx_fusion_is_temporary. */
    DX_HOST_ONCE = 1 << 2
};

/* The same for a host with any of those flags. */
DX_API dx_fusion *dx_fusion_plan_for(dx_analysis *analysis, unsigned host);
DX_API void dx_fusion_free(dx_fusion *fusion);

/* In an order in which they can run, each at the place of its last op. */
DX_API size_t dx_fusion_group_count(const dx_fusion *fusion);
DX_API const dx_group *dx_fusion_group(const dx_fusion *fusion, size_t index);

/* Why the op is not in one group with its earliest user; NULL if it is, or has no user. */
DX_API const char *dx_fusion_refusal(const dx_fusion *fusion, const dx_op *op);

/* Whether the value belongs to the plan and not to the graph. It has a name and no op, only groups
 * use it, and the analysis must not be asked about it. */
DX_API bool dx_fusion_is_temporary(const dx_fusion *fusion, const dx_value *value);

/* An op with several results, or with a part that runs once, may be in several groups. */
DX_API size_t dx_group_op_count(const dx_group *group);
DX_API const dx_op *dx_group_op(const dx_group *group, size_t index);

/* The dense, row-major tensors that it reads and writes. */
DX_API size_t dx_group_input_count(const dx_group *group);
DX_API const dx_value *dx_group_input(const dx_group *group, size_t index);
DX_API size_t dx_group_output_count(const dx_group *group);
DX_API const dx_value *dx_group_output(const dx_group *group, size_t index);
DX_API dx_expr dx_group_output_bytes(const dx_group *group, size_t index);

/* Whether its outputs follow from the weights alone, and are the same at all sizes. With
 * DX_HOST_ONCE, such groups come before all others. */
DX_API bool dx_group_runs_once(const dx_group *group);

/* Whether it gathers by indices that may be out of range. See dx_launcher_check_indices. */
DX_API bool dx_group_checks_indices(const dx_group *group);

/* Its iteration space. The reduced axes come last; blocks of threads can split any of the others
 * without exchanging results. */
DX_API int dx_group_rank(const dx_group *group);
DX_API int dx_group_reduced_rank(const dx_group *group);
DX_API dx_expr dx_group_extent(const dx_group *group, int axis);

/* The memory traffic of its ops one by one, less its own. */
DX_API dx_expr dx_group_bytes_saved(const dx_group *group);

/* A matmul that has taken over the ops around it, which then run nowhere else unless others need
 * their results. The host computes the op, with its attributes, on the left and right parts in
 * place of operands 0 and 1, adds the bias along the last axis, and writes the result part. */
typedef struct dx_matmul dx_matmul;

typedef enum dx_matmul_part {
    DX_MATMUL_LEFT = 0,
    DX_MATMUL_RIGHT = 1,
    DX_MATMUL_BIAS = 2,
    DX_MATMUL_RESULT = 3
} dx_matmul_part;

/* NULL if the op runs as it is written. It runs at the place of the op that gives its result's
 * base, and fills all of that. */
DX_API const dx_matmul *dx_fusion_matmul(const dx_fusion *fusion, const dx_op *op);

/* A part's element (i, j, ...) is element offset + i*stride(0) + j*stride(1) + ... of its base, a
 * dense tensor. No stride is negative, and one of the last two is 1 unless its dim is. The bias has
 * rank 1, and a base of NULL if there is none. */
DX_API const dx_value *dx_matmul_base(const dx_matmul *matmul, dx_matmul_part part);
DX_API dx_expr dx_matmul_offset(const dx_matmul *matmul, dx_matmul_part part);
DX_API int dx_matmul_rank(const dx_matmul *matmul, dx_matmul_part part);
DX_API dx_expr dx_matmul_dim(const dx_matmul *matmul, dx_matmul_part part, int axis);
DX_API dx_expr dx_matmul_stride(const dx_matmul *matmul, dx_matmul_part part, int axis);

/* Puts each group's ops into the region of a "cinn_op.group", in any dialect. Here an op that only
 * asks for a shape counts as a user too, so that no cycle forms. */
DX_API dx_status dx_pass_group(dx_analysis *analysis);

/* Questions for a host's own fusion pass */

typedef enum dx_op_kind {
    DX_OP_ELEMENTWISE = 0,
    DX_OP_BROADCAST =
        1, /* Elementwise, but some tensor operand is not proved to have the result's shape. */
    DX_OP_INJECTIVE = 2, /* Each element comes from one other place: reshape, transpose, slice. */
    DX_OP_REDUCTION = 3, /* Softmax and the norms too. */
    DX_OP_OPAQUE = 4
} dx_op_kind;

DX_API dx_op_kind dx_fusion_op_kind(dx_analysis *analysis, const dx_op *op);

/* Whether its results are integers that follow from the input shapes, so that it needs no kernel.
 */
DX_API bool dx_fusion_computes_shape(dx_analysis *analysis, const dx_op *op);

/* Between a producer and a group of its consumers, whose last op gives the group its shape. */
typedef enum dx_relation {
    DX_FUSE_ALWAYS = 0,
    DX_FUSE_NEVER = 1,
    DX_FUSE_SAME_SHAPE = 2,
    DX_FUSE_SAME_SIZE = 3,
    DX_FUSE_HORIZONTAL_SAME_SIZE =
        4, /* And no op of the group's own kind depends on the producer. */
    DX_FUSE_HORIZONTAL_OR_INLINE = 5, /* That, or the group can recompute the producer in place. */
    DX_FUSE_INTO_REDUCE = 6,      /* As large as the group's result, or as its reduction's input. */
    DX_FUSE_REDUCE_REDUCE = 7,    /* Both reduce the same axes of the same shape. */
    DX_FUSE_REDUCE_BROADCAST = 8, /* The group broadcasts the result back over the reduced axes. */

    /* The group can compute the producer's result where it reads it, and store it too if others use
     * it. This is dx_fusion_plan's own test. */
    DX_FUSE_INLINE = 9
} dx_relation;

/* The relation that decides, by the kinds of the producer, its user in the group, and the group:
 * DX_FUSE_NEVER if one is opaque, and otherwise DX_FUSE_INLINE. The others are for a host with a
 * narrower policy. */
DX_API dx_relation dx_fusion_relation(dx_op_kind producer, dx_op_kind user, dx_op_kind group);

/* NULL if the relation is proved; otherwise why not, in text that lives as long as the graph. The
 * group's ops are in dependency order. */
DX_API const char *dx_fusion_check(dx_analysis *analysis, dx_relation relation,
                                   const dx_op *producer, const dx_op *const *group, size_t count);

/* Whether two dims are indexed by one loop in a kernel of these ops. That implies equal sizes, but
 * equal sizes do not imply it. */
DX_API bool dx_fusion_dims_related(dx_analysis *analysis, const dx_op *const *group, size_t count,
                                   const dx_value *x, int x_axis, const dx_value *y, int y_axis);

/* Bit i for each axis of the last op's result that no op of the group reduces over. */
DX_API uint32_t dx_fusion_splittable_axes(dx_analysis *analysis, const dx_op *const *group,
                                          size_t count);

/* Bit i for each axis of the op's result along which an operand is, or may be, repeated. */
DX_API uint32_t dx_fusion_broadcast_axes(dx_analysis *analysis, const dx_op *op, size_t operand);

/* The shared memory that one block needs for the op's reductions, in bytes. */
DX_API dx_expr dx_fusion_shared_bytes(dx_analysis *analysis, const dx_op *op);

#ifdef __cplusplus
}
#endif
#endif
