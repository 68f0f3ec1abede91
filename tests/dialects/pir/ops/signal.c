#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.fft_r2c(float32[b, n], axes=[0, 1], onesided=1)", "complex64[b, n // 2 + 1]", ""},
    {"pd_op.fft_c2r(complex64[n], axes=[0])", "float32[2*n - 2]", ""},
    {"pd_op.frame(float32[b, n], frame_length=4, hop_length=2)", "float32[b, 4, n // 2 - 1]",
     "n >= 4"},
    {"pd_op.frame(float32[9, b], frame_length=4, hop_length=2, axis=0)", "float32[3, 4, b]", ""},
    {"pd_op.overlap_add(float32[b, 4, n], hop_length=2)", "float32[b, 2*n + 2]", ""},
    {"pd_op.stft(float32[b, 20], float32[8], n_fft=8, hop_length=3, onesided=1)",
     "complex64[b, 5, 5]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
