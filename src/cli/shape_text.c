/* Shapes as they are typed on a command line. */
#include "cli/cli.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

char *trim(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " ");
}

/* Up to a comma or a closing bracket that is outside parentheses. */
static size_t dim_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth || !strchr(",)]", text[length])); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

/* Whether the list is one such as 2x3 or Nx3xHxW, and not a name such as max_len. */
static bool has_crosses(const char *text, bool is_bracketed)
{
    if (strpbrk(text, ",*+(") || (is_bracketed && text[strspn(text, "0123456789?-x ")]))
        return false;
    for (const char *x = text; *x && (x = strchr(x + 1, 'x'));)
        if (x[1] && (strchr("0123456789?", x[-1]) || strchr("0123456789?-", x[1])))
            return true;
    return false;
}

/* Strips the brackets, and turns crosses into commas. */
static char *plain_list(char *text)
{
    size_t length = strlen(text);
    const char *end = text + (*text == '(' || *text == '[');
    while (end[dim_length(end)] == ',')
        end += dim_length(end) + 1;
    end += dim_length(end);
    bool is_bracketed = end == text + length - 1 &&
                        ((*text == '[' && *end == ']') || (*text == '(' && *end == ')'));
    if (is_bracketed) {
        text[length - 1] = '\0';
        text = trim(text + 1);
    }
    for (char *x = has_crosses(text, is_bracketed) ? text : NULL; x && (x = strchr(x + 1, 'x'));)
        *x = ',';
    return *text || is_bracketed ? text : NULL;
}

static bool parse_dims(dx_context *ctx, const char *option, char *text, shape_text *shape)
{
    char *at = plain_list(text);
    for (shape->rank = 0; at && *at && *at != '[' && shape->rank < MAX_RANK;) {
        char *end = at + dim_length(at), *next = *end ? end + 1 : end;
        if (*end && *end != ',')
            break;
        *end = '\0';
        at = trim(at);
        bool is_open = strcmp(at, "?") == 0 || strcmp(at, "-1") == 0 || strcmp(at, "None") == 0;
        shape->dims[shape->rank] = is_open ? DX_NO_EXPR : dx_expr_parse(ctx, at);
        if (!is_open && !shape->dims[shape->rank])
            return !refuse("in '%s': %s", option, dx_context_message(ctx));
        shape->rank++;
        at = next;
    }
    return (at && !*at) ||
           !refuse("'%s' is not a shape of at most %d dims, such as x=[n,3,h,w]", option, MAX_RANK);
}

/* A name may have either separator in it, and an expression an equals sign. */
static char *find_separator(char *text)
{
    char *bracket = strrchr(text, '['), *before = bracket;
    while (before && before > text && (before == bracket || *before == ' '))
        before--;
    if (before && (*before == '=' || *before == ':'))
        return before;
    return strrchr(text, strchr(text, '=') ? '=' : ':');
}

static bool names_an_input(const dx_block *top, const char *name)
{
    for (size_t i = 0; i < dx_block_input_count(top); i++)
        if (strcmp(dx_value_name(dx_block_input(top, i)), name) == 0)
            return true;
    return false;
}

static exit_code read_shape(dx_context *ctx, const dx_block *top, const char *option, char *text,
                            shape_text *shapes)
{
    char *separator = find_separator(trim(text));
    shape_text shape = {.option = option};
    if (!separator)
        return refuse("--input takes a name and a shape, such as 'x=[n,3,h,w]', not '%s'", option);
    *separator = '\0';
    if (!parse_dims(ctx, option, trim(separator + 1), &shape))
        return EXIT_BAD_INPUT;
    const char *pattern = names_an_input(top, text) ? text : trim(text);
    shape.is_exact = names_an_input(top, pattern);
    bool has_match = false;
    for (size_t i = 0; i < dx_block_input_count(top); i++) {
        const char *name = dx_value_name(dx_block_input(top, i));
        if (shape.is_exact ? strcmp(pattern, name) != 0 : fnmatch(pattern, name, 0) != 0)
            continue;
        has_match = true;
        if (shape.is_exact || !shapes[i].is_exact)
            shapes[i] = shape;
    }
    return has_match ? EXIT_OK : refuse("the model has no input named '%s'", pattern);
}

shape_text *read_shapes(const invocation *call, dx_graph *graph, int id)
{
    const dx_block *top = dx_graph_block(graph);
    shape_text *shapes = calloc(dx_block_input_count(top) + 1, sizeof *shapes);
    exit_code code = shapes ? EXIT_OK : refuse("out of memory");
    const char *option;
    for (int at = 0; shapes && code == EXIT_OK && (option = next_flag(call, id, &at));) {
        char *text = strdup(option);
        code = text ? read_shape(call->ctx, top, option, text, shapes) : refuse("out of memory");
        free(text);
    }
    if (code == EXIT_OK)
        return shapes;
    free(shapes);
    return NULL;
}
