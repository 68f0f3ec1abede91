/* JAX writes a // b as a select: the truncated quotient, less 1 if the signs differ and something
 * remains. The algebra does not see through that unless a is known not to be negative. */
#include "dialects/stablehlo/ops/rules.h"

static dx_expr element_of(dx_rule *r, const dx_value *value)
{
    const dx_shape *shape = dx_current_shape(r->analysis, value);
    return shape->rank == 0 && dx_dtype_is_integer(shape->dtype) ? dx_shape_element(shape, 0)
                                                                 : DX_NO_EXPR;
}

/* The first or the second side of a comparison for "not equal", in an "and". */
static const dx_value *unequal_side(const dx_op *both, size_t index, size_t side)
{
    const dx_op *test = dx_hlo_producer(dx_op_operand(both, index), "stablehlo.compare", 2);
    const char *direction = dx_op_get_string(test, "comparison_direction");
    return direction && strcmp(direction, "NE") == 0 ? test->operands[side] : NULL;
}

static bool is_applied_to(dx_rule *r, const dx_value *value, const char *type, dx_dims arguments)
{
    const dx_op *op = dx_hlo_producer(value, type, (uint32_t)arguments.rank);
    for (int i = 0; op && i < arguments.rank; i++)
        if (element_of(r, op->operands[i]) != arguments.at[i])
            return false;
    return op != NULL;
}

static dx_expr from_its_ops(dx_rule *r)
{
    const dx_op *both = dx_hlo_producer(r->op->operands[0], "stablehlo.and", 2),
                *lowered = dx_hlo_producer(r->op->operands[1], "stablehlo.subtract", 2),
                *division = dx_hlo_producer(r->op->operands[2], "stablehlo.divide", 2);
    if (!both || !lowered || !division || lowered->operands[0] != division->results)
        return DX_NO_EXPR;
    dx_expr a = element_of(r, division->operands[0]), b = element_of(r, division->operands[1]);
    const dx_value *divisor_sign = unequal_side(both, 0, 1), *zero = unequal_side(both, 1, 1);
    bool matches = a && b && divisor_sign && zero && dx_at_least(r->env, b, 1) &&
                   element_of(r, lowered->operands[1]) == DX_ONE &&
                   element_of(r, divisor_sign) == DX_ONE && element_of(r, zero) == DX_ZERO &&
                   is_applied_to(r, unequal_side(both, 0, 0), "stablehlo.sign", DX_DIMS(a)) &&
                   is_applied_to(r, unequal_side(both, 1, 0), "stablehlo.remainder", DX_DIMS(a, b));
    return matches ? dx_floor_div(r->env, a, b) : DX_NO_EXPR;
}

/* Where the select is in a function of its own, only its elements are at hand. Something remains
 * of x / m just if its ceiling is 1 more than its floor. */
static dx_expr from_its_elements(dx_rule *r)
{
    dx_env *env = r->env;
    dx_context *ctx = r->op->block->graph->ctx;
    dx_expr condition = dx_operand_scalar(r, 0), truncated = element_of(r, r->op->operands[2]);
    if (!condition || !truncated ||
        dx_sub(env, truncated, element_of(r, r->op->operands[1])) != DX_ONE)
        return DX_NO_EXPR;
    size_t count =
        dx_expr_get_kind(ctx, truncated) == DX_EXPR_SUM ? dx_expr_operand_count(ctx, truncated) : 0;
    for (size_t i = 0; i < count; i++) {
        dx_expr floor = dx_expr_operand(ctx, truncated, i);
        if (dx_expr_get_kind(ctx, floor) != DX_EXPR_FLOOR_DIV)
            continue;
        dx_expr x = dx_expr_operand(ctx, floor, 0), m = dx_expr_operand(ctx, floor, 1),
                remains = dx_ne(env, dx_mod(env, x, m), DX_ZERO);
        if (dx_at_least(env, m, 1) && remains == condition)
            return dx_sub(env, dx_add(env, truncated, floor), dx_ceil_div(env, x, m));
    }
    return DX_NO_EXPR;
}

dx_expr dx_hlo_floor_division(dx_rule *r)
{
    dx_expr quotient = from_its_ops(r);
    return quotient || dx_operand(r, 0)->dtype != DX_BOOL ? quotient : from_its_elements(r);
}
