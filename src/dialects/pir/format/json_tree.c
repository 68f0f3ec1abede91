/* jsmn finds the tokens, and Jansson decodes the few that are not plain. */
#include "dialects/pir/format/json_tree.h"

#include "base/vec.h"

#include <jansson.h>

#define JSMN_STATIC
#define JSMN_STRICT
#define JSMN_PARENT_LINKS /* Without them, closing a bracket takes linear time. */
#include <jsmn.h>

enum {
    BYTES_PER_TOKEN = 4,  /* A little less than Paddle's files have. */
    MAX_PLAIN_DIGITS = 18 /* So many cannot overflow. */
};

_Static_assert(sizeof(dx_json) >= sizeof(jsmntok_t), "nodes take their tokens' place");

typedef struct parser {
    dx_arena *arena;
    dx_span text;
    DX_VEC(dx_json) nodes;
} parser;

static bool fail_at(const parser *p, size_t offset, const char *problem)
{
    int line = 1, column = 1;
    for (size_t i = 0; i < offset; i++) {
        line += p->text.data[i] == '\n';
        column = p->text.data[i] == '\n' ? 1 : column + ((p->text.data[i] & 0xc0) != 0x80);
    }
    dx_fail(p->arena->ctx, DX_ERROR_FORMAT, "line %d, column %d: %s", line, column, problem);
    return false;
}

/* Leaves the tokens where the nodes will be. */
static bool find_tokens(parser *p)
{
    jsmn_parser jsmn;
    jsmn_init(&jsmn);
    int count = JSMN_ERROR_NOMEM;
    for (size_t room = p->text.size / BYTES_PER_TOKEN + 1; count == JSMN_ERROR_NOMEM; room *= 2) {
        if (!dx_vec_reserve(p->arena->ctx, p->nodes, room))
            return false;
        count = jsmn_parse(&jsmn, p->text.data, p->text.size, (void *)p->nodes.items,
                           p->nodes.capacity);
    }
    p->nodes.count = jsmn.toknext;
    if (count == JSMN_ERROR_PART || count == 0)
        return fail_at(p, jsmn.pos, "the JSON ends too early (is the file cut short?)");
    return (count > 0 && jsmn.pos == p->text.size) || fail_at(p, jsmn.pos, "this is not JSON");
}

static bool is_plain(dx_span string)
{
    bool plain = true;
    for (size_t i = 0; i < string.size; i++)
        plain &= (signed char)string.data[i] >= ' ' && string.data[i] != '\\';
    return plain;
}

static bool read_plain_primitive(dx_span text, dx_json *node)
{
    bool is_negative = text.data[0] == '-';
    size_t at = is_negative;
    int64_t value = 0;
    for (; at < text.size && at < MAX_PLAIN_DIGITS && (unsigned)(text.data[at] - '0') < 10; at++)
        value = 10 * value + (text.data[at] - '0');
    node->type = at > is_negative ? DX_JSON_INTEGER : DX_JSON_BOOLEAN;
    node->integer = at > is_negative ? (is_negative ? -value : value) : text.data[0] == 't';
    return at > is_negative ? at == text.size
                            : dx_span_is(text, "true") || dx_span_is(text, "false");
}

static bool decode(parser *p, dx_span text, dx_json *node)
{
    json_error_t error;
    json_t *json = json_loadb(text.data, text.size, JSON_DECODE_ANY, &error);
    if (!json)
        return fail_at(p, (size_t)(text.data - p->text.data), error.text);
    if (json_is_string(json)) {
        node->length = (uint32_t)json_string_length(json);
        node->text = dx_arena_string(p->arena, json_string_value(json), node->length);
    } else if (json_is_real(json)) {
        node->type = DX_JSON_REAL;
        node->real = json_real_value(json);
    } else {
        node->type = json_is_integer(json) ? DX_JSON_INTEGER : DX_JSON_NULL;
        node->integer = json_integer_value(json);
    }
    json_decref(json);
    return !p->arena->ctx->out_of_memory;
}

/* A key is a string with one value. jsmn lets other things have contents too. */
static bool fits_in(dx_json_type outer, const dx_json *item)
{
    bool is_key = item->type == DX_JSON_STRING && item->count == 1;
    return outer == DX_JSON_OBJECT ? is_key : item->type >= DX_JSON_ARRAY || !item->count;
}

/* The nodes after this one are done. */
static bool make_node(parser *p, uint32_t index)
{
    jsmntok_t token;
    memcpy(&token, (const char *)p->nodes.items + index * sizeof token, sizeof token);
    dx_span text = {p->text.data + token.start, (size_t)(token.end - token.start)};
    dx_json node = {{text.data}, (uint32_t)text.size, (uint32_t)token.size, 1, DX_JSON_STRING};
    if (token.type == JSMN_OBJECT || token.type == JSMN_ARRAY)
        node.type = token.type == JSMN_OBJECT ? DX_JSON_OBJECT : DX_JSON_ARRAY;
    else if (token.type == JSMN_PRIMITIVE
                 ? !read_plain_primitive(text, &node) && !decode(p, text, &node)
                 : !is_plain(text) && !decode(p, (dx_span){text.data - 1, text.size + 2}, &node))
        return false;
    for (uint32_t i = 0; i < node.count; i++) {
        const dx_json *item = &p->nodes.items[index + node.extent];
        if (index + node.extent >= p->nodes.count || !fits_in(node.type, item))
            return fail_at(p, (size_t)token.start, "this has a ',' or a ':' out of place");
        node.extent += item->extent;
    }
    p->nodes.items[index] = node;
    return index || node.extent == p->nodes.count ||
           fail_at(p, (size_t)token.end, "there is more after the end of the JSON");
}

dx_json *dx_json_parse(dx_arena *arena, dx_span text)
{
    parser p = {arena, text};
    bool is_valid =
        text.size < INT32_MAX ? find_tokens(&p) : fail_at(&p, 0, "the JSON has more than 2 GiB");
    for (uint32_t i = p.nodes.count; is_valid && i-- > 0;)
        is_valid = make_node(&p, i);
    if (is_valid)
        return p.nodes.items;
    free(p.nodes.items);
    return NULL;
}
