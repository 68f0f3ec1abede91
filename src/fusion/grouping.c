/* Sorting a graph's ops into groups.
 *
 * The ops are taken from last to first, and each is offered to the earliest stage that uses it. A
 * group runs at the place of its last op, so all other users come later, and no cycle can form. */
#include "fusion/matmuls.h"
#include "fusion/weights.h"
#include "ir/rewrite.h"

typedef struct stage {
    const dx_op *last;
    uint32_t position;
    dx_space space;
    DX_VEC(dx_member) members;
    DX_VEC(dx_derived_loop) derived;
    DX_VEC(const dx_op *) ops; /* From last to first; none unless it is a group. */
    dx_expr traffic;           /* Of its ops one by one. */
    bool has_kernel;           /* Not only views. */
    bool runs_once;
} stage;

typedef struct demand {
    stage *earliest;
    const dx_op *user; /* In that stage. */
    bool is_shared;    /* With another stage, or as an output. */
} demand;

typedef struct planner {
    dx_fusion *fusion;
    dx_analysis *analysis;
    unsigned host;
    demand *demands; /* By value, as is the next. */
    bool *is_invariant;
    dx_fate *fates; /* By op. */
    DX_VEC(stage *) stages;
    dx_arena arena;
    dx_space_room room;

    /* What is being placed */
    const dx_op *op;
    uint32_t position;
    uint32_t next_write; /* The position of the first later op that overwrites a value. */
    dx_decomposition decomposition;
    dx_decomposition whole; /* Before the work on weights was taken out. */
    stage *current;
} planner;

const char *dx_keep_reason(dx_analysis *analysis, dx_arena *arena, dx_reason reason)
{
    dx_text text = {.ctx = dx_analysis_context(analysis)};
    dx_print_reason(&text, reason, dx_print_presented, dx_env_of(analysis));
    const char *kept = dx_arena_string(arena, dx_text_view(&text), text.bytes.count);
    dx_text_free(&text);
    return kept ? kept : "out of memory";
}

static dx_space scratch_space(planner *p)
{
    return dx_space_in(&p->room, dx_env_of(p->analysis));
}

static const dx_value *source_of(const planner *p, const dx_value *value)
{
    return p->host & DX_PLAN_AS_OPS ? value : dx_behind_borders(value);
}

static void note_demand(void *user, const dx_value *value)
{
    planner *p = user;
    demand *d = &p->demands[source_of(p, value)->id];
    d->is_shared |= d->earliest && d->earliest != p->current;
    if (!d->earliest || p->current->position <= d->earliest->position) {
        d->earliest = p->current;
        d->user = p->op;
    }
}

static bool reads(const dx_decomposition *decomposition, const dx_value *value)
{
    for (int i = 0; i < decomposition->count; i++)
        if (decomposition->at[i].value == value)
            return true;
    return false;
}

/* A weight whose part has gone to another group is no longer this one's concern. */
static void note_operand(void *user, const dx_value *value)
{
    planner *p = user;
    const dx_value *source = source_of(p, value);
    if (!reads(&p->whole, source) || reads(&p->decomposition, source))
        note_demand(p, value);
}

static void refuse(planner *p, const dx_op *user, dx_reason reason)
{
    dx_refusal refusal = {p->op, user, dx_keep_reason(p->analysis, &p->fusion->arena, reason)};
    (void)dx_vec_push(dx_analysis_context(p->analysis), p->fusion->refusals, refusal);
}

static void list_op(planner *p, stage *s, const dx_op *op)
{
    for (uint32_t back = 1; back <= 2 && back <= s->ops.count; back++)
        if (s->ops.items[s->ops.count - back] == op) /* For another of its results. */
            return;
    (void)dx_vec_push(dx_analysis_context(p->analysis), s->ops, op);
}

static void join(planner *p, stage *s, const dx_decomposition *decomposition, const dx_value *value)
{
    dx_context *ctx = dx_analysis_context(p->analysis);
    s->members.count = s->derived.count = 0;
    if (!dx_vec_extend(ctx, s->members, (size_t)s->space.member_count) ||
        !dx_vec_extend(ctx, s->derived, (size_t)s->space.derived_count))
        return;
    memcpy(s->members.items, p->room.members, s->members.count * sizeof(dx_member));
    for (uint32_t i = 0; i < s->derived.count; i++)
        s->derived.items[i] = p->room.derived[i];
    list_op(p, s, p->op);
    if (decomposition->helper)
        list_op(p, s, decomposition->helper);
    p->current = s;
    s->has_kernel |= !dx_is_view(decomposition);
    for (int i = 0; i < decomposition->count && !dx_is_view(decomposition); i++) {
        const dx_primitive *at = &decomposition->at[i];
        const dx_value *moved = i == decomposition->count - 1 ? value : at->value;
        if (moved)
            s->traffic =
                dx_add(s->space.env, s->traffic, dx_buffer_like(p->analysis, moved, at).bytes);
    }
}

