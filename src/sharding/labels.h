/* Along which axes an op can be cut into parts that devices compute on their own. */
#ifndef DX_SHARDING_LABELS_H
#define DX_SHARDING_LABELS_H

#include "analysis/analysis.h"

/* As in an einsum, axes with one label go together. The result's axes are labelled by their
 * numbers, and the axes that the op reduces from DX_FIRST_REDUCED on. */
enum {
    DX_UNLABELLED = -1, /* Each device needs all of it. */
    DX_FIRST_REDUCED = DX_MAX_RANK,
    DX_MAX_LABELS = 2 * DX_MAX_RANK,
    DX_MAX_LABELLED = 5 /* Operands: as many as a formula has. */
};

typedef struct dx_op_labels {
    int16_t of[DX_MAX_LABELLED][DX_MAX_RANK]; /* By operand and axis. */
    uint32_t splittable;                      /* A bit for each label. */
    bool is_mean;                             /* Its parts must be of one size. */
} dx_op_labels;

/* False if nothing is known of the op, which has been inferred. */
bool dx_label_op(dx_analysis *analysis, const dx_op *op, dx_op_labels *labels);

#endif
