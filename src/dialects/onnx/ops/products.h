/* The multiply-adds of the ops whose operands are not laid out as infer/products.h expects. */
#ifndef DX_DIALECTS_ONNX_OPS_PRODUCTS_H
#define DX_DIALECTS_ONNX_OPS_PRODUCTS_H

#include "infer/products.h"

dx_expr dx_count_gemm(dx_rule *r);
dx_expr dx_count_fused_matmul(dx_rule *r);
dx_expr dx_count_qkv(dx_rule *r);
dx_expr dx_count_einsum(dx_rule *r);
dx_expr dx_count_experts(dx_rule *r);
dx_expr dx_count_qlinear_conv(dx_rule *r);
dx_expr dx_count_recurrent(dx_rule *r);
dx_expr dx_count_attention(dx_rule *r);
dx_expr dx_count_merged_attention(dx_rule *r);
dx_expr dx_count_quantized_attention(dx_rule *r);
dx_expr dx_count_multi_head(dx_rule *r);
dx_expr dx_count_group_query(dx_rule *r);

#endif
