/* A check's verdict, and what it rests on. */
#include "report/views.h"

#include <inttypes.h>

const char *const dx_point_names[] = {"min", "opt", "max", "between"};

static const char *const verdict_names[] = {
    [DX_VERDICT_UNKNOWN] = "unknown", [DX_VERDICT_RUNS] = "runs", [DX_VERDICT_FAILS] = "fails"};

static bool has_shapes(const dx_check *check)
{
    return check->verdict != DX_VERDICT_FAILS || check->failing_point == DX_BETWEEN;
}

static bool counts_as_running(const dx_check *check)
{
    return check->verdict != DX_VERDICT_FAILS || check->has_only_holes;
}

static void add_cause(dx_report *report, dx_table *table, const dx_guard *guard)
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

static void add_broken_clauses(dx_report *report, dx_table *table, dx_check *check)
{
    uint32_t count = check->rejection.guard.op ? check->contract.count : 0;
    dx_expr *truths = dx_alloc_zeroed(report->ctx, count + 1, sizeof *truths);
    for (uint32_t i = 0; truths && i < count; i++)
        truths[i] = check->contract.items[i].condition;
    dx_apply_pins(&check->trial, truths, truths ? (int)count : 0);
    for (uint32_t i = 0; truths && i < count; i++)
        if (truths[i] == DX_FALSE)
            dx_add_guard_row(report, table, "requires", &check->contract.items[i]);
    free(truths);
}

/* The failing sizes, or else those of `sizes` that differ from them. */
static void put_sizes(dx_report *report, dx_text *out, const dx_check *check, const int64_t *sizes)
{
    const char *separator = "";
    for (uint32_t i = 0; i < check->listed; i++) {
        dx_pin pin = check->trial.pins.items[i];
        if (sizes && sizes[i] == pin.size)
            continue;
        dx_text_format(out, "%s%s = %" PRId64, separator, dx_legend_spell(&report->legend, pin.dim),
                       sizes ? sizes[i] : pin.size);
        separator = ", ";
    }
}

static void add_failure_rows(dx_report *report, dx_table *table, dx_check *check)
{
    if (check->is_profile) {
        dx_text *out = dx_table_subject(table, "profile");
        if (check->failing_point != DX_BETWEEN)
            dx_text_format(out, "does not run at its %s: ", dx_point_names[check->failing_point]);
        else
            dx_text_put(out, "does not run at ");
        put_sizes(report, out, check, NULL);
    }
    add_cause(report, table, &check->rejection.guard);
    if (!has_shapes(check))
        add_broken_clauses(report, table, check);
    for (uint32_t i = 0; i < check->nearest.count; i += check->listed)
        put_sizes(report, dx_table_subject(table, "nearest"), check, check->nearest.items + i);
}

static const char *meaning_of(const dx_check *check)
{
    if (check->verdict == DX_VERDICT_FAILS)
        return check->has_only_holes ? " at the sizes that its dims must skip" : "";
    if (check->verdict == DX_VERDICT_RUNS)
        return check->is_profile ? " at every size of the profile" : "";
    return check->unchecked.count ? ": not every op could be checked"
           : check->is_profile    ? ": not every size could be decided"
                                  : ": it depends on sizes that were not given";
}

static void write_text(dx_report *report, dx_check *check)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    if (has_shapes(check) && check->is_profile)
        dx_add_profile_rows(report, &table, check);
    if (check->verdict == DX_VERDICT_FAILS)
        add_failure_rows(report, &table, check);
    if (report->whole_graph)
        dx_add_graph_rows(report, &table);
    else
        dx_add_legend_rows(report, &table);
    dx_add_unchecked_rows(report, &table, check->unchecked);
    dx_text_format(dx_table_subject(&table, "verdict"), "%s%s", verdict_names[check->verdict],
                   meaning_of(check));
    dx_table_finish(&table, &report->out);
    if (report->whole_graph)
        dx_put_summary(report, &report->out);
}

