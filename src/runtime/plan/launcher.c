/* From sizes to launches. */
#include "runtime/plan/launcher.h"

static const dx_limits h100 = {
    .max_grid = INT32_MAX, .max_narrow = INT32_MAX, .max_block = DX_MAX_BLOCK, .processors = 132};

void dx_list_figures(const dx_launch *launch, dx_exprs *figures)
{
    const dx_kernel *kernel = &launch->kernel;
    dx_context *ctx = dx_analysis_context(kernel->group->analysis);
    for (int i = 0; i < DX_SETTING_COUNT; i++)
        (void)dx_vec_push(ctx, *figures, kernel->settings[i]);
    for (int i = 0; i < dx_buffer_count(kernel->group); i++)
        (void)dx_vec_push(ctx, *figures, dx_buffer_at(kernel->group, i)->bytes);
    for (uint32_t i = 0; i < kernel->arguments.count; i++)
        (void)dx_vec_push(ctx, *figures, kernel->arguments.items[i]);
}

void dx_point_at_figures(dx_launch *launch, int64_t *figures)
{
    launch->settings = figures;
    launch->bytes = launch->settings + DX_SETTING_COUNT;
    launch->arguments = launch->bytes + dx_buffer_count(launch->kernel.group);
}

static dx_program *compile_program(dx_launcher *launcher)
{
    dx_exprs results = {0};
    for (size_t i = 0; i < launcher->count; i++) {
        launcher->launches[i].first_result = results.count;
        dx_list_figures(&launcher->launches[i], &results);
    }
    dx_program *program = dx_program_for_graph(launcher->analysis, results.items, results.count);
    free(results.items);
    return program;
}

static bool make_room(dx_launcher *launcher)
{
    size_t arguments = dx_program_parameter_count(launcher->program),
           registers = dx_program_register_count(launcher->program),
           results = dx_program_result_count(launcher->program);
    launcher->arguments = dx_alloc_zeroed(dx_analysis_context(launcher->analysis),
                                          arguments + registers + results + 1, sizeof(int64_t));
    if (!launcher->arguments)
        return false;
    launcher->registers = launcher->arguments + arguments;
    launcher->results = launcher->registers + registers;
    for (dx_launch *launch = launcher->launches; launch < launcher->launches + launcher->count;
         launch++)
        dx_point_at_figures(launch, launcher->results + launch->first_result);
    return true;
}

/* Clears the flags on the device. Their old values go to `found`, unless that is NULL. */
static dx_status exchange_flags(dx_launcher *launcher, int32_t *found)
{
    dx_device *device = launcher->device;
    size_t bytes = launcher->count * sizeof(int32_t);
    int32_t *zeros = dx_alloc_zeroed(device->ctx, launcher->count, sizeof *zeros);
    dx_status status = zeros ? dx_device_wait(device) : DX_ERROR_MEMORY;
    if (status == DX_OK && found)
        status = dx_device_copy(device, found, launcher->flags, bytes);
    status = status == DX_OK ? dx_device_copy(device, launcher->flags, zeros, bytes) : status;
    status = status == DX_OK ? dx_device_wait(device) : status;
    free(zeros);
    return status;
}

static bool make_flags(dx_launcher *launcher)
{
    bool is_needed = false;
    for (size_t i = 0; i < launcher->count; i++)
        is_needed |= launcher->launches[i].kernel.group->checks_indices;
    if (!is_needed || !launcher->device)
        return true;
    launcher->flags = dx_device_allocate(launcher->device, launcher->count * sizeof(int32_t));
    return launcher->flags && exchange_flags(launcher, NULL) == DX_OK;
}

static dx_launcher *plan_kernels(const dx_fusion *fusion, dx_device *device, dx_limits limits)
{
    dx_context *ctx = dx_analysis_context(fusion->analysis);
    dx_launcher *launcher = dx_alloc_zeroed(ctx, 1, sizeof *launcher);
    if (!launcher)
        return NULL;
    *launcher = (dx_launcher){
        .analysis = fusion->analysis,
        .device = device,
        .limits = limits,
        .launches = dx_alloc_zeroed(ctx, fusion->groups.count + 1U, sizeof(dx_launch))};
    for (; launcher->launches && launcher->count < fusion->groups.count; launcher->count++)
        dx_plan_kernel(&launcher->launches[launcher->count].kernel,
                       fusion->groups.items[launcher->count], limits);
    if (!ctx->out_of_memory && make_flags(launcher))
        return launcher;
    dx_launcher_free(launcher);
    return NULL;
}

static dx_launcher *with_program(dx_launcher *launcher)
{
    if (launcher && (launcher->program = compile_program(launcher)) && make_room(launcher))
        return launcher;
    dx_launcher_free(launcher);
    return NULL;
}

