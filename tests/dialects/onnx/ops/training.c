#include "support/programs.h"

static const program_row rows[] = {
    {"NegativeLogLikelihoodLoss(float32[b, c, n], int64[b, n])", "float32[]", ""},
    {"loss, logs = SoftmaxCrossEntropyLoss(float32[b, c, n], int64[b, n], reduction='none')",
     "float32[b, n]; float32[b, c, n]", ""},
    {"SoftmaxCrossEntropyLoss(float32[b, c], int64[b, c], reduction='none')", "fails: needs rank 1",
     ""},
    {"a = float32[m]; b = float64[n]; w, x, y, z = ai.onnx.preview.training.Momentum(0.1, 0, a, b, "
     "a, b, a, b)",
     "float32[m]; float64[n]; float32[m]; float64[n]", ""},
    {"a = float64[n]; x, v, h = ai.onnx.preview.training.Adam(0.1, 0, a, a, a, a)",
     "float64[n]; float64[n]; float64[n]", ""},
    {"a, b = ai.onnx.preview.training.Gradient(float32[m], float16[n, 2], int64[m])",
     "float32[m]; float16[n, 2]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
