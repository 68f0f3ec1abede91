/* onnxruntime's attention operators. */
#include "infer/onnx/rules.h"

static void infer_attention(dx_rule *r)
{
    enum {
        PAST = 4
    };
    dx_dims x = dx_operand_of_rank(r, 0, 3), weights = dx_operand_of_rank(r, 1, 2),
            sizes = dx_attr_list(r, "qkv_hidden_sizes");
    dx_require_equal(r, x.at[2], weights.at[0]);
    dx_set_result(
        r, 0,
        DX_DIMS(x.at[0], x.at[1],
                sizes.rank ? dx_dim(sizes, 2) : dx_split_evenly(r, weights.at[1], DX_SMALL(3))));
    if (dx_has_operand(r, PAST)) {
        dx_dims cache = dx_operand_of_rank(r, PAST, 5);
        if (!dx_attr_flag(r, "past_present_share_buffer"))
            cache.at[3] = dx_add(r->env, cache.at[3], x.at[1]);
        dx_set_result(r, 1, cache);
    }
}

const dx_builtin dx_microsoft_attention[] = {
    {"com.microsoft.Attention", infer_attention, 0},
    {0},
};
