#include "support/programs.h"

static const program_row rows[] = {
    {"Add(float32[b, 1, n], float32[m, 1])", "float32[b, m, n]", ""},
    {"Add(float32[m], float32[n])", "float32[broadcast(m, n)]", "m == n or m == 1 or n == 1"},
    /* The symbol may still be 1. */
    {"x = float32[n]; y = Add(x, float32[4]); Shape(x)", "int64[1] = [n]", "n == 1 or n == 4"},
    {"Add(float32[0], float32[1])", "float32[0]", ""},
    {"Add(float32[2], float32[3])", "fails: broadcasts 2 with 3", ""},
    {"Sum(float32[a, 1, 1], float32[b, 1], float32[c])", "float32[a, b, c]", ""},
    {"opset 6; Add(float32[a, b, c], float32[b], broadcast=1, axis=1)", "float32[a, b, c]", ""},
    {"Less(float32[n], 1.0)", "bool[n]", ""},
    {"Pow(float16[n], 2)", "float16[n]", ""},
    {"Where(bool[m, 1], int32[n], int32(0))", "int32[m, n]", ""},
    {"IsNaN(float32[n])", "bool[n]", ""},
    {"BitCast(float32[m, n], to=6)", "int32[m, n]", ""},
    {"CastLike(float32[n], float64[2])", "float64[n]", ""},
    {"SwiGLU(float32[m, n], float32[m, 8])", "float32[m, 8]", "n == 8"},
    {"y, mask = Dropout(float32[n])", "float32[n]; bool[n]", ""},
    {"opset 9; y, mask = Dropout(float32[n])", "float32[n]; float32[n]", ""},
    {"Div([7, -7], 2)", "int64[2] = [3, -3]", ""},
    {"Div(Neg(Shape(float32[n])), 2)", "int64[1] = [-(n // 2)]", ""},
    {"Div(Shape(float32[n]), 0)", "fails: divides by 0", ""},
    {"Mod([-7], 3)", "int64[1] = [2]", ""},
    {"Mod([-7], 3, fmod=1)", "int64[1] = [-1]", ""},
    {"Clip(Shape(float32[n]), _, 512)", "int64[1] = [min(n, 512)]", ""},
    {"Cast([300], to=2)", "uint8[1] = [44]", ""},
    /* Sizes in floating point. */
    {"Cast(Ceil(Div(Cast(Shape(float32[n]), to=1), 7.0)), to=7)", "int64[1] = [(n + 6) // 7]", ""},
    {"Cast(Mul(Cast(Shape(float32[n]), to=1), 1.5), to=7)", "int64[1] = [n + n // 2]", ""},
    {"Cast(Mul(Cast(Shape(float32[n]), to=1), 0.7), to=7)", "int64[1] = [(7*n) // 10]", ""},
    {"Cast(Mul(Cast(Shape(float32[n]), to=1), 0.6), to=7)", "int64[1] = [(3*n) // 5]", ""},
    {"Cast(Ceil(Mul(Cast(Shape(float32[n]), to=1), 0.6)), to=7)", "int64[1]", ""},
    {"Cast(Add(Cast(Shape(float32[n]), to=1), 0.7), to=7)", "int64[1]", ""},
    {"Cast(Mul(11.0, Div(13.0, 11.0)), to=7)", "int64[] = 12", ""},
    {"Cast(Pow(196.0, 0.5), to=7)", "int64[] = 14", ""},
    {"Cast(Pow(195.0, 0.5), to=7)", "int64[] = 13", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
