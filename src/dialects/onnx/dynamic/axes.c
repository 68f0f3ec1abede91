/* The axes along which each of ONNX's ops is a map. An op that is not listed has none. */
#include "dialects/onnx/dynamic/rules.h"

static int rank_of(dx_rule *r, int operand)
{
    return dx_operand_dims(r, operand).rank;
}

static dx_expr count_of(dx_rule *r, int operand)
{
    return dx_product(r, dx_operand_dims(r, operand), 0, rank_of(r, operand));
}

static uint32_t axis_bit(dx_rule *r, int64_t fallback)
{
    return 1U << dx_axis(r, dx_attr_int(r, "axis", fallback), rank_of(r, 0));
}

/* A letter for each axis from `first` on. One in the mask gets `other`: a character, 'A' for its
 * capital, or 0 to be left out. */
static void put_axes(dx_text *out, int first, int end, uint32_t mask, char other)
{
    for (int i = first; i < end; i++) {
        int letter = !(mask >> i & 1) ? 'a' + i : other == 'A' ? 'A' + i : other;
        dx_text_append(out, &(char){(char)letter}, letter != 0);
    }
}

/* For an op on the first operand's axes. `rest` holds the patterns of later operands. */
static void put_all_but(dx_rule *r, dx_text *out, uint32_t mask, const char *rest, char in_result)
{
    put_axes(out, 0, rank_of(r, 0), mask, in_result == 'A' ? 'A' : '_');
    dx_text_format(out, "%s->", rest);
    put_axes(out, 0, rank_of(r, 0), mask, in_result);
}

static void label_reduce(dx_rule *r, dx_text *out)
{
    dx_dims axes = dx_list_argument(r, "axes", 1);
    uint32_t all = dx_attr_int(r, "noop_with_empty_axes", 0) == 1 ? 0 : ~0U;
    put_all_but(r, out, axes.rank ? dx_axis_mask(r, axes, rank_of(r, 0)) : all, ",*",
                dx_attr_int(r, "keepdims", 1) == 1 ? '_' : 0);
}

static void label_arg_extremum(dx_rule *r, dx_text *out)
{
    put_all_but(r, out, axis_bit(r, 0), "", dx_attr_int(r, "keepdims", 1) == 1 ? '_' : 0);
}

static void label_cumulative(dx_rule *r, dx_text *out)
{
    int axis = dx_axis(r, dx_constant(r, dx_operand_integer(r, 1)), rank_of(r, 0));
    put_all_but(r, out, 1U << axis, ",*", 'A');
}

/* Before opset 13 it works on all axes from its own on. */
static void label_softmax(dx_rule *r, dx_text *out)
{
    put_all_but(r, out, r->op->version < 13 ? -axis_bit(r, 1) : axis_bit(r, -1), "", 'A');
}

static void label_last_axis(dx_rule *r, dx_text *out)
{
    put_all_but(r, out, axis_bit(r, -1), ",*", dx_onnx_is(r->op, "TopK") ? '_' : 'A');
}

static void label_layer_norm(dx_rule *r, dx_text *out)
{
    uint32_t mask = -axis_bit(r, -1);
    for (int i = 1; i < dx_operand_count(r); i++)
        if (dx_operand(r, i)->rank > rank_of(r, 0) - __builtin_ctz(mask))
            dx_give_up(r);
    put_all_but(r, out, mask, ",*", 'A');
    dx_text_put(out, ",");
    put_axes(out, 0, rank_of(r, 0), mask, '_');
}

static void label_batch_norm(dx_rule *r, dx_text *out)
{
    if (!dx_attr_flag(r, "training_mode") && dx_result_count(r) == 1)
        dx_text_put(out, dx_attr_int(r, "spatial", 1) ? "nc...,c->nc..." : "n*,*->n*");
}

static void label_concat(dx_rule *r, dx_text *out)
{
    put_all_but(r, out, axis_bit(r, 0), "", '_');
}

static void label_split(dx_rule *r, dx_text *out)
{
    put_all_but(r, out, axis_bit(r, 0), ",*", '_');
}

