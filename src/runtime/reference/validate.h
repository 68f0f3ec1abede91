/* Running kernels on random data, and comparing their results with the evaluator's. */
#ifndef DX_RUNTIME_REFERENCE_VALIDATE_H
#define DX_RUNTIME_REFERENCE_VALIDATE_H

#include "runtime/plan/launcher.h"
#include "runtime/reference/evaluate.h"

enum {
    DX_CANARY_BYTES = 256 /* On each side of a buffer. */
};

typedef struct dx_validation {
    /* Given */
    uint64_t seed;
    uint32_t unaligned; /* The buffers that start one element late. */
    int repeats;        /* Of the launch, to time it. */

    /* Found */
    int variant;
    int64_t bytes, elements;
    int64_t undecided;  /* Elements that rounding could make nearly anything. */
    bool has_bad_index; /* As the kernel reports. */
    double seconds;
    char problem[160]; /* Empty if the kernel is right. */
} dx_validation;

/* Runs a group on random data between canaries, and compares it with the evaluator. A wrong result
 * sets `problem`, and does not make the call fail. */
dx_status dx_validate_group(dx_launcher *launcher, size_t group, dx_validation *validation);

/* Validates and times every group. Returns an array for the caller to free, or NULL on failure. */
dx_validation *dx_validate_groups(dx_launcher *launcher, bool *all_right);

/* The symbols among the parameters, and their bound sizes. The caller frees both arrays. */
dx_binding dx_bound_symbols(const dx_launcher *launcher);

#endif
