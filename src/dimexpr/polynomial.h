/* Sums of monomials: building them, and taking them apart. */
#ifndef DX_DIMEXPR_POLYNOMIAL_H
#define DX_DIMEXPR_POLYNOMIAL_H

#include "dimexpr/integer.h"

/* A sum is built by pushing terms after a mark and ending it there. Sums nest like a stack. */
typedef uint32_t dx_mark;

static inline dx_mark dx_sum_begin(const dx_env *env)
{
    return dx_store_of(env)->terms.count;
}

/* The constant term has the monomial DX_ONE. */
static inline void dx_sum_push(dx_env *env, dx_expr coefficient, dx_expr monomial)
{
    if (coefficient != DX_ZERO)
        (void)dx_vec_push(dx_context_of(env), dx_store_of(env)->terms,
                          (dx_term){coefficient, monomial});
}

/* Pushes every term of scale * e, for an integer scale. */
void dx_sum_add(dx_env *env, dx_expr scale, dx_expr e);

/* The canonical sum. */
dx_expr dx_sum_end(dx_env *env, dx_mark mark);

/* The sum with its atoms as they are, which is not canonical if some have twins. */
dx_expr dx_sum_end_verbatim(dx_env *env, dx_mark mark);

/* s*a + t*b for integers s and t, with the atoms as they are. */
dx_expr dx_combine(dx_env *env, dx_expr s, dx_expr a, dx_expr t, dx_expr b);

/* Pushes every term of scale * a * b, however many there are. */
void dx_sum_add_product(dx_env *env, dx_expr scale, dx_expr a, dx_expr b);

/* Chooses among the spellings that twin atoms allow (twin.c). */
dx_expr dx_choose_twins(dx_env *env, dx_expr sum);

/* DX_NO_EXPR if b does not divide a. */
dx_expr dx_monomial_div(dx_env *env, dx_expr a, dx_expr b);

dx_expr dx_monomial_gcd(dx_env *env, dx_expr a, dx_expr b);

/* The coefficient of a monomial in `e`, which may be DX_ZERO. */
dx_expr dx_coefficient_of(const dx_env *env, dx_expr e, dx_expr monomial);

/* The gcd of the coefficients, the constant term aside. */
dx_expr dx_content(dx_env *env, dx_expr e);

/* The largest monomial that divides `e`. */
dx_expr dx_common_monomial(dx_env *env, dx_expr e);

/* Floor-divides each coefficient and the constant by an integer. */
dx_expr dx_divide_coefficients(dx_env *env, dx_expr e, dx_expr divisor);

/* e == quotient * monomial + rest, where the monomial divides no term of the rest. */
typedef struct dx_division {
    dx_expr quotient, rest;
} dx_division;

dx_division dx_divide_by_monomial(dx_env *env, dx_expr e, dx_expr monomial);

/* The polynomial a / b, or DX_NO_EXPR if there is none. */
dx_expr dx_divide_exactly(dx_env *env, dx_expr a, dx_expr b);

/* e == scale * primitive + offset. The primitive has no constant term, coprime coefficients and a
 * positive first one, so all bounds on the same quantity share it. */
typedef struct dx_affine {
    dx_expr scale, primitive, offset;
} dx_affine;

dx_affine dx_affine_of(dx_env *env, dx_expr e);

static inline int dx_leading_sign(const dx_env *env, dx_expr e)
{
    return dx_int_sign(env, dx_term_count(env, e) ? dx_term_at(env, e, 0).coefficient : e);
}

#endif
