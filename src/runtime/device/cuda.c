/* The CUDA back end: NVRTC compiles, and the driver launches. */
#include "runtime/device/cuda_api.h"
#include "runtime/device/device.h"

#include <stdio.h>

enum {
    MAX_ARCHITECTURES = 64,
    OLDEST_NVRTC = 12 /* The major version. */
};

typedef struct cuda {
    DX_CUDA_FUNCTIONS(DX_POINTER_TO)
    DX_NVRTC_FUNCTIONS(DX_POINTER_TO)
    CUcontext context;
    CUdevice gpu;
    dx_cuda_target target;
} cuda;

#define IMPORT(result, name, ...) {#name, offsetof(cuda, name)},

static const dx_import driver_imports[] = {DX_CUDA_FUNCTIONS(IMPORT){0}};
static const dx_import compiler_imports[] = {DX_NVRTC_FUNCTIONS(IMPORT){0}};

static bool succeeds(dx_device *device, CUresult error, const char *action)
{
    const cuda *c = device->state;
    const char *text = NULL;
    if (error) {
        c->cuGetErrorString(error, &text);
        dx_fail(device->ctx, DX_ERROR_DEVICE, "CUDA cannot %s: %s (error %u)", action,
                text ? text : "unknown error", error);
    }
    return !error;
}

/* Makes the device's context current, whichever thread calls and whatever it has current. */
static CUresult enter(const cuda *c)
{
    return c->cuCtxPushCurrent_v2(c->context);
}

/* Gives the thread its own context back, and passes the error on. */
static CUresult leave(const cuda *c, CUresult error)
{
    CUcontext popped;
    CUresult of_pop = c->cuCtxPopCurrent_v2(&popped);
    return error ? error : of_pop;
}

/* The primary context stays retained, as the CUDA runtime's does: others may find it current. */
static CUresult find_context(cuda *c)
{
    CUresult error = c->cuInit(0);
    error = error ? error : c->cuCtxGetCurrent(&c->context);
    if (error || c->context)
        return error ? error : c->cuCtxGetDevice(&c->gpu);
    error = c->cuDeviceGet(&c->gpu, 0);
    error = error ? error : c->cuDevicePrimaryCtxRetain(&c->context, c->gpu);
    return error ? error : c->cuCtxSetCurrent(c->context);
}

static bool ask(dx_device *device, CUdevice_attribute attribute, int *value)
{
    const cuda *c = device->state;
    return succeeds(device, c->cuDeviceGetAttribute(value, attribute, c->gpu), "describe the GPU");
}

/* A driver loads the machine code of any NVRTC up to its own major version, but PTX only up to its
 * own version. Machine code also runs on the later GPUs of its major architecture. */
dx_cuda_target dx_cuda_target_for(int gpu, int driver_version, int nvrtc_version, const int *known,
                                  int count)
{
    int best = 0;
    for (int i = 0; i < count; i++)
        best = known[i] <= gpu && known[i] > best ? known[i] : best;
    bool is_ptx = best != gpu && (nvrtc_version <= driver_version || best / 10 != gpu / 10);
    bool loads =
        is_ptx ? nvrtc_version <= driver_version : nvrtc_version / 1000 <= driver_version / 1000;
    return loads && best ? (dx_cuda_target){best, is_ptx} : (dx_cuda_target){0};
}

/* The version of the NVRTC that is loaded. Sets the target. */
static int try_compiler(cuda *c, int gpu, int driver_version)
{
    int major = 0, minor = 0, count = 0, known[MAX_ARCHITECTURES];
    if (c->nvrtcVersion(&major, &minor) || c->nvrtcGetNumSupportedArchs(&count) ||
        count > MAX_ARCHITECTURES || c->nvrtcGetSupportedArchs(known))
        count = 0;
    c->target = dx_cuda_target_for(gpu, driver_version, 1000 * major + 10 * minor, known, count);
    return major;
}

/* The newest NVRTC that suits both the driver and the GPU, or else the one without a version. */
static bool find_compiler(dx_device *device, int gpu, int driver_version)
{
    cuda *c = device->state;
    int unsuited = 0;
    for (int major = driver_version / 1000; !c->target.architecture; major--) {
        char file[32];
        (void)snprintf(file, sizeof file, major < OLDEST_NVRTC ? "libnvrtc.so" : "libnvrtc.so.%d",
                       major);
        if (dx_has_library(file) &&
            dx_import_library(device->ctx, "NVRTC", file, compiler_imports, c))
            unsuited = try_compiler(c, gpu, driver_version);
        if (major < OLDEST_NVRTC)
            break;
    }
    if (!c->target.architecture && unsuited)
        dx_fail(device->ctx, DX_ERROR_DEVICE,
                "NVRTC %d cannot compile for sm_%d under a driver for CUDA %d.%d", unsuited, gpu,
                driver_version / 1000, driver_version % 1000 / 10);
    else if (!c->target.architecture)
        dx_fail(device->ctx, DX_ERROR_DEVICE,
                "cannot load NVRTC: a driver for CUDA %d.%d needs libnvrtc.so.%d or an older one",
                driver_version / 1000, driver_version % 1000 / 10, driver_version / 1000);
    return c->target.architecture;
}

