/* Graphs of tensor operations, and how to build them.
 *
 * A graph owns its blocks, ops and values, which stay valid until it is freed. The builder copies
 * what it is given. Op types are ONNX's, with any domain but the default in front: "Reshape",
 * "com.microsoft.Attention". Functions pass NULL on. */
#ifndef DIMEX_IR_H
#define DIMEX_IR_H

#include <dimex/expr.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_graph dx_graph;
typedef struct dx_block dx_block;
typedef struct dx_op dx_op;
typedef struct dx_value dx_value;

/* Numbered as in ONNX. */
typedef enum dx_dtype {
    DX_DTYPE_UNKNOWN = 0,
    DX_FLOAT32 = 1,
    DX_UINT8 = 2,
    DX_INT8 = 3,
    DX_UINT16 = 4,
    DX_INT16 = 5,
    DX_INT32 = 6,
    DX_INT64 = 7,
    DX_STRING = 8,
    DX_BOOL = 9,
    DX_FLOAT16 = 10,
    DX_FLOAT64 = 11,
    DX_UINT32 = 12,
    DX_UINT64 = 13,
    DX_COMPLEX64 = 14,
    DX_COMPLEX128 = 15,
    DX_BFLOAT16 = 16,
    DX_FLOAT8_E4M3FN = 17,
    DX_FLOAT8_E4M3FNUZ = 18,
    DX_FLOAT8_E5M2 = 19,
    DX_FLOAT8_E5M2FNUZ = 20,
    DX_UINT4 = 21,
    DX_INT4 = 22,
    DX_FLOAT4_E2M1FN = 23,
    DX_FLOAT8_E8M0FNU = 24,
    DX_UINT2 = 25,
    DX_INT2 = 26,
    DX_FLOAT6_E2M3FN = 27,
    DX_FLOAT6_E3M2FN = 28
} dx_dtype;

enum {
    DX_UNKNOWN_RANK = -1
};

/* NumPy's name, or NULL for an unknown dtype. */
DX_API const char *dx_dtype_name(dx_dtype dtype);

/* Building */

DX_API dx_graph *dx_graph_new(dx_context *ctx);
DX_API void dx_graph_free(dx_graph *graph);

/* The version that ops added later follow; "" is ONNX's own domain. The default is the newest. */
DX_API dx_status dx_graph_set_opset(dx_graph *graph, const char *domain, int version);

/* The top-level block, whose inputs and outputs are the graph's. */
DX_API dx_block *dx_graph_block(dx_graph *graph);

/* A dim of DX_NO_EXPR gets a symbol of its own. */
DX_API dx_value *dx_block_add_input(dx_block *block, const char *name, dx_dtype dtype, int rank,
                                    const dx_expr *dims);

/* `data` is row-major, in the dtype's own width, and may be NULL. Only small tensors are read. */
DX_API dx_value *dx_block_add_constant(dx_block *block, const char *name, dx_dtype dtype, int rank,
                                       const int64_t *dims, const void *data);

/* A failed lookup gives NULL, which as an optional operand would pass for an omitted one. From this
 * call on, that is an error. The result stands for an omitted operand instead, and for nothing
 * else. */
DX_API dx_value *dx_graph_refuse_null_operands(dx_graph *graph);

/* Until then, a NULL operand is an omitted optional one. `name` may be NULL. */
DX_API dx_op *dx_block_add_op(dx_block *block, const char *type, const char *name,
                              dx_value *const *operands, size_t operand_count, size_t result_count);

DX_API dx_status dx_block_add_output(dx_block *block, dx_value *value);

DX_API dx_status dx_op_set_int(dx_op *op, const char *name, int64_t value);
DX_API dx_status dx_op_set_ints(dx_op *op, const char *name, const int64_t *values, size_t count);
DX_API dx_status dx_op_set_float(dx_op *op, const char *name, double value);
DX_API dx_status dx_op_set_floats(dx_op *op, const char *name, const double *values, size_t count);
DX_API dx_status dx_op_set_string(dx_op *op, const char *name, const char *value);
DX_API dx_status dx_op_set_tensor(dx_op *op, const char *name, dx_dtype dtype, int rank,
                                  const int64_t *dims, const void *data);

/* A nested block, such as "then_branch". Its ops may use the values of the blocks around it. */
DX_API dx_block *dx_op_add_block(dx_op *op, const char *name);

DX_API dx_status dx_value_set_name(dx_value *value, const char *name);

/* Sets an input's type. On an op's result it is an annotation, believed only if the op has no rule.
 */
DX_API dx_status dx_value_set_type(dx_value *value, dx_dtype dtype, int rank, const dx_expr *dims);

/* Looking around. An index out of range gives NULL. */

/* Among the values of the top-level block. */
DX_API dx_value *dx_graph_find_value(dx_graph *graph, const char *name);

DX_API size_t dx_block_input_count(const dx_block *block);
DX_API dx_value *dx_block_input(const dx_block *block, size_t index);
DX_API size_t dx_block_output_count(const dx_block *block);
DX_API dx_value *dx_block_output(const dx_block *block, size_t index);
DX_API size_t dx_block_op_count(const dx_block *block);
DX_API dx_op *dx_block_op(const dx_block *block, size_t index);

DX_API const char *dx_op_type(const dx_op *op);
DX_API const char *dx_op_name(const dx_op *op); /* "" if it has none. */
DX_API size_t dx_op_operand_count(const dx_op *op);
DX_API dx_value *dx_op_operand(const dx_op *op, size_t index);
DX_API size_t dx_op_result_count(const dx_op *op);
DX_API dx_value *dx_op_result(const dx_op *op, size_t index);

/* NULL if the op has no such attribute. A single number reads as a list of one. */
DX_API const int64_t *dx_op_get_ints(const dx_op *op, const char *name, size_t *count);
DX_API const double *dx_op_get_floats(const dx_op *op, const char *name, size_t *count);
DX_API const char *dx_op_get_string(const dx_op *op, const char *name);
DX_API dx_block *dx_op_get_block(const dx_op *op, const char *name);

DX_API const char *dx_value_name(const dx_value *value); /* "" if it has none. */
DX_API dx_op *dx_value_op(const dx_value *value);        /* NULL for an input or a constant. */
DX_API dx_dtype dx_value_dtype(const dx_value *value);   /* As declared. */

/* As reports call them: the name, or a stand-in for it. Free the result with dx_string_free. */
DX_API char *dx_op_label(const dx_op *op);
DX_API char *dx_value_label(const dx_value *value);

/* The names of an op's attributes, its blocks among them. Each answers to at most one of the
 * dx_op_get functions, and one that holds a type to none. */
DX_API const char *dx_op_attribute_name(const dx_op *op, size_t index);
DX_API const char *const *dx_op_get_strings(const dx_op *op, const char *name, size_t *count);

/* Constants. fold.h has dx_tensor_read, which gives their contents. */

typedef struct dx_tensor dx_tensor;

DX_API dx_value *dx_block_constant(const dx_block *block, size_t index);

/* NULL unless it is a constant of a block, or an attribute that holds a tensor. */
DX_API dx_tensor *dx_value_tensor(const dx_value *value);
DX_API dx_tensor *dx_op_get_tensor(const dx_op *op, const char *name);

DX_API dx_dtype dx_tensor_dtype(const dx_tensor *tensor);
DX_API int dx_tensor_rank(const dx_tensor *tensor);
DX_API int64_t dx_tensor_dim(const dx_tensor *tensor, int axis); /* -1 if there is no such axis. */

#ifdef __cplusplus
}
#endif
#endif
