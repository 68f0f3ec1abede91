#include "dimexpr/integer.h"

#include <gmp.h>

/* GMP aborts when it cannot allocate, so only its mpn layer is used: on buffers of ours, at sizes
 * for which its scratch space is on the stack. */
enum {
    MAX_BITS = 1024,
    MAX_LIMBS = MAX_BITS / GMP_NUMB_BITS,
    WORD_LIMBS = 64 / GMP_NUMB_BITS
};

typedef struct wide {
    int size;
    bool negative;
    mp_limb_t limbs[2 * MAX_LIMBS];
} wide;

static void trim(wide *w)
{
    while (w->size > 0 && !w->limbs[w->size - 1])
        w->size--;
}

static void widen_word(wide *w, int64_t value)
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    for (int i = 0; i < WORD_LIMBS; i++)
        w->limbs[i] = (mp_limb_t)(magnitude >> (i * GMP_NUMB_BITS));
    w->size = WORD_LIMBS;
    w->negative = value < 0;
    trim(w);
}

static void widen(const dx_env *env, wide *w, dx_expr e)
{
    if (dx_is_small(e)) {
        widen_word(w, dx_small_value(e));
        return;
    }
    const dx_node *node = dx_node_of(env, e);
    w->size = abs(node->count);
    w->negative = node->count < 0;
    memcpy(w->limbs, node->limbs, (size_t)w->size * sizeof *w->limbs);
}

static dx_expr narrow(dx_env *env, wide *w)
{
    trim(w);
    if (w->size == 0)
        return DX_ZERO;
    if (w->size == 1 && w->limbs[0] <= DX_SMALL_MAX)
        return DX_SMALL(w->negative ? -(int64_t)w->limbs[0] : (int64_t)w->limbs[0]);
    if (w->size > MAX_LIMBS) {
        dx_fail(dx_context_of(env), DX_ERROR_LIMIT, "an integer has more than %d bits", MAX_BITS);
        return DX_NO_EXPR;
    }
    return dx_intern_limbs(env, w->limbs, w->negative ? -w->size : w->size,
                           (size_t)w->size * sizeof *w->limbs);
}

dx_expr dx_large_integer(dx_env *env, int64_t value)
{
    wide w;
    widen_word(&w, value);
    return narrow(env, &w);
}

bool dx_large_value(const dx_env *env, dx_expr e, int64_t *value)
{
    const dx_node *node = dx_node_of(env, e);
    if (node->kind != DX_EXPR_INTEGER || abs(node->count) > WORD_LIMBS)
        return false;
    const mp_limb_t *limbs = node->limbs;
    uint64_t magnitude = 0;
    for (int i = 0; i < abs(node->count); i++)
        magnitude |= (uint64_t)limbs[i] << (i * GMP_NUMB_BITS);
    bool negative = node->count < 0;
    if (magnitude - negative > INT64_MAX)
        return false;
    *value = negative ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    return true;
}

static bool is_smaller(const wide *a, const wide *b)
{
    return a->size != b->size ? a->size < b->size : mpn_cmp(a->limbs, b->limbs, a->size) < 0;
}

/* Widens two non-zero integers into `pair`, and returns the index of the larger magnitude. */
static int widen_pair(const dx_env *env, wide pair[2], dx_expr a, dx_expr b)
{
    widen(env, &pair[0], a);
    widen(env, &pair[1], b);
    return is_smaller(&pair[0], &pair[1]);
}

dx_expr dx_large_add(dx_env *env, dx_expr a, dx_expr b)
{
    if (!a || !b)
        return DX_NO_EXPR;
    if (a == DX_ZERO || b == DX_ZERO)
        return a == DX_ZERO ? b : a;
    int64_t x, y, word;
    if (dx_int_value(env, a, &x) && dx_int_value(env, b, &y) &&
        !__builtin_add_overflow(x, y, &word))
        return dx_int(env, word);
    wide pair[2];
    int larger = widen_pair(env, pair, a, b);
    wide *sum = &pair[larger];
    const wide *other = &pair[!larger];
    if (sum->negative == other->negative) {
        sum->limbs[sum->size] =
            mpn_add(sum->limbs, sum->limbs, sum->size, other->limbs, other->size);
        sum->size++;
    } else {
        mpn_sub(sum->limbs, sum->limbs, sum->size, other->limbs, other->size);
    }
    return narrow(env, sum);
}

