#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.add_n_(builtin.combine(float32[m, n], float32[m, n]))", "float32[m, n]", ""},
    {"pd_op.conv2d_transpose_bias(float32[n, c, h, w], float32[c, o, 2, 2], float32[o], "
     "strides=[2, 2])",
     "float32[n, o, 2*h, 2*w]", ""},
    {"onednn_op.conv2d_transpose_bias(float32[n, c, 4, 4], float32[c, o, 3, 3], float32[o], [10, "
     "9], strides=[2, 2])",
     "float32[n, o, 10, 9]", ""},
    {"pd_op.depthwise_conv2d_bias(float32[n, c, h, w], float32[c, 1, 3, 3], float32[c], groups=8, "
     "paddings=[1, 1])",
     "float32[n, 8, h, w]", "c == 8"},
    {"pd_op.depthwise_conv3d_bias(float32[n, 8, d, h, w], float32[8, 1, 1, 1, 1], float32[8], "
     "groups=8)",
     "float32[n, 8, d, h, w]", ""},
    {"y0, y1 = pd_op.dropout_(float32[m, n])", "float32[m, n]; uint8[m, n]", ""},
    {"pd_op.l1_norm_(float32[m, n])", "float32[]", ""},
    {"pd_op.legacy_matmul(float32[b, m, k], float32[n, k], transpose_y=1)", "float32[b, m, n]", ""},
    {"pd_op.legacy_reshape(float32[m, n, 4], [0, -1])", "float32[m, 4*n]", ""},
    {"y0, y1 = pd_op.lrn(float32[n, c, h, w])", "float32[n, c, h, w]; float32[n, c, h, w]", ""},
    {"pd_op.lu_solve(float32[b, n, k], float32[b, n, n], int32[b, n])", "float32[b, n, k]", ""},
    {"pd_op.matrix_rank_atol_rtol(float32[b, m, n], float32[k, 1])", "int64[k, b]", ""},
    {"y0, y1 = pd_op.max_pool2d_v2(float32[n, c, h, w], kernel_size=[3, 3], strides=[2, 2], "
     "paddings=[1, 1])",
     "float32[n, c, (h + 1) // 2, (w + 1) // 2]; int32[n, c, (h + 1) // 2, (w + 1) // 2]", ""},
    {"y0, y1 = pd_op.max_with_index(float32[a, b, c], dim=1, keepdim=1)",
     "float32[a, 1, c]; int64[a, 1, c]", ""},
    {"y0, y1 = pd_op.min_with_index(float32[a, b, c], dim=1, flatten=1)", "float32[]; int64[]", ""},
    {"pd_op.random_(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.range_v2(1, pd_op.shape64(float32[n]), 2, dtype=7)", "int64[(n + 1) // 2]", ""},
    {"pd_op.range_v2(1.0, 2.0, 0.25, dtype=1)", "float32[$0]", ""},
    {"pd_op.rnn_(float32[s, b, k], builtin.combine(float32[2, b, 8]), hidden_size=8, is_bidirec=1)",
     "float32[s, b, 16]", ""},
    {"pd_op.embedding_with_scaled_gradient(int64[b], float32[v, d])", "float32[b, d]", ""},
    {"pd_op.restrict_nonzero(bool[m, n], total_true_num=3)", "int64[3, 2]", ""},
    {"pd_op.seed()", "int32[1]", ""},
    {"pd_op.soft_relu(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.sparse_weight_embedding(int64[b, s], float32[v, d])", "float32[b, s, d]", ""},
    {"pd_op.trans_layout(float32[n, c, h, w], perm=[0, 2, 3, 1])", "float32[n, h, w, c]", ""},
    {"pd_op.uniform_random_batch_size_like_sr(float32[b, n], shape=[1, 5])", "float32[b, 5]", ""},
    {"pd_op.copy_to(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.memcpy_d2h(pd_op.shape64(float32[m, n]))", "int64[2] = [m, n]", ""},
    {"pd_op.memcpy_h2d(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.shadow_feed(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.shadow_feed_tensors(builtin.combine(float32[m], float32[n]))",
     "sequence[2] of float32[?]", ""},
    {"pd_op.nop(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.accuracy_check(float32[m, n], float32[m, n])", "bool[m, n]", ""},
    {"pd_op.ap_trivial_fusion_begin(builtin.combine(float32[m]))", "bool[]", ""},
    {"pd_op.ap_trivial_fusion_end(builtin.combine(float32[m]))", "bool[]", ""},
    {"y0, y1 = pd_op.check_numerics(float16[m, n])", "int64[3]; float32[3]", ""},
    {"pd_op.disable_check_model_nan_inf(float32[m, n])", "float32[m, n]", ""},
    {"pd_op.enable_check_model_nan_inf(float32[m, n])", "float32[m, n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
