/* Choosing what a report shows. */
#include "report/views.h"

#include <dimex/report.h>

const dx_shape *dx_shown_shape(dx_report *report, const dx_value *value)
{
    const dx_shape *shape = dx_analysis_get(report->analysis, value);
    return shape ? shape : &dx_absent_shape;
}

static dx_report start(dx_analysis *analysis, unsigned flags)
{
    return (dx_report){.analysis = analysis,
                       .legend = dx_legend_for(analysis),
                       .out = {.ctx = analysis->ctx},
                       .everything = flags & DX_REPORT_ALL};
}

static char *finish(dx_report *report, unsigned flags)
{
    (flags & DX_REPORT_JSON ? dx_write_json : dx_write_text)(report);
    dx_legend_free(&report->legend);
    free(report->values.items);
    return dx_text_finish(&report->out);
}

/* A file leaves an unused optional result without a name. A host may name none at all. */
static bool is_omitted(const dx_op *op, uint32_t index)
{
    bool others_are_named = false;
    for (uint32_t i = 0; i < op->result_count && !*op->results[index].name; i++)
        others_are_named |= *op->results[i].name != '\0';
    return others_are_named;
}

char *dx_report_graph(dx_analysis *analysis, unsigned flags)
{
    if (dx_analysis_infer_all(analysis) != DX_OK)
        return NULL;
    dx_report report = start(analysis, flags);
    report.whole_graph = true;
    const dx_block *top = analysis->graph->top;
    for (uint32_t i = 0; i < top->ops.count; i++)
        for (uint32_t j = 0; j < top->ops.items[i]->result_count; j++)
            if (!is_omitted(top->ops.items[i], j))
                (void)dx_vec_push(analysis->ctx, report.values, &top->ops.items[i]->results[j]);
    return finish(&report, flags);
}

char *dx_report_values(dx_analysis *analysis, const dx_value *const *values, size_t count,
                       unsigned flags)
{
    if (dx_prepare(analysis) != DX_OK)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (dx_analysis_infer(analysis, values[i]) != DX_OK)
            return NULL;
    dx_report report = start(analysis, flags);
    for (size_t i = 0; i < count; i++)
        if (values[i])
            (void)dx_vec_push(analysis->ctx, report.values, values[i]);
    return finish(&report, flags);
}