/* An axis that it lists but takes whole has a label too, and dx_resize_slice sees to its end. */
static void label_slice(dx_rule *r, dx_text *out)
{
    dx_dims starts = dx_list_argument(r, "starts", 1), axes = dx_list_argument(r, "axes", 3),
            steps = dx_list_argument(r, "steps", 4), ends = dx_list_argument(r, "ends", 2);
    uint32_t mask = 0;
    for (int i = 0; i < starts.rank; i++) {
        bool may_be_whole = starts.at[i] == DX_ZERO && (!steps.rank || steps.at[i] == DX_ONE);
        mask |= (uint32_t) !(may_be_whole && dx_dim(ends, i))
                << dx_listed_axis(r, axes, i, rank_of(r, 0));
    }
    put_all_but(r, out, mask, ",*", '_');
}

dx_dims dx_pads_of(dx_rule *r, int axis)
{
    dx_dims pads = dx_list_argument(r, "pads", 1), axes = dx_list_argument(r, "axes", 3);
    for (int i = 0; i < pads.rank / 2; i++)
        if (dx_listed_axis(r, axes, i, rank_of(r, 0)) == axis)
            return DX_DIMS(pads.at[i], pads.at[pads.rank / 2 + i]);
    return DX_DIMS(DX_ZERO, DX_ZERO);
}

static void label_pad(dx_rule *r, dx_text *out)
{
    uint32_t mask = 0;
    for (int axis = 0; axis < rank_of(r, 0); axis++)
        mask |= (uint32_t)!dx_are_same_dims(dx_pads_of(r, axis), DX_DIMS(DX_ZERO, DX_ZERO)) << axis;
    put_all_but(r, out, mask, ",*", '_');
}

/* A scale of 1.5 keeps a size of 1 too. TensorFlow's modes shift or crop an axis of any scale. */
static void label_resize(dx_rule *r, dx_text *out)
{
    const dx_shape *scales = dx_operand(r, r->op->version < 11 ? 1 : DX_RESIZE_SCALES);
    dx_dims axes = dx_attr_list(r, "axes");
    bool is_plain =
        strncmp(dx_attr_string(r, "coordinate_transformation_mode", ""), "tf_", 3) != 0 &&
        strcmp(dx_attr_string(r, "keep_aspect_ratio_policy", "stretch"), "stretch") == 0;
    const dx_attribute *listed = dx_attr(r, "scales", DX_ATTRIBUTE_FLOATS);
    uint32_t mask = 0;
    for (int i = 0; i < (axes.rank ? axes.rank : rank_of(r, 0)); i++) {
        dx_expr scale =
            scales->elements && i < scales->element_count ? scales->elements[i] : DX_NO_EXPR;
        bool keeps = dx_resizes_to_sizes(dx_operand(r, DX_RESIZE_SIZES)) ||
                     (listed && i < (int)listed->count && listed->floats[i] == 1) ||
                     (scale && dx_real_at(r->analysis, scale).kind == DX_REAL_CONSTANT &&
                      dx_real_at(r->analysis, scale).constant == 1);
        mask |= (uint32_t) !(is_plain && keeps) << dx_listed_axis(r, axes, i, rank_of(r, 0));
    }
    put_all_but(r, out, mask, ",*", '_');
}

static void label_transpose(dx_rule *r, dx_text *out)
{
    dx_dims sources = dx_attr_list(r, "perm");
    int rank = rank_of(r, 0);
    put_axes(out, 0, rank, 0, 0);
    dx_text_put(out, "->");
    for (int i = 0; i < rank; i++) {
        int source = sources.rank ? dx_listed_axis(r, sources, i, rank) : rank - 1 - i;
        put_axes(out, source, source + 1, 0, 0);
    }
}

static void label_squeeze(dx_rule *r, dx_text *out)
{
    dx_dims axes = dx_list_argument(r, "axes", 1);
    if (axes.rank)
        put_all_but(r, out, dx_axis_mask(r, axes, rank_of(r, 0)), ",*", 0);
}

static void put_inserted(dx_text *out, int rank, uint32_t mask)
{
    put_axes(out, 0, rank, mask, 0);
    dx_text_put(out, ",*->");
    put_axes(out, 0, rank, mask, '_');
}

static void label_unsqueeze(dx_rule *r, dx_text *out)
{
    dx_dims axes = dx_list_argument(r, "axes", 1);
    int rank = rank_of(r, 0) + axes.rank;
    if (rank <= DX_MAX_RANK)
        put_inserted(out, rank, dx_axis_mask(r, axes, rank));
}

