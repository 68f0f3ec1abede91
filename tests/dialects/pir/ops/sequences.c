#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.im2sequence(float32[n, c, h, 8], kernels=[1, 2], strides=[1, 2], paddings=[1, 0, 1, "
     "2])",
     "float32[5*h*n + 10*n, 2*c]", ""},
    {"pd_op.im2sequence(float32[n, c, h, w], float32[n, 2], kernels=[3, 2])", "float32[$0, 6*c]",
     ""},
    {"pd_op.lod_reset(float32[t, d])", "float32[t, d]", ""},
    {"y0, y1 = pd_op.match_matrix_tensor(float32[s, d], float32[t, d], float32[d, 3, d], dim_t=3)",
     "float32[$0, 1]; float32[3*d*s, 1]", ""},
    {"pd_op.row_conv(float32[t, d], float32[3, d])", "float32[t, d]", ""},
    {"pd_op.sequence_conv(float32[t, d], _, float32[3*d, m])", "float32[t, m]", ""},
    {"pd_op.sequence_expand(float32[t, d], float32[s, 1])", "float32[$0, d]", ""},
    {"y0, y1 = pd_op.sequence_pool(float32[t, d], pooltype='MAX')", "float32[$0, d]; int32[$0, d]",
     ""},
    {"y0, y1 = pd_op.sequence_pool(float32[t, d], pooltype='SUM')", "float32[$0, d]; int32[...]",
     ""},
    {"pd_op.sequence_softmax(float32[t, 1])", "float32[t, 1]", ""},
    {"y0, y1 = pd_op.fusion_seqconv_eltadd_relu(float32[t, d], float32[3*d, m], float32[1, m])",
     "float32[t, m]; float32[t, 3*d]", ""},
    {"pd_op.fusion_seqpool_concat(builtin.combine(float32[s, d], float32[t, d]))",
     "float32[$0, 2*d]", ""},
    {"pd_op.fusion_seqpool_cvm_concat(builtin.combine(float32[s, d], float32[t, d], float32[t, "
     "d]))",
     "float32[$0, 3*d]", ""},
    {"y0, y1, y2 = pd_op.beam_search(int64[b, 1], float32[b, 1], int64[b, k], float32[b, k])",
     "int64[$0, 1]; float32[$0, 1]; int32[$0]", ""},
    {"pd_op.crf_decoding(float32[t, k], float32[k + 2, k])", "int64[t, 1]", ""},
    {"pd_op.crf_decoding(float32[b, s, k], float32[k + 2, k], _, int64[b])", "int64[b, s]", ""},
    {"pd_op.ctc_align(int32[t, 1])", "int32[$0, 1]", ""},
    {"y0, y1 = pd_op.ctc_align(int32[b, s], int32[b, 1])", "int32[b, s]; int32[b, 1]", ""},
    {"y0, y1 = pd_op.top_p_sampling(float16[b, v], float16[b, 1])", "float16[b, 1]; int64[b, 1]",
     ""},
    {"y0, y1, y2, y3 = pd_op.top_p_sampling(float16[b, v], float16[b, 1], k=5)",
     "float16[b, 1]; int64[b, 1]; float16[b, 5]; int64[b, 5]", ""},
    {"y0, y1 = pd_op.viterbi_decode(float32[b, s, k], float32[k, k], int64[b])",
     "float32[b]; int64[b, $0]", ""},
    {"y0, y1, y2, y3, y4, y5 = pd_op.chunk_eval(int64[b, s], int64[b, s], int64[b])",
     "float32[1]; float32[1]; float32[1]; int64[1]; int64[1]; int64[1]", ""},
    {"y0, y1 = pd_op.edit_distance(int64[b, s], int64[b, t], int64[b], int64[b])",
     "int64[1]; float32[b, 1]", ""},
    {"y0, y1 = pd_op.edit_distance(int64[s, 1], int64[t, 1])", "int64[1]; float32[$0, 1]", ""},
    {"y0, y1 = pd_op.warpctc(float32[s, b, k], int32[b, t], int64[b], int64[b])",
     "float32[b, 1]; float32[s, b, k]", ""},
    {"y0, y1 = pd_op.warpctc(float32[s, k], int32[t, 1])", "float32[$0, 1]; float32[$1, $0, k]",
     ""},
    {"y0, y1 = pd_op.warprnnt(float32[b, s, t, k], int32[b, t - 1])",
     "float32[b]; float32[b, s, t, k]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
