#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.dequantize_abs_max(int8[m, n], float32[1])", "float32[m, n]", ""},
    {"pd_op.dequantize_log(int8[m, n], float32[128])", "float32[m, n]", ""},
    {"pd_op.quantize_linear_(float32[m, n], float32[1], float32[1])", "?[m, n]", ""},
    {"pd_op.dequantize_linear_(float32[m, n], float32[1], float32[1])", "?[m, n]", ""},
    {"y0, y1, y2, y3 = pd_op.fake_quantize_dequantize_moving_average_abs_max(float32[m, n], "
     "float32[1])",
     "float32[m, n]; float32[1]; float32[1]; float32[1]", ""},
    {"y0, y1, y2, y3 = pd_op.fake_quantize_moving_average_abs_max_(float32[m, n], float32[1])",
     "float32[m, n]; float32[1]; float32[1]; float32[1]", ""},
    {"y0, y1, y2 = pd_op.fake_quantize_range_abs_max(float32[m, n], float32[1], window_size=10)",
     "float32[m, n]; float32[1]; float32[10]", ""},
    {"y0, y1, y2, y3 = pd_op.moving_average_abs_max_scale(float32[m, n], float32[1], float32[1])",
     "float32[m, n]; float32[1]; float32[1]; float32[1]", ""},
    {"pd_op.apply_per_channel_scale(float16[m, n], float16[n])", "float16[m, n]", ""},
    {"pd_op.llm_int8_linear(float16[b, s, k], int8[n, k])", "float16[b, s, n]", ""},
    {"pd_op.weight_dequantize(int8[n, k], float16[n], algo='weight_only_int8')", "float16[k, n]",
     ""},
    {"pd_op.weight_dequantize(int8[n, k], float16[2*n], algo='weight_only_int4')",
     "float16[k, 2*n]", ""},
    {"pd_op.weight_only_linear(float16[b, s, k], int8[n, k], _, float16[g, 2*n])",
     "float16[b, s, 2*n]", ""},
    {"y0, y1 = pd_op.weight_quantize(float16[k, n], algo='llm.int8')", "int8[n, k]; float32[n]",
     ""},
    {"y0, y1 = pd_op.weight_quantize(float16[k, n], algo='weight_only_int4', group_size=64)",
     "int8[n // 2, k]; float16[(k + 63) // 64, n]", ""},
    {"pd_op.weight_quantize(float16[k, n], algo='w4a8')", "int8[$0, $1]", ""},
    {"pd_op.fp8_fp8_half_gemm_fused(float8_e4m3fn[b, m, k], float8_e4m3fn[n, k], transpose_y=1, "
     "output_dtype='bfloat16')",
     "bfloat16[b, m, n]", ""},
    {"pd_op.fused_act_dequant(float8_e4m3fn[m, n], float32[m, g])", "bfloat16[m, n]", ""},
    {"y0, y1 = pd_op.fused_stack_quant(builtin.combine(bfloat16[256, 384], bfloat16[256, 384]))",
     "float8_e4m3fn[512, 384]; float32[4, 3]", ""},
    {"y0, y1 = pd_op.fused_stack_transpose_quant(builtin.combine(bfloat16[256, 384], bfloat16[256, "
     "384]))",
     "float8_e4m3fn[768, 256]; float32[6, 2]", ""},
    {"y0, y1 = pd_op.fused_transpose_split_quant(bfloat16[384, k], tokens_per_expert=[128, 256])",
     "sequence[2] of float8_e4m3fn[k, ?]; sequence[2] of float32[?, k]", ""},
    {"pd_op.fused_transpose_wlch_split_quant(bfloat16[1, 2, 128, k], tokens_per_expert=[128, 128])",
     "sequence[2] of float8_e4m3fn[k, 128]", ""},
    {"y0, y1 = pd_op.fused_weighted_swiglu_act_quant(bfloat16[b, s, 640])",
     "float8_e4m3fn[b*s, 320]; float32[b*s, 3]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
