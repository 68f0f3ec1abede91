/* Kernels, held against the evaluator: as CUDA on the emulator, and as OpenCL. */
#include "runtime/codegen/emulator/emulator.h"
#include "support/groups.h"

#include <stdio.h>

enum {
    RANDOM_GRAPHS = 8,
    EMULATED_GRAPHS = 24,
    UNALIGNED = 0xffffff
};

typedef struct row {
    const char *program;
    int64_t sizes[4];
    const char *variant;
} row;

static const row rows[] = {
    {"Add(float32[a, b], float32[c, d])", {1, 37, 5, 1}, "ragged/vector"},
    {"Add(float32[a, b], float32[c, d])", {5, 1, 5, 37}, "ragged/vector"},
    {"Neg(Slice(float32[a], [3], [9999]))", {5000}, "flat/vector"},
    {"Neg(Slice(float32[a, b], [-1], [-9999], [1], [-2]))", {7, 999}, "flat/vector"},
    {"Neg(Slice(float32[a], Shape(float32[b]), [9999]))", {5000, 3}, "flat/scalar"},
    {"Neg(Transpose(Reshape(float32[a, 24], [0, 3, 8]), perm=[1, 0, 2]))", {301}, "flat/vector"},
    {"Mul(float32[], Cast(Size(float32[a]), to=1))", {3}, "flat/scalar"},
    {"ReduceSum(float32[a, b], [1])", {9, 0}, "streamed/vector"},
    {"ReduceMax(int32[b, a], [0])", {9, 0}, "columns/scalar"},
    {"ReduceProd(float32[a, b], [1])", {300, 7}, "held8/scalar"},
    {"LayerNormalization(Add(float32[a, b], float32[a, b]), float32[b], float32[b])",
     {2, 20001},
     "streamed/scalar"},
    {"LayerNormalization(Add(float32[a, b], 100.0), float32[b])", {2, 20000}, "streamed/vector"},
    {"LogSoftmax(Mul(float32[a, b], 1000.0))", {2, 20000}, "streamed/vector"},
    {"Softmax(float32[a, b, c], axis=1)", {3, 700, 12}, "columns/vector"},
    {"Cast(Mul(Pow(Sqrt(float32[a]), Log(float32[a])), 1000.0), to=3)", {999}, "flat/vector"},
    {"Gelu(Add(bfloat16[a, b], bfloat16[b]))", {70, 72}, "flat/vector"},
    {"Softmax(Add(bfloat16[a, b], bfloat16[b]))", {5, 333}, "held8/scalar"},
    {"LayerNormalization(float64[a, b], float64[b])", {5, 332}, "held8/vector"},
    {"Add(Transpose(float32[c, b, a], perm=[2, 1, 0]), Transpose(float32[a, c, b], perm=[0, 2, "
     "1]))",
     {33, 3, 70},
     "transposed/scalar"},
};

/* For the programs of tiled_programs. */
static const struct {
    int program;
    dx_tiling tiling;
    int64_t sizes[2][4];
} tilings[] = {
    {0, DX_FLAT, {{77, 136}, {3, 8}}},          {0, DX_RAGGED, {{77, 133}, {3, 1}}},
    {4, DX_TRANSPOSED, {{72, 136}, {129, 17}}}, {1, DX_HELD_SHORT, {{70, 36}, {3, 4095}}},
    {1, DX_HELD_LONG, {{3, 4100}, {2, 16003}}}, {1, DX_STREAMED, {{2, 33000}, {9, 16385}}},
    {2, DX_COLUMNS, {{24, 3000}, {2051, 5}}},   {3, DX_COLUMNS, {{4, 9001}, {131, 65}}},
};

/* A table is gone through twice, first on the emulator. */
static dx_device *device_for(int *index, int count)
{
    bool emulates = *index < count;
    seed_random((uint64_t)*index);
    *index %= count;
    return emulates ? open_emulator((emulation){.margin = DX_CANARY_BYTES}) : open_device(false);
}

static dx_validation check_group(planned plan, size_t group, uint32_t unaligned)
{
    dx_validation validation = {.seed = group, .unaligned = unaligned};
    if (dx_validate_group(plan.launcher, group, &validation) != DX_OK)
        ck_abort_msg("%s", dx_context_message(ctx));
    if (*validation.problem)
        ck_abort_msg("group %zu, %s: %s\n%.1500s", group, show_variant(validation.variant),
                     validation.problem, keep_text(dx_report_fusion(plan.fusion, 0)));
    return validation;
}

