#include "support/pir_texts.h"

#include <dimex/rewrite.h>

#define S "s = pd_op.shape64(float32[n]);"

/* All of these come from the builder. */
static const program_row rows[] = {
    {S "pd_op.empty(pd_op.increment_(s))", "float32[n + 1]", ""},
    {S "t = pd_op.increment_(s); pd_op.empty(s)", "float32[$0]", ""},
    {S "t = pd_op.increment_(pd_op.increment_(s)); pd_op.empty(t)", "float32[n + 2]", ""},
    {S "t = pd_op.increment_(s); u = pd_op.increment_(t); pd_op.empty(t)", "float32[$0]", ""},
    {"k = [3]; t = pd_op.increment_(k); pd_op.empty(k)", "float32[$0]", ""},
    {S "t = pd_op.where_([true], s, [7]); pd_op.empty(s)", "float32[$0]", ""},

    /* Through views and lists, in both directions. */
    {S "t = pd_op.increment_(pd_op.reshape(s, [1, 1])); pd_op.empty(s)", "float32[$0]", ""},
    {S "v = pd_op.reshape(s, [1]); t = pd_op.increment_(s); pd_op.empty(v)", "float32[$0]", ""},
    {S "l = builtin.combine(s); t = pd_op.increment_(s); pd_op.empty(l)", "float32[$0]", ""},
    {S "c = pd_op.assign(s); t = pd_op.increment_(s); pd_op.empty(c)", "float32[n]", ""},
    {S "k = [2]; t = pd_op.increment_(s); pd_op.empty(builtin.combine(t, k))", "float32[n + 1, 2]",
     ""},
    {S "t = pd_op.reshape_(s, [1, 1]); pd_op.empty(s)", "float32[n]", ""},

    /* Nor is a count of its elements the same before and after. */
    {"m = bool[n]; a = NonZero(m); t = pd_op.logical_not_(m); Concat(a, NonZero(m), axis=1)",
     "int64[1, $0 + $1]", ""},

    {S "t = pd_op.assign_out_([1, 2], s); pd_op.shape64(s)", "int64[$0]", ""},
    {"y = pd_op.exp(float32[n]); t = pd_op.assign_out_(float32[m], y); Neg(y)", "float32[...]", ""},
    {"y = pd_op.exp(float32[n]); t = pd_op.assign_out_(float32[n], y); Neg(y)", "float32[n]", ""},
    {"y = pd_op.exp(float32[n]); t = pd_op.assign_out_(float32[n], y); "
     "u = pd_op.assign_out_(float32[m], y); Neg(t)",
     "float32[...]", ""},
    {"y = pd_op.exp(float32[n]); t = pd_op.assign_out_(float32[m], pd_op.relu_(y)); Neg(y)",
     "float32[...]", ""},
    {S "pd_op.assign_out_([1, 2], s)", "int64[2] = [1, 2]", ""},
};

START_TEST(a_live_analysis_follows_a_new_write_and_its_removal)
{
    dx_graph *graph = build_program(S "y = pd_op.empty(s)");
    dx_value *s = dx_graph_find_value(graph, "s"), *y = dx_graph_find_value(graph, "y");
    ck_assert_str_eq(show_value(graph, y), "float32[n]");
    dx_op *write = dx_op_insert_before(dx_value_op(y), "pd_op.increment_", NULL, &s, 1, 1);
    ck_assert_str_ne(show_value(graph, y), "float32[n]");
    assert_succeeds(dx_op_set_operand(dx_value_op(y), 0, dx_op_result(write, 0)));
    ck_assert_str_eq(show_value(graph, y), "float32[n + 1]");
    assert_succeeds(dx_op_set_operand(dx_value_op(y), 0, s));
    assert_succeeds(dx_op_erase(write));
    ck_assert_str_eq(show_value(graph, y), "float32[n]");
}
END_TEST

#define SIZE "^%x : tensor<(n)xf32>, %c : tensor<b>; (%s) = pd_op.shape64 (%x);"

static dx_status make_in_place(dx_analysis *analysis)
{
    const char *name = "middle_0";
    return dx_pass_inplace(analysis, &name, 1, NULL);
}

START_TEST(an_output_that_needs_no_buffer_loses_its_elements)
{
    dx_graph *graph = build_pir(SIZE "() = builtin.shadow_output (%s) {output_name:'middle_0'};"
                                     "(%t) = pd_op.scale (%s) {scale:2.0}");
    ck_assert_str_eq(show_outputs(graph), "int64[1] = [n]");
    assert_succeeds(make_in_place(dx_graph_analysis(graph)));
    ck_assert_str_eq(show_outputs(graph), "int64[1]");
}
END_TEST

static const char *const loops[] = {
    /* The next trip reads what this one has written. */
    SIZE "(%r) = pd_op.while (cond=%c, inputs=%x) {; ^%i; (%e) = pd_op.empty (%s);"
         "(%t) = pd_op.increment_ (%s); () = cf.yield (%c, %e); }; () = cf.yield (%r)",
    SIZE "(%r) = pd_op.while (cond=%c, inputs=%s) {; ^%i; (%t) = pd_op.increment_ (%i);"
         "() = cf.yield (%c, %t); }; (%e) = pd_op.empty (%s); () = cf.yield (%e)",
};

START_TEST(a_loop_writes_to_an_outer_value)
{
    check_graph(build_pir(loops[_i]), (program_row){loops[_i], "float32[$0]", ""});
}
END_TEST

START_TEST(a_loop_leaves_its_last_condition_in_its_first)
{
    dx_graph *graph =
        build_pir(SIZE "(%t) = pd_op.full () {dtype:bool,shape:[1],value:1};"
                       "(%r) = pd_op.while (cond=%t, inputs=%x) {; ^%i; () = cf.yield (%c, %i); };"
                       "(%n) = pd_op.logical_not (%t); () = cf.yield (%n)");
    ck_assert_str_eq(show_outputs(graph), "bool[1]");
}
END_TEST

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
    tcase_add_test(tests, a_live_analysis_follows_a_new_write_and_its_removal);
    tcase_add_test(tests, an_output_that_needs_no_buffer_loses_its_elements);
    tcase_add_test(tests, a_loop_leaves_its_last_condition_in_its_first);
    tcase_add_loop_test(tests, a_loop_writes_to_an_outer_value, 0, COUNT(loops));
}
