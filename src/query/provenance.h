/* Where a dim or an element came from.
 *
 * Inference records nothing for this. Instead an op's rule is run again with each dim and element
 * of its operands hidden in turn: those that change the answer are its sources. */
#ifndef DX_QUERY_PROVENANCE_H
#define DX_QUERY_PROVENANCE_H

#include "analysis/analysis.h"

enum {
    DX_THE_RANK = -1, /* In place of an axis. */
    DX_MAX_STEPS = 256
};

typedef struct dx_place {
    const dx_value *value;
    int index;
    bool is_element;
} dx_place;

typedef struct dx_step {
    dx_place place;
    uint32_t carried; /* By how many ops it is then passed on unchanged. */
    bool is_loss;     /* Its op could not tell it. */
} dx_step;

/* Each step comes after its sources. */
typedef struct dx_chain {
    dx_step steps[DX_MAX_STEPS];
    int count, started;
} dx_chain;

/* Adds the steps that lead to a place whose value has been inferred. */
void dx_trace(dx_analysis *analysis, dx_place place, dx_chain *chain);

/* What stood there when its op had just run. For a float, its handle. */
dx_expr dx_first_at(const dx_analysis *analysis, dx_place place);

/* The first place among an op's operands that has this expression; its value is NULL if none has.
 */
dx_place dx_find_operand_place(dx_analysis *analysis, const dx_op *op, dx_expr e);

/* The rank or dim of a value that its own op could not tell; the place's value is NULL if none. */
dx_place dx_loss_in(dx_analysis *analysis, const dx_value *value);

#endif
