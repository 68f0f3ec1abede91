/* Bounds on the integer results of the operators that have no formula. */
#include "dialects/onnx/ops/rules.h"

static const dx_bounds zero = {DX_ZERO, DX_ZERO};

static dx_bounds up_to(dx_bounder *b, dx_expr size)
{
    return (dx_bounds){DX_ZERO, dx_sub(b->r.env, size, DX_ONE)};
}

static dx_expr size_along(dx_bounder *b, int64_t axis)
{
    return axis >= -DX_MAX_RANK && axis < DX_MAX_RANK
               ? dx_dim(dx_dims_of(dx_operand(&b->r, 0)), (int)axis)
               : DX_NO_EXPR;
}

dx_bounds dx_bound_constant(dx_bounder *b, int result)
{
    (void)result;
    const dx_attribute *value = dx_find_attribute(b->r.op, "value");
    return value && value->kind == DX_ATTRIBUTE_TENSOR ? dx_bound_tensor(b, value->tensor)
                                                       : (dx_bounds){0};
}

/* Exporters make tuples of indices by joining their columns. */
dx_bounds dx_bound_concat(dx_bounder *b, int result)
{
    (void)result;
    int64_t axis = dx_attr_int(&b->r, "axis", 0);
    bool joins_columns = axis == -1 || axis == dx_operand(&b->r, 0)->rank - 1;
    int column = b->column;
    for (int i = 0; joins_columns && column >= 0 && i < dx_operand_count(&b->r); i++) {
        dx_expr width = dx_dim(dx_dims_of(dx_operand(&b->r, i)), -1);
        if (dx_is_small(width) && column < dx_small_value(width))
            return dx_bound_operand(b, i, column);
        column = dx_is_small(width) ? column - dx_small_value(width) : -1;
    }
    dx_bounds all = dx_bound_operand(b, 0, column);
    for (int i = 1; i < dx_operand_count(&b->r); i++)
        all = dx_join_bounds(b->r.env, all, dx_bound_operand(b, i, column));
    return all;
}

dx_bounds dx_bound_padded(dx_bounder *b, int result)
{
    dx_bounds filling = dx_has_operand(&b->r, 2) ? dx_bound_operand(b, 2, -1) : zero;
    return dx_join_bounds(b->r.env, dx_bound_by_first(b, result), filling);
}

dx_bounds dx_bound_scattered(dx_bounder *b, int result)
{
    bool replaces = strcmp(dx_attr_string(&b->r, "reduction", "none"), "none") == 0;
    return replaces ? dx_bound_padded(b, result) : (dx_bounds){0};
}

dx_bounds dx_bound_cumulative_sum(dx_bounder *b, int result)
{
    dx_env *env = b->r.env;
    dx_expr axis = dx_operand_scalar(&b->r, 1),
            count = dx_is_small(axis) ? size_along(b, dx_small_value(axis)) : DX_NO_EXPR;
    dx_bounds x = dx_own_bounds(dx_bound_by_first(b, result));
    bool is_exclusive = dx_attr_flag(&b->r, "exclusive");
    dx_bounds terms = {DX_SMALL(!is_exclusive), dx_sub(env, count, DX_SMALL(is_exclusive))};
    return dx_map_integers(env, DX_F_MUL, x, terms);
}

dx_bounds dx_bound_remainder(dx_bounder *b, int result)
{
    dx_env *env = b->r.env;
    dx_bounds divisor = dx_own_bounds(dx_bound_operand(b, 1, -1)), found = up_to(b, divisor.high);
    if (!dx_at_least(env, divisor.low, 1))
        return (dx_bounds){0};
    if (dx_attr_flag(&b->r, "fmod") &&
        !dx_at_least(env, dx_own_bounds(dx_bound_by_first(b, result)).low, 0))
        found.low = dx_neg(env, found.high);
    return found;
}

dx_bounds dx_bound_position(dx_bounder *b, int result)
{
    (void)result;
    return up_to(b, size_along(b, dx_attr_int(&b->r, "axis", 0)));
}

dx_bounds dx_bound_top_k(dx_bounder *b, int result)
{
    return result ? up_to(b, size_along(b, dx_attr_int(&b->r, "axis", -1)))
                  : dx_bound_by_first(b, result);
}

dx_bounds dx_bound_non_zero(dx_bounder *b, int result)
{
    (void)result;
    return dx_operand(&b->r, 0)->rank == 1 ? up_to(b, size_along(b, 0)) : (dx_bounds){0};
}
