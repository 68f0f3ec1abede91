/* What the subcommands share. They use the public API alone. */
#ifndef DX_CLI_CLI_H
#define DX_CLI_CLI_H

#include <dimex/dimex.h>

#include <getopt.h>
#include <stdio.h>

typedef enum exit_code {
    EXIT_OK = 0,
    EXIT_CANNOT_RUN = 1, /* The model fails, for every input or for the ones given. */
    EXIT_BAD_INPUT = 2,
    EXIT_UNKNOWN = 3 /* Only for diff, and check --strict. */
} exit_code;

/* One option as it was given. Its id is its `val` in the table of options. */
typedef struct flag {
    int id;
    const char *text;
} flag;

typedef struct invocation {
    dx_context *ctx;
    const flag *flags;
    int flag_count;
    char *const *operands;
    int operand_count;
} invocation;

typedef struct command {
    const char *name, *synopsis, *summary, *help;
    const char *short_options;
    const struct option *options;
    int min_operands, max_operands;
    bool takes_expressions; /* An operand may start with a minus. Needs "+" in short_options. */
    exit_code (*run)(const invocation *call);
} command;

extern const command infer_command, check_command, explain_command, cost_command, diff_command,
    fuse_command, memory_command, launch_command, run_command, report_command, opt_command,
    simplify_command, ops_command;

/* arguments.c */

/* The text of the last such option, "" if it takes none, or NULL if it was not given. */
const char *last_flag(const invocation *call, int id);

/* Steps through the texts of a repeated option. Start with *at as 0; NULL ends it. */
const char *next_flag(const invocation *call, int id, int *at);

/* Leaves `number` as it is if the option is not given. False after a message. */
bool read_count(const invocation *call, int id, const char *name, size_t *number);

/* These two print a message, and return the exit code that goes with it. */
exit_code refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
exit_code fail(const dx_context *ctx);

/* Prints and frees a result of the library's, or says why there is none. */
exit_code print_result(const invocation *call, char *text);

/* colour.c */
void put_report(FILE *out, const char *text);

/* model.c */

enum {
    OPTION_HELP = 'h',
    OPTION_OUTPUT = 'o',
    OPTION_ASSUME = 256,
    OPTION_INPUT,
    OPTION_RULE,
    OPTION_PROGRAM,
    OPTION_ALL,
    OPTION_JSON,
    OPTION_BIND,
    FIRST_OWN_OPTION = 300
};

/* The options of every command that reads a model. */
/* clang-format off */
#define MODEL_OPTIONS                                       \
    {"help", no_argument, NULL, OPTION_HELP},               \
    {"assume", required_argument, NULL, OPTION_ASSUME},     \
    {"program", required_argument, NULL, OPTION_PROGRAM},   \
    {"rule", required_argument, NULL, OPTION_RULE}
#define INPUT_OPTION {"input", required_argument, NULL, OPTION_INPUT}
#define BIND_OPTION {"bind", required_argument, NULL, OPTION_BIND}
#define REPORT_OPTIONS {"all", no_argument, NULL, OPTION_ALL}, {"json", no_argument, NULL, OPTION_JSON}
/* clang-format on */

#define MODEL_OPTIONS_HELP                                                                         \
    "  --assume FACT      take a fact as given: 'seq <= 128', 'batch == 1', 'past >= 0'\n"         \
    "  --program N        of a PIR text that holds several programs, take the Nth (default: 1)\n"  \
    "  --rule RULE        give an op a rule: 'my.Op: [b,s,h], [h,k] -> [b,s,k]'\n"                 \
    "                     traits and a formula may follow: '...; pure; = x * tanh(y)'\n"
#define INPUT_OPTION_HELP                                                                          \
    "  --input NAME=DIMS  override an input's shape: 'x=[n,3,32*h,w]', 'x=2x3', "                  \
    "'past.*=[1,None]'\n"

/* DX_REPORT_ALL and DX_REPORT_JSON, as the options ask. */
unsigned report_flags(const invocation *call);

