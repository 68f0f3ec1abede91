/* Products of matrices, and their decompositions. */
#include "dialects/pir/ops/rules.h"

static dx_dims matrices(dx_rule *r, int index, const char *transposes)
{
    dx_dims dims = dx_operand_of_min_rank(r, index, 1);
    if (dims.rank >= 2 && dx_attr_flag(r, transposes)) {
        dx_expr rows = dx_dim(dims, -2);
        dims.at[dims.rank - 2] = dx_dim(dims, -1);
        dims.at[dims.rank - 1] = rows;
        if (r->motion)
            r->motion->along |= 1U << index;
    }
    return dims;
}

/* For an empty operand, the kernel does not broadcast one batch with the other. */
static void distrust_empty_batches(dx_rule *r, dx_dims x, dx_dims y)
{
    for (int back = 3; back <= x.rank && back <= y.rank; back++) {
        if (dx_dim(x, -back) != dx_dim(y, -back)) {
            dx_pir_distrust_empty(r, x);
            dx_pir_distrust_empty(r, y);
        }
    }
}

static void infer_matmul(dx_rule *r)
{
    if (dx_operand(r, 0)->dtype == DX_INT8)
        dx_set_dtype(r, 0, DX_INT32);
    dx_dims x = matrices(r, 0, "transpose_x"), y = matrices(r, 1, "transpose_y");
    distrust_empty_batches(r, x, y);
    dx_set_result(r, 0, dx_matmul_dims(r, x, y));
}

static void infer_linear(dx_rule *r)
{
    dx_set_result(
        r, 0,
        dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1), matrices(r, 1, "transpose_weight")));
}

static void infer_gemm_epilogue(dx_rule *r)
{
    dx_set_result(r, 0, dx_matmul_dims(r, matrices(r, 0, "trans_x"), matrices(r, 1, "trans_y")));
}

/* The variant is the rank. */
static void infer_added_product(dx_rule *r)
{
    dx_set_result(r, 0,
                  dx_matmul_dims(r, dx_operand_of_rank(r, 1, r->variant),
                                 dx_operand_of_rank(r, 2, r->variant)));
}

/* Each operand is a matrix whose rows are its first few axes. */
static void set_flattened_product(dx_rule *r, int64_t x_rows, int64_t y_rows)
{
    dx_dims x = dx_operand_dims(r, 0), y = dx_operand_dims(r, 1), dims = {0};
    int left = dx_axis(r, x_rows, x.rank), right = dx_axis(r, y_rows, y.rank);
    dx_require_equal(r, dx_product(r, x, left, x.rank), dx_product(r, y, 0, right));
    dx_push_range(&dims, x, 0, left);
    dx_push_range(&dims, y, right, y.rank);
    dx_set_result(r, 0, dims);
}

static void infer_matmul_with_flatten(dx_rule *r)
{
    set_flattened_product(r, dx_attr_int(r, "x_num_col_dims", 1),
                          dx_attr_int(r, "y_num_col_dims", 1));
}

static void infer_fc(dx_rule *r)
{
    if (dx_attr_flag(r, "padding_weights"))
        dx_give_up(r);
    set_flattened_product(r, dx_attr_int(r, "in_num_col_dims", 1), 1);
}

static void infer_dot(dx_rule *r)
{
    dx_dims dims = dx_require_operand(r, 1, dx_operand_of_min_rank(r, 0, 1));
    dims.rank--;
    dx_set_result(r, 0, dims);
}

static void infer_bilinear(dx_rule *r)
{
    dx_dims x = dx_operand_of_rank(r, 0, 2), weight = dx_operand_of_rank(r, 2, 3);
    dx_require_equal(r, x.at[1], weight.at[1]);
    dx_require_operand(r, 1, DX_DIMS(x.at[0], weight.at[2]));
    dx_set_result(r, 0, DX_DIMS(x.at[0], weight.at[0]));
}

static void infer_multi_dot(dx_rule *r)
{
    dx_tensors factors = dx_pir_tensors(r, 0);
    dx_dims dims = {0};
    for (int i = 0; i < factors.count; i++) {
        if (factors.at[i]->rank < 1)
            dx_give_up(r);
        dims = i ? dx_matmul_dims(r, dims, dx_dims_of(factors.at[i])) : dx_dims_of(factors.at[i]);
    }
    dx_set_result(r, 0, dims);
}

static void infer_einsum(dx_rule *r)
{
    dx_tensors terms = dx_pir_tensors(r, 0);
    *dx_result(r, 2) = dx_pir_without_contents(r, dx_operand(r, 0)); /* For the gradient. */
    dx_set_result(r, 0,
                  dx_einsum_dims(r, dx_attr_string(r, "equation", ""), terms.at, terms.count));
}

static void infer_kron(dx_rule *r)
{
    dx_dims x = dx_operand_dims(r, 0), y = dx_operand_dims(r, 1), dims = x.rank > y.rank ? x : y;
    for (int back = 1; back <= x.rank && back <= y.rank; back++)
        dims.at[dims.rank - back] = dx_mul(r->env, dx_dim(x, -back), dx_dim(y, -back));
    dx_set_result(r, 0, dims);
}

