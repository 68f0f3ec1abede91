/* Operators that read or write elements at given indices, or select them by value. */
#include "dialects/pir/ops/rules.h"

/* Indices may come as a column. */
static void infer_gather(dx_rule *r)
{
    dx_pir_distrust_empty(r, dx_operand_dims(r, 0));
    dx_shape indices = *dx_tensor_operand(r, 1);
    if (indices.rank == 2)
        indices.rank = 1;
    if (indices.rank == 1 && dx_operand(r, 1)->rank == 2) {
        dx_require_equal(r, indices.dims[1], DX_ONE);
        indices.elements = NULL;
        indices.extrema = NULL;
        indices.element_count = indices.extrema_count = 0;
    }
    dx_infer_gather(r, dx_tensor_operand(r, 0), &indices,
                    dx_constant(r, dx_pir_integer(r, "axis", 2, 0)));
}

/* A scalar index keeps its axis. */
static void infer_index_select(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1), indices = dx_operand_dims(r, 1);
    int axis = dx_pir_axis(r, "axis", DX_NO_OPERAND, dims.rank);
    dims.at[axis] = indices.rank ? indices.at[0] : DX_ONE;
    if (indices.rank == 1)
        dx_infer_gather(r, dx_operand(r, 0), dx_operand(r, 1), axis);
    else
        dx_set_result(r, 0, dims);
}

static void infer_gather_nd(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), dims = dx_operand_of_min_rank(r, 1, 1);
    int64_t depth = dx_constant(r, dims.at[--dims.rank]);
    if (depth > x.rank)
        dx_reject(r, "its indices are deeper than rank %d", x.rank);
    else
        dx_push_range(&dims, x, (int)depth, x.rank);
    dx_set_result(r, 0, dims);
}

static void infer_like_indices(dx_rule *r)
{
    dx_copy_dims(r, 0, dx_tensor_operand(r, 1));
}

static void infer_embedding(dx_rule *r)
{
    const dx_shape *ids = dx_tensor_operand(r, 0);
    dx_set_dtype(r, 0, dx_tensor_operand(r, 1)->dtype);
    dx_dims dims = dx_operand_dims(r, 0), table = dx_operand_of_rank(r, 1, 2);
    if ((ids->elements || ids->extrema) && dx_attr_int(r, "padding_idx", -1) == -1)
        dx_require_indices(r, dx_extrema_of(r, ids), table.at[0], dx_is_empty(r, dims));
    dx_push(&dims, table.at[1]);
    dx_set_result(r, 0, dims);
    dx_move_along(r, 0);
    if (r->motion && dx_attr_int(r, "padding_idx", -1) != -1)
        r->motion->fill = dx_int(r->env, dx_attr_int(r, "padding_idx", -1));
}

static void set_with_last_axis(dx_rule *r, dx_dtype dtype, dx_expr size)
{
    dx_set_dtype(r, 0, dtype);
    dx_dims dims = dx_operand_dims(r, 0);
    dx_push(&dims, size);
    dx_require_size(r, size);
    dx_set_result(r, 0, dims);
}

static void infer_one_hot(dx_rule *r)
{
    set_with_last_axis(r, DX_FLOAT32, dx_pir_integer(r, "num_classes", 1, 0));
}

/* Without a positive length, the longest sequence gives it. */
static void infer_sequence_mask(dx_rule *r)
{
    dx_expr length = dx_pir_integer(r, "max_len", 1, -1);
    set_with_last_axis(r, dx_attr_dtype(r, "out_dtype", DX_INT64),
                       dx_at_least(r->env, length, 1) ? length : DX_NO_EXPR);
}

static void infer_searchsorted(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_attr_flag(r, "out_int32") ? DX_INT32 : DX_INT64);
    infer_like_indices(r);
}

static void infer_multiplex(dx_rule *r)
{
    dx_tensors choices = dx_pir_tensors(r, 0);
    if (!choices.count || choices.at[0]->rank < 1)
        return;
    dx_dims dims = dx_dims_of(choices.at[0]);
    dims.at[0] = dx_operand_of_min_rank(r, 1, 1).at[0];
    dx_set_result(r, 0, dims);
}

static void infer_nonzero(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT64);
    dx_dims x = dx_operand_dims(r, 0);
    dx_expr count = dx_measured_size(r, r->stopped ? NULL : r->op->operands[0], 0, 0,
                                     dx_product(r, x, 0, x.rank));
    dx_set_result(r, 0, DX_DIMS(count, DX_SMALL(x.rank)));
}

static void infer_masked_select(dx_rule *r)
{
    dx_dims mask = dx_operand_dims(r, 1), dims = dx_broadcast_dims(r, dx_operand_dims(r, 0), mask);
    dx_expr all = dx_product(r, dims, 0, dims.rank);
    bool counts_mask = !r->stopped && all && all == dx_product(r, mask, 0, mask.rank);
    dx_set_result(r, 0,
                  DX_DIMS(counts_mask ? dx_measured_size(r, r->op->operands[1], 0, 0, all)
                                      : dx_fresh_size(r, 0, 0, all)));
}

