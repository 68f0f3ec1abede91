#include "runtime/device/device.h"

#include <dlfcn.h>

bool dx_has_library(const char *file)
{
    return dlopen(file, RTLD_NOW | RTLD_LOCAL) != NULL;
}

bool dx_import_library(dx_context *ctx, const char *what, const char *file,
                       const dx_import *imports, void *functions)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return !dx_fail(ctx, DX_ERROR_DEVICE, "cannot load %s: %s", what, dlerror());
    for (; imports->name; imports++) {
        void *function = dlsym(library, imports->name);
        if (!function)
            return !dx_fail(ctx, DX_ERROR_DEVICE, "%s is too old: it lacks %s", what,
                            imports->name);
        memcpy((char *)functions + imports->offset, &function, sizeof function);
    }
    return true;
}

dx_device *dx_device_open(dx_context *ctx, dx_backend backend)
{
    if (ctx && backend != DX_BACKEND_CUDA && backend != DX_BACKEND_OPENCL) {
        dx_fail(ctx, DX_ERROR_ARGUMENT, "there is no back end %d", (int)backend);
        return NULL;
    }
    dx_device *device = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *device) : NULL;
    if (!device)
        return NULL;
    device->ctx = ctx;
    device->backend = backend;
    device->driver = backend == DX_BACKEND_CUDA ? &dx_cuda_driver : &dx_opencl_driver;
    device->state = dx_alloc_zeroed(ctx, 1, device->driver->state_size);
    device->limits.max_narrow = INT32_MAX;
    if (device->state && device->driver->open(device))
        return device;
    dx_device_close(device);
    return NULL;
}

void dx_device_close(dx_device *device)
{
    if (!device)
        return;
    for (uint32_t i = 0; i < device->compiled.count; i++) {
        device->driver->discard(device, device->compiled.items[i]);
        free(device->compiled.items[i].source);
    }
    if (device->state && device->driver->close)
        device->driver->close(device);
    free(device->compiled.items);
    free(device->state);
    free(device);
}

void *dx_device_kernel(dx_device *device, char *source)
{
    for (uint32_t i = 0; source && i < device->compiled.count; i++) {
        if (strcmp(device->compiled.items[i].source, source) == 0) {
            free(source);
            return device->compiled.items[i].kernel;
        }
    }
    dx_compiled compiled = {.source = source};
    if (source && device->driver->compile(device, &compiled) &&
        dx_vec_push(device->ctx, device->compiled, compiled))
        return compiled.kernel;
    device->driver->discard(device, compiled);
    free(source);
    return NULL;
}

const char *dx_device_name(const dx_device *device)
{
    return device ? device->name : NULL;
}

size_t dx_device_kernel_count(const dx_device *device)
{
    return device ? device->compiled.count : 0;
}

void *dx_device_allocate(dx_device *device, size_t bytes)
{
    return device ? device->driver->allocate(device, bytes ? bytes : 1) : NULL;
}

void dx_device_release(dx_device *device, void *memory)
{
    if (device && memory)
        device->driver->release(device, memory);
}

dx_status dx_device_copy(dx_device *device, void *to, const void *from, size_t bytes)
{
    if (!device)
        return DX_ERROR_ARGUMENT;
    if (bytes && (!to || !from))
        return dx_fail(device->ctx, DX_ERROR_ARGUMENT, "a copy needs two pointers");
    return !bytes || device->driver->copy(device, to, from, bytes) ? DX_OK : DX_ERROR_DEVICE;
}

dx_status dx_device_wait(dx_device *device)
{
    return !device ? DX_ERROR_ARGUMENT : device->driver->wait(device) ? DX_OK : DX_ERROR_DEVICE;
}
