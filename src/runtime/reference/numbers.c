/* Arithmetic on one element, with a bound on how far rounding could have moved it. */
#include "runtime/reference/numbers.h"

#include <float.h>
#include <math.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_ONE_PLACE = 0x400, /* The implicit bit. */
    LIBRARY_ULPS = 16       /* The error that OpenCL allows in erf and pow. */
};

dx_dtype dx_working_dtype(const dx_primitive *primitives, const dx_primitive *map)
{
    dx_dtype working = DX_INT64;
    for (int i = map->function == DX_F_WHERE; i < map->operand_count; i++) {
        dx_dtype dtype = primitives[map->operands[i]].dtype;
        if (dx_dtype_is_float(dtype) && working != DX_FLOAT64)
            working = dtype == DX_FLOAT64 ? DX_FLOAT64 : DX_FLOAT32;
    }
    return working;
}

/* In float64, the evaluator rounds as much as a kernel does. */
double dx_rounding_error_in(dx_dtype working)
{
    return working == DX_FLOAT64 ? 2 * DBL_EPSILON : FLT_EPSILON;
}

dx_number dx_identity_of(const dx_primitive *primitives, const dx_primitive *reduction)
{
    dx_dtype dtype = primitives[reduction->operands[0]].dtype;
    bool is_min = reduction->function == DX_F_MIN, is_max = reduction->function == DX_F_MAX;
    int neutral = reduction->function == DX_F_MUL;
    if (dx_dtype_is_float(dtype))
        return (dx_number){.real = is_min ? HUGE_VAL : is_max ? -HUGE_VAL : neutral};
    if (dtype == DX_BOOL)
        return (dx_number){.integer = is_min || neutral};
    return (dx_number){.integer = is_min   ? dx_dtype_max(dtype)
                                  : is_max ? dx_dtype_min(dtype)
                                           : neutral};
}

static double from_half(uint16_t bits)
{
    int exponent = (bits & HALF_INFINITY) / HALF_ONE_PLACE, fraction = bits % HALF_ONE_PLACE;
    double size = (bits & HALF_INFINITY) == HALF_INFINITY ? (fraction ? (double)NAN : HUGE_VAL)
                  : exponent ? ldexp(HALF_ONE_PLACE + fraction, exponent - 25)
                             : ldexp(fraction, -24);
    return bits & HALF_SIGN ? -size : size;
}

static uint16_t to_half(double real)
{
    double size = fabs(real);
    int exponent = size < 0x1p-14 || !isfinite(size) ? -14 : ilogb(size);
    int bits = isnan(size) ? HALF_NAN
               : size >= 65520
                   ? HALF_INFINITY
                   : (exponent + 14) * HALF_ONE_PLACE + (int)rint(ldexp(size, 10 - exponent));
    return (uint16_t)(bits | (signbit(real) ? HALF_SIGN : 0));
}

/* A bfloat16 is the upper half of a float32. */
typedef union single {
    float real;
    uint32_t bits;
} single;

static double from_bfloat(uint16_t bits)
{
    return (single){.bits = (uint32_t)bits << 16}.real;
}

static uint16_t to_bfloat(double real)
{
    int exponent = fabs(real) < FLT_MIN || !isfinite(real) ? FLT_MIN_EXP - 1 : ilogb(real);
    float nearest = (float)ldexp(rint(ldexp(real, 7 - exponent)), exponent - 7);
    return (uint16_t)((single){nearest}.bits >> 16);
}

dx_number dx_read_number(const void *buffer, dx_dtype dtype, int64_t index)
{
    switch (dtype) {
    case DX_FLOAT32:
        return (dx_number){.real = ((const float *)buffer)[index]};
    case DX_FLOAT64:
        return (dx_number){.real = ((const double *)buffer)[index]};
    case DX_BFLOAT16:
        return (dx_number){.real = from_bfloat(((const uint16_t *)buffer)[index])};
    case DX_FLOAT16:
        return (dx_number){.real = from_half(((const uint16_t *)buffer)[index])};
    case DX_INT64:
        return (dx_number){.integer = ((const int64_t *)buffer)[index]};
    case DX_INT32:
        return (dx_number){.integer = ((const int32_t *)buffer)[index]};
    case DX_INT8:
        return (dx_number){.integer = ((const int8_t *)buffer)[index]};
    default:
        return (dx_number){.integer = ((const uint8_t *)buffer)[index]};
    }
}

