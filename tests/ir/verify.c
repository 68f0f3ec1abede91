#include "ir/rewrite.h"
#include "support/pir_texts.h"

static dx_op *op_of(dx_graph *graph, const char *result)
{
    return dx_value_op(dx_graph_find_value(graph, result));
}

static void assert_invalid(dx_graph *graph, const char *why)
{
    ck_assert_int_eq(dx_graph_verify(graph), DX_ERROR_FORMAT);
    assert_contains(dx_context_message(ctx), why);
}

static dx_graph *out_of_order(const char *program)
{
    dx_graph *graph = build_program(program);
    assert_succeeds(dx_graph_verify(graph));
    dx_move_op(op_of(graph, "b"), graph->top, op_of(graph, "a"));
    return graph;
}

START_TEST(only_onnx_may_use_a_value_before_its_op)
{
    assert_succeeds(dx_graph_verify(out_of_order("a = Exp(float32[n]); b = Neg(a)")));
    dx_graph *graph = out_of_order("a = pd_op.exp(float32[n]); b = pd_op.relu(a)");
    assert_invalid(graph, "pd_op.relu->b: a is used where it is not defined");
    ck_assert_int_eq(dx_pass_fold(dx_graph_analysis(graph)), DX_ERROR_FORMAT);
    ck_assert_int_eq(dx_pir_write_text(graph, "", NULL, NULL), DX_ERROR_FORMAT);
    ck_assert_int_eq(dx_pir_write_json(graph, ""), DX_ERROR_FORMAT);
}
END_TEST

START_TEST(finds_a_cycle)
{
    dx_graph *graph = build_program("a = Exp(float32[n]); b = Neg(a)");
    assert_succeeds(dx_op_set_operand(op_of(graph, "a"), 0, dx_graph_find_value(graph, "b")));
    assert_invalid(graph, "is used where it is not defined");
}
END_TEST

START_TEST(finds_a_value_outside_its_block)
{
    dx_graph *graph =
        build_program("x = float32[n]; a = Exp(x); b = Neg(a);"
                      "y = If(bool[], then_branch={return x}, else_branch={return x})");
    dx_move_op(op_of(graph, "a"), dx_op_get_block(op_of(graph, "y"), "then_branch"), NULL);
    assert_invalid(graph, "a is used where it is not defined");
}
END_TEST

START_TEST(finds_what_was_changed_behind_the_ir)
{
    dx_graph *graph = build_program("x = float32[n]; a = Exp(x); b = Neg(a)");
    dx_value *x = dx_graph_find_value(graph, "x");
    ck_assert_uint_eq(dx_value_user_count(x), 1);
    op_of(graph, "b")->operands[0] = x;
    assert_invalid(graph, "list of users is out of date");
    op_of(graph, "b")->erased = true;
    assert_invalid(graph, "a block that it has left");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_onnx_may_use_a_value_before_its_op);
    tcase_add_test(tests, finds_a_cycle);
    tcase_add_test(tests, finds_a_value_outside_its_block);
    tcase_add_test(tests, finds_what_was_changed_behind_the_ir);
}
