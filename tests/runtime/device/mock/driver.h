/* A stand-in for the CUDA driver, which runs nothing and records what it is asked. */
#ifndef TESTS_RUNTIME_DEVICE_MOCK_DRIVER_H
#define TESTS_RUNTIME_DEVICE_MOCK_DRIVER_H

#include "runtime/device/cuda_api.h"

enum {
    MOCK_MAX_LAUNCHES = 16
};

typedef struct mock_launch {
    void *kernel, *stream, *workspace, *first_buffer;
    CUcontext context;
    unsigned grid, block;
    int64_t columns, first_block;
    int stage;
} mock_launch;

typedef struct mock_state {
    int init_error, launch_error; /* What those calls return. */
    int version, architecture;    /* 13000 and 90 unless they are set. */
    int ptx_architecture;         /* Of the latest module, if that was PTX. */
    int modules, launch_count;
    mock_launch launches[MOCK_MAX_LAUNCHES];
} mock_state;

mock_state *mock_cuda(void);

/* Each of the four GPUs has one context, and each thread a stack of them. */
CUcontext mock_context(CUdevice gpu);

#define MOCK_DECLARE(result, name, ...) result name(__VA_ARGS__);
DX_CUDA_FUNCTIONS(MOCK_DECLARE)

/* NVRTC asks whatever driver is loaded for its cache of kernels. */
CUresult cuGetExportTable(const void **table, const void *id);

#endif
