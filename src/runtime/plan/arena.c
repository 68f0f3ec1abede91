/* Where a plan's buffers lie.
 *
 * Buffers of one phase share an area if no two of them are live together. In each run, an area is
 * as large as its largest buffer, so any such sharing is right at every size. Each phase's areas
 * lie after those of the one before. */
#include "runtime/plan/memory.h"
#include "runtime/plan/plan.h"

enum {
    TYPICAL_DIM = 256 /* Only for guessing which buffers are the large ones. */
};

typedef struct candidate {
    dx_location *buffer;
    uint32_t first, last; /* The stages in which it is live. */
    int64_t typical_bytes;
} candidate;

typedef struct sharer {
    dx_plan *plan;
    const dx_memory *memory;
    DX_VEC(candidate) candidates;
    uint64_t *taken; /* By stage: a bit for each area of this round that is in use. */
    uint32_t stage_count;
} sharer;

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

typedef struct guess {
    dx_context *ctx;
    dx_expr value;
} guess;

static void make_typical(void *user, dx_expr symbol)
{
    guess *g = user;
    g->value = dx_expr_substitute(g->ctx, g->value, &symbol, (dx_expr[]){DX_SMALL(TYPICAL_DIM)}, 1);
}

static int64_t typical_value(const dx_plan *plan, dx_expr e)
{
    dx_env *env = dx_env_of(plan->analysis);
    guess g = {plan->ctx, e};
    dx_visit_symbols(env, e, make_typical, &g);
    int64_t value;
    return g.value && dx_int_value(env, g.value, &value) ? value : INT64_MAX;
}

static int largest_first(const void *a, const void *b)
{
    const candidate *x = a, *y = b;
    if (x->typical_bytes != y->typical_bytes)
        return x->typical_bytes < y->typical_bytes ? 1 : -1;
    if (x->first != y->first)
        return x->first > y->first ? 1 : -1;
    return x->buffer > y->buffer ? 1 : -1;
}

/* Gives each candidate the first of 64 areas that is free while it lives. Those that find none are
 * kept for the next round. */
static void share_areas(sharer *s)
{
    uint32_t first_area = s->plan->areas.count, kept = 0;
    memset(s->taken, 0, s->stage_count * sizeof *s->taken);
    for (uint32_t i = 0; i < s->candidates.count; i++) {
        candidate c = s->candidates.items[i];
        uint64_t vacant = UINT64_MAX;
        for (uint32_t stage = c.last + 1; vacant && stage-- > c.first;)
            vacant &= ~s->taken[stage];
        if (!vacant) {
            s->candidates.items[kept++] = c;
            continue;
        }
        uint32_t bit = (uint32_t)__builtin_ctzll(vacant);
        for (uint32_t stage = c.first; stage <= c.last; stage++)
            s->taken[stage] |= UINT64_C(1) << bit;
        c.buffer->area =
            first_area + bit < s->plan->areas.count ? first_area + bit : new_area(s->plan);
    }
    s->candidates.count = kept;
}

static void assign_phase(sharer *s, dx_phase *phase)
{
    dx_plan *plan = s->plan;
    phase->first_area = plan->areas.count;
    for (uint32_t i = 0; i < phase->buffers.count; i++) {
        dx_location *buffer = phase->buffers.items[i];
        bool shares = buffer->storage == DX_STORAGE_ARENA && !buffer->is_written_twice;
        const dx_lifetime *life = shares ? dx_buffer_holding(s->memory, buffer->value) : NULL;
        if (!life) {
            buffer->area = new_area(plan);
            continue;
        }
        candidate c = {buffer, life->first,
                       life->last < s->stage_count ? life->last : s->stage_count - 1,
                       typical_value(plan, phase->results.items[buffer->sizes.first])};
        (void)dx_vec_push(plan->ctx, s->candidates, c);
    }
    if (s->candidates.count)
        qsort(s->candidates.items, s->candidates.count, sizeof(candidate), largest_first);
    while (s->candidates.count)
        share_areas(s);
    phase->last_area = new_area(plan);
}

bool dx_assign_areas(dx_plan *plan, const dx_fusion *fusion)
{
    for (dx_location *l = plan->locations; l < plan->locations + plan->value_count; l++)
        if (l->is_on_device && (l->storage == DX_STORAGE_ARENA || l->storage == DX_STORAGE_SIZES))
            (void)dx_vec_push(plan->ctx, plan->phases.items[l->sizes.phase].buffers, l);
    dx_memory *memory = plan_memory(plan, fusion);
    sharer s = {plan, memory, .stage_count = plan->steps.count + 1};
    s.taken = memory ? dx_alloc_zeroed(plan->ctx, s.stage_count, sizeof *s.taken) : NULL;
    for (uint32_t i = 0; s.taken && i < plan->phases.count; i++)
        assign_phase(&s, &plan->phases.items[i]);
    free(s.taken);
    free(s.candidates.items);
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
