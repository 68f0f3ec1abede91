#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.conv2d(float32[n, 3, h, w], float32[8, 3, 3, 3], strides=[2, 1], paddings=[1, 1])",
     "float32[n, 8, (h + 1) // 2, w]", ""},
    {"pd_op.conv2d(float32[n, h, w, c], float32[8, 2, 3, 3], groups=2, paddings=[2, 0, 1, 2], "
     "data_format='NHWC')",
     "float32[n, h, w + 1, 8]", "c == 4"},
    {"pd_op.conv2d(float32[n, 3, h, w], float32[8, 3, 5, 5], strides=[2, 2], "
     "padding_algorithm='SAME')",
     "float32[n, 8, (h + 1) // 2, (w + 1) // 2]", ""},
    {"pd_op.conv2d(float32[1, 3, 2, 2], float32[8, 3, 5, 5])", "fails: slides a window of 5 over 2",
     ""},
    {"pd_op.conv2d_transpose(float32[n, 4, h, w], float32[4, 3, 2, 2], [], strides=[2, 2], "
     "output_padding=[1, 0])",
     "float32[n, 3, 2*h + 1, 2*w]", ""},
    {"pd_op.conv2d_transpose(float32[n, 4, 9, 9], float32[4, 3, 3, 3], [20, 19], strides=[2, 2])",
     "float32[n, 3, 20, 19]", ""},
    {"pd_op.pool2d(float32[n, c, h, w], [2, 2], strides=[2, 2])",
     "float32[n, c, max(h // 2, 1), max(w // 2, 1)]", ""},
    {"x = pd_op.pool2d(float32[n, c, h, 4], [2, 2], strides=[2, 2]); pd_op.pool2d(x, [2, 2], "
     "strides=[2, 2])",
     "float32[n, c, max(h // 4, 1), 1]", ""},
    {"assume h >= 2; pd_op.pool2d(float32[n, c, h, 4], [2, 2], strides=[2, 2])",
     "float32[n, c, h // 2, 2]", ""},
    {"pd_op.pool2d(float32[n, c, 5, 7], [8, 8], strides=[2, 2])", "float32[n, c, 0, 1]", ""},
    {"pd_op.pool2d(float32[n, c, 4, 7], [8, 8], strides=[2, 2])",
     "fails: slides a window of 8 over 4", ""},
    {"pd_op.pool2d(float32[n, c, h, w], [2, 2], strides=[2, 2], ceil_mode=1)",
     "float32[n, c, (h + 1) // 2, (w + 1) // 2]", ""},
    {"pd_op.pool2d(float32[n, c, 1, 2], [2, 3], strides=[2, 2])", "float32[n, c, 1, 1]", ""},
    {"pd_op.pool2d(float32[n, c, h, w], [7, 3], adaptive=1)", "float32[n, c, 7, 3]", ""},
    {"y, at = pd_op.max_pool2d_with_index(float32[n, c, h, w], kernel_size=[1, 1], "
     "global_pooling=1)",
     "float32[n, c, 1, 1]; int32[n, c, 1, 1]", ""},
    {"pd_op.unfold(float32[n, 3, h, w], kernel_sizes=[3, 3], paddings=[1, 1, 1, 1])",
     "float32[n, 27, h*w]", ""},
    {"pd_op.fold(float32[n, 12, k], kernel_sizes=[2, 2], output_sizes=[4, 5], paddings=[0, 0, 0, "
     "0])",
     "float32[n, 3, 4, 5]", "k == 12"},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
