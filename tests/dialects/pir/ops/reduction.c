#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.sum(float32[a, b, c], [0, -1])", "float32[b]", ""},
    {"pd_op.sum(int32[a, b], [], keepdim=1)", "int64[1, 1]", ""},
    {"pd_op.sum(bool[a], [0], dtype=1)", "float32[]", ""},
    {"pd_op.mean(float32[a, b], builtin.combine(1), keepdim=1)", "float32[a, 1]", ""},
    {"pd_op.prod(pd_op.shape64(float32[a, b]), [0])", "int64[] = a*b", ""},
    {"pd_op.max(float32[a, b], int64[1])", "float32[$0]", ""},
    {"pd_op.max(float32[], [-1])", "float32[]", ""},
    {"cinn_op.reduce_sum(float32[a, b], dim=[1], keep_dim=1)", "float32[a, 1]", ""},
    {"cinn_op.reduce_max(float32[a, b], axis=[0])", "float32[b]", ""},
    {"pd_op.argmax(float32[a, b], [1], dtype=6)", "int32[a]", ""},
    {"pd_op.argmin(float32[a, b], [0], flatten=1, keepdims=1)", "int64[1, 1]", ""},
    {"pd_op.any(float32[a, b], axis=[0])", "bool[b]", ""},
    {"pd_op.cumsum(float32[a, b], [-1], flatten=1)", "float32[a*b]", ""},
    {"y, at = pd_op.topk(float32[b, 0], [2])", "float32[b, 2]; int64[b, 2]", ""},
    {"y, at = pd_op.topk(float32[b, n], [5])", "float32[b, 5]; int64[b, 5]", "n >= 5"},
    {"y, at = pd_op.kthvalue(float32[b, n], k=1, axis=1)", "float32[b]; int64[b]", ""},
    {"pd_op.sum(float32[a], [2])", "fails: axis 2 is out of range for rank 1", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
