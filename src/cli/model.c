/* Reading a model, and applying what the options say about it. */
#include "cli/cli.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const dx_value *find_value(dx_graph *graph, const char *name)
{
    const dx_value *value = dx_analysis_find_value(dx_graph_analysis(graph), name, 0);
    if (!value)
        refuse("the model has no value named '%s'; 'dimex infer --all' lists them", name);
    return value;
}

void allow_empty_caches(dx_graph *graph)
{
    (void)dx_analysis_allow_empty_caches(dx_graph_analysis(graph));
}

static exit_code override_inputs(const invocation *call, dx_graph *graph, dx_analysis *analysis)
{
    const dx_block *top = dx_graph_block(graph);
    shape_text *shapes = read_shapes(call, graph, OPTION_INPUT);
    exit_code code = shapes ? EXIT_OK : EXIT_BAD_INPUT;
    for (size_t i = 0; code == EXIT_OK && i < dx_block_input_count(top); i++) {
        dx_value *input = dx_block_input(top, i);
        if (shapes[i].option && dx_value_set_type(input, dx_value_dtype(input), shapes[i].rank,
                                                  shapes[i].dims) != DX_OK)
            code = refuse("in '%s': %s", shapes[i].option, dx_context_message(call->ctx));
    }
    free(shapes);
    if (code == EXIT_OK && dx_analysis_equate_inputs(analysis) != DX_OK)
        return refuse("%s", dx_context_message(call->ctx));
    return code;
}

static exit_code assume_facts(const invocation *call, dx_analysis *analysis)
{
    const char *text;
    for (int at = 0; (text = next_flag(call, OPTION_ASSUME, &at));) {
        dx_expr fact = dx_analysis_parse(analysis, text);
        dx_expr_kind kind = dx_expr_get_kind(call->ctx, fact);
        if (fact && kind != DX_EXPR_BOOLEAN && kind < DX_EXPR_IS_ZERO)
            return refuse("--assume takes a condition, such as 'seq <= 128', not '%s'", text);
        if (!fact || dx_analysis_assume(analysis, fact) != DX_OK)
            return refuse("--assume: %s", dx_context_message(call->ctx));
    }
    return EXIT_OK;
}

static exit_code register_rules(const invocation *call, dx_analysis *analysis)
{
    const char *text;
    for (int at = 0; (text = next_flag(call, OPTION_RULE, &at));)
        if (dx_analysis_register_signature(analysis, text) != DX_OK)
            return refuse("--rule: %s", dx_context_message(call->ctx));
    return EXIT_OK;
}

unsigned report_flags(const invocation *call)
{
    return (last_flag(call, OPTION_ALL) ? DX_REPORT_ALL : 0U) |
           (last_flag(call, OPTION_JSON) ? DX_REPORT_JSON : 0U);
}

exit_code print_report(const invocation *call, dx_graph *graph, char *text)
{
    if (text || dx_context_status(call->ctx) != DX_ERROR_CONTRADICTION)
        return print_result(call, text);
    text = dx_report_explanation(dx_graph_analysis(graph), NULL, DX_ALL_AXES);
    if (!text)
        return fail(call->ctx);
    (void)fprintf(stderr, "dimex: %s", text);
    dx_string_free(text);
    return EXIT_CANNOT_RUN;
}

exit_code read_model(const invocation *call, const char *path, dx_graph **graph)
{
    size_t program = 1;
    if (!read_count(call, OPTION_PROGRAM, "--program", &program))
        return EXIT_BAD_INPUT;
    if (program < 1 || program > INT_MAX)
        return refuse("--program counts from 1");
    *graph = last_flag(call, OPTION_PROGRAM) ? dx_pir_read_file(call->ctx, path, (int)program - 1)
                                             : dx_read_file(call->ctx, path);
    dx_analysis *analysis = dx_graph_analysis(*graph);
    return analysis ? register_rules(call, analysis) : fail(call->ctx);
}

static exit_code use_model(const invocation *call, bool overrides_inputs,
                           exit_code (*use)(const invocation *call, dx_graph *graph))
{
    dx_graph *graph = NULL;
    exit_code code = read_model(call, call->operands[0], &graph);
    dx_analysis *analysis = dx_graph_analysis(graph);
    if (code == EXIT_OK && overrides_inputs)
        code = override_inputs(call, graph, analysis);
    if (code == EXIT_OK)
        code = assume_facts(call, analysis);
    if (code == EXIT_OK)
        code = use(call, graph);
    dx_graph_free(graph);
    return code;
}

exit_code with_model(const invocation *call,
                     exit_code (*use)(const invocation *call, dx_graph *graph))
{
    return use_model(call, true, use);
}

exit_code with_model_as_stored(const invocation *call,
                               exit_code (*use)(const invocation *call, dx_graph *graph))
{
    return use_model(call, false, use);
}
