/* Quantization that keeps statistics, quantized weights, and float8. */
#include "dialects/pir/ops/derived.h"

enum {
    BLOCK = 128 /* This many float8 numbers share a scale. */
};

static void infer_as_quantize_linear(dx_rule *r)
{
    dx_pir_infer_as(r, "pd_op.quantize_linear");
}

/* The weights are transposed, and two of 4 bits share a byte. A scale serves a column, or a group
 * of its rows. The other algorithms lay their weights out for one kind of device. */
static void infer_weight_quantize(dx_rule *r)
{
    bool has_bytes = dx_attr_is(r, "algo", "weight_only_int8") || dx_attr_is(r, "algo", "llm.int8");
    if (!has_bytes && !dx_attr_is(r, "algo", "weight_only_int4")) {
        dx_pir_apply_signature(r, "int8:[?, ?]");
        return;
    }
    dx_pir_apply_signature(r, has_bytes ? "int8:[$0[1], $0[0]]; [$0[1]]"
                                        : "int8:[$0[1] / 2, $0[0]]; [$0[1]]");
    if (dx_attr_is(r, "algo", "llm.int8"))
        dx_set_dtype(r, 1, DX_FLOAT32);
    dx_dims x = dx_operand_of_rank(r, 0, 2);
    int64_t group = dx_attr_int(r, "group_size", -1);
    if (group > 0)
        dx_set_result(r, 1, DX_DIMS(dx_ceil_div(r->env, x.at[0], dx_int(r->env, group)), x.at[1]));
}

static void infer_weight_dequantize(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_is(r, "algo", "weight_only_int4") ? "$1:[$0[1], $0[0] * 2]"
                                                                        : "$1:[$0[1], $0[0]]");
}

static void infer_float8_matmul(dx_rule *r)
{
    dx_pir_infer_as(r, "pd_op.matmul");
    dx_set_dtype(r, 0, dx_attr_is(r, "output_dtype", "bfloat16") ? DX_BFLOAT16 : DX_FLOAT16);
}

/* For each expert its tokens, transposed; and a scale for each block of those. */
static void infer_split_and_quantize(dx_rule *r)
{
    dx_pir_apply_signature(r, "");
    dx_expr width = dx_dim(dx_operand_of_min_rank(r, 0, 2), -1);
    dx_pir_set_pieces(r, 0, DX_FLOAT8_E4M3FN, DX_DIMS(width, DX_NO_EXPR), 1, "tokens_per_expert",
                      1);
    dx_pir_set_pieces(r, 1, DX_FLOAT32, DX_DIMS(DX_NO_EXPR, width), 0, "tokens_per_expert", BLOCK);
}

static void infer_swiglu_and_quantize(dx_rule *r)
{
    dx_pir_apply_signature(r, "float8_e4m3fn:?; float32:?");
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_expr rows = dx_product(r, x, 0, x.rank - 1),
            width = dx_split_evenly(r, dx_dim(x, -1), DX_SMALL(2));
    dx_set_result(r, 0, DX_DIMS(rows, width));
    dx_set_result(r, 1, DX_DIMS(rows, dx_ceil_div(r->env, width, DX_SMALL(BLOCK))));
}

/* Each element of the result sums over the last axis of the first operand. */
#define LINEAR .multiply_adds = dx_count_matmul

/* The scale, the running sum and the running count. */
#define UPDATES_OBSERVER (PD_UPDATES(1) | PD_UPDATES(3) | PD_UPDATES(4))

const dx_op_record dx_pir_quantization[] = {
    PD_ROW("dequantize_abs_max", "float32:$0", DX_PURE),
    PD_ROW("dequantize_log", "float32:$0", DX_PURE),
    PD_OP("dequantize_linear_", infer_as_quantize_linear, UPDATES_OBSERVER),
    PD_OP("quantize_linear_", infer_as_quantize_linear, UPDATES_OBSERVER),
    PD_ROW("fake_quantize_dequantize_moving_average_abs_max", "$0; [1]; [1]; [1]", DX_PURE),
    PD_ROW("fake_quantize_dequantize_moving_average_abs_max_", "$0; [1]; [1]; [1]", PD_UPDATES(1)),
    PD_ROW("fake_quantize_moving_average_abs_max", "$0; [1]; [1]; [1]", DX_PURE),
    PD_ROW("fake_quantize_moving_average_abs_max_", "$0; [1]; [1]; [1]", PD_UPDATES(1)),
    /* Its last result holds the scales of earlier runs. */
    PD_ROW("fake_quantize_range_abs_max", "$0; [1]; [window_size]", DX_EFFECTS),
    PD_ROW("fake_quantize_range_abs_max_", "$0; [1]; [window_size]", DX_EFFECTS | PD_UPDATES(1)),
    PD_ROW("moving_average_abs_max_scale", "$0; [1]; $2; $1", DX_PURE),
    PD_ROW("moving_average_abs_max_scale_", "$0; [1]; $2; $1", PD_UPDATES(1) | PD_UPDATES(2)),

    PD_ROW("apply_per_channel_scale", "$0", DX_PURE),
    PD_ROW("llm_int8_linear", "[$0[:-1], $1[0]]", DX_PURE, LINEAR),
    /* Its kernel takes the weights as a buffer that it may write to. */
    PD_OP("weight_dequantize", infer_weight_dequantize, DX_WRITES(0)),
    PD_ROW("weight_only_linear", "[$0[:-1], $3[-1]]", DX_PURE, LINEAR),
    PD_OP("weight_quantize", infer_weight_quantize, DX_PURE),

    PD_OP("fp8_fp8_half_gemm_fused", infer_float8_matmul, DX_PURE,
          .multiply_adds = dx_pir_count_matmul),
    PD_ROW("fused_act_dequant", "bfloat16:$0", DX_PURE),
    PD_ROW("fused_stack_quant",
           "float8_e4m3fn:[#0 * $0[0], $0[1]]; float32:[#0 * $0[0] / 128, $0[1] / 128]", DX_PURE),
    PD_ROW("fused_stack_transpose_quant",
           "float8_e4m3fn:[#0 * $0[1], $0[0]]; float32:[#0 * $0[1] / 128, $0[0] / 128]", DX_PURE),
    PD_OP("fused_transpose_split_quant", infer_split_and_quantize, DX_PURE),
    PD_OP("fused_transpose_wlch_split_quant", infer_split_and_quantize, DX_PURE),
    PD_OP("fused_weighted_swiglu_act_quant", infer_swiglu_and_quantize, DX_PURE),
    {0},
};
