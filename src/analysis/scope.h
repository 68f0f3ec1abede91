/* Inferring a nested block, whose facts and symbols hold only inside it. */
#ifndef DX_ANALYSIS_SCOPE_H
#define DX_ANALYSIS_SCOPE_H

#include "analysis/rule.h"

/* What is left to say of a dim, even if it has no expression outside its block. */
typedef struct dx_dim_hint {
    dx_expr least, greatest;
    uint64_t identity; /* Dims are equal if theirs are, unless it is 0. */
} dx_dim_hint;

/* A block's output as seen from outside: whatever depends on the block's own symbols is unknown. */
typedef struct dx_outcome {
    const dx_shape *shape;
    dx_dim_hint hints[DX_MAX_RANK];
} dx_outcome;

/* Infers a block that runs when `condition` holds (DX_NO_EXPR: sometimes), with these shapes for
 * its inputs. What it requires is exported as "not condition or ..."; its other facts are
 * forgotten. Returns its outputs, or NULL if it cannot run. */
dx_outcome *dx_infer_block(dx_rule *r, const dx_block *block, dx_expr condition,
                           const dx_shape *const *inputs);

/* For a shape from outside the block. */
dx_outcome dx_outcome_of(const dx_shape *shape);

/* With `value`, which may be unknown, in place of the symbol. */
dx_outcome dx_outcome_at(dx_rule *r, dx_outcome outcome, dx_expr symbol, dx_expr value);
dx_expr dx_expr_at(dx_rule *r, dx_expr e, dx_expr symbol, dx_expr value);

/* Sets the results from `first` on. Unknown dims get symbols, with what their hints say. */
void dx_set_outcomes(dx_rule *r, int first, const dx_outcome *outcomes, int count);

/* The steps of dx_infer_block, for a rule that has to look inside. */

typedef struct dx_scope {
    dx_rule *r;
    const dx_block *block;
    dx_expr condition;
    uint32_t birth; /* Younger symbols are the block's own. */
    const dx_guard *guards;
    uint32_t first_guard, guard_count;
    const dx_op *lost_guard; /* The first op with a guard on the block's own symbols. */
    bool is_open, runs;
} dx_scope;

/* Assumes the condition and binds the inputs. A dx_leave_block must follow. */
dx_scope dx_enter_block(dx_rule *r, const dx_block *block, dx_expr condition,
                        const dx_shape *const *inputs);

void dx_assume_inside(dx_scope *scope, dx_expr condition);

/* False if the block cannot run. */
bool dx_run_block(dx_scope *scope);

/* Of an input, or once the block has run, of an output. */
const dx_shape *dx_shape_inside(const dx_scope *scope, const dx_value *value);

/* `e` as it is spelled outside, or DX_NO_EXPR if it has one of the block's own symbols. */
dx_expr dx_for_outside(const dx_scope *scope, dx_expr e);

/* The outputs of a block that has run. NULL when memory runs out. */
dx_outcome *dx_block_outcomes(const dx_scope *scope);

/* Forgets the block's facts. If it cannot run, requires that it does not, and returns false. */
bool dx_leave_block(dx_scope *scope);

/* Makes what the block required and assumed hold outside when `condition` does, with `value` in
 * place of `symbol` if there is one. */
void dx_export_guards(const dx_scope *scope, dx_expr condition, dx_expr symbol, dx_expr value);

/* Leaves unchecked each op of the block whose guard does not now follow from `whenever`. */
void dx_check_exported(const dx_scope *scope, dx_expr whenever);

/* The two halves of dx_infer_block. The second is for a block that can run. */
dx_outcome *dx_explore_block(dx_rule *r, const dx_block *block, dx_expr condition,
                             const dx_shape *const *inputs, dx_scope *scope);
void dx_export_block(const dx_scope *scope);

/* Of two blocks of which one runs: requires what the first does and the other implies. */
void dx_export_common_guards(const dx_scope *scope, const dx_scope *other);

typedef struct dx_failure_ahead {
    const dx_op *op; /* NULL if none was found. */
    dx_reason reason;
} dx_failure_ahead;

/* Of a block that has been explored: a later op that cannot run if the block does, and gives the
 * rule's op these results. */
dx_failure_ahead dx_look_ahead(const dx_scope *scope, const dx_outcome *results);

/* Requires that such a block does not run. */
void dx_rule_out_block(const dx_scope *scope, dx_failure_ahead failure);

/* Whether a rule may go on inferring its block more than once. Nested ones would multiply. */
bool dx_may_repeat_blocks(const dx_rule *r);

/* A new symbol for the number of the current trip. A run reads it from `counter`, if there is one.
 * The op must have a result. */
dx_expr dx_trip_symbol(dx_rule *r, const dx_value *counter);

#endif
