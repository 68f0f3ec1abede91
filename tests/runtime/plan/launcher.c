/* Launch shapes on an H100, worked out by hand, and their reports. */
#include "support/groups.h"

#define BIG (INT64_C(1) << 31)

static const char flat[] = "Add(float32[a, b], float32[b])", rows[] = "Softmax(float32[a, b])",
                  columns[] = "ReduceSum(float32[a, b], [0])",
                  turned[] = "Transpose(float32[a, b])";

static const struct {
    const char *program;
    int64_t sizes[4];
    const char *launch;
} launches[] = {
    {flat, {3, 683}, "ragged/vector grid 2, block 256, shared 0, 1 launch"},
    {flat, {3, 684}, "flat/vector grid 2, block 256, shared 0, 1 launch"},
    {flat, {0, 5}, "empty 0 launches"},
    {flat, {BIG - 1, 1}, "ragged/vector grid 1048576,"},
    {flat, {BIG / 2, 2}, "ragged/vector/wide grid 1048576,"},
    {flat, {BIG, 4096}, "flat/vector/wide grid 2147483647, block 256, shared 0, 3 launches"},
    {"Neg(float16[a])", {4097}, "flat/vector grid 2,"},
    {"Neg(Slice(float32[a], [0], [4]))", {BIG}, "flat/vector/wide grid 1,"},
    {rows, {524288, 32}, "held8/vector grid 8192, block 256, shared 2048, 1 launch"},
    {rows, {131072, 127}, "held8/scalar grid 8192, block 256,"},
    {rows, {9, 4096}, "held8/vector grid 9, block 512,"},
    {rows, {9, 4100}, "held32/vector grid 9, block 256, shared 2048,"},
    {rows, {512, 16383}, "held32/scalar grid 512, block 512,"},
    {rows, {512, 32003}, "streamed/scalar grid 512, block 256, shared 1024, 1 launch"},
    {rows, {265, 1 << 20}, "streamed/vector grid 1855,"},
    {rows, {400, 1 << 20}, "streamed/vector grid 2000,"},
    {turned, {100, 36}, "transposed/vector grid 8, block 128, shared 4224, 1 launch"},
    {turned, {33, 32}, "transposed/scalar grid 2,"},
    {turned, {1000, 3}, "flat/vector grid 2,"},
    {rows, {2000, 32772}, "streamed/vector grid 2000, block 256, shared 1024, 1 launch"},
    {rows,
     {16, 1 << 20},
     "grid 528, block 256, shared 1024, workspace 1630464, splits 33, 3 launches"},
    {rows, {1, BIG}, "streamed/vector/wide grid 528,"},
    {rows, {5, 0}, "empty 0 launches"},
    {columns, {16, 1 << 20}, "columns/vector grid 1024, block 256, shared 4096, 1 launch"},
    {columns, {524288, 32}, "grid 528, block 256, shared 4096, workspace 135168, splits 528, 2 la"},
    {columns, {0, 7}, "columns/scalar grid 1,"},
    {columns, {7, 0}, "empty"},
};

START_TEST(shapes_a_launch)
{
    sized_graph graph = sized_program(launches[_i].program, launches[_i].sizes);
    planned plan = plan_launches(&graph, NULL, NULL);
    const char *report = squeeze_spaces(keep_text(dx_report_launches(plan.launcher, 0)));
    assert_contains(report, launches[_i].launch);
    free_planned(plan);
}
END_TEST

START_TEST(stays_within_the_limits)
{
    seed_random((uint64_t)_i);
    dx_limits limits = {65535, INT32_MAX, DX_WARP << random_between(0, 5), 20};
    sized_graph graph =
        sized_program(tiled_programs[_i % COUNT(tiled_programs)], (int64_t[4]){1, 1});
    planned plan = plan_launches(&graph, NULL, &limits);
    const dx_launch *launch = plan.launcher->launches;
    for (int round = 0; round < 200; round++) {
        for (int i = 0; i < 2; i++)
            graph.sizes[i] = random_between(1, INT64_C(1) << random_between(0, 24));
        ck_assert_int_eq(bind_sizes(plan.launcher, &graph), DX_OK);
        const int64_t *settings = launch->settings;
        ck_assert(dx_has_variant(&launch->kernel, (int)settings[DX_VARIANT]));
        ck_assert(!(settings[DX_VARIANT] & DX_WIDE) == (graph.sizes[0] * graph.sizes[1] < BIG));
        ck_assert(settings[DX_BLOCKS] > 0 && settings[DX_SHARED] <= 16384);
        ck_assert(settings[DX_BLOCK] % DX_WARP == 0 && settings[DX_BLOCK] <= limits.max_block);
        ck_assert((dx_launcher_workspace_bytes(plan.launcher, 0) > 0) == (settings[DX_SPLITS] > 1));
        ck_assert_int_eq(dx_launcher_blocks(plan.launcher, 0), settings[DX_BLOCKS]);
        ck_assert_int_eq(dx_launcher_threads(plan.launcher, 0), settings[DX_BLOCK]);
        ck_assert_int_eq(dx_launcher_shared_bytes(plan.launcher, 0), settings[DX_SHARED]);
    }
    free_planned(plan);
}
END_TEST

