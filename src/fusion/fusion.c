/* A fusion plan as a host sees it. */
#include "fusion/group.h"

dx_fusion *dx_fusion_plan(dx_analysis *analysis)
{
    return dx_plan_block(analysis, false);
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
