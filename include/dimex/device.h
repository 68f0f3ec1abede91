/* A GPU, or another device that runs kernels. Its libraries are looked for only when it is opened.
 */
#ifndef DIMEX_DEVICE_H
#define DIMEX_DEVICE_H

#include <dimex/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_device dx_device;

typedef enum dx_backend {
    DX_BACKEND_CUDA = 0,  /* The thread's current context, or else the primary one of GPU 0. */
    DX_BACKEND_OPENCL = 1 /* The first device with shared virtual memory; a GPU if there is one. */
} dx_backend;

/* Fails with DX_ERROR_DEVICE if a library or the device is missing. Close it before the context.
 * A CUDA device keeps the CUDA context that it was opened in, whichever thread uses it later. */
DX_API dx_device *dx_device_open(dx_context *ctx, dx_backend backend);
DX_API void dx_device_close(dx_device *device);

DX_API const char *dx_device_name(const dx_device *device);

/* How many kernels it has compiled. Groups with the same source share one. */
DX_API size_t dx_device_kernel_count(const dx_device *device);

/* With CUDA, a host may use its own memory and streams in place of the next four. */
DX_API void *dx_device_allocate(dx_device *device, size_t bytes);
DX_API void dx_device_release(dx_device *device, void *memory);

/* Queues a copy on the default stream. Either side may be the host's memory. */
DX_API dx_status dx_device_copy(dx_device *device, void *to, const void *from, size_t bytes);

/* Returns when all that was queued is done. */
DX_API dx_status dx_device_wait(dx_device *device);

#ifdef __cplusplus
}
#endif
#endif