void dx_write_number(void *buffer, dx_dtype dtype, int64_t index, dx_number number)
{
    if (dtype == DX_FLOAT32)
        ((float *)buffer)[index] = (float)number.real;
    else if (dtype == DX_FLOAT64)
        ((double *)buffer)[index] = number.real;
    else if (dtype == DX_BFLOAT16)
        ((uint16_t *)buffer)[index] = to_bfloat(number.real);
    else if (dtype == DX_FLOAT16)
        ((uint16_t *)buffer)[index] = to_half(number.real);
    else if (dtype == DX_INT64)
        ((int64_t *)buffer)[index] = number.integer;
    else if (dtype == DX_INT32)
        ((int32_t *)buffer)[index] = (int32_t)number.integer;
    else
        ((uint8_t *)buffer)[index] = (uint8_t)number.integer;
}

static double distance(double a, double b)
{
    return a == b || (isnan(a) && isnan(b)) ? 0 : isfinite(a - b) ? fabs(a - b) : HUGE_VAL;
}

static int64_t wrapped(int64_t integer, dx_dtype dtype)
{
    return dtype == DX_BOOL    ? integer != 0
           : dtype == DX_INT32 ? (int32_t)integer
           : dtype == DX_INT8  ? (int8_t)integer
           : dtype == DX_UINT8 ? (uint8_t)integer
                               : integer;
}

static int64_t truncated(double real)
{
    return isnan(real)      ? 0
           : real >= 0x1p63 ? INT64_MAX
           : real < -0x1p63 ? INT64_MIN
                            : (int64_t)real;
}

static double rounded(double real, dx_dtype dtype)
{
    real = dtype == DX_FLOAT64 ? real : (double)(float)real;
    return dtype == DX_FLOAT16    ? from_half(to_half(real))
           : dtype == DX_BFLOAT16 ? from_bfloat(to_bfloat(real))
                                  : real;
}

/* An integer is either certain or could be anything. */
static dx_number integer_number(int64_t integer, bool is_certain)
{
    return (dx_number){.integer = integer, .tolerance = is_certain ? 0 : HUGE_VAL};
}

dx_number dx_convert_number(dx_number number, dx_dtype from, dx_dtype to)
{
    if (!dx_dtype_is_float(from) && !dx_dtype_is_float(to))
        return integer_number(wrapped(number.integer, to), number.tolerance == 0);
    double real = dx_dtype_is_float(from) ? number.real
                  : to == DX_FLOAT64      ? (double)number.integer
                                          : (double)(float)number.integer;
    double low = real - number.tolerance, high = real + number.tolerance;
    if (to == DX_BOOL)
        return integer_number(real != 0, number.tolerance == 0 || low > 0 || high < 0);
    if (!dx_dtype_is_float(to))
        return integer_number(wrapped(truncated(real), to),
                              isfinite(number.tolerance) && truncated(low) == truncated(high));
    dx_number result = {.real = rounded(real, to), .tolerance = number.tolerance};
    if (number.tolerance > 0 && isfinite(number.tolerance))
        result.tolerance =
            fmax(distance(result.real, rounded(low, to)), distance(result.real, rounded(high, to)));
    return result;
}

static int64_t of_integers(dx_function function, int64_t a, int64_t b)
{
    switch (function) {
    case DX_F_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case DX_F_SUB:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case DX_F_MUL:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case DX_F_MIN:
        return a < b ? a : b;
    case DX_F_MAX:
        return a > b ? a : b;
    case DX_F_NEG:
    case DX_F_ABS:
        return function == DX_F_NEG || a < 0 ? (int64_t)(0 - (uint64_t)a) : a;
    case DX_F_EQUAL:
        return a == b;
    case DX_F_LESS:
        return a < b;
    case DX_F_LESS_EQUAL:
        return a <= b;
    case DX_F_AND:
        return a && b;
    case DX_F_OR:
        return a || b;
    default:
        return !a;
    }
}

