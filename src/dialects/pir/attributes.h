/* The attributes of the PIR ops that passes make. Each function takes the new op's result, which
 * may be NULL. */
#ifndef DX_DIALECTS_PIR_ATTRIBUTES_H
#define DX_DIALECTS_PIR_ATTRIBUTES_H

#include "dialects/pir/format/pir.h"

void dx_set_integer(dx_value *result, const char *name, dx_pir_form form, int64_t integer);
void dx_set_integers(dx_value *result, const char *name, dx_pir_form form, const int64_t *integers,
                     size_t count);

/* These three return `result`. */

/* Of a pd_op.full_int_array. */
dx_value *dx_describe_list(dx_value *result, const int64_t *integers, size_t count);

/* Of a pd_op.full. */
dx_value *dx_describe_full(dx_value *result, dx_dtype dtype, const int64_t *dims, size_t rank,
                           int64_t integer);

/* Of a pd_op.slice that takes one element of a vector, as a scalar or a vector by `rank`. */
dx_value *dx_describe_element(dx_value *result, int rank);

/* Whether it is one of the first two. */
bool dx_is_pir_constant(const dx_op *op);

#endif
