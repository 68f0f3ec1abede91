/* Types for the values that a pass or a builder has made. */
#include "analysis/shape.h"
#include "dialects/pir/format/pir.h"
#include "ir/rewrite.h"

static const dx_type *type_of(dx_graph *graph, const dx_shape *shape);

static dx_type_details sequence_type(dx_graph *graph, const dx_shape *shape)
{
    dx_type_details list = {.type = {.rank = DX_UNKNOWN_RANK,
                                     .dtype = shape->dtype,
                                     .is_sequence = true,
                                     .has_details = true},
                            .form = DX_PIR_TENSOR_ARRAY};
    if (!shape->element_count && shape->dims[0] != DX_ZERO)
        return list;
    const dx_type **items = dx_arena_alloc(&graph->arena, shape->element_count * sizeof(dx_type *));
    for (int i = 0; items && i < shape->element_count; i++)
        items[i] = type_of(graph, shape->items[i + 1]);
    list.items = items;
    list.item_count = shape->element_count;
    list.form = DX_PIR_VEC;
    return list;
}

static const dx_type *type_of(dx_graph *graph, const dx_shape *shape)
{
    if (shape->kind == DX_SHAPE_SEQUENCE) {
        dx_type_details list = sequence_type(graph, shape);
        return dx_arena_copy(&graph->arena, &list, sizeof list);
    }
    int rank = dx_shape_rank(shape);
    dx_expr *dims = dx_arena_zeroed(&graph->arena, rank > 0 ? (size_t)rank * sizeof *dims : 0);
    for (int i = 0; dims && i < rank; i++)
        if (shape->dims[i] && dx_expr_get_kind(graph->ctx, shape->dims[i]) == DX_EXPR_INTEGER)
            dims[i] = shape->dims[i];
    dx_type tensor = {.dims = dims, .rank = rank, .dtype = shape->dtype};
    return dx_arena_copy(&graph->arena, &tensor, sizeof tensor);
}

const dx_type *dx_pir_inferred_type(const dx_value *value)
{
    dx_graph *graph = value->block->graph;
    const dx_shape *shape = dx_analysis_get(dx_graph_analysis(graph), value);
    const dx_type *type = shape ? type_of(graph, shape) : NULL;
    return graph->ctx->out_of_memory ? NULL : type;
}

static const dx_type *with_items(dx_graph *graph, const dx_type **items, uint32_t count)
{
    dx_type_details list = {
        .type = {.rank = DX_UNKNOWN_RANK,
                 .dtype = count && items && items[0] ? items[0]->dtype : DX_DTYPE_UNKNOWN,
                 .is_sequence = true,
                 .has_details = true},
        .items = items,
        .item_count = count,
        .form = DX_PIR_VEC};
    return items ? dx_arena_copy(&graph->arena, &list, sizeof list) : NULL;
}

static const dx_type *item_of(const dx_type *list, uint32_t index)
{
    const dx_type_details *details = dx_details_of(list);
    return details && index < details->item_count ? details->items[index] : NULL;
}

static const dx_type *sharper(dx_graph *graph, const dx_type *declared, const dx_shape *shape);

static const dx_type *sharper_list(dx_graph *graph, const dx_type *declared, const dx_shape *list)
{
    uint32_t count = dx_details_of(declared)->item_count;
    const dx_type **items = dx_arena_alloc(&graph->arena, count * sizeof(dx_type *));
    for (uint32_t i = 0; items && i < count; i++)
        items[i] =
            sharper(graph, item_of(declared, i), list->items[i < list->element_count ? i + 1 : 0]);
    return with_items(graph, items, count);
}

/* The declared type, with the shape's numbers for its open dims. NULL when out of memory. */
static const dx_type *sharper(dx_graph *graph, const dx_type *declared, const dx_shape *shape)
{
    if (shape->kind == DX_SHAPE_SEQUENCE && item_of(declared, 0))
        return sharper_list(graph, declared, shape);
    const dx_type *inferred = type_of(graph, shape);
    if (!declared || !inferred || graph->ctx->out_of_memory)
        return graph->ctx->out_of_memory || !inferred || !inferred->dtype ? NULL : inferred;
    const dx_type_details *details = dx_details_of(declared);
    bool fits = declared->rank > 0 && declared->rank == inferred->rank &&
                declared->dtype == inferred->dtype && !declared->is_sequence &&
                !(details && (details->json || details->text));
    bool is_sharper = false;
    for (int i = 0; fits && i < declared->rank; i++) {
        fits = !declared->dims[i] || declared->dims[i] == inferred->dims[i];
        is_sharper |= declared->dims[i] != inferred->dims[i];
    }
    graph->edit_count += fits && is_sharper;
    return fits ? inferred : declared;
}

/* Paddle wants a list's type to be exactly that of its items. */
static const dx_type *forced_type(dx_graph *graph, const dx_op *op, uint32_t result)
{
    const dx_value *list = dx_op_operand(op, 0);
    size_t count;
    const int64_t *index = dx_op_get_ints(op, "index", &count);
    if (list && dx_op_is(op, "builtin.split"))
        return item_of(list->type, result);
    if (list && count && dx_op_is(op, "builtin.slice"))
        return item_of(list->type, (uint32_t)*index);
    if (!list || !dx_op_is(op, "builtin.combine"))
        return NULL;
    const dx_type **items = dx_arena_alloc(&graph->arena, op->operand_count * sizeof(dx_type *));
    for (uint32_t i = 0; items && i < op->operand_count; i++)
        if (!op->operands[i] || !(items[i] = op->operands[i]->type))
            return NULL;
    return with_items(graph, items, op->operand_count);
}

/* Paddle also wants a carried value to have one type before, in and after its loop. */
static bool belongs_to_loop(const dx_op *op)
{
    while (op && !dx_op_is(op, "pd_op.while"))
        op = op->block->parent;
    return op != NULL;
}

/* Paddle makes an op in-place where the types of its operand and its result allow that. */
static bool keeps_type(const dx_value *result)
{
    const dx_value *operand = dx_op_operand(result->op, 0);
    return result->type &&
           (belongs_to_loop(result->op) || result->is_pinned || (operand && operand->is_pinned));
}

static void declare_results(void *graph, dx_op *op)
{
    for (uint32_t i = 0; i < op->result_count && !dx_declares_input(op); i++) {
        dx_value *value = &op->results[i];
        const dx_type *type = forced_type(graph, op, i);
        const dx_shape *shape =
            type || keeps_type(value) ? NULL : dx_analysis_get(dx_graph_analysis(graph), value);
        type = shape ? sharper(graph, value->type, shape) : type;
        value->type = type ? type : value->type;
    }
}

void dx_pir_declare_types(dx_graph *graph)
{
    dx_visit_ops(graph->top, declare_results, graph);
}
