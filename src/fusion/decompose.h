/* An op as primitives. */
#ifndef DX_FUSION_DECOMPOSE_H
#define DX_FUSION_DECOMPOSE_H

#include "fusion/primitive.h"

enum {
    DX_MAX_DECOMPOSITION = 40
};

typedef struct dx_decomposition {
    dx_primitive
        at[DX_MAX_DECOMPOSITION]; /* Each after its operands. The last is the op's result 0. */
    int count;
    const char *problem; /* Why the op is opaque, or NULL. It continues the op's name. */
} dx_decomposition;

/* The op must have been inferred. What the decomposition points to lives as long as the analysis.
 */
void dx_decompose(dx_analysis *analysis, const dx_op *op, dx_decomposition *decomposition);

/* Whether it only gives its operand another shape, and so needs no kernel. */
bool dx_is_view(const dx_decomposition *decomposition);

/* Whether the analysis knows all that the op computes, so that no kernel needs to. */
bool dx_is_known_on_host(dx_analysis *analysis, const dx_op *op);

#endif
