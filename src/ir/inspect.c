/* Reading a graph. */
#include "ir/rewrite.h"

dx_block *dx_graph_block(dx_graph *graph)
{
    return graph ? graph->top : NULL;
}

static dx_value *find_among(dx_value *const *values, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(values[i]->name, name) == 0)
            return values[i];
    return NULL;
}

dx_value *dx_graph_find_value(dx_graph *graph, const char *name)
{
    if (!graph || !name || !*name)
        return NULL;
    const dx_block *top = graph->top;
    for (uint32_t i = 0; i < top->ops.count; i++)
        for (uint32_t j = 0; j < top->ops.items[i]->result_count; j++)
            if (strcmp(top->ops.items[i]->results[j].name, name) == 0)
                return &top->ops.items[i]->results[j];
    dx_value *input = find_among(top->inputs.items, top->inputs.count, name);
    return input ? input : find_among(top->constants.items, top->constants.count, name);
}

size_t dx_block_input_count(const dx_block *block)
{
    return block ? block->inputs.count : 0;
}

dx_value *dx_block_input(const dx_block *block, size_t index)
{
    return index < dx_block_input_count(block) ? block->inputs.items[index] : NULL;
}

size_t dx_block_output_count(const dx_block *block)
{
    return block ? block->outputs.count : 0;
}

dx_value *dx_block_output(const dx_block *block, size_t index)
{
    return index < dx_block_output_count(block) ? block->outputs.items[index] : NULL;
}

size_t dx_block_op_count(const dx_block *block)
{
    return block ? block->ops.count : 0;
}

dx_op *dx_block_op(const dx_block *block, size_t index)
{
    return index < dx_block_op_count(block) ? block->ops.items[index] : NULL;
}

size_t dx_op_operand_count(const dx_op *op)
{
    return op ? op->operand_count : 0;
}

dx_value *dx_op_operand(const dx_op *op, size_t index)
{
    return index < dx_op_operand_count(op) ? op->operands[index] : NULL;
}

size_t dx_op_result_count(const dx_op *op)
{
    return op ? op->result_count : 0;
}

dx_value *dx_op_result(const dx_op *op, size_t index)
{
    return index < dx_op_result_count(op) ? &op->results[index] : NULL;
}

bool dx_block_encloses(const dx_block *outer, const dx_block *inner)
{
    while (inner != outer && inner->parent)
        inner = inner->parent->block;
    return inner == outer;
}

const char *dx_op_type(const dx_op *op)
{
    return op ? op->def->type : NULL;
}

const char *dx_op_name(const dx_op *op)
{
    return op ? op->name : NULL;
}

const dx_attribute *dx_find_attribute(const dx_op *op, const char *name)
{
    const dx_attribute *attribute = op->attributes;
    while (attribute && (attribute->name[0] != name[0] || strcmp(attribute->name, name) != 0))
        attribute = attribute->next;
    return attribute;
}

static const dx_attribute *find_of_kind(const dx_op *op, const char *name, dx_attribute_kind kind,
                                        size_t *count)
{
    const dx_attribute *attribute = op && name ? dx_find_attribute(op, name) : NULL;
    if (attribute && attribute->kind != kind)
        attribute = NULL;
    if (count)
        *count = attribute ? attribute->count : 0;
    return attribute;
}

const int64_t *dx_op_get_ints(const dx_op *op, const char *name, size_t *count)
{
    const dx_attribute *attribute = find_of_kind(op, name, DX_ATTRIBUTE_INTS, count);
    return attribute ? attribute->ints : NULL;
}

const double *dx_op_get_floats(const dx_op *op, const char *name, size_t *count)
{
    const dx_attribute *attribute = find_of_kind(op, name, DX_ATTRIBUTE_FLOATS, count);
    return attribute ? attribute->floats : NULL;
}

const char *dx_op_get_string(const dx_op *op, const char *name)
{
    const dx_attribute *attribute = find_of_kind(op, name, DX_ATTRIBUTE_STRINGS, NULL);
    return attribute && attribute->count == 1 ? attribute->strings[0] : NULL;
}

dx_block *dx_op_get_block(const dx_op *op, const char *name)
{
    const dx_attribute *attribute = find_of_kind(op, name, DX_ATTRIBUTE_BLOCK, NULL);
    return attribute ? attribute->block : NULL;
}

const char *const *dx_op_get_strings(const dx_op *op, const char *name, size_t *count)
{
    const dx_attribute *attribute = find_of_kind(op, name, DX_ATTRIBUTE_STRINGS, count);
    return attribute ? attribute->strings : NULL;
}

dx_tensor *dx_op_get_tensor(const dx_op *op, const char *name)
{
    const dx_attribute *attribute = find_of_kind(op, name, DX_ATTRIBUTE_TENSOR, NULL);
    return attribute ? attribute->tensor : NULL;
}

const char *dx_op_attribute_name(const dx_op *op, size_t index)
{
    for (const dx_attribute *a = op ? op->attributes : NULL; a; a = a->next)
        if (dx_find_attribute(op, a->name) == a && index-- == 0) /* A later one replaces it. */
            return a->name;
    return NULL;
}

dx_value *dx_block_constant(const dx_block *block, size_t index)
{
    return block && index < block->constants.count ? block->constants.items[index] : NULL;
}

dx_tensor *dx_value_tensor(const dx_value *value)
{
    return value ? value->constant : NULL;
}

const char *dx_value_name(const dx_value *value)
{
    return value ? value->name : NULL;
}

dx_op *dx_value_op(const dx_value *value)
{
    return value ? value->op : NULL;
}

dx_dtype dx_value_dtype(const dx_value *value)
{
    if (value && value->constant)
        return value->constant->dtype;
    return value && value->type ? value->type->dtype : DX_DTYPE_UNKNOWN;
}

void dx_put_value_label(dx_text *out, const dx_value *value)
{
    if (*value->name)
        dx_text_put_escaped(out, value->name);
    else
        dx_text_format(out, "%%%u", (unsigned)value->id);
}

void dx_put_op_label(dx_text *out, const dx_op *op)
{
    dx_text_put_escaped(out, *op->name ? op->name : op->def->type);
    if (!*op->name && op->result_count) {
        dx_text_put(out, "->");
        dx_put_value_label(out, &op->results[0]);
    }
}

void dx_put_op_label_and_type(dx_text *out, const dx_op *op)
{
    dx_put_op_label(out, op);
    if (*op->name) {
        dx_text_put(out, " (");
        dx_text_put_escaped(out, op->def->type);
        dx_text_put(out, ")");
    }
}

char *dx_value_label(const dx_value *value)
{
    if (!value)
        return NULL;
    dx_text text = {.ctx = value->block->graph->ctx};
    dx_put_value_label(&text, value);
    return dx_text_finish(&text);
}

char *dx_op_label(const dx_op *op)
{
    if (!op)
        return NULL;
    dx_text text = {.ctx = op->block->graph->ctx};
    dx_put_op_label(&text, op);
    return dx_text_finish(&text);
}

uint64_t dx_graph_edit_count(const dx_graph *graph)
{
    return graph ? graph->edit_count : 0;
}
