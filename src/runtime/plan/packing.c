/* Each buffer in turn takes the lowest gap among those placed before it that are live with it. The
 * largest go first. While the arena is well above the peak, the buffers that stick out are moved
 * ahead in the order, and all are placed again. */
#include "runtime/plan/packing.h"

#include "base/vec.h"

#define MAX_ARENA (INT64_C(1) << 60)

enum {
    MAX_ROUNDS = 48,
    SLACK_SHIFT = 6,     /* An arena within 1/64 of the peak is good enough. */
    BASE_WORK = 1 << 22, /* Neighbours looked at, in all rounds. Past that, the slots stand. */
    WORK_PER_EXTENT = 32
};

typedef struct turn {
    double priority;
    uint32_t index;
    bool goes_low;
} turn;

typedef struct taken {
    int64_t start, end;
} taken;

typedef struct packer {
    dx_context *ctx;
    dx_extent *extents;
    uint32_t count, last_stage;
    int64_t floor, peak; /* Below the floor lie those that are live throughout. */
    size_t *starts;      /* Where each extent's neighbours start in the list. */
    uint32_t *neighbours, *live;
    int64_t *offsets; /* Of this round, or -1. */
    turn *turns;
    taken *taken;
} packer;

static int64_t aligned(int64_t offset, int64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* The plan to beat, which costs no search: the slots, end to end. */
static int64_t lay_slots(packer *p)
{
    uint32_t slot_count = 0;
    for (uint32_t i = 0; i < p->count; i++)
        slot_count = p->extents[i].slot < slot_count ? slot_count : p->extents[i].slot + 1;
    dx_extent *slots = dx_alloc_zeroed(p->ctx, (size_t)slot_count + 1, sizeof *slots);
    if (!slots)
        return -1;
    for (const dx_extent *e = p->extents; e < p->extents + p->count; e++) {
        dx_extent *slot = &slots[e->slot];
        slot->bytes = e->bytes > slot->bytes ? e->bytes : slot->bytes;
        slot->alignment = e->alignment > slot->alignment ? e->alignment : slot->alignment;
    }
    int64_t end = 0;
    for (dx_extent *slot = slots; slot < slots + slot_count; slot++) {
        slot->offset = slot->alignment ? aligned(end, slot->alignment) : end;
        end = slot->offset + slot->bytes;
    }
    for (uint32_t i = 0; i < p->count; i++)
        p->extents[i].offset = slots[p->extents[i].slot].offset;
    free(slots);
    return end;
}

static bool lasts(const packer *p, const dx_extent *e)
{
    return e->first == p->extents[0].first && e->last == p->last_stage;
}

/* Counts each extent's neighbours, or lists them once there is room. Finds the peak too. False if
 * there are more than the limit. */
static bool sweep(packer *p, size_t limit)
{
    size_t pairs = 0;
    for (uint32_t i = 0, live = 0; i < p->count && pairs <= limit; i++) {
        if (lasts(p, &p->extents[i]) || !p->extents[i].bytes)
            continue;
        int64_t in_use = p->floor + p->extents[i].bytes;
        uint32_t kept = 0;
        for (uint32_t j = 0; j < live; j++) {
            uint32_t other = p->live[j];
            if (p->extents[other].last < p->extents[i].first)
                continue;
            p->live[kept++] = other;
            in_use += p->extents[other].bytes;
            if (p->neighbours) {
                p->neighbours[--p->starts[i]] = other;
                p->neighbours[--p->starts[other]] = i;
            } else {
                p->starts[i]++;
                p->starts[other]++;
            }
        }
        pairs += 2 * (size_t)kept;
        p->live[kept] = i;
        live = kept + 1;
        p->peak = in_use > p->peak ? in_use : p->peak;
    }
    return pairs <= limit;
}

static int by_start(const void *a, const void *b)
{
    const taken *x = a, *y = b;
    return (x->start > y->start) - (x->start < y->start);
}

static int by_priority(const void *a, const void *b)
{
    const turn *x = a, *y = b;
    if (x->goes_low != y->goes_low)
        return y->goes_low - x->goes_low;
    return x->priority != y->priority ? (x->priority < y->priority) - (x->priority > y->priority)
                                      : (x->index > y->index) - (x->index < y->index);
}

static int64_t lowest_gap(const packer *p, uint32_t index)
{
    const dx_extent *e = &p->extents[index];
    size_t count = 0;
    for (size_t i = p->starts[index]; i < p->starts[index + 1]; i++) {
        int64_t offset = p->offsets[p->neighbours[i]];
        if (offset >= 0)
            p->taken[count++] = (taken){offset, offset + p->extents[p->neighbours[i]].bytes};
    }
    qsort(p->taken, count, sizeof *p->taken, by_start);
    int64_t offset = aligned(p->floor, e->alignment);
    for (size_t i = 0; i < count && p->taken[i].start < offset + e->bytes; i++)
        offset = p->taken[i].end > offset ? aligned(p->taken[i].end, e->alignment) : offset;
    return offset;
}

static int64_t place_all(packer *p)
{
    int64_t end = p->floor;
    qsort(p->turns, p->count, sizeof *p->turns, by_priority);
    for (uint32_t i = 0; i < p->count; i++)
        p->offsets[i] = lasts(p, &p->extents[i]) ? p->offsets[i] : -1;
    for (turn *t = p->turns; t < p->turns + p->count; t++) {
        const dx_extent *e = &p->extents[t->index];
        if (lasts(p, e))
            continue;
        p->offsets[t->index] = e->bytes ? lowest_gap(p, t->index) : 0;
        int64_t top = p->offsets[t->index] + e->bytes;
        end = top > end ? top : end;
        t->priority *= top > p->peak ? 1.5 : 1;
    }
    return end;
}

static int64_t improve(packer *p, int64_t best)
{
    size_t work = BASE_WORK + WORK_PER_EXTENT * (size_t)p->count;
    for (uint32_t i = 0; i < p->count; i++) {
        const dx_extent *e = &p->extents[i];
        p->turns[i] = (turn){(double)e->bytes, i, e->goes_low};
        p->offsets[i] = aligned(p->floor, e->alignment);
        p->floor = lasts(p, e) ? p->offsets[i] + e->bytes : p->floor;
    }
    p->peak = p->floor;
    if (!sweep(p, work))
        return best;
    for (uint32_t i = 1; i <= p->count; i++)
        p->starts[i] += p->starts[i - 1];
    p->neighbours = dx_alloc_zeroed(p->ctx, p->starts[p->count] + 1, sizeof *p->neighbours);
    if (!p->neighbours || !sweep(p, work))
        return best;
    size_t rounds = work / (p->starts[p->count] + p->count) + 1;
    for (size_t round = 0; round < rounds && round < MAX_ROUNDS; round++) {
        int64_t end = place_all(p);
        for (uint32_t i = 0; end <= best && i < p->count; i++)
            p->extents[i].offset = p->offsets[i];
        best = end < best ? end : best;
        if (best <= p->peak + (p->peak >> SLACK_SHIFT))
            break;
    }
    return best;
}

int64_t dx_pack(dx_context *ctx, dx_extent *extents, uint32_t count)
{
    packer p = {ctx, extents, count};
    int64_t room = MAX_ARENA;
    for (uint32_t i = 0; i < count; i++) {
        if (extents[i].bytes < 0 || extents[i].bytes > room - extents[i].alignment) {
            dx_fail(ctx, DX_ERROR_LIMIT, "a buffer's size is negative, or all exceed 2**60 bytes");
            return -1;
        }
        room -= extents[i].bytes + extents[i].alignment;
        p.last_stage = extents[i].last > p.last_stage ? extents[i].last : p.last_stage;
    }
    if (!count)
        return 0;
    int64_t size = lay_slots(&p);
    p.starts = dx_alloc_zeroed(ctx, (size_t)count + 1, sizeof *p.starts);
    p.live = dx_alloc_zeroed(ctx, count, sizeof *p.live);
    p.offsets = dx_alloc_zeroed(ctx, count, sizeof *p.offsets);
    p.turns = dx_alloc_zeroed(ctx, count, sizeof *p.turns);
    p.taken = dx_alloc_zeroed(ctx, count, sizeof *p.taken);
    if (size >= 0 && p.starts && p.live && p.offsets && p.turns && p.taken)
        size = improve(&p, size);
    free(p.starts);
    free(p.live);
    free(p.offsets);
    free(p.turns);
    free(p.taken);
    free(p.neighbours);
    return ctx->out_of_memory ? -1 : size;
}
