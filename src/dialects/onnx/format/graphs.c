/* GraphProto, NodeProto and the bodies of functions.
 *
 * Nodes may come in any order, so names are resolved only once a whole graph has been read. Until
 * then an op's operands hold the names themselves. */
#include "dialects/onnx/format/reader.h"

enum {
    MAX_EXPANDED_OPS = 1 << 19 /* Functions that call functions can double at every level. */
};

static dx_name *intern(dx_reader *reader, dx_span text)
{
    return dx_names_intern(&reader->values, &reader->graph->arena, text.data ? text.data : "",
                           text.size);
}

static dx_value *visible(const dx_reader *reader, const dx_name *name)
{
    dx_value *value = name ? name->meaning : NULL;
    return value && value->block->depth >= reader->space.depth ? value : NULL;
}

static void define(dx_reader *reader, dx_span text, dx_value *value)
{
    dx_name *name = value && text.size ? intern(reader, text) : NULL;
    if (!name)
        return;
    const dx_value *previous = name->meaning;
    if (previous && previous->block == value->block)
        dx_invalid(reader, "value ", text, " is defined twice");
    if (value->block->parent)
        (void)dx_vec_push(reader->wire.ctx, reader->shadowed, (dx_shadowed){name, name->meaning});
    name->meaning = value;
    value->name = name->text;
}

static int16_t version_of(const dx_reader *reader, dx_span domain)
{
    if (!domain.size || dx_span_is(domain, "ai.onnx"))
        return reader->space.default_version;
    for (uint32_t i = reader->opsets.count; i-- > 0;)
        if (dx_span_is(domain, reader->opsets.items[i].domain))
            return reader->opsets.items[i].version;
    return DX_NEWEST_OPSET;
}

typedef struct node_head {
    dx_span name, domain, type, overload;
    uint32_t inputs, outputs;
} node_head;

static node_head read_head(dx_reader *reader, dx_span message)
{
    node_head head = {0};
    DX_EACH (field, &reader->wire, message) {
        if (field.key == DX_BYTES(NODE_INPUT))
            head.inputs++;
        else if (field.key == DX_BYTES(NODE_OUTPUT))
            head.outputs++;
        else if (field.key == DX_BYTES(NODE_NAME))
            head.name = field.bytes;
        else if (field.key == DX_BYTES(NODE_OP_TYPE))
            head.type = field.bytes;
        else if (field.key == DX_BYTES(NODE_DOMAIN))
            head.domain = field.bytes;
        else if (field.key == DX_BYTES(NODE_OVERLOAD))
            head.overload = field.bytes;
    }
    return head;
}

static void read_node(dx_reader *reader, dx_block *block, dx_span message)
{
    dx_context *ctx = reader->wire.ctx;
    node_head head = read_head(reader, message);
    if (!head.type.size)
        dx_invalid(reader, "node ", head.name, " has no op type");
    dx_span type = head.domain.size || head.overload.size
                       ? dx_qualified_name(reader, head.domain, head.type, head.overload)
                       : head.type;
    dx_op *op = dx_reading(reader)
                    ? dx_new_op(block, dx_op_def_of(reader->graph, type.data, type.size),
                                head.inputs, head.outputs)
                    : NULL;
    reader->wire.failed |= !op;
    if (!op)
        return;
    op->source = message;
    op->name = dx_read_string(reader, head.name);
    op->version = version_of(reader, head.domain);

    uint32_t operands = 0, results = 0; /* Bounded, as a mapped file can change under the reader. */
    DX_EACH (field, &reader->wire, message) {
        if (field.key == DX_BYTES(NODE_INPUT) && operands < head.inputs)
            op->operands[operands++] =
                field.bytes.size ? (dx_value *)(void *)intern(reader, field.bytes) : NULL;
        else if (field.key == DX_BYTES(NODE_OUTPUT) && results < head.outputs)
            define(reader, field.bytes, &op->results[results++]);
        else if (field.key == DX_BYTES(NODE_ATTRIBUTE))
            dx_read_attribute(reader, op, field.bytes);
    }

    const dx_span *function = dx_names_meaning(&reader->functions, op->def->type);
    if (function)
        (void)dx_vec_push(ctx, reader->pending, (dx_pending){op, NULL, *function});
    if (reader->space.call && ++reader->expanded_ops > MAX_EXPANDED_OPS) {
        dx_fail(ctx, DX_ERROR_LIMIT, "the model's functions expand to more than %d ops",
                MAX_EXPANDED_OPS);
        reader->wire.failed = true;
    }
}

