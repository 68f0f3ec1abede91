/* In-place ops: an op may write over an operand that no other op will miss. */
#include "ir/aliases.h"
#include "passes/edit.h"

/* Paddle's name for what it saves for the backward program. Any other output is the user's,
 * whatever that program does with it. */
#define SAVED_PREFIX "middle_"

typedef struct planner {
    dx_editor e;
    const char *const *no_need_buffer;
    size_t count;
    dx_graph *backward;
} planner;

static bool contents_are_read(const dx_value *value)
{
    dx_users users = dx_users_of(value);
    for (uint32_t i = 0; i < users.count; i++) {
        const dx_op *user = users.items[i];
        for (uint32_t j = 0; j < user->operand_count; j++)
            if (user->operands[j] == value && !dx_has_role(dx_traits_of(user), DX_MEASURED, j))
                return true;
        if (user->has_blocks)
            return true;
    }
    return dx_is_graph_output(value);
}

static const char *output_name(const dx_op *op)
{
    const dx_dialect *dialect = op->block->graph->dialect;
    return dialect->output_name ? dialect->output_name(op) : NULL;
}

static bool needs_no_buffer(const planner *p, const char *output)
{
    for (size_t i = 0; i < p->count; i++)
        if (strcmp(output, p->no_need_buffer[i]) == 0)
            return true;
    const dx_value *saved = strncmp(output, SAVED_PREFIX, strlen(SAVED_PREFIX)) == 0
                                ? dx_graph_find_value(p->backward, output)
                                : NULL;
    return saved && !saved->op && !contents_are_read(saved);
}

static dx_aliases *find_aliases(planner *p)
{
    uint8_t *idle = dx_arena_zeroed(&p->e.arena, p->e.graph->op_count);
    for (uint32_t i = 0; idle && i < p->e.ops.count; i++) {
        const char *output = output_name(p->e.ops.items[i]);
        idle[p->e.ops.items[i]->id] = output && needs_no_buffer(p, output);
    }
    return idle ? dx_find_aliases(p->e.graph, idle) : NULL;
}

static bool may_be_in_place(dx_analysis *analysis, dx_aliases *aliases, const dx_op *op)
{
    if (!(dx_traits_of(op) & DX_HAS_IN_PLACE_FORM) || op->result_count != 1 ||
        !dx_op_operand(op, 0) || dx_is_in_group(op))
        return false;
    if (dx_reshape_traits(op))
        return dx_may_reshape_operand(aliases, op); /* It runs only if the sizes are equal. */
    dx_dtype dtype = dx_shape_dtype(dx_analysis_get(analysis, op->operands[0]));
    return dx_may_overwrite_operand(aliases, op) && dtype &&
           dtype == dx_shape_dtype(dx_analysis_get(analysis, op->results)) &&
           dx_analysis_shapes_equal(analysis, op->operands[0], op->results) == DX_TRUTH_TRUE;
}

static void rewrite(planner *p)
{
    dx_editor *e = &p->e;
    dx_aliases *aliases = find_aliases(p);
    uint32_t chosen = 0;
    for (uint32_t i = 0; aliases && i < e->ops.count; i++)
        if (may_be_in_place(e->analysis, aliases, e->ops.items[i]))
            e->ops.items[chosen++] = e->ops.items[i];
    free(aliases);
    for (uint32_t i = 0; i < chosen; i++) {
        e->op = e->ops.items[i];
        e->build->make_in_place(e);
    }
}

static bool is_output_name(const dx_editor *e, const char *name)
{
    for (uint32_t i = 0; name && i < e->ops.count; i++) {
        const char *output = output_name(e->ops.items[i]);
        if (output && strcmp(output, name) == 0)
            return true;
    }
    return false;
}

dx_status dx_pass_inplace(dx_analysis *analysis, const char *const *no_need_buffer, size_t count,
                          dx_graph *backward)
{
    planner p = {dx_begin_edit(analysis), no_need_buffer, no_need_buffer ? count : 0, backward};
    for (size_t i = 0; i < p.count && p.e.status == DX_OK; i++)
        if (!is_output_name(&p.e, no_need_buffer[i]))
            p.e.status = dx_fail(p.e.ctx, DX_ERROR_ARGUMENT, "the program has no output '%.200s'",
                                 no_need_buffer[i] ? no_need_buffer[i] : "");
    if (p.e.status == DX_OK && p.e.build->make_in_place)
        rewrite(&p);
    return dx_end_edit(&p.e);
}
