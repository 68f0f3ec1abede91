/* Normalization, softmax, attention, recurrent layers and quantization. */
#include "dialects/pir/ops/rules.h"

/* Results 1 to `last`, which a layer keeps in float32 at least. */
static void set_statistics(dx_rule *r, int last, dx_dims dims)
{
    dx_dtype dtype = dx_operand(r, 0)->dtype;
    for (int i = 1; i <= last; i++) {
        dx_set_dtype(r, i, dtype == DX_FLOAT16 || dtype == DX_BFLOAT16 ? DX_FLOAT32 : dtype);
        dx_set_result(r, i, dims);
    }
}

/* For a result that only the gradient reads, and that differs between devices. */
static void set_scratch(dx_rule *r, int index)
{
    dx_set_dtype(r, index, DX_DTYPE_UNKNOWN);
}

static void require_elements(dx_rule *r, int first, int last, dx_expr count)
{
    for (int i = first; i <= last; i++)
        if (dx_operand(r, i)->rank == 1)
            dx_require_equal(r, dx_operand(r, i)->dims[0], count);
}

bool dx_pir_uses_given_statistics(dx_rule *r)
{
    return dx_attr_flag(r, "use_global_stats") ||
           (dx_attr_flag(r, "is_test") && !dx_attr_flag(r, "trainable_statistics"));
}

static void infer_batch_norm(dx_rule *r)
{
    enum {
        RESERVE = 5
    };
    bool trains = !dx_pir_uses_given_statistics(r);
    if (trains)
        dx_set_dtype(r, RESERVE, DX_UINT8);
    if (trains && dx_is_rewriting(r))
        set_scratch(r, RESERVE);
    else
        dx_set_result(r, RESERVE, DX_DIMS(DX_ZERO));
    if (trains && dx_result_count(r) > RESERVE)
        dx_take_on_trust(r, "leaves its reserve space empty, as on a CPU");
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    dx_expr channels = x.at[dx_pir_channel_axis(r, x.rank)];
    if (!dx_is_small(channels))
        dx_pir_distrust_empty(r, x);
    require_elements(r, 3, 4, channels);
    dx_set_result(r, 0, x);
    set_statistics(r, 4, DX_DIMS(channels));
}

static void infer_layer_norm(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), rows = x;
    rows.rank = dx_axis(r, dx_attr_int(r, "begin_norm_axis", 1), x.rank);
    require_elements(r, 1, 2, dx_product(r, x, rows.rank, x.rank));
    dx_set_result(r, 0, x);
    set_statistics(r, 2, rows);
}

static void infer_group_norm(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    require_elements(r, 1, 2, x.at[dx_pir_channel_axis(r, x.rank)]);
    dx_set_result(r, 0, x);
    set_statistics(r, 2, DX_DIMS(x.at[0], dx_int(r->env, dx_attr_required(r, "groups"))));
}

static void infer_instance_norm(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    require_elements(r, 1, 2, x.at[1]);
    dx_set_result(r, 0, x);
    set_statistics(r, 2, DX_DIMS(dx_product(r, x, 0, 2)));
}

static void infer_norm(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_set_result(r, 0, x);
    if (!dx_attr_flag(r, "is_test"))
        dx_set_result(r, 1,
                      dx_reduce_dims(x, 1U << dx_pir_axis(r, "axis", DX_NO_OPERAND, x.rank), true));
}

/* The long form has a bias, a residual and its own result for their sum, and may quantize. */
static void infer_rms_norm(dx_rule *r)
{
    enum {
        RESIDUAL = 2
    };
    for (int i = 1; i < dx_result_count(r); i++)
        set_scratch(r, i);
    double quant_scale = 0;
    dx_real_value(r, dx_pir_element(r, "quant_scale", DX_NO_OPERAND, DX_FLOAT64), &quant_scale);
    const dx_type *declared = dx_result_count(r) ? r->op->results[0].type : NULL;
    if (quant_scale > 0 || (declared && declared->dtype))
        dx_set_dtype(r, 0, declared ? declared->dtype : DX_DTYPE_UNKNOWN);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    if (dx_has_operand(r, RESIDUAL)) {
        dx_set_dtype(r, 1, dx_operand(r, RESIDUAL)->dtype);
        dx_copy_dims(r, 1, dx_operand(r, 0));
    }
}

