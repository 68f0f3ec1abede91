/* The CUDA back end, with the real NVRTC and a mock of the driver. */
#include "runtime/device/mock/driver.h"
#include "support/groups.h"

#include <pthread.h>

static _Alignas(16) char memory[64];
static void *const buffers[] = {memory, memory + 16};
static void *const workspace = memory + 32, *const stream = memory + 48;

static dx_device *open_mock(void)
{
    *mock_cuda() = (mock_state){0};
    dx_device *device = dx_device_open(ctx, DX_BACKEND_CUDA);
    if (!device && strstr(dx_context_message(ctx), "cannot load NVRTC"))
        skip_test(dx_context_message(ctx));
    ck_assert_msg(device, "%s", dx_context_message(ctx));
    return device;
}

START_TEST(compiles_every_variant)
{
    static const size_t counts[] = {6, 12, 4, 4, 10};
    dx_device *device = open_mock();
    sized_graph graph = sized_program(tiled_programs[_i], (int64_t[4]){2, 2});
    planned plan = plan_launches(&graph, device, NULL);
    ck_assert_msg(dx_launcher_compile(plan.launcher) == DX_OK, "%s", dx_context_message(ctx));
    ck_assert_uint_eq(dx_device_kernel_count(device), counts[_i]);
    free_planned(plan);
    dx_device_close(device);
    ck_assert_int_eq(mock_cuda()->modules, 0);
}
END_TEST

