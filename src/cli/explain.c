/* dimex explain */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

/* Names often have colons of their own, so the whole text is tried first. */
static const dx_value *find_place(dx_graph *graph, char *text, int *axis)
{
    char *colon =
             dx_analysis_find_value(dx_graph_analysis(graph), text, 0) ? NULL : strrchr(text, ':'),
         *end = NULL;
    long number = colon ? strtol(colon + 1, &end, 10) : 0;
    if (colon && end > colon + 1 && !*end && number >= -MAX_RANK && number <= INT32_MAX) {
        *colon = '\0';
        *axis = (int)number;
    }
    return find_value(graph, text);
}

static exit_code explain(const invocation *call, dx_graph *graph)
{
    dx_analysis *analysis = dx_graph_analysis(graph);
    int axis = DX_ALL_AXES;
    const dx_value *value =
        call->operand_count > 1 ? find_place(graph, call->operands[1], &axis) : NULL;
    if (call->operand_count > 1 && !value)
        return EXIT_BAD_INPUT;
    if (dx_analysis_allow_empty_caches(analysis) != DX_OK)
        return print_report(call, graph, NULL);
    if (!value)
        return refuse("the model has no contradiction to explain; name a value");
    exit_code code = EXIT_OK;
    for (size_t i = 1; value && code == EXIT_OK; i++) {
        code = print_result(call, dx_report_explanation(analysis, value, axis));
        value = dx_analysis_find_value(analysis, call->operands[1], i);
    }
    return code;
}

static exit_code run(const invocation *call)
{
    return with_model(call, explain);
}

static const struct option options[] = {MODEL_OPTIONS, INPUT_OPTION, {0}};

const command explain_command = {
    .name = "explain",
    .synopsis = "MODEL [VALUE[:AXIS]] [OPTION]...",
    .summary = "show where a dim came from, or where knowledge of it was lost",
    .help = "Prints the ops and facts that a dim came from, or the op where knowledge was lost and "
            "what\n"
            "would restore it. For a model that can never run, explains that "
            "instead.\n\n" INPUT_OPTION_HELP MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};
