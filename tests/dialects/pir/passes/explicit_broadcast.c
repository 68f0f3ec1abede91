#include "support/pir_texts.h"

/* clang-format off */
#define FULL(name, dims, value) \
    "(" name ") = pd_op.full () {dtype:float32,shape:" dims ",value:" value "};"
#define GROUP(body) "(%y) = cinn_op.group () {;" body "};() = cf.yield (%y)"
#define THEN_RELU(op) "(%c) = pd_op." op " (%a, %b); (%d) = pd_op.relu (%c); () = cf.yield (%d);"
#define XY(x, y) "^%a : tensor<" x "f32>, %b : tensor<" y "f32>;"
#define ADD "(%c) = pd_op.add (%a, %b); () = cf.yield (%c);"

static const struct {
    const char *program, *ops, *result, *part;
} rows[] = {
    {GROUP(FULL("%a", "[4,3,16]", "1.5") FULL("%b", "[16]", "2") THEN_RELU("add")),
     "y = group() { a = full(); b = full(); %0 = broadcast(b); c = add(a, %0); d = relu(c); yield(d) }",
     "float32[4, 3, 16]",
     "{broadcast_axes:[(Int64)2],out_shape:[(Int64)4,(Int64)3,(Int64)16]} : (?) -> builtin.tensor<4x3x16xf32>"},
    {GROUP(FULL("%a", "[10,1]", "1.5") FULL("%b", "[1,10]", "2") THEN_RELU("add")),
     "y = group() { a = full(); b = full(); %0 = broadcast(a); %1 = broadcast(b); c = add(%0, %1); "
     "d = relu(c); yield(d) }",
     "float32[10, 10]", "broadcast_axes:[(Int64)0,(Int64)1]"},
    {GROUP(FULL("%a", "[10,1]", "1.5") FULL("%b", "[1,10]", "2") THEN_RELU("subtract")),
     "y = group() { a = full(); b = full(); %0 = broadcast(a); %1 = broadcast(b); "
     "c = subtract(%0, %1); d = relu(c); yield(d) }",
     "float32[10, 10]", "out_shape:[(Int64)10,(Int64)10]"},

    /* Only groups change. */
    {XY("10x1x", "1x10x") ADD, "c = add(a, b)", "float32[10, 10]", ""},
    {XY("10x1x", "1x10x") "(%y) = cinn_op.fusion () {;" ADD "};() = cf.yield (%y)",
     "y = fusion() { c = add(a, b); yield(c) }", "float32[10, 10]", ""},

    {XY("(n)x4x", "(n)x4x") GROUP(ADD), "y = group() { c = add(a, b); yield(c) }", "float32[n, 4]", ""},
    {XY("0x", "1x") GROUP(ADD), "y = group() { %0 = broadcast(b); c = add(a, %0); yield(c) }",
     "float32[0]", "out_shape:[(Int64)0]"},
    {XY("(n)x4x", "") GROUP(ADD),
     "y = group() { %0 = shape64(a); %1 = expand(b, %0); c = add(a, %1); yield(c) }",
     "float32[n, 4]", "-> builtin.tensor<-1x4xf32>"},
    {XY("(n)x", "(m)x") GROUP(ADD),
     "y = group() { %0 = shape64(a); %1 = shape64(b); %2 = shape_broadcast(%0, %1); "
     "%3 = expand(a, %2); %4 = expand(b, %2); c = add(%3, %4); yield(c) }",
     "float32[broadcast(m, n)]", ""},
    {XY("(n)x1x", "(m)x") GROUP(ADD),
     "y = group() { %0 = shape64(a); %1 = shape64(b); %2 = shape_broadcast(%0, %1); "
     "%3 = expand(a, %2); %4 = expand(b, %2); c = add(%3, %4); yield(c) }",
     "float32[n, m]", ""},
};
/* clang-format on */

START_TEST(rewrites)
{
    dx_graph *graph = build_pir(rows[_i].program);
    apply_pass(graph, dx_pass_explicit_broadcast);
    ck_assert_str_eq(outline(graph), rows[_i].ops);
    ck_assert_str_eq(show_outputs(graph), rows[_i].result);
    assert_contains(print_pir(graph), rows[_i].part);
}
END_TEST

/* For n = 0 and m = 1, the sum is empty while the first operand is not. */
START_TEST(minds_empty_inputs)
{
    for (int is_ruled_out = 0; is_ruled_out < 2; is_ruled_out++) {
        dx_graph *graph = build_pir("^%m : tensor<(m)xf32>;" XY("(n + m)x", "(n)x") GROUP(ADD));
        if (is_ruled_out)
            assert_succeeds(dx_analysis_assume(dx_graph_analysis(graph), parse("n >= 1")));
        assert_succeeds(dx_pass_explicit_broadcast(dx_graph_analysis(graph)));
        ck_assert_int_eq(!strstr(outline(graph), "expand(a"), is_ruled_out);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rewrites, 0, sizeof rows / sizeof *rows);
    tcase_add_test(tests, minds_empty_inputs);
}
