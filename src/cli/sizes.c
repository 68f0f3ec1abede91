/* Sizes as they are typed on a command line. */
#include "cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static exit_code append(size_list *sizes, dx_sizes item)
{
    for (size_t i = 0; i < sizes->count; i++)
        if (sizes->items[i].dim == item.dim && sizes->items[i].min == item.min &&
            sizes->items[i].max == item.max)
            return EXIT_OK;
    dx_sizes *grown = realloc(sizes->items, (sizes->count + 1) * sizeof item);
    if (!grown)
        return refuse("out of memory");
    sizes->items = grown;
    grown[sizes->count++] = item;
    return EXIT_OK;
}

/* Returns where the number ends, or NULL. */
static const char *read_number(const char *text, int64_t *number)
{
    text += strspn(text, " ");
    for (*number = 0; *number < 2; ++*number) {
        const char *word = *number ? "true" : "false";
        if (strncasecmp(text, word, strlen(word)) == 0)
            return text + strlen(word) + strspn(text + strlen(word), " \r\n");
    }
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end > text && !errno && *number >= 0 ? end + strspn(end, " \r\n") : NULL;
}

static const char *read_numbers(const char *text, bool is_range, dx_sizes *item)
{
    text = read_number(text, &item->min);
    item->opt = item->max = item->min;
    if (!is_range || !text || *text != ':')
        return text;
    text = read_number(text + 1, &item->opt);
    return text && *text == ':' ? read_number(text + 1, &item->max) : NULL;
}

static exit_code find_dim(dx_context *ctx, dx_graph *graph, const char *text, size_t length,
                          dx_sizes *item)
{
    char *name = strndup(text, length);
    exit_code code = name ? EXIT_OK : refuse("out of memory");
    if (name && dx_analysis_find_dim(dx_graph_analysis(graph), trim(name), item) != DX_OK)
        code = refuse("%s", dx_context_message(ctx));
    free(name);
    return code;
}

exit_code read_sizes(const invocation *call, dx_graph *graph, int id, bool are_ranges,
                     size_list *sizes)
{
    const char *text;
    for (int at = 0; (text = next_flag(call, id, &at));) {
        for (const char *next = text, *end; next; next = *end ? end + 1 : NULL) {
            size_t length = strcspn(next, "=");
            dx_sizes item;
            end = next[length] ? read_numbers(next + length + 1, are_ranges, &item) : NULL;
            if (!end || (*end && *end != ','))
                return refuse("expected %s, not '%s'",
                              are_ranges ? "NAME=MIN:OPT:MAX, as in 'seq=1:128:512'"
                                         : "NAME=SIZE, as in 'batch=8,seq=384'",
                              text);
            if (find_dim(call->ctx, graph, next, length, &item) != EXIT_OK ||
                append(sizes, item) != EXIT_OK)
                return EXIT_BAD_INPUT;
        }
    }
    return EXIT_OK;
}

static exit_code match_input(dx_context *ctx, dx_analysis *analysis, dx_value *input,
                             const shape_text *shape, size_list *sizes)
{
    if (dx_shape_rank(dx_analysis_get(analysis, input)) == DX_UNKNOWN_RANK)
        dx_value_set_type(input, dx_value_dtype(input), shape->rank, (dx_expr[MAX_RANK]){0});
    const dx_shape *declared = dx_analysis_get(analysis, input);
    if (dx_shape_rank(declared) != shape->rank) {
        refuse("input '%s' has rank %d, not %d", dx_value_name(input), dx_shape_rank(declared),
               shape->rank);
        return EXIT_CANNOT_RUN;
    }
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size, fixed;
        if (!shape->dims[axis])
            continue;
        if (!dx_expr_as_int64(ctx, shape->dims[axis], &size)) {
            if (dx_analysis_equate(analysis, dx_shape_dim(declared, axis), shape->dims[axis]))
                return refuse("in '%s': %s", shape->option, dx_context_message(ctx));
            continue;
        }
        bool is_fixed = dx_expr_as_int64(ctx, dx_shape_dim(declared, axis), &fixed);
        if (is_fixed && fixed != size) {
            refuse("axis %d of input '%s' must be %" PRId64 ", not %" PRId64, axis,
                   dx_value_name(input), fixed, size);
            return EXIT_CANNOT_RUN;
        }
        if (!is_fixed &&
            append(sizes, (dx_sizes){dx_shape_dim(declared, axis), size, size, size}) != EXIT_OK)
            return EXIT_BAD_INPUT;
    }
    return EXIT_OK;
}

exit_code read_input_sizes(const invocation *call, dx_graph *graph, int id, size_list *sizes)
{
    const dx_block *top = dx_graph_block(graph);
    shape_text *shapes = read_shapes(call, graph, id);
    exit_code code = shapes ? EXIT_OK : EXIT_BAD_INPUT;
    for (size_t i = 0; code == EXIT_OK && i < dx_block_input_count(top); i++)
        if (shapes[i].option)
            code = match_input(call->ctx, dx_graph_analysis(graph), dx_block_input(top, i),
                               &shapes[i], sizes);
    free(shapes);
    return code;
}

exit_code follow_names(const invocation *call, dx_graph *graph, size_list sizes, size_t max_unbound)
{
    return dx_analysis_follow_names(dx_graph_analysis(graph), sizes.items, sizes.count,
                                    max_unbound) == DX_OK
               ? EXIT_OK
               : fail(call->ctx);
}

void note_named_dims(const invocation *call, dx_graph *graph)
{
    dx_expr dim, formula;
    for (size_t i = 0; (dim = dx_analysis_named_dim(dx_graph_analysis(graph), i, &formula)); i++) {
        char *text = dx_expr_print(call->ctx, formula);
        if (text)
            (void)fprintf(stderr, "dimex: %s is taken to be %s, from its name\n",
                          dx_expr_symbol_name(call->ctx, dim), text);
        dx_string_free(text);
    }
}

exit_code assume_sizes(const invocation *call, dx_graph *graph, size_list sizes)
{
    return dx_analysis_bind(dx_graph_analysis(graph), sizes.items, sizes.count) == DX_OK
               ? EXIT_OK
               : refuse("--bind: %s", dx_context_message(call->ctx));
}

int64_t parse_bytes(const char *text)
{
    static const char prefixes[] = "kmgt";
    char *unit;
    double number = strtod(text, &unit);
    if (unit == text)
        return -1;
    unit += *unit == ' ';
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    bool is_binary = prefix && tolower((unsigned char)unit[1]) == 'i';
    for (const char *p = prefixes; prefix && p <= prefix; p++)
        number *= is_binary ? 1024 : 1000;
    unit += (prefix != NULL) + is_binary;
    unit += tolower((unsigned char)*unit) == 'b';
    return !*unit && number >= 0 && number < 0x1p62 ? (int64_t)number : -1;
}
