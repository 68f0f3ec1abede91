/* Graph networks: passing messages along edges, and sampling neighbours. */
#include "dialects/pir/ops/derived.h"

/* Of the two operands that have a row for each node or edge. */
static dx_dims message_dims(dx_rule *r)
{
    dx_dims x = {0}, y = {0};
    dx_push_range(&x, dx_operand_of_min_rank(r, 0, 1), 1, DX_MAX_RANK);
    dx_push_range(&y, dx_operand_of_min_rank(r, 1, 1), 1, DX_MAX_RANK);
    return dx_broadcast_dims(r, x, y);
}

static void set_rows(dx_rule *r, dx_expr rows, dx_dims row)
{
    dx_dims dims = DX_DIMS(rows);
    dx_push_range(&dims, row, 0, row.rank);
    dx_set_result(r, 0, dims);
}

/* There is a row for each node, unless `out_size` is positive. A mean also counts the messages. */
static void set_received(dx_rule *r, int out_size, dx_dims message)
{
    dx_expr asked = dx_has_operand(r, out_size) || dx_has_attr(r, "out_size")
                        ? dx_dim(dx_pir_list(r, "out_size", out_size), 0)
                        : DX_ZERO;
    dx_expr rows = dx_select(r->env, dx_le(r->env, asked, DX_ZERO),
                             dx_operand_of_min_rank(r, 0, 1).at[0], asked);
    dx_set_dtype(r, 1, DX_INT32);
    set_rows(r, rows, message);
    if (dx_attr_is(r, "reduce_op", "MEAN"))
        dx_set_result(r, 1, DX_DIMS(rows));
}

static void infer_send_nodes(dx_rule *r)
{
    dx_dims message = {0};
    dx_push_range(&message, dx_operand_of_min_rank(r, 0, 1), 1, DX_MAX_RANK);
    set_received(r, 3, message);
}

static void infer_send_nodes_and_edges(dx_rule *r)
{
    set_received(r, 4, message_dims(r));
}

static void infer_send_to_edges(dx_rule *r)
{
    set_rows(r, dx_operand_of_min_rank(r, 2, 1).at[0], message_dims(r));
}

/* The neighbours, how many each node has, and their edges. The variant is the operand that has the
 * nodes. A sample size that is not positive may take all neighbours. */
static void infer_sample_neighbors(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT32);
    dx_expr nodes = dx_operand_of_min_rank(r, r->variant, 1).at[0];
    int64_t each = dx_attr_int(r, "sample_size", -1);
    dx_expr sampled = dx_fresh_size(
        r, 0, 0, each <= 0 ? DX_NO_EXPR : dx_mul(r->env, nodes, dx_int(r->env, each)));
    dx_set_result(r, 0, DX_DIMS(sampled));
    dx_set_result(r, 1, DX_DIMS(nodes));
    if (dx_attr_flag(r, "return_eids"))
        dx_set_result(r, 2, DX_DIMS(sampled));
}

/* The two ends of each edge, the nodes that they reach, the given nodes' new numbers, and the
 * edges' old ones. */
static void infer_sample_hops(dx_rule *r)
{
    dx_expr edges = dx_fresh_size(r, 0, 0, DX_NO_EXPR);
    dx_set_result(r, 0, DX_DIMS(edges, DX_ONE));
    dx_set_result(r, 1, DX_DIMS(edges, DX_ONE));
    dx_set_result(r, 2, DX_DIMS(dx_fresh_size(r, 2, 0, DX_NO_EXPR)));
    dx_set_result(r, 3, DX_DIMS(dx_operand_of_min_rank(r, 2, 1).at[0]));
    if (dx_attr_flag(r, "return_eids"))
        dx_set_result(r, 4, DX_DIMS(edges));
}

static void infer_reindex(dx_rule *r)
{
    dx_expr nodes = dx_operand_of_min_rank(r, 0, 1).at[0],
            edges = dx_operand_of_min_rank(r, 1, 1).at[0];
    dx_set_result(r, 0, DX_DIMS(edges));
    dx_set_result(r, 1, DX_DIMS(edges));
    dx_set_result(r, 2, DX_DIMS(dx_fresh_size(r, 2, 0, dx_add(r->env, nodes, edges))));
}

const dx_op_record dx_pir_graphs[] = {
    PD_OP("send_u_recv", infer_send_nodes, DX_PURE),
    PD_OP("send_ue_recv", infer_send_nodes_and_edges, DX_PURE),
    PD_OP("send_uv", infer_send_to_edges, DX_PURE),
    PD_OP("graph_khop_sampler", infer_sample_hops, DX_EFFECTS),
    PD_OP("weighted_sample_neighbors", infer_sample_neighbors, DX_EFFECTS, 3),
    /* On a GPU, these two work in the buffers that they are given. */
    PD_OP("graph_sample_neighbors", infer_sample_neighbors, DX_EFFECTS | DX_WRITES(4), 2),
    PD_OP("reindex_graph", infer_reindex, DX_WRITES(3) | DX_WRITES(4)),
    {0},
};
