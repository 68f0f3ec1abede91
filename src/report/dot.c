/* Ops as a Graphviz drawing, with shapes on the edges. */
#include "fusion/group.h"
#include "report/views.h"

typedef struct drawing {
    dx_report report;
    uint8_t *has_op, *has_value; /* By id. */
    dx_op_list ops;
    const dx_op *user;
} drawing;

/* Moves the scratch text into a label, in which a backslash and an ampersand start escapes. */
static void put_label(dx_report *report)
{
    dx_text_put(&report->out, "label=\"");
    for (const char *at = dx_text_view(&report->scratch); *at; at++) {
        const char *escape = *at == '"'    ? "\\\""
                             : *at == '\\' ? "\\\\"
                             : *at == '&'  ? "&amp;"
                             : *at == '\n' ? "\\n"
                                           : NULL;
        dx_text_append(&report->out, escape ? escape : at, escape ? strlen(escape) : 1);
    }
    dx_text_put(&report->out, "\"];\n");
    dx_text_clear(&report->scratch);
}

static void include_op(drawing *d, const dx_op *op)
{
    if (op && !d->has_op[op->id] && dx_vec_push(d->report.ctx, d->ops, op))
        d->has_op[op->id] = true;
}

static void include_producer(void *user, const dx_value *value)
{
    include_op(user, value->op);
}

static void draw_value(drawing *d, const dx_value *value)
{
    if (d->has_value[value->id])
        return;
    d->has_value[value->id] = true;
    dx_text_format(&d->report.out, "  v%u [shape=%s, ", (unsigned)value->id,
                   value->constant ? "plain, style=\"\", fontcolor=gray40"
                                   : "ellipse, fillcolor=lightyellow");
    dx_put_value_label(&d->report.scratch, value);
    put_label(&d->report);
}

static void label_edge(drawing *d, const dx_value *value)
{
    dx_text_put(&d->report.scratch, " ");
    dx_put_shape_or_data(&d->report, &d->report.scratch, value);
    put_label(&d->report);
}

static void draw_use(void *user, const dx_value *value)
{
    drawing *d = user;
    const dx_value *source = dx_behind_borders(value);
    value = source->op && d->has_op[source->op->id] ? source : value;
    bool is_drawn = value->op && d->has_op[value->op->id];
    if (!is_drawn)
        draw_value(d, value);
    dx_text_format(&d->report.out, "  %c%u -> n%u [", is_drawn ? 'n' : 'v',
                   (unsigned)(is_drawn ? value->op->id : value->id), (unsigned)d->user->id);
    label_edge(d, value);
}

static void draw_output(drawing *d, const dx_value *value)
{
    draw_value(d, value);
    if (value->op && d->has_op[value->op->id]) {
        dx_text_format(&d->report.out, "  n%u -> v%u [", (unsigned)value->op->id,
                       (unsigned)value->id);
        label_edge(d, value);
    }
}

static bool start_drawing(drawing *d, dx_analysis *analysis)
{
    *d = (drawing){.report = dx_start_report(analysis, 0)};
    d->has_op =
        dx_alloc_zeroed(dx_analysis_context(analysis), dx_graph_of(analysis)->op_count + 1U, 1);
    d->has_value =
        dx_alloc_zeroed(dx_analysis_context(analysis), dx_graph_of(analysis)->value_count + 1U, 1);
    dx_text_put(&d->report.out, "digraph {\n  node [shape=box, style=filled, fillcolor=aliceblue, "
                                "fontname=Helvetica];\n  edge [fontname=Courier, fontsize=10];\n");
    return d->has_op && d->has_value;
}

static char *finish_drawing(drawing *d)
{
    dx_report *report = &d->report;
    for (uint32_t i = 0; i < d->ops.count; i++) {
        d->user = d->ops.items[i];
        dx_text_format(&report->out, "  n%u [", (unsigned)d->user->id);
        dx_text_put_escaped(&report->scratch, d->user->def->type);
        dx_text_put(&report->scratch, *d->user->name ? "\n" : "");
        dx_text_put_escaped(&report->scratch, d->user->name);
        put_label(report);
        dx_visit_uses(d->user, draw_use, d);
    }
    for (uint32_t i = 0; i < report->legend.entries.count; i++) {
        dx_legend_entry entry = report->legend.entries.items[i];
        if (!entry.is_alias)
            continue;
        dx_text_format(&report->out, "  a%u [shape=note, ", (unsigned)i);
        dx_text_format(&report->scratch, "%s = ", entry.name);
        dx_legend_define(&report->legend, &report->scratch, entry);
        put_label(report);
    }
    dx_text_put(&report->out, "}\n");
    free(d->has_op);
    free(d->has_value);
    free(d->ops.items);
    return dx_finish_report(report);
}

char *dx_report_cone_dot(dx_analysis *analysis, const dx_value *const *values, size_t count)
{
    drawing d;
    if (dx_analysis_infer_all(analysis) != DX_OK)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (dx_analysis_infer(analysis, values[i]) != DX_OK)
            return NULL;
    if (start_drawing(&d, analysis)) {
        for (size_t i = 0; i < count; i++)
            include_op(&d, dx_value_op(values[i]));
        for (uint32_t i = 0; i < d.ops.count; i++)
            dx_visit_uses(d.ops.items[i], include_producer, &d);
        for (size_t i = 0; i < count; i++)
            if (values[i])
                draw_output(&d, values[i]);
    }
    return finish_drawing(&d);
}

char *dx_report_group_dot(const dx_group *group)
{
    drawing d;
    if (!group)
        return NULL;
    if (start_drawing(&d, group->analysis)) {
        for (int i = 0; i < group->op_count; i++)
            include_op(&d, group->ops[i]);
        for (int i = 0; i < group->output_count; i++)
            if (group->outputs[i].value->op) /* A temporary has no place in the graph. */
                draw_output(&d, group->outputs[i].value);
    }
    return finish_drawing(&d);
}
