/* The shape analysis of a graph.
 *
 * It is lazy: a query runs the rules of the ops that its answer depends on, once. What it says
 * holds on every run that succeeds and meets the assumptions among the guards. An answer may get
 * sharper as more of the graph is seen, but is never contradicted.
 *
 * Shapes stay valid and unchanged until the graph is freed. Guards and warnings stay valid until
 * the next call that infers or changes something. */
#ifndef DIMEX_ANALYSIS_H
#define DIMEX_ANALYSIS_H

#include <dimex/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_analysis dx_analysis;

/* The graph's one analysis, which it owns. */
DX_API dx_analysis *dx_graph_analysis(dx_graph *graph);

/* Shape-or-data: what is known of one value */

typedef struct dx_shape dx_shape;

/* Later releases may add kinds. */
typedef enum dx_shape_kind {
    DX_SHAPE_ABSENT = 0, /* Of a null value: the empty result. */
    DX_SHAPE_TENSOR = 1,
    DX_SHAPE_SEQUENCE = 2
} dx_shape_kind;

DX_API dx_shape_kind dx_shape_get_kind(const dx_shape *shape);
DX_API dx_dtype dx_shape_dtype(const dx_shape *shape);

/* DX_UNKNOWN_RANK also for what is not a tensor. */
DX_API int dx_shape_rank(const dx_shape *shape);

/* A negative axis counts from the end. */
DX_API dx_expr dx_shape_dim(const dx_shape *shape, int axis);

/* The row-major elements of a small integer or boolean tensor: none if they are not tracked, and
 * DX_NO_EXPR for one that is unknown. */
DX_API size_t dx_shape_element_count(const dx_shape *shape);
DX_API dx_expr dx_shape_element(const dx_shape *shape, size_t index);

/* A sequence's length, and what all its items have in common: dims that vary are DX_NO_EXPR. */
DX_API dx_expr dx_shape_length(const dx_shape *shape);
DX_API const dx_shape *dx_shape_item(const dx_shape *shape);

/* For dx_analysis_set and dx_rule_set_result, which give a dim of DX_NO_EXPR a symbol of its own.
 * `elements` may be NULL; otherwise the dims must be integers, and it has one entry per element. */
DX_API const dx_shape *dx_shape_new_tensor(dx_analysis *analysis, dx_dtype dtype, int rank,
                                           const dx_expr *dims, const dx_expr *elements);

/* Inferring */

/* Whether the value's shape is known already. Infers nothing. */
DX_API bool dx_analysis_has(dx_analysis *analysis, const dx_value *value);

/* Infers what is missing. NULL on failure, such as DX_ERROR_CONTRADICTION. */
DX_API const dx_shape *dx_analysis_get(dx_analysis *analysis, const dx_value *value);

/* Like dx_graph_find_value, but it also looks in the branches that may run, which it infers. Each
 * may have a value of that name: NULL past the last. Such a shape holds when its branch runs. */
DX_API const dx_value *dx_analysis_find_value(dx_analysis *analysis, const char *name,
                                              size_t index);

/* Whether a block is a branch that has been inferred, and may run. If so, `condition` (which may be
 * NULL) is set to when its op takes it, or to DX_NO_EXPR if that depends on contents. */
DX_API bool dx_analysis_may_take(dx_analysis *analysis, const dx_block *block, dx_expr *condition);

/* States a value's shape, which then stands in place of its rule's answer. */
DX_API dx_status dx_analysis_set(dx_analysis *analysis, const dx_value *value,
                                 const dx_shape *shape);

DX_API dx_status dx_analysis_infer(dx_analysis *analysis, const dx_value *value);

/* The result does not depend on what was asked before. */
DX_API dx_status dx_analysis_infer_all(dx_analysis *analysis);

/* How many times a rule has run, in all. */
DX_API uint64_t dx_analysis_rule_runs(const dx_analysis *analysis);

/* Facts */

/* Input dims are taken to be at least 1, unless a fact such as `past >= 0` gives another lower
 * bound. A fact that contradicts those stated before is refused. Inference starts again. */
DX_API dx_status dx_analysis_assume(dx_analysis *analysis, dx_expr condition);

/* Drops that default for all input dims, or brings it back. Inference starts again. */
DX_API dx_status dx_analysis_allow_empty_inputs(dx_analysis *analysis, bool allowed);

/* Assumes symbol == value, and writes `value` for the symbol in every shape. */
DX_API dx_status dx_analysis_substitute(dx_analysis *analysis, dx_expr symbol, dx_expr value);

/* These three use the facts found so far. */
DX_API dx_truth dx_analysis_prove(dx_analysis *analysis, dx_expr condition);
DX_API dx_status dx_analysis_range(dx_analysis *analysis, dx_expr e, dx_range *range);
DX_API dx_expr dx_analysis_simplify(dx_analysis *analysis, dx_expr e);

