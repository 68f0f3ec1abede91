#include "runtime/reference/validate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum {
    TIMED_LAUNCHES = 10,
    CANARY = 0xfb /* Makes a huge number in every dtype, so that a stray read shows too. */
};

/* A buffer between canaries, on the device and on the host. */
typedef struct region {
    uint8_t *device, *host;
    size_t start, bytes, total;
} region;

typedef struct test_run {
    dx_launcher *launcher;
    size_t index;
    const dx_group *group;
    dx_validation *validation;
    region regions[DX_MAX_BUFFERS + 1]; /* The workspace comes last. */
    void *on_device[DX_MAX_BUFFERS + 1], *on_host[DX_MAX_BUFFERS + 1];
    dx_number *expected[DX_MAX_STORES];
    int buffer_count;
    bool has_bad_index;
} test_run;

dx_binding dx_bound_symbols(const dx_launcher *launcher)
{
    dx_context *ctx = dx_analysis_context(launcher->analysis);
    size_t count = dx_program_parameter_count(launcher->program);
    dx_binding sizes = {dx_alloc_zeroed(ctx, count + 1, sizeof(dx_expr)),
                        dx_alloc_zeroed(ctx, count + 1, sizeof(int64_t)), 0};
    for (size_t i = 0; i < count && sizes.symbols && sizes.values; i++) {
        dx_expr parameter = dx_program_parameter(launcher->program, i);
        bool is_new = dx_expr_get_kind(ctx, parameter) == DX_EXPR_SYMBOL;
        for (size_t j = 0; j < sizes.count; j++)
            is_new &= sizes.symbols[j] != parameter;
        sizes.symbols[sizes.count] = parameter;
        sizes.values[sizes.count] = launcher->arguments[i];
        sizes.count += is_new;
    }
    return sizes;
}

static dx_status prepare(test_run *b, int index)
{
    const dx_launch *launch = &b->launcher->launches[b->index];
    bool is_buffer = index < b->buffer_count;
    dx_dtype dtype = is_buffer ? dx_buffer_at(b->group, index)->dtype : DX_INT64;
    size_t width = dx_dtype_info_of(dtype)->bytes;
    region *r = &b->regions[index];
    r->start = DX_CANARY_BYTES + (b->validation->unaligned >> index & 1 ? width : 0);
    r->bytes = (size_t)(is_buffer ? launch->bytes[index] : launch->settings[DX_WORKSPACE]);
    r->total = r->start + r->bytes + DX_CANARY_BYTES;
    r->device = dx_device_allocate(b->launcher->device, r->total);
    if (!r->device)
        return DX_ERROR_DEVICE;
    r->host = malloc(r->total);
    if (!r->host)
        return dx_fail(dx_analysis_context(b->launcher->analysis), DX_ERROR_LIMIT,
                       "a tensor is too large to check");
    memset(r->host, CANARY, r->total);
    b->on_device[index] = r->device + r->start;
    b->on_host[index] = r->host + r->start;
    if (index < b->group->input_count)
        dx_fill_randomly(b->on_host[index], dtype, (int64_t)(r->bytes / width),
                         b->validation->seed * DX_MAX_BUFFERS + (uint64_t)index);
    b->validation->bytes += is_buffer ? (int64_t)r->bytes : 0;
    return dx_device_copy(b->launcher->device, r->device, r->host, r->total);
}

static dx_status evaluate(test_run *b)
{
    dx_binding sizes = dx_bound_symbols(b->launcher);
    dx_status status =
        sizes.symbols && sizes.values
            ? dx_evaluate_group(b->group, sizes, b->on_host, b->expected, &b->has_bad_index)
            : DX_ERROR_MEMORY;
    free(sizes.symbols);
    free(sizes.values);
    return status;
}

static dx_status launch_and_wait(test_run *b, int times)
{
    dx_status status = DX_OK;
    for (int i = 0; i < times && status == DX_OK; i++)
        status = dx_launcher_launch(b->launcher, b->index, b->on_device,
                                    b->on_device[b->buffer_count], NULL);
    return status == DX_OK ? dx_device_wait(b->launcher->device) : status;
}

static dx_status fetch(test_run *b)
{
    dx_status status = DX_OK;
    for (const region *r = b->regions; r <= b->regions + b->buffer_count && status == DX_OK; r++)
        status = dx_device_copy(b->launcher->device, r->host, r->device, r->total);
    return status == DX_OK ? dx_device_wait(b->launcher->device) : status;
}

static void check_canaries(test_run *b, int index)
{
    const region *r = &b->regions[index];
    bool are_intact = true;
    for (size_t i = 0; i < r->total - r->bytes; i++)
        are_intact &= r->host[i < r->start ? i : i + r->bytes] == CANARY;
    if (!are_intact)
        (void)snprintf(b->validation->problem, sizeof b->validation->problem,
                       "it writes outside %s",
                       index < b->buffer_count ? "a buffer" : "its workspace");
}

