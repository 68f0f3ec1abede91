/* Contexts share nothing. This means most under ThreadSanitizer. */
#include "support/testing.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    THREADS = 8,
    REPEATS = 20
};

typedef struct job {
    const char *model;
    const dx_program *shared;
    char *report;
    int64_t size, result;
} job;

static void *work(void *state)
{
    job *j = state;
    for (int i = 0; i < REPEATS; i++) {
        dx_context *own = dx_context_new();
        dx_graph *graph = dx_read_file(own, j->model);
        dx_analysis *analysis = dx_graph_analysis(graph);
        dx_analysis_assume(analysis, dx_expr_parse(own, "batch <= 2**70"));
        dx_fusion_free(dx_fusion_plan(analysis));
        dx_pass_fold(analysis);
        dx_string_free(j->report);
        j->report = dx_report_graph(analysis, DX_REPORT_JSON);
        dx_graph_free(graph);
        dx_context_free(own);

        int64_t registers[16];
        dx_program_run(j->shared, &j->size, registers, &j->result);
    }
    return NULL;
}

START_TEST(eight_contexts_run_at_once_and_share_a_program)
{
    dx_expr n = parse("n"), square = parse("n*n");
    dx_program *program = dx_program_compile(ctx, &n, 1, NULL, 0, &square, 1);
    job jobs[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (job){.model = getenv("DIMEX_EXAMPLE"), .shared = program, .size = i};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &jobs[i]), 0);
    }
    for (int64_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        const char *report = keep_text(jobs[i].report);
        ck_assert_str_eq(report, jobs[0].report);
        ck_assert_int_eq(jobs[i].result, i * i);
    }
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, eight_contexts_run_at_once_and_share_a_program);
}
