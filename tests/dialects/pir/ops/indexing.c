#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.gather(float32[a, b, c], int64[k], [1])", "float32[a, k, c]", ""},
    {"pd_op.gather(float32[a, b], int64[k, 1], [0])", "float32[k, b]", ""},
    {"pd_op.gather(pd_op.shape64(float32[a, b]), 1, [0])", "int64[] = b", ""},
    {"pd_op.gather_nd(float32[a, b, c], int64[k, 2])", "float32[k, c]", ""},
    {"pd_op.index_select(float32[a, b], int64[k], axis=-1)", "float32[a, k]", ""},
    {"pd_op.take_along_axis(float32[a, b], int64[a, k], axis=1)", "float32[a, k]", ""},
    {"pd_op.embedding(int64[b, s], float16[50, 8])", "float16[b, s, 8]", ""},
    {"pd_op.embedding(pd_op.arange([0], pd_op.shape64(float32[s]), [1], dtype=7), float32[64, 8])",
     "float32[s, 8]", "s <= 64"},
    {"pd_op.one_hot(int64[n], [5])", "float32[n, 5]", ""},
    {"pd_op.sequence_mask(int64[n], [-1], out_dtype=9)", "bool[n, $0]", ""},
    {"pd_op.nonzero(float32[a, b])", "int64[$0, 2]", ""},
    {"m = bool[n]; pd_op.concat(builtin.combine(pd_op.masked_select(int64[n], m), "
     "pd_op.flatten(pd_op.nonzero(m), start_axis=0)))",
     "int64[2*$0]", ""},
    {"y, first, inverse, counts = pd_op.unique(float32[a, b], return_inverse=1, return_counts=1, "
     "dtype=6)",
     "float32[$0]; int32[...]; int32[a*b]; int32[$0]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
