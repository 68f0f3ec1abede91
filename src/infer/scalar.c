/* Integer and boolean elements, and the dispatch on dtype. */
#include "infer/scalar.h"

#include "analysis/analysis.h"
#include "dimexpr/store.h"

#include <math.h>

/* int64 arithmetic on sizes is taken not to overflow, unless it involves a constant this large,
 * such as the INT64_MAX that stands for "to the end". */
#define LARGE_CONSTANT (INT64_C(1) << 40)

static dx_expr wrap(dx_env *env, dx_expr constant, dx_dtype dtype)
{
    dx_expr least = dx_int(env, dx_dtype_min(dtype));
    dx_expr half = dx_int(env, INT64_C(1) << 4 * dx_dtype_info_of(dtype)->bytes);
    dx_expr wrapped =
        dx_add(env, least, dx_mod(env, dx_sub(env, constant, least), dx_mul(env, half, half)));
    int64_t value;
    return dx_int_value(env, wrapped, &value) ? wrapped : DX_NO_EXPR;
}

static bool is_constant(const dx_rule *r, dx_expr e)
{
    return dx_expr_get_kind(r->op->block->graph->ctx, e) == DX_EXPR_INTEGER;
}

static bool is_large(dx_env *env, dx_expr e)
{
    dx_interval interval = dx_interval_of(env, e);
    return interval.lo > LARGE_CONSTANT || interval.hi < -LARGE_CONSTANT;
}

enum {
    MAX_EXAMINED = 64,       /* What is made of more unknown elements may have overflowed. */
    MAX_FOLLOWED_NODES = 512 /* Of the expressions that those elements were made from. */
};

typedef struct overflow_search {
    dx_analysis *analysis;
    bool found;
    uint32_t nodes;
    int count;
    dx_expr examined[MAX_EXAMINED];
} overflow_search;

static bool is_first_visit(overflow_search *search, dx_expr symbol)
{
    for (int i = 0; i < search->count; i++)
        if (search->examined[i] == symbol)
            return false;
    search->found |= search->count == MAX_EXAMINED;
    if (!search->found)
        search->examined[search->count++] = symbol;
    return !search->found;
}

/* An unknown element that an op has made of a large integer, or of constants alone, is no size.
 * Nor is one that is made of such an element. */
static void note_overflow(void *user, dx_expr symbol)
{
    overflow_search *search = user;
    dx_env *env = dx_env_of(search->analysis);
    const dx_origin *origin = search->found ? NULL : dx_origin_of(search->analysis, symbol);
    const dx_op *op = origin && origin->is_element ? origin->value->op : NULL;
    if (!op || !is_first_visit(search, symbol))
        return;
    bool are_constants = op->operand_count && !op->has_blocks && dx_traits_of(op) & DX_PURE;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const dx_shape *x = dx_stored_shape(search->analysis, op->operands[i]);
        bool is_listed = x && x->elements && dx_dtype_is_integer(x->dtype);
        are_constants &= is_listed;
        for (int j = 0; is_listed && j < x->element_count; j++) {
            int64_t value;
            are_constants &= x->elements[j] && dx_int_value(env, x->elements[j], &value);
            search->found |= x->elements[j] && is_large(env, x->elements[j]);
            if (search->found || !dx_symbol_mask(env, x->elements[j]))
                continue;
            search->nodes += dx_size(env, x->elements[j]);
            if (search->nodes <= MAX_FOLLOWED_NODES)
                dx_visit_symbols(env, x->elements[j], note_overflow, search);
        }
    }
    search->found |= are_constants;
}

/* A multiple of so much leaves int32 for nearly every value of its symbols. */
static bool is_large_multiple(dx_env *env, dx_expr e)
{
    int64_t factor;
    return !dx_int_value(env, dx_integer_factor(env, e, DX_ZERO), &factor) || factor > 1 << 28;
}

static bool may_have_overflowed(dx_rule *r, dx_expr e)
{
    overflow_search search = {.analysis = r->analysis};
    dx_visit_symbols(r->env, e, note_overflow, &search);
    return search.found;
}

