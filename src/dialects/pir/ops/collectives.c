/* Ops that talk to other processes, and the layers whose weights are spread over them. */
#include "dialects/pir/ops/derived.h"

/* With `dynamic_shape`, the sender tells the shape. */
static void infer_receive(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_dtype(r, "dtype", DX_DTYPE_UNKNOWN));
    if (!dx_attr_flag(r, "dynamic_shape"))
        dx_pir_set_listed_dims(r, "out_shape");
}

/* The counts say how many rows arrive. */
static void infer_exchange_rows(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 2);
    dx_set_result(r, 0, DX_DIMS(dx_fresh_size(r, 0, 0, DX_NO_EXPR), x.at[1]));
}

static void infer_multi_label_cross_entropy(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_int(r, "sum_multi_label_loss", 1) ? "$0; [$0[:-1], 1]"
                                                                        : "$0; [$0[:-1], $1[-1]]");
}

/* It keeps every class that has a label, and draws others until it has `num_samples`. */
static void infer_class_center_sample(dx_rule *r)
{
    dx_dims labels = dx_operand_dims(r, 0);
    dx_expr least = dx_pir_attribute(r, "num_samples");
    dx_expr kept = dx_fresh_size(r, 1, 0, dx_max(r->env, least, dx_operand_size(r, 0)));
    dx_define(r, dx_le(r->env, least, kept));
    dx_set_result(r, 0, labels);
    dx_set_result(r, 1, DX_DIMS(kept));
}

/* It may still be reading its operand, on a stream of its own, when the next op starts. */
#define TALKS (DX_EFFECTS | DX_KEEPS(0))

const dx_op_record dx_pir_collectives[] = {
    PD_ROWS("all_reduce", "$0", TALKS),
    PD_ROWS("broadcast", "$0", TALKS),
    PD_ROWS("c_allreduce_sum", "$0", TALKS),
    PD_ROWS("c_identity", "$0", TALKS),
    PD_ROWS("mp_allreduce_sum", "$0", TALKS),
    PD_ROWS("partial_allgather", "$0", TALKS),
    PD_ROWS("reduce", "$0", TALKS),
    PD_ROW("all_to_all", "$0", TALKS),
    PD_ROW("all_gather", "[$0[0] * nranks, $0[1:]]", TALKS),
    PD_ROW("c_scatter", "[$0[0] / nranks, $0[1:]]", TALKS),
    PD_ROW("reduce_scatter", "[$0[0] / nranks, $0[1:]]", TALKS),
    PD_ROW("c_concat", "[$0[:-1], $0[-1] * nranks]", TALKS),
    PD_ROW("c_split", "[$0[:-1], $0[-1] / nranks]", TALKS),
    PD_OP("global_gather", infer_exchange_rows, TALKS),
    PD_OP("global_scatter", infer_exchange_rows, TALKS),

    PD_OP("partial_recv", infer_receive, DX_EFFECTS),
    PD_OP("recv_v2", infer_receive, DX_EFFECTS),
    PD_ROW("partial_send", "", TALKS),
    PD_ROW("send_v2", "", TALKS),
    PD_ROW("barrier", "?", TALKS | DX_VIEW_OF(0)),
    PD_ROW("comm_init_all", "", DX_EFFECTS),
    PD_ROWS("sync_calc_stream", "$0", DX_EFFECTS | DX_VIEW_OF(0)),
    PD_ROWS("sync_comm_stream", "$0", DX_EFFECTS | DX_VIEW_OF(0)),

    PD_ROW("c_embedding", "[$1[:], $0[1]]", DX_PURE),
    PD_ROW("c_softmax_with_cross_entropy", "$0; [$0[:-1], 1]", DX_EFFECTS),
    PD_OP("c_softmax_with_multi_label_cross_entropy", infer_multi_label_cross_entropy, DX_EFFECTS),
    PD_OP("class_center_sample", infer_class_center_sample, DX_EFFECTS),
    PD_ROW("margin_cross_entropy", "$0; [$0[:-1], 1]", DX_EFFECTS),
    PD_ROW("sync_batch_norm_", "$0; $1; $2", DX_EFFECTS | PD_UPDATES(1) | PD_UPDATES(2)),
    {0},
};
