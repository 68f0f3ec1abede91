/* Built as libcuda.so.1. A test that links it makes dlopen find it. */
#include "runtime/device/mock/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INVALID_VALUE = 1,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    GPU_COUNT = 4,
    MAX_DEPTH = 8
};

struct CUctx_st {
    CUdevice gpu;
};

/* Its kernel has the same address. */
struct CUmod_st {
    CUcontext context;
};

static mock_state state;
static struct CUctx_st contexts[GPU_COUNT] = {{0}, {1}, {2}, {3}};
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local int top;

CUcontext mock_context(CUdevice gpu)
{
    return &contexts[gpu];
}

mock_state *mock_cuda(void)
{
    return &state;
}

CUresult cuInit(unsigned flags)
{
    return flags ? INVALID_VALUE : (CUresult)state.init_error;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = state.version ? state.version : 13000;
    return 0;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = error == 100 ? "no CUDA-capable device is detected" : NULL;
    return *text ? 0 : INVALID_VALUE;
}

CUresult cuDeviceGet(int *gpu, int ordinal)
{
    *gpu = ordinal;
    return 0;
}

CUresult cuDeviceGetName(char *name, int capacity, int gpu)
{
    return snprintf(name, (size_t)capacity, "Mock GPU %d", gpu) < 0;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, int gpu)
{
    int architecture = state.architecture ? state.architecture : 90;
    const int values[] = {[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
                          [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
                          [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
                          [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = architecture / 10,
                          [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = architecture % 10};
    *value = values[attribute];
    return gpu < 0;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, int gpu)
{
    *context = mock_context(gpu);
    return 0;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = stack[top];
    return 0;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    stack[top] = context;
    return 0;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    if (!context || top + 1 == MAX_DEPTH)
        return INVALID_CONTEXT;
    stack[++top] = context;
    return 0;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    if (!top)
        return INVALID_CONTEXT;
    *context = stack[top--];
    return 0;
}

CUresult cuCtxSynchronize(void)
{
    return stack[top] ? 0 : INVALID_CONTEXT;
}

CUresult cuCtxGetDevice(int *gpu)
{
    *gpu = stack[top] ? stack[top]->gpu : -1;
    return cuCtxSynchronize();
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    static const char mark[] = ".target sm_";
    bool is_elf = memcmp(image, "\177ELF", 4) == 0;
    const char *target = is_elf ? NULL : strstr(image, mark);
    if (!stack[top] || !(is_elf || target))
        return stack[top] ? INVALID_IMAGE : INVALID_CONTEXT;
    state.ptx_architecture = target ? (int)strtol(target + strlen(mark), NULL, 10) : 0;
    *module = malloc(sizeof **module);
    if (!*module)
        return INVALID_VALUE;
    (*module)->context = stack[top];
    state.modules++;
    return 0;
}

CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name)
{
    *kernel = (CUfunction)module;
    return strcmp(name, "fused") == 0 ? 0 : NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule module)
{
    if (module->context != stack[top])
        return INVALID_CONTEXT;
    free(module);
    state.modules--;
    return 0;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid, unsigned grid_y, unsigned grid_z,
                        unsigned block, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **parameters, void **extra)
{
    if (((CUmodule)kernel)->context != stack[top])
        return stack[top] ? INVALID_HANDLE : INVALID_CONTEXT;
    if (!grid || grid > INT32_MAX || !block || block % 32 || block > 1024 ||
        grid_y * grid_z * block_y * block_z != 1 || shared || extra)
        return INVALID_VALUE;
    state.launches[state.launch_count++ % MOCK_MAX_LAUNCHES] =
        (mock_launch){.kernel = kernel,
                      .stream = stream,
                      .context = stack[top],
                      .grid = grid,
                      .block = block,
                      .columns = *(int64_t *)parameters[0],
                      .first_block = *(int64_t *)parameters[1],
                      .stage = *(int *)parameters[2],
                      .workspace = *(void **)parameters[3],
                      .first_buffer = *(void **)parameters[4]};
    return (CUresult)state.launch_error;
}

static void *pointer_to(CUdeviceptr memory)
{
    return (void *)(uintptr_t)memory; /* NOLINT(performance-no-int-to-ptr) */
}

CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t bytes)
{
    *memory = stack[top] ? (uintptr_t)malloc(bytes) : 0;
    return cuCtxSynchronize();
}

CUresult cuMemFree_v2(CUdeviceptr memory)
{
    if (stack[top])
        free(pointer_to(memory));
    return cuCtxSynchronize();
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    memcpy(pointer_to(to), pointer_to(from), bytes);
    return stream ? INVALID_HANDLE : cuCtxSynchronize();
}

CUresult cuGetExportTable(const void **table, const void *id)
{
    (void)id;
    *table = NULL;
    return NOT_FOUND;
}
