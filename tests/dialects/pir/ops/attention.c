#include "support/programs.h"

static const program_row rows[] = {
    {"y0, y1 = pd_op.flash_attn_qkvpacked(float16[b, s, 6, h, d])", "float16[b, s, 4*h, d]; ?[...]",
     ""},
    {"pd_op.flash_attn_varlen_qkvpacked(float16[t, 3, h, d])", "float16[t, h, d]", ""},
    {"pd_op.flash_attn_unpadded(float16[t, h, d], float16[u, h, d], float16[u, h, d])",
     "float16[t, h, d]", ""},
    {"pd_op.flash_attn_unpadded(float16[t, h, d], float16[u, h, d], float16[u, h, e])",
     "float16[t, h, $0]", ""},
    {"y0, y1 = pd_op.flash_attn_v3(float8_e4m3fn[b, s, h, d], float8_e4m3fn[b, t, h, d], "
     "float8_e4m3fn[b, t, h, e])",
     "bfloat16[b, s, h, e]; float32[b, h, s]", ""},
    {"y0, y1 = pd_op.flash_attn_v3_varlen(float16[s, h, d], float16[t, h, d], float16[t, h, e])",
     "float16[s, h, e]; float32[...]", ""},
    {"pd_op.flashmask_attention(float16[b, s, h, d], float16[b, t, h, d], float16[b, t, h, e])",
     "float16[b, s, h, e]", ""},
    {"pd_op.flashmask_attention_v2(float16[b, s, h, d], float16[b, t, h, d], float16[b, t, h, e])",
     "float16[b, s, h, e]", ""},
    {"pd_op.calc_reduced_attn_scores(float16[b, s, h, d], float16[b, t, h, d])",
     "float32[b, h, 1, t]", ""},
    {"pd_op.fused_dot_product_attention(float16[b, s, h, d], float16[b, t, h, d], float16[b, t, h, "
     "d])",
     "float16[b, s, h, d]", ""},
    {"pd_op.memory_efficient_attention(float16[b, s, h, d], float16[b, t, h, d], float16[b, t, h, "
     "e])",
     "float16[b, s, h, e]", ""},
    {"pd_op.multihead_matmul(float32[b, s, d], float32[d, 3, e])", "float32[b, s, e]", ""},
    {"pd_op.qkv_unpack_mha(float16[b, 1, h, d])", "float16[b, 1, h, d]", ""},
    {"pd_op.self_dp_attention(float32[b, s, 3, h, d])", "float32[b, s, h, d]", ""},
    {"y0, y1, y2 = pd_op.sparse_attention(float32[b, h, s, d], _, _, _, int32[b, h, z])",
     "float32[b, h, s, d]; float32[b, h, z]; float32[b, h, z]", ""},
    {"pd_op.variable_length_memory_efficient_attention(float16[b, h, s, d], float16[b, h, t, d], "
     "float16[b, h, t, e])",
     "float16[b, h, s, e]", ""},
    {"y0, y1 = pd_op.blha_get_max_len(int32[b], int32[b])", "int32[1]; int32[1]", ""},
    {"y0, y1, y2, y3 = pd_op.block_multihead_attention_(float16[t, 768], float16[p, 2, 16, 64], "
     "float16[p, 2, 16, 64])",
     "float16[t, 512]; float16[t, 768]; float16[p, 2, 16, 64]; float16[p, 2, 16, 64]", ""},
    {"pd_op.block_multihead_attention_xpu(int32[t, 768], float16[p, 2, 16, 64], "
     "compute_dtype='bf16')",
     "bfloat16[t, 512]", ""},
    {"pd_op.block_multihead_attention_xpu_(float16[t, 768], float16[p, 2, 16, 64], out_scale=1.0, "
     "quant_max_bound=448.0)",
     "float8_e4m3fn[t, 512]", ""},
    {"y0, y1 = pd_op.masked_multihead_attention_(float16[b, 768], float16[2, b, 4, m, 64], "
     "out_scale=1.0, quant_max_bound=448.0)",
     "int8[b, 256]; float16[2, b, 4, m, 64]", ""},
    {"pd_op.fused_partial_rope(bfloat16[b, s, h, d])", "bfloat16[b, s, h, d]", ""},
    {"y0, y1, y2 = pd_op.fused_rotary_position_embedding(float16[b, s, h, d], float16[b, s, g, d])",
     "float16[b, s, h, d]; float16[b, s, g, d]; ?[...]", ""},
    {"y0, y1 = pd_op.fused_token_prune(float32[b, h, s, s], float32[b, s, d], float32[b, h, s, s], "
     "float32[b, h, t, t])",
     "float32[b, t, d]; int64[b, t]", ""},
    {"y0, y1, y2, y3, y4, y5, y6, y7, y8, y9, y10, y11, y12, y13, y14, y15, y16, y17, y18, y19 = "
     "pd_op.fused_attention(float32[b, s, 8], _, _, _, _, float32[2, b, 2, p, 4])",
     "?[...]; ?[...]; ?[...]; ?[...]; ?[...]; ?[...]; ?[...]; ?[...]; ?[...]; ?[...]; ?[...]; "
     "?[...]; ?[...]; ?[...]; ?[...]; ?[...]; ?[...]; ?[...]; float32[2, b, 2, p + s, 4]; "
     "float32[b, s, 8]",
     ""},
    {"pd_op.fused_attention(float32[b, s, 8])", "float32[b, s, 8]", ""},
    {"pd_op.fused_feedforward(float32[b, s, d])", "float32[b, s, d]", ""},
    {"y0, y1 = pd_op.fused_gate_attention(float32[b, m, r, d])", "?[...]; float32[b, m, r, d]", ""},
    {"y0, y1 = pd_op.fused_multi_transformer_(float16[b, s, d], _, _, _, _, "
     "builtin.combine(float16[2, b, h, m, 64]))",
     "sequence[1] of float16[2, b, h, m, 64]; float16[b, s, d]", ""},
    {"y0, y1 = pd_op.fused_multi_transformer_int8(float16[b, s, d])", "?[...]; float16[b, s, d]",
     ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
