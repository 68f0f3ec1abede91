/* JSON for reading: one flat array of nodes, each followed by its contents. Jansson's own tree
 * takes several times as long to build as all the rest of an analysis. */
#ifndef DX_DIALECTS_PIR_FORMAT_JSON_TREE_H
#define DX_DIALECTS_PIR_FORMAT_JSON_TREE_H

#include "base/arena.h"
#include "base/span.h"

typedef enum dx_json_type {
    DX_JSON_NULL,
    DX_JSON_BOOLEAN,
    DX_JSON_INTEGER,
    DX_JSON_REAL,
    DX_JSON_STRING,
    DX_JSON_ARRAY,
    DX_JSON_OBJECT
} dx_json_type;

typedef struct dx_json {
    union {
        const char *text; /* A string's contents, or the source of an array or an object. */
        int64_t integer;  /* Also a boolean. */
        double real;
    };
    uint32_t length; /* Of the text. */
    uint32_t count;  /* Of an array's items, or an object's keys. A key is followed by its value. */
    uint32_t extent; /* In nodes, with all its contents. */
    dx_json_type type;
} dx_json;

/* The root, for the caller to free. It points into the text, and into the arena for strings with
 * escapes. NULL after a failure, whose message has the line and the column. */
dx_json *dx_json_parse(dx_arena *arena, dx_span text);

/* All of these take NULL, and a node of another type, for an empty one. */

static inline bool dx_json_is(const dx_json *json, dx_json_type type)
{
    return json && json->type == type;
}

static inline dx_span dx_json_string(const dx_json *json)
{
    return dx_json_is(json, DX_JSON_STRING) ? (dx_span){json->text, json->length} : dx_span_of("");
}

static inline int64_t dx_json_integer(const dx_json *json)
{
    return dx_json_is(json, DX_JSON_INTEGER) ? json->integer : 0;
}

static inline uint32_t dx_json_count(const dx_json *array)
{
    return dx_json_is(array, DX_JSON_ARRAY) ? array->count : 0;
}

/* NULL after the last. Start with NULL. */
static inline const dx_json *dx_json_next(const dx_json *array, const dx_json *item)
{
    if (!dx_json_count(array))
        return NULL;
    item = item ? item + item->extent : array + 1;
    return item < array + array->extent ? item : NULL;
}

#define DX_EACH_ITEM(item, array) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                 \
    for (const dx_json *item = NULL; ((item) = dx_json_next(array, item));)

static inline const dx_json *dx_json_item(const dx_json *array, uint32_t index)
{
    DX_EACH_ITEM (item, array)
        if (index-- == 0)
            return item;
    return NULL;
}

static inline const dx_json *dx_json_member(const dx_json *object, const char *name)
{
    if (!dx_json_is(object, DX_JSON_OBJECT))
        return NULL;
    for (const dx_json *key = object + 1; key < object + object->extent; key += key->extent)
        if (dx_span_is((dx_span){key->text, key->length}, name))
            return key + 1;
    return NULL;
}

#endif
