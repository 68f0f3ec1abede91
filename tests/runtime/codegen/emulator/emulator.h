/* A CUDA device on the CPU: GCC compiles the kernel's own text, and its threads run as coroutines.
 *
 * Blocks run in random order, and so do a block's threads between barriers and shuffles. A launch
 * fails at an access that is out of bounds or misaligned, at a race in shared memory or a read of
 * it that nothing wrote, and at a barrier or shuffle that some thread does not reach. */
#ifndef TESTS_RUNTIME_CODEGEN_EMULATOR_EMULATOR_H
#define TESTS_RUNTIME_CODEGEN_EMULATOR_EMULATOR_H

#include "runtime/codegen/emulator/hooks.h"
#include "runtime/device/device.h"

typedef struct emulation {
    int architecture; /* 900 unless it is set. */
    size_t margin;    /* At the end of each allocation, which is out of bounds too. */
    bool contracts;   /* Lets the compiler fuse any product with a sum, as NVRTC does. */
    const char *replaced, *replacement; /* Its first occurrence in the kernel's body. */
} emulation;

/* Takes its order from seed_random. */
dx_device *open_emulator(emulation options);

/* threads.c */

typedef struct address_range {
    uintptr_t start, end;
} address_range;

/* `buffers` has a range for each of the call's pointers. Returns what went wrong, or NULL. */
const char *emulate_launch(emulated_kernel *kernel, const dx_call *call,
                           const address_range *buffers);

#endif
