#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.transpose(float32[a, b, c], perm=[2, 0, 1])", "float32[c, a, b]", ""},
    {"pd_op.expand(float32[n, 1], [2, -1, 4])", "float32[2, n, 4]", ""},
    {"pd_op.expand(float32[a], pd_op.shape64(float32[b]))", "float32[b]", "a == b or a == 1"},
    {"pd_op.expand(float32[3], [1])", "fails: broadcasts 3 to 1", ""},
    {"pd_op.expand_as(float32[1], float32[a, b])", "float32[a, b]", ""},
    {"cinn_op.broadcast(float32[10, 1], broadcast_axes=[0, 1], out_shape=[10, 10])",
     "float32[10, 10]", ""},
    {"cinn_op.broadcast(float32[16], broadcast_axes=[2], out_shape=[4, 3, 16])",
     "float32[4, 3, 16]", ""},
    {"cinn_op.broadcast(float32[n], broadcast_axes=[0], out_shape=[-1, 3])", "float32[$0, 3]",
     "n == $0 or n == 1"},
    {"pd_op.tile(float32[a, b], [3])", "float32[a, 3*b]", ""},
    {"pd_op.tile(float32[a], [2, 3])", "float32[2, 3*a]", ""},
    {"pd_op.flip(pd_op.shape64(float32[a, b]), axis=[0])", "int64[2] = [b, a]", ""},
    {"pd_op.repeat_interleave(float32[a, b], repeats=2, axis=-1)", "float32[a, 2*b]", ""},
    {"x, y = builtin.split(pd_op.meshgrid(builtin.combine(float32[a], float32[b])))",
     "float32[a, b]; float32[a, b]", ""},
    {"x, y = builtin.split(pd_op.broadcast_tensors(builtin.combine(float32[a, 1], float32[b])))",
     "float32[a, b]; float32[a, b]", ""},
    {"pd_op.pixel_shuffle(float32[n, 8, h, w], upscale_factor=2)", "float32[n, 2, 2*h, 2*w]", ""},
    {"pd_op.pixel_unshuffle(float32[n, h, 6, 3], downscale_factor=2, data_format='NHWC')",
     "float32[n, h // 2, 3, 12]", "h % 2 == 0"},
    {"pd_op.as_real(pd_op.as_complex(float32[n, 2]))", "float32[n, 2]", ""},
    {"pd_op.diag(float32[n], offset=-1)", "float32[n + 1, n + 1]", ""},
    {"pd_op.diagonal(float32[3, 5, n], offset=3)", "float32[n, 2]", ""},
    {"pd_op.diag_embed(float32[b, n], dim1=0, dim2=2)", "float32[n, b, n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
