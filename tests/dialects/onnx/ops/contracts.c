#include "analysis/notes.h"
#include "support/programs.h"

#define POOL_OF_3 "MaxPool(float32[1, 1, n], kernel_shape=[3], strides=[2])"
#define CACHED "assume past >= 0; Concat(float32[a, past], float32[b, n], axis=1)"

/* Each of these is exact. */
static const program_row exact[] = {
    {POOL_OF_3, "float32[1, 1, max((n + 1) // 2 - 1, min(n // 2, 1))]", ""},
    {"MaxPool(float32[1, 1, 2], kernel_shape=[3], strides=[2])", "float32[1, 1, 1]", ""},
    {"MaxPool(float32[1, 1, 1], kernel_shape=[3], strides=[2])", "float32[1, 1, 0]", ""},
    {"MaxPool(float32[1, 1, n], kernel_shape=[5])", "float32[1, 1, n - 4]", "n >= 4"},
    {"assume n >= 0; GlobalMaxPool(float32[2, 3, n])", "float32[2, 3, 1]", "n >= 1"},
    {CACHED, "float32[b, n + past]", "past == 0 or a == b"},
    {"Pad(float32[n], [3, 1], mode='reflect')", "float32[n + 4]", "n >= 4"},
    {"Pad(float32[n], [-2, 1], mode='edge')", "float32[n - 1]", "n >= 3"},
    {"Resize(float32[b, 3, h, w], _, _, [1, 3, 8, 8], mode='linear')", "float32[1, 3, 8, 8]",
     "b == 1"},
    {"Div(int64[n], Sub(Size(float32[k]), 1))", "int64[n]", "k >= 2"},
    {"Clip(float32[n], float32[k])", "float32[n]", "k == 1"},
    {"Einsum(float32[m, n], equation='ii->i')", "float32[m]", "m == n"},
    {"ConvTranspose(float32[1, 2, n], float32[2, 3, 2], float32[k])", "float32[1, 3, n + 1]",
     "k == 3"},
    {"DequantizeLinear(uint8[b, c], float32[4])", "float32[b, 4]", "c == 4"},
    {"assume n >= 0; LayerNormalization(float32[b, n], float32[n])", "float32[b, n]", "n >= 1"},
    {"ReduceSum(float32[m, n], [0], keepdims=2)", "float32[n]", ""},
    {"ai.onnx.ml.Scaler(float32[b, k], scale=[1.0, 2.0], offset=[0.0, 0.0])", "float32[b, 2]",
     "k == 2"},
};

static const char *const unchecked[][2] = {
    {"Unsqueeze(float32[n], int64[1])", "axes that are not known"},
    {"Div(int64[0], Sub(Size(float32[k]), 1))", "not complete"},
    {"GatherND(float32[0, 0], int64[3, 1])", "not complete"},
    {"Pad(float32[2], [3, 1], mode='reflect')", "the specification allows"},
    {"Conv(float32[1, 1, n], float32[1, 1, 3], auto_pad='SAME_UPPER', dilations=[2])",
     "may not take"},
    {"LSTM(float32[t, b, 4], float32[1, 11, 4], float32[1, 12, 3], hidden_size=3)", "not complete"},
    {"Resize(float32[h, w], _, float32[2])", "not known"},
    {"v, s = Loop(3, _, float32[n], body={i = int64[]; c = bool[]; x = float32[...]; "
     "y = Concat(x, x, axis=0); return c, y, y})",
     "differ between trips"},
};

static const char *const advised[][2] = {
    {POOL_OF_3, "n >= 3"},
    {CACHED, "a == b"},
    {"ai.onnx.ml.LinearRegressor(float32[b, k], coefficients=[1.0, 2.0])", "k == 2"},
};

/* The first of its kind, or one without an op. */
static dx_note first_note(const char *program, dx_note_kind kind)
{
    dx_analysis *analysis = dx_graph_analysis(build_program(program));
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    dx_note_list notes = dx_notes_of(analysis, kind);
    dx_note first = notes.count ? notes.items[0] : (dx_note){0};
    free(notes.items);
    return first;
}

START_TEST(is_exact)
{
    ck_assert_pstr_eq(first_note(exact[_i].program, DX_NOTE_UNCHECKED).reason.text, NULL);
}
END_TEST

START_TEST(is_unchecked)
{
    const char *why = first_note(unchecked[_i][0], DX_NOTE_UNCHECKED).reason.text;
    ck_assert_msg(why && strstr(why, unchecked[_i][1]), "the reason is '%s'", why ? why : "");
}
END_TEST

START_TEST(is_advised)
{
    ck_assert_str_eq(show(first_note(advised[_i][0], DX_NOTE_ADVICE).condition), advised[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_program_rows(tests, exact, COUNT(exact));
    tcase_add_loop_test(tests, is_exact, 0, COUNT(exact));
    tcase_add_loop_test(tests, is_unchecked, 0, COUNT(unchecked));
    tcase_add_loop_test(tests, is_advised, 0, COUNT(advised));
}
