#include "support/programs.h"

static const program_row rows[] = {
    {"y0, y1, y2 = pd_op.auc(float32[b, 2], int64[b, 1], int64[25], int64[25], num_thresholds=7, "
     "slide_steps=2)",
     "float64[]; int64[25]; int64[25]", ""},
    {"y0, y1 = pd_op.auc(float32[b, 2], int64[b, 1], int64[1, 8], int64[1, 8], num_thresholds=7, "
     "slide_steps=0)",
     "float64[]; int64[1, 8]", ""},
    {"pd_op.batch_fc(float32[s, b, m], float32[s, m, n], float32[s, n])", "float32[s, b, n]", ""},
    {"pd_op.cvm(float32[b, 9], float32[b, 2])", "float32[b, 9]", ""},
    {"pd_op.cvm(float32[b, 9], float32[b, 2], use_cvm=0)", "float32[b, 7]", ""},
    {"pd_op.fused_seqpool_cvm(builtin.combine(float32[s, 9], float32[t, 9]), float32[b, 2], "
     "use_cvm=0, cvm_offset=2)",
     "sequence[2] of float32[?, 7]", ""},
    {"pd_op.hash(int64[t, 2], num_hash=4)", "int64[t, 4, 1]", ""},
    {"pd_op.lookup_table(float32[v, d], int64[b, s, 1])", "float32[b, s, d]", ""},
    {"pd_op.lookup_table_dequant(float32[v, 10], int64[b, 1])", "float32[b, 32]", ""},
    {"y0, y1, y2 = pd_op.nce(float32[b, d], int64[b, 2], float32[v, d], num_neg_samples=5)",
     "float32[b, 1]; float32[b, 7]; int64[b, 7]", ""},
    {"pd_op.partial_concat(builtin.combine(float32[b, n], float32[b, n]), start_index=1)",
     "float32[b, 2*n - 2]", ""},
    {"pd_op.partial_concat(builtin.combine(float32[b, n], float32[b, n]), start_index=-2)",
     "float32[b, 4]", ""},
    {"pd_op.partial_sum(builtin.combine(float32[b, n], float32[b, n]), start_index=1, length=3)",
     "float32[b, 3]", ""},
    {"y0, y1 = pd_op.pyramid_hash(int32[t, 1], float32[m, 1], num_emb=32)",
     "float32[$0, 32]; int32[...]", ""},
    {"y0, y1, y2 = pd_op.rank_attention(float32[b, d], int32[b, 7], float32[9*d, n], max_rank=3)",
     "float32[b, 3*d]; float32[b, n]; float32[b, 1]", ""},
    {"y0, y1, y2 = pd_op.shuffle_batch(float32[b, s, d], int64[1])",
     "float32[b, s, d]; int64[b*s]; int64[1]", ""},
    {"y0, y1 = pd_op.tdm_child(int32[b, 1], int32[n, 5], child_nums=2, dtype=7)",
     "int64[b, 1, 2]; int64[b, 1, 2]", ""},
    {"y0, y1, y2 = pd_op.tdm_sampler(int32[b, 1], neg_samples_num_list=[1, 2])",
     "int32[b, 5]; int32[b, 5]; int32[b, 5]", ""},
    {"pd_op.tdm_sampler(int32[b, 1], neg_samples_num_list=[1, 2], output_positive=0, dtype=3)",
     "int64[b, 3]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
