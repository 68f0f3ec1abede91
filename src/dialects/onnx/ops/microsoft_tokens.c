/* onnxruntime's operators on tokens: embedding them, their positions, padding, and generating. */
#include "dialects/onnx/ops/microsoft.h"

enum {
    FLOATS,
    QUANTIZED
};

static void infer_embed(dx_rule *r)
{
    enum {
        SEGMENT_IDS = 1,
        WORDS,
        POSITIONS,
        SEGMENTS,
        GAMMA,
        BETA,
        MASK,
        POSITION_IDS
    };
    dx_env *env = r->env;
    dx_dtype dtype = r->variant == QUANTIZED ? DX_FLOAT32 : dx_operand(r, WORDS)->dtype;
    dx_set_dtype(r, 0, dtype);
    dx_set_dtype(r, 1, DX_INT32);
    dx_set_dtype(r, 2, dtype);
    dx_dims ids = dx_operand_of_rank(r, 0, 2);
    ids = dx_require_operand(r, MASK, dx_require_operand(r, SEGMENT_IDS, ids));
    dx_expr width = dx_operand_of_rank(r, WORDS, 2).at[1];
    for (int i = WORDS; i <= BETA; i++) /* It needs to know the widths as it loads. */
        dx_cover_only(r, !dx_has_operand(r, i) ||
                             dx_is_small(dx_dim(dx_dims_of(dx_operand(r, i)), -1)));
    dx_expr positions = dx_require_operand(r, POSITIONS, DX_DIMS(DX_NO_EXPR, width)).at[0];
    dx_require_operand(r, SEGMENTS, DX_DIMS(DX_NO_EXPR, width));
    dx_require_operand(r, GAMMA, DX_DIMS(width));
    dx_require_operand(r, BETA, DX_DIMS(width));

    if (r->variant == FLOATS && dx_has_operand(r, POSITION_IDS)) {
        dx_require_broadcasts_to(
            r, dx_require_operand(r, POSITION_IDS, DX_DIMS(DX_NO_EXPR, ids.at[1])), ids);
        dx_require_index_operand(r, POSITION_IDS, DX_ALL_COLUMNS, positions, dx_is_empty(r, ids));
    } else {
        dx_require(r, dx_or(env, dx_is_empty(r, ids), dx_le(env, ids.at[1], positions)),
                   DX_BECAUSE("looks up $1 positions in a table of $2", ids.at[1], positions));
    }
    dx_set_result(r, 0, DX_DIMS(ids.at[0], ids.at[1], width));
    dx_set_result(r, 1, DX_DIMS(ids.at[0]));
    dx_set_result(r, 2, DX_DIMS(ids.at[0], ids.at[1], width));
}

static void infer_rotary(dx_rule *r)
{
    enum {
        POSITIONS = 1,
        COSINES,
        SINES
    };
    dx_env *env = r->env;
    dx_dims x = dx_operand_of_min_rank(r, 0, 3);
    if (x.rank > 4)
        dx_reject(r, "operand 0 needs rank 3 or 4");
    dx_set_result(r, 0, x);
    dx_expr length = dx_dim(x, -2), is_empty = dx_is_empty(r, x);
    dx_dims table = dx_require_operand(r, SINES, dx_operand_of_rank(r, COSINES, 2));
    dx_expr rows = table.at[0];
    if (x.rank == 3 && dx_attr_int(r, "num_heads", 0))
        dx_split_evenly(r, x.at[2], dx_count_attr(r, "num_heads"));
    else if (x.rank == 3)
        dx_split_evenly(r, x.at[2], dx_mul(env, DX_SMALL(2), table.at[1]));
    if (!dx_attr_flag(r, "is_packed_batching"))
        dx_require(r, dx_le(env, length, rows),
                   DX_BECAUSE("rotates $1 positions with a table of $2", length, rows));

    /* A single position is that of the first token. */
    const dx_shape *positions = dx_tensor_operand(r, POSITIONS);
    dx_extrema extrema = dx_extrema_of(r, positions);
    if (positions->rank == 2)
        dx_require_operand(r, POSITIONS, DX_DIMS(x.at[0], length));
    else
        extrema.greatest = dx_add(env, extrema.greatest, dx_sub(env, length, DX_ONE));
    if (positions->rank >= 0)
        dx_require_indices(r, extrema, rows, is_empty);
}

static void infer_gemma_rotary(dx_rule *r)
{
    enum {
        QUERIES = 1,
        KEYS = 3
    };
    dx_pass_on(r, QUERIES, 0);
    dx_pass_on(r, KEYS, 1);
}

