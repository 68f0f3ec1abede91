/* The report for people. */
#include "report/views.h"

#include <inttypes.h>

enum {
    MAX_WARNINGS = 10, /* Shown by default. */
    MAX_ELEMENTS_SHOWN = 16
};

void dx_put_shape_or_data(dx_report *report, dx_text *out, const dx_value *value)
{
    const dx_shape *shape = dx_shown_shape(report, value);
    dx_print_shape_with(out, shape, dx_legend_print, &report->legend);
    size_t count = dx_shape_element_count(shape), known = 0;
    for (size_t i = 0; i < count; i++)
        known += shape->elements[i] != DX_NO_EXPR;
    if (!known || count > MAX_ELEMENTS_SHOWN)
        return;
    dx_text_put(out, " = ");
    if (shape->rank)
        dx_print_list_with(out, shape->elements, (int)count, dx_legend_print, &report->legend);
    else
        dx_legend_print(&report->legend, out, shape->elements[0]);
}

void dx_add_value_row(dx_report *report, dx_table *table, const char *heading,
                      const dx_value *value)
{
    dx_put_value_label(dx_table_subject(table, heading), value);
    dx_put_shape_or_data(report, dx_table_remark(table), value);
}

static void add_values(dx_report *report, dx_table *table)
{
    const dx_block *top = dx_graph_of(report->analysis)->top;
    for (uint32_t i = 0; i < top->inputs.count && report->whole_graph; i++)
        dx_add_value_row(report, table, "inputs", top->inputs.items[i]);
    for (uint32_t i = 0; i < report->values.count && (report->everything || !report->whole_graph);
         i++)
        dx_add_value_row(report, table, "values", report->values.items[i]);
    for (uint32_t i = 0; i < top->outputs.count && report->whole_graph; i++)
        dx_add_value_row(report, table, "outputs", top->outputs.items[i]);
}

void dx_add_guard_row(dx_report *report, dx_table *table, const char *heading,
                      const dx_guard *guard)
{
    dx_legend_print(&report->legend, dx_table_subject(table, heading), guard->condition);
    dx_text *out = dx_table_remark(table);
    if (!guard->op) {
        dx_text_put(out, "as asked");
        return;
    }
    dx_put_op_label(out, guard->op);
    dx_text_put(out, " ");
    dx_print_reason(out, guard->reason, dx_legend_print, &report->legend);
}

static void add_guards(dx_report *report, dx_table *table, const char *heading, dx_guard_kind kind)
{
    dx_analysis *analysis = report->analysis;
    bool reduced = !report->everything && kind != DX_GUARD_STATED;
    dx_guard_list contract = reduced ? dx_contract(analysis, kind) : (dx_guard_list){0};
    const dx_guard *guards = reduced ? contract.items : dx_guards_of(analysis).items;
    for (uint32_t i = 0; i < (reduced ? contract.count : dx_guards_of(analysis).count); i++)
        if (guards[i].kind == kind)
            dx_add_guard_row(report, table, heading, &guards[i]);
    free(contract.items);
}

static void add_defaults(dx_report *report, dx_table *table)
{
    const dx_analysis *analysis = report->analysis;
    dx_text *out = NULL;
    for (uint32_t i = 0; i < dx_guards_of(analysis).count; i++) {
        if (dx_guards_of(analysis).items[i].kind != DX_GUARD_DEFAULT)
            continue;
        if (out)
            dx_text_put(out, ", ");
        else
            out = dx_table_subject(table, "assumes");
        dx_legend_print(&report->legend, out, dx_guards_of(analysis).items[i].condition);
    }
}

static void describe_symbol(dx_report *report, dx_text *out, dx_expr symbol,
                            const dx_origin *origin)
{
    if (origin->position < 0)
        dx_text_put(out, "the length of ");
    else
        dx_text_format(out, "%s %d of ", origin->is_element ? "element" : "axis", origin->position);
    dx_put_value_label(out, origin->value);
    dx_range range = {INT64_MIN, INT64_MAX, 1, 0};
    dx_env_range(dx_env_of(report->analysis), symbol, &range);
    if (range.min != INT64_MIN && range.max != INT64_MAX)
        dx_text_format(out, ", from %" PRId64 " to %" PRId64, range.min, range.max);
}

