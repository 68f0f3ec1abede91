/* GraphProto. */
#include "dialects/onnx/format/writer.h"

#define MODELLED_FIELDS                                                                            \
    (DX_FIELD(GRAPH_NODE) | DX_FIELD(GRAPH_INITIALIZER) | DX_FIELD(GRAPH_SPARSE_INITIALIZER) |     \
     DX_FIELD(GRAPH_INPUT) | DX_FIELD(GRAPH_OUTPUT) | DX_FIELD(GRAPH_VALUE_INFO))

/* What a block's source has under one name. */
typedef struct mentions {
    dx_span input, output, value_info;
    dx_tensor initializer; /* Only its source. */
    const dx_value *constant;
} mentions;

typedef struct graph_writer {
    dx_writer *w;
    const dx_block *block;
    dx_names index;
    const dx_op **sorted;
    uint32_t sorted_count;
} graph_writer;

static mentions *note(graph_writer *g, dx_span name)
{
    dx_name *entry =
        name.size ? dx_names_intern(&g->index, &g->w->arena, name.data, name.size) : NULL;
    if (entry && !entry->meaning)
        entry->meaning = dx_arena_zeroed(&g->w->arena, sizeof(mentions));
    return entry ? entry->meaning : NULL;
}

static const mentions *mentions_of(const graph_writer *g, const dx_value *value)
{
    static const mentions none;
    const mentions *found = dx_names_meaning(&g->index, value->name);
    return found ? found : &none;
}

static void index_field(graph_writer *g, const dx_field *field)
{
    dx_wire *wire = &g->w->wire;
    uint32_t number = field->key >> 3;
    bool is_sparse = number == GRAPH_SPARSE_INITIALIZER;
    if (number == GRAPH_INITIALIZER || is_sparse) {
        dx_span tensor =
            is_sparse ? dx_field_bytes(wire, field->bytes, SPARSE_VALUES) : field->bytes;
        mentions *m = note(g, dx_field_bytes(wire, tensor, TENSOR_NAME));
        if (m)
            m->initializer = (dx_tensor){.source = field->bytes, .is_sparse = is_sparse};
    } else if (number >= GRAPH_INPUT && number <= GRAPH_VALUE_INFO) {
        mentions *m = note(g, dx_field_bytes(wire, field->bytes, INFO_NAME));
        if (m)
            *(number == GRAPH_INPUT    ? &m->input
              : number == GRAPH_OUTPUT ? &m->output
                                       : &m->value_info) = field->bytes;
    }
}

static void index_source(graph_writer *g)
{
    DX_EACH_LARGE (field, &g->w->wire, g->w->model.lender, g->block->source)
        if ((field.key & 7) == DX_WIRE_BYTES)
            index_field(g, &field);
    for (uint32_t i = 0; i < g->block->constants.count; i++) {
        const dx_value *value = g->block->constants.items[i];
        mentions *m = dx_names_meaning(&g->index, value->name);
        if (m && value->constant && value->constant->source.data == m->initializer.source.data)
            m->constant = value;
    }
}

static void stack_producer(graph_writer *g, const dx_value *value)
{
    dx_writer *w = g->w;
    if (value && value->op && value->block == g->block && w->ops[value->op->id].state == DX_OP_NEW)
        (void)dx_vec_push(w->ctx, w->stack, value->op);
}

/* Also those of the values that the op's subgraphs capture. */
static void stack_producers(graph_writer *g, const dx_op *op)
{
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next) {
        if (!dx_is_subgraph(op, a))
            continue;
        for (uint32_t i = 0; i < a->block->outputs.count; i++)
            stack_producer(g, a->block->outputs.items[i]);
        for (uint32_t i = 0; i < a->block->ops.count; i++)
            stack_producers(g, a->block->ops.items[i]);
    }
    for (uint32_t i = op->operand_count; i-- > 0;)
        stack_producer(g, op->operands[i]);
}

/* ONNX wants each node after those that it depends on. Ops that are in order stay as they are. */
static void sort_ops(graph_writer *g)
{
    dx_writer *w = g->w;
    g->sorted = dx_arena_alloc(&w->arena, g->block->ops.count * sizeof(dx_op *));
    for (uint32_t i = g->block->ops.count; i-- > 0;)
        (void)dx_vec_push(w->ctx, w->stack, g->block->ops.items[i]);
    while (w->stack.count && dx_writing(w)) {
        const dx_op *op = w->stack.items[w->stack.count - 1];
        dx_op_state *state = &w->ops[op->id].state;
        if (*state == DX_OP_NEW) {
            *state = DX_OP_WAITING;
            stack_producers(g, op);
            continue;
        }
        if (*state == DX_OP_WAITING && g->sorted_count < g->block->ops.count)
            g->sorted[g->sorted_count++] = op;
        *state = DX_OP_DONE;
        w->stack.count--;
    }
}

static const char *name_of(const graph_writer *g, const dx_value *value)
{
    const char *name = g->w->values[value->id].name;
    return name ? name : "";
}

