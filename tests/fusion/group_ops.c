#include "support/pir_texts.h"

/* clang-format off */
#define X "^%x : tensor<(n)x(n)xf32>; (%a) = pd_op.exp (%x);"
#define OWN X "(%m) = pd_op.matmul (%a, %x);"

static const struct {
    const char *program, *ops;
} rows[] = {
    {X "(%y) = pd_op.relu (%a); () = cf.yield (%y)",
     "y = group() { a = exp(x); %0 = relu(a); yield(%0) }"},
    {X "(%b) = pd_op.relu (%a); (%y) = pd_op.matmul (%a, %b); () = cf.yield (%y)",
     "b, a = group() { %0 = exp(x); %1 = relu(%0); yield(%1, %0) }; y = matmul(a, b)"},

    /* One group would have to run both before and after the op in between. */
    {OWN "(%y) = pd_op.add (%a, %m); () = cf.yield (%y)",
     "a = group() { %0 = exp(x); yield(%0) }; m = matmul(a, x); y = group() { %1 = add(a, m); yield(%1) }"},
    {X "(%s) = pd_op.shape64 (%a); (%y) = pd_op.expand (%a, %s); () = cf.yield (%y)",
     "a = group() { %0 = exp(x); yield(%0) }; s = shape64(a); y = group() { %1 = expand(a, s); yield(%1) }"},

    /* The tanh must read m before it is overwritten. */
    {OWN "(%t) = pd_op.tanh (%m); (%r) = pd_op.relu_ (%m); (%y) = pd_op.add (%t, %r); () = cf.yield (%y)",
     "a = group() { %0 = exp(x); yield(%0) }; m = matmul(a, x); t = group() { %1 = tanh(m); yield(%1) }; "
     "r = relu_(m); y = group() { %2 = add(t, r); yield(%2) }"},
    {OWN "(%t) = pd_op.tanh (%x); (%r) = pd_op.relu_ (%m); (%y) = pd_op.add (%t, %r); () = cf.yield (%y)",
     "a = group() { %0 = exp(x); yield(%0) }; m = matmul(a, x); r = relu_(m); "
     "y = group() { t = tanh(x); %1 = add(t, r); yield(%1) }"},
};
/* clang-format on */

static size_t planned_groups(dx_graph *graph)
{
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    size_t count = dx_fusion_group_count(fusion);
    dx_fusion_free(fusion);
    return count;
}

START_TEST(encloses_each_group)
{
    dx_graph *graph = build_pir(rows[_i].program);
    size_t before = planned_groups(graph);
    apply_pass(graph, dx_pass_group);
    ck_assert_str_eq(outline(graph), rows[_i].ops);
    ck_assert_uint_eq(planned_groups(try_reading_pir(print_pir(graph), 0)), before);
}
END_TEST

START_TEST(groups_onnx_too)
{
    dx_graph *graph = build_program("MatMul(Relu(Add(float32[n, 4], float32[4])), float32[4, 4])");
    apply_pass(graph, dx_pass_group);
    ck_assert_str_eq(show_op_types(graph), "cinn_op.group MatMul");
    ck_assert_uint_eq(planned_groups(graph), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, encloses_each_group, 0, COUNT(rows));
    tcase_add_test(tests, groups_onnx_too);
}
