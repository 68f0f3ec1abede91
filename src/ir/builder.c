/* The public builder: it checks and copies what a host passes. */
#include "dimexpr/algebra.h"
#include "ir/rewrite.h"

static const char *copy_string(dx_graph *graph, const char *text)
{
    return text && *text ? dx_arena_string(&graph->arena, text, strlen(text)) : "";
}

static void *refuse(dx_graph *graph, const char *problem)
{
    dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "%s", problem);
    return NULL;
}

static dx_status status_of(const dx_graph *graph, const void *made)
{
    return made ? dx_memory_status(graph->ctx) : graph->ctx->status;
}

dx_status dx_graph_set_opset(dx_graph *graph, const char *domain, int version)
{
    if (!graph)
        return DX_ERROR_ARGUMENT;
    if (version < 1 || version > DX_NEWEST_OPSET)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "%d is not an opset version", version);
    dx_opset opset = {copy_string(graph, domain), (int16_t)version};
    return opset.domain && dx_vec_push(graph->ctx, graph->opsets, opset) ? DX_OK : DX_ERROR_MEMORY;
}

int16_t dx_version_for(const dx_graph *graph, const char *type)
{
    const char *dot = strrchr(type, '.');
    size_t length = dot ? (size_t)(dot - type) : 0;
    for (uint32_t i = graph->opsets.count; i-- > 0;) {
        const dx_opset *opset = &graph->opsets.items[i];
        if (strlen(opset->domain) == length && memcmp(opset->domain, type, length) == 0)
            return opset->version;
    }
    return DX_NEWEST_OPSET;
}

static const dx_type *new_type(dx_graph *graph, dx_dtype dtype, int rank, const dx_expr *dims)
{
    if (rank < DX_UNKNOWN_RANK || (rank > 0 && !dims) || dx_dtype_from_number(dtype) != dtype)
        return refuse(graph, "a type needs a known dtype, a rank of -1 or more, and its dims");
    dx_env *env = dx_root_env(graph->ctx);
    dx_expr *copy = dx_arena_alloc(&graph->arena, rank > 0 ? (size_t)rank * sizeof *copy : 0);
    for (int i = 0; copy && i < rank; i++) {
        if (dims[i] && !dx_check_expr(graph->ctx, dims[i]))
            return NULL;
        copy[i] = dx_as_integer(env, dims[i]);
        if (dx_interval_of(env, copy[i]).hi < 0)
            return refuse(graph, "a dim cannot be negative");
    }
    dx_type type = {.dims = copy, .rank = rank, .dtype = dtype};
    return copy ? dx_arena_copy(&graph->arena, &type, sizeof type) : NULL;
}

static dx_tensor *new_tensor(dx_graph *graph, dx_dtype dtype, int rank, const int64_t *dims,
                             const void *data)
{
    if (rank < 0 || (rank > 0 && !dims) || dx_dtype_from_number(dtype) != dtype)
        return refuse(graph, "a constant needs a known dtype, a rank and its dims");
    for (int i = 0; i < rank; i++)
        if (dims[i] < 0)
            return refuse(graph, "a dim cannot be negative");
    dx_tensor tensor = {.dims = dx_arena_copy(&graph->arena, dims, (size_t)rank * sizeof *dims),
                        .rank = rank,
                        .dtype = dtype};
    if (!tensor.dims)
        return NULL;
    int count = dx_tensor_small_count(&tensor);
    if (data && count >= 0)
        tensor.data =
            dx_arena_copy(&graph->arena, data, (size_t)count * dx_dtype_info_of(dtype)->bytes);
    return dx_arena_copy(&graph->arena, &tensor, sizeof tensor);
}

static dx_value *named_value(dx_block *block, const char *name)
{
    name = copy_string(block->graph, name);
    dx_op_changed(block->parent);
    return name ? dx_new_value(block, name) : NULL;
}

dx_value *dx_block_add_input(dx_block *block, const char *name, dx_dtype dtype, int rank,
                             const dx_expr *dims)
{
    const dx_type *type = block ? new_type(block->graph, dtype, rank, dims) : NULL;
    dx_value *value = type ? named_value(block, name) : NULL;
    if (!value || !dx_vec_push(block->graph->ctx, block->inputs, value))
        return NULL;
    value->type = type;
    return value;
}

dx_value *dx_block_add_constant(dx_block *block, const char *name, dx_dtype dtype, int rank,
                                const int64_t *dims, const void *data)
{
    dx_tensor *tensor = block ? new_tensor(block->graph, dtype, rank, dims, data) : NULL;
    dx_value *value = tensor ? named_value(block, name) : NULL;
    if (!value || !dx_vec_push(block->graph->ctx, block->constants, value))
        return NULL;
    value->constant = tensor;
    return value;
}

dx_value *dx_graph_refuse_null_operands(dx_graph *graph)
{
    if (graph && !graph->omitted)
        graph->omitted = dx_new_value(graph->top, "");
    return graph ? graph->omitted : NULL;
}

