/* usage: time_launch MODEL DIM...
 *
 * Given the dims of all inputs in order, prints the number of groups and the best time in seconds
 * to check the guards and compute every group's launch. */
#include "timing.h"

#include <dimex/dimex.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_DIMS = 1024,
    ROUNDS = 50,
    CALLS = 1000
};

static double time_binding(dx_launcher *launcher, const int64_t *dims)
{
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_now();
        for (int i = 0; i < CALLS; i++)
            if (dx_launcher_bind(launcher, dims) != DX_OK)
                return -1;
        double taken = (seconds_now() - start) / CALLS;
        best = taken < best ? taken : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    int64_t dims[MAX_DIMS] = {0};
    if (argc < 2 || argc > MAX_DIMS) {
        (void)fputs("usage: time_launch MODEL DIM...\n", stderr);
        return EXIT_FAILURE;
    }
    for (int i = 2; i < argc; i++)
        dims[i - 2] = strtoll(argv[i], NULL, 10);
    dx_context *ctx = dx_context_new();
    dx_graph *graph = dx_read_file(ctx, argv[1]);
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    dx_launcher *launcher = dx_launcher_new(fusion, NULL);
    size_t count = dx_program_parameter_count(dx_launcher_program(launcher));
    double seconds = count == (size_t)argc - 2 ? time_binding(launcher, dims) : -1;
    if (seconds >= 0)
        printf("%zu %.12f\n", dx_fusion_group_count(fusion), seconds);
    else if (launcher && count != (size_t)argc - 2)
        (void)fprintf(stderr, "the model takes %zu dims\n", count);
    else
        (void)fprintf(stderr, "%s\n", dx_context_message(ctx));
    dx_launcher_free(launcher);
    dx_fusion_free(fusion);
    dx_graph_free(graph);
    dx_context_free(ctx);
    return seconds >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
