/* What one run of a graph costs, as expressions in its sizes.
 *
 * A figure is exact unless ops are listed as left out of it. It is then a lower bound. */
#ifndef DIMEX_COST_H
#define DIMEX_COST_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_cost dx_cost;

/* Later releases may add measures. */
typedef enum dx_measure {
    DX_MEASURE_FLOPS =
        0, /* Twice the multiply-adds of matmuls, convolutions, attention and RNNs. */
    DX_MEASURE_WEIGHTS = 1, /* The bytes of all constants and parameters. */
    DX_MEASURE_TRAFFIC = 2  /* The bytes of activations that the ops read and write, unfused. */
} dx_measure;

typedef enum dx_breakdown {
    DX_BY_TYPE = 0,
    DX_BY_PREFIX = 1
} dx_breakdown;

/* At the `opt` of each listed dim; there may be none. A prefix has at most `depth` parts of a name.
 * NULL on failure. Until it is freed, the analysis has the sizes as facts, and may only be queried.
 */
DX_API dx_cost *dx_cost_count(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                              size_t depth);
DX_API void dx_cost_free(dx_cost *cost);

/* Each figure is DX_NO_EXPR if it is too large to write. */
DX_API dx_expr dx_cost_total(const dx_cost *cost, dx_measure measure);

/* How much the caches grow when each sequence of the batch gains a token. 0 if there are none. */
DX_API dx_expr dx_cost_cache_bytes_per_token(const dx_cost *cost);

/* The op types or prefixes that cost anything, in graph order. NULL past the last. The ops whose
 * names have no prefix come under "". A weight belongs to the first op that reads it. */
DX_API const char *dx_cost_part_name(const dx_cost *cost, dx_breakdown by, size_t index);
DX_API dx_expr dx_cost_part(const dx_cost *cost, dx_breakdown by, size_t index, dx_measure measure);

/* The ops that are left out of a measure, and why. NULL past the last. `reason` may be NULL. */
DX_API const dx_op *dx_cost_left_out(const dx_cost *cost, dx_measure measure, size_t index,
                                     const char **reason);

#ifdef __cplusplus
}
#endif
#endif
