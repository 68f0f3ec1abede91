/* Small things that many rules say about dims. */
#include "infer/shapes.h"

dx_expr dx_product(dx_rule *r, dx_dims dims, int from, int to)
{
    dx_expr product = DX_ONE;
    for (int i = from > 0 ? from : 0; i < to && i < dims.rank; i++)
        product = dx_mul(r->env, product, dims.at[i]);
    return product;
}

dx_expr dx_is_empty(dx_rule *r, dx_dims dims)
{
    dx_expr empty = DX_FALSE;
    for (int i = 0; i < dims.rank; i++)
        if (!dx_at_least(r->env, dims.at[i], 1))
            empty = dx_or(r->env, empty, dx_eq(r->env, dims.at[i], DX_ZERO));
    return empty;
}

uint32_t dx_axis_mask(dx_rule *r, dx_dims axes, int rank)
{
    uint32_t mask = 0;
    for (int i = 0; i < axes.rank; i++)
        mask |= 1U << dx_axis(r, dx_constant(r, axes.at[i]), rank);
    return mask;
}

int dx_listed_axis(dx_rule *r, dx_dims axes, int index, int rank)
{
    return dx_axis(r, axes.rank ? dx_constant(r, axes.at[index]) : index, rank);
}

void dx_require_size(dx_rule *r, dx_expr size)
{
    dx_require(r, dx_is_nonnegative(r->env, size),
               DX_BECAUSE("makes an axis of size $1", .a = size));
}

void dx_require_sizes(dx_rule *r, dx_dims sizes)
{
    for (int i = 0; i < sizes.rank; i++)
        dx_require_size(r, sizes.at[i]);
}

void dx_require_positive(dx_rule *r, dx_expr e, const char *why)
{
    if (!dx_is_small(e) || dx_small_value(e) < 1)
        dx_require(r, dx_le(r->env, DX_ONE, e), DX_BECAUSE(why, .a = e));
}

dx_dims dx_require_same_dims(dx_rule *r, dx_dims a, dx_dims b)
{
    if (a.rank != b.rank)
        dx_reject(r, "it needs equal ranks, not %d and %d", a.rank, b.rank);
    for (int i = 0; i < a.rank && i < b.rank; i++)
        a.at[i] = dx_require_equal(r, a.at[i], b.at[i]);
    return a;
}

dx_expr dx_split_evenly(dx_rule *r, dx_expr size, dx_expr divisor)
{
    dx_env *env = r->env;
    if (divisor == DX_ONE)
        return size;
    dx_reason reason = DX_BECAUSE("divides $1 into parts of $2", size, divisor);
    dx_require(r, dx_le(env, DX_ONE, divisor), reason);
    dx_expr quotient = dx_floor_div(env, size, divisor);
    dx_require(r, dx_eq(env, dx_mul(env, quotient, divisor), size), reason);
    return quotient;
}

dx_dims dx_require_operand(dx_rule *r, int index, dx_dims dims)
{
    if (!dx_has_operand(r, index))
        return dims;
    dx_dims given = dx_operand_of_rank(r, index, dims.rank);
    for (int i = 0; i < dims.rank; i++)
        dims.at[i] = dims.at[i] ? dx_require_equal(r, dims.at[i], given.at[i]) : given.at[i];
    return dims;
}

const dx_shape *const *dx_tensor_operands(dx_rule *r)
{
    const dx_shape **all = dx_rule_alloc(r, (size_t)dx_operand_count(r) * sizeof(dx_shape *));
    for (int i = 0; all && i < dx_operand_count(r); i++)
        all[i] = dx_tensor_operand(r, i);
    return all;
}

bool dx_has_open_length(dx_rule *r, int index)
{
    const dx_shape *list = dx_operand(r, index);
    return list->kind == DX_SHAPE_TENSOR &&
           (list->rank < 0 || (list->rank == 1 && !dx_is_small(list->dims[0])));
}

dx_dims dx_list_of_length(dx_rule *r, const char *name, int index, int length)
{
    if (dx_has_open_length(r, index)) {
        dx_leave_unchecked(r, "has a list of unknown length");
        return dx_filled(length, DX_NO_EXPR);
    }
    dx_dims list = dx_list_argument(r, name, index);
    if (list.rank == length)
        return list;
    dx_reject(r, "it has %d %s, not %d", list.rank, name, length);
    return dx_filled(length, DX_NO_EXPR);
}

dx_expr dx_operand_integer(dx_rule *r, int index)
{
    return dx_convert(r, dx_operand_scalar(r, index), dx_operand(r, index)->dtype, DX_INT64);
}

bool dx_are_constants(dx_dims list)
{
    for (int i = 0; i < list.rank; i++)
        if (!dx_is_small(list.at[i]))
            return false;
    return true;
}

dx_expr dx_simplify_given(dx_env *env, dx_expr condition, dx_expr e)
{
    if (dx_env_checkpoint(env) != DX_OK)
        return e;
    e = dx_assume(env, condition) ? dx_present(env, dx_simplify(env, e)) : e;
    dx_env_rollback(env);
    return e;
}
