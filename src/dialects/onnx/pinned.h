/* The values whose shapes a runtime must not learn more about than the model's file told it. */
#ifndef DX_DIALECTS_ONNX_PINNED_H
#define DX_DIALECTS_ONNX_PINNED_H

#include "analysis/analysis.h"

/* Sets pinned[id] for each such value of an inferred graph, on account of these ops and those in
 * their blocks. A pinned value gets no new annotation, and no pass rewrites the ops that lead to
 * it. */
void dx_onnx_pin_values(dx_analysis *analysis, dx_op *const *ops, uint32_t count, bool *pinned);

/* twins.c: its last step. */
void dx_pin_twins(dx_analysis *analysis, bool *pinned);

/* NULL for no value, and for one of a block that never runs. Infers no op. */
const dx_shape *dx_onnx_shape(dx_analysis *analysis, const dx_value *value);

/* Both may be NULL. */
bool dx_have_one_shape(const dx_shape *a, const dx_shape *b);

static inline bool dx_onnx_is(const dx_op *op, const char *type)
{
    return strcmp(op->def->type, type) == 0;
}

/* Whether it is an output of a Loop's body that the Loop stacks. */
bool dx_is_stacked_by_loop(const dx_value *value);

#endif
