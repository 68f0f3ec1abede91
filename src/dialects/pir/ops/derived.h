/* For the rules of ops that fuse or vary other ops. */
#ifndef DX_DIALECTS_PIR_OPS_DERIVED_H
#define DX_DIALECTS_PIR_OPS_DERIVED_H

#include "dialects/pir/ops/rules.h"

/* Like PD_ROW, for an op that has an in-place form. */
#define PD_ROWS(name, text, traits) PD_OPS(name, dx_pir_by_signature, traits, .signature = (text))

/* For an op with products, of which no count is known. */
#define PD_UNCOUNTED .multiply_adds = dx_count_unknown

/* It updates this operand in place, and gives it back as one of its later results. */
#define PD_UPDATES(operand) (DX_WRITES(operand) | DX_VIEW_OF(operand) | DX_OWN_FIRST_RESULT)

/* Runs the rule of another op, whose operands and attributes line up with this
 * op's. It gets the other op's variant, unless this op has one. */
void dx_pir_infer_as(dx_rule *r, const char *type);

/* An integer attribute that the op must have. */
dx_expr dx_pir_attribute(dx_rule *r, const char *name);

/* How many entries an attribute has; 0 if it is absent. */
dx_expr dx_pir_attribute_length(dx_rule *r, const char *name);

/* Sets result 0 to the dims that an attribute lists, if the op has it. A negative one is unknown.
 */
void dx_pir_set_listed_dims(dx_rule *r, const char *name);

/* Sets a result to a list with a tensor for each entry of the attribute `sizes`. Each has these
 * dims, but on `axis` the entry over `divisor`. */
void dx_pir_set_pieces(dx_rule *r, int index, dx_dtype dtype, dx_dims dims, int axis,
                       const char *sizes, int divisor);

/* The dtype that a fused op of a language model gives. It may take int32, which it dequantizes
 * first, and it quantizes its result if the attribute `scale` is positive. */
dx_dtype dx_pir_requantized_dtype(dx_rule *r, const char *scale);

/* For an op that leaves its first operand with the dims of its first result. A value has one shape
 * for all its readers, so the dims must stay if the operand is read again. */
void dx_pir_overwrite_dims(dx_rule *r);

#endif
