/* A hypothesis about a value that a loop carries: its shape as a function of the trip's number.
 *
 * It is true of the first trip by construction. If one pass over the body takes it from any trip to
 * the next, it is true of all; if not, it is weakened, which can happen only a few times. */
#ifndef DX_INFER_CARRIED_H
#define DX_INFER_CARRIED_H

#include "infer/flow.h"

/* In the order in which they are tried. */
typedef enum dx_course_kind {
    DX_STAYS,
    DX_STEPS,   /* start + trip*step */
    DX_SETTLES, /* After the first trip it does not depend on what it was. */
    DX_RISES,
    DX_FALLS,
    DX_WANDERS
} dx_course_kind;

/* How one dim or element goes from trip to trip. */
typedef struct dx_course {
    dx_course_kind kind;
    dx_expr start;
    dx_expr value; /* Before the current trip. Unknown from DX_RISES on. */
    dx_expr first_output;
} dx_course;

typedef struct dx_carried {
    dx_expr trip;
    dx_shape frame;     /* All but the dims and the elements. */
    dx_course *courses; /* Of the dims, then of the elements. */
} dx_carried;

dx_carried dx_new_carried(dx_rule *r, const dx_shape *start, dx_expr trip);

/* Makes it say nothing but the dtype. */
void dx_forget_carried(dx_carried *c);

/* The body's input. */
const dx_shape *dx_carried_shape(dx_rule *r, const dx_carried *c);

/* States the bounds of that input's unknown dims. */
void dx_bound_carried(dx_scope *scope, const dx_carried *c, const dx_value *input);

/* Returns whether it had to be weakened to fit the body's output. */
bool dx_widen_carried(const dx_scope *scope, dx_carried *c, const dx_shape *output);

/* Whether it says as much about each trip as the start does about the first. */
bool dx_is_exact(const dx_carried *c);

/* How many of its dims it cannot tell. An unknown rank counts as more than any. */
int dx_unknown_dim_count(const dx_carried *c);

/* Sharpens what is known of the value after that many trips, which may be 0 or unknown. */
dx_outcome dx_carried_after(dx_rule *r, const dx_carried *c, dx_expr trips, dx_outcome known);

#endif
