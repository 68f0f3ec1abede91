/* The verifier: what must hold of a graph between passes. */
#include "ir/rewrite.h"
#include "ir/schedule.h"

typedef struct verifier {
    const dx_graph *graph;
    uint8_t *in_scope; /* By value. */
    uint32_t *uses;    /* By value. */
    uint8_t *states;   /* By op, for scheduling. */
    dx_status status;
} verifier;

/* Each of `op` and `value` may be NULL. */
static void require(verifier *v, bool holds, const dx_op *op, const dx_value *value,
                    const char *problem)
{
    if (holds || v->status != DX_OK)
        return;
    dx_text place = {.ctx = v->graph->ctx};
    if (op) {
        dx_put_op_label_and_type(&place, op);
        dx_text_put(&place, ": ");
    }
    if (value)
        dx_put_value_label(&place, value);
    v->status = dx_fail(place.ctx, DX_ERROR_FORMAT, "the graph is not valid: %.600s%s%s",
                        dx_text_view(&place), value ? " " : "", problem);
    dx_text_free(&place);
}

static void define(verifier *v, const dx_block *block, const dx_value *value)
{
    require(v, value->block == block, block->parent, value,
            "is listed in another block than its own");
    v->in_scope[value->id] = true;
}

static void use(verifier *v, const dx_op *user, dx_value *const *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const dx_value *value = values[i];
        if (!value)
            continue;
        /* An output without a name or a definition is a format's way to yield nothing. */
        bool is_placeholder = !value->op && !value->constant && !*value->name;
        require(v, v->in_scope[value->id] || is_placeholder, user, value,
                "is used where it is not defined, or before that");
        v->uses[value->id] += user != NULL;
    }
}

static void verify_block(verifier *v, const dx_block *block);

static void verify_op(verifier *v, const dx_block *block, const dx_op *op)
{
    require(v, op->block == block && !op->erased, op, NULL, "it is in a block that it has left");
    use(v, op, op->operands, op->operand_count);
    DX_EACH_REGION (region, op) {
        require(v, region->block->parent == op && region->block->depth == block->depth + 1, op,
                NULL, "one of its blocks belongs elsewhere");
        verify_block(v, region->block);
    }
    for (uint32_t i = 0; i < op->result_count; i++)
        define(v, block, &op->results[i]);
}

static void end_scope(verifier *v, const dx_block *block)
{
    for (uint32_t i = 0; i < block->inputs.count; i++)
        v->in_scope[block->inputs.items[i]->id] = false;
    for (uint32_t i = 0; i < block->constants.count; i++)
        v->in_scope[block->constants.items[i]->id] = false;
    for (uint32_t i = 0; i < block->ops.count; i++)
        for (uint32_t j = 0; j < block->ops.items[i]->result_count; j++)
            v->in_scope[block->ops.items[i]->results[j].id] = false;
}

static void verify_block(verifier *v, const dx_block *block)
{
    for (uint32_t i = 0; i < block->inputs.count; i++)
        define(v, block, block->inputs.items[i]);
    for (uint32_t i = 0; i < block->constants.count; i++)
        define(v, block, block->constants.items[i]);
    bool is_unordered = v->graph->dialect->is_unordered;
    dx_op_list order = is_unordered ? dx_schedule_block(block, v->states) : (dx_op_list){0};
    require(v, !is_unordered || order.count == block->ops.count, block->parent, NULL,
            "a block lists an op twice");
    for (uint32_t i = 0; i < block->ops.count && v->status == DX_OK; i++)
        verify_op(v, block, is_unordered ? order.items[i] : block->ops.items[i]);
    free(order.items);
    use(v, block->parent, block->outputs.items, block->outputs.count);
    end_scope(v, block);
}

static void verify_use_lists(verifier *v)
{
    const dx_graph *graph = v->graph;
    for (uint32_t i = 0; graph->has_users && i < graph->value_count; i++)
        require(v, v->uses[i] == (i < graph->users.count ? graph->users.items[i].count : 0), NULL,
                NULL, "a value's list of users is out of date");
}

dx_status dx_graph_verify(const dx_graph *graph)
{
    if (!graph)
        return DX_ERROR_ARGUMENT;
    verifier v = {.graph = graph,
                  .in_scope = dx_alloc_zeroed(graph->ctx, graph->value_count + 1U, 1),
                  .uses = dx_alloc_zeroed(graph->ctx, graph->value_count + 1U, sizeof(uint32_t)),
                  .states = dx_alloc_zeroed(graph->ctx, graph->op_count + 1U, 1)};
    if (v.in_scope && v.uses && v.states) {
        verify_block(&v, graph->top);
        verify_use_lists(&v);
    }
    free(v.in_scope);
    free(v.uses);
    free(v.states);
    return v.status == DX_OK ? dx_memory_status(graph->ctx) : v.status;
}
