/* Dimension expressions, and environments of facts about them.
 *
 * An expression is a handle that stays valid, and keeps its meaning, for the life of its context.
 * Constructors canonicalise, so equal handles mean equal expressions; they use only each symbol's
 * declared range. What depends on other facts goes through an environment.
 *
 * Arithmetic is over the unbounded integers, with Python's meaning. Conditions are expressions
 * too, and count as 0 or 1 in arithmetic. Every function passes DX_NO_EXPR on, so a chain of calls
 * needs one check at its end. */
#ifndef DIMEX_EXPR_H
#define DIMEX_EXPR_H

#include <dimex/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t dx_expr;

enum {
    DX_NO_EXPR = 0 /* A failed call's result, or something that is not known. */
};

/* Building */

DX_API dx_expr dx_expr_integer(dx_context *ctx, int64_t value);

/* The symbol of this name, which must be an ASCII identifier and no word of the syntax. Its range
 * is fixed by the first call; INT64_MIN and INT64_MAX leave a side open. */
DX_API dx_expr dx_expr_symbol(dx_context *ctx, const char *name, int64_t min, int64_t max);

DX_API dx_expr dx_expr_add(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_sub(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_mul(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_floor_div(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_mod(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_min(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_max(dx_context *ctx, dx_expr a, dx_expr b);

/* The size that is not 1. Defined for sizes that are equal, or of which one is 1. */
DX_API dx_expr dx_expr_broadcast(dx_context *ctx, dx_expr a, dx_expr b);

DX_API dx_expr dx_expr_select(dx_context *ctx, dx_expr condition, dx_expr then, dx_expr otherwise);
DX_API dx_expr dx_expr_equal(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_less_equal(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_and(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_or(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_not(dx_context *ctx, dx_expr condition);

/* Text, in one syntax that is valid Python */

/* A name that is not yet a symbol becomes one, with an open range. */
DX_API dx_expr dx_expr_parse(dx_context *ctx, const char *text);

/* Free the result with dx_string_free. */
DX_API char *dx_expr_print(dx_context *ctx, dx_expr e);

/* Taking an expression apart */

typedef enum dx_expr_kind {
    DX_EXPR_INVALID = 0,
    DX_EXPR_INTEGER = 1,
    DX_EXPR_BOOLEAN = 2, /* True or False: dx_expr_as_int64 gives 1 or 0. */
    DX_EXPR_SYMBOL = 3,
    DX_EXPR_SUM = 4,     /* Of coefficient(i) * operand(i). A constant term has the operand 1. */
    DX_EXPR_PRODUCT = 5, /* A power repeats its operand. */
    DX_EXPR_FLOOR_DIV = 6,
    DX_EXPR_MIN = 7,
    DX_EXPR_MAX = 8,
    DX_EXPR_BROADCAST = 9,
    DX_EXPR_SELECT = 10,         /* Condition, then, otherwise. */
    DX_EXPR_IS_ZERO = 11,        /* operand == 0 */
    DX_EXPR_IS_NONNEGATIVE = 12, /* operand >= 0 */
    DX_EXPR_NOT = 13,
    DX_EXPR_AND = 14, /* One false operand decides, even if another is undefined. */
    DX_EXPR_OR = 15   /* Likewise one true operand. */
} dx_expr_kind;

DX_API dx_expr_kind dx_expr_get_kind(dx_context *ctx, dx_expr e);
DX_API size_t dx_expr_operand_count(dx_context *ctx, dx_expr e);
DX_API dx_expr dx_expr_operand(dx_context *ctx, dx_expr e, size_t index);

/* An integer expression, since a coefficient may exceed int64. */
DX_API dx_expr dx_expr_coefficient(dx_context *ctx, dx_expr sum, size_t index);

/* False if `e` is not a constant that fits. */
DX_API bool dx_expr_as_int64(dx_context *ctx, dx_expr e, int64_t *value);

/* NULL if `e` is not a symbol. The name lives as long as the context. */
DX_API const char *dx_expr_symbol_name(dx_context *ctx, dx_expr e);

/* Returns how many distinct symbols `e` mentions, and stores the first `capacity` of them. */
DX_API size_t dx_expr_symbols(dx_context *ctx, dx_expr e, dx_expr *symbols, size_t capacity);

/* Substituting and evaluating */

/* Replaces each symbols[i] by values[i], all at once. */
DX_API dx_expr dx_expr_substitute(dx_context *ctx, dx_expr e, const dx_expr *symbols,
                                  const dx_expr *values, size_t count);

/* A condition gives 0 or 1. Intermediate values may exceed int64; the result may not. */
DX_API dx_status dx_expr_evaluate(dx_context *ctx, dx_expr e, const dx_expr *symbols,
                                  const int64_t *values, size_t count, int64_t *result);

/* Environments */

typedef struct dx_env dx_env;

/* Compare with DX_TRUTH_TRUE: only "false" is zero. */
typedef enum dx_truth {
    DX_TRUTH_ERROR = -1,
    DX_TRUTH_FALSE = 0,
    DX_TRUTH_TRUE = 1,
    DX_TRUTH_UNKNOWN = 2
} dx_truth;

/* Every value v has min <= v <= max and v % modulus == residue. INT64_MIN and INT64_MAX stand
 * for an open side, and the modulus is at least 1. */
typedef struct dx_range {
    int64_t min, max, modulus, residue;
} dx_range;

DX_API dx_env *dx_env_new(dx_context *ctx);
DX_API void dx_env_free(dx_env *env);

/* On DX_ERROR_CONTRADICTION the environment is unchanged. Not every contradiction is noticed. */
DX_API dx_status dx_env_assume(dx_env *env, dx_expr condition);

/* An expression with the value of `e` wherever `e` is defined and the facts hold. */
DX_API dx_expr dx_env_simplify(dx_env *env, dx_expr e);

DX_API dx_truth dx_env_prove(dx_env *env, dx_expr condition);
DX_API dx_status dx_env_range(dx_env *env, dx_expr e, dx_range *range);

/* Checkpoints nest. A rollback forgets the facts since the latest one, and ends it. */
DX_API dx_status dx_env_checkpoint(dx_env *env);
DX_API dx_status dx_env_rollback(dx_env *env);

#ifdef __cplusplus
}
#endif
#endif
