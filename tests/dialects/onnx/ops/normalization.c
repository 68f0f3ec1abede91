#include "support/programs.h"

static const program_row rows[] = {
    {"y, mean, deviation = LayerNormalization(float16[b, s, 8], float16[8], axis=1)",
     "float16[b, s, 8]; float32[b, 1, 1]; float32[b, 1, 1]", ""},
    {"LayerNormalization(float32[b, n], float32[8])", "float32[b, 8]", "n == 8"},
    {"opset 16; LayerNormalization(float16[b, 8], float32[8])", "float32[b, 8]", ""},
    {"RMSNormalization(float32[b, n], float16[8])", "float16[b, 8]", "n == 8"},
    {"s = float32[4]; BatchNormalization(float32[b, c, n], s, s, s, s)", "float32[b, 4, n]",
     "c == 4"},
    {"s = float64[4]; y, mean, variance = BatchNormalization(float32[b, 4], s, s, s, s, "
     "training_mode=1)",
     "float32[b, 4]; float64[4]; float64[4]", ""},
    {"InstanceNormalization(float32[b, 3, n], float32[4], float32[4])", "fails: needs 3 to equal 4",
     ""},
    {"GroupNormalization(float32[b, c, n], float32[c], float32[c], num_groups=4)",
     "float32[b, c, n]", "c % 4 == 0"},
    {"Softmax(float32[m, n])", "float32[m, n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