static void label_one_hot(dx_rule *r, dx_text *out)
{
    int rank = rank_of(r, 0) + 1;
    put_inserted(out, rank, 1U << dx_axis(r, dx_attr_int(r, "axis", -1), rank));
}

static void label_flatten(dx_rule *r, dx_text *out)
{
    if (rank_of(r, 0) > 1 && dx_attr_int(r, "axis", 1) == 1)
        dx_text_put(out, "n*->n_");
}

static void label_gather(dx_rule *r, dx_text *out)
{
    int rank = rank_of(r, 0), axis = __builtin_ctz(axis_bit(r, 0));
    put_axes(out, 0, rank, 1U << axis, '_');
    dx_text_put(out, ",...,*->");
    put_axes(out, 0, axis, 0, 0);
    dx_text_put(out, "...");
    put_axes(out, axis + 1, rank, 0, 0);
}

static void label_gather_elements(dx_rule *r, dx_text *out)
{
    int rank = rank_of(r, 0);
    put_axes(out, 0, rank, axis_bit(r, 0), '_');
    dx_text_put(out, ",");
    put_axes(out, 0, rank, 0, 0);
    dx_text_put(out, "->");
    put_axes(out, 0, rank, 0, 0);
}

/* The axes of the data that one tuple of indices picks from. */
static int tuple_end(dx_rule *r, int first)
{
    int64_t end = first + dx_constant(r, dx_dim(dx_operand_dims(r, 1), -1));
    if (first < 0 || end > rank_of(r, 0))
        dx_give_up(r);
    return r->stopped ? 0 : (int)end;
}

static void label_gather_nd(dx_rule *r, dx_text *out)
{
    int shared = dx_axis(r, dx_attr_int(r, "batch_dims", 0), rank_of(r, 0)),
        end = tuple_end(r, shared);
    put_axes(out, 0, rank_of(r, 0), (1U << end) - (1U << shared), '_');
    dx_text_put(out, ",");
    put_axes(out, 0, shared, 0, 0);
    dx_text_put(out, "..._->");
    put_axes(out, 0, shared, 0, 0);
    dx_text_put(out, "...");
    put_axes(out, end, rank_of(r, 0), 0, 0);
}

static void label_scatter_nd(dx_rule *r, dx_text *out)
{
    int end = tuple_end(r, 0);
    put_axes(out, 0, rank_of(r, 0), (1U << end) - 1, 'A');
    dx_text_put(out, ",*,*");
    put_axes(out, end, rank_of(r, 0), 0, 0);
    dx_text_put(out, "->");
    put_axes(out, 0, rank_of(r, 0), (1U << end) - 1, 'A');
}

static void label_matmul(dx_rule *r, dx_text *out)
{
    static const char *const signatures[2][2] = {{"", "_,..._n->...n"},
                                                 {"...m_,_->...m", "~...m_,~..._n->...mn"}};
    dx_text_put(out, signatures[rank_of(r, 0) > 1][rank_of(r, 1) > 1]);
}

static void label_fused_matmul(dx_rule *r, dx_text *out)
{
    if (rank_of(r, 0) > 1 && rank_of(r, 1) > 1 && !dx_attr_flag(r, "transBatchA") &&
        !dx_attr_flag(r, "transBatchB"))
        dx_text_format(out, "~...%s,~...__->...m_", dx_attr_flag(r, "transA") ? "_m" : "m_");
}

/* The first operand must have one scale and one zero point, and the second one for each column. */
static void label_quantized_matmul(dx_rule *r, dx_text *out)
{
    int second = dx_onnx_is(r->op, "QLinearMatMul") ? 3 : 1;
    for (int i = 1; i < dx_operand_count(r); i++) {
        bool is_of_first = second == 1 ? i == 2 : i < second;
        if (i != second && dx_has_operand(r, i) &&
            (is_of_first ? count_of(r, i) != DX_ONE : rank_of(r, i) > 1))
            dx_give_up(r);
    }
    if (rank_of(r, 0) > 1 && rank_of(r, second) > 1)
        dx_text_format(out, "~...m_,%s~...__,*->...m_", second == 1 ? "" : "*,*,");
}

