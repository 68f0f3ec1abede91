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

/* The second result has a column for each level of the tree. The third stands for the weights. */
static void infer_hsigmoid_loss(dx_rule *r)
{
    enum {
        PATH = 4
    };
    dx_expr rows = dx_operand_of_min_rank(r, 0, 2).at[0];
    int levels = 0;
    for (int64_t codes = dx_attr_int(r, "num_classes", 2); codes > 1; codes -= codes / 2)
        levels++;
    dx_set_dtype(r, 2, DX_DTYPE_UNKNOWN);
    dx_set_result(r, 0, DX_DIMS(rows, DX_ONE));
    dx_set_result(r, 1,
                  DX_DIMS(rows, dx_has_operand(r, PATH) ? dx_operand_of_min_rank(r, PATH, 2).at[1]
                                                        : DX_SMALL(levels)));
}

static void infer_yolo_loss(dx_rule *r)
{
    dx_set_dtype(r, 2, DX_INT32);
    dx_dims x = dx_operand_of_rank(r, 0, 4), boxes = dx_operand_of_rank(r, 1, 3);
    dx_set_result(r, 0, DX_DIMS(x.at[0]));
    dx_set_result(
        r, 1, DX_DIMS(x.at[0], DX_SMALL(dx_attr_list(r, "anchor_mask").rank), x.at[2], x.at[3]));
    dx_set_result(r, 2, DX_DIMS(x.at[0], boxes.at[1]));
}

const dx_op_record dx_pir_losses[] = {
    PD_OP("accuracy", infer_accuracy, DX_PURE),
    PD_OPS("bce_loss", dx_pir_like_input, DX_PURE),
    PD_OPS("cross_entropy_with_softmax", infer_cross_entropy, DX_PURE),
    PD_OP("hinge_loss", dx_pir_like_input, DX_PURE),
    PD_OP("hsigmoid_loss", infer_hsigmoid_loss, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("huber_loss", dx_pir_all_like_input, DX_PURE),
    PD_OPS("identity_loss", infer_identity_loss, DX_PURE),
    PD_OP("kldiv_loss", infer_kldiv_loss, DX_PURE),
    PD_OP("label_smooth", dx_pir_like_input, DX_PURE),
    PD_OP("log_loss", dx_pir_like_input, DX_PURE),
    PD_OP("nll_loss", infer_nll_loss, DX_PURE),
    PD_OPS("sigmoid_cross_entropy_with_logits", dx_pir_like_input, DX_PURE),
    PD_OP("yolo_loss", infer_yolo_loss, DX_PURE),
    {0},
};
