/* Sizes that exporters compute in floating point.
 *
 * With p bits of precision, a fraction n / 2^k is exact while |n| <= 2^p. A quotient n / d that is
 * no integer is at least 1/d away from one, which is more than two roundings can move it while
 * |n| <= 2^(p-1). That one bound is used throughout, and is carried along until a size needs it. */
#include "infer/inexact.h"

#include <float.h>
#include <math.h>

enum {
    /* A factor above this, like the 11744051 / 2^24 that is 0.7f, would leave the bound no room. */
    MAX_FACTOR = 1 << 10,
    MAX_DIVISOR = 100, /* Of the fraction that a constant such as 0.35f is taken to stand for. */
    MAX_SHIFT = 60
};

static dx_expr make(dx_rule *r, dx_real real)
{
    bool is_known =
        real.kind == DX_REAL_CONSTANT || (real.numerator && real.denominator && real.valid_if);
    return is_known ? dx_new_real(r->analysis, real) : DX_NO_EXPR;
}

/* Runtimes differ in the bits of a NaN, and some flush subnormal numbers to zero. */
static bool is_portable(double value, dx_dtype dtype)
{
    return value == 0 || fabs(value) >= (dtype == DX_FLOAT64 ? DBL_MIN : FLT_MIN);
}

dx_expr dx_real_constant(dx_rule *r, double value, dx_dtype dtype)
{
    if (dtype == DX_FLOAT32) {
        value = (float)value;
    } else if (dtype != DX_FLOAT64) {
        /* The half types are followed only while nothing needs rounding. */
        int exponent;
        double significand = ldexp(frexp(value, &exponent), dx_dtype_info_of(dtype)->precision);
        if (significand != trunc(significand) || exponent < -13 || exponent > 16)
            return DX_NO_EXPR;
    }
    return is_portable(value, dtype) ? make(r, (dx_real){.constant = value}) : DX_NO_EXPR;
}

bool dx_real_value(const dx_rule *r, dx_expr real, double *value)
{
    if (!real)
        return false;
    *value = dx_real_at(r->analysis, real).constant;
    return dx_real_at(r->analysis, real).kind == DX_REAL_CONSTANT;
}

/* Under the facts as they are now, and a constant as an exact fraction too, if it has one. */
static dx_real as_fraction(dx_rule *r, dx_expr handle)
{
    dx_real real = dx_real_at(r->analysis, handle);
    if (real.kind != DX_REAL_CONSTANT) {
        real.numerator = dx_simplify(r->env, real.numerator);
        real.denominator = dx_simplify(r->env, real.denominator);
        return real;
    }
    real.kind = DX_REAL_EXACT;
    real.valid_if = DX_TRUE;
    for (int shift = 0; shift <= MAX_SHIFT && fabs(real.constant) < 0x1p62; shift++) {
        if (real.constant == trunc(real.constant)) {
            real.numerator = dx_int(r->env, (int64_t)real.constant);
            real.denominator = dx_int(r->env, INT64_C(1) << shift);
            break;
        }
        real.constant *= 2;
    }
    return real;
}

static bool is_power_of_two(dx_env *env, dx_expr e)
{
    int64_t value;
    return dx_int_value(env, e, &value) && value > 0 && !(value & (value - 1));
}

static bool is_binary_scale(dx_env *env, dx_real real)
{
    return real.kind == DX_REAL_EXACT && is_power_of_two(env, real.numerator);
}

/* Its bound, or its largest number, is too low to assume. */
static bool is_half(dx_dtype dtype)
{
    return dx_dtype_info_of(dtype)->precision < 24;
}

static dx_expr fits(dx_env *env, dx_expr numerator, dx_dtype dtype)
{
    dx_expr limit = dx_int(env, INT64_C(1) << (dx_dtype_info_of(dtype)->precision - 1));
    return dx_and(env, dx_le(env, dx_neg(env, limit), numerator), dx_le(env, numerator, limit));
}

static void reduce(dx_env *env, dx_real *real)
{
    dx_expr common =
        dx_integer_factor(env, real->numerator, dx_integer_factor(env, real->denominator, DX_ZERO));
    real->numerator = dx_floor_div(env, real->numerator, common);
    real->denominator = dx_floor_div(env, real->denominator, common);
}

