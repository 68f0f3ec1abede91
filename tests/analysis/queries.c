#include "support/programs.h"

#define YES DX_TRUTH_TRUE
#define NO DX_TRUTH_FALSE
#define MAYBE DX_TRUTH_UNKNOWN

static dx_graph *graph;
static dx_analysis *analysis;

static void build(const char *program)
{
    graph = build_program(program);
    analysis = dx_graph_analysis(graph);
}

static dx_value *v(const char *name)
{
    return dx_graph_find_value(graph, name);
}

static const char tensors[] =
    "x = float32[1, 64, a, 64, 2]; y = float32[b, 128, 32, 2, 2]; z = float32[128, 32, 2, 2];"
    "w = float32[64, 32, 2, 2, 2]; any = float32[...]; abs = Abs(x)";

static const struct {
    const char *x, *y;
    dx_truth shapes, counts;
} pairs[] = {
    {"x", "abs", YES, YES},     {"x", "y", NO, MAYBE},    {"z", "w", NO, YES},
    {"x", "any", MAYBE, MAYBE}, {"any", "any", YES, YES},
};

START_TEST(compares_shapes_and_counts)
{
    build(tensors);
    ck_assert_int_eq(dx_analysis_shapes_equal(analysis, v(pairs[_i].x), v(pairs[_i].y)),
                     pairs[_i].shapes);
    ck_assert_int_eq(dx_analysis_same_element_count(analysis, v(pairs[_i].x), v(pairs[_i].y)),
                     pairs[_i].counts);
}
END_TEST

START_TEST(compares_products)
{
    build(tensors);
    ck_assert_int_eq(
        dx_analysis_products_equal(analysis, v("z"), (int[]){0, 1}, 2, v("w"), (int[]){0, 1, 3}, 3),
        YES);
    ck_assert_int_eq(
        dx_analysis_products_equal(analysis, v("x"), (int[]){1, 3}, 2, v("y"), (int[]){1, 2}, 2),
        YES);
    ck_assert_int_eq(
        dx_analysis_products_equal(analysis, v("x"), (int[]){1}, 1, v("x"), (int[]){4}, 1), NO);
    ck_assert_int_eq(dx_analysis_range_products_equal(analysis, v("z"), 0, 3, v("w"), 0, 4), YES);
    ck_assert_int_eq(dx_analysis_range_products_equal(analysis, v("x"), 3, 5, v("y"), 1, 2), YES);
    ck_assert_int_eq(dx_analysis_range_products_equal(analysis, v("x"), 0, 3, v("abs"), 0, 3), YES);
    ck_assert_int_eq(dx_analysis_range_products_equal(analysis, v("x"), 0, 3, v("y"), 0, 3), MAYBE);
    ck_assert_int_eq(dx_analysis_dims_equal(analysis, v("x"), -1, v("w"), 2), YES);
    ck_assert_int_eq(dx_analysis_dims_equal(analysis, v("x"), 5, v("w"), 2), DX_TRUTH_ERROR);
    assert_contains(dx_context_message(ctx), "axis 5 is out of range for rank 5");
    ck_assert_str_eq(show(dx_analysis_product(analysis, v("abs"), (int[]){2, -1, 1}, 3)), "128*a");
    ck_assert_uint_eq(dx_analysis_product(analysis, v("any"), (int[]){0}, 1), DX_NO_EXPR);
}
END_TEST

static const char positions[] = "x = float32[batch, seq, 8]; cut = Slice(float32[512, 8], [0], "
                                "Shape(x, start=1, end=2)); y = Add(x, cut)";

START_TEST(later_facts_sharpen_earlier_answers)
{
    build(positions);
    ck_assert_str_eq(show_value(graph, v("cut")), "float32[min(seq, 512), 8]");
    ck_assert_int_eq(dx_analysis_prove(analysis, parse("seq <= 512")), MAYBE);
    ck_assert_int_eq(dx_analysis_infer(analysis, v("y")), DX_OK);
    ck_assert_str_eq(show_value(graph, v("cut")), "float32[seq, 8]");
    ck_assert_int_eq(dx_analysis_prove(analysis, parse("seq <= 512")), YES);
    ck_assert_str_eq(show_guards(graph, DX_GUARD_REQUIRED), "seq <= 512");
    ck_assert_ptr_eq(dx_guard_op(dx_analysis_guard(analysis, 2)), dx_value_op(v("y")));

    dx_range range;
    ck_assert_int_eq(dx_analysis_range(analysis, parse("2*seq"), &range), DX_OK);
    ck_assert(range.min == 2 && range.max == 1024 && range.modulus == 2);
}
END_TEST

START_TEST(a_stated_bound_replaces_the_default)
{
    build("assume past >= 0; assume seq <= 9; float32[past, seq]");
    ck_assert_str_eq(show_guards(graph, DX_GUARD_STATED), "past >= 0; seq <= 9");
    ck_assert_str_eq(show_guards(graph, DX_GUARD_DEFAULT), "seq >= 1");
    ck_assert_int_eq(dx_analysis_assume(analysis, parse("seq >= 10")), DX_ERROR_CONTRADICTION);
    ck_assert_int_eq(dx_analysis_prove(analysis, parse("seq <= 9")), YES);
}
END_TEST

