#include "dialects/onnx/ops/products.h"

enum {
    QUERY,
    KEY
};

dx_expr dx_count_gemm(dx_rule *r)
{
    return dx_count_over_rows(r, 0, "transA");
}

/* With transBatchA the rows are on the first axis. */
dx_expr dx_count_fused_matmul(dx_rule *r)
{
    dx_dims a = dx_operand_dims(r, 0);
    if (a.rank >= 3 && dx_attr_flag(r, "transBatchA") && dx_attr_flag(r, "transA"))
        return dx_mul(r->env, dx_result_size(r, 0), a.at[0]);
    return dx_count_gemm(r);
}

dx_expr dx_count_qkv(dx_rule *r)
{
    dx_expr keys = dx_int(r->env, dx_attr_required(r, "Nkv")),
            queries = dx_int(r->env, dx_attr_required(r, "Nq"));
    return dx_mul(r->env, dx_operand_size(r, 0),
                  dx_add(r->env, queries, dx_add(r->env, keys, keys)));
}

dx_expr dx_count_einsum(dx_rule *r)
{
    const dx_shape *const *terms = dx_tensor_operands(r);
    return r->stopped ? DX_NO_EXPR
                      : dx_count_over_labels(r, dx_attr_string(r, "equation", ""), terms,
                                             dx_operand_count(r));
}

/* Each token goes through the two or three matrices of k experts. */
dx_expr dx_count_experts(dx_rule *r)
{
    enum {
        FIRST = 2,
        THIRD = 6
    };
    dx_expr expert = DX_ZERO;
    for (int i = FIRST; i <= THIRD; i += 2)
        if (dx_has_operand(r, i))
            expert = dx_add(r->env, expert, dx_product(r, dx_operand_of_rank(r, i, 3), 1, 3));
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    return dx_mul(r->env, dx_product(r, x, 0, x.rank - 1),
                  dx_mul(r->env, dx_int(r->env, dx_attr_int(r, "k", 1)), expert));
}

dx_expr dx_count_qlinear_conv(dx_rule *r)
{
    return dx_count_over_filters(r, 3);
}

/* Each step of each sequence uses all of both weights, whatever the sequences' lengths. */
dx_expr dx_count_recurrent(dx_rule *r)
{
    return dx_mul(r->env, dx_product(r, dx_operand_of_rank(r, 0, 3), 0, 2),
                  dx_add(r->env, dx_operand_size(r, 1), dx_operand_size(r, 2)));
}

/* A cache has its positions on the last axis but one. */
static dx_expr cached_keys(dx_rule *r, int past)
{
    return dx_has_operand(r, past) ? dx_dim(dx_operand_of_min_rank(r, past, 2), -2) : DX_ZERO;
}

dx_expr dx_count_attention(dx_rule *r)
{
    enum {
        PAST_KEY = 4
    };
    dx_expr keys = dx_dim(dx_operand_of_min_rank(r, KEY, 3), -2);
    return dx_count_over_keys(r, dx_operand_size(r, QUERY),
                              dx_add(r->env, keys, cached_keys(r, PAST_KEY)));
}

/* It projects its operand to queries and keys of one width, and to values. */
static dx_expr count_with_projection(dx_rule *r, dx_expr past)
{
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_rank(r, 0, 3), sizes = dx_attr_list(r, "qkv_hidden_sizes");
    dx_expr tokens = dx_product(r, x, 0, 2),
            queries = sizes.rank ? dx_mul(env, tokens, sizes.at[0]) : dx_result_size(r, 0);
    return dx_add(env, dx_mul(env, tokens, dx_operand_size(r, 1)),
                  dx_count_over_keys(r, queries, dx_add(env, past, x.at[1])));
}

dx_expr dx_count_merged_attention(dx_rule *r)
{
    enum {
        PAST = 4,
        PAST_LENGTH = 6
    };
    bool is_shared = dx_has_operand(r, PAST) && dx_attr_flag(r, "past_present_share_buffer");
    return count_with_projection(r, is_shared ? dx_operand_scalar(r, PAST_LENGTH)
                                              : cached_keys(r, PAST));
}

dx_expr dx_count_quantized_attention(dx_rule *r)
{
    enum {
        PAST = 8
    };
    return count_with_projection(r, cached_keys(r, PAST));
}

/* Without a key, the first operand holds queries, keys and values of one width. */
dx_expr dx_count_multi_head(dx_rule *r)
{
    enum {
        PAST_KEY = 6,
        PAST_LENGTH = 8
    };
    bool has_keys = dx_has_operand(r, KEY),
         is_shared = dx_has_operand(r, PAST_KEY) && dx_has_operand(r, PAST_LENGTH);
    dx_dims k = dx_operand_of_min_rank(r, has_keys ? KEY : QUERY, 3);
    dx_expr past = is_shared ? dx_operand_scalar(r, PAST_LENGTH) : cached_keys(r, PAST_KEY);
    return dx_count_over_keys(r, has_keys ? dx_operand_size(r, QUERY) : dx_result_size(r, 0),
                              dx_add(r->env, past, k.at[k.rank == 4 ? 2 : 1]));
}

dx_expr dx_count_group_query(dx_rule *r)
{
    enum {
        TOTAL = 6
    };
    return dx_count_over_keys(r, dx_result_size(r, 0), dx_operand_scalar(r, TOTAL));
}