/* The integer `e` once it is stored in this dtype. Unknown if it overflows, since runtimes wrap in
 * some ops and saturate in others. */
static dx_expr fit(dx_rule *r, dx_expr e, dx_dtype dtype)
{
    dx_env *env = r->env;
    if (!e || (dtype == DX_INT64 && dx_is_small(e)))
        return e;
    int64_t least = dx_dtype_min(dtype), greatest = dx_dtype_max(dtype), value;
    if (dx_int_value(env, e, &value) && value >= least && value <= greatest)
        return e;
    if (is_constant(r, e))
        return DX_NO_EXPR;
    if (dtype == DX_INT64)
        return e;
    if (dtype == DX_UINT64)
        return dx_at_least(env, e, 0) ? e : DX_NO_EXPR;
    dx_expr fits =
        dx_and(env, dx_le(env, dx_int(env, least), e), dx_le(env, e, dx_int(env, greatest)));
    if (fits == DX_TRUE ||
        (dtype == DX_INT32 && !may_have_overflowed(r, e) && !is_large_multiple(env, e) &&
         dx_rely_on(r, fits, DX_BECAUSE("holds $1 in int32", .a = e))))
        return e;
    return DX_NO_EXPR;
}

/* Whether arithmetic on it may overflow int64. */
static bool is_near_limit(dx_rule *r, dx_expr e)
{
    return !dx_is_small(e) &&
           (is_large(r->env, e) ||
            (dx_interval_of(r->env, e).lo == -DX_INFINITY && may_have_overflowed(r, e)));
}

static dx_expr fit_arithmetic(dx_rule *r, dx_expr result, dx_dtype dtype, dx_expr a, dx_expr b)
{
    dx_env *env = r->env;
    int64_t x, y;
    if (!(dx_int_value(env, a, &x) && dx_int_value(env, b, &y)) &&
        (is_near_limit(r, a) || is_near_limit(r, b))) {
        dx_interval interval = dx_interval_of(env, result);
        if (interval.lo == -DX_INFINITY || interval.hi == DX_INFINITY)
            return DX_NO_EXPR;
    }
    return fit(r, result, dtype);
}

static dx_expr divide(dx_rule *r, dx_operator op, dx_expr a, dx_expr b)
{
    dx_env *env = r->env;
    dx_require(r, dx_ne(env, b, DX_ZERO), DX_BECAUSE("divides by $1", .a = b));
    if (op == DX_MOD)
        return dx_mod(env, a, b);
    if (op == DX_FLOOR_DIV)
        return dx_floor_div(env, a, b);
    dx_expr quotient = dx_trunc_div(env, a, b);
    return op == DX_DIV ? quotient : dx_sub(env, a, dx_mul(env, quotient, b));
}

/* Runtimes go through double for higher powers, which is exact only while the result is small. */
static dx_expr power(dx_env *env, dx_expr base, dx_expr exponent)
{
    int64_t count;
    if (!dx_int_value(env, exponent, &count) || count < 0 || count > 62)
        return DX_NO_EXPR;
    dx_expr result = DX_ONE;
    for (int64_t i = 0; i < count; i++)
        result = dx_mul(env, result, base);
    return dx_is_small(result) || (count <= 3 && !is_large(env, result) && !dx_is_small(base))
               ? result
               : DX_NO_EXPR;
}

static dx_expr extremum(dx_env *env, dx_operator op, dx_expr a, dx_expr b)
{
    dx_expr neutral = dx_int(env, op == DX_MIN ? INT64_MAX : INT64_MIN);
    if (a == neutral || b == neutral)
        return a == neutral ? b : a;
    return op == DX_MIN ? dx_min(env, a, b) : dx_max(env, a, b);
}