START_TEST(computes_what_the_evaluator_does)
{
    dx_device *device = device_for(&_i, COUNT(rows));
    sized_graph graph = sized_program(rows[_i].program, rows[_i].sizes);
    planned plan = plan_launches(&graph, device, NULL);
    ck_assert_uint_eq(plan.launcher->count, 1);
    dx_validation validation = check_group(plan, 0, 0);
    ck_assert_str_eq(show_variant(validation.variant), rows[_i].variant);
    ck_assert_int_lt(20 * validation.undecided, validation.elements);
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

/* The limits are so low that small sizes take wide indices, and several launches. The
 * emulator has each tiling with both indices, and PoCL with one. */
START_TEST(runs_every_variant)
{
    int wide = _i % 2 ? DX_WIDE : 0, seen = 0,
        index = _i < 2 * COUNT(tilings) ? _i / 2 : _i - COUNT(tilings);
    dx_device *device = device_for(&index, COUNT(tilings));
    dx_limits limits = {2, wide ? 1 : INT32_MAX, DX_MAX_BLOCK, 2};
    for (int run = 0; run < 4 && device->limits.max_block == DX_MAX_BLOCK; run++) {
        switch_context();
        device->ctx = ctx;
        sized_graph graph =
            sized_program(tiled_programs[tilings[index].program], tilings[index].sizes[run / 2]);
        planned plan = plan_launches(&graph, device, &limits);
        dx_validation validation = check_group(plan, 0, run % 2 ? UNALIGNED : 0);
        ck_assert_int_eq(validation.variant & ~DX_VECTOR,
                         DX_FORMS * (int)tilings[index].tiling + wide);
        ck_assert_int_lt(20 * validation.undecided, validation.elements);
        seen |= 1 << (validation.variant & DX_VECTOR);
        free_planned(plan);
    }
    ck_assert(seen == 3 || device->limits.max_block < DX_MAX_BLOCK);
    ck_assert_uint_le(dx_device_kernel_count(device), 2);
    dx_device_close(device);
}
END_TEST

/* A threshold of 1.999 leaves most threads with nothing else, and one of 2 leaves whole rows so. */
#define MASKED(op, threshold, number, rest)                                                        \
    "x = float32[a, b];" op "(Where(Less(x, " threshold "), Div(" number ", 0.0), x)" rest ")"

static const struct {
    const char *program;
    int readings;
} long_rows[] = {
    {"Softmax(float32[a, b])", 2},
    {"LogSoftmax(float16[a, b])", 2},
    {"LayerNormalization(float32[a, b], float32[b])", 2},
    {"x = float32[a, b]; d = Sub(x, ReduceMean(x, [1])); ReduceMean(Pow(d, 2.0), [1])", 1},
    {MASKED("Softmax", "1.999", "-1.0", ""), 2},
    {MASKED("Softmax", "2.0", "-1.0", ""), 2},
    {MASKED("Softmax", "-1.999", "1.0", ""), 2},
    {MASKED("Softmax", "-1.999", "0.0", ""), 2},
    {MASKED("LayerNormalization", "-1.999", "1.0", ", float32[b]"), 2},
    {"Softmax(LayerNormalization(float32[a, b], float32[b]))", 3},
    {"x = float32[a, b]; e = Exp(Sub(x, ReduceMax(x, [1]))); d = Sub(e, ReduceMean(e, [1]));"
     "ReduceSum(Mul(d, d), [1])",
     2},
    {"x = float32[a, b]; ReduceSum(Exp(Sub(x, ReduceMin(x, [1]))), [1])", 2},
    {"x = float32[a, b]; ReduceSum(Exp(Sub(x, ReduceMax(Neg(x), [1]))), [1])", 2},
    {"x = float32[a, b]; d = Sub(x, ReduceMean(x, [1])); ReduceSum(Mul(d, x), [1])", 2},
};

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* With one processor, 5 rows are not split, and 1 row is. */
START_TEST(reads_a_long_row_no_more_than_it_must)
{
    static const int64_t sizes[][4] = {{5, 17001}, {1, 33001}, {2, 0}};
    dx_device *device = device_for(&_i, COUNT(long_rows));
    dx_limits limits = device->limits;
    limits.processors = 1;
    bool takes_empty_rows = !strstr(long_rows[_i].program, "LayerNormalization");
    for (int run = 0; run < COUNT(sizes) - !takes_empty_rows; run++) {
        switch_context();
        device->ctx = ctx;
        sized_graph graph = sized_program(long_rows[_i].program, sizes[run]);
        planned plan = plan_launches(&graph, device, &limits);
        ck_assert_uint_eq(plan.launcher->count, 1);
        const dx_launch *launch = plan.launcher->launches;
        const char *source =
            keep_text(dx_kernel_source(&launch->kernel, DX_FORMS * DX_STREAMED, device->backend));
        ck_assert_int_eq(count_of(source, " buffer0["), long_rows[_i].readings);
        ck_assert_int_eq(launch->settings[DX_SPLITS] > 1, run == 1);
        dx_validation validation = check_group(plan, 0, UNALIGNED);
        ck_assert_int_le(20 * validation.undecided, validation.elements);
        free_planned(plan);
    }
    dx_device_close(device);
}
END_TEST

START_TEST(random_groups_match_the_evaluator)
{
    dx_device *device = _i < rounds(EMULATED_GRAPHS)
                            ? open_emulator((emulation){_i % 4 ? 900 : 750, DX_CANARY_BYTES})
                            : open_device(_i % 8 == 0);
    seed_random((uint64_t)_i);
    sized_graph graph = random_graph();
    dx_limits limits = device->limits;
    limits.max_narrow = random_between(0, 3) ? limits.max_narrow : 1;
    limits.max_grid = random_between(0, 3) ? limits.max_grid : 7;
    limits.max_block = random_between(0, 3) ? limits.max_block : 64;
    limits.processors = random_between(0, 1) ? 1 : 132;
    planned plan = plan_launches(&graph, device, &limits);
    const dx_op *first = dx_value_op(dx_block_output(dx_graph_block(graph.graph), 0));
    ck_assert(plan.launcher->count || dx_fusion_computes_shape(plan.launcher->analysis, first));
    for (size_t i = 0; i < plan.launcher->count; i++) {
        uint32_t unaligned = random_between(0, 2) ? 0 : (uint32_t)random_between(1, UNALIGNED);
        dx_validation validation = check_group(plan, i, unaligned);
        if (getenv("DIMEX_TEST_VERBOSE"))
            printf("graph %d: %s, %ld elements, %ld undecided\n", _i,
                   show_variant(validation.variant), (long)validation.elements,
                   (long)validation.undecided);
        (void)fflush(stdout);
    }
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

/* The evaluator reads neither strides nor extents, so it does not follow these mistakes. */
START_TEST(notices_a_wrong_kernel)
{
    static const char *const problems[] = {"of output 0 is", "writes outside a buffer"};
    dx_device *device = open_device(false);
    sized_graph graph = sized_program("Neg(float32[a])", (int64_t[4]){100});
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph.graph));
    const dx_group *group = dx_fusion_group(fusion, 0);
    (_i ? group->stores : group->loads)->offset = DX_ONE;
    planned plan = {fusion, dx_launcher_new(fusion, device)};
    bool agrees = true;
    ck_assert_int_eq(bind_sizes(plan.launcher, &graph), DX_OK);
    const char *report = keep_text(dx_report_run(plan.launcher, 0, &agrees));
    assert_contains(report, problems[_i]);
    assert_contains(report, "0 of 1 groups match");
    ck_assert(!agrees);
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

START_TEST(says_when_there_is_no_device)
{
    setenv("OCL_ICD_VENDORS", "no-such-folder/", 1);
    ck_assert_ptr_null(dx_device_open(ctx, DX_BACKEND_OPENCL));
    ck_assert_int_eq(dx_context_status(ctx), DX_ERROR_DEVICE);
    assert_contains(dx_context_message(ctx), "OpenCL");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, computes_what_the_evaluator_does, 0, 2 * COUNT(rows));
    tcase_add_loop_test(tests, runs_every_variant, 0, 3 * COUNT(tilings));
    tcase_add_loop_test(tests, reads_a_long_row_no_more_than_it_must, 0,
                        COUNT(long_rows) + 3); /* PoCL is slow to compile. */
    tcase_add_loop_test(tests, random_groups_match_the_evaluator, 0,
                        rounds(EMULATED_GRAPHS + RANDOM_GRAPHS));
    tcase_add_loop_test(tests, notices_a_wrong_kernel, 0, 2);
    tcase_add_test(tests, says_when_there_is_no_device);
}
