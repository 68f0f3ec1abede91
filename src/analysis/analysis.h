/* The analysis's state, shared by the files of this folder and read by reports. */
#ifndef DX_ANALYSIS_ANALYSIS_H
#define DX_ANALYSIS_ANALYSIS_H

#include "analysis/rule.h"

/* Why a symbol exists. */
typedef enum dx_cause {
    DX_CAUSE_INPUT,
    DX_CAUSE_STATED,   /* It came with dx_analysis_set. */
    DX_CAUSE_CONTENTS, /* A size that depends on tensor contents, or an unknown element. */
    DX_CAUSE_NO_RULE
} dx_cause;

typedef struct dx_origin {
    const dx_value *value;
    int position; /* An axis or an element; -1 for the length of a sequence. */
    bool is_element;
    dx_cause cause;
} dx_origin;

struct dx_guard {
    dx_expr condition;
    dx_guard_kind kind;
    const dx_op *op;
    dx_reason reason;
    uint32_t position; /* In the journal. */
};

/* A fact, or the birth of a symbol; DX_NO_EXPR once it is retracted. */
typedef struct dx_entry {
    dx_expr e;
    const dx_op *op; /* The top-level op that found it, if it lasts no longer than that. */
} dx_entry;

/* Of a top-level op's latest run. */
typedef struct dx_run {
    uint32_t journal_length : 31, found_facts : 1;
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

typedef enum dx_op_state {
    DX_OP_NEW,
    DX_OP_WAITING,
    DX_OP_DONE
} dx_op_state;

/* An op on the walk's stack. */
typedef struct dx_frame {
    const dx_op *op;
    uint32_t next_operand;
    uint32_t first_capture; /* Its captures that are still to infer are stacked from here. */
} dx_frame;

typedef struct dx_rule_binding {
    const dx_builtin *builtin;
    dx_rule_fn *custom;
    void *user;
    bool resolved, warned;
} dx_rule_binding;

struct dx_analysis {
    dx_context *ctx;
    dx_graph *graph;
    dx_arena arena;
    const dx_builtin *(*find_rule)(const char *op_type);
    uint64_t rule_runs;

    /* What the caller has said, and the symbols: these outlive a restart. */
    DX_VEC(dx_stated_fact) stated_facts;
    DX_VEC(const dx_value *) stated_values;
    DX_VEC(dx_guard) kept_guards; /* Of ops that have been replaced. */
    DX_VEC(dx_analysis_mark) checkpoints;
    bool allows_empty_inputs;
    uint32_t restarts;
    DX_VEC(dx_rule_binding) rules; /* By op definition. */
    struct dx_symbol_entry *by_symbol, *by_position;
    DX_VEC(dx_real) reals;

    /* What has been inferred. A null environment means that a restart is due. */
    dx_env *env;
    uint32_t revision, seeded_inputs;
    DX_VEC(dx_value_state) values;
    DX_VEC(uint8_t) op_states;
    DX_VEC(dx_run) runs; /* By op. */
    DX_VEC(dx_entry) journal;
    const dx_op *running; /* At the top level. */
    DX_VEC(dx_guard) guards;
    DX_VEC(const char *) warnings;
    uint32_t ops_in_order; /* How many top-level ops were run by infer_all, and nothing else. */
    bool queried_lazily;
    dx_status failure;
    const char *failure_message;
    dx_guard unmet; /* The op of the latest contradiction, and its reason if it has one. */

    DX_VEC(dx_frame) frames;
    DX_VEC(const dx_value *) captures;
    int scope_depth;
    uint64_t runs_before_scope;               /* rule_runs when the outermost block was entered. */
    const struct dx_translation *translation; /* While outcome.c maps a shape. */
};

dx_analysis *dx_analysis_new(dx_graph *graph, const dx_builtin *(*find_rule)(const char *op_type));

/* Brings the state up to date with the graph, restarting if need be. */
dx_status dx_prepare(dx_analysis *analysis);

/* Records a failure that every later query repeats. Takes over the text. */
void dx_fail_analysis(dx_analysis *analysis, dx_status status, dx_text *message);

static inline bool dx_has_failed(const dx_analysis *analysis)
{
    return analysis->failure || analysis->ctx->out_of_memory;
}

/* Forgets the stated facts from this index on. */
void dx_retract_facts(dx_analysis *analysis, uint32_t first);

/* Takes over the text. */
void dx_warn(dx_analysis *analysis, dx_text *message);

/* walk.c: these infer what is missing, unless the analysis fails. */
void dx_infer_value(dx_analysis *analysis, const dx_value *value);
void dx_infer_op(dx_analysis *analysis, const dx_op *op);

/* For a value that no rule sets: a constant, or one in a block that never runs. */
void dx_infer_leaf(dx_analysis *analysis, const dx_value *value);

/* The memo under the facts as they are now, in normal form. The value must have been inferred. */
const dx_shape *dx_current_shape(dx_analysis *analysis, const dx_value *value);

/* The shape under the facts as they are now. */
const dx_shape *dx_renormalise(dx_analysis *analysis, const dx_shape *shape);

/* run.c */
void dx_run_rule(dx_analysis *analysis, const dx_op *op);
bool dx_has_rule(dx_analysis *analysis, const dx_op *op);

/* Runs the rule of an op without blocks again, and leaves no trace. Returns its raw results, or
 * NULL when out of memory. `motion` may be NULL. */
const dx_shape *dx_dry_run_rule(dx_analysis *analysis, const dx_op *op, dx_motion *motion);

/* scope.c */
void dx_forget_block(dx_analysis *analysis, const dx_block *block);

/* invalidate.c */

/* dx_assume and dx_introduce, with an entry in the journal. */
bool dx_learn_fact(dx_analysis *analysis, dx_expr condition);
void dx_learn_symbol(dx_analysis *analysis, dx_expr symbol);

/* Forgets what follows from the graph's changed ops, and from the stated facts at this position of
 * the journal and later. False if the analysis must start again instead. */
bool dx_invalidate(dx_analysis *analysis, uint32_t first_retracted);

/* symbols.c */

/* The symbol for one position of a value: the same one after a restart. */
dx_expr dx_fresh_symbol(dx_analysis *analysis, dx_origin origin, dx_dtype dtype);

/* Drops the elements and their bounds, also of a sequence's items. */
void dx_forget_contents(dx_analysis *analysis, dx_shape *shape);

/* Gives the unknown dims, and the unknown elements of a short integer vector, their symbols.
 * Returns whether any dim needed one. */
bool dx_name_unknowns(dx_analysis *analysis, const dx_value *value, dx_shape *shape,
                      dx_cause cause);

/* Makes this shape the origin of its dims and elements that are symbols without one. */
void dx_claim_symbols(dx_analysis *analysis, const dx_value *value, const dx_shape *shape,
                      dx_cause cause);

const dx_origin *dx_origin_of(const dx_analysis *analysis, dx_expr symbol);

/* Whether a run can tell `e` from the graph's inputs alone. */
bool dx_is_closed(const dx_analysis *analysis, dx_expr e);

void dx_forget_claims(dx_analysis *analysis);
void dx_free_symbols(dx_analysis *analysis);

/* guards.c */

/* Assumes and lists a condition, unless it is known already. False on a contradiction. */
bool dx_add_guard(dx_analysis *analysis, dx_guard guard);

void dx_print_reason(dx_text *out, dx_reason reason, dx_print_fn *print, void *user);

#endif
