/* Other forms of ops that the other families have, and ops that pass a tensor on. */
#include "dialects/pir/ops/derived.h"

#define SAME_RULE(name, type)                                                                      \
    static void name(dx_rule *r)                                                                   \
    {                                                                                              \
        dx_pir_infer_as(r, "pd_op." type);                                                         \
    }

SAME_RULE(as_add_n, "add_n")
SAME_RULE(as_batch_size_like, "uniform_random_batch_size_like")
SAME_RULE(as_conv, "conv2d")
SAME_RULE(as_dropout, "dropout")
SAME_RULE(as_embedding, "embedding")
SAME_RULE(as_matmul, "matmul")
SAME_RULE(as_matrix_rank, "matrix_rank_tol")
SAME_RULE(as_memcpy, "memcpy")
SAME_RULE(as_mode, "mode")
SAME_RULE(as_pool, "pool2d")
SAME_RULE(as_reshape, "reshape")
SAME_RULE(as_rnn, "rnn")
SAME_RULE(as_transpose, "transpose")

static void infer_norm_in_place(dx_rule *r)
{
    dx_set_result(r, 0, DX_SCALAR);
    dx_pir_overwrite_dims(r);
}

static void infer_counted_nonzero(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT64);
    dx_set_result(
        r, 0, DX_DIMS(dx_pir_attribute(r, "total_true_num"), DX_SMALL(dx_operand_dims(r, 0).rank)));
}

/* Unlike arange, it includes its end. */
static void infer_range(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dtype dtype = dx_attr_dtype(r, "dtype", dx_operand(r, 0)->dtype);
    dx_set_dtype(r, 0, dtype);
    dx_expr steps = DX_NO_EXPR;
    if (dx_dtype_is_integer(dtype)) {
        dx_expr start = dx_pir_element(r, "start", 0, dtype),
                end = dx_pir_element(r, "end", 1, dtype),
                step = dx_pir_element(r, "step", 2, dtype);
        if (dx_at_least(env, step, 1) && dx_at_least(env, dx_sub(env, end, start), 0))
            steps = dx_floor_div(env, dx_sub(env, end, start), step);
    }
    dx_set_result(r, 0, DX_DIMS(dx_add(env, steps, DX_ONE)));
}

#define COPY (DX_PURE | DX_VIEW_OF(0))

const dx_op_record dx_pir_variants[] = {
    PD_OP("add_n_", as_add_n, DX_WRITES(0) | DX_VIEW_OF(0)),
    PD_OP("depthwise_conv2d_bias", as_conv, DX_PURE, 2, .multiply_adds = dx_count_conv),
    PD_OP("depthwise_conv3d_bias", as_conv, DX_PURE, 3, .multiply_adds = dx_count_conv),
    PD_OP("dropout_", as_dropout, DX_EFFECTS | DX_WRITES(0) | DX_VIEW_OF(0)),
    PD_OP("embedding_with_scaled_gradient", as_embedding, DX_PURE),
    PD_OP("l1_norm_", infer_norm_in_place, DX_IN_PLACE_OF(0) | DX_ASSIGNS),
    PD_OP("legacy_matmul", as_matmul, DX_PURE, .multiply_adds = dx_pir_count_matmul),
    PD_OPS("legacy_reshape", as_reshape, DX_PURE | DX_VIEW_OF(0)),
    PD_ROW("lrn", "$0; $0", DX_PURE),
    PD_ROW("lu_solve", "$0", DX_PURE, PD_UNCOUNTED),
    PD_OP("matrix_rank_atol_rtol", as_matrix_rank, DX_PURE, PD_UNCOUNTED),
    PD_OP("max_pool2d_v2", as_pool, DX_PURE),
    PD_OP("max_with_index", as_mode, DX_PURE),
    PD_OP("min_with_index", as_mode, DX_PURE),
    PD_ROWS("random", "$0", DX_EFFECTS),
    PD_OP("range_v2", infer_range, DX_PURE),
    PD_OP("restrict_nonzero", infer_counted_nonzero, DX_PURE),
    PD_OP("rnn_", as_rnn, DX_EFFECTS | PD_UPDATES(4), .multiply_adds = dx_pir_count_rnn),
    PD_ROW("seed", "int32:[1]", DX_EFFECTS),
    PD_ROW("soft_relu", "$0", DX_PURE),
    PD_OP("sparse_weight_embedding", as_embedding, DX_PURE),
    PD_OP("trans_layout", as_transpose, DX_PURE | DX_VIEW_OF(0)),
    PD_OP("uniform_random_batch_size_like_sr", as_batch_size_like, DX_EFFECTS),

    PD_OP("copy_to", as_memcpy, COPY),
    PD_OP("memcpy_d2h", as_memcpy, COPY),
    PD_OP("memcpy_h2d", as_memcpy, COPY),
    PD_OP("shadow_feed", as_memcpy, DX_EFFECTS | DX_VIEW_OF(0)),
    PD_OP("shadow_feed_tensors", as_memcpy, DX_EFFECTS | DX_VIEW_OF(0)),
    PD_ROWS("nop", "$0", DX_EFFECTS | DX_VIEW_OF(0)),

    PD_ROW("accuracy_check", "bool:$0", DX_EFFECTS),
    PD_ROW("ap_trivial_fusion_begin", "bool:[]", DX_EFFECTS),
    PD_ROW("ap_trivial_fusion_end", "bool:[]", DX_EFFECTS),
    PD_ROW("check_numerics", "int64:[3]; float32:[3]", DX_EFFECTS),
    PD_ROW("disable_check_model_nan_inf", "$0", DX_EFFECTS | DX_VIEW_OF(0)),
    PD_ROW("enable_check_model_nan_inf", "$0", DX_EFFECTS | DX_VIEW_OF(0)),
    {0},
};
