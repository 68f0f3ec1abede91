/* How ONNX's ops are computed on constants, where their records have no formula for it. */
#ifndef DX_DIALECTS_ONNX_EVALUATE_EVALUATORS_H
#define DX_DIALECTS_ONNX_EVALUATE_EVALUATORS_H

#include "dialects/evaluate.h"

/* Each table ends with an entry that has no op type. */
extern const dx_evaluator dx_onnx_generator_evaluators[];
extern const dx_evaluator dx_onnx_move_evaluators[];
extern const dx_evaluator dx_onnx_pointwise_evaluators[];
extern const dx_evaluator dx_onnx_sum_evaluators[];
extern const dx_evaluator dx_onnx_resize_evaluators[];

/* NULL if there is none. */
const dx_evaluator *dx_onnx_evaluator_of(const dx_op *op);

/* Steps the index `i` and the coordinates `point`, which start as zeros, through an array, for as
 * long as the evaluation goes on. */
#define DX_EACH_POINT(v, i, point, array) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */         \
    for (int64_t i = 0, point[DX_MAX_RANK] = {0}; (i) < (array)->count && !(v)->r.stopped;         \
         (i)++, dx_next_point(point, (array)->dims, (array)->rank))

/* The element at a point of an array. The evaluation stops if that lies outside. */
dx_element dx_element_at(dx_evaluation *v, const dx_array *array, const int64_t *point);
int64_t dx_index_of_point(dx_evaluation *v, const dx_array *array, const int64_t *point);

#endif
