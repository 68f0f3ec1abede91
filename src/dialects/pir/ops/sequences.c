/* Sequences of different lengths: pooling, decoding and aligning them.
 *
 * They are either padded, with their lengths in an operand, or packed end to end. Then a table that
 * comes with the tensor, its LoD, says where each starts. dimex takes that table for contents. */
#include "dialects/pir/ops/derived.h"

static dx_expr sequence_count(dx_rule *r, int result)
{
    return dx_fresh_size(r, result, 0, DX_NO_EXPR);
}

static void infer_repack(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    dims.at[0] = sequence_count(r, 0);
    dx_set_result(r, 0, dims);
}

static void infer_sequence_pool(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT32);
    infer_repack(r);
    if (dx_attr_is(r, "pooltype", "MAX") && !dx_attr_flag(r, "is_test"))
        dx_copy_dims(r, 1, dx_result(r, 0));
}

/* Each of a list is pooled, and the results are put side by side. */
static void infer_pool_and_concat(dx_rule *r)
{
    dx_tensors parts = dx_pir_tensors(r, 0);
    dx_expr width = parts.count ? dx_dim(dx_dims_of(parts.at[0]), 1) : DX_NO_EXPR;
    dx_set_result(r, 0,
                  DX_DIMS(sequence_count(r, 0), dx_mul(r->env, width, DX_SMALL(parts.count))));
}

/* The paddings are the leading ones, then the trailing ones. Paddle divides towards zero. */
static dx_expr patches_along(dx_rule *r, int axis, dx_expr size, dx_expr kernel)
{
    dx_env *env = r->env;
    dx_dims pads = dx_attr_list(r, "paddings");
    dx_expr padded = dx_add(env, size, dx_add(env, dx_dim(pads, axis), dx_dim(pads, 2 + axis))),
            stride = dx_dim(dx_attr_list(r, "strides"), axis);
    dx_require_positive(r, stride, "has a stride of $1");
    return dx_add(env, dx_trunc_div(env, dx_sub(env, padded, kernel), stride), DX_ONE);
}

/* A row for each patch. The second operand has the true size of each image. */
static void infer_image_to_sequence(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 4),
            kernel = dx_list_of_length(r, "kernels", DX_NO_OPERAND, 2);
    dx_expr rows = dx_has_operand(r, 1) ? sequence_count(r, 0) : x.at[0];
    for (int i = 0; i < 2 && !dx_has_operand(r, 1); i++)
        rows = dx_mul(r->env, rows, patches_along(r, i, x.at[2 + i], kernel.at[i]));
    dx_set_result(r, 0, DX_DIMS(rows, dx_mul(r->env, x.at[1], dx_product(r, kernel, 0, 2))));
}

static void infer_match_matrix(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:?; [#0 * dim_t, 1]");
    dx_set_result(r, 0, DX_DIMS(sequence_count(r, 0), DX_ONE));
}

static void infer_crf_decoding(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_has_operand(r, 3) ? "int64:[$0[:2]]" : "int64:[$0[0], 1]");
}

/* The paths are as long as the greatest of the lengths, which the kernel does not check. */
static void infer_viterbi_decode(dx_rule *r)
{
    dx_pir_apply_signature(r, "$0:$2; int64:?");
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_set_result(r, 1, DX_DIMS(x.at[0], dx_fresh_size(r, 1, 1, DX_NO_EXPR)));
}

/* If nothing is left of packed sequences, it gives one row. */
static void infer_ctc_align(dx_rule *r)
{
    if (dx_has_operand(r, 1)) {
        dx_pir_apply_signature(r, "$0; [$0[0], 1]");
        return;
    }
    dx_expr most = dx_max(r->env, dx_operand_of_min_rank(r, 0, 1).at[0], DX_ONE);
    dx_set_result(r, 0, DX_DIMS(dx_fresh_size(r, 0, 0, most), DX_ONE));
}

static void infer_ctc_loss(dx_rule *r)
{
    if (dx_has_operand(r, 2) && dx_has_operand(r, 3)) {
        dx_pir_apply_signature(r, "[$0[1], 1]; $0");
        return;
    }
    dx_expr count = sequence_count(r, 0);
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_set_result(r, 0, DX_DIMS(count, DX_ONE));
    dx_set_result(r, 1,
                  DX_DIMS(dx_fresh_size(r, 1, 0, x.at[0]), count, dx_product(r, x, 1, x.rank)));
}

static void infer_edit_distance(dx_rule *r)
{
    dx_pir_apply_signature(r, "int64:[1]; float32:?");
    dx_expr count =
        dx_has_operand(r, 2) ? dx_operand_of_min_rank(r, 2, 1).at[0] : sequence_count(r, 1);
    dx_set_result(r, 1, DX_DIMS(count, DX_ONE));
}

/* The ids that go on, their scores, and the beam that each extends. */
static void infer_beam_search(dx_rule *r)
{
    dx_pir_apply_signature(r, "int64:?; float32:?; int32:?");
    dx_expr kept = sequence_count(r, 0);
    dx_set_result(r, 0, DX_DIMS(kept, DX_ONE));
    dx_set_result(r, 1, DX_DIMS(kept, DX_ONE));
    dx_set_result(r, 2, DX_DIMS(kept));
}

static void infer_top_p_sampling(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_int(r, "k", 0) > 0
                                  ? "[$0[0], 1]; int64:[$0[0], 1]; [$0[0], k]; int64:[$0[0], k]"
                                  : "[$0[0], 1]; int64:[$0[0], 1]");
}

const dx_op_record dx_pir_sequences[] = {
    PD_OP("im2sequence", infer_image_to_sequence, DX_PURE),
    PD_ROWS("lod_reset", "$0", DX_PURE),
    PD_OP("match_matrix_tensor", infer_match_matrix, DX_PURE, PD_UNCOUNTED),
    PD_ROW("row_conv", "$0", DX_PURE, PD_UNCOUNTED),
    PD_ROW("sequence_conv", "[$0[0], $2[1]]", DX_PURE, PD_UNCOUNTED),
    PD_OP("sequence_expand", infer_repack, DX_PURE),
    PD_OP("sequence_pool", infer_sequence_pool, DX_PURE),
    PD_ROW("sequence_softmax", "$0", DX_PURE),
    PD_ROW("fusion_seqconv_eltadd_relu", "[$0[0], $1[1]]; [$0[0], $1[0]]", DX_PURE, PD_UNCOUNTED),
    PD_OP("fusion_seqpool_concat", infer_pool_and_concat, DX_PURE),
    PD_OP("fusion_seqpool_cvm_concat", infer_pool_and_concat, DX_PURE),

    PD_OP("beam_search", infer_beam_search, DX_PURE),
    PD_OP("crf_decoding", infer_crf_decoding, DX_PURE),
    PD_OP("ctc_align", infer_ctc_align, DX_PURE),
    /* Its kernel takes its first operand as a buffer that it may write to. */
    PD_OP("top_p_sampling", infer_top_p_sampling, DX_EFFECTS | DX_WRITES(0)),
    PD_OP("viterbi_decode", infer_viterbi_decode, DX_PURE),

    PD_ROW("chunk_eval", "float32:[1]; float32:[1]; float32:[1]; int64:[1]; int64:[1]; int64:[1]",
           DX_PURE),
    PD_OP("edit_distance", infer_edit_distance, DX_PURE),
    PD_OP("warpctc", infer_ctc_loss, DX_PURE),
    PD_ROW("warprnnt", "[$0[0]]; $0", DX_PURE),
    {0},
};
