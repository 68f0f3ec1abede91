/* A comparison of two graphs, while it is made and as the reports read it. */
#ifndef DX_QUERY_DIFF_H
#define DX_QUERY_DIFF_H

#include "query/contract.h"

#include <dimex/diff.h>

enum {
    DX_FINDING_KINDS = DX_FINDING_ASSUMPTION + 1
};

struct dx_diff {
    dx_analysis *analysis; /* The first graph's. */
    dx_arena arena;
    DX_VEC(const char *) findings[DX_FINDING_KINDS];
    DX_VEC(const dx_shape *) witness; /* By input of the first graph. Empty if there is none. */
    bool takes_witness[2];
};

typedef DX_VEC(dx_expr) dx_expr_list;

/* One graph, whose inputs are declared in the symbols that the two share. */
typedef struct dx_side {
    dx_analysis *analysis;
    const dx_block *top;
    const char *name;
    DX_VEC(const dx_type *) declared; /* By input: its own type, to be put back. */
    dx_guard_list fixed;              /* For each dim that it fixes, and the other does not. */
    dx_guard_list guards;
    DX_VEC(const dx_shape *) outputs; /* Empty if it can never run. */
} dx_side;

typedef struct dx_comparison {
    dx_context *ctx;
    dx_diff *diff;
    dx_side sides[2];
    DX_VEC(uint32_t) inputs, outputs; /* For each of the first graph's, its place in the second. */
    DX_VEC(dx_shape) shapes;          /* By input of the first graph. */
    dx_expr_list symbols;             /* All that those have. */
    dx_expr_list elements[2];         /* Each graph has its own symbols for the inputs' elements. */
    dx_text text;                     /* The next finding. */
    int checks_left;
    unsigned flags;
} dx_comparison;

/* Makes the text a finding. */
void dx_add_finding(dx_comparison *c, dx_finding kind);

/* An expression of either graph, in the shared symbols. */
dx_expr dx_in_shared_symbols(dx_comparison *c, int side, dx_expr e);

/* "B's /Add (Add) broadcasts 3 with 4" */
void dx_put_guard_of(dx_comparison *c, int side, const dx_guard *guard);

/* "output y is int8[2] in A and int8[3] in B" */
void dx_put_pair(dx_comparison *c, const char *role, const dx_value *value, const dx_shape *a,
                 const dx_shape *b);

/* pairing.c */

/* Matches the inputs and the outputs, and lists how their declarations differ. False if sizes
 * cannot be compared. */
bool dx_pair_interfaces(dx_comparison *c);

/* Gives each pair of dims one symbol. dx_restore_inputs undoes it, also after a failure. */
void dx_share_dims(dx_comparison *c);
void dx_restore_inputs(dx_comparison *c);

/* Once both are inferred. */
void dx_share_elements(dx_comparison *c);

/* witness.c */

/* Looks for sizes that meet the condition and one side's guards, which the environment knows, and
 * checks both graphs there. Returns whether the diff has a witness. */
bool dx_seek_witness(dx_comparison *c, dx_env *env, int side, dx_expr condition);

#endif