/* Finishes the result of one rounded operation, by adding the bound that makes its kind true. */
static dx_expr rounded(dx_rule *r, dx_real real, dx_dtype dtype)
{
    dx_env *env = r->env;
    reduce(env, &real);
    if (real.kind == DX_REAL_QUOTIENT && is_power_of_two(env, real.denominator))
        real.kind = DX_REAL_EXACT;
    int64_t factor;
    if (!dx_int_value(env, dx_integer_factor(env, real.numerator, DX_ZERO), &factor))
        return DX_NO_EXPR;

    /* An exact value's powers of two go into the exponent. */
    int64_t twos = real.kind == DX_REAL_EXACT && factor ? factor & -factor : 1;
    dx_expr bound = fits(env, dx_floor_div(env, real.numerator, dx_int(env, twos)), dtype);
    if (is_half(dtype) && (bound != DX_TRUE || twos > 32))
        return DX_NO_EXPR;
    bool has_room = bound == DX_TRUE || (bound != DX_FALSE && factor / twos <= MAX_FACTOR);
    if (has_room && real.kind != DX_REAL_NEAR)
        real.valid_if = dx_and(env, real.valid_if, bound);
    else
        real.kind = DX_REAL_NEAR;
    return make(r, real);
}

dx_expr dx_real_from_integer(dx_rule *r, dx_expr e, dx_dtype dtype)
{
    int64_t value;
    if (dx_int_value(r->env, e, &value))
        return dx_real_constant(r, dtype == DX_FLOAT32 ? (float)value : (double)value, dtype);
    return rounded(r, (dx_real){DX_REAL_EXACT, e, DX_ONE, DX_TRUE, 0}, dtype);
}

dx_expr dx_real_count(dx_rule *r, dx_expr e, dx_dtype dtype)
{
    dx_expr bound = dx_dtype_is_float(dtype) && !is_half(dtype) ? fits(r->env, e, dtype) : DX_FALSE;
    if (bound == DX_FALSE || bound == DX_TRUE)
        return bound == DX_TRUE ? dx_real_from_integer(r, e, dtype) : DX_NO_EXPR;
    return make(r, (dx_real){DX_REAL_EXACT, e, DX_ONE, bound});
}

dx_expr dx_real_convert(dx_rule *r, dx_expr real, dx_dtype from, dx_dtype to)
{
    double value;
    if (dx_real_value(r, real, &value))
        return dx_real_constant(r, value, to);
    if (dx_is_inexact(r, real))
        return dx_inexact_convert(r, real, to);
    if (dx_dtype_info_of(to)->precision >= 24 &&
        dx_dtype_info_of(to)->precision > dx_dtype_info_of(from)->precision)
        return real;
    dx_real x = as_fraction(r, real);
    return x.kind == DX_REAL_EXACT ? rounded(r, x, to) : DX_NO_EXPR;
}

static dx_expr fold_power(dx_rule *r, double x, double y, dx_dtype dtype)
{
    /* Libraries round differently, except where the result is exact. */
    double result = y == 0.5 ? sqrt(x) : pow(x, y);
    bool is_whole = y == 0.5 ? result == trunc(result) : y == trunc(y) && y >= 0;
    bool exact = x == trunc(x) && is_whole && fabs(result) <= 0x1p24;
    return exact ? dx_real_constant(r, result, dtype) : DX_NO_EXPR;
}

/* Of two zeros with different signs, runtimes pick either. */
static dx_expr fold_extremum(dx_rule *r, dx_operator op, dx_dtype dtype, double x, double y)
{
    if (x == y && !signbit(x) != !signbit(y))
        return DX_NO_EXPR;
    return dx_real_constant(r, op == DX_MIN ? fmin(x, y) : fmax(x, y), dtype);
}

