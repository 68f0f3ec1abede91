#include "dialects/onnx/evaluate/evaluators.h"

#include "dialects/onnx/pinned.h"
#include "fusion/formula.h"

const dx_evaluator *dx_onnx_evaluator_of(const dx_op *op)
{
    static const dx_evaluator *const tables[] = {
        dx_onnx_generator_evaluators, dx_onnx_move_evaluators, dx_onnx_pointwise_evaluators,
        dx_onnx_sum_evaluators, dx_onnx_resize_evaluators};
    static const dx_evaluator by_formula = {.evaluate = dx_evaluate_formula};
    if (op->def->host_rule || !dx_is_of_known_version(op))
        return NULL;
    for (size_t i = 0; i < DX_COUNT(tables); i++)
        for (const dx_evaluator *evaluator = tables[i]; evaluator->type; evaluator++)
            if (dx_onnx_is(op, evaluator->type))
                return evaluator;
    return dx_computes_formula(op) ? &by_formula : NULL;
}

int64_t dx_index_of_point(dx_evaluation *v, const dx_array *array, const int64_t *point)
{
    int64_t index = 0;
    for (int axis = 0; axis < array->rank; axis++)
        if (dx_provided(v, point[axis] >= 0 && point[axis] < array->dims[axis]))
            index = index * array->dims[axis] + point[axis];
    return index;
}

dx_element dx_element_at(dx_evaluation *v, const dx_array *array, const int64_t *point)
{
    int64_t index = dx_index_of_point(v, array, point);
    return v->r.stopped ? DX_UNDEFINED : dx_array_get(array, index);
}
