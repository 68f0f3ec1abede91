/* The order in which a graph's ops can run. */
#ifndef DX_IR_SCHEDULE_H
#define DX_IR_SCHEDULE_H

#include "ir/ir.h"

typedef DX_VEC(const dx_op *) dx_op_list;

/* Every op in dependency order. With `flattened`, the ops of calls and of group ops stand in their
 * place. The caller frees the items. */
dx_op_list dx_schedule(const dx_graph *graph, bool flattened);

/* One block's ops. `states` has an entry for each op of the graph, and starts as zeros. Of the ops
 * on a cycle, one comes before its operand's. */
dx_op_list dx_schedule_block(const dx_block *block, uint8_t *states);

/* The value that this one stands for, across the borders of calls and group ops. Takes NULL. */
const dx_value *dx_behind_borders(const dx_value *value);

/* The reverse for an output: the outermost result that it becomes, whose name the user knows. */
const dx_value *dx_outside_borders(const dx_value *value);

/* Calls `visit` on each operand of an op, and each outer value that its blocks use. */
void dx_visit_uses(const dx_op *op, void (*visit)(void *user, const dx_value *value), void *user);

#endif
