/* TensorRT profiles: every input's shape at three points, and what fails between them. */
#include "report/views.h"

#include <inttypes.h>

enum {
    MAX_ENUMERATED = 1 << 16, /* Sizes of one dim. */
    MAX_RUNS_SHOWN = 4
};

static const dx_block *top_of(const dx_check *check)
{
    return dx_graph_of(check->analysis)->top;
}

static const dx_shape *input_shape(const dx_check *check, uint32_t input)
{
    return dx_first_shape(check->analysis, top_of(check)->inputs.items[input]);
}

static dx_dims shape_at(dx_check *check, uint32_t input, dx_point point)
{
    dx_dims dims = dx_dims_of(input_shape(check, input));
    dx_apply_point(check, point, dims.at, dims.rank);
    return dims;
}

/* TensorRT takes a shape tensor's values in place of its dims. Rank -1 if they are not all known.
 */
static dx_dims values_at(dx_check *check, uint32_t input, dx_point point)
{
    const dx_shape *shape = input_shape(check, input);
    dx_dims values = {0};
    for (int i = 0; i < shape->element_count; i++)
        dx_push(&values, dx_as_integer(check->trial.env, shape->elements[i]));
    dx_apply_point(check, point, values.at, values.rank);
    for (int i = 0; i < shape->element_count; i++)
        values.rank = dx_expr_get_kind(dx_analysis_context(check->analysis), values.at[i]) ==
                                  DX_EXPR_INTEGER &&
                              values.rank > 0
                          ? values.rank
                          : -1;
    return values;
}

static bool is_dynamic(const dx_value *input)
{
    for (int i = 0; input->type && i < input->type->rank; i++)
        if (dx_expr_get_kind(input->block->graph->ctx, input->type->dims[i]) != DX_EXPR_INTEGER)
            return true;
    return false;
}

static bool lacks_values(dx_check *check, uint32_t input)
{
    return check->is_shape_tensor.items[input] && values_at(check, input, DX_AT_OPT).rank < 0;
}

static void put_shell_word(dx_text *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-=:,./";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    dx_text_put(out, quote);
    for (; *word; word++) {
        dx_text_append(out, word, 1);
        dx_text_put(out, *word == '\'' ? "\\''" : "");
    }
    dx_text_put(out, quote);
}

/* In the report's scratch text. trtexec wants quotes around a name that has a colon. */
static const char *flag_at(dx_report *report, dx_check *check, dx_point point)
{
    dx_text *out = &report->scratch;
    dx_text_clear(out);
    dx_text_format(out, "--%sShapes=", dx_point_names[point]);
    const char *separator = "";
    for (uint32_t i = 0; i < top_of(check)->inputs.count; i++) {
        const dx_value *input = top_of(check)->inputs.items[i];
        const char *quote = strchr(input->name, ':') ? "'" : "";
        bool is_shape_tensor = check->is_shape_tensor.items[i];
        if (is_shape_tensor ? lacks_values(check, i) : !is_dynamic(input))
            continue;
        dx_text_format(out, "%s%s", separator, quote);
        dx_put_value_label(out, input);
        dx_text_put(out, quote);
        dx_dims numbers = (is_shape_tensor ? values_at : shape_at)(check, i, point);
        for (int j = 0; j < numbers.rank; j++)
            dx_text_format(out, "%s%s", j ? "x" : ":",
                           dx_legend_spell(&report->legend, numbers.at[j]));
        separator = ",";
    }
    return dx_text_view(out);
}

static void add_input_row(dx_report *report, dx_table *table, dx_check *check, uint32_t input)
{
    dx_put_value_label(dx_table_subject(table, "inputs"), top_of(check)->inputs.items[input]);
    dx_text *out = dx_table_remark(table);
    for (dx_point point = DX_AT_MIN;
         point < DX_POINT_COUNT && dx_is_ranked(input_shape(check, input)); point++) {
        dx_dims dims = shape_at(check, input, point);
        dx_text_format(out, "%s%s ", point ? "  " : "", dx_point_names[point]);
        dx_print_list_with(out, dims.at, dims.rank, dx_legend_print, &report->legend);
    }
}

static void add_requests(dx_report *report, dx_table *table, dx_check *check)
{
    if (check->irregular_dim) {
        dx_legend_print(&report->legend, dx_table_subject(table, "needs"), check->irregular_dim);
        dx_text_put(dx_table_remark(table), "no range of it fits the three points; give it one");
    }
    for (uint32_t i = 0; i < top_of(check)->inputs.count; i++) {
        if (!lacks_values(check, i))
            continue;
        const dx_shape *shape = input_shape(check, i);
        dx_put_value_label(dx_table_subject(table, "needs"), top_of(check)->inputs.items[i]);
        dx_text *out = dx_table_remark(table);
        dx_text_put(out, "its values are sizes, which the flags need; give a range for ");
        for (int j = 0; j < shape->element_count; j++) {
            dx_text_put(out, j ? ", " : "");
            dx_legend_print(&report->legend, out, shape->elements[j]);
        }
    }
}

static void add_derived_rows(dx_report *report, dx_table *table, const dx_check *check)
{
    for (uint32_t i = check->listed; i < check->dims.count; i++) {
        dx_legend_print(&report->legend, dx_table_subject(table, "derived"),
                        check->dims.items[i].dim);
        dx_text *out = dx_table_remark(table);
        dx_text_put(out, check->formulas.items[i] ? "must be fed as "
                                                  : "the least size that works at each point");
        if (check->formulas.items[i])
            dx_legend_print(&report->legend, out, check->formulas.items[i]);
    }
}