/* Runtimes want a subgraph's outputs to be its own values. Returns the names of all. */
static const char **write_passed_on_outputs(graph_writer *g)
{
    dx_writer *w = g->w;
    const char **names = dx_arena_alloc(&w->arena, g->block->outputs.count * sizeof(char *));
    for (uint32_t i = 0; names && i < g->block->outputs.count; i++) {
        const dx_value *output = g->block->outputs.items[i];
        names[i] = name_of(g, output);
        if (output->block == g->block)
            continue;
        dx_mark mark = dx_begin_message(&w->model, GRAPH_NODE);
        dx_encode_string(&w->model, NODE_INPUT, names[i]);
        names[i] = dx_new_value_name(w, names[i]);
        dx_encode_string(&w->model, NODE_OUTPUT, names[i]);
        dx_encode_string(&w->model, NODE_OP_TYPE, "Identity");
        dx_end_message(&w->model, mark);
    }
    return names;
}

/* Runtimes refuse a default that contradicts its input's type. */
static bool fits(dx_writer *w, const dx_tensor *fallback, const dx_type *type)
{
    if (!type || type->rank == DX_UNKNOWN_RANK)
        return true;
    int axis = 0;
    DX_EACH (field, &w->wire, fallback->source) {
        if (field.key >> 3 != (fallback->is_sparse ? SPARSE_DIMS : TENSOR_DIMS))
            continue;
        int64_t size;
        for (dx_field dim = field; dx_next_number(&w->wire, &dim, DX_WIRE_VARINT); axis++)
            if (axis < type->rank && dx_expr_as_int64(w->ctx, type->dims[axis], &size) &&
                (uint64_t)size != dim.number)
                return false;
    }
    return axis == type->rank;
}

/* A value that is listed as a constant but is none is an input with a default. */
static void write_initializers(graph_writer *g)
{
    for (uint32_t i = 0; i < g->block->constants.count; i++) {
        const dx_value *value = g->block->constants.items[i];
        const dx_tensor *fallback = &mentions_of(g, value)->initializer;
        if (value->constant || (fallback->source.data && fits(g->w, fallback, value->type)))
            dx_write_initializer(g->w, name_of(g, value),
                                 value->constant ? value->constant : fallback);
    }
}

static void write_input(graph_writer *g, const dx_value *value)
{
    dx_write_value_info(g->w, GRAPH_INPUT, value, name_of(g, value), mentions_of(g, value)->input);
}

/* Constants that the source lists as inputs keep their places among the real ones. */
static void write_inputs(graph_writer *g)
{
    dx_writer *w = g->w;
    uint32_t next = 0;
    DX_EACH_LARGE (field, &w->wire, w->model.lender, g->block->source) {
        const mentions *m = field.key == DX_BYTES(GRAPH_INPUT)
                                ? note(g, dx_field_bytes(&w->wire, field.bytes, INFO_NAME))
                                : NULL;
        if (m && m->constant && w->raises_ir_version && !g->block->parent)
            continue;
        w->has_overridable_constants |= m && m->constant && !g->block->parent;
        if (m && m->constant)
            write_input(g, m->constant);
        else if (m && next < g->block->inputs.count)
            write_input(g, g->block->inputs.items[next++]);
    }
    while (next < g->block->inputs.count)
        write_input(g, g->block->inputs.items[next++]);
}

/* Inputs, constants and outputs are described elsewhere, and get one only if they had one. */
static void write_value_info(graph_writer *g, const dx_value *value)
{
    dx_span source = mentions_of(g, value)->value_info;
    if (source.data || (value->op && *name_of(g, value) && !g->w->values[value->id].is_output))
        dx_write_value_info(g->w, GRAPH_VALUE_INFO, value, name_of(g, value), source);
}

static void write_value_infos(graph_writer *g)
{
    for (uint32_t i = 0; i < g->block->inputs.count; i++)
        write_value_info(g, g->block->inputs.items[i]);
    for (uint32_t i = 0; i < g->block->constants.count; i++)
        if (g->block->constants.items[i]->constant)
            write_value_info(g, g->block->constants.items[i]);
    for (uint32_t i = 0; i < g->sorted_count; i++)
        for (uint32_t j = 0; j < g->sorted[i]->result_count; j++)
            write_value_info(g, &g->sorted[i]->results[j]);
}

void dx_write_graph(dx_writer *w, const dx_block *block)
{
    graph_writer g = {.w = w, .block = block};
    index_source(&g);
    sort_ops(&g);
    for (uint32_t i = 0; i < g.sorted_count && dx_writing(w); i++)
        dx_write_node(w, g.sorted[i]);
    const char **outputs = write_passed_on_outputs(&g);
    write_initializers(&g);
    write_inputs(&g);
    for (uint32_t i = 0; outputs && i < block->outputs.count; i++)
        dx_write_value_info(w, GRAPH_OUTPUT, block->outputs.items[i], outputs[i],
                            mentions_of(&g, block->outputs.items[i])->output);
    write_value_infos(&g);
    if (!block->source.data)
        dx_encode_string(&w->model, GRAPH_NAME, block->parent ? "subgraph" : "main");
    dx_copy_other_fields(w, block->source, MODELLED_FIELDS);
    dx_names_free(&g.index);
}
