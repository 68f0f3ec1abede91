/* Matrix products. */
#include "dialects/onnx/ops/rules.h"

static void infer_matmul(dx_rule *r)
{
    dx_set_result(
        r, 0, dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1), dx_operand_of_min_rank(r, 1, 1)));
}

/* A scale or a zero point of the right factor may be one for each column. */
static dx_expr columns_of(dx_rule *r, int index)
{
    dx_dims factor = dx_dims_of(dx_operand(r, index));
    return factor.rank == 2 ? factor.at[1] : DX_ONE;
}

static void infer_matmul_integer(dx_rule *r)
{
    dx_set_dtype(r, 0, DX_INT32);
    infer_matmul(r);
    dx_expect_one_or(r, 2, DX_ONE);
    dx_expect_one_or(r, 3, columns_of(r, 1));
}

static void infer_qlinear_matmul(dx_rule *r)
{
    enum {
        B = 3,
        ZERO_POINT = 7
    };
    dx_set_dtype(r, 0, dx_operand(r, ZERO_POINT)->dtype);
    for (int i = 1; i <= ZERO_POINT; i++)
        if (i != B)
            dx_expect_one_or(r, i, i == B + 1 || i == B + 2 ? columns_of(r, B) : DX_ONE);
    dx_set_result(
        r, 0, dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1), dx_operand_of_min_rank(r, B, 1)));
}

static dx_dims transposed_if(dx_rule *r, const char *flag, dx_dims dims)
{
    dx_dims result = dims;
    if (dx_attr_flag(r, flag) && dims.rank >= 2) {
        result.at[dims.rank - 2] = dims.at[dims.rank - 1];
        result.at[dims.rank - 1] = dims.at[dims.rank - 2];
    }
    return result;
}

/* Any rank from opset 29 on. Before, a matrix, for which onnxruntime also takes a vector. */
static dx_dims gemm_rows(dx_rule *r)
{
    if (r->op->version >= 29)
        return dx_operand_of_min_rank(r, 0, 1);
    const dx_shape *a = dx_tensor_operand(r, 0);
    dx_cover_only(r, a->rank == 2);
    return a->rank == 1 ? DX_DIMS(DX_ONE, a->dims[0]) : dx_operand_of_rank(r, 0, 2);
}

static void infer_gemm(dx_rule *r)
{
    dx_dims a = transposed_if(r, "transA", gemm_rows(r));
    dx_dims product = dx_matmul_dims(r, a, transposed_if(r, "transB", dx_operand_of_rank(r, 1, 2)));
    dx_require_broadcasts_to(r, dx_dims_of(dx_operand(r, 2)), product);
    dx_set_result(r, 0, product);
    if (r->motion)
        r->motion->along = dx_attr_flag(r, "transA") + 2U * dx_attr_flag(r, "transB");
}

static void infer_grouped_matmul(dx_rule *r)
{
    enum {
        GROUPS = 2,
        BIAS = 3
    };
    dx_dims x = dx_operand_of_rank(r, 0, 2),
            weights = transposed_if(r, "transB", dx_operand_of_rank(r, 1, 3));
    dx_require_equal(r, x.at[1], weights.at[1]);
    dx_require_operand(r, BIAS, DX_DIMS(weights.at[0], weights.at[2]));
    dx_dims picks = dx_require_operand(r, GROUPS, DX_DIMS(x.at[0], DX_NO_EXPR));
    dx_set_result(r, 0, DX_DIMS(picks.at[0], picks.at[1], weights.at[2]));
}

static void infer_einsum(dx_rule *r)
{
    dx_set_result(r, 0,
                  dx_einsum_dims(r, dx_attr_string(r, "equation", ""), dx_tensor_operands(r),
                                 dx_operand_count(r)));
}

static void infer_det(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    dx_require_equal(r, dx_dim(x, -2), dx_dim(x, -1));
    x.rank -= 2;
    dx_set_result(r, 0, x);
}

const dx_op_record dx_onnx_linear[] = {
    {"Det", infer_det, DX_PURE | DX_COMPLETE, .multiply_adds = dx_count_unknown},
    {"Einsum", infer_einsum, DX_PURE | DX_COMPLETE_UNLESS_EMPTY, .multiply_adds = dx_count_einsum},
    {"Gemm", infer_gemm, DX_PURE | DX_COMPLETE, .multiply_adds = dx_count_gemm,
     .pattern = DX_MATMUL},
    {"GroupedMatMul", infer_grouped_matmul, DX_PURE, .multiply_adds = dx_count_matmul},
    {"MatMul", infer_matmul, DX_PURE | DX_COMPLETE, .multiply_adds = dx_count_matmul,
     .pattern = DX_MATMUL},
    {"MatMulInteger", infer_matmul_integer, DX_PURE | DX_COMPLETE,
     .multiply_adds = dx_count_matmul},
    {"QLinearMatMul", infer_qlinear_matmul, DX_PURE | DX_COMPLETE,
     .multiply_adds = dx_count_matmul},
    {0},
};