/* A function's parameter for which the call has no operand. */
static bool is_omitted(const dx_reader *reader, const dx_value *value)
{
    const dx_op *call = reader->space.call;
    if (!call || value->block->parent != call || value->op)
        return false;
    uint32_t index = value->id - value->block->inputs.items[0]->id;
    return index >= call->operand_count || !call->operands[index];
}

static void resolve_operands(dx_reader *reader, dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const dx_name *name = (const dx_name *)(void *)op->operands[i];
        dx_value *value = visible(reader, name);
        op->operands[i] = value && !is_omitted(reader, value) ? value : NULL;
        if (!name || value)
            continue;
        dx_text user = {.ctx = reader->wire.ctx};
        dx_text_put(&user, ", an operand of ");
        dx_put_op_label(&user, op);
        dx_text_put(&user, ", is not defined");
        dx_invalid(reader, "value ", (dx_span){name->text, name->length}, dx_text_view(&user));
        dx_text_free(&user);
    }
}

static void read_initializer(dx_reader *reader, dx_block *block, dx_field field)
{
    dx_span name = {0};
    dx_tensor *tensor = (field.key == DX_BYTES(GRAPH_INITIALIZER)
                             ? dx_read_tensor
                             : dx_read_sparse_tensor)(reader, field.bytes, &name);
    dx_value *value = tensor ? dx_new_value(block, "") : NULL;
    if (!value || !dx_vec_push(reader->wire.ctx, block->constants, value))
        return;
    value->constant = tensor;
    define(reader, name, value);
}

static bool has_dynamic_dim(const dx_reader *reader, const dx_type *type)
{
    for (int i = 0; type && i < type->rank; i++)
        if (dx_expr_get_kind(reader->wire.ctx, type->dims[i]) != DX_EXPR_INTEGER)
            return true;
    return false;
}

static void add_input(dx_reader *reader, dx_block *block, dx_span name, const dx_type *type)
{
    dx_value *value = visible(reader, intern(reader, name));
    if (value && value->block == block && value->constant) {
        value->constant->is_overridable = true;
        if (!has_dynamic_dim(reader, type))
            return;
        value->constant = NULL; /* It is only the input's default. */
    } else {
        value = dx_new_value(block, "");
        define(reader, name, value);
    }
    if (value && dx_vec_push(reader->wire.ctx, block->inputs, value))
        value->type = type;
}

static dx_value *add_output(dx_reader *reader, dx_block *block, dx_span name)
{
    dx_value *value = visible(reader, intern(reader, name));
    if (!value)
        dx_invalid(reader, "output ", name, " is not defined");
    return value && dx_vec_push(reader->wire.ctx, block->outputs, value) ? value : NULL;
}

static void read_value_info(dx_reader *reader, dx_block *block, dx_part info)
{
    dx_span name = {0}, type = {0};
    DX_EACH (field, &reader->wire, info.bytes) {
        if (field.key == DX_BYTES(INFO_NAME))
            name = field.bytes;
        else if (field.key == DX_BYTES(INFO_TYPE))
            type = field.bytes;
    }
    if (info.number == GRAPH_INPUT) {
        const dx_type *declared = dx_read_type(reader, type, !block->parent);
        if (declared)
            add_input(reader, block, name, declared);
        return;
    }
    dx_value *value = info.number == GRAPH_OUTPUT ? add_output(reader, block, name)
                                                  : visible(reader, intern(reader, name));
    if (value && value->op && value->block == block && type.size)
        value->type = dx_read_type(reader, type, false);
}

static void read_call(dx_reader *reader, dx_op *call, dx_span function);

