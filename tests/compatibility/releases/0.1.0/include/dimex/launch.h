#ifndef DIMEX_LAUNCH_H
#define DIMEX_LAUNCH_H
#include <dimex/device.h>
#include <dimex/fusion.h>
#include <dimex/program.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct dx_launcher dx_launcher;
DX_API dx_launcher *dx_launcher_new(const dx_fusion *fusion, dx_device *device);
DX_API void dx_launcher_free(dx_launcher *launcher);
DX_API const dx_program *dx_launcher_program(const dx_launcher *launcher);
DX_API dx_status dx_launcher_bind(dx_launcher *launcher, const int64_t *arguments);
DX_API int64_t dx_launcher_workspace_bytes(const dx_launcher *launcher, size_t group);
DX_API dx_status dx_launcher_launch(dx_launcher *launcher, size_t group, void *const *buffers,
                                    void *workspace, void *stream);
DX_API dx_status dx_launcher_compile(dx_launcher *launcher);
#ifdef __cplusplus
}
#endif
#endif
