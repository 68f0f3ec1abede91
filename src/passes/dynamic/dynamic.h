/* What the parts of make-dynamic share, and what a dialect tells them of its ops.
 *
 * The pass has two stages, each a walk over a graph that is inferred beforehand, the stage's
 * *source*. One frees the dims other than the batch; the other adds the batch. */
#ifndef DX_PASSES_DYNAMIC_DYNAMIC_H
#define DX_PASSES_DYNAMIC_DYNAMIC_H

#include "passes/static.h"

#include <dimex/dynamic.h>

typedef struct dx_dynamic dx_dynamic;

/* A signature labels the axes of an op's operands and results: "~...m_,~..._n->...mn".
 *
 *   a to z   the op is a map along this axis: slice i of its results follows from slice i of the
 *            operands that have the label, and from the whole of the others
 *   A to Z   these axes have one size, but the op is no map along them
 *   ...      any number of axes like a to z
 *   _ and *  one axis, and any number of axes, without a label
 *   ~        the operand may have size 1 on an axis, or lack leading axes
 *
 * The last pattern of each side also stands for all later values. */
typedef struct dx_axis_record {
    const char *types; /* Between spaces. The rest is optional. */
    const char *signature;

    /* Writes the signature, if the op has one. */
    void (*label)(dx_rule *r, dx_text *signature);

    /* For an op that holds sizes: makes it give `to` for a first operand of `from`. */
    void (*resize)(dx_dynamic *d, dx_dims from, dx_dims to);

    /* Settles what the op's constants stood for, once its operands have their free dims. */
    void (*decide)(dx_dynamic *d, dx_rule *r);

    /* Batches an op that has no fitting label, or returns false. */
    bool (*batch)(dx_dynamic *d);

    /* If set, the rows share the results that have no label, and this is the notice of that. */
    const char *sharing;
} dx_axis_record;

struct dx_axis_rules {
    const dx_axis_record *records; /* Ends with one that has no types. */

    dx_value *(*reshape)(dx_dynamic *d, dx_value *x, dx_dims from, dx_dims to);
    dx_value *(*expand)(dx_dynamic *d, dx_value *x, dx_dims from, dx_dims to);

    /* An op that runs the block that is returned once for each slice of its operands' first axis,
     * and stacks the outputs. NULL if the graph's version has none. */
    dx_block *(*for_each_row)(dx_editor *e, dx_value *const *operands, size_t count,
                              size_t result_count);
};

enum {
    DX_LABEL_COUNT = 64
};

typedef struct dx_labels {
    uint8_t of[DX_MAX_RANK]; /* 0 for none. */
    int8_t rank, added;      /* The rank includes the leading axes that broadcasting adds. */
    bool broadcasts;
} dx_labels;

typedef struct dx_axes {
    const dx_axis_record *record;  /* Never NULL, but it may be empty. */
    dx_labels *operands, *results; /* NULL if the op has no signature. */
    uint64_t maps;                 /* A bit for each label along which it is a map. */
} dx_axes;

/* Where the batch lies in a value: an axis of size n is laid out as [outer, batch, n / outer]. A
 * scalar becomes a vector. */
typedef struct dx_place {
    int axis;
    dx_expr outer; /* DX_NO_EXPR in a value that all rows share. */
} dx_place;

/* Axes that the graph needs to be of one size. */
typedef struct dx_axis_class {
    struct dx_axis_class *parent;
    dx_expr size;                     /* Once a member is free. */
    const struct dx_factors *factors; /* If a reshape has merged it from several axes. */
} dx_axis_class;

typedef struct dx_tracked {
    const dx_shape *source;
    dx_value *heir; /* If it has been replaced. */
    bool has_changed;
    bool is_constant;       /* It depends on no input. */
    dx_axis_class *classes; /* One for each axis. */
    dx_place place;
    uint32_t awkward_axes; /* A batch on one of these would have to move again. */
} dx_tracked;

struct dx_dynamic {
    dx_editor edit;
    const struct dx_axis_rules *rules;
    dx_env *env; /* Without facts, so that its expressions outlive any inference. */
    dx_op_list order;
    dx_axes *axes; /* By op. */
    DX_VEC(dx_tracked *) values;
    dx_tracked nothing; /* For an omitted operand. */
    dx_names memo;
    void *lost; /* These two stand in when memory has run out. */
    dx_axis_class no_class;
    dx_expr batch;
    dx_text message;
    dx_notice_fn *notice;
    void *user;
};

/* stage.c */

void dx_begin_stage(dx_dynamic *d, dx_analysis *analysis);
dx_status dx_end_stage(dx_dynamic *d);

static inline bool dx_is_going(const dx_dynamic *d)
{
    return d->edit.status == DX_OK && !d->edit.ctx->out_of_memory;
}

/* Takes NULL, and new values, whose source is absent. */
dx_tracked *dx_track(dx_dynamic *d, const dx_value *value);
dx_dims dx_source_dims(dx_dynamic *d, const dx_value *value);

/* Gives `heir` the name, the users and the tracked state of `value`. */
void dx_hand_over(dx_dynamic *d, dx_value *value, dx_value *heir);

