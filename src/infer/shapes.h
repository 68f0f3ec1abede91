/* The shape functions that all dialects share. A rule unpacks its op and calls one of these.
 * Those that return nothing set result 0, with its elements where they are tracked. */
#ifndef DX_INFER_SHAPES_H
#define DX_INFER_SHAPES_H

#include "infer/scalar.h"

/* dims.c */

/* Of dims[from:to]. */
dx_expr dx_product(dx_rule *r, dx_dims dims, int from, int to);

/* The condition that some dim is 0. */
dx_expr dx_is_empty(dx_rule *r, dx_dims dims);

/* Bit i for each axis i in the list. Gives up unless all are constants. */
uint32_t dx_axis_mask(dx_rule *r, dx_dims axes, int rank);

/* The index-th axis of the list, which when empty stands for all axes in order. */
int dx_listed_axis(dx_rule *r, dx_dims axes, int index, int rank);

void dx_require_size(dx_rule *r, dx_expr size);
void dx_require_sizes(dx_rule *r, dx_dims sizes);

/* `why` is a reason's text, in which $1 is `e`. */
void dx_require_positive(dx_rule *r, dx_expr e, const char *why);

/* Returns the dims, each from whichever side knows it. */
dx_dims dx_require_same_dims(dx_rule *r, dx_dims a, dx_dims b);

/* The same for an operand that may be omitted, or of unknown rank. DX_NO_EXPR allows any size. */
dx_dims dx_require_operand(dx_rule *r, int index, dx_dims dims);

/* All operands. NULL when memory runs out, which stops the rule. */
const dx_shape *const *dx_tensor_operands(dx_rule *r);

/* Whether the operand is a list whose length is not a constant. */
bool dx_has_open_length(dx_rule *r, int index);

/* A dx_list_argument that must have this length. */
dx_dims dx_list_of_length(dx_rule *r, const char *name, int index, int length);

/* The element of a tensor that has just one, as an integer. */
dx_expr dx_operand_integer(dx_rule *r, int index);

bool dx_are_constants(dx_dims list);

/* Requires that `divisor` divides `size`, and returns the quotient. */
dx_expr dx_split_evenly(dx_rule *r, dx_expr size, dx_expr divisor);

/* `e`, which matters only when the condition holds. */
dx_expr dx_simplify_given(dx_env *env, dx_expr condition, dx_expr e);

/* checks.c. An operand that is omitted passes each of these. */

#define DX_UNKNOWN_AXES "has axes that are not known"

/* Leaves the op unchecked unless it has a form that its rule is complete for. */
void dx_cover_only(dx_rule *r, bool is_covered);

/* That form has rank 1 for the operands from `first` on. */
void dx_cover_vectors(dx_rule *r, int first);

/* For a condition that is enough for the op to run, but that some runs do without. It is no guard:
 * the op is unchecked unless it is known to hold. */
void dx_expect(dx_rule *r, dx_expr condition);
void dx_expect_dims(dx_rule *r, int index, dx_dims dims);

/* The operand is a scalar, or a vector of 1 or of `count` elements. */
void dx_expect_one_or(dx_rule *r, int index, dx_expr count);

/* For what the runtime needs and the specification does not. A model that cannot meet it is still
 * valid and has shapes, so the op is then only unchecked. */
void dx_require_supported(dx_rule *r, dx_expr condition, dx_reason reason);

/* For what the runtime may or may not check of a tensor with these dims if that is empty. */
void dx_require_unless_empty(dx_rule *r, dx_dims dims, dx_expr condition, dx_reason reason);

void dx_require_one_element(dx_rule *r, int index);

/* Each element of the operand is from 0 to `size`, unless `unless` holds. */
void dx_require_lengths(dx_rule *r, int index, dx_expr size, dx_expr unless);

/* elements.c */

/* Element (i, j, ...) of a result is the source's element offset + i*strides[0] + ... */
typedef struct dx_view {
    int offset;
    int strides[DX_MAX_RANK];
} dx_view;

