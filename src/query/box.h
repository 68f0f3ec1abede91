/* Deciding a condition over a box of sizes. */
#ifndef DX_QUERY_BOX_H
#define DX_QUERY_BOX_H

#include "analysis/analysis.h"

/* Whether the condition holds at every point of the box that the environment's facts allow. If not,
 * `point` gets sizes at which it is false whatever any other symbols are: the least that were
 * found, and `opt` for the dims that do not matter. */
dx_truth dx_holds_throughout(dx_context *ctx, dx_env *env, dx_expr condition, const dx_sizes *box,
                             size_t count, int64_t *point);

#endif
