#include "support/programs.h"

static const program_row rows[] = {
    {"a, b = builtin.split(builtin.combine(float32[m], int64[n, 2]))", "float32[m]; int64[n, 2]",
     ""},
    {"a, b, c = builtin.split(builtin.combine(float32[m], float32[n]))",
     "fails: splits a list of 2 into 3 values", ""},
    {"builtin.slice(builtin.combine(float32[m], [4, 5]), index=1)", "int64[2] = [4, 5]", ""},
    {"builtin.slice(builtin.combine(float32[m]), index=1)",
     "fails: takes position 1 in a sequence of 1", ""},
    {"pd_op.data(shape=[3, 4], dtype=1)", "float32[3, 4]", ""},
    {"pd_op.data(shape=[-1, 4], dtype=7)", "int64[$0, 4]", ""},
    {"pd_op.fetch(pd_op.assign(pd_op.shape64(float32[m, 2])))", "int64[2] = [m, 2]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
