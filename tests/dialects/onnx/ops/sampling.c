#include "support/programs.h"

static const program_row rows[] = {
    {"Resize(float32[b, h, w], _, [1.0, 2.0, 0.5])", "float32[b, 2*h, w // 2]", ""},
    {"Resize(float32[h, w], _, [0.6, 0.8])", "float32[(3*h) // 5, (4*w) // 5]", ""},
    {"Resize(float32[n], _, [0.70710678])", "float32[$0]", ""},
    {"Resize(float32[11], _, Div([13.0], [11.0]))", "float32[12]", ""},
    {"Resize(float32[b, h, w], _, float32[3])", "float32[$0, $1, $2]", ""},
    {"Resize(float32[b, h, w], _, [2.0], axes=[-1])", "float32[b, h, 2*w]", ""},
    {"opset 10; Resize(float32[n], [3.0])", "float32[3*n]", ""},
    {"opset 7; Upsample(float32[n], scales=[2.0])", "float32[2*n]", ""},
    {"opset 11; Resize(float32[n], float32[0], float32[0], [5])", "float32[5]", ""},
    {"Resize(float32[n], _, _, Div(Shape(float32[m]), 16))", "float32[m // 16]", "m >= 16"},
    {"Resize(float32[h, w], _, _, int64[n])", "float32[$0, $1]", ""},
    {"Resize(float32[h, w], _, _, [1, 2, 3])", "fails: has 3 sizes, not 2", ""},
    {"Resize(float32[2, 5], _, _, [3, 3], keep_aspect_ratio_policy='not_larger')", "float32[1, 3]",
     ""},
    {"Resize(float32[b, 2, 5], _, _, [3, 3], axes=[1, 2], keep_aspect_ratio_policy='not_smaller')",
     "float32[b, 3, 8]", ""},
    {"Resize(float32[b, 4], _, _, [2], axes=[-1], keep_aspect_ratio_policy='not_larger')",
     "float32[b, $0]", ""},
    {"GridSample(float32[b, c, h, w], float32[2, y, x, 2])", "float32[2, c, y, x]", "b == 2"},
    {"GridSample(float32[b, c, h, w], float32[b, y, x, 3])", "fails: needs 3 to equal 2", ""},
    {"AffineGrid(float32[b, 2, 3], Shape(float32[b, c, h, w]))", "float32[b, h, w, 2]", ""},
    {"AffineGrid(float32[b, 3, 4], int64[n])", "float32[$0, $1, $2, $3, 3]", ""},
    {"RoiAlign(float32[b, c, h, w], float32[n, 4], int64[n], output_height=7, output_width=5)",
     "float32[n, c, 7, 5]", ""},
    {"MaxRoiPool(float32[b, c, h, w], float32[n, 5], pooled_shape=[2, 3])", "float32[n, c, 2, 3]",
     ""},
    {"ImageDecoder(uint8[n], pixel_format='Grayscale')", "uint8[$0, $1, 1]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
