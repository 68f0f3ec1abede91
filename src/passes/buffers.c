#include "passes/buffers.h"

/* Each list has the names of pd_op's operators, between spaces. */

static const char elementwise_in_place[] =
    " abs acos acosh add asin asinh atan atanh bitwise_and bitwise_not bitwise_or bitwise_xor ceil"
    " clip cos cosh digamma divide elu erf erfinv exp expm1 floor floor_divide hardtanh leaky_relu"
    " lgamma log log10 log1p log2 logical_and logical_not logical_or logical_xor logit multiply pow"
    " reciprocal relu remainder round rsqrt scale sigmoid silu sin sinh softmax sqrt square"
    " subtract tan tanh thresholded_relu trunc ";

static const char shape_of_first[] =
    " add_grad cast_grad empty_like expand_grad full_like mean_grad numel shape shape64 slice_grad"
    " subtract_grad sum_grad tile_grad ";

static const char shape_of_second[] = " add_grad expand_as subtract_grad ";

bool dx_has_in_place_form(const dx_op *op)
{
    dx_view_op view = dx_as_view(op);
    if (op->result_count != 1 || !dx_op_operand(op, 0))
        return false;
    if (view.family)
        return dx_pir_dialect_of(op) >= 0 && !view.is_legacy && !view.is_gradient &&
               !view.is_in_place;
    return dx_is_among(op, elementwise_in_place, false);
}

bool dx_reads_only_shape(const dx_op *op, uint32_t operand)
{
    if (operand == 0)
        return dx_as_view(op).is_gradient || dx_is_among(op, shape_of_first, false);
    return operand == 1 && dx_is_among(op, shape_of_second, false);
}

static bool gives_list(dx_analysis *analysis, const dx_op *op)
{
    for (uint32_t i = 0; i < op->result_count; i++)
        if (dx_shape_get_kind(dx_analysis_get(analysis, &op->results[i])) == DX_SHAPE_SEQUENCE)
            return true;
    return false;
}

uint32_t dx_shared_operand_count(dx_analysis *analysis, const dx_op *op)
{
    const char *type = op->def->type;
    dx_view_op view = dx_as_view(op);
    bool is_in_place = op->def->is_in_place;
    if (view.family)
        return view.is_gradient ? 2 : 1;
    if ((!is_in_place && dx_may_hand_on(op)) ||
        (is_in_place && dx_is_among(op, elementwise_in_place, true)))
        return op->operand_count ? 1 : 0;
    bool is_kernel = strncmp(type, "pd_op.", strlen("pd_op.")) == 0 && !op->has_blocks &&
                     dx_has_rule(analysis, op);
    return is_kernel && !is_in_place && !gives_list(analysis, op) &&
                   !dx_op_is(op, "pd_op.array_read")
               ? 0
               : op->operand_count;
}
