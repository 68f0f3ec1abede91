/* The OpenCL back end. Buffers are shared virtual memory, so that they are pointers as in CUDA. */
#include "runtime/device/device.h"

enum {
    TYPE_CPU = 1 << 1,
    TYPE_GPU = 1 << 2,
    INFO_TYPE = 0x1000,
    INFO_PROCESSORS = 0x1002,
    INFO_MAX_BLOCK = 0x1004,
    INFO_NAME = 0x102b,
    INFO_SHARED_MEMORY = 0x1053,
    BUILD_LOG = 0x1183,
    READ_WRITE = 1,

    MAX_LISTED = 16,     /* Platforms, and devices of each. */
    MAX_GPU_BLOCK = 256, /* Whether a GPU takes more depends on the kernel's registers. */
    MAX_GRID = 1 << 21   /* Keeps a launch's threads within 32 bits, which some drivers need. */
};

#define TYPE_ANY UINT32_MAX

typedef struct opencl {
    int (*clGetPlatformIDs)(uint32_t capacity, void **platforms, uint32_t *count);
    int (*clGetDeviceIDs)(void *platform, uint64_t type, uint32_t capacity, void **ids,
                          uint32_t *count);
    int (*clGetDeviceInfo)(void *id, uint32_t what, size_t capacity, void *value, size_t *size);
    void *(*clCreateContext)(const intptr_t *properties, uint32_t count, void *const *ids,
                             void *notify, void *user, int *error);
    void *(*clCreateCommandQueueWithProperties)(void *context, void *id, const uint64_t *properties,
                                                int *error);
    void *(*clCreateProgramWithSource)(void *context, uint32_t count, char *const *sources,
                                       const size_t *lengths, int *error);
    int (*clBuildProgram)(void *program, uint32_t count, void *const *ids, const char *options,
                          void *notify, void *user);
    int (*clGetProgramBuildInfo)(void *program, void *id, uint32_t what, size_t capacity,
                                 void *value, size_t *size);
    void *(*clCreateKernel)(void *program, const char *name, int *error);
    int (*clSetKernelArg)(void *kernel, uint32_t index, size_t size, const void *value);
    int (*clSetKernelArgSVMPointer)(void *kernel, uint32_t index, const void *pointer);
    int (*clEnqueueNDRangeKernel)(void *queue, void *kernel, uint32_t rank, const size_t *offset,
                                  const size_t *threads, const size_t *block, uint32_t wait_count,
                                  const void *waits, void *event);
    void *(*clSVMAlloc)(void *context, uint64_t flags, size_t bytes, uint32_t alignment);
    void (*clSVMFree)(void *context, void *memory);
    int (*clEnqueueSVMMemcpy)(void *queue, uint32_t blocks, void *to, const void *from,
                              size_t bytes, uint32_t wait_count, const void *waits, void *event);
    int (*clFinish)(void *queue);
    int (*clReleaseKernel)(void *kernel);
    int (*clReleaseProgram)(void *program);
    int (*clReleaseCommandQueue)(void *queue);
    int (*clReleaseContext)(void *context);

    void *id, *context, *queue;
} opencl;

/* clang-format off */
#define IMPORT(name) {#name, offsetof(opencl, name)}

static const dx_import imports[] = {
    IMPORT(clGetPlatformIDs), IMPORT(clGetDeviceIDs), IMPORT(clGetDeviceInfo),
    IMPORT(clCreateContext), IMPORT(clCreateCommandQueueWithProperties),
    IMPORT(clCreateProgramWithSource), IMPORT(clBuildProgram), IMPORT(clGetProgramBuildInfo),
    IMPORT(clCreateKernel), IMPORT(clSetKernelArg), IMPORT(clSetKernelArgSVMPointer),
    IMPORT(clEnqueueNDRangeKernel), IMPORT(clSVMAlloc), IMPORT(clSVMFree),
    IMPORT(clEnqueueSVMMemcpy), IMPORT(clFinish), IMPORT(clReleaseKernel), IMPORT(clReleaseProgram),
    IMPORT(clReleaseCommandQueue), IMPORT(clReleaseContext), {0}};
/* clang-format on */

static bool succeeds(dx_device *device, int error, const char *action)
{
    if (error)
        dx_fail(device->ctx, DX_ERROR_DEVICE, "OpenCL cannot %s (error %d)", action, error);
    return !error;
}

/* 0 if the device does not say. */
static uint64_t ask(const opencl *c, void *id, uint32_t what)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (c->clGetDeviceInfo(id, what, sizeof value, &value, &size))
        return 0;
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

static bool find_device(opencl *c, uint64_t type)
{
    void *platforms[MAX_LISTED] = {0};
    c->clGetPlatformIDs(MAX_LISTED, platforms, NULL);
    for (int i = 0; i < MAX_LISTED && platforms[i]; i++) {
        void *ids[MAX_LISTED] = {0};
        c->clGetDeviceIDs(platforms[i], type, MAX_LISTED, ids, NULL);
        for (int j = 0; j < MAX_LISTED && ids[j] && !c->id; j++)
            if (ask(c, ids[j], INFO_SHARED_MEMORY) && ask(c, ids[j], INFO_MAX_BLOCK) >= DX_WARP)
                c->id = ids[j];
    }
    return c->id;
}

