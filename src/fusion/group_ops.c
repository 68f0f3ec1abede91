/* Turning fusion groups into ops. */
#include "fusion/group.h"
#include "passes/edit.h"

static void enclose(const dx_group *group, const char *type)
{
    dx_op *holder = dx_op_insert_before((dx_op *)group->ops[group->op_count - 1], type, NULL, NULL,
                                        0, (size_t)group->output_count);
    dx_block *body = dx_op_add_block(holder, DX_FIRST_REGION);
    if (!body)
        return;
    for (int i = 0; i < group->output_count; i++) {
        dx_value *inner = (dx_value *)group->outputs[i].value, *outer = &holder->results[i];
        outer->type = inner->type;
        outer->name = inner->name;
        inner->name = "";
        dx_redirect_uses(inner, outer, false);
    }
    for (int i = 0; i < group->op_count; i++) {
        dx_op *op = (dx_op *)group->ops[i];
        dx_move_op(op, body, NULL);
        for (uint32_t j = 0; j < op->operand_count; j++)
            if (op->operands[j] && op->operands[j]->op == holder)
                dx_op_set_operand(
                    op, j, (dx_value *)group->outputs[op->operands[j] - holder->results].value);
    }
    for (int i = 0; i < group->output_count; i++)
        dx_block_add_output(body, (dx_value *)group->outputs[i].value);
}

dx_status dx_pass_group(dx_analysis *analysis)
{
    dx_editor e = dx_begin_edit(analysis);

    dx_fusion *fusion =
        e.status == DX_OK ? dx_plan_block(analysis, DX_PLAN_AS_OPS | DX_PLAN_APART) : NULL;
    if (e.status == DX_OK && !fusion)
        e.status = e.ctx->status;
    for (uint32_t i = 0; fusion && i < fusion->groups.count; i++)
        enclose(fusion->groups.items[i], e.build->group_type);
    dx_fusion_free(fusion);
    e.first_new_op = UINT32_MAX; /* A group's results are declared as its ops' were. */
    return dx_end_edit(&e);
}
