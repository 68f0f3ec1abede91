/* From a fusion plan's stages to steps.
 *
 * A stage becomes a step once its inputs are provided. What no stage has provided by then is a
 * weight, follows from sizes, or else is computed by the host, op by op. That is also how a group
 * runs if it needs a size that only its own ops reveal. */
#include "runtime/plan/contents.h"
#include "runtime/plan/plan.h"

typedef struct builder {
    dx_plan *plan;
    const dx_fusion *fusion;
    dx_op_list order;
    uint32_t *positions; /* By op, in that order. */
    bool *has_step;      /* By op. */
    uint32_t *listed_by; /* By value: the last step to list it, plus 1. */
    uint32_t revealed;   /* The ops before this position have revealed their sizes. */
    DX_VEC(const dx_value *) pending, values;
    dx_exprs figures;
} builder;

static dx_location *location_of(const builder *b, const dx_value *value)
{
    return &b->plan->locations[dx_behind_borders(value)->id];
}

/* Places */

/* False unless the phases so far tell its dims and its bytes. */
static bool measure_buffer(builder *b, dx_buffer buffer)
{
    dx_expr sizes[1 + DX_MAX_RANK] = {buffer.bytes ? buffer.bytes : DX_ZERO};
    for (int i = 0; i < buffer.rank; i++)
        sizes[1 + i] = buffer.dims[i];
    dx_location *l = location_of(b, buffer.value);
    l->value = buffer.value;
    l->owner = l;
    l->rank = buffer.rank;
    l->sizes = buffer.rank < 0 ? (dx_figures){DX_NO_PHASE}
                               : dx_add_figures(b->plan, sizes, 1 + (size_t)buffer.rank);
    return buffer.bytes && l->sizes.phase != DX_NO_PHASE;
}

static bool measure(builder *b, const dx_value *value)
{
    dx_buffer buffer = {value, .rank = DX_UNKNOWN_RANK};
    const dx_shape *shape = dx_fusion_is_temporary(b->fusion, value)
                                ? &dx_absent_shape
                                : dx_current_shape(b->plan->analysis, value);
    if (dx_is_ranked(shape) && shape->presence == DX_PRESENT)
        buffer = (dx_buffer){value, shape->dtype, shape->rank, shape->dims,
                             dx_bytes_of(b->plan->analysis, value)};
    return measure_buffer(b, buffer);
}

static void place_result(builder *b, const dx_value *value)
{
    dx_location *l = location_of(b, value);
    if (l->storage) {
        l->owner->is_written_twice = true;
        return;
    }
    l->is_on_device = measure(b, value);
    l->storage = l->is_on_device ? DX_STORAGE_ARENA : DX_STORAGE_HOST;
}

static bool place_elements(builder *b, dx_location *l)
{
    dx_expr elements[DX_MAX_ELEMENTS];
    const dx_shape *shape = dx_current_shape(b->plan->analysis, l->value);
    int count = l->wanted ? -1 : dx_list_symbolic_elements(b->plan->analysis, shape, elements);
    l->elements =
        count < 0 ? (dx_figures){DX_NO_PHASE} : dx_add_figures(b->plan, elements, (size_t)count);
    if (l->elements.phase != DX_NO_PHASE)
        l->storage = count ? DX_STORAGE_SIZES : DX_STORAGE_WEIGHT;
    return l->storage;
}

static bool place_without_step(builder *b, const dx_value *value)
{
    dx_location *l = location_of(b, value);
    if (l->storage || (l->value && value->op))
        return l->storage;
    bool is_dense = measure(b, value);
    l->tensor = is_dense ? dx_tensor_behind(value) : NULL;
    if (l->tensor)
        l->storage = DX_STORAGE_WEIGHT;
    else if (!(is_dense && place_elements(b, l)) && !value->op)
        l->storage = DX_STORAGE_HOST;
    return l->storage;
}

/* Steps */

