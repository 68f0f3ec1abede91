/* How two graphs differ, or why that is not known. */
#include "query/diff.h"
#include "report/views.h"

enum {
    MAX_SHOWN = 4 /* Rows of each kind, by default. */
};

static const char *const verdicts[] = {
    [DX_DIFF_UNKNOWN] = "unknown", [DX_DIFF_SAME] = "same", [DX_DIFF_DIFFERENT] = "different"};

static bool has_witness(const dx_diff *diff)
{
    return diff->takes_witness[0] || diff->takes_witness[1];
}

static void add_finding_rows(dx_report *report, dx_table *table, const dx_diff *diff,
                             dx_finding kind, const char *heading)
{
    uint32_t count = diff->findings[kind].count,
             shown = report->everything || count <= MAX_SHOWN ? count : MAX_SHOWN - 1;
    for (uint32_t i = 0; i < shown; i++)
        dx_text_put(dx_table_subject(table, heading), diff->findings[kind].items[i]);
    if (shown < count)
        dx_text_format(dx_table_subject(table, heading), "--all lists %u more",
                       (unsigned)(count - shown));
}

static void add_witness_rows(dx_report *report, dx_table *table, const dx_diff *diff)
{
    const dx_block *top = dx_graph_of(diff->analysis)->top;
    dx_env *root = dx_root_env(report->ctx);
    for (uint32_t i = 0; i < diff->witness.count; i++) {
        const dx_shape *shape = diff->witness.items[i];
        dx_put_value_label(dx_table_subject(table, "witness"), top->inputs.items[i]);
        dx_text *out = dx_table_remark(table);
        dx_print_shape_with(out, shape, dx_print_presented, root);
        if (shape->element_count) {
            dx_text_put(out, " = ");
            dx_print_list_with(out, shape->elements, shape->element_count, dx_print_presented,
                               root);
        }
    }
    if (has_witness(diff))
        dx_text_put(dx_table_subject(table, "witness"),
                    !diff->takes_witness[0]   ? "B runs there, and A fails"
                    : !diff->takes_witness[1] ? "A runs there, and B fails"
                                              : "both run there");
}

static void write_text(dx_report *report, const dx_diff *diff)
{
    dx_table table = {.cells = {.ctx = report->ctx}};
    dx_sameness verdict = dx_diff_verdict(diff);
    dx_text_put(dx_table_subject(&table, "verdict"), verdicts[verdict]);
    add_finding_rows(report, &table, diff, DX_FINDING_DIFFERENCE, "differs");
    add_witness_rows(report, &table, diff);
    if (verdict != DX_DIFF_DIFFERENT || report->everything) {
        add_finding_rows(report, &table, diff, DX_FINDING_DOUBT, "unproved");
        add_finding_rows(report, &table, diff, DX_FINDING_ASSUMPTION, "assumes");
    }
    dx_table_finish(&table, &report->out);
}

static json_t *describe_witness(dx_report *report, const dx_diff *diff)
{
    json_t *witness = json_object(), *inputs = json_object(), *data = json_object(),
           *runs = json_array();
    for (uint32_t i = 0; i < diff->witness.count; i++) {
        const dx_value *input = dx_graph_of(diff->analysis)->top->inputs.items[i];
        const dx_shape *shape = diff->witness.items[i];
        json_t *dims =
            shape->rank < 0 ? json_null() : dx_json_expressions(report, shape->dims, shape->rank);
        dx_json_set(report, inputs, dx_json_key(report, input), dims);
        if (!shape->element_count)
            continue;
        json_t *elements = json_array();
        for (int j = 0; j < shape->element_count; j++)
            dx_json_append(report, elements,
                           dx_json_expression(report, dx_as_integer(dx_root_env(report->ctx),
                                                                    shape->elements[j])));
        dx_json_set(report, data, dx_json_key(report, input), elements);
    }
    for (int side = 0; side < 2; side++)
        dx_json_append(report, runs, json_boolean(diff->takes_witness[side]));
    dx_json_set(report, witness, "inputs", inputs);
    dx_json_set(report, witness, "data", data);
    dx_json_set(report, witness, "runs", runs);
    return witness;
}

static void write_json(dx_report *report, const dx_diff *diff)
{
    static const char *const keys[] = {"differences", "doubts", "assumptions"};
    json_t *root = json_object();
    dx_json_set(report, root, "verdict", json_string_nocheck(verdicts[dx_diff_verdict(diff)]));
    dx_json_set(report, root, "witness",
                has_witness(diff) ? describe_witness(report, diff) : json_null());
    for (int kind = 0; kind < DX_FINDING_KINDS; kind++) {
        json_t *texts = json_array();
        for (uint32_t i = 0; i < diff->findings[kind].count; i++)
            dx_json_append(report, texts, dx_json_text(report, diff->findings[kind].items[i]));
        dx_json_set(report, root, keys[kind], texts);
    }
    dx_write_json(report, root);
}

char *dx_report_diff(const dx_diff *diff, unsigned flags)
{
    if (!diff || (dx_prepare(diff->analysis) != DX_OK && !dx_env_of(diff->analysis)))
        return NULL;
    dx_report report = dx_start_report(diff->analysis, flags);
    (report.as_json ? write_json : write_text)(&report, diff);
    return dx_finish_report(&report);
}
