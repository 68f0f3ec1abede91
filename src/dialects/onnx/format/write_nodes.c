/* NodeProto and AttributeProto. */
#include "dialects/onnx/format/writer.h"
#include "dialects/pir/format/pir.h"
#include "dialects/registry.h"

/* The AttributeType that goes with each field. */
static const uint8_t type_of_field[] = {
    [ATTRIBUTE_FLOAT] = 1,  [ATTRIBUTE_INT] = 2,     [ATTRIBUTE_STRING] = 3,
    [ATTRIBUTE_TENSOR] = 4, [ATTRIBUTE_GRAPH] = 5,   [ATTRIBUTE_FLOATS] = 6,
    [ATTRIBUTE_INTS] = 7,   [ATTRIBUTE_STRINGS] = 8, [ATTRIBUTE_SPARSE_TENSOR] = 11};

static bool is_current(const dx_op *op, const dx_attribute *attribute)
{
    return dx_find_attribute(op, attribute->name) == attribute &&
           strcmp(attribute->name, DX_FUNCTION_BODY) != 0;
}

bool dx_is_subgraph(const dx_op *op, const dx_attribute *attribute)
{
    return attribute->kind == DX_ATTRIBUTE_BLOCK && is_current(op, attribute);
}

dx_span dx_domain_of(const dx_op *op)
{
    const char *type = op->def->type, *dot = strrchr(type, '.');
    return (dx_span){type, dot ? (size_t)(dot - type) : 0};
}

static void write_subgraph(dx_writer *w, const dx_attribute *attribute)
{
    dx_mark mark = dx_begin_message(&w->model, ATTRIBUTE_GRAPH);
    dx_write_graph(w, attribute->block);
    dx_end_message(&w->model, mark);
}

/* Returns the field that holds it. */
static uint32_t write_list(dx_writer *w, const dx_attribute *a)
{
    static const uint8_t fields[][2] = {
        [DX_ATTRIBUTE_INTS] = {ATTRIBUTE_INTS, ATTRIBUTE_INT},
        [DX_ATTRIBUTE_FLOATS] = {ATTRIBUTE_FLOATS, ATTRIBUTE_FLOAT},
        [DX_ATTRIBUTE_STRINGS] = {ATTRIBUTE_STRINGS, ATTRIBUTE_STRING}};
    uint32_t field = fields[a->kind][a->is_single];
    for (uint32_t i = 0; i < a->count; i++) {
        if (a->kind == DX_ATTRIBUTE_INTS)
            dx_encode_number(&w->model, field, (uint64_t)a->ints[i]);
        else if (a->kind == DX_ATTRIBUTE_FLOATS)
            dx_encode_float(&w->model, field, (float)a->floats[i]);
        else
            dx_encode_string(&w->model, field, a->strings[i]);
    }
    return field;
}

static void write_new_attribute(dx_writer *w, const dx_attribute *a)
{
    dx_mark mark = dx_begin_message(&w->model, NODE_ATTRIBUTE);
    dx_encode_string(&w->model, ATTRIBUTE_NAME, a->name);
    uint32_t field = ATTRIBUTE_GRAPH;
    if (a->kind == DX_ATTRIBUTE_BLOCK) {
        write_subgraph(w, a);
    } else if (a->kind == DX_ATTRIBUTE_TENSOR) {
        field = a->tensor->is_sparse ? ATTRIBUTE_SPARSE_TENSOR : ATTRIBUTE_TENSOR;
        dx_mark tensor = dx_begin_message(&w->model, field);
        dx_write_attribute_tensor(w, a->name, a->tensor);
        dx_end_message(&w->model, tensor);
    } else if (a->kind <= DX_ATTRIBUTE_STRINGS) {
        field = write_list(w, a);
    } else {
        dx_cannot_write(w, "attribute ", a->name, ": the builder makes none of its kind");
    }
    dx_encode_number(&w->model, ATTRIBUTE_TYPE, type_of_field[field]);
    dx_end_message(&w->model, mark);
}

