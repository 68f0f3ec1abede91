/* What the parts of shape folding share. */
#ifndef DX_PASSES_FOLD_H
#define DX_PASSES_FOLD_H

#include "analysis/analysis.h"
#include "ir/rewrite.h"

typedef struct dx_folder dx_folder;

/* A small tensor whose elements all follow from the input shapes. */
typedef struct dx_known_tensor {
    dx_dims dims;
    dx_dtype dtype;
    int count;
    bool is_constant;
    dx_expr elements[DX_MAX_ELEMENTS];
} dx_known_tensor;

/* The ops that sizes are computed with. */
typedef enum dx_size_op {
    DX_SIZE_SHAPE,
    DX_SIZE_ADD,
    DX_SIZE_SUB,
    DX_SIZE_MUL,
    DX_SIZE_DIV,
    DX_SIZE_MIN,
    DX_SIZE_MAX
} dx_size_op;

/* How one dialect writes things. New ops go before the folder's op. Each may return NULL. */
typedef struct dx_fold_dialect {
    /* Ops that change nothing if shape and dtype stay, and those that must also move no axis. */
    const char *const *resizers, *const *movers; /* NULL ends each. */
    const char *conditional, *branches[2];
    dx_value *(*constant)(dx_folder *f, const dx_known_tensor *tensor);

    /* For int64. An element is a scalar or a vector by its `rank`, and takes one op. */
    const char *(*size_op)(const dx_folder *f, dx_size_op op);
    dx_value *(*element)(dx_folder *f, dx_value *vector, int index, int rank);
    dx_value *(*concat)(dx_folder *f, dx_value *const *vectors, size_t count);
    int concat_cost; /* In ops, without constants. */

    /* Makes the op need fewer computed shapes. */
    void (*simplify_op)(dx_folder *f, bool is_a_check);

    /* Optional. Where outputs are known by name, a value under the name of the one it replaces. */
    dx_value *(*rename)(dx_folder *f, dx_value *value, const char *name);

    /* Optional. Called last, when the folded graph has been inferred. */
    void (*declare_types)(dx_graph *graph);
} dx_fold_dialect;

extern const dx_fold_dialect dx_onnx_folding, dx_pir_folding;

/* A tensor that has some size on an axis. */
typedef struct dx_size_source {
    dx_value *tensor;
    int axis;
} dx_size_source;

struct dx_folder {
    dx_analysis *analysis;
    const dx_fold_dialect *dialect;
    dx_op *op;   /* The one being folded. */
    dx_env *env; /* Has only the facts from before that op, so none justifies its own removal. */
    dx_arena arena;
    dx_names tensors, sources, parts; /* These map bytes to what has been seen or made already. */
    uint8_t *marks;                   /* By op. */
    uint32_t op_count, learned;
};

/* Under the folder's facts. */
dx_dims dx_dims_so_far(const dx_folder *f, const dx_value *value);

/* The earliest, or NULL. */
const dx_size_source *dx_source_of_size(dx_folder *f, dx_expr size);

/* fold_tensors.c */

/* False unless the value is such a tensor. */
bool dx_read_known(const dx_folder *f, const dx_value *value, dx_known_tensor *tensor);

/* The entry that all equal tensors share. */
dx_name *dx_tensor_entry(dx_folder *f, const dx_known_tensor *tensor);

/* Returns the new op's one result. */
dx_value *dx_fold_emit(dx_folder *f, const char *type, dx_value *const *operands, size_t count);

/* A constant is made once. */
dx_value *dx_fold_constant(dx_folder *f, const dx_known_tensor *tensor);
dx_value *dx_fold_integers(dx_folder *f, const dx_expr *integers, int count, int rank);

/* Its elements as a file has them. `bytes` needs room for DX_MAX_ELEMENTS of int64_t. */
void dx_pack_elements(const dx_folder *f, const dx_known_tensor *tensor, unsigned char *bytes);

/* fold_sizes.c */

/* The same tensor by the fewest ops, if that is fewer than `cost`; otherwise NULL. */
dx_value *dx_minimal_form(dx_folder *f, const dx_known_tensor *tensor, int cost);

/* Gives a reshape a constant target if it can: -1 takes the rest, and if it `copies`, 0 stands for
 * the operand's dim. */
bool dx_fold_reshape_target(dx_folder *f, bool copies);

/* fold_branches.c. Returns whether it found a branch to inline. */
bool dx_inline_branches(dx_folder *f);

/* dead_code.c */

/* Sets live[op] for what the outputs, and the ops that are set already, depend on. */
void dx_mark_live_ops(dx_analysis *analysis, uint8_t *live);
void dx_erase_dead_ops(dx_analysis *analysis, const uint8_t *live);

#endif
