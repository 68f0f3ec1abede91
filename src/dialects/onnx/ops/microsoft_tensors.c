/* onnxruntime's versions of plain tensor operators, most of them quantized. */
#include "dialects/onnx/ops/microsoft.h"

static void infer_as(dx_rule *r, const char *op_type)
{
    const dx_op_record *standard = dx_find_record(&dx_onnx_dialect, op_type);
    r->variant = standard->variant;
    standard->infer(r);
}

/* The op is the standard one of the same name. */
static void infer_as_standard(dx_rule *r)
{
    infer_as(r, strrchr(r->op->def->type, '.') + 1);
}

/* These have ignore_index as a last operand. */
static void infer_internal_loss(dx_rule *r)
{
    bool has_softmax = r->variant;
    infer_as(r, has_softmax ? "SoftmaxCrossEntropyLoss" : "NegativeLogLikelihoodLoss");
}

/* A handle to a Python object, and then tensors of which attributes tell the dtypes and ranks. */
static void infer_python(dx_rule *r)
{
    const dx_attribute *dtypes = dx_attr(r, "output_tensor_types", DX_ATTRIBUTE_INTS);
    const dx_attribute *ranks = dx_attr(r, "output_tensor_ranks", DX_ATTRIBUTE_INTS);
    dx_set_dtype(r, 0, DX_INT64);
    dx_set_result(r, 0, DX_SCALAR);
    for (uint32_t i = 0; i + 1 < r->op->result_count; i++) {
        int64_t rank = ranks && i < ranks->count ? ranks->ints[i] : DX_UNKNOWN_RANK;
        dx_set_dtype(r, (int)i + 1,
                     dtypes && i < dtypes->count ? dx_dtype_from_number(dtypes->ints[i])
                                                 : DX_DTYPE_UNKNOWN);
        if (rank >= 0 && rank <= DX_MAX_RANK)
            dx_set_result(r, (int)i + 1, dx_filled((int)rank, DX_NO_EXPR));
    }
}

static void infer_range(dx_rule *r)
{
    if (dx_has_operand(r, 2)) {
        infer_as_standard(r);
        return;
    }
    dx_expr span = DX_NO_EXPR;
    if (dx_dtype_is_integer(dx_operand(r, 0)->dtype))
        span = dx_sub(r->env, dx_operand_integer(r, 1), dx_operand_integer(r, 0));
    dx_set_result(r, 0, DX_DIMS(dx_max(r->env, span, DX_ZERO)));
}

static dx_dims broadcast_with(dx_rule *r, dx_dims dims, int index)
{
    return dx_broadcast_dims(r, dims, dx_operand_dims(r, index));
}

static void infer_quantized_binary(dx_rule *r)
{
    enum {
        B = 3
    };
    dx_set_result(r, 0, broadcast_with(r, dx_operand_dims(r, 0), B));
}

static void infer_integer_product(dx_rule *r)
{
    enum {
        B = 2
    };
    dx_set_dtype(r, 0, DX_INT32);
    dx_set_result(r, 0, broadcast_with(r, dx_operand_dims(r, 0), B));
}

static void infer_quantized_where(dx_rule *r)
{
    enum {
        THEN = 1,
        OTHERWISE = 4
    };
    dx_set_dtype(r, 0, dx_operand(r, THEN)->dtype);
    dx_set_result(r, 0,
                  broadcast_with(r, broadcast_with(r, dx_operand_dims(r, 0), THEN), OTHERWISE));
}

/* After the result's scale and zero point, each part comes with its own. */
static void infer_quantized_concat(dx_rule *r)
{
    enum {
        FIRST = 2,
        STRIDE = 3
    };
    dx_set_dtype(r, 0, dx_operand(r, 1)->dtype);
    int count = (dx_operand_count(r) - FIRST) / STRIDE;
    if (count < 1)
        dx_reject(r, "it has nothing to concatenate");
    dx_shape *bare = r->stopped ? NULL : dx_rule_alloc(r, (size_t)count * sizeof *bare);
    const dx_shape **parts = bare ? dx_rule_alloc(r, (size_t)count * sizeof(dx_shape *)) : NULL;
    if (!parts)
        return;
    for (int i = 0; i < count; i++) {
        const dx_shape *part = dx_tensor_operand(r, FIRST + i * STRIDE);
        /* Rescaling changes the elements, so only the dims count. */
        bare[i] = (dx_shape){.kind = part->kind, .rank = part->rank, .dims = part->dims};
        parts[i] = &bare[i];
    }
    dx_infer_concat(r, parts, count, dx_attr_required(r, "axis"));
}

