/* onnxruntime merges ops that compute the same thing, and the one that stays may be the annotated
 * one. So a value that equals a pinned one is pinned too. They are found by value numbering, which
 * ignores attributes: taking two values for equal only costs an annotation. */
#include "dialects/onnx/pinned.h"

#include "ir/rewrite.h"
#include "ir/schedule.h"

typedef struct numbering {
    dx_analysis *analysis;
    dx_arena arena;
    uint64_t *numbers; /* By value, for those that an op computes. */
    dx_names pinned_numbers;
} numbering;

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return (hash ^ word ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

/* 0 unless the value is one of the small constants that onnxruntime shares. */
static uint64_t constant_number(numbering *n, const dx_value *value)
{
    const dx_shape *shape = dx_onnx_shape(n->analysis, value);
    uint64_t hash = shape && shape->elements ? mix(shape->dtype, (uint64_t)shape->rank) : 0;
    for (int i = 0; hash && i < shape->element_count; i++) {
        dx_expr e = shape->elements[i];
        if (!e || (!dx_dtype_is_float(shape->dtype) &&
                   dx_expr_symbols(dx_analysis_context(n->analysis), e, NULL, 0)))
            return 0;
        hash = mix(hash, dx_dtype_is_float(shape->dtype) ? 0 : e);
    }
    return hash;
}

static uint64_t number_of(numbering *n, const dx_value *value)
{
    uint64_t constant = value ? constant_number(n, value) : 1;
    return constant ? constant : n->numbers[value->id] ? n->numbers[value->id] : mix(0, value->id);
}

static void number_results(numbering *n, const dx_op *op)
{
    uint64_t hash = mix(1, op->def->id);
    for (uint32_t i = 0; i < op->operand_count; i++)
        hash = mix(hash, number_of(n, op->operands[i]));
    for (uint32_t i = 0; i < op->result_count && op->operand_count && !op->has_blocks; i++)
        n->numbers[op->results[i].id] =
            dx_onnx_is(op, "Identity") ? number_of(n, op->operands[0]) : mix(hash, i);
    for (const dx_attribute *a = op->attributes; op->has_blocks && a; a = a->next)
        for (uint32_t i = 0; a->kind == DX_ATTRIBUTE_BLOCK && i < a->block->ops.count; i++)
            number_results(n, a->block->ops.items[i]);
}

static dx_name *entry_of(numbering *n, uint32_t id)
{
    const char *key = (const char *)&n->numbers[id];
    return n->numbers[id] ? dx_names_intern(&n->pinned_numbers, &n->arena, key, sizeof *n->numbers)
                          : NULL;
}

void dx_pin_twins(dx_analysis *analysis, bool *pinned)
{
    dx_graph *graph = dx_graph_of(analysis);
    if (!memchr(pinned, true, graph->value_count))
        return;
    numbering n = {.analysis = analysis, .arena.ctx = graph->ctx};
    n.numbers = dx_arena_zeroed(&n.arena, graph->value_count * sizeof *n.numbers);
    dx_op_list order = dx_schedule(graph, false);
    for (uint32_t i = 0; n.numbers && i < order.count; i++)
        number_results(&n, order.items[i]);
    for (uint32_t id = 0; n.numbers && id < graph->value_count; id++) {
        dx_name *entry = pinned[id] ? entry_of(&n, id) : NULL;
        if (entry)
            entry->meaning = pinned;
    }
    for (uint32_t id = 0; n.numbers && id < graph->value_count; id++) {
        const dx_name *entry = entry_of(&n, id);
        pinned[id] |= entry && entry->meaning;
    }
    free(order.items);
    dx_names_free(&n.pinned_numbers);
    dx_arena_free(&n.arena);
}
