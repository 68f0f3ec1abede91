/* What turns an op into primitives: decompose.c by its formula, and patterns.c by its pattern. */
#ifndef DX_FUSION_EXPANDER_H
#define DX_FUSION_EXPANDER_H

#include "fusion/decompose.h"

enum {
    DX_MISSING = -1 /* In place of a primitive's index. */
};

typedef struct dx_expander {
    dx_rule r;
    dx_decomposition *decomposition;
    const dx_value *value;  /* The result that is wanted, */
    const dx_shape *result; /* and its shape. */
    const dx_motion *motion;
    uint32_t axes;
} dx_expander;

/* Each returns a primitive's index. After DX_MISSING, the decomposition has a problem. */

int dx_decline(dx_expander *e, const char *problem);
int dx_add_primitive(dx_expander *e, dx_primitive p, dx_dims dims);
int dx_add_input(dx_expander *e, const dx_value *value);
int dx_add_number(dx_expander *e, double number, dx_dtype dtype);
int dx_add_size(dx_expander *e, dx_expr size);
int dx_add_map(dx_expander *e, dx_function function, int x, int y, int z);
int dx_add_view(dx_expander *e, dx_primitive_kind kind, int x, dx_dims dims);

/* A number or a size, if that is all that the operand holds. DX_MISSING also if there is none. */
int dx_add_operand(dx_expander *e, int index);

/* Finds the op that has the pattern, which becomes the rule's, and the helper. */
bool dx_choose_pattern(dx_expander *e);
int dx_add_pattern(dx_expander *e);

/* What floats of this dtype are computed in. */
dx_dtype dx_widened(dx_dtype dtype);

dx_dims dx_primitive_dims(const dx_primitive *p);

#endif
