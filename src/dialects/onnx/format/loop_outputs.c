/* The outputs that a Loop stacks. After no trips, onnxruntime gives the result the rank and the
 * sizes that the body declares. So their annotations are part of the model's meaning, and the
 * shapes around them have to be inferred from the new ones. */
#include "dialects/onnx/format/writer.h"

bool dx_is_stacked_by_loop(const dx_value *value)
{
    const dx_block *body = value->block;
    if (!value->op || !body->parent || strcmp(body->parent->def->type, "Loop") != 0)
        return false;
    for (uint32_t i = body->inputs.count - 1; i < body->outputs.count; i++)
        if (body->outputs.items[i] == value)
            return true;
    return false;
}

static bool is_in_function(const dx_block *block)
{
    for (; block->parent; block = block->parent->block)
        if (dx_op_get_block(block->parent, DX_FUNCTION_BODY) == block)
            return true;
    return false;
}

/* A declared size stays unless the inputs tell otherwise. Returns whether any has changed. */
static bool redeclare(dx_writer *w, dx_value *value)
{
    const dx_shape *shape = dx_analysis_get(w->analysis, value);
    if (!shape || !dx_is_ranked(shape))
        return false;
    const dx_type *old = value->type;
    bool fits = old && old->rank == shape->rank, changes = !fits;
    dx_expr *dims = dx_arena_alloc(&w->arena, (size_t)shape->rank * sizeof *dims);
    for (int i = 0; dims && i < shape->rank; i++) {
        dx_expr declared = fits && dx_is_small(old->dims[i]) ? old->dims[i] : DX_NO_EXPR;
        dims[i] = dx_is_closed(w->analysis, shape->dims[i]) ? shape->dims[i] : declared;
        changes |= declared != (dx_is_small(dims[i]) ? dims[i] : DX_NO_EXPR);
    }
    dx_type type = {.dims = dims, .rank = shape->rank, .dtype = shape->dtype};
    const dx_type *kept = dims && changes ? dx_arena_copy(&w->arena, &type, sizeof type) : NULL;
    if (!kept || !dx_vec_push(w->ctx, w->declarations, (dx_declaration){value, old}))
        return false;
    value->type = kept;
    return true;
}

static bool redeclare_all(dx_writer *w)
{
    bool changed = false;
    for (const dx_block *block = w->graph->top->next; block; block = block->next)
        for (uint32_t i = 0; i < block->outputs.count; i++)
            if (dx_is_stacked_by_loop(block->outputs.items[i]) && !is_in_function(block))
                changed |= redeclare(w, block->outputs.items[i]);
    return changed;
}

void dx_settle_loop_outputs(dx_writer *w)
{
    /* Each round settles at least one more loop of a nest or a chain. */
    for (int round = 0; round < DX_MAX_NESTING && dx_writing(w) && redeclare_all(w); round++) {
        dx_outdate_graph(w->graph);
        w->wire.failed |= dx_analysis_infer_all(w->analysis) != DX_OK;
    }
}

void dx_restore_loop_outputs(dx_writer *w)
{
    if (w->declarations.count)
        dx_outdate_graph(w->graph);
    for (uint32_t i = w->declarations.count; i-- > 0;)
        w->declarations.items[i].value->type = w->declarations.items[i].type;
    free(w->declarations.items);
}
