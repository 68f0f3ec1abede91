/* The records of Paddle's operators: a file and a table per family.
 *
 * A rule follows what Paddle's kernel gives at run time. */
#ifndef DX_DIALECTS_PIR_OPS_RULES_H
#define DX_DIALECTS_PIR_OPS_RULES_H

#include "dialects/pir/ops/products.h"
#include "dialects/registry.h"
#include "fusion/formula.h"
#include "infer/flow.h"

enum {
    PD_BROADCASTS = DX_FIRST_DIALECT_TRAIT, /* It broadcasts all its operands to one shape. */
    PD_LEGACY = DX_FIRST_DIALECT_TRAIT << 1 /* It has, or reads, an XShape. */
};

/* A gradient's kernel may pass a buffer on, or talk to other devices. */
#define PD_GRADIENT (DX_EFFECTS | DX_VIEW_OF_ALL)

/* The record of a pd_op, and the two for one that has an in-place form. That form writes over its
 * first operand, unless it only gives it another shape. */
/* clang-format off */
#define PD_OP(name, ...) {"pd_op." name, __VA_ARGS__}
#define PD_OPS(name, infer, ...) PD_OP(name, infer, __VA_ARGS__), PD_IN_PLACE(name, infer, __VA_ARGS__, )
#define PD_IN_PLACE(name, infer, traits, ...)                                                      \
    PD_OP(name "_", infer,                                                                         \
          ((traits) & ~(dx_traits)(DX_PURE | DX_HAS_IN_PLACE_FORM | DX_RESIZES | DX_MOVES_AXES |   \
                                   DX_LITERAL | PD_BROADCASTS)) |                                  \
              ((traits) & DX_ANY_RESHAPE ? DX_IN_PLACE : DX_IN_PLACE_OF(0)), __VA_ARGS__)

/* The record of a pd_op whose results a signature tells. */
#define PD_ROW(name, text, ...) PD_OP(name, dx_pir_by_signature, __VA_ARGS__, .signature = text)
/* clang-format on */

extern const dx_op_record dx_pir_arrays[];
extern const dx_op_record dx_pir_attention[];
extern const dx_op_record dx_pir_builtin[];
extern const dx_op_record dx_pir_collectives[];
extern const dx_op_record dx_pir_control[];
extern const dx_op_record dx_pir_convolution[];
extern const dx_op_record dx_pir_detection[];
extern const dx_op_record dx_pir_elementwise[];
extern const dx_op_record dx_pir_experts[];
extern const dx_op_record dx_pir_fused[];
extern const dx_op_record dx_pir_generators[];
extern const dx_op_record dx_pir_gradients[];
extern const dx_op_record dx_pir_graphs[];
extern const dx_op_record dx_pir_indexing[];
extern const dx_op_record dx_pir_layers[];
extern const dx_op_record dx_pir_layout[];
extern const dx_op_record dx_pir_linear[];
extern const dx_op_record dx_pir_losses[];
extern const dx_op_record dx_pir_onednn[];
extern const dx_op_record dx_pir_optimizers[];
extern const dx_op_record dx_pir_quantization[];
extern const dx_op_record dx_pir_recommendation[];
extern const dx_op_record dx_pir_recurrent[];
extern const dx_op_record dx_pir_reduction[];
extern const dx_op_record dx_pir_reshaping[];
extern const dx_op_record dx_pir_sequences[];
extern const dx_op_record dx_pir_signal[];
extern const dx_op_record dx_pir_slicing[];
extern const dx_op_record dx_pir_sparse[];
extern const dx_op_record dx_pir_stacks[];
extern const dx_op_record dx_pir_variants[];
extern const dx_op_record dx_pir_views[];
extern const dx_op_record dx_pir_vision[];
extern const dx_op_record dx_pir_xpu[];

/* arguments.c. Paddle passes an argument as the operand `index` if the op has that, and else as the
 * attribute `name`. */

enum {
    DX_NO_OPERAND = -1
};

/* The operand is a tensor, or a list of tensors with one element each. Empty if there is neither.
 */
