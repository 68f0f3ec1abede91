/* The bytes of values that no step computes. */
#ifndef DX_RUNTIME_PLAN_CONTENTS_H
#define DX_RUNTIME_PLAN_CONTENTS_H

#include "analysis/analysis.h"

/* The dense tensor that a constant or a constant op holds, or NULL. */
dx_tensor *dx_tensor_behind(const dx_value *value);

/* NULL if they cannot be read. */
const void *dx_weight_contents(dx_graph *graph, dx_arena *arena, dx_tensor *tensor);

/* Lists the elements that are no numbers, as integers, and returns how many there are. -1 unless
 * every element is known. `list` has room for DX_MAX_ELEMENTS. */
int dx_list_symbolic_elements(dx_analysis *analysis, const dx_shape *shape, dx_expr *list);

/* Writes all the elements, given the values of those. */
void dx_write_elements(dx_analysis *analysis, const dx_shape *shape, const int64_t *values,
                       void *bytes);

#endif
