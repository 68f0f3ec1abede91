/* Normalizations, softmax among them. */
#include "dialects/onnx/ops/rules.h"

/* The operands after the first are a scale and a bias. */
static void require_affine(dx_rule *r, dx_dims x)
{
    for (int i = 1; i < dx_operand_count(r); i++)
        dx_require_broadcasts_to(r, dx_dims_of(dx_operand(r, i)), x);
}

static void infer_layer_normalization(dx_rule *r)
{
    dx_dtype stash = dx_attr_dtype(r, "stash_type", DX_FLOAT32);
    dx_set_dtype(r, 1, stash);
    dx_set_dtype(r, 2, stash);
    dx_dims x = dx_operand_dims(r, 0);
    int axis = dx_axis(r, dx_attr_int(r, "axis", -1), x.rank);
    require_affine(r, x);
    dx_copy_dims(r, 0, dx_operand(r, 0));
    for (int i = 1; i < dx_result_count(r); i++)
        dx_set_result(r, i, dx_reduce_dims(x, ~0U << axis, true));
}

static void infer_rms_normalization(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_operand(r, 1)->dtype);
    require_affine(r, dx_operand_dims(r, 0));
    dx_copy_dims(r, 0, dx_operand(r, 0));
}

static void infer_group_normalization(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    dx_split_evenly(r, x.at[1], dx_int(r->env, dx_attr_required(r, "num_groups")));
    dx_set_result(r, 0, x);
}

/* Operands `first` to `last` hold a value per channel. */
static void per_channel(dx_rule *r, int first, int last)
{
    dx_dims x = dx_dims_of(dx_tensor_operand(r, 0));
    dx_expr channels = x.rank == 1 ? DX_ONE : dx_dim(x, 1);
    dx_copy_dims(r, 0, dx_operand(r, 0));
    for (int i = first; i <= last; i++)
        if (dx_operand(r, i)->rank == 1)
            channels = dx_require_equal(r, channels, dx_operand(r, i)->dims[0]);
}

static void infer_batch_normalization(dx_rule *r)
{
    per_channel(r, 1, 4);
    for (int i = 1; i < dx_result_count(r); i++) {
        dx_set_dtype(r, i, dx_operand(r, 3)->dtype);
        dx_copy_dims(r, i, dx_operand(r, 3));
    }
}

static void infer_instance_normalization(dx_rule *r)
{
    per_channel(r, 1, 2);
}

const dx_builtin dx_onnx_normalization[] = {
    {"BatchNormalization", infer_batch_normalization, 0},
    {"GroupNormalization", infer_group_normalization, 0},
    {"Hardmax", dx_onnx_like_input, 0},
    {"InstanceNormalization", infer_instance_normalization, 0},
    {"LayerNormalization", infer_layer_normalization, 0},
    {"LogSoftmax", dx_onnx_like_input, 0},
    {"LpNormalization", dx_onnx_like_input, 0},
    {"LRN", dx_onnx_like_input, 0},
    {"MeanVarianceNormalization", dx_onnx_like_input, 0},
    {"RMSNormalization", infer_rms_normalization, 0},
    {"Softmax", dx_onnx_like_input, 0},
    {0},
};