START_TEST(compiles_random_groups)
{
    dx_device *device = open_mock();
    seed_random((uint64_t)_i);
    sized_graph graph = random_graph();
    planned plan = plan_launches(&graph, device, NULL);
    void *everywhere[DX_MAX_BUFFERS];
    for (int i = 0; i < DX_MAX_BUFFERS; i++)
        everywhere[i] = memory;
    for (size_t i = 0; i < plan.launcher->count; i++)
        ck_assert_msg(dx_launcher_launch(plan.launcher, i, everywhere, workspace, NULL) == DX_OK,
                      "%s", dx_context_message(ctx));
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

static const mock_launch *launch(planned plan, int64_t a, int64_t b, void *const *pointers,
                                 int expected_count)
{
    mock_cuda()->launch_count = 0;
    ck_assert_int_eq(dx_launcher_bind(plan.launcher, (int64_t[]){a, b}), DX_OK);
    ck_assert_int_eq(dx_launcher_launch(plan.launcher, 0, pointers, workspace, stream), DX_OK);
    ck_assert_int_eq(mock_cuda()->launch_count, expected_count);
    return mock_cuda()->launches;
}

START_TEST(launches_on_the_callers_stream_and_buffers)
{
    dx_device *device = open_mock();
    sized_graph graph = sized_program("Softmax(float32[a, b])", (int64_t[4]){1, 1});
    planned plan = plan_launches(&graph, device, NULL);
    mock_launch first = *launch(plan, 1000, 64, buffers, 1);
    ck_assert(first.stream == stream && first.first_buffer == memory && first.columns == 64);
    ck_assert(first.grid == 32 && first.block == 256);
    ck_assert_ptr_eq(launch(plan, 7, 4096, buffers, 1)->kernel, first.kernel);
    ck_assert_uint_eq(dx_device_kernel_count(device), 1);
    ck_assert_ptr_ne(launch(plan, 7, 4096, (void *[]){memory, memory + 4}, 1)->kernel,
                     first.kernel);
    launch(plan, 0, 64, (void *[2]){0}, 0);
    launch(plan, 64, 0, (void *[2]){0}, 0);

    const mock_launch *stages = launch(plan, 1, 1 << 20, buffers, 3);
    for (int i = 0; i < 3; i++)
        ck_assert(stages[i].stage == i && stages[i].workspace == workspace &&
                  stages[i].grid == 128);
    const mock_launch *parts = launch(plan, INT64_C(1) << 31, 4096, buffers, 2);
    ck_assert(parts[0].grid == INT32_MAX && parts[1].first_block == INT32_MAX &&
              parts[1].grid == 1);
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

static void assert_refused(dx_status status, dx_status expected, const char *message)
{
    ck_assert_int_eq(status, expected);
    assert_contains(dx_context_message(ctx), message);
}

START_TEST(says_why_a_launch_fails)
{
    dx_device *device = open_mock();
    sized_graph graph = sized_program("ReduceSum(float32[a])", (int64_t[4]){1 << 20});
    planned plan = plan_launches(&graph, device, NULL);
    dx_launcher *l = plan.launcher;
    assert_refused(dx_launcher_launch(l, 1, buffers, workspace, NULL), DX_ERROR_ARGUMENT,
                   "group 1 does not exist");
    assert_refused(dx_launcher_launch(l, 0, buffers, NULL, NULL), DX_ERROR_ARGUMENT, "workspace");
    assert_refused(dx_launcher_launch(l, 0, (void *[2]){memory}, workspace, NULL),
                   DX_ERROR_ARGUMENT, "lacks a buffer");
    assert_refused(dx_launcher_launch(l, 0, (void *[]){memory, memory + 1}, workspace, NULL),
                   DX_ERROR_ARGUMENT, "not aligned");
    mock_cuda()->launch_error = 719;
    assert_refused(dx_launcher_launch(l, 0, buffers, workspace, NULL), DX_ERROR_DEVICE,
                   "CUDA cannot launch a kernel: unknown error (error 719)");
    assert_refused(dx_launcher_bind(l, (int64_t[]){-1}), DX_ERROR_CONTRADICTION, "a");
    assert_refused(dx_launcher_launch(l, 0, buffers, workspace, NULL), DX_ERROR_ARGUMENT,
                   "no sizes bound");
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

START_TEST(opens_the_current_gpu_or_the_first)
{
    CUcontext current;
    cuCtxSetCurrent(_i ? mock_context(3) : NULL);
    dx_device *device = open_mock();
    ck_assert_str_eq(dx_device_name(device), _i ? "Mock GPU 3" : "Mock GPU 0");
    cuCtxGetCurrent(&current);
    ck_assert_ptr_eq(current, mock_context(_i ? 3 : 0));
    char *on_device = dx_device_allocate(device, 3), back[3] = "";
    ck_assert(!dx_device_copy(device, on_device, "ok", 3) &&
              !dx_device_copy(device, back, on_device, 3) && !dx_device_wait(device));
    ck_assert_str_eq(back, "ok");
    dx_device_release(device, on_device);
    dx_device_close(device);

    mock_cuda()->init_error = 100;
    ck_assert_ptr_null(dx_device_open(ctx, DX_BACKEND_CUDA));
    assert_refused(dx_context_status(ctx), DX_ERROR_DEVICE, "no CUDA-capable device");
}
END_TEST

/* Compiles, launches and copies, and finds the thread's own context as it was. */
static void *use_from_elsewhere(void *launcher)
{
    dx_device *device = ((dx_launcher *)launcher)->device;
    CUcontext before, after;
    cuCtxGetCurrent(&before);
    void *on_device = dx_device_allocate(device, 1);
    bool works = on_device && !dx_launcher_launch(launcher, 0, buffers, NULL, NULL) &&
                 !dx_device_copy(device, on_device, "", 1) && !dx_device_wait(device);
    dx_device_release(device, on_device);
    cuCtxGetCurrent(&after);
    return works && before == after ? launcher : NULL;
}

START_TEST(keeps_its_context)
{
    cuCtxSetCurrent(mock_context(1));
    dx_device *device = open_mock();
    sized_graph graph = sized_program("Neg(float32[a])", (int64_t[4]){9});
    planned plan = plan_launches(&graph, device, NULL);
    cuCtxSetCurrent(mock_context(2));
    pthread_t thread;
    void *worked = _i ? NULL : use_from_elsewhere(plan.launcher);
    if (_i && !pthread_create(&thread, NULL, use_from_elsewhere, plan.launcher))
        pthread_join(thread, &worked);
    ck_assert_msg(worked, "%s", dx_context_message(ctx));
    ck_assert_ptr_eq(mock_cuda()->launches->context, mock_context(1));
    free_planned(plan);
    dx_device_close(device);
    ck_assert_int_eq(mock_cuda()->modules, 0);
}
END_TEST

static const struct {
    int gpu, driver, nvrtc;
    dx_cuda_target target;
} targets[] = {
    {90, 13000, 13000, {90}},       {90, 12080, 13000, {0}},  {90, 12020, 12080, {90}},
    {70, 13000, 13000, {0}},        {70, 13000, 12080, {70}}, {120, 13000, 12040, {90, true}},
    {89, 12080, 12040, {80, true}}, {89, 12020, 12040, {80}}, {120, 12020, 12040, {0}},
};

START_TEST(compiles_what_the_driver_can_load)
{
    const int known[] = {80, 90, 70}, count = targets[_i].nvrtc < 13000 ? 3 : 2;
    dx_cuda_target target =
        dx_cuda_target_for(targets[_i].gpu, targets[_i].driver, targets[_i].nvrtc, known, count);
    ck_assert_int_eq(target.architecture, targets[_i].target.architecture);
    ck_assert_int_eq(target.is_ptx, targets[_i].target.is_ptx);
}
END_TEST

START_TEST(gives_ptx_to_a_gpu_that_is_newer_than_nvrtc)
{
    dx_device_close(open_mock());
    *mock_cuda() = (mock_state){.version = 20000, .architecture = 300};
    dx_device *device = dx_device_open(ctx, DX_BACKEND_CUDA);
    sized_graph graph = sized_program("Neg(float32[a, b])", (int64_t[4]){1, 1});
    planned plan = plan_launches(&graph, device, NULL);
    launch(plan, 3, 3, buffers, 1);
    ck_assert_int_ge(mock_cuda()->ptx_architecture, 90);
    free_planned(plan);
    dx_device_close(device);
}
END_TEST

START_TEST(refuses_an_nvrtc_that_does_not_suit)
{
    dx_device_close(open_mock());
    *mock_cuda() = _i ? (mock_state){.version = 10020} : (mock_state){.architecture = 20};
    ck_assert_ptr_null(dx_device_open(ctx, DX_BACKEND_CUDA));
    assert_refused(dx_context_status(ctx), DX_ERROR_DEVICE,
                   _i ? "a driver for CUDA 10.2" : "cannot compile for sm_20");
}
END_TEST

START_TEST(names_a_missing_library)
{
    const char *missing = "libdimex-no-such.so", *mock = "libcuda.so.1";
    const dx_import imports[] = {{"cuNoSuchCall", 0}, {0}};
    void *function;
    ck_assert(!dx_import_library(ctx, "it", missing, imports, &function));
    assert_contains(dx_context_message(ctx), "cannot load it: libdimex-no-such.so");
    ck_assert(!dx_import_library(ctx, "it", mock, imports, &function));
    assert_contains(dx_context_message(ctx), "it is too old: it lacks cuNoSuchCall");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, compiles_every_variant, 0, COUNT(tiled_programs));
    tcase_add_loop_test(tests, compiles_random_groups, 0, rounds(6));
    tcase_add_test(tests, launches_on_the_callers_stream_and_buffers);
    tcase_add_test(tests, says_why_a_launch_fails);
    tcase_add_loop_test(tests, opens_the_current_gpu_or_the_first, 0, 2);
    tcase_add_loop_test(tests, keeps_its_context, 0, 2);
    tcase_add_loop_test(tests, compiles_what_the_driver_can_load, 0, COUNT(targets));
    tcase_add_test(tests, gives_ptx_to_a_gpu_that_is_newer_than_nvrtc);
    tcase_add_loop_test(tests, refuses_an_nvrtc_that_does_not_suit, 0, 2);
    tcase_add_test(tests, names_a_missing_library);
}
