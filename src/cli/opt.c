/* dimex opt */
#include "cli/opt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct pass {
    const char *name;
    dx_status (*run)(dx_analysis *analysis);
    exit_code (*run_with_options)(session *s); /* For one that has no `run`. */
    bool only_reads;
} pass;

static exit_code run_inplace(session *s)
{
    const invocation *call = s->call;
    const char **names = calloc((size_t)call->flag_count, sizeof(char *));
    if (!names)
        return refuse("out of memory");
    size_t count = 0;
    const char *name, *path = last_flag(call, OPTION_BACKWARD);
    for (int at = 0; (name = next_flag(call, OPTION_NO_NEED_BUFFER, &at));)
        names[count++] = name;
    dx_graph *backward = path ? dx_pir_read_file(call->ctx, path, -1) : NULL;
    bool succeeded = (backward || !path) &&
                     dx_pass_inplace(dx_graph_analysis(s->graph), names, count, backward) == DX_OK;
    dx_graph_free(backward);
    free(names);
    return succeeded ? EXIT_OK : fail(call->ctx);
}

static const pass passes[] = {
    {"check-inference", NULL, run_check_inference, .only_reads = true},
    {"explicit-broadcast", dx_pass_explicit_broadcast, NULL},
    {"fold", NULL, run_fold},
    {"group", dx_pass_group, NULL},
    {"inplace", NULL, run_inplace},
    {"make-dynamic", NULL, run_make_dynamic},
    {"make-static", NULL, run_make_static},
    {"remove-xshape", dx_pass_remove_xshape, NULL},
    {"sharding", NULL, run_sharding, .only_reads = true},
    {"squeeze-to-reshape", dx_pass_squeeze_to_reshape, NULL},
};

static const pass *pass_named(const char *name)
{
    for (size_t i = 0; i < sizeof passes / sizeof *passes; i++)
        if (strcmp(name, passes[i].name) == 0)
            return &passes[i];
    return NULL;
}

static exit_code run_pass(session *s, const pass *p)
{
    if (s->sharding)
        return refuse("--pass sharding must be the last");
    uint64_t edits = dx_graph_edit_count(s->graph);
    exit_code code = !p->run                                        ? p->run_with_options(s)
                     : p->run(dx_graph_analysis(s->graph)) == DX_OK ? EXIT_OK
                                                                    : fail(s->call->ctx);
    if (code == EXIT_OK && !p->only_reads && dx_graph_edit_count(s->graph) == edits)
        (void)fprintf(stderr, "dimex: %s changed nothing\n", p->name);
    return code;
}

static void comment(dx_printer *printer, const dx_op *op, void *user)
{
    const session *s = user;
    bool shows_shapes = last_flag(s->call, OPTION_SHAPES);
    if (shows_shapes)
        dx_print_shapes(printer, op, NULL);
    if (s->sharding)
        print_sharding(s, printer, op, shows_shapes ? "; " : "");
}

static exit_code put_out(session *s)
{
    const char *path = output_path(s->call);
    if (last_flag(s->call, OPTION_SHAPES) &&
        dx_analysis_infer_all(dx_graph_analysis(s->graph)) != DX_OK)
        return print_report(s->call, s->graph, NULL);
    if (!path)
        return print_result(s->call, dx_pir_print(s->graph, comment, s));
    if (s->sharding && output_format(s->call, s->graph) != FORMAT_PIR_TEXT)
        return refuse("--pass sharding gives comments, which only a .pir file can hold");
    return write_model(s->call, s->graph, comment, s);
}

static exit_code optimise(const invocation *call, dx_graph *graph)
{
    session s = {.call = call, .graph = graph};
    exit_code code = protect_file(call, last_flag(call, OPTION_BACKWARD), "the file of --backward");
    if (code == EXIT_OK)
        code = protect_model(call, graph, true);
    const char *name;
    for (int at = 0; code == EXIT_OK && (name = next_flag(call, OPTION_PASS, &at));)
        code = run_pass(&s, pass_named(name));
    if (code == EXIT_OK)
        code = put_out(&s);
    dx_sharding_free(s.sharding);
    return code;
}

