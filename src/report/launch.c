/* A launcher's launches, as numbers, as formulas or as C. */
#include "report/views.h"
#include "runtime/plan/launcher.h"

#include <inttypes.h>

static const char *const setting_names[DX_SETTING_COUNT] = {"variant", "grid",      "block",
                                                            "shared",  "workspace", "splits"};

dx_text *dx_add_group_row(dx_table *table, size_t number)
{
    dx_text *out = dx_table_subject(table, "groups");
    dx_text_format(out, "%-3zu ", number);
    return out;
}

json_t *dx_json_variant(dx_report *report, int variant)
{
    dx_text_clear(&report->scratch);
    dx_put_variant(&report->scratch, variant);
    return json_string(dx_text_view(&report->scratch));
}

static int64_t launch_count(const dx_launcher *launcher, const dx_launch *launch)
{
    int64_t count = 0;
    for (int stage = 0; stage < dx_stage_count(launch); stage++)
        count += (dx_stage_blocks(launch, stage) - 1) / launcher->limits.max_grid + 1;
    return count;
}

/* The blocks past the limit go to further launches. */
static int64_t setting_at(const dx_launcher *launcher, const dx_launch *launch, int setting)
{
    int64_t most = setting == DX_BLOCKS ? launcher->limits.max_grid : INT64_MAX;
    return launch->settings[setting] < most ? launch->settings[setting] : most;
}

static void add_numbers(dx_table *table, const dx_launcher *launcher, size_t number)
{
    const dx_launch *launch = &launcher->launches[number];
    int64_t launches = launch_count(launcher, launch);
    dx_text *out = dx_add_group_row(table, number);
    if (launches)
        dx_put_variant(out, (int)launch->settings[DX_VARIANT]);
    else
        dx_text_put(out, "empty");
    out = dx_table_remark(table);
    int last = !launches ? 0 : launch->settings[DX_SPLITS] > 1 ? DX_SPLITS : DX_SHARED;
    for (int i = DX_BLOCKS; i <= last; i++)
        dx_text_format(out, "%s %" PRId64 ", ", setting_names[i], setting_at(launcher, launch, i));
    dx_text_format(out, "%" PRId64 " launch%s -> ", launches, launches == 1 ? "" : "es");
    dx_put_value_label(out, dx_outside_borders(launch->kernel.group->outputs[0].value));
}

static dx_expr shown(const dx_report *report, dx_expr e)
{
    return dx_present(dx_env_of(report->analysis), e);
}

static const char *spelled(dx_report *report, dx_expr e)
{
    return dx_legend_spell(&report->legend, shown(report, e));
}

static void add_condition(dx_report *report, dx_table *table, const char *name, dx_expr holds,
                          const char *always)
{
    if (!holds || holds == DX_FALSE)
        return;
    dx_text_format(dx_table_subject(table, "groups"), "    %s", name);
    dx_text_format(dx_table_remark(table), holds == DX_TRUE ? "%s" : "if %s",
                   holds == DX_TRUE ? always : spelled(report, holds));
}

static void add_formulas(dx_report *report, dx_table *table, const dx_kernel *kernel, size_t number)
{
    dx_put_value_label(dx_add_group_row(table, number),
                       dx_outside_borders(kernel->group->outputs[0].value));
    const char *always = "always";
    for (int tiling = 0; tiling < DX_TILING_COUNT; tiling++) {
        const dx_geometry *g = &kernel->geometries[tiling];
        if (!g->is_picked)
            continue;
        add_condition(report, table, dx_tiling_name((dx_tiling)tiling), g->is_picked, always);
        always = "otherwise";
        for (int i = DX_BLOCKS; i <= (g->settings[DX_SPLITS] == DX_ONE ? DX_SHARED : DX_SPLITS);
             i++) {
            dx_text_format(dx_table_subject(table, "groups"), "      %s", setting_names[i]);
            dx_text_put(dx_table_remark(table), spelled(report, g->settings[i]));
        }
    }
    add_condition(report, table, "vector", kernel->is_vector, "always");
    add_condition(report, table, "wide", kernel->is_wide, "always");
}

static void write_text(dx_report *report, const dx_launcher *launcher)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    unsigned variants = 0;
    for (size_t i = 0; i < launcher->count; i++) {
        if (launcher->is_bound)
            add_numbers(&table, launcher, i);
        else
            add_formulas(report, &table, &launcher->launches[i].kernel, i);
        for (int variant = 0; variant < DX_VARIANT_COUNT; variant++)
            variants += dx_has_variant(&launcher->launches[i].kernel, variant);
    }
    dx_add_legend_rows(report, &table);
    dx_table_finish(&table, &report->out);
    dx_text_format(&report->out, "%zu groups with %u variants; a shape program of %zu steps\n",
                   launcher->count, variants, dx_program_register_count(launcher->program));
}

