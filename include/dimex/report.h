/* An analysis as text or JSON. Free the results with dx_string_free. */
#ifndef DIMEX_REPORT_H
#define DIMEX_REPORT_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Flags, to be combined with `|`. */
enum {
    DX_REPORT_JSON = 1, /* In place of text. It lists every value. */
    DX_REPORT_ALL = 2 /* Every value and every guard, not only inputs, outputs and the contract. */
};

/* Infers the whole graph. */
DX_API char *dx_report_graph(dx_analysis *analysis, unsigned flags);

/* Infers only what these values depend on. */
DX_API char *dx_report_values(dx_analysis *analysis, const dx_value *const *values, size_t count,
                              unsigned flags);

#ifdef __cplusplus
}
#endif
#endif
