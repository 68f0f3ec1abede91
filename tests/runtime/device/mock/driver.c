/* Built as libcuda.so.1. A test that links it makes dlopen find it. */
#include "runtime/device/mock/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
    INVALID_VALUE = 1,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    NOT_FOUND = 500
};

static mock_state state;

mock_state *mock_cuda(void)
{
    return &state;
}

int cuInit(unsigned flags)
{
    return flags ? INVALID_VALUE : state.init_error;
}

int cuGetErrorString(int error, const char **text)
{
    *text = error == 100 ? "no CUDA-capable device is detected" : NULL;
    return *text ? 0 : INVALID_VALUE;
}

int cuDeviceGet(int *gpu, int ordinal)
{
    return *gpu = ordinal;
}

int cuDeviceGetName(char *name, int capacity, int gpu)
{
    return snprintf(name, (size_t)capacity, "Mock GPU %d", gpu) < 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int gpu)
{
    static const int values[] = {[1] = 1024, [5] = INT32_MAX, [16] = 132, [75] = 9, [76] = 0};
    *value = values[attribute];
    return gpu < 0;
}

int cuDevicePrimaryCtxRetain(void **context, int gpu)
{
    *context = &state;
    return gpu < 0;
}

int cuCtxGetCurrent(void **context)
{
    *context = state.context;
    return 0;
}

int cuCtxSetCurrent(void *context)
{
    state.context = context;
    return 0;
}

int cuCtxSynchronize(void)
{
    return state.context ? 0 : INVALID_CONTEXT;
}

int cuCtxGetDevice(int *gpu)
{
    *gpu = 3;
    return cuCtxSynchronize();
}

int cuModuleLoadData(void **module, const void *image)
{
    if (memcmp(image, "\177ELF", 4) != 0)
        return INVALID_IMAGE;
    *module = malloc(1);
    state.modules++;
    return cuCtxSynchronize();
}

int cuModuleGetFunction(void **kernel, void *module, const char *name)
{
    *kernel = module;
    return strcmp(name, "fused") == 0 ? 0 : NOT_FOUND;
}

int cuModuleUnload(void *module)
{
    free(module);
    state.modules--;
    return 0;
}

int cuLaunchKernel(void *kernel, unsigned grid, unsigned grid_y, unsigned grid_z, unsigned block,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream,
                   void **parameters, void **extra)
{
    if (!grid || grid > INT32_MAX || !block || block % 32 || block > 1024 ||
        grid_y * grid_z * block_y * block_z != 1 || shared || extra)
        return INVALID_VALUE;
    state.launches[state.launch_count++ % MOCK_MAX_LAUNCHES] =
        (mock_launch){.kernel = kernel,
                      .stream = stream,
                      .grid = grid,
                      .block = block,
                      .columns = *(int64_t *)parameters[0],
                      .first_block = *(int64_t *)parameters[1],
                      .stage = *(int *)parameters[2],
                      .workspace = *(void **)parameters[3],
                      .first_buffer = *(void **)parameters[4]};
    return state.launch_error;
}

int cuMemAlloc_v2(void **memory, size_t bytes)
{
    *memory = malloc(bytes);
    return cuCtxSynchronize();
}

int cuMemFree_v2(void *memory)
{
    free(memory);
    return 0;
}

int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream)
{
    memcpy(to, from, bytes);
    return stream != NULL;
}

/* NVRTC asks whatever driver is loaded for its cache of kernels. */
int cuGetExportTable(const void **table, const void *id)
{
    (void)id;
    *table = NULL;
    return NOT_FOUND;
}
