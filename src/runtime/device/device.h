/* A device, and what each back end does for it. */
#ifndef DX_RUNTIME_DEVICE_DEVICE_H
#define DX_RUNTIME_DEVICE_DEVICE_H

#include "runtime/device/imports.h"
#include "runtime/plan/kernel.h"

/* One launch of a kernel from dx_kernel_source. */
typedef struct dx_call {
    void *kernel, *stream;
    uint32_t grid, block;
    int64_t *arguments;
    size_t argument_count;
    int64_t first_block;
    int32_t stage;
    int pointer_count;
    void *pointers[2 + DX_MAX_BUFFERS]; /* The workspace, the buffers, and perhaps a flag. */
} dx_call;

typedef struct dx_compiled {
    char *source;
    void *module, *kernel;
} dx_compiled;

/* A function that returns false has left its message in the context. */
typedef struct dx_driver {
    size_t state_size;
    bool (*open)(dx_device *device);  /* Sets the name and the limits. */
    void (*close)(dx_device *device); /* Optional. Also after `open` has failed. */
    bool (*compile)(dx_device *device, dx_compiled *compiled);
    void (*discard)(dx_device *device, dx_compiled compiled); /* Also after `compile` has failed. */
    bool (*launch)(dx_device *device, dx_call *call);
    void *(*allocate)(dx_device *device, size_t bytes);
    void (*release)(dx_device *device, void *memory);
    bool (*copy)(dx_device *device, void *to, const void *from, size_t bytes);
    bool (*wait)(dx_device *device);
} dx_driver;

extern const dx_driver dx_cuda_driver, dx_opencl_driver;

enum {
    DX_MAX_DEVICE_NAME = 256
};

struct dx_device {
    dx_context *ctx;
    dx_backend backend;
    const dx_driver *driver;
    void *state;
    char name[DX_MAX_DEVICE_NAME];
    dx_limits limits;
    DX_VEC(dx_compiled) compiled;
};

/* Takes over the source, and compiles it unless it has before. NULL on failure. */
void *dx_device_kernel(dx_device *device, char *source);

/* How NVRTC compiles for a GPU. An architecture is 10 * major + minor. */
typedef struct dx_cuda_target {
    int architecture; /* 0 if there is no way. */
    bool is_ptx;      /* Which the driver compiles further. */
} dx_cuda_target;

/* Versions are 1000 * major + 10 * minor, and `known` are NVRTC's architectures. */
dx_cuda_target dx_cuda_target_for(int gpu, int driver_version, int nvrtc_version, const int *known,
                                  int count);

#endif
