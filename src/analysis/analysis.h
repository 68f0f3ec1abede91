/* What the layers above may ask of an analysis, beyond the public API. */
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

/* Brings the state up to date with the graph, restarting if need be. */
dx_status dx_prepare(dx_analysis *analysis);

/* For a host that is about to change what is known of an op type. The next query starts again. NULL
 * on failure. */
dx_op_def *dx_redefine_op(dx_analysis *analysis, const char *op_type);

/* States a fact without checking it. The next query starts again, once for any number of these. */
void dx_state_fact(dx_analysis *analysis, dx_expr condition);

/* Like dx_analysis_assume for each, but inference starts again only once. All are taken, or none.
 */
dx_status dx_assume_together(dx_analysis *analysis, const dx_expr *conditions, uint32_t count);

/* Like dx_analysis_infer_all, but gives up once the prover has done this much work. */
bool dx_infers_all_within(dx_analysis *analysis, uint64_t most_work);

/* Forgets the stated facts from this index on. */
void dx_retract_facts(dx_analysis *analysis, uint32_t first);

/* These lower the default bound of one input dim to 0, and raise it again. The next query starts
 * again. */
void dx_let_be_empty(dx_analysis *analysis, dx_expr dim);
void dx_forbid_empty(dx_analysis *analysis, dx_expr dim);

/* What inference starts from, besides the stated facts. */
typedef struct dx_premises {
    bool allows_empty_inputs;
    bool ignores_declarations;  /* An op without a rule then has unknown results, */
    bool keeps_declared_dtypes; /* except, with this, for their dtypes. */
} dx_premises;

/* A rewritten graph must be right for empty inputs too, and whatever its declared types say. */
#define DX_REWRITING ((dx_premises){.allows_empty_inputs = true, .ignores_declarations = true})

/* Returns the premises that it had. The next query starts again. */
dx_premises dx_set_premises(dx_analysis *analysis, dx_premises premises);

/* access.c: these infer nothing. */

dx_context *dx_analysis_context(const dx_analysis *analysis);
dx_graph *dx_graph_of(const dx_analysis *analysis);

/* The facts found so far. Valid until inference starts again. */
dx_env *dx_env_of(const dx_analysis *analysis);

/* For what must live as long as the graph. */
dx_arena *dx_arena_of(dx_analysis *analysis);

typedef struct dx_guard_span {
    const dx_guard *items;
    uint32_t count;
} dx_guard_span;

dx_guard_span dx_guards_of(const dx_analysis *analysis);
uint32_t dx_stated_fact_count(const dx_analysis *analysis);

/* Whether the caller has given the symbol a value with dx_analysis_substitute. */
bool dx_is_substituted(const dx_analysis *analysis, dx_expr symbol);

/* When a block whose ops have been inferred runs. DX_NO_EXPR if only a run can tell. */
dx_expr dx_block_condition(const dx_analysis *analysis, const dx_block *block);

typedef struct dx_failure {
    dx_status status; /* DX_OK if there is none. */
    const char *message;
    dx_guard unmet; /* The op of a contradiction, and its reason if it has one. */
} dx_failure;

dx_failure dx_failure_of(const dx_analysis *analysis);

bool dx_has_run(const dx_analysis *analysis, const dx_op *op);

/* A value's shape as it was last read, as its rule gave it before later facts sharpened it, and as
 * the caller stated it. Each is NULL if there is none. */
const dx_shape *dx_stored_shape(const dx_analysis *analysis, const dx_value *value);
const dx_shape *dx_first_shape(const dx_analysis *analysis, const dx_value *value);
const dx_shape *dx_stated_shape(const dx_analysis *analysis, const dx_value *value);

/* walk.c */

/* For a value that no rule sets: a constant, or one in a block that never runs. */
void dx_infer_leaf(dx_analysis *analysis, const dx_value *value);

/* The memo under the facts as they are now, in normal form. The value must have been inferred. */
const dx_shape *dx_current_shape(dx_analysis *analysis, const dx_value *value);

/* The shape under the facts as they are now. */
const dx_shape *dx_renormalise(dx_analysis *analysis, const dx_shape *shape);

/* run.c */

bool dx_has_rule(const dx_op *op);

/* Runs the rule of an op without blocks again, and leaves no trace. Returns its raw results, or
 * NULL when out of memory. `motion` may be NULL. */
const dx_shape *dx_dry_run_rule(dx_analysis *analysis, const dx_op *op, dx_motion *motion);

/* The same, as if `operand` had this shape. */
const dx_shape *dx_dry_run_with(dx_analysis *analysis, const dx_op *op, const dx_value *operand,
                                const dx_shape *shape);

/* rewrite.c: for a pass that takes the ops of an inferred graph in order. */

/* Teaches `env` the facts found up to and including a top-level op, or with NULL those that precede
 * all ops. Start with *learned as 0. */
void dx_replay_facts(const dx_analysis *analysis, const dx_op *op, dx_env *env, uint32_t *learned);

/* The top-level op that is, or holds, the one that found this guard. NULL if it outlives them. */
const dx_op *dx_guard_owner(const dx_analysis *analysis, const dx_guard *guard);

/* Makes a guard outlive its op. */
void dx_keep_guard(dx_analysis *analysis, const dx_guard *guard);

/* Forgets the stated facts that are only about a symbol whose size is now fixed. */
void dx_retract_fixed_sizes(dx_analysis *analysis);

/* symbols.c */

/* The symbol for one position of a value: the same one after a restart. */
dx_expr dx_fresh_symbol(dx_analysis *analysis, dx_origin origin, dx_dtype dtype);

const dx_origin *dx_origin_of(const dx_analysis *analysis, dx_expr symbol);

/* The symbol for the value of an input that has one element, or DX_NO_EXPR. */
dx_expr dx_only_element_symbol(const dx_analysis *analysis, const dx_value *input);

/* Whether a run can tell `e` from the graph's inputs alone. */
bool dx_is_closed(const dx_analysis *analysis, dx_expr e);

/* Whether it mentions the symbol of a boolean input. */
bool dx_depends_on_flag(const dx_analysis *analysis, dx_expr e);

/* guards.c */
void dx_print_reason(dx_text *out, dx_reason reason, dx_print_fn *print, void *user);

#endif
