/* onnxruntime's operators that only a few converters or providers emit. */
#include "dialects/onnx/ops/microsoft.h"

#define MS "com.microsoft."

/* A part of the model that a provider has compiled. */
static void infer_compiled(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        *dx_result(r, i) = dx_declared_result(r, i);
    dx_leave_unchecked(r, "is compiled, so only the model's annotations tell its shapes");
}

/* An empty operand gets no axis for the tokens. */
static void infer_tokenizer(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0);
    if (dx_is_empty(r, dims) != DX_FALSE)
        dx_give_up(r);
    dx_cover_only(r, (dims.rank == 1 || dims.rank == 2) && dx_attr_int(r, "mincharnum", 0) > 0);
    dx_push(&dims, dx_fresh_size(r, 0, dims.rank, DX_NO_EXPR));
    dx_set_result(r, 0, dims);
}

static void infer_word_embedding(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_FLOAT32);
    dx_set_result(
        r, 0, DX_DIMS(dx_operand_of_min_rank(r, 0, 2).at[0], dx_operand_of_rank(r, 1, 4).at[0]));
}

static void infer_bifurcation(dx_rule *r)
{
    enum {
        PREVIOUS_MATCH = 2
    };
    dx_set_result(r, 0, DX_DIMS(DX_NO_EXPR));
    dx_pass_on(r, PREVIOUS_MATCH, 1);
}

static void infer_ngram_hashes(dx_rule *r)
{
    enum {
        OFFSETS = 3
    };
    dx_env *env = r->env;
    bool is_packed = r->variant;
    dx_set_dtype(r, 2, DX_INT32);
    dx_dims dims = dx_operand_of_rank(r, 0, is_packed ? 1 : 2);
    dx_expr history = dx_sub(env, dx_count_attr(r, "max_ngram_size"), DX_ONE);
    dx_expr batch =
        is_packed ? dx_sub(env, dx_operand_of_rank(r, OFFSETS, 1).at[0], DX_ONE) : dims.at[0];
    dx_push(&dims, dx_mul(env, history, dx_count_attr(r, "n_head_per_ngram")));
    dx_set_result(r, 0, dims);
    dx_set_result(r, 1, DX_DIMS(batch, history));
    dx_set_result(r, 2, DX_DIMS(batch, history));
}

static void infer_attention_lstm(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_expr directions = DX_SMALL(dx_attr_is(r, "direction", "bidirectional") ? 2 : 1),
            hidden = dx_count_attr(r, "hidden_size");
    dx_set_result(r, 0, DX_DIMS(x.at[0], directions, x.at[1], hidden));
    dx_set_result(r, 1, DX_DIMS(directions, x.at[1], hidden));
    dx_set_result(r, 2, DX_DIMS(directions, x.at[1], hidden));
}

/* A complex number is a last axis of 2. */
static void infer_rfft(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    if (dx_attr_int(r, "onesided", 1))
        dims = dx_with_last(
            dims, dx_add(r->env, dx_floor_div(r->env, dx_dim(dims, -1), DX_SMALL(2)), DX_ONE));
    dx_push(&dims, DX_SMALL(2));
    dx_set_result(r, 0, dims);
}

static void infer_irfft(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 2);
    dims.rank--;
    if (dx_attr_int(r, "onesided", 1))
        dims = dx_with_last(dims,
                            dx_mul(r->env, dx_sub(r->env, dx_dim(dims, -1), DX_ONE), DX_SMALL(2)));
    dx_set_result(r, 0, dims);
}

static void infer_broadcast(dx_rule *r)
{
    dx_infer_elementwise(r, DX_OPAQUE);
}

static void infer_all_finite(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_BOOL);
    dx_set_result(r, 0, DX_SCALAR);
}

static void infer_bitmask_dropout(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_UINT32);
    dx_dims x = dx_operand_dims(r, 0);
    dx_set_result(r, 0, x);
    dx_set_result(r, 1, DX_DIMS(dx_ceil_div(r->env, dx_product(r, x, 0, x.rank), DX_SMALL(32))));
}

static void infer_masked_pool(dx_rule *r)
{
    dx_set_result(r, 0, dx_onnx_pool_dims(r, dx_operand_of_min_rank(r, 0, 3)));
}

static void infer_packed_matmul(dx_rule *r)
{
    dx_set_result(r, 0, dx_with_last(dx_operand_of_min_rank(r, 0, 1), dx_size_attr(r, "N", 0)));
}

static void infer_packed_gather(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "output_dtype", DX_BFLOAT16));
    dx_dims dims = dx_operand_dims(r, 1);
    dx_push(&dims, dx_count_attr(r, "K"));
    dx_set_result(r, 0, dims);
}