START_TEST(reports_formulas_until_sizes_are_bound)
{
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(build_program(rows)));
    dx_launcher *launcher = dx_launcher_new(fusion, NULL);
    const char *text = squeeze_spaces(keep_text(dx_report_launches(launcher, 0)));
    assert_contains(text, "held8 if b <= 4096");
    assert_contains(text, "streamed otherwise");
    assert_contains(text, "vector if b % 4 == 0");
    assert_contains(text, "wide if a*b >= 2147483648");
    assert_contains(keep_text(dx_report_launches(launcher, DX_REPORT_JSON)), "\"b <= 16384\"");
    assert_contains(keep_text(dx_report_launch_program(launcher, "f")),
                    "Group 0 starts at result 0, with 2 buffers");
    ck_assert_int_eq(dx_launcher_workspace_bytes(launcher, 0), -1);
    ck_assert_int_eq(dx_launcher_bind(launcher, (int64_t[]){0, 1}), DX_ERROR_CONTRADICTION);
    ck_assert_int_eq(dx_launcher_bind(launcher, (int64_t[]){BIG, BIG}), DX_ERROR_CONTRADICTION);
    assert_contains(dx_context_message(ctx), "overflows");
    ck_assert_int_eq(dx_launcher_compile(launcher), DX_ERROR_ARGUMENT);
    assert_contains(dx_context_message(ctx), "no device");
    free_planned((planned){fusion, launcher});
}
END_TEST

START_TEST(loads_a_scalar_input_rather_than_asking_for_it)
{
    sized_graph graph = sized_program("Add(int32[a], int32[1])", (int64_t[4]){99});
    planned plan = plan_launches(&graph, NULL, NULL);
    ck_assert_uint_eq(dx_group_input_count(dx_fusion_group(plan.fusion, 0)), 2);
    ck_assert_uint_eq(dx_program_parameter_count(dx_launcher_program(plan.launcher)), 2);
    free_planned(plan);
}
END_TEST

START_TEST(keeps_the_models_text_out_of_kernels)
{
    dx_graph *graph = build_program("telltale = float32[telltales]; Softmax(telltale)");
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    dx_launcher *launcher = dx_launcher_new(fusion, NULL);
    const dx_kernel *kernel = &launcher->launches->kernel;
    const char *source =
        keep_text(dx_kernel_source(kernel, DX_FORMS * DX_STREAMED, DX_BACKEND_CUDA));
    ck_assert(strstr(source, "__global__") && !strstr(source, "telltale"));
    free_planned((planned){fusion, launcher});
}
END_TEST

static const struct {
    const char *program;
    int variant;
    const char *text;
} sources[] = {
    {rows, DX_FORMS *DX_HELD_LONG, "__launch_bounds__(512, 1)"},
    {"Softmax(float32[a, 8192])", DX_FORMS *DX_HELD_LONG, "__launch_bounds__(256, 2)"},
    {columns, DX_FORMS *DX_COLUMNS, "__launch_bounds__(256, 4)"},
    {rows, DX_FORMS *DX_HELD_SHORT, "] = most("},
    {flat, DX_FORMS *DX_FLAT + DX_VECTOR, "(const floatx4 *)&buffer1["},
    {"Add(Mul(float32[a], float32[a]), 1.0)", DX_FORMS *DX_FLAT, "] = fma("},
};

START_TEST(writes_cuda_that_suits_the_variant)
{
    sized_graph graph = sized_program(sources[_i].program, (int64_t[4]){1, 1});
    planned plan = plan_launches(&graph, NULL, NULL);
    const char *source = keep_text(
        dx_kernel_source(&plan.launcher->launches->kernel, sources[_i].variant, DX_BACKEND_CUDA));
    ck_assert_msg(strstr(source, sources[_i].text), "no %s", sources[_i].text);
    free_planned(plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, shapes_a_launch, 0, COUNT(launches));
    tcase_add_loop_test(tests, stays_within_the_limits, 0, rounds(24));
    tcase_add_test(tests, reports_formulas_until_sizes_are_bound);
    tcase_add_test(tests, loads_a_scalar_input_rather_than_asking_for_it);
    tcase_add_loop_test(tests, writes_cuda_that_suits_the_variant, 0, COUNT(sources));
    tcase_add_test(tests, keeps_the_models_text_out_of_kernels);
}
