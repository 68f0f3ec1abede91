/* The names that people and files have for sizes. */
#ifndef DX_QUERY_SPELLING_H
#define DX_QUERY_SPELLING_H

#include "analysis/analysis.h"

#include <dimex/sizes.h>

/* What the file calls a symbol, or NULL if that is its name. */
const char *dx_label_of(const dx_graph *graph, dx_expr symbol);

#endif
