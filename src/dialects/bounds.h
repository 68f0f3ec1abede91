/* Bounds on the elements of an integer tensor, for proving that indices are in range.
 *
 * They are found on demand, by walking back from the tensor: through an op's formula in interval
 * arithmetic, or else through the `bound` of its record. */
#ifndef DX_DIALECTS_BOUNDS_H
#define DX_DIALECTS_BOUNDS_H

#include "dialects/intervals.h"

/* An element of `value` that lies within these bounds, on one side of a select. */
typedef struct dx_refinement {
    const dx_value *value;
    dx_expr low, high;
} dx_refinement;

typedef struct dx_bounder {
    dx_rule r; /* For reading the op. */
    int column;
    int *budget; /* Of ops to visit. */
    dx_refinement refinements[2];
} dx_bounder;

/* For a dialect's record. */
dx_bounds dx_bound_elements(dx_analysis *analysis, const dx_value *value, int column);

/* For an op's `bound`. */

/* A negative `column` means all elements. */
dx_bounds dx_bound_operand(dx_bounder *b, int operand, int column);

/* Those of a constant, which is read even if it is not small. */
dx_bounds dx_bound_tensor(dx_bounder *b, const dx_tensor *tensor);

/* The result's elements are among the first operand's. */
dx_bounds dx_bound_by_first(dx_bounder *b, int result);

#endif
