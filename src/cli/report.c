/* dimex report */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPTION_DOT = FIRST_OWN_OPTION,
    OPTION_VALUE,
    OPTION_GROUP
};

static exit_code put_out(const invocation *call, dx_graph *graph, char *text)
{
    const char *path = output_path(call);
    if (!text || !path)
        return print_report(call, graph, text);
    dx_status status = dx_report_save(call->ctx, path, text);
    dx_string_free(text);
    return status == DX_OK ? EXIT_OK : fail(call->ctx);
}

static exit_code draw_group(const invocation *call, dx_graph *graph, const char *number)
{
    dx_fusion *fusion = dx_fusion_plan_for(dx_graph_analysis(graph), DX_HOST_ONCE);
    char *end;
    const dx_group *group = dx_fusion_group(fusion, strtoul(number, &end, 10));
    exit_code code = fusion && (!group || *end || end == number)
                         ? refuse("'%s' is not one of the %zu groups; 'dimex fuse' lists them",
                                  number, dx_fusion_group_count(fusion))
                         : put_out(call, graph, dx_report_group_dot(group));
    dx_fusion_free(fusion);
    return code;
}

static exit_code draw_cone(const invocation *call, dx_graph *graph, const char *name)
{
    const dx_block *top = dx_graph_block(graph);
    size_t count = name ? 1 : dx_block_output_count(top);
    const dx_value **values = calloc(count + 1, sizeof(dx_value *));
    if (!values)
        return refuse("out of memory");
    for (size_t i = 0; i < count; i++)
        values[i] = name ? find_value(graph, name) : dx_block_output(top, i);
    exit_code code =
        name && !values[0]
            ? EXIT_BAD_INPUT
            : put_out(call, graph, dx_report_cone_dot(dx_graph_analysis(graph), values, count));
    free(values);
    return code;
}

static exit_code report(const invocation *call, dx_graph *graph)
{
    const char *group = last_flag(call, OPTION_GROUP), *value = last_flag(call, OPTION_VALUE),
               *slash = strrchr(call->operands[0], '/');
    if ((group || value) && (!last_flag(call, OPTION_DOT) || (group && value)))
        return refuse("give --dot with either --value or --group");
    if (protect_model(call, graph, false) != EXIT_OK)
        return EXIT_BAD_INPUT;
    if (!value)
        allow_empty_caches(graph);
    if (last_flag(call, OPTION_DOT))
        return group ? draw_group(call, graph, group) : draw_cone(call, graph, value);
    return put_out(call, graph,
                   dx_report_html(dx_graph_analysis(graph), slash ? slash + 1 : call->operands[0]));
}

static exit_code run(const invocation *call)
{
    return with_model(call, report);
}

static const struct option options[] = {
    MODEL_OPTIONS,
    INPUT_OPTION,
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"dot", no_argument, NULL, OPTION_DOT},
    {"value", required_argument, NULL, OPTION_VALUE},
    {"group", required_argument, NULL, OPTION_GROUP},
    {0},
};

const command report_command = {
    .name = "report",
    .synopsis = "MODEL [-o FILE] [OPTION]...",
    .summary = "write an interactive HTML page, or a Graphviz drawing",
    .help =
        "Writes one self-contained page: the contract, every value, where knowledge was lost, the\n"
        "fusion groups, and fields for sizes that update shapes, guards and memory as you type.\n\n"
        "  -o, --output FILE  write to this file (default: -, standard output)\n"
        "  --dot              draw what the outputs depend on, with shapes on the edges\n"
        "  --value NAME       with --dot: what this value depends on\n"
        "  --group NUMBER     with --dot: this fusion group\n" INPUT_OPTION_HELP MODEL_OPTIONS_HELP,
    .short_options = "ho:",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
