/* Products, factorisations, transforms and normalisation. */
#include "dialects/stablehlo/ops/rules.h"
#include "infer/products.h"

/* Requires equal sizes on the paired axes, and returns them. Adds those axes to the masks. */
static dx_dims pair_axes(dx_rule *r, dx_dims left_axes, dx_dims right_axes, uint32_t masks[2])
{
    dx_dims a = dx_operand_dims(r, 0), b = dx_operand_dims(r, 1), sizes = {0};
    if (left_axes.rank != right_axes.rank)
        dx_reject(r, "it pairs %d axes with %d", left_axes.rank, right_axes.rank);
    for (int i = 0; i < left_axes.rank && !r->stopped; i++)
        dx_push(&sizes, dx_require_equal(r, a.at[dx_listed_axis(r, left_axes, i, a.rank)],
                                         b.at[dx_listed_axis(r, right_axes, i, b.rank)]));
    masks[0] |= dx_axis_mask(r, left_axes, a.rank);
    masks[1] |= dx_axis_mask(r, right_axes, b.rank);
    return sizes;
}

static void push_free_axes(dx_rule *r, dx_dims *dims, const uint32_t masks[2])
{
    for (int side = 0; side < 2; side++) {
        dx_dims own = dx_operand_dims(r, side);
        for (int i = 0; i < own.rank; i++)
            if (!(masks[side] >> i & 1))
                dx_push(dims, own.at[i]);
    }
}

#define DOT "dot_dimension_numbers."
#define PAIRED(r, prefix, kind, masks)                                                             \
    pair_axes(r, dx_hlo_axes(r, prefix "lhs_" kind "_dimensions"),                                 \
              dx_hlo_axes(r, prefix "rhs_" kind "_dimensions"), masks)

static void infer_dot_general(dx_rule *r)
{
    uint32_t masks[2] = {0};
    dx_dims dims = PAIRED(r, DOT, "batching", masks);
    PAIRED(r, DOT, "contracting", masks);
    push_free_axes(r, &dims, masks);
    dx_hlo_result(r, 0, dims);
}

static dx_expr count_dot_general(dx_rule *r)
{
    dx_dims a = dx_operand_dims(r, 0), axes = dx_hlo_axes(r, DOT "lhs_contracting_dimensions");
    dx_expr count = dx_result_size(r, 0);
    for (int i = 0; i < axes.rank; i++)
        count = dx_mul(r->env, count, a.at[dx_listed_axis(r, axes, i, a.rank)]);
    return count;
}

#define RAGGED "ragged_dot_dimension_numbers."

/* If the groups cut the contracted axis, each gives a result of its own. */
static void infer_ragged_dot(dx_rule *r)
{
    uint32_t masks[2] = {0};
    dx_dims contracted = dx_hlo_axes(r, RAGGED "lhs_contracting_dimensions"), dims = {0};
    int rank = dx_operand_dims(r, 0).rank;
    if (dx_axis_mask(r, dx_hlo_axes(r, RAGGED "lhs_ragged_dimensions"), rank) &
        dx_axis_mask(r, contracted, rank))
        dx_push(&dims, dx_dim(dx_operand_dims(r, 2), -1));
    dx_dims batch = PAIRED(r, RAGGED, "batching", masks);
    dx_push_range(&dims, batch, 0, batch.rank);
    PAIRED(r, RAGGED, "contracting", masks);
    masks[1] |=
        dx_axis_mask(r, dx_hlo_axes(r, RAGGED "rhs_group_dimensions"), dx_operand_dims(r, 1).rank);
    push_free_axes(r, &dims, masks);
    dx_hlo_result(r, 0, dims);
}

static void infer_dot(dx_rule *r)
{
    dx_hlo_result(r, 0, dx_matmul_dims(r, dx_operand_dims(r, 0), dx_operand_dims(r, 1)));
}

static void infer_einsum(dx_rule *r)
{
    const dx_shape *const *terms = dx_tensor_operands(r);
    if (terms)
        dx_hlo_result(
            r, 0,
            dx_einsum_dims(r, dx_attr_string(r, "einsum_config", ""), terms, dx_operand_count(r)));
}

static dx_dims square_matrices(dx_rule *r)
{
    dx_dims a = dx_operand_of_min_rank(r, 0, 2);
    a.at[a.rank - 1] = a.at[a.rank - 2] = dx_require_equal(r, dx_dim(a, -2), dx_dim(a, -1));
    return a;
}

static void infer_cholesky(dx_rule *r)
{
    dx_hlo_result(r, 0, square_matrices(r));
}

static void infer_triangular_solve(dx_rule *r)
{
    dx_dims dims = square_matrices(r);
    dims.at[dims.rank - (dx_attr_flag(r, "left_side") ? 1 : 2)] = DX_NO_EXPR;
    dx_hlo_result(r, 0, dx_require_operand(r, 1, dims));
}

static void infer_fft(dx_rule *r)
{
    dx_env *env = r->env;
    dx_dims dims = dx_operand_of_min_rank(r, 0, 1);
    dx_expr *last = &dims.at[dims.rank - 1];
    if (dx_attr_is(r, "fft_type", "RFFT"))
        *last = dx_select(env, dx_is_zero(env, *last), DX_ZERO,
                          dx_add(env, dx_floor_div(env, *last, DX_SMALL(2)), DX_ONE));
    else if (dx_attr_is(r, "fft_type", "IRFFT"))
        *last = dx_dim(dx_hlo_axes(r, "fft_length"), -1);
    dx_hlo_result(r, 0, dims);
}

/* The first result is like the operand, and the others have one element for each feature. */
static void infer_batch_norm(dx_rule *r)
{
    dx_dims dims = dx_operand_dims(r, 0),
            features =
                DX_DIMS(dims.at[dx_axis(r, dx_attr_required(r, "feature_index"), dims.rank)]);
    for (int i = 1; i < dx_operand_count(r); i++)
        dx_require_operand(r, i, i == r->variant ? dims : features);
    for (int i = 0; i < dx_result_count(r); i++)
        dx_hlo_result(r, i, i ? features : dims);
}

const dx_op_record dx_hlo_linear[] = {
    {"stablehlo.batch_norm_grad", infer_batch_norm, DX_PURE, 4},
    {"stablehlo.batch_norm_inference", infer_batch_norm, DX_PURE},
    {"stablehlo.batch_norm_training", infer_batch_norm, DX_PURE},
    {"stablehlo.cholesky", infer_cholesky, DX_PURE},
    {"stablehlo.dot", infer_dot, DX_PURE, .multiply_adds = dx_count_matmul},
    {"stablehlo.dot_general", infer_dot_general, DX_PURE, .multiply_adds = count_dot_general},
    {"stablehlo.einsum", infer_einsum, DX_PURE, .multiply_adds = dx_count_unknown},
    {"stablehlo.fft", infer_fft, DX_PURE},
    {"stablehlo.triangular_solve", infer_triangular_solve, DX_PURE},
    {"stablehlo.unary_einsum", infer_einsum, DX_PURE},
    {"chlo.ragged_dot", infer_ragged_dot, DX_PURE, .multiply_adds = dx_count_unknown},
    {0},
};
