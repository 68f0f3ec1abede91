/* What dimex calls in the CUDA driver and in NVRTC, which are opened at run time.
 *
 * With DX_DRIVER_HEADERS, the types come from NVIDIA's headers, and every declaration here is
 * checked against them. */
#ifndef DX_RUNTIME_DEVICE_CUDA_API_H
#define DX_RUNTIME_DEVICE_CUDA_API_H

#include "runtime/device/imports.h"

#ifdef DX_DRIVER_HEADERS
#include <cuda.h>
#include <nvrtc.h>
#else
typedef unsigned CUresult, CUdevice_attribute, nvrtcResult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct nvrtc_program *nvrtcProgram;
#endif

/* clang-format off */
#define DX_CUDA_CONSTANTS(X) \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

#define DX_CUDA_FUNCTIONS(X) \
    X(CUresult, cuInit, unsigned flags) \
    X(CUresult, cuDriverGetVersion, int *version) \
    X(CUresult, cuGetErrorString, CUresult error, const char **text) \
    X(CUresult, cuDeviceGet, CUdevice *gpu, int ordinal) \
    X(CUresult, cuDeviceGetName, char *name, int capacity, CUdevice gpu) \
    X(CUresult, cuDeviceGetAttribute, int *value, CUdevice_attribute attribute, CUdevice gpu) \
    X(CUresult, cuDevicePrimaryCtxRetain, CUcontext *context, CUdevice gpu) \
    X(CUresult, cuCtxGetCurrent, CUcontext *context) \
    X(CUresult, cuCtxSetCurrent, CUcontext context) \
    X(CUresult, cuCtxPushCurrent_v2, CUcontext context) \
    X(CUresult, cuCtxPopCurrent_v2, CUcontext *context) \
    X(CUresult, cuCtxGetDevice, CUdevice *gpu) \
    X(CUresult, cuCtxSynchronize, void) \
    X(CUresult, cuModuleLoadData, CUmodule *module, const void *image) \
    X(CUresult, cuModuleGetFunction, CUfunction *kernel, CUmodule module, const char *name) \
    X(CUresult, cuModuleUnload, CUmodule module) \
    X(CUresult, cuLaunchKernel, CUfunction kernel, unsigned grid_x, unsigned grid_y, \
      unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, \
      unsigned dynamic_shared, CUstream stream, void **parameters, void **extra) \
    X(CUresult, cuMemAlloc_v2, CUdeviceptr *memory, size_t bytes) \
    X(CUresult, cuMemFree_v2, CUdeviceptr memory) \
    X(CUresult, cuMemcpyAsync, CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)

#define DX_NVRTC_FUNCTIONS(X) \
    X(const char *, nvrtcGetErrorString, nvrtcResult error) \
    X(nvrtcResult, nvrtcVersion, int *major, int *minor) \
    X(nvrtcResult, nvrtcGetNumSupportedArchs, int *count) \
    X(nvrtcResult, nvrtcGetSupportedArchs, int *architectures) \
    X(nvrtcResult, nvrtcCreateProgram, nvrtcProgram *program, const char *source, \
      const char *name, int header_count, const char *const *headers, \
      const char *const *header_names) \
    X(nvrtcResult, nvrtcCompileProgram, nvrtcProgram program, int option_count, \
      const char *const *options) \
    X(nvrtcResult, nvrtcGetProgramLogSize, nvrtcProgram program, size_t *size) \
    X(nvrtcResult, nvrtcGetProgramLog, nvrtcProgram program, char *log) \
    X(nvrtcResult, nvrtcGetCUBINSize, nvrtcProgram program, size_t *size) \
    X(nvrtcResult, nvrtcGetCUBIN, nvrtcProgram program, char *image) \
    X(nvrtcResult, nvrtcGetPTXSize, nvrtcProgram program, size_t *size) \
    X(nvrtcResult, nvrtcGetPTX, nvrtcProgram program, char *text) \
    X(nvrtcResult, nvrtcDestroyProgram, nvrtcProgram *program)

DX_DECLARE_CONSTANTS(DX_CUDA_CONSTANTS)
DX_CHECK_FUNCTIONS(DX_CUDA_FUNCTIONS)
DX_CHECK_FUNCTIONS(DX_NVRTC_FUNCTIONS)
/* clang-format on */

#endif
