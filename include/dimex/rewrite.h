/* Changing a graph while its analysis is in use.
 *
 * A change outdates only the shapes that depend on it: those downstream, and those that a fact of
 * the changed ops had sharpened. They are inferred again when they are next asked for. Expressions
 * and shapes that were returned earlier stay valid, as answers about the graph as it was. An erased
 * op and its results stay valid as pointers, but may not be used in the graph again. */
#ifndef DIMEX_REWRITE_H
#define DIMEX_REWRITE_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An op counts once for each operand, and for each output of its blocks, that is this value. The
 * graph's own outputs have no user. A change may reorder the users. */
DX_API size_t dx_value_user_count(dx_value *value);
DX_API dx_op *dx_value_user(dx_value *value, size_t index);

/* Like dx_block_add_op, but just before `anchor`. */
DX_API dx_op *dx_op_insert_before(dx_op *anchor, const char *type, const char *name,
                                  dx_value *const *operands, size_t operand_count,
                                  size_t result_count);

DX_API dx_status dx_op_set_operand(dx_op *op, size_t index, dx_value *value);

/* In every op but the one that defines `replacement`, and among the outputs. */
DX_API dx_status dx_value_replace_uses(dx_value *value, dx_value *replacement);

/* Refuses an op whose results are in use. What it required is required no longer. */
DX_API dx_status dx_op_erase(dx_op *op);

/* Replaces an op by values that the caller knows to equal its results, and erases it. What it
 * required of the inputs stays among the guards, so no other shape is outdated. There is one value
 * for each result; that of an unused result may be NULL. */
DX_API dx_status dx_analysis_replace_op(dx_analysis *analysis, dx_op *op, dx_value *const *values);

/* It grows with each change to the graph's ops or types. A pass that leaves it as it was has
 * changed nothing. */
DX_API uint64_t dx_graph_edit_count(const dx_graph *graph);

/* DX_ERROR_FORMAT unless each value is defined where it is used, and before that in a dialect whose
 * ops run in order. Every pass and every writer checks this. */
DX_API dx_status dx_graph_verify(const dx_graph *graph);

/* Checkpoints nest. Inside one, dx_analysis_assume only adds to what is known, without starting
 * again. A rollback forgets the facts assumed since the latest checkpoint and whatever followed
 * from them, and ends it. Changes to the graph are not undone. */
DX_API dx_status dx_analysis_checkpoint(dx_analysis *analysis);
DX_API dx_status dx_analysis_rollback(dx_analysis *analysis);

#ifdef __cplusplus
}
#endif
#endif