static dx_expr fold(dx_rule *r, dx_operator op, dx_dtype dtype, double x, double y)
{
    if (!is_portable(x, dtype) || !is_portable(y, dtype))
        return DX_NO_EXPR;
    if (dx_is_comparison(op))
        return dx_compare_difference(r, op, DX_SMALL((x > y) - (x < y)));
    switch (op) {
    case DX_ADD:
        return dx_real_constant(r, x + y, dtype);
    case DX_SUB:
        return dx_real_constant(r, x - y, dtype);
    case DX_MUL:
        return dx_real_constant(r, x * y, dtype);
    case DX_DIV:
        return dx_real_constant(r, x / y, dtype);
    case DX_FMOD:
        return dx_real_constant(r, fmod(x, y), dtype);
    case DX_POW:
        return fold_power(r, x, y, dtype);
    case DX_MIN:
    case DX_MAX:
        return fold_extremum(r, op, dtype, x, y);
    case DX_NEG:
        return dx_real_constant(r, -x, dtype);
    case DX_ABS:
        return dx_real_constant(r, fabs(x), dtype);
    case DX_RELU:
        return fold_extremum(r, DX_MAX, dtype, x, 0);
    case DX_FLOOR:
        return dx_real_constant(r, floor(x), dtype);
    case DX_CEIL:
        return dx_real_constant(r, ceil(x), dtype);
    case DX_ROUND:
        return dx_real_constant(r, nearbyint(x), dtype);
    case DX_SQRT:
        return dx_real_constant(r, sqrt(x), dtype);
    case DX_RECIPROCAL:
        return dx_real_constant(r, 1 / x, dtype);
    default:
        return DX_NO_EXPR;
    }
}

static bool is_integer(dx_real real)
{
    return real.kind == DX_REAL_EXACT && real.denominator == DX_ONE;
}

static bool rely_on(dx_rule *r, dx_real real)
{
    return real.kind < DX_REAL_NEAR && real.numerator &&
           dx_rely_on(r, real.valid_if,
                      DX_BECAUSE("computes a size in floating point", .a = DX_NO_EXPR));
}

/* Ties go to even: add just under a half, and the rest of it to an odd number. */
static dx_expr nearest(dx_env *env, dx_expr n, dx_expr d)
{
    dx_expr two = DX_SMALL(2), parity = dx_mod(env, d, two);
    if (parity == DX_ONE)
        return dx_floor_div(env, dx_add(env, n, dx_floor_div(env, d, two)), d);
    if (parity != DX_ZERO) {
        n = dx_mul(env, n, two);
        d = dx_mul(env, d, two);
    }
    dx_expr bias = dx_add(env, dx_sub(env, dx_floor_div(env, d, two), DX_ONE),
                          dx_mod(env, dx_floor_div(env, n, d), two));
    return dx_floor_div(env, dx_add(env, n, bias), d);
}

static dx_expr apply_unary(dx_rule *r, dx_operator op, dx_real x)
{
    dx_env *env = r->env;
    dx_expr n = x.numerator, d = x.denominator;
    if (op == DX_FLOOR || op == DX_CEIL) {
        x.numerator = op == DX_FLOOR ? dx_floor_div(env, n, d) : dx_ceil_div(env, n, d);
        x.denominator = DX_ONE;
        bool is_exact = x.kind <= (op == DX_FLOOR ? DX_REAL_FLOORED : DX_REAL_SHIFTED);
        x.kind = is_exact ? DX_REAL_EXACT : DX_REAL_NEAR;
    } else if (op == DX_ROUND && x.kind > DX_REAL_QUOTIENT) {
        x.kind = DX_REAL_NEAR;
    } else if (op == DX_ROUND) {
        /* One rounding keeps a tie, and moves nothing else as far as one. */
        x.numerator = nearest(env, n, d);
        x.denominator = DX_ONE;
        x.kind = DX_REAL_EXACT;
    } else if (x.kind < DX_REAL_FLOORED && (op == DX_NEG || op == DX_ABS || op == DX_RELU)) {
        x.numerator =
            op == DX_NEG ? dx_neg(env, n) : dx_max(env, n, op == DX_ABS ? dx_neg(env, n) : DX_ZERO);
    } else {
        return DX_NO_EXPR;
    }
    return make(r, x);
}

/* Whether a common denominator, like the 2^24 of x + 0.7f, has left no room to bound sizes in. */
static bool is_crowded(dx_env *env, dx_expr numerator)
{
    int64_t value;
    return !dx_int_value(env, numerator, &value) &&
           !dx_at_most(env, dx_integer_factor(env, numerator, DX_ZERO), MAX_FACTOR);
}

