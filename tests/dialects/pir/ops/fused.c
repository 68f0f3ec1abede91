#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.fused_bias_act(float16[b, n], act_method='swiglu')", "float16[b, n // 2]",
     "n % 2 == 0"},
    {"pd_op.fused_bias_act(int32[b, n], act_method='gelu', compute_dtype='fp16')", "float16[b, n]",
     ""},
    {"pd_op.fused_bias_act(int32[b, n], act_method='gelu', compute_dtype='fp32')", "float32[b, n]",
     ""},
    {"pd_op.fused_bias_act(float16[b, n], act_method='gelu', quant_scale=2.0)", "int8[b, n]", ""},
    {"y0, y1 = pd_op.fused_dropout_add(float16[b, n], float16[b, n])", "float16[b, n]; int64[2]",
     ""},
    {"pd_op.fused_elementwise_add(float32[b, 1, n], float32[m, n])", "float32[b, m, n]", ""},
    {"pd_op.fused_elementwise_div(float32[b, n], float32[n])", "float32[b, n]", ""},
    {"pd_op.fused_elementwise_mul(float32[n], float32[b, n])", "float32[b, n]", ""},
    {"pd_op.fused_elementwise_sub(float32[b, m, n], float32[m], axis=1)", "float32[...]", ""},
    {"y0, y1 = pd_op.fused_elemwise_activation(float32[n], float32[b, n])", "float32[b, n]; ?[...]",
     ""},
    {"pd_op.fused_elemwise_add_activation(float32[b, 1], float32[b, 4])", "float32[b, 4]", ""},
    {"pd_op.fused_scale_bias_add_relu(float16[n, h, w, c])", "float16[n, h, w, c]", ""},
    {"y0, y1, y2 = pd_op.fused_swiglu_weighted_bwd(bfloat16[t, 2*d], bfloat16[t, d], float32[t, "
     "1])",
     "bfloat16[t, 2*d]; float32[t, 1]; bfloat16[t, d]", ""},
    {"pd_op.fusion_group(builtin.combine(float32[b, n], float32[b, n]))", "sequence[$0] of ?[b, n]",
     ""},
    {"pd_op.fusion_transpose_flatten_concat(builtin.combine(float32[n, 4, h, w], float32[n, 6, p, "
     "q]), trans_axis=[0, 2, 3, 1], flatten_axis=1, concat_axis=1)",
     "float32[n, 6*p*q + 4*h*w]", ""},
    {"pd_op.fusion_transpose_flatten_concat(builtin.combine(float32[a, m], float32[b, n]), "
     "trans_axis=[0, 1], flatten_axis=1, concat_axis=0)",
     "float32[a + b, m]", "m == n"},
    {"y0, y1, y2, y3 = pd_op.add_group_norm_silu(float16[n, h, w, c], float16[n, h, w, c], "
     "groups=8)",
     "float16[n, h, w, c]; float16[n, h, w, c]; ?[n, 8]; ?[n, 8]", ""},
    {"y0, y1, y2 = pd_op.fast_ln(bfloat16[b, s, d], float32[d], float32[d])",
     "float32[b, s, d]; float32[b, s]; float32[b, s]", ""},
    {"y0, y1 = pd_op.fast_rms_norm(bfloat16[b, s, d], bfloat16[d])",
     "bfloat16[b, s, d]; float32[b, s]", ""},
    {"y0, y1, y2, y3, y4, y5 = pd_op.fused_batch_norm_act(float16[n, h, w, c], float32[c], "
     "float32[c], float32[c], float32[c])",
     "float16[n, h, w, c]; float32[c]; float32[c]; float32[c]; float32[c]; ?[...]", ""},
    {"y0, y1, y2 = pd_op.fused_bn_add_activation_(float16[n, h, w, c], float16[n, h, w, c], "
     "float32[c], float32[c], float32[c], float32[c])",
     "float16[n, h, w, c]; float32[c]; float32[c]", ""},
    {"y0, y1, y2, y3, y4 = pd_op.fused_bias_dropout_residual_layer_norm(float16[b, s, d], "
     "float16[b, s, d])",
     "float16[b, s, d]; float16[b, s, d]; ?[...]; ?[b*s]; ?[b*s]", ""},
    {"y0, y1, y2, y3 = pd_op.fused_bias_residual_layernorm(float16[b, s, d], _, _, float32[d], "
     "begin_norm_axis=2, quant_scale=1.0)",
     "int8[b, s, d]; float16[b, s, d]; float32[b*s]; float32[b*s]", ""},
    {"pd_op.fused_bias_residual_layernorm(float16[b, s, d], begin_norm_axis=2, quant_scale=1.0)",
     "?[b, s, d]", ""},
    {"pd_op.fused_embedding_eltwise_layernorm(builtin.combine(int64[b, s], int64[b, s]), "
     "builtin.combine(float32[v, d], float32[p, d]))",
     "float32[b, s, d]", ""},
    {"y0, y1 = pd_op.fused_rms_norm_ext(bfloat16[b, s, d], float32[d])",
     "float32[b, s, d]; float32[b*s]", ""},
    {"pd_op.skip_layernorm(float32[b, s, d], float32[b, s, d])", "float32[b, s, d]", ""},
    {"y0, y1, y2 = pd_op.fused_fc_elementwise_layernorm(float32[b, s, k], float32[k, n], "
     "float32[b, s, n], begin_norm_axis=2)",
     "float32[b, s, n]; ?[b*s]; ?[b*s]", ""},
    {"y0, y1 = pd_op.fusion_repeated_fc_relu(float32[b, k], builtin.combine(float32[k, m], "
     "float32[m, n]))",
     "?[...]; float32[b, n]", ""},
    {"y0, y1, y2, y3 = pd_op.fusion_squared_mat_sub(float32[m, k], float32[k, n])",
     "float32[m, k]; float32[k, n]; float32[m, n]; float32[m, n]", ""},
    {"pd_op.gemm_epilogue(float16[b, s, k], float16[j, n], in_num_col_dims=2)", "float16[b, s, n]",
     "j == k"},
    {"y0, y1 = pd_op.fused_conv2d_add_act(float32[n, 3, h, w], float32[6, 3, 3, 3], paddings=[1, "
     "1], split_channels=[2, 4])",
     "float32[n, 6, h, w]; sequence[2] of float32[n, ?, h, w]", ""},
    {"y0, y1, y2, y3, y4, y5, y6 = pd_op.fused_dconv_drelu_dbn(_, float16[o, c, 1, 1], _, _, _, _, "
     "_, _, _, float32[c], float32[c], float16[n, h, w, c])",
     "float16[o, c, 1, 1]; float16[n, h, w, c]; float32[c]; float32[c]; float16[n, h, w, c]; "
     "float32[c]; float32[c]",
     ""},
    {"y0, y1, y2 = pd_op.fused_scale_bias_relu_conv_bn(float16[n, h, w, 8], float16[o, 8, 1, 1], "
     "data_format='NHWC')",
     "float16[n, h, w, o]; ?[o]; ?[o]", ""},
    {"pd_op.resnet_basic_block(float32[n, c, h, w], float32[m, c, 3, 3], _, _, _, _, float32[o, m, "
     "3, 3], padding1=1, stride1=2, padding2=1, stride2=1)",
     "float32[n, o, (h + 1) // 2, (w + 1) // 2]", ""},
    {"pd_op.resnet_unit(float16[n, c, h, w], float16[o, c, 3, 3], padding=1, stride=2, "
     "data_format='NCHW')",
     "float16[n, o, (h + 1) // 2, (w + 1) // 2]", ""},
    {"pd_op.resnet_unit(float16[n, h, w, c], float16[o, 1, 1, c], padding=0, stride=1, "
     "data_format='NHWC')",
     "float16[n, h, w, o]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
