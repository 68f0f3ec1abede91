/* Losses and metrics. */
#include "dialects/pir/ops/rules.h"

static void infer_cross_entropy(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 1);
    dx_set_result(r, 0, x);
    dx_set_result(r, 1,
                  dx_reduce_dims(x, 1U << dx_axis(r, dx_attr_int(r, "axis", -1), x.rank), true));
}

static void set_reduced(dx_rule *r, dx_dims dims)
{
    dx_set_result(r, 0, dx_attr_is(r, "reduction", "none") ? dims : DX_SCALAR);
}

static void infer_kldiv_loss(dx_rule *r)
{
    set_reduced(r, dx_operand_dims(r, 0));
}

static void infer_nll_loss(dx_rule *r)
{
    set_reduced(r, dx_reduce_dims(dx_operand_of_min_rank(r, 0, 2), 1U << 1, false));
    dx_set_result(r, 1, DX_SCALAR);
}

static void infer_identity_loss(dx_rule *r)
{
    enum {
        NO_REDUCTION = 2
    };
    dx_set_result(
        r, 0, dx_attr_int(r, "reduction", 1) == NO_REDUCTION ? dx_operand_dims(r, 0) : DX_SCALAR);
}

static void infer_accuracy(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++) {
        dx_set_dtype(r, i, i ? DX_INT32 : DX_FLOAT32);
        dx_set_result(r, i, DX_SCALAR);
    }
}

const dx_op_record dx_pir_losses[] = {
    PD_OP("accuracy", infer_accuracy, DX_PURE),
    PD_OPS("bce_loss", dx_pir_like_input, DX_PURE),
    PD_OPS("cross_entropy_with_softmax", infer_cross_entropy, DX_PURE),
    PD_OP("hinge_loss", dx_pir_like_input, DX_PURE),
    PD_OP("huber_loss", dx_pir_all_like_input, DX_PURE),
    PD_OPS("identity_loss", infer_identity_loss, DX_PURE),
    PD_OP("kldiv_loss", infer_kldiv_loss, DX_PURE),
    PD_OP("label_smooth", dx_pir_like_input, DX_PURE),
    PD_OP("log_loss", dx_pir_like_input, DX_PURE),
    PD_OP("nll_loss", infer_nll_loss, DX_PURE),
    PD_OPS("sigmoid_cross_entropy_with_logits", dx_pir_like_input, DX_PURE),
    {0},
};
