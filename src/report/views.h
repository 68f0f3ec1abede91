/* The views of an analysis, and what they show. */
#ifndef DX_REPORT_VIEWS_H
#define DX_REPORT_VIEWS_H

#include "report/legend.h"

typedef struct dx_report {
    dx_analysis *analysis;
    dx_legend legend;
    dx_text out;
    DX_VEC(const dx_value *) values; /* Those asked for, or every named result. All are inferred. */
    bool whole_graph, everything;
} dx_report;

/* Never NULL. */
const dx_shape *dx_shown_shape(dx_report *report, const dx_value *value);

void dx_write_text(dx_report *report);
void dx_write_json(dx_report *report);

#endif
