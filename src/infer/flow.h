/* Branches, loops and sequences, as all dialects share them. */
#ifndef DX_INFER_FLOW_H
#define DX_INFER_FLOW_H

#include "analysis/scope.h"
#include "infer/shapes.h"

/* join.c */

/* What holds of a value that is `then` when the condition holds, and `otherwise` when not. With a
 * condition of DX_NO_EXPR, that is what the two have in common. */
const dx_shape *dx_join(dx_rule *r, dx_expr condition, const dx_shape *then,
                        const dx_shape *otherwise);
dx_outcome dx_join_outcomes(dx_rule *r, dx_expr condition, const dx_outcome *then,
                            const dx_outcome *otherwise);

/* Sets all results. The blocks have no inputs, and an output for each result. */
void dx_infer_branches(dx_rule *r, dx_expr condition, const dx_block *then,
                       const dx_block *otherwise);

/* These two live as long as the analysis. When memory runs out they are absent. */
const dx_shape *dx_keep_shape(dx_rule *r, dx_shape shape);
const dx_shape *dx_new_tensor(dx_rule *r, dx_dtype dtype, dx_dims dims);

/* Of unknown rank. It also stands for a value that is not known to be a tensor. */
static inline dx_shape dx_unknown_tensor(dx_dtype dtype)
{
    return (dx_shape){.kind = DX_SHAPE_TENSOR, .dtype = (uint8_t)dtype, .rank = DX_UNKNOWN_RANK};
}

/* loop.c */

/* The body's inputs are the trip's number if there is a counter, then the carried values, then any
 * that have one shape on all trips. Its outputs are the condition if there is one, then the carried
 * values, then any others. The op's results start with the carried values, and it has at least one.
 */
typedef struct dx_loop {
    const dx_block *body;
    const dx_shape *const *inputs; /* For the first trip. */
    int carried_count;
    bool has_counter, has_condition;
    bool carries_condition; /* The body gets it too, just before the carried values. */
    bool stacks_outputs;    /* The result after the carried values has the trips on its axis 0. */
    dx_expr enters;         /* The condition before the first trip. */
    bool has_limit;
    dx_expr limit;
} dx_loop;

typedef struct dx_loop_result {
    dx_expr trips;       /* DX_NO_EXPR if unknown. */
    dx_outcome *carried; /* After the last trip. NULL if the rule has stopped. */
    dx_outcome *others;  /* On the first trip. NULL if there is none. */
} dx_loop_result;

dx_loop_result dx_infer_loop(dx_rule *r, const dx_loop *loop);

/* sequence.c. Those that return nothing set result 0. */

/* One of which nothing is known gives an unknown length and item. */
const dx_shape *dx_sequence_operand(dx_rule *r, int index);

/* Of `length` items that all fit `item`. */
dx_shape dx_uniform_sequence(dx_rule *r, dx_expr length, const dx_shape *item);

dx_shape dx_listed_sequence(dx_rule *r, const dx_shape *const *items, int count);

/* A position may count from the end. */
void dx_infer_item(dx_rule *r, const dx_shape *sequence, dx_expr position);
void dx_infer_insert(dx_rule *r, const dx_shape *sequence, dx_expr position, const dx_shape *item);
void dx_infer_erase(dx_rule *r, const dx_shape *sequence, dx_expr position);

/* Into items of size `chunk`, and a last one with what is left. */
void dx_infer_chunks(dx_rule *r, const dx_shape *x, int axis, dx_expr chunk);

/* Into an item for each element of the vector `sizes`. */
void dx_infer_pieces(dx_rule *r, const dx_shape *x, int axis, const dx_shape *sizes);

void dx_infer_unstack(dx_rule *r, const dx_shape *x, int axis);
void dx_infer_stack_items(dx_rule *r, const dx_shape *sequence, int64_t axis);
void dx_infer_concat_items(dx_rule *r, const dx_shape *sequence, int64_t axis);

#endif
