/* Computing once what several ops compute alike, by value numbering. */
#include "passes/static.h"

typedef struct merger {
    dx_editor *e;
    dx_names values;
    dx_text key;
} merger;

static void put_number(merger *m, int64_t number)
{
    dx_text_append(&m->key, (const char *)&number, sizeof number);
}

static void put_bytes(merger *m, const void *bytes, size_t size)
{
    put_number(m, (int64_t)size);
    if (size)
        dx_text_append(&m->key, bytes, size);
}

/* False for a weight of the source's, which is not read. */
static bool put_tensor(merger *m, dx_tensor *tensor)
{
    dx_array array;
    if (!tensor->data || tensor->is_overridable ||
        !dx_read_contents(m->e->graph, &m->e->arena, tensor, &array))
        return false;
    put_number(m, array.dtype);
    put_bytes(m, array.dims, (size_t)array.rank * sizeof *array.dims);
    put_bytes(m, array.bytes, dx_bytes_of(&array));
    return true;
}

static bool put_attribute(merger *m, const dx_attribute *a)
{
    put_bytes(m, a->name, strlen(a->name));
    put_number(m, a->kind);
    if (a->kind == DX_ATTRIBUTE_TENSOR)
        return put_tensor(m, a->tensor);
    if (a->kind == DX_ATTRIBUTE_STRINGS && a->count == 1)
        put_bytes(m, *a->strings, strlen(*a->strings));
    else if (a->kind <= DX_ATTRIBUTE_FLOATS)
        put_bytes(m, a->ints, a->count * sizeof *a->ints);
    else
        return false;
    return true;
}

/* The first value with the key that has been put together, among those in sight. */
static dx_value *first_with_key(merger *m, dx_value *value)
{
    dx_name *entry =
        dx_names_intern(&m->values, &m->e->arena, dx_text_view(&m->key), m->key.bytes.count);
    if (entry && !dx_is_in_sight(m->e, entry->meaning))
        entry->meaning = value;
    return entry ? entry->meaning : value;
}

static void merge_constant(merger *m, dx_value *value)
{
    dx_text_clear(&m->key);
    put_number(m, -1);
    put_number(m, value->block->depth); /* A runtime may not look into an outer block's. */
    if (put_tensor(m, value->constant) && !dx_is_output(value))
        dx_redirect_uses(value, first_with_key(m, value), true);
}

static bool put_op(merger *m, const dx_op *op)
{
    dx_text_clear(&m->key);
    put_number(m, op->def->id);
    put_number(m, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        put_number(m, op->operands[i] ? (int64_t)op->operands[i]->id : -1);
    put_number(m, op->result_count);
    for (uint32_t i = 1; i < op->result_count; i++) /* What it leaves out may change the rest. */
        put_number(m, *op->results[i].name || !op->source.data);
    for (const dx_attribute *a = op->attributes; a; a = a->next)
        if (dx_find_attribute(op, a->name) == a && !put_attribute(m, a))
            return false;
    return true;
}

static void merge_op(merger *m, dx_op *op, bool *is_seen)
{
    dx_editor *e = m->e;
    e->op = op;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        dx_value *x = op->operands[i];
        if (x && x->constant && !is_seen[x->id]) {
            is_seen[x->id] = true;
            merge_constant(m, x);
        }
    }
    if (!op->result_count || op->has_blocks || !(dx_traits_of(op) & DX_PURE) ||
        dx_has_pinned_result(e, op) || !put_op(m, op))
        return;
    dx_op *first = first_with_key(m, op->results)->op;
    for (uint32_t i = 0; i < op->result_count; i++) /* Naming it again would take an op too. */
        if (first == op || dx_is_output(&op->results[i]))
            return;
    for (uint32_t i = 0; i < op->result_count; i++)
        dx_replace(e, &op->results[i], &first->results[i]);
}

void dx_merge_equal_ops(dx_editor *e, const dx_walk *walk)
{
    merger m = {.e = e, .key.ctx = e->ctx};
    bool *is_seen = dx_arena_zeroed(&e->arena, e->graph->value_count);
    for (uint32_t i = 0; i < walk->order.count && !e->ctx->out_of_memory; i++)
        merge_op(&m, (dx_op *)walk->order.items[i], is_seen);
    dx_names_free(&m.values);
    dx_text_free(&m.key);
}
