#include "support/programs.h"

static const program_row rows[] = {
    {"onednn_op.fc(float32[b, s, k], float32[k, 12], in_num_col_dims=2)", "float32[b, s, 12]", ""},
    {"onednn_op.fc(float32[b, s, k], float32[k, 12], in_num_col_dims=2, fused_reshape2_shape=[-1, "
     "3, 4])",
     "float32[b*s, 3, 4]", ""},
    {"onednn_op.fc(bfloat16[b, k], float32[k, 12], force_fp32_output=1)", "float32[b, 12]", ""},
    {"onednn_op.fc(int8[b, k], float32[k, 12])", "?[b, 12]", ""},
    {"onednn_op.fused_conv2d(float32[n, 3, h, w], float32[8, 3, 3, 3], paddings=[1, 1], "
     "strides=[2, 2])",
     "float32[n, 8, (h + 1) // 2, (w + 1) // 2]", ""},
    {"onednn_op.fused_conv3d(float32[n, 3, d, h, w], float32[8, 3, 1, 1, 1])",
     "float32[n, 8, d, h, w]", ""},
    {"onednn_op.fused_elementwise_add(float32[b, n], float32[n], fused_unsqueeze2_axes=[1, -1])",
     "float32[b, 1, n, 1]", ""},
    {"onednn_op.fused_elementwise_mul(float32[...], float32[n])", "float32[...]", ""},
    {"onednn_op.fused_matmul(float32[b, s, 16], float32[b, t, 16], trans_y=1, fused_reshape_x=[0, "
     "0, 2, 8], fused_transpose_x=[0, 2, 1, 3], fused_reshape_y=[0, 0, 2, 8], "
     "fused_transpose_y=[0, 2, 1, 3])",
     "float32[b, 2, s, t]", ""},
    {"onednn_op.fused_matmul(float32[b, 2, s, t], float32[b, 2, t, 8], fused_transpose_out=[0, 2, "
     "1, 3], fused_reshape_out=[0, 0, 16])",
     "float32[b, s, 16]", ""},
    {"onednn_op.fused_matmul(float32[n], float32[n])", "float32[1]", ""},
    {"onednn_op.fused_softplus(float32[b, n])", "float32[b, n]", ""},
    {"onednn_op.fused_transpose(float32[a, 1, b], axis=[1, 0], fused_squeeze2_axes=[1], "
     "output_data_type='int8')",
     "int8[b, a]", ""},
    {"onednn_op.fused_transpose(float32[a, b], axis=[1, 0], fused_unsqueeze2_axes=[0])",
     "float32[1, b, a]", ""},
    {"onednn_op.fused_transpose(float32[a, b], axis=[1, 0], fused_reshape2_shape=[-1])",
     "float32[a*b]", ""},
    {"y0, y1, y2, y3, y4 = onednn_op.fusion_gru(uint8[t, m], _, float32[m, 24])",
     "?[...]; ?[...]; ?[...]; ?[...]; ?[t, 8]", ""},
    {"y0, y1 = onednn_op.fusion_lstm(bfloat16[t, m], float32[m, 32])", "bfloat16[t, 8]; ?[t, 8]",
     ""},
    {"onednn_op.multi_gru(float32[t, m], builtin.combine(float32[m, 3*d], float32[m, 3*d]), "
     "builtin.combine(float32[d, 3*d], float32[d, 3*d]))",
     "float32[t, 2*d]", ""},
    {"onednn_op.dequantize(int8[b, n])", "float32[b, n]", ""},
    {"onednn_op.quantize(float32[b, n], is_negative_input=1)", "int8[b, n]", ""},
    {"onednn_op.quantize(float32[b, n], is_negative_input=1, shift=1.0)", "uint8[b, n]", ""},
    {"onednn_op.quantize(float32[b, n], bfloat16=1)", "bfloat16[b, n]", ""},
    {"onednn_op.requantize(int8[b, n])", "?[b, n]", ""},
    {"onednn_op.pad(float32[b, n], paddings=[0, 0, 1, 1])", "float32[$0, $1]", ""},
    {"onednn_op.matmul(float32[b, m, k], float32[k, n])", "float32[b, m, n]", ""},
    {"onednn_op.pool2d(float32[n, c, h, w], [1, 1], adaptive=1)", "float32[n, c, 1, 1]", ""},
    {"onednn_op.add(onednn_op.shape(float32[b, n]), int32([1, 2]))", "int32[2] = [b + 1, n + 2]",
     ""},
    {"onednn_op.relu_(float32[b, n])", "float32[b, n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