static bool agrees(dx_number found, dx_number expected, bool is_float)
{
    if (isinf(expected.tolerance))
        return true;
    if (!is_float)
        return found.integer == expected.integer;
    return found.real == expected.real || (isnan(found.real) && isnan(expected.real)) ||
           fabs(found.real - expected.real) <= expected.tolerance;
}

static void compare_output(test_run *b, int output)
{
    dx_validation *validation = b->validation;
    int index = b->group->input_count + output;
    dx_dtype dtype = b->group->outputs[output].dtype;
    bool is_float = dx_dtype_is_float(dtype);
    int64_t count = (int64_t)(b->regions[index].bytes / dx_dtype_info_of(dtype)->bytes);
    validation->elements += count;
    for (int64_t i = 0; i < count && !*validation->problem; i++) {
        dx_number found = dx_read_number(b->on_host[index], dtype, i),
                  expected = b->expected[output][i];
        validation->undecided +=
            expected.tolerance > 0.01 * (is_float ? fmax(1, fabs(expected.real)) : 1) ||
            isinf(expected.tolerance);
        if (!agrees(found, expected, is_float))
            (void)snprintf(validation->problem, sizeof validation->problem,
                           "element %" PRId64 " of output %d is %.9g, not %.9g", i, output,
                           is_float ? found.real : (double)found.integer,
                           is_float ? expected.real : (double)expected.integer);
    }
}

/* Whether the kernel looks at just the indices that the evaluator does. */
static bool sees_all_indices(const test_run *b)
{
    int gathers = 0;
    for (int i = 0; i < b->group->primitive_count; i++) {
        const dx_primitive *p = &b->group->primitives[i];
        gathers += p->kind == DX_P_GATHER;
        if (gathers && (gathers > 1 || p->kind == DX_P_SLICE || p->kind == DX_P_PLACE))
            return false;
    }
    const dx_launch *launch = &b->launcher->launches[b->index];
    for (int i = 0; i < b->buffer_count; i++)
        if (!launch->bytes[i])
            return false;
    return !b->validation->undecided;
}

/* This clears the flags too. */
static dx_status compare_flag(test_run *b)
{
    dx_validation *validation = b->validation;
    const dx_op *culprit;
    dx_status status = dx_find_bad_index(b->launcher, &culprit);
    validation->has_bad_index = culprit != NULL;
    if (validation->has_bad_index ? !b->has_bad_index && !validation->undecided
                                  : b->has_bad_index && sees_all_indices(b))
        (void)snprintf(validation->problem, sizeof validation->problem, "it reports %s",
                       b->has_bad_index ? "no bad index" : "a bad index, but there is none");
    return status;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static dx_status run(test_run *b)
{
    dx_validation *validation = b->validation;
    dx_status status = DX_OK;
    for (int i = 0; i <= b->buffer_count && status == DX_OK; i++)
        status = prepare(b, i);
    status = status == DX_OK ? evaluate(b) : status;
    status = status == DX_OK ? launch_and_wait(b, 1) : status;
    status = status == DX_OK ? fetch(b) : status;
    if (status != DX_OK)
        return status;
    validation->variant = dx_variant_for(&b->launcher->launches[b->index], b->on_device);
    for (int i = 0; i <= b->buffer_count; i++)
        check_canaries(b, i);
    for (int i = 0; i < b->group->output_count; i++)
        compare_output(b, i);
    double start = seconds_now();
    status = launch_and_wait(b, validation->repeats);
    validation->seconds = validation->repeats ? (seconds_now() - start) / validation->repeats : 0;
    return status == DX_OK && b->group->checks_indices ? compare_flag(b) : status;
}

dx_status dx_validate_group(dx_launcher *launcher, size_t group, dx_validation *validation)
{
    test_run b = {.launcher = launcher,
                  .index = group,
                  .group = launcher->launches[group].kernel.group,
                  .validation = validation};
    b.buffer_count = dx_buffer_count(b.group);
    dx_status status = run(&b);
    for (int i = 0; i <= b.buffer_count; i++) {
        dx_device_release(launcher->device, b.regions[i].device); /* Waits for any copy. */
        free(b.regions[i].host);
    }
    for (int i = 0; i < b.group->output_count; i++)
        free(b.expected[i]);
    return status;
}

dx_validation *dx_validate_groups(dx_launcher *launcher, bool *all_right)
{
    dx_context *ctx = dx_analysis_context(launcher->analysis);
    dx_validation *validations = dx_alloc_zeroed(ctx, launcher->count + 1, sizeof *validations);
    *all_right = validations != NULL;
    for (size_t i = 0; validations && i < launcher->count; i++) {
        validations[i] = (dx_validation){.seed = i, .repeats = TIMED_LAUNCHES};
        dx_status status = dx_validate_group(launcher, i, &validations[i]);
        *all_right &= status == DX_OK && !*validations[i].problem;
        if (status != DX_OK) {
            dx_fail(ctx, status, "group %zu: %s", i, ctx->message);
            free(validations);
            return NULL;
        }
    }
    return validations;
}
