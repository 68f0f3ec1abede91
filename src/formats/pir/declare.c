/* Types for the values that a pass or a builder has made. */
#include "analysis/shape.h"
#include "formats/pir/pir.h"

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
