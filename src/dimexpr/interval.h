/* Interval and congruence arithmetic. */
#ifndef DX_DIMEXPR_INTERVAL_H
#define DX_DIMEXPR_INTERVAL_H

#include "dimexpr/algebra.h"

/* Small enough that the sum of two finite bounds cannot overflow. */
#define DX_LARGEST_BOUND (INT64_C(1) << 61)
#define DX_UNBOUNDED ((dx_interval){-DX_INFINITY, DX_INFINITY})

static inline int64_t dx_lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t dx_greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline dx_interval dx_intersect(dx_interval a, dx_interval b)
{
    return (dx_interval){dx_greater(a.lo, b.lo), dx_lesser(a.hi, b.hi)};
}

/* Weakens any two bounds into the form that intervals have. */
dx_interval dx_interval_between(int64_t lo, int64_t hi);

/* The quotients, rounded down. */
dx_interval dx_interval_div(dx_interval a, dx_interval b);

/* value % modulus == residue. The modulus 1 says nothing, and 0 that the value is the residue. */
typedef struct dx_congruence {
    dx_expr modulus, residue;
} dx_congruence;

dx_congruence dx_congruence_of(dx_env *env, dx_expr e);

#endif
