/* The report for people. */
#include "query/branches.h"
#include "query/spelling.h"
#include "report/views.h"

#include <inttypes.h>

enum {
    MAX_WARNINGS = 10, /* Shown by default. */
    MAX_ELEMENTS_SHOWN = 16,
    INDENT = 2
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

static void add_interface(dx_report *report, dx_table *table, const char *heading,
                          dx_value *const *values, uint32_t count)
{
    dx_like_list list = {0};
    for (uint32_t i = 0; i < count; i++) {
        dx_text_clear(&report->scratch);
        dx_put_value_label(&report->scratch, values[i]);
        const char *name = dx_keep_scratch(report);
        dx_put_shape_or_data(report, &report->scratch, values[i]);
        (void)dx_vec_push(report->ctx, list, (dx_like){name, dx_keep_scratch(report)});
    }
    if (!report->everything)
        dx_collapse(&report->legend.arena, list, false);
    for (uint32_t i = 0; i < list.count; i++) {
        if (!list.items[i].text)
            continue;
        dx_text_put(dx_table_subject(table, heading), list.items[i].text);
        dx_text_put(dx_table_remark(table), list.items[i].kind);
    }
    free(list.items);
}

void dx_put_branch_condition(dx_report *report, dx_text *out, const dx_block *branch)
{
    dx_expr condition = dx_block_condition(report->analysis, branch);
    dx_text_put(out, condition == DX_TRUE                        ? "always"
                     : dx_is_closed(report->analysis, condition) ? "if "
                                                                 : "depending on contents");
    if (condition != DX_TRUE && dx_is_closed(report->analysis, condition))
        dx_put_condition(report, out, condition);
}

void dx_add_branch_row(dx_report *report, dx_table *table, const char *heading,
                       const dx_block *branch, int indent)
{
    dx_text *out = dx_table_subject(table, heading);
    dx_text_format(out, "%*s", indent, "");
    dx_text_put_escaped(out, dx_branch_name(branch));
    dx_text_put(out, " of ");
    dx_put_op_label(out, branch->parent);
    dx_put_branch_condition(report, dx_table_remark(table), branch);
}

static void add_branches(dx_report *report, dx_table *table, const dx_op *holder, int indent)
{
    DX_EACH_REGION (region, holder) {
        if (!dx_is_live_branch(report->analysis, region->block))
            continue;
        dx_add_branch_row(report, table, "values", region->block, indent);
        for (uint32_t i = 0; i < region->block->ops.count; i++) {
            const dx_op *op = region->block->ops.items[i];
            for (uint32_t j = 0; j < op->result_count; j++) {
                if (dx_is_omitted(op, j))
                    continue;
                dx_text_format(dx_table_subject(table, "values"), "%*s", indent + INDENT, "");
                dx_put_value_label(&table->cells, &op->results[j]);
                dx_put_shape_or_data(report, dx_table_remark(table), &op->results[j]);
            }
            add_branches(report, table, op, indent + 2 * INDENT);
        }
    }
}

void dx_add_enclosing_rows(dx_report *report, dx_table *table, const dx_block *block)
{
    for (; block->parent; block = block->parent->block)
        if (dx_is_live_branch(report->analysis, block))
            dx_add_branch_row(report, table, "within", block, 0);
}

static void add_values(dx_report *report, dx_table *table)
{
    const dx_block *top = dx_graph_of(report->analysis)->top;
    if (report->whole_graph)
        add_interface(report, table, "inputs", top->inputs.items, top->inputs.count);
    for (uint32_t i = 0; i < report->values.count && (report->everything || !report->whole_graph);
         i++) {
        const dx_value *value = report->values.items[i];
        dx_add_value_row(report, table, "values", value);
        dx_add_enclosing_rows(report, table, value->block);
        if (report->everything && value->op &&
            (i + 1 == report->values.count || report->values.items[i + 1]->op != value->op))
            add_branches(report, table, value->op, INDENT);
    }
    if (report->whole_graph)
        add_interface(report, table, "outputs", top->outputs.items, top->outputs.count);
    dx_table_break(table);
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

static void add_named_dims(dx_report *report, dx_table *table)
{
    dx_expr dim, formula;
    for (size_t i = 0; (dim = dx_analysis_named_dim(report->analysis, i, &formula)); i++) {
        dx_text_put(dx_table_subject(table, "derived"), dx_expr_symbol_name(report->ctx, dim));
        dx_legend_print(&report->legend, dx_table_remark(table), formula);
        dx_text_put(&table->cells, ", from its name");
    }
}

/* Runs are collapsed only if the names and the file's spellings have the same ones. */
static void add_spellings(dx_report *report, dx_table *table)
{
    dx_like_list lists[4] = {0}; /* Names and spellings, and then both collapsed. */
    for (uint32_t i = 0; i < report->legend.entries.count; i++) {
        dx_legend_entry entry = report->legend.entries.items[i];
        const char *label = dx_label_of(dx_graph_of(report->analysis), entry.e);
        for (int j = 0; label && !dx_is_substituted(report->analysis, entry.e) && j < 4; j++)
            (void)dx_vec_push(report->ctx, lists[j], (dx_like){j % 2 ? label : entry.name, ""});
    }
    uint32_t count = report->ctx->out_of_memory ? 0 : lists[0].count;
    dx_collapse(&report->legend.arena, lists[2], false);
    dx_collapse(&report->legend.arena, lists[3], false);
    const dx_like_list *shown = report->everything ? lists : lists + 2;
    for (uint32_t i = 0; i < count; i++)
        shown = !lists[2].items[i].text == !lists[3].items[i].text ? shown : lists;
    for (uint32_t i = 0; i < count; i++) {
        if (!shown[0].items[i].text)
            continue;
        dx_text_put(dx_table_subject(table, "where"), shown[0].items[i].text);
        dx_text_put(dx_table_remark(table), "'");
        dx_text_put_escaped(&table->cells, shown[1].items[i].text);
        dx_text_put(&table->cells, "' in the file");
    }
    for (int j = 0; j < 4; j++)
        free(lists[j].items);
}

/* Input dims need no entry: the inputs show them. */
void dx_add_legend_rows(dx_report *report, dx_table *table)
{
    dx_table_break(table);
    add_named_dims(report, table);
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
    add_spellings(report, table);
}

static void add_warnings(dx_report *report, dx_table *table)
{
    dx_like_list list = {0};
    for (size_t i = 0; i < dx_analysis_warning_count(report->analysis); i++)
        (void)dx_vec_push(report->ctx, list,
                          (dx_like){dx_analysis_warning(report->analysis, i), ""});
    if (!report->everything)
        dx_collapse(&report->legend.arena, list, false);
    uint32_t count = 0;
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i].text)
            list.items[count++] = list.items[i];
    uint32_t shown = report->everything || count <= MAX_WARNINGS ? count : MAX_WARNINGS - 1;
    for (uint32_t i = 0; i < shown; i++)
        dx_text_put(dx_table_subject(table, "warnings"), list.items[i].text);
    if (shown < count)
        dx_text_format(dx_table_subject(table, "warnings"), "and %u more",
                       (unsigned)(count - shown));
    free(list.items);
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
    dx_add_required_rows(report, table);
    dx_add_note_rows(report, table);
    dx_add_assumed_rows(report, table);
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