static double of_reals(dx_function function, double a, double b)
{
    static double (*const unary[DX_FUNCTION_COUNT])(double) = {
        [DX_F_ABS] = fabs,    [DX_F_SQRT] = sqrt, [DX_F_EXP] = exp,   [DX_F_LOG] = log,
        [DX_F_TANH] = tanh,   [DX_F_ERF] = erf,   [DX_F_SIN] = sin,   [DX_F_COS] = cos,
        [DX_F_FLOOR] = floor, [DX_F_CEIL] = ceil, [DX_F_ROUND] = rint};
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
        return isnan(a) || isnan(b) ? (double)NAN : fmin(a, b);
    case DX_F_MAX:
        return isnan(a) || isnan(b) ? (double)NAN : fmax(a, b);
    case DX_F_NEG:
        return -a;
    default:
        return unary[function](a);
    }
}

/* Addition may be fused with a multiplication, so even an exact product has its tolerance. */
static int ulps_of(dx_function function)
{
    if (function == DX_F_ADD || function == DX_F_SUB || function == DX_F_MUL)
        return 1;
    return function >= DX_F_DIV && function < DX_F_FLOOR ? LIBRARY_ULPS : 0;
}

/* Whether the function could take any value within its operands' tolerance. */
static bool is_unstable(dx_function function, dx_number a, dx_number b)
{
    if (function == DX_F_DIV)
        return b.tolerance > 0 && b.tolerance >= fabs(b.real);
    if (function == DX_F_POW)
        return (a.tolerance > 0 && a.tolerance >= fabs(a.real)) || (a.real < 0 && b.tolerance > 0);
    return (function == DX_F_SIN || function == DX_F_COS) && a.tolerance > 0.1;
}

static dx_number apply_to_reals(dx_function function, dx_dtype working, dx_number a, dx_number b)
{
    double exact = of_reals(function, a.real, b.real), moved = 0;
    dx_number result = {.real = rounded(exact, working), .tolerance = HUGE_VAL};
    if (isinf(a.tolerance + b.tolerance) || is_unstable(function, a, b))
        return result;
    for (int corner = 0; corner < (b.tolerance > 0 ? 4 : a.tolerance > 0 ? 2 : 0); corner++) {
        double other = of_reals(function, corner & 1 ? a.real + a.tolerance : a.real - a.tolerance,
                                corner & 2 ? b.real + b.tolerance : b.real - b.tolerance);
        moved = fmax(moved, isinf(result.real) ? distance(result.real, rounded(other, working))
                                               : distance(exact, other));
    }
    result.tolerance = moved;
    if (isfinite(exact) && exact != 0 && ulps_of(function)) {
        result.tolerance += isfinite(result.real)
                                ? ulps_of(function) * fabs(exact) * dx_rounding_error_in(working)
                                : 0;
        result.tolerance +=
            fabs(exact) < FLT_MIN ? FLT_MIN : 0; /* A device may flush it to zero. */
    }
    return result;
}

static dx_number compare_reals(dx_function function, dx_number a, dx_number b)
{
    bool holds = function == DX_F_EQUAL  ? a.real == b.real
                 : function == DX_F_LESS ? a.real < b.real
                                         : a.real <= b.real;
    return integer_number(holds, a.tolerance + b.tolerance == 0 ||
                                     distance(a.real, b.real) > a.tolerance + b.tolerance);
}

dx_number dx_apply_function(dx_function function, dx_dtype working, const dx_number *operands)
{
    bool of_floats = dx_dtype_is_float(working);
    dx_number a = operands[0], b = dx_functions[function].arity > 1 ? operands[1] : (dx_number){0};
    if (function == DX_F_WHERE) {
        dx_number chosen = (of_floats ? a.real != 0 : a.integer != 0) ? b : operands[2];
        chosen.tolerance += a.tolerance;
        return chosen;
    }
    if (!of_floats)
        return integer_number(of_integers(function, a.integer, b.integer),
                              a.tolerance + b.tolerance == 0);
    if (function >= DX_F_AND && function <= DX_F_NOT)
        return integer_number(of_integers(function, a.real != 0, b.real != 0),
                              a.tolerance + b.tolerance == 0);
    return function >= DX_F_EQUAL && function <= DX_F_LESS_EQUAL
               ? compare_reals(function, a, b)
               : apply_to_reals(function, working, a, b);
}
