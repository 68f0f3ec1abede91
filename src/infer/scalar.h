/* Arithmetic on single elements, as a runtime does it in a given dtype. An element is as in
 * dx_shape.elements, and the result is DX_NO_EXPR wherever it is not certain. */
#ifndef DX_INFER_SCALAR_H
#define DX_INFER_SCALAR_H

#include "analysis/rule.h"

typedef enum dx_operator {
    DX_OPAQUE, /* Elements are not followed. */
    DX_ADD,
    DX_SUB,
    DX_MUL,
    DX_DIV,       /* Integers truncate. */
    DX_FLOOR_DIV, /* For integers only. */
    DX_MOD,       /* With the sign of the divisor. */
    DX_FMOD,      /* With the sign of the dividend. */
    DX_POW,
    DX_MIN,
    DX_MAX,
    DX_AND,
    DX_OR,
    DX_XOR,

    /* These give bool. */
    DX_EQUAL,
    DX_LESS,
    DX_LESS_EQUAL,
    DX_GREATER,
    DX_GREATER_EQUAL,

    /* These ignore their second operand. */
    DX_NEG,
    DX_ABS,
    DX_SIGN,
    DX_RELU,
    DX_NOT,
    DX_FLOOR,
    DX_CEIL,
    DX_ROUND,
    DX_SQRT,
    DX_EXP,
    DX_LOG,
    DX_RECIPROCAL
} dx_operator;

_Static_assert(DX_XOR + 1 == DX_EQUAL && DX_GREATER_EQUAL + 1 == DX_NEG,
               "binary operators, then comparisons, then unary operators");

static inline bool dx_is_comparison(dx_operator op)
{
    return op >= DX_EQUAL && op <= DX_GREATER_EQUAL;
}

/* `dtype` is the operands'. */
dx_expr dx_apply(dx_rule *r, dx_operator op, dx_dtype dtype, dx_expr a, dx_expr b);

dx_expr dx_convert(dx_rule *r, dx_expr element, dx_dtype from, dx_dtype to);
dx_expr dx_choose(dx_rule *r, dx_dtype dtype, dx_expr condition, dx_expr then, dx_expr otherwise);

/* The condition that a comparison makes of a - b. */
dx_expr dx_compare_difference(dx_rule *r, dx_operator op, dx_expr difference);

/* Floats (real.c). Only what turns one into an integer or a condition lists its assumptions. */

dx_expr dx_real_constant(dx_rule *r, double value, dx_dtype dtype);
dx_expr dx_real_from_integer(dx_rule *r, dx_expr e, dx_dtype dtype);
dx_expr dx_real_count(dx_rule *r, dx_expr e, dx_dtype dtype); /* A sum of that many ones. */
dx_expr dx_real_convert(dx_rule *r, dx_expr real, dx_dtype from, dx_dtype to);
dx_expr dx_real_apply(dx_rule *r, dx_operator op, dx_dtype dtype, dx_expr a, dx_expr b);
dx_expr dx_real_truncate(dx_rule *r, dx_expr real);

/* For an op that fails on infinity and NaN. Returns the float, of which more is then known. */
dx_expr dx_real_require_finite(dx_rule *r, dx_expr real);

/* False unless it is a constant. */
bool dx_real_value(const dx_rule *r, dx_expr real, double *value);

/* Whether it is a whole number in this range. */
bool dx_real_is_whole(dx_rule *r, dx_expr real, int64_t least, int64_t greatest);

/* For a float that dx_real_truncate cannot tell: whether it has a tight range all the same, and
 * that range given to the fresh symbol that stands for the result. */
bool dx_real_is_estimable(dx_rule *r, dx_expr real, dx_dtype dtype);
void dx_real_bound(dx_rule *r, dx_expr real, dx_expr symbol);

#endif
