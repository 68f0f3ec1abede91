/* The built-in rules of all dialects. */
#ifndef DX_DIALECTS_REGISTRY_H
#define DX_DIALECTS_REGISTRY_H

#include "analysis/rule.h"

typedef struct dx_family {
    const char *name;
    const dx_builtin *rules; /* Ends with an entry that has no op type. */
} dx_family;

/* Each ends with an entry that has no name. */
extern const dx_family dx_onnx_families[];
extern const dx_family dx_pir_families[];

/* NULL if the op type has none. */
const dx_builtin *dx_find_rule(const char *op_type);

#endif