/* The operands are [batch, length, heads, width]. The other results are padded to suit the GPU. */
static void infer_flash_attention(dx_rule *r)
{
    for (int i = 1; i < dx_result_count(r); i++)
        set_scratch(r, i);
    dx_dims dims = dx_operand_of_rank(r, 0, 4);
    dims.at[3] = dx_operand_of_rank(r, 2, 4).at[3];
    dx_set_result(r, 0, dims);
}

static void infer_rnn(dx_rule *r)
{
    enum {
        OUT,
        DROPOUT_STATE,
        STATES,
        RESERVE
    };
    set_scratch(r, DROPOUT_STATE);
    set_scratch(r, RESERVE);
    /* Unused, it is a scalar or the operand, depending on whether the two share a buffer. */
    if (dx_attr_flag(r, "is_test") && dx_operand(r, 4)->rank == 0)
        dx_copy_result(r, DROPOUT_STATE, dx_operand(r, 4));
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    const dx_shape *states = dx_sequence_operand(r, 1);
    if (states->items[0]->rank == 3)
        dx_require_equal(r, x.at[1], states->items[0]->dims[1]);
    x.at[2] = dx_mul(r->env, dx_int(r->env, dx_attr_required(r, "hidden_size")),
                     DX_SMALL(1 + dx_attr_flag(r, "is_bidirec")));
    dx_set_result(r, OUT, x);
    if (states->items[0]->rank >= 0)
        dx_pir_set_list(r, STATES, states->dims[0], states->dtype, dx_dims_of(states->items[0]));
}

/* The second result is the scale: one, or one for each channel. */
static void infer_fake_quantize(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0);
    dx_set_result(r, 0, x);
    dx_set_result(r, 1,
                  DX_DIMS(dx_has_attr(r, "quant_axis")
                              ? x.at[dx_pir_axis(r, "quant_axis", DX_NO_OPERAND, x.rank)]
                              : DX_ONE));
}

/* The dtype of the result depends on the device and the bit length. */
static void infer_quantize_linear(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i,
                     r->op->results[i].type ? r->op->results[i].type->dtype : DX_DTYPE_UNKNOWN);
    dx_pir_like_input(r);
}

static const char *batch_norm_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    (void)axes;
    if (!dx_pir_uses_given_statistics(r) || !dx_has_operand(r, 3) || !dx_has_operand(r, 4))
        return NULL;
    return dx_pir_first_spatial(r) == 1 ? "(x - y) * (u / sqrt(z + epsilon?0.00001)) + v" : text;
}

static const char *instance_norm_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    *axes = ~3U;
    return dx_has_operand(r, 1) && dx_has_operand(r, 2) ? text : NULL;
}

/* The scale and the bias are flat, so they line up only with a single axis. */
static const char *layer_norm_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    int rank = dx_operand(r, 0)->rank,
        first = dx_axis(r, dx_attr_int(r, "begin_norm_axis", 1), rank);
    *axes = ~0U << first;
    return first == rank - 1 || !(dx_has_operand(r, 1) || dx_has_operand(r, 2)) ? text : NULL;
}

static const char *softmax_formula(dx_rule *r, const char *text, uint32_t *axes)
{
    *axes = 1U << dx_pir_axis_at(r, dx_attr_int(r, "axis", -1), dx_operand(r, 0)->rank);
    return text;
}

