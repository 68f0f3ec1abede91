/* The multiply-adds of the ops whose operands are not laid out as infer/products.h expects. */
#ifndef DX_DIALECTS_PIR_OPS_PRODUCTS_H
#define DX_DIALECTS_PIR_OPS_PRODUCTS_H

#include "infer/products.h"

dx_expr dx_pir_count_matmul(dx_rule *r);
dx_expr dx_pir_count_gemm_epilogue(dx_rule *r);
dx_expr dx_pir_count_added_product(dx_rule *r);
dx_expr dx_pir_count_flattened(dx_rule *r);
dx_expr dx_pir_count_bilinear(dx_rule *r);
dx_expr dx_pir_count_einsum(dx_rule *r);
dx_expr dx_pir_count_deformable_conv(dx_rule *r);
dx_expr dx_pir_count_attention(dx_rule *r);
dx_expr dx_pir_count_rnn(dx_rule *r);

#endif
