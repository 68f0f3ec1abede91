/* Passes over Paddle programs.
 *
 * Those that rewrite keep the program right for empty inputs too, unless a stated fact rules them
 * out. What they cannot prove safe, they leave as it is. */
#ifndef DIMEX_PASSES_H
#define DIMEX_PASSES_H

#include <dimex/analysis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Inside each cinn_op.group, broadcasts every elementwise operand that is not proved to have the
 * shape of the result. */
DX_API dx_status dx_pass_explicit_broadcast(dx_analysis *analysis);

/* Upgrades legacy reshape, squeeze, unsqueeze and flatten, and their gradients, to the forms that
 * have no XShape. An XShape among the inputs or outputs becomes the x that it stood for, so upgrade
 * a forward program and its backward program both. */
DX_API dx_status dx_pass_remove_xshape(dx_analysis *analysis);

/* Turns squeeze and unsqueeze into reshape, in ONNX too. */
DX_API dx_status dx_pass_squeeze_to_reshape(dx_analysis *analysis);

/* Lets each op reuse its operand's buffer if nothing needs the contents later. `no_need_buffer`
 * names the outputs that are kept only for their shape. `backward`, which may be NULL, adds those
 * named "middle_..." whose contents it does not read. */
DX_API dx_status dx_pass_inplace(dx_analysis *analysis, const char *const *no_need_buffer,
                                 size_t count, dx_graph *backward);

/* Sharding. A mapping has an entry for each axis of a tensor: the axis of the device mesh that
 * splits it, or -1. */

typedef struct dx_sharding dx_sharding;

/* Free it before the graph, and do not change the graph meanwhile. */
DX_API dx_sharding *dx_sharding_new(dx_analysis *analysis, const int64_t *mesh, size_t mesh_rank);
DX_API void dx_sharding_free(dx_sharding *sharding);

DX_API dx_status dx_sharding_set(dx_sharding *sharding, const dx_value *value, const int *mapping,
                                 size_t rank);

/* Carries mappings through elementwise ops, matmuls, transposes, reductions, and the reshape family
 * with its gradients: forward, and then in reverse to the operands that have none.
 * DX_ERROR_CONTRADICTION if the gradient of a reshape would have to reshard x. */
DX_API dx_status dx_pass_sharding(dx_sharding *sharding);

/* These three give NULL where there is no mapping. */

/* As it was set, or else as it was found. */
DX_API const int *dx_sharding_get(const dx_sharding *sharding, const dx_value *value);

/* As the op takes and gives it. Where that is not the value's own, it must be resharded. */
DX_API const int *dx_sharding_operand(const dx_sharding *sharding, const dx_op *op, size_t index);
DX_API const int *dx_sharding_result(const dx_sharding *sharding, const dx_op *op, size_t index);

/* Whether this axis of the mesh splits an axis that the op reduces. Each device along it then has a
 * partial result, and must combine it with the others' by that reduction before any use. */
DX_API bool dx_sharding_is_partial(const dx_sharding *sharding, const dx_op *op, size_t mesh_axis);

#ifdef __cplusplus
}
#endif
#endif