static const char overwritten[] = "has a buffer that an op overwrites in place meanwhile";

/* Whether an in-place op could tell that this one runs at the stage's place. */
static bool crosses_write(const planner *p, const stage *s)
{
    for (uint32_t i = 0; i < p->op->operand_count && p->next_write < s->position; i++)
        if (p->op->operands[i] && p->op->operands[i]->is_overwritten)
            return true;
    return false;
}

bool dx_admit(dx_space *space, const dx_decomposition *decomposition, const dx_value *value,
              bool is_shared)
{
    const char *problem = decomposition->problem ? decomposition->problem
                          : is_shared && dx_is_view(decomposition)
                              ? "is a view that others use too, and costs nothing as it is"
                          : value->is_volatile ? overwritten
                                               : NULL;
    if (problem)
        space->problem = DX_BECAUSE(problem);
    return !problem && dx_absorb(space, decomposition, value, is_shared);
}

/* To move a weight costs a kernel nothing, but one that runs once may need the result too. */
static bool is_kept_for_once(const planner *p, const dx_value *value, demand d)
{
    return p->host & DX_HOST_ONCE && p->is_invariant[value->id] && !d.earliest->runs_once &&
           (d.is_shared || dx_does_arithmetic(&p->decomposition));
}

static void offer(planner *p, const dx_value *value, demand d)
{
    stage *s = d.earliest;
    const char *problem = p->decomposition.problem        ? p->decomposition.problem
                          : !s->ops.count                 ? "feeds an op that is in no group"
                          : is_kept_for_once(p, value, d) ? "depends only on weights, and runs once"
                          : crosses_write(p, s)           ? overwritten
                                                          : NULL;
    if (problem) {
        refuse(p, d.user, DX_BECAUSE(problem));
        return;
    }
    memcpy(p->room.members, s->members.items, s->members.count * sizeof(dx_member));
    for (uint32_t i = 0; i < s->derived.count; i++)
        p->room.derived[i] = s->derived.items[i];
    if (dx_admit(&s->space, &p->decomposition, value, d.is_shared))
        join(p, s, &p->decomposition, value);
    else
        refuse(p, d.user, s->space.problem);
}

/* It is a group if the decomposition, which may be NULL, has a space. */
static void start_stage(planner *p, const dx_decomposition *decomposition, const dx_value *value,
                        bool runs_once)
{
    stage *s = dx_arena_zeroed(&p->arena, sizeof *s);
    p->current = NULL;
    if (!s || !dx_vec_push(dx_analysis_context(p->analysis), p->stages, s))
        return;
    *s = (stage){.last = p->op,
                 .position = p->position,
                 .space = scratch_space(p),
                 .traffic = DX_ZERO,
                 .runs_once = runs_once};
    p->current = s;
    if (decomposition && !decomposition->problem && dx_start_space(&s->space, decomposition, value))
        join(p, s, decomposition, value);
}

static bool has_space(planner *p, const dx_decomposition *decomposition, const dx_value *value)
{
    dx_space space = scratch_space(p);
    return !decomposition->problem && dx_start_space(&space, decomposition, value);
}

static const dx_value *new_temporary(planner *p)
{
    dx_arena *arena = &p->fusion->arena;
    dx_value temporary = {.block = dx_graph_of(p->analysis)->top, .id = p->fusion->value_count++};
    dx_text name = {.ctx = arena->ctx};
    dx_put_value_label(&name, p->op->results);
    dx_text_format(&name, " once %u",
                   (unsigned)(temporary.id - temporary.block->graph->value_count));
    temporary.name = dx_arena_string(arena, dx_text_view(&name), name.bytes.count);
    dx_text_free(&name);
    return temporary.name ? dx_arena_copy(arena, &temporary, sizeof temporary) : NULL;
}

/* Gives each part of the op that works on weights alone a group of its own. */
static void hoist_weights(planner *p)
{
    dx_decomposition *rest = &p->decomposition;
    for (int last;
         (last = dx_invariant_part(dx_env_of(p->analysis), p->op, rest, p->is_invariant)) >= 0;) {
        dx_decomposition part = *rest;
        dx_prune(&part, last);
        const dx_value *temporary =
            has_space(p, rest, p->op->results) && has_space(p, &part, p->op->results)
                ? new_temporary(p)
                : NULL;
        if (!temporary)
            return;
        start_stage(p, &part, temporary, true);
        for (int i = 0; p->current && i < part.count; i++)
            if (part.at[i].value)
                note_demand(p, part.at[i].value);
        dx_primitive *at = &rest->at[last];
        *at = (dx_primitive){DX_P_INPUT, .dtype = at->dtype, .rank = at->rank, .dims = at->dims,
                             .value = temporary};
        dx_prune(rest, rest->count - 1);
    }
}

