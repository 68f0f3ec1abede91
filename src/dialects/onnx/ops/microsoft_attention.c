/* onnxruntime's attention with as many key heads as query heads. */
#include "dialects/onnx/ops/microsoft.h"

void dx_require_attention_bias(dx_rule *r, int index, dx_dims scores)
{
    if (!dx_has_operand(r, index))
        return;
    dx_dims bias =
        dx_require_operand(r, index, DX_DIMS(DX_NO_EXPR, DX_NO_EXPR, scores.at[2], scores.at[3]));
    bias.rank = scores.rank = 2;
    dx_require_broadcasts_to(r, bias, scores);
}

/* Returns the width of the values that these merged weights project to. */
static dx_expr project(dx_rule *r, dx_expr width, dx_expr heads)
{
    enum {
        WEIGHTS = 1,
        BIAS = 2
    };
    dx_env *env = r->env;
    dx_expr merged = dx_require_operand(r, WEIGHTS, DX_DIMS(width, DX_NO_EXPR)).at[1];
    merged = dx_require_operand(r, BIAS, DX_DIMS(merged)).at[0];
    dx_dims sizes = dx_has_attr(r, "qkv_hidden_sizes")
                        ? dx_list_of_length(r, "qkv_hidden_sizes", -1, 3)
                        : dx_filled(3, dx_split_evenly(r, merged, DX_SMALL(3)));
    dx_require_equal(r, sizes.at[0], sizes.at[1]);
    dx_require_equal(r, merged, dx_add(env, sizes.at[0], dx_add(env, sizes.at[1], sizes.at[2])));
    dx_split_evenly(r, sizes.at[0], heads);
    dx_split_evenly(r, sizes.at[2], heads);
    return dx_simplify(env, sizes.at[2]);
}

static dx_expr is_one_of(dx_env *env, dx_expr e, dx_dims choices)
{
    dx_expr found = DX_FALSE;
    for (int i = 0; i < choices.rank; i++)
        found = dx_or(env, found, dx_eq(env, e, choices.at[i]));
    return found;
}

/* The lengths of the sequences, followed by the starts of the queries and of the keys. */
static dx_expr lengths_and_starts(dx_env *env, dx_expr batch)
{
    return dx_add(env, dx_mul(env, DX_SMALL(3), batch), DX_SMALL(2));
}

static void require_mask(dx_rule *r, int index, dx_expr batch, dx_expr length, dx_expr total)
{
    dx_env *env = r->env;
    dx_dims mask = dx_dims_of(dx_operand(r, index));
    if (mask.rank == 1) {
        dx_dims sizes = DX_DIMS(batch, dx_add(env, batch, batch), lengths_and_starts(env, batch));
        dx_require(r, is_one_of(env, mask.at[0], sizes),
                   DX_BECAUSE("masks a batch of $1 with $2 positions", batch, mask.at[0]));
    } else if (mask.rank == 2) {
        /* A mask with one column is ignored, and may have one row. */
        dx_expr is_ignored = dx_eq(env, mask.at[1], DX_ONE);
        dx_require_broadcasts_to(r, mask, DX_DIMS(batch, total));
        dx_require(r, dx_or(env, is_ignored, dx_eq(env, mask.at[0], batch)),
                   DX_BECAUSE("masks a batch of $1 with $2 rows", batch, mask.at[0]));
    } else if (mask.rank == 3) {
        dx_require_same_dims(r, mask, DX_DIMS(batch, length, total));
    } else if (mask.rank == 4) {
        dx_require_same_dims(r, mask, DX_DIMS(batch, DX_ONE, mask.at[3], mask.at[2]));
        dx_require(r, dx_le(env, total, mask.at[3]),
                   DX_BECAUSE("masks $1 keys with a mask for $2", total, mask.at[3]));
    }
}

/* Where an op with merged weights has its other operands. */
typedef struct layout {
    int typed, mask, past, bias, past_length;
} layout;

