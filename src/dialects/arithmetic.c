#include "dialects/arithmetic.h"

#include <float.h>

enum {
    LIBRARY_ULPS = 2 /* What the usual approximations of exp, sin and the like stay within. */
};

double dx_epsilon_of(dx_dtype dtype)
{
    return ldexp(1, 1 - dx_dtype_info_of(dtype)->precision);
}

static double least_normal(dx_dtype dtype)
{
    return dtype == DX_FLOAT64 ? DBL_MIN : dtype == DX_FLOAT16 ? 0x1p-14 : FLT_MIN;
}

static double nearest(double real, dx_dtype dtype)
{
    if (dtype == DX_FLOAT64 || dtype == DX_FLOAT32 || !isfinite(real))
        return dtype == DX_FLOAT32 ? (float)real : real;
    double unit = ldexp(dx_epsilon_of(dtype), ilogb(fmax(fabs(real), least_normal(dtype))));
    double rounded = rint(real / unit) * unit;
    return fabs(rounded) >= (dtype == DX_FLOAT16 ? 0x1p16 : 0x1p128) ? real * HUGE_VAL : rounded;
}

/* Some runtimes flush these to zero. */
static bool is_subnormal(double real, dx_dtype dtype)
{
    return real != 0 && fabs(real) < least_normal(dtype == DX_FLOAT16 ? DX_FLOAT32 : dtype);
}

static bool is_negative_zero(dx_element x)
{
    return x.real == 0 && signbit(x.real);
}

static double distance(double a, double b)
{
    return a == b ? 0 : isfinite(a - b) ? fabs(a - b) : HUGE_VAL;
}

/* Runtimes may keep the precision of float32 between ops on 16 bits. */
static dx_element round_real(double exact, double error, dx_dtype dtype)
{
    dx_element x = {.real = nearest(exact, dtype), .error = error};
    if (isnan(exact) || isnan(error))
        return DX_UNDEFINED;
    if (dx_dtype_info_of(dtype)->bytes == 2)
        x.error += distance(x.real, exact);
    if (error > 0)
        x.error += isfinite(x.real) ? fabs(x.real) * dx_epsilon_of(dtype) / 2 : 0;
    if (is_subnormal(exact, dtype))
        x.error += least_normal(dtype);
    return x;
}

static dx_element fit_integer(int64_t integer, bool is_certain, dx_dtype dtype)
{
    bool fits =
        dtype == DX_BOOL || (integer >= dx_dtype_min(dtype) && integer <= dx_dtype_max(dtype));
    return is_certain && fits ? (dx_element){.integer = dtype == DX_BOOL ? integer != 0 : integer}
                              : DX_UNDEFINED;
}

dx_element dx_cast_element(dx_element x, dx_dtype from, dx_dtype to)
{
    if (from == to)
        return x;
    if (!dx_dtype_is_float(from) && !dx_dtype_is_float(to))
        return fit_integer(x.integer, x.error == 0, to);
    if (!dx_dtype_is_float(from))
        return round_real(to == DX_FLOAT64 ? (double)x.integer : (float)x.integer, x.error, to);
    if (dx_dtype_is_float(to))
        return round_real(x.real, x.error, to);
    if (to == DX_BOOL)
        return fit_integer(x.real != 0,
                           !is_subnormal(x.real, from) && (x.error == 0 || fabs(x.real) > x.error),
                           to);
    bool is_certain = fabs(x.real) < 0x1p63 && trunc(x.real - x.error) == trunc(x.real + x.error);
    return fit_integer(is_certain ? (int64_t)x.real : 0, is_certain, to);
}

/* False if it overflows, or is not defined for integers. */
static bool of_integers(dx_function function, int64_t a, int64_t b, int64_t *result)
{
    switch (function) {
    case DX_F_ADD:
        return !__builtin_add_overflow(a, b, result);
    case DX_F_SUB:
        return !__builtin_sub_overflow(a, b, result);
    case DX_F_MUL:
        return !__builtin_mul_overflow(a, b, result);
    case DX_F_NEG:
    case DX_F_ABS:
        return !__builtin_mul_overflow(a, function == DX_F_NEG || a < 0 ? -1 : 1, result);
    case DX_F_DIV:
        *result = b && a != INT64_MIN ? a / b : 0;
        return b && a != INT64_MIN;
    case DX_F_MIN:
    case DX_F_MAX:
        *result = (a < b) == (function == DX_F_MIN) ? a : b;
        return true;
    case DX_F_EQUAL:
    case DX_F_LESS:
    case DX_F_LESS_EQUAL:
        *result = a == b ? function != DX_F_LESS : a < b && function != DX_F_EQUAL;
        return true;
    default:
        *result = function == DX_F_AND ? a && b : function == DX_F_OR ? a || b : !a;
        return function >= DX_F_AND && function <= DX_F_NOT;
    }
}

static double of_reals(dx_function function, double a, double b)
{
    switch (function) {
    case DX_F_ADD:
        return a + b;
    case DX_F_SUB:
        return a - b;
    case DX_F_MUL:
        return a * b;
    case DX_F_DIV:
        return a / b;
    case DX_F_POW:
        return pow(a, b);
    case DX_F_MIN:
    case DX_F_MAX:
        return (a < b) == (function == DX_F_MIN) ? a : b;
    case DX_F_FLOOR:
        return floor(a);
    case DX_F_CEIL:
        return ceil(a);
    case DX_F_ROUND:
        return rint(a);
    default:
        return function == DX_F_NEG ? -a : fabs(a);
    }
}