static void list_value(builder *b, const dx_value *value)
{
    value = dx_behind_borders(value);
    if (dx_vec_push(b->plan->ctx, b->values, value) && value)
        b->listed_by[value->id] = b->plan->steps.count + 1;
}

static void list_unless_listed(void *user, const dx_value *value)
{
    builder *b = user;
    if (b->listed_by[dx_behind_borders(value)->id] != b->plan->steps.count + 1)
        list_value(b, value);
}

/* Its values are those listed, of which the last are its outputs. NULL when out of memory. */
static dx_step *add_step(builder *b, dx_step_kind kind, dx_stage stage, uint32_t output_count)
{
    dx_plan *plan = b->plan;
    dx_step step = {.plan = plan,
                    .kind = kind,
                    .stage = stage,
                    .values = dx_arena_copy(&plan->arena, (void *)b->values.items,
                                            b->values.count * sizeof(dx_value *)),
                    .input_count = b->values.count - output_count,
                    .output_count = output_count,
                    .figures.phase = DX_NO_PHASE};
    b->values.count = 0;
    return !plan->ctx->out_of_memory && dx_vec_push(plan->ctx, plan->steps, step)
               ? &plan->steps.items[plan->steps.count - 1]
               : NULL;
}

static void take_results(builder *b, dx_step *step)
{
    if (step)
        dx_start_phase(b->plan, step);
    for (uint32_t i = 0; step && i < step->output_count; i++)
        place_result(b, step->values[step->input_count + i]);
}

static void add_host_step(builder *b, const dx_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        list_value(b, op->operands[i]);
    dx_visit_uses(op, list_unless_listed, b);
    for (uint32_t i = 0; i < op->result_count; i++)
        list_value(b, &op->results[i]);
    b->has_step[op->id] = true;
    take_results(b, add_step(b, DX_STEP_HOST, (dx_stage){.op = op}, op->result_count));
}

static void stack_if_missing(void *user, const dx_value *value)
{
    builder *b = user;
    value = dx_behind_borders(value);
    if (!place_without_step(b, value))
        (void)dx_vec_push(b->plan->ctx, b->pending, value);
}

static void provide(void *user, const dx_value *value)
{
    builder *b = user;
    stack_if_missing(b, value);
    while (b->pending.count && !b->plan->ctx->out_of_memory) {
        uint32_t count = b->pending.count;
        const dx_op *op = b->pending.items[count - 1]->op;
        if (!b->has_step[op->id])
            dx_visit_uses(op, stack_if_missing, b);
        if (b->pending.count > count)
            continue;
        b->pending.count--;
        if (!b->has_step[op->id])
            add_host_step(b, op);
    }
}

static void run_on_host(builder *b, const dx_op *op)
{
    if (b->has_step[op->id])
        return;
    dx_visit_uses(op, provide, b);
    add_host_step(b, op);
}

/* The host runs each op that reveals a size, whatever stage it is in. */
static void reveal_before(builder *b, uint32_t end)
{
    for (; b->revealed < end; b->revealed++) {
        const dx_op *op = b->order.items[b->revealed];
        for (uint32_t i = 0; i < op->result_count && !dx_declares_input(op); i++)
            if (location_of(b, &op->results[i])->wanted)
                run_on_host(b, op);
    }
}

static void add_view(builder *b, dx_stage stage)
{
    const dx_value *operand = stage.op->operands[0], *result = stage.op->results;
    dx_location *l = location_of(b, result);
    if (l->storage)
        return;
    provide(b, operand);
    const dx_location *viewed = location_of(b, operand);
    if (!viewed->storage || viewed->storage == DX_STORAGE_HOST || !measure(b, result)) {
        run_on_host(b, stage.op);
        return;
    }
    l->storage = viewed->storage;
    l->owner = viewed->owner;
    list_value(b, operand);
    list_value(b, result);
    add_step(b, DX_STEP_VIEW, stage, 1);
}

