/* usage: probe MODEL [FACT]...
 *        probe --formulas onnx|pir      lists the ops of a dialect that have a formula
 *        probe --complete               lists the ONNX ops that claim to be complete, with 1 if
 *                                       that holds for empty tensors too
 *
 * Gives check_kernels.py access to a model's shape program and evaluator. It prints a line of JSON
 * about the model, and then answers each line of JSON that it reads with one:
 *
 *     {"run": ARGUMENTS}                        the dims of all closed values, or why it refuses
 *     {"evaluate": ARGUMENTS, "into": FOLDER}   writes GROUP.BUFFER: inputs in their dtype, random
 *                                               unless the file is there, and outputs as pairs of
 *                                               doubles: value and tolerance */
#include "dialects/registry.h"
#include "runtime/reference/validate.h"

#include <dimex/dimex.h>

#include <jansson.h>

#include <stdio.h>

static dx_context *ctx;

static void *need(void *made)
{
    if (!made) {
        (void)fprintf(stderr, "probe: %s\n", dx_context_message(ctx));
        exit(EXIT_FAILURE);
    }
    return made;
}

static void answer(json_t *reply)
{
    json_dumpf(need(reply), stdout, JSON_ENCODE_ANY);
    putchar('\n');
    (void)fflush(stdout);
    json_decref(reply);
}

/* Where a run reads each parameter from, and the name of its symbol if it is one. */
static json_t *describe_parameters(dx_analysis *analysis, const dx_program *program)
{
    json_t *list = json_array();
    const dx_block *top = dx_graph_of(analysis)->top;
    size_t input = 0;
    int axis = 0;
    for (size_t i = 0; i < dx_program_parameter_count(program); i++, axis++) {
        dx_expr parameter = dx_program_parameter(program, i);
        const dx_value *value;
        while ((value = dx_block_input(top, input)) &&
               axis >= dx_shape_rank(dx_first_shape(analysis, value))) {
            input++;
            axis = 0;
        }
        int element = -1;
        value = value ? value : dx_analysis_origin(analysis, parameter, &axis, &element);
        json_array_append_new(
            list, json_pack("{s:s, s:i, s:i, s:s?}", "value", dx_value_name(value), "axis", axis,
                            "element", element, "symbol", dx_expr_symbol_name(ctx, parameter)));
    }
    return list;
}

/* Of the dims of every value that follows from the inputs, whose names and ranks join `values`. */
static dx_program *compile_shapes(dx_analysis *analysis, json_t *values)
{
    DX_VEC(dx_expr) dims = {0};
    const dx_block *top = dx_graph_of(analysis)->top;
    for (size_t i = 0; i < dx_block_op_count(top); i++) {
        const dx_value *value;
        for (size_t j = 0; (value = dx_op_result(dx_block_op(top, i), j)); j++) {
            const dx_shape *shape = dx_analysis_get(analysis, value);
            int rank = dx_shape_rank(shape), closed = 0;
            while (closed < rank && dx_is_closed(analysis, dx_shape_dim(shape, closed)))
                closed++;
            for (int axis = 0; closed == rank && axis < rank; axis++)
                (void)dx_vec_push(ctx, dims, dx_shape_dim(shape, axis));
            if (closed == rank)
                json_array_append_new(values, json_pack("[s, i]", dx_value_name(value), rank));
        }
    }
    dx_program *program = dx_program_for_graph(analysis, dims.items, dims.count);
    free(dims.items);
    return need(program);
}

static int64_t *read_arguments(const json_t *list, const dx_program *program)
{
    int64_t *arguments = need(calloc(dx_program_parameter_count(program) + 1, sizeof *arguments));
    for (size_t i = 0; i < dx_program_parameter_count(program); i++)
        arguments[i] = json_integer_value(json_array_get(list, i));
    return arguments;
}

static json_t *run(const dx_program *program, const json_t *list)
{
    size_t count = dx_program_result_count(program);
    int64_t *arguments = read_arguments(list, program),
            *results =
                need(calloc(count + dx_program_register_count(program) + 1, sizeof *results));
    const char *refusal = dx_program_run(program, arguments, results + count, results);
    json_t *reply = refusal ? json_string(refusal) : json_array();
    for (size_t i = 0; i < count && !refusal; i++)
        json_array_append_new(reply, json_integer(results[i]));
    free(arguments);
    free(results);
    return reply;
}

static FILE *open_buffer(const char *folder, size_t group, int buffer, const char *mode)
{
    dx_text path = {.ctx = ctx};
    dx_text_format(&path, "%s/%zu.%d", folder, group, buffer);
    FILE *file = fopen(dx_text_view(&path), mode);
    dx_text_free(&path);
    return file;
}

static void save(const char *folder, size_t group, int buffer, void *data, int64_t bytes)
{
    FILE *file = open_buffer(folder, group, buffer, "wb");
    if (!file || fwrite(data, 1, (size_t)bytes, file) != (size_t)bytes || fclose(file)) {
        perror(folder);
        exit(EXIT_FAILURE);
    }
    free(data);
}

/* False if there is no such file. */
static bool load(const char *folder, size_t group, int buffer, void *data, int64_t bytes)
{
    FILE *file = open_buffer(folder, group, buffer, "rb");
    if (file && (fread(data, 1, (size_t)bytes, file) != (size_t)bytes || fclose(file))) {
        (void)fprintf(stderr, "probe: input %d of group %zu is too short\n", buffer, group);
        exit(EXIT_FAILURE);
    }
    return file != NULL;
}

