#include "dialects/onnx/reshape_fusion.h"

#include "dialects/onnx/pinned.h"

/* How many parts of a target are of each sort. */
typedef struct census {
    int computed, named_copies, constants;
    bool may_copy_zero, is_beyond_fusion, has_overridable;
} census;

static bool is_literal(const dx_value *value)
{
    return (value && value->constant) || dx_onnx_producer(value, "Constant");
}

static const dx_op *gather_behind(const dx_value *part)
{
    return dx_onnx_producer(dx_op_operand(dx_onnx_producer(part, "Unsqueeze"), 0), "Gather");
}

dx_value *dx_shape_behind(const dx_value *part)
{
    dx_value *shape = dx_op_operand(gather_behind(part), 0);
    return dx_op_operand(dx_onnx_producer(shape, "Shape"), 0) ? shape : NULL;
}

/* The tensor whose dim at this position the part is read from, or NULL. */
static const dx_value *copied_from(dx_analysis *analysis, const dx_value *part, int position)
{
    const dx_shape *index = dx_onnx_shape(analysis, dx_op_operand(gather_behind(part), 1));
    return dx_shape_element(index, 0) == DX_SMALL(position)
               ? dx_op_operand(dx_value_op(dx_shape_behind(part)), 0)
               : NULL;
}

static bool has_overridable_operand(const dx_op *op)
{
    const dx_value *operand = dx_op_operand(op, 1);
    return operand && operand->constant && operand->constant->is_overridable;
}

static void count_part(dx_analysis *analysis, census *c, const dx_value *data, const dx_value *part,
                       int *position)
{
    const dx_shape *sizes = dx_onnx_shape(analysis, part);
    int count = sizes ? dx_trackable_count(sizes) : -1;
    const dx_value *copied = copied_from(analysis, part, *position);
    bool is_constant = count >= 0;
    for (int i = 0; i < count; i++) {
        dx_expr size = dx_shape_element(sizes, (size_t)i);
        is_constant &= dx_is_small(size);
        c->may_copy_zero |= size == DX_ZERO;
        c->is_beyond_fusion |= size == DX_MINUS_ONE && is_literal(part);
    }
    *position += count;
    c->has_overridable |= (part && part->constant && part->constant->is_overridable) ||
                          (dx_shape_behind(part) && (has_overridable_operand(part->op) ||
                                                     has_overridable_operand(gather_behind(part))));
    c->is_beyond_fusion |= !is_constant && count != 1;
    if (is_constant) {
        c->constants += !is_literal(part) && copied != data;
    } else if (copied &&
               dx_have_one_shape(dx_onnx_shape(analysis, copied), dx_onnx_shape(analysis, data))) {
        c->named_copies += copied != data;
        c->may_copy_zero |= !dx_at_least(dx_env_of(analysis), dx_shape_element(sizes, 0), 1);
    } else {
        c->computed++;
    }
}

/* A pass may write any target with a Concat. */
static bool may_become_risky(dx_analysis *analysis, const dx_value *target)
{
    const dx_shape *sizes = dx_onnx_shape(analysis, target);
    int open = 0, zeros = 0;
    for (size_t i = 0; i < dx_shape_element_count(sizes); i++) {
        dx_expr size = dx_shape_element(sizes, i);
        open += !dx_is_small(size) || size == DX_MINUS_ONE;
        zeros += size == DX_ZERO;
    }
    return target && !is_literal(target) && zeros && open == 1;
}

dx_fusion_risk dx_reshape_fusion_risk(dx_analysis *analysis, const dx_op *op)
{
    if (!dx_onnx_is(op, "Reshape"))
        return DX_NO_RISK;
    const dx_op *concat = dx_onnx_producer(dx_op_operand(op, 1), "Concat");
    if (!concat)
        return may_become_risky(analysis, dx_op_operand(op, 1)) ? DX_RISK_FROM_SIZES : DX_NO_RISK;
    census c = {0};
    int position = 0;
    for (uint32_t i = 0; i < concat->operand_count && !c.is_beyond_fusion; i++)
        count_part(analysis, &c, op->operands[0], concat->operands[i], &position);
    if (c.is_beyond_fusion || !c.may_copy_zero || c.computed > 1)
        return DX_NO_RISK;
    if (c.has_overridable) /* Then any part may count as computed. */
        return DX_RISK_FROM_SIZES;
    if (!c.computed && !c.constants)
        return DX_NO_RISK;
    if (c.computed + c.named_copies > 1)
        return DX_RISK_FROM_NAMES;
    return (c.computed || c.named_copies) && c.constants ? DX_RISK_FROM_SIZES : DX_NO_RISK;
}
