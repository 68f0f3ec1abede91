/* Finding the values that an in-place op changes and that the program still reads. Such a program
 * is not in SSA form: what was known of the value's elements holds for some readers only. */
#include "formats/pir/pir.h"
#include "ir/rewrite.h"

typedef struct search {
    bool *overwritten; /* By value, up to the op that is being visited. */
    bool has_found;
} search;

static dx_value *target_of(const dx_op *op)
{
    const char *type = op->def->type;
    bool is_in_place = op->def->is_in_place;
    /* These write to their second operand, or only change the dims of their first. */
    if (dx_op_is(op, "pd_op.assign_out_") || dx_op_is(op, "pd_op.where_"))
        return dx_op_operand(op, 1);
    return is_in_place && !dx_op_is(op, "pd_op.reshape_") && !strstr(type, "squeeze") &&
                   !dx_op_is(op, "pd_op.flatten_")
               ? dx_op_operand(op, 0)
               : NULL;
}

static void note_read(search *s, dx_value *value)
{
    if (value && s->overwritten[value->id])
        value->is_volatile = s->has_found = true;
}

static void visit(void *user, dx_op *op)
{
    search *s = user;
    for (uint32_t i = 0; i < op->operand_count; i++)
        note_read(s, op->operands[i]);
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        for (uint32_t i = 0; a->kind == DX_ATTRIBUTE_BLOCK && i < a->block->outputs.count; i++)
            note_read(s, a->block->outputs.items[i]);
    dx_value *target = target_of(op);
    if (!target)
        return;
    s->overwritten[target->id] = true;
    if (target->block != op->block) /* The next trip of a loop reads it. */
        note_read(s, target);
}

/* The result of an in-place op is the same buffer as its target. */
static void pass_on(void *user, dx_op *op)
{
    (void)user;
    const dx_value *target = target_of(op);
    if (target && target->is_volatile && op->result_count)
        op->results[0].is_volatile = true;
}

void dx_pir_find_overwrites(dx_graph *graph)
{
    search s = {.overwritten = dx_alloc_zeroed(graph->ctx, graph->value_count + 1, sizeof(bool))};
    if (s.overwritten)
        dx_visit_ops(graph->top, visit, &s);
    if (s.has_found)
        dx_visit_ops(graph->top, pass_on, NULL);
    free(s.overwritten);
}
