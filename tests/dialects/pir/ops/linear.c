#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.matmul(float32[b, k, m], float32[n, k], transpose_x=1, transpose_y=1)",
     "float32[b, m, n]", ""},
    {"pd_op.matmul(float32[k], float32[b, k, n], transpose_x=1)", "float32[b, n]", ""},
    {"pd_op.matmul(float32[m, 3], float32[4, n])", "fails: needs 3 to equal 4", ""},
    {"pd_op.linear_v2(float32[b, s, k], float32[8, 4], float32[8], transpose_weight=1)",
     "float32[b, s, 8]", "k == 4"},
    {"pd_op.addmm(float32[n], float32[m, k], float32[k, n])", "float32[m, n]", ""},
    {"pd_op.fc(float32[b, 3, 4], float32[12, 5], in_num_col_dims=1)", "float32[b, 5]", ""},
    {"pd_op.dot(float32[b, n], float32[b, n])", "float32[b]", ""},
    {"pd_op.multi_dot(builtin.combine(float32[a], float32[a, b], float32[b, c]))", "float32[c]",
     ""},
    {"pd_op.einsum(builtin.combine(float32[b, i, j], float32[j, k]), equation='bij,jk->bki')",
     "float32[b, k, i]", ""},
    {"pd_op.kron(float32[a, b], float32[2])", "float32[a, 2*b]", ""},
    {"pd_op.slogdet(float32[b, m, n])", "float32[2, b]", "m == n"},
    {"pd_op.cholesky_solve(float32[b, n, k], float32[n, n])", "float32[b, n, k]", ""},
    {"q, r = pd_op.qr(float32[m, n], mode='reduced')",
     "float32[m, min(m, n)]; float32[min(m, n), n]", ""},
    {"x, e, k, s = pd_op.lstsq(float32[m, n], float32[m, 4])",
     "float32[n, 4]; float32[$0]; int32[]; float32[min(m, n)]", ""},
    {"x, e, k, s = pd_op.lstsq(float32[0, 5, 3], float32[0, 5, 4])",
     "float32[0, 3, 4]; float32[...]; ?[...]; float32[...]", ""},
    {"u, s, v = pd_op.svd(complex64[4, 3], full_matrices=1)",
     "complex64[4, 4]; float32[3]; complex64[3, 3]", ""},
    {"w, v = pd_op.eig(float32[n, n])", "complex64[n]; complex64[n, n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
