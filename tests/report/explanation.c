#include "support/programs.h"

/* Each explains axis 0 of y. The parts must appear in this order. */
static const struct {
    const char *program, *parts[4];
} rows[] = {
    {"x = float32[a, b]; t = Relu(Transpose(x)); y = Concat(t, t, axis=0)",
     {"y:0  2*b", "x:1  b, an input; unchanged by the next 2 ops", "y:0  2*b, by Concat->y"}},
    {"x = float32[n]; w = float32[m]; s = Add(Shape(x), Shape(w)); y = ConstantOfShape(s)",
     {"x:0", "w:0", "s[0]  m + n, by Add->s; unchanged by the next 1 op"}},
    {"w = float32[7, 7]; x = float32[7, n]; y = MatMul(w, x)", {"w:0  7, an input"}},
    {"x = float32[s]; y = Slice(float32[512], [0], Shape(x)); Add(x, y)",
     {"y:0", "min(s, 512), by Slice->y", "given     s <= 512"}},
    {"f = Cast(Shape(float32[n]), to=1); q = Div(f, 4.0); y = ConstantOfShape(Cast(Ceil(q), to=7))",
     {"float(n), by Cast->f", "float(n) / float(4), by Div->q", "floating point"}},
    {"u = my.Op(float32[n]); y = Relu(u)",
     {"of unknown rank, by my.Op->u", "lost at", "--rule 'my.Op:"}},
    {"x = float32[...]; y = Flatten(x)", {"lost at   x", "--input would give it one"}},
    {"i = NonZero(float32[n]); y = Transpose(i)",
     {"by NonZero->i", "lost at   i:1", "tensor contents"}},
    {"u = Squeeze(float32[n, 3]); y = Neg(u)", {"lost at   u", "--assume"}},
    {"x = float32[3]; w = Concat(x, x, axis=0); y = Add(Neg(w), x)",
     {"can never run: it broadcasts 6 with 3", "6, by Concat->w; unchanged by the next 1 op",
      "x:0"}},
};

START_TEST(explains)
{
    dx_graph *graph = build_program(rows[_i].program);
    const char *text = keep_text(
        dx_report_explanation(dx_graph_analysis(graph), dx_graph_find_value(graph, "y"), 0));
    const char *rest = squeeze_spaces(text);
    for (int i = 0; i < 4 && rows[_i].parts[i]; i++) {
        rest = strstr(rest, squeeze_spaces(rows[_i].parts[i]));
        ck_assert_msg(rest, "'%s' is not in its place in:\n%s", rows[_i].parts[i], text);
    }
}
END_TEST

START_TEST(changes_nothing)
{
    dx_graph *graph = build_program(rows[3].program);
    dx_analysis *analysis = dx_graph_analysis(graph);
    const char *before = keep_text(dx_report_graph(analysis, DX_REPORT_ALL));
    keep_text(dx_report_explanation(analysis, dx_graph_find_value(graph, "y"), DX_ALL_AXES));
    ck_assert_str_eq(keep_text(dx_report_graph(analysis, DX_REPORT_ALL)), before);
    ck_assert_ptr_null(dx_report_explanation(analysis, dx_graph_find_value(graph, "y"), 1));
    assert_contains(dx_context_message(ctx), "axis 1 is out of range");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, explains, 0, COUNT(rows));
    tcase_add_test(tests, changes_nothing);
}
