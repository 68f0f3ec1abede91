/* Formulas: what a fusible op computes.
 *
 * A formula has the operands x, y, z, u and v, the op's attributes by name, numbers, + - * /, the
 * functions of dx_functions, and:
 *     a?b                            a, or b if the op has no such operand or attribute
 *     sum mean prod amin amax        reductions over the op's axes
 *     reshape transpose slice        as the op's rule has it
 *     channels                       a vector, lined up with axis 1 of x
 *     spread                         with new axes of 1 where the op's axes are, in the result */
#ifndef DX_FUSION_FORMULA_H
#define DX_FUSION_FORMULA_H

#include "fusion/primitive.h"

enum {
    DX_MAX_TERMS = 128 /* Twice those of the longest formula here. It bounds the parser's depth. */
};

typedef enum dx_term_kind {
    DX_TERM_NAME,
    DX_TERM_INTEGER,
    DX_TERM_FLOAT,
    DX_TERM_FALLBACK,
    DX_TERM_MAP,    /* By `function`, */
    DX_TERM_REDUCE, /* as is this. */
    DX_TERM_MEAN,
    DX_TERM_CHANNELS,
    DX_TERM_SPREAD,
    DX_TERM_RESHAPE,
    DX_TERM_TRANSPOSE,
    DX_TERM_SLICE
} dx_term_kind;

typedef struct dx_formula_term {
    dx_term_kind kind;
    dx_function function;
    int operands[DX_MAX_ARITY];
    dx_span name;
    double number;
} dx_formula_term;

typedef struct dx_formula {
    dx_formula_term terms[DX_MAX_TERMS]; /* Each after its operands. The last is the result. */
    int count;
    const char *expected, *at; /* If the text is no formula: what is missing, and where. */
} dx_formula;

/* The terms point into the text. */
bool dx_parse_formula(const char *text, dx_formula *formula);

bool dx_formula_reduces(const dx_formula *formula);

/* Whether the op's record has a formula that applies to it. */
bool dx_computes_formula(const dx_op *op);

/* Whether it has one that its record does not list. */
bool dx_has_attribute_beyond_formula(const dx_op *op);

/* What a name may stand for: an operand's index or -1, and an attribute that is one number or NULL.
 */
int dx_operand_named(dx_span name);
const dx_attribute *dx_number_named(const dx_op *op, dx_span name);

/* For records. */
#define DX_SIGMOID(x) "(1 / (1 + exp(-(" x "))))"
#define DX_GELU(x) "0.5*(" x ")*(1 + erf((" x ")*0.7071067811865476))"
#define DX_TANH_GELU(x)                                                                            \
    "0.5*(" x ")*(1 + tanh(0.7978845608028654*(" x ")*(1 + 0.044715*(" x ")*(" x "))))"
#define DX_SOFTMAX "exp(x - amax(x)) * (1 / sum(exp(x - amax(x))))"
#define DX_LOG_SOFTMAX "x - amax(x) - log(sum(exp(x - amax(x))))"
#define DX_RMS_NORMALIZED(x) "(" x ") * (1 / sqrt(mean((" x ")*(" x ")) + epsilon?0.00001))"
#define DX_STANDARDIZED(x) DX_RMS_NORMALIZED(x " - mean(" x ")")

#endif
