/* dimex memory */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPTION_BUDGET = FIRST_OWN_OPTION
};

static exit_code fit_budget(const invocation *call, const dx_memory *memory, const char *text)
{
    int64_t budget = parse_bytes(text), size;
    dx_expr symbol = dx_memory_free_dim(memory);
    if (budget < 0)
        return refuse("--budget takes a size such as 8G, 8GiB or 500MB, not '%s'", text);
    if (!symbol)
        return refuse("--budget needs one dim that is not bound");
    if (dx_memory_largest_packed_size(memory, symbol, budget, &size) != DX_OK)
        return refuse("--budget: %s; --bind all dims but one", dx_context_message(call->ctx));
    const char *name = dx_expr_symbol_name(call->ctx, symbol);
    if (size < 0) {
        refuse("no %s that the model accepts fits in %s", name, text);
        return EXIT_CANNOT_RUN;
    }
    return print_result(call, dx_report_budget(memory, symbol, size, report_flags(call)));
}

static exit_code plan(const invocation *call, dx_graph *graph)
{
    const char *budget = last_flag(call, OPTION_BUDGET);
    size_list sizes = {0};
    exit_code code = read_sizes(call, graph, OPTION_BIND, false, &sizes);
    if (code == EXIT_OK)
        code = follow_names(call, graph, sizes, budget != NULL);
    if (code == EXIT_OK)
        code = assume_sizes(call, graph, sizes);
    free(sizes.items);
    if (code != EXIT_OK)
        return code;
    if (!budget)
        allow_empty_caches(graph);
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    dx_memory *memory = dx_memory_plan(fusion);
    code = memory && budget
               ? fit_budget(call, memory, budget)
               : print_report(call, graph, dx_report_memory(memory, report_flags(call)));
    dx_memory_free(memory);
    dx_fusion_free(fusion);
    return code;
}

static exit_code run(const invocation *call)
{
    return with_model(call, plan);
}

static const struct option options[] = {MODEL_OPTIONS,
                                        INPUT_OPTION,
                                        REPORT_OPTIONS,
                                        BIND_OPTION,
                                        {"budget", required_argument, NULL, OPTION_BUDGET},
                                        {0}};

const command memory_command = {
    .name = "memory",
    .synopsis = "MODEL [OPTION]...",
    .summary = "plan a model's activation memory, or find the largest batch that fits",
    .help =
        "Prints the most activation memory that is in use at once, and what one arena that reuses\n"
        "buffers takes in all. Inputs and outputs count; weights do not.\n\n"
        "  --bind DIM=SIZE    a dim's size: 'seq=384'\n"
        "  --budget BYTES     print the largest size that fits, of the one dim not bound: '8G', "
        "'8Gi'\n"
        "  --all              list every slot\n"
        "  --json             print JSON\n" INPUT_OPTION_HELP MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
