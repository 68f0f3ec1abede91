#include "support/programs.h"

static const program_row rows[] = {
    {"NonZero(bool[m, n])", "int64[2, $0]", ""},
    {"NonZero(bool[])", "int64[1, $0]", ""},
    {"Min(Shape(NonZero(bool[5]), start=1), 5)", "int64[1] = [$0]", ""},
    {"x = bool[n]; Concat(NonZero(x), NonZero(x), axis=1)", "int64[1, 2*$0]", ""},
    {"Concat(NonZero(bool[n]), NonZero(bool[n]), axis=1)", "int64[1, $0 + $1]", ""},
    {"x = bool[n]; Concat(Unsqueeze(Compress(int64[n], x), [0]), NonZero(x), axis=0)",
     "int64[2, $0]", ""},
    {"NonZero(Reshape([0, 5, 7, 0], [2, 2]))", "int64[2, 2] = [0, 1, 1, 0]", ""},
    {"Gather(float32[8], NonZero(ConstantOfShape(Shape(float32[n]), value=tensor([1]))))",
     "float32[1, n]", "n <= 8"},
    {"ReduceSum(NonZero([1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, "
     "1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]))",
     "int64[1, 1] = [128]", ""},
    {"Compress(float32[m, n], bool[k], axis=1)", "float32[m, $0]", ""},
    {"Compress(float32[2, 2], [true, false, true, true, true])", "float32[3]", ""},
    {"y, first, inverse, counts = Unique(float32[m, n])",
     "float32[$0]; int64[$0]; int64[m*n]; int64[$0]", ""},
    {"y, first, inverse = Unique(float32[m, n], axis=-1)", "float32[m, $0]; int64[$0]; int64[n]",
     ""},
    {"Max(Shape(Unique(float32[n])), 1)", "int64[1] = [$0]", ""},
    {"x = int64[n]; Concat(Unique(x), Squeeze(NonZero(x), [0]), axis=0)", "int64[$0 + $1]", ""},
    {"y, i = TopK(float32[b, n], [5])", "float32[b, 5]; int64[b, 5]", "n >= 5"},
    {"opset 9; TopK(float32[3], k=4)", "fails: takes the top 4 of 3", ""},
    {"x = float32[n]; TopK(x, Min(Shape(x), 100))", "float32[min(n, 100)]", ""},
    {"NonMaxSuppression(float32[1, n, 4], float32[1, 1, n], [10])", "int64[$0, 3]", ""},
    {"Min(Shape(NonMaxSuppression(float32[1, n, 4], float32[1, 2, n], [10]), end=1), 20)",
     "int64[1] = [$0]", ""},
    {"NonMaxSuppression(float32[1, n, 4], float32[1, 1, n])", "int64[0, 3]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