#define BATCH_NORM                                                                                 \
    .formula =                                                                                     \
        "(x - channels(y)) * (channels(u) / sqrt(channels(z) + epsilon?0.00001)) + channels(v)",   \
    .choose_formula = batch_norm_formula,                                                          \
    .attributes = "data_format epsilon is_test momentum trainable_statistics use_global_stats"

/* Under either name it is in place on its statistics alone, unless it is told to use them. */
#define UPDATES_STATISTICS                                                                         \
    (DX_WRITES(1) | DX_WRITES(2) | DX_VIEW_OF(1) | DX_VIEW_OF(2) | DX_OWN_FIRST_RESULT)

const dx_op_record dx_pir_layers[] = {
    PD_OPS("affine_channel", dx_pir_like_input, DX_PURE),
    PD_OP("batch_norm", infer_batch_norm, UPDATES_STATISTICS, BATCH_NORM),
    PD_OP("batch_norm_", infer_batch_norm, UPDATES_STATISTICS, BATCH_NORM),
    PD_OP("clip_by_norm", dx_pir_like_input, DX_PURE),
    PD_OP("group_norm", infer_group_norm, DX_PURE),
    PD_OP("gumbel_softmax", dx_pir_like_input, DX_EFFECTS),
    PD_OP("instance_norm", infer_instance_norm, DX_PURE,
          .formula = DX_STANDARDIZED("x") " * channels(y) + channels(z)",
          .choose_formula = instance_norm_formula, .attributes = "epsilon"),
    PD_OP("layer_norm", infer_layer_norm, DX_PURE, .formula = DX_STANDARDIZED("x") " * y?1 + z?0",
          .choose_formula = layer_norm_formula, .attributes = "begin_norm_axis epsilon"),
    PD_OP("log_softmax", dx_pir_like_input, DX_PURE, .formula = DX_LOG_SOFTMAX,
          .choose_formula = softmax_formula, .attributes = "axis"),
    PD_OP("norm", infer_norm, DX_PURE),
    PD_OPS("renorm", dx_pir_like_input, DX_PURE),
    PD_OPS("softmax", dx_pir_like_input, DX_PURE | DX_HAS_IN_PLACE_FORM, .formula = DX_SOFTMAX,
           .choose_formula = softmax_formula, .attributes = "axis"),
    PD_OP("spectral_norm", dx_pir_like_input, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("add_position_encoding", dx_pir_like_input, DX_PURE),
    PD_OP("fused_softmax_mask", dx_pir_like_input, DX_PURE),
    PD_OP("fused_softmax_mask_upper_triangle", dx_pir_like_input, DX_PURE),
    PD_OP("flash_attn", infer_flash_attention, DX_EFFECTS, .multiply_adds = dx_pir_count_attention),
    PD_OP("fused_rms_norm_quant", infer_rms_norm, DX_PURE),
    PD_OP("rms_norm", infer_rms_norm, DX_PURE),
    /* Its second result is the state of its dropout, which is its last operand. */
    PD_OP("rnn", infer_rnn, DX_EFFECTS | DX_WRITES(4) | DX_VIEW_OF(4) | DX_OWN_FIRST_RESULT,
          .multiply_adds = dx_pir_count_rnn),

    PD_OP("dequantize_linear", infer_quantize_linear, DX_PURE),
    PD_OP("fake_channel_wise_dequantize_max_abs", dx_pir_like_input, DX_PURE),
    PD_OP("fake_channel_wise_quantize_abs_max", infer_fake_quantize, DX_PURE),
    PD_OP("fake_channel_wise_quantize_dequantize_abs_max", infer_fake_quantize, DX_PURE),
    PD_OP("fake_dequantize_max_abs", dx_pir_like_input, DX_PURE),
    PD_OP("fake_quantize_abs_max", infer_fake_quantize, DX_PURE),
    PD_OP("fake_quantize_dequantize_abs_max", infer_fake_quantize, DX_PURE),
    PD_OP("quantize_linear", infer_quantize_linear, DX_PURE),
    {0},
};
