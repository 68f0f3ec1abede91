/* What dimex calls in OpenCL, which is opened at run time.
 *
 * With DX_DRIVER_HEADERS, the types come from Khronos's header, and every declaration here is
 * checked against it. */
#ifndef DX_RUNTIME_DEVICE_OPENCL_API_H
#define DX_RUNTIME_DEVICE_OPENCL_API_H

#include "runtime/device/imports.h"

#ifdef DX_DRIVER_HEADERS
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#else
typedef struct platform_handle *cl_platform_id;
typedef struct device_handle *cl_device_id;
typedef struct context_handle *cl_context;
typedef struct queue_handle *cl_command_queue;
typedef struct program_handle *cl_program;
typedef struct kernel_handle *cl_kernel;
typedef struct event_handle *cl_event;
#endif

/* clang-format off */
#define DX_OPENCL_CONSTANTS(X) \
    X(CL_DEVICE_TYPE_CPU, 2) \
    X(CL_DEVICE_TYPE_GPU, 4) \
    X(CL_DEVICE_TYPE, 0x1000) \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002) \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    X(CL_DEVICE_NAME, 0x102b) \
    X(CL_DEVICE_SVM_CAPABILITIES, 0x1053) \
    X(CL_PROGRAM_BUILD_LOG, 0x1183) \
    X(CL_MEM_READ_WRITE, 1)

#define DX_OPENCL_FUNCTIONS(X) \
    X(int, clGetPlatformIDs, uint32_t capacity, cl_platform_id *platforms, uint32_t *count) \
    X(int, clGetDeviceIDs, cl_platform_id platform, uint64_t type, uint32_t capacity, \
      cl_device_id *ids, uint32_t *count) \
    X(int, clGetDeviceInfo, cl_device_id id, uint32_t what, size_t capacity, void *value, \
      size_t *size) \
    X(cl_context, clCreateContext, const intptr_t *properties, uint32_t count, \
      const cl_device_id *ids, void (*notify)(const char *, const void *, size_t, void *), \
      void *user, int *error) \
    X(cl_command_queue, clCreateCommandQueueWithProperties, cl_context context, cl_device_id id, \
      const uint64_t *properties, int *error) \
    X(cl_program, clCreateProgramWithSource, cl_context context, uint32_t count, \
      const char **sources, const size_t *lengths, int *error) \
    X(int, clBuildProgram, cl_program program, uint32_t count, const cl_device_id *ids, \
      const char *options, void (*notify)(cl_program, void *), void *user) \
    X(int, clGetProgramBuildInfo, cl_program program, cl_device_id id, uint32_t what, \
      size_t capacity, void *value, size_t *size) \
    X(cl_kernel, clCreateKernel, cl_program program, const char *name, int *error) \
    X(int, clSetKernelArg, cl_kernel kernel, uint32_t index, size_t size, const void *value) \
    X(int, clSetKernelArgSVMPointer, cl_kernel kernel, uint32_t index, const void *pointer) \
    X(int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, uint32_t rank, \
      const size_t *offset, const size_t *threads, const size_t *block, uint32_t wait_count, \
      const cl_event *waits, cl_event *event) \
    X(void *, clSVMAlloc, cl_context context, uint64_t flags, size_t bytes, uint32_t alignment) \
    X(void, clSVMFree, cl_context context, void *memory) \
    X(int, clEnqueueSVMMemcpy, cl_command_queue queue, uint32_t blocks, void *to, \
      const void *from, size_t bytes, uint32_t wait_count, const cl_event *waits, cl_event *event) \
    X(int, clFinish, cl_command_queue queue) \
    X(int, clReleaseKernel, cl_kernel kernel) \
    X(int, clReleaseProgram, cl_program program) \
    X(int, clReleaseCommandQueue, cl_command_queue queue) \
    X(int, clReleaseContext, cl_context context)

DX_DECLARE_CONSTANTS(DX_OPENCL_CONSTANTS)
DX_CHECK_FUNCTIONS(DX_OPENCL_FUNCTIONS)
/* clang-format on */

#endif