dx_expr dx_compare_difference(dx_rule *r, dx_operator op, dx_expr difference)
{
    switch (op) {
    case DX_EQUAL:
        return dx_is_zero(r->env, difference);
    case DX_LESS:
        return dx_lt(r->env, difference, DX_ZERO);
    case DX_LESS_EQUAL:
        return dx_le(r->env, difference, DX_ZERO);
    case DX_GREATER:
        return dx_lt(r->env, DX_ZERO, difference);
    default:
        return dx_le(r->env, DX_ZERO, difference);
    }
}

/* The condition of a choice between two expressions, or DX_NO_EXPR. */
static dx_expr choice_in(dx_context *ctx, dx_expr e)
{
    return !dx_is_small(e) && dx_expr_get_kind(ctx, e) == DX_EXPR_SELECT
               ? dx_expr_operand(ctx, e, 0)
               : DX_NO_EXPR;
}

static bool is_switch(dx_context *ctx, dx_expr e)
{
    return choice_in(ctx, e) &&
           (dx_expr_operand(ctx, e, 1) == DX_ZERO || dx_expr_operand(ctx, e, 2) == DX_ZERO);
}

/* What `e` is when the condition holds (case 0) or does not (1). */
static dx_expr in_case(dx_rule *r, dx_expr e, dx_expr condition, size_t which)
{
    dx_context *ctx = r->op->block->graph->ctx;
    dx_expr own = choice_in(ctx, e);
    if (own == condition)
        return dx_expr_operand(ctx, e, 1 + which);
    return own && dx_not(r->env, own) == condition ? dx_expr_operand(ctx, e, 2 - which) : e;
}

/* Exporters without a select multiply by a condition as 0 or 1, and add the products. Taking each
 * case apart gives the select back. */
static dx_expr apply_by_cases(dx_rule *r, dx_operator op, dx_dtype dtype, dx_expr a, dx_expr b)
{
    dx_context *ctx = r->op->block->graph->ctx;
    dx_expr condition = is_switch(ctx, a)   ? choice_in(ctx, a)
                        : is_switch(ctx, b) ? choice_in(ctx, b)
                                            : DX_NO_EXPR;
    if (!condition ||
        (op != DX_MUL && (in_case(r, a, condition, 0) == a || in_case(r, b, condition, 0) == b)))
        return DX_NO_EXPR;
    dx_expr cases[2];
    for (size_t i = 0; i < 2; i++) {
        dx_expr x = in_case(r, a, condition, i), y = in_case(r, b, condition, i);
        cases[i] = op == DX_NEG   ? dx_neg(r->env, x)
                   : op == DX_MUL ? dx_mul(r->env, x, y)
                   : op == DX_ADD ? dx_add(r->env, x, y)
                                  : dx_sub(r->env, x, y);
        if (is_large(r->env, x) || is_large(r->env, y))
            cases[i] = x == DX_ZERO || y == DX_ZERO || is_constant(r, cases[i])
                           ? fit(r, cases[i], dtype)
                           : DX_NO_EXPR;
    }
    return fit(r, dx_select(r->env, condition, cases[0], cases[1]), dtype);
}

static dx_expr apply_to_integers(dx_rule *r, dx_operator op, dx_dtype dtype, dx_expr a, dx_expr b)
{
    dx_env *env = r->env;
    bool is_linear = op == DX_ADD || op == DX_SUB || op == DX_MUL || op == DX_NEG;
    dx_expr by_cases =
        is_linear && !dx_is_small(a & b) ? apply_by_cases(r, op, dtype, a, b) : DX_NO_EXPR;
    if (by_cases)
        return by_cases;
    switch (op) {
    case DX_ADD:
        return fit_arithmetic(r, dx_add(env, a, b), dtype, a, b);
    case DX_SUB:
        return fit_arithmetic(r, dx_sub(env, a, b), dtype, a, b);
    case DX_MUL:
        return fit_arithmetic(r, dx_mul(env, a, b), dtype, a, b);
    case DX_DIV:
    case DX_FLOOR_DIV:
    case DX_MOD:
    case DX_FMOD:
        return op == DX_FMOD && is_large(env, a) ? DX_NO_EXPR : fit(r, divide(r, op, a, b), dtype);
    case DX_POW:
        return fit(r, power(env, a, b), dtype);
    case DX_MIN:
    case DX_MAX:
        return extremum(env, op, a, b);
    case DX_EQUAL:
        return dx_eq(env, a, b);
    case DX_NEG:
        return fit_arithmetic(r, dx_neg(env, a), dtype, a, a);
    case DX_ABS:
        return fit_arithmetic(r, dx_max(env, a, dx_neg(env, a)), dtype, a, a);
    case DX_SIGN:
        return dx_min(env, dx_max(env, a, DX_MINUS_ONE), DX_ONE);
    case DX_RELU:
        return dx_max(env, a, DX_ZERO);
    default:
        return dx_is_comparison(op) ? dx_compare_difference(r, op, dx_sub(env, a, b)) : DX_NO_EXPR;
    }
}

