/* The algebra as the rest of the library uses it.
 *
 * Every constructor takes an environment and may use its facts, so its result is right wherever
 * they hold. Operands should be simplified under the same environment, or the result is right but
 * less sharp. DX_NO_EXPR passes through everything. Arithmetic takes integers and logic takes
 * conditions: dx_as_integer and dx_as_condition convert. */
#ifndef DX_DIMEXPR_ALGEBRA_H
#define DX_DIMEXPR_ALGEBRA_H

#include "base/text.h"

#include <dimex/expr.h>

/* A handle with its low bit set is a 31-bit integer; any other is twice a node's index. */
#define DX_SMALL(value) ((dx_expr)(value)*2U + 1U)
#define DX_SMALL_MAX ((INT64_C(1) << 30) - 1)

#define DX_ZERO DX_SMALL(0)
#define DX_ONE DX_SMALL(1)
#define DX_MINUS_ONE DX_SMALL(-1)
#define DX_FALSE ((dx_expr)2)
#define DX_TRUE ((dx_expr)4)

static inline bool dx_is_small(dx_expr e)
{
    return e & 1;
}

static inline int32_t dx_small_value(dx_expr e)
{
    return (int32_t)e >> 1;
}

dx_expr dx_large_integer(dx_env *env, int64_t value);
bool dx_large_value(const dx_env *env, dx_expr e, int64_t *value);

static inline dx_expr dx_int(dx_env *env, int64_t value)
{
    bool small = value >= -DX_SMALL_MAX && value <= DX_SMALL_MAX;
    return small ? DX_SMALL(value) : dx_large_integer(env, value);
}

/* False if `e` is not an integer that fits. */
static inline bool dx_int_value(const dx_env *env, dx_expr e, int64_t *value)
{
    if (!dx_is_small(e))
        return dx_large_value(env, e, value);
    *value = dx_small_value(e);
    return true;
}

static inline dx_expr dx_bool(bool value)
{
    return value ? DX_TRUE : DX_FALSE;
}

/* Symbols */

/* A symbol that did not exist before, named after any text. */
dx_expr dx_new_symbol(dx_env *env, const char *hint, int64_t min, int64_t max);

/* Lets other graphs take a new symbol for the same hint, until someone declares one of its name. */
void dx_offer_symbol(dx_env *env, dx_expr symbol);
dx_expr dx_offered_symbol(dx_env *env, const char *hint, int64_t min, int64_t max);

/* Whether a symbol may have this name. */
bool dx_is_identifier(const char *name);

/* The symbol of this name, or DX_NO_EXPR. */
dx_expr dx_find_symbol(const dx_env *env, const char *name);

/* Calls `visit` for each occurrence of a symbol. */
void dx_visit_symbols(dx_env *env, dx_expr e, void (*visit)(void *user, dx_expr symbol),
                      void *user);

/* Arithmetic */

