#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.as_strided(float32[n], dims=[3, 5], stride=[5, 1])", "float32[3, 5]", ""},
    {"pd_op.as_strided(float32[n], dims=[-1, 5], stride=[5, 1])", "float32[$0, 5]", ""},
    {"pd_op.index_select_strided(float32[a, b, c], index=1, axis=-2)", "float32[a, c]", ""},
    {"pd_op.view_dtype(float32[m, n], dtype=2)", "uint8[m, 4*n]", ""},
    {"pd_op.view_dtype(float32[m, n], dtype=11)", "float64[m, n // 2]", ""},
    {"pd_op.view_dtype(float32[m, n], dtype=6)", "int32[m, n]", ""},
    {"pd_op.view_dtype(float32[m, n])", "?[m, $0]", ""},
    {"pd_op.view_shape(float32[m, n], dims=[-1])", "float32[m, n]", ""},
    {"pd_op.view_slice(float32[m, n], begin_idx=1, end_idx=4)", "float32[3, n]", ""},
    {"pd_op.npu_identity(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.share_data(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.set(float32[m, n], float32[k], dims=[2, 5])", "float32[2, 5]", ""},
    {"pd_op.set_(float32[m, n], float32[k], dims=[2, 5])", "float32[2, 5]", ""},
    {"x = float32[m]; y = pd_op.set_(x, float32[k], dims=[2, 5]); pd_op.relu(x)",
     "fails: it changes the shape of a value that is read again, which is not supported", ""},
    {"x = float32[m, 5]; y = pd_op.set_(x, float32[k], dims=[2, 5]); pd_op.relu(x)",
     "float32[2, 5]", ""},
    {"y0, y1 = pd_op.coalesce_tensor(builtin.combine(float32[m], float32[m, n]), dtype=1)",
     "sequence[2] of float32[...]; float32[$0]", ""},
    {"pd_op.coalesce_tensor_(builtin.combine(float32[m], float32[m, n]), concated_shapes=[2, 2, "
     "3])",
     "?[...]", ""},
    {"pd_op.index_elementwise_get(float32[m, n], builtin.combine(int64[3]), input_dims=[3, 5])",
     "float32[3, 5]", ""},
    {"pd_op.index_elementwise_put(float32[m, n], builtin.combine(int64[3]))", "float32[m, n]", ""},
    {"pd_op.index_elementwise_put_with_tensor_(float32[m, n], builtin.combine(int64[3]), "
     "float32[3, n])",
     "float32[m, n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
