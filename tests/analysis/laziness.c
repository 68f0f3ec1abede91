#include "support/programs.h"

#include <pthread.h>

static const char branches[] =
    "x = float32[n, 8]; y = float32[m];"
    "a = Relu(x); b = Neg(a); c = Abs(a); d = Add(b, c); e = Neg(y); f = Mul(d, e)";

static uint64_t runs_for(dx_graph *graph, const char *name)
{
    dx_analysis *analysis = dx_graph_analysis(graph);
    uint64_t before = dx_analysis_rule_runs(analysis);
    ck_assert_ptr_nonnull(dx_analysis_get(analysis, dx_graph_find_value(graph, name)));
    return dx_analysis_rule_runs(analysis) - before;
}

START_TEST(a_query_runs_its_cone_once)
{
    dx_graph *graph = build_program(branches);
    dx_analysis *analysis = dx_graph_analysis(graph);
    ck_assert_ptr_eq(dx_graph_analysis(graph), analysis);
    ck_assert_uint_eq(runs_for(graph, "x"), 0);
    ck_assert_uint_eq(runs_for(graph, "b"), 2);
    ck_assert_uint_eq(runs_for(graph, "b"), 0);
    ck_assert(dx_analysis_has(analysis, dx_graph_find_value(graph, "a")));
    ck_assert(!dx_analysis_has(analysis, dx_graph_find_value(graph, "c")));
    ck_assert_uint_eq(runs_for(graph, "d"), 2);
    ck_assert_uint_eq(runs_for(graph, "f"), 2);
    ck_assert_uint_eq(runs_for(graph, "f"), 0);
}
END_TEST

START_TEST(inferring_all_twice_runs_each_rule_once)
{
    dx_analysis *analysis = dx_graph_analysis(build_program(branches));
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    ck_assert_uint_eq(dx_analysis_rule_runs(analysis), 6);
}
END_TEST

START_TEST(a_stated_shape_stops_the_walk)
{
    dx_graph *graph = build_program(branches);
    dx_analysis *analysis = dx_graph_analysis(graph);
    dx_expr dims[] = {parse("k"), parse("8")};
    ck_assert_int_eq(dx_analysis_set(analysis, dx_graph_find_value(graph, "a"),
                                     dx_shape_new_tensor(analysis, DX_FLOAT32, 2, dims, NULL)),
                     DX_OK);
    ck_assert_uint_eq(runs_for(graph, "b"), 1);
    ck_assert_str_eq(show_value(graph, dx_graph_find_value(graph, "b")), "float32[k, 8]");
}
END_TEST

START_TEST(a_region_brings_in_what_it_captures)
{
    dx_graph *graph = build_program("x = float32[n]; a = Neg(x); unused = Abs(x); y = If(bool[], "
                                    "then_branch={return Relu(a)}, else_branch={return a})");
    ck_assert_uint_eq(runs_for(graph, "y"), 3);
    ck_assert_str_eq(show_value(graph, dx_graph_find_value(graph, "y")), "float32[n]");
}
END_TEST

START_TEST(a_null_value_is_absent)
{
    dx_analysis *analysis = dx_graph_analysis(build_program(branches));
    ck_assert_ptr_nonnull(dx_analysis_get(analysis, NULL));
    ck_assert_int_eq(dx_shape_get_kind(dx_analysis_get(analysis, NULL)), DX_SHAPE_ABSENT);
    ck_assert(!dx_analysis_has(analysis, NULL));
}
END_TEST

enum {
    CHAIN = 1000000
};

static void *infer_last(void *graph)
{
    dx_value *last = dx_op_result(dx_block_op(dx_graph_block(graph), CHAIN - 1), 0);
    return (void *)dx_analysis_get(dx_graph_analysis(graph), last);
}

START_TEST(a_long_chain_needs_little_stack)
{
    dx_graph *graph = build_program("x = float32[n, 3]");
    dx_value *value = dx_graph_find_value(graph, "x");
    for (int i = 0; i < CHAIN; i++)
        value = dx_op_result(dx_block_add_op(dx_graph_block(graph), i % 2 ? "Relu" : "Transpose",
                                             NULL, &value, 1, 1),
                             0);

    pthread_attr_t attributes;
    pthread_t thread;
    void *shape = NULL;
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, (size_t)256 << 10), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, infer_last, graph), 0);
    pthread_join(thread, &shape);
    ck_assert_ptr_nonnull(shape);
    ck_assert_str_eq(show_value(graph, value), "float32[n, 3]");
    ck_assert_uint_eq(dx_analysis_rule_runs(dx_graph_analysis(graph)), CHAIN);
}
END_TEST

/* Facts in one part sharpen the others, and fresh symbols meet. */
static const char entangled[] =
    "x = float32[b, 3, h, w]; y = float32[c, 3, h, v]; ids = int64[b, s]; table = float32[512, 8];"
    "p = MaxPool(x, kernel_shape=[2, 2], strides=[2, 2]); u = Resize(p, _, [1.0, 1.0, 2.0, 2.0]);"
    "sum = Add(x, y); k = Concat(u, x, axis=1); j = Concat(x, y, axis=1);"
    "cut = Slice(table, [0], Shape(ids, start=1)); e = Add(Gather(table, ids), cut);"
    "i1 = NonZero(x); i2 = NonZero(y); both = Concat(i2, i1, axis=0); odd = my.Op(e); Neg(odd)";

START_TEST(earlier_queries_do_not_change_the_whole)
{
    const char *expected =
        keep_text(dx_report_graph(dx_graph_analysis(build_program(entangled)), DX_REPORT_ALL));
    switch_context();
    dx_graph *graph = build_program(entangled);
    const dx_block *top = dx_graph_block(graph);
    size_t order[64], count = dx_block_op_count(top);
    seed_random((uint64_t)_i);
    for (size_t i = 0; i < count; i++) {
        size_t j = (size_t)random_between(0, (int64_t)i);
        order[i] = i == j ? i : order[j];
        order[j] = i;
    }
    for (size_t i = 0; i < count; i++)
        ck_assert_ptr_nonnull(
            dx_analysis_get(dx_graph_analysis(graph), dx_op_result(dx_block_op(top, order[i]), 0)));
    ck_assert_str_eq(keep_text(dx_report_graph(dx_graph_analysis(graph), DX_REPORT_ALL)), expected);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_query_runs_its_cone_once);
    tcase_add_test(tests, inferring_all_twice_runs_each_rule_once);
    tcase_add_test(tests, a_stated_shape_stops_the_walk);
    tcase_add_test(tests, a_region_brings_in_what_it_captures);
    tcase_add_test(tests, a_null_value_is_absent);
    tcase_add_test(tests, a_long_chain_needs_little_stack);
    tcase_add_loop_test(tests, earlier_queries_do_not_change_the_whole, 0, rounds(50));
}
