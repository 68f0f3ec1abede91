#ifndef DIMEX_PASSES_H
#define DIMEX_PASSES_H
#include <dimex/analysis.h>
#ifdef __cplusplus
extern "C" {
#endif
DX_API dx_status dx_pass_explicit_broadcast(dx_analysis *analysis);
DX_API dx_status dx_pass_remove_xshape(dx_analysis *analysis);
DX_API dx_status dx_pass_squeeze_to_reshape(dx_analysis *analysis);
DX_API dx_status dx_pass_inplace(dx_analysis *analysis, const char *const *no_need_buffer,
                                 size_t count, dx_graph *backward);
typedef struct dx_sharding dx_sharding;
DX_API dx_sharding *dx_sharding_new(dx_analysis *analysis, const int64_t *mesh, size_t mesh_rank);
DX_API void dx_sharding_free(dx_sharding *sharding);
DX_API dx_status dx_sharding_set(dx_sharding *sharding, const dx_value *value, const int *mapping,
                                 size_t rank);
DX_API dx_status dx_pass_sharding(dx_sharding *sharding);
DX_API const int *dx_sharding_get(const dx_sharding *sharding, const dx_value *value);
DX_API const int *dx_sharding_operand(const dx_sharding *sharding, const dx_op *op, size_t index);
DX_API const int *dx_sharding_result(const dx_sharding *sharding, const dx_op *op, size_t index);
#ifdef __cplusplus
}
#endif
#endif
