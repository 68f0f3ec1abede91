/* dimex fuse */
#include "cli/cli.h"

#include <string.h>

enum {
    OPTION_WHY = FIRST_OWN_OPTION,
    OPTION_HOST
};

/* False after a message. */
static bool read_host(const invocation *call, unsigned *host)
{
    const char *word;
    for (int at = 0; (word = next_flag(call, OPTION_HOST, &at));) {
        do {
            size_t length = strcspn(word, ",");
            unsigned ability =
                length == strlen("bias") && strncmp(word, "bias", length) == 0 ? DX_HOST_BIAS
                : length == strlen("strides") && strncmp(word, "strides", length) == 0
                    ? DX_HOST_STRIDES
                    : 0;
            if (!ability) {
                refuse("--host takes bias and strides, not '%.*s'", (int)length, word);
                return false;
            }
            *host |= ability;
            word += length;
        } while (*word++);
    }
    return true;
}

static exit_code fuse(const invocation *call, dx_graph *graph)
{
    unsigned host = DX_HOST_ONCE;
    if (!read_host(call, &host))
        return EXIT_BAD_INPUT;
    allow_empty_caches(graph);
    dx_fusion *fusion = dx_fusion_plan_for(dx_graph_analysis(graph), host);
    char *text = dx_report_fusion(fusion, report_flags(call) |
                                              (last_flag(call, OPTION_WHY) ? DX_REPORT_WHY : 0U));
    dx_fusion_free(fusion);
    return print_report(call, graph, text);
}

static exit_code run(const invocation *call)
{
    return with_model(call, fuse);
}

static const struct option options[] = {MODEL_OPTIONS,
                                        INPUT_OPTION,
                                        REPORT_OPTIONS,
                                        {"why", no_argument, NULL, OPTION_WHY},
                                        {"host", required_argument, NULL, OPTION_HOST},
                                        {0}};

const command fuse_command = {
    .name = "fuse",
    .synopsis = "MODEL [OPTION]...",
    .summary = "list the groups of ops that can share a kernel",
    .help = "Prints each fusion group: its iteration space, its ops, and the bytes of traffic it "
            "saves.\n\n"
            "  --host LIST        the host's matmul takes a bias, strides, or bias,strides\n"
            "  --why              say why each op was kept apart from its user\n"
            "  --all              name every op of each group\n"
            "  --json             print JSON\n" INPUT_OPTION_HELP MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
