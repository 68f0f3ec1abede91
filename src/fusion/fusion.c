/* A fusion plan as a host sees it. */
#include "fusion/group.h"

dx_fusion *dx_fusion_plan(dx_analysis *analysis)
{
    return dx_plan_block(analysis, 0);
}

dx_fusion *dx_fusion_plan_for(dx_analysis *analysis, unsigned host)
{
    if (analysis && host & ~(unsigned)(DX_HOST_BIAS | DX_HOST_STRIDES | DX_HOST_ONCE)) {
        dx_fail(dx_analysis_context(analysis), DX_ERROR_ARGUMENT, "%u has no host's flags", host);
        return NULL;
    }
    return dx_plan_block(analysis, host);
}

void dx_fusion_free(dx_fusion *fusion)
{
    if (!fusion)
        return;
    free(fusion->groups.items);
    free(fusion->stages.items);
    free(fusion->refusals.items);
    dx_arena_free(&fusion->arena);
    free(fusion);
}

size_t dx_fusion_group_count(const dx_fusion *fusion)
{
    return fusion ? fusion->groups.count : 0;
}

const dx_group *dx_fusion_group(const dx_fusion *fusion, size_t index)
{
    return index < dx_fusion_group_count(fusion) ? fusion->groups.items[index] : NULL;
}

const char *dx_fusion_refusal(const dx_fusion *fusion, const dx_op *op)
{
    for (uint32_t i = 0; fusion && i < fusion->refusals.count; i++)
        if (fusion->refusals.items[i].producer == op)
            return fusion->refusals.items[i].reason;
    return NULL;
}

bool dx_fusion_is_temporary(const dx_fusion *fusion, const dx_value *value)
{
    return fusion && value && value->id >= dx_graph_of(fusion->analysis)->value_count;
}

size_t dx_group_op_count(const dx_group *group)
{
    return group ? (size_t)group->op_count : 0;
}

const dx_op *dx_group_op(const dx_group *group, size_t index)
{
    return index < dx_group_op_count(group) ? group->ops[index] : NULL;
}

size_t dx_group_input_count(const dx_group *group)
{
    return group ? (size_t)group->input_count : 0;
}

const dx_value *dx_group_input(const dx_group *group, size_t index)
{
    return index < dx_group_input_count(group) ? group->inputs[index].value : NULL;
}

size_t dx_group_output_count(const dx_group *group)
{
    return group ? (size_t)group->output_count : 0;
}

const dx_value *dx_group_output(const dx_group *group, size_t index)
{
    return index < dx_group_output_count(group) ? group->outputs[index].value : NULL;
}

dx_expr dx_group_output_bytes(const dx_group *group, size_t index)
{
    return index < dx_group_output_count(group)
               ? dx_present(dx_env_of(group->analysis), group->outputs[index].bytes)
               : DX_NO_EXPR;
}

bool dx_group_runs_once(const dx_group *group)
{
    return group && group->runs_once;
}

bool dx_group_checks_indices(const dx_group *group)
{
    return group && group->checks_indices;
}

int dx_group_rank(const dx_group *group)
{
    return group ? group->rank : 0;
}

int dx_group_reduced_rank(const dx_group *group)
{
    return group ? group->reduced_rank : 0;
}

dx_expr dx_group_extent(const dx_group *group, int axis)
{
    return group && axis >= 0 && axis < group->rank
               ? dx_present(dx_env_of(group->analysis), group->extents[axis])
               : DX_NO_EXPR;
}

dx_expr dx_group_bytes_saved(const dx_group *group)
{
    return group ? dx_present(dx_env_of(group->analysis), group->bytes_saved) : DX_NO_EXPR;
}

const dx_matmul *dx_fusion_matmul(const dx_fusion *fusion, const dx_op *op)
{
    return fusion && fusion->matmuls && op && op->block->graph == dx_graph_of(fusion->analysis)
               ? fusion->matmuls[op->id]
               : NULL;
}

const dx_value *dx_matmul_base(const dx_matmul *matmul, dx_matmul_part part)
{
    return matmul && (unsigned)part <= DX_MATMUL_RESULT ? matmul->parts[part].base : NULL;
}

dx_expr dx_matmul_offset(const dx_matmul *matmul, dx_matmul_part part)
{
    return dx_matmul_base(matmul, part)
               ? dx_present(dx_env_of(matmul->analysis), matmul->parts[part].offset)
               : DX_NO_EXPR;
}

int dx_matmul_rank(const dx_matmul *matmul, dx_matmul_part part)
{
    return dx_matmul_base(matmul, part) ? matmul->parts[part].rank : 0;
}

dx_expr dx_matmul_dim(const dx_matmul *matmul, dx_matmul_part part, int axis)
{
    return axis >= 0 && axis < dx_matmul_rank(matmul, part)
               ? dx_present(dx_env_of(matmul->analysis), matmul->parts[part].dims[axis])
               : DX_NO_EXPR;
}

dx_expr dx_matmul_stride(const dx_matmul *matmul, dx_matmul_part part, int axis)
{
    return axis >= 0 && axis < dx_matmul_rank(matmul, part)
               ? dx_present(dx_env_of(matmul->analysis), matmul->parts[part].strides[axis])
               : DX_NO_EXPR;
}

void dx_visit_reads(dx_stage stage, dx_value_fn *visit, void *user)
{
    for (int i = 0; stage.group && i < stage.group->input_count; i++)
        visit(user, stage.group->inputs[i].value);
    for (int part = 0; stage.matmul && part < DX_MATMUL_RESULT; part++)
        if (stage.matmul->parts[part].base)
            visit(user, stage.matmul->parts[part].base);
    for (uint32_t i = DX_MATMUL_RIGHT + 1; stage.matmul && i < stage.op->operand_count; i++)
        if (stage.op->operands[i])
            visit(user, stage.op->operands[i]);
    if (!stage.group && !stage.matmul)
        dx_visit_uses(stage.op, visit, user);
}

void dx_visit_writes(dx_stage stage, dx_value_fn *visit, void *user)
{
    for (int i = 0; stage.group && i < stage.group->output_count; i++)
        visit(user, stage.group->outputs[i].value);
    if (stage.matmul)
        visit(user, stage.matmul->parts[DX_MATMUL_RESULT].base);
    else if (!stage.group && !stage.is_view)
        for (uint32_t i = 0; i < stage.op->result_count; i++)
            visit(user, &stage.op->results[i]);
}
