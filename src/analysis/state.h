/* The analysis's state. Only this folder may include it. */
#ifndef DX_ANALYSIS_STATE_H
#define DX_ANALYSIS_STATE_H

#include "analysis/notes.h"

/* A fact, or the birth of a symbol; DX_NO_EXPR once it is retracted. */
typedef struct dx_entry {
    dx_expr e;
    const dx_op *op; /* The top-level op that found it, if it lasts no longer than that. */
} dx_entry;

/* Of an op's latest run. */
typedef struct dx_run {
    uint32_t journal_length : 31, found_facts : 1; /* At the top level. */
    const struct dx_note_link *notes;
} dx_run;

typedef struct dx_analysis_mark {
    uint32_t stated_facts, journal_length, restarts;
} dx_analysis_mark;

typedef struct dx_stated_fact {
    dx_expr condition;
    dx_expr solve_for; /* A symbol, or DX_NO_EXPR. */
} dx_stated_fact;

typedef struct dx_value_state {
    const dx_shape *memo, *stated;
    dx_expr measured;      /* The latest dx_measured_size of the value's contents, */
    int measure;           /* and what it counted. */
    const dx_shape *first; /* The memo before later facts sharpened it. May be NULL. */
} dx_value_state;

/* An op on the walk's stack. */
typedef struct dx_frame {
    const dx_op *op;
    uint32_t next_operand;
    uint32_t first_capture; /* Its captures that are still to infer are stacked from here. */
} dx_frame;

struct dx_analysis {
    dx_context *ctx;
    dx_graph *graph;
    dx_arena arena;

    uint64_t rule_runs;

    /* What the caller has said, and the symbols: these outlive a restart. */
    DX_VEC(dx_stated_fact) stated_facts;
    DX_VEC(const dx_value *) stated_values;
    DX_VEC(dx_guard) kept_guards; /* Of ops that have been replaced. */
    DX_VEC(dx_analysis_mark) checkpoints;
    DX_VEC(dx_expr) empty_dims; /* Their default bound is 0. */
    dx_premises premises;
    uint32_t restarts;

    struct dx_symbol_entry *by_symbol, *by_position;
    DX_VEC(dx_real) reals;

    /* What has been inferred. A null environment means that a restart is due. */
    dx_env *env;
    uint32_t revision, seeded_inputs;
    DX_VEC(dx_value_state) values;
    DX_VEC(uint8_t) op_states;
    DX_VEC(dx_run) runs;        /* By op. */
    DX_VEC(dx_expr) conditions; /* By the first op of a block: when that block runs. */
    DX_VEC(dx_entry) journal;
    const dx_op *running; /* At the top level. */
    DX_VEC(dx_guard) guards;
    DX_VEC(const char *) warnings;
    DX_VEC(bool) warned_of_type; /* By op definition: that it has no rule. */
    uint32_t ops_in_order; /* How many top-level ops were run by infer_all, and nothing else. */
    bool queried_lazily;
    dx_status failure;
    const char *failure_message;
    dx_guard unmet; /* The op of the latest contradiction, and its reason if it has one. */

    DX_VEC(dx_frame) frames;
    DX_VEC(const dx_value *) captures;
    int scope_depth;
    bool is_looking_ahead;
    bool has_looked_ahead;      /* A rule has looked at ops that invalidation does not follow. */
    uint64_t runs_before_scope; /* rule_runs when the outermost block was entered. */
    const struct dx_translation *translation; /* While outcome.c maps a shape. */
};

/* Records a failure that every later query repeats. Takes over the text. */
void dx_fail_analysis(dx_analysis *analysis, dx_status status, dx_text *message);

static inline bool dx_has_failed(const dx_analysis *analysis)
{
    return analysis->failure || analysis->ctx->out_of_memory;
}

/* Takes over the text. */
void dx_warn(dx_analysis *analysis, dx_text *message);

/* walk.c: these infer what is missing, unless the analysis fails. */
void dx_infer_value(dx_analysis *analysis, const dx_value *value);
void dx_infer_op(dx_analysis *analysis, const dx_op *op);

/* run.c */
void dx_run_rule(dx_analysis *analysis, const dx_op *op);

/* scope.c */
void dx_forget_block(dx_analysis *analysis, const dx_block *block);

/* Gives a value that has no shape yet this one, until it is forgotten. */
void dx_bind_inside(dx_analysis *analysis, const dx_value *value, const dx_shape *like);

/* invalidate.c */

/* dx_assume and dx_introduce, with an entry in the journal. */
bool dx_learn_fact(dx_analysis *analysis, dx_expr condition);
void dx_learn_symbol(dx_analysis *analysis, dx_expr symbol);

/* Forgets what follows from the graph's changed ops, and from the stated facts at this position of
 * the journal and later. False if the analysis must start again instead. */
bool dx_invalidate(dx_analysis *analysis, uint32_t first_retracted);

/* symbols.c */

/* Drops the elements and their bounds, also of a sequence's items. */
void dx_forget_contents(dx_analysis *analysis, dx_shape *shape);

/* Gives the unknown dims, and the unknown elements of a short integer vector, their symbols.
 * Returns whether any dim needed one. */
bool dx_name_unknowns(dx_analysis *analysis, const dx_value *value, dx_shape *shape,
                      dx_cause cause);

/* Makes this shape the origin of its dims and elements that are symbols without one. */
void dx_claim_symbols(dx_analysis *analysis, const dx_value *value, const dx_shape *shape,
                      dx_cause cause);

void dx_forget_claims(dx_analysis *analysis);
void dx_free_symbols(dx_analysis *analysis);

/* notes.c */
void dx_add_note(dx_rule *r, dx_note note);

/* guards.c */

/* Assumes and lists a condition, unless it is known already. False on a contradiction. */
bool dx_add_guard(dx_analysis *analysis, dx_guard guard);

#endif
