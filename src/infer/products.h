/* For a record's `multiply_adds`: the products that all dialects have.
 *
 * Such a function reads an op that has been inferred, as a rule would, but requires nothing. Sums
 * with a bias, activations and scales are not counted. Products with padding, and those that a
 * mask then hides, are. */
#ifndef DX_INFER_PRODUCTS_H
#define DX_INFER_PRODUCTS_H

#include "infer/shapes.h"

/* These give up on an unknown rank. */
dx_expr dx_operand_size(dx_rule *r, int index);
dx_expr dx_result_size(dx_rule *r, int index);

/* Each element of the first result sums over the rows of an operand, or its columns if the flag
 * is set. The flag may be NULL. */
dx_expr dx_count_over_rows(dx_rule *r, int index, const char *transposes);

/* Each element of the first result takes one filter of these weights. */
dx_expr dx_count_over_filters(dx_rule *r, int weights);

/* Queries with this many elements in all meet each key, and the first result each value. */
dx_expr dx_count_over_keys(dx_rule *r, dx_expr queries, dx_expr keys);

/* The terms are taken in pairs, from the left. */
dx_expr dx_count_over_labels(dx_rule *r, const char *equation, const dx_shape *const *terms,
                             int count);

/* For the left factor, or the image, in operand 0, and the weights in operand 1. */
dx_expr dx_count_matmul(dx_rule *r);
dx_expr dx_count_conv(dx_rule *r);
dx_expr dx_count_conv_transpose(dx_rule *r);

/* For an op that has products, of which no count is known. */
dx_expr dx_count_unknown(dx_rule *r);

#endif