static const dx_attribute *attribute_named(const dx_op *op, dx_span name)
{
    const dx_attribute *attribute = op->attributes;
    while (attribute && !dx_span_is(name, attribute->name))
        attribute = attribute->next;
    return attribute;
}

static void copy_attribute(dx_writer *w, const dx_op *op, const dx_field *source)
{
    const dx_attribute *attribute =
        attribute_named(op, dx_field_bytes(&w->wire, source->bytes, ATTRIBUTE_NAME));
    if (attribute && attribute->is_new)
        return;
    if (!attribute || !dx_is_subgraph(op, attribute)) {
        dx_copy_field(&w->model, source);
        return;
    }
    dx_mark mark = dx_begin_message(&w->model, NODE_ATTRIBUTE);
    DX_EACH (field, &w->wire, source->bytes) {
        if (field.key != DX_BYTES(ATTRIBUTE_GRAPH))
            dx_copy_field(&w->model, &field);
        else if (field.bytes.data == attribute->block->source.data)
            write_subgraph(w, attribute);
    }
    dx_end_message(&w->model, mark);
}

static void write_new_type(dx_writer *w, const dx_op *op)
{
    dx_span domain = dx_domain_of(op);
    dx_encode_string(&w->model, NODE_OP_TYPE, op->def->type + (domain.size ? domain.size + 1 : 0));
    if (domain.size)
        dx_encode_bytes(&w->model, NODE_DOMAIN, domain);
}

static void write_value_name(dx_writer *w, uint32_t number, const dx_op *op, const dx_value *value)
{
    const char *name = value ? w->values[value->id].name : "";
    if (name)
        dx_encode_string(&w->model, number, name);
    else
        dx_cannot_write(w, "an op of type ", op->def->type,
                        ": an operand is no longer in the graph");
}

static void refuse_if_foreign(dx_writer *w, const dx_op *op)
{
    if (dx_find_attribute(op, DX_FIRST_REGION) || dx_find_attribute(op, DX_SECOND_REGION))
        dx_cannot_write(w, "an op of type ", op->def->type,
                        " as ONNX, which has no regions; a .pir file can hold it");
    else if (op->def->dialect == &dx_pir_dialect || dx_pir_dialect_of(op) >= 0)
        dx_cannot_write(w, "an op of type ", op->def->type,
                        " as ONNX: it is Paddle's, and no ONNX runtime has it");
    else if (op->def->dialect && op->def->dialect != &dx_onnx_dialect)
        dx_cannot_write(w, "an op of type ", op->def->type, " as ONNX: it is another dialect's");
}

void dx_write_node(dx_writer *w, const dx_op *op)
{
    if (!op->source.data)
        refuse_if_foreign(w, op);
    dx_mark mark = dx_begin_message(&w->model, GRAPH_NODE);
    for (uint32_t i = 0; i < op->operand_count; i++)
        write_value_name(w, NODE_INPUT, op, op->operands[i]);
    for (uint32_t i = 0; i < op->result_count; i++)
        write_value_name(w, NODE_OUTPUT, op, &op->results[i]);
    if (*w->ops[op->id].name)
        dx_encode_string(&w->model, NODE_NAME, w->ops[op->id].name);
    if (!op->source.data)
        write_new_type(w, op);
    DX_EACH_LARGE (field, &w->wire, w->model.lender, op->source) {
        if (field.key == DX_BYTES(NODE_ATTRIBUTE))
            copy_attribute(w, op, &field);
        else if (field.key >> 3 > NODE_NAME)
            dx_copy_field(&w->model, &field);
    }
    for (const dx_attribute *a = op->attributes; a; a = a->next)
        if ((a->is_new || !op->source.data) && is_current(op, a))
            write_new_attribute(w, a);
    dx_end_message(&w->model, mark);
}
