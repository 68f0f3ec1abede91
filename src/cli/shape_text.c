/* Shapes as they are typed on a command line. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

/* Up to a comma or a bracket that is outside parentheses. */
static size_t dim_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && text[length] != ']' && (depth || text[length] != ',');
         length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

static bool parse_dim(dx_context *ctx, const char *start, size_t length, dx_expr *dim)
{
    while (length && start[length - 1] == ' ')
        length--;
    char *text = strndup(start, length);
    bool is_open = text && (strcmp(text, "?") == 0 || strcmp(text, "-1") == 0);
    *dim = is_open ? DX_NO_EXPR : dx_expr_parse(ctx, text);
    free(text);
    return is_open || *dim;
}

const char *parse_dims(dx_context *ctx, const char *text, shape_text *shape)
{
    const char *at = text + strspn(text, " ");
    shape->rank = 0;
    if (*at == '[' && at[1 + strspn(at + 1, " ")] == ']')
        return strchr(at, ']') + 1;
    while (*at == (shape->rank ? ',' : '[') && shape->rank < MAX_RANK) {
        at += 1 + strspn(at + 1, " ");
        size_t length = dim_length(at);
        if (!parse_dim(ctx, at, length, &shape->dims[shape->rank++])) {
            refuse("in '%s': %s", text, dx_context_message(ctx));
            return NULL;
        }
        at += length;
    }
    if (shape->rank && *at == ']')
        return at + 1;
    refuse("'%s' is not a shape of at most %d dims, such as [n,3,h,w]", text, MAX_RANK);
    return NULL;
}

dx_value *parse_input(dx_context *ctx, dx_graph *graph, const char *text, shape_text *shape)
{
    const char *dims = strrchr(text, '['), *equals = dims;
    while (equals && equals > text && *equals != '=')
        equals--;
    if (!equals || *equals != '=') {
        refuse("--input takes a name and a shape, such as 'x=[n,3,h,w]', not '%s'", text);
        return NULL;
    }
    const char *end = parse_dims(ctx, equals + 1, shape);
    if (end && end[strspn(end, " \r\n")])
        refuse("unexpected '%s' after the shape in '%s'", end, text);
    if (!end || end[strspn(end, " \r\n")])
        return NULL;

    size_t length = (size_t)(equals - text), trimmed = length;
    while (trimmed && text[trimmed - 1] == ' ')
        trimmed--;
    const dx_block *top = dx_graph_block(graph);
    for (size_t i = 0; i < dx_block_input_count(top); i++) {
        const char *name = dx_value_name(dx_block_input(top, i));
        if (strlen(name) >= trimmed && strlen(name) <= length &&
            memcmp(name, text, strlen(name)) == 0)
            return dx_block_input(top, i);
    }
    refuse("the model has no input named '%.*s'", (int)trimmed, text);
    return NULL;
}
