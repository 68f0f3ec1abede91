/* Attention, and the rotation of its queries and keys. */
#include "dialects/onnx/ops/rules.h"

enum {
    BATCH,
    HEADS,
    POSITIONS,
    WIDTH
};

/* An operand [batch, positions, heads * width] as [batch, heads, positions, width]. */
static dx_dims split_heads(dx_rule *r, int index, const char *count)
{
    dx_dims x = dx_operand_of_rank(r, index, 3);
    dx_expr heads = dx_int(r->env, dx_attr_required(r, count));
    return DX_DIMS(x.at[0], heads, x.at[1], dx_split_evenly(r, x.at[2], heads));
}

static dx_dims merge_heads(dx_rule *r, dx_dims x)
{
    return DX_DIMS(x.at[BATCH], x.at[POSITIONS], dx_mul(r->env, x.at[HEADS], x.at[WIDTH]));
}

static dx_dims with(dx_dims dims, int axis, dx_expr size)
{
    dims.at[axis] = size;
    return dims;
}

/* Requires that queries, keys and values fit each other, and returns what attending gives. */
static dx_dims attend(dx_rule *r, dx_dims q, dx_dims k, dx_dims v)
{
    dx_require_same_dims(r, with(k, WIDTH, v.at[WIDTH]), v);
    dx_require_equal(r, q.at[BATCH], k.at[BATCH]);
    dx_require_equal(r, q.at[WIDTH], k.at[WIDTH]);
    if (q.at[HEADS] != k.at[HEADS])
        dx_split_evenly(r, q.at[HEADS], k.at[HEADS]);
    return with(q, WIDTH, v.at[WIDTH]);
}

static dx_dims extend_cache(dx_rule *r, int past, dx_dims added)
{
    if (!dx_has_operand(r, past))
        return added;
    dx_dims cache = dx_require_operand(r, past, with(added, POSITIONS, DX_NO_EXPR));
    return with(cache, POSITIONS, dx_add(r->env, cache.at[POSITIONS], added.at[POSITIONS]));
}

static void infer_attention(dx_rule *r)
{
    enum {
        MASK = 3,
        PAST_KEY,
        PAST_VALUE
    };
    dx_set_dtype(r, 2, dx_operand(r, 2)->dtype);
    int rank = DX_UNKNOWN_RANK;
    for (int i = 0; i < MASK && rank < 0; i++)
        rank = dx_tensor_operand(r, i)->rank;
    if (rank < 0)
        dx_give_up(r);
    bool is_packed = rank == 3;
    dx_dims q = is_packed ? split_heads(r, 0, "q_num_heads") : dx_operand_of_rank(r, 0, 4);
    dx_dims k = is_packed ? split_heads(r, 1, "kv_num_heads") : dx_operand_of_rank(r, 1, 4);
    dx_dims v = is_packed ? split_heads(r, 2, "kv_num_heads") : dx_operand_of_rank(r, 2, 4);
    dx_dims y = attend(r, q, k, v);
    k = extend_cache(r, PAST_KEY, k);
    v = extend_cache(r, PAST_VALUE, v);
    dx_require_equal(r, k.at[POSITIONS], v.at[POSITIONS]);
    for (int i = 0; i < q.rank; i++)
        dx_require_supported(r, dx_le(r->env, DX_ONE, q.at[i]),
                             DX_BECAUSE("has queries with an axis of $1", .a = q.at[i]));
    dx_dims mask = dx_dims_of(dx_operand(r, MASK));
    if (dx_has_operand(r, MASK)) { /* The specification lets its last axis be short. */
        dx_require_broadcasts_to(r, mask, with(q, WIDTH, dx_dim(mask, -1)));
        dx_expect(r, dx_eq(r->env, dx_dim(mask, -1), k.at[POSITIONS]));
        dx_expect(r, dx_eq(r->env, dx_dim(mask, -2), q.at[POSITIONS]));
    }
    dx_cover_only(r, dx_has_operand(r, PAST_KEY) == dx_has_operand(r, PAST_VALUE) &&
                         (!dx_has_operand(r, PAST_KEY) || dx_result_count(r) >= 3) &&
                         !dx_has_operand(r, PAST_VALUE + 1));

    dx_set_result(r, 0, is_packed ? merge_heads(r, y) : y);
    dx_set_result(r, 1, k);
    dx_set_result(r, 2, v);
    dx_set_result(r, 3, with(q, WIDTH, k.at[POSITIONS]));
}

