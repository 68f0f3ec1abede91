#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.slice(float32[b, s], [1], [2147483647], axes=[1])", "float32[b, s - 1]", ""},
    {"pd_op.slice(pd_op.shape64(float32[a, b]), [-1], [2147483647], axes=[0], decrease_axis=[0])",
     "int64[] = b", ""},
    {"pd_op.slice(float32[b, s], [-1], [0], axes=[1], decrease_axis=[1])", "float32[b]", ""},
    {"pd_op.slice(float32[b, s], builtin.combine(3), builtin.combine(4), axes=[1], "
     "decrease_axis=[1])",
     "float32[b]", "s >= 4"},
    {"pd_op.slice(float32[2], [5], [6], axes=[0], decrease_axis=[0])", "fails: takes index 5 of 2",
     ""},
    {"pd_op.slice(float32[a, b], int64[k], int64[k], axes=[0], decrease_axis=[0])", "float32[b]",
     ""},
    {"cinn_op.slice(float32[n, 8], axes=[1], starts=[2], ends=[-1])", "float32[n, 5]", ""},
    {"pd_op.strided_slice(float32[n], [0], [2147483647], [2], axes=[0])", "float32[(n + 1) // 2]",
     ""},
    {"pd_op.strided_slice(float32[n], [2147483647], [-2147483648], [-1], axes=[0])", "float32[n]",
     ""},
    {"pd_op.strided_slice([1, 2, 3], [-1], [-9], [-1], axes=[0])", "int64[3] = [3, 2, 1]", ""},
    {"pd_op.strided_slice(float32[4], [-9], [-20], [-1], axes=[0])", "float32[0]", ""},
    {"pd_op.strided_slice(float32[b, n], [-1], [-2147483648], [-1], axes=[1])", "float32[b, n]",
     ""},

    /* Assignments to a shape. */
    {"pd_op.set_value(pd_op.shape64(float32[a, b, c]), [-2], [-1], [1], axes=[0], values=[7])",
     "int64[3] = [a, 7, c]", ""},
    {"pd_op.set_value(pd_op.shape64(float32[a, b, c]), [0], [9], [2], axes=[0], values=[7, 8])",
     "int64[3] = [7, b, 8]", ""},
    {"pd_op.set_value_with_tensor_([1, 2, 3], pd_op.numel(float32[n]), [1], [3], [1], axes=[0])",
     "int64[3] = [1, n, n]", ""},
    {"pd_op.set_value([1, 2], int64[1], [2], [1], axes=[0], values=[7])", "int64[2]", ""},
    {"pd_op.set_value([1, 2], [1], [0], [-1], axes=[0], values=[7])", "int64[2]", ""},
    {"s = pd_op.shape64(float32[a, b]); t = pd_op.set_value_(s, [0], [1], [1], axes=[0], "
     "values=[7]); pd_op.empty(s)",
     "float32[$0, $1]", ""},

    {"pd_op.crop(float32[n, 8], [1, -1], [0, 3])", "float32[1, 5]", ""},
    {"pd_op.concat(builtin.combine(float32[b, m], float32[b, n]), int32([-1]))",
     "float32[b, m + n]", ""},
    {"pd_op.concat(builtin.combine(pd_op.shape64(float32[b]), [-1]), [0])", "int64[2] = [b, -1]",
     ""},
    {"cinn_op.concat(float32[m], float32[n], axis=0)", "float32[m + n]", ""},
    {"pd_op.stack(builtin.combine(float32[n], float32[n]), axis=-1)", "float32[n, 2]", ""},
    {"pd_op.stack(builtin.combine(pd_op.numel(float32[n]), 8), axis=0)", "int64[2] = [n, 8]", ""},
    {"x, y = builtin.split(pd_op.split(float32[b, n], [2, -1], [1]))",
     "float32[b, 2]; float32[b, n - 2]", "n >= 2"},
    {"x, y = builtin.split(pd_op.split_with_num(float32[n], [0], num=2))",
     "float32[n // 2]; float32[n // 2]", "n % 2 == 0"},
    {"x, y = cinn_op.split(float32[5], sections=[2, 3], axis=0)", "float32[2]; float32[3]", ""},
    {"x, y = builtin.split(pd_op.unbind(float32[n, 3], axis=0))", "float32[3]; float32[3]",
     "n == 2"},
    {"pd_op.pad(float32[m, n], paddings=[0, 1, 2, 3])", "float32[m + 1, n + 5]", ""},
    {"pd_op.pad3d(float32[n, c, d, h, w], [1, 1, 0, 3, 0, 0])", "float32[n, c, d, h + 3, w + 2]",
     ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
