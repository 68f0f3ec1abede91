#include "support/pir_texts.h"

/* clang-format off */
#define X(dims) "^%x : tensor<" dims "f32>;"
#define APPLY(op, axes) \
    "(%0) = pd_op.full_int_array () {dtype:int64,value:" axes "}; (%y) = pd_op." op " (%x, %0);" \
    "() = cf.yield (%y)"
#define CONSTANT "%0 = full_int_array(); y = reshape(x, %0)"
#define SIZE(a, b, c) a " = full_int_array(); " b " = full_int_array(); " c " = slice(%0, " a ", " b "); "

static const struct {
    const char *program, *ops, *part;
} rows[] = {
    {X("3x1x4x1x") APPLY("squeeze", "[1]"), CONSTANT, "value:[(Int64)3,(Int64)4,(Int64)1]"},
    {X("3x1x4x1x") APPLY("squeeze", "[]"), CONSTANT, "value:[(Int64)3,(Int64)4]"},
    {X("3x1x") APPLY("squeeze", "[0,-1]"), CONSTANT, "value:[(Int64)3]"},
    {X("1x") APPLY("squeeze", "[0]"), CONSTANT, "value:[]"},
    {X("3x4x") APPLY("unsqueeze", "[0,-1]"), CONSTANT, "value:[(Int64)1,(Int64)3,(Int64)4,(Int64)1]"},
    {X("1x(n)x4x") APPLY("squeeze", "[0]"), CONSTANT, "value:[(Int64)-1,(Int64)4]"},
    {X("3x1x") APPLY("squeeze_", "[1]"), "%0 = full_int_array(); y = reshape_(x, %0)", ""},
    {X("(n)x(m)x") APPLY("unsqueeze", "[1]"),
     "%0 = shape64(x); " SIZE("%1", "%2", "%3") "%4 = full(); " SIZE("%5", "%6", "%7")
     "%8 = combine(%3, %4, %7); y = reshape(x, %8)",
     "-> vec[builtin.tensor<i64>,builtin.tensor<i64>,builtin.tensor<i64>]"},
    /* Beside a 0, a -1 could be anything. */
    {X("(n)x0x1x") APPLY("squeeze", "[2]"),
     "%0 = shape64(x); " SIZE("%1", "%2", "%3") "%4 = full(); %5 = combine(%3, %4); y = reshape(x, %5)", ""},
    {X("3x1x") "(%z) = cinn_op.group () {;" APPLY("squeeze", "[1]") ";}; () = cf.yield (%z)",
     "z = group() { y = reshape(x); yield(y) }", "\"cinn_op.reshape\" (%kwarg_x) {shape:[(Int32)3]}"},
    {X("3x4x") "(%z) = cinn_op.group () {;" APPLY("unsqueeze", "[1]") ";}; () = cf.yield (%z)",
     "z = group() { y = reshape(x); yield(y) }", "{shape:[(Int32)3,(Int32)1,(Int32)4]}"},
    /* The axis goes only if n is 1. */
    {X("(n)x4x") APPLY("squeeze", "[0]"), "%0 = full_int_array(); y = squeeze(x, %0)", ""},
};

static const struct {
    const char *program, *ops, *part;
} onnx_rows[] = {
    {"Squeeze(float32[n, 1, 4], [1])", "Reshape", "= [-1,4]"},
    {"Squeeze(float32[1, 0], [0])", "Reshape", "{allowzero:1}"},
    {"Squeeze(float32[n, 1, m], [1])", "Shape Gather Reshape", "{allowzero:1}"},
    {"Unsqueeze(float32[n, m], [1])", "Shape Concat Gather Reshape", "= [0,2,1]"},
    /* Its branch is valid only while no runtime knows the shape of x. */
    {"x = Unsqueeze(float32[n, 3], [0]); If(bool[], then_branch={return Squeeze(x, [2])}, else_branch={return x})",
     "Unsqueeze If", ""},
    /* Inside, n is 1, and x has no dim that is spelled so. */
    {"x = float32[n, n, a, b]; If(bool[], then_branch={return Squeeze(x, [0])}, else_branch={return x})",
     "If", "Concat"},
    {"opset 13; Unsqueeze(float32[n, m], [1])", "Unsqueeze", ""},
    {"opset 13; assume n >= 1; assume m >= 1; Unsqueeze(float32[n, m], [1])", "Shape Concat Gather Reshape", ""},
};
/* clang-format on */

START_TEST(rewrites)
{
    dx_graph *graph = build_pir(rows[_i].program);
    assert_succeeds(dx_analysis_allow_empty_inputs(dx_graph_analysis(graph), true));
    apply_pass(graph, dx_pass_squeeze_to_reshape);
    ck_assert_str_eq(outline(graph), rows[_i].ops);
    assert_contains(print_pir(graph), rows[_i].part);
}
END_TEST

START_TEST(rewrites_onnx)
{
    dx_graph *graph = build_program(onnx_rows[_i].program);
    apply_pass(graph, dx_pass_squeeze_to_reshape);
    ck_assert_str_eq(show_op_types(graph), onnx_rows[_i].ops);
    assert_contains(print_pir(graph), onnx_rows[_i].part);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rewrites, 0, sizeof rows / sizeof *rows);
    tcase_add_loop_test(tests, rewrites_onnx, 0, sizeof onnx_rows / sizeof *onnx_rows);
}
