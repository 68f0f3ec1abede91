#include "support/programs.h"

static const program_row rows[] = {
    {"Attention(float32[b, 8, s, 4], float32[b, 2, t, 4], float32[b, 2, t, 6])",
     "float32[b, 8, s, 6]", ""},
    {"Attention(float32[b, s, 32], float32[b, t, 8], float32[b, t, 12], q_num_heads=8, "
     "kv_num_heads=2)",
     "float32[b, s, 48]", ""},
    {"x = float32[b, 2, s, 4]; c = float32[b, 2, p, 4]; y, k, v, qk = Attention(x, x, x, _, c, c)",
     "float32[b, 2, s, 4]; float32[b, 2, p + s, 4]; float32[b, 2, p + s, 4]; float32[b, 2, s, p + "
     "s]",
     ""},
    {"x = float32[b, 2, s, 4]; Attention(x, x, x, bool[3, 1, 1, t])", "float32[3, 2, s, 4]",
     "b == 3"},
    {"x = float32[b, 2, s, 4]; Attention(float32[b, 3, s, 4], x, x)",
     "fails: divides 3 into parts of 2", ""},
    {"ai.onnx.preview.FlexAttention(float32[b, 4, s, 8], float32[b, 2, t, d], float32[b, 2, t, 6])",
     "float32[b, 4, s, 6]", "d == 8"},
    {"y, state = LinearAttention(float32[b, t, 16], float32[b, t, 8], float32[b, t, 6], "
     "q_num_heads=4, kv_num_heads=2)",
     "float32[b, t, 12]; float32[b, 2, 4, 3]", ""},
    {"x = float32[b, t, 8]; y, state, all = LinearAttention(x, x, float32[b, t, 18], "
     "q_num_heads=2, kv_num_heads=2, v_num_heads=6)",
     "float32[b, t, 18]; float32[b, 6, 4, 3]; float32[b, t, 6, 4, 3]", ""},
    {"c = float32[64, 2]; RotaryEmbedding(float32[1, 2, s, 4], c, c, Unsqueeze(Range(0, "
     "Size(float32[s]), 1), [0]))",
     "float32[1, 2, s, 4]", "s <= 64"},
    {"c = float32[b, 5, 2]; RotaryEmbedding(float32[b, s, 8], c, c, num_heads=2)",
     "float32[b, 5, 8]", "s == 5"},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
