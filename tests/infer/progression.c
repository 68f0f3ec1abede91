#include "support/programs.h"

/* p, p + 1, ..., p + s - 1 */
#define POSITIONS "p = Size(float32[p]); r = Range(p, Add(p, Size(float32[s])), 1); "

static const program_row rows[] = {
    {POSITIONS "Gather(r, [0, -1])", "int64[2] = [p, p + s - 1]", ""},
    {"assume s >= 4; " POSITIONS "Slice(r, [-4], [-2])", "int64[2] = [p + s - 4, p + s - 3]", ""},
    {POSITIONS "Gather(r, 2)", "int64[] = p + 2", "s >= 3"},
    {POSITIONS "Gather(Unsqueeze(Add(r, 2), [0]), -1, axis=1)", "int64[1] = [p + s + 1]", ""},
    {POSITIONS "Gather(Sub(7, r), [0, -1])", "int64[2] = [7 - p, 8 - p - s]", ""},
    {POSITIONS "Gather(Slice(r, [-1], [-9223372036854775807], [0], [-2]), 1)",
     "int64[] = p + s - 3", "s >= 3"},
    {POSITIONS "Gather(float32[64], Slice(r, [1], [9223372036854775807]))", "float32[s - 1]",
     "s == 1 or p + s <= 64"},
    {POSITIONS "Gather(float32[64], Cast(r, to=6))", "float32[s]", "p + s <= 64"},
    {POSITIONS "Cast(Gather(Cast(r, to=1), -1), to=7)", "int64[] = p + s - 1", ""},
    {"Gather(Concat([-1], Range(1, Size(float32[n]), 2), axis=0), -1)", "int64[] = 2*(n // 2) - 1",
     ""},

    /* None of these counts evenly. */
    {"Gather(Concat([0], Range(1, Size(float32[n]), 2), axis=0), -1)", "int64[]", ""},
    {POSITIONS "Gather(Min(r, 5), -1)", "int64[]", ""},
    {POSITIONS "Gather(Tile(r, [2]), -1)", "int64[]", ""},
    {"n = Size(float32[n]); Gather(Gather(Reshape(Range(0, Mul(n, 2), 1), [-1, 2]), 0, axis=1), "
     "-1)",
     "int64[]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
