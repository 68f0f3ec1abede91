/* dimex check */
#include "cli/cli.h"

#include <stdlib.h>

enum {
    OPTION_INPUT_SIZES = FIRST_OWN_OPTION,
    OPTION_RANGE,
    OPTION_STRICT
};

static exit_code judge(const invocation *call, dx_check *check)
{
    bool is_strict = last_flag(call, OPTION_STRICT);
    exit_code code = print_result(call, dx_report_check(check, report_flags(call)));
    if (code == EXIT_OK && dx_check_verdict(check) == DX_VERDICT_FAILS &&
        (is_strict || !dx_check_has_only_holes(check)))
        code = EXIT_CANNOT_RUN;
    if (code == EXIT_OK && dx_check_verdict(check) == DX_VERDICT_UNKNOWN && is_strict)
        code = EXIT_UNKNOWN;
    dx_check_free(check);
    return code;
}

static exit_code check(const invocation *call, dx_graph *graph)
{
    size_list sizes = {0};
    exit_code code = read_input_sizes(call, graph, OPTION_INPUT_SIZES, &sizes);
    if (code == EXIT_CANNOT_RUN) /* An input contradicts its declared shape. */
        (void)puts(report_flags(call) & DX_REPORT_JSON ? "{\"verdict\": \"fails\", \"runs\": false}"
                                                       : "verdict   fails");
    if (code == EXIT_OK)
        code = read_sizes(call, graph, OPTION_BIND, false, &sizes);
    if (code == EXIT_OK)
        code = read_sizes(call, graph, OPTION_RANGE, true, &sizes);
    if (code == EXIT_OK)
        code = follow_names(call, graph, sizes, 0);
    if (code == EXIT_OK)
        code = judge(call, (last_flag(call, OPTION_RANGE) ? dx_check_profile : dx_check_sizes)(
                               dx_graph_analysis(graph), sizes.items, sizes.count));
    free(sizes.items);
    return code;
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
    {"strict", no_argument, NULL, OPTION_STRICT},
    {0},
};

const command check_command = {
    .name = "check",
    .synopsis = "MODEL [OPTION]...",
    .summary = "say whether a model runs at given sizes, or over a TensorRT profile",
    .help =
        "Gives one of three verdicts. 'runs' is proved, and comes with the shapes. 'fails' comes "
        "with\n"
        "the op, the cause and the nearest sizes that work, and exits with 1. 'unknown' says what\n"
        "could not be checked.\n\n"
        "  --input NAME=DIMS  an input's sizes: 'x=[1,3,100,100]', 'x=1x3x100x100', "
        "'past.*=[1,8,0,64]'\n"
        "  --bind DIM=SIZE    a dim's size: 'height=100', 'batch=8,seq=384', 'use_cache=true'\n"
        "  --range DIM=MIN:OPT:MAX\n"
        "                     check a TensorRT profile, and print the flags for trtexec\n"
        "  --strict           exit with 3 for 'unknown', and with 1 if a profile skips sizes\n"
        "  --all              list every value\n"
        "  --json             print JSON\n" MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
