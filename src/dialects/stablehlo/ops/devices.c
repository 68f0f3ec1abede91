/* Ops that talk to other processes, or to the host. */
#include "dialects/stablehlo/ops/rules.h"

/* With a channel but no global ids, each replica brings all its partitions, whose number the op
 * does not say. */
static dx_expr group_size(dx_rule *r)
{
    const dx_attribute *groups = dx_find_attribute(r->op, "replica_groups");
    bool spans_partitions =
        dx_attr_int(r, "channel_handle.handle", 0) > 0 && !dx_has_attr(r, "use_global_device_ids");
    bool is_listed = groups && groups->kind == DX_ATTRIBUTE_TENSOR && groups->tensor->rank == 2 &&
                     groups->tensor->dims[0] > 0 && groups->tensor->dims[1] > 0;
    return is_listed && !spans_partitions ? dx_int(r->env, groups->tensor->dims[1]) : DX_NO_EXPR;
}

static dx_expr *dim_named(dx_rule *r, dx_dims *dims, const char *attribute)
{
    return &dims->at[dx_axis(r, dx_attr_required(r, attribute), dims->rank)];
}

static void infer_all_gather(dx_rule *r)
{
    for (int i = 0; i < dx_result_count(r); i++) {
        dx_dims dims = dx_operand_dims(r, i);
        dx_expr *dim = dim_named(r, &dims, "all_gather_dim");
        *dim = dx_mul(r->env, *dim, group_size(r));
        dx_hlo_result(r, i, dims);
    }
}

static void infer_reduce_scatter(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0);
    dx_expr *dim = dim_named(r, &dims, "scatter_dimension");
    *dim = dx_split_evenly(r, *dim, group_size(r));
    dx_hlo_result(r, 0, dims);
}

static void infer_all_to_all(dx_rule *r)
{
    dx_expr count = dx_int(r->env, dx_attr_required(r, "split_count"));
    for (int i = 0; i < dx_result_count(r); i++) {
        dx_dims dims = dx_operand_dims(r, i);
        dx_expr *split = dim_named(r, &dims, "split_dimension"),
                *joined = dim_named(r, &dims, "concat_dimension");
        *split = dx_split_evenly(r, *split, count);
        *joined = dx_mul(r->env, *joined, count);
        dx_hlo_result(r, i, dims);
    }
}

const dx_op_record dx_hlo_devices[] = {
    {"stablehlo.after_all", dx_hlo_as_typed, DX_PURE | DX_ON_HOST},
    {"stablehlo.all_gather", infer_all_gather, DX_EFFECTS},
    {"stablehlo.all_reduce", dx_hlo_like_operands, DX_EFFECTS},
    {"stablehlo.all_to_all", infer_all_to_all, DX_EFFECTS},
    {"stablehlo.async_done", dx_hlo_as_typed, DX_EFFECTS | DX_VIEW_OF_ALL},
    {"stablehlo.async_start", dx_hlo_as_typed, DX_EFFECTS | DX_VIEW_OF_ALL},
    {"stablehlo.collective_broadcast", dx_hlo_like_operands, DX_EFFECTS},
    {"stablehlo.collective_permute", dx_hlo_like_operands, DX_EFFECTS},
    {"stablehlo.create_token", dx_hlo_as_typed, DX_PURE | DX_ON_HOST},
    {"stablehlo.cross-replica-sum", dx_hlo_like_operands, DX_EFFECTS},
    {"stablehlo.infeed", dx_hlo_as_typed, DX_EFFECTS},
    {"stablehlo.outfeed", dx_hlo_as_typed, DX_EFFECTS},
    {"stablehlo.partition_id", dx_hlo_as_typed, DX_PURE},
    {"stablehlo.recv", dx_hlo_as_typed, DX_EFFECTS},
    {"stablehlo.reduce_scatter", infer_reduce_scatter, DX_EFFECTS},
    {"stablehlo.replica_id", dx_hlo_as_typed, DX_PURE},
    {"stablehlo.send", dx_hlo_as_typed, DX_EFFECTS},
    {0},
};
