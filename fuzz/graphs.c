/* Builds, rewrites, fuses and launches a graph, and holds symbolic shapes against concrete ones. */
#include "harness.h"

#include <string.h>

enum {
    SYMBOLS = 3,
    MAX_VALUES = 40,
    MAX_LIST = 4,
    MAX_REGISTERS = 1 << 16
};

/* Operands: t is a tensor, s a list of sizes, n a single size, l a constant list. */
static const struct {
    const char *type, *operands, *attribute;
    char result;
} ops[] = {
    {"Add", "tt", NULL, 't'},
    {"Relu", "t", NULL, 't'},
    {"MatMul", "tt", NULL, 't'},
    {"Transpose", "t", NULL, 't'},
    {"Concat", "tt", "axis", 't'},
    {"Flatten", "t", "axis", 't'},
    {"Softmax", "t", "axis", 't'},
    {"ReduceSum", "tl", "keepdims", 't'},
    {"Reshape", "ts", "allowzero", 't'},
    {"Expand", "ts", NULL, 't'},
    {"Tile", "ts", NULL, 't'},
    {"Pad", "ts", NULL, 't'},
    {"Slice", "tssll", NULL, 't'},
    {"Unsqueeze", "tl", NULL, 't'},
    {"Squeeze", "tl", NULL, 't'},
    {"Gather", "ts", "axis", 't'},
    {"ConstantOfShape", "s", NULL, 't'},
    {"Shape", "t", "start", 's'},
    {"Size", "t", NULL, 'n'},
    {"Gather", "sn", NULL, 'n'},
    {"Concat", "ss", "axis", 's'},
    {"Add", "ss", NULL, 's'},
    {"Sub", "ss", NULL, 's'},
    {"Mul", "sn", NULL, 's'},
    {"Div", "sn", NULL, 's'},
    {"Mod", "sn", NULL, 's'},
    {"Min", "ss", NULL, 's'},
    {"Max", "ss", NULL, 's'},
    {"Range", "nnn", NULL, 's'},
    {"Slice", "sll", NULL, 's'},
};

typedef struct workshop {
    dx_context *ctx;
    dx_graph *graph;
    dx_analysis *analysis;
    dx_sizes sizes[SYMBOLS];
    dx_value *values[MAX_VALUES];
    char kinds[MAX_VALUES];
    int count;
} workshop;

static dx_value *random_operand(workshop *w, char kind)
{
    static const int64_t numbers[] = {0, 1, 1, -1, 2, 3, 4, -2, 8, INT64_MAX};
    for (int start = (int)random_between(0, w->count), i = 0; start < w->count && i < w->count; i++)
        if (w->kinds[(start + i) % w->count] == kind)
            return w->values[(start + i) % w->count];
    if (kind == 't')
        return w->values[0];
    int64_t list[MAX_LIST],
        length = kind == 'n' ? 1 : random_between(1, kind == 'l' ? 2 : MAX_LIST);
    for (int i = 0; i < length; i++)
        list[i] = PICK(numbers);
    return dx_block_add_constant(dx_graph_block(w->graph), NULL, DX_INT64, kind != 'n', &length,
                                 list);
}

static void add_inputs(workshop *w)
{
    static const char *const names[SYMBOLS] = {"a", "b", "c"};
    for (int i = 0; i < SYMBOLS; i++) {
        int64_t size = random_between(0, 9);
        dx_expr dims[] = {dx_expr_parse(w->ctx, names[i]), dx_expr_parse(w->ctx, PICK(names)),
                          dx_expr_integer(w->ctx, random_between(1, 4))};
        w->sizes[i] = (dx_sizes){dims[0], size, size, size};
        w->values[w->count] = dx_block_add_input(dx_graph_block(w->graph), names[i], DX_FLOAT32,
                                                 (int)random_between(1, 3), dims);
        w->kinds[w->count++] = 't';
    }
}

