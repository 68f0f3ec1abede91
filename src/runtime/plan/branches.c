/* The memory that a branch needs while it runs. Its ops are taken one by one, without fusion. */
#include "query/branches.h"
#include "runtime/plan/memory.h"

typedef struct walk {
    dx_memory *memory;
    dx_env *env;
    const dx_block *block;
    uint32_t step;
    dx_expr in_use;
} walk;

static dx_allocation *allocation_of(const walk *w, const dx_value *value)
{
    const dx_value *owner = w->memory->allocations[value->id].owner;
    return owner && owner->block == w->block ? &w->memory->allocations[owner->id] : NULL;
}

static void note_use(void *user, const dx_value *value)
{
    const walk *w = user;
    dx_allocation *allocation = allocation_of(w, value);
    if (allocation)
        allocation->last_use = w->step;
}

/* Constants are weights, and the host knows the elements of a size. */
static void note_results(walk *w, const dx_op *op)
{
    dx_memory *memory = w->memory;
    for (uint32_t i = 0; i < op->result_count && (op->operand_count || op->has_blocks); i++) {
        const dx_value *result = &op->results[i];
        dx_expr bytes = dx_bytes_of(memory->analysis, result);
        if (!i && op->operand_count && op->operands[0] && dx_traits_of(op) & DX_VIEW_OF(0))
            memory->allocations[result->id].owner = memory->allocations[op->operands[0]->id].owner;
        else if (!bytes)
            memory->unsized_count += *result->name != '\0';
        else if (!dx_current_shape(memory->analysis, result)->elements)
            memory->allocations[result->id] =
                (dx_allocation){.owner = result, .last_use = w->step, .bytes = bytes};
    }
}

static void release_if_dead(void *user, const dx_value *value)
{
    walk *w = user;
    dx_allocation *allocation = allocation_of(w, value);
    if (!allocation || allocation->last_use != w->step)
        return;
    allocation->last_use = 0;
    w->in_use = dx_sub(w->env, w->in_use, allocation->bytes);
}

static dx_expr peak_of(dx_memory *memory, const dx_block *block)
{
    walk w = {memory, dx_env_of(memory->analysis), block, .in_use = DX_ZERO};
    for (w.step = 1; w.step <= block->ops.count; w.step++) {
        dx_visit_uses(block->ops.items[w.step - 1], note_use, &w);
        note_results(&w, block->ops.items[w.step - 1]);
    }
    /* The outputs are the op's results, which have slots of their own. */
    for (uint32_t i = 0; i < block->outputs.count; i++)
        if (block->outputs.items[i] && allocation_of(&w, block->outputs.items[i]))
            allocation_of(&w, block->outputs.items[i])->bytes = DX_ZERO;
    dx_expr peak = DX_ZERO;
    for (w.step = 1; w.step <= block->ops.count; w.step++) {
        const dx_op *op = block->ops.items[w.step - 1];
        for (uint32_t i = 0; i < op->result_count; i++)
            if (memory->allocations[op->results[i].id].owner == &op->results[i])
                w.in_use = dx_add(w.env, w.in_use, memory->allocations[op->results[i].id].bytes);
        peak = dx_max(w.env, peak, dx_add(w.env, w.in_use, dx_bytes_inside(memory, op)));
        dx_visit_uses(op, release_if_dead, &w);
        for (uint32_t i = 0; i < op->result_count; i++)
            release_if_dead(&w, &op->results[i]);
    }
    return peak;
}

dx_expr dx_bytes_inside(dx_memory *memory, const dx_op *op)
{
    dx_env *env = dx_env_of(memory->analysis);
    dx_expr most = DX_ZERO, otherwise = DX_NO_EXPR, other_peak = DX_ZERO;
    DX_EACH_REGION (region, op) {
        if (!dx_is_live_branch(memory->analysis, region->block))
            continue;
        dx_expr condition = dx_simplify(env, dx_block_condition(memory->analysis, region->block)),
                peak = peak_of(memory, region->block),
                joined = !dx_is_closed(memory->analysis, condition)
                             ? dx_max(env, peak, most)
                             : dx_select(env, condition, peak,
                                         condition == otherwise ? other_peak : most);
        otherwise = most == DX_ZERO && peak ? dx_not(env, condition) : DX_NO_EXPR;
        other_peak = peak;
        memory->unsized_count += !joined;
        most = joined ? joined : most;
    }
    return most;
}
