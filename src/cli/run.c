/* dimex run */
#include "cli/cli.h"

#include <string.h>

enum {
    OPTION_BACKEND = FIRST_OWN_OPTION
};

static exit_code check_groups(const invocation *call, dx_launcher *launcher)
{
    bool agrees = false;
    exit_code code = print_result(call, dx_report_run(launcher, report_flags(call), &agrees));
    return code == EXIT_OK && !agrees ? EXIT_CANNOT_RUN : code;
}

/* NULL after a message. */
static dx_device *open_device(dx_context *ctx, const char *backend)
{
    bool takes_cuda = !backend || strcmp(backend, "cuda") == 0,
         takes_opencl = !backend || strcmp(backend, "opencl") == 0;
    dx_device *device = takes_cuda ? dx_device_open(ctx, DX_BACKEND_CUDA) : NULL;
    if (!device && !backend)
        refuse("%s; trying OpenCL", dx_context_message(ctx));
    if (!device && takes_opencl)
        device = dx_device_open(ctx, DX_BACKEND_OPENCL);
    if (!takes_cuda && !takes_opencl)
        refuse("--backend takes cuda or opencl, not '%s'", backend);
    else if (!device)
        fail(ctx);
    return device;
}

static exit_code run_groups(const invocation *call, dx_graph *graph)
{
    dx_device *device = open_device(call->ctx, last_flag(call, OPTION_BACKEND));
    exit_code code = device ? with_launcher(call, graph, device, check_groups) : EXIT_BAD_INPUT;
    dx_device_close(device);
    return code;
}

static exit_code run(const invocation *call)
{
    return with_model(call, run_groups);
}

static const struct option options[] = {MODEL_OPTIONS,
                                        INPUT_OPTION,
                                        {"json", no_argument, NULL, OPTION_JSON},
                                        BIND_OPTION,
                                        {"backend", required_argument, NULL, OPTION_BACKEND},
                                        {0}};

const command run_command = {
    .name = "run",
    .synopsis = "MODEL [OPTION]...",
    .summary = "run each group's kernel on random data, check it and time it",
    .help =
        "Compiles each fusion group's kernel, runs it on random data, checks it against a plain\n"
        "evaluator, and prints its time and bandwidth. Exits with 1 if a result is wrong.\n\n"
        "  --bind DIM=SIZE    the sizes of all dims: 'batch=8,seq=384'\n"
        "  --backend NAME     cuda or opencl; by default, the first that has a device\n"
        "  --json             print JSON\n" INPUT_OPTION_HELP MODEL_OPTIONS_HELP,
    .short_options = "h",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
