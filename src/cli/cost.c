/* dimex cost */
#include "cli/cli.h"

#include <stdlib.h>

enum {
    OPTION_DEPTH = FIRST_OWN_OPTION,
    DEFAULT_DEPTH = 2
};

static exit_code print_cost(const invocation *call, dx_graph *graph, size_list sizes, size_t depth)
{
    dx_cost *cost = dx_cost_count(dx_graph_analysis(graph), sizes.items, sizes.count, depth);
    /* Sizes that fail are explained with them as facts. */
    exit_code code = cost ? EXIT_OK : assume_sizes(call, graph, sizes);
    if (code == EXIT_OK && !cost)
        (void)dx_analysis_infer_all(dx_graph_analysis(graph));
    if (code == EXIT_OK)
        code = print_report(call, graph, dx_report_cost(cost, report_flags(call)));
    dx_cost_free(cost);
    return code;
}

static exit_code count(const invocation *call, dx_graph *graph)
{
    size_t depth = DEFAULT_DEPTH;
    size_list sizes = {0};
    exit_code code = read_count(call, OPTION_DEPTH, "--depth", &depth)
                         ? read_sizes(call, graph, OPTION_BIND, false, &sizes)
                         : EXIT_BAD_INPUT;
    if (code == EXIT_OK)
        code = follow_names(call, graph, sizes, 0);
    if (code == EXIT_OK) {
        allow_empty_caches(graph);
        code = print_cost(call, graph, sizes, depth);
    }
    free(sizes.items);
    return code;
}

static exit_code run(const invocation *call)
{
    return with_model(call, count);
}

static const struct option options[] = {MODEL_OPTIONS,
                                        INPUT_OPTION,
                                        REPORT_OPTIONS,
                                        BIND_OPTION,
                                        {"depth", required_argument, NULL, OPTION_DEPTH},
                                        {0}};

const command cost_command = {
    .name = "cost",
    .synopsis = "MODEL [OPTION]...",
    .summary = "count a model's FLOPs, weights, activation traffic and cache, as formulas",
    .help =
        "Prints what one run costs, in all, by op type and by the prefix of the ops' names, and\n"
        "which ops could not be counted.\n\n"
        "  --bind DIM=SIZE    a dim's size: 'batch=8,seq=384'\n"
        "  --depth N          how many parts of a name make its prefix (default: 2)\n"
        "  --all              list every part of every figure, and every op that is left out\n"
        "  --json             print JSON\n" INPUT_OPTION_HELP MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
