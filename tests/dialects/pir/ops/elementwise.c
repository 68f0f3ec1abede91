#include "support/programs.h"

static const program_row rows[] = {
    /* Broadcasting is never a max. */
    {"pd_op.relu(pd_op.add(pd_op.full(shape=[4, 3, 16], value=1.5, dtype=1), "
     "pd_op.full(shape=[16], value=2.0, dtype=1)))",
     "float32[4, 3, 16]", ""},
    {"pd_op.add(float32[10, 1], float32[1, 10])", "float32[10, 10]", ""},
    {"pd_op.subtract(float32[10, 1], float32[1, 10])", "float32[10, 10]", ""},
    {"pd_op.add(float32[0], float32[1])", "float32[0]", ""},
    {"pd_op.add_(float32[a], float32[a])", "float32[a]", ""},
    {"pd_op.multiply(float32[a], float32[b])", "float32[broadcast(a, b)]",
     "a == b or a == 1 or b == 1"},
    {"pd_op.add(float32[2], float32[3])", "fails: broadcasts 2 with 3", ""},

    {"pd_op.scale(float32[3, 4], pd_op.full(shape=[1], value=1.0, dtype=1), bias=1.0)",
     "float32[3, 4]", ""},
    {"pd_op.scale(pd_op.shape64(float32[n]), [2.0], bias=-1.0)", "int64[1] = [2*n - 1]", ""},
    {"pd_op.scale(pd_op.shape64(float32[n]), [2.0], bias=1.0, bias_after_scale=0)",
     "int64[1] = [2*n + 2]", ""},
    {"pd_op.scale(pd_op.shape64(float32[n]), [0.5])", "int64[1]", ""},
    {"cinn_op.scale([3], scale=2.0, bias=1.0)", "int64[1] = [7]", ""},
    {"pd_op.increment_([3], value=2.0)", "int64[1] = [5]", ""},
    {"pd_op.floor_divide([-7, 7], [2, 2])", "int64[2] = [-4, 3]", ""},
    {"pd_op.remainder([-7, 7], [2, -2])", "int64[2] = [1, -1]", ""},
    {"pd_op.divide(int64[n], int64[n])", "float32[n]", ""},
    {"pd_op.exp(int32[n])", "float32[n]", ""},
    {"pd_op.abs(complex64[n])", "float32[n]", ""},
    {"pd_op.not_equal([1, 2], [1, 3])", "bool[2] = [False, True]", ""},
    {"pd_op.less_than_(float32[n], float32[n])", "bool[n]", ""},
    {"pd_op.logical_and(float32[n], float32[1])", "bool[n]", ""},
    {"pd_op.clip(pd_op.shape64(float32[n]), [2.0], [9.0])", "int64[1] = [min(max(n, 2), 9)]", ""},
    {"pd_op.pow(pd_op.shape64(float32[n]), y=2.0)", "int64[1] = [n**2]", ""},
    {"pd_op.cast(int32([3]), dtype=7)", "int64[1] = [3]", ""},
    {"pd_op.add_n(builtin.combine(float32[m, 2], float32[3, n]))", "float32[3, 2]",
     "m == 3; n == 2"},
    {"k = NonZero(bool[n]); pd_op.add_n(builtin.combine(k, k))", "int64[1, $0]", ""},
    {"pd_op.add_n(builtin.combine(float32[0, 2], float32[0, 3]))", "float32[0, $0]", ""},
    {"y, mask = pd_op.dropout(float32[n])", "float32[n]; uint8[n]", ""},
    {"pd_op.swiglu(float32[b, n])", "float32[b, n // 2]", "n % 2 == 0"},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