static void infer_quantized_mean(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), axes = dx_attr_list(r, "axes");
    dx_set_result(r, 0,
                  dx_reduce_dims(x, axes.rank ? dx_axis_mask(r, axes, x.rank) : ~0U,
                                 dx_attr_required(r, "keepdims")));
}

/* Unlike Gather it takes any index. A uint8 packs several numbers, along the last axis. */
static void infer_gather_blocks(dx_rule *r)
{
    enum {
        INDICES = 1,
        SCALES
    };
    dx_set_dtype(r, 0, dx_operand(r, SCALES)->dtype);
    dx_dims x = dx_operand_of_min_rank(r, 0, 1), indices = dx_operand_dims(r, INDICES), dims = {0};
    int axis = dx_axis(r, dx_attr_int(r, "gather_axis", 0), x.rank);
    dx_push_range(&dims, x, 0, axis);
    dx_push_range(&dims, indices, 0, indices.rank);
    dx_push_range(&dims, x, axis + 1, x.rank);
    dx_dtype dtype = dx_operand(r, 0)->dtype;
    if (dims.rank && (dtype == DX_UINT8 || !dtype)) {
        dx_expr packed = dx_split_evenly(r, DX_SMALL(8), dx_size_attr(r, "bits", 4));
        dims = dx_with_last(dims, dtype ? dx_mul(r->env, dx_dim(dims, -1), packed) : DX_NO_EXPR);
    }
    dx_set_result(r, 0, dims);
}

static void infer_embedding(dx_rule *r)
{
    dx_infer_gather(r, dx_tensor_operand(r, 0), dx_tensor_operand(r, 1), 0);
}

static void infer_expand_dims(dx_rule *r)
{
    dx_infer_unsqueeze(r, dx_tensor_operand(r, 0), DX_DIMS(dx_operand_integer(r, 1)));
}

static void infer_hash(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_int(r, "positive", 1) == 1 ? DX_UINT32 : DX_INT32);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

static void infer_unique(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT64);
    dx_set_dtype(r, 2, DX_INT64);
    dx_dims x = dx_operand_of_rank(r, 0, 1), distinct = DX_DIMS(dx_fresh_size(r, 0, 0, x.at[0]));
    dx_set_result(r, 0, distinct);
    dx_set_result(r, 1, x);
    dx_set_result(r, 2, distinct);
}

static void infer_copy(dx_rule *r)
{
    dx_copy_result(r, 0, dx_operand(r, 0));
}

const dx_op_record dx_microsoft_tensors[] = {
    {"MemcpyFromHost", infer_copy, DX_PURE},
    {"MemcpyToHost", infer_copy, DX_PURE},
    {"com.microsoft.AllReduce", dx_onnx_like_input, DX_EFFECTS},
    {"com.microsoft.DequantizeLinear", infer_as_standard, DX_PURE},
    {"com.microsoft.ExpandDims", infer_expand_dims, DX_PURE},
    {"com.microsoft.GatherBlockQuantized", infer_gather_blocks, DX_PURE},
    {"com.microsoft.GatherND", infer_as_standard, DX_PURE},
    {"com.microsoft.GridSample", infer_as_standard, DX_PURE},
    {"com.microsoft.MulInteger", infer_integer_product, DX_PURE},
    {"com.microsoft.MurmurHash3", infer_hash, DX_PURE},
    {"com.microsoft.NegativeLogLikelihoodLossInternal", infer_internal_loss, DX_PURE, false},
    {"com.microsoft.Pad", infer_as_standard, DX_PURE},
    {"com.microsoft.PythonOp", infer_python, DX_EFFECTS, .multiply_adds = dx_count_unknown},
    {"com.microsoft.QLinearAdd", infer_quantized_binary, DX_PURE},
    {"com.microsoft.QLinearConcat", infer_quantized_concat, DX_PURE},
    {"com.microsoft.QLinearLeakyRelu", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.QLinearMul", infer_quantized_binary, DX_PURE},
    {"com.microsoft.QLinearReduceMean", infer_quantized_mean, DX_PURE},
    {"com.microsoft.QLinearSigmoid", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.QLinearSoftmax", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.QLinearWhere", infer_quantized_where, DX_PURE},
    {"com.microsoft.QuantizeLinear", infer_as_standard, DX_PURE},
    {"com.microsoft.Range", infer_range, DX_PURE},
    {"com.microsoft.SoftmaxCrossEntropyLossInternal", infer_internal_loss, DX_PURE, true},
    {"com.microsoft.TorchEmbedding", infer_embedding, DX_PURE},
    {"com.microsoft.Trilu", infer_as_standard, DX_PURE},
    {"com.microsoft.Unique", infer_unique, DX_PURE},
    {0},
};
