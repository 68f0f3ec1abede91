/* What the guards do not say: where they fall short, and what else a run needs. */
#ifndef DX_ANALYSIS_NOTES_H
#define DX_ANALYSIS_NOTES_H

#include "analysis/analysis.h"

typedef enum dx_note_kind {
    DX_NOTE_UNCHECKED, /* The op may fail although the guards hold. The reason's text says why. */
    DX_NOTE_ADVICE,    /* Other runtimes may need the condition. */
    DX_NOTE_CONTENTS   /* The input's elements lie between the reason's `a` and `b`. */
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

#endif
