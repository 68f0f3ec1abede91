/* A dialect's record, made of a host's options. */
#include "dialects/registry.h"
#include "passes/edit.h"

#include <dimex/dialect.h>

typedef struct host_dialect {
    dx_dialect record; /* First, so that the graph's dialect leads here. */
    dx_builders builders;
    dx_dialect_options options;
    const char *size_ops[DX_SIZE_OP_COUNT];
} host_dialect;

static const host_dialect *host_of(const dx_graph *graph)
{
    return (const host_dialect *)graph->dialect;
}

static dx_value *add_constant(dx_editor *e, const dx_tensor *tensor)
{
    const dx_dialect_options *host = &host_of(e->graph)->options;
    return host->constant ? host->constant(e->op, tensor->dtype, tensor->rank, tensor->dims,
                                           tensor->data, host->user)
                          : NULL;
}

/* Computing a size takes constants. */
static const char *size_op(const dx_editor *e, dx_size_op op)
{
    return host_of(e->graph)->options.constant ? host_of(e->graph)->size_ops[op] : NULL;
}

static dx_value *add_element(dx_editor *e, dx_value *vector, int64_t index, int rank)
{
    return DX_EMIT(e, size_op(e, DX_SIZE_ELEMENT), vector, dx_emit_integers(e, &index, 1, rank));
}

static dx_value *add_concat(dx_editor *e, dx_value *const *vectors, size_t count)
{
    return dx_emit(e, size_op(e, DX_SIZE_CONCAT), vectors, count);
}

static dx_status write_file(dx_graph *graph, const char *path)
{
    const dx_dialect_options *host = &host_of(graph)->options;
    if (!host->write_file)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "the graph's dialect has no file format");
    dx_status status = dx_graph_verify(graph);
    return status == DX_OK ? host->write_file(graph, path, host->user) : status;
}

static const char *copy_type(dx_graph *graph, const char *type)
{
    return type ? dx_arena_string(&graph->arena, type, strlen(type)) : NULL;
}

dx_status dx_graph_set_dialect(dx_graph *graph, const dx_dialect_options *options)
{
    if (!graph)
        return DX_ERROR_ARGUMENT;
    if (!options || options->size != sizeof *options)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "the options' size is not their sizeof");
    host_dialect *host = dx_arena_alloc(&graph->arena, sizeof *host);
    if (!host)
        return DX_ERROR_MEMORY;
    *host = (host_dialect){.record = {.unstated_traits = DX_ANYTHING,
                                      .builders = &host->builders,
                                      .write_file = write_file},
                           .builders = {.constant = add_constant,
                                        .size_op = size_op,
                                        .element = add_element,
                                        .concat = add_concat,
                                        .concat_cost = 1,
                                        .group_type = DX_GROUP_TYPE},
                           .options = *options,
                           .size_ops = {[DX_SIZE_SHAPE] = options->shape,
                                        [DX_SIZE_ELEMENT] = options->gather,
                                        [DX_SIZE_CONCAT] = options->concat,
                                        [DX_SIZE_ADD] = options->add,
                                        [DX_SIZE_SUB] = options->sub,
                                        [DX_SIZE_MUL] = options->mul,
                                        [DX_SIZE_DIV] = options->div,
                                        [DX_SIZE_MIN] = options->min,
                                        [DX_SIZE_MAX] = options->max}};
    for (int i = 0; i < DX_SIZE_OP_COUNT; i++)
        host->size_ops[i] = copy_type(graph, host->size_ops[i]);
    if (graph->ctx->out_of_memory)
        return DX_ERROR_MEMORY;
    dx_set_dialect(graph, &host->record);
    graph->write_back = NULL;
    dx_outdate_graph(graph);
    return DX_OK;
}
