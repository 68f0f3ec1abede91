/* What onnxruntime's optimiser fuses, attention aside. */
#include "infer/onnx/rules.h"

static void infer_skip_layer_normalization(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_FLOAT32);
    dx_set_dtype(r, 2, DX_FLOAT32);
    dx_copy_dims(r, 0, dx_tensor_operand(r, 0));
    dx_copy_dims(r, 3, dx_tensor_operand(r, 0));
}

static void infer_embed_layer_normalization(dx_rule *r)
{
    enum {
        WORDS = 2,
        POSITIONS = 3,
        POSITION_IDS = 8
    };
    dx_set_dtype(r, 0, dx_tensor_operand(r, WORDS)->dtype);
    dx_set_dtype(r, 1, DX_INT32);
    dx_set_dtype(r, 2, dx_operand(r, WORDS)->dtype);
    dx_dims ids = dx_operand_of_rank(r, 0, 2);
    dx_expr positions = dx_operand_of_rank(r, POSITIONS, 2).at[0];
    if (!dx_has_operand(r, POSITION_IDS))
        dx_require(r, dx_or(r->env, dx_is_empty(r, ids), dx_le(r->env, ids.at[1], positions)),
                   DX_BECAUSE("looks up $1 positions in a table of $2", ids.at[1], positions));
    dx_dims embedded = DX_DIMS(ids.at[0], ids.at[1], dx_operand_of_rank(r, WORDS, 2).at[1]);
    dx_set_result(r, 0, embedded);
    dx_set_result(r, 1, DX_DIMS(ids.at[0]));
    dx_set_result(r, 2, embedded);
}

const dx_builtin dx_microsoft_fused[] = {
    {"com.microsoft.BiasGelu", dx_onnx_like_input, 0},
    {"com.microsoft.EmbedLayerNormalization", infer_embed_layer_normalization, 0},
    {"com.microsoft.SkipLayerNormalization", infer_skip_layer_normalization, 0},
    {0},
};
