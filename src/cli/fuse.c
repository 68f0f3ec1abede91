/* dimex fuse */
#include "cli/cli.h"

enum {
    OPTION_WHY = FIRST_OWN_OPTION
};

static exit_code fuse(const invocation *call, dx_graph *graph)
{
    allow_empty_caches(graph);
    dx_fusion *fusion = dx_fusion_plan(dx_graph_analysis(graph));
    char *text = dx_report_fusion(fusion, report_flags(call) |
                                              (last_flag(call, OPTION_WHY) ? DX_REPORT_WHY : 0U));
    dx_fusion_free(fusion);
    return print_report(call, graph, text);
}

static exit_code run(const invocation *call)
{
    return with_model(call, fuse);
}

static const struct option options[] = {
    MODEL_OPTIONS, INPUT_OPTION, REPORT_OPTIONS, {"why", no_argument, NULL, OPTION_WHY}, {0}};

const command fuse_command = {
    .name = "fuse",
    .synopsis = "MODEL [OPTION]...",
    .summary = "list the groups of ops that can share a kernel",
    .help = "Prints each fusion group: its iteration space, its ops, and the bytes of traffic it "
            "saves.\n\n"
            "  --why              say why each op was kept apart from its user\n"
            "  --all              name every op of each group\n"
            "  --json             print JSON\n" INPUT_OPTION_HELP MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