/* Input dims need no entry: the inputs show them. */
void dx_add_legend_rows(dx_report *report, dx_table *table)
{
    for (uint32_t i = 0; i < report->legend.entries.count; i++) {
        dx_legend_entry entry = report->legend.entries.items[i];
        const dx_origin *origin = dx_origin_of(report->analysis, entry.e);
        dx_expr shown = dx_present(dx_env_of(report->analysis),
                                   dx_simplify(dx_env_of(report->analysis), entry.e));
        bool is_evident = !origin || (origin->cause == DX_CAUSE_INPUT &&
                                      (shown == entry.e || dx_is_small(shown)));
        if (!entry.is_alias && is_evident)
            continue;
        dx_text_put(dx_table_subject(table, "where"), entry.name);
        if (entry.is_alias)
            dx_legend_define(&report->legend, dx_table_remark(table), entry);
        else
            describe_symbol(report, dx_table_remark(table), entry.e, origin);
    }
}

static void add_warnings(dx_report *report, dx_table *table)
{
    size_t count = dx_analysis_warning_count(report->analysis);
    size_t shown = report->everything || count <= MAX_WARNINGS ? count : MAX_WARNINGS - 1;
    for (size_t i = 0; i < shown; i++)
        dx_text_put(dx_table_subject(table, "warnings"), dx_analysis_warning(report->analysis, i));
    if (shown < count)
        dx_text_format(dx_table_subject(table, "warnings"), "and %u more",
                       (unsigned)(count - shown));
}

static bool is_closed(const dx_analysis *analysis, const dx_shape *shape)
{
    for (int i = 0; i < shape->rank; i++)
        if (!dx_is_closed(analysis, shape->dims[i]))
            return false;
    return shape->dtype &&
           (!shape->items || shape->element_count || is_closed(analysis, shape->items[0]));
}

void dx_put_summary(dx_report *report, dx_text *out)
{
    unsigned count = report->values.count, unranked = 0, open = 0;
    for (uint32_t i = 0; i < count; i++) {
        const dx_shape *shape = dx_shown_shape(report, report->values.items[i]);
        unranked += shape->rank < 0;
        open += shape->rank >= 0 && !is_closed(report->analysis, shape);
    }
    dx_text_format(out, "%u value%s", count, count == 1 ? "" : "s");
    if (open || unranked)
        dx_text_format(out, ": %u in closed form", count - open - unranked);
    else if (count)
        dx_text_put(out, count == 1 ? ", in closed form" : ", all in closed form");
    if (open)
        dx_text_format(out, ", %u with sizes that the input shapes do not tell", open);
    if (unranked)
        dx_text_format(out, ", %u of unknown rank", unranked);
    dx_text_put(out, "\n");
}

void dx_add_graph_rows(dx_report *report, dx_table *table)
{
    add_values(report, table);
    add_guards(report, table, "requires", DX_GUARD_REQUIRED);
    dx_add_note_rows(report, table);
    add_guards(report, table, "assumes", DX_GUARD_STATED);
    add_defaults(report, table);
    add_guards(report, table, "assumes", DX_GUARD_ASSUMED);
    dx_add_legend_rows(report, table);
    add_warnings(report, table);
}

void dx_write_text(dx_report *report)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    dx_add_graph_rows(report, &table);
    if (report->whole_graph) {
        dx_note_list unchecked = dx_notes_of(report->analysis, DX_NOTE_UNCHECKED);
        dx_add_unchecked_rows(report, &table, unchecked);
        if (!unchecked.count)
            dx_text_put(dx_table_subject(&table, "exact"),
                        "every input that meets these conditions runs");
        free(unchecked.items);
    }
    dx_table_finish(&table, &report->out);
    if (report->whole_graph)
        dx_put_summary(report, &report->out);
}