static void decompose(planner *p, const dx_value *result)
{
    dx_decompose_result(p->analysis, result, &p->decomposition);
    if (p->host & DX_PLAN_AS_OPS && result && (p->decomposition.helper || result != p->op->results))
        p->decomposition.problem = "has several results, or takes a list";
    for (int i = 0; i < p->decomposition.count; i++)
        p->decomposition.at[i].value = source_of(p, p->decomposition.at[i].value);
}

/* Of the decomposition. `result` is NULL if the op has none. */
static void place_result(planner *p, const dx_value *result)
{
    bool runs_once = result && p->is_invariant[result->id];
    p->whole = p->decomposition;
    if (p->host & DX_HOST_ONCE && !p->decomposition.problem && !runs_once)
        hoist_weights(p);
    p->current = NULL;
    if (result && p->demands[result->id].earliest)
        offer(p, result, p->demands[result->id]);
    if (!p->current)
        start_stage(p, &p->decomposition, result, runs_once);
    if (!p->current)
        return;
    dx_visit_uses(p->op, note_operand, p);
    if (p->decomposition.helper && p->current->ops.count) {
        p->fates[p->decomposition.helper->id].is_taken = true;
        dx_visit_uses(p->decomposition.helper, note_demand, p);
    }
}

static bool is_wanted(const planner *p, const dx_value *value)
{
    return p->demands[value->id].earliest || p->demands[value->id].is_shared;
}

/* Each result of a split goes its own way, if all can. Like any op, it runs even if it is unused.
 */
static bool place_parts(planner *p)
{
    bool is_unused = true;
    for (uint32_t i = 0; i < p->op->result_count; i++) {
        is_unused &= !is_wanted(p, &p->op->results[i]);
        decompose(p, &p->op->results[i]);
        if (!has_space(p, &p->decomposition, &p->op->results[i]))
            return false;
    }
    for (uint32_t i = p->op->result_count; i-- > 0;) {
        if (is_unused || is_wanted(p, &p->op->results[i])) {
            decompose(p, &p->op->results[i]);
            place_result(p, &p->op->results[i]);
        }
    }
    return true;
}

static void place_matmul(planner *p, const dx_op *op)
{
    p->op = op;
    start_stage(p, NULL, NULL, false);
    if (p->current)
        dx_visit_reads((dx_stage){.op = op, .matmul = dx_fusion_matmul(p->fusion, op)}, note_demand,
                       p);
}

static bool writes(const dx_op *op)
{
    return dx_effects_of(op) & DX_CHANGES_ANY;
}

static void place(planner *p, const dx_op *op)
{
    dx_fate fate = p->fates[op->id];
    if (fate.matmul)
        place_matmul(p, fate.matmul);
    if (fate.is_taken || (fate.is_bypassed && !is_wanted(p, op->results)))
        return;
    bool on_host = dx_is_known_on_host(p->analysis, op);
    if (on_host && !(p->host & DX_PLAN_AS_OPS) && !writes(op))
        return;
    p->op = op;
    const dx_value *result = op->result_count ? op->results : NULL;
    if (!on_host && op->result_count > 1 && dx_pattern_of(op)) {
        if (place_parts(p))
            return;
        if (!p->decomposition.problem)
            p->decomposition.problem = "would need too many loops";
    } else {
        decompose(p, result);
    }
    p->next_write = p->decomposition.problem && writes(op) ? p->position : p->next_write;
    p->decomposition.problem = on_host ? "computes a shape" : p->decomposition.problem;
    place_result(p, result);
}

static const dx_group *finish_group(planner *p, stage *s)
{
    dx_group *group = dx_new_group(p->analysis, &p->fusion->arena, (int)s->ops.count);
    s->space.members = s->members.items;
    s->space.derived = s->derived.items;
    if (!group || !dx_lower_space(&s->space, &p->fusion->arena, group))
        return NULL;
    for (uint32_t i = s->ops.count; i-- > 0;)
        group->ops[group->op_count++] = s->ops.items[i];
    group->runs_once = s->runs_once;
    group->bytes_saved = s->traffic;
    for (int i = 0; i < group->input_count + group->output_count; i++)
        group->bytes_saved = dx_sub(
            s->space.env, group->bytes_saved,
            (i < group->input_count ? group->inputs[i] : group->outputs[i - group->input_count])
                .bytes);
    return group;
}

