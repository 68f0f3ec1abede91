/* usage: time_kernels [--opencl] [--shrink N] [--dtype NAME] [BASELINE.json]
 *
 * Checks and times 7 graphs at 7 shapes, as a share of the speed of a device copy that
 * moves the same bytes. Launches rotate over several sets of buffers, so that the cache does not
 * count.
 * The dtype is float32, float16 or bfloat16.
 * --shrink divides the sizes, for a trial without a GPU. The baseline is PyTorch's times in that
 * dtype: {GRAPH: {"rows": [{"shape": [ROWS, COLS], "compiled_us": T, "eager_us": T}, ...]}}. */
#include "kernel_graphs.h"
#include "timing.h"

#include <jansson.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHAPE_COUNT = 7,
    BUFFER_SETS = 6,
    MAX_LAPS = 10, /* Over the sets, between two waits. */
    ROUNDS = 7,
    CHECKED_SHARE = 8, /* Of the rows: the evaluator is slow. */
    HOST_CALLS = 200   /* Fewer than fill the driver's queue. */
};

typedef struct shape {
    int64_t rows, cols;
} shape;

static const shape shapes[SHAPE_COUNT] = {{16384, 1024}, {524288, 32}, {131072, 127}, {21845, 768},
                                          {4096, 4096},  {512, 32003}, {16, 1048576}};

typedef struct subject {
    const kernel_graph *g;
    dx_graph *graph;
    dx_fusion *fusion;
    dx_launcher *launcher;
    int64_t dims[2 * MAX_INPUTS];
    void *buffers[BUFFER_SETS][MAX_INPUTS + 1], *workspace;
    size_t bytes; /* Of one set. */
} subject;

typedef struct summary {
    double log_sum, worst;
    int count;
} summary;

static dx_context *ctx;
static dx_device *device;
static int64_t shrink = 1;
static dx_dtype dtype = DX_FLOAT32;

static void need(bool holds, const char *problem)
{
    if (!holds) {
        (void)fprintf(stderr, "time_kernels: %s\n", problem ? problem : dx_context_message(ctx));
        exit(EXIT_FAILURE);
    }
}

static subject open_subject(const kernel_graph *g)
{
    subject s = {.g = g, .graph = build_kernel_graph(ctx, g, dtype)};
    s.fusion = dx_fusion_plan(dx_graph_analysis(s.graph));
    s.launcher = dx_launcher_new(s.fusion, device);
    need(s.launcher, NULL);
    need(dx_fusion_group_count(s.fusion) == 1, "a graph is not one group");
    return s;
}

static void close_subject(subject *s)
{
    dx_launcher_free(s->launcher);
    dx_fusion_free(s->fusion);
    dx_graph_free(s->graph);
}

static void bind(subject *s, shape at)
{
    int count = 0;
    for (const char *kind = s->g->inputs; *kind; kind++) {
        if (*kind != 'v')
            s->dims[count++] = at.rows;
        s->dims[count++] = *kind == 'r' ? 1 : at.cols;
    }
    need(dx_launcher_bind(s->launcher, s->dims) == DX_OK, NULL);
}

static size_t element_bytes(void)
{
    return dtype == DX_FLOAT32 ? sizeof(float) : sizeof(uint16_t);
}

/* Of positive numbers below 2. Each half of a word is such a number in both 16-bit dtypes too. */
static void *random_floats(size_t count)
{
    size_t bytes = count * element_bytes(), words = bytes / sizeof(uint32_t) + 1;
    uint32_t *host = malloc(words * sizeof *host);
    void *memory = dx_device_allocate(device, bytes);
    need(host, "out of memory");
    for (size_t i = 0; i < words; i++)
        host[i] = 0x3c003c00U | ((uint32_t)i * 2654435761U & 0x03ff03ffU);
    need(memory && !dx_device_copy(device, memory, host, bytes) && !dx_device_wait(device), NULL);
    free(host);
    return memory;
}

