#ifndef DIMEX_ANALYSIS_H
#define DIMEX_ANALYSIS_H
#include <dimex/ir.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct dx_analysis dx_analysis;
DX_API dx_analysis *dx_graph_analysis(dx_graph *graph);
typedef struct dx_shape dx_shape;
typedef enum dx_shape_kind {
    DX_SHAPE_ABSENT = 0,
    DX_SHAPE_TENSOR = 1,
    DX_SHAPE_SEQUENCE = 2
} dx_shape_kind;
DX_API dx_shape_kind dx_shape_get_kind(const dx_shape *shape);
DX_API dx_dtype dx_shape_dtype(const dx_shape *shape);
DX_API int dx_shape_rank(const dx_shape *shape);
DX_API dx_expr dx_shape_dim(const dx_shape *shape, int axis);
DX_API size_t dx_shape_element_count(const dx_shape *shape);
DX_API dx_expr dx_shape_element(const dx_shape *shape, size_t index);
DX_API dx_expr dx_shape_length(const dx_shape *shape);
DX_API const dx_shape *dx_shape_item(const dx_shape *shape);
DX_API const dx_shape *dx_shape_new_tensor(dx_analysis *analysis, dx_dtype dtype, int rank,
                                           const dx_expr *dims, const dx_expr *elements);
DX_API bool dx_analysis_has(dx_analysis *analysis, const dx_value *value);
DX_API const dx_shape *dx_analysis_get(dx_analysis *analysis, const dx_value *value);
DX_API dx_status dx_analysis_set(dx_analysis *analysis, const dx_value *value,
                                 const dx_shape *shape);
DX_API dx_status dx_analysis_infer(dx_analysis *analysis, const dx_value *value);
DX_API dx_status dx_analysis_infer_all(dx_analysis *analysis);
DX_API uint64_t dx_analysis_rule_runs(const dx_analysis *analysis);
DX_API dx_status dx_analysis_assume(dx_analysis *analysis, dx_expr condition);
DX_API dx_status dx_analysis_allow_empty_inputs(dx_analysis *analysis, bool allowed);
DX_API dx_status dx_analysis_substitute(dx_analysis *analysis, dx_expr symbol, dx_expr value);
DX_API dx_truth dx_analysis_prove(dx_analysis *analysis, dx_expr condition);
DX_API dx_status dx_analysis_range(dx_analysis *analysis, dx_expr e, dx_range *range);
DX_API dx_expr dx_analysis_simplify(dx_analysis *analysis, dx_expr e);
DX_API const dx_value *dx_analysis_origin(dx_analysis *analysis, dx_expr symbol, int *axis,
                                          int *element);
typedef struct dx_sizes {
    dx_expr dim;
    int64_t min, opt, max;
} dx_sizes;
DX_API dx_truth dx_analysis_dims_equal(dx_analysis *analysis, const dx_value *x, int x_axis,
                                       const dx_value *y, int y_axis);
DX_API dx_truth dx_analysis_shapes_equal(dx_analysis *analysis, const dx_value *x,
                                         const dx_value *y);
DX_API dx_truth dx_analysis_same_element_count(dx_analysis *analysis, const dx_value *x,
                                               const dx_value *y);
DX_API dx_expr dx_analysis_product(dx_analysis *analysis, const dx_value *value, const int *axes,
                                   size_t count);
DX_API dx_truth dx_analysis_products_equal(dx_analysis *analysis, const dx_value *x,
                                           const int *x_axes, size_t x_count, const dx_value *y,
                                           const int *y_axes, size_t y_count);
DX_API dx_truth dx_analysis_range_products_equal(dx_analysis *analysis, const dx_value *x,
                                                 int x_from, int x_to, const dx_value *y,
                                                 int y_from, int y_to);
typedef struct dx_guard dx_guard;
typedef enum dx_guard_kind {
    DX_GUARD_REQUIRED = 0,
    DX_GUARD_ASSUMED = 1,
    DX_GUARD_DEFAULT = 2,
    DX_GUARD_STATED = 3
} dx_guard_kind;
DX_API size_t dx_analysis_guard_count(dx_analysis *analysis);
DX_API const dx_guard *dx_analysis_guard(dx_analysis *analysis, size_t index);
DX_API dx_expr dx_guard_condition(const dx_guard *guard);
DX_API dx_guard_kind dx_guard_get_kind(const dx_guard *guard);
DX_API const dx_op *dx_guard_op(const dx_guard *guard);
DX_API size_t dx_analysis_warning_count(const dx_analysis *analysis);
DX_API const char *dx_analysis_warning(const dx_analysis *analysis, size_t index);
typedef struct dx_rule dx_rule;
typedef void dx_rule_fn(dx_rule *rule, void *user);
DX_API dx_status dx_analysis_register_rule(dx_analysis *analysis, const char *op_type,
                                           dx_rule_fn *infer, void *user);
DX_API dx_status dx_analysis_register_signature(dx_analysis *analysis, const char *signature);
DX_API const dx_op *dx_rule_op(const dx_rule *rule);
DX_API dx_analysis *dx_rule_analysis(const dx_rule *rule);
DX_API const dx_shape *dx_rule_operand(dx_rule *rule, size_t index);
DX_API void dx_rule_require(dx_rule *rule, dx_expr condition);
DX_API void dx_rule_set_result(dx_rule *rule, size_t index, const dx_shape *shape);
DX_API const char *dx_known_op_type(size_t index, const char **family);
#ifdef __cplusplus
}
#endif
#endif
