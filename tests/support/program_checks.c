#include "analysis/analysis.h"
#include "support/programs.h"

#include <ctype.h>

enum {
    MAX_FRESH = 64
};

static const program_row *table;

static void put_value(dx_analysis *analysis, dx_text *out, const dx_value *value)
{
    const dx_shape *shape = dx_analysis_get(analysis, value);
    ck_assert_msg(shape, "%s", dx_context_message(ctx));
    dx_print_shape(analysis, out, shape);
    size_t count = dx_shape_element_count(shape), telling = 0;
    for (size_t i = 0; i < count; i++) {
        const dx_origin *origin = dx_origin_of(analysis, shape->elements[i]);
        telling += shape->elements[i] && !(origin && origin->value == value && origin->is_element);
    }
    dx_text_put(out, telling ? " = " : "");
    if (telling && shape->rank)
        dx_print_list_with(out, shape->elements, (int)count, dx_print_presented,
                           dx_env_of(analysis));
    else if (telling)
        dx_print(dx_env_of(analysis), out, shape->elements[0]);
}

const char *show_value(dx_graph *graph, const dx_value *value)
{
    dx_text out = {.ctx = ctx};
    put_value(dx_graph_analysis(graph), &out, value);
    return keep_text(dx_text_finish(&out));
}

const char *show_guards(dx_graph *graph, dx_guard_kind kind)
{
    dx_analysis *analysis = dx_graph_analysis(graph);
    dx_text out = {.ctx = ctx};
    for (size_t i = 0; i < dx_analysis_guard_count(analysis); i++) {
        const dx_guard *guard = dx_analysis_guard(analysis, i);
        if (dx_guard_get_kind(guard) == kind)
            dx_text_format(&out, "%s%s", out.bytes.count ? "; " : "",
                           show(dx_guard_condition(guard)));
    }
    return keep_text(dx_text_finish(&out));
}

typedef struct numbering {
    dx_analysis *analysis;
    dx_expr fresh[MAX_FRESH];
    int count;
} numbering;

/* Fresh symbols are named after value ids, which no test should depend on. */
static const char *number_fresh_symbols(numbering *n, const char *text)
{
    dx_text out = {.ctx = ctx};
    while (*text) {
        size_t length = 1;
        while (isalpha((unsigned char)*text) &&
               (isalnum((unsigned char)text[length]) || text[length] == '_'))
            length++;
        dx_expr symbol = dx_find_symbol(dx_env_of(n->analysis), keep_text(strndup(text, length)));
        int index = 0;
        while (index < n->count && n->fresh[index] != symbol)
            index++;
        if (symbol && !dx_is_closed(n->analysis, symbol) && index < MAX_FRESH) {
            n->fresh[index] = symbol;
            n->count += index == n->count;
            dx_text_format(&out, "$%d", index);
        } else {
            dx_text_append(&out, text, length);
        }
        text += length;
    }
    return keep_text(dx_text_finish(&out));
}

static void assert_same(program_row row, const char *actual, const char *expected)
{
    ck_assert_msg(strcmp(actual, expected) == 0, "%s\n    gives    %s\n    expected %s",
                  row.program, actual, expected);
}

void check_graph(dx_graph *graph, program_row row)
{
    static const char fails[] = "fails: ";

    numbering n = {.analysis = dx_graph_analysis(graph)};
    if (dx_analysis_infer_all(n.analysis) != DX_OK) {
        const char *message = dx_context_message(ctx);
        bool expected = strncmp(row.outputs, fails, strlen(fails)) == 0 &&
                        strstr(message, row.outputs + strlen(fails));
        ck_assert_msg(expected && dx_context_status(ctx) == DX_ERROR_CONTRADICTION,
                      "%s\n    fails: %s", row.program, message);
        return;
    }
    dx_text out = {.ctx = ctx};
    for (size_t i = 0; i < dx_block_output_count(dx_graph_block(graph)); i++) {
        dx_text_put(&out, i ? "; " : "");
        put_value(n.analysis, &out, dx_block_output(dx_graph_block(graph), i));
    }
    assert_same(row, number_fresh_symbols(&n, keep_text(dx_text_finish(&out))), row.outputs);
    assert_same(row, number_fresh_symbols(&n, show_guards(graph, DX_GUARD_REQUIRED)), row.required);
}

void check_program(program_row row)
{
    check_graph(build_program(row.program), row);
}

START_TEST(program)
{
    check_program(table[_i]);
}
END_TEST

void add_program_rows(TCase *tests, const program_row *rows, int count)
{
    table = rows;
    tcase_add_loop_test(tests, program, 0, count);
}