static void infer_flex_attention(dx_rule *r)
{
    dx_dims q = dx_operand_of_rank(r, 0, 4), k = dx_operand_of_rank(r, 1, 4);
    dx_set_result(r, 0, attend(r, q, k, dx_operand_of_rank(r, 2, 4)));
}

static void infer_linear_attention(dx_rule *r)
{
    enum {
        PAST = 3
    };
    if (dx_has_operand(r, PAST)) {
        dx_set_dtype(r, 1, dx_operand(r, PAST)->dtype);
        dx_set_dtype(r, 2, dx_operand(r, PAST)->dtype);
    }
    bool has_value_heads = dx_attr_flag(r, "v_num_heads");
    dx_dims q = split_heads(r, 0, "q_num_heads"), k = split_heads(r, 1, "kv_num_heads");
    dx_dims v = split_heads(r, 2, has_value_heads ? "v_num_heads" : "kv_num_heads");
    dx_require_equal(r, q.at[POSITIONS], k.at[POSITIONS]);
    dx_dims y = attend(r, q, k, with(v, HEADS, k.at[HEADS]));
    dx_dims state =
        dx_require_operand(r, PAST, DX_DIMS(q.at[BATCH], v.at[HEADS], k.at[WIDTH], v.at[WIDTH]));

    dx_set_result(r, 0, merge_heads(r, has_value_heads ? with(y, HEADS, v.at[HEADS]) : y));
    dx_set_result(r, 1, state);
    dx_set_result(r, 2,
                  DX_DIMS(q.at[BATCH], q.at[POSITIONS], state.at[1], state.at[2], state.at[3]));
}

static void infer_rotary_embedding(dx_rule *r)
{
    enum {
        COSINES = 1,
        SINES,
        POSITION_IDS
    };
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    dx_dims x = dx_operand_dims(r, 0).rank == 3 ? split_heads(r, 0, "num_heads")
                                                : dx_operand_of_rank(r, 0, 4);
    dx_dims tokens = DX_DIMS(x.at[BATCH], x.at[POSITIONS]);
    bool looks_up = dx_has_operand(r, POSITION_IDS);
    dx_dims table = dx_require_operand(r, SINES, dx_operand_of_rank(r, COSINES, looks_up ? 2 : 3));
    int64_t turned = dx_attr_int(r, "rotary_embedding_dim", 0);
    dx_expr width = turned ? dx_int(r->env, turned) : x.at[WIDTH];
    dx_expect(r, dx_le(r->env, width, x.at[WIDTH]));
    dx_expect(r, dx_eq(r->env, dx_mul(r->env, DX_SMALL(2), dx_dim(table, -1)), width));
    if (!looks_up) {
        dx_expect_dims(r, COSINES, DX_DIMS(tokens.at[0], tokens.at[1], table.at[2]));
        dx_require_broadcasts_to(r, DX_DIMS(table.at[0], table.at[1]), tokens);
        return;
    }
    const dx_shape *ids = dx_operand(r, POSITION_IDS);
    dx_require_broadcasts_to(r, dx_dims_of(ids), tokens);
    dx_expect_dims(r, POSITION_IDS, tokens);
    dx_require_supported(
        r, dx_le(r->env, x.at[POSITIONS], table.at[0]),
        DX_BECAUSE("rotates $1 positions with a table of $2", x.at[POSITIONS], table.at[0]));
    dx_expr least = dx_extrema_of(r, ids).least;
    dx_expect(r, least ? dx_is_nonnegative(r->env, least) : DX_TRUE);
    dx_require_index_operand(r, 3, DX_ALL_COLUMNS, table.at[0], dx_is_empty(r, x));
}

const dx_op_record dx_onnx_attention[] = {
    {"Attention", infer_attention, DX_PURE | DX_COMPLETE_UNLESS_EMPTY,
     .multiply_adds = dx_count_attention},
    {"LinearAttention", infer_linear_attention, DX_PURE, .multiply_adds = dx_count_unknown},
    {"RotaryEmbedding", infer_rotary_embedding, DX_PURE | DX_COMPLETE_UNLESS_EMPTY},
    {"ai.onnx.preview.FlexAttention", infer_flex_attention, DX_PURE,
     .multiply_adds = dx_count_attention},
    {0},
};
