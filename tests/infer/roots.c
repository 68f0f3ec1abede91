/* Models get the side of a square grid from its number of tokens. */
#include "support/programs.h"

#define SIDE(x) "Cast(Pow(Cast(Shape(" x "), to=1), 0.5), to=7)"

static const program_row rows[] = {
    {"x = float32[n, n]; " SIDE("Reshape(Tile(x, [2, 2]), [-1])"), "int64[1] = [2*n]", ""},
    {"x = float32[n]; a = " SIDE("x") "; Reshape(x, Concat(a, a, axis=0)); Sub(a, " SIDE("x") ")",
     "int64[1] = [0]", "$0**2 == n"},
    {"x = float32[n]; Sub(" SIDE("x") ", " SIDE("Tile(x, [2])") ")", "int64[1] = [$0 - $1]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