dx_launcher *dx_launcher_within(const dx_fusion *fusion, dx_device *device, dx_limits limits)
{
    return with_program(plan_kernels(fusion, device, limits));
}

dx_launcher *dx_bare_launcher(const dx_fusion *fusion, dx_device *device)
{
    if (fusion && device && device->ctx != dx_analysis_context(fusion->analysis)) {
        dx_fail(dx_analysis_context(fusion->analysis), DX_ERROR_ARGUMENT,
                "the device is another context's");
        return NULL;
    }
    return fusion ? plan_kernels(fusion, device, device ? device->limits : h100) : NULL;
}

dx_launcher *dx_launcher_new(const dx_fusion *fusion, dx_device *device)
{
    return with_program(dx_bare_launcher(fusion, device));
}

void dx_launcher_free(dx_launcher *launcher)
{
    if (!launcher)
        return;
    for (size_t i = 0; i < launcher->count; i++)
        free(launcher->launches[i].kernel.arguments.items);
    if (launcher->flags)
        dx_device_release(launcher->device, launcher->flags);
    dx_program_free(launcher->program);
    free(launcher->launches);
    free(launcher->arguments);
    free(launcher);
}

const dx_program *dx_launcher_program(const dx_launcher *launcher)
{
    return launcher ? launcher->program : NULL;
}

dx_status dx_launcher_bind(dx_launcher *launcher, const int64_t *arguments)
{
    if (!launcher)
        return DX_ERROR_ARGUMENT;
    size_t count = dx_program_parameter_count(launcher->program);
    launcher->is_bound = false;
    if (count && !arguments)
        return dx_fail(dx_analysis_context(launcher->analysis), DX_ERROR_ARGUMENT,
                       "the arguments are missing");
    for (size_t i = 0; i < count; i++)
        launcher->arguments[i] = arguments[i];
    const char *refusal =
        dx_program_run(launcher->program, arguments, launcher->registers, launcher->results);
    launcher->is_bound = !refusal;
    return refusal ? dx_fail(dx_analysis_context(launcher->analysis), DX_ERROR_CONTRADICTION, "%s",
                             refusal)
                   : DX_OK;
}

static int64_t bound_setting(const dx_launcher *launcher, size_t group, dx_setting setting)
{
    return launcher && launcher->is_bound && group < launcher->count
               ? launcher->launches[group].settings[setting]
               : -1;
}

int64_t dx_launcher_workspace_bytes(const dx_launcher *launcher, size_t group)
{
    return bound_setting(launcher, group, DX_WORKSPACE);
}

int64_t dx_launcher_blocks(const dx_launcher *launcher, size_t group)
{
    return bound_setting(launcher, group, DX_BLOCKS);
}

int64_t dx_launcher_threads(const dx_launcher *launcher, size_t group)
{
    return bound_setting(launcher, group, DX_BLOCK);
}

int64_t dx_launcher_shared_bytes(const dx_launcher *launcher, size_t group)
{
    return bound_setting(launcher, group, DX_SHARED);
}

int dx_variant_for(const dx_launch *launch, void *const *buffers)
{
    int variant = (int)launch->settings[DX_VARIANT];
    uint32_t aligned = launch->kernel.geometries[variant / DX_FORMS].aligned;
    for (int i = 0; i < dx_buffer_count(launch->kernel.group); i++)
        if (aligned >> i & 1 && (uintptr_t)buffers[i] % DX_VECTOR_BYTES)
            return variant & ~DX_VECTOR;
    return variant;
}

int dx_stage_count(const dx_launch *launch)
{
    return !launch->settings[DX_BLOCKS]       ? 0
           : launch->settings[DX_SPLITS] == 1 ? 1
                                              : launch->kernel.pass_count + 1;
}

/* One block of each row is enough to fold its parts and store the result. */
int64_t dx_stage_blocks(const dx_launch *launch, int stage)
{
    bool only_folds =
        stage && stage == launch->kernel.pass_count && !launch->kernel.stores_elements;
    return only_folds ? launch->settings[DX_BLOCKS] / launch->settings[DX_SPLITS]
                      : launch->settings[DX_BLOCKS];
}

static void *compiled_variant(dx_device *device, dx_launch *launch, int variant)
{
    if (!launch->compiled[variant])
        launch->compiled[variant] =
            dx_device_kernel(device, dx_kernel_source(&launch->kernel, variant, device->backend));
    return launch->compiled[variant];
}

static dx_status need_device(const dx_launcher *launcher)
{
    if (!launcher)
        return DX_ERROR_ARGUMENT;
    return launcher->device ? DX_OK
                            : dx_fail(dx_analysis_context(launcher->analysis), DX_ERROR_ARGUMENT,
                                      "the launcher has no device");
}