/* A product or a quotient of which a factor has been rounded already. */
static dx_expr scale_quotient(dx_rule *r, dx_operator op, dx_dtype dtype, dx_real x, dx_real y)
{
    dx_env *env = r->env;
    if (is_half(dtype) || (op == DX_DIV && !dx_at_least(env, y.numerator, 1)))
        return DX_NO_EXPR;
    dx_real z = {DX_REAL_NEAR, dx_mul(env, x.numerator, op == DX_MUL ? y.numerator : y.denominator),
                 dx_mul(env, x.denominator, op == DX_MUL ? y.denominator : y.numerator),
                 dx_and(env, x.valid_if, y.valid_if)};
    /* A power of two changes the exponent alone. */
    if (is_binary_scale(env, y) || (op == DX_MUL && is_binary_scale(env, x)))
        z.kind = DX_REAL_QUOTIENT;
    return z.numerator && z.denominator ? rounded(r, z, dtype) : DX_NO_EXPR;
}

static dx_expr apply_binary(dx_rule *r, dx_operator op, dx_dtype dtype, dx_real x, dx_real y)
{
    dx_env *env = r->env;
    bool exact = x.kind == DX_REAL_EXACT && y.kind == DX_REAL_EXACT;
    dx_real z = {x.kind > y.kind ? x.kind : y.kind,
                 .valid_if = dx_and(env, x.valid_if, y.valid_if)};
    if (z.kind == DX_REAL_QUOTIENT && (op == DX_MUL || op == DX_DIV))
        return scale_quotient(r, op, dtype, x, y);
    /* Rounding keeps the order of two quotients. */
    bool takes_fractions =
        z.kind == DX_REAL_QUOTIENT &&
        (op == DX_MIN || op == DX_MAX || (x.kind != y.kind && (op == DX_ADD || op == DX_SUB)));
    if (z.kind >= DX_REAL_FLOORED ||
        (!exact && !takes_fractions && !is_integer(x) && !is_integer(y)))
        return DX_NO_EXPR;
    dx_expr left = dx_mul(env, x.numerator, y.denominator),
            right = dx_mul(env, y.numerator, x.denominator);
    z.denominator = dx_mul(env, x.denominator, y.denominator);

    bool crowded = z.denominator != DX_ONE && (is_crowded(env, left) || is_crowded(env, right));
    if (op == DX_MIN || op == DX_MAX) {
        z.numerator = op == DX_MIN ? dx_min(env, left, right) : dx_max(env, left, right);
        z.kind = crowded ? DX_REAL_NEAR : z.kind;
        reduce(env, &z);
        return make(r, z);
    }
    if (op == DX_MUL && exact) {
        z.numerator = dx_mul(env, x.numerator, y.numerator);
    } else if (op == DX_DIV && exact && dx_at_least(env, right, 1)) {
        z = (dx_real){DX_REAL_QUOTIENT, left, right, z.valid_if, 0};
    } else if (op == DX_DIV && exact && dtype == DX_FLOAT32 && dx_at_least(env, right, 0)) {
        return make(r, (dx_real){DX_REAL_UNSAFE, left, right, z.valid_if, 0});
    } else if ((op == DX_ADD || op == DX_SUB) && z.kind != DX_REAL_SHIFTED) {
        z.numerator = op == DX_ADD ? dx_add(env, left, right) : dx_sub(env, left, right);
        z.kind = crowded ? DX_REAL_NEAR : exact ? DX_REAL_EXACT : DX_REAL_SHIFTED;
        /* A quotient must be as precise as the fraction that is added to it. */
        if (takes_fractions && !crowded && !is_integer(x) && !is_integer(y)) {
            dx_expr precise = fits(env, x.kind == DX_REAL_QUOTIENT ? left : right, dtype);
            if (is_half(dtype) || precise == DX_FALSE)
                return DX_NO_EXPR;
            z.valid_if = dx_and(env, z.valid_if, precise);
        }
    } else if (dx_is_comparison(op)) {
        z.numerator = dx_sub(env, left, right);
        return rely_on(r, z) ? dx_compare_difference(r, op, z.numerator) : DX_NO_EXPR;
    }
    return z.numerator ? rounded(r, z, dtype) : DX_NO_EXPR;
}

/* Multiplies by a constant that is p/q rounded, as 0.7f is 7/10. That is two roundings of x*p/q, so
 * only whole products are in doubt. They come out whole if the constant is off by no more than
 * 2^-(precision + 1) of itself, and no smaller if it is too large. Unknown for other constants. */
