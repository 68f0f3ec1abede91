#include "runtime/plan/memory.h"

enum {
    MAX_FREE_SLOTS_TRIED = 32, /* The latest ones, since each try costs a proof. */
    LONG_SUM = 128,            /* Terms. */
    MAX_PEAK_WORK = 1 << 17    /* On comparing long sums. Past it, the peak has no formula. */
};

#define FOR_EVER UINT32_MAX

typedef struct planner {
    dx_memory *memory;
    dx_env *env;
    DX_VEC(uint32_t) free_slots;
    uint32_t stage;
    dx_long_sum in_use;
    dx_expr highest; /* Before the latest summit. */
    dx_expr change;  /* In the bytes in use, since that summit. */
    int64_t work_left;
    bool keeps_once;
} planner;

static dx_allocation *owner_of(const dx_memory *memory, const dx_value *value)
{
    const dx_value *owner = memory->allocations[dx_behind_borders(value)->id].owner;
    return owner ? &memory->allocations[owner->id] : NULL;
}

static void note_use(void *user, const dx_value *value)
{
    const planner *p = user;
    dx_allocation *allocation = owner_of(p->memory, value);
    if (allocation && allocation->last_use < p->stage)
        allocation->last_use = p->stage;
}

static void note_owner(void *user, const dx_value *value)
{
    const planner *p = user;
    dx_expr bytes = dx_bytes_of(p->memory->analysis, value);
    p->memory->tensor_count += bytes != DX_NO_EXPR;
    p->memory->unsized_count += !bytes && *value->name;
    if (bytes)
        p->memory->allocations[value->id] =
            (dx_allocation){.owner = value, .last_use = p->stage, .bytes = bytes};
}

/* What runs once for a host that asks for that is read by every later run. */
static void note_outputs(const planner *p, const dx_group *group)
{
    uint32_t last_use = p->keeps_once && group->runs_once ? FOR_EVER : p->stage;
    for (const dx_buffer *b = group->outputs; b < group->outputs + group->output_count; b++)
        p->memory->allocations[b->value->id] =
            (dx_allocation){.owner = b->value, .last_use = last_use, .bytes = b->bytes};
    p->memory->tensor_count += (uint32_t)group->output_count;
}

static void find_lifetimes(planner *p, const dx_fusion *fusion)
{
    const dx_block *top = dx_graph_of(fusion->analysis)->top;
    dx_allocation *allocations = p->memory->allocations;
    p->stage = FOR_EVER; /* The inputs belong to the caller. */
    for (uint32_t i = 0; i < top->inputs.count; i++)
        note_owner(p, top->inputs.items[i]);
    for (p->stage = 1; p->stage <= fusion->stages.count; p->stage++) {
        dx_stage stage = fusion->stages.items[p->stage - 1];
        dx_visit_reads(stage, note_use, p);
        if (stage.group)
            note_outputs(p, stage.group);
        else
            dx_visit_writes(stage, note_owner, p);
        if (stage.is_view)
            allocations[stage.op->results->id].owner =
                allocations[dx_behind_borders(stage.op->operands[0])->id].owner;
    }
    p->stage = FOR_EVER;
    for (uint32_t i = 0; i < top->outputs.count; i++)
        note_use(p, top->outputs.items[i]);
}

/* The best is a slot of the same size; then one that is no smaller; then one that can grow. */
static uint32_t best_free_slot(const planner *p, dx_expr bytes)
{
    const dx_expr *slots = p->memory->slots.items;
    uint32_t first =
        p->free_slots.count > MAX_FREE_SLOTS_TRIED ? p->free_slots.count - MAX_FREE_SLOTS_TRIED : 0;
    for (int choice = 0; choice < 3; choice++) {
        for (uint32_t i = p->free_slots.count; i-- > first;) {
            dx_expr room = slots[p->free_slots.items[i]];
            if (choice == 0   ? room == bytes
                : choice == 1 ? dx_proves_le(p->env, bytes, room)
                              : dx_proves_le(p->env, room, bytes))
                return i;
        }
    }
    return p->free_slots.count;
}

static void count_bytes(planner *p, dx_expr bytes)
{
    dx_accumulate(p->env, &p->in_use, bytes);
    p->change = p->stage ? dx_add(p->env, p->change, bytes) : DX_ZERO;
}

static void allocate(planner *p, dx_allocation *allocation)
{
    dx_memory *memory = p->memory;
    uint32_t at = best_free_slot(p, allocation->bytes);
    if (at < p->free_slots.count) {
        allocation->slot = p->free_slots.items[at] + 1;
        p->free_slots.items[at] = p->free_slots.items[--p->free_slots.count];
        memory->slots.items[allocation->slot - 1] =
            dx_max(p->env, memory->slots.items[allocation->slot - 1], allocation->bytes);
    } else if (dx_vec_push(dx_analysis_context(memory->analysis), memory->slots,
                           allocation->bytes)) {
        allocation->slot = memory->slots.count;
    }
    dx_lifetime buffer = {allocation->owner, p->stage, allocation->last_use, allocation->slot - 1,
                          allocation->bytes};
    if (allocation->slot &&
        dx_vec_push(dx_analysis_context(memory->analysis), memory->buffers, buffer))
        allocation->buffer = memory->buffers.count;
    count_bytes(p, allocation->bytes);
}

static void take_slot(void *user, const dx_value *value)
{
    planner *p = user;
    if (owner_of(p->memory, value))
        allocate(p, owner_of(p->memory, value));
}