static void infer_relative_bias(dx_rule *r)
{
    dx_set_result(r, 0,
                  DX_DIMS(DX_ONE, dx_operand_of_rank(r, 0, 2).at[1], dx_operand_integer(r, 1),
                          dx_operand_integer(r, 2)));
}

static void infer_gated_relative_bias(dx_rule *r)
{
    enum {
        TOKEN_OFFSETS = 6
    };
    dx_dims tokens = dx_has_operand(r, TOKEN_OFFSETS) ? dx_operand_of_rank(r, TOKEN_OFFSETS, 2)
                                                      : dx_operand_of_rank(r, 0, 3);
    dx_set_result(r, 0,
                  DX_DIMS(tokens.at[0], dx_count_attr(r, "num_heads"), tokens.at[1], tokens.at[1]));
}

static void infer_remove_padding(dx_rule *r)
{
    for (int i = 1; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, DX_INT32);
    dx_dims x = dx_operand_of_rank(r, 0, 3);
    dx_set_result(r, 0, DX_DIMS(dx_fresh_size(r, 0, 0, dx_product(r, x, 0, 2)), x.at[2]));
    dx_set_result(r, 1, DX_DIMS(x.at[0], x.at[1]));
    dx_set_result(r, 2, DX_DIMS(dx_add(r->env, x.at[0], DX_ONE)));
    dx_set_result(r, 3, DX_DIMS(DX_ONE));
}

static void infer_restore_padding(dx_rule *r)
{
    dx_dims dims = dx_operand_of_rank(r, 1, 2);
    dx_push(&dims, dx_operand_of_rank(r, 0, 2).at[1]);
    dx_set_result(r, 0, dims);
}

static void infer_repeat_block(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_operand(r, 1)->dtype);
    dx_set_result(r, 0,
                  dx_require_operand(r, 1, DX_DIMS(dx_operand_of_rank(r, 0, 2).at[0], DX_NO_EXPR)));
}

/* These pad their sequences to the limit. Their subgraphs are fed by the kernel, and not inferred.
 */
static void infer_generation(dx_rule *r)
{
    enum {
        LIMIT = 1,
        RETURNED = 4
    };
    bool has_beams = r->variant;
    for (int i = 0; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, i ? DX_DTYPE_UNKNOWN : DX_INT32);
    dx_dims dims = DX_DIMS(dx_operand_of_min_rank(r, 0, 2).at[0]);
    if (has_beams) {
        dx_push(&dims, dx_operand_integer(r, RETURNED));
        dx_set_result(r, 1, dims);
    }
    dx_push(&dims, dx_operand_integer(r, LIMIT));
    dx_set_result(r, 0, dims);
}

/* A path from corner to corner of a matrix, a step at a time. */
static void infer_time_warping(dx_rule *r)
{
    dx_env *env = r->env;
    dx_set_dtype(r, 0, DX_INT32);
    dx_dims costs = dx_operand_of_min_rank(r, 0, 2);
    dx_expr rows = dx_dim(costs, -2), columns = dx_dim(costs, -1);
    dx_set_result(r, 0, DX_DIMS(DX_SMALL(2), dx_fresh_size(r, 0, 1, dx_add(env, rows, columns))));
}

const dx_op_record dx_microsoft_tokens[] = {
    {"com.microsoft.BeamSearch", infer_generation, DX_PURE, true,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.DynamicTimeWarping", infer_time_warping, DX_PURE},
    {"com.microsoft.EmbedLayerNormalization", infer_embed, DX_PURE | DX_COMPLETE_UNLESS_EMPTY,
     FLOATS},
    {"com.microsoft.GatedRelativePositionBias", infer_gated_relative_bias, DX_PURE,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.GemmaRotaryEmbedding", infer_gemma_rotary, DX_PURE},
    {"com.microsoft.GreedySearch", infer_generation, DX_PURE, false,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.MRotaryEmbedding", dx_onnx_like_input, DX_PURE},
    {"com.microsoft.NGramRepeatBlock", infer_repeat_block, DX_PURE},
    {"com.microsoft.QEmbedLayerNormalization", infer_embed, DX_PURE, QUANTIZED},
    {"com.microsoft.RelativePositionBias", infer_relative_bias, DX_PURE},
    {"com.microsoft.RemovePadding", infer_remove_padding, DX_PURE},
    {"com.microsoft.RestorePadding", infer_restore_padding, DX_PURE},
    {"com.microsoft.RotaryEmbedding", infer_rotary, DX_PURE},
    {"com.microsoft.Sampling", infer_generation, DX_EFFECTS, false,
     .multiply_adds = dx_count_unknown},
    {"com.microsoft.WhisperBeamSearch", infer_generation, DX_PURE, true,
     .multiply_adds = dx_count_unknown},
    {0},
};
