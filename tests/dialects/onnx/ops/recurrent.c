#include "support/programs.h"

static const program_row rows[] = {
    {"y, h, c = LSTM(float32[t, b, 4], float32[1, 12, 4], float32[1, 12, 3], hidden_size=3)",
     "float32[t, 1, b, 3]; float32[1, b, 3]; float32[1, b, 3]", ""},
    {"y, h = GRU(float32[b, t, k], float32[2, 9, 4], float32[2, 9, 3], direction='bidirectional', "
     "layout=1)",
     "float32[b, t, 2, 3]; float32[b, 2, 3]", "k == 4"},
    {"RNN(float32[t, b, 4], float32[1, 3, 4], float32[1, 3, 3], _, _, float32[1, 2, 3])",
     "float32[t, 1, 2, 3]", "b == 2"},
    {"RNN(float32[t, b, 4], float32[1, 3, 4], float32[1, 3, 3], _, Cast([3, 1], to=6))",
     "float32[t, 1, 2, 3]", "b == 2; t >= 3"},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