/* A stack of matrices. */
typedef struct stack {
    dx_dims batch;
    dx_expr rows, columns, shorter;
} stack;

static stack stack_of(dx_rule *r, int index)
{
    dx_dims dims = dx_operand_of_min_rank(r, index, 2);
    stack s = {dims, dx_dim(dims, -2), dx_dim(dims, -1), DX_NO_EXPR};
    s.batch.rank -= 2;
    s.shorter = dx_min(r->env, s.rows, s.columns);
    return s;
}

static stack squares_of(dx_rule *r, int index)
{
    stack s = stack_of(r, index);
    s.rows = s.columns = s.shorter = dx_require_equal(r, s.rows, s.columns);
    return s;
}

static void set_each(dx_rule *r, int index, stack s, dx_dims dims)
{
    dx_push_range(&s.batch, dims, 0, dims.rank);
    dx_set_result(r, index, s.batch);
}

static void infer_square(dx_rule *r)
{
    dx_pir_distrust_empty(r, dx_operand_dims(r, 0));
    stack s = squares_of(r, 0);
    set_each(r, 0, s, DX_DIMS(s.rows, s.rows));
}

static void infer_det(dx_rule *r)
{
    stack s = squares_of(r, 0);
    set_each(r, 0, s, DX_SCALAR);
}

static void infer_slogdet(dx_rule *r)
{
    stack s = squares_of(r, 0);
    set_each(r, 0, (stack){.batch = DX_DIMS(DX_SMALL(2))}, s.batch);
}

static void infer_slogdet_v2(dx_rule *r)
{
    dx_set_dtype(r, 1, dx_pir_real_dtype(dx_operand(r, 0)->dtype));
    infer_det(r);
    dx_copy_dims(r, 1, dx_result(r, 0));
}

static void infer_matrix_rank(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT64);
    dx_dims batch = stack_of(r, 0).batch;
    if (dx_has_operand(r, 1))
        dx_pir_distrust_empty(r, dx_operand_dims(r, 0));
    dx_set_result(
        r, 0, dx_has_operand(r, 1) ? dx_broadcast_dims(r, batch, dx_operand_dims(r, 1)) : batch);
}

/* The variant is the operand that has the square matrices. */
static void infer_solve(dx_rule *r)
{
    dx_pir_distrust_empty(r, dx_operand_dims(r, 0));
    dx_pir_distrust_empty(r, dx_operand_dims(r, 1));
    stack a = squares_of(r, r->variant);
    if (dx_operand(r, !r->variant)->rank == 1) {
        set_each(r, 0, a, dx_require_operand(r, !r->variant, DX_DIMS(a.rows)));
        return;
    }
    stack b = stack_of(r, !r->variant);
    a.batch = dx_broadcast_dims(r, a.batch, b.batch);
    set_each(r, 0, a, DX_DIMS(dx_require_equal(r, a.rows, b.rows), b.columns));
}

/* With one axis fewer than the matrices, the second operand may be meant as vectors. */
static void infer_general_solve(dx_rule *r)
{
    int rank = dx_operand(r, 1)->rank;
    if (rank > 1 && rank == dx_operand(r, 0)->rank - 1)
        dx_give_up(r);
    infer_solve(r);
}

static void infer_qr(dx_rule *r)
{
    stack s = stack_of(r, 0);
    dx_expr inner = dx_attr_is(r, "mode", "complete") ? s.rows : s.shorter;
    if (!dx_attr_is(r, "mode", "r"))
        set_each(r, 0, s, DX_DIMS(s.rows, inner));
    set_each(r, 1, s, DX_DIMS(inner, s.columns));
}

static void infer_svd(dx_rule *r)
{
    dx_set_dtype(r, 1, dx_pir_real_dtype(dx_operand(r, 0)->dtype));
    stack s = stack_of(r, 0);
    bool is_full = dx_attr_flag(r, "full_matrices");
    set_each(r, 0, s, DX_DIMS(s.rows, is_full ? s.rows : s.shorter));
    set_each(r, 1, s, DX_DIMS(s.shorter));
    set_each(r, 2, s, DX_DIMS(is_full ? s.columns : s.shorter, s.columns));
}

static void infer_svdvals(dx_rule *r)
{
    stack s = stack_of(r, 0);
    set_each(r, 0, s, DX_DIMS(s.shorter));
}

/* Whether there are residuals depends on the contents, and without them the result is [0]. For
 * empty operands the last two results are [0] as well. */
static void infer_least_squares(dx_rule *r)
{
    dx_set_dtype(r, 2, DX_DTYPE_UNKNOWN);
    stack s = stack_of(r, 0);
    dx_dims a = dx_operand_dims(r, 0), b = dx_operand_of_min_rank(r, 1, 2);
    set_each(r, 0, s, DX_DIMS(s.columns, b.at[b.rank - 1]));
    if (a.rank == 2)
        dx_set_result(r, 1, DX_DIMS(DX_NO_EXPR));
    if (dx_simplify(r->env, dx_or(r->env, dx_is_empty(r, a), dx_is_empty(r, b))) != DX_FALSE)
        return;
    dx_set_dtype(r, 2, dx_attr_is(r, "driver", "gels") ? DX_DTYPE_UNKNOWN : DX_INT32);
    set_each(r, 2, s, DX_SCALAR);
    set_each(r, 3, s, DX_DIMS(s.shorter));
}

