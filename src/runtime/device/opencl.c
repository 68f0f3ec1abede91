/* The OpenCL back end. Buffers are shared virtual memory, so that they are pointers as in CUDA. */
#include "runtime/device/device.h"
#include "runtime/device/opencl_api.h"

enum {
    MAX_LISTED = 16,     /* Platforms, and devices of each. */
    MAX_GPU_BLOCK = 256, /* Whether a GPU takes more depends on the kernel's registers. */
    MAX_GRID = 1 << 21   /* Keeps a launch's threads within 32 bits, which some drivers need. */
};

#define TYPE_ANY UINT32_MAX

typedef struct opencl {
    DX_OPENCL_FUNCTIONS(DX_POINTER_TO)
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
} opencl;

#define IMPORT(result, name, ...) {#name, offsetof(opencl, name)},

static const dx_import imports[] = {DX_OPENCL_FUNCTIONS(IMPORT){0}};

static bool succeeds(dx_device *device, int error, const char *action)
{
    if (error)
        dx_fail(device->ctx, DX_ERROR_DEVICE, "OpenCL cannot %s (error %d)", action, error);
    return !error;
}

/* 0 if the device does not say. */
static uint64_t ask(const opencl *c, cl_device_id id, uint32_t what)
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
    cl_platform_id platforms[MAX_LISTED] = {0};
    c->clGetPlatformIDs(MAX_LISTED, platforms, NULL);
    for (int i = 0; i < MAX_LISTED && platforms[i]; i++) {
        cl_device_id ids[MAX_LISTED] = {0};
        c->clGetDeviceIDs(platforms[i], type, MAX_LISTED, ids, NULL);
        for (int j = 0; j < MAX_LISTED && ids[j] && !c->id; j++)
            if (ask(c, ids[j], CL_DEVICE_SVM_CAPABILITIES) &&
                ask(c, ids[j], CL_DEVICE_MAX_WORK_GROUP_SIZE) >= DX_WARP)
                c->id = ids[j];
    }
    return c->id;
}

static bool open_opencl(dx_device *device)
{
    opencl *c = device->state;
    if (!dx_import_library(device->ctx, "OpenCL", "libOpenCL.so.1", imports, c))
        return false;
    if (!find_device(c, CL_DEVICE_TYPE_GPU) && !find_device(c, TYPE_ANY))
        return !dx_fail(device->ctx, DX_ERROR_DEVICE,
                        "OpenCL has no device with shared virtual memory; PoCL makes one of the "
                        "CPU (on Debian, install pocl-opencl-icd)");
    c->clGetDeviceInfo(c->id, CL_DEVICE_NAME, DX_MAX_DEVICE_NAME - 1, device->name, NULL);
    dx_limits *limits = &device->limits;
    limits->max_grid = MAX_GRID;
    limits->processors = (int)ask(c, c->id, CL_DEVICE_MAX_COMPUTE_UNITS);
    limits->max_block =
        ask(c, c->id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU ? DX_MAX_BLOCK : MAX_GPU_BLOCK;
    while ((uint64_t)limits->max_block > ask(c, c->id, CL_DEVICE_MAX_WORK_GROUP_SIZE))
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
    c->clGetProgramBuildInfo(program, c->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        c->clGetProgramBuildInfo(program, c->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    dx_fail(device->ctx, DX_ERROR_DEVICE, "OpenCL cannot compile a kernel:\n%s", log ? log : "");
    free(log);
    return false;
}

static bool compile(dx_device *device, dx_compiled *compiled)
{
    const opencl *c = device->state;
    int error = 0;
    const char *source = compiled->source;
    compiled->module = c->clCreateProgramWithSource(c->context, 1, &source, NULL, &error);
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
    void *memory = c->clSVMAlloc(c->context, CL_MEM_READ_WRITE, bytes, 0);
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
