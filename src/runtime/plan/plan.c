/* A plan as its host reads it. */
#include "runtime/plan/plan.h"

#include "runtime/plan/contents.h"

dx_plan *dx_plan_new(const dx_fusion *fusion, dx_device *device)
{
    dx_launcher *launcher = dx_bare_launcher(fusion, device);
    dx_context *ctx = launcher ? dx_analysis_context(fusion->analysis) : NULL;
    dx_plan *plan = ctx ? dx_alloc_zeroed(ctx, 1, sizeof *plan) : NULL;
    if (!plan) {
        dx_launcher_free(launcher);
        return NULL;
    }
    *plan =
        (dx_plan){.ctx = ctx,
                  .analysis = fusion->analysis,
                  .arena.ctx = ctx,
                  .launcher = launcher,
                  .locations = dx_alloc_zeroed(ctx, fusion->value_count + 1U, sizeof(dx_location)),
                  .value_count = fusion->value_count};
    launcher->is_bound = true; /* Each step knows whether its own sizes are. */
    if (plan->locations && dx_plan_steps(plan, fusion) && dx_assign_areas(plan, fusion) &&
        dx_compile_phases(plan))
        return plan;
    dx_plan_free(plan);
    return NULL;
}

void dx_plan_free(dx_plan *plan)
{
    if (!plan)
        return;
    for (uint32_t i = 0; i < plan->phases.count; i++) {
        dx_phase *phase = &plan->phases.items[i];
        free(phase->questions.items);
        free(phase->guards.items);
        free(phase->results.items);
        free((void *)phase->buffers.items);
        free((void *)phase->launches.items);
    }
    free(plan->steps.items);
    free(plan->phases.items);
    free(plan->areas.items);
    free((void *)plan->weights.items);
    free(plan->symbol_phases.items);
    free(plan->locations);
    dx_program_free(plan->program);
    dx_launcher_free(plan->launcher);
    dx_arena_free(&plan->arena);
    free(plan);
}

dx_status dx_plan_compile(dx_plan *plan)
{
    return dx_launcher_compile(plan ? plan->launcher : NULL);
}

/* Steps */

dx_step *dx_plan_step(const dx_plan *plan, size_t index)
{
    return plan && index < plan->steps.count ? &plan->steps.items[index] : NULL;
}

dx_step_kind dx_step_get_kind(const dx_step *step)
{
    return step ? step->kind : DX_STEP_VIEW;
}

const dx_op *dx_step_op(const dx_step *step)
{
    return step && !step->stage.group ? step->stage.op : NULL;
}

const dx_group *dx_step_group(const dx_step *step)
{
    return step ? step->stage.group : NULL;
}

bool dx_step_runs_once(const dx_step *step)
{
    return step && step->runs_once;
}

const dx_matmul *dx_step_matmul(const dx_step *step)
{
    return step ? step->stage.matmul : NULL;
}

const int64_t *dx_step_layout(const dx_step *step, dx_matmul_part part)
{
    return dx_matmul_base(dx_step_matmul(step), part)
               ? dx_read_figures(step->plan, step->layouts[part])
               : NULL;
}

size_t dx_step_input_count(const dx_step *step)
{
    return step ? step->input_count : 0;
}

const dx_value *dx_step_input(const dx_step *step, size_t index)
{
    return index < dx_step_input_count(step) ? step->values[index] : NULL;
}

size_t dx_step_output_count(const dx_step *step)
{
    return step ? step->output_count : 0;
}

const dx_value *dx_step_output(const dx_step *step, size_t index)
{
    return index < dx_step_output_count(step) ? step->values[step->input_count + index] : NULL;
}

const dx_value *dx_plan_output(const dx_plan *plan, size_t index)
{
    return plan ? dx_behind_borders(dx_block_output(dx_graph_of(plan->analysis)->top, index))
                : NULL;
}

/* Values */

static dx_location *location_of(const dx_plan *plan, const dx_value *value)
{
    value = plan && value && value->block->graph == dx_graph_of(plan->analysis)
                ? dx_behind_borders(value)
                : NULL;
    return value && value->id < plan->value_count && plan->locations[value->id].storage
               ? &plan->locations[value->id]
               : NULL;
}

