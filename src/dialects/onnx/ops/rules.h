/* The records of ONNX's operators: a file and a table per family.
 *
 * A rule follows its operator's specification at the op's own opset, r->op->version. */
#ifndef DX_DIALECTS_ONNX_OPS_RULES_H
#define DX_DIALECTS_ONNX_OPS_RULES_H

#include "dialects/bounds.h"
#include "dialects/onnx/ops/products.h"
#include "dialects/registry.h"
#include "fusion/formula.h"
#include "infer/shapes.h"

/* Each table ends with an entry that has no op type. */
extern const dx_op_record dx_onnx_attention[];
extern const dx_op_record dx_onnx_control[];
extern const dx_op_record dx_onnx_convolution[];
extern const dx_op_record dx_onnx_elementwise[];
extern const dx_op_record dx_onnx_generators[];
extern const dx_op_record dx_onnx_indexing[];
extern const dx_op_record dx_onnx_layout[];
extern const dx_op_record dx_onnx_linear[];
extern const dx_op_record dx_onnx_ml[];
extern const dx_op_record dx_onnx_normalization[];
extern const dx_op_record dx_onnx_quantization[];
extern const dx_op_record dx_onnx_recurrent[];
extern const dx_op_record dx_onnx_reduction[];
extern const dx_op_record dx_onnx_signal[];
extern const dx_op_record dx_onnx_slicing[];
extern const dx_op_record dx_onnx_strings[];
extern const dx_op_record dx_onnx_training[];
extern const dx_op_record dx_onnx_sampling[];
extern const dx_op_record dx_onnx_selection[];
extern const dx_op_record dx_onnx_sequence[];
extern const dx_op_record dx_microsoft_attention[];
extern const dx_op_record dx_microsoft_decoding[];
extern const dx_op_record dx_microsoft_fused[];
extern const dx_op_record dx_microsoft_images[];
extern const dx_op_record dx_microsoft_linear[];
extern const dx_op_record dx_microsoft_tensors[];
extern const dx_op_record dx_microsoft_tokens[];
extern const dx_op_record dx_microsoft_layouts[];
extern const dx_op_record dx_microsoft_rare[];
extern const dx_op_record dx_onnx_early[];
extern const dx_op_record dx_onnx_tensorrt[];

/* TensorRT finds a plugin by its name, whatever its domain. */
const dx_op_record *dx_find_tensorrt_plugin(const char *type);

/* The rule for an op whose result has its first operand's dims. A variant is the result's dtype. */
void dx_onnx_like_input(dx_rule *r);

/* bounds.c: for a record's `bound`. */
dx_bounds dx_bound_concat(dx_bounder *b, int result);
dx_bounds dx_bound_constant(dx_bounder *b, int result);
dx_bounds dx_bound_cumulative_sum(dx_bounder *b, int result);
dx_bounds dx_bound_non_zero(dx_bounder *b, int result);
dx_bounds dx_bound_padded(dx_bounder *b, int result);
dx_bounds dx_bound_position(dx_bounder *b, int result);
dx_bounds dx_bound_remainder(dx_bounder *b, int result);
dx_bounds dx_bound_scattered(dx_bounder *b, int result);
dx_bounds dx_bound_top_k(dx_bounder *b, int result);

/* For a record's choose_formula: these reduce over the spatial axes, and from the attribute `axis`
 * on. */
const char *dx_over_spatial_axes(dx_rule *r, const char *text, uint32_t *axes);
const char *dx_from_axis_on(dx_rule *r, const char *text, uint32_t *axes);

/* The dims that a convolution gives, by the op's attributes. */
dx_dims dx_onnx_conv_dims(dx_rule *r, dx_dims x, dx_dims weights);

/* Likewise for a pool. */
dx_dims dx_onnx_pool_dims(dx_rule *r, dx_dims x);

/* A subgraph attribute with this many inputs and outputs. NULL if the rule has stopped. */
const dx_block *dx_onnx_block(dx_rule *r, const char *name, int inputs, int outputs);

#endif
