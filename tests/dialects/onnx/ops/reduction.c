#include "support/programs.h"

static const program_row rows[] = {
    {"ReduceSum(float32[a, b, c], [-1, 0])", "float32[1, b, 1]", ""},
    {"opset 11; ReduceMean(float32[a, b], axes=[1], keepdims=0)", "float32[a]", ""},
    {"ReduceMax(float32[a, b], keepdims=0)", "float32[]", ""},
    {"ReduceSum(float32[a, b], [], noop_with_empty_axes=1)", "float32[a, b]", ""},
    {"ReduceSum(float32[a, 1], int64[n])", "float32[$0, 1]", ""},
    {"ReduceSum(float32[a, b], int64[1], keepdims=0)", "float32[$0]", ""},
    {"ReduceSum(float32[a], [1])", "fails: axis 1 is out of range", ""},
    {"ReduceProd(Shape(float32[a, b]))", "int64[1] = [a*b]", ""},
    {"ReduceProd(Shape(float32[]))", "int64[1] = [1]", ""},
    {"ReduceMax(Range(0, Size(float32[n]), 1), keepdims=0)", "int64[] = n - 1", ""},
    {"assume n >= 0; ReduceMax(Range(0, Size(float32[n]), 1), keepdims=0)", "int64[]", ""},
    {"ReduceSum(ConstantOfShape(Shape(float32[m, n]), value=tensor([1])), keepdims=0)",
     "int64[] = m*n", ""},
    {"ArgMax(float32[a, b], axis=-1, keepdims=0)", "int64[a]", ""},
    {"assume b >= 0; ArgMin(float32[a, b], axis=1)", "int64[a, 1]", "b >= 1"},
    {"CumSum(Shape(float32[a, b]), 0)", "int64[2] = [a, a + b]", ""},
    {"CumProd(Shape(float32[a, b, c]), 0, exclusive=1, reverse=1)", "int64[3] = [b*c, c, 1]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
