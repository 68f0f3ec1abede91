/* The plain evaluator that kernels are checked against. It reads a group as tensors, and never its
 * loops and strides, so it checks the lowering too. */
#ifndef DX_RUNTIME_REFERENCE_EVALUATE_H
#define DX_RUNTIME_REFERENCE_EVALUATE_H

#include "fusion/group.h"
#include "runtime/reference/numbers.h"

typedef struct dx_binding {
    dx_expr *symbols;
    int64_t *values;
    size_t count;
} dx_binding;

/* `inputs` are in the host's memory. Each output is set to an array in the output's dtype, which
 * the caller frees, also after a failure. */
dx_status dx_evaluate_group(const dx_group *group, dx_binding sizes, void *const *inputs,
                            dx_number **outputs, bool *has_bad_index);

/* Floats between -2 and 2, small integers or bools. */
void dx_fill_randomly(void *buffer, dx_dtype dtype, int64_t count, uint64_t seed);

#endif
