/* Arithmetic on one element as runtimes do it, with a bound on how far they differ. */
#ifndef DX_DIALECTS_ARITHMETIC_H
#define DX_DIALECTS_ARITHMETIC_H

#include "fusion/primitive.h"
#include "passes/array.h"

/* The distance from 1 to the next number of a float dtype. */
double dx_epsilon_of(dx_dtype dtype);

/* As a cast does. What the dtype cannot hold is undefined. */
dx_element dx_cast_element(dx_element x, dx_dtype from, dx_dtype to);

/* Any function but DX_F_COPY, of operands that all have this dtype, except for a condition. */
dx_element dx_calculate(dx_function function, dx_dtype dtype, const dx_element *operands);

/* A continuous function of a float, which each runtime approximates in its own way. */
dx_element dx_approximate(double (*function)(double), dx_dtype dtype, dx_element x);

/* A sum whose terms a runtime may add in any order. Start with its dtype, and the rest as zeros. */
typedef struct dx_sum {
    dx_dtype dtype;
    dx_element total;
    double magnitude;
    int64_t count, negative_zeros;
    bool has_fractions;
} dx_sum;

void dx_add_term(dx_sum *sum, dx_element term);
dx_element dx_total_of(const dx_sum *sum);

#endif
