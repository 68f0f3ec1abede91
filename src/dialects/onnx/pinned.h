/* The values whose shapes a runtime must not learn more about than the model's file told it. */
#ifndef DX_DIALECTS_ONNX_PINNED_H
#define DX_DIALECTS_ONNX_PINNED_H

#include "analysis/analysis.h"

/* Sets pinned[id] for each such value of an inferred graph, on account of these ops, among which
 * are those in their blocks. A pinned value gets no new annotation, and no pass rewrites the ops
 * that lead to it. */
void dx_onnx_pin_values(dx_analysis *analysis, dx_op *const *ops, uint32_t count, bool *pinned);

/* quirks.c */

/* It runs only as long as its operands are not known in advance. */
bool dx_is_fragile(dx_analysis *analysis, const dx_op *op);

/* ONNX's inference or the optimiser gives other sizes than the kernel does. A true annotation of
 * any later value could contradict them, so then all values are pinned. */
bool dx_is_misjudged(dx_analysis *analysis, const dx_op *op);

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

/* The op that computes the value, if it has this type. Takes NULL. */
static inline dx_op *dx_onnx_producer(const dx_value *value, const char *type)
{
    return value && value->op && dx_onnx_is(value->op, type) ? value->op : NULL;
}

/* To the analysis, an optional that is known to be there is just its contents. */
bool dx_may_be_optional(const dx_value *value);

/* Whether it is an output of a Loop's body that the Loop stacks. */
bool dx_is_stacked_by_loop(const dx_value *value);

#endif
