/* The CUDA back end: NVRTC compiles, and the driver launches. Handles and device pointers are all
 * declared as pointers here, which they are as wide as. */
#include "runtime/device/device.h"

#include <stdio.h>

enum {
    ATTRIBUTE_MAX_BLOCK = 1,
    ATTRIBUTE_MAX_GRID = 5,
    ATTRIBUTE_PROCESSORS = 16,
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76
};

typedef struct cuda {
    int (*cuInit)(unsigned flags);
    int (*cuGetErrorString)(int error, const char **text);
    int (*cuDeviceGet)(int *gpu, int ordinal);
    int (*cuDeviceGetName)(char *name, int capacity, int gpu);
    int (*cuDeviceGetAttribute)(int *value, int attribute, int gpu);
    int (*cuDevicePrimaryCtxRetain)(void **context, int gpu);
    int (*cuCtxGetCurrent)(void **context);
    int (*cuCtxSetCurrent)(void *context);
    int (*cuCtxGetDevice)(int *gpu);
    int (*cuCtxSynchronize)(void);
    int (*cuModuleLoadData)(void **module, const void *image);
    int (*cuModuleGetFunction)(void **kernel, void *module, const char *name);
    int (*cuModuleUnload)(void *module);
    int (*cuLaunchKernel)(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned block_x, unsigned block_y, unsigned block_z,
                          unsigned dynamic_shared, void *stream, void **parameters, void **extra);
    int (*cuMemAlloc_v2)(void **memory, size_t bytes);
    int (*cuMemFree_v2)(void *memory);
    int (*cuMemcpyAsync)(void *to, const void *from, size_t bytes, void *stream);

    const char *(*nvrtcGetErrorString)(int error);
    int (*nvrtcCreateProgram)(void **program, const char *source, const char *name,
                              int header_count, const char *const *headers,
                              const char *const *header_names);
    int (*nvrtcCompileProgram)(void *program, int option_count, const char *const *options);
    int (*nvrtcGetProgramLogSize)(void *program, size_t *size);
    int (*nvrtcGetProgramLog)(void *program, char *log);
    int (*nvrtcGetCUBINSize)(void *program, size_t *size);
    int (*nvrtcGetCUBIN)(void *program, char *image);
    int (*nvrtcDestroyProgram)(void **program);

    int gpu, major, minor;
} cuda;

/* clang-format off */
#define IMPORT(name) {#name, offsetof(cuda, name)}

static const dx_import driver_imports[] = {
    IMPORT(cuInit), IMPORT(cuGetErrorString), IMPORT(cuDeviceGet), IMPORT(cuDeviceGetName),
    IMPORT(cuDeviceGetAttribute), IMPORT(cuDevicePrimaryCtxRetain),
    IMPORT(cuCtxGetCurrent), IMPORT(cuCtxSetCurrent),
    IMPORT(cuCtxGetDevice), IMPORT(cuCtxSynchronize), IMPORT(cuModuleLoadData),
    IMPORT(cuModuleGetFunction), IMPORT(cuModuleUnload), IMPORT(cuLaunchKernel),
    IMPORT(cuMemAlloc_v2), IMPORT(cuMemFree_v2), IMPORT(cuMemcpyAsync), {0}};

static const dx_import compiler_imports[] = {
    IMPORT(nvrtcGetErrorString), IMPORT(nvrtcCreateProgram), IMPORT(nvrtcCompileProgram),
    IMPORT(nvrtcGetProgramLogSize), IMPORT(nvrtcGetProgramLog), IMPORT(nvrtcGetCUBINSize),
    IMPORT(nvrtcGetCUBIN), IMPORT(nvrtcDestroyProgram), {0}};
/* clang-format on */

static bool succeeds(dx_device *device, int error, const char *action)
{
    const cuda *c = device->state;
    const char *text = NULL;
    if (error) {
        c->cuGetErrorString(error, &text);
        dx_fail(device->ctx, DX_ERROR_DEVICE, "CUDA cannot %s: %s (error %d)", action,
                text ? text : "unknown error", error);
    }
    return !error;
}

/* The primary context stays retained, as the CUDA runtime's does: others may find it current. */
static int find_context(cuda *c)
{
    void *current = NULL;
    int error = c->cuInit(0);
    error = error ? error : c->cuCtxGetCurrent(&current);
    if (error || current)
        return error ? error : c->cuCtxGetDevice(&c->gpu);
    error = c->cuDeviceGet(&c->gpu, 0);
    error = error ? error : c->cuDevicePrimaryCtxRetain(&current, c->gpu);
    return error ? error : c->cuCtxSetCurrent(current);
}

static bool ask(dx_device *device, int attribute, int *value)
{
    const cuda *c = device->state;
    return succeeds(device, c->cuDeviceGetAttribute(value, attribute, c->gpu), "describe the GPU");
}