static void label_gemm(dx_rule *r, dx_text *out)
{
    dx_text_format(out, "%s,%s,~mn->mn", dx_attr_flag(r, "transA") ? "_m" : "m_",
                   dx_attr_flag(r, "transB") ? "n_" : "_n");
}

static void label_einsum(dx_rule *r, dx_text *out)
{
    const char *equation = dx_attr_string(r, "equation", "");
    for (; *equation; equation++)
        dx_text_append(out, equation, *equation != ' ');
}

static void label_quantize(dx_rule *r, dx_text *out)
{
    bool is_whole = count_of(r, 1) == DX_ONE && !dx_attr_int(r, "block_size", 0);
    if (is_whole || rank_of(r, 1) == 1)
        put_all_but(r, out, is_whole ? 0 : axis_bit(r, 1), ",*", 'A');
}

static void label_recurrent(dx_rule *r, dx_text *out)
{
    dx_text_put(out, dx_attr_flag(r, "layout") ? "nT_,*,*,*,n,n__,n__,*->nT__,n__"
                                               : "Tn_,*,*,*,n,_n_,_n_,*->T_n_,_n_");
}

static void label_reverse(dx_rule *r, dx_text *out)
{
    dx_text_put(out, dx_attr_int(r, "batch_axis", 1) ? "Tn...,n->Tn..." : "nT...,n->nT...");
}

static void label_rotary(dx_rule *r, dx_text *out)
{
    dx_text_put(out, dx_has_operand(r, 3) ? "n*,*,*,n*->n*" : "n*->n*");
}

static void label_dynamic_product(dx_rule *r, dx_text *out)
{
    if (rank_of(r, 1) == 2)
        dx_text_put(out, "..._,*->..._");
}

/* To the analysis, an optional that is there is just its contents. */
static bool refuse_optional(dx_dynamic *d)
{
    dx_refuse(d, "cannot be batched: it gives no tensor");
    return true;
}

#define ONE_SCALE                                                                                  \
    "keeps one scale for the whole batch, like all of its type, so rows affect each other's "      \
    "rounding"