/* The results after the first exist only on request. Returns how many elements it had, and sets how
 * many are left. */
static dx_expr set_distinct(dx_rule *r, dx_expr *distinct)
{
    for (int i = 1; i < dx_result_count(r); i++)
        dx_set_dtype(r, i, dx_attr_dtype(r, "dtype", DX_INT64));
    dx_dims dims = dx_operand_dims(r, 0), axes = dx_attr_list(r, "axis");
    if (!axes.rank)
        dims = DX_DIMS(dx_product(r, dims, 0, dims.rank));
    int axis = dx_listed_axis(r, axes, 0, dims.rank);
    dx_expr all = dims.at[axis];
    *distinct = dims.at[axis] = dx_fresh_size(r, 0, axis, all);
    dx_set_result(r, 0, dims);
    return all;
}

static void set_if(dx_rule *r, const char *flag, int index, dx_expr length)
{
    if (dx_attr_flag(r, flag))
        dx_set_result(r, index, DX_DIMS(length));
}

static void infer_unique(dx_rule *r)
{
    dx_expr distinct, all = set_distinct(r, &distinct);
    set_if(r, "return_index", 1, distinct);
    set_if(r, "return_inverse", 2, all);
    set_if(r, "return_counts", 3, distinct);
}

static void infer_unique_consecutive(dx_rule *r)
{
    dx_expr distinct, all = set_distinct(r, &distinct);
    set_if(r, "return_inverse", 1, all);
    set_if(r, "return_counts", 2, distinct);
}

static void infer_bincount(dx_rule *r)
{
    dx_dtype weights = dx_operand(r, 1)->dtype;
    dx_set_dtype(r, 0,
                 !dx_has_operand(r, 1)        ? DX_INT64
                 : dx_dtype_is_float(weights) ? weights
                                              : DX_DTYPE_UNKNOWN);
    dx_set_result(r, 0, DX_DIMS(DX_NO_EXPR));
}

static void infer_histogram(dx_rule *r)
{
    dx_set_dtype(r, 0, dx_has_operand(r, 1) || dx_attr_flag(r, "density") ? DX_FLOAT32 : DX_INT64);
    dx_set_result(r, 0, DX_DIMS(dx_int(r->env, dx_attr_required(r, "bins"))));
}

/* The greatest id tells how many segments there are. */
static void infer_segment_pool(dx_rule *r)
{
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    dims.at[0] = DX_NO_EXPR;
    dx_set_result(r, 0, dims);
}

const dx_op_record dx_pir_indexing[] = {
    {"cinn_op.gather", infer_gather, DX_PURE},
    PD_OP("bincount", infer_bincount, DX_PURE),
    PD_OP("embedding", infer_embedding, DX_PURE, .pattern = DX_LOOKUP,
          .attributes = "padding_idx sparse"),
    PD_OP("gather", infer_gather, DX_PURE, .pattern = DX_GATHER, .attributes = "axis"),
    PD_OP("gather_nd", infer_gather_nd, DX_PURE),
    PD_OP("gather_tree", dx_pir_like_input, DX_PURE),
    PD_OP("histogram", infer_histogram, DX_PURE),
    PD_OPS("index_add", dx_pir_like_input, DX_PURE),
    PD_OPS("index_put", dx_pir_like_input, DX_PURE),
    PD_OP("index_sample", infer_like_indices, DX_PURE),
    PD_OP("index_select", infer_index_select, DX_PURE, .pattern = DX_GATHER, .attributes = "axis"),
    PD_OP("masked_select", infer_masked_select, DX_PURE),
    PD_OP("multiplex", infer_multiplex, DX_PURE),
    PD_OP("nonzero", infer_nonzero, DX_PURE),
    PD_OP("one_hot", infer_one_hot, DX_PURE),
    PD_OPS("put_along_axis", dx_pir_like_input, DX_PURE),
    PD_OPS("scatter", dx_pir_like_input, DX_PURE),
    PD_OP("scatter_nd_add", dx_pir_like_input, DX_PURE),
    PD_OP("searchsorted", infer_searchsorted, DX_PURE),
    PD_OP("segment_pool", infer_segment_pool, DX_PURE),
    PD_OP("sequence_mask", infer_sequence_mask, DX_PURE),
    PD_OP("shard_index", dx_pir_like_input, DX_PURE),
    PD_OP("take_along_axis", infer_like_indices, DX_PURE),
    PD_OP("unique", infer_unique, DX_PURE),
    PD_OP("unique_consecutive", infer_unique_consecutive, DX_PURE),
    {0},
};
