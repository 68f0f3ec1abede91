/* Where a plan's buffers lie.
 *
 * The memory plan says which buffers share a slot. Those of one slot whose sizes are known in the
 * same phase share an area, and each phase's areas lie after those of the one before. */
#include "runtime/plan/memory.h"
#include "runtime/plan/plan.h"

/* False on overflow. */
static bool advance(int64_t *end, int64_t bytes)
{
    return bytes >= 0 && !__builtin_add_overflow(*end, bytes, end) &&
           !__builtin_add_overflow(*end, -*end & (DX_PLAN_ALIGNMENT - 1), end);
}

void dx_add_to_weights(dx_plan *plan, dx_location *location)
{
    int64_t bytes = dx_plan_bytes(plan, location->value);
    location->is_on_device = true;
    location->offset = plan->weight_bytes;
    if (plan->weight_bytes < 0 || !advance(&plan->weight_bytes, bytes))
        plan->weight_bytes = -1;
}

/* The lifetimes are those of the plan's own steps, which may have split a group up. */
static dx_memory *plan_memory(dx_plan *plan, const dx_fusion *fusion)
{
    dx_fusion stepped = *fusion;
    memset(&stepped.stages, 0, sizeof stepped.stages);
    for (const dx_step *s = plan->steps.items; s < plan->steps.items + plan->steps.count; s++)
        if ((s->stage.group || s->stage.op) && !s->runs_once)
            (void)dx_vec_push(plan->ctx, stepped.stages, s->stage);
    dx_memory *memory = plan->ctx->out_of_memory ? NULL : dx_memory_plan(&stepped);
    free(stepped.stages.items);
    return memory;
}

static uint32_t new_area(dx_plan *plan)
{
    return dx_vec_push(plan->ctx, plan->areas, (dx_area){0}) ? plan->areas.count - 1 : 0;
}

/* `areas` has each slot's latest, plus 1. */
static void assign_phase(dx_plan *plan, dx_phase *phase, const dx_memory *memory, uint32_t *areas)
{
    phase->first_area = plan->areas.count;
    for (uint32_t i = 0; i < phase->buffers.count; i++) {
        dx_location *buffer = phase->buffers.items[i];
        bool shares = buffer->storage == DX_STORAGE_ARENA && !buffer->is_written_twice;
        int64_t slot = shares ? dx_memory_slot_of(memory, buffer->value) : -1;
        if (slot >= 0 && areas[slot] <= phase->first_area)
            areas[slot] = new_area(plan) + 1;
        buffer->area = slot >= 0 ? areas[slot] - 1 : new_area(plan);
    }
    phase->last_area = new_area(plan);
}

bool dx_assign_areas(dx_plan *plan, const dx_fusion *fusion)
{
    for (dx_location *l = plan->locations; l < plan->locations + plan->value_count; l++)
        if (l->is_on_device && (l->storage == DX_STORAGE_ARENA || l->storage == DX_STORAGE_SIZES))
            (void)dx_vec_push(plan->ctx, plan->phases.items[l->sizes.phase].buffers, l);
    dx_memory *memory = plan_memory(plan, fusion);
    uint32_t *areas =
        memory ? dx_alloc_zeroed(plan->ctx, dx_memory_slot_count(memory) + 1, sizeof *areas) : NULL;
    for (uint32_t i = 0; areas && i < plan->phases.count; i++)
        assign_phase(plan, &plan->phases.items[i], memory, areas);
    free(areas);
    dx_memory_free(memory);
    if (plan->weight_bytes < 0 && !plan->ctx->out_of_memory)
        dx_fail(plan->ctx, DX_ERROR_LIMIT, "the size of the weights overflows");
    return plan->weight_bytes >= 0 && !plan->ctx->out_of_memory;
}

static bool fit(dx_area *area, int64_t bytes)
{
    area->bytes = bytes > area->bytes ? bytes : area->bytes;
    return bytes >= 0;
}

static int64_t end_of(const dx_plan *plan, const dx_phase *phase)
{
    dx_area last = plan->areas.items[phase->last_area];
    return last.offset + last.bytes;
}

bool dx_lay_out_areas(dx_plan *plan, const dx_phase *phase)
{
    dx_area *areas = plan->areas.items;
    for (uint32_t i = phase->first_area; i <= phase->last_area; i++)
        areas[i].bytes = 0;
    bool fits = true;
    for (uint32_t i = 0; i < phase->buffers.count; i++)
        fits &= fit(&areas[phase->buffers.items[i]->area],
                    phase->values[phase->buffers.items[i]->sizes.first]);
    for (uint32_t i = 0; i < phase->launches.count; i++)
        fits &= fit(&areas[phase->last_area], phase->launches.items[i]->settings[DX_WORKSPACE]);
    int64_t end = 0;
    fits &= phase == plan->phases.items || advance(&end, end_of(plan, phase - 1));
    for (uint32_t i = phase->first_area; i <= phase->last_area && fits; i++) {
        areas[i].offset = end;
        fits = advance(&end, areas[i].bytes);
    }
    return fits;
}

int64_t dx_plan_arena_bytes(const dx_plan *plan)
{
    return plan && plan->reported_phases
               ? end_of(plan, &plan->phases.items[plan->reported_phases - 1])
               : -1;
}
