/* Use lists, and the changes that keep them right. */
#ifndef DX_IR_REWRITE_H
#define DX_IR_REWRITE_H

#include "ir/ir.h"

#include <dimex/rewrite.h>

/* The lists are built when first asked for, so a graph that is only read pays nothing. What is
 * returned is valid until the next change. */
dx_users dx_users_of(const dx_value *value);

/* Where the op is in its block. It is quick for one near the op that was last asked for. */
uint32_t dx_position_of(const dx_op *op);

/* For whoever sets an operand or an output directly. Both take NULL. */
void dx_note_use(const dx_value *value, dx_op *user);
void dx_forget_use(const dx_value *value, const dx_op *user);

bool dx_is_graph_output(const dx_value *value);
bool dx_is_used(const dx_value *value);

/* Unless `quietly`, the users' shapes are outdated. */
void dx_redirect_uses(dx_value *value, dx_value *replacement, bool quietly);

/* Moves an op to before `anchor`, or if that is NULL to the end of `block`. The block may be
 * another than its own: the caller sees to it that all values stay visible. */
void dx_move_op(dx_op *op, dx_block *block, const dx_op *anchor);

/* Gives an op another type with the same operands and results. */
bool dx_retype_op(dx_op *op, const char *type);

/* Calls `visit` on each op of a block and of the blocks in it, inner ops first. It may not change
 * them. */
void dx_visit_ops(const dx_block *block, void (*visit)(void *user, dx_op *op), void *user);

#endif
