/* Fails each allocation of a whole run in turn. The linker sends the library's calls through here.
 */
#include "base/arena.h"
#include "support/testing.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void *__real_dx_arena_grow(dx_arena *arena, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_realloc(void *memory, size_t size);
void __wrap_free(void *memory);
void *__wrap_dx_arena_grow(dx_arena *arena, size_t size);

static long until_failure = -1, live;

static bool fails(void)
{
    return until_failure >= 0 && until_failure-- == 0;
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *memory = fails() ? NULL : __real_calloc(count, size);
    live += memory != NULL;
    return memory;
}

void *__wrap_realloc(void *memory, size_t size)
{
    bool is_new = !memory;
    void *moved = fails() ? NULL : __real_realloc(memory, size);
    live += moved && is_new;
    return moved;
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void __wrap_free(void *memory)
{
    live -= memory != NULL;
    __real_free(memory);
}

/* With no room left over, everything in an arena is an allocation of its own. */
void *__wrap_dx_arena_grow(dx_arena *arena, size_t size)
{
    arena->chunk_size = 1;
    void *memory = __real_dx_arena_grow(arena, size);
    arena->left = 0;
    return memory;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool succeeded(char *text)
{
    bool exists = text != NULL;
    dx_string_free(text);
    return exists;
}

static bool reports(dx_context *own, dx_graph *graph)
{
    dx_analysis *analysis = dx_graph_analysis(graph);
    return dx_analysis_assume(analysis, dx_expr_parse(own, "batch <= 2**70")) == DX_OK &&
           succeeded(dx_report_graph(analysis, 0)) &&
           succeeded(dx_report_graph(analysis, DX_REPORT_JSON)) &&
           succeeded(dx_report_explanation(analysis, dx_graph_find_value(graph, "scores"), 2));
}

static bool checks(dx_context *own, dx_graph *graph)
{
    dx_sizes sizes[] = {{dx_expr_parse(own, "height"), 8, 16, 32},
                        {dx_expr_parse(own, "width"), 2, 2, 2}};
    bool runs;
    return succeeded(dx_report_profile(dx_graph_analysis(graph), sizes, 1, 0, &runs)) &&
           succeeded(dx_report_sizes(dx_graph_analysis(graph), sizes, 2, 0, &runs));
}

static bool plans(dx_context *own, dx_graph *graph)
{
    (void)own;
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    dx_memory *memory = dx_memory_plan(fusion);
    dx_expr peak = dx_memory_peak_bytes(memory);
    dx_program *program = memory ? dx_program_for_graph(dx_graph_analysis(graph), &peak, 1) : NULL;
    dx_plan *whole = program ? dx_plan_new(fusion, NULL) : NULL;
    bool is_planned = whole != NULL;
    dx_plan_free(whole);
    bool done = is_planned && succeeded(dx_program_to_c(program, "peak")) &&
                succeeded(dx_report_fusion(fusion, DX_REPORT_JSON)) &&
                succeeded(dx_report_memory(memory, 0));
    dx_program_free(program);
    dx_memory_free(memory);
    dx_fusion_free(fusion);
    return done;
}

static bool fits_a_budget(dx_context *own, dx_graph *graph)
{
    dx_analysis *analysis = dx_graph_analysis(graph);
    dx_expr dims[] = {dx_expr_integer(own, 1), dx_expr_integer(own, 3), dx_expr_parse(own, "8*h"),
                      dx_expr_parse(own, "8*h")};
    dx_sizes h = {0};
    int64_t size;
    if (!dims[2] || !dims[3] ||
        dx_value_set_type(dx_graph_find_value(graph, "image"), DX_FLOAT32, 4, dims) != DX_OK ||
        dx_analysis_equate_inputs(analysis) != DX_OK || !dx_analysis_parse(analysis, "h <= 9") ||
        dx_analysis_find_dim(analysis, "h", &h) != DX_OK ||
        dx_analysis_allow_empty_caches(analysis) != DX_OK)
        return false;
    dx_fusion *fusion = dx_fusion_plan(analysis);
    dx_memory *memory = dx_memory_plan(fusion);
    bool done = dx_memory_largest_size(memory, h.dim, 1 << 16, &size) == DX_OK &&
                succeeded(dx_report_budget(memory, h.dim, size, 0));
    dx_memory_free(memory);
    dx_fusion_free(fusion);
    return done;
}

static bool counts_and_packs(dx_context *own, dx_graph *graph)
{
    dx_analysis *analysis = dx_graph_analysis(graph);
    dx_expr dims[] = {dx_expr_parse(own, "batch"), dx_expr_parse(own, "height"),
                      dx_expr_parse(own, "width")};
    dx_sizes sizes[] = {{dims[0], 8, 8, 8}, {dims[1], 8, 8, 8}, {dims[2], 8, 8, 8}};
    dx_cost *cost = dx_cost_count(analysis, sizes, 3, 1);
    dx_fusion *fusion = cost ? dx_fusion_plan(analysis) : NULL;
    dx_memory *memory = dx_memory_plan(fusion);
    dx_placement *placement = dx_memory_place(memory, NULL, NULL, 0, 64);
    bool done = placement && succeeded(dx_report_cost(cost, 0)) &&
                succeeded(dx_report_cost(cost, DX_REPORT_JSON));
    dx_placement_free(placement);
    dx_memory_free(memory);
    dx_fusion_free(fusion);
    dx_cost_free(cost);
    return done;
}

static bool compares(dx_context *own, dx_graph *graph)
{
    dx_graph *other = dx_read_file(own, getenv("DIMEX_EXAMPLE"));
    dx_expr dims[] = {dx_expr_integer(own, 1), dx_expr_integer(own, 3), DX_NO_EXPR, DX_NO_EXPR};
    dx_diff *diff =
        dx_value_set_type(dx_graph_find_value(other, "image"), DX_FLOAT32, 4, dims) == DX_OK
            ? dx_diff_graphs(dx_graph_analysis(graph), dx_graph_analysis(other), 0)
            : NULL;
    bool done = succeeded(dx_report_diff(diff, DX_REPORT_JSON));
    dx_diff_free(diff);
    dx_graph_free(other);
    return done;
}

static bool rewrites(dx_context *own, dx_graph *graph)
{
    (void)own;
    dx_analysis *analysis = dx_graph_analysis(graph);
    return dx_pass_fold(analysis) == DX_OK && dx_pass_group(analysis) == DX_OK &&
           dx_analysis_infer_all(analysis) == DX_OK;
}

static bool makes_static(dx_context *own, dx_graph *graph)
{
    dx_expr side = dx_expr_integer(own, 16);
    dx_expr dims[] = {dx_expr_integer(own, 1), dx_expr_integer(own, 3), side, side};
    return dx_value_set_type(dx_graph_find_value(graph, "image"), DX_FLOAT32, 4, dims) == DX_OK &&
           dx_pass_make_static(dx_graph_analysis(graph), 0, NULL) == DX_OK;
}

/* A graph of its own, with a reshape, a table and an op that runs row by row. */
static bool frees_dims(dx_context *own, dx_graph *example)
{
    (void)example;
    dx_graph *graph = dx_graph_new(own);
    dx_block *top = dx_graph_block(graph);
    dx_expr dims[] = {dx_expr_integer(own, 1), dx_expr_integer(own, 3), dx_expr_integer(own, 2)};
    dx_value *x = dx_block_add_input(top, "x", DX_FLOAT32, 3, dims),
             *target = dx_block_add_constant(top, "target", DX_INT64, 1, (int64_t[]){2},
                                             (int64_t[]){2, 3}),
             *ones = dx_block_add_constant(top, "ones", DX_FLOAT32, 1, (int64_t[]){3},
                                           (float[]){1, 1, 1});
    x = dx_op_result(dx_block_add_op(top, "Transpose", NULL, &x, 1, 1), 0);
    x = dx_op_result(dx_block_add_op(top, "Reshape", NULL, (dx_value *[]){x, target}, 2, 1), 0);
    x = dx_op_result(dx_block_add_op(top, "Add", NULL, (dx_value *[]){x, ones}, 2, 1), 0);
    x = dx_op_result(dx_block_add_op(top, "ReduceMax", NULL, &x, 1, 1), 0);
    dims[0] = dx_expr_parse(own, "batch");
    dims[1] = dx_expr_parse(own, "n");
    dx_analysis *analysis = dx_graph_analysis(graph);
    const dx_shape *shape = dx_shape_new_tensor(analysis, DX_FLOAT32, 3, dims, NULL);
    bool done = dx_block_add_output(top, x) == DX_OK && shape && dx_context_status(own) == DX_OK &&
                dx_pass_make_dynamic(analysis, &shape, NULL, NULL, NULL) == DX_OK;
    dx_graph_free(graph);
    return done;
}

static bool writes(dx_context *own, dx_graph *graph)
{
    (void)own;
    static const char path[] = "allocation-test.onnx";
    bool written = dx_onnx_write_file(graph, path, NULL, NULL) == DX_OK;
    (void)unlink(path);
    return written;
}

static bool (*const runs[])(dx_context *, dx_graph *) = {
    reports,  checks,   plans,        fits_a_budget, counts_and_packs,
    compares, rewrites, makes_static, frees_dims,    writes};

/* Returns whether the run made that many allocations. */
static bool run_failing_at(int run, long allocation, const char *model)
{
    long before = live;
    until_failure = allocation;
    dx_context *own = dx_context_new();
    dx_graph *graph = dx_read_file(own, model);
    bool done = graph && runs[run](own, graph),
         reported = dx_context_status(own) == DX_ERROR_MEMORY;
    dx_graph_free(graph);
    dx_context_free(own);
    bool reached = until_failure < 0;
    long leaked = live - before;
    until_failure = -1;
    if (reached ? done || !reported : !done)
        ck_abort_msg("failing allocation %ld: the run %s", allocation,
                     done ? "went on" : "gave another error");
    if (leaked > 0)
        ck_abort_msg("failing allocation %ld leaks %ld", allocation, leaked);
    return reached;
}

START_TEST(each_failure_comes_back_as_an_error_and_leaks_nothing)
{
    json_set_alloc_funcs(__wrap_malloc, __wrap_free);
    long allocation = 0;
    while (run_failing_at(_i, allocation, getenv("DIMEX_EXAMPLE")))
        allocation++;
    ck_assert_int_gt(allocation, 300);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_failure_comes_back_as_an_error_and_leaks_nothing, 0,
                        COUNT(runs));
}
