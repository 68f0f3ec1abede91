/* Putting the branch that always runs in the place of its conditional. */
#include "ir/aliases.h"
#include "passes/fold.h"

static bool holds(const dx_op *outer, const dx_op *op)
{
    while (op && op != outer)
        op = op->block->parent;
    return op != NULL;
}

/* True also if the condition is known only because the other branch could not run. */
static bool decides_for_itself(const dx_analysis *analysis, const dx_op *op)
{
    dx_guard_span guards = dx_guards_of(analysis);
    for (uint32_t i = 0; i < guards.count; i++) {
        const dx_guard *guard = &guards.items[i];
        if (guard->op == op || ((dx_guard_owner(analysis, guard) == op || holds(op, guard->op)) &&
                                !dx_has_run(analysis, guard->op)))
            return true;
    }
    return false;
}

static dx_block *certain_branch(dx_editor *e, const dx_op *op)
{
    if (!op->has_blocks || !(dx_traits_of(op) & DX_BRANCHES) ||
        !dx_stored_shape(e->analysis, dx_op_operand(op, 0)))
        return NULL;
    const dx_shape *condition = dx_current_shape(e->analysis, op->operands[0]);
    dx_expr truth = condition->dtype == DX_BOOL && condition->element_count == 1
                        ? condition->elements[0]
                        : DX_NO_EXPR;
    if ((truth != DX_TRUE && truth != DX_FALSE) || decides_for_itself(e->analysis, op))
        return NULL;
    dx_block *branch = dx_op_get_block(op, e->graph->dialect->branch_names[truth == DX_FALSE]);
    return branch && branch->outputs.count == op->result_count ? branch : NULL;
}

static void inline_branch(dx_editor *e, dx_op *op, dx_block *branch)
{
    dx_block *outer = op->block;
    e->op = op;
    for (uint32_t i = 0; i < branch->constants.count; i++)
        if (dx_vec_push(e->ctx, outer->constants, branch->constants.items[i]))
            branch->constants.items[i]->block = outer;
    branch->constants.count = 0;
    for (uint32_t left = branch->ops.count; left > 0 && !e->ctx->out_of_memory; left--)
        dx_move_op(branch->ops.items[0], outer, op);
    for (uint32_t i = 0; i < op->result_count; i++) {
        dx_value *result = &op->results[i], *value = branch->outputs.items[i];
        if (e->build->rename) {
            dx_replace(e, result, value);
            continue;
        }
        if (dx_is_graph_output(result) && value->op && !dx_is_graph_output(value))
            value->name = result->name;
        dx_redirect_uses(result, value, true);
    }
    (void)dx_op_erase(op);
    dx_outdate_graph(outer->graph);
}

bool dx_inline_branches(dx_editor *e)
{
    dx_walk walk = dx_walk_of(e);
    DX_VEC(dx_block *) certain = {0};
    dx_aliases *aliases = NULL;
    dx_find_pinned(e, certain_branch);
    for (uint32_t i = 0; i < walk.order.count; i++) {
        dx_block *branch = certain_branch(e, walk.order.items[i]);
        if (branch && !aliases)
            aliases = dx_find_aliases(e->graph, NULL);
        if (branch && aliases && dx_may_inline(aliases, branch) &&
            !dx_has_pinned_result(e, branch->parent))
            (void)dx_vec_push(e->ctx, certain, branch);
    }
    free(aliases);
    free(walk.order.items);
    for (uint32_t i = 0; i < certain.count; i++)
        inline_branch(e, certain.items[i]->parent, certain.items[i]);
    free(certain.items);
    return certain.count > 0;
}
