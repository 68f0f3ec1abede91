/* A step's kernel, for the plan's device or for a host that launches it alone. */
#include "runtime/plan/plan.h"

static const dx_launch *launch_of(const dx_step *step)
{
    return step && step->kind == DX_STEP_LAUNCH ? &step->plan->launcher->launches[step->group]
                                                : NULL;
}

static const dx_launch *sized_launch_of(const dx_step *step)
{
    return launch_of(step) && dx_read_figures(step->plan, step->figures) ? launch_of(step) : NULL;
}

static int64_t setting_of(const dx_step *step, dx_setting setting)
{
    const dx_launch *launch = sized_launch_of(step);
    return launch ? launch->settings[setting] : -1;
}

static void *address(void *block, int64_t offset)
{
    return block && offset >= 0 ? (char *)block + offset : NULL;
}

dx_status dx_step_launch(dx_step *step, void *arena, void *weights, void *stream)
{
    if (!step)
        return DX_ERROR_ARGUMENT;
    dx_plan *plan = step->plan;
    if (!sized_launch_of(step))
        return dx_fail(plan->ctx, DX_ERROR_ARGUMENT, "step %td %s", step - plan->steps.items,
                       launch_of(step) ? "takes sizes that are not reported" : "is no launch");
    void *buffers[DX_MAX_BUFFERS];
    for (uint32_t i = 0; i < step->input_count + step->output_count; i++) {
        dx_storage storage = dx_plan_storage(plan, step->values[i]);
        buffers[i] =
            address(storage == DX_STORAGE_WEIGHT || storage == DX_STORAGE_DERIVED ? weights : arena,
                    dx_plan_offset(plan, step->values[i]));
    }
    return dx_launcher_launch(plan->launcher, step->group, buffers,
                              address(arena, dx_step_workspace(step)), stream);
}

dx_status dx_plan_check_indices(dx_plan *plan)
{
    return dx_launcher_check_indices(plan ? plan->launcher : NULL);
}

char *dx_step_source(const dx_step *step, int variant, dx_backend backend)
{
    const dx_launch *launch = launch_of(step);
    if (launch && variant >= 0 && variant < DX_VARIANT_COUNT &&
        dx_has_variant(&launch->kernel, variant) &&
        (backend == DX_BACKEND_CUDA || backend == DX_BACKEND_OPENCL))
        return dx_kernel_source(&launch->kernel, variant, backend);
    if (step)
        dx_fail(step->plan->ctx, DX_ERROR_ARGUMENT, "the step has no variant %d for back end %d",
                variant, (int)backend);
    return NULL;
}

int dx_step_variant_count(const dx_step *step)
{
    return launch_of(step) ? DX_VARIANT_COUNT : 0;
}

int dx_step_variant(const dx_step *step)
{
    return (int)setting_of(step, DX_VARIANT);
}

int64_t dx_step_block(const dx_step *step)
{
    return setting_of(step, DX_BLOCK);
}

int64_t dx_step_shared_bytes(const dx_step *step)
{
    return setting_of(step, DX_SHARED);
}

int64_t dx_step_workspace(const dx_step *step)
{
    if (!sized_launch_of(step))
        return -1;
    const dx_plan *plan = step->plan;
    return plan->areas.items[plan->phases.items[step->figures.phase].last_area].offset;
}

const int64_t *dx_step_arguments(const dx_step *step, size_t *count)
{
    const dx_launch *launch = sized_launch_of(step);
    if (count)
        *count = launch ? launch->kernel.arguments.count : 0;
    return launch ? launch->arguments : NULL;
}

int64_t dx_step_grid(const dx_step *step, size_t index, int64_t *first_block, int32_t *stage)
{
    const dx_launch *launch = sized_launch_of(step);
    if (!launch)
        return -1;
    int64_t most = step->plan->launcher->limits.max_grid;
    for (int i = 0; i < dx_stage_count(launch); i++) {
        int64_t blocks = dx_stage_blocks(launch, i);
        size_t count = (size_t)((blocks - 1) / most + 1);
        if (index >= count) {
            index -= count;
            continue;
        }
        int64_t first = (int64_t)index * most;
        if (first_block)
            *first_block = first;
        if (stage)
            *stage = i;
        return blocks - first < most ? blocks - first : most;
    }
    return 0;
}
