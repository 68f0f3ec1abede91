/* What Paddle's ops do with their operands' buffers. */
#ifndef DX_PASSES_BUFFERS_H
#define DX_PASSES_BUFFERS_H

#include "ir/aliases.h"
#include "passes/edit.h"

/* Whether the op has a form, its type and "_", that writes its result over its first operand. */
bool dx_has_in_place_form(const dx_op *op);

/* Whether the op needs only the operand's dims and dtype. */
bool dx_reads_only_shape(const dx_op *op, uint32_t operand);

/* How many operands, from the first, its results may share a buffer with. */
uint32_t dx_shared_operand_count(dx_analysis *analysis, const dx_op *op);

#endif
