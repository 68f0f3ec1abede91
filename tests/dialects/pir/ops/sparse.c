#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.coo_to_dense_sp(pd_op.relu_coo_sp(pd_op.dense_to_coo_sp(float32[m, n])))",
     "float32[m, n]", ""},
    {"pd_op.add_csr_csr_sp(float32[m, n], float32[m, n])", "float32[m, n]", ""},
    {"pd_op.abs_coo_sp(complex64[m, n])", "float32[m, n]", ""},
    {"pd_op.cast_csr_sp(float32[m, n], value_dtype=11)", "float64[m, n]", ""},
    {"pd_op.full_like_coo_sp(float32[m, n], dtype=7)", "int64[m, n]", ""},
    {"pd_op.isnan_csr_sp(float32[m, n])", "bool[m, n]", ""},
    {"pd_op.sparse_coo_tensor_sp(float32[z], int64[2, z], shape=[3, 4])", "float32[3, 4]", ""},
    {"pd_op.indices_sp(float32[m, n])", "?[$0, $1]", ""},
    {"pd_op.values_coo_sp(float32[m, n])", "float32[...]", ""},
    {"pd_op.values_csr_sp(float32[m, n])", "float32[$0]", ""},
    {"pd_op.reshape_coo_sp(float32[m, n, 4], [0, -1])", "float32[m, 4*n]", ""},
    {"pd_op.slice_csr_sp(float32[m, 8], [1], [-2], axes=[1])", "float32[m, 5]", ""},
    {"pd_op.transpose_coo_sp(float32[m, n], perm=[1, 0])", "float32[n, m]", ""},
    {"pd_op.sum_coo_sp(float32[m, n])", "float32[1]", ""},
    {"pd_op.sum_coo_sp(float32[m, n], [-1])", "float32[m]", ""},
    {"pd_op.sum_coo_sp(float32[m, n], [0])", "float32[...]", ""},
    {"pd_op.sum_csr_sp(float32[b, m, n])", "float32[1, 1]", ""},
    {"pd_op.sum_csr_sp(float32[m, n], [-1])", "float32[m, 1]", ""},
    {"pd_op.addmm_coo_dense_sp(float32[m, n], float32[m, k], float32[k, n])", "float32[m, n]", ""},
    {"pd_op.matmul_csr_dense_sp(float32[b, m, k], float32[b, j, n])", "float32[b, m, n]", "j == k"},
    {"pd_op.mv_coo_sp(float32[m, k], float32[k])", "float32[m]", ""},
    {"pd_op.conv3d_sp(float32[n, d, h, w, c], float32[3, 3, 3, c, o], paddings=[1, 1, 1], "
     "strides=[2, 2, 2], dilations=[1, 1, 1])",
     "float32[n, (d + 1) // 2, (h + 1) // 2, (w + 1) // 2, o]", ""},
    {"pd_op.conv3d_implicit_gemm_sp(float32[n, h, w, c], float32[3, 3, c, o], strides=[2, 2], "
     "dilations=[1, 1], subm=1)",
     "float32[n, h, w, o]", ""},
    {"pd_op.maxpool_sp(float32[n, 8, 8, 9, c], kernel_sizes=[2, 2, 2], paddings=[0, 0, 0], "
     "strides=[2, 2, 2], dilations=[1, 1, 1])",
     "float32[n, 4, 4, 4, c]", ""},
    {"pd_op.fused_attention_sp(float32[b, h, s, d])", "float32[b, h, s, d]", ""},
    {"y0, y1, y2 = pd_op.batch_norm_sp_(float32[n, h, w, c], float32[c], float32[c])",
     "float32[n, h, w, c]; float32[c]; float32[c]", ""},
    {"pd_op.cast_csr_grad_sp(float32[m, n], float64[m, n])", "float32[m, n]", ""},
    {"pd_op.transpose_coo_grad_sp(float32[a, b, c], perm=[2, 0, 1])", "float32[b, c, a]", ""},
    {"x, y = pd_op.matmul_csr_dense_grad_sp(float32[m, k], float32[k, n], float32[m, n])",
     "float32[m, k]; float32[k, n]", ""},
    {"pd_op.sparse_coo_tensor_grad_sp(int64[2, z], float32[3, 4])", "float32[...]", ""},
    {"pd_op.clip_by_norm_sr(float32[v, d])", "float32[v, d]", ""},
    {"pd_op.get_tensor_from_selected_rows(float32[v, d])", "float32[$0, d]", ""},
    {"pd_op.isfinite_sr(float32[v, d])", "bool[v, d]", ""},
    {"pd_op.lookup_table_sr(float32[v, d], int64[b, 1])", "float32[b, d]", ""},
    {"pd_op.merge_selected_rows(float32[v, d])", "float32[v, d]", ""},
    {"pd_op.scale_sr_(float32[v, d])", "float32[v, d]", ""},
    {"pd_op.shape64_sr(float32[v, d])", "int64[2]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