static bool fails_at(dx_context *ctx, dx_expr clause, dx_expr symbol, int64_t size)
{
    int64_t holds = 1;
    dx_expr_evaluate(ctx, clause, &symbol, &size, 1, &holds);
    return !holds;
}

/* "h = 17..31, 33..47 (30 of 33 sizes)" */
static void put_holes(dx_report *report, dx_text *out, dx_expr clause, dx_sizes range)
{
    int64_t last =
                range.max - range.min < MAX_ENUMERATED ? range.max : range.min + MAX_ENUMERATED - 1,
            failing = 0, runs = 0;
    dx_text_format(out, "%s =", dx_legend_spell(&report->legend, range.dim));
    for (int64_t size = range.min; size <= last; size++) {
        int64_t first = size;
        while (size <= last && fails_at(report->ctx, clause, range.dim, size))
            size++;
        failing += size - first;
        if (size == first || ++runs > MAX_RUNS_SHOWN)
            continue;
        dx_text_format(out, "%s %" PRId64, runs > 1 ? "," : "", first);
        if (size - 1 > first)
            dx_text_format(out, "..%" PRId64, size - 1);
    }
    dx_text_format(out, "%s (%" PRId64 " of %s%" PRId64 " sizes)",
                   runs > MAX_RUNS_SHOWN ? ", ..." : "", failing,
                   last < range.max ? "the first " : "", last - range.min + 1);
}

static void add_broken_row(dx_report *report, dx_table *table, const dx_check *check,
                           dx_expr clause)
{
    dx_legend_print(&report->legend, dx_table_subject(table, "between"), clause);
    dx_text *out = dx_table_remark(table);
    dx_text_put(out, "fails for ");
    dx_expr symbol = DX_NO_EXPR;
    bool has_one = dx_expr_symbols(report->ctx, clause, &symbol, 1) == 1;
    for (uint32_t i = 0; has_one && i < check->listed; i++) {
        if (check->dims.items[i].dim == symbol) {
            put_holes(report, out, clause, check->dims.items[i]);
            return;
        }
    }
    dx_text_put(out, "some sizes");
}

void dx_add_profile_rows(dx_report *report, dx_table *table, dx_check *check)
{
    for (uint32_t i = 0; i < top_of(check)->inputs.count; i++)
        add_input_row(report, table, check, i);
    for (dx_point point = DX_AT_MIN; point < DX_POINT_COUNT && !check->irregular_dim; point++) {
        const char *flag = flag_at(report, check, point);
        put_shell_word(dx_table_subject(table, "trtexec"), flag);
    }
    add_derived_rows(report, table, check);
    add_requests(report, table, check);
    for (uint32_t i = 0; i < check->broken.count; i++)
        add_broken_row(report, table, check, check->broken.items[i].condition);
    for (uint32_t i = 0; i < check->open.count; i++) {
        dx_legend_print(&report->legend, dx_table_subject(table, "between"),
                        check->open.items[i].condition);
        dx_text_put(dx_table_remark(table), "is not proved for every size");
    }
}

static json_t *describe_point(dx_report *report, dx_check *check, dx_point point)
{
    json_t *shapes = json_object();
    for (uint32_t i = 0; i < top_of(check)->inputs.count; i++) {
        if (!dx_is_ranked(input_shape(check, i)))
            continue;
        dx_dims dims = shape_at(check, i, point);
        json_t *shape = dx_json_expressions(report, dims.at, dims.rank);
        dx_json_set(report, shapes, dx_json_key(report, top_of(check)->inputs.items[i]), shape);
    }
    return shapes;
}

void dx_json_set_profile(dx_report *report, json_t *root, dx_check *check)
{
    json_t *flags = json_array(), *needs = json_array(), *derived = json_object(),
           *between = dx_json_guards(report, check->broken.items, check->broken.count);
    for (dx_point point = DX_AT_MIN; point < DX_POINT_COUNT; point++) {
        dx_json_set(report, root, dx_point_names[point], describe_point(report, check, point));
        if (!check->irregular_dim)
            dx_json_append(report, flags, json_string_nocheck(flag_at(report, check, point)));
    }
    for (uint32_t i = 0; i < check->open.count; i++)
        dx_json_append(report, between, dx_json_guard(report, &check->open.items[i]));
    if (check->irregular_dim)
        dx_json_append(report, needs, dx_json_expression(report, check->irregular_dim));
    for (uint32_t i = 0; i < top_of(check)->inputs.count; i++)
        for (int j = 0; lacks_values(check, i) && j < input_shape(check, i)->element_count; j++)
            dx_json_append(report, needs,
                           dx_json_expression(report, input_shape(check, i)->elements[j]));
    for (uint32_t i = 0; i < check->listed; i++) /* For "symbols". */
        dx_legend_spell(&report->legend, check->dims.items[i].dim);
    for (uint32_t i = check->listed; i < check->dims.count; i++)
        if (check->formulas.items[i])
            dx_json_set(report, derived, dx_legend_spell(&report->legend, check->dims.items[i].dim),
                        dx_json_expression(report, check->formulas.items[i]));
    dx_json_set(report, root, "trtexec", flags);
    dx_json_set(report, root, "between", between);
    dx_json_set(report, root, "derived", derived);
    dx_json_set(report, root, "needs", needs);
}
