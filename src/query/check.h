/* A check, as the reports read it. */
#ifndef DX_QUERY_CHECK_H
#define DX_QUERY_CHECK_H

#include "analysis/notes.h"
#include "query/trial.h"

#include <dimex/check.h>

typedef enum dx_point {
    DX_AT_MIN,
    DX_AT_OPT,
    DX_AT_MAX,
    DX_POINT_COUNT,
    DX_BETWEEN = DX_POINT_COUNT
} dx_point;

static inline int64_t *dx_size_at(dx_sizes *sizes, dx_point point)
{
    return point == DX_AT_MIN ? &sizes->min : point == DX_AT_OPT ? &sizes->opt : &sizes->max;
}

struct dx_check {
    dx_analysis *analysis;
    uint32_t callers_facts;
    bool is_profile;
    bool is_exact; /* The contract, before any sizes were stated. */
    dx_verdict verdict;

    /* Those that were listed, and for a profile then the inputs' other dims. */
    DX_VEC(dx_sizes) dims;
    uint32_t listed;
    DX_VEC(dx_expr) formulas; /* By dim: what one that is not listed follows, or DX_NO_EXPR. */
    dx_expr irregular_dim;    /* One that is not listed, and for which no range was found. */

    DX_VEC(bool) is_shape_tensor;   /* By input: some size depends on its values. */
    dx_env *points[DX_POINT_COUNT]; /* Each knows the sizes there, once it has been asked. */

    /* It has a pin for each listed dim. If the check fails, they say where. */
    dx_trial trial;
    dx_rejection rejection;
    dx_point failing_point;
    dx_size_list nearest;
    bool has_only_holes;

    dx_guard_list contract; /* Before any sizes were stated. */
    dx_guard_list broken;   /* The clauses that some size between the points breaks. */
    dx_guard_list open;     /* Those that are neither proved nor broken. */
    dx_note_list unchecked;
};

/* profile.c */

/* Finds the sizes of the dims that are not listed, and tries the three points. Returns whether they
 * run. */
bool dx_try_points(dx_check *check);

/* Simplifies each expression in place, at one of those points. */
void dx_apply_point(dx_check *check, dx_point point, dx_expr *list, int count);

/* States each dim's range, or its formula, as a fact. */
void dx_state_ranges(dx_check *check);

#endif
