/* Mixtures of experts: routing tokens to experts, and combining what those give. */
#include "dialects/pir/ops/derived.h"

static void infer_assign_pos(dx_rule *r)
{
    dx_infer_fill(r, DX_DIMS(dx_operand_integer(r, 2)), DX_NO_EXPR);
}

/* For each token and each of its k experts: the weight, and the row that it went to. Then where
 * each expert's rows end, and each token's experts. */
#define ROUTES "float32:[$0[0], k]; int32:[k, $0[0]]; int64:[$1[1]]; int32:[$0[0], k]"

/* With padding, every expert has as many rows as it can take. */
static void infer_dispatch(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_flag(r, "use_pad") ? "[$1[1] * capacity, $0[1]];" ROUTES
                                                         : "[$0[0] * k, $0[1]];" ROUTES);
}

static void infer_dispatch_auto(dx_rule *r)
{
    dx_pir_apply_signature(r, dx_attr_flag(r, "use_pad")
                                  ? "[$1[1], $0[0] * k / $1[1], $0[1]];" ROUTES
                                  : "[$0[0], k, $0[1]];" ROUTES);
}

/* To a range of the experts. Without padding, the rows are those that the range gets. If there are
 * none it still gives one, and the fourth result is then a scalar. */
static void infer_partial_dispatch(dx_rule *r)
{
    dx_env *env = r->env;
    dx_pir_apply_signature(
        r, "$0:?; float32:$1; int32:[k, $0[0]]; int32:?; int64:[num_experts]; int64:[num_experts]");
    dx_dims x = dx_operand_of_rank(r, 0, 2);
    if (dx_attr_flag(r, "use_pad")) {
        dx_expr experts = dx_sub(env, dx_pir_attribute(r, "expert_end_index"),
                                 dx_pir_attribute(r, "expert_start_index"));
        x.at[0] = dx_mul(env, experts, dx_pir_attribute(r, "capacity"));
        dx_set_result(r, 3, DX_DIMS(x.at[0]));
    } else {
        dx_expr routes = dx_mul(env, x.at[0], dx_pir_attribute(r, "k"));
        x.at[0] = dx_fresh_size(r, 0, 0, dx_max(env, routes, DX_ONE));
    }
    dx_set_result(r, 0, x);
}

const dx_op_record dx_pir_experts[] = {
    /* It counts its second operand down as it hands out positions. */
    PD_OP("assign_pos", infer_assign_pos, DX_WRITES(1)),
    PD_ROW("cal_aux_loss", "[]; []; [$0[1]]", DX_PURE),
    PD_ROW("expand_modality_expert_id", "$0", DX_PURE),
    PD_ROW("limit_by_capacity", "$0", DX_PURE),
    PD_ROW("number_count", "[upper_range]", DX_PURE),
    /* Which tokens it drops depends on the order in which threads run. */
    PD_ROW("prune_gate_by_capacity", "$0", DX_EFFECTS),
    PD_ROW("random_routing", "$2", DX_PURE),
    PD_ROW("random_routing_", "$2", DX_IN_PLACE_OF(2)),

    PD_OP("moe_gate_dispatch", infer_dispatch, DX_PURE),
    PD_OP("moe_gate_dispatch_auto", infer_dispatch_auto, DX_PURE),
    PD_OP("moe_gate_dispatch_partial_nosoftmaxtopk", infer_partial_dispatch, DX_PURE),
    PD_ROW("moe_gate_dispatch_permute", "[$1[1] / world_size, world_size, capacity, $0[1]];" ROUTES,
           DX_PURE),
    PD_ROW("moe_combine", "[$1[0], $0[1]]", DX_PURE),
    PD_ROW("moe_combine_auto", "[$1[0], $0[1]]", DX_PURE),
    PD_ROW("moe_combine_no_weight", "[$2[0], $0[1]]", DX_PURE),
    {0},
};
