/* onnxruntime's attention with grouped key heads, and the layers that keep a state instead. */
#include "dialects/onnx/ops/microsoft.h"

enum {
    QUERY,
    KEY,
    VALUE,
    PAST_KEY,
    PAST_VALUE
};

typedef struct groups {
    dx_dims output;
    dx_expr heads, key_heads, head_size;
} groups;

/* Without a key, the query operand holds the keys and the values too. */
static groups read_groups(dx_rule *r, int rank)
{
    dx_env *env = r->env;
    groups g = {.output = dx_operand_of_rank(r, QUERY, rank),
                .heads = dx_count_attr(r, "num_heads"),
                .key_heads = dx_count_attr(r, "kv_num_heads")};
    dx_split_evenly(r, g.heads, g.key_heads);
    dx_expr packed_heads = dx_has_operand(r, KEY)
                               ? g.heads
                               : dx_add(env, g.heads, dx_mul(env, DX_SMALL(2), g.key_heads));
    g.head_size = dx_simplify(env, dx_split_evenly(r, dx_dim(g.output, -1), packed_heads));
    g.output = dx_with_last(g.output, dx_mul(env, g.heads, g.head_size));
    return g;
}

/* Returns the dims of the past keys, which are empty if there are none. */
static dx_dims require_keys(dx_rule *r, groups g)
{
    dx_env *env = r->env;
    dx_expr batch = g.output.at[0], length = g.output.at[1];
    dx_dims keys = dx_require_operand(
        r, KEY, DX_DIMS(batch, DX_NO_EXPR, dx_mul(env, g.key_heads, g.head_size)));
    dx_require_operand(r, VALUE, keys);

    /* A layer that shares another's cache brings no keys of its own. */
    dx_expr is_shared = dx_has_operand(r, PAST_KEY) ? dx_is_zero(env, keys.at[1]) : DX_FALSE;
    dx_require(r, dx_or(env, is_shared, dx_eq(env, keys.at[1], length)),
               DX_BECAUSE("has $1 new keys for $2 queries", keys.at[1], length));

    /* A quantized cache may pack two numbers into an element. */
    bool is_packed = dx_attr_int(r, "kv_cache_bit_width", 0) == 4;
    dx_dims past = DX_DIMS(batch, g.key_heads, dx_has_operand(r, PAST_KEY) ? DX_NO_EXPR : DX_ZERO,
                           is_packed ? dx_ceil_div(env, g.head_size, DX_SMALL(2)) : g.head_size);
    return dx_require_operand(r, PAST_VALUE, dx_require_operand(r, PAST_KEY, past));
}

static void set_caches(dx_rule *r, dx_dims dims)
{
    for (int i = 0; i < 2; i++) {
        if (dx_has_operand(r, PAST_KEY + i))
            dx_set_dtype(r, 1 + i, dx_operand(r, PAST_KEY + i)->dtype);
        else if (dx_attr_int(r, "kv_cache_bit_width", 0))
            dx_set_dtype(r, 1 + i, DX_DTYPE_UNKNOWN);
        dx_set_result(r, 1 + i, dims);
    }
}

/* A step is a whole prompt, or one more token, or more of a single sequence. */
static void require_step(dx_rule *r, dx_expr batch, dx_expr length, dx_expr total)
{
    dx_env *env = r->env;
    dx_require(r, dx_le(env, length, total), DX_BECAUSE("has $1 new tokens of $2", length, total));
    dx_require(r,
               dx_or(env, dx_eq(env, length, total),
                     dx_or(env, dx_le(env, length, DX_ONE), dx_eq(env, batch, DX_ONE))),
               DX_BECAUSE("continues a batch of $1 by $2 tokens at once", batch, length));
}

static void require_rotation(dx_rule *r, dx_expr batch, dx_expr length, dx_expr total)
{
    enum {
        COSINES = 7,
        SINES,
        POSITIONS
    };
    dx_expr rows = dx_require_operand(r, SINES, dx_operand_of_rank(r, COSINES, 2)).at[0];
    dx_require(r, dx_le(r->env, total, rows),
               DX_BECAUSE("rotates $1 positions with a table of $2", total, rows));
    dx_expr positions = dx_require_operand(r, POSITIONS, DX_DIMS(batch, DX_NO_EXPR)).at[1];
    dx_require(r, dx_le(r->env, length, positions),
               DX_BECAUSE("has $1 positions for $2 tokens", positions, length));
}