static void allocate(subject *s, shape at)
{
    const dx_group *group = dx_fusion_group(s->fusion, 0);
    bind(s, at);
    s->bytes = 0;
    for (size_t i = 0; i <= dx_group_input_count(group); i++) {
        const char *kind =
            dx_group_input(group, i) ? dx_value_name(dx_group_input(group, i)) : &s->g->output;
        size_t count = (size_t)((*kind == 'v' ? 1 : at.rows) * (*kind == 'r' ? 1 : at.cols));
        for (int set = 0; set < BUFFER_SETS; set++)
            s->buffers[set][i] = random_floats(count);
        s->bytes += count * element_bytes();
    }
    s->workspace = dx_device_allocate(device, (size_t)dx_launcher_workspace_bytes(s->launcher, 0));
}

static void release(subject *s)
{
    for (int set = 0; set < BUFFER_SETS; set++)
        for (int i = 0; i <= MAX_INPUTS; i++)
            dx_device_release(device, s->buffers[set][i]);
    dx_device_release(device, s->workspace);
}

static dx_status launch(const subject *s, int set)
{
    return dx_launcher_launch(s->launcher, 0, s->buffers[set], s->workspace, NULL);
}

static dx_status copy(const subject *s, int set)
{
    return dx_device_copy(device, s->buffers[set][1], s->buffers[set][0], s->bytes / 2);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median, which also leaves out the round that compiles. */
static double device_us(const subject *s, dx_status (*work)(const subject *s, int set))
{
    int calls = BUFFER_SETS * (shrink > 1 ? 1 : MAX_LAPS);
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_now();
        for (int i = 0; i < calls; i++)
            need(work(s, i % BUFFER_SETS) == DX_OK, NULL);
        need(dx_device_wait(device) == DX_OK, NULL);
        times[round] = (seconds_now() - start) * 1e6 / calls;
    }
    qsort(times, ROUNDS, sizeof *times, compare_times);
    return times[ROUNDS / 2];
}

/* The driver's copy is slow at some sizes. */
static double copy_us(size_t bytes)
{
    subject s = open_subject(&negation);
    allocate(&s, (shape){1, (int64_t)(bytes / 2 / element_bytes())});
    double best = fmin(device_us(&s, copy), device_us(&s, launch));
    release(&s);
    close_subject(&s);
    return best;
}

/* From shapes to the return of the launch. */
static double host_us(subject *s)
{
    allocate(s, (shape){8, 1024});
    need(!launch(s, 0) && !dx_device_wait(device), NULL);
    double start = seconds_now();
    for (int i = 0; i < HOST_CALLS; i++)
        need(!dx_launcher_bind(s->launcher, s->dims) && !launch(s, 0), NULL);
    double taken = (seconds_now() - start) * 1e6 / HOST_CALLS;
    release(s);
    return taken;
}

static void check(subject *s, shape at)
{
    bool agrees = false;
    bind(s, (shape){at.rows < 64 ? at.rows : at.rows / CHECKED_SHARE, at.cols});
    char *report = dx_report_run(s->launcher, 0, &agrees);
    need(agrees, report);
    dx_string_free(report);
}

/* The evaluator could not hold this many elements, so the last row is worked out here. */
static void check_past_32_bits(void)
{
    enum {
        ROWS = 65539,
        COLS = 32771
    };
    static float numbers[ROWS];
    static int8_t last_row[COLS];
    for (int i = 0; i < ROWS; i++)
        numbers[i] = (float)(i % 61);
    dtype = DX_FLOAT32;
    subject s = open_subject(&outer_bytes);
    bind(&s, (shape){ROWS, COLS});
    void *input = dx_device_allocate(device, sizeof numbers);
    int8_t *output = dx_device_allocate(device, (size_t)ROWS * COLS);
    need(input && output && !dx_device_copy(device, input, numbers, sizeof numbers) &&
             !dx_launcher_launch(s.launcher, 0, (void *[]){input, input, output}, NULL, NULL) &&
             !dx_device_copy(device, last_row, output + (size_t)(ROWS - 1) * COLS, COLS) &&
             !dx_device_wait(device),
         NULL);
    for (int i = 0; i < COLS; i++)
        need(last_row[i] == (ROWS - 1) % 61 + i % 61, "an element past 2^31 is wrong");
    printf("%.0f elements: the last row is right\n", (double)ROWS * COLS);
    dx_device_release(device, input);
    dx_device_release(device, output);
    close_subject(&s);
}

