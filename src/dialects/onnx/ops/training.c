/* Losses, gradients and optimizers. */
#include "dialects/onnx/ops/rules.h"

/* Scores are [batch, classes, ...], and labels the same without the classes. The specification's
 * own expansion gathers from the scores, so it takes fewer labels too. */
static void infer_loss(dx_rule *r)
{
    const dx_shape *scores = dx_tensor_operand(r, 0), *labels = dx_tensor_operand(r, 1);
    dx_copy_dims(r, 1, scores);
    if (!dx_attr_is(r, "reduction", "none"))
        dx_set_result(r, 0, DX_SCALAR);
    else if (scores->rank >= 2)
        dx_set_result(r, 0, dx_operand_of_rank(r, 1, scores->rank - 1));
    else
        dx_copy_dims(r, 0, labels);
}

static void copy_type(dx_rule *r, int result, int operand)
{
    dx_set_dtype(r, result, dx_operand(r, operand)->dtype);
    dx_copy_dims(r, result, dx_tensor_operand(r, operand));
}

static void infer_gradient(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++)
        copy_type(r, i, i);
}

/* After a rate and a step come n tensors, their n gradients, and n of each kind of state. The
 * results are the new tensors and states. The variant is the number of kinds. */
static void infer_optimizer(dx_rule *r)
{
    enum {
        FIRST = 2
    };
    int tensors = (dx_operand_count(r) - FIRST) / (2 + r->variant);
    for (int i = 0; i < dx_result_count(r); i++)
        copy_type(r, i, FIRST + i + (i < tensors ? 0 : tensors));
}

const dx_op_record dx_onnx_training[] = {
    {"NegativeLogLikelihoodLoss", infer_loss, DX_PURE},
    {"SoftmaxCrossEntropyLoss", infer_loss, DX_PURE},
    {"ai.onnx.preview.training.Adagrad", infer_optimizer, DX_PURE, 1},
    {"ai.onnx.preview.training.Adam", infer_optimizer, DX_PURE, 2},
    {"ai.onnx.preview.training.Gradient", infer_gradient, DX_EFFECTS,
     .multiply_adds = dx_count_unknown},
    {"ai.onnx.preview.training.Momentum", infer_optimizer, DX_PURE, 1},
    {0},
};
