#ifndef DIMEX_DEVICE_H
#define DIMEX_DEVICE_H
#include <dimex/context.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct dx_device dx_device;
typedef enum dx_backend {
    DX_BACKEND_CUDA = 0,
    DX_BACKEND_OPENCL = 1
} dx_backend;
DX_API dx_device *dx_device_open(dx_context *ctx, dx_backend backend);
DX_API void dx_device_close(dx_device *device);
DX_API const char *dx_device_name(const dx_device *device);
DX_API size_t dx_device_kernel_count(const dx_device *device);
DX_API void *dx_device_allocate(dx_device *device, size_t bytes);
DX_API void dx_device_release(dx_device *device, void *memory);
DX_API dx_status dx_device_copy(dx_device *device, void *to, const void *from, size_t bytes);
DX_API dx_status dx_device_wait(dx_device *device);
#ifdef __cplusplus
}
#endif
#endif
