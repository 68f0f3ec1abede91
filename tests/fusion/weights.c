#include "base/text.h"
#include "support/groups.h"

#define W "[1.0, 2.0, 3.0, 4.0]"
#define BATCH_NORM(variance)                                                                       \
    "BatchNormalization(float32[a, 4, b], " W ", " W ", " W ", " variance ")"

/* Each group as its counts of ops and of inputs. */
static const struct {
    const char *program, *groups;
} rows[] = {
    {"Relu(" BATCH_NORM(W) ")", "once 1/2; 2/4"},
    {BATCH_NORM("float32[4]"), "1/5"},
    {"Mul(float32[a, 4], Exp(Tanh(" W ")))", "once 2/1; 1/2"},
    {"Mul(float32[a, 4], Tile(Tanh([1.0, 2.0]), [2]))", "once 1/1; 2/2"},
    {"x = Neg(float32[4, 4]); MatMul(MatMul(x, x), Tanh(" W "))", "once 1/1; 1/1"},
    {"w = Tile(Tanh([1.0, 2.0]), [2]); y = Add(float32[4], w); MatMul(Neg(y), Exp(w))",
     "once 2/1; once 1/1; 2/2"},
    {"Mul(Tanh(" W "), Cast(Size(float32[a]), to=1))", "once 1/1; 2/1"},
    {"Tanh(" W ")", "1/1"},
};

static const char *show_groups(const dx_fusion *fusion)
{
    dx_text text = {.ctx = ctx};
    for (size_t i = 0; i < dx_fusion_group_count(fusion); i++) {
        const dx_group *group = dx_fusion_group(fusion, i);
        dx_text_format(&text, "%s%s%zu/%zu", i ? "; " : "",
                       dx_group_runs_once(group) ? "once " : "", dx_group_op_count(group),
                       dx_group_input_count(group));
    }
    return keep_text(dx_text_finish(&text));
}

START_TEST(runs_work_on_weights_once)
{
    dx_fusion *fusion =
        dx_fusion_plan_for(dx_graph_analysis(build_program(rows[_i].program)), DX_HOST_ONCE);
    ck_assert_str_eq(show_groups(fusion), rows[_i].groups);
    dx_fusion_free(fusion);
}
END_TEST

START_TEST(keeps_a_temporary_only_for_a_host_that_asks)
{
    dx_analysis *analysis = dx_graph_analysis(build_program(BATCH_NORM(W)));
    dx_fusion *plain = dx_fusion_plan(analysis),
              *fusion = dx_fusion_plan_for(analysis, DX_HOST_ONCE);
    ck_assert_str_eq(show_groups(plain), "1/5");
    const dx_group *once = dx_fusion_group(fusion, 0);
    ck_assert(dx_fusion_is_temporary(fusion, dx_group_output(once, 0)));
    ck_assert(!dx_fusion_is_temporary(fusion, dx_group_input(once, 0)));
    ck_assert_str_eq(show(dx_group_output_bytes(once, 0)), "16");
    assert_contains(keep_text(dx_report_fusion(fusion, 0)), "1 ops in 2 groups (1 run once)");

    assert_contains(keep_text(dx_report_group_dot(once)), "BatchNormalization");

    dx_memory *memory = dx_memory_plan(fusion);
    assert_contains(keep_text(dx_report_memory(memory, 0)), "32*a*b + 16 bytes");
    dx_memory_free(memory);
    dx_fusion_free(fusion);
    dx_fusion_free(plain);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, runs_work_on_weights_once, 0, COUNT(rows));
    tcase_add_test(tests, keeps_a_temporary_only_for_a_host_that_asks);
}