static json_t *describe_sizes(dx_report *report, const dx_check *check, const int64_t *sizes)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < check->listed; i++) {
        dx_pin pin = check->trial.pins.items[i];
        dx_json_set(report, object, dx_legend_spell(&report->legend, pin.dim),
                    json_integer(sizes ? sizes[i] : pin.size));
    }
    return object;
}

/* The sizes that the suggestions give one dim: the nearest below its own, and the nearest above. */
static json_t *describe_neighbours(dx_report *report, const dx_check *check, uint32_t dim)
{
    int64_t own = check->trial.pins.items[dim].size, below = -1, above = INT64_MAX;
    for (uint32_t i = dim; i < check->nearest.count; i += check->listed) {
        int64_t size = check->nearest.items[i];
        below = size < own && size > below ? size : below;
        above = size > own && size < above ? size : above;
    }
    json_t *sizes = json_array();
    if (below >= 0)
        dx_json_append(report, sizes, json_integer(below));
    if (above < INT64_MAX)
        dx_json_append(report, sizes, json_integer(above));
    return sizes;
}

static void set_failure(dx_report *report, json_t *root, const dx_check *check)
{
    json_t *nearest = json_object(), *suggestions = json_array();
    for (uint32_t i = 0; i < check->listed; i++)
        dx_json_set(report, nearest, dx_legend_spell(&report->legend, check->dims.items[i].dim),
                    describe_neighbours(report, check, i));
    for (uint32_t i = 0; i < check->nearest.count; i += check->listed)
        dx_json_append(report, suggestions,
                       describe_sizes(report, check, check->nearest.items + i));
    if (check->is_profile)
        dx_json_set(report, root, "at", json_string_nocheck(dx_point_names[check->failing_point]));
    dx_json_set(report, root, "sizes", describe_sizes(report, check, NULL));
    dx_json_set(report, root, "broken", dx_json_guard(report, &check->rejection.guard));
    dx_json_set(report, root, "nearest", nearest);
    dx_json_set(report, root, "suggestions", suggestions);
}

static void write_json(dx_report *report, dx_check *check)
{
    json_t *root = report->whole_graph ? dx_json_graph(report) : json_object();
    dx_json_set(report, root, "verdict", json_string_nocheck(verdict_names[check->verdict]));
    dx_json_set(report, root, "runs", json_boolean(counts_as_running(check)));
    if (check->verdict == DX_VERDICT_FAILS)
        set_failure(report, root, check);
    if (has_shapes(check)) {
        dx_json_set(report, root, "open",
                    dx_json_guards(report, check->open.items, check->open.count));
        dx_json_set_unchecked(report, root, check->unchecked);
    }
    if (has_shapes(check) && check->is_profile)
        dx_json_set_profile(report, root, check);
    if (!report->whole_graph) {
        dx_json_set_named_dims(report, root);
        dx_json_set(report, root, "symbols", dx_json_symbols(report, NULL));
    }
    dx_write_json(report, root);
}

char *dx_report_check(dx_check *check, unsigned flags)
{
    if (!check)
        return NULL;
    dx_report report = dx_start_report(check->analysis, flags);
    if (has_shapes(check) && !check->is_profile)
        dx_show_whole_graph(&report);
    (report.as_json ? write_json : write_text)(&report, check);
    return dx_finish_report(&report);
}

static char *report_and_free(dx_analysis *analysis, dx_check *check, unsigned flags, bool *runs)
{
    if (analysis)
        *runs = check ? counts_as_running(check)
                      : dx_analysis_context(analysis)->status != DX_ERROR_CONTRADICTION;
    char *text = dx_report_check(check, flags);
    dx_check_free(check);
    return text;
}

char *dx_report_sizes(dx_analysis *analysis, const dx_sizes *sizes, size_t count, unsigned flags,
                      bool *runs)
{
    return report_and_free(analysis, dx_check_sizes(analysis, sizes, count), flags, runs);
}

char *dx_report_profile(dx_analysis *analysis, const dx_sizes *sizes, size_t count, unsigned flags,
                        bool *runs)
{
    return report_and_free(analysis, dx_check_profile(analysis, sizes, count), flags, runs);
}