static void release(planner *p, dx_allocation *allocation)
{
    allocation->last_use = 0;
    (void)dx_vec_push(dx_analysis_context(p->memory->analysis), p->free_slots,
                      allocation->slot - 1);
    count_bytes(p, dx_neg(p->env, allocation->bytes));
}

static void release_slot_if_dead(void *user, const dx_value *value)
{
    planner *p = user;
    dx_allocation *allocation = owner_of(p->memory, value);
    if (allocation && allocation->slot && allocation->last_use == p->stage)
        release(p, allocation);
}

static bool is_long(const planner *p, dx_expr sum)
{
    return dx_expr_operand_count(dx_analysis_context(p->memory->analysis), sum) > LONG_SUM;
}

static void pass_summit(planner *p)
{
    if (!p->highest || p->work_left <= 0) {
        p->highest = DX_NO_EXPR;
        return;
    }
    uint64_t start = dx_work_done(p->env);
    dx_expr summit = dx_sub(p->env, dx_accumulated(p->env, &p->in_use), p->change);
    p->highest = dx_max(p->env, p->highest, summit);
    if (summit && is_long(p, summit))
        p->work_left -= (int64_t)(dx_work_done(p->env) - start);
}

/* Most stages are plainly above or below the last summit, which spares comparing whole sums. */
static void climb(planner *p)
{
    bool rises = p->change && dx_proves_le(p->env, DX_ZERO, p->change);
    if (!rises && p->change && !is_long(p, p->change) && dx_proves_le(p->env, p->change, DX_ZERO))
        return;
    if (!rises)
        pass_summit(p);
    p->change = DX_ZERO;
}

/* The branches of an op share one slot while it runs. */
static void note_peak(planner *p, dx_stage stage)
{
    dx_allocation inside = {.last_use = p->stage,
                            .bytes = stage.group ? DX_ZERO : dx_bytes_inside(p->memory, stage.op)};
    if (inside.bytes != DX_ZERO)
        allocate(p, &inside);
    climb(p);
    if (inside.slot)
        release(p, &inside);
}

static void assign_slots(planner *p, const dx_fusion *fusion)
{
    const dx_block *top = dx_graph_of(fusion->analysis)->top;
    dx_memory *memory = p->memory;
    p->stage = 0;
    for (uint32_t i = 0; i < top->inputs.count; i++)
        take_slot(p, top->inputs.items[i]);
    for (p->stage = 1; p->stage <= fusion->stages.count; p->stage++) {
        dx_stage stage = fusion->stages.items[p->stage - 1];
        dx_visit_writes(stage, take_slot, p);
        note_peak(p, stage);
        dx_visit_reads(stage, release_slot_if_dead, p);
        dx_visit_writes(stage, release_slot_if_dead, p);
    }
    dx_assign_offsets(memory);
    pass_summit(p);
    memory->peak = p->highest;
}

dx_memory *dx_memory_plan(const dx_fusion *fusion)
{
    dx_analysis *analysis = fusion ? fusion->analysis : NULL;
    dx_memory *memory =
        analysis ? dx_alloc_zeroed(dx_analysis_context(analysis), 1, sizeof *memory) : NULL;
    if (!memory)
        return NULL;
    memory->analysis = analysis;
    memory->allocations = dx_alloc_zeroed(dx_analysis_context(analysis), fusion->value_count + 1U,
                                          sizeof *memory->allocations);
    planner p = {.memory = memory,
                 .env = dx_env_of(analysis),
                 .highest = DX_ZERO,
                 .change = DX_ZERO,
                 .work_left = MAX_PEAK_WORK,
                 .keeps_once = fusion->host & DX_HOST_ONCE};
    if (memory->allocations) {
        find_lifetimes(&p, fusion);
        assign_slots(&p, fusion);
    }
    free(p.free_slots.items);
    if (!dx_analysis_context(analysis)->out_of_memory)
        return memory;
    dx_memory_free(memory);
    return NULL;
}

void dx_memory_free(dx_memory *memory)
{
    if (!memory)
        return;
    free(memory->allocations);
    free(memory->slots.items);
    free(memory->starts);
    free(memory->buffers.items);
    free(memory);
}

size_t dx_memory_unsized_count(const dx_memory *memory)
{
    return memory ? memory->unsized_count : 0;
}

size_t dx_memory_slot_count(const dx_memory *memory)
{
    return memory ? memory->slots.count : 0;
}

dx_expr dx_memory_slot_bytes(const dx_memory *memory, size_t slot)
{
    return slot < dx_memory_slot_count(memory)
               ? dx_present(dx_env_of(memory->analysis), memory->slots.items[slot])
               : DX_NO_EXPR;
}

const dx_lifetime *dx_buffer_holding(const dx_memory *memory, const dx_value *value)
{
    const dx_allocation *allocation =
        memory && value && value->block->graph == dx_graph_of(memory->analysis)
            ? owner_of(memory, value)
            : NULL;
    return allocation && allocation->buffer ? &memory->buffers.items[allocation->buffer - 1] : NULL;
}

int64_t dx_memory_slot_of(const dx_memory *memory, const dx_value *value)
{
    const dx_lifetime *buffer = dx_buffer_holding(memory, value);
    return buffer ? (int64_t)buffer->slot : -1;
}

dx_expr dx_memory_total_bytes(const dx_memory *memory)
{
    return memory ? dx_present(dx_env_of(memory->analysis), memory->total) : DX_NO_EXPR;
}

dx_expr dx_memory_peak_bytes(const dx_memory *memory)
{
    return memory ? dx_present(dx_env_of(memory->analysis), memory->peak) : DX_NO_EXPR;
}
