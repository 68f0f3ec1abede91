#include "support/pir_texts.h"

#include <jansson.h>

static const char positions[] = "ids = int64[batch, seq]; s = Shape(ids, start=1); cut = "
                                "Slice(int64([0, 1, 2, 3]), [0], s); y = Add(ids, cut)";

static json_t *json_report(dx_graph *graph)
{
    json_t *report =
        json_loads(keep_text(dx_report_graph(dx_graph_analysis(graph), DX_REPORT_JSON)), 0, NULL);
    ck_assert_ptr_nonnull(report);
    return report;
}

static const char *part_of(json_t *report, const char *key, const char *name)
{
    json_t *part = json_object_get(report, key);
    return keep_text(json_dumps(name ? json_object_get(part, name) : part, 0));
}

START_TEST(text_shows_the_interface)
{
    ck_assert_str_eq(keep_text(dx_report_graph(dx_graph_analysis(build_program(positions)), 0)),
                     "inputs    ids  int64[batch, seq]\n"
                     "outputs   y    int64[batch, seq]\n"
                     "requires  seq <= 4  Add->y broadcasts seq with min(seq, 4)\n"
                     "assumes   batch >= 1, seq >= 1\n"
                     "exact     every input that meets these conditions runs\n"
                     "3 values, all in closed form\n");
}
END_TEST

START_TEST(text_counts_what_is_open)
{
    const char *text = keep_text(dx_report_graph(
        dx_graph_analysis(build_program("x = float32[9]; a = Relu(x); my.Op(x); y = NonZero(a)")),
        0));
    assert_contains(text, "axis 1 of y, from 0 to 9\n");
    assert_contains(text, "3 values: 1 in closed form, 1 with sizes that the input shapes do not "
                          "tell, 1 of unknown rank\n");
}
END_TEST

START_TEST(what_is_taken_on_trust_is_an_assumption)
{
    dx_graph *graph = build_pir("^%x : tensor<2x4xf32>; (%a) = my.op (%x) -> tensor<3xf32>;"
                                "(%b) = my.op (%a) -> tensor<5xf32>; (%c) = my.untyped (%b)");
    assert_contains(keep_text(dx_report_graph(dx_graph_analysis(graph), 0)),
                    "assumes   that my.op gives the types that the model declares\nwarnings");
    json_t *report = json_report(graph);
    ck_assert_str_eq(part_of(report, "trusted", NULL),
                     "[{\"op\": \"my.op->a\", \"type\": \"my.op\", "
                     "\"reason\": \"gives the types that the model declares\"}]");
    json_decref(report);

    graph = build_program("y, a, b, c, d, e = pd_op.batch_norm(float32[2, 4])");
    assert_contains(keep_text(dx_report_graph(dx_graph_analysis(graph), 0)),
                    "that pd_op.batch_norm leaves its reserve space empty, as on a CPU\n");
}
END_TEST

START_TEST(a_dim_that_the_graph_fixes_is_a_warning)
{
    dx_analysis *analysis =
        dx_graph_analysis(build_program("assume m == 2; x = float32[n, m]; Reshape(x, [1, 2])"));
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    ck_assert_uint_eq(dx_analysis_warning_count(analysis), 1);
    ck_assert_str_eq(dx_analysis_warning(analysis, 0),
                     "axis 0 of x is declared as n, but the graph runs only if it is 1");
}
END_TEST

START_TEST(one_value_needs_only_its_cone)
{
    dx_graph *graph = build_program(positions);
    const dx_value *value = dx_graph_find_value(graph, "s");
    assert_contains(keep_text(dx_report_values(dx_graph_analysis(graph), &value, 1, 0)),
                    "s  int64[1] = [seq]\n");
    ck_assert_uint_eq(dx_analysis_rule_runs(dx_graph_analysis(graph)), 1);
}
END_TEST

START_TEST(json_has_values_symbols_and_guards)
{
    json_t *report = json_report(build_program(positions));
    ck_assert_str_eq(part_of(report, "values", "s"),
                     "{\"dtype\": \"int64\", \"shape\": [1], \"data\": [\"seq\"]}");
    ck_assert_str_eq(part_of(report, "symbols", "seq"),
                     "{\"value\": \"ids\", \"axis\": 1, \"min\": 1, \"max\": 4}");
    assert_contains(part_of(report, "guards", NULL),
                    "{\"holds\": \"seq <= 4\", \"kind\": \"required\", \"op\": \"Add->y\"");
    json_decref(report);
}
END_TEST

START_TEST(long_parts_get_names_that_no_symbol_has)
{
    json_t *report = json_report(
        build_program("x = float32[d0, a, b, c, max(d0*a + b*c + a*b*c + 1, d0*b*c + a*c)]"));
    assert_contains(part_of(report, "values", "x"), "d1");
    assert_contains(part_of(report, "symbols", "d1"), "\"equals\": \"m");
    json_decref(report);
}
END_TEST

START_TEST(names_stay_text)
{
    dx_graph *graph = build_program("x = float32[n]");
    dx_value_set_name(dx_graph_find_value(graph, "x"), "\"}\x1b[2J\n\xff\xc3\xa9");
    json_t *report = json_report(graph);
    assert_contains(part_of(report, "values", "\"}\x1b[2J\n\\xff\xc3\xa9"), "float32");
    json_decref(report);
    assert_contains(keep_text(dx_report_graph(dx_graph_analysis(graph), 0)),
                    "\"}\\x1b[2J\\x0a\\xff\xc3\xa9  float32[n]");
}
END_TEST

START_TEST(names_stay_text_in_a_page_and_a_drawing)
{
    dx_graph *graph = build_program("x = float32[n]; y = NonZero(x)");
    const dx_value *y = dx_graph_find_value(graph, "y");
    dx_value_set_name(dx_graph_find_value(graph, "x"), "</script><!--\"\\N&lt;");
    const char *page = keep_text(dx_report_html(dx_graph_analysis(graph), "<b>"));
    ck_assert(!strstr(page, "<!--") && !strstr(page, "<b>"));
    assert_contains(page, "\\u003c/script>\\u003c!--");
    assert_contains(page,
                    "\"losses\": [{\"value\": \"y\", \"why\": \"it depends on tensor contents");
    assert_contains(keep_text(dx_report_cone_dot(dx_graph_analysis(graph), &y, 1)),
                    "label=\"</script><!--\\\"\\\\N&amp;lt;\"]");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_shows_the_interface);
    tcase_add_test(tests, text_counts_what_is_open);
    tcase_add_test(tests, what_is_taken_on_trust_is_an_assumption);
    tcase_add_test(tests, a_dim_that_the_graph_fixes_is_a_warning);
    tcase_add_test(tests, one_value_needs_only_its_cone);
    tcase_add_test(tests, json_has_values_symbols_and_guards);
    tcase_add_test(tests, long_parts_get_names_that_no_symbol_has);
    tcase_add_test(tests, names_stay_text);
    tcase_add_test(tests, names_stay_text_in_a_page_and_a_drawing);
}