enum {
    GENERAL,
    HERMITIAN
};

static void infer_eigen(dx_rule *r)
{
    dx_dtype dtype = dx_tensor_operand(r, 0)->dtype;
    dx_set_dtype(r, 0,
                 r->variant == HERMITIAN ? dx_pir_real_dtype(dtype) : dx_pir_complex_dtype(dtype));
    dx_set_dtype(r, 1, r->variant == HERMITIAN ? dtype : dx_pir_complex_dtype(dtype));
    stack s = squares_of(r, 0);
    set_each(r, 0, s, DX_DIMS(s.rows));
    if (!dx_attr_flag(r, "is_test"))
        set_each(r, 1, s, DX_DIMS(s.rows, s.rows));
}

static void infer_lu(dx_rule *r)
{
    dx_set_dtype(r, 1, DX_INT32);
    dx_set_dtype(r, 2, DX_INT32);
    stack s = stack_of(r, 0);
    set_each(r, 0, s, DX_DIMS(s.rows, s.columns));
    set_each(r, 1, s, DX_DIMS(s.shorter));
    set_each(r, 2, s, DX_SCALAR);
}

static void infer_lu_unpack(dx_rule *r)
{
    stack s = stack_of(r, 0);
    if (dx_attr_flag(r, "unpack_pivots"))
        set_each(r, 0, s, DX_DIMS(s.rows, s.rows));
    if (!dx_attr_flag(r, "unpack_ludata"))
        return;
    set_each(r, 1, s, DX_DIMS(s.rows, s.shorter));
    set_each(r, 2, s, DX_DIMS(s.shorter, s.columns));
}

const dx_op_record dx_pir_linear[] = {
    PD_OPS("addmm", infer_added_product, DX_PURE, 2, .multiply_adds = dx_pir_count_added_product),
    PD_OPS("baddbmm", infer_added_product, DX_PURE, 3, .multiply_adds = dx_pir_count_added_product),
    PD_OP("bilinear", infer_bilinear, DX_PURE, .multiply_adds = dx_pir_count_bilinear),
    PD_OP("bmm", infer_matmul, DX_PURE, .multiply_adds = dx_count_matmul),
    PD_OP("cholesky", infer_square, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("cholesky_solve", infer_solve, DX_PURE, 1, .multiply_adds = dx_count_unknown),
    PD_OP("cross", dx_pir_like_input, DX_PURE),
    PD_OP("det", infer_det, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("dot", infer_dot, DX_PURE, .multiply_adds = dx_count_matmul),
    PD_OP("eig", infer_eigen, DX_PURE, GENERAL, .multiply_adds = dx_count_unknown),
    PD_OP("eigh", infer_eigen, DX_PURE, HERMITIAN, .multiply_adds = dx_count_unknown),
    PD_OP("eigvals", infer_eigen, DX_PURE, GENERAL, .multiply_adds = dx_count_unknown),
    PD_OP("eigvalsh", infer_eigen, DX_PURE, HERMITIAN, .multiply_adds = dx_count_unknown),
    PD_OP("einsum", infer_einsum, DX_PURE | DX_VIEW_OF(0), .multiply_adds = dx_pir_count_einsum),
    PD_OP("fc", infer_fc, DX_PURE, .multiply_adds = dx_pir_count_flattened),
    PD_OP("fused_gemm_epilogue", infer_gemm_epilogue, DX_PURE,
          .multiply_adds = dx_pir_count_gemm_epilogue),
    PD_OP("inverse", infer_square, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("kron", infer_kron, DX_PURE),
    PD_OP("linear_v2", infer_linear, DX_PURE, .multiply_adds = dx_count_matmul),
    PD_OPS("lu", infer_lu, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("lu_unpack", infer_lu_unpack, DX_PURE),
    PD_OP("matmul", infer_matmul, DX_PURE, .multiply_adds = dx_pir_count_matmul,
          .pattern = DX_MATMUL),
    PD_OP("matmul_with_flatten", infer_matmul_with_flatten, DX_PURE,
          .multiply_adds = dx_pir_count_flattened),
    PD_OP("matrix_power", infer_square, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("matrix_rank", infer_matrix_rank, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("matrix_rank_tol", infer_matrix_rank, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("multi_dot", infer_multi_dot, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("mv", infer_matmul, DX_PURE, .multiply_adds = dx_count_matmul),
    PD_OP("qr", infer_qr, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("slogdet", infer_slogdet, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("slogdet_v2", infer_slogdet_v2, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("solve", infer_general_solve, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("lstsq", infer_least_squares, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("svd", infer_svd, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("svdvals", infer_svdvals, DX_PURE, .multiply_adds = dx_count_unknown),
    PD_OP("triangular_solve", infer_solve, DX_PURE, .multiply_adds = dx_count_unknown),
    {0},
};
