#include "query/spelling.h"
#include "support/programs.h"

static dx_graph *graph;

/* As if a file had named `total` so. */
static dx_analysis *analyse(const char *program, const char *label)
{
    graph = build_program(program);
    ck_assert(!label || dx_vec_push(ctx, graph->labels, (dx_label){parse("total"), label}));
    return dx_graph_analysis(graph);
}

#define INPUTS "p = float32[past]; x = float32[seq]; mask = float32[total]; k = int64[1]; "

/* A label, a text, and what it means or NULL. */
static const char *const texts[][3] = {
    {"all tokens", "all tokens + 1", "total + 1"},
    {"Dim.1", "2*Dim.1 <= 8", "total <= 4"},
    {"Dim.1", "Dim.10", NULL},
    {"past + seq", "past + seq <= 9", "past + seq <= 9"},
    {NULL, "k + k_0", "2*k_0"},
    {NULL, "mask", NULL},
    {NULL, "seq + nobody", NULL},
};

START_TEST(parses_the_names_of_sizes)
{
    dx_expr e = dx_analysis_parse(analyse(INPUTS "Relu(x)", texts[_i][0]), texts[_i][1]);
    ck_assert_pstr_eq(e ? show(e) : NULL, texts[_i][2]);
}
END_TEST

START_TEST(a_size_that_depends_on_contents_keeps_its_name)
{
    const char *program = "y = NonZero(float32[n])";
    dx_analysis *analysis = analyse(program, NULL);
    const char *name =
        show(dx_shape_dim(dx_analysis_get(analysis, dx_graph_find_value(graph, "y")), 1));
    switch_context();
    analysis = analyse(program, NULL);
    dx_expr count = dx_analysis_parse(analysis, name);
    ck_assert_int_eq(dx_analysis_assume(analysis, dx_expr_less_equal(ctx, count, parse("100"))), 0);
    ck_assert_int_eq(dx_analysis_assume(analysis, parse("n == 500")), DX_OK);
    ck_assert_str_eq(
        show(dx_shape_dim(dx_analysis_get(analysis, dx_graph_find_value(graph, "y")), 1)), name);
    dx_range range;
    ck_assert_int_eq(dx_analysis_range(analysis, count, &range), DX_OK);
    ck_assert_int_eq(range.max, 100);
}
END_TEST

#define MASKED INPUTS "Add(Concat(p, x, axis=0), mask)"

static const struct {
    const char *program, *label;
    size_t listed; /* Of past = 3, seq = 4 and total = 9. */
    const char *formula;
} names[] = {
    {INPUTS "Relu(x)", "past + seq", 2, "past + seq"},
    {INPUTS "Relu(x)", "past + seq", 1, NULL},
    {INPUTS "Relu(x)", "past + seq", 3, NULL},
    {INPUTS "Relu(x)", "past + others", 2, NULL},
    {INPUTS "Relu(x)", "past + 1", 2, "past + 1"},
    {MASKED, "past + seq", 2, "past + seq"},
    {MASKED, "past + 1", 2, NULL}, /* The exporter was wrong. */
};

START_TEST(a_name_gives_the_size_of_a_dim_that_is_not_listed)
{
    dx_analysis *analysis = analyse(names[_i].program, names[_i].label);
    dx_sizes sizes[] = {{parse("past"), 3, 3, 3}, {parse("seq"), 4, 4, 4}, {0, 9, 9, 9}};
    ck_assert_int_eq(dx_analysis_find_dim(analysis, names[_i].label, &sizes[2]), DX_OK);
    ck_assert_str_eq(show(sizes[2].dim), "total");
    ck_assert_int_eq(dx_analysis_follow_names(analysis, sizes, names[_i].listed, 0), DX_OK);
    dx_expr formula, dim = dx_analysis_named_dim(analysis, 0, &formula);
    ck_assert_pstr_eq(dim ? show(formula) : NULL, names[_i].formula);
    bool runs;
    const char *text = keep_text(dx_report_sizes(analysis, sizes, names[_i].listed, 0, &runs));
    ck_assert(runs);
    ck_assert_int_eq(strstr(text, "from its name") != NULL, dim != DX_NO_EXPR);
}
END_TEST

#define CACHED "p = float32[past]; x = float32[seq]; all = Concat(p, x, axis=0); "
#define RESULTS "a, b = Split(Concat(all, x, axis=0), Concat(Shape(all), Shape(x), axis=0))"

/* A program, and its defaults. */
static const char *const caches[][2] = {
    {CACHED RESULTS, "past >= 0; seq >= 1"},
    {CACHED "Slice(p, [0], [1]); " RESULTS, "past >= 1; seq >= 1"},
    {CACHED "Gather(p, 0); " RESULTS, "past >= 1; seq >= 1"},
    {"Relu(float32[n])", "n >= 1"},
};

START_TEST(a_cache_may_be_empty_if_that_changes_no_shape)
{
    ck_assert_int_eq(dx_analysis_allow_empty_caches(analyse(caches[_i][0], NULL)), DX_OK);
    ck_assert_str_eq(show_guards(graph, DX_GUARD_DEFAULT), caches[_i][1]);
}
END_TEST

START_TEST(binds_all_sizes_or_none)
{
    dx_analysis *analysis = analyse("y = Concat(float32[a], float32[b], axis=0)", NULL);
    const dx_value *y = dx_graph_find_value(graph, "y");
    dx_sizes sizes[] = {{parse("a"), 2, 2, 2}, {parse("b"), 0, 0, 0}, {parse("a"), 3, 3, 3}};
    ck_assert_int_eq(dx_analysis_bind(analysis, sizes, 3), DX_ERROR_CONTRADICTION);
    ck_assert_str_eq(show_value(graph, y), "float32[a + b]");
    ck_assert_int_eq(dx_analysis_bind(analysis, sizes, 2), DX_OK);
    ck_assert_str_eq(show_value(graph, y), "float32[2]");
    ck_assert_int_eq(dx_analysis_bind(analysis, NULL, 1), DX_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, parses_the_names_of_sizes, 0, COUNT(texts));
    tcase_add_test(tests, binds_all_sizes_or_none);
    tcase_add_test(tests, a_size_that_depends_on_contents_keeps_its_name);
    tcase_add_loop_test(tests, a_name_gives_the_size_of_a_dim_that_is_not_listed, 0, COUNT(names));
    tcase_add_loop_test(tests, a_cache_may_be_empty_if_that_changes_no_shape, 0, COUNT(caches));
}
