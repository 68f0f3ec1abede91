/* Where -o leads, and what it may not replace. */
#include "cli/cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* The library writes to the open descriptor for this name, and does not open the path. */
static const char standard_output[] = "/dev/stdout";

const char *output_path(const invocation *call)
{
    const char *path = last_flag(call, OPTION_OUTPUT);
    return path && strcmp(path, "-") == 0 ? standard_output : path;
}

/* False if -o is not given, or names nothing that exists. */
static bool stat_output(const invocation *call, struct stat *status)
{
    const char *path = output_path(call);
    return path &&
           (path == standard_output ? fstat(STDOUT_FILENO, status) : stat(path, status)) == 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool writes_to(const invocation *call, const char *path)
{
    struct stat output, other;
    return path && stat_output(call, &output) && stat(path, &other) == 0 &&
           is_same_file(&output, &other);
}

/* Two streams can share a device, such as the null device, and not get in each other's way. */
static bool writes_to_stdout(const invocation *call)
{
    struct stat output, standard;
    return output_path(call) == standard_output ||
           (stat_output(call, &output) && !S_ISCHR(output.st_mode) &&
            fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&output, &standard));
}

FILE *text_stream(const invocation *call)
{
    return writes_to_stdout(call) ? stderr : stdout;
}

static const struct {
    const char *extension, *source;
    file_format format;
} formats[] = {{".onnx", "onnx", FORMAT_ONNX},
               {".json", "pir-json", FORMAT_PIR_JSON},
               {".pir", "pir-text", FORMAT_PIR_TEXT},
               {".txt", "pir-text", FORMAT_PIR_TEXT}};

static file_format source_format(const dx_graph *graph)
{
    const char *source = dx_source_format(graph);
    for (size_t i = 0; source && i < sizeof formats / sizeof *formats; i++)
        if (strcmp(source, formats[i].source) == 0)
            return formats[i].format;
    return FORMAT_PIR_TEXT;
}

file_format output_format(const invocation *call, const dx_graph *graph)
{
    const char *dot = strrchr(output_path(call), '.');
    for (size_t i = 0; dot && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(dot, formats[i].extension) == 0)
            return formats[i].format;
    struct stat output;
    bool is_stream =
        writes_to_stdout(call) || (stat_output(call, &output) && !S_ISREG(output.st_mode));
    return is_stream ? source_format(graph) : FORMAT_ONNX;
}

static exit_code refuse_output(const invocation *call, const char *description)
{
    return refuse("-o %s would overwrite %s; choose another name", last_flag(call, OPTION_OUTPUT),
                  description);
}

exit_code protect_file(const invocation *call, const char *input, const char *description)
{
    return writes_to(call, input) ? refuse_output(call, description) : EXIT_OK;
}

/* Paddle keeps the weights of NAME.json in NAME.pdiparams. */
static exit_code protect_paddle_weights(const invocation *call, const char *model)
{
    const char *dot = strrchr(model, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - model) : strlen(model);
    size_t size = stem + sizeof ".pdiparams";
    char *weights = malloc(size);
    if (!weights)
        return refuse("out of memory");
    (void)snprintf(weights, size, "%.*s.pdiparams", (int)stem, model);
    exit_code code = protect_file(call, weights, "the model's weights");
    free(weights);
    return code;
}

/* Whether a PIR text is one program, and not a log that holds other things too. */
static bool is_lone_program(dx_context *ctx, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    int first = 0, last = 0;
    for (int c; (c = getc(file)) != EOF;) {
        last = isgraph(c) ? c : last;
        first = first ? first : last;
    }
    (void)fclose(file);
    dx_graph *second = dx_pir_read_file(ctx, path, 1);
    bool has_no_second = !second && dx_context_status(ctx) == DX_ERROR_ARGUMENT;
    dx_graph_free(second);
    return first == '{' && last == '}' && has_no_second;
}

exit_code protect_model(const invocation *call, dx_graph *graph, bool writes_model)
{
    const char *model = call->operands[0];
    if (dx_onnx_has_data_file(graph, output_path(call)))
        return refuse_output(call, "the model's external data");
    if (!writes_to(call, model))
        return source_format(graph) == FORMAT_ONNX ? EXIT_OK : protect_paddle_weights(call, model);
    if (!writes_model || writes_to_stdout(call))
        return refuse_output(call, "the model");
    if (output_format(call, graph) != source_format(graph))
        return refuse_output(call, "the model with another format");
    if (source_format(graph) == FORMAT_PIR_TEXT && !is_lone_program(call->ctx, model))
        return refuse_output(call, "a text that holds more than this one program");
    return EXIT_OK;
}

exit_code write_model(const invocation *call, dx_graph *graph, dx_print_hook *hook, void *user)
{
    const char *path = output_path(call);
    file_format format = output_format(call, graph);
    dx_status status = format == FORMAT_PIR_TEXT   ? dx_pir_write_text(graph, path, hook, user)
                       : format == FORMAT_PIR_JSON ? dx_pir_write_json(graph, path)
                                                   : dx_onnx_write_file(graph, path, NULL, NULL);
    return status == DX_OK ? EXIT_OK : fail(call->ctx);
}