/* These two need a shape whose elements are tracked. */
dx_view dx_dense_view(const dx_shape *shape);
dx_view dx_broadcast_view(const dx_shape *shape, int rank);

/* Fills `out` with as many elements as `result` has. */
void dx_read_view(const dx_shape *source, dx_view view, const dx_shape *result, dx_expr *out);

void dx_copy_view(dx_rule *r, int index, const dx_shape *source, dx_view view);

/* Where a result's element comes from, along one axis: an index of the source, or -1 for `fill`. */
typedef int dx_index_map_fn(const void *user, int axis, int index, int size);

/* Sets the elements of result 0, which has the source's rank, for moves that no view describes. */
void dx_map_elements(dx_rule *r, const dx_shape *source, dx_index_map_fn *map, const void *user,
                     dx_expr fill);

/* Of shape->dims[from:to], for a shape that has tracked elements and is not empty. */
int dx_static_product(const dx_shape *shape, int from, int to);

/* Where an index, perhaps negative, is on an axis; -1 if that is unknown or outside. */
int dx_static_index(dx_expr index, dx_expr size);

dx_extrema dx_merge_extrema(dx_rule *r, dx_extrema a, dx_extrema b);

/* Over the whole tensor. */
dx_extrema dx_extrema_of(dx_rule *r, const dx_shape *shape);

/* Over the elements at one position of the last axis. */
dx_extrema dx_column_extrema(dx_rule *r, const dx_shape *shape, int column);

/* For a result that has all of the source's values and no others. */
void dx_keep_extrema(dx_rule *r, int index, const dx_shape *source);

/* For a result that has the source's elements in the same order. */
void dx_keep_elements(dx_rule *r, int index, const dx_shape *source);

/* Masks start as all 0 or all 1, in any dtype. A bit is DX_ZERO, DX_ONE or for neither DX_NO_EXPR.
 * The last is for a result whose elements are not tracked. */
dx_expr dx_as_bit(const dx_rule *r, dx_expr element, dx_dtype dtype);
dx_expr dx_uniform_bit(const dx_rule *r, const dx_shape *shape);
void dx_set_uniform_bit(dx_rule *r, int index, dx_expr bit);

/* elementwise.c */

dx_dims dx_broadcast_dims(dx_rule *r, dx_dims a, dx_dims b);

/* Requires that `from` broadcasts to `to` without changing it. */
void dx_require_broadcasts_to(dx_rule *r, dx_dims from, dx_dims to);

void dx_infer_unary(dx_rule *r, dx_operator op);

/* Broadcasts all operands, and folds `op` over them. */
void dx_infer_elementwise(dx_rule *r, dx_operator op);

void dx_infer_where(dx_rule *r);
void dx_infer_cast(dx_rule *r, dx_dtype to);
void dx_infer_expand(dx_rule *r, const dx_shape *x, dx_dims target);

/* Unlike an expansion, this never broadcasts the target. */
void dx_infer_broadcast_to(dx_rule *r, const dx_shape *x, dx_dims target);

void dx_infer_tile(dx_rule *r, const dx_shape *x, dx_dims repeats);

/* generate.c. The result's dtype is set, and the numbers are elements of it. */

void dx_infer_fill(dx_rule *r, dx_dims dims, dx_expr fill);
void dx_infer_range(dx_rule *r, dx_dtype dtype, dx_expr start, dx_expr limit, dx_expr delta);

/* reshape.c */

/* A target of -1 takes what is left; 0 copies the source's dim if `zero_copies`. */
void dx_infer_reshape(dx_rule *r, const dx_shape *x, dx_dims target, bool zero_copies);

void dx_infer_squeeze(dx_rule *r, const dx_shape *x, dx_dims axes);
void dx_infer_unsqueeze(dx_rule *r, const dx_shape *x, dx_dims axes);

/* No permutation reverses the axes. */
void dx_infer_transpose(dx_rule *r, const dx_shape *x, dx_dims permutation);

/* slice.c */

typedef struct dx_slice {
    dx_expr start, end,
        step; /* As in Python. An end of INT64_MAX is the last in step's direction. */
} dx_slice;