/* The value whose axis, or row-major element, a run reads this symbol from; NULL if there is none.
 * Of `axis` and `element` (each may be NULL), the one that does not apply is set to -1. */
DX_API const dx_value *dx_analysis_origin(dx_analysis *analysis, dx_expr symbol, int *axis,
                                          int *element);

/* The sizes that an input dim takes. For a single size, all three are equal. */
typedef struct dx_sizes {
    dx_expr dim;
    int64_t min, opt, max;
} dx_sizes;

/* Comparing values. "False" means unequal on every run; otherwise the answer is "unknown". */

DX_API dx_truth dx_analysis_dims_equal(dx_analysis *analysis, const dx_value *x, int x_axis,
                                       const dx_value *y, int y_axis);
DX_API dx_truth dx_analysis_shapes_equal(dx_analysis *analysis, const dx_value *x,
                                         const dx_value *y);
DX_API dx_truth dx_analysis_same_element_count(dx_analysis *analysis, const dx_value *x,
                                               const dx_value *y);

/* Fails if the rank is unknown. */
DX_API dx_expr dx_analysis_product(dx_analysis *analysis, const dx_value *value, const int *axes,
                                   size_t count);

DX_API dx_truth dx_analysis_products_equal(dx_analysis *analysis, const dx_value *x,
                                           const int *x_axes, size_t x_count, const dx_value *y,
                                           const int *y_axes, size_t y_count);

/* Over the axes from `from` up to but not including `to`. */
DX_API dx_truth dx_analysis_range_products_equal(dx_analysis *analysis, const dx_value *x,
                                                 int x_from, int x_to, const dx_value *y,
                                                 int y_from, int y_to);

/* Guards: the facts found so far. Check them in order, as one may protect a later one's division.
 */

typedef struct dx_guard dx_guard;

typedef enum dx_guard_kind {
    DX_GUARD_REQUIRED = 0, /* An op fails without it. */
    DX_GUARD_ASSUMED = 1,  /* An op's shape rests on it, as when a size goes through float32. */
    DX_GUARD_DEFAULT = 2,  /* An input dim is at least 1. */
    DX_GUARD_STATED = 3    /* The caller's own. */
} dx_guard_kind;

DX_API size_t dx_analysis_guard_count(dx_analysis *analysis);
DX_API const dx_guard *dx_analysis_guard(dx_analysis *analysis, size_t index);
DX_API dx_expr dx_guard_condition(const dx_guard *guard);
DX_API dx_guard_kind dx_guard_get_kind(const dx_guard *guard);
DX_API const dx_op *dx_guard_op(const dx_guard *guard); /* NULL if no op needs it. */

/* Why its op needs it, or "" if no op does. Free the result with dx_string_free. */
DX_API char *dx_guard_reason(dx_analysis *analysis, const dx_guard *guard);

/* Where knowledge was lost, or the model says something that is not so. */
DX_API size_t dx_analysis_warning_count(const dx_analysis *analysis);
DX_API const char *dx_analysis_warning(const dx_analysis *analysis, size_t index);

/* Rules for a host's own ops */

typedef struct dx_rule dx_rule;

/* Reads the operands' shapes, states what the op requires, and sets its results. A result that is
 * not set has unknown rank. It may use the dx_expr, dx_op and dx_shape functions, but no others of
 * the analysis. Errors stick to `rule`, so its calls need no checks. */
typedef void dx_rule_fn(dx_rule *rule, void *user);

/* Replaces any rule for this type. Inference starts again. */
DX_API dx_status dx_analysis_register_rule(dx_analysis *analysis, const char *op_type,
                                           dx_rule_fn *infer, void *user);

/* A rule written as a signature: "my.Op: [b, s, h], [h, k] -> [b, s, k], int64[b*s]".
 * `...` stands for any leading or trailing dims, and `_` for an operand of any shape. A name that
 * no operand gives is the integer attribute of that name, or else a size that depends on contents.
 * A result has the first operand's dtype unless it names one. Traits and a formula (see dialect.h)
 * may follow, each after a semicolon: "my.Op: [n], [n] -> [n]; pure; = x * tanh(y)". */
DX_API dx_status dx_analysis_register_signature(dx_analysis *analysis, const char *signature);

DX_API const dx_op *dx_rule_op(const dx_rule *rule);
DX_API dx_analysis *dx_rule_analysis(const dx_rule *rule);

/* Never NULL: an omitted operand is absent. */
DX_API const dx_shape *dx_rule_operand(dx_rule *rule, size_t index);

DX_API void dx_rule_require(dx_rule *rule, dx_expr condition);
DX_API void dx_rule_set_result(dx_rule *rule, size_t index, const dx_shape *shape);

/* The op types that have a built-in rule, by family. NULL past the last. `family` may be NULL. */
DX_API const char *dx_known_op_type(size_t index, const char **family);

#ifdef __cplusplus
}
#endif
#endif
