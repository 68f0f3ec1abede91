/* Choosing what a report shows. */
#include "base/output.h"
#include "report/views.h"

const dx_shape *dx_shown_shape(dx_report *report, const dx_value *value)
{
    const dx_shape *shape = dx_analysis_get(report->analysis, value);
    return shape ? shape : &dx_absent_shape;
}

const char *dx_keep_scratch(dx_report *report)
{
    const char *kept = dx_arena_string(&report->legend.arena, dx_text_view(&report->scratch),
                                       report->scratch.bytes.count);
    dx_text_clear(&report->scratch);
    return kept ? kept : "";
}

dx_report dx_start_report(dx_analysis *analysis, unsigned flags)
{
    dx_context *ctx = dx_analysis_context(analysis);
    return (dx_report){.analysis = analysis,
                       .ctx = ctx,
                       .legend = dx_legend_for(analysis, !(flags & DX_REPORT_JSON)),
                       .out = {.ctx = ctx},
                       .scratch = {.ctx = ctx},
                       .everything = flags & DX_REPORT_ALL,
                       .as_json = flags & DX_REPORT_JSON};
}

char *dx_finish_report(dx_report *report)
{
    dx_legend_free(&report->legend);
    dx_text_free(&report->scratch);
    free(report->values.items);
    if (!report->failed)
        return dx_text_finish(&report->out);
    dx_text_free(&report->out);
    return NULL;
}

static char *write_and_finish(dx_report *report)
{
    if (report->as_json)
        dx_write_json(report, dx_json_graph(report));
    else
        dx_write_text(report);
    return dx_finish_report(report);
}

/* A file leaves an unused optional result without a name. A host may name none at all. */
bool dx_is_omitted(const dx_op *op, uint32_t index)
{
    bool others_are_named = false;
    for (uint32_t i = 0; i < op->result_count && !*op->results[index].name; i++)
        others_are_named |= *op->results[i].name != '\0';
    return others_are_named;
}

void dx_show_whole_graph(dx_report *report)
{
    report->whole_graph = true;
    const dx_block *top = dx_graph_of(report->analysis)->top;
    for (uint32_t i = 0; i < top->ops.count; i++)
        for (uint32_t j = 0; j < top->ops.items[i]->result_count; j++)
            if (!dx_is_omitted(top->ops.items[i], j) && !dx_declares_input(top->ops.items[i]))
                (void)dx_vec_push(report->ctx, report->values, &top->ops.items[i]->results[j]);
}

char *dx_report_graph(dx_analysis *analysis, unsigned flags)
{
    if (dx_analysis_infer_all(analysis) != DX_OK)
        return NULL;
    dx_report report = dx_start_report(analysis, flags);
    dx_show_whole_graph(&report);
    return write_and_finish(&report);
}

char *dx_report_values(dx_analysis *analysis, const dx_value *const *values, size_t count,
                       unsigned flags)
{
    if (dx_prepare(analysis) != DX_OK)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (dx_analysis_infer(analysis, values[i]) != DX_OK)
            return NULL;
    dx_report report = dx_start_report(analysis, flags);
    for (size_t i = 0; i < count; i++)
        if (values[i])
            (void)dx_vec_push(dx_analysis_context(analysis), report.values, values[i]);
    return write_and_finish(&report);
}

dx_status dx_report_save(dx_context *ctx, const char *path, const char *text)
{
    if (!ctx || !path || !text)
        return ctx ? dx_fail(ctx, DX_ERROR_ARGUMENT, "saving needs a path and a text")
                   : DX_ERROR_ARGUMENT;
    dx_output output = dx_output_open(ctx, path);
    dx_output_write(&output, text, strlen(text));
    return dx_output_commit(&output);
}