static const layout layouts[] = {{0, 3, 4, 5, 6}, {2, 5, 8, -1, -1}};

enum {
    FLOATS,
    QUANTIZED
};

static void infer_attention(dx_rule *r)
{
    dx_env *env = r->env;
    layout at = layouts[r->variant];
    for (int i = 0; i < 2; i++)
        dx_set_dtype(r, i, dx_operand(r, at.typed)->dtype);
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_expr batch = x.at[0], length = x.at[1], heads = dx_count_attr(r, "num_heads");
    dx_expr width = project(r, x.at[2], heads);

    bool has_past = dx_has_operand(r, at.past);
    dx_dims cache =
        dx_require_operand(r, at.past,
                           DX_DIMS(DX_SMALL(2), batch, heads, has_past ? DX_NO_EXPR : DX_ZERO,
                                   dx_floor_div(env, width, heads)));
    dx_expr total = dx_add(env, cache.at[3], length);
    if (has_past && dx_attr_flag(r, "past_present_share_buffer")) {
        total = dx_has_operand(r, at.past_length)
                    ? dx_add(env, dx_operand_integer(r, at.past_length), length)
                    : DX_NO_EXPR;
        dx_require(r, dx_le(env, total, cache.at[3]),
                   DX_BECAUSE("keeps $1 keys in a cache for $2", total, cache.at[3]));
    } else {
        cache.at[3] = total;
    }
    dx_cover_only(r, !(has_past && dx_has_operand(r, at.bias)) &&
                         dx_operand(r, at.mask)->rank < 4 &&
                         (!dx_has_operand(r, at.mask) || dx_operand(r, at.mask)->rank > 0) &&
                         has_past <= (dx_result_count(r) > 1) && !dx_attr_flag(r, "do_rotary") &&
                         !dx_attr_flag(r, "past_present_share_buffer"));
    require_mask(r, at.mask, batch, length, total);
    dx_require_attention_bias(r, at.bias, DX_DIMS(batch, heads, length, total));
    dx_set_result(r, 0, DX_DIMS(batch, length, width));
    dx_set_result(r, 1, cache);
}

/* The operator for one step of decoding, whose cache has room for all. */
static void infer_masked_self_attention(dx_rule *r)
{
    enum {
        PAST = 4
    };
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_set_result(r, 0, dx_with_last(x, project(r, x.at[2], dx_count_attr(r, "num_heads"))));
    dx_pass_on(r, PAST, 1);
}

static void infer_packed_attention(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 2);
    dx_set_result(r, 0, dx_with_last(x, project(r, x.at[1], dx_count_attr(r, "num_heads"))));
}

static void infer_longformer(dx_rule *r)
{
    enum {
        MASK = 3,
        GLOBAL = 6
    };
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_require_operand(r, MASK, DX_DIMS(x.at[0], x.at[1]));
    dx_require_operand(r, GLOBAL, DX_DIMS(x.at[0], x.at[1]));
    dx_split_evenly(r, x.at[1], dx_mul(r->env, DX_SMALL(2), dx_count_attr(r, "window")));
    dx_set_result(r, 0, x);
}

typedef struct projections {
    dx_expr batch, heads, queries, keys, head_size, value_head_size;
} projections;

enum {
    QUERY,
    KEY,
    VALUE
};

