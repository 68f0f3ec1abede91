/* Kernels for a fusion plan's groups: compiled once, and launched at any size.
 *
 * Each group has a few variants of its kernel. One shape program checks the guards, and then picks
 * every group's variant and computes its grid, block, workspace and arguments. */
#ifndef DIMEX_LAUNCH_H
#define DIMEX_LAUNCH_H

#include <dimex/device.h>
#include <dimex/fusion.h>
#include <dimex/program.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_launcher dx_launcher;

/* Without a device it plans for the limits of an H100, and cannot launch. Free it before the fusion
 * plan and the device. */
DX_API dx_launcher *dx_launcher_new(const dx_fusion *fusion, dx_device *device);
DX_API void dx_launcher_free(dx_launcher *launcher);

/* Its parameters are those of dx_program_for_graph. The launcher owns it. */
DX_API const dx_program *dx_launcher_program(const dx_launcher *launcher);

/* Runs the program with one argument per parameter. What follows is for these sizes. Sizes that a
 * guard refuses give DX_ERROR_CONTRADICTION. */
DX_API dx_status dx_launcher_bind(dx_launcher *launcher, const int64_t *arguments);

/* -1 if no sizes are bound, or there is no such group. */
DX_API int64_t dx_launcher_workspace_bytes(const dx_launcher *launcher, size_t group);

/* Likewise: the blocks of one stage, which past the device's limit take several launches; and the
 * threads and the shared memory of one block. */
DX_API int64_t dx_launcher_blocks(const dx_launcher *launcher, size_t group);
DX_API int64_t dx_launcher_threads(const dx_launcher *launcher, size_t group);
DX_API int64_t dx_launcher_shared_bytes(const dx_launcher *launcher, size_t group);

/* Queues a group's kernel. `buffers` has its inputs and then its outputs, as device pointers that
 * are aligned to their dtypes; an output overlaps no other buffer. The workspace is aligned to 8
 * bytes, and may hold anything. `stream` is a CUstream, or NULL for the default; with OpenCL, NULL.
 *
 * A variant is compiled when it is first needed. After that, a launch allocates nothing. */
DX_API dx_status dx_launcher_launch(dx_launcher *launcher, size_t group, void *const *buffers,
                                    void *workspace, void *stream);

/* A kernel never reads at a gathered index that is out of range. It takes 0 for that element, and
 * sets a flag on the device. This waits for the device if any group checks indices, and clears the
 * flags. If one was set, it gives DX_ERROR_CONTRADICTION and a message that names the op, and what
 * was computed since the last call is not to be used.
 *
 * For a host that launches a kernel itself: if dx_group_checks_indices, a pointer to an int32
 * follows the buffers. The kernel sets that to 1 + the op's index in the group, or leaves it. */
DX_API dx_status dx_launcher_check_indices(dx_launcher *launcher);

/* Compiles every variant that some size could pick, so that no launch has to. */
DX_API dx_status dx_launcher_compile(dx_launcher *launcher);

#ifdef __cplusplus
}
#endif
#endif
