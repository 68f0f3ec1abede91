/* What rules say so that their requirements are complete, or admit that they are not. */
#include "infer/shapes.h"

void dx_cover_only(dx_rule *r, bool is_covered)
{
    if (!is_covered)
        dx_leave_unchecked(r, "has ranks or attributes that the runtime may not take");
}

void dx_cover_vectors(dx_rule *r, int first)
{
    for (int i = first; i < dx_operand_count(r); i++)
        dx_cover_only(r, !dx_has_operand(r, i) || dx_operand(r, i)->rank == 1);
}

void dx_expect(dx_rule *r, dx_expr condition)
{
    if (condition != DX_TRUE)
        dx_leave_unchecked(r, "may have sizes for which its rule is not complete");
}

void dx_expect_dims(dx_rule *r, int index, dx_dims dims)
{
    const dx_shape *shape = dx_operand(r, index);
    dx_cover_only(r, !dx_has_operand(r, index) || shape->rank == dims.rank);
    for (int i = 0; shape->rank == dims.rank && i < dims.rank; i++)
        dx_expect(r, dx_eq(r->env, shape->dims[i], dims.at[i]));
}

void dx_require_supported(dx_rule *r, dx_expr condition, dx_reason reason)
{
    if (condition != DX_TRUE && condition && dx_is_refuted(r->env, condition))
        dx_leave_unchecked(r, "has sizes that the specification allows and the runtime does not");
    else
        dx_require(r, condition, reason);
}

void dx_require_unless_empty(dx_rule *r, dx_dims dims, dx_expr condition, dx_reason reason)
{
    dx_expr empty = condition == DX_TRUE ? DX_FALSE : dx_is_empty(r, dims);
    dx_require(r, dx_or(r->env, empty, condition), reason);
    if (empty != DX_FALSE)
        dx_expect(r, condition);
}

void dx_require_one_element(dx_rule *r, int index)
{
    const dx_shape *shape = dx_operand(r, index);
    dx_cover_only(r, shape->rank <= 1);
    if (shape->rank == 1 && shape->dims[0] != DX_ONE)
        dx_require(r, dx_eq(r->env, shape->dims[0], DX_ONE),
                   DX_BECAUSE("needs one element, not an axis of $1", .a = shape->dims[0]));
}

void dx_expect_one_or(dx_rule *r, int index, dx_expr count)
{
    const dx_shape *shape = dx_operand(r, index);
    dx_cover_only(r, shape->rank <= 1);
    if (shape->rank == 1 && shape->dims[0] != DX_ONE)
        dx_expect(r, dx_eq(r->env, shape->dims[0], count));
}

void dx_require_lengths(dx_rule *r, int index, dx_expr size, dx_expr unless)
{
    if (!dx_has_operand(r, index))
        return;
    dx_env *env = r->env;
    dx_extrema lengths = dx_extrema_of(r, dx_operand(r, index));
    const char *why = "takes $1 steps of $2";
    dx_require(r, dx_or(env, unless, dx_is_nonnegative(env, lengths.least)),
               DX_BECAUSE(why, lengths.least, size));
    dx_require(r, dx_or(env, unless, dx_le(env, lengths.greatest, size)),
               DX_BECAUSE(why, lengths.greatest, size));
}
