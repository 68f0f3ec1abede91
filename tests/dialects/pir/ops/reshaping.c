#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.reshape(float32[3, 4], pd_op.full_int_array(value=[2, 6], dtype=7))", "float32[2, 6]",
     ""},
    {"pd_op.reshape_(float32[3, 4], [2, 6])", "float32[2, 6]", ""},
    {"pd_op.reshape(float32[b, s, 8], [0, -1, 2])", "float32[b, 4*s, 2]", ""},
    {"pd_op.reshape(float32[b, 6], builtin.combine(pd_op.shape64(float32[b]), 2, 3))",
     "float32[b, 2, 3]", ""},
    {"pd_op.reshape(float32[2, 0], [0, 5])", "float32[0, 5]", ""},
    {"pd_op.reshape(float32[3, 4], [5, 2])", "fails: reshapes 12 elements into 10", ""},
    {"cinn_op.reshape(float32[n, 4], shape=[-1, 2])", "float32[2*n, 2]", ""},
    {"pd_op.squeeze(float32[n, 1, 3], [1, 2])", "float32[n, 3]", ""},
    {"pd_op.squeeze_(float32[1, 2, 1], [])", "float32[2]", ""},
    {"pd_op.squeeze(float32[n, 3], [0])", "float32[...]", ""},
    {"pd_op.unsqueeze(float32[a, b], [2, 0, -1])", "float32[1, a, b, 1, 1]", ""},
    {"pd_op.flatten(float32[a, b, c, 2], start_axis=1, stop_axis=-2)", "float32[a, b*c, 2]", ""},
    {"pd_op.flatten(float32[], start_axis=0, stop_axis=-1)", "float32[1]", ""},

    /* XShape is set on every path. */
    {"y, xshape = pd_op.reshape(float32[n, 4], [-1])", "float32[4*n]; float32[0, n, 4]", ""},
    {"y, xshape = pd_op.reshape(pd_op.shape64(float32[a, b]), [2, 1])",
     "int64[2, 1] = [a, b]; int64[0, 2]", ""},
    {"y, xshape = reshape2(float32[n, 4], int64[k])", "float32[...]; float32[0, n, 4]", ""},
    {"y, xshape = squeeze2(float32[n, 1], axes=[1])", "float32[n]; float32[0, n, 1]", ""},
    {"y, xshape = pd_op.squeeze(float32[n, 3], [0])", "float32[...]; float32[0, n, 3]", ""},
    {"y, xshape = pd_op.unsqueeze2(float32[n], axes=[0])", "float32[1, n]; float32[0, n]", ""},
    {"y, xshape = flatten_contiguous_range(float32[a, b], start_axis=0, stop_axis=1)",
     "float32[a*b]; float32[0, a, b]", ""},

    /* For a shape: a list, then a tensor, then the attribute. For axes, the tensor is first. */
    {"reshape2(float32[12], [2, 6], builtin.combine(3, 4), shape=[1, 12])", "float32[3, 4]", ""},
    {"reshape2(float32[12], [2, 6], builtin.combine(), shape=[1, 12])", "float32[2, 6]", ""},
    {"reshape2(float32[12], _, _, shape=[1, 12])", "float32[1, 12]", ""},
    {"unsqueeze2(float32[a, b], [0], builtin.combine(1), axes=[2])", "float32[1, a, b]", ""},
    {"unsqueeze2(float32[a, b], _, builtin.combine(1), axes=[2])", "float32[a, 1, b]", ""},
    {"unsqueeze2(float32[a, b], axes=[2])", "float32[a, b, 1]", ""},

    /* A gradient has the dims of x, and the dtype of out_grad. */
    {"pd_op.reshape_grad(float32[3, 4], float16[2, 6])", "float16[3, 4]", ""},
    {"pd_op.squeeze_grad(float32[n, 1], float16[n], [1])", "float16[n, 1]", ""},
    {"pd_op.unsqueeze_grad_(float32[n], float32[1, n], [0])", "float32[n]", ""},
    {"pd_op.flatten_grad(float32[0, 3], float32[0])", "float32[0, 3]", ""},
    {"pd_op.reshape_grad(float32[0, 3, 4], float32[2, 6])", "float32[3, 4]", ""},
    {"y, xshape = pd_op.reshape(float32[0, 3], [0]); pd_op.reshape_grad(xshape, y)",
     "float32[0, 3]", ""},
    {"x = float32[n, 4]; y = pd_op.reshape_(x, [-1]); pd_op.reshape_grad(x, y)", "float32[n, 4]",
     ""},
    {"reshape2_grad(float32[0, n, 4], float16[4*n])", "float16[n, 4]", ""},
    {"squeeze2_grad(float32[0, n, 1], float32[n], axes=[1])", "float32[n, 1]", ""},
    {"flatten_contiguous_range_grad(float32[0, a, b], float32[a*b])", "float32[a, b]", ""},
    {"pd_op.reshape_grad(float32[3, 4], float32[5])", "fails: reshapes 5 elements into 12", ""},
    {"pd_op.reshape_double_grad(float32[2, 6], float16[3, 4])", "float16[2, 6]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