static shape shape_at(int index)
{
    shape at = shapes[index];
    int64_t *longer = at.rows > at.cols / 64 ? &at.rows : &at.cols;
    *longer = (*longer + shrink - 1) / shrink;
    return at;
}

static void add_ratio(summary *s, double ratio)
{
    s->worst = s->count++ ? fmin(s->worst, ratio) : ratio;
    s->log_sum += log(ratio);
}

static void compare(json_t *baseline, const char *name, int index, double us, summary *summaries)
{
    json_t *row =
        json_array_get(json_object_get(json_object_get(baseline, name), "rows"), (size_t)index);
    json_int_t rows = 0, cols = 0;
    double compiled = 0, eager = 0;
    need(!json_unpack(row, "{s:[II], s:F, s:F}", "shape", &rows, &cols, "compiled_us", &compiled,
                      "eager_us", &eager) &&
             rows == shape_at(index).rows && cols == shape_at(index).cols,
         "the baseline has other graphs or shapes");
    add_ratio(&summaries[1], compiled / us);
    add_ratio(&summaries[2], fmin(compiled, eager) / us);
}

static void measure(const kernel_graph *g, json_t *baseline, summary *summaries)
{
    subject s = open_subject(g);
    printf("%-15s", g->name);
    for (int i = 0; i < SHAPE_COUNT; i++) {
        shape at = shape_at(i);
        check(&s, at);
        allocate(&s, at);
        double us = device_us(&s, launch);
        release(&s);
        double share = copy_us(s.bytes) / us;
        add_ratio(&summaries[0], share);
        if (baseline)
            compare(baseline, g->name, i, us, summaries);
        printf("%14.2f", share);
        (void)fflush(stdout);
    }
    printf("%7.1f us\n", host_us(&s));
    close_subject(&s);
}

static dx_dtype dtype_named(const char *name)
{
    dx_dtype found = strcmp(name, "float16") == 0    ? DX_FLOAT16
                     : strcmp(name, "bfloat16") == 0 ? DX_BFLOAT16
                                                     : DX_FLOAT32;
    need(strcmp(name, dx_dtype_name(found)) == 0, "the dtype is float32, float16 or bfloat16");
    return found;
}

int main(int argc, char **argv)
{
    static const char *const labels[] = {"share of copy bandwidth", "speed over torch.compile",
                                         "speed over the better of compiled and eager"};
    dx_backend backend = DX_BACKEND_CUDA;
    json_t *baseline = NULL;
    json_error_t error;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--opencl") == 0)
            backend = DX_BACKEND_OPENCL;
        else if (strcmp(argv[i], "--shrink") == 0 && i + 1 < argc)
            shrink = strtoll(argv[++i], NULL, 10);
        else if (strcmp(argv[i], "--dtype") == 0 && i + 1 < argc)
            dtype = dtype_named(argv[++i]);
        else if (*argv[i] != '-' && !baseline)
            need((baseline = json_load_file(argv[i], 0, &error)) != NULL, error.text);
        else
            shrink = 0;
    }
    need(shrink >= 1, "usage: time_kernels [--opencl] [--shrink N] [--dtype NAME] [BASELINE.json]");
    ctx = dx_context_new();
    device = dx_device_open(ctx, backend);
    need(device, NULL);
    printf("%s\n%-15s", dx_device_name(device), "of copy");
    for (int i = 0; i < SHAPE_COUNT; i++)
        printf("%7dx%-6d", (int)shape_at(i).rows, (int)shape_at(i).cols);
    printf("%10s\n", "host");
    summary summaries[3] = {0};
    for (int i = 0; i < GRAPH_COUNT; i++)
        measure(&kernel_graphs[i], baseline, summaries);
    for (int i = 0; i < 3 && summaries[i].count; i++)
        printf("%s: geometric mean %.2f, worst %.2f\n", labels[i],
               exp(summaries[i].log_sum / summaries[i].count), summaries[i].worst);
    printf("%zu kernels compiled\n", dx_device_kernel_count(device));
    check_past_32_bits();
    json_decref(baseline);
    dx_device_close(device);
    dx_context_free(ctx);
    return EXIT_SUCCESS;
}
