/* dimex infer */
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_VALUE = FIRST_OWN_OPTION,

    /* Those of onnxruntime's symbolic_shape_infer.py. */
    OPTION_VERBOSE,
    OPTION_AUTO_MERGE,
    OPTION_INT_MAX,
    OPTION_GUESS_RANK,
    OPTION_EXTERNAL,
    OPTION_ONE_FILE,
    OPTION_LOCATION,
    OPTION_THRESHOLD
};

enum {
    DETAILED = 3,            /* The level of --verbose that lists every value. */
    DEFAULT_THRESHOLD = 1024 /* Bytes. Smaller tensors may be shapes, which tools need inline. */
};

static void note_idle_options(const invocation *call)
{
    static const struct {
        int id;
        const char *note;
    } idle[] = {
        {OPTION_AUTO_MERGE, "--auto_merge has no effect: dims are merged when they must be equal"},
        {OPTION_INT_MAX, "--int_max has no effect: slice bounds are clamped exactly"},
        {OPTION_GUESS_RANK, "--guess_output_rank has no effect: dimex never guesses"},
    };
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
        if (last_flag(call, idle[i].id))
            (void)fprintf(stderr, "dimex: %s\n", idle[i].note);
    if (!last_flag(call, OPTION_EXTERNAL) &&
        (last_flag(call, OPTION_LOCATION) || last_flag(call, OPTION_THRESHOLD)))
        (void)fputs("dimex: without --save_as_external_data, weights stay where they are\n",
                    stderr);
}

/* "NAME.data" for the model "FOLDER/NAME". */
static char *default_data_file(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t size = strlen(name) + sizeof ".data";
    char *file = malloc(size);
    if (file)
        (void)snprintf(file, size, "%s.data", name);
    return file;
}

static exit_code annotate(const invocation *call, dx_graph *graph, const char *path)
{
    dx_onnx_write_options options = {.size = sizeof options, .data_threshold = DEFAULT_THRESHOLD};
    if (!read_count(call, OPTION_THRESHOLD, "--external_data_size_threshold",
                    &options.data_threshold))
        return EXIT_BAD_INPUT;
    char *default_file = default_data_file(path), *assumptions = NULL;
    if (!default_file)
        return refuse("out of memory");
    const char *location = last_flag(call, OPTION_LOCATION);
    if (last_flag(call, OPTION_EXTERNAL))
        options.data_file = location && strcmp(location, "./") != 0 ? location : default_file;
    dx_status status = dx_onnx_write_file(graph, path, &options, &assumptions);
    if (status == DX_OK)
        (void)fprintf(last_flag(call, OPTION_JSON) ? stderr : text_stream(call),
                      "wrote %s, whose shapes assume %s\n", last_flag(call, OPTION_OUTPUT),
                      *assumptions ? assumptions : "nothing");
    dx_string_free(assumptions);
    free(default_file);
    return status == DX_OK ? EXIT_OK : fail(call->ctx);
}

/* Returns how many there are, and stores them unless `values` is NULL. Each branch may have one. */
static size_t list_values(const invocation *call, dx_analysis *analysis, const dx_value **values)
{
    size_t count = 0;
    const char *name;
    const dx_value *value;
    for (int at = 0; (name = next_flag(call, OPTION_VALUE, &at));)
        for (size_t i = 0; (value = dx_analysis_find_value(analysis, name, i)); i++, count++)
            if (values)
                values[count] = value;
    return count;
}

static exit_code report_values(const invocation *call, dx_graph *graph, unsigned flags)
{
    dx_analysis *analysis = dx_graph_analysis(graph);
    const char *name;
    for (int at = 0; (name = next_flag(call, OPTION_VALUE, &at));)
        if (!find_value(graph, name))
            return EXIT_BAD_INPUT;
    const dx_value **values = calloc(list_values(call, analysis, NULL) + 1, sizeof(dx_value *));
    if (!values)
        return refuse("out of memory");
    size_t count = list_values(call, analysis, values);
    exit_code code = print_report(call, graph, dx_report_values(analysis, values, count, flags));
    free(values);
    return code;
}

