/* Sizes as they are typed on a command line. */
#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

static dx_expr read_dim(dx_context *ctx, dx_graph *graph, const char *text, size_t length)
{
    char *name = strndup(text, length);
    dx_expr dim = name ? dx_expr_parse(ctx, name) : DX_NO_EXPR;
    if (!dx_analysis_origin(dx_graph_analysis(graph), dim, NULL, NULL)) {
        refuse("no input has a dim named '%.*s'; 'dimex infer' shows their names", (int)length,
               text);
        dim = DX_NO_EXPR;
    }
    free(name);
    return dim;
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
            item.dim = read_dim(call->ctx, graph, next, length);
            if (!item.dim || append(sizes, item) != EXIT_OK)
                return EXIT_BAD_INPUT;
        }
    }
    return EXIT_OK;
}

static exit_code match_input(dx_context *ctx, const dx_value *input, const dx_shape *declared,
                             const shape_text *shape, size_list *sizes)
{
    if (dx_shape_rank(declared) != shape->rank) {
        refuse("input '%s' has rank %d, not %d", dx_value_name(input), dx_shape_rank(declared),
               shape->rank);
        return EXIT_CANNOT_RUN;
    }
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size, fixed;
        if (!shape->dims[axis] || !dx_expr_as_int64(ctx, shape->dims[axis], &size))
            continue;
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
    dx_analysis *analysis = dx_graph_analysis(graph);
    exit_code code = EXIT_OK;
    const char *text;
    for (int at = 0; code == EXIT_OK && (text = next_flag(call, id, &at));) {
        shape_text shape;
        dx_value *input = parse_input(call->ctx, graph, text, &shape);
        if (!input)
            return EXIT_BAD_INPUT;
        if (dx_shape_rank(dx_analysis_get(analysis, input)) == DX_UNKNOWN_RANK)
            dx_value_set_type(input, dx_value_dtype(input), shape.rank, (dx_expr[MAX_RANK]){0});
        code = match_input(call->ctx, input, dx_analysis_get(analysis, input), &shape, sizes);
    }
    return code;
}

exit_code assume_sizes(const invocation *call, dx_graph *graph, size_list sizes)
{
    exit_code code = EXIT_OK;
    for (size_t i = 0; code == EXIT_OK && i < sizes.count; i++) {
        dx_expr fact = dx_expr_equal(call->ctx, sizes.items[i].dim,
                                     dx_expr_integer(call->ctx, sizes.items[i].opt));
        if (dx_analysis_assume(dx_graph_analysis(graph), fact) != DX_OK)
            code = refuse("--bind: %s", dx_context_message(call->ctx));
    }

    return code;
}
