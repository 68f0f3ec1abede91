#ifndef DIMEX_EXPR_H
#define DIMEX_EXPR_H
#include <dimex/context.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef uint32_t dx_expr;
enum {
    DX_NO_EXPR = 0
};
DX_API dx_expr dx_expr_integer(dx_context *ctx, int64_t value);
DX_API dx_expr dx_expr_symbol(dx_context *ctx, const char *name, int64_t min, int64_t max);
DX_API dx_expr dx_expr_add(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_sub(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_mul(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_floor_div(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_mod(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_min(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_max(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_broadcast(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_select(dx_context *ctx, dx_expr condition, dx_expr then, dx_expr otherwise);
DX_API dx_expr dx_expr_equal(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_less_equal(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_and(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_or(dx_context *ctx, dx_expr a, dx_expr b);
DX_API dx_expr dx_expr_not(dx_context *ctx, dx_expr condition);
DX_API dx_expr dx_expr_parse(dx_context *ctx, const char *text);
DX_API char *dx_expr_print(dx_context *ctx, dx_expr e);
typedef enum dx_expr_kind {
    DX_EXPR_INVALID = 0,
    DX_EXPR_INTEGER = 1,
    DX_EXPR_BOOLEAN = 2,
    DX_EXPR_SYMBOL = 3,
    DX_EXPR_SUM = 4,
    DX_EXPR_PRODUCT = 5,
    DX_EXPR_FLOOR_DIV = 6,
    DX_EXPR_MIN = 7,
    DX_EXPR_MAX = 8,
    DX_EXPR_BROADCAST = 9,
    DX_EXPR_SELECT = 10,
    DX_EXPR_IS_ZERO = 11,
    DX_EXPR_IS_NONNEGATIVE = 12,
    DX_EXPR_NOT = 13,
    DX_EXPR_AND = 14,
    DX_EXPR_OR = 15
} dx_expr_kind;
DX_API dx_expr_kind dx_expr_get_kind(dx_context *ctx, dx_expr e);
DX_API size_t dx_expr_operand_count(dx_context *ctx, dx_expr e);
DX_API dx_expr dx_expr_operand(dx_context *ctx, dx_expr e, size_t index);
DX_API dx_expr dx_expr_coefficient(dx_context *ctx, dx_expr sum, size_t index);
DX_API bool dx_expr_as_int64(dx_context *ctx, dx_expr e, int64_t *value);
DX_API const char *dx_expr_symbol_name(dx_context *ctx, dx_expr e);
DX_API size_t dx_expr_symbols(dx_context *ctx, dx_expr e, dx_expr *symbols, size_t capacity);
DX_API dx_expr dx_expr_substitute(dx_context *ctx, dx_expr e, const dx_expr *symbols,
                                  const dx_expr *values, size_t count);
DX_API dx_status dx_expr_evaluate(dx_context *ctx, dx_expr e, const dx_expr *symbols,
                                  const int64_t *values, size_t count, int64_t *result);
typedef struct dx_env dx_env;
typedef enum dx_truth {
    DX_TRUTH_ERROR = -1,
    DX_TRUTH_FALSE = 0,
    DX_TRUTH_TRUE = 1,
    DX_TRUTH_UNKNOWN = 2
} dx_truth;
typedef struct dx_range {
    int64_t min, max, modulus, residue;
} dx_range;
DX_API dx_env *dx_env_new(dx_context *ctx);
DX_API void dx_env_free(dx_env *env);
DX_API dx_status dx_env_assume(dx_env *env, dx_expr condition);
DX_API dx_expr dx_env_simplify(dx_env *env, dx_expr e);
DX_API dx_truth dx_env_prove(dx_env *env, dx_expr condition);
DX_API dx_status dx_env_range(dx_env *env, dx_expr e, dx_range *range);
DX_API dx_status dx_env_checkpoint(dx_env *env);
DX_API dx_status dx_env_rollback(dx_env *env);
#ifdef __cplusplus
}
#endif
#endif
