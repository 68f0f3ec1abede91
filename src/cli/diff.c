/* dimex diff */
#include "cli/cli.h"

enum {
    OPTION_STRICT = FIRST_OWN_OPTION
};

static exit_code compare(const invocation *call, dx_graph *first)
{
    static const exit_code codes[] = {[DX_DIFF_UNKNOWN] = EXIT_UNKNOWN,
                                      [DX_DIFF_SAME] = EXIT_OK,
                                      [DX_DIFF_DIFFERENT] = EXIT_CANNOT_RUN};
    dx_graph *second = NULL;
    exit_code code = read_model(call, call->operands[1], &second);
    if (code == EXIT_OK) {
        allow_empty_caches(first);
        dx_diff *diff = dx_diff_graphs(dx_graph_analysis(first), dx_graph_analysis(second),
                                       last_flag(call, OPTION_STRICT) ? DX_DIFF_NAMES : 0);
        code = print_result(call, dx_report_diff(diff, report_flags(call)));
        code = code == EXIT_OK ? codes[dx_diff_verdict(diff)] : code;
        dx_diff_free(diff);
    }
    dx_graph_free(second);
    return code;
}

static exit_code run(const invocation *call)
{
    return with_model(call, compare);
}

static const struct option options[] = {
    MODEL_OPTIONS, REPORT_OPTIONS, {"strict", no_argument, NULL, OPTION_STRICT}, {0}};

const command diff_command = {
    .name = "diff",
    .synopsis = "A B [OPTION]...",
    .summary = "prove that two models take and give the same shapes, or find a size that differs",
    .help = "Compares the inputs, the outputs, their shapes and the sizes that run; not what the "
            "outputs\n"
            "hold. Dims are matched by position, and --assume uses A's names. 'same' is proved, "
            "and exits\n"
            "with 0. 'different' exits with 1. 'unknown' says what could not be proved, and exits "
            "with 3.\n\n"
            "  --strict           count an output that has only another name as a difference\n"
            "  --all              list everything that was found\n"
            "  --json             print JSON\n" MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
