#ifndef DIMEX_FUSION_H
#define DIMEX_FUSION_H
#include <dimex/analysis.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct dx_fusion dx_fusion;
typedef struct dx_group dx_group;
DX_API dx_fusion *dx_fusion_plan(dx_analysis *analysis);
DX_API void dx_fusion_free(dx_fusion *fusion);
DX_API size_t dx_fusion_group_count(const dx_fusion *fusion);
DX_API const dx_group *dx_fusion_group(const dx_fusion *fusion, size_t index);
DX_API const char *dx_fusion_refusal(const dx_fusion *fusion, const dx_op *op);
DX_API size_t dx_group_op_count(const dx_group *group);
DX_API const dx_op *dx_group_op(const dx_group *group, size_t index);
DX_API size_t dx_group_input_count(const dx_group *group);
DX_API const dx_value *dx_group_input(const dx_group *group, size_t index);
DX_API size_t dx_group_output_count(const dx_group *group);
DX_API const dx_value *dx_group_output(const dx_group *group, size_t index);
DX_API int dx_group_rank(const dx_group *group);
DX_API int dx_group_reduced_rank(const dx_group *group);
DX_API dx_expr dx_group_extent(const dx_group *group, int axis);
DX_API dx_expr dx_group_bytes_saved(const dx_group *group);
DX_API dx_status dx_pass_group(dx_analysis *analysis);
typedef enum dx_op_kind {
    DX_OP_ELEMENTWISE = 0,
    DX_OP_BROADCAST =
        1,
    DX_OP_INJECTIVE = 2,
    DX_OP_REDUCTION = 3,
    DX_OP_OPAQUE = 4
} dx_op_kind;
DX_API dx_op_kind dx_fusion_op_kind(dx_analysis *analysis, const dx_op *op);
DX_API bool dx_fusion_computes_shape(dx_analysis *analysis, const dx_op *op);
typedef enum dx_relation {
    DX_FUSE_ALWAYS = 0,
    DX_FUSE_NEVER = 1,
    DX_FUSE_SAME_SHAPE = 2,
    DX_FUSE_SAME_SIZE = 3,
    DX_FUSE_HORIZONTAL_SAME_SIZE =
        4,
    DX_FUSE_HORIZONTAL_OR_INLINE = 5,
    DX_FUSE_INTO_REDUCE = 6,
    DX_FUSE_REDUCE_REDUCE = 7,
    DX_FUSE_REDUCE_BROADCAST = 8
} dx_relation;
DX_API dx_relation dx_fusion_relation(dx_op_kind producer, dx_op_kind user, dx_op_kind group);
DX_API const char *dx_fusion_check(dx_analysis *analysis, dx_relation relation,
                                   const dx_op *producer, const dx_op *const *group, size_t count);
DX_API bool dx_fusion_dims_related(dx_analysis *analysis, const dx_op *const *group, size_t count,
                                   const dx_value *x, int x_axis, const dx_value *y, int y_axis);
DX_API uint32_t dx_fusion_splittable_axes(dx_analysis *analysis, const dx_op *const *group,
                                          size_t count);
DX_API uint32_t dx_fusion_broadcast_axes(dx_analysis *analysis, const dx_op *op, size_t operand);
DX_API dx_expr dx_fusion_shared_bytes(dx_analysis *analysis, const dx_op *op);
#ifdef __cplusplus
}
#endif
#endif
