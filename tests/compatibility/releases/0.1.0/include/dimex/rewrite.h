#ifndef DIMEX_REWRITE_H
#define DIMEX_REWRITE_H
#include <dimex/analysis.h>
#ifdef __cplusplus
extern "C" {
#endif
DX_API size_t dx_value_user_count(dx_value *value);
DX_API dx_op *dx_value_user(dx_value *value, size_t index);
DX_API dx_op *dx_op_insert_before(dx_op *anchor, const char *type, const char *name,
                                  dx_value *const *operands, size_t operand_count,
                                  size_t result_count);
DX_API dx_status dx_op_set_operand(dx_op *op, size_t index, dx_value *value);
DX_API dx_status dx_value_replace_uses(dx_value *value, dx_value *replacement);
DX_API dx_status dx_op_erase(dx_op *op);
DX_API dx_status dx_analysis_replace_op(dx_analysis *analysis, dx_op *op, dx_value *const *values);
DX_API dx_status dx_analysis_checkpoint(dx_analysis *analysis);
DX_API dx_status dx_analysis_rollback(dx_analysis *analysis);
#ifdef __cplusplus
}
#endif
#endif
