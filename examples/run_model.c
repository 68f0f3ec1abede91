/* A runtime that runs a whole model on dimex's plan, with a matmul of its own.
 *
 * The model is max(x @ w + b, 0), summed along each row. It runs at several batch sizes. */
#include <dimex/dimex.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEPTH = 3,
    WIDTH = 4,
    MAX_BATCH = 8
};

static const float w[DEPTH][WIDTH] = {{1, 0, -1, 2}, {0, 1, -1, 0}, {1, 1, 0, -2}},
                   b[WIDTH] = {0.5F, -4, 6, 1};

typedef struct runtime {
    dx_context *ctx;
    dx_device *device;
    dx_plan *plan;
    char *weights, *arena;
    int64_t arena_bytes;
    bool has_run;
} runtime;

static void need(const runtime *r, bool succeeded)
{
    if (succeeded)
        return;
    (void)fprintf(stderr, "%s\n", dx_context_message(r->ctx));
    exit(1);
}

static dx_value *apply(dx_block *block, const char *type, dx_value *x, dx_value *y)
{
    return dx_op_result(dx_block_add_op(block, type, NULL, (dx_value *[]){x, y}, y ? 2 : 1, 1), 0);
}

static dx_graph *build_model(dx_context *ctx)
{
    dx_graph *graph = dx_graph_new(ctx);
    dx_block *top = dx_graph_block(graph);
    dx_expr dims[] = {dx_expr_parse(ctx, "batch"), dx_expr_integer(ctx, DEPTH)};
    dx_value *x = dx_block_add_input(top, "x", DX_FLOAT32, 2, dims);
    x = apply(top, "MatMul", x,
              dx_block_add_constant(top, "w", DX_FLOAT32, 2, (int64_t[]){DEPTH, WIDTH}, w));
    x = apply(top, "Add", x, dx_block_add_constant(top, "b", DX_FLOAT32, 1, (int64_t[]){WIDTH}, b));
    x = apply(top, "Relu", x, NULL);
    x = apply(top, "ReduceSum", x,
              dx_block_add_constant(top, "axes", DX_INT64, 1, (int64_t[]){1}, (int64_t[]){1}));
    dx_block_add_output(top, x);
    return graph;
}

static char *address_of(const runtime *r, const dx_value *value)
{
    dx_storage storage = dx_plan_storage(r->plan, value);
    return (storage == DX_STORAGE_WEIGHT || storage == DX_STORAGE_DERIVED ? r->weights : r->arena) +
           dx_plan_offset(r->plan, value);
}

static void copy(const runtime *r, void *to, const void *from, const dx_value *value)
{
    need(r, dx_device_copy(r->device, to, from, (size_t)dx_plan_bytes(r->plan, value)) == DX_OK &&
                dx_device_wait(r->device) == DX_OK);
}

/* A real host would call its BLAS on the device. */
static void multiply(const runtime *r, const dx_step *step)
{
    const dx_value *left = dx_step_input(step, 0), *result = dx_step_output(step, 0);
    const void *contents = dx_plan_contents(r->plan, dx_step_input(step, 1));
    float x[MAX_BATCH][DEPTH], weight[DEPTH][WIDTH], y[MAX_BATCH][WIDTH] = {{0}};
    need(r, contents != NULL);
    memcpy(weight, contents, sizeof weight);
    copy(r, x, address_of(r, left), left);
    for (int64_t i = 0; i < dx_plan_dim(r->plan, left, 0); i++)
        for (int j = 0; j < WIDTH; j++)
            for (int k = 0; k < DEPTH; k++)
                y[i][j] += x[i][k] * weight[k][j];
    copy(r, address_of(r, result), y, result);
}

static void run_step(const runtime *r, dx_step *step, const float *x)
{
    const dx_value *output = dx_step_output(step, 0);
    switch (dx_step_get_kind(step)) {
    case DX_STEP_INPUTS:
        copy(r, address_of(r, output), x, output);
        break;
    case DX_STEP_LAUNCH:
        if (!r->has_run || !dx_step_runs_once(step))
            need(r, dx_step_launch(step, r->arena, r->weights, NULL) == DX_OK);
        break;
    case DX_STEP_HOST: /* This model's only one. */
        multiply(r, step);
        break;
    case DX_STEP_WRITE:
        copy(r, address_of(r, output), dx_plan_contents(r->plan, output), output);
        break;
    case DX_STEP_VIEW:
        break;
    }
}

static void run(runtime *r, int64_t batch, const float *x)
{
    printf("batch %d:", (int)batch);
    if (dx_step_report(dx_plan_step(r->plan, 0), (int64_t[]){batch, DEPTH}) != DX_OK) {
        printf(" %s\n", dx_context_message(r->ctx));
        return;
    }
    if (dx_plan_arena_bytes(r->plan) > r->arena_bytes) {
        dx_device_release(r->device, r->arena);
        r->arena_bytes = dx_plan_arena_bytes(r->plan);
        r->arena = dx_device_allocate(r->device, (size_t)r->arena_bytes);
        need(r, r->arena != NULL);
    }
    for (size_t i = 0; dx_plan_step(r->plan, i); i++)
        run_step(r, dx_plan_step(r->plan, i), x);
    need(r, dx_plan_check_indices(r->plan) == DX_OK);
    r->has_run = true;

    float sums[MAX_BATCH];
    copy(r, sums, address_of(r, dx_plan_output(r->plan, 0)), dx_plan_output(r->plan, 0));
    for (int64_t i = 0; i < batch; i++)
        printf(" %g", sums[i]);
    printf("\n");
}

int main(void)
{
    runtime r = {dx_context_new(), NULL, NULL, NULL, NULL, 0, false};
    r.device = dx_device_open(r.ctx, DX_BACKEND_CUDA);
    r.device = r.device ? r.device : dx_device_open(r.ctx, DX_BACKEND_OPENCL);
    if (!r.device) {
        printf("no device: %s\n", dx_context_message(r.ctx));
        dx_context_free(r.ctx);
        return 0;
    }
    dx_graph *graph = build_model(r.ctx);
    dx_fusion *fusion = dx_fusion_plan_for(dx_graph_analysis(graph), DX_HOST_ONCE);
    r.plan = dx_plan_new(fusion, r.device);
    need(&r, r.plan != NULL);
    r.weights = dx_device_allocate(r.device, (size_t)dx_plan_weight_bytes(r.plan));
    need(&r, r.weights != NULL);
    for (size_t i = 0; dx_plan_weight(r.plan, i); i++) {
        const dx_value *weight = dx_plan_weight(r.plan, i);
        copy(&r, address_of(&r, weight), dx_plan_contents(r.plan, weight), weight);
    }

    float x[MAX_BATCH * DEPTH];
    for (int i = 0; i < MAX_BATCH * DEPTH; i++)
        x[i] = (float)(i % 7);
    run(&r, 2, x);
    run(&r, MAX_BATCH, x);
    run(&r, 0, x);
    printf("kernels compiled: %zu\n", dx_device_kernel_count(r.device));

    dx_device_release(r.device, r.arena);
    dx_device_release(r.device, r.weights);
    dx_plan_free(r.plan);
    dx_fusion_free(fusion);
    dx_graph_free(graph);
    dx_device_close(r.device);
    dx_context_free(r.ctx);
    return 0;
}
