/* The layers of models that rank and recommend. */
#include "dialects/pir/ops/derived.h"

/* The first two columns count shows and clicks. */
static void infer_cvm(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_int(r, "use_cvm", 1) ? "[$0[:2]]" : "[$0[0], $0[1] - 2]");
}

static void infer_pool_with_cvm(dx_rule *r)
{
    dx_tensors parts = dx_pir_tensors(r, 0);
    dx_expr dropped = dx_attr_int(r, "use_cvm", 1) ? DX_ZERO : dx_pir_attribute(r, "cvm_offset");
    const dx_shape **items = dx_rule_alloc(r, (size_t)parts.count * sizeof(dx_shape *));
    for (int i = 0; items && i < parts.count; i++) {
        dx_expr width = dx_sub(r->env, dx_dim(dx_dims_of(parts.at[i]), -1), dropped);
        dx_require_size(r, width);
        items[i] = dx_new_tensor(r, parts.at[i]->dtype, DX_DIMS(DX_NO_EXPR, width));
    }
    if (items)
        *dx_result(r, 0) = dx_listed_sequence(r, items, parts.count);
}

/* The same columns of each matrix, side by side if the variant is set, and else summed. */
static void infer_partial(dx_rule *r)
{
    dx_env *env = r->env;
    dx_tensors parts = dx_pir_tensors(r, 0);
    dx_dims first = parts.count ? dx_dims_of(parts.at[0]) : DX_SCALAR;
    int64_t start = dx_attr_int(r, "start_index", 0), length = dx_attr_int(r, "length", -1);
    bool is_from_end = r->variant && start < 0;
    dx_expr columns =
        length >= 0 ? dx_int(env, length)
                    : dx_sub(env, is_from_end ? DX_ZERO : dx_dim(first, 1), dx_int(env, start));
    dx_expr copies = DX_SMALL(r->variant ? parts.count : 1);
    dx_set_result(r, 0, DX_DIMS(dx_dim(first, 0), dx_mul(env, columns, copies)));
}

static void infer_pyramid_hash(dx_rule *r)
{
    dx_pir_apply_signature(r, "$1:?; int32:?");
    dx_set_result(r, 0,
                  DX_DIMS(dx_fresh_size(r, 0, 0, DX_NO_EXPR), dx_pir_attribute(r, "num_emb")));
}

/* It shuffles the rows along the last axis. */
static void infer_shuffle_batch(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0; int64:?; int64:[1]");
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_set_result(r, 1, DX_DIMS(dx_product(r, x, 0, x.rank - 1)));
}

static void infer_tree_children(dx_rule *r)
{
    dx_pir_apply_signature(r, "[$0[:], child_nums]; [$0[:], child_nums]");
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, dx_attr_dtype(r, "dtype", DX_INT32));
}

/* From each layer of the tree, some wrong nodes and perhaps the right one. */
static void infer_tree_sampler(dx_rule *r)
{
    enum {
        LEGACY_INT32 = 2,
        LEGACY_INT64
    };
    int64_t number = dx_attr_int(r, "dtype", LEGACY_INT32);
    dx_dims layers = dx_attr_list(r, "neg_samples_num_list");
    dx_expr samples = DX_SMALL(dx_attr_int(r, "output_positive", 1) ? layers.rank : 0);
    for (int i = 0; i < layers.rank; i++)
        samples = dx_add(r->env, samples, layers.at[i]);
    for (int i = 0; i < dx_result_count(r); i++) {
        dx_set_dtype(r, i,
                     number == LEGACY_INT32   ? DX_INT32
                     : number == LEGACY_INT64 ? DX_INT64
                                              : DX_DTYPE_UNKNOWN);
        dx_set_result(r, i, DX_DIMS(dx_operand_of_min_rank(r, 0, 1).at[0], samples));
    }
}

/* The area, and the counts in each bucket: for each step of a sliding window, and in all. */
static void infer_auc(dx_rule *r)
{
    dx_env *env = r->env;
    dx_pir_apply_signature(r, "float64:[]; int64:?; int64:?");
    dx_expr buckets = dx_add(env, dx_pir_attribute(r, "num_thresholds"), DX_ONE),
            steps = dx_pir_attribute(r, "slide_steps");
    dx_expr windowed = dx_add(env, dx_mul(env, dx_add(env, steps, DX_ONE), buckets), DX_ONE);
    for (int i = 1; i <= 2; i++)
        dx_set_result(r, i, steps == DX_ZERO ? DX_DIMS(DX_ONE, buckets) : DX_DIMS(windowed));
}

static void infer_nce(dx_rule *r)
{
    dx_pir_apply_signature(r, "[$0[0], 1]; $0:?; int64:?");
    dx_dims labels = dx_operand_dims(r, 1);
    dx_expr classes = dx_add(r->env, labels.rank == 2 ? labels.at[1] : DX_ONE,
                             dx_pir_attribute(r, "num_neg_samples"));
    for (int i = 1; i <= 2 && !dx_attr_flag(r, "is_test"); i++)
        dx_set_result(r, i, DX_DIMS(dx_operand_of_min_rank(r, 0, 1).at[0], classes));
}

const dx_op_record dx_pir_recommendation[] = {
    PD_OP("auc", infer_auc, DX_EFFECTS | PD_UPDATES(2) | PD_UPDATES(3)),
    PD_ROW("batch_fc", "[$0[:2], $1[2]]", DX_PURE, .multiply_adds = dx_count_matmul),
    PD_OP("cvm", infer_cvm, DX_PURE),
    PD_OP("fused_seqpool_cvm", infer_pool_with_cvm, DX_PURE),
    PD_ROW("hash", "[$0[:-1], num_hash, 1]", DX_PURE),
    PD_ROW("lookup_table", "[$1[:-1], $0[1]]", DX_PURE),
    /* A row has its least and its greatest value, and then four bytes in each float. */
    PD_ROW("lookup_table_dequant", "[$1[:-1], $0[1] - 2 * 4]", DX_PURE),
    PD_OP("nce", infer_nce, DX_EFFECTS, PD_UNCOUNTED),
    PD_OP("partial_concat", infer_partial, DX_PURE, true),
    PD_OP("partial_sum", infer_partial, DX_PURE, false),
    PD_OP("pyramid_hash", infer_pyramid_hash, DX_EFFECTS),
    PD_ROW("rank_attention", "[$0[0], $0[1] * max_rank]; [$0[0], $2[1]]; [$0[0], 1]", DX_PURE,
           PD_UNCOUNTED),
    PD_OP("shuffle_batch", infer_shuffle_batch, DX_EFFECTS),
    PD_OP("tdm_child", infer_tree_children, DX_PURE),
    PD_OP("tdm_sampler", infer_tree_sampler, DX_EFFECTS),
    {0},
};