static bool reuses_operand(dx_analysis *analysis, const dx_op *op)
{
    dx_traits traits = dx_traits_of(op);
    if (!(traits & DX_IN_PLACE) || !(traits & DX_VIEW_OF(0)) || op->result_count != 1 ||
        !dx_op_operand(op, 0))
        return false;
    dx_expr bytes = dx_bytes_of(analysis, op->results);
    return bytes && bytes == dx_bytes_of(analysis, op->operands[0]);
}

static void finish_stage(planner *p, stage *s)
{
    dx_context *ctx = dx_analysis_context(p->analysis);
    const dx_group *group = s->has_kernel && !ctx->out_of_memory ? finish_group(p, s) : NULL;
    if (group)
        (void)dx_vec_push(ctx, p->fusion->stages, (dx_stage){.group = group});
    for (uint32_t i = s->ops.count; !group && i-- > 0;)
        (void)dx_vec_push(ctx, p->fusion->stages,
                          (dx_stage){.op = s->ops.items[i], .is_view = true});
    if (!s->ops.count) {
        dx_decompose(p->analysis, s->last, &p->decomposition);
        (void)dx_vec_push(ctx, p->fusion->stages,
                          (dx_stage){.op = s->last,
                                     .matmul = dx_fusion_matmul(p->fusion, s->last),
                                     .is_view = dx_is_view(&p->decomposition) ||
                                                reuses_operand(p->analysis, s->last)});
    }
    free(s->ops.items);
    free(s->members.items);
    free(s->derived.items);
}

static void finish_stages(planner *p)
{
    dx_fusion *fusion = p->fusion;
    for (int is_early = 1; is_early >= 0; is_early--)
        for (uint32_t i = p->stages.count; i-- > 0;)
            if ((p->host & DX_HOST_ONCE && p->stages.items[i]->runs_once) == is_early)
                finish_stage(p, p->stages.items[i]);
    if (!(p->host & DX_PLAN_APART) && !fusion->arena.ctx->out_of_memory)
        dx_join_siblings(fusion);
    for (uint32_t i = 0; i < fusion->stages.count; i++)
        if (fusion->stages.items[i].group)
            (void)dx_vec_push(fusion->arena.ctx, fusion->groups, fusion->stages.items[i].group);
}

static void plan(planner *p)
{
    const dx_graph *graph = dx_graph_of(p->analysis);
    for (uint32_t i = 0; i < graph->top->outputs.count; i++)
        p->demands[source_of(p, graph->top->outputs.items[i])->id].is_shared = true;
    dx_op_list order = dx_schedule(graph, !(p->host & DX_PLAN_AS_OPS));
    p->is_invariant = dx_find_invariants(p->analysis, order, scratch_space(p));
    dx_plan_matmuls(p->fusion, p->host, order, scratch_space(p), p->fates);
    for (p->position = order.count; p->position-- > 0 && !graph->ctx->out_of_memory;)
        place(p, order.items[p->position]);
    free(order.items);
    free(p->is_invariant);
    finish_stages(p);
    dx_refusal *refusals = p->fusion->refusals.items;
    for (uint32_t i = 0, j = p->fusion->refusals.count; i + 1 < j; i++) {
        dx_refusal last = refusals[--j];
        refusals[j] = refusals[i];
        refusals[i] = last;
    }
}

dx_fusion *dx_plan_block(dx_analysis *analysis, unsigned host)
{
    if (dx_analysis_infer_all(analysis) != DX_OK)
        return NULL;
    dx_context *ctx = dx_analysis_context(analysis);
    dx_fusion *fusion = dx_alloc_zeroed(ctx, 1, sizeof *fusion);
    planner *p = dx_alloc_zeroed(ctx, 1, sizeof *p);
    demand *demands =
        dx_alloc_zeroed(ctx, dx_graph_of(analysis)->value_count + 1U, sizeof *demands);
    dx_fate *fates = dx_alloc_zeroed(ctx, dx_graph_of(analysis)->op_count + 1U, sizeof *fates);
    if (fusion && p && demands && fates) {
        fusion->analysis = p->analysis = analysis;
        fusion->arena.ctx = p->arena.ctx = ctx;
        fusion->value_count = dx_graph_of(analysis)->value_count;
        p->host = fusion->host = host;
        p->fusion = fusion;
        p->demands = demands;
        p->next_write = UINT32_MAX;
        p->fates = fates;
        plan(p);
        free(p->stages.items);
        dx_arena_free(&p->arena);
    }
    free(demands);
    free(fates);
    free(p);
    if (!ctx->out_of_memory)
        return fusion;
    dx_fusion_free(fusion);
    return NULL;
}
