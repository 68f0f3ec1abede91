/* Removing what nothing needs. */
#include "fusion/group.h"
#include "passes/fold.h"

typedef struct marker {
    dx_context *ctx;
    uint8_t *live;
    dx_op_list pending;
} marker;

static void mark_producer(void *user, const dx_value *value)
{
    marker *m = user;
    if (value->op && !m->live[value->op->id] && dx_vec_push(m->ctx, m->pending, value->op))
        m->live[value->op->id] = true;
}

static void note_effect(void *found, dx_op *op)
{
    const char *type = op->def->type;
    *(bool *)found |= !op->result_count || op->def->is_in_place ||
                      strcmp(type, "pd_op.fetch") == 0 || strcmp(type, "pd_op.print") == 0;
}

/* It writes in place, or does something besides giving results. */
static bool has_effects(dx_analysis *analysis, dx_op *op)
{
    bool found = dx_has_run(analysis, op) && !dx_has_rule(analysis, op);
    note_effect(&found, op);
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        if (a->kind == DX_ATTRIBUTE_BLOCK)
            dx_visit_ops(a->block, note_effect, &found);
    return found;
}

/* Callers go on feeding every input, and Paddle reads a file of weights by the parameters' order.
 */
static bool is_interface(const dx_op *op)
{
    return dx_declares_input(op) || strcmp(op->def->type, "builtin.parameter") == 0 ||
           strcmp(op->def->type, "pd_op.data") == 0;
}

void dx_mark_live_ops(dx_analysis *analysis, uint8_t *live)
{
    const dx_block *top = dx_graph_of(analysis)->top;
    marker m = {.ctx = dx_analysis_context(analysis), .live = live};
    for (uint32_t i = 0; i < top->ops.count; i++) {
        dx_op *op = top->ops.items[i];
        live[op->id] |= has_effects(analysis, op) || is_interface(op);
        if (live[op->id])
            (void)dx_vec_push(m.ctx, m.pending, op);
    }
    for (uint32_t i = 0; i < top->outputs.count; i++)
        mark_producer(&m, top->outputs.items[i]);
    while (m.pending.count)
        dx_visit_uses(m.pending.items[--m.pending.count], mark_producer, &m);
    free(m.pending.items);
}

void dx_erase_dead_ops(dx_analysis *analysis, const uint8_t *live)
{
    dx_block *top = dx_graph_of(analysis)->top;
    dx_op_list order = dx_schedule(analysis, false);
    for (uint32_t i = order.count; i-- > 0;)
        if (!live[order.items[i]->id])
            (void)dx_op_erase((dx_op *)order.items[i]);
    free(order.items);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < top->constants.count; i++)
        if (dx_is_used(top->constants.items[i]))
            top->constants.items[kept++] = top->constants.items[i];
    top->constants.count = kept;
}
