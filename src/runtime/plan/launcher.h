/* A launcher, as the reports and the tests read it. */
#ifndef DX_RUNTIME_PLAN_LAUNCHER_H
#define DX_RUNTIME_PLAN_LAUNCHER_H

#include "runtime/device/device.h"
#include "runtime/reference/evaluate.h"

#include <dimex/launch.h>

typedef struct dx_launch {
    dx_kernel kernel;
    uint32_t first_result;                /* In the shape program. */
    int64_t *figures, *bytes, *arguments; /* Among its latest results. */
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
    bool is_bound;
};

/* For limits other than the device's own. */
dx_launcher *dx_launcher_within(const dx_fusion *fusion, dx_device *device, dx_limits limits);

/* The variant that the bound sizes pick, or its scalar twin if a buffer is not aligned. */
int dx_variant_for(const dx_launch *launch, void *const *buffers);

/* At the bound sizes: how many stages there are, and the blocks of one. */
int dx_stage_count(const dx_launch *launch);
int64_t dx_stage_blocks(const dx_launch *launch, int stage);

/* validation.c */

typedef struct dx_validation {
    /* Given */
    uint64_t seed;
    uint32_t unaligned; /* The buffers that start one element late. */
    int repeats;        /* Of the launch, to time it. */

    /* Found */
    int variant;
    int64_t bytes, elements;
    int64_t undecided; /* Elements that rounding could make nearly anything. */
    double seconds;
    char problem[160]; /* Empty if the kernel is right. */
} dx_validation;

/* Runs a group on random data between canaries, and compares it with the evaluator. A wrong result
 * is a problem of the validation's, and no failure of this call. */
dx_status dx_validate_group(dx_launcher *launcher, size_t group, dx_validation *validation);

/* The symbols among the parameters, and their bound sizes. The caller frees both arrays. */
dx_binding dx_bound_symbols(const dx_launcher *launcher);

#endif
