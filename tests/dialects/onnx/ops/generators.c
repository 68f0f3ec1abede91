#include "support/programs.h"

static const program_row rows[] = {
    {"Constant(value=tensor(int32([1, 2])))", "int32[2] = [1, 2]", ""},
    {"Constant(value_int=3)", "int64[] = 3", ""},
    {"Constant(value_floats=[1.0, 2.0])", "float32[2]", ""},
    {"Constant(value_string='a')", "string[]", ""},
    {"ConstantOfShape(Shape(float32[m, n]))", "float32[m, n]", ""},
    {"ConstantOfShape([2], value=tensor([7]))", "int64[2] = [7, 7]", ""},
    {"ConstantOfShape(Sub(Shape(float32[n]), 3))", "float32[n - 3]", "n >= 3"},
    {"Range(0, Size(float32[n]), 1)", "int64[n]", ""},
    {"Range(Size(float32[n]), 0, -2)", "int64[(n + 1) // 2]", ""},
    {"Range(3, Size(float32[n]), 1)", "int64[max(n, 3) - 3]", ""},
    {"Range(10, 4, -2)", "int64[3] = [10, 8, 6]", ""},
    {"Range(0, 4, 0)", "fails: steps of 0", ""},
    {"Range(0.0, Cast(Size(float32[n]), to=1), 0.5)", "float32[2*n]", ""},
    {"Shape(float32[a, b, c], start=1)", "int64[2] = [b, c]", ""},
    {"Shape(float32[a, b, c], start=-9, end=-1)", "int64[2] = [a, b]", ""},
    {"Shape(float32[a, b, c], start=2, end=1)", "int64[0]", ""},
    {"Shape(float32[...])", "int64[$0]", ""},
    {"Size(float32[a, 3, b])", "int64[] = 3*a*b", ""},
    {"EyeLike(int32[m, n], dtype=1)", "float32[m, n]", ""},
    {"RandomUniform(shape=[2, 3], dtype=11)", "float64[2, 3]", ""},
    {"RandomNormalLike(float16[n])", "float16[n]", ""},
    {"Multinomial(float32[b, 5], sample_size=3)", "int32[b, 3]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
