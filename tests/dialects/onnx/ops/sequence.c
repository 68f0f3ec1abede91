#include "support/programs.h"

#define PAIR "s = SequenceConstruct(float32[a, 4], float32[b, 4]); "
#define ROWS "x = float32[n, w]; s = SplitToSequence(x, keepdims=0); "
#define THREES "s = SplitToSequence(float32[n, w], 3, axis=1); "
#define FILL(item)                                                                                 \
    "x = float32[n, w]; s = Loop(Gather(Shape(x), 0), true, SequenceEmpty(), body={i = int64[];"   \
    "go = bool[]; s = sequence float32[...]; return go, SequenceInsert(s, " item ")}); "

static const program_row rows[] = {
    {"SequenceEmpty(dtype=7)", "sequence[0] of int64[...]", ""},
    {PAIR "Identity(s)", "sequence[2] of float32[?, 4]", ""},
    {PAIR "SequenceLength(s)", "int64[] = 2", ""},
    {PAIR "SequenceAt(s, -1)", "float32[b, 4]", ""},
    {PAIR "SequenceAt(s, 2)", "fails: takes position 2 in a sequence of 2", ""},
    {PAIR "k = int64[]; SequenceAt(s, k)", "float32[$0, 4]", "k_0 <= 1; k_0 >= -2"},
    {PAIR "SequenceAt(SequenceInsert(s, float32[c], 1), 1)", "float32[c]", ""},
    {PAIR "SequenceAt(SequenceInsert(s, float32[c], -2), 1)", "float32[a, 4]", ""},
    {PAIR "SequenceAt(SequenceInsert(s, float32[c]), 2)", "float32[c]", ""},
    {PAIR "SequenceInsert(s, float32[c], 3)", "fails: takes position 3", ""},
    {PAIR "SequenceErase(s)", "sequence[1] of float32[a, 4]", ""},
    {PAIR "SequenceErase(s, 0)", "sequence[1] of float32[b, 4]", ""},
    {"SequenceErase(SequenceEmpty())", "fails: needs a sequence that is not empty", ""},
    {"SequenceAt(float32[n], 0)", "fails: operand 0 is not a sequence", ""},
    {"SequenceAt(float32[...], 0)", "float32[...]", ""},
    {"s = sequence float32[?, 4]; SequenceAt(s, 0)", "float32[$0, 4]", "s_len0 >= 1"},

    {PAIR "ConcatFromSequence(s, axis=0)", "float32[a + b, 4]", ""},
    {PAIR "ConcatFromSequence(s, axis=-1, new_axis=1)", "float32[a, 4, 2]", "a == b"},
    {"ConcatFromSequence(SequenceConstruct(Size(float32[n]), 3), axis=0, new_axis=1)",
     "int64[2] = [n, 3]", ""},
    {"ConcatFromSequence(SequenceEmpty(), axis=0)", "fails: not empty", ""},

    {ROWS "Identity(s)", "sequence[n] of float32[w]", ""},
    {ROWS "SequenceAt(s, 2)", "float32[w]", "n >= 3"},
    {ROWS "SequenceInsert(s, float32[w])", "sequence[n + 1] of float32[w]", ""},
    {ROWS "SequenceErase(s, 0)", "sequence[n - 1] of float32[w]", ""},
    {ROWS "ConcatFromSequence(s, axis=0)", "float32[n*w]", ""},
    {ROWS "ConcatFromSequence(s, axis=1, new_axis=1)", "float32[w, n]", ""},
    {"SplitToSequence(float32[n, w])", "sequence[n] of float32[1, w]", ""},
    {"SplitToSequence(float32[n, w], 1, keepdims=0)", "sequence[n] of float32[w]", ""},
    {"SequenceAt(SplitToSequence(Shape(float32[n, w]), keepdims=0), 1)", "int64[] = w", ""},
    {"SequenceAt(SplitToSequence(float32[n, w], [2, 3], keepdims=0), 1)", "float32[3, w]",
     "n == 5"},
    {"SequenceAt(SplitToSequence(float32[7], 3), 2)", "float32[1]", ""},
    {"ConcatFromSequence(SplitToSequence(float32[n, w], int64[k]), axis=0)", "float32[n, w]", ""},
    {"SplitToSequence(float32[n], 0)", "fails: splits into parts of 0", ""},
    {"SplitToSequence(float32[])", "fails: out of range", ""},
    {THREES "SequenceLength(s)", "int64[] = (w + 2) // 3", ""},
    {THREES "SequenceAt(s, 0)", "float32[n, min(w, 3)]", ""},
    {THREES "SequenceAt(s, -1)", "float32[n, (w + 2) % 3 + 1]", ""},
    {THREES "ConcatFromSequence(s, axis=1)", "float32[n, w]", ""},

    {FILL("Gather(x, i)") "Identity(s)", "sequence[n] of float32[w]", ""},
    {FILL("Gather(x, i)") "ConcatFromSequence(s, axis=0, new_axis=1)", "float32[n, w]", ""},
    {FILL("Slice(x, [0], Unsqueeze(i, [0]))") "Identity(s)", "sequence[n] of float32[?, w]", ""},
    {FILL("NonZero(Gather(x, i))") "ConcatFromSequence(s, axis=1)", "int64[1, $0]", ""},
    {"x = float32[n]; s = Loop(3, true, SequenceEmpty(), body={i = int64[]; go = bool[];"
     "s = sequence float32[...]; return go, SequenceInsert(s, Tile(x, Unsqueeze(i, [0])))});"
     "ConcatFromSequence(s, axis=0)",
     "float32[3*n]", ""},
    {PAIR "SequenceAt(If(bool[], then_branch={return s},"
          "else_branch={return SequenceInsert(SequenceErase(s), float32([1.0]))}), 0)",
     "float32[a, 4]", ""},

    {ROWS "SequenceMap(s, x, body={row = float32[...]; all = float32[...]; return Add(row, all)})",
     "sequence[n] of float32[n, w]", ""},
    {ROWS "SequenceMap(s, SplitToSequence(float32[m]),"
          "body={a = float32[...]; b = float32[...]; return Shape(a)})",
     "sequence[n] of int64[1]", "m == n"},
    {PAIR "SequenceAt(SequenceMap(s, body={e = float32[...]; return Transpose(e)}), 1)",
     "float32[4, b]", ""},
    {PAIR "SequenceMap(s, body={return 1})", "fails: needs a body with 1 inputs", ""},

    {"OptionalHasElement(Optional(float32[n]))", "bool[] = True", ""},
    {"OptionalHasElement(Optional())", "bool[] = False", ""},
    {"OptionalHasElement()", "bool[] = False", ""},
    {"OptionalHasElement(optional float32[n])", "bool[]", ""},
    {"OptionalHasElement(my.Unknown())", "bool[]", ""},
    {"OptionalGetElement(optional float32[?, 4])", "float32[$0, 4]", ""},
    {PAIR "SequenceAt(OptionalGetElement(Optional(s)), 0)", "float32[a, 4]", ""},
    {"OptionalGetElement(Optional())", "fails: its optional is empty", ""},
    {"x = float32[n]; If(bool[], then_branch={return Optional(x)}, else_branch={return "
     "Optional()})",
     "optional float32[n]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