START_TEST(substitutes)
{
    build("x = float32[a, b]; y = float32[c]; z = Flatten(x, axis=0)");
    ck_assert_int_eq(dx_analysis_substitute(analysis, parse("a"), parse("c")), DX_OK);
    ck_assert_str_eq(show_value(graph, v("z")), "float32[1, b*c]");
    ck_assert_int_eq(dx_analysis_substitute(analysis, parse("2*b"), parse("c")), DX_ERROR_ARGUMENT);
}
END_TEST

START_TEST(a_contradiction_names_its_sources)
{
    build("x = float32[n, 3]; wide = Concat(x, x, axis=1); sum = Add(wide, x)");
    ck_assert_ptr_null(dx_analysis_get(analysis, v("sum")));
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_CONTRADICTION);
    assert_contains(dx_context_message(ctx), "Add->sum can never run: it broadcasts 6 with 3");
    assert_contains(dx_context_message(ctx), "operand 0, wide, is float32[n, 6] from Concat->wide");
    assert_contains(dx_context_message(ctx), "operand 1, x, is float32[n, 3], an input");
}
END_TEST

static void infer_doubling(dx_rule *rule, void *calls)
{
    ++*(int *)calls;
    dx_expr length = dx_shape_dim(dx_rule_operand(rule, 0), 0),
            doubled = dx_expr_add(ctx, length, length);
    dx_rule_require(rule, dx_expr_less_equal(ctx, length, dx_expr_integer(ctx, 7)));
    dx_rule_set_result(rule, 0,
                       dx_shape_new_tensor(dx_rule_analysis(rule), DX_INT8, 1, &doubled, NULL));
}

START_TEST(an_op_without_a_rule_is_unknown_until_it_gets_one)
{
    build("y = my.Double(float32[n]); z = Shape(y)");
    ck_assert_str_eq(show_value(graph, v("y")), "?[...]");
    assert_contains(dx_analysis_warning(analysis, 0), "no rule for my.Double");

    dx_value_set_type(v("y"), DX_INT8, 1, (dx_expr[]){DX_NO_EXPR});
    int axis, calls = 0;
    ck_assert_ptr_eq(dx_analysis_origin(analysis,
                                        dx_shape_element(dx_analysis_get(analysis, v("z")), 0),
                                        &axis, NULL),
                     v("y"));
    ck_assert_int_eq(axis, 0);

    ck_assert_int_eq(dx_analysis_register_rule(analysis, "my.Double", infer_doubling, &calls),
                     DX_OK);
    ck_assert_str_eq(show_value(graph, v("z")), "int64[1] = [2*n]");
    ck_assert_str_eq(show_guards(graph, DX_GUARD_REQUIRED), "n <= 7");
    ck_assert_int_eq(calls, 1);
    ck_assert_uint_eq(dx_analysis_warning_count(analysis), 0);
}
END_TEST

START_TEST(a_new_opset_gets_one_warning)
{
    build("opset 99; y = Neg(Relu(float32[n]))");
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    ck_assert_uint_eq(dx_analysis_warning_count(analysis), 1);
    assert_contains(dx_analysis_warning(analysis, 0), "opset 99");
}
END_TEST

START_TEST(a_stale_annotation_is_not_believed)
{
    build("y = Relu(float32[n, 3])");
    dx_value_set_type(v("y"), DX_FLOAT32, 2, (dx_expr[]){parse("n"), parse("4")});
    ck_assert_str_eq(show_value(graph, v("y")), "float32[n, 3]");
    ck_assert_str_eq(dx_analysis_warning(analysis, 0),
                     "y is annotated as float32[n, 4] but is float32[n, 3]");
}
END_TEST

START_TEST(a_sequence_has_a_length_and_an_item)
{
    build("x = float32[n, 3]; parts = SplitToSequence(x, axis=0)");
    const dx_shape *parts = dx_analysis_get(analysis, v("parts"));
    int64_t columns;
    ck_assert_str_eq(show(dx_shape_length(parts)), "n");
    ck_assert(dx_expr_as_int64(ctx, dx_shape_dim(dx_shape_item(parts), 1), &columns));
    ck_assert_int_eq(columns, 3);
    ck_assert(!dx_expr_as_int64(ctx, dx_shape_length(parts), &columns));
    ck_assert_ptr_eq(dx_value_user(v("x"), 0), dx_value_op(v("parts")));
    ck_assert_int_eq(dx_value_dtype(v("x")), DX_FLOAT32);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_sequence_has_a_length_and_an_item);
    tcase_add_loop_test(tests, compares_shapes_and_counts, 0, COUNT(pairs));
    tcase_add_test(tests, compares_products);
    tcase_add_test(tests, later_facts_sharpen_earlier_answers);
    tcase_add_test(tests, a_stated_bound_replaces_the_default);
    tcase_add_test(tests, substitutes);
    tcase_add_test(tests, a_contradiction_names_its_sources);
    tcase_add_test(tests, an_op_without_a_rule_is_unknown_until_it_gets_one);
    tcase_add_test(tests, a_new_opset_gets_one_warning);
    tcase_add_test(tests, a_stale_annotation_is_not_believed);
}
