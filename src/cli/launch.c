/* dimex launch */
#include "cli/cli.h"

#include <stdlib.h>

enum {
    OPTION_EMIT_C = FIRST_OWN_OPTION
};

/* The plan stays symbolic: a size is no fact, except that 0 must be allowed. */
static exit_code read_bound_sizes(const invocation *call, dx_graph *graph, size_list *sizes)
{
    dx_context *ctx = call->ctx;
    dx_analysis *analysis = dx_graph_analysis(graph);
    allow_empty_caches(graph);
    exit_code code = read_sizes(call, graph, OPTION_BIND, false, sizes);
    for (size_t i = 0; i < sizes->count && code == EXIT_OK; i++) {
        dx_expr dim = sizes->items[i].dim;
        for (size_t j = 0; j < i; j++)
            if (sizes->items[j].dim == dim)
                return refuse("--bind gives two sizes for '%s'", dx_expr_symbol_name(ctx, dim));
        if (!sizes->items[i].opt &&
            dx_analysis_assume(analysis, dx_expr_less_equal(ctx, dx_expr_integer(ctx, 0), dim)))
            code = fail(ctx);
    }
    if (code == EXIT_OK)
        code = follow_names(call, graph, *sizes, 0);
    if (last_flag(call, OPTION_JSON))
        note_named_dims(call, graph);
    return code;
}

static dx_expr at_sizes(dx_context *ctx, dx_expr e, size_list sizes)
{
    for (size_t i = 0; i < sizes.count; i++) {
        dx_expr size = dx_expr_integer(ctx, sizes.items[i].opt);
        e = dx_expr_substitute(ctx, e, &sizes.items[i].dim, &size, 1);
    }
    return e;
}

/* The parameter at these sizes, or -1 after a message. A dim that is not given may follow from the
 * others. */
static int64_t argument_for(dx_context *ctx, dx_analysis *analysis, dx_expr parameter,
                            size_list sizes)
{
    parameter =
        at_sizes(ctx, dx_analysis_simplify(analysis, at_sizes(ctx, parameter, sizes)), sizes);
    int64_t argument = -1;
    dx_expr unbound;
    if (parameter && dx_expr_symbols(ctx, parameter, &unbound, 1))
        refuse("--bind needs a size for '%s'", dx_expr_symbol_name(ctx, unbound));
    else if (!dx_expr_as_int64(ctx, parameter, &argument) || argument < 0)
        refuse("these sizes make an input's dim negative, or too large");
    return argument;
}

static exit_code bind_sizes(dx_context *ctx, dx_analysis *analysis, dx_launcher *launcher,
                            size_list sizes)
{
    const dx_program *program = dx_launcher_program(launcher);
    size_t count = dx_program_parameter_count(program);
    int64_t *arguments = calloc(count + 1, sizeof *arguments);
    exit_code code = arguments ? EXIT_OK : refuse("out of memory");
    for (size_t i = 0; arguments && i < count && code == EXIT_OK; i++) {
        arguments[i] = argument_for(ctx, analysis, dx_program_parameter(program, i), sizes);
        code = arguments[i] < 0 ? EXIT_BAD_INPUT : EXIT_OK;
    }
    if (code == EXIT_OK && dx_launcher_bind(launcher, arguments) != DX_OK) {
        refuse("the model does not run at these sizes: %s", dx_context_message(ctx));
        code = EXIT_CANNOT_RUN;
    }
    free(arguments);
    return code;
}

exit_code with_launcher(const invocation *call, dx_graph *graph, dx_device *device,
                        exit_code (*use)(const invocation *call, dx_launcher *launcher))
{
    size_list sizes = {0};
    exit_code code = read_bound_sizes(call, graph, &sizes);
    dx_fusion *fusion =
        code == EXIT_OK ? dx_fusion_plan_for(dx_graph_analysis(graph), DX_HOST_ONCE) : NULL;
    dx_launcher *launcher = dx_launcher_new(fusion, device);
    if (code == EXIT_OK && !launcher)
        code = print_report(call, graph, NULL);
    if (code == EXIT_OK && (sizes.count || device))
        code = bind_sizes(call->ctx, dx_graph_analysis(graph), launcher, sizes);
    if (code == EXIT_OK)
        code = use(call, launcher);
    dx_launcher_free(launcher);
    dx_fusion_free(fusion);
    free(sizes.items);
    return code;
}

static exit_code print_launches(const invocation *call, dx_launcher *launcher)
{
    return print_result(call, last_flag(call, OPTION_EMIT_C)
                                  ? dx_report_launch_program(launcher, "launch_shapes")
                                  : dx_report_launches(launcher, report_flags(call)));
}

static exit_code plan(const invocation *call, dx_graph *graph)
{
    return with_launcher(call, graph, NULL, print_launches);
}

static exit_code run(const invocation *call)
{
    if (last_flag(call, OPTION_EMIT_C) &&
        (last_flag(call, OPTION_JSON) || last_flag(call, OPTION_BIND)))
        return refuse("--emit-c writes C for all sizes, so it takes neither --json nor --bind");
    return with_model(call, plan);
}

static const struct option options[] = {MODEL_OPTIONS,
                                        INPUT_OPTION,
                                        {"json", no_argument, NULL, OPTION_JSON},
                                        BIND_OPTION,
                                        {"emit-c", no_argument, NULL, OPTION_EMIT_C},
                                        {0}};

const command launch_command = {
    .name = "launch",
    .synopsis = "MODEL [OPTION]...",
    .summary = "print how each group's kernel is launched on a GPU",
    .help = "Prints each fusion group's kernel variant, grid, block and shared memory, within the\n"
            "limits of an H100. Without --bind, prints the formulas for them.\n\n"
            "  --bind DIM=SIZE    the sizes of all dims: 'batch=8,seq=384'\n"
            "  --emit-c           print the guards and formulas as a standalone C function\n"
            "  --json             print JSON\n" INPUT_OPTION_HELP MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
