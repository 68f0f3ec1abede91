/* Kernels that join, cut, pad and gather. The emulator faults on any access outside a buffer. */
#include "runtime/codegen/emulator/emulator.h"
#include "support/groups.h"

#define ROTARY                                                                                     \
    "x = Transpose(float16[b, 2, 16], perm=[1, 0, 2]); l, r = Split(x, [8, 8], axis=2);"           \
    "y = Add(Mul(x, float16[b, 16]), Mul(Concat(Neg(r), l, axis=2), float16[b, 16]));"             \
    "Concat(float16[2, a, 16], y, axis=1)"

enum {
    ON_OPENCL = 3 /* The first rows. */
};

static const struct {
    const char *program;
    int64_t sizes[4];
    const char *variant;
    int packed; /* The loads that the vector form makes by the pack. */
} rows[] = {
    {ROTARY, {0, 301}, "flat/vector", 6},
    {"LayerNormalization(Gather(float32[c, b], int64[a]), float32[b])",
     {37, 64, 4},
     "held8/vector",
     2},
    {"Softmax(Gather(float32[a, c], Gather(int32[d], int64[b]), axis=1))",
     {5, 333, 5, 2},
     "held8/scalar",
     1},
    {"Concat(float32[a], float32[b], axis=0)", {4100, 3001}, "flat/scalar", 2},
    {"ReduceSum(Pad(float32[b, a], [1, 4, 2, 0], 2.0), [0])", {40, 3000}, "columns/vector", 1},
    {"Softmax(Pad(float32[a, b], [0, 3, 0, 2], mode='reflect'))", {2, 20000}, "streamed/scalar", 0},
    {"Add(Transpose(float32[b, a]), Gather(float32[c, b], int32[a]))",
     {36, 72, 9},
     "transposed/vector",
     2},
    {"Slice(Flatten(Transpose(float32[a, b, c], perm=[0, 2, 1])), [1], [9999], [1])",
     {3, 7, 50},
     "ragged/vector",
     0},
    {"Mul(Range(Size(float32[a]), 0, -3), Tile(int64[1], [1]))", {5000}, "flat/vector", 0},
};

START_TEST(computes_what_the_evaluator_does)
{
    dx_device *device = _i < COUNT(rows) ? open_emulator((emulation){.margin = DX_CANARY_BYTES})
                                         : open_device(false);
    _i %= COUNT(rows);
    sized_graph graph = sized_program(rows[_i].program, rows[_i].sizes);
    planned plan = plan_launches(&graph, device, NULL);
    ck_assert_uint_eq(plan.launcher->count, 1);
    dx_validation validation = {0};
    ck_assert_msg(dx_validate_group(plan.launcher, 0, &validation) == DX_OK, "%s",
                  dx_context_message(ctx));
    ck_assert_str_eq(validation.problem, "");
    ck_assert_str_eq(show_variant(validation.variant), rows[_i].variant);
    ck_assert_int_lt(20 * validation.undecided, validation.elements);
    const dx_kernel *kernel = &plan.launcher->launches->kernel;
    uint32_t loads = (1U << kernel->group->load_count) - 1;
    ck_assert_int_eq(
        __builtin_popcount(kernel->geometries[validation.variant / DX_FORMS].packed & loads),
        rows[_i].packed);
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

/* The table has 10, 11 and 12. The other parts of the concatenation must not count as bad. */
static const struct {
    int64_t index;
    float found;
} picks[] = {
    {0, 10},        {2, 12},        {-3, 10}, {3, 0}, {-1, 12}, {-4, 0}, {INT64_C(1) << 32, 0},
    {INT64_MIN, 0}, {INT64_MAX, 0}, {1, 11}};

START_TEST(reports_each_bad_index_once)
{
    dx_device *device = _i ? open_device(false) : open_emulator((emulation){0});
    sized_graph graph = sized_program(
        "Pad(Gather(float32[a], Add(int64[b], int64[b])), [1, 0], 7.0)", (int64_t[4]){3, 1});
    planned plan = plan_launches(&graph, device, NULL);
    const dx_group *group = dx_fusion_group(plan.fusion, 0);
    ck_assert(dx_group_checks_indices(group) && dx_group_input_count(group) == 3);
    void *buffers[4];
    for (int i = 0; i < 4; i++)
        buffers[i] = dx_device_allocate(device, (size_t)plan.launcher->launches->bytes[i]);
    dx_device_copy(device, buffers[1], &(int64_t){0}, sizeof(int64_t));
    dx_device_copy(device, buffers[2], (float[]){10, 11, 12}, 3 * sizeof(float));
    for (int i = 0; i < COUNT(picks); i++) {
        float found[2];
        dx_device_copy(device, buffers[0], &picks[i].index, sizeof(int64_t));
        ck_assert_int_eq(dx_launcher_launch(plan.launcher, 0, buffers, NULL, NULL), DX_OK);
        dx_device_copy(device, found, buffers[3], sizeof found);
        ck_assert_int_eq(dx_launcher_check_indices(plan.launcher),
                         picks[i].found > 0 ? DX_OK : DX_ERROR_CONTRADICTION);
        ck_assert(found[0] == 7 && found[1] == picks[i].found);
        if (picks[i].found == 0)
            assert_contains(dx_context_message(ctx),
                            "Gather->%4 takes an index that is out of range");
    }
    for (int i = 0; i < 4; i++)
        dx_device_release(device, buffers[i]);
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, computes_what_the_evaluator_does, 0, COUNT(rows) + ON_OPENCL);
    tcase_add_loop_test(tests, reports_each_bad_index_once, 0, 2);
}
