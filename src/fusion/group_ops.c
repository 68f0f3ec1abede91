/* Turning fusion groups into ops. */
#include "fusion/group.h"
#include "ir/rewrite.h"

static void enclose(const dx_group *group)
{
    dx_op *holder = dx_op_insert_before((dx_op *)group->ops[group->op_count - 1], "cinn_op.group",
                                        NULL, NULL, 0, (size_t)group->output_count);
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
    if (!analysis)
        return DX_ERROR_ARGUMENT;
    dx_premises premises = dx_set_premises(analysis, DX_REWRITING);
    dx_fusion *fusion = dx_plan_block(analysis, true);
    dx_status status = fusion ? DX_OK : dx_analysis_context(analysis)->status;
    for (uint32_t i = 0; fusion && i < fusion->groups.count; i++)
        enclose(fusion->groups.items[i]);
    dx_fusion_free(fusion);
    dx_set_premises(analysis, premises);
    return status == DX_OK ? dx_memory_status(dx_analysis_context(analysis)) : status;
}
