#include "support/programs.h"

static const program_row rows[] = {
    {"MatMul(float32[b, m, k], float32[k, 8])", "float32[b, m, 8]", ""},
    {"MatMul(float32[a, 1, m, k], float32[b, j, n])", "float32[a, b, m, n]", "j == k"},
    {"MatMul(float32[k], float32[b, k, n])", "float32[b, n]", ""},
    {"MatMul(float32[k], float32[k])", "float32[]", ""},
    {"MatMul(float32[m, 3], float32[4, n])", "fails: needs 3 to equal 4", ""},
    {"MatMul(float32[...], float32[4, n])", "float32[...]", ""},
    {"MatMulInteger(uint8[m, 3], int8[3, n])", "int32[m, n]", ""},
    {"Gemm(float32[k, m], float32[n, k], transA=1, transB=1)", "float32[m, n]", ""},
    {"Gemm(float32[m, 4], float32[4, 8], float32[c])", "float32[m, 8]", "c == 1 or c == 8"},
    {"opset 13; Gemm(float32[...], float32[4, 8])", "float32[$0, 8]", ""},
    {"opset 13; Gemm(float32[4], float32[4, 8])", "float32[1, 8]", ""},
    {"opset 29; Gemm(float32[4], float32[4, 8], transA=1)", "float32[8]", ""},
    {"opset 29; Gemm(float32[b, 4, m], float32[4, 8], transA=1)", "float32[b, m, 8]", ""},
    {"GroupedMatMul(float32[m, k], float32[g, 8, 4], int64[m, 2], transB=1)", "float32[m, 2, 8]",
     "k == 4"},
    {"QLinearMatMul(uint8[m, 3], 1.0, uint8(0), uint8[3, n], 1.0, uint8(0), 1.0, int8(0))",
     "int8[m, n]", ""},
    {"Einsum(float32[b, i, k], float32[b, j, k], equation='bik,bjk->bij')", "float32[b, i, j]", ""},
    {"Einsum(float32[a, b, i, k], equation='...ki')", "float32[a, b, k, i]", ""},
    {"Det(float32[b, m, n])", "float32[b]", "m == n"},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
