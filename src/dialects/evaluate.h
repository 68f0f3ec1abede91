/* What the dialects' evaluators share. See passes/array.h. */
#ifndef DX_DIALECTS_EVALUATE_H
#define DX_DIALECTS_EVALUATE_H

#include "dialects/arithmetic.h"

/* Stops the evaluation unless the condition holds. Returns whether it goes on. */
static inline bool dx_provided(dx_evaluation *v, bool condition)
{
    v->r.stopped |= !condition;
    return !v->r.stopped;
}

/* NULL if the op does not have it. */
static inline const dx_array *dx_array_at(const dx_evaluation *v, int index)
{
    return dx_has_operand(&v->r, index) ? v->operands[index] : NULL;
}

/* An element that is an integer for certain; otherwise the evaluation stops. Takes NULL. */
int64_t dx_integer_at(dx_evaluation *v, const dx_array *array, int64_t index);

/* Sets each element of `result` from those that the operands broadcast to its place. */
typedef dx_element dx_element_fn(dx_evaluation *v, const dx_element *operands, const void *user);
void dx_map_arrays(dx_evaluation *v, dx_array *result, const dx_array *const *operands, int count,
                   dx_element_fn *function, const void *user);

/* For an op whose record has a formula. */
void dx_evaluate_formula(dx_evaluation *v);

#endif
