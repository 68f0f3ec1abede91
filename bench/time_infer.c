/* usage: time_infer MODEL REPEATS
 *
 * Prints the op count, the best time in seconds and the peak resident KiB. One repeat opens the
 * file, reads it, infers it all, fetches every shape and frees everything. */
#include "timing.h"

#include <dimex/dimex.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t infer_once(const char *path)
{
    dx_context *ctx = dx_context_new();
    dx_graph *graph = dx_read_file(ctx, path);
    dx_analysis *analysis = dx_graph_analysis(graph);
    const dx_block *top = dx_graph_block(graph);
    size_t ops = dx_block_op_count(top);
    bool inferred = dx_analysis_infer_all(analysis) == DX_OK;
    for (size_t i = 0; i < ops && inferred; i++) {
        const dx_op *op = dx_block_op(top, i);
        for (size_t j = 0; j < dx_op_result_count(op); j++)
            inferred &= dx_analysis_get(analysis, dx_op_result(op, j)) != NULL;
    }
    if (!inferred) {
        (void)fprintf(stderr, "%s\n", dx_context_message(ctx));
        exit(EXIT_FAILURE);
    }
    dx_graph_free(graph);
    dx_context_free(ctx);
    return ops;
}

/* Not getrusage: its peak starts at that of the process which forked this one. */
static long peak_resident_kib(void)
{
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
    if (status)
        (void)fclose(status);
    return peak;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("usage: time_infer MODEL REPEATS\n", stderr);
        return EXIT_FAILURE;
    }
    size_t ops = 0;
    double best = 1e9;
    for (long i = strtol(argv[2], NULL, 10); i > 0; i--) {
        double start = seconds_now();
        ops = infer_once(argv[1]);
        double taken = seconds_now() - start;
        best = taken < best ? taken : best;
    }
    printf("%zu %.9f %ld\n", ops, best, peak_resident_kib());
    return EXIT_SUCCESS;
}
