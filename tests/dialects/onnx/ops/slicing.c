#include "support/programs.h"

static const program_row rows[] = {
    {"Concat(float32[b, m], float32[b, n], axis=-1)", "float32[b, m + n]", ""},
    {"Concat(float32[b, m], float32[4, n], axis=1)", "float32[4, m + n]", "b == 4"},
    {"Concat(float32[0, 3], float32[n, 4], axis=0)", "float32[n, 4]", ""},
    {"Concat(float32[1, 3], float32[n, 4], axis=0)", "fails: needs 3 to equal 4", ""},
    {"Concat(Shape(float32[a, b]), [-1], axis=0)", "int64[3] = [a, b, -1]", ""},
    {"a, b = Split(float32[n])", "float32[n // 2]; float32[n // 2]", "n % 2 == 0"},
    {"a, b = Split(float32[n], num_outputs=2)", "float32[(n + 1) // 2]; float32[n // 2]", ""},
    {"a, b, c, d = Split(float32[5], num_outputs=4)", "fails: size -1", ""},
    {"a, b = Split(float32[m, n], [1, 2], axis=1)", "float32[m, 1]; float32[m, 2]", "n == 3"},
    {"opset 11; a, b = Split(Shape(float32[x, y, z]), split=[2, 1])",
     "int64[2] = [x, y]; int64[1] = [z]", ""},
    {"Slice(float32[n], [0], [9223372036854775807])", "float32[n]", ""},
    {"Slice(float32[n], [1], [2147483647])", "float32[n - 1]", ""},
    {"Slice(float32[n], [0], [512])", "float32[min(n, 512)]", ""},
    {"Slice(float32[n], [-3], [9223372036854775807])", "float32[min(n, 3)]", ""},
    {"assume n >= 0; x = float32[n]; y = Concat(x, Slice(x, [-1], [9223372036854775807]), axis=0); "
     "Slice(y, [-1], [9223372036854775807])",
     "float32[min(n, 1)]", ""},
    {"Slice(float32[n], [0], [-1])", "float32[n - 1]", ""},
    {"Slice(float32[n], [2], [1])", "float32[0]", ""},
    {"Slice(float32[n], [0], [9223372036854775807], [0], [2])", "float32[(n + 1) // 2]", ""},
    {"Slice(float32[n], [-1], [-9223372036854775807], [0], [-1])", "float32[n]", ""},
    {"Slice(float32[1, 512], [0], Shape(float32[s]), [1])", "float32[1, min(s, 512)]", ""},
    {"Slice(float32[n], [0], [1], [0], [0])", "fails: has a step of 0", ""},
    {"Slice(float32[m, n], [0, 0], [1, 1], [1, -1])", "fails: twice", ""},
    {"Slice(float32[m, n], [0], [1], int64[1])", "float32[$0, $1]", ""},
    {"Slice(float32[m, n], int64[k], int64[k])", "float32[$0, $1]", ""},
    {"opset 9; Slice(Shape(float32[a, b, c]), starts=[-2], ends=[100])", "int64[2] = [b, c]", ""},
    {"Pad(float32[m, n], [1, 0, 2, -1])", "float32[m + 3, n - 1]", ""},
    {"Pad(float32[n], [-2, -1])", "float32[n - 3]", "n >= 3"},
    {"Pad(float32[m, n], [1, 2], _, [-1])", "float32[m, n + 3]", ""},
    {"Pad(float32[m, n], int64[k])", "float32[$0, $1]", ""},
    {"opset 10; Pad(float32[n], pads=[1, 1], mode='reflect')", "float32[n + 2]", "n >= 2"},
    {"assume n >= 0; Pad(float32[n], [1, 1], mode='edge')", "float32[n + 2]", "n >= 1"},
    {"Pad(Shape(float32[a, b]), [1, 2], 1)", "int64[5] = [1, a, b, 1, 1]", ""},
    {"Pad(Shape(float32[a, b]), [-1, 1])", "int64[2] = [b, 0]", ""},
    /* PyTorch lists pads from the last axis, in pairs. */
    {"p = Reshape(Concat([1], Shape(float32[k]), [0, 0], axis=0), [-1, 2]); p = Slice(p, [-1], "
     "[-9223372036854775807], [0], [-1]); Pad(float32[m, n], Reshape(Transpose(p), [-1]))",
     "float32[m, k + n + 1]", ""},
    {"CenterCropPad(float32[h, w, 3], [10, 8], axes=[-3, 1])", "float32[10, 8, 3]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