const dx_axis_record dx_onnx_axis_records[] = {
    {"Mul Div", "~...->...", .decide = dx_decide_arithmetic},
    {"Add Sub Pow Mod Min Max Sum Mean And Or Xor Equal Less LessOrEqual Greater GreaterOrEqual "
     "BitShift BitwiseAnd BitwiseOr BitwiseXor Where",
     "~...->..."},
    {"PRelu", "...,~...->..."},
    {"Identity Cast CastLike Clip Dropout Abs Ceil Floor Neg Not Reciprocal Relu Round Sign Sqrt "
     "IsInf IsNaN Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cos Cosh Elu Erf Exp Expm1 Gelu "
     "HardSigmoid HardSwish LeakyRelu Log Log1p Mish Selu Shrink Sigmoid Sin Sinh Softplus "
     "Softsign "
     "Swish Tan Tanh ThresholdedRelu Bernoulli RandomNormalLike RandomUniformLike "
     "com.microsoft.Gelu com.microsoft.QuickGelu com.microsoft.QLinearLeakyRelu "
     "com.microsoft.QLinearSigmoid ai.onnx.ml.Binarizer ai.onnx.ml.LabelEncoder",
     "...,*->..."},
    {"com.microsoft.QLinearAdd com.microsoft.QLinearMul", "~...,*,*,~...,*->..."},
    {"QuantizeLinear DequantizeLinear com.microsoft.QuantizeLinear com.microsoft.DequantizeLinear",
     .label = label_quantize},
    {"DynamicQuantizeLinear", "...->...,", .sharing = ONE_SCALE},

    {"Reshape", .resize = dx_resize_reshape},
    {"Flatten", .label = label_flatten},
    {"Squeeze", .label = label_squeeze},
    {"Unsqueeze", .label = label_unsqueeze},
    {"Transpose", .label = label_transpose},
    {"Expand", "~...,*->...", .resize = dx_resize_expand, .decide = dx_decide_repeated},
    {"Tile", "...,*->...", .decide = dx_decide_repeated},
    {"ReverseSequence", .label = label_reverse},
    {"Trilu", "...MN,*->...MN"},
    {"Concat", .label = label_concat, .decide = dx_decide_concat},
    {"Split", .label = label_split, .decide = dx_decide_split},
    {"Slice", .label = label_slice, .resize = dx_resize_slice, .decide = dx_decide_slice},
    {"Pad", .label = label_pad, .decide = dx_decide_pad},
    {"Resize Upsample", .label = label_resize, .resize = dx_resize_image,
     .decide = dx_decide_image},
    {"ConstantOfShape", .resize = dx_resize_filled, .decide = dx_decide_filled},
    {"Range", .resize = dx_resize_range, .decide = dx_decide_filled},
    {"Shape Size NonZero Unique NonMaxSuppression"},
    {"Optional", .batch = refuse_optional},

    {"Gather", .label = label_gather, .decide = dx_decide_indices, .batch = dx_batch_gather},
    {"GatherElements", .label = label_gather_elements, .decide = dx_decide_indices},
    {"GatherND", .label = label_gather_nd, .decide = dx_decide_indices,
     .batch = dx_batch_gather_nd},
    {"Scatter ScatterElements", .label = label_concat, .decide = dx_decide_indices},
    {"ScatterND", .label = label_scatter_nd, .decide = dx_decide_indices,
     .batch = dx_batch_scatter_nd},
    {"OneHot", .label = label_one_hot},
    {"TopK", .label = label_last_axis, .decide = dx_decide_top_k},

    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
     "ReduceSum ReduceSumSquare",
     .label = label_reduce},
    {"ArgMax ArgMin", .label = label_arg_extremum},
    {"CumSum CumProd", .label = label_cumulative},
    {"Softmax LogSoftmax Hardmax", .label = label_softmax},
    {"LpNormalization", .label = label_last_axis},
    {"LayerNormalization RMSNormalization SimplifiedLayerNormalization", .label = label_layer_norm},
    {"BatchNormalization", .label = label_batch_norm},

    {"MatMul", .label = label_matmul},
    {"MatMulInteger QLinearMatMul", .label = label_quantized_matmul},
    {"Gemm com.microsoft.FusedGemm", .label = label_gemm},
    {"com.microsoft.FusedMatMul", .label = label_fused_matmul},
    {"com.microsoft.DynamicQuantizeMatMul", .label = label_dynamic_product, .sharing = ONE_SCALE},
    {"com.microsoft.MatMulNBits com.microsoft.BiasGelu com.microsoft.FastGelu", "..._,*->..._"},
    {"Einsum", .label = label_einsum},
    {"Det", "...__->..."},
    {"RNN GRU LSTM", .label = label_recurrent},

    {"Conv ConvInteger QLinearConv ConvTranspose", "n*,*->n*", .decide = dx_decide_window},
    {"com.microsoft.FusedConv", "n*,*,*,n*->n*", .decide = dx_decide_window},
    {"AveragePool LpPool MaxPool", "nc*->nc*,*", .decide = dx_decide_window},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool", "nc*->nc*"},
    {"InstanceNormalization GroupNormalization LRN DepthToSpace SpaceToDepth STFT "
     "com.microsoft.QLinearGlobalAveragePool com.microsoft.QLinearAveragePool",
     "n*,*->n*"},
    {"GridSample", "n*->n*"},
    {"DeformConv", "n*,*,n*,*,n*->n*"},

    {"Attention", "n*,n*,n*,~n___,n*->n*"},
    {"RotaryEmbedding", .label = label_rotary},
    {"com.microsoft.Attention", "nS_,*,*,n*,_n___,~n___,*->nS_,_n___"},
    {"com.microsoft.MultiHeadAttention", "nS*,n*,n*,*,n*,~n___,n*,n*,*->nS_,n*"},
    {"com.microsoft.RotaryEmbedding", "n*,n_,*->n*"},
    {"com.microsoft.EmbedLayerNormalization", "nS,nS,*,*,*,*,*,nS,~nS->nS_,n,nS_"},
    {"com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization",
     "..._,..._,*->..._"},

    {"ai.onnx.ml.Imputer ai.onnx.ml.LinearClassifier ai.onnx.ml.LinearRegressor "
     "ai.onnx.ml.Normalizer ai.onnx.ml.Scaler ai.onnx.ml.SVMClassifier ai.onnx.ml.SVMRegressor "
     "ai.onnx.ml.TreeEnsemble ai.onnx.ml.TreeEnsembleClassifier ai.onnx.ml.TreeEnsembleRegressor",
     "n_->n*"},
    {0},
};
