/* Past a limit comes a refusal that names it, or an honest unknown. */
#include "support/testing.h"

#include <string.h>

static dx_block *top;
static dx_analysis *analysis;

static dx_value *input_of_rank(int rank)
{
    dx_graph *graph = keep_graph(dx_graph_new(ctx));
    top = dx_graph_block(graph);
    analysis = dx_graph_analysis(graph);
    dx_expr dims[32];
    for (int i = 0; i < rank; i++)
        dims[i] = parse("n");
    return dx_block_add_input(top, "x", DX_FLOAT32, rank, dims);
}

static dx_value *apply(const char *type, dx_value *a, dx_value *b)
{
    dx_op *op = dx_block_add_op(top, type, NULL, (dx_value *[]){a, b}, b ? 2 : 1, 1);
    if (strcmp(type, "Concat") == 0)
        dx_op_set_int(op, "axis", 0);
    return dx_op_result(op, 0);
}

static void assert_refused(const char *message)
{
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_LIMIT);
    assert_contains(dx_context_message(ctx), message);
}

START_TEST(a_higher_rank_is_unknown)
{
    dx_value *x = input_of_rank(16 + _i);
    ck_assert_int_eq(dx_shape_rank(dx_analysis_get(analysis, apply("Relu", x, NULL))),
                     _i ? DX_UNKNOWN_RANK : 16);
}
END_TEST

START_TEST(more_elements_are_not_tracked)
{
    dx_value *sizes = apply("Shape", input_of_rank(1), NULL);
    for (int i = 0; i < 8; i++)
        sizes = apply("Concat", sizes, sizes);
    ck_assert_uint_eq(dx_shape_element_count(dx_analysis_get(analysis, sizes)), 256);
    const dx_shape *more = dx_analysis_get(analysis, apply("Concat", sizes, sizes));
    ck_assert_uint_eq(dx_shape_element_count(more), 0);
    ck_assert_str_eq(show(dx_shape_dim(more, 0)), "512");
}
END_TEST

START_TEST(a_larger_size_gets_a_symbol)
{
    dx_value *sizes = apply("Shape", input_of_rank(1), NULL);
    for (int i = 0; i < 100; i++)
        sizes = apply("Mul", sizes, sizes);
    dx_value *y = apply("ConstantOfShape", sizes, NULL);
    dx_expr dim = dx_shape_dim(dx_analysis_get(analysis, y), 0);
    dx_expr symbol;
    ck_assert_uint_eq(dx_expr_symbols(ctx, dim, &symbol, 1), 1);
    ck_assert_str_eq(dx_op_type(dx_value_op(dx_analysis_origin(analysis, symbol, NULL, NULL))),
                     "Mul");
}
END_TEST

START_TEST(deeper_blocks_are_refused)
{
    input_of_rank(0);
    int depth = -1;
    for (dx_block *block = top; block; depth++)
        block = dx_op_add_block(dx_block_add_op(block, "If", NULL, NULL, 0, 0), "then_branch");
    ck_assert_int_eq(depth, 32);
    assert_refused("nest more than 32 deep");
}
END_TEST

START_TEST(more_ops_are_refused)
{
    dx_value *x = input_of_rank(0);
    while (apply("Relu", x, NULL))
        continue;
    ck_assert_uint_eq(dx_block_op_count(top), 2097152);
    assert_refused("more than 2097152 ops");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_higher_rank_is_unknown, 0, 2);
    tcase_add_test(tests, more_elements_are_not_tracked);
    tcase_add_test(tests, a_larger_size_gets_a_symbol);
    tcase_add_test(tests, deeper_blocks_are_refused);
    tcase_add_test(tests, more_ops_are_refused);
}
