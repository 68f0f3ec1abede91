/* Dims that may be 0 by default, because a cache starts empty. */
#include "analysis/notes.h"

#include <dimex/sizes.h>

enum {
    MAX_TRIED = 3 /* Each try infers the graph again. */
};

typedef DX_VEC(dx_expr) expr_list;

enum {
    IN_A_SUM = 1,
    ALONE = 2
};

static int places_of(dx_context *ctx, dx_expr dim, dx_expr size)
{
    dx_expr_kind kind = dx_expr_get_kind(ctx, size);
    if (kind == DX_EXPR_SELECT)
        return places_of(ctx, dim, dx_expr_operand(ctx, size, 1)) |
               places_of(ctx, dim, dx_expr_operand(ctx, size, 2));
    for (size_t i = 0; kind == DX_EXPR_SUM && i < dx_expr_operand_count(ctx, size); i++)
        if (dx_expr_operand(ctx, size, i) == dim && dx_expr_coefficient(ctx, size, i) == DX_ONE)
            return IN_A_SUM;
    return size == dim ? ALONE : 0;
}

static bool is_only_added_to(dx_analysis *analysis, dx_expr dim)
{
    const dx_graph *graph = dx_graph_of(analysis);
    int places = 0;
    for (uint32_t i = 0; i < graph->top->outputs.count && places < ALONE; i++) {
        const dx_shape *shape = dx_analysis_get(analysis, graph->top->outputs.items[i]);
        for (int axis = 0; axis < dx_shape_rank(shape); axis++)
            places |= places_of(graph->ctx, dim, shape->dims[axis]);
    }
    return places == IN_A_SUM;
}

static void list_candidates(dx_analysis *analysis, expr_list *dims)
{
    dx_context *ctx = dx_analysis_context(analysis);
    for (uint32_t i = 0; i < dx_guards_of(analysis).count && dims->count < MAX_TRIED; i++) {
        dx_guard guard = dx_guards_of(analysis).items[i];
        dx_expr dim;
        if (guard.kind == DX_GUARD_DEFAULT && dx_expr_symbols(ctx, guard.condition, &dim, 1) == 1 &&
            guard.condition == dx_le(dx_root_env(ctx), DX_ONE, dim) &&
            is_only_added_to(analysis, dim))
            (void)dx_vec_push(ctx, *dims, dim);
    }
}

static void list_dims(dx_analysis *analysis, const dx_block *block, expr_list *list)
{
    dx_context *ctx = dx_analysis_context(analysis);
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        for (uint32_t j = 0; j < op->result_count && dx_has_run(analysis, op); j++) {
            const dx_shape *shape = dx_current_shape(analysis, &op->results[j]);
            (void)dx_vec_push(ctx, *list, DX_SMALL(shape->rank));
            for (int axis = 0; axis < shape->rank; axis++)
                (void)dx_vec_push(ctx, *list, shape->dims[axis]);
        }
        DX_EACH_REGION (region, op)
            list_dims(analysis, region->block, list);
    }
}

/* Every rank and dim, and then how many ops are unchecked. */
static void summarise(dx_analysis *analysis, expr_list *list)
{
    list->count = 0;
    list_dims(analysis, dx_graph_of(analysis)->top, list);
    dx_note_list unchecked = dx_notes_of(analysis, DX_NOTE_UNCHECKED);
    (void)dx_vec_push(dx_analysis_context(analysis), *list, DX_SMALL(unchecked.count));
    free(unchecked.items);
}

dx_status dx_analysis_allow_empty_caches(dx_analysis *analysis)
{
    dx_status status = dx_analysis_infer_all(analysis);
    if (status != DX_OK)
        return status;
    expr_list dims = {0}, before = {0}, after = {0};
    list_candidates(analysis, &dims);
    if (dims.count)
        summarise(analysis, &before);
    for (uint32_t i = 0; i < dims.count && before.count; i++) {
        dx_let_be_empty(analysis, dims.items[i]);
        bool may_be_empty =
            dx_analysis_infer_all(analysis) == DX_OK &&
            !dx_at_least(dx_env_of(analysis), dx_simplify(dx_env_of(analysis), dims.items[i]), 1);
        if (may_be_empty)
            summarise(analysis, &after);
        if (!may_be_empty || after.count != before.count ||
            memcmp(after.items, before.items, before.count * sizeof(dx_expr)) != 0)
            dx_forbid_empty(analysis, dims.items[i]);
    }
    free(dims.items);
    free(before.items);
    free(after.items);
    return dx_analysis_infer_all(analysis);
}
