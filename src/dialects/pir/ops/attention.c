/* Attention, and whole transformer layers. Nothing is said of the results that only a gradient
 * reads, which are padded to suit the device. */
#include "dialects/pir/ops/derived.h"

/* The heads of the queries, and then one each of keys and values, for each group. */
#define PACKED "[$0[:-3], $0[-3] - 2 * $0[-2], $0[-1]]"

/* The queries' dims, with the width of the values. */
#define ATTENDED "[$0[:-1], $2[-1]]"

/* Devices differ in whether the result is as wide as the queries or as the values. */
static void infer_unpadded(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?");
    dx_dims dims = dx_operand_of_rank(r, 0, 3);
    if (dims.at[2] != dx_operand_of_rank(r, 2, 3).at[2])
        dims.at[2] = DX_NO_EXPR;
    dx_set_result(r, 0, dims);
}

static void infer_flash_v3(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_operand(r, 0)->rank == 4 ? ATTENDED
                                  "; float32:[$0[0], $0[2], $0[1]]"
                                                          : ATTENDED "; float32:?");
    if (dx_operand(r, 0)->dtype == DX_FLOAT8_E4M3FN)
        dx_set_dtype(r, 0, DX_BFLOAT16);
}

/* A row has the heads of the queries, the keys and the values. The cache tells how many are not
 * the queries': the variant is its axis for heads. */
static void set_attended_rows(dx_rule *r)
{
    dx_env *env = r->env;
    dx_set_dtype(r, 0, dx_pir_requantized_dtype(r, "out_scale"));
    dx_dims x = dx_operand_of_min_rank(r, 0, 2), cache = dx_operand_of_rank(r, 1, r->variant + 3);
    dx_expr width = dx_dim(cache, -1);
    dx_require_positive(r, width, "has heads of width $1");
    dx_expr heads = dx_sub(env, dx_floor_div(env, dx_dim(x, -1), width),
                           dx_mul(env, DX_SMALL(2), cache.at[r->variant]));
    dx_set_result(r, 0, DX_DIMS(x.at[0], dx_mul(env, heads, width)));
}

static void infer_decoding_step(dx_rule *r)
{
    dx_pir_apply_signature(r, "?; $1; $7");
    set_attended_rows(r);
    if (dx_attr_float(r, "out_scale", -1) > 0)
        dx_set_dtype(r, 0, DX_INT8); /* It has no float8. */
}

static void infer_paged_attention(dx_rule *r)
{
    dx_pir_apply_signature(r, "?; $0; $1; $2:$1");
    set_attended_rows(r);
}

static void infer_last_like_input(dx_rule *r)
{
    dx_pir_apply_signature(r, "");
    dx_set_dtype(r, dx_result_count(r) - 1, dx_tensor_operand(r, 0)->dtype);
    dx_copy_dims(r, dx_result_count(r) - 1, dx_operand(r, 0));
}

/* The cache is [2, batch, heads, length, width], and grows by the operand's length. */
static void infer_attention_layer(dx_rule *r)
{
    enum {
        CACHE = 5,
        GROWN_CACHE = 18
    };
    infer_last_like_input(r);
    if (!dx_has_operand(r, CACHE))
        return;
    dx_dims cache = dx_operand_of_rank(r, CACHE, 5);
    cache.at[3] = dx_add(r->env, cache.at[3], dx_operand_of_rank(r, 0, 3).at[1]);
    dx_set_dtype(r, GROWN_CACHE, dx_operand(r, 0)->dtype);
    dx_set_result(r, GROWN_CACHE, cache);
}

#define COUNTED .multiply_adds = dx_pir_count_attention

/* The caches, and among the last operands their scales. */
#define UPDATES_PAGES (PD_UPDATES(0) | PD_UPDATES(1) | PD_UPDATES(2) | DX_WRITES(DX_LAST_ROLE_BIT))

/* The caches, which are the first result. It may also draw numbers and talk to other processes. */
#define UPDATES_CACHES (DX_EFFECTS | DX_WRITES(5) | DX_VIEW_OF(5))

const dx_op_record dx_pir_attention[] = {
    PD_ROW("flash_attn_qkvpacked", PACKED, DX_EFFECTS, PD_UNCOUNTED),
    PD_OP("flash_attn_unpadded", infer_unpadded, DX_EFFECTS, PD_UNCOUNTED),
    PD_OP("flash_attn_v3", infer_flash_v3, DX_PURE, COUNTED),
    PD_OP("flash_attn_v3_varlen", infer_flash_v3, DX_PURE, PD_UNCOUNTED),
    PD_ROW("flash_attn_varlen_qkvpacked", PACKED, DX_EFFECTS, PD_UNCOUNTED),
    PD_ROW("flashmask_attention", ATTENDED, DX_EFFECTS, COUNTED),
    PD_OP("flashmask_attention_v2", infer_flash_v3, DX_PURE, COUNTED),
    PD_ROW("calc_reduced_attn_scores", "float32:[$0[0], $0[2], 1, $1[1]]", DX_PURE, PD_UNCOUNTED),
    PD_ROW("fused_dot_product_attention", "$0", DX_EFFECTS, COUNTED),
    PD_ROW("memory_efficient_attention", ATTENDED, DX_EFFECTS, PD_UNCOUNTED),
    PD_ROW("multihead_matmul", "[$0[:2], $1[2]]", DX_PURE, PD_UNCOUNTED),
    PD_ROW("qkv_unpack_mha", "$0", DX_PURE, PD_UNCOUNTED),
    PD_ROW("self_dp_attention", "[$0[:2], $0[3:]]", DX_PURE, PD_UNCOUNTED),
    PD_ROW("sparse_attention", "$0; [$0[:2], $4[2]]; [$0[:2], $4[2]]", DX_PURE, PD_UNCOUNTED),
    PD_ROW("variable_length_memory_efficient_attention", ATTENDED, DX_PURE, PD_UNCOUNTED),

    PD_ROW("blha_get_max_len", "int32:[1]; int32:[1]", DX_PURE),
    PD_OP("block_multihead_attention_", infer_paged_attention, UPDATES_PAGES, 1, PD_UNCOUNTED),
    PD_OP("block_multihead_attention_xpu", infer_paged_attention, UPDATES_PAGES, 1, PD_UNCOUNTED),
    PD_OP("block_multihead_attention_xpu_", infer_paged_attention, UPDATES_PAGES, 1, PD_UNCOUNTED),
    PD_OP("masked_multihead_attention_", infer_decoding_step, PD_UPDATES(1) | PD_UPDATES(7), 2,
          PD_UNCOUNTED),

    PD_ROW("fused_partial_rope", "$0", DX_PURE),
    PD_ROW("fused_rotary_position_embedding", "$0; $1; $2", DX_PURE),
    PD_ROW("fused_token_prune", "$1:[$2[0], $3[2], $1[2]]; int64:[$2[0], $3[2]]", DX_PURE),

    PD_OP("fused_attention", infer_attention_layer, DX_EFFECTS, PD_UNCOUNTED),
    PD_ROW("fused_feedforward", "$0", DX_EFFECTS, PD_UNCOUNTED),
    PD_OP("fused_gate_attention", infer_last_like_input, DX_PURE, PD_UNCOUNTED),
    PD_ROW("fused_multi_transformer_", "$5; $0", UPDATES_CACHES, PD_UNCOUNTED),
    PD_ROW("fused_multi_transformer_int8", "?; $0", UPDATES_CACHES, PD_UNCOUNTED),
    {0},
};
