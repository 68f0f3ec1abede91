/* Constants that each maths library rounds in its own way, such as powers and logarithms. They are
 * followed as intervals, which still tell an integer or a comparison unless they straddle one. */
#include "infer/inexact.h"

#include <math.h>

/* Eight units in the last place of a float32, which is more than any library is off. */
#define LIBRARY_ERROR 0x1p-20

typedef struct interval {
    double low, high;
} interval;

bool dx_is_inexact(const dx_rule *r, dx_expr real)
{
    return real && dx_real_at(r->analysis, real).kind == DX_REAL_INEXACT;
}

static bool read_interval(const dx_rule *r, dx_expr handle, interval *x)
{
    dx_real real = dx_real_at(r->analysis, handle);
    *x = (interval){real.constant - real.error, real.constant + real.error};
    return real.kind == DX_REAL_CONSTANT || real.kind == DX_REAL_INEXACT;
}

static interval between(double a, double b)
{
    return a <= b ? (interval){a, b} : (interval){b, a};
}

static interval hull(interval x, interval y)
{
    return (interval){fmin(x.low, y.low), fmax(x.high, y.high)};
}

/* With room for the rounding of the op that gave it, which is at least that of `scale`. */
static dx_expr keep(dx_rule *r, interval x, double scale, dx_dtype dtype)
{
    double size = fmax(scale, fmax(fabs(x.low), fabs(x.high)));
    if (dx_dtype_info_of(dtype)->precision < 24 || !(x.low <= x.high) || size > 0x1p60 ||
        size < 0x1p-60)
        return DX_NO_EXPR;
    return dx_new_real(r->analysis,
                       (dx_real){DX_REAL_INEXACT, .constant = (x.low + x.high) / 2,
                                 .error = (x.high - x.low) / 2 + size * LIBRARY_ERROR});
}

/* The sign of a zero could differ. */
static dx_expr keep_whole(dx_rule *r, interval x, double (*rounding)(double), dx_dtype dtype)
{
    interval whole = {rounding(x.low), rounding(x.high)};
    return whole.low == whole.high && (x.low > 0 || x.high < 0)
               ? dx_real_constant(r, whole.low, dtype)
               : keep(r, whole, 1, dtype);
}

static dx_expr apply_unary(dx_rule *r, dx_operator op, dx_dtype dtype, interval x)
{
    switch (op) {
    case DX_NEG:
        return keep(r, between(-x.low, -x.high), 0, dtype);
    case DX_FLOOR:
        return keep_whole(r, x, floor, dtype);
    case DX_CEIL:
        return keep_whole(r, x, ceil, dtype);
    case DX_ROUND:
        return keep_whole(r, x, nearbyint, dtype);
    case DX_SQRT:
        return keep(r, (interval){sqrt(x.low), sqrt(x.high)}, 0, dtype);
    case DX_EXP:
        return keep(r, (interval){exp(x.low), exp(x.high)}, 0, dtype);
    case DX_LOG:
        return x.low > 0x1p-60 ? keep(r, (interval){log(x.low), log(x.high)}, 1, dtype)
                               : DX_NO_EXPR;
    default:
        return DX_NO_EXPR;
    }
}

/* Each of these is monotonic in each operand, so its extremes are at the corners. */
static double apply_to_corner(dx_operator op, double x, double y)
{
    switch (op) {
    case DX_ADD:
        return x + y;
    case DX_SUB:
        return x - y;
    case DX_MUL:
        return x * y;
    case DX_DIV:
        return x / y;
    case DX_POW:
        return pow(x, y);
    case DX_MIN:
        return fmin(x, y);
    default:
        return fmax(x, y);
    }
}

dx_expr dx_inexact_apply(dx_rule *r, dx_operator op, dx_dtype dtype, dx_expr a, dx_expr b)
{
    interval x, y;
    if (!read_interval(r, a, &x) || !read_interval(r, b, &y) || !isfinite(x.low + y.low))
        return DX_NO_EXPR;
    if (op >= DX_NEG)
        return apply_unary(r, op, dtype, x);
    bool is_below = x.high < y.low, are_apart = is_below || y.high < x.low;
    if (dx_is_comparison(op))
        return are_apart ? dx_compare_difference(r, op, is_below ? DX_MINUS_ONE : DX_ONE)
                         : DX_NO_EXPR;
    bool picks = op == DX_MIN || op == DX_MAX;
    if (picks && are_apart)
        return is_below == (op == DX_MIN) ? a : b;
    if (!(picks || op == DX_ADD || op == DX_SUB || op == DX_MUL || (op == DX_POW && x.low > 0) ||
          (op == DX_DIV && y.low * y.high > 0)))
        return DX_NO_EXPR;
    interval least = between(apply_to_corner(op, x.low, y.low), apply_to_corner(op, x.low, y.high));
    interval most =
        between(apply_to_corner(op, x.high, y.low), apply_to_corner(op, x.high, y.high));
    return keep(r, hull(least, most), 0, dtype);
}

dx_expr dx_inexact_convert(dx_rule *r, dx_expr real, dx_dtype to)
{
    interval x;
    return read_interval(r, real, &x) ? keep(r, x, 0, to) : DX_NO_EXPR;
}

dx_interval dx_inexact_truncate(const dx_rule *r, dx_expr real)
{
    interval x;
    read_interval(r, real, &x);
    return (dx_interval){(int64_t)x.low, (int64_t)x.high};
}
