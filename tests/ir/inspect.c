#include "support/programs.h"

#include <string.h>

static dx_op *last_op(dx_graph *graph)
{
    return dx_value_op(dx_block_output(dx_graph_block(graph), 0));
}

START_TEST(lists_each_attribute_once)
{
    dx_op *op = last_op(build_program("my.Op(float32[n], a=1, b='text', c=tensor([4, 5]))"));
    ck_assert_int_eq(dx_op_set_int(op, "a", 2), DX_OK);
    unsigned seen = 0;
    for (size_t i = 0; i < 3; i++)
        seen |= 1U << (*dx_op_attribute_name(op, i) - 'a');
    ck_assert_uint_eq(seen, 7);
    ck_assert_ptr_null(dx_op_attribute_name(op, 3));
    size_t count;
    ck_assert_str_eq(*dx_op_get_strings(op, "b", &count), "text");
    ck_assert_uint_eq(count, 1);
    ck_assert(!dx_op_get_strings(op, "a", NULL) && !dx_op_get_tensor(op, "b"));
    ck_assert_int_eq(dx_tensor_dim(dx_op_get_tensor(op, "c"), 0), 2);
}
END_TEST

START_TEST(reads_constants)
{
    dx_graph *graph = build_program("Reshape(float32[n, 6], [-1, 3])");
    dx_block *top = dx_graph_block(graph);
    dx_tensor *tensor = dx_value_tensor(dx_block_constant(top, 0));
    ck_assert(!dx_block_constant(top, 1) && !dx_value_tensor(dx_block_input(top, 0)));
    ck_assert(dx_tensor_dtype(tensor) == DX_INT64 && dx_tensor_rank(tensor) == 1);
    ck_assert(dx_tensor_dim(tensor, 0) == 2 && dx_tensor_dim(tensor, 1) == -1);
    int64_t elements[2];
    ck_assert_int_eq(dx_tensor_read(graph, tensor, elements, sizeof elements), DX_OK);
    ck_assert(elements[0] == -1 && elements[1] == 3);
    ck_assert_int_eq(dx_tensor_read(graph, tensor, elements, 8), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_tensor_read(graph, NULL, elements, 8), DX_ERROR_ARGUMENT);
    dx_value *empty = dx_block_add_constant(top, "w", DX_INT64, 1, (int64_t[]){2}, NULL);
    ck_assert_int_eq(dx_tensor_read(graph, dx_value_tensor(empty), elements, sizeof elements),
                     DX_ERROR_FORMAT);
}
END_TEST

START_TEST(tells_when_a_branch_runs)
{
    dx_graph *graph = build_program("x = float32[n]; If(Greater(Size(x), 4), then_branch={return "
                                    "Neg(x)}, else_branch={return Abs(x)})");
    dx_analysis *analysis = dx_graph_analysis(graph);
    const dx_block *then = dx_op_get_block(last_op(graph), "then_branch");
    dx_expr condition;
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    ck_assert(dx_analysis_may_take(analysis, then, &condition));
    ck_assert_str_eq(show(condition), "n >= 5");
    ck_assert(!dx_analysis_may_take(analysis, dx_graph_block(graph), NULL));
    ck_assert_int_eq(dx_analysis_assume(analysis, parse("n <= 2")), DX_OK);
    ck_assert_int_eq(dx_analysis_infer_all(analysis), DX_OK);
    ck_assert(!dx_analysis_may_take(analysis, then, NULL));
}
END_TEST

START_TEST(labels_what_has_no_name)
{
    dx_op *op = last_op(build_program("y = Neg(float32[n])"));
    ck_assert_str_eq(keep_text(dx_value_label(dx_op_result(op, 0))), "y");
    ck_assert_str_eq(keep_text(dx_op_label(op)), "Neg->y");
    ck_assert(!dx_op_label(NULL) && !dx_value_label(NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, lists_each_attribute_once);
    tcase_add_test(tests, reads_constants);
    tcase_add_test(tests, tells_when_a_branch_runs);
    tcase_add_test(tests, labels_what_has_no_name);
}
