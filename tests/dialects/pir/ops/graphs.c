#include "support/programs.h"

static const program_row rows[] = {
    {"y0, y1 = pd_op.send_u_recv(float32[n, d], int64[e], int64[e], [0], reduce_op='MEAN')",
     "float32[n, d]; int32[n]", ""},
    {"pd_op.send_u_recv(float32[n, d], int64[e], int64[e], pd_op.shape64(float32[m]))",
     "float32[m, d]", ""},
    {"pd_op.send_u_recv(float32[n, d], int64[e], int64[e])", "float32[n, d]", ""},
    {"y0, y1 = pd_op.send_ue_recv(float32[n, h, 1], float32[e, d], int64[e], int64[e], [5], "
     "reduce_op='SUM')",
     "float32[5, h, d]; int32[...]", ""},
    {"pd_op.send_ue_recv(float32[n, 3], float32[e, 4], int64[e], int64[e], [5])",
     "fails: it broadcasts 3 with 4", ""},
    {"pd_op.send_uv(float32[n, h, 1], float32[n, d], int64[e], int64[e])", "float32[e, h, d]", ""},
    {"y0, y1, y2 = pd_op.graph_sample_neighbors(int64[e], int64[n], int64[b], int64[e], "
     "sample_size=4, return_eids=1)",
     "int64[$0]; int32[b]; int64[$0]", ""},
    {"y0, y1 = pd_op.weighted_sample_neighbors(int64[e], int64[n], float32[e], int64[b])",
     "int64[$0]; int32[b]", ""},
    {"y0, y1, y2, y3, y4 = pd_op.graph_khop_sampler(int64[e], int64[n], int64[b], int64[e], "
     "return_eids=1)",
     "int64[$0, 1]; int64[$0, 1]; int64[$1]; int64[b]; int64[$0]", ""},
    {"y0, y1, y2 = pd_op.reindex_graph(int64[b], int64[e], int32[b])",
     "int64[e]; int64[e]; int64[$0]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