dx_expr dx_add(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_sub(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_neg(dx_env *env, dx_expr e);
dx_expr dx_mul(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_floor_div(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_ceil_div(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_trunc_div(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_mod(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_min(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_max(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_broadcast(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_select(dx_env *env, dx_expr condition, dx_expr then, dx_expr otherwise);

/* A sum that may get thousands of terms, which dx_add would copy each time. Zeroed, it is 0. */
typedef struct dx_long_sum {
    dx_expr parts[4]; /* Each may be longer than the one before. */
    int count;
} dx_long_sum;

void dx_accumulate(dx_env *env, dx_long_sum *sum, dx_expr e);
dx_expr dx_accumulated(dx_env *env, const dx_long_sum *sum);

/* The square root, if `e` is the square of a term or a fact says so. Otherwise DX_NO_EXPR. */
dx_expr dx_exact_root(dx_env *env, dx_expr e);

/* The largest integer that divides the integer `other` and all of e's coefficients, the constant
 * term among them. */
dx_expr dx_integer_factor(dx_env *env, dx_expr e, dx_expr other);

/* The condition under which dx_broadcast(a, b) is defined, for sizes. */
dx_expr dx_broadcastable(dx_env *env, dx_expr a, dx_expr b);

/* Conditions. One that can be decided is DX_TRUE or DX_FALSE. */

dx_expr dx_is_zero(dx_env *env, dx_expr e);
dx_expr dx_is_nonnegative(dx_env *env, dx_expr e);
dx_expr dx_eq(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_ne(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_le(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_lt(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_and(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_or(dx_env *env, dx_expr a, dx_expr b);
dx_expr dx_not(dx_env *env, dx_expr condition);

dx_expr dx_as_integer(dx_env *env, dx_expr e);
dx_expr dx_as_condition(dx_env *env, dx_expr e);

/* Bounds */

/* An open side is -DX_INFINITY or DX_INFINITY. Finite bounds are weakened to within 2^61. */
#define DX_INFINITY INT64_MAX

typedef struct dx_interval {
    int64_t lo, hi;
} dx_interval;

/* By interval arithmetic: quick, but blind to relations between the parts. */
dx_interval dx_interval_of(dx_env *env, dx_expr e);

/* By the prover. */
dx_interval dx_tight_interval(dx_env *env, dx_expr e);
bool dx_at_least(dx_env *env, dx_expr e, int64_t bound);
bool dx_at_most(dx_env *env, dx_expr e, int64_t bound);
bool dx_proves_le(dx_env *env, dx_expr a, dx_expr b);

/* Facts */

/* False on a contradiction, after which the environment is only good for a rollback. */
bool dx_assume(dx_env *env, dx_expr condition);

/* Whether assuming the condition would be a contradiction. Changes nothing. */
bool dx_is_refuted(dx_env *env, dx_expr condition);

/* The same, but it also tries each side of the selects, mins and maxes in the condition. */
bool dx_fails_in_every_case(dx_env *env, dx_expr condition);

/* A disjunction without the cases that imply the rest of it. */
dx_expr dx_without_covered_cases(dx_env *env, dx_expr condition);

/* What must hold if the condition is to, and settles a select, min or max in it. DX_NO_EXPR if
 * nothing is found. */
dx_expr dx_forced_case(dx_env *env, dx_expr condition);

/* The same condition, with its selects, mins and maxes spelt out as cases if that is shorter. */
dx_expr dx_shorten_by_cases(dx_env *env, dx_expr condition);

/* The normal form under the facts. Given h % 16 == 0 it spells h as 16*(h // 16), which keeps
 * arithmetic polynomial; dx_present turns that back into what people write. */
dx_expr dx_simplify(dx_env *env, dx_expr e);
dx_expr dx_present(dx_env *env, dx_expr e);

/* Whether dx_present would change no expression. */
bool dx_presents_as_is(const dx_env *env);

/* Advances with every fact and rollback. */
uint32_t dx_env_clock(const dx_env *env);

/* The effort spent so far, for budgets. It is the same on every machine. */
uint64_t dx_work_done(const dx_env *env);

/* Makes a symbol younger than all so far. An equality is solved only for its youngest symbol, so
 * an older one is never expressed in a younger. */
void dx_introduce(dx_env *env, dx_expr symbol);

/* The age of the youngest symbol in `e` (0 if none was introduced), and of the youngest of all. */
uint32_t dx_birth(dx_env *env, dx_expr e);
uint32_t dx_latest_birth(const dx_env *env);

/* Text */

/* What a name in parsed text stands for. Without such a function, names are symbols. */
typedef dx_expr dx_resolve_fn(void *user, const char *name, size_t length);

dx_expr dx_parse(dx_env *env, const char *text, dx_resolve_fn *resolve, void *user);

/* Returns a name to print in place of an atom, or NULL. */
typedef const char *dx_alias_fn(void *user, dx_expr atom);

void dx_print(dx_env *env, dx_text *out, dx_expr e);
void dx_print_with_aliases(dx_env *env, dx_text *out, dx_expr e, dx_alias_fn *alias, void *user);

/* The environment that knows only declared ranges. */
dx_env *dx_root_env(const dx_context *ctx);

/* Whether a caller's handle is one of this context's; if not, records why. */
bool dx_check_expr(dx_context *ctx, dx_expr e);

#endif