static dx_expr scale_by_ratio(dx_rule *r, dx_real x, double scale, dx_dtype dtype)
{
    dx_env *env = r->env;
    int precision = dx_dtype_info_of(dtype)->precision;
    if (x.kind != DX_REAL_EXACT || precision < 24 || !(scale > 0 && scale < MAX_FACTOR))
        return DX_NO_EXPR;
    for (int q = 1; q <= MAX_DIVISOR; q++) {
        double p = nearbyint(scale * q), excess = fma(scale, q, -p);
        if ((dtype == DX_FLOAT32 ? (float)(p / q) : p / q) != scale)
            continue;
        double harmless = ldexp(p, -precision - 1);
        if (excess == 0 || excess < -harmless ||
            (excess > harmless && !dx_at_least(env, x.numerator, 0)))
            break;
        x.kind = excess > harmless ? DX_REAL_FLOORED : DX_REAL_SHIFTED;
        x.numerator = dx_mul(env, x.numerator, dx_int(env, (int64_t)p));
        x.denominator = dx_mul(env, x.denominator, DX_SMALL(q));
        return rounded(r, x, dtype);
    }
    return DX_NO_EXPR;
}

/* Models get the side of a square grid from its number of tokens. */
static dx_expr square_root(dx_rule *r, dx_real x)
{
    if (!is_integer(x) || !dx_at_least(r->env, x.numerator, 0))
        return DX_NO_EXPR;
    dx_expr root = dx_exact_root(r->env, x.numerator);
    if (root)
        x.numerator = root;
    else
        x.kind = DX_REAL_ROOT;
    return make(r, x);
}

dx_expr dx_real_apply(dx_rule *r, dx_operator op, dx_dtype dtype, dx_expr a, dx_expr b)
{
    double x = 0, y = 0;
    bool constant_a = dx_real_value(r, a, &x), constant_b = dx_real_value(r, b, &y);
    if (op == DX_RECIPROCAL && !constant_a)
        return dx_apply(r, DX_DIV, dtype, dx_real_constant(r, 1, dtype), a);
    if (constant_a && constant_b) {
        dx_expr exact = fold(r, op, dtype, x, y);
        bool needs_library = op == DX_POW || op == DX_EXP || op == DX_LOG;
        return exact || !needs_library ? exact : dx_inexact_apply(r, op, dtype, a, b);
    }
    if (dx_is_inexact(r, a) || dx_is_inexact(r, b))
        return dx_inexact_apply(r, op, dtype, a, b);
    if (dx_real_at(r->analysis, a).kind == DX_REAL_UNSAFE ||
        dx_real_at(r->analysis, b).kind == DX_REAL_UNSAFE)
        return DX_NO_EXPR;
    if (op == DX_SQRT || (op == DX_POW && constant_b && y == 0.5))
        return square_root(r, as_fraction(r, a));
    if (dx_real_at(r->analysis, a).kind == DX_REAL_ROOT)
        return op == DX_FLOOR ? a : DX_NO_EXPR;
    if (op >= DX_NEG)
        return apply_unary(r, op, as_fraction(r, a));
    /* The largest float, or infinity, stands for "no limit". */
    if (constant_b && ((op == DX_MIN && y > 0x1p64) || (op == DX_MAX && y < -0x1p64)))
        return a;
    dx_expr scaled =
        op == DX_MUL && (constant_a || constant_b)
            ? scale_by_ratio(r, as_fraction(r, constant_a ? b : a), constant_a ? x : y, dtype)
            : DX_NO_EXPR;
    return scaled ? scaled : apply_binary(r, op, dtype, as_fraction(r, a), as_fraction(r, b));
}

dx_expr dx_real_require_finite(dx_rule *r, dx_expr real)
{
    if (!real || dx_real_at(r->analysis, real).kind != DX_REAL_UNSAFE)
        return real;
    dx_real x = as_fraction(r, real);
    dx_require(r, dx_le(r->env, DX_ONE, x.denominator),
               DX_BECAUSE("needs a finite $1 over $2", x.numerator, x.denominator));
    x.kind = DX_REAL_QUOTIENT;
    return r->stopped ? DX_NO_EXPR : rounded(r, x, DX_FLOAT32);
}