dx_storage dx_plan_storage(const dx_plan *plan, const dx_value *value)
{
    const dx_location *l = location_of(plan, value);
    return l ? l->storage : DX_STORAGE_NONE;
}

int dx_plan_rank(const dx_plan *plan, const dx_value *value)
{
    const dx_location *l = location_of(plan, value);
    return l && l->sizes.phase != DX_NO_PHASE ? l->rank : -1;
}

/* A size that is a number is known before any run. */
static int64_t size_of(const dx_plan *plan, const dx_location *l, int index)
{
    const int64_t *sizes = dx_read_figures(plan, l->sizes);
    int64_t size = -1;
    if (sizes)
        return sizes[index];
    dx_expr e = plan->phases.items[l->sizes.phase].results.items[l->sizes.first + (uint32_t)index];
    return dx_int_value(dx_env_of(plan->analysis), e, &size) ? size : -1;
}

int64_t dx_plan_dim(const dx_plan *plan, const dx_value *value, int axis)
{
    const dx_location *l = location_of(plan, value);
    return l && axis >= 0 && axis < dx_plan_rank(plan, value) ? size_of(plan, l, 1 + axis) : -1;
}

int64_t dx_plan_bytes(const dx_plan *plan, const dx_value *value)
{
    const dx_location *l = location_of(plan, value);
    return l && l->storage != DX_STORAGE_HOST ? size_of(plan, l, 0) : -1;
}

int64_t dx_plan_offset(const dx_plan *plan, const dx_value *value)
{
    const dx_location *l = location_of(plan, value);
    if (!l || !l->owner->is_on_device)
        return -1;
    if (l->storage == DX_STORAGE_WEIGHT || l->storage == DX_STORAGE_DERIVED)
        return l->owner->offset;
    return dx_read_figures(plan, l->owner->sizes) ? plan->areas.items[l->owner->area].offset : -1;
}

static const void *refuse_contents(dx_plan *plan, const dx_value *value, dx_status status,
                                   const char *why)
{
    dx_text label = {.ctx = plan->ctx};
    dx_put_value_label(&label, value);
    if (!plan->ctx->out_of_memory)
        dx_fail(plan->ctx, status, "the contents of %s %s", dx_text_view(&label), why);
    dx_text_free(&label);
    return NULL;
}

const void *dx_plan_contents(dx_plan *plan, const dx_value *value)
{
    if (!plan || !value)
        return NULL;
    dx_location *l = location_of(plan, value);
    if (!l || (l->storage != DX_STORAGE_WEIGHT && l->storage != DX_STORAGE_SIZES))
        return refuse_contents(plan, value, DX_ERROR_ARGUMENT, "are not the plan's");
    l = l->owner;
    if (l->tensor) {
        if (!l->contents)
            l->contents = dx_weight_contents(dx_graph_of(plan->analysis), &plan->arena, l->tensor);
        const char *why =
            l->tensor->external ? "cannot be read from their external file" : "cannot be read";
        return l->contents ? l->contents : refuse_contents(plan, value, DX_ERROR_FORMAT, why);
    }
    const int64_t *values = dx_read_figures(plan, l->elements);
    if (l->storage == DX_STORAGE_SIZES && !values)
        return refuse_contents(plan, value, DX_ERROR_ARGUMENT, "take sizes that are not reported");
    const dx_shape *shape = dx_current_shape(plan->analysis, l->value);
    if (!l->contents)
        l->contents = dx_arena_alloc(&plan->arena, shape->element_count * sizeof(int64_t));
    if (l->contents)
        dx_write_elements(plan->analysis, shape, values, (void *)l->contents);
    return l->contents;
}

const dx_value *dx_plan_weight(const dx_plan *plan, size_t index)
{
    return plan && index < plan->weights.count ? plan->weights.items[index] : NULL;
}

int64_t dx_plan_weight_bytes(const dx_plan *plan)
{
    return plan ? plan->weight_bytes : -1;
}