/* Resolves a block's operands, then reads what is nested in it and ends its names' scope. */
static void finish_block(dx_reader *reader, dx_block *block, uint32_t first_pending,
                         uint32_t first_shadowed)
{
    for (uint32_t i = 0; i < block->ops.count; i++)
        resolve_operands(reader, block->ops.items[i]);
    for (uint32_t i = first_pending; i < reader->pending.count && dx_reading(reader); i++) {
        dx_pending pending = reader->pending.items[i];
        if (!pending.attribute) {
            read_call(reader, pending.op, pending.bytes);
            continue;
        }
        pending.attribute->block = dx_new_block(pending.op);
        reader->wire.failed |= !pending.attribute->block;
        if (pending.attribute->block)
            dx_read_graph(reader, pending.attribute->block, pending.bytes);
    }
    reader->pending.count = first_pending;
    while (reader->shadowed.count > first_shadowed) {
        dx_shadowed shadowed = reader->shadowed.items[--reader->shadowed.count];
        shadowed.name->meaning = shadowed.meaning;
    }
}

void dx_read_graph(dx_reader *reader, dx_block *block, dx_span message)
{
    uint32_t first = reader->parts.count, first_pending = reader->pending.count,
             first_shadowed = reader->shadowed.count;
    block->source = message;
    DX_EACH_LARGE (field, &reader->wire, reader->file, message) {
        if (field.key == DX_BYTES(GRAPH_NODE))
            read_node(reader, block, field.bytes);
        else if (field.key == DX_BYTES(GRAPH_INITIALIZER) ||
                 field.key == DX_BYTES(GRAPH_SPARSE_INITIALIZER))
            read_initializer(reader, block, field);
        else if (field.key == DX_BYTES(GRAPH_INPUT) || field.key == DX_BYTES(GRAPH_OUTPUT) ||
                 field.key == DX_BYTES(GRAPH_VALUE_INFO))
            (void)dx_vec_push(reader->wire.ctx, reader->parts,
                              (dx_part){field.bytes, field.key >> 3});
    }
    for (uint32_t i = first; i < reader->parts.count; i++)
        if (reader->parts.items[i].number == GRAPH_INPUT)
            read_value_info(reader, block, reader->parts.items[i]);
    dx_name_odd_dims(reader);
    for (uint32_t i = first; i < reader->parts.count; i++)
        if (reader->parts.items[i].number != GRAPH_INPUT)
            read_value_info(reader, block, reader->parts.items[i]);
    reader->parts.count = first;
    finish_block(reader, block, first_pending, first_shadowed);
}

static void read_signature(dx_reader *reader, dx_op *call, dx_block *body, dx_span function)
{
    DX_EACH (field, &reader->wire, function) {
        if (field.key == DX_BYTES(FUNCTION_OPSET))
            dx_read_opset(reader, field.bytes);
        else if (field.key == DX_BYTES(FUNCTION_INPUT))
            add_input(reader, body, field.bytes, NULL);
        else if (field.key == DX_BYTES(FUNCTION_DEFAULT) &&
                 !dx_find_attribute(
                     call, dx_read_string(
                               reader, dx_field_bytes(&reader->wire, field.bytes, ATTRIBUTE_NAME))))
            dx_read_attribute(reader, call, field.bytes);
    }
}

/* Each call gets a copy of the function, since shapes and attributes differ from call to call. */
static void read_call(dx_reader *reader, dx_op *call, dx_span function)
{
    dx_block *body = dx_new_block(call);
    dx_attribute *holder =
        body ? dx_new_attribute(call, DX_FUNCTION_BODY, DX_ATTRIBUTE_BLOCK) : NULL;
    reader->wire.failed |= !holder;
    if (!holder)
        return;
    holder->block = body;

    dx_namespace outer = reader->space;
    uint32_t opsets = reader->opsets.count, first_pending = reader->pending.count,
             first_shadowed = reader->shadowed.count;
    reader->space = (dx_namespace){outer.default_version, body->depth, call};
    read_signature(reader, call, body, function);
    DX_EACH (field, &reader->wire, function)
        if (field.key == DX_BYTES(FUNCTION_NODE))
            read_node(reader, body, field.bytes);
    DX_EACH (field, &reader->wire, function)
        if (field.key == DX_BYTES(FUNCTION_OUTPUT))
            add_output(reader, body, field.bytes);
    finish_block(reader, body, first_pending, first_shadowed);
    reader->space = outer;
    reader->opsets.count = opsets;
}