static bool asks_for(const invocation *call, const char *wanted)
{
    const char *name;
    for (int at = 0; (name = next_flag(call, OPTION_PASS, &at));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

static exit_code run(const invocation *call)
{
    static const struct {
        int id;
        const char *name, *pass;
    } owned[] = {{OPTION_NO_NEED_BUFFER, "--no-need-buffer", "inplace"},
                 {OPTION_BACKWARD, "--backward", "inplace"},
                 {OPTION_BATCH, "--batch", "make-dynamic"},
                 {OPTION_MAX_CONSTANT, "--max-constant", "make-static"},
                 {OPTION_MESH, "--mesh", "sharding"},
                 {OPTION_SHARD, "--shard", "sharding"}};
    const char *name;
    for (int at = 0; (name = next_flag(call, OPTION_PASS, &at));)
        if (!pass_named(name))
            return refuse("'%s' is not a pass; 'dimex opt --help' lists them", name);
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        if (last_flag(call, owned[i].id) && !asks_for(call, owned[i].pass))
            return refuse("%s needs --pass %s", owned[i].name, owned[i].pass);
    if (last_flag(call, OPTION_BIND) && !asks_for(call, "fold") && !asks_for(call, "make-static") &&
        !asks_for(call, "check-inference"))
        return refuse("--bind needs --pass fold, make-static or check-inference");
    return asks_for(call, "make-dynamic") ? with_model_as_stored(call, optimise)
                                          : with_model(call, optimise);
}

static const struct option options[] = {
    MODEL_OPTIONS,
    INPUT_OPTION,
    {"pass", required_argument, NULL, OPTION_PASS},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"shapes", no_argument, NULL, OPTION_SHAPES},
    {"no-need-buffer", required_argument, NULL, OPTION_NO_NEED_BUFFER},
    {"backward", required_argument, NULL, OPTION_BACKWARD},
    {"batch", no_argument, NULL, OPTION_BATCH},
    BIND_OPTION,
    {"max-constant", required_argument, NULL, OPTION_MAX_CONSTANT},
    {"mesh", required_argument, NULL, OPTION_MESH},
    {"shard", required_argument, NULL, OPTION_SHARD},
    {0},
};

const command opt_command = {
    .name = "opt",
    .synopsis = "MODEL [--pass NAME]... [OPTION]...",
    .summary = "run passes over a model, and print or save the result",
    .help =
        "Runs the passes in the order given, and prints the model as PIR text.\n\n"
        "  -o, --output FILE  write it instead: .json is PIR JSON, .pir text, all else ONNX\n"
        "                     - is standard output, in MODEL's format\n"
        "  --shapes           put each result's shape-or-data in the text\n" INPUT_OPTION_HELP
            MODEL_OPTIONS_HELP "\nPasses:\n"
        "  check-inference     compare the shapes with the rules' for the sizes of --bind\n"
        "  explicit-broadcast  broadcast the operands of elementwise ops inside groups\n"
        "  fold                fold shape computations, and remove what changes nothing\n"
        "    --bind DIM=SIZE        check these sizes, and make them the model's: 'seq=128'\n"
        "  group               put each fusion group into an op of its own\n"
        "  inplace             let ops reuse the buffers that nothing needs later\n"
        "    --no-need-buffer NAME  an output that is kept only for its shape\n"
        "    --backward FILE        find such outputs from the last program in FILE\n"
        "  make-dynamic        free the sizes that an ONNX model was exported with\n"
        "    --batch                give axis 0 of every input the size 'batch'\n"
        "    --input NAME=DIMS      here, the shape that it is to have: 'x=[batch,3,h,w]'\n"
        "  make-static         for the sizes of --bind or --input, compute all that is constant\n"
        "    --max-constant SIZE    the largest constant to make; the default is 16MiB\n"
        "  remove-xshape       upgrade legacy reshape, squeeze, unsqueeze and flatten\n"
        "  sharding            carry dims_mapping from op to op, and print it\n"
        "    --mesh SIZES           the device mesh: '[2,4]'\n"
        "    --shard NAME=MAPPING   a value's mesh axis for each of its axes: 'x=[0,-1]'\n"
        "  squeeze-to-reshape  turn squeeze and unsqueeze into reshape\n",
    .short_options = "ho:",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
