/* The names that a report's expressions use: the symbols, and short names for long parts. */
#ifndef DX_REPORT_LEGEND_H
#define DX_REPORT_LEGEND_H

#include "analysis/analysis.h"

typedef struct dx_legend_entry {
    const char *name;
    dx_expr e; /* A symbol, or the part that the name stands for. */
    bool is_alias;
} dx_legend_entry;

typedef struct dx_legend {
    dx_analysis *analysis;
    DX_VEC(dx_legend_entry) entries; /* In order of first use. Printing appends to it. */
    struct dx_spelling *spellings;
    dx_arena arena;
    unsigned aliases;
    bool uses_units;
} dx_legend;

dx_legend dx_legend_for(dx_analysis *analysis, bool uses_units);
void dx_legend_free(dx_legend *legend);

/* With 32*h in place of a dim that the caller has given so, if the legend uses units. */
dx_expr dx_legend_in_units(const dx_legend *legend, dx_expr e);

/* The text of `e`, which lives as long as the legend. */
const char *dx_legend_spell(dx_legend *legend, dx_expr e);

/* The same as a dx_print_fn. */
void dx_legend_print(void *legend, dx_text *out, dx_expr e);

/* What an alias stands for, in the other names. */
void dx_legend_define(dx_legend *legend, dx_text *out, dx_legend_entry alias);

#endif
