/* Recurrent layers other than `rnn`. All but cuDNN's take sequences that are packed end to end.
 * Nothing is said of the results that are only a kernel's working memory. */
#include "dialects/pir/ops/derived.h"

/* What only the gradient reads is not computed for a test. */
static void infer_gru(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_flag(r, "is_test")
                                  ? "?; ?; ?; [$0[0], $2[0]]"
                                  : "$0; [$0[0], $2[0]]; [$0[0], $2[0]]; [$0[0], $2[0]]");
}

static void infer_lstm(dx_rule *r)
{
    dx_pir_apply_signature(r,
                           dx_attr_flag(r, "is_test")
                               ? "[$0[0], $0[1] / 4]; [$0[0], $0[1] / 4]"
                               : "[$0[0], $0[1] / 4]; [$0[0], $0[1] / 4]; $0; [$0[0], $0[1] / 4]");
}

static void infer_cudnn_lstm(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_flag(r, "is_bidirec")
                                  ? "[$0[:2], hidden_size * 2]; $0:$2; $0:$1; uint8:?; uint8:?"
                                  : "[$0[:2], hidden_size]; $0:$2; $0:$1; uint8:?; uint8:?");
}

const dx_op_record dx_pir_recurrent[] = {
    PD_ROW("attention_lstm", "[$0[0], $7[1] / 4]; [$0[0], $7[1] / 4]", DX_PURE, PD_UNCOUNTED),
    /* It may move a list of weights into one buffer. */
    PD_OP("cudnn_lstm", infer_cudnn_lstm, DX_EFFECTS | DX_WRITES(3) | DX_WRITES(4), PD_UNCOUNTED),
    PD_ROW("fused_embedding_fc_lstm", "$1:[$0[0], $2[1] / 4]; $1:[$0[0], $2[1] / 4]", DX_PURE,
           PD_UNCOUNTED),
    PD_ROW("fusion_gru", "?; ?; ?; ?; [$0[0], $2[1] / 3]", DX_PURE, PD_UNCOUNTED),
    PD_ROW("fusion_lstm", "[$0[0], $1[1] / 4]; [$0[0], $1[1] / 4]", DX_PURE, PD_UNCOUNTED),
    PD_OP("gru", infer_gru, DX_PURE, PD_UNCOUNTED),
    PD_ROW("gru_unit", "[$0[0], $1[1] * 3]; [$0[0], $1[1]]; [$0[0], $1[1]]", DX_PURE, PD_UNCOUNTED),
    PD_OP("lstm", infer_lstm, DX_PURE, PD_UNCOUNTED),
    {0},
};
