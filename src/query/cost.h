/* A cost, as the reports read it. */
#ifndef DX_QUERY_COST_H
#define DX_QUERY_COST_H

#include "analysis/analysis.h"

#include <dimex/cost.h>

enum {
    DX_MEASURE_COUNT = DX_MEASURE_TRAFFIC + 1,
    DX_BREAKDOWN_COUNT = DX_BY_PREFIX + 1
};

/* A sum over all runs of some ops. The latest ones, which share a block, are summed apart first, so
 * that its condition or its trips are written once. */
typedef struct dx_tally {
    dx_long_sum earlier, latest;
    dx_expr total; /* Once all are counted. */
    const dx_block *block;
} dx_tally;

typedef struct dx_part {
    dx_tally tallies[DX_MEASURE_COUNT];
} dx_part;

typedef struct dx_omission {
    const dx_op *op;
    const char *reason; /* It continues the op's name. */
    dx_expr each;       /* What one run of the op costs, if only the number of runs is unknown. */
} dx_omission;

struct dx_cost {
    dx_analysis *analysis;
    uint32_t callers_facts;
    dx_arena arena;
    dx_part whole;
    dx_names parts[DX_BREAKDOWN_COUNT]; /* Each means a dx_part. */
    DX_VEC(dx_omission) omissions[DX_MEASURE_COUNT];
    dx_expr cache_bytes;
    uint32_t cache_count;
};

/* repeats.c */

/* What something that takes `each` on every run of a block takes in one run of the graph. If that
 * is unknown, it sets `reason` and returns DX_NO_EXPR. */
dx_expr dx_over_all_runs(dx_analysis *analysis, const dx_block *block, dx_expr each,
                         const char **reason);

/* Whether a run can read all of e's symbols outside any subgraph. */
bool dx_is_known_at_top(dx_analysis *analysis, dx_expr e);

/* caches.c */

typedef struct dx_cache {
    const dx_value *output;
    int axis;
} dx_cache;

typedef DX_VEC(dx_cache) dx_cache_list;

/* The outputs of an inferred graph that are an input, grown along one axis. The caller frees the
 * items. */
dx_cache_list dx_find_caches(dx_analysis *analysis);

#endif
