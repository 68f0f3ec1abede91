/* Arithmetic on sizes, and the ops that compute one in a run. */
#include "dimexpr/store.h"
#include "passes/dynamic/dynamic.h"

typedef struct axis_of {
    dx_value *value;
    int axis;
} axis_of;

dx_expr dx_size_product(dx_dynamic *d, dx_dims dims, int from, int to)
{
    dx_expr product = DX_ONE;
    for (int i = from; i < to; i++)
        product = dx_mul(d->env, product, dims.at[i]);
    return product;
}

dx_expr dx_exact_quotient(dx_dynamic *d, dx_expr size, dx_expr divisor)
{
    if (size == divisor)
        return DX_ONE;
    if (!size || !divisor || dx_env_checkpoint(d->env) != DX_OK)
        return DX_NO_EXPR;
    dx_expr quotient = dx_assume(d->env, dx_le(d->env, DX_ONE, divisor))
                           ? dx_floor_div(d->env, size, divisor)
                           : DX_NO_EXPR;
    dx_env_rollback(d->env);
    return dx_mul(d->env, quotient, divisor) == size ? quotient : DX_NO_EXPR;
}

bool dx_are_same_dims(dx_dims a, dx_dims b)
{
    return a.rank == b.rank && memcmp(a.at, b.at, (size_t)a.rank * sizeof *a.at) == 0;
}

/* The batch only ever multiplies a size, and is at least 1. */
static bool is_at_least(dx_dynamic *d, dx_expr size, int64_t bound)
{
    dx_env *env = dx_env_of(d->edit.analysis);
    if (d->batch)
        size = dx_expr_substitute(d->edit.ctx, size, &d->batch, &(dx_expr){DX_ONE}, 1);
    return size && dx_at_least(env, dx_simplify(env, size), bound);
}

bool dx_is_positive(dx_dynamic *d, dx_expr size)
{
    return is_at_least(d, size, 1);
}

void dx_offer_sizes(dx_dynamic *d, dx_value *value, dx_dims dims)
{
    for (int i = 0; i < dims.rank; i++) {
        void **known = dx_is_small(dims.at[i]) ? NULL : dx_memo(d, DX_MEMO_AXIS, &dims.at[i], 1);
        if (known && !*known)
            *known = dx_arena_copy(&d->edit.arena, &(axis_of){value, i}, sizeof(axis_of));
    }
}

static dx_value *emit_size(dx_dynamic *d, dx_expr size, int rank);

static dx_value *apply(dx_dynamic *d, dx_size_op op, dx_value *a, dx_value *b)
{
    const char *type = d->edit.build->size_op(&d->edit, op);
    return type && a && b ? DX_EMIT(&d->edit, type, a, b) : NULL;
}

static dx_value *read_axis(dx_dynamic *d, const axis_of *source, int rank)
{
    dx_editor *e = &d->edit;
    void **shape = dx_memo(d, DX_MEMO_SHAPE, &source->value->id, 1);
    const char *type = e->build->size_op(e, DX_SIZE_SHAPE);
    if (!*shape && type)
        *shape = DX_EMIT(e, type, source->value);
    return *shape ? e->build->element(e, *shape, source->axis, rank) : NULL;
}

static dx_value *emit_sum(dx_dynamic *d, dx_expr sum, int rank)
{
    dx_expr offset = dx_constant_term(d->env, sum);
    dx_value *total = NULL;
    for (int i = 0; i < dx_term_count(d->env, sum); i++) {
        dx_term term = dx_term_at(d->env, sum, i);
        dx_value *part = emit_size(d, term.monomial, rank);
        if (term.coefficient != DX_ONE)
            part = apply(d, DX_SIZE_MUL, part, emit_size(d, term.coefficient, rank));
        total = i ? apply(d, DX_SIZE_ADD, total, part) : part;
    }
    return offset == DX_ZERO ? total : apply(d, DX_SIZE_ADD, total, emit_size(d, offset, rank));
}

static dx_value *emit_node(dx_dynamic *d, dx_expr size, int rank)
{
    const axis_of *source = *dx_memo(d, DX_MEMO_AXIS, &size, 1);
    if (source)
        return read_axis(d, source, rank);
    dx_context *ctx = d->edit.ctx;
    dx_expr_kind kind = dx_expr_get_kind(ctx, size);
    if (kind == DX_EXPR_SUM)
        return emit_sum(d, size, rank);
    /* The dialect's division may truncate. */
    bool divides = kind == DX_EXPR_FLOOR_DIV && is_at_least(d, dx_expr_operand(ctx, size, 0), 0) &&
                   is_at_least(d, dx_expr_operand(ctx, size, 1), 1);
    if (!divides && kind != DX_EXPR_PRODUCT && kind != DX_EXPR_MIN && kind != DX_EXPR_MAX)
        return NULL;
    dx_size_op op = divides               ? DX_SIZE_DIV
                    : kind == DX_EXPR_MIN ? DX_SIZE_MIN
                    : kind == DX_EXPR_MAX ? DX_SIZE_MAX
                                          : DX_SIZE_MUL;
    dx_value *result = emit_size(d, dx_expr_operand(ctx, size, 0), rank);
    for (size_t i = 1; result && i < dx_expr_operand_count(ctx, size); i++)
        result = apply(d, op, result, emit_size(d, dx_expr_operand(ctx, size, i), rank));
    return result;
}

static dx_value *emit_size(dx_dynamic *d, dx_expr size, int rank)
{
    int64_t number;
    if (!size)
        return NULL;
    if (dx_int_value(d->env, size, &number))
        return dx_emit_integers(&d->edit, &number, 1, rank);
    void **made = dx_memo(d, DX_MEMO_SIZE, (uint32_t[]){size, (uint32_t)rank}, 2);
    if (!*made)
        *made = emit_node(d, size, rank);
    if (!*made)
        dx_refuse(d, "needs the size $e, which dimex cannot make the model compute", size);
    return *made;
}

static dx_value *emit_vector(dx_dynamic *d, dx_dims sizes)
{
    dx_value *pieces[DX_MAX_LIST];
    size_t count = 0;
    int i = 0;
    do {
        int64_t numbers[DX_MAX_LIST];
        size_t run = 0;
        for (; i < sizes.rank && sizes.at[i] && dx_int_value(d->env, sizes.at[i], &numbers[run]);
             i++)
            run++;
        pieces[count++] = run || !sizes.rank ? dx_emit_integers(&d->edit, numbers, run, 1)
                                             : emit_size(d, sizes.at[i++], 1);
    } while (i < sizes.rank);
    return count == 1 ? pieces[0] : d->edit.build->concat(&d->edit, pieces, count);
}

dx_value *dx_emit_sizes(dx_dynamic *d, dx_dims sizes, int rank)
{
    if (!rank)
        return emit_size(d, sizes.at[0], 0);
    void **made = dx_memo(d, DX_MEMO_VECTOR, sizes.at, sizes.rank);
    if (!*made)
        *made = emit_vector(d, sizes);
    return *made;
}