dx_op *dx_block_add_op(dx_block *block, const char *type, const char *name,
                       dx_value *const *operands, size_t operand_count, size_t result_count)
{
    if (!block)
        return NULL;
    dx_graph *graph = block->graph;
    if (!type || !*type || (operand_count && !operands) || operand_count > INT32_MAX ||
        result_count > INT32_MAX)
        return refuse(graph, "an op needs a type and its operands");
    for (size_t i = 0; i < operand_count; i++) {
        if (!operands[i] && graph->omitted)
            return refuse(graph, "an operand is NULL, as a failed lookup or call gives");
        if (operands[i] && !dx_is_visible(operands[i], block))
            return refuse(graph, "an operand must belong to the op's block or to one around it");
    }

    name = copy_string(graph, name);
    dx_op *op = name ? dx_new_op(block, dx_op_def_of(graph, type, strlen(type)),
                                 (uint32_t)operand_count, (uint32_t)result_count)
                     : NULL;
    if (!op)
        return NULL;
    op->name = name;
    op->version = dx_version_for(graph, type);
    for (size_t i = 0; i < operand_count; i++) {
        op->operands[i] = operands[i] == graph->omitted ? NULL : operands[i];
        dx_note_use(op->operands[i], op);
    }
    dx_op_changed(op);
    return op;
}

dx_status dx_block_add_output(dx_block *block, dx_value *value)
{
    if (!block)
        return DX_ERROR_ARGUMENT;
    if (!value || !dx_is_visible(value, block))
        return dx_fail(block->graph->ctx, DX_ERROR_ARGUMENT,
                       "an output must belong to its block or to one around it");
    dx_op_changed(block->parent);
    dx_note_use(value, block->parent);
    return dx_vec_push(block->graph->ctx, block->outputs, value) ? DX_OK : DX_ERROR_MEMORY;
}

/* `payload` lives in the graph already; NULL means that making it failed. */
static dx_attribute *attach(dx_op *op, const char *name, dx_attribute_kind kind,
                            const void *payload)
{
    dx_graph *graph = op->block->graph;
    if (!name)
        return refuse(graph, "an attribute needs a name");
    dx_attribute *attribute = payload ? dx_new_attribute(op, copy_string(graph, name), kind) : NULL;
    if (attribute) {
        attribute->ints = payload;
        attribute->is_new = true;
    }
    dx_op_changed(op);
    return attribute;
}

static dx_status set_list(dx_op *op, const char *name, dx_attribute_kind kind, const void *items,
                          size_t count, size_t size)
{
    if (!op)
        return DX_ERROR_ARGUMENT;
    dx_graph *graph = op->block->graph;
    if ((count && !items) || count > INT32_MAX)
        return dx_fail(graph->ctx, DX_ERROR_ARGUMENT, "an attribute needs its values");
    dx_attribute *attribute =
        attach(op, name, kind, dx_arena_copy(&graph->arena, items, count * size));
    if (attribute)
        attribute->count = (uint32_t)count;
    return status_of(graph, attribute);
}

static dx_status set_single(dx_op *op, const char *name, dx_attribute_kind kind, const void *item,
                            size_t size)
{
    dx_status status = set_list(op, name, kind, item, 1, size);
    if (status == DX_OK)
        op->attributes->is_single = true;
    return status;
}

dx_status dx_op_set_ints(dx_op *op, const char *name, const int64_t *values, size_t count)
{
    return set_list(op, name, DX_ATTRIBUTE_INTS, values, count, sizeof *values);
}

dx_status dx_op_set_int(dx_op *op, const char *name, int64_t value)
{
    return set_single(op, name, DX_ATTRIBUTE_INTS, &value, sizeof value);
}

dx_status dx_op_set_floats(dx_op *op, const char *name, const double *values, size_t count)
{
    return set_list(op, name, DX_ATTRIBUTE_FLOATS, values, count, sizeof *values);
}

dx_status dx_op_set_float(dx_op *op, const char *name, double value)
{
    return set_single(op, name, DX_ATTRIBUTE_FLOATS, &value, sizeof value);
}

dx_status dx_op_set_string(dx_op *op, const char *name, const char *value)
{
    const char *copy = op ? copy_string(op->block->graph, value) : NULL;
    return set_single(op, name, DX_ATTRIBUTE_STRINGS, copy ? &copy : NULL, sizeof copy);
}

dx_status dx_op_set_tensor(dx_op *op, const char *name, dx_dtype dtype, int rank,
                           const int64_t *dims, const void *data)
{
    if (!op)
        return DX_ERROR_ARGUMENT;
    dx_graph *graph = op->block->graph;
    return status_of(
        graph, attach(op, name, DX_ATTRIBUTE_TENSOR, new_tensor(graph, dtype, rank, dims, data)));
}

dx_block *dx_op_add_block(dx_op *op, const char *name)
{
    const dx_attribute *attribute =
        op ? attach(op, name, DX_ATTRIBUTE_BLOCK, dx_new_block(op)) : NULL;
    return attribute ? attribute->block : NULL;
}

dx_status dx_value_set_name(dx_value *value, const char *name)
{
    if (!value)
        return DX_ERROR_ARGUMENT;
    name = copy_string(value->block->graph, name);
    if (name)
        value->name = name;
    return status_of(value->block->graph, name);
}

dx_status dx_value_set_type(dx_value *value, dx_dtype dtype, int rank, const dx_expr *dims)
{
    if (!value)
        return DX_ERROR_ARGUMENT;
    dx_graph *graph = value->block->graph;
    const dx_type *type = new_type(graph, dtype, rank, dims);
    if (type) {
        const dx_type *old = value->type;
        value->is_retyped |=
            old && (old->rank != rank ||
                    (rank > 0 && memcmp(old->dims, type->dims, (size_t)rank * sizeof *dims) != 0));
        value->type = type;
        graph->revision += value->observed;
        graph->edit_count++;
        dx_op_changed(value->op ? value->op : value->block->parent);
    }
    return status_of(graph, type);
}
