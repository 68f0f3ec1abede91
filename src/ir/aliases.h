/* In-place ops. A program that reads a buffer again after such an op is not in SSA form: what was
 * known of the value's elements holds for some readers only. */
#ifndef DX_IR_ALIASES_H
#define DX_IR_ALIASES_H

#include "ir/ir.h"

/* Paddle's dialects mark an in-place form with a last "_". */
bool dx_names_in_place_op(const char *type);

/* The list has names of pd_op's operators, between spaces. An in-place form counts as its op if
 * `in_place`. */
bool dx_is_among(const dx_op *op, const char *list, bool in_place);

/* Whether its results may be its first operand's buffer, or parts of it. */
bool dx_may_hand_on(const dx_op *op);

/* Whether it changes the contents of this operand. */
bool dx_overwrites(const dx_op *op, uint32_t operand);

/* The results before this one have buffers of their own in any case. */
uint32_t dx_first_shared_result(const dx_op *op);

/* For whoever adds, removes or moves a use. Both may be NULL. */
void dx_outdate_overwrites(const dx_value *value, const dx_op *user);

/* Brings is_overwritten and is_volatile up to date. */
void dx_find_overwrites(dx_graph *graph);

#endif
