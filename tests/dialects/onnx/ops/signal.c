#include "support/programs.h"

static const program_row rows[] = {
    {"DFT(float32[b, m, n, 1], onesided=1)", "float32[b, m, n // 2 + 1, 2]", ""},
    {"opset 17; DFT(float32[b, m, n, 1], onesided=1)", "float32[b, m // 2 + 1, n, 2]", ""},
    {"DFT(float32[b, m, n, 2], 16, 1)", "float32[b, 16, n, 2]", ""},
    {"DFT(float32[b, n, 2], onesided=1, inverse=1)", "float32[b, 2*n - 2, 1]", ""},
    {"DFT(float32[b, n, 1], _, int64[])", "float32[b, n, 2]", ""},
    {"DFT(float32[b, n, 1], _, -1)", "fails: last axis", ""},
    {"STFT(float32[b, n, 1], 160, float32[400])", "float32[b, (n + 80) // 160 - 2, 201, 2]",
     "n >= 400"},
    {"STFT(float32[b, 16], 2, _, 4, onesided=0)", "float32[b, 7, 4, 2]", ""},
    {"STFT(float32[0, 4, 1], 2, float32[0])", "float32[0, 3, 1, 2]", ""},
    {"HannWindow(Size(float32[n]), output_datatype=11)", "float64[n]", ""},
    {"MelWeightMatrix(80, 400, 16000, 0.0, 8000.0)", "float32[201, 80]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
