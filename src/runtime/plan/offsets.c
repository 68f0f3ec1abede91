/* Where in one arena each buffer lies. */
#include "runtime/plan/memory.h"
#include "runtime/plan/packing.h"

enum {
    WIDEST_ELEMENT = 8,
    MAX_ALIGNMENT = 1 << 30
};

struct dx_placement {
    const dx_memory *memory;
    int64_t bytes;
    dx_extent extents[]; /* By buffer. */
};

static dx_extent extent_of(const dx_memory *memory, dx_lifetime buffer, int64_t bytes,
                           int64_t alignment)
{
    int64_t width =
        buffer.owner
            ? dx_dtype_info_of(dx_current_shape(memory->analysis, buffer.owner)->dtype)->bytes
            : WIDEST_ELEMENT;
    return (dx_extent){buffer.first, buffer.last, buffer.slot, .bytes = bytes,
                       .alignment = width > alignment ? width : alignment};
}

/* Buffers whose sizes depend on contents keep their slots, which lie above all the fixed buffers
 * that are live with any of them. Returns where the slots end. */
static dx_expr stack_slots(dx_memory *memory, const dx_extent *extents, dx_expr *slots)
{
    dx_env *env = dx_env_of(memory->analysis);
    int64_t floor = 0, bytes;
    for (uint32_t i = 0; i < memory->buffers.count; i++) {
        dx_lifetime *buffer = &memory->buffers.items[i];
        if (!dx_int_value(env, buffer->bytes, &bytes))
            slots[buffer->slot] = slots[buffer->slot]
                                      ? dx_max(env, slots[buffer->slot], buffer->bytes)
                                      : buffer->bytes;
        else if (extents[i].goes_low && extents[i].offset + bytes > floor)
            floor = extents[i].offset + bytes;
    }
    dx_expr end = dx_int(env, floor);
    for (uint32_t i = 0; i < memory->slots.count; i++) {
        dx_expr start = end;
        end = slots[i] ? dx_add(env, end, slots[i]) : end;
        slots[i] = start;
    }
    return end;
}

/* False if a size depends on an input's dim, which the slots are then left to serve. */
static bool list_fixed(const dx_memory *memory, dx_extent *extents)
{
    uint32_t first = UINT32_MAX, last = 0;
    for (uint32_t i = 0; i < memory->buffers.count; i++) {
        dx_lifetime buffer = memory->buffers.items[i];
        int64_t bytes = 0;
        if (!dx_int_value(dx_env_of(memory->analysis), buffer.bytes, &bytes)) {
            if (!buffer.bytes || dx_is_closed(memory->analysis, buffer.bytes))
                return false;
            bytes = 0;
            first = buffer.first < first ? buffer.first : first;
            last = buffer.last > last ? buffer.last : last;
        }
        if (bytes < 0 || bytes > INT64_MAX / 16 / memory->buffers.count)
            return false;
        extents[i] = extent_of(memory, buffer, bytes, 1);
    }
    for (uint32_t i = 0; i < memory->buffers.count; i++)
        extents[i].goes_low = first <= last && extents[i].first <= last && extents[i].last >= first;
    return true;
}

static void pack_fixed(dx_memory *memory, dx_extent *extents, dx_expr *slots)
{
    dx_env *env = dx_env_of(memory->analysis);
    int64_t fixed = dx_pack(dx_analysis_context(memory->analysis), extents, memory->buffers.count),
            bytes;
    dx_expr arena = fixed < 0
                        ? DX_NO_EXPR
                        : dx_max(env, dx_int(env, fixed), stack_slots(memory, extents, slots));
    if (!arena)
        return;
    memory->arena = arena;
    memory->is_packed = true;
    for (uint32_t i = 0; i < memory->buffers.count; i++) {
        dx_lifetime *buffer = &memory->buffers.items[i];
        buffer->offset = dx_int_value(env, buffer->bytes, &bytes) ? dx_int(env, extents[i].offset)
                                                                  : slots[buffer->slot];
    }
}

