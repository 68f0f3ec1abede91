#include "support/programs.h"

static const program_row rows[] = {
    {"Reshape(float32[b, s, 768], [0, 0, 12, -1])", "float32[b, s, 12, 64]", ""},
    {"Reshape(float32[b, s, 12, 64], [-1, 768])", "float32[b*s, 768]", ""},
    {"Reshape(float32[n], [-1, 4])", "float32[n // 4, 4]", "n % 4 == 0"},
    {"Reshape(float32[2, 3], [4, 2])", "fails: reshapes 6 elements into 8", ""},
    {"Reshape(float32[n], [-1, -1])", "fails: more than one -1", ""},
    {"opset 4; Reshape(float32[n, 6], shape=[0, 2, 3])", "float32[n, 2, 3]", ""},
    /* A target that may be 0 then means "copy". */
    {"assume n >= 0; x = float32[n, 4]; Reshape(x, Shape(x))", "float32[n, 4]", ""},
    {"assume n >= 0; Reshape(float32[m, 4], Concat(Shape(float32[n]), [-1], axis=0))",
     "float32[m if n == 0 else n, (4*m) // (m if n == 0 else n)]",
     "(4*m) % (m if n == 0 else n) == 0"},
    {"assume n >= 0; x = float32[n, 8]; Reshape(x, Concat(Shape(x, end=1), [-1, 2], axis=0), "
     "allowzero=1)",
     "float32[n, 4, 2]", ""},
    {"Reshape(float32[0, 3], [3, 0], allowzero=1)", "float32[3, 0]", ""},
    {"Reshape(float32[0, 3], [3, 0])", "fails: reshapes 0 elements into 9", ""},
    {"Flatten(float32[a, b, c], axis=-1)", "float32[a*b, c]", ""},
    {"Flatten(float32[a, b], axis=0)", "float32[1, a*b]", ""},
    {"Flatten(float32[a, b], axis=2)", "float32[a*b, 1]", ""},
    {"Squeeze(float32[a, b], [-1])", "float32[a]", "b == 1"},
    {"opset 11; Squeeze(float32[1, b], axes=[0])", "float32[b]", ""},
    {"Squeeze(float32[1, 3, 1])", "float32[3]", ""},
    {"Squeeze(float32[1, n])", "float32[...]", ""},
    {"Squeeze(float32[a, b], int64[1])", "float32[$0]", ""},
    {"Unsqueeze(float32[a, b], [-1, 0])", "float32[1, a, b, 1]", ""},
    {"Unsqueeze(float32[a], [0, -3])", "fails: inserts an axis twice", ""},
    {"Unsqueeze(float32[a], int64[1])", "float32[$0, $1]", ""},
    {"Transpose(float32[a, b, c])", "float32[c, b, a]", ""},
    {"Transpose(float32[a, b, c], perm=[1, 2, 0])", "float32[b, c, a]", ""},
    {"Transpose(float32[a, b], perm=[0, 0])", "fails: permutation", ""},
    {"Expand(float32[n, 1], [2, 1, 3])", "float32[2, n, 3]", ""},
    /* PyTorch's expand(b, -1, -1). */
    {"s = Concat(Shape(float32[b]), [-1, -1], axis=0); Expand(float32[1, n, 8], Where(Equal(s, "
     "-1), 1, s))",
     "float32[b, n, 8]", ""},
    {"Tile(float32[a, b], [2, 1])", "float32[2*a, b]", ""},
    {"Tile(float32[a, b], int64[n])", "float32[$0, $1]", ""},
    {"Tile(Unsqueeze(Shape(float32[a, b]), [1]), [1, 2])", "int64[2, 2] = [a, a, b, b]", ""},
    {"DepthToSpace(float32[1, c, h, w], blocksize=2)", "float32[1, c // 4, 2*h, 2*w]",
     "c % 4 == 0"},
    {"SpaceToDepth(float32[1, 3, h, 8], blocksize=2)", "float32[1, 12, h // 2, 4]", "h % 2 == 0"},
    {"ReverseSequence(float32[t, b, 2], [1, 5, 0, 2])", "float32[t, 4, 2]", "b == 4; t >= 5"},
    {"Trilu(float32[n])", "fails: needs rank 2", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