dx_expr dx_large_mul(dx_env *env, dx_expr a, dx_expr b)
{
    if (!a || !b)
        return DX_NO_EXPR;
    if (a == DX_ZERO || b == DX_ZERO)
        return DX_ZERO;
    if (a == DX_ONE || b == DX_ONE)
        return a == DX_ONE ? b : a;
    int64_t u, v, word;
    if (dx_int_value(env, a, &u) && dx_int_value(env, b, &v) &&
        !__builtin_mul_overflow(u, v, &word))
        return dx_int(env, word);
    wide pair[2], product;
    int larger = widen_pair(env, pair, a, b);
    const wide *x = &pair[larger], *y = &pair[!larger];
    mpn_mul(product.limbs, x->limbs, x->size, y->limbs, y->size);
    product.size = x->size + y->size;
    product.negative = x->negative != y->negative;
    return narrow(env, &product);
}

dx_expr dx_int_div(dx_env *env, dx_expr a, dx_expr b)
{
    if (!a || !b || b == DX_ZERO)
        return DX_NO_EXPR;
    if (dx_is_small(a & b))
        return DX_SMALL(dx_floor_quotient(dx_small_value(a), dx_small_value(b)));
    if (a == DX_ZERO)
        return a;

    wide pair[2], quotient;
    bool is_fraction = widen_pair(env, pair, a, b);
    wide *x = &pair[0], *y = &pair[1];
    quotient.negative = x->negative != y->negative;
    if (is_fraction)
        return quotient.negative ? DX_MINUS_ONE : DX_ZERO;
    mpn_tdiv_qr(quotient.limbs, x->limbs, 0, x->limbs, x->size, y->limbs, y->size);
    quotient.size = x->size - y->size + 1;
    bool round_down = quotient.negative && !mpn_zero_p(x->limbs, y->size);
    return dx_int_add(env, narrow(env, &quotient), round_down ? DX_MINUS_ONE : DX_ZERO);
}

dx_expr dx_int_mod(dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_is_small(a & b) && b != DX_ZERO) {
        int32_t divisor = dx_small_value(b), rest = dx_small_value(a) % divisor;
        return DX_SMALL(rest && (rest < 0) != (divisor < 0) ? rest + divisor : rest);
    }
    return dx_int_add(env, a, dx_int_neg(env, dx_int_mul(env, dx_int_div(env, a, b), b)));
}

dx_expr dx_int_gcd(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == DX_ONE || b == DX_ONE)
        return DX_ONE;
    while (b && b != DX_ZERO) {
        dx_expr remainder = dx_int_mod(env, a, b);
        a = b;
        b = remainder;
    }
    if (!b)
        return DX_NO_EXPR;
    return dx_int_sign(env, a) < 0 ? dx_int_neg(env, a) : a;
}

int dx_int_compare(dx_env *env, dx_expr a, dx_expr b)
{
    int sign = dx_int_sign(env, a), other = dx_int_sign(env, b);
    if (sign != other)
        return sign > other ? 1 : -1;
    return dx_int_sign(env, dx_int_add(env, a, dx_int_neg(env, b)));
}

dx_expr dx_int_parse(dx_env *env, const char *digits, size_t length)
{
    dx_expr value = DX_ZERO;
    for (size_t i = 0; i < length && value; i++)
        value = dx_int_add(env, dx_int_mul(env, value, DX_SMALL(10)), DX_SMALL(digits[i] - '0'));
    return value;
}

void dx_int_print(const dx_env *env, dx_text *out, dx_expr e)
{
    if (e == DX_ZERO) {
        dx_text_put(out, "0");
        return;
    }
    wide w;
    widen(env, &w, e);
    unsigned char digits[MAX_BITS / 3];
    size_t count = mpn_get_str(digits, 10, w.limbs, w.size), first = 0;
    while (!digits[first])
        first++;
    for (size_t i = first; i < count; i++)
        digits[i] += '0';
    if (w.negative)
        dx_text_put(out, "-");
    dx_text_append(out, (const char *)digits + first, count - first);
}