static bool open_cuda(dx_device *device)
{
    cuda *c = device->state;
    int max_grid = 0, major = 0, minor = 0, version = 0;
    bool is_open =
        dx_import_library(device->ctx, "the CUDA driver", "libcuda.so.1", driver_imports, c) &&
        succeeds(device, find_context(c), "open a GPU") &&
        succeeds(device, c->cuDriverGetVersion(&version), "give its version") &&
        succeeds(device, c->cuDeviceGetName(device->name, DX_MAX_DEVICE_NAME - 1, c->gpu),
                 "name the GPU") &&
        ask(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &device->limits.max_block) &&
        ask(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &max_grid) &&
        ask(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &device->limits.processors) &&
        ask(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major) &&
        ask(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor) &&
        find_compiler(device, 10 * major + minor, version);
    device->limits.max_grid = max_grid;
    return is_open;
}

static void explain_failure(dx_device *device, nvrtcProgram program, nvrtcResult error)
{
    const cuda *c = device->state;
    size_t size = 0;
    char *log = program && !c->nvrtcGetProgramLogSize(program, &size) ? calloc(size + 1, 1) : NULL;
    if (log)
        c->nvrtcGetProgramLog(program, log);
    dx_fail(device->ctx, DX_ERROR_DEVICE, "NVRTC cannot compile for sm_%d: %s\n%s",
            c->target.architecture, c->nvrtcGetErrorString(error), log ? log : "");
    free(log);
}

static char *compile_image(dx_device *device, const char *source)
{
    const cuda *c = device->state;
    char target[48];
    (void)snprintf(target, sizeof target, "--gpu-architecture=%s_%d",
                   c->target.is_ptx ? "compute" : "sm", c->target.architecture);
    const char *options[] = {target, "--disable-warnings"};
    nvrtcProgram program = NULL;
    size_t size = 0;
    nvrtcResult error =
        c->nvrtcCreateProgram(&program, source, DX_KERNEL_NAME ".cu", 0, NULL, NULL);
    error = error ? error : c->nvrtcCompileProgram(program, DX_COUNT(options), options);
    error = error ? error
                  : (c->target.is_ptx ? c->nvrtcGetPTXSize : c->nvrtcGetCUBINSize)(program, &size);
    char *image = error ? NULL : dx_alloc_zeroed(device->ctx, size, 1);
    error = image ? (c->target.is_ptx ? c->nvrtcGetPTX : c->nvrtcGetCUBIN)(program, image) : error;
    if (error) {
        explain_failure(device, program, error);
        free(image);
    }
    if (program)
        c->nvrtcDestroyProgram(&program);
    return error ? NULL : image;
}

static CUresult load(const cuda *c, const char *image, dx_compiled *compiled)
{
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    CUresult error = c->cuModuleLoadData(&module, image);
    error = error ? error : c->cuModuleGetFunction(&kernel, module, DX_KERNEL_NAME);
    compiled->module = module;
    compiled->kernel = kernel;
    return error;
}

/* Evaluates a call of the driver in the device's context. */
#define SUCCEEDS_INSIDE(device, call, action)                                                      \
    (succeeds(device, enter((device)->state), "enter its context") &&                              \
     succeeds(device, leave((device)->state, call), action))

static bool compile(dx_device *device, dx_compiled *compiled)
{
    char *image = compile_image(device, compiled->source);
    bool is_loaded =
        image && SUCCEEDS_INSIDE(device, load(device->state, image, compiled), "load a kernel");
    free(image);
    return is_loaded;
}

static void discard(dx_device *device, dx_compiled compiled)
{
    const cuda *c = device->state;
    if (compiled.module && !enter(c))
        leave(c, c->cuModuleUnload(compiled.module));
}

static bool launch(dx_device *device, dx_call *call)
{
    const cuda *c = device->state;
    void *parameters[3 + DX_COUNT(call->pointers)] = {call->arguments, &call->first_block,
                                                      &call->stage};
    for (int i = 0; i < call->pointer_count; i++)
        parameters[3 + i] = &call->pointers[i];
    return SUCCEEDS_INSIDE(device,
                           c->cuLaunchKernel(call->kernel, call->grid, 1, 1, call->block, 1, 1, 0,
                                             call->stream, parameters, NULL),
                           "launch a kernel");
}

static void *allocate(dx_device *device, size_t bytes)
{
    const cuda *c = device->state;
    CUdeviceptr memory = 0;
    return SUCCEEDS_INSIDE(device, c->cuMemAlloc_v2(&memory, bytes), "allocate")
               ? (void *)(uintptr_t)memory /* NOLINT(performance-no-int-to-ptr) */
               : NULL;
}

static void release(dx_device *device, void *memory)
{
    const cuda *c = device->state;
    if (!enter(c))
        leave(c, c->cuMemFree_v2((uintptr_t)memory));
}

static bool copy(dx_device *device, void *to, const void *from, size_t bytes)
{
    const cuda *c = device->state;
    return SUCCEEDS_INSIDE(device, c->cuMemcpyAsync((uintptr_t)to, (uintptr_t)from, bytes, NULL),
                           "copy");
}

static bool wait_for(dx_device *device)
{
    const cuda *c = device->state;
    return SUCCEEDS_INSIDE(device, c->cuCtxSynchronize(), "finish its work");
}

const dx_driver dx_cuda_driver = {sizeof(cuda), open_cuda, NULL,    compile, discard,
                                  launch,       allocate,  release, copy,    wait_for};
