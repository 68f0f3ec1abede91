/* Types and attributes, from JSON and to it. */
#ifndef DX_DIALECTS_PIR_FORMAT_JSON_H
#define DX_DIALECTS_PIR_FORMAT_JSON_H

#include "dialects/pir/format/json_tree.h"
#include "dialects/pir/format/pir.h"

#include <jansson.h>

/* What kind of type, attribute or op this is. */
static inline dx_span dx_json_kind(const dx_json *json)
{
    return dx_json_string(dx_json_member(json, "#"));
}

/* read_json_values.c. What is not understood is kept as it is; only a missing kind is an error,
 * for which these return NULL or false. */

const dx_type *dx_pir_json_type(dx_pir_reader *reader, const dx_json *json);
bool dx_pir_json_attribute(dx_pir_reader *reader, dx_op *op, const dx_json *json);

/* write_json_values.c. These return NULL for what has no JSON, and when out of memory. */

json_t *dx_pir_type_json(dx_context *ctx, const dx_type *type);
json_t *dx_pir_attribute_json(const dx_attribute *attribute);

/* A type's dims, with -1 for all but integers. */
json_t *dx_pir_dims_json(dx_context *ctx, const dx_type *type);

/* Takes over both, and passes NULL on. */
static inline json_t *dx_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

#endif
