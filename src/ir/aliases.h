/* Which values may share a buffer, by the traits of the ops between them.
 *
 * A program that reads a buffer again after an op has written to it is not in SSA form: what was
 * known of the value's elements holds for some readers only. */
#ifndef DX_IR_ALIASES_H
#define DX_IR_ALIASES_H

#include "ir/ir.h"

typedef struct dx_aliases dx_aliases;

/* `idle` may be NULL; it marks, by op, the ops that name an output whose contents nobody needs. The
 * result is for the graph as it is now, and NULL when out of memory. Release it with free(). */
dx_aliases *dx_find_aliases(const dx_graph *graph, const uint8_t *idle);

/* Whether the op could write over its first operand without any other op noticing, in whichever
 * order an executor runs the ops that do not depend on each other. */
bool dx_may_overwrite_operand(dx_aliases *aliases, const dx_op *op);

/* Whether it could give that operand's buffer another shape, and leave the contents. */
bool dx_may_reshape_operand(dx_aliases *aliases, const dx_op *op);

/* Whether the block, which has an output for each result, could take the place of its op. */
bool dx_may_inline(dx_aliases *aliases, const dx_block *block);

/* For whoever adds, removes or moves a use. Both may be NULL. */
void dx_outdate_overwrites(const dx_value *value, const dx_op *user);

/* Brings each value's is_overwritten, is_volatile and is_pinned up to date. */
void dx_find_overwrites(dx_graph *graph);

#endif
