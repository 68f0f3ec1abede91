/* The results of running and checking each group's kernel. */
#include "report/views.h"
#include "runtime/reference/validate.h"

#include <inttypes.h>

/* In integers, which no locale changes. */
static void put_tenths(dx_text *out, double number, const char *unit)
{
    int64_t tenths = (int64_t)(10 * number + 0.5);
    dx_text_format(out, "%6" PRId64 ".%d %s", tenths / 10, (int)(tenths % 10), unit);
}

static void add_row(dx_table *table, size_t number, const dx_group *group, const dx_validation *c)
{
    dx_put_variant(dx_add_group_row(table, number), c->variant);
    dx_text *out = dx_table_remark(table);
    put_tenths(out, c->seconds * 1e6, "us ");
    put_tenths(out, c->elements && c->seconds > 0 ? (double)c->bytes / c->seconds * 1e-9 : 0,
               "GB/s  ");
    dx_text_put(out, *c->problem ? "WRONG " : "right ");
    dx_put_value_label(out, dx_outside_borders(group->outputs[0].value));
    if (*c->problem)
        dx_text_format(out, ": %s", c->problem);
    else if (c->undecided)
        dx_text_format(out, " (rounding decides %" PRId64 " of %" PRId64 " elements)", c->undecided,
                       c->elements);
}

static json_t *json_row(dx_report *report, const dx_group *group, const dx_validation *c)
{
    json_t *object = dx_json_group(report, group);
    dx_json_set(report, object, "variant", dx_json_variant(report, c->variant));
    dx_json_set(report, object, "seconds", json_real(c->seconds));
    dx_json_set(report, object, "bytes", json_integer(c->bytes));
    dx_json_set(report, object, "elements", json_integer(c->elements));
    dx_json_set(report, object, "undecided", json_integer(c->undecided));
    dx_json_set(report, object, "problem", *c->problem ? json_string(c->problem) : json_null());
    return object;
}

static void write_json(dx_report *report, const dx_launcher *launcher,
                       const dx_validation *validations)
{
    json_t *root = json_object(), *groups = json_array();
    for (size_t i = 0; i < launcher->count; i++)
        dx_json_append(report, groups,
                       json_row(report, launcher->launches[i].kernel.group, &validations[i]));
    dx_json_set(report, root, "device", json_string_nocheck(dx_device_name(launcher->device)));
    dx_json_set(report, root, "groups", groups);
    dx_json_set(report, root, "symbols", dx_json_symbols(report, NULL));
    dx_write_json(report, root);
}

static void write_text(dx_report *report, const dx_launcher *launcher,
                       const dx_validation *validations)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    size_t right = 0;
    dx_text_put_escaped(dx_table_subject(&table, "device"), dx_device_name(launcher->device));
    for (size_t i = 0; i < launcher->count; i++) {
        add_row(&table, i, launcher->launches[i].kernel.group, &validations[i]);
        right += !*validations[i].problem;
    }
    dx_table_finish(&table, &report->out);
    dx_text_format(&report->out, "%zu of %zu groups match the evaluator; %zu kernels compiled\n",
                   right, launcher->count, dx_device_kernel_count(launcher->device));
}

char *dx_report_run(dx_launcher *launcher, unsigned flags, bool *agrees)
{
    if (!launcher)
        return NULL;
    dx_context *ctx = dx_analysis_context(launcher->analysis);
    if (!launcher->device || !launcher->is_bound || !agrees) {
        dx_fail(ctx, DX_ERROR_ARGUMENT, "a run needs a device, bound sizes and a place to answer");
        return NULL;
    }
    dx_validation *validations = dx_validate_groups(launcher, agrees);
    if (!validations)
        return NULL;
    dx_report report = dx_start_report(launcher->analysis, flags);
    (report.as_json ? write_json : write_text)(&report, launcher, validations);
    free(validations);
    return dx_finish_report(&report);
}
