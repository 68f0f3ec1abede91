#include "support/programs.h"

static const program_row rows[] = {
    {"y, a, b, c, d, e = pd_op.batch_norm(float16[n, k, w], float32[4], float32[4], float32[4], "
     "float32[4], is_test=1)",
     "float16[n, 4, w]; float32[4]; float32[4]; float32[4]; float32[4]; float16[0]", "k == 4"},
    {"y, mean, variance = pd_op.layer_norm(float32[b, s, k], float32[8], begin_norm_axis=2)",
     "float32[b, s, 8]; float32[b, s]; float32[b, s]", "k == 8"},
    {"y, mean, variance = pd_op.group_norm(float32[n, 4, w], groups=2)",
     "float32[n, 4, w]; float32[n, 2]; float32[n, 2]", ""},
    {"y, mean, variance = pd_op.instance_norm(float32[n, 4, w])",
     "float32[n, 4, w]; float32[4*n]; float32[4*n]", ""},
    {"pd_op.softmax(float32[a, b], axis=0)", "float32[a, b]", ""},
    {"pd_op.rnn(float32[t, b, 8], builtin.combine(float32[2, n, 5]), hidden_size=5, is_bidirec=1)",
     "float32[t, b, 10]", "b == n"},
    {"y, a, states = pd_op.rnn(float32[t, b, 8], builtin.combine(float32[1, b, 5], float32[1, b, "
     "5]), hidden_size=5); h, c = builtin.split(states)",
     "float32[1, b, 5]; float32[1, b, 5]", ""},
    {"pd_op.flash_attn(float16[b, s, 4, 16], float16[b, t, 2, 16], float16[b, t, 2, 8])",
     "float16[b, s, 4, 8]", ""},
    {"pd_op.rms_norm(float16[b, s, 8], float16[8], normalized_shape=[8])", "float16[b, s, 8]", ""},
    {"y, sum = pd_op.rms_norm(float16[b, 8], _, float16[b, 8], float16[8], quant_scale=-1.0)",
     "float16[b, 8]; float16[b, 8]", ""},
    {"y, scales = pd_op.fake_channel_wise_quantize_abs_max(float32[a, b], quant_axis=1)",
     "float32[a, b]; float32[b]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
