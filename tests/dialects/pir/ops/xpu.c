#include "support/programs.h"

static const program_row rows[] = {
    {"y0, y1 = pd_op.add_act_xpu(float32[b, 1], _, float32[n])", "float32[b, n]; ?[...]", ""},
    {"pd_op.addcmul_xpu(float32[b, n], float32[b, n], float32[b, n])", "float32[b, n]", ""},
    {"pd_op.dequantize_xpu(int8[b, n], out_dtype=1)", "float32[b, n]", ""},
    {"pd_op.quantize_xpu(float32[b, n], out_dtype=3)", "int8[b, n]", ""},
    {"pd_op.fast_where_xpu(bool[b, n], float32[b, n], float32[b, n])", "float32[b, n]", ""},
    {"pd_op.pad2d_xpu(float32[n, h, w, c], paddings=[1, 2, 4, 8], data_format='NHWC')",
     "float32[n, h + 12, w + 3, c]", ""},
    {"pd_op.yolo_box_xpu(float32[n, 3, h, w, 85])", "float32[n, 3, h, w, 85]", ""},
    {"pd_op.add_layernorm_xpu(float32[s, d], float32[b, s, d])", "float32[b, s, d]", ""},
    {"pd_op.bn_act_xpu(float32[n, c, h, w])", "float32[n, c, h, w]", ""},
    {"pd_op.fast_layernorm_xpu(float32[b, d])", "float32[b, d]", ""},
    {"pd_op.group_norm_silu_xpu(float32[n, c, h, w])", "float32[n, c, h, w]", ""},
    {"pd_op.layer_norm_act_xpu(float32[b, d])", "float32[b, d]", ""},
    {"pd_op.layer_norm_relu_xpu(float32[b, d])", "float32[b, d]", ""},
    {"pd_op.conv1d_xpu(float32[n, c, w], _, int16[o, c, 3], paddings=[1, 2], strides=1, "
     "dilations=1)",
     "float32[n, o, w + 1]", ""},
    {"y0, y1 = pd_op.conv2d_xpu(float32[n, c, h, w], _, int16[o, c, 3, 3], paddings=[1, 1], "
     "strides=[2, 2], out_dtype=10)",
     "float16[n, o, (h + 1) // 2, (w + 1) // 2]; ?[...]", ""},
    {"y0, y1 = pd_op.conv2d_transpose_xpu(float32[n, c, h, w], _, int16[c, o, 2, 2], float32[6], "
     "strides=[2, 2])",
     "float32[n, o, 2*h, 2*w]; ?[...]", ""},
    {"pd_op.fc_xpu(float32[b, s, k], _, int16[n, k], in_num_col_dims=2, out_dtype=1)",
     "float32[b, s, n]", ""},
    {"pd_op.spatial_transformer_resblock_xpu(float32[n, c, h, w], _, _, builtin.combine(int16[o, "
     "c, 3, 3], int16[o, o, 3, 3]))",
     "float32[n, o, h, w]", ""},
    {"pd_op.squeeze_excitation_block(float32[n, 64, h, w], filter_dims=[16, 64])",
     "float32[n, 64, h, w]", ""},
    {"pd_op.cross_attention_xpu(float32[b, s, d], float32[b, t, e], head_num=8, head_dim=64, "
     "out_dtype=1)",
     "float32[b, s, 512]", ""},
    {"pd_op.qkv_attention_xpu(float32[b, s, 1536], head_num=8, head_dim=64, out_dtype=10)",
     "float16[b, s, 512]", ""},
    {"pd_op.embedding_with_eltwise_add_xpu(builtin.combine(int64[b, s]), "
     "builtin.combine(float32[v, d]))",
     "float32[b, s, d]", ""},
    {"y0, y1, y2 = pd_op.embedding_with_eltwise_add_xpu(builtin.combine(int64[b, s]), "
     "builtin.combine(float32[v, d]), float32[b, s, 1])",
     "float32[1, $0, d]; int32[b + 1]; int32[1]", ""},
    {"pd_op.fused_multi_transformer_int8_xpu(float16[b, s, d])", "float16[b, s, d]", ""},
    {"pd_op.fused_multi_transformer_xpu(float16[b, s, d])", "float16[b, s, d]", ""},
    {"pd_op.generate_sequence_xpu(float32[b, s], dtype=7)", "int64[b, s]", ""},
    {"y0, y1, y2 = pd_op.mask_adaptive_xpu(float32[b, s, 1])", "int64[b]; int32[b + 1]; int32[1]",
     ""},
    {"pd_op.multi_encoder_xpu(float32[b, s, d])", "float32[b, s, d]", ""},
    {"pd_op.multi_encoder_xpu(float32[b, s, d], slice_idx=0)", "float32[b, d]", ""},
    {"pd_op.multi_encoder_xpu(float32[t, d])", "float32[$0, $1, d]", ""},
    {"pd_op.roformer_relative_embedding_xpu(float32[b, h, s, d])", "float32[b, h, s, d]", ""},
    {"pd_op.sequence_unpad_xpu(float32[b, s, d], int64[b])", "float32[$0, d]", ""},
    {"pd_op.sequence_unpad_xpu(float32[b, s], int64[b])", "float32[$0, 1]", ""},
    {"pd_op.sine_pos_xpu(float32[b, s, 1], float32[d])", "float32[b, s, d]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