/* An op that can never run is erased again, which is a rewrite under a live analysis. */
static void add_op(workshop *w)
{
    int64_t which = random_between(0, COUNT(ops) - 1);
    dx_value *operands[MAX_LIST + 1];
    size_t count = strlen(ops[which].operands);
    for (size_t i = 0; i < count; i++)
        operands[i] = random_operand(w, ops[which].operands[i]);
    dx_op *op =
        dx_block_add_op(dx_graph_block(w->graph), ops[which].type, NULL, operands, count, 1);
    if (ops[which].attribute)
        dx_op_set_int(op, ops[which].attribute, random_between(0, 2) - 1);
    if (dx_analysis_infer(w->analysis, dx_op_result(op, 0)) != DX_OK || !random_between(0, 15)) {
        insist(dx_op_erase(op) == DX_OK, "an unused op can be erased", w->ctx);
        return;
    }
    w->kinds[w->count] = ops[which].result;
    w->values[w->count++] = dx_op_result(op, 0);
}

/* False if the program needs more than the input sizes. */
static bool find_arguments(workshop *w, const dx_program *program, int64_t *arguments)
{
    dx_expr symbols[SYMBOLS];
    int64_t sizes[SYMBOLS];
    for (int i = 0; i < SYMBOLS; i++) {
        symbols[i] = w->sizes[i].dim;
        sizes[i] = w->sizes[i].opt;
    }
    bool found = program && dx_program_parameter_count(program) <= MAX_VALUES;
    for (size_t i = 0; found && i < dx_program_parameter_count(program); i++)
        found = dx_expr_evaluate(w->ctx, dx_program_parameter(program, i), symbols, sizes, SYMBOLS,
                                 &arguments[i]) == DX_OK;
    return found;
}

/* The dims of the output by a shape program; false if that refuses the sizes or cannot tell. */
static bool run_program(workshop *w, int64_t *dims)
{
    static int64_t registers[MAX_REGISTERS];
    dx_expr results[MAX_LIST];
    int64_t arguments[MAX_VALUES];
    const dx_value *output = dx_block_output(dx_graph_block(w->graph), 0);
    const dx_shape *shape =
        dx_analysis_infer_all(w->analysis) == DX_OK ? dx_analysis_get(w->analysis, output) : NULL;
    for (int i = 0; i < MAX_LIST; i++)
        results[i] =
            i < dx_shape_rank(shape) ? dx_shape_dim(shape, i) : dx_expr_integer(w->ctx, -1);
    dx_program *program =
        dx_shape_rank(shape) >= 0 ? dx_program_for_graph(w->analysis, results, MAX_LIST) : NULL;
    bool runs = find_arguments(w, program, arguments) &&
                dx_program_register_count(program) <= MAX_REGISTERS &&
                !dx_program_run(program, arguments, registers, dims);
    dx_program_free(program);
    return runs;
}

static void plan_launches(workshop *w)
{
    int64_t arguments[MAX_VALUES];
    dx_fusion *fusion = dx_fusion_plan(w->analysis);
    dx_launcher *launcher = dx_launcher_new(fusion, NULL);
    if (find_arguments(w, dx_launcher_program(launcher), arguments)) {
        insist(dx_launcher_bind(launcher, arguments) == DX_OK ||
                   strstr(dx_context_message(w->ctx), "overflow"),
               "sizes that run can be launched", w->ctx);
        dx_string_free(dx_report_launches(launcher, DX_REPORT_JSON));
    }
    dx_launcher_free(launcher);
    dx_fusion_free(fusion);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    workshop w = {.ctx = dx_context_new()};
    w.graph = dx_graph_new(w.ctx);
    w.analysis = dx_graph_analysis(w.graph);
    choose_from(data, size);
    add_inputs(&w);
    dx_analysis_allow_empty_inputs(w.analysis, true);
    while (has_choices() && w.count < MAX_VALUES)
        add_op(&w);
    dx_block_add_output(dx_graph_block(w.graph), w.values[w.count - 1]);

    size_t compared;
    bool agrees = dx_check_inference(w.analysis, w.sizes, SYMBOLS, &compared) == DX_OK;
    insist(agrees || !strstr(dx_context_message(w.ctx), "but with these sizes"),
           "symbolic and concrete shapes agree", w.ctx);
    int64_t before[MAX_LIST], after[MAX_LIST];
    if (agrees && run_program(&w, before)) {
        plan_launches(&w);
        insist(dx_pass_fold(w.analysis) == DX_OK && dx_analysis_infer_all(w.analysis) == DX_OK,
               "a graph that runs can be folded", w.ctx);
        insist(!run_program(&w, after) || memcmp(before, after, sizeof before) == 0,
               "folding keeps the output's shape", w.ctx);
    }
    exercise(w.ctx, w.graph);
    dx_context_free(w.ctx);
    return 0;
}
