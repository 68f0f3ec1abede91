#include "passes/buffers.h"

/* Each list has the names of pd_op's operators, between spaces. */

static const char elementwise_in_place[] =
    " abs acos acosh add asin asinh atan atanh bitwise_and bitwise_not bitwise_or bitwise_xor ceil"
    " clip cos cosh digamma divide elu erf erfinv exp expm1 floor floor_divide hardtanh leaky_relu"
    " lgamma log log10 log1p log2 logical_and logical_not logical_or logical_xor logit multiply pow"
    " reciprocal relu remainder round rsqrt scale sigmoid silu sin sinh softmax sqrt square "
    "subtract"
    " tan tanh thresholded_relu trunc ";

/* Those that are views where Paddle uses strides, and those that may hand their operand on. */
static const char views[] =
    " as_complex as_real as_strided c_identity cast contiguous depend diagonal expand expand_as "
    "fetch"
    " imag index_select_strided memcpy print real shadow_feed share_data slice split split_with_num"
    " strided_slice tensor_unfold transpose unbind view_dtype view_shape view_slice ";

static const char shape_of_first[] =
    " add_grad cast_grad empty_like expand_grad full_like mean_grad numel shape shape64 slice_grad"
    " subtract_grad sum_grad tile_grad ";

static const char shape_of_second[] = " add_grad expand_as subtract_grad ";

/* An in-place form counts as its op if `in_place`. */
static bool is_among(const dx_op *op, const char *list, bool in_place)
{
    if (strncmp(op->def->type, "pd_op.", strlen("pd_op.")) != 0)
        return false;
    dx_span name = dx_span_of(op->def->type + strlen("pd_op."));
    name.size -= in_place && name.size && name.data[name.size - 1] == '_';
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, name.data, name.size) == 0 && at[1 + name.size] == ' ')
            return true;
    return false;
}

bool dx_has_in_place_form(const dx_op *op)
{
    dx_view_op view = dx_as_view(op);
    if (op->result_count != 1 || !dx_op_operand(op, 0))
        return false;
    if (view.family)
        return dx_pir_dialect_of(op) >= 0 && !view.is_legacy && !view.is_gradient &&
               !view.is_in_place;
    return is_among(op, elementwise_in_place, false);
}

bool dx_reads_only_shape(const dx_op *op, uint32_t operand)
{
    if (operand == 0)
        return dx_as_view(op).is_gradient || is_among(op, shape_of_first, false);
    return operand == 1 && is_among(op, shape_of_second, false);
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
    if (is_among(op, views, false) || (is_in_place && is_among(op, elementwise_in_place, true)))
        return op->operand_count ? 1 : 0;
    bool is_kernel = strncmp(type, "pd_op.", strlen("pd_op.")) == 0 && !op->has_blocks &&
                     dx_has_rule(analysis, op);
    return is_kernel && !is_in_place && !gives_list(analysis, op) &&
                   !dx_op_is(op, "pd_op.array_read")
               ? 0
               : op->operand_count;
}

uint32_t dx_first_shared_result(const dx_op *op)
{
    /* They update only their running statistics in place. */
    return is_among(op, " batch_norm_ sync_batch_norm_ ", false);
}
