/* An op as primitives. */
#ifndef DX_FUSION_FORMULA_H
#define DX_FUSION_FORMULA_H

#include "fusion/primitive.h"

enum {
    DX_MAX_DECOMPOSITION = 40
};

typedef struct dx_decomposition {
    dx_primitive
        at[DX_MAX_DECOMPOSITION]; /* Each after its operands. The last is the op's result 0. */
    int count;
    const char *problem; /* Why the op is opaque, or NULL. It continues the op's name. */
} dx_decomposition;

/* The op must have been inferred. What the decomposition points to lives as long as the analysis.
 */
void dx_decompose(dx_analysis *analysis, const dx_op *op, dx_decomposition *decomposition);

/* Whether it only gives its operand another shape, and so needs no kernel. */
bool dx_is_view(const dx_decomposition *decomposition);

/* Whether the analysis knows all that the op computes, so that no kernel needs to. */
bool dx_is_known_on_host(dx_analysis *analysis, const dx_op *op);

/* The tables of formulas. A formula has the operands x, y, z, u and v, the op's attributes by name,
 * numbers, + - * /, the functions of dx_functions, and:
 *     a?b                            a, or b if the op has no such operand or attribute
 *     sum mean prod amin amax        reductions over the op's axes
 *     reshape transpose slice        as the op's rule has it
 *     channels                       a vector, lined up with axis 1 of x */
typedef struct dx_formula {
    const char *op_type, *text;

    /* Optional. Returns the formula to use, or NULL if none fits; may set the axes to reduce, which
     * start as those that the op's rule reduced. */
    const char *(*choose)(dx_rule *r, const char *text, uint32_t *axes);
} dx_formula;

extern const dx_formula dx_onnx_formulas[];
extern const dx_formula dx_pir_formulas[];

#define DX_SIGMOID(x) "(1 / (1 + exp(-(" x "))))"
#define DX_GELU(x) "0.5*(" x ")*(1 + erf((" x ")*0.7071067811865476))"
#define DX_TANH_GELU(x)                                                                            \
    "0.5*(" x ")*(1 + tanh(0.7978845608028654*(" x ")*(1 + 0.044715*(" x ")*(" x "))))"
#define DX_SOFTMAX "exp(x - amax(x)) * (1 / sum(exp(x - amax(x))))"
#define DX_LOG_SOFTMAX "x - amax(x) - log(sum(exp(x - amax(x))))"
#define DX_RMS_NORMALIZED(x) "(" x ") * (1 / sqrt(mean((" x ")*(" x ")) + epsilon?0.00001))"
#define DX_STANDARDIZED(x) DX_RMS_NORMALIZED(x " - mean(" x ")")

#endif
