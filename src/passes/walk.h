/* What fold and make-static share: the ops that they may change, and what becomes of their values.
 */
#ifndef DX_PASSES_WALK_H
#define DX_PASSES_WALK_H

#include "ir/schedule.h"
#include "passes/edit.h"

typedef struct dx_walk {
    dx_graph *graph;
    dx_op_list order; /* By dependency. The ops in the blocks of an open op come just before it. */
    bool *is_open;    /* By op, for those that there were: its blocks may be changed. */
    uint32_t op_count;
} dx_walk;

/* Of the inferred graph. It lives as long as the editor, but for the items of its order. */
dx_walk dx_walk_of(dx_editor *e);

static inline bool dx_is_open(const dx_walk *walk, const dx_op *op)
{
    return op->id < walk->op_count && walk->is_open[op->id];
}

/* Whether it is an output of its own block. */
bool dx_is_output(const dx_value *value);

/* The op that uses it, if that is its only use and in the same block; otherwise NULL. */
dx_op *dx_only_user(const dx_value *value);

/* Makes all uses of a result take an equal value, which is visible from the editor's op. An output
 * keeps its name. Does nothing for a NULL `equal`. */
void dx_replace(dx_editor *e, dx_value *result, dx_value *equal);

/* The operands, attributes and outputs of all ops, to return to. */
typedef struct dx_snapshot {
    dx_value **values;
    dx_attribute **attributes;
    uint32_t op_count, value_count;
    uint64_t edit_count;
} dx_snapshot;

dx_snapshot dx_take_snapshot(dx_editor *e);

/* No op may have been moved or erased since. Those that were added are erased. */
void dx_restore(dx_editor *e, dx_snapshot snapshot);

/* dead_code.c */

/* Sets live[op] for what the outputs, and the ops that are set already, depend on. Returns how many
 * ops that is. */
uint32_t dx_mark_live_ops(const dx_walk *walk, uint8_t *live);
void dx_erase_dead_ops(const dx_walk *walk, const uint8_t *live);

/* The same two, for what the outputs alone depend on. */
uint32_t dx_count_used_ops(dx_editor *e, const dx_walk *walk);
void dx_erase_unused_ops(dx_editor *e, const dx_walk *walk);

#endif