static void infer_group_query(dx_rule *r)
{
    enum {
        LENGTHS = 5,
        TOTAL,
        BIAS = 10,
        QUERY_LENGTHS = 16
    };
    dx_env *env = r->env;
    groups g = read_groups(r, 3);
    dx_expr batch = g.output.at[0], length = g.output.at[1], total = dx_operand_integer(r, TOTAL);
    dx_split_evenly(r, g.head_size, DX_SMALL(8));
    dx_dims cache = require_keys(r, g), lengths = dx_dims_of(dx_operand(r, LENGTHS));
    dx_require_positive(r, total, "attends to $1 keys");
    if (!dx_has_operand(r, QUERY_LENGTHS))
        require_step(r, batch, length, total);
    if (dx_is_ranked(dx_operand(r, LENGTHS)))
        dx_require_equal(r, dx_product(r, lengths, 0, lengths.rank), batch);
    if (dx_attr_flag(r, "do_rotary"))
        require_rotation(r, batch, length, total);
    dx_require_attention_bias(r, BIAS, DX_DIMS(batch, g.heads, length, total));

    /* A past with room for all keys is a buffer that the present shares. */
    if (!dx_attr_flag(r, "sliding_window_cache"))
        cache.at[2] = dx_max(env, dx_simplify(env, cache.at[2]), dx_simplify(env, total));
    dx_set_result(r, 0, g.output);
    set_caches(r, cache);
    dx_set_result(r, 3, DX_DIMS(batch, g.heads, length, total));
}

static void infer_sparse(dx_rule *r)
{
    groups g = read_groups(r, 3);
    dx_require_operand(r, KEY, dx_with_last(g.output, DX_NO_EXPR));
    dx_set_result(r, 0, g.output);
    set_caches(r, require_keys(r, g));
}

static void infer_dynamic_sparse(dx_rule *r)
{
    enum {
        TOTAL = 10
    };
    if (dx_attr_flag(r, "output_bf16"))
        dx_set_dtype(r, 0, DX_BFLOAT16);
    dx_set_dtype(r, 3, DX_INT32);
    groups g = read_groups(r, 3);
    dx_dims cache = require_keys(r, g);
    if (!dx_has_operand(r, PAST_KEY))
        cache.at[2] = dx_operand_integer(r, TOTAL);
    dx_set_result(r, 0, g.output);
    set_caches(r, cache);
}

/* Its tokens are packed along one axis, and its caches are updated in place. */
static void infer_paged(dx_rule *r)
{
    dx_pass_on(r, PAST_KEY, 1);
    dx_pass_on(r, PAST_VALUE, 2);
    dx_dims output = read_groups(r, 2).output;
    if (dx_attr_is(r, "kv_cache_layout", "LATENT") && dx_attr_int(r, "v_head_size", 0))
        output.at[1] =
            dx_mul(r->env, dx_count_attr(r, "num_heads"), dx_count_attr(r, "v_head_size"));
    dx_set_result(r, 0, output);
}

/* How many keys an indexer picks for a query. */
static dx_expr picks(dx_rule *r)
{
    if (!dx_attr_is(r, "policy_mode", "qsa"))
        return dx_size_attr(r, "index_topk", 0);
    return dx_add(r->env, dx_size_attr(r, "token_budget", 0),
                  dx_sub(r->env, dx_count_attr(r, "compress_ratio"), DX_ONE));
}

static void infer_indexer(dx_rule *r)
{
    enum {
        PAST = 7,
        PAST_LENGTH = 12,
        PAST_BUFFER
    };
    dx_env *env = r->env;
    dx_set_dtype(r, 0, DX_INT32);
    dx_dims q = dx_operand_of_min_rank(r, QUERY, 2), keys = dx_operand_of_rank(r, PAST, 3);
    dx_expr added = q.at[1];
    if (!dx_attr_is(r, "policy_mode", "qsa")) {
        /* Each full window gives a key. The buffer keeps the latest such window and the rest. */
        dx_dims buffer = dx_operand_of_rank(r, PAST_BUFFER, 4);
        dx_expr ratio = dx_count_attr(r, "compress_ratio"), all = dx_add(env, buffer.at[2], added);
        dx_expr overlap = dx_select(env, dx_le(env, ratio, buffer.at[2]), ratio, DX_ZERO);
        added = dx_floor_div(env, dx_sub(env, all, overlap), ratio);
        buffer.at[2] = dx_select(env, dx_le(env, DX_ONE, added),
                                 dx_add(env, ratio, dx_mod(env, all, ratio)), all);
        dx_set_result(r, 2, buffer);
    }
    if (!dx_has_operand(r, PAST_LENGTH))
        keys.at[1] = dx_add(env, keys.at[1], added);
    dx_set_result(r, 0, DX_DIMS(q.at[0], q.at[1], picks(r)));
    dx_set_result(r, 1, keys);
}

