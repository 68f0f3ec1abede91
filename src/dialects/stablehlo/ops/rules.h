/* The records of StableHLO's ops: a file and a table per family.
 *
 * A result's type is part of what an op does, as the only place that gives a reshape its sizes or a
 * conversion its dtype. So these rules read it even for a pass, and fill in its dynamic sizes. */
#ifndef DX_DIALECTS_STABLEHLO_OPS_RULES_H
#define DX_DIALECTS_STABLEHLO_OPS_RULES_H

#include "dialects/registry.h"
#include "fusion/formula.h"
#include "infer/flow.h"

extern const dx_op_record dx_hlo_control[];
extern const dx_op_record dx_hlo_devices[];
extern const dx_op_record dx_hlo_elementwise[];
extern const dx_op_record dx_hlo_layout[];
extern const dx_op_record dx_hlo_linear[];
extern const dx_op_record dx_hlo_sizes[];
extern const dx_op_record dx_hlo_slicing[];
extern const dx_op_record dx_hlo_windows[];

/* results.c */

/* Of the result's type. Gives up if that has no rank. */
dx_dims dx_hlo_typed_dims(dx_rule *r, int index);

/* Sets the type's dtype, which a rule does before it computes elements. */
dx_dtype dx_hlo_take_dtype(dx_rule *r, int index);

/* Gives a result these dims and its type's dtype, and requires the type's static sizes. */
void dx_hlo_result(dx_rule *r, int index, dx_dims dims);

/* The same for a result that is set already, and that keeps its elements. */
void dx_hlo_finish(dx_rule *r, int index);

/* A result that is some value, tuples and tokens too. */
void dx_hlo_pass_on(dx_rule *r, int index, const dx_shape *shape);

/* Rules: the results are as their types say; they have the dims of the operands in their places. */
void dx_hlo_as_typed(dx_rule *r);
void dx_hlo_like_operands(dx_rule *r);

/* Requires that these operands have the same dims, and returns those. */
dx_dims dx_hlo_common_dims(dx_rule *r, int first, int count);

/* An attribute that is an array or dense elements. If it is absent, `length` times `fallback`. */
dx_dims dx_hlo_list(dx_rule *r, const char *name, int length, dx_expr fallback);
dx_dims dx_hlo_axes(dx_rule *r, const char *name);

/* An operand's `length` elements. */
dx_dims dx_hlo_sizes_in(dx_rule *r, int index, int length);

/* The value's op, if it is StableHLO's of this type and has that many operands. Takes NULL. */
const dx_op *dx_hlo_producer(const dx_value *value, const char *type, uint32_t operand_count);

/* Rules that several tables have. */
void dx_hlo_constant(dx_rule *r);
void dx_hlo_convert(dx_rule *r);
void dx_hlo_binary(dx_rule *r); /* The variant is the dx_operator. */
void dx_hlo_dynamic_reshape(dx_rule *r);
void dx_hlo_select(dx_rule *r);

/* `direction` is "EQ", "NE", "LT", "LE", "GT" or "GE". */
void dx_hlo_compare(dx_rule *r, const char *direction);

/* division.c: the quotient that a select of scalars stands for, or DX_NO_EXPR. */
dx_expr dx_hlo_floor_division(dx_rule *r);

/* For custom calls. */
void dx_hlo_dynamic_reduce_window(dx_rule *r);
void dx_hlo_top_k(dx_rule *r, int operand, int axis, dx_expr count);

#endif