static bool open_cuda(dx_device *device)
{
    static const char *const drivers[] = {"libcuda.so.1", NULL};
    static const char *const compilers[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so",
                                            NULL};
    cuda *c = device->state;
    int max_grid = 0;
    bool is_open =
        dx_import_library(device->ctx, "the CUDA driver", drivers, driver_imports, c) &&
        dx_import_library(device->ctx, "NVRTC", compilers, compiler_imports, c) &&
        succeeds(device, find_context(c), "open a GPU") &&
        succeeds(device, c->cuDeviceGetName(device->name, DX_MAX_DEVICE_NAME - 1, c->gpu),
                 "name the GPU") &&
        ask(device, ATTRIBUTE_MAX_BLOCK, &device->limits.max_block) &&
        ask(device, ATTRIBUTE_MAX_GRID, &max_grid) &&
        ask(device, ATTRIBUTE_PROCESSORS, &device->limits.processors) &&
        ask(device, ATTRIBUTE_MAJOR, &c->major) && ask(device, ATTRIBUTE_MINOR, &c->minor);
    device->limits.max_grid = max_grid;
    return is_open;
}

static void explain_failure(dx_device *device, void *program, int error)
{
    const cuda *c = device->state;
    size_t size = 0;
    char *log = program && !c->nvrtcGetProgramLogSize(program, &size) ? calloc(size + 1, 1) : NULL;
    if (log)
        c->nvrtcGetProgramLog(program, log);
    dx_fail(device->ctx, DX_ERROR_DEVICE, "NVRTC cannot compile for sm_%d%d: %s\n%s", c->major,
            c->minor, c->nvrtcGetErrorString(error), log ? log : "");
    free(log);
}

/* Machine code rather than PTX, which a driver that is older than NVRTC would refuse. */
static char *compile_image(dx_device *device, const char *source)
{
    const cuda *c = device->state;
    char target[48];
    (void)snprintf(target, sizeof target, "--gpu-architecture=sm_%d%d", c->major, c->minor);
    const char *options[] = {target, "--disable-warnings"};
    void *program = NULL;
    size_t size = 0;
    int error = c->nvrtcCreateProgram(&program, source, DX_KERNEL_NAME ".cu", 0, NULL, NULL);
    error = error ? error : c->nvrtcCompileProgram(program, DX_COUNT(options), options);
    error = error ? error : c->nvrtcGetCUBINSize(program, &size);
    char *image = error ? NULL : dx_alloc_zeroed(device->ctx, size, 1);
    error = image ? c->nvrtcGetCUBIN(program, image) : error;
    if (error) {
        explain_failure(device, program, error);
        free(image);
    }
    if (program)
        c->nvrtcDestroyProgram(&program);
    return error ? NULL : image;
}

static bool compile(dx_device *device, dx_compiled *compiled)
{
    const cuda *c = device->state;
    char *image = compile_image(device, compiled->source);
    bool is_loaded =
        image && succeeds(device, c->cuModuleLoadData(&compiled->module, image), "load a kernel") &&
        succeeds(device,
                 c->cuModuleGetFunction(&compiled->kernel, compiled->module, DX_KERNEL_NAME),
                 "find a kernel");
    free(image);
    return is_loaded;
}

static void discard(dx_device *device, dx_compiled compiled)
{
    const cuda *c = device->state;
    if (compiled.module)
        c->cuModuleUnload(compiled.module);
}

static bool launch(dx_device *device, dx_call *call)
{
    const cuda *c = device->state;
    void *parameters[3 + DX_COUNT(call->pointers)] = {call->arguments, &call->first_block,
                                                      &call->stage};
    for (int i = 0; i < call->pointer_count; i++)
        parameters[3 + i] = &call->pointers[i];
    return succeeds(device,
                    c->cuLaunchKernel(call->kernel, call->grid, 1, 1, call->block, 1, 1, 0,
                                      call->stream, parameters, NULL),
                    "launch a kernel");
}

static void *allocate(dx_device *device, size_t bytes)
{
    const cuda *c = device->state;
    void *memory = NULL;
    return succeeds(device, c->cuMemAlloc_v2(&memory, bytes), "allocate") ? memory : NULL;
}

static void release(dx_device *device, void *memory)
{
    const cuda *c = device->state;
    c->cuMemFree_v2(memory);
}

static bool copy(dx_device *device, void *to, const void *from, size_t bytes)
{
    const cuda *c = device->state;
    return succeeds(device, c->cuMemcpyAsync(to, from, bytes, NULL), "copy");
}

static bool wait_for(dx_device *device)
{
    const cuda *c = device->state;
    return succeeds(device, c->cuCtxSynchronize(), "finish its work");
}

const dx_driver dx_cuda_driver = {sizeof(cuda), open_cuda, NULL,    compile, discard,
                                  launch,       allocate,  release, copy,    wait_for};
