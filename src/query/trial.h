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
    dx_guard_list guards;  /* As they were at its start. */
    uint32_t stated_facts; /* Likewise their number. */
} dx_trial;

/* Its environment is NULL when out of memory. */
dx_trial dx_start_trial(dx_analysis *analysis);
void dx_end_trial(dx_trial *trial);

/* Infers the graph for sizes that may be 0, by stating facts that the caller retracts, and pins
 * each dim to its `opt`. The trial must be ended even if this fails. */
dx_status dx_start_trial_at(dx_analysis *analysis, const dx_sizes *sizes, size_t count,
                            dx_trial *trial);

/* Infers the graph again with the pins as facts, in place of those of any earlier call. */
dx_status dx_infer_pinned(const dx_trial *trial);

/* The first required guard that the pins break, whatever the free dims are. */
dx_rejection dx_try_pins(dx_trial *trial);

/* The same, but it goes on to dx_infer_pinned. With numbers, a rule can tell what rounding or a
 * rank that varies had hidden. */
dx_rejection dx_try_pins_fully(dx_trial *trial);

/* Simplifies each expression in place, given the pins. */
void dx_apply_pins(dx_trial *trial, dx_expr *list, int count);

/* The first size that the guards allow for a free pin, beside the others, going from `start` in
 * this direction (1 or -1). DX_UNPINNED if none was found. */
int64_t dx_next_size(dx_trial *trial, uint32_t index, int64_t start, int direction);

/* nearest.c */

typedef DX_VEC(int64_t) dx_size_list;

/* A few sets of sizes close to the pins, which fail, at which nothing is found to fail. Each has a
 * size for every pin. Unless the guards are exact, each is confirmed by dx_infer_pinned. The caller
 * frees the items. */
dx_size_list dx_nearest_sizes(dx_trial *trial, dx_rejection rejection, bool is_exact);

#endif