static void read_keys(dx_rule *r, projections *p)
{
    dx_env *env = r->env;
    int rank = dx_operand(r, KEY)->rank;
    p->keys = p->value_head_size = DX_NO_EXPR;
    if (rank == 5) {
        dx_dims packed = DX_DIMS(p->batch, DX_NO_EXPR, p->heads, DX_SMALL(2), p->head_size);
        p->keys = dx_require_operand(r, KEY, packed).at[1];
        p->value_head_size = p->head_size;
    } else if (rank == 4) {
        p->keys =
            dx_require_operand(r, KEY, DX_DIMS(p->batch, p->heads, DX_NO_EXPR, p->head_size)).at[2];
        dx_require_operand(r, VALUE, DX_DIMS(p->batch, p->heads, p->keys, p->head_size));
        p->value_head_size = p->head_size;
    } else if (rank >= 0 || dx_operand(r, VALUE)->rank == 3) {
        dx_expr width = dx_mul(env, p->heads, p->head_size);
        p->keys = dx_require_operand(r, KEY, DX_DIMS(p->batch, DX_NO_EXPR, width)).at[1];
        dx_dims values = dx_require_operand(r, VALUE, DX_DIMS(p->batch, p->keys, DX_NO_EXPR));
        p->keys = values.at[1];
        p->value_head_size = dx_split_evenly(r, values.at[2], p->heads);
    }
}

/* Queries, keys and values come apart, or some of them packed into one operand. */
static projections read_projections(dx_rule *r)
{
    projections p = {.heads = dx_count_attr(r, "num_heads")};
    bool has_keys = dx_has_operand(r, KEY);
    dx_dims q = has_keys ? dx_operand_of_rank(r, QUERY, 3) : dx_operand_of_min_rank(r, QUERY, 3);
    p.batch = q.at[0];
    p.queries = p.keys = q.at[1];
    if (q.rank == 3)
        p.head_size =
            dx_split_evenly(r, q.at[2], dx_mul(r->env, p.heads, DX_SMALL(has_keys ? 1 : 3)));
    else
        p.head_size =
            dx_require_operand(r, QUERY, DX_DIMS(p.batch, p.keys, p.heads, DX_SMALL(3), DX_NO_EXPR))
                .at[4];
    p.value_head_size = p.head_size = dx_simplify(r->env, p.head_size);
    if (has_keys)
        read_keys(r, &p);
    return p;
}

/* Sets the output, the two caches and the scores. Returns how many keys there are in all. */
static dx_expr attend(dx_rule *r, projections p, int bias, int past, int past_length,
                      bool shares_buffer)
{
    dx_env *env = r->env;
    const dx_type *scores = dx_result_count(r) > 3 ? r->op->results[3].type : NULL;
    dx_set_dtype(r, 3, scores ? scores->dtype : DX_DTYPE_UNKNOWN); /* The model chooses it. */
    dx_expr width = dx_mul(env, p.heads, p.value_head_size);
    dx_require_operand(
        r, bias,
        DX_DIMS(dx_add(env, dx_mul(env, DX_SMALL(2), dx_mul(env, p.heads, p.head_size)), width)));
    dx_expr room = DX_ZERO, total = p.keys;
    if (dx_has_operand(r, past)) {
        room =
            dx_require_operand(r, past, DX_DIMS(p.batch, p.heads, DX_NO_EXPR, p.head_size)).at[2];
        dx_require_operand(r, past + 1, DX_DIMS(p.batch, p.heads, room, p.head_size));
        dx_expr held = !shares_buffer                   ? room
                       : dx_has_operand(r, past_length) ? dx_operand_integer(r, past_length)
                                                        : DX_NO_EXPR;
        total = dx_add(env, held, p.keys);
    }
    dx_expr kept = shares_buffer && dx_has_operand(r, past) ? room : total;
    dx_set_result(r, 0, DX_DIMS(p.batch, p.queries, width));
    dx_set_result(r, 1, DX_DIMS(p.batch, p.heads, kept, p.head_size));
    dx_set_result(r, 2, DX_DIMS(p.batch, p.heads, kept, p.value_head_size));
    dx_set_result(r, 3, DX_DIMS(p.batch, p.heads, p.queries, total));
    return total;
}