void dx_assign_offsets(dx_memory *memory)
{
    dx_context *ctx = dx_analysis_context(memory->analysis);
    dx_expr *slots = dx_alloc_zeroed(ctx, memory->slots.count + 1U, sizeof *slots);
    dx_extent *extents = dx_alloc_zeroed(ctx, memory->buffers.count + 1U, sizeof *extents);
    memory->starts = dx_alloc_zeroed(ctx, memory->slots.count + 1U, sizeof *memory->starts);
    dx_long_sum total = {0};
    for (uint32_t i = 0; i < memory->slots.count; i++)
        dx_accumulate(dx_env_of(memory->analysis), &total, memory->slots.items[i]);
    memory->arena = memory->total = dx_accumulated(dx_env_of(memory->analysis), &total);
    if (slots && extents && !ctx->out_of_memory && memory->total && list_fixed(memory, extents))
        pack_fixed(memory, extents, slots);
    free(slots);
    free(extents);
}

dx_expr dx_memory_arena_bytes(const dx_memory *memory)
{
    return memory ? dx_present(dx_env_of(memory->analysis), memory->arena) : DX_NO_EXPR;
}

/* Each is as long as all slots before it, so none is worked out unasked. */
static dx_expr start_of(const dx_memory *memory, uint32_t slot)
{
    uint32_t known = slot;
    for (memory->starts[0] = DX_ZERO; !memory->starts[known];)
        known--;
    for (uint32_t i = known; i < slot; i++)
        memory->starts[i + 1] =
            dx_add(dx_env_of(memory->analysis), memory->starts[i], memory->slots.items[i]);
    return memory->starts[slot];
}

dx_expr dx_memory_offset_of(const dx_memory *memory, const dx_value *value)
{
    const dx_lifetime *buffer = dx_buffer_holding(memory, value);
    return buffer ? dx_present(dx_env_of(memory->analysis),
                               memory->is_packed ? buffer->offset : start_of(memory, buffer->slot))
                  : DX_NO_EXPR;
}

dx_placement *dx_memory_place(const dx_memory *memory, const dx_expr *symbols, const int64_t *sizes,
                              size_t count, int64_t alignment)
{
    if (!memory)
        return NULL;
    dx_context *ctx = dx_analysis_context(memory->analysis);
    if (alignment < 1 || alignment > MAX_ALIGNMENT || alignment & (alignment - 1)) {
        dx_fail(ctx, DX_ERROR_ARGUMENT, "an alignment is a power of two, up to 2**30");
        return NULL;
    }
    dx_placement *placement =
        dx_alloc_zeroed(ctx, 1, sizeof *placement + memory->buffers.count * sizeof(dx_extent));
    bool is_sized = placement != NULL;
    for (uint32_t i = 0; is_sized && i < memory->buffers.count; i++) {
        dx_lifetime buffer = memory->buffers.items[i];
        int64_t bytes = 0;
        is_sized = dx_expr_evaluate(ctx, buffer.bytes, symbols, sizes, count, &bytes) == DX_OK;
        placement->extents[i] = extent_of(memory, buffer, bytes, alignment);
    }
    if (is_sized) {
        placement->memory = memory;
        placement->bytes = dx_pack(ctx, placement->extents, memory->buffers.count);
    }
    if (is_sized && placement->bytes >= 0)
        return placement;
    free(placement);
    return NULL;
}

void dx_placement_free(dx_placement *placement)
{
    free(placement);
}

int64_t dx_placement_bytes(const dx_placement *placement)
{
    return placement ? placement->bytes : -1;
}

int64_t dx_placement_offset_of(const dx_placement *placement, const dx_value *value)
{
    const dx_lifetime *buffer = placement ? dx_buffer_holding(placement->memory, value) : NULL;
    return buffer ? placement->extents[buffer - placement->memory->buffers.items].offset : -1;
}