static void shrink(void *integers, dx_dtype dtype, int64_t bytes, int64_t limit)
{
    for (int64_t i = 0; i < bytes / dx_dtype_info_of(dtype)->bytes; i++)
        dx_write_number(
            integers, dtype, i,
            (dx_number){.integer = llabs(dx_read_number(integers, dtype, i).integer) % limit});
}

static void evaluate_group(const dx_launch *launch, size_t number, dx_binding sizes,
                           const char *folder)
{
    const dx_group *group = launch->kernel.group;
    void *inputs[DX_MAX_LOADS];
    dx_number *outputs[DX_MAX_STORES];
    uint32_t random = 0;
    for (int i = 0; i < group->input_count; i++) {
        dx_dtype dtype = group->inputs[i].dtype;
        inputs[i] = need(malloc((size_t)launch->bytes[i] + 1));
        if (load(folder, number, i, inputs[i], launch->bytes[i]))
            continue;
        dx_fill_randomly(inputs[i], dtype, launch->bytes[i] / dx_dtype_info_of(dtype)->bytes,
                         (uint64_t)i);
        random |= (uint32_t)dx_dtype_is_integer(dtype) << i;
    }
    /* A runtime would refuse bad indices, so the integers shrink until there are none. */
    for (int64_t limit = 2;; limit--) {
        bool has_bad_index;
        need(dx_evaluate_group(group, sizes, inputs, outputs, &has_bad_index) == DX_OK ? ctx
                                                                                       : NULL);
        if (!has_bad_index || !limit)
            break;
        for (int i = 0; i < group->output_count; i++)
            free(outputs[i]);
        for (int i = 0; i < group->input_count; i++)
            if (random >> i & 1)
                shrink(inputs[i], group->inputs[i].dtype, launch->bytes[i], limit);
    }
    for (int i = 0; i < group->input_count; i++)
        save(folder, number, i, inputs[i], launch->bytes[i]);
    for (int i = 0; i < group->output_count; i++) {
        dx_dtype dtype = group->outputs[i].dtype;
        int64_t count = launch->bytes[group->input_count + i] / dx_dtype_info_of(dtype)->bytes;
        for (int64_t j = 0; j < count && !dx_dtype_is_float(dtype); j++)
            outputs[i][j].real = (double)outputs[i][j].integer;
        save(folder, number, group->input_count + i, outputs[i],
             count * (int64_t)sizeof(dx_number));
    }
}

static json_t *evaluate(dx_launcher *launcher, const json_t *list, const char *folder)
{
    int64_t *arguments = read_arguments(list, launcher->program);
    need(dx_launcher_bind(launcher, arguments) == DX_OK ? ctx : NULL);
    dx_binding sizes = dx_bound_symbols(launcher);
    for (size_t i = 0; i < launcher->count; i++)
        evaluate_group(&launcher->launches[i], i, sizes, folder);
    free(sizes.symbols);
    free(sizes.values);
    free(arguments);
    return json_true();
}

static int list_formulas(const dx_dialect *dialect)
{
    for (const dx_op_family *family = dialect->families; family->name; family++)
        for (const dx_op_record *record = family->records; record->type; record++)
            if (record->formula || record->choose_formula ||
                (record->pattern >= DX_CONCAT && record->pattern <= DX_FILL))
                puts(record->type);
    return EXIT_SUCCESS;
}

static int list_complete(const dx_dialect *dialect)
{
    for (const dx_op_family *family = dialect->families; family->name; family++)
        for (const dx_op_record *record = family->records; record->type; record++)
            if (record->traits & DX_COMPLETE)
                printf("%s %d\n", record->type, (record->traits & DX_COMPLETE) == DX_COMPLETE);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: probe MODEL [FACT]...\n", stderr);
        return EXIT_FAILURE;
    }
    if (argc == 3 && strcmp(argv[1], "--formulas") == 0)
        return list_formulas(strcmp(argv[2], "pir") == 0 ? &dx_pir_dialect : &dx_onnx_dialect);
    if (strcmp(argv[1], "--complete") == 0)
        return list_complete(&dx_onnx_dialect);
    ctx = dx_context_new();
    dx_graph *graph = dx_read_file(ctx, argv[1]);
    dx_analysis *analysis = need(dx_graph_analysis(graph));
    for (int i = 2; i < argc; i++)
        need(dx_analysis_assume(analysis, dx_expr_parse(ctx, argv[i])) == DX_OK ? ctx : NULL);
    dx_fusion *fusion = dx_fusion_plan(analysis);
    dx_launcher *launcher = need(dx_launcher_new(fusion, NULL));
    json_t *values = json_array();
    dx_program *shapes = compile_shapes(analysis, values);
    char *code = need(dx_program_to_c(shapes, "shapes")),
         *plan = need(dx_report_fusion(fusion, DX_REPORT_JSON));
    answer(json_pack("{s:o, s:s, s:o, s:o, s:o}", "values", values, "c", code, "run",
                     describe_parameters(analysis, shapes), "evaluate",
                     describe_parameters(analysis, launcher->program), "plan",
                     json_loads(plan, 0, NULL)));
    for (json_t *q; (q = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(q)) {
        const char *folder = json_string_value(json_object_get(q, "into"));
        answer(folder ? evaluate(launcher, json_object_get(q, "evaluate"), folder)
                      : run(shapes, json_object_get(q, "run")));
    }
    dx_string_free(code);
    dx_string_free(plan);
    dx_program_free(shapes);
    dx_launcher_free(launcher);
    dx_fusion_free(fusion);
    dx_graph_free(graph);
    dx_context_free(ctx);
    return EXIT_SUCCESS;
}
