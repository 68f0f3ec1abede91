/* Work that depends on the weights alone, and is the same at all sizes. */
#ifndef DX_FUSION_WEIGHTS_H
#define DX_FUSION_WEIGHTS_H

#include "fusion/space.h"
#include "ir/schedule.h"

/* By value: whether it is a weight, or kernels can compute it once from weights. The caller frees
 * the array, which is NULL when out of memory. */
bool *dx_find_invariants(dx_analysis *analysis, dx_op_list order, dx_space scratch);

/* A largest part of the op's decomposition that does arithmetic on invariants alone, as the index
 * of its last primitive. -1 if there is none. */
int dx_invariant_part(dx_env *env, const dx_op *op, const dx_decomposition *decomposition,
                      const bool *is_invariant);

/* Leaves what it takes to compute this primitive, which becomes the last. */
void dx_prune(dx_decomposition *decomposition, int last);

#endif