static void infer_router_projection(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_expr experts = dx_count_attr(r, "router_size");
    dx_expr rest = dx_sub(r->env, dx_operand_of_rank(r, 1, 2).at[1], experts);
    dx_set_result(r, 0, dx_with_last(x, experts));
    dx_set_result(r, 1, dx_with_last(x, dx_floor_div(r->env, rest, DX_SMALL(2))));
}

static void infer_group_router(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_FLOAT32);
    dx_set_dtype(r, 2, DX_FLOAT32);
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_dims dims = DX_DIMS(dx_product(r, x, 0, x.rank - 1), dx_operand_of_rank(r, 1, 1).at[0]);
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_result(r, i, dims);
}

static void infer_all_like_input(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_pass_on(r, 0, i);
}

static void infer_index_merge(dx_rule *r)
{
    dx_expr queries = dx_operand_of_rank(r, 2, 1).at[0];
    dx_set_result(r, 0, DX_DIMS(queries, dx_count_attr(r, "max_output_entries")));
    dx_set_result(r, 1, DX_DIMS(queries));
    dx_set_result(r, 2, DX_DIMS(queries));
}

static void infer_dequantize_with_order(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "to", DX_DTYPE_UNKNOWN));
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
}

static void infer_ordered_matmul(dx_rule *r)
{
    dx_set_result(r, 0, dx_matmul_dims(r, dx_operand_dims(r, 0), dx_operand_dims(r, 2)));
}

static void infer_ordered_attention(dx_rule *r)
{
    enum {
        VALUE_WEIGHTS = 7
    };
    dx_set_result(
        r, 0,
        dx_with_last(dx_operand_of_rank(r, 0, 3), dx_operand_of_rank(r, VALUE_WEIGHTS, 2).at[1]));
}

static void infer_integer_sum(dx_rule *r)
{
    dx_dtype dtype = dx_operand(r, 0)->dtype;
    dx_set_dtype(r, 0,
                 dtype == DX_INT8    ? DX_INT32
                 : dtype == DX_UINT8 ? DX_UINT32
                                     : DX_DTYPE_UNKNOWN);
    dx_dims x = dx_operand_dims(r, 0), axes = dx_attr_list(r, "axes");
    dx_set_result(r, 0,
                  dx_reduce_dims(x, axes.rank ? dx_axis_mask(r, axes, x.rank) : ~0U,
                                 dx_attr_int(r, "keepdims", 1)));
}

static dx_expr listed_or(dx_rule *r, const char *name, int index, dx_expr fallback)
{
    dx_dims list = dx_attr_list(r, name);
    return list.rank ? dx_dim(list, index) : fallback;
}

static void infer_conv_transpose_with_pads(dx_rule *r)
{
    enum {
        PADS = 2
    };
    dx_dims x = dx_operand_of_min_rank(r, 0, 3), weights = dx_operand_of_rank(r, 1, x.rank);
    int count = x.rank - 2;
    bool is_padded =
        dx_has_operand(r, PADS) && strcmp(dx_attr_string(r, "auto_pad", "NOTSET"), "NOTSET") == 0;
    dx_dims pads = is_padded ? dx_list_of_length(r, "pads", PADS, 2 * count) : DX_SCALAR;
    x.at[1] = dx_mul(r->env, weights.at[1], dx_size_attr(r, "group", 1));
    for (int i = 0; i < count; i++) {
        dx_window window = {weights.at[i + 2], listed_or(r, "strides", i, DX_ONE),
                            listed_or(r, "dilations", i, DX_ONE), dx_dim(pads, i),
                            dx_dim(pads, count + i)};
        x.at[i + 2] =
            dx_window_span(r, x.at[i + 2], window, listed_or(r, "output_padding", i, DX_ZERO));
    }
    dx_set_result(r, 0, x);
}

static void infer_packed_causal_conv(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_rank(r, 0, 2);
    dx_expr batch = dx_sub(env, dx_operand_of_rank(r, 2, 1).at[0], DX_ONE),
            gaps = dx_sub(env, dx_operand_of_rank(r, 1, 3).at[2], DX_ONE);
    dx_set_result(r, 0, x);
    dx_set_result(r, 1, DX_DIMS(batch, x.at[1], dx_mul(env, gaps, dx_size_attr(r, "dilation", 1))));
    dx_set_result(r, 2, DX_DIMS(batch, dx_size_attr(r, "state_update_capacity", 0), x.at[1]));
}

