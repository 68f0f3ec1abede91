/* Whether a graph runs at given sizes. */
#include "report/views.h"

#include <inttypes.h>

static void add_failure(dx_report *report, dx_table *table, const dx_guard *guard)
{
    dx_text *out = dx_table_subject(table, "fails");
    if (!guard->op) {
        dx_legend_print(&report->legend, out, guard->reason.a);
        dx_text_put(out, " cannot be ");
        dx_legend_print(&report->legend, out, guard->reason.b);
        dx_text_put(out, ", given the other sizes and the assumptions");
        return;
    }
    dx_put_op_label_and_type(out, guard->op);
    dx_text_put(out, " ");
    dx_print_reason(out, guard->reason, dx_legend_print, &report->legend);
}

static void add_broken_clauses(dx_report *report, dx_table *table, dx_trial *trial)
{
    dx_guard_list contract = dx_contract(report->analysis, DX_GUARD_REQUIRED);
    for (uint32_t i = 0; i < contract.count; i++) {
        dx_expr truth = contract.items[i].condition;
        dx_apply_pins(trial, &truth, 1);
        if (truth == DX_FALSE)
            dx_add_guard_row(report, table, "requires", &contract.items[i]);
    }
    free(contract.items);
}

static void add_nearest(dx_report *report, dx_table *table, dx_expr dim, dx_neighbours nearest)
{
    dx_text *out = dx_table_subject(table, "nearest");
    dx_legend_print(&report->legend, out, dim);
    dx_text_format(out, " = %" PRId64,
                   nearest.below == DX_UNPINNED ? nearest.above : nearest.below);
    if (nearest.below != DX_UNPINNED && nearest.above != DX_UNPINNED)
        dx_text_format(out, " or %" PRId64, nearest.above);
}

static void write_rejection_as_json(dx_report *report, dx_trial *trial, const char *point)
{
    json_t *root = json_object(), *all = json_object();
    dx_rejection rejection = dx_try_pins(trial);
    for (uint32_t i = 0; i < trial->pins.count; i++) {
        dx_neighbours nearest = dx_nearest_sizes(trial, i);
        json_t *sizes = json_array();
        if (nearest.below != DX_UNPINNED)
            dx_json_append(report, sizes, json_integer(nearest.below));
        if (nearest.above != DX_UNPINNED)
            dx_json_append(report, sizes, json_integer(nearest.above));
        dx_json_set(report, all, dx_legend_spell(&report->legend, trial->pins.items[i].dim), sizes);
    }
    dx_json_set(report, root, "runs", json_false());
    if (point)
        dx_json_set(report, root, "at", json_string_nocheck(point));
    dx_json_set(report, root, "broken", dx_json_guard(report, &rejection.guard));
    dx_json_set(report, root, "nearest", all);
    dx_json_set(report, root, "symbols", dx_json_symbols(report, NULL));
    dx_write_json(report, root);
}

void dx_write_rejection(dx_report *report, dx_trial *trial, const char *point)
{
    if (report->as_json) {
        write_rejection_as_json(report, trial, point);
        return;
    }
    dx_table table = {.cells = {.ctx = report->ctx}};
    if (point)
        dx_text_format(dx_table_subject(&table, "profile"), "does not run at its %s", point);
    dx_rejection rejection = dx_try_pins(trial);
    add_failure(report, &table, &rejection.guard);
    if (rejection.guard.op)
        add_broken_clauses(report, &table, trial);
    for (uint32_t i = 0; i < trial->pins.count; i++) {
        dx_neighbours nearest = dx_nearest_sizes(trial, i);
        if (nearest.below != DX_UNPINNED || nearest.above != DX_UNPINNED)
            add_nearest(report, &table, trial->pins.items[i].dim, nearest);
    }
    dx_add_legend_rows(report, &table);
    dx_table_finish(&table, &report->out);
}

/* Inferring again with numbers also settles what rounding left open. */
static dx_status write_shapes(dx_report *report, const dx_trial *trial)
{
    dx_status status = dx_infer_pinned(trial);
    if (status != DX_OK)
        return status;
    dx_show_whole_graph(report);
    if (report->as_json) {
        json_t *root = dx_json_graph(report);
        dx_json_set(report, root, "runs", json_true());
        dx_write_json(report, root);
    } else {
        dx_write_text(report);
    }
    return DX_OK;
}

char *dx_report_sizes(dx_analysis *analysis, const dx_sizes *sizes, size_t count, unsigned flags,
                      bool *runs)
{
    if (!analysis)
        return NULL;
    uint32_t stated = dx_stated_fact_count(analysis);
    dx_trial trial;
    dx_status status = dx_start_trial_at(analysis, sizes, count, &trial);
    dx_report report = dx_start_report(analysis, flags);

    bool rejected = status == DX_OK && dx_try_pins(&trial).rejected;
    if (rejected)
        dx_write_rejection(&report, &trial, NULL);
    else if (status == DX_OK)
        status = write_shapes(&report, &trial);
    *runs = !rejected && status != DX_ERROR_CONTRADICTION;
    dx_end_trial(&trial);
    dx_retract_facts(analysis, stated);
    report.failed = status != DX_OK;
    return dx_finish_report(&report);
}