/* An approximation that should give a whole number, as for log(1) or pow(2, 3), does. */
static double library_error(double exact, dx_dtype dtype)
{
    bool is_whole = exact == rint(exact) && nearest(exact, dtype) == exact;
    return is_whole || !isfinite(exact) ? 0 : LIBRARY_ULPS * dx_epsilon_of(dtype) * fabs(exact);
}

dx_element dx_approximate(double (*function)(double), dx_dtype dtype, dx_element x)
{
    double exact = function(x.real), error = library_error(exact, dtype);
    if (!(x.error < 1) || is_subnormal(x.real, dtype) || (isinf(x.real) && isfinite(exact)))
        return DX_UNDEFINED;
    if (x.error > 0)
        error += fmax(distance(exact, function(x.real - x.error)),
                      distance(exact, function(x.real + x.error)));
    /* These are accurate only to a fixed number of places, or stop short of their limits. */
    if (x.real != 0 && function != sqrt && function != log && (function != exp || exact < FLT_MIN))
        error += dx_epsilon_of(dtype);
    return round_real(exact, error, dtype);
}

static dx_element compute_real(dx_function function, dx_dtype dtype, dx_element a, dx_element b)
{
    bool chooses = function == DX_F_MIN || function == DX_F_MAX;
    if ((chooses && a.real == 0 && b.real == 0 && is_negative_zero(a) != is_negative_zero(b)) ||
        (function == DX_F_DIV && b.error > 0 && b.error >= fabs(b.real)) ||
        (function == DX_F_POW && a.error > 0 && a.error >= fabs(a.real)))
        return DX_UNDEFINED;
    double exact = of_reals(function, a.real, b.real), error = 0;
    for (int corner = 0; corner < 4 && a.error + b.error > 0; corner++)
        error = fmax(error,
                     distance(exact, of_reals(function, a.real + (corner & 1 ? a.error : -a.error),
                                              b.real + (corner & 2 ? b.error : -b.error))));
    if (function < DX_F_FLOOR && !chooses && a.error + b.error > 0 && error == 0 && exact != 0)
        error = least_normal(dtype); /* It was lost in rounding the corners. */
    return round_real(exact, error + (function == DX_F_POW ? library_error(exact, dtype) : 0),
                      dtype);
}

static dx_element compare_reals(dx_function function, dx_element a, dx_element b)
{
    bool holds =
        a.real == b.real ? function != DX_F_LESS : a.real < b.real && function != DX_F_EQUAL;
    double error = a.error + b.error;
    return fit_integer(holds, error == 0 || distance(a.real, b.real) > error, DX_BOOL);
}

static bool is_disputed(dx_element x, dx_dtype dtype)
{
    return isinf(x.error) ||
           (dx_dtype_is_float(dtype) && (isnan(x.real) || is_subnormal(x.real, dtype)));
}

dx_element dx_calculate(dx_function function, dx_dtype dtype, const dx_element *operands)
{
    static double (*const library[DX_FUNCTION_COUNT])(double) = {
        [DX_F_SQRT] = sqrt, [DX_F_EXP] = exp, [DX_F_LOG] = log, [DX_F_TANH] = tanh,
        [DX_F_ERF] = erf,   [DX_F_SIN] = sin, [DX_F_COS] = cos};
    dx_element a = operands[0],
               b = dx_functions[function].arity > 1 ? operands[1] : (dx_element){0};
    bool is_float = dx_dtype_is_float(dtype);
    bool compares = function >= DX_F_EQUAL && function <= DX_F_NOT;
    if (function == DX_F_WHERE) { /* onnxruntime drops the sign of a zero that it picks. */
        dx_element picked = a.integer ? b : operands[2];
        return a.error > 0 || (is_float && is_negative_zero(picked)) ? DX_UNDEFINED : picked;
    }
    if (is_disputed(a, dtype) || is_disputed(b, dtype))
        return DX_UNDEFINED;
    if (!is_float) {
        int64_t result = 0;
        bool is_defined = of_integers(function, a.integer, b.integer, &result);
        return fit_integer(result, is_defined, compares ? DX_BOOL : dtype);
    }
    if (compares)
        return function <= DX_F_LESS_EQUAL ? compare_reals(function, a, b) : DX_UNDEFINED;
    return library[function] ? dx_approximate(library[function], dtype, a)
                             : compute_real(function, dtype, a, b);
}

void dx_add_term(dx_sum *sum, dx_element term)
{
    bool is_float = dx_dtype_is_float(sum->dtype);
    double real = is_float ? term.real : (double)term.integer;
    sum->count++;
    sum->magnitude += fabs(real);
    sum->has_fractions |= real != rint(real);
    sum->negative_zeros += is_float && is_negative_zero(term);
    sum->total.error += is_disputed(term, sum->dtype) ? HUGE_VAL : term.error;
    if (is_float)
        sum->total.real += real;
    else if (sum->magnitude < 0x1p53) /* onnxruntime adds some integers as doubles. */
        sum->total.integer += term.integer;
}

dx_element dx_total_of(const dx_sum *sum)
{
    if (!dx_dtype_is_float(sum->dtype))
        return fit_integer(sum->total.integer, sum->total.error == 0 && sum->magnitude < 0x1p53,
                           sum->dtype);
    if (sum->count && sum->negative_zeros == sum->count) /* It may start from +0. */
        return DX_UNDEFINED;
    double epsilon = dx_epsilon_of(sum->dtype);
    bool is_exact = sum->count < 2 || (!sum->has_fractions && sum->magnitude * epsilon <= 2);
    double spread = is_exact ? 0 : sqrt((double)sum->count) * epsilon * sum->magnitude;
    return round_real(sum->total.real, sum->total.error + spread, sum->dtype);
}
