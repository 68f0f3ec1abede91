/* One mask has one unknown, however often it is counted. */
#include "support/programs.h"

#define MASK "m = bool[a, b]; first = NonZero(m); "

static const program_row rows[] = {
    {MASK "Concat(first, NonZero(Not(m)), axis=1)", "int64[2, a*b]", ""},
    {MASK "Concat(first, NonZero(Expand(m, Shape(m))), axis=1)", "int64[2, 2*$0]", ""},
    {MASK "Concat(first, NonZero(Expand(Not(m), Shape(m))), axis=1)", "int64[2, a*b]", ""},
    {"m = bool[n]; Concat(NonZero(Not(m)), NonZero(m), axis=1)", "int64[1, n]", ""},
    {"m = bool[1, b]; Concat(NonZero(m), NonZero(Expand(m, [3, 1])), axis=1)", "int64[2, $0 + $1]",
     ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