static dx_expr apply_to_conditions(dx_rule *r, dx_operator op, dx_expr a, dx_expr b)
{
    dx_env *env = r->env;
    switch (op) {
    case DX_AND:
    case DX_MIN:
        return dx_and(env, a, b);
    case DX_OR:
    case DX_MAX:
        return dx_or(env, a, b);
    case DX_XOR:
        return dx_choose(r, DX_BOOL, a, dx_not(env, b), b);
    case DX_EQUAL:
        return dx_choose(r, DX_BOOL, a, b, dx_not(env, b));
    case DX_NOT:
        return dx_not(env, a);
    default:
        return DX_NO_EXPR;
    }
}

dx_expr dx_apply(dx_rule *r, dx_operator op, dx_dtype dtype, dx_expr a, dx_expr b)
{
    if (op >= DX_NEG)
        b = a;
    if (dtype == DX_BOOL)
        return apply_to_conditions(r, op, a, b);
    if (!a || !b)
        return DX_NO_EXPR;
    return dx_dtype_is_float(dtype) ? dx_real_apply(r, op, dtype, a, b)
                                    : apply_to_integers(r, op, dtype, a, b);
}

dx_expr dx_convert(dx_rule *r, dx_expr element, dx_dtype from, dx_dtype to)
{
    if (from == to || !element)
        return element;
    if (dx_dtype_info_of(to)->class == DX_CLASS_OTHER)
        return DX_NO_EXPR;
    if (!dx_dtype_is_float(from)) {
        element = dx_as_integer(r->env, element);
        if (to == DX_BOOL)
            return dx_as_condition(r->env, element);
        if (dx_dtype_is_float(to))
            return dx_real_from_integer(r, element, to);
        return is_constant(r, element) ? wrap(r->env, element, to) : fit(r, element, to);
    }
    if (dx_dtype_is_float(to))
        return dx_real_convert(r, element, from, to);
    if (to == DX_BOOL)
        return dx_not(r->env, dx_apply(r, DX_EQUAL, from, element, dx_real_constant(r, 0, from)));
    /* A float outside the integer's range has no defined result. */
    dx_expr whole = dx_real_truncate(r, element);
    return fit(r, whole, to) == whole ? whole : DX_NO_EXPR;
}

/* onnxruntime's Where loses its sign. */
static bool is_negative_zero(const dx_rule *r, dx_expr real)
{
    double value;
    return dx_real_value(r, real, &value) && value == 0 && signbit(value);
}

dx_expr dx_choose(dx_rule *r, dx_dtype dtype, dx_expr condition, dx_expr then, dx_expr otherwise)
{
    dx_env *env = r->env;
    if (condition == DX_TRUE || condition == DX_FALSE || then == otherwise) {
        dx_expr chosen = condition == DX_FALSE ? otherwise : then;
        return dx_dtype_is_float(dtype) && is_negative_zero(r, chosen) ? DX_NO_EXPR : chosen;
    }
    if (dtype == DX_BOOL)
        return dx_or(env, dx_and(env, condition, then),
                     dx_and(env, dx_not(env, condition), otherwise));
    return dx_dtype_is_float(dtype) ? DX_NO_EXPR : dx_select(env, condition, then, otherwise);
}