dx_status dx_launcher_compile(dx_launcher *launcher)
{
    if (need_device(launcher) != DX_OK)
        return DX_ERROR_ARGUMENT;
    for (size_t i = 0; i < launcher->count; i++)
        for (int variant = 0; variant < DX_VARIANT_COUNT; variant++)
            if (dx_has_variant(&launcher->launches[i].kernel, variant) &&
                !compiled_variant(launcher->device, &launcher->launches[i], variant))
                return dx_analysis_context(launcher->analysis)->status;
    return DX_OK;
}

static const char *problem_with(const dx_launch *launch, void *const *buffers, void *workspace)
{
    if (launch->settings[DX_WORKSPACE] && (!workspace || (uintptr_t)workspace % sizeof(int64_t)))
        return "needs a workspace that is aligned to 8 bytes";
    for (int i = 0; i < dx_buffer_count(launch->kernel.group); i++) {
        uintptr_t width = dx_dtype_info_of(dx_buffer_at(launch->kernel.group, i)->dtype)->bytes;
        if (!buffers || (!buffers[i] && launch->bytes[i]))
            return "lacks a buffer";
        if ((uintptr_t)buffers[i] & (width - 1))
            return "has a buffer that is not aligned to its dtype";
    }
    return NULL;
}

static bool launch_stages(const dx_launcher *launcher, const dx_launch *launch, dx_call *call)
{
    int64_t most = launcher->limits.max_grid;
    for (call->stage = 0; call->stage < dx_stage_count(launch); call->stage++) {
        int64_t blocks = dx_stage_blocks(launch, call->stage);
        for (call->first_block = 0; call->first_block < blocks; call->first_block += call->grid) {
            int64_t left = blocks - call->first_block;
            call->grid = (uint32_t)(left < most ? left : most);
            if (!launcher->device->driver->launch(launcher->device, call))
                return false;
        }
    }
    return true;
}

dx_status dx_launcher_launch(dx_launcher *launcher, size_t group, void *const *buffers,
                             void *workspace, void *stream)
{
    if (need_device(launcher) != DX_OK)
        return DX_ERROR_ARGUMENT;
    dx_context *ctx = dx_analysis_context(launcher->analysis);
    const char *problem = group >= launcher->count ? "does not exist"
                          : !launcher->is_bound    ? "has no sizes bound"
                          : stream && launcher->device->backend != DX_BACKEND_CUDA
                              ? "can be given a stream only with CUDA"
                              : problem_with(&launcher->launches[group], buffers, workspace);
    if (problem)
        return dx_fail(ctx, DX_ERROR_ARGUMENT, "group %zu %s", group, problem);
    dx_launch *launch = &launcher->launches[group];
    if (!launch->settings[DX_BLOCKS])
        return DX_OK;
    int buffer_count = dx_buffer_count(launch->kernel.group);
    dx_call call = {.kernel =
                        compiled_variant(launcher->device, launch, dx_variant_for(launch, buffers)),
                    .stream = stream,
                    .block = (uint32_t)launch->settings[DX_BLOCK],
                    .arguments = launch->arguments,
                    .argument_count = launch->kernel.arguments.count,
                    .pointers = {workspace},
                    .pointer_count = 1 + buffer_count};
    memcpy(call.pointers + 1, buffers, (size_t)buffer_count * sizeof *buffers);
    if (launch->kernel.group->checks_indices)
        call.pointers[call.pointer_count++] = launcher->flags + group;
    return call.kernel && launch_stages(launcher, launch, &call) ? DX_OK : ctx->status;
}

dx_status dx_find_bad_index(dx_launcher *launcher, const dx_op **culprit)
{
    *culprit = NULL;
    dx_status status = need_device(launcher);
    if (status != DX_OK || !launcher->flags)
        return status;
    int32_t *found = dx_alloc_zeroed(launcher->device->ctx, launcher->count, sizeof *found);
    status = found ? exchange_flags(launcher, found) : DX_ERROR_MEMORY;
    for (size_t i = 0; status == DX_OK && !*culprit && i < launcher->count; i++)
        *culprit = dx_group_op(launcher->launches[i].kernel.group, (size_t)found[i] - 1);
    free(found);
    return status;
}

dx_status dx_launcher_check_indices(dx_launcher *launcher)
{
    const dx_op *culprit;
    dx_status status = dx_find_bad_index(launcher, &culprit);
    if (!culprit)
        return status;
    dx_text label = {.ctx = launcher->device->ctx};
    dx_put_op_label_and_type(&label, culprit);
    status = dx_fail(label.ctx, DX_ERROR_CONTRADICTION, "%s takes an index that is out of range",
                     dx_text_view(&label));
    dx_text_free(&label);
    return status;
}
