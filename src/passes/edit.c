#include "passes/edit.h"

#include "ir/schedule.h"

#include <assert.h>

static void collect(void *editor, dx_op *op)
{
    dx_editor *e = editor;
    (void)dx_vec_push(e->ctx, e->ops, op);
}

dx_editor dx_begin_edit(dx_analysis *analysis)
{
    if (!analysis)
        return (dx_editor){.status = DX_ERROR_ARGUMENT};
    dx_graph *graph = dx_graph_of(analysis);
    dx_editor e = {.analysis = analysis,
                   .ctx = graph->ctx,
                   .graph = graph,
                   .build = graph->dialect->builders,
                   .arena.ctx = graph->ctx,
                   .first_new_op = graph->op_count,
                   .premises = dx_set_premises(analysis, DX_REWRITING),
                   .status = dx_analysis_infer_all(analysis)};
    if (e.status == DX_OK)
        e.status = dx_graph_verify(graph);
    if (e.status == DX_OK)
        dx_visit_ops(graph->top, collect, &e);
    return e;
}

static void check(dx_editor *e, bool succeeded)
{
    if (!succeeded && e->status == DX_OK)
        e->status = e->ctx->status;
}

static void declare_new_types(void *editor, dx_op *op)
{
    dx_editor *e = editor;
    for (uint32_t i = 0; op->id >= e->first_new_op && i < op->result_count; i++)
        if (!op->results[i].type && e->status == DX_OK)
            check(e, (op->results[i].type = e->build->type_of(&op->results[i])));
}

/* A new value's dtype may be one that is only declared. Its type says no more than the old did. */
static void declare_types(dx_editor *e)
{
    dx_outdate_graph(e->graph);
    if (e->sharpens_types && e->build->sharpen_types &&
        (e->status = dx_analysis_infer_all(e->analysis)) == DX_OK)
        e->build->sharpen_types(e->graph);
    dx_set_premises(e->analysis, (dx_premises){.allows_empty_inputs = true});
    if (e->build->type_of)
        dx_visit_ops(e->graph->top, declare_new_types, e);
}

dx_status dx_end_edit(dx_editor *e)
{
    if (!e->analysis)
        return e->status;
    if (e->status == DX_OK)
        e->status = e->ctx->out_of_memory ? DX_ERROR_MEMORY : dx_graph_verify(e->graph);
    if (e->status == DX_OK)
        declare_types(e);
    free(e->ops.items);
    dx_names_free(&e->constants);
    dx_arena_free(&e->arena);
    dx_set_premises(e->analysis, e->premises);
    return e->status == DX_OK ? dx_memory_status(e->ctx) : e->status;
}

dx_traits dx_reshape_traits(const dx_op *op)
{
    dx_traits traits = dx_traits_of(op);
    bool is_whole = op->result_count && dx_op_operand(op, 0) &&
                    (!(traits & DX_GRADIENT) || dx_op_operand(op, 1));
    return traits & DX_ANY_RESHAPE && is_whole ? traits : 0;
}

bool dx_is_in_group(const dx_op *op)
{
    const char *type = op->block->graph->dialect->builders->group_type;
    do
        op = op->block->parent;
    while (op && strcmp(op->def->type, type) != 0);
    return op != NULL;
}

static void list_ops(dx_editor *e, const dx_block *block, dx_op_list *ops,
                     dx_block *(*replacement)(dx_editor *e, const dx_op *op))
{
    for (uint32_t i = 0; i < block->ops.count; i++) {
        const dx_op *op = block->ops.items[i];
        const dx_block *heir = replacement ? replacement(e, op) : NULL;
        if (!heir)
            (void)dx_vec_push(e->ctx, *ops, op);
        DX_EACH_REGION (a, op)
            if (!heir || a->block == heir)
                list_ops(e, a->block, ops, replacement);
    }
}

void dx_find_pinned(dx_editor *e, dx_block *(*replacement)(dx_editor *e, const dx_op *op))
{
    if (e->status != DX_OK || !e->build->pin_values)
        return;
    e->pinned = dx_arena_zeroed(&e->arena, e->graph->value_count * sizeof *e->pinned);
    e->pinned_count = e->pinned ? e->graph->value_count : 0;
    dx_op_list ops = {0};
    list_ops(e, e->graph->top, &ops, replacement);
    if (e->pinned)
        e->build->pin_values(e->analysis, (dx_op *const *)ops.items, ops.count, e->pinned);
    free(ops.items);
}

