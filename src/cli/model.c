/* Reading a model, and applying what the options say about it. */
#include "cli/cli.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_SYMBOLS = 64 /* Checked, in one expression. */
};

dx_value *find_value(dx_graph *graph, const char *name)
{
    dx_value *value = dx_graph_find_value(graph, name);
    if (!value)
        refuse("the model has no value named '%s'; 'dimex infer --all' lists them", name);
    return value;
}

/* The name of a symbol in `e` that no run could read, or NULL. */
static const char *stray_symbol(dx_context *ctx, dx_analysis *analysis, dx_expr e)
{
    dx_expr symbols[MAX_SYMBOLS];
    size_t count = e ? dx_expr_symbols(ctx, e, symbols, MAX_SYMBOLS) : 0;
    for (size_t i = 0; i < count && i < MAX_SYMBOLS; i++)
        if (!dx_analysis_origin(analysis, symbols[i], NULL, NULL))
            return dx_expr_symbol_name(ctx, symbols[i]);
    return NULL;
}

static exit_code override_inputs(const invocation *call, dx_graph *graph, dx_analysis *analysis)
{
    dx_context *ctx = call->ctx;
    const char *text;
    shape_text shape;
    for (int at = 0; (text = next_flag(call, OPTION_INPUT, &at));) {
        dx_value *input = parse_input(ctx, graph, text, &shape);
        if (!input)
            return EXIT_BAD_INPUT;
        if (dx_value_set_type(input, dx_value_dtype(input), shape.rank, shape.dims) != DX_OK)
            return refuse("in '%s': %s", text, dx_context_message(ctx));
    }
    /* This gives the unnamed dims their names, which an assumption may then use. */
    if (dx_analysis_infer(analysis, NULL) != DX_OK)
        return refuse("%s", dx_context_message(ctx));
    for (int at = 0; (text = next_flag(call, OPTION_INPUT, &at));) {
        parse_input(ctx, graph, text, &shape);
        for (int i = 0; i < shape.rank; i++) {
            const char *stray = stray_symbol(ctx, analysis, shape.dims[i]);
            if (stray)
                return refuse("in '%s': '%s' must stand alone on some axis of an input", text,
                              stray);
        }
    }
    return EXIT_OK;
}

static exit_code assume_facts(const invocation *call, dx_analysis *analysis)
{
    const char *text;
    for (int at = 0; (text = next_flag(call, OPTION_ASSUME, &at));) {
        dx_expr fact = dx_expr_parse(call->ctx, text);
        dx_expr_kind kind = dx_expr_get_kind(call->ctx, fact);
        const char *stray = stray_symbol(call->ctx, analysis, fact);
        if (stray)
            return refuse("--assume '%s': no input has a dim named '%s'", text, stray);
        if (fact && kind != DX_EXPR_BOOLEAN && kind < DX_EXPR_IS_ZERO)
            return refuse("--assume takes a condition, such as 'seq <= 128', not '%s'", text);
        if (dx_analysis_assume(analysis, fact) != DX_OK)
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

exit_code with_model(const invocation *call,
                     exit_code (*use)(const invocation *call, dx_graph *graph))
{
    size_t program = 1;
    if (!read_count(call, OPTION_PROGRAM, "--program", &program))
        return EXIT_BAD_INPUT;
    if (program < 1 || program > INT_MAX)
        return refuse("--program counts from 1");
    dx_graph *graph = last_flag(call, OPTION_PROGRAM)
                          ? dx_pir_read_file(call->ctx, call->operands[0], (int)program - 1)
                          : dx_read_file(call->ctx, call->operands[0]);
    dx_analysis *analysis = dx_graph_analysis(graph);
    exit_code code = analysis ? register_rules(call, analysis) : fail(call->ctx);
    if (code == EXIT_OK)
        code = override_inputs(call, graph, analysis);
    if (code == EXIT_OK)
        code = assume_facts(call, analysis);
    if (code == EXIT_OK)
        code = use(call, graph);
    dx_graph_free(graph);
    return code;
}
