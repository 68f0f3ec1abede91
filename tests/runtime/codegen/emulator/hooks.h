/* How a kernel that is compiled for the CPU calls the emulator. */
#ifndef TESTS_RUNTIME_CODEGEN_EMULATOR_HOOKS_H
#define TESTS_RUNTIME_CODEGEN_EMULATOR_HOOKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct emulator_hooks {
    unsigned (*thread)(void), (*block)(void);
    void (*barrier)(void);
    uint64_t (*shuffle)(uint64_t bits, unsigned mask, int line);
    void (*access)(uintptr_t address, size_t bytes, bool writes);
    void (*fail)(const char *problem);
} emulator_hooks;

/* Each compiled kernel has one, as `emulated`. */
typedef struct emulated_kernel {
    emulator_hooks hooks; /* The emulator sets these. */
    void (*run)(const int64_t *arguments, int64_t first_block, int stage, void *const *pointers);
    const char *shared, *shared_end;
    unsigned max_block;
} emulated_kernel;

#endif
