/* dimex infer */
#include "cli/cli.h"

#include <stdlib.h>

enum {
    OPTION_VALUE = FIRST_OWN_OPTION
};

static exit_code report_values(const invocation *call, dx_graph *graph, unsigned flags)
{
    const dx_value **values = calloc((size_t)call->flag_count, sizeof(dx_value *));
    exit_code code = values ? EXIT_OK : refuse("out of memory");
    size_t count = 0;
    const char *name;
    for (int at = 0; values && (name = next_flag(call, OPTION_VALUE, &at)); count++) {
        values[count] = find_value(graph, name);
        code = values[count] ? code : EXIT_BAD_INPUT;
    }
    if (code == EXIT_OK)
        code = print_report(call, graph,
                            dx_report_values(dx_graph_analysis(graph), values, count, flags));
    free(values);
    return code;
}

static exit_code report(const invocation *call, dx_graph *graph)
{
    unsigned flags = report_flags(call);
    if (last_flag(call, OPTION_VALUE))
        return report_values(call, graph, flags);
    return print_report(call, graph, dx_report_graph(dx_graph_analysis(graph), flags));
}

static exit_code run(const invocation *call)
{
    return with_model(call, report);
}

static const struct option options[] = {
    MODEL_OPTIONS, INPUT_OPTION, REPORT_OPTIONS, {"value", required_argument, NULL, OPTION_VALUE},

    {0},
};

const command infer_command = {
    .name = "infer",
    .synopsis = "MODEL [OPTION]...",
    .summary = "print a model's shapes, and what it requires of its inputs",
    .help = "Prints the inputs, the outputs and what the model requires of its inputs.\n\n"
            "  --all              list every value and every guard\n"
            "  --value NAME       infer only what this value depends on\n"
            "  --json             print every value, guard and symbol as JSON\n" INPUT_OPTION_HELP
                MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
