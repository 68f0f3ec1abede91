/* The emulator as a device: compiling, memory and launches. */
#include "runtime/codegen/emulator/emulator.h"
#include "support/testing.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ALLOCATIONS = 2 * DX_MAX_BUFFERS
};

typedef struct state {
    emulation options;
    address_range allocations[MAX_ALLOCATIONS];
} state;

extern char **environ;

/* As C, which differs only in `extern "C"`, and with an entry that has one type for all kernels. */
static void write_source(FILE *file, const char *source, const emulation *options)
{
    static const char linkage[] = "extern \"C\"";
    const char *body = strstr(source, linkage);
    ck_assert_ptr_nonnull(body);
    (void)fprintf(file, "%.*s", (int)(body - source), source);
    body += strlen(linkage);
    if (options->replaced) {
        const char *at = strstr(body, options->replaced);
        ck_assert_msg(at, "the kernel has no '%s'", options->replaced);
        (void)fprintf(file, "%.*s%s", (int)(at - body), body, options->replacement);
        body = at + strlen(options->replaced);
    }
    (void)fprintf(file,
                  "%sUNCHECKED static void run(const int64_t *sizes, int64_t first, int stage, "
                  "void *const *p)\n{ " DX_KERNEL_NAME "(*(arguments *)sizes, first, stage, p[0]",
                  body);
    int count = 0;
    for (const char *at = source; (at = strstr(at, "__restrict__")); at++)
        (void)fprintf(file, ", p[%d]", ++count);
    (void)fprintf(file, "); }\nemulated_kernel emulated = {{0}, run, __start_shared_memory, "
                        "__stop_shared_memory, MOST_THREADS};\n");
}

static bool run_compiler(char *source, char *library, const emulation *options)
{
    char architecture[32];
    (void)snprintf(architecture, sizeof architecture, "-D__CUDA_ARCH__=%d",
                   options->architecture ? options->architecture : 900);
    /* clang-format off */
    char *command[] = {
        "gcc", "-w", "-pipe", "-shared", "-fPIC", "-nostdlib", "-include", EMULATOR_BUILTINS,
        "-fsanitize=kernel-address", "--param=asan-instrumentation-with-call-threshold=0",
        "--param=asan-stack=0", "--param=asan-globals=0", architecture, source, "-o", library,
        "-lgcc", options->contracts ? "-O2" : NULL, "-march=native", "-ffp-contract=fast", NULL};
    /* clang-format on */
    pid_t compiler;
    int status = 1;
    if (posix_spawnp(&compiler, command[0], NULL, NULL, command, environ))
        skip_test("the emulator needs gcc");
    else
        waitpid(compiler, &status, 0);
    return status == 0;
}

static bool compile(dx_device *device, dx_compiled *compiled)
{
    const state *s = device->state;
    char folder[] = "/tmp/dimex-emulator-XXXXXX", source[64], library[64];
    ck_assert_ptr_nonnull(mkdtemp(folder));
    (void)snprintf(source, sizeof source, "%s/kernel.c", folder);
    (void)snprintf(library, sizeof library, "%s/kernel.so", folder);
    FILE *file = fopen(source, "w");
    ck_assert_ptr_nonnull(file);
    write_source(file, compiled->source, &s->options);
    bool is_built = !fclose(file) && run_compiler(source, library, &s->options);
    compiled->module = is_built ? dlopen(library, RTLD_NOW | RTLD_LOCAL) : NULL;
    compiled->kernel = compiled->module ? dlsym(compiled->module, "emulated") : NULL;
    unlink(source);
    unlink(library);
    rmdir(folder);
    return compiled->kernel || !dx_fail(device->ctx, DX_ERROR_DEVICE, "cannot emulate a kernel: %s",
                                        is_built ? dlerror() : "gcc fails");
}

static void discard(dx_device *device, dx_compiled compiled)
{
    (void)device;
    if (compiled.module)
        dlclose(compiled.module);
}

/* The allocation that has this address, or for NULL a free entry. */
static address_range *allocation_of(state *s, const void *pointer)
{
    address_range *a = s->allocations;
    while (a < s->allocations + MAX_ALLOCATIONS &&
           (a->start > (uintptr_t)pointer || (uintptr_t)pointer > a->end))
        a++;
    ck_assert(a < s->allocations + MAX_ALLOCATIONS);
    return a;
}

static bool launch(dx_device *device, dx_call *call)
{
    state *s = device->state;
    address_range buffers[DX_COUNT(call->pointers)] = {0};
    for (int i = 0; i < call->pointer_count; i++) {
        const address_range *a = call->pointers[i] ? allocation_of(s, call->pointers[i]) : NULL;
        if (!a)
            continue;
        /* A launcher's flags have no margins. */
        bool has_margins = a->end - a->start >= 2 * (uintptr_t)s->options.margin;
        buffers[i] = (address_range){(uintptr_t)call->pointers[i],
                                     a->end - (has_margins ? s->options.margin : 0)};
    }
    const char *problem = emulate_launch(call->kernel, call, buffers);
    return !problem || !dx_fail(device->ctx, DX_ERROR_DEVICE, "the kernel %s", problem);
}

static void *allocate(dx_device *device, size_t bytes)
{
    void *memory = NULL;
    ck_assert_int_eq(posix_memalign(&memory, DX_VECTOR_BYTES, bytes), 0);
    *allocation_of(device->state, NULL) =
        (address_range){(uintptr_t)memory, (uintptr_t)memory + bytes};
    return memory;
}

static void release(dx_device *device, void *memory)
{
    *allocation_of(device->state, memory) = (address_range){0};
    free(memory);
}

static bool copy(dx_device *device, void *to, const void *from, size_t bytes)
{
    (void)device;
    memcpy(to, from, bytes);
    return true;
}

static bool wait_for(dx_device *device)
{
    (void)device;
    return true;
}

dx_device *open_emulator(emulation options)
{
    static const dx_driver driver = {sizeof(state), NULL,     NULL,    compile, discard,
                                     launch,        allocate, release, copy,    wait_for};
    dx_device *device = malloc(sizeof *device);
    state *s = malloc(sizeof *s);
    if (!device || !s)
        abort();
    *s = (state){options};
    *device = (dx_device){ctx, DX_BACKEND_CUDA, &driver,
                          s,   "Emulator",      {INT32_MAX, INT32_MAX, DX_MAX_BLOCK, 4}};
    return device;
}