/* slices[i] is for axis i; a step of DX_ZERO leaves that axis whole. */
void dx_infer_slice(dx_rule *r, const dx_shape *x, const dx_slice *slices);

/* For a rule with a dx_pattern: tells a pass the axis. */
void dx_move_along(dx_rule *r, int axis);

/* The same for a pad, with the sizes in front of each axis. See dx_motion for the last two. */
void dx_pad_by(dx_rule *r, dx_dims before, dx_padding padding, int operand, double value);

void dx_infer_concat(dx_rule *r, const dx_shape *const *parts, int count, int64_t axis);

/* The dims that parts of this rank share, as they must unless they are empty. `free_axis`, which
 * may be -1, is left out. */
dx_dims dx_shared_dims(dx_rule *r, const dx_shape *const *parts, int count, int rank,
                       int free_axis);

/* Sets one result per size. */
void dx_infer_split(dx_rule *r, const dx_shape *x, int axis, const dx_expr *sizes, int count);

void dx_infer_gather(dx_rule *r, const dx_shape *x, const dx_shape *indices, int64_t axis);

/* Requires that indices with these extrema fit an axis of this size, unless `unless` holds. */
void dx_require_indices(dx_rule *r, dx_extrema indices, dx_expr size, dx_expr unless);

enum {
    DX_ALL_COLUMNS = -1
};

/* The same for an operand, or one column of its last axis, whatever is known of its elements. */
void dx_require_index_operand(dx_rule *r, int operand, int column, dx_expr size, dx_expr unless);

/* progression.c */

/* Element i, in row-major order, is first + i*step. There is none if `first` is DX_NO_EXPR. */
typedef struct dx_progression {
    dx_expr first;
    int64_t step;
} dx_progression;

dx_progression dx_progression_of(const dx_shape *shape);

/* The others set what follows for result 0, whose dims and dtype are set. The step is not 0. */
void dx_set_progression(dx_rule *r, dx_progression progression);

/* For a slice along this axis alone. */
void dx_slice_progression(dx_rule *r, const dx_shape *x, int axis, dx_expr first, dx_expr step);

/* For indices whose elements are tracked. */
void dx_gather_progression(dx_rule *r, const dx_shape *x, const dx_shape *indices, int axis);

/* For two vectors end to end. */
void dx_prefix_progression(dx_rule *r, const dx_shape *head, const dx_shape *tail);

/* For an elementwise op on integers. */
void dx_combine_progressions(dx_rule *r, dx_operator op, const dx_shape *a, const dx_shape *b);

/* For the running sums along an axis of integers. Only equal ones give anything. */
void dx_accumulate_progression(dx_rule *r, const dx_shape *x, int axis, bool is_exclusive,
                               bool is_reversed);

/* reduce.c */

dx_dims dx_reduce_dims(dx_dims dims, uint32_t axes, bool keep_dims);
void dx_infer_reduce(dx_rule *r, const dx_shape *x, uint32_t axes, bool keep_dims, dx_operator op);

/* window.c */

typedef struct dx_window {
    dx_expr kernel, stride, dilation, pad_before, pad_after;
    bool same; /* The pads are whatever gives ceil(size / stride) positions. */
    bool ceil; /* A last window may overhang, if it starts before the trailing pad. */
} dx_window;

/* How many elements the window covers, gaps included. */
dx_expr dx_window_reach(dx_rule *r, dx_window window);

/* How many places the window has on an axis. */
dx_expr dx_window_positions(dx_rule *r, dx_expr size, dx_window window);

/* The size that a transposed convolution gives. */
dx_expr dx_window_span(dx_rule *r, dx_expr positions, dx_window window, dx_expr extra);

/* matmul.c */

/* As numpy.matmul. */
dx_dims dx_matmul_dims(dx_rule *r, dx_dims a, dx_dims b);

dx_dims dx_einsum_dims(dx_rule *r, const char *equation, const dx_shape *const *terms, int count);

#endif