static void infer_packed_indexer(dx_rule *r)
{
    enum {
        FIRST_STATE = 12,
        STATES = 4
    };
    static const int integers[] = {0, 1, 7, 8};
    for (size_t i = 0; i < DX_COUNT(integers); i++)
        dx_set_dtype(r, integers[i], DX_INT32);
    for (int i = 0; i < STATES; i++)
        dx_pass_on(r, FIRST_STATE + i, 2 + i);
    dx_expr tokens = dx_operand_of_min_rank(r, QUERY, 1).at[0];
    dx_dims state = dx_operand_of_rank(r, FIRST_STATE, 3);
    dx_set_result(r, 0,
                  DX_DIMS(tokens, dx_has_attr(r, "max_output_entries") ? DX_NO_EXPR : picks(r)));
    dx_set_result(r, 1, DX_DIMS(tokens));
    dx_set_result(r, 6,
                  DX_DIMS(state.at[0], dx_size_attr(r, "state_update_capacity", 0), state.at[2]));
    dx_set_result(r, 7, DX_DIMS(tokens));
    dx_set_result(r, 8, DX_DIMS(state.at[0]));
}

/* Sets result 1, of which the op may keep the latest few. */
static void set_state(dx_rule *r, int past, dx_dims state)
{
    dx_dims kept = {0};
    if (dx_attr_int(r, "state_window", 0) > 0)
        dx_push(&kept, dx_count_attr(r, "state_window"));
    dx_push_range(&kept, state, 0, state.rank);
    dx_set_result(r, 1, dx_require_operand(r, past, kept));
}

static void infer_linear_attention(dx_rule *r)
{
    enum {
        PAST = 3
    };
    dx_env *env = r->env;
    if (dx_has_operand(r, PAST))
        dx_set_dtype(r, 1, dx_operand(r, PAST)->dtype);
    dx_dims q = dx_operand_of_rank(r, QUERY, 3);
    dx_expr heads = dx_count_attr(r, "q_num_heads"), key_heads = dx_count_attr(r, "kv_num_heads");
    dx_require_operand(r, KEY, dx_with_last(q, DX_NO_EXPR));
    dx_expr values = dx_require_operand(r, VALUE, dx_with_last(q, DX_NO_EXPR)).at[2];
    dx_expr key_size = dx_split_evenly(r, q.at[2], heads);
    dx_expr value_size = dx_split_evenly(r, values, key_heads);
    dx_set_result(r, 0, dx_with_last(q, dx_mul(env, dx_max(env, heads, key_heads), value_size)));
    set_state(r, PAST, DX_DIMS(q.at[0], key_heads, key_size, value_size));
}

static void infer_linear_attention_gate(dx_rule *r)
{
    dx_pass_on(r, 0, 0);
    dx_pass_on(r, 0, 1);
}

static void infer_causal_conv(dx_rule *r)
{
    enum {
        WEIGHTS = 1,
        PAST = 3
    };
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_min_rank(r, 0, 3), state = x;
    if (dx_attr_int(r, "input_channels", 0))
        x = dx_with_last(x, dx_count_attr(r, "input_channels"));
    dx_set_result(r, 0, x);
    if (dx_attr_int(r, "input_channels", 0) || dx_attr_int(r, "state_length", 0) ||
        dx_attr_int(r, "state_channels_last", -1) >= 0) {
        dx_copy_dims(r, 1, dx_operand(r, PAST));
        return;
    }
    dx_expr taps = dx_dim(dx_dims_of(dx_tensor_operand(r, WEIGHTS)), -1);
    state.at[dx_attr_flag(r, "channels_last") ? 1 : x.rank - 1] =
        dx_mul(env, dx_sub(env, taps, DX_ONE), dx_size_attr(r, "dilation", 1));
    set_state(r, PAST, state);
}

const dx_op_record dx_microsoft_decoding[] = {
    {"com.microsoft.CausalConvWithState", infer_causal_conv, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.DynamicSparseAttention", infer_dynamic_sparse, DX_EFFECTS,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.GroupQueryAttention", infer_group_query, DX_EFFECTS,
     .multiply_adds = dx_count_group_query},
    {"com.microsoft.LinearAttention", infer_linear_attention, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.LinearAttentionGate", infer_linear_attention_gate, DX_PURE},
    {"com.microsoft.PackedSparseAttentionIndexer", infer_packed_indexer, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.PagedAttention", infer_paged, DX_EFFECTS, .multiply_adds = dx_count_unknown},
    {"com.microsoft.SparseAttention", infer_sparse, DX_EFFECTS, .multiply_adds = dx_count_unknown},
    {"com.microsoft.SparseAttentionIndexer", infer_indexer, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.SparsePagedAttention", infer_paged, DX_EFFECTS,
     .multiply_adds = dx_count_unknown},
    {0},
};
