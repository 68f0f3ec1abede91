/* The passes of dimex opt that take sizes. */
#include "cli/opt.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LISTED = 64
};

static exit_code check_contract(const session *s, const size_list *sizes)
{
    bool runs = true;
    char *text = dx_report_sizes(dx_graph_analysis(s->graph), sizes->items, sizes->count, 0, &runs);
    if (!text)
        return fail(s->call->ctx);
    if (!runs)
        (void)fprintf(stderr, "dimex: the model does not run at these sizes\n%s", text);
    dx_string_free(text);
    return runs ? EXIT_OK : EXIT_CANNOT_RUN;
}

static void describe_dynamic(const session *s, dx_expr symbol)
{
    dx_analysis *analysis = dx_graph_analysis(s->graph);
    const dx_op *op = dx_value_op(dx_analysis_origin(analysis, symbol, NULL, NULL));
    dx_range range = {0, INT64_MAX, 1, 0};
    dx_analysis_range(analysis, symbol, &range);
    (void)fprintf(stderr, "dimex: %s %s, from %" PRId64, dx_expr_symbol_name(s->call->ctx, symbol),
                  op ? "is a size that only a run can tell" : "stays dynamic",
                  range.min > 0 ? range.min : 0);
    if (range.max == INT64_MAX)
        (void)fputs(" with no upper bound\n", stderr);
    else
        (void)fprintf(stderr, " to %" PRId64 "\n", range.max);
}

typedef struct symbol_list {
    dx_expr at[MAX_LISTED];
    size_t count;
} symbol_list;

static void list_new_symbols(const session *s, const dx_value *value, symbol_list *seen)
{
    dx_analysis *analysis = dx_graph_analysis(s->graph);
    const dx_shape *shape = dx_analysis_get(analysis, value);
    for (int axis = 0; axis < dx_shape_rank(shape); axis++) {
        dx_expr symbols[MAX_LISTED];
        size_t count =
            dx_expr_symbols(s->call->ctx, dx_shape_dim(shape, axis), symbols, MAX_LISTED);
        for (size_t i = 0; i < count && i < MAX_LISTED && seen->count < MAX_LISTED; i++) {
            size_t at = 0;
            while (at < seen->count && seen->at[at] != symbols[i])
                at++;
            if (at == seen->count)
                describe_dynamic(s, seen->at[seen->count++] = symbols[i]);
        }
    }
}

static void list_dynamic(const session *s)
{
    const dx_block *top = dx_graph_block(s->graph);
    symbol_list seen = {0};
    if (dx_analysis_infer_all(dx_graph_analysis(s->graph)) != DX_OK)
        return;
    for (size_t i = 0; i < dx_block_input_count(top); i++)
        list_new_symbols(s, dx_block_input(top, i), &seen);
    for (size_t i = 0; i < dx_block_op_count(top); i++)
        for (size_t j = 0; j < dx_op_result_count(dx_block_op(top, i)); j++)
            list_new_symbols(s, dx_op_result(dx_block_op(top, i), j), &seen);
}

static exit_code bind_sizes(const session *s)
{
    size_list sizes = {0};
    exit_code code = read_sizes(s->call, s->graph, OPTION_BIND, false, &sizes);
    if (code == EXIT_OK)
        code = follow_names(s->call, s->graph, sizes, 0);
    note_named_dims(s->call, s->graph);
    if (code == EXIT_OK && sizes.count)
        code = check_contract(s, &sizes);
    if (code == EXIT_OK)
        code = assume_sizes(s->call, s->graph, sizes);
    free(sizes.items);
    return code;
}

exit_code run_fold(session *s)
{
    exit_code code = bind_sizes(s);
    if (code != EXIT_OK)
        return code;
    uint64_t edits = dx_graph_edit_count(s->graph);
    size_t before = dx_block_op_count(dx_graph_block(s->graph));
    if (dx_pass_fold(dx_graph_analysis(s->graph)) != DX_OK)
        return print_report(s->call, s->graph, NULL);
    if (dx_graph_edit_count(s->graph) != edits)
        (void)fprintf(stderr, "dimex: folded %zu ops to %zu\n", before,
                      dx_block_op_count(dx_graph_block(s->graph)));
    if (last_flag(s->call, OPTION_BIND))
        list_dynamic(s);
    return EXIT_OK;
}

exit_code run_make_static(session *s)
{
    const char *limit = last_flag(s->call, OPTION_MAX_CONSTANT);
    int64_t max_bytes = limit ? parse_bytes(limit) : 0;
    if (limit && max_bytes <= 0)
        return refuse("--max-constant takes a size such as 64KiB or 100MB, not '%s'", limit);
    exit_code code = bind_sizes(s);
    if (code != EXIT_OK)
        return code;
    size_t before = dx_block_op_count(dx_graph_block(s->graph));
    char *notes;
    if (dx_pass_make_static(dx_graph_analysis(s->graph), (size_t)max_bytes, &notes) != DX_OK)
        return print_report(s->call, s->graph, NULL);
    (void)fprintf(stderr, "dimex: the static model has %zu ops, from %zu\n",
                  dx_block_op_count(dx_graph_block(s->graph)), before);
    for (const char *line = notes; *line; line += strcspn(line, "\n") + 1)
        (void)fprintf(stderr, "dimex: %.*s\n", (int)strcspn(line, "\n"), line);
    dx_string_free(notes);
    list_dynamic(s);
    return EXIT_OK;
}

exit_code run_check_inference(session *s)
{
    size_list sizes = {0};
    size_t compared = 0;
    exit_code code = read_sizes(s->call, s->graph, OPTION_BIND, false, &sizes);
    if (code == EXIT_OK && !sizes.count)
        code = refuse("--pass check-inference needs --bind");
    if (code == EXIT_OK && dx_check_inference(dx_graph_analysis(s->graph), sizes.items, sizes.count,
                                              &compared) != DX_OK)
        code = fail(s->call->ctx);
    if (code == EXIT_OK)
        (void)fprintf(stderr, "dimex: %zu dims and elements agree\n", compared);
    free(sizes.items);
    return code;
}