bool dx_is_pinned(const dx_editor *e, const dx_value *value)
{
    return value->id < e->pinned_count && e->pinned[value->id];
}

bool dx_has_pinned_result(const dx_editor *e, const dx_op *op)
{
    for (uint32_t i = 0; i < op->result_count; i++)
        if (dx_is_pinned(e, &op->results[i]))
            return true;
    return false;
}

dx_value *dx_emit(dx_editor *e, const char *type, dx_value *const *operands, size_t count)
{
    if (e->status != DX_OK || e->ctx->out_of_memory)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!operands[i]) {
            e->status = dx_fail(e->ctx, DX_ERROR_ARGUMENT,
                                "the dialect cannot make an operand of %.200s", type);
            return NULL;
        }
    }
    dx_value *result = dx_op_result(dx_op_insert_before(e->op, type, NULL, operands, count, 1), 0);
    check(e, result);
    return result;
}

static dx_name *constant_entry(dx_editor *e, const dx_tensor *tensor)
{
    int64_t key[2 + DX_MAX_RANK + DX_MAX_ELEMENTS] = {tensor->dtype, tensor->rank};
    int count = dx_tensor_small_count(tensor);
    assert(count >= 0 && tensor->rank <= DX_MAX_RANK);
    for (int i = 0; i < tensor->rank; i++)
        key[2 + i] = tensor->dims[i];
    size_t head = (size_t)(2 + tensor->rank) * sizeof *key,
           size = (size_t)count * dx_dtype_info_of(tensor->dtype)->bytes;
    if (size)
        memcpy((char *)key + head, tensor->data, size);
    return dx_names_intern(&e->constants, &e->arena, (const char *)key, head + size);
}

dx_value *dx_emit_constant(dx_editor *e, const dx_tensor *tensor)
{
    if (!e->shares_constants)
        return e->build->constant(e, tensor);
    dx_name *entry = constant_entry(e, tensor);
    if (entry && !dx_is_in_sight(e, entry->meaning))
        entry->meaning = e->build->constant(e, tensor);
    return entry ? entry->meaning : NULL;
}

dx_value *dx_emit_integers(dx_editor *e, const int64_t *integers, size_t count, int rank)
{
    assert(rank == 1 || (rank == 0 && count == 1));
    dx_tensor tensor = {
        .dims = &(int64_t){(int64_t)count}, .data = integers, .rank = rank, .dtype = DX_INT64};
    return count <= DX_MAX_ELEMENTS ? dx_emit_constant(e, &tensor) : NULL;
}

void dx_offer_constant(dx_editor *e, const dx_tensor *tensor, dx_value *value)
{
    dx_name *entry = constant_entry(e, tensor);
    if (entry && !dx_is_in_sight(e, entry->meaning))
        entry->meaning = value;
}

/* A list has an entry for each result, and the heir has only the first. */
static void inherit_annotations(const dx_editor *e, const dx_op *old, dx_op *heir)
{
    for (const dx_attribute *from = old->attributes; from; from = from->next) {
        bool is_inherited = dx_lists(e->graph->dialect->annotations, from->name) &&
                            dx_find_attribute(old, from->name) == from;
        dx_attribute *to = is_inherited ? dx_new_attribute(heir, from->name, from->kind) : NULL;
        if (!to)
            continue;
        dx_attribute *next = to->next;
        *to = *from;
        to->next = next;
        to->count = to->kind == DX_ATTRIBUTE_INTS && to->count == old->result_count ? 1 : to->count;
    }
}

static void erase_if_unused(dx_value *value)
{
    dx_op *op = dx_value_op(value);
    if (op && dx_traits_of(op) & DX_LITERAL && !op->erased && op->result_count == 1 &&
        !dx_is_used(value))
        (void)dx_op_erase(op);
}

void dx_supersede(dx_editor *e, dx_value *result)
{
    dx_op *old = e->op;
    if (!result)
        return;
    assert(result->block == old->block);
    result->name = old->results[0].name;
    result->type = old->results[0].type;
    result->op->name = old->name;
    inherit_annotations(e, old, result->op);
    dx_redirect_uses(&old->results[0], result, false);
    check(e, dx_op_erase(old) == DX_OK);
    for (uint32_t i = 0; i < old->operand_count; i++)
        erase_if_unused(old->operands[i]);
}