static void set_expression(dx_report *report, json_t *object, const char *key, dx_expr e)
{
    dx_json_set(report, object, key, dx_json_expression(report, shown(report, e)));
}

static json_t *json_formulas(dx_report *report, const dx_kernel *kernel)
{
    json_t *object = json_object(), *tilings = json_array();
    for (int tiling = 0; tiling < DX_TILING_COUNT; tiling++) {
        const dx_geometry *g = &kernel->geometries[tiling];
        if (!g->is_picked)
            continue;
        json_t *entry = json_object();
        dx_json_set(report, entry, "name", json_string(dx_tiling_name((dx_tiling)tiling)));
        set_expression(report, entry, "if", g->is_picked);
        for (int i = DX_BLOCKS; i < DX_SETTING_COUNT; i++)
            set_expression(report, entry, setting_names[i], g->settings[i]);
        dx_json_append(report, tilings, entry);
    }
    dx_json_set(report, object, "tilings", tilings);
    set_expression(report, object, "vector", kernel->is_vector);
    set_expression(report, object, "wide", kernel->is_wide);
    return object;
}

static json_t *json_numbers(dx_report *report, const dx_launcher *launcher, const dx_launch *launch)
{
    json_t *object = json_object();
    dx_json_set(report, object, "variant",
                dx_json_variant(report, (int)launch->settings[DX_VARIANT]));
    for (int i = DX_BLOCKS; i < DX_SETTING_COUNT; i++)
        dx_json_set(report, object, setting_names[i],
                    json_integer(setting_at(launcher, launch, i)));
    dx_json_set(report, object, "launches", json_integer(launch_count(launcher, launch)));
    return object;
}

static void write_json(dx_report *report, const dx_launcher *launcher)
{
    json_t *root = json_object(), *groups = json_array();
    for (size_t i = 0; i < launcher->count; i++) {
        const dx_launch *launch = &launcher->launches[i];
        json_t *group = dx_json_group(report, launch->kernel.group);
        dx_json_set(report, group, "formulas", json_formulas(report, &launch->kernel));
        if (launcher->is_bound)
            dx_json_set(report, group, "launch", json_numbers(report, launcher, launch));
        dx_json_append(report, groups, group);
    }
    dx_json_set(report, root, "groups", groups);
    dx_json_set(report, root, "symbols", dx_json_symbols(report, NULL));
    dx_write_json(report, root);
}

char *dx_report_launches(const dx_launcher *launcher, unsigned flags)
{
    if (!launcher)
        return NULL;
    dx_report report = dx_start_report(launcher->analysis, flags);
    (report.as_json ? write_json : write_text)(&report, launcher);
    return dx_finish_report(&report);
}

/* It names no value, since a name could end the comment. */
static void describe_program(dx_text *out, const dx_launcher *launcher)
{
    dx_text_put(out, "/* Arguments: the dims of all inputs in order, then any sizes that depend on "
                     "contents.\n");
    for (size_t i = 0; i < dx_program_parameter_count(launcher->program); i++) {
        dx_text_format(out, " *   %-5zu ", i);
        dx_print(dx_env_of(launcher->analysis), out, dx_program_parameter(launcher->program, i));
        dx_text_put(out, "\n");
    }
    dx_text_put(out, " *\n * Results: each group has, in this order,\n"
                     " *   variant     1 if vector, plus 2 if wide, plus");
    for (int tiling = 0; tiling < DX_TILING_COUNT; tiling++)
        dx_text_format(out, "\n *                 %d if %s", DX_FORMS * tiling,
                       dx_tiling_name((dx_tiling)tiling));
    dx_text_put(out, "\n *   grid        blocks in all; 0 if there is nothing to launch\n"
                     " *   block       threads in a block\n"
                     " *   shared      bytes of shared memory in a block\n"
                     " *   workspace   bytes\n"
                     " *   splits      blocks that share a row\n"
                     " *   buffers     the bytes of each input, and then of each output\n"
                     " *   sizes       the kernel's arguments\n");
    for (size_t i = 0; i < launcher->count; i++) {
        const dx_launch *launch = &launcher->launches[i];
        dx_text_format(out,
                       " * Group %zu starts at result %" PRIu32 ", with %d buffers and %" PRIu32
                       " sizes.\n",
                       i, launch->first_result, dx_buffer_count(launch->kernel.group),
                       launch->kernel.arguments.count);
    }
    dx_text_put(out, " */\n");
}

char *dx_report_launch_program(const dx_launcher *launcher, const char *name)
{
    char *code = dx_program_to_c(dx_launcher_program(launcher), name);
    if (!code)
        return NULL;
    dx_text out = {.ctx = dx_analysis_context(launcher->analysis)};
    describe_program(&out, launcher);
    dx_text_put(&out, code);
    dx_string_free(code);
    return dx_text_finish(&out);
}
