/* Creating and freeing the parts of a graph. */
#include "dimexpr/algebra.h"
#include "ir/ir.h"

dx_graph *dx_new_graph(dx_context *ctx, const dx_dialect *const *dialects)
{
    dx_graph *graph = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *graph) : NULL;
    if (!graph)
        return NULL;
    graph->ctx = graph->arena.ctx = ctx;
    graph->top = dx_arena_zeroed(&graph->arena, sizeof *graph->top);
    if (!graph->top) {
        free(graph);
        return NULL;
    }
    graph->top->graph = graph;
    graph->dialects = dialects;
    graph->dialect = dialects[0];
    return graph;
}

static void release(dx_attachment attachment)
{
    if (attachment.state)
        attachment.release(attachment.state);
}

void dx_graph_free(dx_graph *graph)
{
    if (!graph)
        return;
    release(graph->analysis);
    release(graph->source);
    for (dx_block *block = graph->top; block; block = block->next) {
        free(block->inputs.items);
        free(block->constants.items);
        free(block->outputs.items);
        free(block->ops.items);
    }
    free(graph->opsets.items);
    free(graph->users.items);
    free(graph->changed.items);
    free(graph->labels.items);
    free(graph->units.items);
    dx_names_free(&graph->op_defs);
    dx_names_free(&graph->input_symbols);
    dx_arena_free(&graph->arena);
    free(graph);
}

static bool claims_symbol(dx_graph *graph, dx_expr symbol)
{
    dx_name *entry = symbol ? dx_names_intern(&graph->input_symbols, &graph->arena,
                                              (const char *)&symbol, sizeof symbol)
                            : NULL;
    if (!entry || entry->meaning)
        return false;
    entry->meaning = graph;
    return true;
}

dx_expr dx_new_input_symbol(dx_graph *graph, const char *hint, int64_t min, int64_t max)
{
    dx_env *env = dx_root_env(graph->ctx);
    dx_expr symbol = dx_offered_symbol(env, hint, min, max);
    if (claims_symbol(graph, symbol))
        return symbol;
    symbol = dx_new_symbol(env, hint, min, max);
    dx_offer_symbol(env, symbol);
    return claims_symbol(graph, symbol) ? symbol : DX_NO_EXPR;
}

dx_value *dx_new_value(dx_block *block, const char *name)
{
    dx_value *value = dx_arena_alloc(&block->graph->arena, sizeof *value);
    if (value)
        *value = (dx_value){.name = name, .block = block, .id = block->graph->value_count++};
    return value;
}

dx_op *dx_new_op(dx_block *block, const dx_op_def *def, uint32_t operand_count,
                 uint32_t result_count)
{
    dx_graph *graph = block->graph;
    if (graph->op_count == DX_MAX_OPS) {
        dx_fail(graph->ctx, DX_ERROR_LIMIT, "the graph has more than %d ops", DX_MAX_OPS);
        return NULL;
    }
    dx_op *op = dx_arena_alloc(&graph->arena, sizeof *op + result_count * sizeof(dx_value) +
                                                  operand_count * sizeof(dx_value *));
    if (!def || !op || !dx_vec_push(graph->ctx, block->ops, op))
        return NULL;

    dx_value *results = (dx_value *)(op + 1);
    *op = (dx_op){.def = def,
                  .name = "",
                  .block = block,
                  .operands = (dx_value **)(results + result_count),
                  .results = results,
                  .operand_count = operand_count,
                  .result_count = result_count,
                  .id = graph->op_count++,
                  .version = DX_NEWEST_OPSET};
    for (uint32_t i = 0; i < operand_count; i++)
        op->operands[i] = NULL;
    for (uint32_t i = 0; i < result_count; i++)
        results[i] = (dx_value){.name = "", .block = block, .op = op, .id = graph->value_count++};
    graph->has_new_overwrites |=
        operand_count && dx_traits_of(op) & (DX_CHANGES_ANY | DX_HIDES_VIEWS);
    return op;
}

dx_block *dx_new_block(dx_op *parent)
{
    dx_graph *graph = parent->block->graph;
    if (parent->block->depth == DX_MAX_NESTING) {
        dx_fail(graph->ctx, DX_ERROR_LIMIT, "subgraphs and functions nest more than %d deep",
                DX_MAX_NESTING);
        return NULL;
    }
    dx_block block = {.graph = graph,
                      .parent = parent,
                      .next = graph->top->next,
                      .depth = parent->block->depth + 1};
    dx_block *added = dx_arena_copy(&graph->arena, &block, sizeof block);
    if (added) {
        graph->top->next = added;
        parent->has_blocks = true;
    }
    return added;
}

dx_attribute *dx_new_attribute(dx_op *op, const char *name, dx_attribute_kind kind)
{
    dx_attribute *attribute = dx_arena_alloc(&op->block->graph->arena, sizeof *attribute);
    if (!name || !attribute)
        return NULL;
    *attribute =
        (dx_attribute){.next = op->attributes, .name = name, .count = 1, .kind = (uint8_t)kind};
    op->attributes = attribute;
    return attribute;
}

void dx_op_changed(const dx_op *op)
{
    if (!op)
        return;
    op->block->graph->edit_count++;
    op = dx_outermost(op);
    if (op->observed)
        (void)dx_vec_push(op->block->graph->ctx, op->block->graph->changed, op);
}