dx_expr dx_real_truncate(dx_rule *r, dx_expr real)
{
    double value;
    if (dx_real_value(r, real, &value))
        return fabs(value) < 0x1p63 ? dx_int(r->env, (int64_t)value) : DX_NO_EXPR;
    if (dx_is_inexact(r, real)) {
        dx_interval whole = dx_inexact_truncate(r, real);
        return whole.lo == whole.hi ? dx_int(r->env, whole.lo) : DX_NO_EXPR;
    }
    dx_real x = real ? as_fraction(r, real) : (dx_real){0};
    return rely_on(r, x) ? dx_trunc_div(r->env, x.numerator, x.denominator) : DX_NO_EXPR;
}

bool dx_real_is_whole(dx_rule *r, dx_expr real, int64_t least, int64_t greatest)
{
    dx_real x = real ? as_fraction(r, real) : (dx_real){0};
    return is_integer(x) && dx_at_least(r->env, x.numerator, least) &&
           (greatest == DX_INFINITY || dx_at_most(r->env, x.numerator, greatest));
}

bool dx_real_is_estimable(dx_rule *r, dx_expr real, dx_dtype dtype)
{
    if (dtype != DX_INT64 && dtype != DX_INT32)
        return false;
    if (dx_is_inexact(r, real)) {
        dx_interval whole = dx_inexact_truncate(r, real);
        return whole.lo >= dx_dtype_min(dtype) && whole.hi <= dx_dtype_max(dtype);
    }
    dx_real x = real ? as_fraction(r, real) : (dx_real){0};
    if (x.kind < DX_REAL_NEAR || x.kind == DX_REAL_UNSAFE || !dx_at_least(r->env, x.numerator, 0))
        return false;
    if (dtype == DX_INT32) /* With room for the error. */
        x.valid_if = dx_and(r->env, x.valid_if,
                            dx_le(r->env, dx_floor_div(r->env, x.numerator, x.denominator),
                                  DX_SMALL(DX_SMALL_MAX)));
    x.kind = DX_REAL_EXACT;
    return rely_on(r, x);
}

/* The least constant that a fraction is proved not to exceed, as the side of a letterbox does not
 * exceed the box. DX_NO_EXPR if there is no small one. */
static dx_expr constant_limit(dx_env *env, dx_real x)
{
    int low = 0, high = 1 << 16;
    if (dx_is_small(x.denominator) ||
        !dx_proves_le(env, x.numerator, dx_mul(env, DX_SMALL(high), x.denominator)))
        return DX_NO_EXPR;
    while (low < high) {
        int middle = (low + high) / 2;
        if (dx_proves_le(env, x.numerator, dx_mul(env, DX_SMALL(middle), x.denominator)))
            high = middle;
        else
            low = middle + 1;
    }
    return DX_SMALL(high);
}

void dx_real_bound(dx_rule *r, dx_expr real, dx_expr symbol)
{
    dx_env *env = r->env;
    dx_real x = as_fraction(r, real);
    if (x.kind == DX_REAL_INEXACT) {
        dx_interval whole = dx_inexact_truncate(r, real);
        dx_define(r, dx_le(env, dx_int(env, whole.lo), symbol));
        dx_define(r, dx_le(env, symbol, dx_int(env, whole.hi)));
        return;
    }
    if (x.kind == DX_REAL_ROOT) {
        dx_define(r, dx_le(env, dx_min(env, x.numerator, DX_ONE), symbol));
        dx_define(r, dx_le(env, symbol, x.numerator));
        return;
    }
    dx_define(r, dx_le(env, DX_ZERO, symbol));
    dx_expr limit = constant_limit(env, x);
    if (limit) { /* A quotient of sizes as well would slow every later proof. */
        dx_define(r, dx_le(env, symbol, dx_add(env, limit, DX_ONE)));
        return;
    }
    dx_expr centre = dx_floor_div(env, x.numerator, x.denominator);
    dx_expr slack = dx_add(env, DX_ONE, dx_floor_div(env, centre, DX_SMALL(1 << 21)));
    dx_define(r, dx_le(env, dx_sub(env, centre, slack), symbol));
    dx_define(r, dx_le(env, symbol, dx_add(env, centre, slack)));
}
