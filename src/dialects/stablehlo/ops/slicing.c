/* Ops that read or write parts of a tensor. Those that take indices clamp them, so only the sizes
 * of the parts can be wrong. */
#include "dialects/stablehlo/ops/rules.h"

static void require_within(dx_rule *r, dx_expr part, dx_expr size)
{
    dx_require_size(r, part);
    dx_require(r, dx_le(r->env, part, size), DX_BECAUSE("takes $1 from an axis of $2", part, size));
}

static void slice_by(dx_rule *r, dx_dims starts, dx_dims limits, dx_dims strides)
{
    dx_env *env = r->env;
    dx_dims dims = dx_operand_dims(r, 0);
    dx_slice slices[DX_MAX_RANK];
    bool is_known = true;
    for (int i = 0; i < dims.rank; i++) {
        slices[i] = (dx_slice){starts.at[i], limits.at[i], strides.at[i]};
        is_known &= starts.at[i] && limits.at[i] && strides.at[i];
        dx_require_positive(r, strides.at[i], "has a stride of $1");
        dx_require(r,
                   dx_and(env, dx_is_nonnegative(env, starts.at[i]),
                          dx_le(env, starts.at[i], limits.at[i])),
                   DX_BECAUSE("slices from $1 to $2", starts.at[i], limits.at[i]));
        dx_require(r, dx_le(env, limits.at[i], dims.at[i]),
                   DX_BECAUSE("slices up to $1 in an axis of $2", limits.at[i], dims.at[i]));
        dims.at[i] = dx_ceil_div(env, dx_sub(env, limits.at[i], starts.at[i]), strides.at[i]);
    }
    if (is_known && !r->stopped && (r->motion || dx_operand(r, 0)->elements))
        dx_infer_slice(r, dx_operand(r, 0), slices);
    if (!dx_result(r, 0)->elements)
        dx_set_result(r, 0, dims);
    dx_hlo_finish(r, 0);
}

static void infer_slice(dx_rule *r)
{
    int rank = dx_operand_dims(r, 0).rank;
    slice_by(r, dx_hlo_list(r, "start_indices", rank, DX_NO_EXPR),
             dx_hlo_list(r, "limit_indices", rank, DX_NO_EXPR),
             dx_hlo_list(r, "strides", rank, DX_NO_EXPR));
}

/* The limit is often a start from the data plus a size, which the elements' symbols show. */
static void infer_real_dynamic_slice(dx_rule *r)
{
    int rank = dx_operand_dims(r, 0).rank;
    slice_by(r, dx_hlo_sizes_in(r, 1, rank), dx_hlo_sizes_in(r, 2, rank),
             dx_hlo_sizes_in(r, 3, rank));
}

static void infer_dynamic_slice(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0),
            sizes = dx_hlo_list(r, "slice_sizes", dims.rank, DX_NO_EXPR);
    for (int i = 0; i < dims.rank; i++)
        require_within(r, sizes.at[i], dims.at[i]);
    dx_hlo_result(r, 0, sizes);
}

static void infer_update_slice(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0), update = dx_operand_of_rank(r, 1, dims.rank);
    for (int i = 0; i < dims.rank; i++)
        require_within(r, update.at[i], dims.at[i]);
    dx_hlo_result(r, 0, dims);
}

/* Where a gather and a scatter keep the same lists. */
typedef struct field_names {
    const char *window_axes, *dropped_axes, *batching_axes, *index_batching_axes, *index_axis;
} field_names;

static const field_names gather_names = {
    "dimension_numbers.offset_dims", "dimension_numbers.collapsed_slice_dims",
    "dimension_numbers.operand_batching_dims", "dimension_numbers.start_indices_batching_dims",
    "dimension_numbers.index_vector_dim"};

static const field_names scatter_names = {"scatter_dimension_numbers.update_window_dims",
                                          "scatter_dimension_numbers.inserted_window_dims",
                                          "scatter_dimension_numbers.input_batching_dims",
                                          "scatter_dimension_numbers.scatter_indices_batching_dims",
                                          "scatter_dimension_numbers.index_vector_dim"};

/* The dims of all the parts: the indices' but one, mixed with those of `part` that are not dropped.
 */
