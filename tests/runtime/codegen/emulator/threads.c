/* The threads of a launch, and the checks of what they touch. */
#include "runtime/codegen/emulator/emulator.h"
#include "support/random.h"

#include <ucontext.h>

enum {
    STACK_BYTES = 65536,
    MAX_SHARED = 49152,
    SEVERAL = -1 /* In place of a thread. */
};

typedef struct thread {
    ucontext_t context;
    uint64_t offered[2]; /* To shuffles in turn, since a thread may be one shuffle ahead. */
    unsigned shuffles;
} thread;

/* Who last wrote and read a byte of shared memory. A phase ends at each barrier. */
typedef struct history {
    uint64_t written_in, read_in;
    int writer, reader;
} history;

typedef struct warp {
    int waiting, line;
} warp;

static struct {
    const emulated_kernel *kernel;
    const dx_call *call;
    const address_range *buffers;
    const char *problem;
    ucontext_t scheduler;
    unsigned block, at_barrier, finished;
    int current, ready[DX_MAX_BLOCK], ready_count;
    uint64_t phase, first_phase;
    warp warps[DX_MAX_BLOCK / DX_WARP];
    thread threads[DX_MAX_BLOCK];
    history shared[MAX_SHARED];
    char *stacks;
} now;

static void yield(void)
{
    swapcontext(&now.threads[now.current].context, &now.scheduler);
}

/* The thread is never resumed. */
static void fail(const char *problem)
{
    now.problem = problem;
    yield();
}

static unsigned thread_number(void)
{
    return (unsigned)now.current;
}

static unsigned block_number(void)
{
    return now.block;
}

static void wake(int first, int count)
{
    for (int i = first; i < first + count; i++)
        now.ready[now.ready_count++] = i;
}

static void barrier(void)
{
    if (++now.at_barrier == now.call->block) {
        now.at_barrier = 0;
        now.phase++;
        wake(0, (int)now.call->block);
    }
    yield();
}

static uint64_t shuffle(uint64_t bits, unsigned mask, int line)
{
    thread *own = &now.threads[now.current];
    warp *w = &now.warps[now.current / DX_WARP];
    unsigned turn = own->shuffles++ % 2;
    if (mask >= DX_WARP || (w->waiting && w->line != line))
        fail("shuffles outside a whole warp");
    own->offered[turn] = bits;
    w->line = line;
    if (++w->waiting == DX_WARP) {
        w->waiting = 0;
        wake(now.current / DX_WARP * DX_WARP, DX_WARP);
    }
    yield();
    return now.threads[(unsigned)now.current ^ mask].offered[turn];
}

static void touch_shared(history *h, bool writes)
{
    if ((h->written_in == now.phase && h->writer != now.current) ||
        (writes && h->read_in == now.phase && h->reader != now.current))
        fail("has a race in shared memory");
    if (writes) {
        h->written_in = now.phase;
        h->writer = now.current;
        return;
    }
    if (h->written_in < now.first_phase)
        fail("reads shared memory before it is written, in a race or never");
    h->reader = h->read_in == now.phase && h->reader != now.current ? SEVERAL : now.current;
    h->read_in = now.phase;
}

static bool is_within(address_range range, uintptr_t address, size_t bytes)
{
    return address >= range.start && address + bytes <= range.end;
}

static char *stack_of(int number)
{
    return now.stacks + (size_t)number * STACK_BYTES;
}

static void check_access(uintptr_t address, size_t bytes, bool writes)
{
    if (address - (uintptr_t)stack_of(now.current) < STACK_BYTES)
        return;
    if (address % (bytes < DX_VECTOR_BYTES ? bytes : DX_VECTOR_BYTES))
        fail("makes a misaligned access");
    for (int i = 0; i < now.call->pointer_count; i++)
        if (is_within(now.buffers[i], address, bytes))
            return;
    address_range shared = {(uintptr_t)now.kernel->shared, (uintptr_t)now.kernel->shared_end};
    if (!is_within(shared, address, bytes))
        fail(writes ? "writes out of bounds" : "reads out of bounds");
    for (size_t i = 0; i < bytes; i++)
        touch_shared(&now.shared[address - shared.start + i], writes);
}

static void run_thread(void)
{
    now.kernel->run(now.call->arguments, now.call->first_block, now.call->stage,
                    now.call->pointers);
    now.finished++;
    yield();
}

static void start_thread(int number)
{
    thread *t = &now.threads[number];
    t->shuffles = 0;
    getcontext(&t->context);
    t->context.uc_stack = (stack_t){.ss_sp = stack_of(number), .ss_size = STACK_BYTES};
    t->context.uc_link = NULL;
    makecontext(&t->context, run_thread, 0);
}

static int take_any(int *list, int count)
{
    int *chosen = &list[random_between(0, count - 1)], taken = *chosen;
    *chosen = list[count - 1];
    return taken;
}

static void run_block(void)
{
    now.first_phase = ++now.phase;
    now.at_barrier = now.finished = 0;
    now.ready_count = 0;
    memset(now.warps, 0, sizeof now.warps);
    for (int i = 0; i < (int)now.call->block; i++)
        start_thread(i);
    wake(0, (int)now.call->block);
    while (now.ready_count && !now.problem) {
        now.current = take_any(now.ready, now.ready_count--);
        swapcontext(&now.scheduler, &now.threads[now.current].context);
    }
    if (!now.problem && now.finished < now.call->block)
        now.problem = "waits for a thread that never comes";
}

const char *emulate_launch(emulated_kernel *kernel, const dx_call *call,
                           const address_range *buffers)
{
    if (call->block > kernel->max_block || kernel->shared_end - kernel->shared > MAX_SHARED)
        return "asks for too large a block";
    kernel->hooks =
        (emulator_hooks){thread_number, block_number, barrier, shuffle, check_access, fail};
    now.kernel = kernel;
    now.call = call;
    now.buffers = buffers;
    now.stacks = now.stacks ? now.stacks : malloc((size_t)DX_MAX_BLOCK * STACK_BYTES);
    int *blocks = malloc(call->grid * sizeof *blocks);
    now.problem = blocks && now.stacks ? NULL : "is too large to emulate";
    for (int i = 0; blocks && i < (int)call->grid; i++)
        blocks[i] = i;
    for (int left = (int)call->grid; blocks && left && !now.problem; left--) {
        now.block = (unsigned)take_any(blocks, left);
        run_block();
    }
    free(blocks);
    return now.problem;
}
