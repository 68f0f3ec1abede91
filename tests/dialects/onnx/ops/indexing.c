#include "support/programs.h"

static const program_row rows[] = {
    {"Gather(float32[a, v, 8], int64[b, s], axis=1)", "float32[a, b, s, 8]", ""},
    {"Gather(Shape(float32[a, b]), -1)", "int64[] = b", ""},
    {"Gather(float32[n], 3)", "float32[]", "n >= 4"},
    {"Gather(float32[n], [-3])", "float32[1]", "n >= 3"},
    {"Gather(float32[3], 3)", "fails: takes index 3 of 3", ""},
    {"p = Size(float32[past]); Gather(float32[128, 8], Range(p, Add(p, Size(float32[s])), 1))",
     "float32[s, 8]", "past + s <= 128"},
    {"Gather(float32[514], Add(Unsqueeze(Range(0, Size(float32[s]), 1), [0]), 2))", "float32[1, s]",
     "s <= 512"},
    {"GatherElements(float32[m, n], int64[k, 2], axis=1)", "float32[k, 2]", "m >= k"},
    {"GatherElements(Reshape(Shape(float32[a, b, c, d]), [2, 2]), Reshape([1, -2], [2, 1]), "
     "axis=1)",
     "int64[2, 1] = [b, c]", ""},
    {"assume n >= 0; GatherND(float32[n, n], Unsqueeze([0], [1]))", "float32[1, n]", ""},
    {"GatherND(float32[a, b, c], int64[n, 2])", "float32[n, c]", ""},
    {"GatherND(float32[a, b, c], int64[a, n, 1], batch_dims=1)", "float32[a, n, c]", ""},
    {"GatherND(float32[a], int64[n, 2])", "fails: span more axes", ""},
    {"GatherND(Reshape(Shape(float32[a, b, c, d]), [2, 2]), [-1])", "int64[2] = [c, d]", ""},
    {"GatherND(float32[8, 2], Unsqueeze(Range(0, Size(float32[n]), 1), [1]))", "float32[n, 2]",
     "n <= 8"},
    {"ScatterND(float32[a, b], int64[n, 1], float32[n, 4])", "float32[a, 4]", "b == 4"},
    {"ScatterND(Shape(float32[a, b, c]), Reshape([1], [1, 1]), [-1])", "int64[3] = [a, -1, c]", ""},
    {"ScatterND(Shape(float32[a, b]), Reshape([1], [1, 1]), [5], reduction='add')", "int64[2]", ""},
    {"ScatterElements(float32[m, n], int64[m, k], float32[m, 2], axis=1)", "float32[m, n]",
     "k == 2"},
    {"ScatterElements(Shape(float32[a, b]), [-1], [1])", "int64[2] = [a, 1]", ""},
    {"OneHot([2], 4, Concat([1], Shape(float32[n]), axis=0))", "int64[1, 4] = [1, 1, n, 1]", ""},
    {"OneHot([2, 0, 3], 3, [0, 7], axis=0)", "int64[3, 3] = [0, 7, 0, 0, 0, 0, 7, 0, 0]", ""},
    {"OneHot(int64[m, n], 5, [0.0, 1.0], axis=1)", "float32[m, 5, n]", ""},
    {"OneHot(int64[m], 5.9, [0, 1])", "int64[m, 5]", ""},
    {"TensorScatter(float32[b, 2, 64, 8], float32[b, 2, s, 8], int64[b])", "float32[b, 2, 64, 8]",
     "s <= 64"},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