static exit_code report(const invocation *call, dx_graph *graph)
{
    size_t verbosity = 0;
    if (!read_count(call, OPTION_VERBOSE, "--verbose", &verbosity))
        return EXIT_BAD_INPUT;
    unsigned flags = report_flags(call) | (verbosity >= DETAILED ? DX_REPORT_ALL : 0U);
    if (last_flag(call, OPTION_VALUE))
        return report_values(call, graph, flags);
    allow_empty_caches(graph);
    return print_report(call, graph, dx_report_graph(dx_graph_analysis(graph), flags));
}

static exit_code infer(const invocation *call, dx_graph *graph)
{
    const char *output = output_path(call);
    exit_code code = protect_model(call, graph, true);
    if (code == EXIT_OK)
        code = report(call, graph);
    if (code != EXIT_OK || !output)
        return code;
    return output_format(call, graph) == FORMAT_ONNX
               ? annotate(call, graph, output)
               : write_model(call, graph, dx_print_shapes, NULL);
}

/* As onnxruntime's script has it: `--input MODEL`, which is told from a shape by its last byte, or
 * by being a file. */
static bool names_a_model(const char *text)
{
    return *text && text[strlen(text) - 1] != ']' &&
           (!strpbrk(text, "=:") || access(text, F_OK) == 0);
}

static exit_code run_without_operand(const invocation *call)
{
    flag *flags = calloc((size_t)call->flag_count + 1, sizeof *flags);
    if (!flags)
        return refuse("out of memory");
    char *model = NULL;
    invocation rest = {.ctx = call->ctx, .flags = flags, .operands = &model, .operand_count = 1};
    for (int i = 0; i < call->flag_count; i++) {
        const char *text = call->flags[i].text;
        if (call->flags[i].id == OPTION_INPUT && !model && names_a_model(text))
            model = (char *)text;
        else
            flags[rest.flag_count++] = call->flags[i];
    }
    exit_code code = model ? with_model(&rest, infer)
                           : refuse("an argument is missing\nusage: dimex %s %s",
                                    infer_command.name, infer_command.synopsis);
    free(flags);
    return code;
}

static exit_code run(const invocation *call)
{
    note_idle_options(call);
    return call->operand_count ? with_model(call, infer) : run_without_operand(call);
}

static const struct option options[] = {
    MODEL_OPTIONS,
    INPUT_OPTION,
    REPORT_OPTIONS,
    {"value", required_argument, NULL, OPTION_VALUE},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"verbose", required_argument, NULL, OPTION_VERBOSE},
    {"auto_merge", no_argument, NULL, OPTION_AUTO_MERGE},
    {"int_max", required_argument, NULL, OPTION_INT_MAX},
    {"guess_output_rank", no_argument, NULL, OPTION_GUESS_RANK},
    {"save_as_external_data", no_argument, NULL, OPTION_EXTERNAL},
    {"all_tensors_to_one_file", no_argument, NULL, OPTION_ONE_FILE},
    {"external_data_location", required_argument, NULL, OPTION_LOCATION},
    {"external_data_size_threshold", required_argument, NULL, OPTION_THRESHOLD},
    {0},
};

const command infer_command = {
    .name = "infer",
    .synopsis = "MODEL [OPTION]...",
    .summary = "print a model's shapes, and what it requires of its inputs",
    .help =
        "Prints the inputs, the outputs and what the model requires of its inputs.\n\n"
        "  -o, --output FILE  write the model, with every shape, to FILE (which may be MODEL)\n"
        "                     .json is PIR JSON, .pir text, and all else ONNX\n"
        "                     - is standard output, in MODEL's format\n"
        "  --all              list every value and every guard\n"
        "  --value NAME       infer only what this value depends on\n"
        "  --json             print every value, guard and symbol as JSON\n" INPUT_OPTION_HELP
            MODEL_OPTIONS_HELP
        "\nThe options of onnxruntime's symbolic_shape_infer.py are accepted too. With -o:\n"
        "  --save_as_external_data           move the weights inside the model to one file\n"
        "  --external_data_location NAME     that file, beside FILE (default: FILE.data)\n"
        "  --external_data_size_threshold N  keep weights under N bytes inside (default: 1024)\n",
    .short_options = "ho:",
    .options = options,
    .min_operands = 0,
    .max_operands = 1,
    .run = run,
};
