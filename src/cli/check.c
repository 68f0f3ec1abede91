/* dimex check */
#include "cli/cli.h"

#include <stdlib.h>

enum {
    OPTION_INPUT_SIZES = FIRST_OWN_OPTION,

    OPTION_RANGE
};

static exit_code check(const invocation *call, dx_graph *graph)
{
    size_list sizes = {0};
    exit_code code = read_input_sizes(call, graph, OPTION_INPUT_SIZES, &sizes);
    if (code == EXIT_OK)
        code = read_sizes(call, graph, OPTION_BIND, false, &sizes);
    if (code == EXIT_OK)
        code = read_sizes(call, graph, OPTION_RANGE, true, &sizes);
    bool runs = true;
    if (code == EXIT_OK)
        code = print_result(call, (last_flag(call, OPTION_RANGE)
                                       ? dx_report_profile
                                       : dx_report_sizes)(dx_graph_analysis(graph), sizes.items,
                                                          sizes.count, report_flags(call), &runs));
    free(sizes.items);
    return code == EXIT_OK && !runs ? EXIT_CANNOT_RUN : code;
}

static exit_code run(const invocation *call)
{
    return with_model(call, check);
}

static const struct option options[] = {
    MODEL_OPTIONS,
    REPORT_OPTIONS,
    {"input", required_argument, NULL, OPTION_INPUT_SIZES},
    BIND_OPTION,
    {"range", required_argument, NULL, OPTION_RANGE},
    {0},
};

const command check_command = {
    .name = "check",
    .synopsis = "MODEL [OPTION]...",
    .summary = "say whether a model runs at given sizes, or over a TensorRT profile",
    .help = "Prints the shapes at these sizes. If the model would fail, prints the first op that "
            "would,\n"
            "why, and the nearest sizes that work, and exits with 1.\n\n"
            "  --input NAME=DIMS  an input's sizes: 'x=[1,3,100,100]'\n"
            "  --bind DIM=SIZE    a dim's size: 'height=100' or 'batch=8,seq=384'\n"
            "  --range DIM=MIN:OPT:MAX\n"
            "                     check a TensorRT profile, and print the flags for trtexec\n"
            "  --all              list every value\n"
            "  --json             print JSON\n" MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