static void infer_multi_head(dx_rule *r)
{
    enum {
        BIAS = 3,
        MASK,
        ATTENTION_BIAS,
        PAST_KEY,
        PAST_LENGTH = 8
    };
    dx_env *env = r->env;
    projections p = read_projections(r);
    dx_expr total = attend(r, p, BIAS, PAST_KEY, PAST_LENGTH, dx_has_operand(r, PAST_LENGTH));
    dx_require_attention_bias(r, ATTENTION_BIAS, DX_DIMS(p.batch, p.heads, p.queries, total));

    dx_cover_only(r, dx_operand(r, KEY)->rank == 3 && !dx_has_operand(r, PAST_LENGTH) &&
                         (!dx_has_operand(r, MASK) || dx_operand(r, MASK)->rank > 0) &&
                         dx_has_operand(r, PAST_KEY) == dx_has_operand(r, PAST_KEY + 1) &&
                         (!dx_has_operand(r, PAST_KEY) || dx_result_count(r) >= 3));
    dx_dims mask = dx_dims_of(dx_operand(r, MASK));
    if (mask.rank == 1)
        dx_require(r,
                   is_one_of(env, mask.at[0], DX_DIMS(p.batch, lengths_and_starts(env, p.batch))),
                   DX_BECAUSE("masks a batch of $1 with $2 positions", p.batch, mask.at[0]));
    else if (mask.rank)
        dx_require_same_dims(
            r, mask, mask.rank == 2 ? DX_DIMS(p.batch, total) : DX_DIMS(p.batch, p.queries, total));
}

static void infer_masked_multi_head(dx_rule *r)
{
    enum {
        PAST_KEY = 5,
        PAST_LENGTH = 7,
        BIAS = 10
    };
    projections p = read_projections(r);
    dx_require(r, dx_eq(r->env, p.queries, DX_ONE),
               DX_BECAUSE("decodes one token, not $1", .a = p.queries));
    dx_require_equal(r, p.head_size, p.value_head_size);
    attend(r, p, BIAS, PAST_KEY, PAST_LENGTH, dx_attr_flag(r, "past_present_share_buffer"));
}

static void infer_packed_multi_head(dx_rule *r)
{
    dx_dims q = dx_operand_of_rank(r, QUERY, dx_has_operand(r, VALUE) ? 2 : 4);
    dx_set_result(r, 0,
                  q.rank == 2 ? dx_require_operand(r, VALUE, DX_DIMS(q.at[0], DX_NO_EXPR))
                              : DX_DIMS(q.at[0], dx_mul(r->env, q.at[1], q.at[3])));
}

/* How long its caches grow depends on flags that come as tensors. */
static void infer_decoder_attention(dx_rule *r)
{
    dx_dims q = dx_operand_of_rank(r, QUERY, 3);
    dx_expr heads = dx_count_attr(r, "num_heads");
    dx_dims cache = DX_DIMS(q.at[1], heads, dx_fresh_size(r, 1, 2, DX_NO_EXPR),
                            dx_split_evenly(r, q.at[2], heads));
    dx_set_result(r, 0, q);
    dx_set_result(r, 1, cache);
    dx_set_result(r, 2, cache);
}

const dx_op_record dx_microsoft_attention[] = {
    {"com.microsoft.Attention", infer_attention, DX_PURE | DX_COMPLETE_UNLESS_EMPTY, FLOATS,
     .multiply_adds = dx_count_merged_attention},
    {"com.microsoft.DecoderAttention", infer_decoder_attention, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.DecoderMaskedMultiHeadAttention", infer_masked_multi_head, DX_EFFECTS,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.DecoderMaskedSelfAttention", infer_masked_self_attention, DX_EFFECTS,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.LongformerAttention", infer_longformer, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.MultiHeadAttention", infer_multi_head, DX_PURE | DX_COMPLETE_UNLESS_EMPTY,
     .multiply_adds = dx_count_multi_head},
    {"com.microsoft.PackedAttention", infer_packed_attention, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.PackedMultiHeadAttention", infer_packed_multi_head, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.QAttention", infer_attention, DX_PURE, QUANTIZED,
     .multiply_adds = dx_count_quantized_attention},
    {0},
};
