/* A memory plan's slots and totals. */
#include "runtime/plan/memory.h"
#include "report/views.h"

#include <inttypes.h>

void dx_put_bytes(dx_report *report, dx_text *out, dx_expr bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    dx_text_put(out, bytes ? dx_legend_spell(&report->legend, bytes) : "too intricate to write");
    dx_text_put(out, bytes ? " bytes" : "");
    int64_t number = 0;
    size_t unit = 0;
    dx_int_value(dx_env_of(report->analysis), bytes, &number);
    for (; number >> 20 && unit + 1 < DX_COUNT(units); unit++)
        number >>= 10;
    if (number >> 10)
        dx_text_format(out, " (%d.%d %s)", (int)(number >> 10), (int)((number & 1023) * 10 >> 10),
                       units[unit]);
}

static void add_unsized_row(dx_table *table, const dx_memory *memory)
{
    if (memory->unsized_count)
        dx_text_format(
            dx_table_subject(table, "warnings"), "%u %s left out", (unsigned)memory->unsized_count,
            memory->unsized_count == 1 ? "value of unknown size is" : "values of unknown size are");
}

static void write_text(dx_report *report, const dx_memory *memory)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    for (uint32_t i = 0; i < memory->slots.count && report->everything; i++)
        dx_put_bytes(report, dx_table_subject(&table, "slots"), dx_memory_slot_bytes(memory, i));
    dx_put_bytes(report, dx_table_subject(&table, "peak"), dx_memory_peak_bytes(memory));
    dx_put_bytes(report, dx_table_subject(&table, "planned"), dx_memory_arena_bytes(memory));
    add_unsized_row(&table, memory);
    dx_add_legend_rows(report, &table);
    dx_table_finish(&table, &report->out);
    dx_text_format(&report->out, "%u tensors in %u slots\n", (unsigned)memory->tensor_count,
                   (unsigned)memory->slots.count);
}

static void write_json(dx_report *report, const dx_memory *memory)
{
    json_t *root = json_object(), *slots = json_array(), *places = json_object();
    json_t *offsets = memory->is_packed ? json_object() : json_null();
    for (uint32_t i = 0; i < memory->slots.count; i++)
        dx_json_append(report, slots, dx_json_expression(report, dx_memory_slot_bytes(memory, i)));
    dx_show_whole_graph(report);
    for (uint32_t i = 0; i < report->values.count; i++) {
        int64_t slot = dx_memory_slot_of(memory, report->values.items[i]);
        if (slot >= 0)
            dx_json_set(report, places, dx_json_key(report, report->values.items[i]),
                        json_integer(slot));
    }
    const dx_block *top = dx_graph_of(report->analysis)->top;
    for (uint32_t i = 0; memory->is_packed && i < top->inputs.count + report->values.count; i++) {
        const dx_value *value = i < top->inputs.count ? top->inputs.items[i]
                                                      : report->values.items[i - top->inputs.count];
        dx_expr offset = dx_memory_offset_of(memory, value);
        if (offset)
            dx_json_set(report, offsets, dx_json_key(report, value),
                        dx_json_expression(report, offset));
    }
    dx_json_set(report, root, "peak", dx_json_expression(report, dx_memory_peak_bytes(memory)));
    dx_json_set(report, root, "planned", dx_json_expression(report, dx_memory_arena_bytes(memory)));
    dx_json_set(report, root, "unsized", json_integer(memory->unsized_count));
    dx_json_set(report, root, "slots", slots);
    dx_json_set(report, root, "slot_of", places);
    dx_json_set(report, root, "offset_of", offsets);
    dx_json_set_named_dims(report, root);
    dx_json_set(report, root, "symbols", dx_json_symbols(report, NULL));
    dx_write_json(report, root);
}

char *dx_report_memory(const dx_memory *memory, unsigned flags)
{
    if (!memory)
        return NULL;
    dx_report report = dx_start_report(memory->analysis, flags);
    (report.as_json ? write_json : write_text)(&report, memory);
    return dx_finish_report(&report);
}

typedef struct budget_report {
    dx_report report;
    dx_expr symbol;
    DX_VEC(dx_expr) unbounded;
} budget_report;

static void note_unbounded(void *user, dx_expr symbol)
{
    budget_report *b = user;
    dx_range range;
    bool is_new = symbol != b->symbol;
    for (uint32_t i = 0; i < b->unbounded.count; i++)
        is_new &= b->unbounded.items[i] != symbol;
    if (is_new && dx_env_range(dx_env_of(b->report.analysis), symbol, &range) == DX_OK &&
        range.max == INT64_MAX)
        (void)dx_vec_push(b->report.ctx, b->unbounded, symbol);
}

static void write_budget_text(budget_report *b, const dx_memory *memory, int64_t size,
                              dx_note_list unchecked)
{
    dx_report *report = &b->report;
    dx_table table = {.cells = {.ctx = report->ctx}};
    dx_text_format(&report->out, "%s = %" PRId64 "\n", dx_legend_spell(&report->legend, b->symbol),
                   size);
    add_unsized_row(&table, memory);
    for (uint32_t i = 0; i < b->unbounded.count; i++)
        dx_text_format(dx_table_subject(&table, "warnings"),
                       "%s has no upper bound, and is left out; --assume can give it one",
                       dx_legend_spell(&report->legend, b->unbounded.items[i]));
    dx_add_legend_rows(report, &table);
    dx_add_unchecked_rows(report, &table, unchecked);
    dx_table_finish(&table, &report->out);
}

char *dx_report_budget(const dx_memory *memory, dx_expr symbol, int64_t size, unsigned flags)
{
    if (!memory || !dx_check_expr(dx_analysis_context(memory->analysis), symbol))
        return NULL;
    budget_report b = {dx_start_report(memory->analysis, flags), symbol};
    dx_report *report = &b.report;
    dx_env *env = dx_env_of(memory->analysis);
    dx_expr total = dx_memory_total_bytes(memory);
    if (dx_env_checkpoint(env) == DX_OK) {
        if (dx_assume(env, dx_le(dx_root_env(report->ctx), symbol, dx_int(env, size))))
            dx_visit_symbols(env, total, note_unbounded, &b);
        dx_env_rollback(env);
    }
    dx_note_list unchecked = dx_notes_of(memory->analysis, DX_NOTE_UNCHECKED);
    if (report->as_json) {
        json_t *root = json_object();
        dx_json_set(report, root, "unsized", json_integer(memory->unsized_count));
        dx_json_set(report, root, "unbounded",
                    dx_json_expressions(report, b.unbounded.items, (int)b.unbounded.count));
        dx_json_set_unchecked(report, root, unchecked);
        dx_json_set_named_dims(report, root);
        dx_json_set(report, root, "dim", dx_json_expression(report, symbol));
        dx_json_set(report, root, "size", json_integer(size));
        dx_write_json(report, root);
    } else {
        write_budget_text(&b, memory, size, unchecked);
    }
    free(unchecked.items);
    free(b.unbounded.items);
    return dx_finish_report(report);
}
