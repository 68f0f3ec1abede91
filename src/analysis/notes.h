/* What the guards do not say: where they fall short, and what else a run needs. */
#ifndef DX_ANALYSIS_NOTES_H
#define DX_ANALYSIS_NOTES_H

#include "analysis/analysis.h"

typedef enum dx_note_kind {
    DX_NOTE_UNCHECKED, /* The op may fail although the guards hold. The reason's text says why. */
    DX_NOTE_ADVICE,    /* Other runtimes may need the condition. */
    DX_NOTE_CONTENTS,  /* The input's elements lie between the reason's `a` and `b`. */
    DX_NOTE_TRUSTED,   /* The shapes rest on what the reason's text says of this type of op. */
    DX_NOTE_TRIPS      /* The reason's `a` and `b` are a dx_trips. */
} dx_note_kind;

typedef struct dx_note {
    dx_note_kind kind;
    const dx_op *op;
    dx_expr condition;
    dx_reason reason;
    const dx_value *input;
} dx_note;

typedef DX_VEC(dx_note) dx_note_list;

/* Those of one kind for the ops that have been inferred, in graph order. An op is unchecked at most
 * once, and other notes that say the same are listed once. The caller frees the items. */
dx_note_list dx_notes_of(dx_analysis *analysis, dx_note_kind kind);

/* How many times a loop's body runs, and the symbol for the number of a trip, from 0. */
typedef struct dx_trips {
    dx_expr count, number;
} dx_trips;

/* The count is DX_NO_EXPR if it is unknown, or the op is no loop. */
void dx_note_trips(dx_rule *r, dx_trips trips);
dx_trips dx_trips_of(const dx_analysis *analysis, const dx_op *op);

#endif
