/* Sorting a graph's ops into groups.
 *
 * The ops are taken from last to first, and each is offered to the earliest stage that uses it. A
 * group runs at the place of its last op, so all other users come later, and no cycle can form. */
#include "fusion/group.h"

#include "ir/rewrite.h"

typedef struct stage {
    const dx_op *last;
    uint32_t position;
    dx_space space;
    DX_VEC(dx_member) members;
    DX_VEC(const dx_op *) ops; /* From last to first; none unless it is a group. */
    dx_expr traffic;           /* Of its ops one by one. */
    bool has_kernel;           /* Not only views. */
} stage;

typedef struct demand {
    stage *earliest;
    const dx_op *user; /* In that stage. */
    bool is_shared;    /* With another stage, or as an output. */
} demand;

typedef struct planner {
    dx_fusion *fusion;
    dx_analysis *analysis;
    demand *demands; /* By value. */
    DX_VEC(stage *) stages;
    dx_arena arena;
    dx_decomposition decomposition;
    dx_member members[DX_MAX_PRIMITIVES]; /* Where a space is worked on. */
    stage *current;
    const dx_op *op;
    uint32_t next_write; /* The position of the first later op that overwrites a value. */
    unsigned host;
    bool keeps_shape_users;
} planner;

const char *dx_keep_reason(dx_analysis *analysis, dx_arena *arena, dx_reason reason)
{
    dx_text text = {.ctx = dx_analysis_context(analysis)};
    dx_print_reason(&text, reason, dx_print_presented, dx_env_of(analysis));
    const char *kept = dx_arena_string(arena, dx_text_view(&text), text.bytes.count);
    dx_text_free(&text);
    return kept ? kept : "out of memory";
}

