/* What the parts of shape folding share. */
#ifndef DX_PASSES_FOLD_H
#define DX_PASSES_FOLD_H

#include "passes/walk.h"

typedef struct dx_folder dx_folder;

/* A small tensor whose elements all follow from the input shapes. */
typedef struct dx_known_tensor {
    dx_dims dims;
    dx_dtype dtype;
    int count;
    bool is_constant;
    dx_expr elements[DX_MAX_ELEMENTS];
} dx_known_tensor;

/* A tensor that has some size on an axis. */
typedef struct dx_size_source {
    dx_value *tensor;
    int axis;
} dx_size_source;

struct dx_folder {
    dx_editor edit; /* Its op is the one being folded. */
    dx_env *env;    /* Has only the facts from before that op, so none justifies its own removal. */
    dx_names tensors, sources, parts; /* These map bytes to what has been seen or made already. */
    uint8_t *marks;                   /* By op. */
    uint32_t op_count, learned;
    bool may_grow;
    bool is_frugal; /* It writes no new forms of symbolic shapes. */
};

/* dx_pass_fold. If it `may_grow`, it keeps whatever it has folded, even if that takes more ops. */
dx_status dx_fold(dx_analysis *analysis, bool may_grow);

/* Under the folder's facts. */
dx_dims dx_dims_so_far(const dx_folder *f, const dx_value *value);

/* The earliest, or NULL. */
const dx_size_source *dx_source_of_size(dx_folder *f, dx_expr size);

/* fold_tensors.c */

/* False unless the value is such a tensor. */
bool dx_read_known(const dx_folder *f, const dx_value *value, dx_known_tensor *tensor);

/* The entry that all equal tensors share. */
dx_name *dx_tensor_entry(dx_folder *f, const dx_known_tensor *tensor);

/* The constant that equals a tensor of numbers, or NULL if the dialect has none. It is made once,
 * unless `value`, which has these elements, is such a constant already. */
dx_value *dx_fold_constant(dx_folder *f, const dx_known_tensor *tensor, dx_value *value);

/* The same for an int64 vector, or with a rank of 0 a scalar. */
dx_value *dx_fold_integers(dx_folder *f, const dx_expr *integers, int count, int rank);

/* fold_sizes.c */

/* The same tensor by the fewest ops, if that is fewer than `cost`; otherwise NULL. */
dx_value *dx_minimal_form(dx_folder *f, const dx_known_tensor *tensor, int cost);

/* Gives a reshape a constant target if it can: -1 takes the rest, and if it `copies`, 0 stands for
 * the operand's dim. One that `is_a_check` gets only a target that checks the same. */
bool dx_fold_reshape_target(dx_folder *f, bool copies, bool is_a_check);

/* fold_branches.c. Returns whether it found a branch to inline. */
bool dx_inline_branches(dx_editor *e);

#endif
