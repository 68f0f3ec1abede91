/* An op as primitives. */
#ifndef DX_FUSION_DECOMPOSE_H
#define DX_FUSION_DECOMPOSE_H

#include "fusion/primitive.h"

enum {
    DX_MAX_DECOMPOSITION = 40
};

typedef struct dx_decomposition {
    dx_primitive at[DX_MAX_DECOMPOSITION]; /* Each after its operands. The last is the result. */
    int count;
    const char *problem; /* Why the op is opaque, or NULL. It continues the op's name. */
    const dx_op *helper; /* It makes the list that the op takes, and need not run either. */
} dx_decomposition;

/* The op must have been inferred. What the decomposition points to lives as long as the analysis.
 */
void dx_decompose(dx_analysis *analysis, const dx_op *op, dx_decomposition *decomposition);

/* The same for any result of an op whose results are computed one by one, as a split's are. */
void dx_decompose_result(dx_analysis *analysis, const dx_value *result,
                         dx_decomposition *decomposition);

/* That of the op's record, unless a host has redefined the op. Takes NULL. */
dx_pattern dx_pattern_of(const dx_op *op);

/* Whether it has a primitive of this kind, and whether it has any arithmetic. */
bool dx_has_primitive(const dx_decomposition *decomposition, dx_primitive_kind kind);
bool dx_does_arithmetic(const dx_decomposition *decomposition);

/* Whether the host can tell the integer from the inputs' shapes. */
bool dx_is_host_integer(const dx_analysis *analysis, dx_expr e);

/* Whether it only gives its operand another shape, and so needs no kernel. */
bool dx_is_view(const dx_decomposition *decomposition);

/* Whether the analysis knows all that the op computes, so that no kernel needs to. */
bool dx_is_known_on_host(dx_analysis *analysis, const dx_op *op);

#endif
