#include "query/branches.h"

bool dx_is_live_branch(const dx_analysis *analysis, const dx_block *block)
{
    return block->parent && !dx_body_of(block->parent) && !block->inputs.count &&
           block->ops.count && dx_has_run(analysis, block->ops.items[0]);
}

bool dx_analysis_may_take(dx_analysis *analysis, const dx_block *block, dx_expr *condition)
{
    if (!analysis || !block || block->graph != dx_graph_of(analysis) ||
        dx_prepare(analysis) != DX_OK || !dx_is_live_branch(analysis, block))
        return false;
    dx_expr taken = dx_block_condition(analysis, block);
    if (condition)
        *condition = dx_is_closed(analysis, taken) ? taken : DX_NO_EXPR;
    return true;
}

const char *dx_branch_name(const dx_block *block)
{
    DX_EACH_REGION (region, block->parent)
        if (region->block == block)
            return region->name;
    return "";
}

void dx_list_branches(const dx_analysis *analysis, const dx_op *op, dx_block_list *list)
{
    DX_EACH_REGION (region, op) {
        const dx_block *block = region->block;
        if (!dx_is_live_branch(analysis, block) ||
            !dx_vec_push(dx_analysis_context(analysis), *list, block))
            continue;
        for (uint32_t i = 0; i < block->ops.count; i++)
            dx_list_branches(analysis, block->ops.items[i], list);
    }
}

static bool has_name_inside(const dx_op *op, const char *name)
{
    DX_EACH_REGION (region, op) {
        for (uint32_t i = 0; i < region->block->ops.count; i++) {
            const dx_op *inner = region->block->ops.items[i];
            for (uint32_t j = 0; j < inner->result_count; j++)
                if (strcmp(inner->results[j].name, name) == 0)
                    return true;
            if (has_name_inside(inner, name))
                return true;
        }
    }
    return false;
}

const dx_value *dx_analysis_find_value(dx_analysis *analysis, const char *name, size_t index)
{
    dx_graph *graph = analysis && name && *name ? dx_graph_of(analysis) : NULL;
    const dx_value *found = dx_graph_find_value(graph, name);
    if (!graph || found)
        return index ? NULL : found;
    dx_block_list branches = {0};
    for (uint32_t i = 0; i < graph->top->ops.count; i++) {
        const dx_op *op = graph->top->ops.items[i];
        if (op->result_count && has_name_inside(op, name) &&
            dx_analysis_infer(analysis, op->results) == DX_OK)
            dx_list_branches(analysis, op, &branches);
    }
    for (uint32_t b = 0; b < branches.count && !found; b++)
        for (uint32_t i = 0; i < branches.items[b]->ops.count && !found; i++) {
            const dx_op *op = branches.items[b]->ops.items[i];
            for (uint32_t j = 0; j < op->result_count && !found; j++)
                if (strcmp(op->results[j].name, name) == 0 && index-- == 0)
                    found = &op->results[j];
        }
    free(branches.items);
    return found;
}