/* The state is [batch, heads, value size, key size]. Without values, the query packs all three. */
static void infer_delta_net(dx_rule *r)
{
    enum {
        VALUES = 2,
        STATE = 6
    };
    dx_set_dtype(r, 1, DX_FLOAT32);
    dx_set_dtype(r, 2, DX_FLOAT32);
    dx_copy_dims(r, 1, dx_operand(r, STATE));
    if (dx_has_operand(r, VALUES)) {
        dx_copy_dims(r, 0, dx_operand(r, VALUES));
        return;
    }
    dx_dims state = dx_operand_of_rank(r, STATE, 4),
            dims = dx_with_last(dx_operand_of_min_rank(r, 0, 2), state.at[1]);
    dx_push(&dims, state.at[2]);
    dx_set_result(r, 0, dims);
}

static void infer_state_replay(dx_rule *r)
{
    dx_pass_on(r, 2, 0);
}

const dx_op_record dx_microsoft_rare[] = {
    {MS "AttnLSTM", infer_attention_lstm, DX_PURE, .multiply_adds = dx_count_unknown},
    {MS "BifurcationDetector", infer_bifurcation, DX_PURE},
    {MS "BitmaskBiasDropout", infer_bitmask_dropout, DX_EFFECTS},
    {MS "BitmaskDropout", infer_bitmask_dropout, DX_EFFECTS},
    {MS "ComplexMul", infer_broadcast, DX_PURE},
    {MS "ComplexMulConj", infer_broadcast, DX_PURE},
    {MS "ConvStateReplay", infer_state_replay, DX_EFFECTS | DX_VIEW_OF_ALL},
    {MS "ConvTransposeWithDynamicPads", infer_conv_transpose_with_pads, DX_PURE,
     .multiply_adds = dx_count_conv_transpose},
    {MS "DequantizeWithOrder", infer_dequantize_with_order, DX_PURE},
    {MS "EPContext", infer_compiled, DX_EFFECTS | DX_VIEW_OF_ALL,
     .multiply_adds = dx_count_unknown},
    {MS "EngramGate", infer_all_like_input, DX_PURE},
    {MS "GatedDeltaNet", infer_delta_net, DX_EFFECTS | DX_VIEW_OF_ALL,
     .multiply_adds = dx_count_unknown},
    {MS "GatedDeltaNetStateReplay", infer_state_replay, DX_EFFECTS | DX_VIEW_OF_ALL,
     .multiply_adds = dx_count_unknown},
    {MS "GatherPacked", infer_packed_gather, DX_PURE},
    {MS "Irfft", infer_irfft, DX_PURE},
    {MS "IsAllFinite", infer_all_finite, DX_PURE},
    {MS "MatMulNBitsQLoRA", infer_packed_matmul, DX_PURE, .multiply_adds = dx_count_unknown},
    {MS "MatMulPacked", infer_packed_matmul, DX_PURE, .multiply_adds = dx_count_matmul},
    {MS "MaxpoolWithMask", infer_masked_pool, DX_PURE},
    {MS "MoEGroupRouter", infer_group_router, DX_PURE},
    {MS "MoEPacked", dx_onnx_like_input, DX_PURE, .multiply_adds = dx_count_unknown},
    {MS "NGramHashMapping", infer_ngram_hashes, DX_PURE, false},
    {MS "PackedSparseAttentionIndexerMerge", infer_index_merge, DX_PURE},
    {MS "QOrderedAttention", infer_ordered_attention, DX_PURE, .multiply_adds = dx_count_unknown},
    {MS "QOrderedGelu", dx_onnx_like_input, DX_PURE},
    {MS "QOrderedLayerNormalization", dx_onnx_like_input, DX_PURE},
    {MS "QOrderedLongformerAttention", dx_onnx_like_input, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {MS "QOrderedMatMul", infer_ordered_matmul, DX_PURE, .multiply_adds = dx_count_matmul},
    {MS "QuantizeWithOrder", dx_onnx_like_input, DX_PURE, DX_INT8},
    {MS "ReduceSumInteger", infer_integer_sum, DX_PURE},
    {MS "Rfft", infer_rfft, DX_PURE},
    {MS "RouterGateUpProj", infer_router_projection, DX_PURE, .multiply_adds = dx_count_unknown},
    {MS "SampleOp", dx_onnx_like_input, DX_PURE},
    {MS "Snpe", infer_compiled, DX_EFFECTS | DX_VIEW_OF_ALL, .multiply_adds = dx_count_unknown},
    {MS "Tokenizer", infer_tokenizer, DX_PURE | DX_COMPLETE},
    {MS "VarlenCausalConvWithState", infer_packed_causal_conv, DX_EFFECTS | DX_VIEW_OF_ALL,
     .multiply_adds = dx_count_unknown},
    {MS "VarlenNGramHashMapping", infer_ngram_hashes, DX_PURE, true},
    {MS "WordConvEmbedding", infer_word_embedding, DX_PURE, .multiply_adds = dx_count_unknown},
    {0},
};