/* A slot that starts as NULL. Each kind of key starts with a number of its own. */
typedef enum dx_memo_kind {
    DX_MEMO_AXIS,
    DX_MEMO_SHAPE,
    DX_MEMO_SIZE,
    DX_MEMO_VECTOR,
    DX_MEMO_PLACED,
    DX_MEMO_FREE_SIZES,
    DX_MEMO_FACTORS,
    DX_MEMO_RECORD,
    DX_MEMO_NOTICE,
    DX_MEMO_FACT,
    DX_MEMO_ROW
} dx_memo_kind;

void **dx_memo(dx_dynamic *d, dx_memo_kind kind, const uint32_t *key, int count);

/* These two continue the name of the editor's op, if there is one. In the text, $v stands for the
 * next argument as a value, $e as an expression, $d as dx_dims, $i as an int and $s as a string. */
void dx_notify(dx_dynamic *d, const char *text, ...);
void dx_refuse(dx_dynamic *d, const char *text, ...);

/* labels.c */

dx_axes dx_label_axes(dx_dynamic *d, const dx_op *op);

/* The axis of the labels' rank, or -1. */
int dx_labelled_axis(const dx_labels *labels, int label);

/* With the leading axes that broadcasting adds. */
dx_dims dx_labelled_dims(const dx_labels *labels, dx_dims dims);

/* sizes.c */

dx_expr dx_size_product(dx_dynamic *d, dx_dims dims, int from, int to);

/* DX_NO_EXPR unless `divisor` divides it whatever the symbols are. */
dx_expr dx_exact_quotient(dx_dynamic *d, dx_expr size, dx_expr divisor);

bool dx_are_same_dims(dx_dims a, dx_dims b);
bool dx_is_positive(dx_dynamic *d, dx_expr size);

/* Lets later ops read these sizes from the value. */
void dx_offer_sizes(dx_dynamic *d, dx_value *value, dx_dims dims);

/* An int64 vector, or with a rank of 0 a scalar, that a run computes if it is not constant. */
dx_value *dx_emit_sizes(dx_dynamic *d, dx_dims sizes, int rank);

/* places.c: dims are those of one row. */

void dx_set_place(dx_dynamic *d, dx_value *value, dx_place place);
dx_dims dx_batched_dims(dx_dynamic *d, dx_dims row, dx_place place);

/* The product of all that lies before the batch, in row-major order. */
dx_expr dx_flat_place(dx_dynamic *d, dx_dims row, dx_place place);

/* The best place at a flat one. Its `outer` is DX_NO_EXPR if there is none. */
dx_place dx_place_at(dx_dynamic *d, dx_dims row, dx_expr flat, uint32_t awkward_axes);

/* The value as rows of `row` with the batch at `place`. Against the value's own, these dims may add
 * leading axes, and widen that place's axis from 1. A shared value is repeated. */
dx_value *dx_bring_to(dx_dynamic *d, dx_value *value, dx_dims row, dx_place place);

/* The same, with the batch as a new first axis. */
dx_value *dx_lift(dx_dynamic *d, dx_value *value);

/* For a `result` that has the rows of `old`, with the batch as a new axis: merges that into one of
 * the row's, in a value that takes over from `old`. */
void dx_lower(dx_dynamic *d, dx_value *old, dx_value *result, int axis);

/* Makes the editor's op, a reshape or the like, turn `from` into `to`. */
void dx_reshape_to(dx_dynamic *d, dx_dims from, dx_dims to);

/* batch.c and batch_rows.c */

void dx_add_batch(dx_dynamic *d);
void dx_run_row_by_row(dx_dynamic *d);

static inline bool dx_is_batched(dx_dynamic *d, const dx_value *value)
{
    return dx_track(d, value)->place.outer != DX_NO_EXPR;
}

/* free_dims.c */

/* The inputs have their new types already. */
void dx_free_dims(dx_dynamic *d);

/* With the dims that have been freed. The value's op must have been visited. */
dx_dims dx_freed_dims(dx_dynamic *d, const dx_value *value);

/* Whether the axis has another size than in the source. */
bool dx_is_free(dx_dynamic *d, const dx_value *value, int axis);

/* The free size that an axis of the op's first result stood for, as the axes that it meets show.
 * If none does, it is the source's, unless a free dim had that size too: that is refused. */
dx_expr dx_size_meant(dx_dynamic *d, int axis);

/* Makes the op give these dims, if they are not the source's, and says so. */
void dx_decide_dims(dx_dynamic *d, dx_dims dims);

/* free_constants.c: for an operand that the source has cut to the size of an axis now free. */
void dx_free_operand(dx_dynamic *d, uint32_t index, dx_dims dims);

/* axis_classes.c */

void dx_find_classes(dx_dynamic *d);
dx_axis_class *dx_class_of(dx_dynamic *d, const dx_value *value, int axis);
void dx_note_free_size(dx_dynamic *d, const dx_value *value, int axis, dx_expr size);

/* How many of the free dims so far were `source`, counted up to 2, and one of them. Unless `like`
 * is DX_NO_EXPR, only those count that have no other symbols than it has. */
int dx_find_free_sizes(dx_dynamic *d, dx_expr source, dx_expr like, dx_expr *size);

/* free_reshapes.c */
void dx_free_reshape(dx_dynamic *d);

#endif
