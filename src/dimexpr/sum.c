/* Addition and multiplication. */
#include "dimexpr/env.h"

void dx_sum_add(dx_env *env, dx_expr scale, dx_expr e)
{
    dx_store *store = dx_store_of(env);
    dx_expr constant = dx_constant_term(env, e);
    int count = dx_term_count(env, e);
    if (!dx_vec_reserve(dx_context_of(env), store->terms, store->terms.count + (size_t)count + 1))
        return;
    dx_term *next = store->terms.items + store->terms.count;
    if (constant != DX_ZERO)
        *next++ = (dx_term){dx_int_mul(env, scale, constant), DX_ONE};
    for (int i = 0; i < count; i++, next++) {
        *next = dx_term_at(env, e, i);
        if (scale != DX_ONE)
            next->coefficient = dx_int_mul(env, scale, next->coefficient);
    }
    if (scale != DX_ZERO)
        store->terms.count = (uint32_t)(next - store->terms.items);
}

/* Shell's sort: most sums have a few terms, and the rest are a few sorted runs. */
static void sort_terms(const dx_env *env, dx_term *terms, uint32_t count)
{
    uint32_t gap = 1;
    while (gap < count / 9)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (uint32_t i = gap; i < count; i++) {
            dx_term term = terms[i];
            uint32_t j = i;
            for (; j >= gap && dx_precedes(env, term.monomial, terms[j - gap].monomial); j -= gap)
                terms[j] = terms[j - gap];
            terms[j] = term;
        }
    }
}

dx_expr dx_sum_end_verbatim(dx_env *env, dx_mark mark)
{
    dx_store *store = dx_store_of(env);
    dx_context *ctx = dx_context_of(env);
    uint32_t count = store->terms.count - mark;
    store->terms.count = mark;
    if (ctx->out_of_memory || !dx_vec_reserve(ctx, store->operands, 2 * (size_t)count + 1))
        return DX_NO_EXPR;
    if (!count)
        return DX_ZERO;

    dx_term *terms = store->terms.items + mark;
    sort_terms(env, terms, count);
    dx_expr *operands = store->operands.items;
    int used = 1;
    operands[0] = DX_ZERO;
    for (uint32_t i = 0; i < count;) {
        dx_term term = terms[i++];
        for (; i < count && terms[i].monomial == term.monomial; i++)
            term.coefficient = dx_int_add(env, term.coefficient, terms[i].coefficient);
        if (!term.coefficient || !term.monomial)
            return DX_NO_EXPR;
        if (term.monomial == DX_ONE) {
            operands[0] = term.coefficient;
        } else if (term.coefficient != DX_ZERO) {
            operands[used++] = term.coefficient;
            operands[used++] = term.monomial;
        }
    }
    if (used == 1)
        return operands[0];
    if (used == 3 && operands[0] == DX_ZERO && operands[1] == DX_ONE)
        return operands[2];
    return dx_intern(env, DX_EXPR_SUM, operands, used);
}

dx_expr dx_sum_end(dx_env *env, dx_mark mark)
{
    dx_expr sum = dx_sum_end_verbatim(env, mark);
    return dx_term_count(env, sum) > 1 ? dx_choose_twins(env, sum) : sum;
}

dx_expr dx_combine(dx_env *env, dx_expr s, dx_expr a, dx_expr t, dx_expr b)
{
    dx_mark mark = dx_sum_begin(env);
    dx_sum_add(env, s, a);
    dx_sum_add(env, t, b);
    return dx_sum_end_verbatim(env, mark);
}

static dx_expr sum_of(dx_env *env, dx_expr a, dx_expr b)
{
    return dx_choose_twins(env, dx_combine(env, DX_ONE, a, DX_ONE, b));
}

static dx_expr difference_of(dx_env *env, dx_expr a, dx_expr b)
{
    return dx_choose_twins(env, dx_combine(env, DX_ONE, a, DX_MINUS_ONE, b));
}

dx_expr dx_add(dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_is_small(a & b))
        return dx_int_add(env, a, b);
    if (a == DX_ZERO || b == DX_ZERO)
        return a == DX_ZERO ? b : a;
    return dx_recall(env, DX_SUM_OF, a, b, sum_of);
}

void dx_accumulate(dx_env *env, dx_long_sum *sum, dx_expr e)
{
    for (int i = 0;; i++) {
        if (i == sum->count)
            sum->parts[sum->count++] = DX_ZERO;
        e = sum->parts[i] = dx_add(env, sum->parts[i], e);
        if (!e || i + 1 == (int)DX_COUNT(sum->parts) || dx_term_count(env, e) <= 16 << (3 * i))
            return;
        sum->parts[i] = DX_ZERO;
    }
}

dx_expr dx_accumulated(dx_env *env, const dx_long_sum *sum)
{
    dx_expr total = DX_ZERO;
    for (int i = 0; i < sum->count; i++)
        total = dx_add(env, total, sum->parts[i]);
    return total;
}

dx_expr dx_sub(dx_env *env, dx_expr a, dx_expr b)
{
    if (dx_is_small(a & b))
        return dx_int_add(env, a, dx_int_neg(env, b));
    if (a == b || b == DX_ZERO)
        return a && a == b ? DX_ZERO : a;
    return dx_recall(env, DX_DIFFERENCE_OF, a, b, difference_of);
}

dx_expr dx_neg(dx_env *env, dx_expr e)
{
    return dx_sub(env, DX_ZERO, e);
}

static dx_expr monomial_product(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == DX_ONE || b == DX_ONE)
        return a == DX_ONE ? b : a;
    dx_operands factors = {0};
    dx_operands_splice(env, &factors, DX_EXPR_PRODUCT, a);
    dx_operands_splice(env, &factors, DX_EXPR_PRODUCT, b);
    return dx_operands_intern(env, &factors, DX_EXPR_PRODUCT, DX_ONE);
}

void dx_sum_add_product(dx_env *env, dx_expr scale, dx_expr a, dx_expr b)
{
    dx_sum_add(env, dx_int_mul(env, scale, dx_constant_term(env, a)), b);
    for (int i = 0, count = dx_term_count(env, a); i < count; i++) {
        dx_term x = dx_term_at(env, a, i);
        dx_expr coefficient = dx_int_mul(env, scale, x.coefficient);
        dx_sum_push(env, dx_int_mul(env, coefficient, dx_constant_term(env, b)), x.monomial);
        for (int j = 0, other = dx_term_count(env, b); j < other; j++) {
            dx_term y = dx_term_at(env, b, j);
            dx_sum_push(env, dx_int_mul(env, coefficient, y.coefficient),
                        monomial_product(env, x.monomial, y.monomial));
        }
    }
}

static int width(const dx_env *env, dx_expr e)
{
    return dx_term_count(env, e) + (dx_constant_term(env, e) != DX_ZERO);
}

static dx_expr product_of(dx_env *env, dx_expr a, dx_expr b)
{
    int x = width(env, a), y = width(env, b);
    if (x > 1 && y > 1 && x * y > DX_MAX_EXPANSION)
        return monomial_product(env, a, b);
    dx_mark mark = dx_sum_begin(env);
    dx_sum_add_product(env, DX_ONE, a, b);
    return dx_sum_end(env, mark);
}

dx_expr dx_mul(dx_env *env, dx_expr a, dx_expr b)
{
    if (a == DX_ONE || b == DX_ONE)
        return a == DX_ONE ? b : a;
    if (dx_is_small(a & b))
        return dx_int_mul(env, a, b);
    return a && b ? dx_recall(env, DX_PRODUCT_OF, a, b, product_of) : DX_NO_EXPR;
}
