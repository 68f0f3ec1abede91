/* What a run costs, in all and in parts. */
#include "query/cost.h"
#include "report/views.h"

enum {
    MAX_PARTS_SHOWN = 8,
    NOMINAL_SIZE = 64 /* Formulas are ranked by their value with this for each symbol. */
};

static const char *const keys[] = {"flops", "weight_bytes", "traffic_bytes"};
static const char *const headings[] = {"flops", "weights", "traffic"};

static void put_flops(dx_report *report, dx_text *out, dx_expr flops)
{
    static const char units[] = "kMGTPE";
    dx_text_put(out, flops ? dx_legend_spell(&report->legend, flops) : "too intricate to write");
    int64_t number = 0;
    size_t unit = 0;
    dx_int_value(dx_env_of(report->analysis), flops, &number);
    for (; number >= INT64_C(1000) * 1000; unit++)
        number /= 1000;
    if (number >= 1000)
        dx_text_format(out, " (%d.%d %c)", (int)(number / 1000), (int)(number % 1000 / 100),
                       units[unit]);
}

static void put_figure(dx_report *report, dx_text *out, dx_measure measure, dx_expr e)
{
    (measure == DX_MEASURE_FLOPS ? put_flops : dx_put_bytes)(report, out, e);
}

static double nominal_value(dx_context *ctx, dx_expr e)
{
    dx_expr symbols[DX_MAX_LIST];
    int64_t sizes[DX_MAX_LIST], value = 0;
    size_t count = e ? dx_expr_symbols(ctx, e, symbols, DX_MAX_LIST) : 0;
    for (size_t i = 0; i < count && i < DX_MAX_LIST; i++) {
        dx_interval range = dx_interval_of(dx_root_env(ctx), symbols[i]);
        sizes[i] = range.hi < NOMINAL_SIZE ? range.hi : NOMINAL_SIZE;
    }
    bool is_known = e && count <= DX_MAX_LIST &&
                    dx_expr_evaluate(ctx, e, symbols, sizes, count, &value) == DX_OK;
    return is_known ? (double)value : (double)INT64_MAX;
}

typedef struct ranked_part {
    double value;
    uint32_t index;
} ranked_part;

static int by_falling_value(const void *a, const void *b)
{
    const ranked_part *x = a, *y = b;
    return x->value != y->value ? (x->value < y->value) - (x->value > y->value)
                                : (x->index > y->index) - (x->index < y->index);
}

static void add_part_rows(dx_report *report, dx_table *table, const dx_cost *cost, dx_breakdown by,
                          dx_measure measure)
{
    const char *heading = by == DX_BY_TYPE ? "  by type" : "  by name";
    DX_VEC(ranked_part) parts = {0};
    for (uint32_t i = 0; i < cost->parts[by].all.count; i++)
        if (dx_cost_part(cost, by, i, measure) != DX_ZERO)
            (void)dx_vec_push(
                report->ctx, parts,
                (ranked_part){nominal_value(report->ctx, dx_cost_part(cost, by, i, measure)), i});
    if (parts.count)
        qsort(parts.items, parts.count, sizeof *parts.items, by_falling_value);
    uint32_t shown =
        report->everything || parts.count <= MAX_PARTS_SHOWN ? parts.count : MAX_PARTS_SHOWN - 1;
    for (uint32_t i = 0; i < shown; i++) {
        const char *name = dx_cost_part_name(cost, by, parts.items[i].index);
        if (!*name && parts.count == 1)
            break;
        dx_text_put_escaped(dx_table_subject(table, heading), *name ? name : "(no prefix)");
        put_figure(report, dx_table_remark(table), measure,
                   dx_cost_part(cost, by, parts.items[i].index, measure));
    }
    if (shown < parts.count)
        dx_text_format(dx_table_subject(table, heading), "and %u more",
                       (unsigned)(parts.count - shown));
    free(parts.items);
}

static void add_omission_rows(dx_report *report, dx_table *table, const dx_cost *cost,
                              dx_measure measure)
{
    uint32_t count = cost->omissions[measure].count;
    for (uint32_t i = 0; i < count && (report->everything || !i); i++) {
        dx_omission omission = cost->omissions[measure].items[i];
        dx_text *out = dx_table_subject(table, "  without");
        dx_put_op_label_and_type(out, omission.op);
        dx_text_format(out, ", which %s", omission.reason);
        if (omission.each) {
            dx_text_put(out, ", and each time takes ");
            put_figure(report, out, measure,
                       dx_present(dx_env_of(report->analysis), omission.each));
        }
        if (!report->everything && count > 1)
            dx_text_format(out, "; --all lists %u more", (unsigned)count - 1);
    }
}