static void add_matmul(builder *b, dx_stage stage)
{
    const dx_strided *parts = stage.matmul->parts;
    const dx_value *result = parts[DX_MATMUL_RESULT].base;
    if (location_of(b, result)->storage)
        return;
    dx_visit_reads(stage, provide, b);
    dx_figures layouts[DX_MATMUL_RESULT + 1];
    bool fits = measure(b, result);
    for (int i = 0; i <= DX_MATMUL_RESULT; i++) {
        b->figures.count = 0;
        dx_list_layout(b->plan, &parts[i], &b->figures);
        layouts[i] = dx_add_figures(b->plan, b->figures.items, b->figures.count);
        fits &= layouts[i].phase != DX_NO_PHASE &&
                (!parts[i].base || location_of(b, parts[i].base)->storage != DX_STORAGE_HOST);
    }
    if (!fits) {
        provide(b, result);
        return;
    }
    for (uint32_t i = 0; i < stage.op->operand_count; i++)
        list_value(b, i <= DX_MATMUL_RIGHT ? parts[i].base : stage.op->operands[i]);
    for (int i = parts[DX_MATMUL_BIAS].base ? DX_MATMUL_BIAS : DX_MATMUL_RESULT;
         i <= DX_MATMUL_RESULT; i++)
        list_value(b, parts[i].base);
    dx_step *step = add_step(b, DX_STEP_HOST, stage, 1);
    if (step)
        memcpy(step->layouts, layouts, sizeof layouts);
    place_result(b, result);
}

static void bring_to_device(builder *b, const dx_value *value)
{
    dx_location *owner = location_of(b, value)->owner;
    if (owner->is_on_device)
        return;
    if (owner->storage == DX_STORAGE_WEIGHT) {
        dx_add_to_weights(b->plan, owner);
        (void)dx_vec_push(b->plan->ctx, b->plan->weights, owner->value);
    } else {
        owner->is_on_device = true;
        list_value(b, owner->value);
        add_step(b, DX_STEP_WRITE, (dx_stage){0}, 1);
    }
}

/* DX_NO_PHASE if it cannot be launched here. */
static dx_figures prepare_launch(builder *b, const dx_launch *launch)
{
    const dx_group *group = launch->kernel.group;
    b->figures.count = 0;
    dx_list_figures(launch, &b->figures);
    for (int i = 0; i < group->output_count; i++)
        if (location_of(b, group->outputs[i].value)->storage)
            return (dx_figures){DX_NO_PHASE};
    for (int i = 0; i < group->input_count; i++) {
        provide(b, group->inputs[i].value);
        if (b->plan->ctx->out_of_memory ||
            location_of(b, group->inputs[i].value)->storage == DX_STORAGE_HOST)
            return (dx_figures){DX_NO_PHASE};
    }
    dx_figures figures = dx_add_figures(b->plan, b->figures.items, b->figures.count);
    for (int i = 0; i < group->output_count; i++)
        if (!measure_buffer(b, group->outputs[i]))
            return (dx_figures){DX_NO_PHASE};
    return figures;
}

/* Its inputs may be a host's results instead, which lie in the arena. */
static bool can_run_once(const builder *b, const dx_group *group)
{
    bool can = group->runs_once;
    for (int i = 0; i < group->input_count; i++) {
        dx_storage storage = location_of(b, group->inputs[i].value)->storage;
        can &= storage == DX_STORAGE_WEIGHT || storage == DX_STORAGE_DERIVED;
    }
    return can;
}

static void add_group(builder *b, dx_stage stage, uint32_t index)
{
    const dx_group *group = stage.group;
    const dx_launch *launch = &b->plan->launcher->launches[index];
    dx_figures figures = prepare_launch(b, launch);
    if (figures.phase == DX_NO_PHASE) {
        for (int i = 0; i < group->output_count; i++)
            provide(b, group->outputs[i].value);
        return;
    }
    for (int i = 0; i < group->input_count; i++)
        bring_to_device(b, group->inputs[i].value);
    for (int i = 0; i < dx_buffer_count(group); i++)
        list_value(b, dx_buffer_at(group, i)->value);
    bool runs_once = can_run_once(b, group);
    for (int i = 0; i < group->output_count; i++) {
        dx_location *l = location_of(b, group->outputs[i].value);
        l->storage = runs_once ? DX_STORAGE_DERIVED : DX_STORAGE_ARENA;
        l->is_on_device = true;
        if (runs_once)
            dx_add_to_weights(b->plan, l);
    }
    dx_step *step = add_step(b, DX_STEP_LAUNCH, stage, (uint32_t)group->output_count);
    if (!step)
        return;
    step->group = index;
    step->runs_once = runs_once;
    step->figures = figures;
    (void)dx_vec_push(b->plan->ctx, b->plan->phases.items[figures.phase].launches, launch);
}

