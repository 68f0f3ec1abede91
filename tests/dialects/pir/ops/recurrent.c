#include "support/programs.h"

static const program_row rows[] = {
    {"y0, y1, y2 = pd_op.attention_lstm(float32[t, m], float32[b, d], _, _, _, _, _, float32[m + "
     "d, 4*d])",
     "float32[t, d]; float32[t, d]; ?[...]", ""},
    {"y0, y1, y2, y3, y4 = pd_op.cudnn_lstm(float32[s, b, m], float32[2, b, 8], float32[2, b, 8], "
     "hidden_size=8, is_bidirec=1)",
     "float32[s, b, 16]; float32[2, b, 8]; float32[2, b, 8]; uint8[...]; uint8[...]", ""},
    {"pd_op.cudnn_lstm(float32[s, b, m], float32[1, b, 8], float32[1, b, 8], hidden_size=8)",
     "float32[s, b, 8]", ""},
    {"y0, y1 = pd_op.fused_embedding_fc_lstm(int64[t, 1], float32[v, 4*d], float32[d, 4*d])",
     "float32[t, d]; float32[t, d]", ""},
    {"y0, y1, y2, y3, y4 = pd_op.fusion_gru(float32[t, m], _, float32[m, 3*d], float32[d, 3*d])",
     "?[...]; ?[...]; ?[...]; ?[...]; float32[t, d]", ""},
    {"y0, y1 = pd_op.fusion_lstm(float32[t, m], float32[m, 4*d], float32[d, 4*d])",
     "float32[t, d]; float32[t, d]", ""},
    {"y0, y1, y2, y3 = pd_op.gru(float32[t, 3*d], _, float32[d, 3*d])",
     "float32[t, 3*d]; float32[t, d]; float32[t, d]; float32[t, d]", ""},
    {"y0, y1, y2, y3 = pd_op.gru(float32[t, 3*d], _, float32[d, 3*d], is_test=1)",
     "?[...]; ?[...]; ?[...]; float32[t, d]", ""},
    {"y0, y1, y2 = pd_op.gru_unit(float32[b, 3*d], float32[b, d], float32[d, 3*d])",
     "float32[b, 3*d]; float32[b, d]; float32[b, d]", ""},
    {"y0, y1, y2, y3 = pd_op.lstm(float32[t, 32])",
     "float32[t, 8]; float32[t, 8]; float32[t, 32]; float32[t, 8]", ""},
    {"y0, y1, y2 = pd_op.lstm(float32[t, 32], is_test=1)", "float32[t, 8]; float32[t, 8]; ?[...]",
     ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
