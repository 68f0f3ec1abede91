/* Trying input sizes against the guards of an inferred graph. */
#ifndef DX_QUERY_TRIAL_H
#define DX_QUERY_TRIAL_H

#include "query/contract.h"

#define DX_LARGEST_SIZE (INT64_C(1) << 60)

typedef struct dx_pin {
    dx_expr dim;
    int64_t size; /* DX_UNPINNED leaves the dim free. */
} dx_pin;

enum {
    DX_UNPINNED = -1
};

/* Why sizes fail: a guard, or without an op and a reason, a pin that conflicts with what is given.
 */
typedef struct dx_rejection {
    bool rejected;
    dx_guard guard; /* Its reason has the sizes filled in. */
} dx_rejection;

typedef struct dx_trial {
    dx_analysis *analysis;
    dx_env *env; /* Knows what the caller has stated, and the defaults. */
    DX_VEC(dx_pin) pins;
} dx_trial;

/* Its environment is NULL when out of memory. */
dx_trial dx_start_trial(dx_analysis *analysis);
void dx_end_trial(dx_trial *trial);

/* These two state facts, which the caller retracts. The first infers the graph for sizes that may
 * be 0, and pins each dim to its `opt`; the trial must be ended even if it fails. The second infers
 * the graph again with the pins as facts. */
dx_status dx_start_trial_at(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                            dx_trial *trial);
dx_status dx_infer_pinned(const dx_trial *trial);

/* The first required guard that the pins break, whatever the free dims are. */
dx_rejection dx_try_pins(dx_trial *trial);

/* Simplifies each expression in place, given the pins. */
void dx_apply_pins(dx_trial *trial, dx_expr *list, int count);

/* The nearest sizes below and above that work for one pin; DX_UNPINNED where none was found.
 * Nothing is sought for a pin that is not at fault. */
typedef struct dx_neighbours {
    int64_t below, above;
} dx_neighbours;

dx_neighbours dx_nearest_sizes(dx_trial *trial, uint32_t pin);

/* The least size that works for a free pin, beside the others; DX_UNPINNED if none was found. */
int64_t dx_least_size(dx_trial *trial, uint32_t pin);

#endif
