/* Types and attributes, from JSON and to it. */
#ifndef DX_FORMATS_PIR_JSON_H
#define DX_FORMATS_PIR_JSON_H

#include "formats/pir/pir.h"

#include <jansson.h>

/* "" for what is no string. */
static inline const char *dx_json_text(const json_t *json)
{
    return json_is_string(json) ? json_string_value(json) : "";
}

/* What kind of type, attribute or op this is. */
static inline const char *dx_json_kind(const json_t *json)
{
    return dx_json_text(json_object_get(json, "#"));
}

/* read_json_values.c. What is not understood is kept as it is; only a missing kind is an error,
 * for which these return NULL or false. */

const dx_type *dx_pir_json_type(dx_pir_reader *reader, const json_t *json);
bool dx_pir_json_attribute(dx_pir_reader *reader, dx_op *op, const json_t *json);

#endif