static const dx_value *source_of(const planner *p, const dx_value *value)
{
    return p->keeps_shape_users ? value : dx_behind_borders(value);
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

static void refuse(planner *p, const dx_op *user, dx_reason reason)
{
    dx_refusal refusal = {p->op, user, dx_keep_reason(p->analysis, &p->fusion->arena, reason)};
    (void)dx_vec_push(dx_analysis_context(p->analysis), p->fusion->refusals, refusal);
}

static void join(planner *p, stage *s)
{
    dx_analysis *analysis = p->analysis;
    s->members.count = 0;
    if (!dx_vec_extend(dx_analysis_context(analysis), s->members, (size_t)s->space.member_count) ||
        !dx_vec_push(dx_analysis_context(analysis), s->ops, p->op))
        return;
    memcpy(s->members.items, p->members, s->members.count * sizeof(dx_member));
    p->current = s;
    if (dx_is_view(&p->decomposition))
        return;
    s->has_kernel = true;
    s->traffic = dx_add(dx_env_of(analysis), s->traffic, dx_bytes_of(analysis, p->op->results));
    for (int i = 0; i < p->decomposition.count; i++)
        if (p->decomposition.at[i].kind == DX_P_INPUT)
            s->traffic = dx_add(dx_env_of(analysis), s->traffic,
                                dx_bytes_of(analysis, p->decomposition.at[i].value));
}

/* Whether an in-place op could tell that this one runs at the stage's place, or has no result. */
static bool crosses_write(const planner *p, const stage *s)
{
    for (uint32_t i = 0; i < p->op->operand_count && p->next_write < s->position; i++)
        if (p->op->operands[i] && p->op->operands[i]->is_overwritten)
            return true;
    return p->op->results->is_volatile;
}

static void offer(planner *p, demand d)
{
    stage *s = d.earliest;
    if (p->decomposition.problem || !s->ops.count) {
        refuse(p, d.user,
               DX_BECAUSE(p->decomposition.problem ? p->decomposition.problem
                                                   : "feeds an op that is in no group"));
        return;
    }
    if (d.is_shared && dx_is_view(&p->decomposition)) {
        refuse(p, d.user, DX_BECAUSE("is a view that others use too, and costs nothing as it is"));
        return;
    }
    if (crosses_write(p, s)) {
        refuse(p, d.user, DX_BECAUSE("has a buffer that an op overwrites in place meanwhile"));
        return;
    }
    memcpy(p->members, s->members.items, s->members.count * sizeof(dx_member));
    if (dx_absorb(&s->space, &p->decomposition, p->op->results, d.is_shared))
        join(p, s);
    else
        refuse(p, d.user, s->space.problem);
}

static void start_stage(planner *p, uint32_t position)
{
    stage *s = dx_arena_zeroed(&p->arena, sizeof *s);
    if (!s || !dx_vec_push(dx_analysis_context(p->analysis), p->stages, s))
        return;
    *s = (stage){.last = p->op,
                 .position = position,
                 .space = {.env = dx_env_of(p->analysis), .members = p->members},
                 .traffic = DX_ZERO};
    p->current = s;
    if (!p->decomposition.problem && dx_start_space(&s->space, &p->decomposition, p->op->results))
        join(p, s);
}

static bool writes(const dx_op *op)
{
    return dx_effects_of(op) & DX_CHANGES_ANY;
}

static void place(planner *p, const dx_op *op, uint32_t position)
{
    bool on_host = dx_is_known_on_host(p->analysis, op);
    if (on_host && !p->keeps_shape_users && !writes(op))
        return;
    p->op = op;
    p->current = NULL;
    dx_decompose(p->analysis, op, &p->decomposition);
    p->next_write = p->decomposition.problem && writes(op) ? position : p->next_write;
    p->decomposition.problem = on_host ? "computes a shape" : p->decomposition.problem;
    for (int i = 0; i < p->decomposition.count; i++)
        p->decomposition.at[i].value = source_of(p, p->decomposition.at[i].value);
    if (op->result_count && p->demands[op->results->id].earliest)
        offer(p, p->demands[op->results->id]);
    if (!p->current)
        start_stage(p, position);
    if (p->current)
        dx_visit_uses(op, note_demand, p);
}

static const dx_group *finish_group(planner *p, stage *s)
{
    dx_arena *arena = &p->fusion->arena;
    dx_env *env = dx_env_of(p->analysis);
    dx_group *group = dx_arena_zeroed(arena, sizeof *group);
    const dx_op **ops = dx_arena_alloc(arena, s->ops.count * sizeof(dx_op *));
    if (!group || !ops)
        return NULL;
    *group = (dx_group){.analysis = p->analysis,
                        .ops = ops,
                        .op_count = (int)s->ops.count,
                        .bytes_saved = s->traffic};
    for (uint32_t i = 0; i < s->ops.count; i++)
        ops[i] = s->ops.items[s->ops.count - 1 - i];
    s->space.members = s->members.items;
    if (!dx_lower_space(&s->space, arena, group))
        return NULL;
    for (int i = 0; i < group->input_count + group->output_count; i++)
        group->bytes_saved = dx_sub(
            env, group->bytes_saved,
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
    if (group && dx_vec_push(ctx, p->fusion->groups, group))
        (void)dx_vec_push(ctx, p->fusion->stages, (dx_stage){.group = group});
    for (uint32_t i = s->ops.count; !group && i-- > 0;)
        (void)dx_vec_push(ctx, p->fusion->stages,
                          (dx_stage){.op = s->ops.items[i], .is_view = true});
    if (!s->ops.count) {
        dx_decompose(p->analysis, s->last, &p->decomposition);
        (void)dx_vec_push(ctx, p->fusion->stages,
                          (dx_stage){.op = s->last,
                                     .is_view = dx_is_view(&p->decomposition) ||
                                                reuses_operand(p->analysis, s->last)});
    }
    free(s->ops.items);
    free(s->members.items);
}

static void plan(planner *p)
{
    const dx_block *top = dx_graph_of(p->analysis)->top;
    for (uint32_t i = 0; i < top->outputs.count; i++)
        p->demands[source_of(p, top->outputs.items[i])->id].is_shared = true;
    dx_op_list order = dx_schedule(dx_graph_of(p->analysis), !p->keeps_shape_users);
    for (uint32_t i = order.count; i-- > 0 && !dx_analysis_context(p->analysis)->out_of_memory;)
        place(p, order.items[i], i);
    free(order.items);
    while (p->stages.count)
        finish_stage(p, p->stages.items[--p->stages.count]);
    dx_refusal *refusals = p->fusion->refusals.items;
    for (uint32_t i = 0, j = p->fusion->refusals.count; i + 1 < j; i++) {
        dx_refusal last = refusals[--j];
        refusals[j] = refusals[i];
        refusals[i] = last;
    }
}

dx_fusion *dx_plan_block(dx_analysis *analysis, unsigned host, bool keeps_shape_users)
{
    if (dx_analysis_infer_all(analysis) != DX_OK)
        return NULL;
    dx_context *ctx = dx_analysis_context(analysis);
    dx_fusion *fusion = dx_alloc_zeroed(ctx, 1, sizeof *fusion);
    planner *p = dx_alloc_zeroed(ctx, 1, sizeof *p);
    demand *demands =
        dx_alloc_zeroed(ctx, dx_graph_of(analysis)->value_count + 1U, sizeof *demands);
    if (fusion && p && demands) {
        fusion->analysis = p->analysis = analysis;
        fusion->arena.ctx = p->arena.ctx = ctx;
        fusion->value_count = dx_graph_of(analysis)->value_count;
        p->host = host;
        p->fusion = fusion;
        p->demands = demands;
        p->next_write = UINT32_MAX;
        p->keeps_shape_users = keeps_shape_users;
        plan(p);
        free(p->stages.items);
        dx_arena_free(&p->arena);
    }
    free(demands);
    free(p);
    if (!ctx->out_of_memory)
        return fusion;
    dx_fusion_free(fusion);
    return NULL;
}
