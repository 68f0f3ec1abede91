/* What the emulator must notice in a CUDA kernel, and the numbers that only CUDA's text computes.
 */
#include "runtime/codegen/emulator/emulator.h"
#include "support/groups.h"

#include <float.h>
#include <math.h>

static const char softmax[] = "Softmax(float32[a, b])", turned[] = "Transpose(float32[a, b])";

static const struct {
    const char *program;
    int64_t sizes[4];
    const char *replaced, *replacement, *problem;
} sabotages[] = {
    {softmax, {3, 1000}, "__syncthreads();", "", "race"},
    {turned, {40, 40}, "__syncthreads();", "", "race"},
    {"Softmax(float32[b, a], axis=0)", {128, 100}, "}\n    __syncthreads();\n  }", "}}", "race"},
    {softmax, {3, 1000}, "__syncthreads();", "if (threadIdx.x) __syncthreads();", "never comes"},
    {softmax, {3, 1000}, "&buffer0[", "&buffer0[1 + ", "misaligned"},
    {softmax, {3, 1000}, "&buffer0[", "&buffer0[4 + ", "reads out of bounds"},
    {softmax, {3, 1000}, "&buffer1[", "&(buffer1 - 4)[", "writes out of bounds"},
};

START_TEST(notices_a_broken_kernel)
{
    seed_random((uint64_t)_i);
    dx_device *device = open_emulator((emulation){.margin = DX_CANARY_BYTES,
                                                  .replaced = sabotages[_i].replaced,
                                                  .replacement = sabotages[_i].replacement});
    sized_graph graph = sized_program(sabotages[_i].program, sabotages[_i].sizes);
    planned plan = plan_launches(&graph, device, NULL);
    ck_assert_int_eq(dx_validate_group(plan.launcher, 0, &(dx_validation){0}), DX_ERROR_DEVICE);
    assert_contains(dx_context_message(ctx), sabotages[_i].problem);
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

/* Runs a group with one input and one output on the host's array, in place. */
static void apply(dx_device *device, const char *program, const int64_t sizes[4], void *array,
                  size_t bytes)
{
    sized_graph graph = sized_program(program, sizes);
    planned plan = plan_launches(&graph, device, NULL);
    void *input = dx_device_allocate(device, bytes), *output = dx_device_allocate(device, bytes);
    void *workspace =
        dx_device_allocate(device, (size_t)dx_launcher_workspace_bytes(plan.launcher, 0));
    ck_assert_uint_eq(plan.launcher->count, 1);
    ck_assert_msg(
        !dx_device_copy(device, input, array, bytes) &&
            !dx_launcher_launch(plan.launcher, 0, (void *[]){input, output}, workspace, NULL) &&
            !dx_device_copy(device, array, output, bytes) && !dx_device_wait(device),
        "%s", dx_context_message(ctx));
    dx_device_release(device, input);
    dx_device_release(device, output);
    dx_device_release(device, workspace);
    free_planned(plan);
}

/* Were the product fused into x*s - max, its rounding error would be the exponent. */
START_TEST(a_scaled_softmax_of_huge_numbers_sums_to_one)
{
    static const char *const programs[] = {"Softmax(Mul(float32[a, b], 0.3))",
                                           "Softmax(Mul(float32[b, a], 0.3), axis=0)"};
    static float row[17000];
    dx_device *device = _i < 2 ? open_emulator((emulation){.contracts = true}) : open_device(false);
    for (int run = 0; run < 2; run++) {
        switch_context();
        device->ctx = ctx;
        for (int i = 0; i < COUNT(row); i++)
            row[i] = run ? -FLT_MAX : -1e9F;
        apply(device, programs[_i % 2], (int64_t[4]){1, COUNT(row)}, row, sizeof row);
        ck_assert_float_eq_tol(row[123] * COUNT(row), 1, 1e-5F);
    }
    dx_device_close(device);
}
END_TEST

/* Random data has no infinity, NaN or subnormal number, and no tie for the rounding. */
START_TEST(is_right_for_every_16_bit_number)
{
    static const char *const programs[] = {"Erf(float16[a])", "Erf(bfloat16[a])",
                                           "x = float16[a]; Max(Add(x, Add(x, x)), Neg(x))",
                                           "x = bfloat16[a]; Max(Add(x, Add(x, x)), Neg(x))"};
    static uint16_t given[UINT16_MAX + 1], found[UINT16_MAX + 1];
    dx_dtype dtype = _i % 2 ? DX_BFLOAT16 : DX_FLOAT16;
    for (int i = 0; i < COUNT(given); i++)
        given[i] = found[i] = (uint16_t)i;
    dx_device *device = _i < 6 ? open_emulator((emulation){.architecture = _i < 4 ? 900 : 750})
                               : open_device(false);
    apply(device, programs[_i < 2 ? _i : 2 + _i % 2], (int64_t[4]){COUNT(given)}, found,
          sizeof found);
    for (int i = 0; i < COUNT(given); i++) {
        double x = dx_read_number(given, dtype, i).real, y = dx_read_number(found, dtype, i).real;
        dx_number exact = {.real = erf(x), .tolerance = fabs(erf(x)) * 8 * FLT_EPSILON};
        if (_i >= 2)
            exact = (dx_number){.real = fmax(3 * x, -x)};
        dx_number wanted = dx_convert_number(exact, DX_FLOAT32, dtype);
        if (y != wanted.real && !(isnan(x) && isnan(y)) &&
            !(fabs(y - wanted.real) <= wanted.tolerance))
            ck_abort_msg("%a gives %a, not %a", x, y, wanted.real);
    }
    dx_device_close(device);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, notices_a_broken_kernel, 0, COUNT(sabotages));
    tcase_add_loop_test(tests, a_scaled_softmax_of_huge_numbers_sums_to_one, 0, 3);
    tcase_add_loop_test(tests, is_right_for_every_16_bit_number, 0, 8);
}