/* Like print_result, but a model that can never run is explained. */
exit_code print_report(const invocation *call, dx_graph *graph, char *text);

/* Applies --program and --rule. The caller frees the graph, also after a failure. */
exit_code read_model(const invocation *call, const char *path, dx_graph **graph);

/* Reads the model that operand 0 names, applies those options, and hands it to `use`. */
exit_code with_model(const invocation *call,
                     exit_code (*use)(const invocation *call, dx_graph *graph));

/* The same, for a command that gives --input another meaning. */
exit_code with_model_as_stored(const invocation *call,
                               exit_code (*use)(const invocation *call, dx_graph *graph));

/* For commands that speak of all sizes. A model that can never run is left for them to explain. */
void allow_empty_caches(dx_graph *graph);

/* A name in the graph, or NULL after a message. */
const dx_value *find_value(dx_graph *graph, const char *name);

/* output.c */

typedef enum file_format {
    FORMAT_ONNX,
    FORMAT_PIR_JSON,
    FORMAT_PIR_TEXT
} file_format;

/* The path that -o names, or NULL. */
const char *output_path(const invocation *call);

/* The format that the path's extension asks for. Without one, a pipe or a device gets the model's.
 */
file_format output_format(const invocation *call, const dx_graph *graph);

/* Standard output, or standard error if -o has taken it. */
FILE *text_stream(const invocation *call);

/* These refuse an -o that would replace an input: one given file, or a file of the model. A command
 * that writes the model may replace it with itself, in the same format. */
exit_code protect_file(const invocation *call, const char *input, const char *description);
exit_code protect_model(const invocation *call, dx_graph *graph, bool writes_model);

/* The hook is for text, and may be NULL. */
exit_code write_model(const invocation *call, dx_graph *graph, dx_print_hook *hook, void *user);

/* launch.c */

/* Plans the graph's launches, at the sizes of --bind if there are any, and hands them to `use`. The
 * device may be NULL. */
exit_code with_launcher(const invocation *call, dx_graph *graph, dx_device *device,
                        exit_code (*use)(const invocation *call, dx_launcher *launcher));

/* shape_text.c */

enum {
    MAX_RANK = 16
};

typedef struct shape_text {
    const char *option; /* That gave it, or NULL. */
    bool is_exact;      /* It was given for this input's name, and not for a pattern. */
    int rank;
    dx_expr dims[MAX_RANK]; /* DX_NO_EXPR for "?", "None" or -1. */
} shape_text;

/* Cuts off the spaces at the end, and skips those at the start. */
char *trim(char *text);

/* For each input, what options such as 'x=[n,3]', 'x:2x3' and 'past.*=(1,None)' give it. To be
 * freed. NULL after a message. */
shape_text *read_shapes(const invocation *call, dx_graph *graph, int id);

/* sizes.c */

typedef struct size_list {
    dx_sizes *items; /* To be freed. */
    size_t count;
} size_list;

/* Appends what the options with this id say: 'a=1,b=2', or 'a=1:2:3' if they are ranges. */
exit_code read_sizes(const invocation *call, dx_graph *graph, int id, bool are_ranges,
                     size_list *sizes);

/* Appends the dims that options such as 'x=[1,3,100,100]' give numbers for, and assumes what they
 * say of the others. */
exit_code read_input_sizes(const invocation *call, dx_graph *graph, int id, size_list *sizes);

/* Gives a dim such as "past + seq" the size that its name says, if that has at most so many unbound
 * dims. */
exit_code follow_names(const invocation *call, dx_graph *graph, size_list sizes,
                       size_t max_unbound);

/* For commands whose output does not say which dims follow their names. */
void note_named_dims(const invocation *call, dx_graph *graph);

/* As in 500M, 8gb or 8GiB. Returns -1 for anything else. */
int64_t parse_bytes(const char *text);

/* States the sizes of --bind, once they are read, as facts. */
exit_code assume_sizes(const invocation *call, dx_graph *graph, size_list sizes);

#endif
