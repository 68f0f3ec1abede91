/* A launcher, as the reports and the tests read it. */
#ifndef DX_RUNTIME_PLAN_LAUNCHER_H
#define DX_RUNTIME_PLAN_LAUNCHER_H

#include "runtime/device/device.h"
#include "runtime/reference/evaluate.h"

#include <dimex/launch.h>

typedef struct dx_launch {
    dx_kernel kernel;
    uint32_t first_result;                 /* In the shape program. */
    int64_t *settings, *bytes, *arguments; /* Among its latest results. */
    void *compiled[DX_VARIANT_COUNT];
} dx_launch;

struct dx_launcher {
    dx_analysis *analysis;
    dx_device *device;
    dx_limits limits;
    dx_program *program;
    dx_launch *launches; /* By group. */
    size_t count;
    int64_t *arguments, *registers, *results;
    int32_t *flags; /* On the device, by group. NULL unless some group checks indices. */
    bool is_bound;
};

/* For limits other than the device's own. */
dx_launcher *dx_launcher_within(const dx_fusion *fusion, dx_device *device, dx_limits limits);

/* Without a shape program, for a caller that computes the launches' figures itself. */
dx_launcher *dx_bare_launcher(const dx_fusion *fusion, dx_device *device);

typedef DX_VEC(dx_expr) dx_exprs;

/* Appends what a launch needs computed, and tells it where the results will be. */
void dx_list_figures(const dx_launch *launch, dx_exprs *figures);
void dx_point_at_figures(dx_launch *launch, int64_t *figures);

/* The variant that the bound sizes pick, or its scalar form if a buffer is not aligned. */
int dx_variant_for(const dx_launch *launch, void *const *buffers);

/* As dx_launcher_check_indices, but it sets the op, or NULL, and does not fail for it. */
dx_status dx_find_bad_index(dx_launcher *launcher, const dx_op **culprit);

/* At the bound sizes: how many stages there are, and the blocks of one. */
int dx_stage_count(const dx_launch *launch);
int64_t dx_stage_blocks(const dx_launch *launch, int stage);

#endif
