/* A memory plan's slots and totals. */
#include "runtime/plan/memory.h"
#include "report/views.h"

static void add_bytes(dx_report *report, dx_table *table, const char *heading, dx_expr bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    dx_text *out = dx_table_subject(table, heading);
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

static void write_text(dx_report *report, const dx_memory *memory)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    for (uint32_t i = 0; i < memory->slots.count && report->everything; i++)
        add_bytes(report, &table, "slots", dx_memory_slot_bytes(memory, i));
    add_bytes(report, &table, "peak", dx_memory_peak_bytes(memory));
    add_bytes(report, &table, "planned", dx_memory_total_bytes(memory));
    if (memory->unsized_count)
        dx_text_format(dx_table_subject(&table, "warnings"),
                       "%u values of unknown size are left out", (unsigned)memory->unsized_count);
    dx_add_legend_rows(report, &table);
    dx_table_finish(&table, &report->out);
    dx_text_format(&report->out, "%u tensors in %u slots\n", (unsigned)memory->tensor_count,
                   (unsigned)memory->slots.count);
}

static void write_json(dx_report *report, const dx_memory *memory)
{
    json_t *root = json_object(), *slots = json_array(), *places = json_object();
    for (uint32_t i = 0; i < memory->slots.count; i++)
        dx_json_append(report, slots, dx_json_expression(report, dx_memory_slot_bytes(memory, i)));
    dx_show_whole_graph(report);
    for (uint32_t i = 0; i < report->values.count; i++) {
        int64_t slot = dx_memory_slot_of(memory, report->values.items[i]);
        if (slot >= 0)
            dx_json_set(report, places, dx_json_key(report, report->values.items[i]),
                        json_integer(slot));
    }
    dx_json_set(report, root, "peak", dx_json_expression(report, dx_memory_peak_bytes(memory)));
    dx_json_set(report, root, "planned", dx_json_expression(report, dx_memory_total_bytes(memory)));
    dx_json_set(report, root, "unsized", json_integer(memory->unsized_count));
    dx_json_set(report, root, "slots", slots);
    dx_json_set(report, root, "slot_of", places);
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
