#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.all_reduce(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.all_reduce_(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.broadcast(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.c_allreduce_sum(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.c_identity(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.mp_allreduce_sum(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.partial_allgather(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.reduce(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.all_to_all(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.all_reduce(pd_op.shape64(float32[b, n]))", "int64[2]", ""},
    {"pd_op.all_gather(float32[b, n], nranks=4)", "float32[4*b, n]", ""},
    {"pd_op.c_scatter(float32[b, n], nranks=4)", "float32[b // 4, n]", ""},
    {"pd_op.reduce_scatter(float32[b, n], nranks=4)", "float32[b // 4, n]", ""},
    {"pd_op.c_concat(float32[b, n], nranks=4)", "float32[b, 4*n]", ""},
    {"pd_op.c_split(float32[b, n], nranks=4)", "float32[b, n // 4]", ""},
    {"pd_op.global_gather(float32[b, n], int64[e], int64[e])", "float32[$0, n]", ""},
    {"pd_op.global_scatter(float32[b, n], int64[e], int64[e])", "float32[$0, n]", ""},
    {"pd_op.partial_recv(out_shape=[4, 3], dtype=7)", "int64[4, 3]", ""},
    {"pd_op.recv_v2(out_shape=[4, 3], dtype=1, dynamic_shape=1)", "float32[...]", ""},
    {"pd_op.barrier(int32[1])", "?[...]", ""},
    {"pd_op.sync_calc_stream(float32[b, n])", "float32[b, n]", ""},
    {"pd_op.sync_comm_stream(builtin.combine(float32[b], float32[n]))", "sequence[2] of float32[?]",
     ""},
    {"pd_op.c_embedding(float32[v, d], int64[b, s])", "float32[b, s, d]", ""},
    {"y0, y1 = pd_op.c_softmax_with_cross_entropy(float32[b, s, v], int64[b, s, 1])",
     "float32[b, s, v]; float32[b, s, 1]", ""},
    {"y0, y1 = pd_op.margin_cross_entropy(float32[b, v], int64[b])", "float32[b, v]; float32[b, 1]",
     ""},
    {"y0, y1 = pd_op.c_softmax_with_multi_label_cross_entropy(float32[b, v], int64[b, k], "
     "float32[b, k])",
     "float32[b, v]; float32[b, 1]", ""},
    {"y0, y1 = pd_op.c_softmax_with_multi_label_cross_entropy(float32[b, v], int64[b, k], "
     "float32[b, k], sum_multi_label_loss=0)",
     "float32[b, v]; float32[b, k]", ""},
    {"y0, y1 = pd_op.class_center_sample(int64[b], num_samples=8)", "int64[b]; int64[$0]", ""},
    {"y0, y1, y2, y3 = pd_op.sync_batch_norm_(float16[n, c, h, w], float32[c], float32[c])",
     "float16[n, c, h, w]; float32[c]; float32[c]; ?[...]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
