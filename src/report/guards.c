/* What a model requires and what is assumed, for people. */
#include "report/views.h"

enum {
    MAX_ROW_WIDTH = 150,  /* Beyond it, only --all gives the reason beside the op. */
    MAX_LIMITS_WIDTH = 64 /* Of the limits that are spelled out on their one line. */
};

static void add_row(dx_report *report, dx_table *table, const char *heading, const char *condition,
                    const dx_guard *guard)
{
    dx_text_put(dx_table_subject(table, heading), condition);
    dx_text *out = dx_table_remark(table);
    if (!guard->op) {
        dx_text_put(out, "as asked");
        return;
    }
    dx_text_clear(&report->scratch);
    dx_put_op_label(&report->scratch, guard->op);
    dx_text_put(&report->scratch, " ");
    dx_print_reason(&report->scratch, guard->reason, dx_legend_print, &report->legend);
    if (report->everything || strlen(condition) + report->scratch.bytes.count <= MAX_ROW_WIDTH) {
        dx_text_put(out, dx_text_view(&report->scratch));
    } else {
        dx_text_put(out, "for ");
        dx_put_op_label_and_type(out, guard->op);
    }
}

static const char *spell(dx_report *report, dx_expr condition)
{
    dx_text_clear(&report->scratch);
    dx_put_condition(report, &report->scratch, condition);
    return dx_keep_scratch(report);
}

void dx_add_guard_row(dx_report *report, dx_table *table, const char *heading,
                      const dx_guard *guard)
{
    add_row(report, table, heading, spell(report, guard->condition), guard);
}

/* One text for each guard, or NULL where an earlier pattern covers it. */
static dx_like_list spell_guards(dx_report *report, dx_guard_list guards)
{
    dx_like_list list = {0};
    for (uint32_t i = 0; i < guards.count; i++)
        (void)dx_vec_push(report->ctx, list,
                          (dx_like){spell(report, guards.items[i].condition), ""});
    if (!report->everything)
        dx_collapse(&report->legend.arena, list, true);
    return list;
}

static void add_rows(dx_report *report, dx_table *table, const char *heading, dx_guard_list guards)
{
    dx_like_list list = spell_guards(report, guards);
    for (uint32_t i = 0; i < list.count && i < guards.count; i++)
        if (list.items[i].text)
            add_row(report, table, heading, list.items[i].text, &guards.items[i]);
    free(list.items);
    free(guards.items);
}

/* Leaves them in the report's scratch text. */
static const char *join(dx_report *report, dx_guard_list guards)
{
    dx_like_list list = spell_guards(report, guards);
    dx_text_clear(&report->scratch);
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i].text)
            dx_text_format(&report->scratch, "%s%s", i ? ", " : "", list.items[i].text);
    free(list.items);
    return dx_text_view(&report->scratch);
}

/* The shapes already show a multiple that was typed as 32*h, and a row of its own a dim that
 * follows its name. */
static bool is_evident(dx_report *report, const dx_guard *guard)
{
    dx_expr dim, formula;
    for (size_t i = 0; guard->kind == DX_GUARD_STATED &&
                       (dim = dx_analysis_named_dim(report->analysis, i, &formula));
         i++)
        if (guard->condition == dx_eq(dx_root_env(report->ctx), dim, formula))
            return true;
    return dx_legend_in_units(&report->legend, guard->condition) == DX_TRUE;
}

static dx_guard_list list_guards(dx_report *report, dx_guard_kind kind)
{
    if (!report->everything && (kind == DX_GUARD_REQUIRED || kind == DX_GUARD_ASSUMED))
        return dx_contract(report->analysis, kind);
    dx_guard_list list = {0};
    for (uint32_t i = 0; i < dx_guards_of(report->analysis).count; i++) {
        dx_guard guard = dx_guards_of(report->analysis).items[i];
        if (guard.kind == kind && !is_evident(report, &guard))
            (void)dx_vec_push(report->ctx, list, guard);
    }
    return list;
}

void dx_add_required_rows(dx_report *report, dx_table *table)
{
    add_rows(report, table, "requires", list_guards(report, DX_GUARD_REQUIRED));
}

static bool only_limits_a_number(const dx_guard *guard)
{
    return guard->reason.text &&
           (strstr(guard->reason.text, "int32") || strstr(guard->reason.text, "floating point"));
}

static void add_limits(dx_report *report, dx_table *table, dx_guard_list limits)
{
    const char *text = join(report, limits);
    dx_text *out = dx_table_subject(table, "assumes");
    if (strlen(text) <= MAX_LIMITS_WIDTH)
        dx_text_format(out, "%s, so that sizes fit in int32 or float32", text);
    else
        dx_text_format(out, "that sizes fit in int32 or float32; --all lists the limits");
}

void dx_add_assumed_rows(dx_report *report, dx_table *table)
{
    add_rows(report, table, "assumes", list_guards(report, DX_GUARD_STATED));
    dx_guard_list defaults = list_guards(report, DX_GUARD_DEFAULT),
                  assumed = list_guards(report, DX_GUARD_ASSUMED), limits = {0};
    if (defaults.count)
        dx_text_put(dx_table_subject(table, "assumes"), join(report, defaults));
    uint32_t others = 0;
    for (uint32_t i = 0; i < assumed.count; i++)
        if (report->everything || !only_limits_a_number(&assumed.items[i]))
            assumed.items[others++] = assumed.items[i];
        else
            (void)dx_vec_push(report->ctx, limits, assumed.items[i]);
    assumed.count = others;
    add_rows(report, table, "assumes", assumed);
    if (limits.count)
        add_limits(report, table, limits);
    dx_add_trusted_rows(report, table);
    free(defaults.items);
    free(limits.items);
}
