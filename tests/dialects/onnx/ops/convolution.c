#include "support/programs.h"

static const program_row rows[] = {
    {"Conv(float32[b, 3, h, w], float32[8, 3, 3, 3], pads=[1, 1, 1, 1], strides=[2, 1])",
     "float32[b, 8, (h + 1) // 2, w]", ""},
    {"Conv(float32[b, c, n], float32[8, 2, 3], group=4, dilations=[2])", "float32[b, 8, n - 4]",
     "c == 8; n >= 5"},
    {"Conv(float32[b, 1, n], float32[8, 1, 5], auto_pad='SAME_UPPER', strides=[3])",
     "float32[b, 8, (n + 2) // 3]", ""},
    {"Conv(float32[b, 1, n], float32[8, 1, 1], float32[7])", "fails: needs 8 to equal 7", ""},
    {"Conv(float32[b, 2, n], float32[3, 1, 1], group=2)", "fails: divides 3 into parts of 2", ""},
    {"Conv(float32[b, 1, n], float32[8, 1, 1], strides=[0])", "fails: stride of 0", ""},
    {"Conv(float32[...], float32[8, 1, 1])", "float32[$0, 8, $1]", ""},
    {"ConvInteger(uint8[b, 1, n], uint8[8, 1, 1], uint8[1])", "int32[b, 8, n]", ""},
    {"QLinearConv(uint8[b, 1, n], 1.0, uint8(0), uint8[8, 1, 1], 1.0, uint8(0), 1.0, int8(0))",
     "int8[b, 8, n]", ""},
    {"ConvTranspose(float32[b, 4, n], float32[4, 3, 4], strides=[2], pads=[1, 1], group=2)",
     "float32[b, 6, 2*n]", ""},
    {"ConvTranspose(float32[b, 4, n], float32[4, 3, 3], strides=[2], output_padding=[1])",
     "float32[b, 3, 2*n + 2]", ""},
    {"ConvTranspose(float32[b, 4, n], float32[4, 3, 3], strides=[2], auto_pad='SAME_LOWER')",
     "float32[b, 3, 2*n]", ""},
    {"ConvTranspose(float32[b, 4, 3], float32[4, 3, 3], strides=[3], output_shape=[10])",
     "float32[b, 3, 10]", ""},
    {"DeformConv(float32[b, 1, 4, 4], float32[5, 1, 2, 2], float32[b, t, 3, 3])",
     "float32[b, 5, 3, 3]", "t == 8"},
    {"y, state = CausalConvWithState(float32[b, 4, n], float32[4, 1, 3], dilation=2)",
     "float32[b, 4, n]; float32[b, 4, 4]", ""},
    {"Col2Im(float32[b, 18, 4], [4, 4], [3, 3])", "float32[b, 2, 4, 4]", ""},
    {"y, i = MaxPool(float32[b, c, n], kernel_shape=[2], strides=[2])",
     "float32[b, c, max(n // 2, 1)]; int64[b, c, max(n // 2, 1)]", ""},
    {"MaxPool(float32[b, c, n], kernel_shape=[2], strides=[2], ceil_mode=1)",
     "float32[b, c, (n + 1) // 2]", ""},
    {"MaxPool(float32[0, 1, 0], kernel_shape=[1], strides=[3], ceil_mode=1)", "float32[0, 1, 0]",
     ""},
    /* A last window that would start in the padding is dropped. */
    {"AveragePool(float32[1, 1, 2], kernel_shape=[3], strides=[3], pads=[1, 1], ceil_mode=1)",
     "float32[1, 1, 1]", ""},
    {"MaxPool(float32[1, 1, 7], kernel_shape=[3], strides=[3], dilations=[2], "
     "auto_pad='SAME_LOWER')",
     "float32[1, 1, 2]", ""},
    {"MaxUnpool(float32[b, c, n], int64[b, c, n], kernel_shape=[2], strides=[2])",
     "float32[b, c, 2*n]", ""},
    {"MaxUnpool(float32[1, 1, 2], int64[1, 1, 2], [1, 1, 5], kernel_shape=[2], strides=[2])",
     "float32[1, 1, 5]", ""},
    {"GlobalAveragePool(float32[b, c, h, w])", "float32[b, c, 1, 1]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