static bool open_opencl(dx_device *device)
{
    static const char *const files[] = {"libOpenCL.so.1", NULL};
    opencl *c = device->state;
    if (!dx_import_library(device->ctx, "OpenCL", files, imports, c))
        return false;
    if (!find_device(c, TYPE_GPU) && !find_device(c, TYPE_ANY))
        return !dx_fail(device->ctx, DX_ERROR_DEVICE,
                        "OpenCL has no device with shared virtual memory; PoCL makes one of the "
                        "CPU (on Debian, install pocl-opencl-icd)");
    c->clGetDeviceInfo(c->id, INFO_NAME, DX_MAX_DEVICE_NAME - 1, device->name, NULL);
    dx_limits *limits = &device->limits;
    limits->max_grid = MAX_GRID;
    limits->processors = (int)ask(c, c->id, INFO_PROCESSORS);
    limits->max_block = ask(c, c->id, INFO_TYPE) & TYPE_CPU ? DX_MAX_BLOCK : MAX_GPU_BLOCK;
    while ((uint64_t)limits->max_block > ask(c, c->id, INFO_MAX_BLOCK))
        limits->max_block /= 2;
    int error = 0;
    c->context = c->clCreateContext(NULL, 1, &c->id, NULL, NULL, &error);
    if (!error)
        c->queue = c->clCreateCommandQueueWithProperties(c->context, c->id, NULL, &error);
    return succeeds(device, error, "open its device");
}

static void close_opencl(dx_device *device)
{
    const opencl *c = device->state;
    if (c->queue) {
        c->clFinish(c->queue);
        c->clReleaseCommandQueue(c->queue);
    }
    if (c->context)
        c->clReleaseContext(c->context);
}

static bool explain_failure(dx_device *device, void *program)
{
    const opencl *c = device->state;
    size_t size = 0;
    c->clGetProgramBuildInfo(program, c->id, BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        c->clGetProgramBuildInfo(program, c->id, BUILD_LOG, size, log, NULL);
    dx_fail(device->ctx, DX_ERROR_DEVICE, "OpenCL cannot compile a kernel:\n%s", log ? log : "");
    free(log);
    return false;
}

static bool compile(dx_device *device, dx_compiled *compiled)
{
    const opencl *c = device->state;
    int error = 0;
    compiled->module = c->clCreateProgramWithSource(c->context, 1, &compiled->source, NULL, &error);
    if (!error && c->clBuildProgram(compiled->module, 1, &c->id, "-w", NULL, NULL))
        return explain_failure(device, compiled->module);
    if (!error)
        compiled->kernel = c->clCreateKernel(compiled->module, DX_KERNEL_NAME, &error);
    return succeeds(device, error, "load a kernel");
}

static void discard(dx_device *device, dx_compiled compiled)
{
    const opencl *c = device->state;
    if (compiled.kernel)
        c->clReleaseKernel(compiled.kernel);
    if (compiled.module)
        c->clReleaseProgram(compiled.module);
}

static bool launch(dx_device *device, dx_call *call)
{
    const opencl *c = device->state;
    void *kernel = call->kernel;
    size_t block = call->block, threads = block * call->grid;
    int error =
        c->clSetKernelArg(kernel, 0, call->argument_count * sizeof(int64_t), call->arguments);
    error = error ? error : c->clSetKernelArg(kernel, 1, sizeof(int64_t), &call->first_block);
    error = error ? error : c->clSetKernelArg(kernel, 2, sizeof(int32_t), &call->stage);
    for (int i = 0; i < call->pointer_count && !error; i++)
        error = c->clSetKernelArgSVMPointer(kernel, 3 + (uint32_t)i, call->pointers[i]);
    if (!error)
        error =
            c->clEnqueueNDRangeKernel(c->queue, kernel, 1, NULL, &threads, &block, 0, NULL, NULL);
    return succeeds(device, error, "launch a kernel");
}

static void *allocate(dx_device *device, size_t bytes)
{
    const opencl *c = device->state;
    void *memory = c->clSVMAlloc(c->context, READ_WRITE, bytes, 0);
    if (!memory)
        dx_fail(device->ctx, DX_ERROR_DEVICE, "OpenCL cannot allocate %zu bytes", bytes);
    return memory;
}

/* Unlike CUDA, OpenCL would free what a kernel is still using. */
static void release(dx_device *device, void *memory)
{
    const opencl *c = device->state;
    c->clFinish(c->queue);
    c->clSVMFree(c->context, memory);
}

static bool copy(dx_device *device, void *to, const void *from, size_t bytes)
{
    const opencl *c = device->state;
    return succeeds(device, c->clEnqueueSVMMemcpy(c->queue, 0, to, from, bytes, 0, NULL, NULL),
                    "copy");
}

static bool wait_for(dx_device *device)
{
    const opencl *c = device->state;
    return succeeds(device, c->clFinish(c->queue), "finish its work");
}

const dx_driver dx_opencl_driver = {sizeof(opencl), open_opencl, close_opencl, compile, discard,
                                    launch,         allocate,    release,      copy,    wait_for};