static dx_dims parts_dims(dx_rule *r, const field_names *names, int operand, dx_dims part,
                          uint32_t *window)
{
    dx_dims data = dx_operand_dims(r, 0), indices = dx_operand_dims(r, operand),
            batching = dx_hlo_axes(r, names->batching_axes),
            index_batching = dx_hlo_list(r, names->index_batching_axes, batching.rank, DX_NO_EXPR),
            window_axes = dx_hlo_axes(r, names->window_axes), dims = {0};
    for (int i = 0; i < batching.rank; i++)
        dx_require_equal(r, data.at[dx_listed_axis(r, batching, i, data.rank)],
                         indices.at[dx_listed_axis(r, index_batching, i, indices.rank)]);
    uint32_t dropped = dx_axis_mask(r, dx_hlo_axes(r, names->dropped_axes), data.rank) |
                       dx_axis_mask(r, batching, data.rank);
    int64_t index_axis = dx_attr_int(r, names->index_axis, 0);
    int rank = window_axes.rank + indices.rank - (index_axis < indices.rank), next_part = 0,
        next_index = 0;
    if (rank > DX_MAX_RANK)
        dx_give_up(r);
    *window = r->stopped ? 0 : dx_axis_mask(r, window_axes, rank);
    for (int i = 0; i < rank && !r->stopped; i++) {
        while (next_part < part.rank && dropped >> next_part & 1)
            next_part++;
        next_index += next_index == index_axis;
        dx_push(&dims,
                *window >> i & 1 ? dx_dim(part, next_part++) : dx_dim(indices, next_index++));
    }
    return dims;
}

static void gather_parts(dx_rule *r, dx_dims sizes)
{
    dx_dims data = dx_operand_dims(r, 0);
    uint32_t window;
    for (int i = 0; i < data.rank; i++)
        require_within(r, sizes.at[i], data.at[i]);
    dx_hlo_result(r, 0, parts_dims(r, &gather_names, 1, sizes, &window));
}

static void infer_gather(dx_rule *r)
{
    gather_parts(r, dx_hlo_list(r, "slice_sizes", dx_operand_dims(r, 0).rank, DX_NO_EXPR));
}

static void infer_dynamic_gather(dx_rule *r)
{
    gather_parts(r, dx_hlo_sizes_in(r, 2, dx_operand_dims(r, 0).rank));
}

/* Its operands are the inputs, the indices, and an update for each input. */
static void infer_scatter(dx_rule *r)
{
    int count = dx_result_count(r);
    dx_dims data = dx_hlo_common_dims(r, 0, count),
            updates = dx_hlo_common_dims(r, count + 1, count);
    uint32_t window;
    dx_dims most = parts_dims(r, &scatter_names, count, data, &window);
    if (most.rank != updates.rank)
        dx_reject(r, "its updates need rank %d", most.rank);
    for (int i = 0; i < most.rank && !r->stopped; i++) {
        if (window >> i & 1)
            require_within(r, updates.at[i], most.at[i]);
        else
            dx_require_equal(r, updates.at[i], most.at[i]);
    }
    for (int i = 0; i < count; i++)
        dx_hlo_result(r, i, data);
}

static void infer_index_select(dx_rule *r)
{
    dx_dims data = dx_operand_dims(r, 0), indices = dx_operand_dims(r, 1), dims = {0};
    int axis = dx_axis(r, dx_attr_required(r, "dim"), data.rank);
    dx_push_range(&dims, data, 0, axis);
    dx_push_range(&dims, indices, dx_axis(r, dx_attr_int(r, "batch_dims", 0), indices.rank + 1),
                  indices.rank);
    dx_push_range(&dims, data, axis + 1, data.rank);
    dx_hlo_result(r, 0, dims);
}

static void infer_alike(dx_rule *r)
{
    dx_dims dims = dx_hlo_common_dims(r, 0, dx_operand_count(r));
    for (int i = 0; i < dx_result_count(r); i++)
        dx_hlo_result(r, i, dims);
}

void dx_hlo_top_k(dx_rule *r, int operand, int axis, dx_expr count)
{
    dx_dims dims = dx_operand_dims(r, operand);
    dx_expr *size = &dims.at[dx_axis(r, axis, dims.rank)];
    require_within(r, count, *size);
    *size = count;
    for (int i = 0; i < dx_result_count(r); i++)
        dx_hlo_result(r, i, dims);
}

static void infer_top_k(dx_rule *r)
{
    dx_hlo_top_k(r, 0, -1, dx_int(r->env, dx_attr_required(r, "k")));
}

const dx_op_record dx_hlo_slicing[] = {
    {"stablehlo.dynamic_gather", infer_dynamic_gather, DX_PURE},
    {"stablehlo.dynamic_slice", infer_dynamic_slice, DX_PURE},
    {"stablehlo.dynamic_update_slice", infer_update_slice, DX_PURE},
    {"stablehlo.gather", infer_gather, DX_PURE},
    {"stablehlo.map", infer_alike, DX_PURE},
    {"stablehlo.real_dynamic_slice", infer_real_dynamic_slice, DX_PURE | DX_MOVES_AXES},
    {"stablehlo.scatter", infer_scatter, DX_PURE},
    {"stablehlo.slice", infer_slice, DX_PURE | DX_MOVES_AXES, .formula = "slice(x)",
     .attributes = "limit_indices start_indices strides"},
    {"stablehlo.sort", infer_alike, DX_PURE},
    {"stablehlo.torch_index_select", infer_index_select, DX_PURE},
    {"chlo.top_k", infer_top_k, DX_PURE},
    {0},
};
