/* Sample points that meet an environment's facts.
 *
 * Most of what the prover is asked is not true, and a search for a proof is at its longest when
 * there is none. One point at which the claim is false saves that search. No answer of "true" or
 * "false" rests on a point, so a bad one could cost sharpness and nothing else. */
#ifndef DX_DIMEXPR_WITNESS_H
#define DX_DIMEXPR_WITNESS_H

#include "dimexpr/algebra.h"

enum {
    DX_POINTS = 6
};

/* An expression's value at each point: a whole number, or NaN if it is undefined or too large. */
typedef struct dx_values {
    double at[DX_POINTS];
} dx_values;

/* Caches, whose entries hold while the environment's clock stands at theirs. */
typedef struct dx_witnesses {
    struct dx_sampled {
        dx_expr e;
        uint32_t clock;
        dx_values values;
    } sampled[64];
    struct dx_admitted {
        uint32_t clock;
        unsigned points; /* A bit for each that meets the facts which bear on the symbol. */
    } admitted[64];      /* By the bits of dx_node.symbols. */
    int fuel;
} dx_witnesses;

/* Whether a < b at some point. */
bool dx_is_seen_less(dx_env *env, dx_expr a, dx_expr b);

/* Whether both conditions hold at one point. */
bool dx_are_seen_together(dx_env *env, dx_expr a, dx_expr b);

#endif
