/* Matrix products. */
#include "infer/onnx/rules.h"

static void infer_matmul(dx_rule *r)
{
    if (r->variant)
        dx_set_dtype(r, 0, (dx_dtype)r->variant);
    dx_set_result(
        r, 0, dx_matmul_dims(r, dx_operand_of_min_rank(r, 0, 1), dx_operand_of_min_rank(r, 1, 1)));
}

static void infer_gemm(dx_rule *r)
{
    /* onnxruntime takes a vector for the first matrix. */
    dx_dims a = dx_operand(r, 0)->rank == 1 ? DX_DIMS(DX_ONE, dx_operand(r, 0)->dims[0])
                                            : dx_operand_of_rank(r, 0, 2);
    dx_dims b = dx_operand_of_rank(r, 1, 2);
    bool ta = dx_attr_flag(r, "transA"), tb = dx_attr_flag(r, "transB");

    dx_require_equal(r, a.at[!ta], b.at[tb]);
    dx_dims product = DX_DIMS(a.at[ta], b.at[!tb]);
    dx_require_broadcasts_to(r, dx_dims_of(dx_operand(r, 2)), product);
    dx_set_result(r, 0, product);
}

static void infer_einsum(dx_rule *r)
{
    dx_set_result(r, 0, dx_einsum_dims(r, dx_attr_string(r, "equation", "")));
}

static void infer_det(dx_rule *r)
{
    dx_dims x = dx_operand_of_min_rank(r, 0, 2);
    dx_require_equal(r, dx_dim(x, -2), dx_dim(x, -1));
    x.rank -= 2;
    dx_set_result(r, 0, x);
}

const dx_builtin dx_onnx_linear[] = {
    {"Det", infer_det, 0},
    {"Einsum", infer_einsum, 0},
    {"Gemm", infer_gemm, 0},
    {"MatMul", infer_matmul, 0},
    {"MatMulInteger", infer_matmul, DX_INT32},
    {0},
};