static void write_text(dx_report *report, const dx_cost *cost)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    for (dx_measure measure = 0; (int)measure < DX_MEASURE_COUNT; measure++) {
        dx_text *out = dx_table_subject(&table, headings[measure]);
        dx_text_put(out, cost->omissions[measure].count ? "at least " : "");
        put_figure(report, out, measure, dx_cost_total(cost, measure));
        add_omission_rows(report, &table, cost, measure);
        for (dx_breakdown by = 0; (int)by < DX_BREAKDOWN_COUNT; by++)
            if (measure == DX_MEASURE_FLOPS || report->everything)
                add_part_rows(report, &table, cost, by, measure);
        dx_table_break(&table);
    }
    if (cost->cache_count) {
        dx_text *out = dx_table_subject(&table, "cache");
        dx_put_bytes(report, out, cost->cache_bytes);
        dx_text_format(out, " for each token, in %u output%s", (unsigned)cost->cache_count,
                       cost->cache_count == 1 ? "" : "s");
    }
    dx_add_legend_rows(report, &table);
    dx_table_finish(&table, &report->out);
    dx_text_put(&report->out, "flops counts matmuls, convolutions, attention and recurrent ops; "
                              "not elementwise ops, norms or pools\n");
}

static json_t *describe_parts(dx_report *report, const dx_cost *cost, dx_breakdown by)
{
    json_t *parts = json_object();
    for (uint32_t i = 0; i < cost->parts[by].all.count; i++) {
        json_t *part = json_object(), *name = dx_json_text(report, dx_cost_part_name(cost, by, i));
        for (dx_measure measure = 0; (int)measure < DX_MEASURE_COUNT; measure++)
            dx_json_set(report, part, keys[measure],
                        dx_json_expression(report, dx_cost_part(cost, by, i, measure)));
        dx_json_set(report, parts, json_string_value(name), part);
        json_decref(name);
    }
    return parts;
}

static json_t *describe_omissions(dx_report *report, const dx_cost *cost)
{
    json_t *array = json_array();
    for (int measure = 0; measure < DX_MEASURE_COUNT; measure++) {
        for (uint32_t i = 0; i < cost->omissions[measure].count; i++) {
            dx_omission omission = cost->omissions[measure].items[i];
            json_t *object = json_object();
            dx_json_set(report, object, "op", dx_json_op(report, omission.op));
            dx_json_set(report, object, "type", dx_json_text(report, omission.op->def->type));
            dx_json_set(report, object, "from", json_string_nocheck(keys[measure]));
            dx_json_set(report, object, "reason", json_string_nocheck(omission.reason));
            dx_json_set(
                report, object, "each",
                dx_json_expression(report, dx_present(dx_env_of(report->analysis), omission.each)));
            dx_json_append(report, array, object);
        }
    }
    return array;
}

static void write_json(dx_report *report, const dx_cost *cost)
{
    const dx_block *top = dx_graph_of(report->analysis)->top;
    for (uint32_t i = 0; i < top->inputs.count; i++) {
        const dx_shape *shape = dx_shown_shape(report, top->inputs.items[i]);
        for (int axis = 0; axis < shape->rank; axis++)
            if (shape->dims[axis])
                (void)dx_legend_spell(&report->legend, shape->dims[axis]);
    }
    json_t *root = json_object();
    for (dx_measure measure = 0; (int)measure < DX_MEASURE_COUNT; measure++)
        dx_json_set(report, root, keys[measure],
                    dx_json_expression(report, dx_cost_total(cost, measure)));
    dx_json_set(report, root, "cache_bytes_per_token",
                dx_json_expression(report, cost->cache_bytes));
    dx_json_set(report, root, "not_counted", describe_omissions(report, cost));
    dx_json_set(report, root, "by_type", describe_parts(report, cost, DX_BY_TYPE));
    dx_json_set(report, root, "by_prefix", describe_parts(report, cost, DX_BY_PREFIX));
    dx_json_set_named_dims(report, root);
    dx_json_set(report, root, "symbols", dx_json_symbols(report, NULL));
    dx_write_json(report, root);
}

char *dx_report_cost(const dx_cost *cost, unsigned flags)
{
    if (!cost)
        return NULL;
    dx_report report = dx_start_report(cost->analysis, flags);
    (report.as_json ? write_json : write_text)(&report, cost);
    return dx_finish_report(&report);
}
