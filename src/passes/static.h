/* What the parts of make-static share. Each part is one sweep over an inferred graph. A value that
 * a sweep makes has no shape until the next one. */
#ifndef DX_PASSES_STATIC_H
#define DX_PASSES_STATIC_H

#include "passes/array.h"
#include "passes/walk.h"

/* What a dialect gives the pass. */
typedef struct dx_static_builders {
    const dx_evaluator *(*evaluator_of)(const dx_op *op); /* NULL if it has none. */

    dx_value *(*reshape)(dx_editor *e, dx_value *x, const dx_array *like); /* Not empty. */
    dx_value *(*transpose)(dx_editor *e, dx_value *x, const int64_t *from, int rank);

    /* Spells the editor's op in a way that pins fewer values, if there is one. */
    void (*unpin)(dx_editor *e);

    /* Replaces the editor's op, perhaps with its neighbours, if fewer ops compute the same. */
    void (*shorten)(dx_editor *e);
} dx_static_builders;

/* static_constants.c */

/* A constant of any size in the block of the editor's op. */
dx_value *dx_emit_array(dx_editor *e, const dx_array *array);

/* Replaces the values that follow from constants and shapes. Says in `notes` which ones stay. */
void dx_make_constants(dx_editor *e, const dx_walk *walk, size_t max_bytes, dx_text *notes);

/* static_merging.c */
void dx_merge_equal_ops(dx_editor *e, const dx_walk *walk);

/* static_layouts.c: for the chain of reshapes and transposes that ends with the editor's op. */
void dx_shorten_layout_chain(dx_editor *e);

#endif
