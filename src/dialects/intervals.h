/* Interval arithmetic on a tensor's elements. */
#ifndef DX_DIALECTS_INTERVALS_H
#define DX_DIALECTS_INTERVALS_H

#include "fusion/primitive.h"

#include <math.h>

/* An integer's bounds, or a float's. A float that may be NaN has no finite ones. */
typedef struct dx_elements {
    dx_bounds integer;
    double low, high;
    bool is_float, is_missing;
} dx_elements;

static const dx_elements dx_any_float = {.low = -INFINITY, .high = INFINITY, .is_float = true};

static inline dx_elements dx_integers_between(dx_expr low, dx_expr high)
{
    return (dx_elements){.integer = {low, high}};
}

dx_elements dx_floats_between(double a, double b);

dx_elements dx_as_floats(dx_env *env, dx_elements x);

/* Arithmetic has no bounds for an input's elements. */
dx_bounds dx_own_bounds(dx_bounds x);

/* The tighter of two upper bounds, or with dx_max of two lower ones. */
dx_expr dx_tighter(dx_expr (*pick)(dx_env *, dx_expr, dx_expr), dx_env *env, dx_expr a, dx_expr b);

dx_bounds dx_map_integers(dx_env *env, dx_function function, dx_bounds x, dx_bounds y);

dx_elements dx_map_floats(dx_function function, dx_elements x, dx_elements y);

/* Narrower floats round in ways that are not followed. Integers of 32 bits or more are taken not to
 * overflow. */
dx_elements dx_convert_elements(dx_env *env, dx_elements x, dx_dtype dtype);

dx_bounds dx_join_bounds(dx_env *env, dx_bounds a, dx_bounds b);

#endif
