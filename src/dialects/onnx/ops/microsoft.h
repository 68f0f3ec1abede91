/* What the rules for onnxruntime's own operators share.
 *
 * These operators have no specification but their kernels, so a rule requires what they check. */
#ifndef DX_DIALECTS_ONNX_OPS_MICROSOFT_H
#define DX_DIALECTS_ONNX_OPS_MICROSOFT_H

#include "dialects/onnx/ops/rules.h"

/* A positive attribute that the op must have. */
static inline dx_expr dx_count_attr(dx_rule *r, const char *name)
{
    int64_t count = dx_attr_required(r, name);
    if (count < 1)
        dx_reject(r, "attribute '%s' is not positive", name);
    return dx_int(r->env, count < 1 ? 1 : count);
}

static inline dx_expr dx_size_attr(dx_rule *r, const char *name, int64_t fallback)
{
    return dx_int(r->env, dx_attr_int(r, name, fallback));
}

/* The dims must have a last one. */
static inline dx_dims dx_with_last(dx_dims dims, dx_expr last)
{
    dims.at[dims.rank - 1] = last;
    return dims;
}

/* Gives a result the dtype and the dims of an operand, if there is one. */
static inline void dx_pass_on(dx_rule *r, int operand, int result)
{
    dx_set_dtype(r, result, dx_operand(r, operand)->dtype);
    dx_copy_dims(r, result, dx_operand(r, operand));
}

/* These two move axis 1 from and to the end, if the channels are last. */
dx_dims dx_with_channels_first(dx_dims x, bool are_last);
dx_dims dx_with_channels_back(dx_dims x, bool are_last);

/* Runs the rule of another op type that has the same operands and attributes. */
void dx_infer_as(dx_rule *r, const char *type);

/* Of an operand that may be omitted: it is added to scores of these dims, and may have 1 for the
 * first two. */
void dx_require_attention_bias(dx_rule *r, int index, dx_dims scores);

#endif