/* How many ops must have revealed their sizes before a stage, its own among them. */
static uint32_t ops_before(const builder *b, dx_stage stage)
{
    const dx_op *last = stage.group    ? stage.group->ops[stage.group->op_count - 1]
                        : stage.matmul ? stage.matmul->parts[DX_MATMUL_RESULT].base->op
                                       : stage.op;
    return stage.group && stage.group->runs_once ? 0 : b->positions[last->id] + 1;
}

static void add_stages(builder *b, const dx_fusion *fusion)
{
    const dx_block *top = dx_graph_of(fusion->analysis)->top;
    for (uint32_t i = 0; i < top->inputs.count; i++)
        list_value(b, top->inputs.items[i]);
    take_results(b, add_step(b, DX_STEP_INPUTS, (dx_stage){0}, top->inputs.count));
    for (uint32_t i = 0, groups = 0; i < fusion->stages.count && !b->plan->ctx->out_of_memory;
         i++) {
        dx_stage stage = fusion->stages.items[i];
        reveal_before(b, ops_before(b, stage));
        if (stage.group)
            add_group(b, stage, groups++);
        else if (stage.is_view)
            add_view(b, stage);
        else if (stage.matmul)
            add_matmul(b, stage);
        else
            run_on_host(b, stage.op);
    }
    reveal_before(b, b->order.count);
    for (uint32_t i = 0; i < top->outputs.count; i++)
        provide(b, top->outputs.items[i]);
}

/* The steps may compute a value twice, or later than the graph does. */
static bool changes_operands(const builder *b)
{
    for (uint32_t i = 0; i < b->order.count; i++) {
        if (!(dx_effects_of(b->order.items[i]) & DX_CHANGES_ANY))
            continue;
        dx_text label = {.ctx = b->plan->ctx};
        dx_put_op_label_and_type(&label, b->order.items[i]);
        dx_fail(b->plan->ctx, DX_ERROR_REFUSED, "%s may change its operands, which no plan allows",
                dx_text_view(&label));
        dx_text_free(&label);
        return true;
    }
    return false;
}

bool dx_plan_steps(dx_plan *plan, const dx_fusion *fusion)
{
    dx_context *ctx = plan->ctx;
    const dx_graph *graph = dx_graph_of(plan->analysis);
    builder b = {.plan = plan,
                 .fusion = fusion,
                 .order = dx_schedule(graph, true),
                 .positions = dx_alloc_zeroed(ctx, graph->op_count + 1U, sizeof(uint32_t)),
                 .has_step = dx_alloc_zeroed(ctx, graph->op_count + 1U, sizeof(bool)),
                 .listed_by = dx_alloc_zeroed(ctx, fusion->value_count + 1U, sizeof(uint32_t))};
    bool can_plan = b.positions && b.has_step && b.listed_by && !changes_operands(&b);
    if (can_plan) {
        for (uint32_t i = 0; i < b.order.count; i++)
            b.positions[b.order.items[i]->id] = i;
        dx_want_symbols(plan, fusion, b.order);
        add_stages(&b, fusion);
    }
    free((void *)b.order.items);
    free(b.positions);
    free(b.has_step);
    free(b.listed_by);
    free((void *)b.pending.items);
    free((void *)b.values.items);
    free(b.figures.items);
    return can_plan && !ctx->out_of_memory;
}