dx_dims dx_pir_list(dx_rule *r, const char *name, int index);

dx_expr dx_pir_integer(dx_rule *r, const char *name, int index, int64_t fallback);

/* In [0, rank), and 0 if there is none. A scalar counts as having one axis. */
int dx_pir_axis(dx_rule *r, const char *name, int index, int rank);
int dx_pir_axis_at(dx_rule *r, int64_t axis, int rank);

/* A number of any type, as an element of this dtype. */
dx_expr dx_pir_element(dx_rule *r, const char *name, int index, dx_dtype dtype);

/* One of an attribute's numbers, likewise. */
dx_expr dx_pir_element_at(dx_rule *r, const dx_attribute *numbers, uint32_t at, dx_dtype dtype);

/* The tensors of a list whose length is known; otherwise the rule gives up. */
typedef struct dx_tensors {
    const dx_shape *const *at;
    int count;
} dx_tensors;

dx_tensors dx_pir_tensors(dx_rule *r, int index);

/* Sets a result to a list of `count` tensors that are all alike. */
void dx_pir_set_list(dx_rule *r, int index, dx_expr count, dx_dtype dtype, dx_dims dims);

/* Where the channels and the spatial axes are, by the op's data_format. */
int dx_pir_channel_axis(dx_rule *r, int rank);
int dx_pir_first_spatial(dx_rule *r);

/* Whether a batch norm leaves its mean and variance as they are. */
bool dx_pir_uses_given_statistics(dx_rule *r);

/* Some kernels skip their checks for an empty operand, and give a shape that the rule does not. For
 * a pass the rule then gives up, unless none of these dims can be 0. */
void dx_pir_distrust_empty(dx_rule *r, dx_dims dims);

/* arrays.c. Like dx_operand, but a tensor array is as the latest write before the op has left it.
 */
const dx_shape *dx_pir_operand_now(dx_rule *r, int index);

/* A value of a region that has been inferred, in the inputs' symbols alone and without elements. */
const dx_shape *dx_pir_seen_from_outside(dx_rule *r, const dx_value *value);

/* Whether the op, which may be NULL, is inferred by this rule. */
static inline bool dx_pir_is_op(const dx_op *op, void (*rule)(dx_rule *r))
{
    return op && !op->def->host_rule && op->def->record.infer == rule;
}

/* signature.c. A signature lists an op's results, between semicolons:
 *
 *     $1              the dtype and dims of operand 1, which may be a list
 *     $1|2            of operand 1, or if that is omitted, of operand 2
 *     [$0[:-1], 4]    these dims, and the dtype of operand 0
 *     int32:$1        another dtype: a name, an operand's ($2:), or one that is unknown (?:)
 *     ?               nothing is known, as of the results that are not listed
 *
 * A dim is a number, an attribute, an operand's dim ($1[0]), its size or length (#1), unknown (?),
 * or several of these joined by + - * /, which apply from left to right. */
void dx_pir_by_signature(dx_rule *r);
void dx_pir_apply_signature(dx_rule *r, const char *signature);

/* Whether Paddle gives the result no type, and does not compute it. */
bool dx_pir_is_left_out(const dx_value *value);

/* The same dtype and dims, of a tensor or a list, and no elements. */
dx_shape dx_pir_without_contents(dx_rule *r, const dx_shape *like);

/* Rules that several families use. */

/* Result 0 has the first operand's dims. A variant is its dtype. */
void dx_pir_like_input(dx_rule *r);

/* Likewise all results. */
void dx_pir_all_like_input(dx_rule *r);

void dx_pir_generate_shape(dx_rule *r);

/* The dtype of a complex number's parts, and the reverse. Other dtypes stay. */
dx_dtype dx_pir_real_dtype(dx_dtype dtype);
dx_dtype dx_pir_complex_dtype(dx_dtype dtype);

/* float32 for integers and bool. Other dtypes stay. */
dx_dtype dx_pir_float_dtype(dx_dtype dtype);

#endif
