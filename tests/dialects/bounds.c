#include "dialects/bounds.h"
#include "support/programs.h"

#define X                                                                                          \
    "x = float32[n]; mask = Cast(Greater(x, 0.0), to=7); at = Range(0, Size(x), 1); ids = "        \
    "int64[n]; "
#define DISTANCE X "d = Abs(Sub(Unsqueeze(at, [0]), Unsqueeze(at, [1])));"
#define FAR "Min(Add(Cast(Mul(Log(Div(Cast(d, to=1), 8.0)), 3.0), to=7), 8), 15)"

/* "?" is no bound, and a last part names an input whose elements may stand in, and their offset. */
static const char *const rows[][2] = {
    {X "Identity(mask)", "0..1"},
    {X "Add(Mul(CumSum(mask, 0), mask), 1)", "1..n + 1"},
    {X "CumSum(mask, 0, exclusive=1)", "0..n - 1"},
    {X "Sub(at, Mul(mask, 3))", "-3..n - 1"},
    {X "Mul(Sub(mask, 1), Sub(mask, 2))", "0..2"},
    {X "Div(Add(mask, 8), 3)", "2..3"},
    {X "Mod(ids, 5)", "0..4"},
    {X "Mod(ids, 5, fmod=1)", "-4..4"},
    {X "Clip(ids, 2, 9)", "2..9"},
    {"ArgMax(float32[n, m])", "0..n - 1"},
    {"v, i = TopK(float32[m, n], [1]); Identity(i)", "0..n - 1"},
    {X "NonZero(x)", "0..n - 1"},
    {X "Pad(Add(mask, 4), [1, 1], 7)", "4..7"},
    {X "Pad(Add(mask, 4), [1, 1])", "0..5"},
    {X "ScatterND(mask, int64[n, 1], Neg(mask))", "-1..1"},
    {X "ScatterND(mask, int64[n, 1], mask, reduction='add')", "?..?"},
    {X "Cast(Mul(mask, 300), to=2)", "0..255"},
    {X "Cast(Ceil(Sub(Max(Cast(mask, to=1), 0.25), 2.5)), to=7)", "-2..-1"},
    {X "Cast(Exp(x), to=7)", "?..?"},
    {"ReduceSum(Cast(bool[n, m], to=7), [0])", "?..?"},

    /* The logarithm of 0 is no number, unless a select leaves it out. */
    {DISTANCE FAR, "?..15"},
    {DISTANCE "Where(Less(d, 8), d, " FAR ")", "0..15"},
    {DISTANCE "Where(Less(Transpose(d), 8), 0, " FAR ")", "?..15"},

    {X "Cast(Reshape(ids, [-1, 1]), to=6)", "0..-1, ids + 0"},
    {X "Cast(Cast(ids, to=1), to=6)", "0..-1, ids + 0"},
    {X "Cast(Mul(Cast(ids, to=1), 0.5), to=6)", "?..?"},
    {X "Concat(Add(ids, 2), [7], axis=0)", "2..7, ids + 2"},
    {X "Cast(x, to=7)", "0..-1, x + 0"},
    {X "Where(Less(ids, 0), Add(ids, 32), ids)", "0..31, ids + 0"},
    {X "Mul(ids, 2)", "?..?"},
    {X "Concat(ids, int64[m], axis=0)", "?..?"},
};

static const char *show_bounds(dx_graph *graph, int column)
{
    dx_analysis *analysis = dx_graph_analysis(graph);
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    dx_bounds found =
        dx_bound_elements(analysis, dx_block_output(dx_graph_block(graph), 0), column);
    dx_text text = {.ctx = ctx};
    dx_text_format(&text, "%s..%s", found.low ? show(found.low) : "?",
                   found.high ? show(found.high) : "?");
    if (found.input)
        dx_text_format(&text, ", %s + %s", found.input->name, show(found.offset));
    return keep_text(dx_text_finish(&text));
}

START_TEST(bounds)
{
    ck_assert_str_eq(show_bounds(build_program(rows[_i][0]), -1), rows[_i][1]);
}
END_TEST

START_TEST(bounds_each_column)
{
    dx_graph *graph =
        build_program(X "c = Unsqueeze(mask, [1]); Cast(Concat(c, Add(c, 5), axis=1), to=6)");
    ck_assert_str_eq(show_bounds(graph, 0), "0..1");
    ck_assert_str_eq(show_bounds(graph, 1), "5..6");
    ck_assert_str_eq(show_bounds(graph, -1), "0..6");
}
END_TEST

START_TEST(an_input_of_indices_gets_a_limit)
{
    dx_graph *graph =
        build_program("ids = int64[n]; Gather(ConstantOfShape([1024, 4]), Add(ids, 2))");
    const char *json = keep_text(dx_report_graph(dx_graph_analysis(graph), DX_REPORT_JSON));
    assert_contains(json, "\"contents\": [{\"value\": \"ids\", \"min\": -1026, \"max\": 1021");
    assert_contains(json, "\"exact\": true");
    assert_contains(keep_text(dx_report_graph(dx_graph_analysis(graph), 0)), "-1026 <= ids < 1022");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bounds, 0, COUNT(rows));
    tcase_add_test(tests, bounds_each_column);
    tcase_add_test(tests, an_input_of_indices_gets_a_limit);
}
